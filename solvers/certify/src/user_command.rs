//! Runs the command of a user-defined encoder or family, and captures its standard output.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use toughnut_backends::{ExitReason, External, FormulaFiles, Limits};
use toughnut_cnf::Formula;

use crate::solver::resolve_directory;
use crate::{Error, Runner};

const MAX_MEMORY_BYTES: u64 = 8 << 30;

/// `NAME=COMMAND`, where the command is split into arguments as a shell would split it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct UserCommand {
    pub name: String,
    #[serde(rename = "words")]
    pub arguments: Vec<String>,
    pub directory: PathBuf,
    pub timeout: Duration,
}

impl UserCommand {
    /// Returns `None` unless `text` has a name and a command.
    pub fn parse(text: &str) -> Result<Option<Self>, Error> {
        let directory = resolve_directory(None)?;
        Ok(text.split_once('=').and_then(|(name, command)| {
            Some(Self {
                name: name.trim().to_ascii_lowercase(),
                arguments: shlex::split(command).filter(|arguments| !arguments.is_empty())?,
                directory,
                timeout: Duration::from_secs(60),
            })
        }))
    }

    /// The arguments, quoted as for a shell.
    pub fn format_command(&self) -> String {
        shlex::try_join(self.arguments.iter().map(String::as_str)).unwrap_or_default()
    }

    /// Runs the arguments that `build_arguments` returns, given a scratch directory for input files.
    /// `toughnut` supervises the call. The inner error is a failure of the command itself.
    pub fn capture_output(
        &self,
        toughnut: &Path,
        build_arguments: impl FnOnce(&Path) -> Result<Vec<String>, Error>,
    ) -> Result<Result<Vec<u8>, String>, Error> {
        let runner = Runner::new(toughnut);
        let files = FormulaFiles::write(&Formula::new(), runner.get_scratch()?)?;
        let output_path = files.directory().join("output");
        // The supervisor truncates long output, so a shell redirects stdout to a file.
        let redirection =
            ["-c", r#"exec "$@" > "$0""#, &output_path.to_string_lossy()].map(str::to_owned);
        let shell = External::new(&self.name, "sh")
            .with_arguments(
                redirection
                    .into_iter()
                    .chain(build_arguments(files.directory())?),
            )
            .in_directory(&self.directory);
        let limits = Limits::new(Some(self.timeout), Some(MAX_MEMORY_BYTES));
        let exit = runner
            .apply_limits(shell, limits)
            .run_on_proof(&files, &output_path)?;
        Ok(match exit.reason {
            ExitReason::Exited(0) => {
                match fs::read(&output_path).map_err(Error::from_read(&output_path))? {
                    bytes if bytes.is_empty() => Err("printed nothing".to_owned()),
                    bytes => Ok(bytes),
                }
            }
            ExitReason::Exited(status) => {
                let last_line = exit.output.lines().last();
                let suffix =
                    last_line.map(|line| format!(": {}", line.replace(char::is_control, " ")));
                Err(format!(
                    "exited with status {status}{}",
                    suffix.unwrap_or_default()
                ))
            }
            ExitReason::Timeout => Err(format!(
                "took over {} s; --encoder-timeout allows more",
                self.timeout.as_secs_f64()
            )),
            _ => Err(format!("failed: {exit}")),
        })
    }
}
