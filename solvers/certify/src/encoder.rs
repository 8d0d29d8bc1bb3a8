//! A user's encoder that is a program: it reads constraints as OPB, and prints DIMACS.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use toughnut_backends::External;
use toughnut_cnf::{Formula, Input, OutputFile, Strictness};
use toughnut_common::quote_input;
use toughnut_constraints::Inequality;
use toughnut_lowering::{Encoder, register_encoder};

use crate::Error;
use crate::user_command::UserCommand;

/// `NAME=COMMAND`, where the command has `{opb}` for the file of constraints.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProgramEncoder(UserCommand);

impl FromStr for ProgramEncoder {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let has_input =
            |command: &UserCommand| command.arguments.iter().any(|text| text.contains("{opb}"));
        UserCommand::parse(text)?
            .filter(has_input)
            .map(Self)
            .ok_or_else(|| {
                Error::InvalidSetting(format!(
                    "the encoder {} is not a name and a command, as in 'mine=./encode {{opb}}'",
                    quote_input(text)
                ))
            })
    }
}

impl ProgramEncoder {
    /// The encoder's name, which specs use as a value of `amo`, `card` and `pb`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Sets the timeout of each encoder call. The default is 60 seconds.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self(UserCommand { timeout, ..self.0 })
    }

    /// Returns a checksum of the encoder's program and script arguments, followed by its command.
    ///
    /// # Errors
    ///
    /// If the program cannot be found.
    pub fn compute_fingerprint(&self) -> Result<String, Error> {
        let command = self.0.format_command();
        let label = format!("the encoder `{}`", self.name());
        let external = External::from_template(&label, &command.replace("{opb}", "{cnf}"))?
            .in_directory(&self.0.directory);
        external.locate()?;
        Ok(format!(
            "{} {command}",
            external.checksum().unwrap_or_default()
        ))
    }

    /// Registers the encoder for use in specs. The executable `toughnut` supervises each call.
    ///
    /// # Errors
    ///
    /// If its program cannot be found, or its name is invalid in a spec.
    pub fn register(&self, toughnut: &Path) -> Result<(), Error> {
        let encoder = RegisteredEncoder {
            encoder: self.clone(),
            fingerprint: self.compute_fingerprint()?,
            toughnut: toughnut.to_owned(),
        };
        register_encoder(self.name(), Arc::new(encoder))
            .map_err(|error| Error::InvalidSetting(error.to_string()))
    }
}

struct RegisteredEncoder {
    encoder: ProgramEncoder,
    fingerprint: String,
    toughnut: PathBuf,
}

impl Encoder for RegisteredEncoder {
    fn encode(&self, constraints: &[Inequality], max_variable: u32) -> Result<Formula, String> {
        self.run_encoder(constraints, max_variable)
            .unwrap_or_else(|error| Err(format!("cannot be run: {error}")))
    }
}

impl RegisteredEncoder {
    /// The inner error is a failure of the encoder itself.
    fn run_encoder(
        &self,
        constraints: &[Inequality],
        max_variable: u32,
    ) -> Result<Result<Formula, String>, Error> {
        if self.encoder.compute_fingerprint()? != self.fingerprint {
            return Ok(Err("has changed while it was in use".to_owned()));
        }
        let command = &self.encoder.0;
        let output = command.capture_output(&self.toughnut, |directory| {
            let opb_path = directory.join("constraints.opb");
            OutputFile::write_with(&opb_path, |out| write_opb(constraints, max_variable, out))?;
            let expand_argument =
                |text: &String| text.replace("{opb}", &opb_path.to_string_lossy());
            Ok(command.arguments.iter().map(expand_argument).collect())
        })?;
        Ok(output.and_then(|bytes| {
            Formula::read_with(Input::from_bytes("its output", bytes), Strictness::Relaxed)
                .map(|parsed| parsed.formula)
                .map_err(|error| format!("printed no DIMACS: {error}"))
        }))
    }
}

fn write_opb(
    constraints: &[Inequality],
    max_variable: u32,
    out: &mut dyn Write,
) -> std::io::Result<()> {
    writeln!(
        out,
        "* #variable= {max_variable} #constraint= {}",
        constraints.len()
    )?;
    for constraint in constraints {
        for (weight, literal) in &constraint.terms {
            write!(
                out,
                "+{weight} {}x{} ",
                if *literal < 0 { "~" } else { "" },
                literal.abs()
            )?;
        }
        writeln!(out, ">= {} ;", constraint.degree)?;
    }
    Ok(())
}
