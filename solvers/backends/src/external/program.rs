//! A program, its arguments and its limits.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::{env, fs};

use super::presets::PRESETS;
use super::request::{ArgumentCondition, SolveRequest};
use super::template::{self, ArgumentTemplate};
use crate::{Error, Limits};

/// A program that reads DIMACS and answers in the SAT Competition's format.
///
/// Each run is a process group of its own, which is killed when the run ends.
///
/// ```
/// use std::time::Duration;
/// use toughnut_backends::{Answer, Backend, External, Limits, Task, UnknownReason};
///
/// let sleeper = External::from_template("sleeper", "sh -c 'sleep 60' {cnf}")?
///     .with_limits(Limits::new(Some(Duration::from_millis(50)), None));
/// let answer = sleeper.solve(&Task::new(&Default::default()))?;
/// assert_eq!(answer, Answer::Unknown(UnknownReason::Timeout));
/// # Ok::<(), toughnut_backends::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct External {
    pub(super) name: String,
    pub(super) program: PathBuf,
    pub(super) arguments: Vec<ArgumentTemplate>,
    pub(super) has_version_flag: bool,
    pub(super) directory: Option<PathBuf>,
    pub(super) limits: Limits,
    pub(super) error_status: Option<i32>,
    pub(super) stop: Arc<AtomicBool>,
}

impl External {
    /// A program with no arguments yet.
    pub fn new(name: &str, program: impl Into<PathBuf>) -> Self {
        Self {
            name: name.to_owned(),
            program: program.into(),
            arguments: Vec::new(),
            has_version_flag: false,
            directory: None,
            limits: Limits::default(),
            error_status: None,
            stop: Arc::default(),
        }
    }

    /// Adds arguments without placeholder expansion.
    #[must_use]
    pub fn with_arguments(mut self, arguments: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let templates = arguments
            .into_iter()
            .map(|text| ArgumentTemplate::literal(text.as_ref()));
        self.arguments.extend(templates);
        self
    }

    /// Adds arguments that may have [placeholders](Self::from_template), each with a condition.
    #[must_use]
    pub fn with_placeholders(mut self, arguments: &[(ArgumentCondition, &str)]) -> Self {
        let templates = arguments
            .iter()
            .map(|&(condition, text)| ArgumentTemplate::new(text, condition));
        self.arguments.extend(templates);
        self
    }

    /// A solver called by a command, which is tokenized as by a shell but not run by one.
    ///
    /// | placeholder | stands for |
    /// | --- | --- |
    /// | `{cnf}` | the formula, with XOR rows as clauses |
    /// | `{xcnf}` | the formula, with XOR rows as `x` lines |
    /// | `{proof}` | where to write a proof; to name its format, `{proof.lrat}`, `{proof.frat}` and so on |
    /// | `{result}` | where to write the answer as MiniSat does |
    /// | `{seed}` | the seed, or 0 |
    /// | `{instance}` | the [name](crate::FormulaFiles::with_name) of the formula |
    ///
    /// # Errors
    ///
    /// If the template is malformed, or does not name the formula.
    pub fn from_template(name: &str, template: &str) -> Result<Self, Error> {
        let (program, arguments) = template::parse_template(template)?;
        Ok(Self {
            arguments,
            ..Self::new(name, program)
        })
    }

