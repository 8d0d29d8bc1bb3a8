//! A user-defined family whose generator is a program that prints DIMACS, OPB, KNF or WCNF.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use toughnut_backends::{External, compute_checksum};
use toughnut_common::quote_input;
use toughnut_puzzles::{Generator, is_spec_identifier, register_family};

use crate::Error;
use crate::user_command::UserCommand;

/// `NAME=COMMAND`, where the command has `{n}` for the size, and `{seed}` or `{KEY}` for a key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProgramFamily(UserCommand);

impl FromStr for ProgramFamily {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        UserCommand::parse(text)?.map(Self).ok_or_else(|| {
            Error::InvalidSetting(format!(
                "the family {} is not a name and a command, as in 'mine=./generate {{n}}'",
                quote_input(text)
            ))
        })
    }
}

impl ProgramFamily {
    /// The family's name, which precedes the colon in a spec.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Sets the timeout of each generator call. The default is 60 seconds.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self(UserCommand { timeout, ..self.0 })
    }

    /// Runs the command in `directory`, instead of the current one.
    #[must_use]
    pub fn in_directory(mut self, directory: &Path) -> Self {
        self.0.directory.extend(directory.components());
        self
    }

    /// Returns a checksum of the generator's program and file arguments, followed by its command.
    ///
    /// # Errors
    ///
    /// If the program cannot be found.
    pub fn compute_fingerprint(&self) -> Result<String, Error> {
        let UserCommand {
            arguments,
            directory,
            ..
        } = &self.0;
        let program = External::new(&format!("the family `{}`", self.name()), &arguments[0]);
        let mut files = vec![program.in_directory(directory).locate()?];
        let paths = arguments[1..].iter().map(|text| directory.join(text));
        files.extend(paths.filter(|path| path.is_file()));
        let checksum = compute_checksum(&files).unwrap_or_default();
        Ok(format!("{checksum} {}", self.0.format_command()))
    }

    /// Registers the family for use in specs. The executable `toughnut` supervises each call.
    ///
    /// # Errors
    ///
    /// If its program cannot be found, or its name or a parameter is invalid in a spec.
    pub fn register(&self, toughnut: &Path) -> Result<(), Error> {
        let mut parameters = Vec::new();
        self.expand_arguments(|name| {
            parameters.push(name);
            ""
        });
        let generator = RegisteredFamily {
            family: self.clone(),
            fingerprint: self.compute_fingerprint()?,
            toughnut: toughnut.to_owned(),
            output_hashes: Mutex::default(),
        };
        register_family(self.name(), &parameters, Arc::new(generator))
            .map_err(|error| Error::InvalidSetting(format!("the family {error}")))
    }

    /// Replaces each `{PARAMETER}` after the program's name. Values are not scanned or split again.
    fn expand_arguments<'a>(
        &'a self,
        mut get_value: impl FnMut(&'a str) -> &'a str,
    ) -> Vec<String> {
        let mut arguments = vec![self.0.arguments[0].clone()];
        for template in &self.0.arguments[1..] {
            let mut parts = template.split('{');
            let mut argument = parts.next().unwrap_or_default().to_owned();
            for part in parts {
                argument.extend(match part.split_once('}') {
                    Some((name, rest)) if is_spec_identifier(name) => [get_value(name), rest],
                    _ => ["{", part],
                });
            }
            arguments.push(argument);
        }
        arguments
    }
}

struct RegisteredFamily {
    family: ProgramFamily,
    fingerprint: String,
    toughnut: PathBuf,
    /// Output hashes keyed by parameter values, to detect a nondeterministic generator.
    output_hashes: Mutex<HashMap<Vec<String>, u64>>,
}

impl Generator for RegisteredFamily {
    fn generate(&self, values: &[String]) -> Result<Vec<u8>, String> {
        let format_error = |error: Error| format!("cannot be run: {error}");
        if self.family.compute_fingerprint().map_err(format_error)? != self.fingerprint {
            return Err("has changed while it was in use".to_owned());
        }
        let mut remaining_values = values.iter().map(String::as_str);
        let arguments =
            (self.family).expand_arguments(|_| remaining_values.next().unwrap_or_default());
        let output = self
            .family
            .0
            .capture_output(&self.toughnut, |_| Ok(arguments));
        let output = output.map_err(format_error)??;

        let mut hasher = DefaultHasher::new();
        let lines = output.split(|&byte| byte == b'\n');
        lines
            .filter(|line| !matches!(line, [b'c' | b'*', ..]))
            .for_each(|line| line.hash(&mut hasher));
        let mut hashes = (self.output_hashes.lock()).unwrap_or_else(PoisonError::into_inner);
        match *hashes.entry(values.to_vec()).or_insert(hasher.finish()) == hasher.finish() {
            true => Ok(output),
            false => {
                Err("printed different constraints in two calls; pass {seed} to it".to_owned())
            }
        }
    }
}