    /// The names that [`preset`](Self::preset) accepts.
    pub fn preset_names() -> impl Iterator<Item = &'static str> {
        PRESETS.iter().map(|preset| preset.name)
    }

    /// A well-known solver with these options, given by its preset's name and found on `PATH`, or
    /// given by the path of its program.
    pub fn preset(name_or_path: &str, options: &[impl AsRef<str>]) -> Option<Self> {
        let (preset, program) = PRESETS.iter().find_map(|preset| {
            if preset.name.eq_ignore_ascii_case(name_or_path) {
                Some((preset, preset.program))
            } else {
                Path::new(name_or_path)
                    .ends_with(preset.program)
                    .then_some((preset, name_or_path))
            }
        })?;
        let options = options
            .iter()
            .map(|option| (ArgumentCondition::Always, option.as_ref()));
        let external = Self {
            has_version_flag: preset.has_version_flag,
            ..Self::new(preset.name, program)
        };
        let mut external = external
            .with_placeholders(&Vec::from_iter(options))
            .with_placeholders(preset.arguments);
        for &(xlrup_support, text) in preset.proof_by_xlrup_support {
            let mut argument = ArgumentTemplate::new(text, ArgumentCondition::ProofRequested);
            argument.xlrup_support = Some(xlrup_support);
            external.arguments.push(argument);
        }
        Some(external)
    }

    /// Sets the time and memory limits of each run.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Stops each run once the flag is set, from another thread or a signal handler.
    #[must_use]
    pub fn with_stop_flag(self, stop: Arc<AtomicBool>) -> Self {
        Self { stop, ..self }
    }

    /// Treats exit `status` as a resource failure, such as a full disk. The run then returns an
    /// error instead of a crash.
    #[must_use]
    pub fn with_error_status(self, status: i32) -> Self {
        Self {
            error_status: Some(status),
            ..self
        }
    }

    /// Sets the working directory, against which relative paths in the command are resolved.
    #[must_use]
    pub fn in_directory(self, directory: impl Into<PathBuf>) -> Self {
        Self {
            directory: Some(directory.into()),
            ..self
        }
    }

    /// Whether the command has a `{proof}` placeholder.
    pub fn writes_proofs(&self) -> bool {
        self.proof_extension().is_some()
    }

    /// The format that the command names, as in `{proof.lrat}`, if toughnut can check it.
    pub fn proof_kind(&self) -> Option<crate::ProofKind> {
        self.proof_extension()?.parse().ok()
    }

    /// Whether the program gets XOR rows as `x` lines.
    pub fn reads_xors(&self) -> bool {
        self.arguments.iter().any(ArgumentTemplate::has_xors)
    }

    /// Returns the program name and its arguments for `request`, with placeholders unexpanded.
    pub fn command_line(&self, request: &SolveRequest) -> Vec<String> {
        let arguments = self
            .select_arguments(request)
            .map(|argument| argument.text().to_owned());
        [self.program.display().to_string()]
            .into_iter()
            .chain(arguments)
            .collect()
    }

    /// Rejects a seed that exceeds the preset's maximum.
    ///
    /// # Errors
    ///
    /// If the command uses `{seed}` and `seed` exceeds the maximum.
    pub fn check_seed(&self, seed: u32) -> Result<(), Error> {
        let preset = PRESETS
            .iter()
            .find(|preset| self.program.ends_with(preset.program));
        match preset.map(|preset| preset.max_seed) {
            Some(max_seed)
                if seed > max_seed && self.arguments.iter().any(ArgumentTemplate::has_seed) =>
            {
                let solver = self.name.clone();
                Err(Error::Seed {
                    solver,
                    seed,
                    max_seed,
                })
            }
            _ => Ok(()),
        }
    }

    /// Returns the absolute path of the executable.
    ///
    /// # Errors
    ///
    /// If there is no such file, or it is not executable.
    pub fn locate(&self) -> Result<PathBuf, Error> {
        let result = if self.program.components().count() > 1 {
            let path = match (self.program.strip_prefix("~"), env::home_dir()) {
                (Ok(relative_path), Some(home)) => home.join(relative_path),
                _ => self.resolve_path(&self.program),
            };
            match path.exists() {
                false => Err("there is no such file"),
                true => Some(path)
                    .filter(|path| is_executable(path))
                    .ok_or("it is not an executable file; does it need `chmod +x`?"),
            }
        } else {
            env::split_paths(&env::var_os("PATH").unwrap_or_default())
                .map(|directory| directory.join(&self.program))
                .find(|path| is_executable(path))
                .ok_or("it is not on PATH; install it, or give its path")
        };
        let result = result.map_err(|reason| self.build_launch_error(reason))?;
        std::path::absolute(result).map_err(|error| self.build_launch_error(error))
    }

    pub(super) fn resolve_path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.directory.clone().unwrap_or_default().join(path)
    }

    pub(super) fn proof_extension(&self) -> Option<&str> {
        self.iter_supported_arguments()
            .find_map(ArgumentTemplate::proof_extension)
    }

    pub(super) fn select_arguments(
        &self,
        request: &SolveRequest,
    ) -> impl Iterator<Item = &ArgumentTemplate> {
        self.iter_supported_arguments()
            .filter(|argument| argument.applies_to(request))
    }

    /// The arguments that apply to the installed version of the program.
    fn iter_supported_arguments(&self) -> impl Iterator<Item = &ArgumentTemplate> {
        let is_supported = |argument: &&ArgumentTemplate| {
            argument
                .xlrup_support
                .is_none_or(|expected| expected == self.supports_xlrup())
        };
        self.arguments.iter().filter(is_supported)
    }

    pub(super) fn build_launch_error(&self, reason: impl ToString) -> Error {
        Error::Launch {
            program: self.program.display().to_string(),
            reason: reason.to_string(),
        }
    }
}

pub(super) fn is_executable(path: &Path) -> bool {
    fs::metadata(path)
        .is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
}
