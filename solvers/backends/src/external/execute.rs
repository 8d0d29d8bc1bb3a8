//! Starts a program on a formula's files, and classifies its exit status.

use std::path::Path;
use std::sync::atomic::Ordering;

use rustix::process::{Resource, getrlimit};
use signal_hook::consts::{SIGALRM, SIGKILL, SIGXCPU, SIGXFSZ};

use super::files::FormulaFiles;
use super::program::External;
use super::request::SolveRequest;
use super::template::PlaceholderValues;
use crate::{Error, UnknownReason};
use toughnut_process::{ExitReason, LaunchRequest, ProcessExit};

/// Answer size limit per variable: twice the size of a `v` line with one literal.
const ANSWER_BYTES_PER_VARIABLE: u64 = 32;
const ANSWER_BASE_BYTES: u64 = 1 << 20;
/// The status with which the `timeout` command reports that it has ended a program.
const TIMEOUT_EXIT_STATUS: i32 = 124;
/// The allocation failure messages of C++, Rust, Kissat, MiniSat, Java and Python, reduced to
/// lowercase letters.
const OOM_MESSAGES: [&str; 4] = [
    "badalloc",
    "memoryallocationof",
    "outofmemory",
    "memoryerror",
];

impl External {
    /// Runs the program as a checker: `{proof}` expands to `proof`, and no answer is parsed.
    ///
    /// # Errors
    ///
    /// The errors of [`run`](Self::run).
    pub fn run_on_proof(&self, formula: &FormulaFiles, proof: &Path) -> Result<ProcessExit, Error> {
        let directory = formula.scratch.create_subdirectory()?;
        self.execute(
            formula,
            directory.path(),
            proof,
            &SolveRequest::for_checking(None),
        )
    }

    pub(super) fn execute(
        &self,
        formula: &FormulaFiles,
        directory: &Path,
        proof: &Path,
        request: &SolveRequest,
    ) -> Result<ProcessExit, Error> {
        let seed = request.seed;
        seed.map_or(Ok(()), |seed| self.check_seed(seed))?;
        let values = PlaceholderValues {
            formula,
            directory,
            proof,
            seed,
        };
        let launch = LaunchRequest {
            program: self.locate()?.into(),
            arguments: self
                .select_arguments(request)
                .map(|argument| argument.expand(&values))
                .collect(),
            working_directory: self.directory.clone().map(Into::into),
            directory: directory.into(),
            limits: self.limits,
            max_answer_bytes: max_answer_bytes(formula),
        };
        let should_stop = || self.stop.load(Ordering::Relaxed);
        let initial_oom_kills = toughnut_process::count_oom_kills();
        let result = match &formula.scratch.supervisor {
            Some(supervisor) => supervisor.run(&launch, &should_stop),
            None => toughnut_process::run_unsupervised(&launch, &should_stop),
        };
        let mut exit = result.or_else(|error| {
            formula.scratch.check_free_space()?;
            Err(self.build_launch_error(error))
        })?;
        exit.output =
            toughnut_process::read_log(directory).map_err(Error::from_write(directory))?;

        // Exceeding an inherited rlimit is reported as an error, not as a result of the run.
        let build_resource_error = |reason: &str| {
            let (program, reason) = (self.name.clone(), reason.to_owned());
            Err(Error::Resource { program, reason })
        };
        let is_limited = |resource| getrlimit(resource).current.is_some();
        match exit.reason {
            ExitReason::Timeout
            | ExitReason::Memout
            | ExitReason::Interrupted
            | ExitReason::Exited(0 | 10 | 20) => {}
            // A wrapper script reports SIGKILL as the status 137.
            ExitReason::Signaled(SIGKILL) | ExitReason::Exited(137)
                if toughnut_process::count_oom_kills() > initial_oom_kills =>
            {
                exit.reason = ExitReason::Memout
            }
            _ if is_oom_message(&exit.last_error_line) => {
                if is_limited(Resource::As) || is_limited(Resource::Data) {
                    return build_resource_error(
                        "out of memory; raise the limit that `ulimit -v` or `-d` shows",
                    );
                }
                exit.reason = ExitReason::Memout;
            }
            ExitReason::Exited(status) if Some(status) == self.error_status => {
                return build_resource_error(exit.last_error_line.trim_start_matches("toughnut: "));
            }
            ExitReason::Signaled(SIGXFSZ) if is_limited(Resource::Fsize) => {
                return build_resource_error(
                    "a file grew too large; raise the limit that `ulimit -f` shows",
                );
            }
            _ => {}
        }
        Ok(exit)
    }
}

/// Returns a solver's exit status, or the reason why its output holds no answer.
pub(super) fn get_exit_status(exit: &ProcessExit) -> Result<i32, UnknownReason> {
    Err(match exit.reason {
        ExitReason::Timeout => UnknownReason::Timeout,
        ExitReason::Memout => UnknownReason::Memout,
        ExitReason::Interrupted => UnknownReason::Interrupted,
        ExitReason::Signaled(SIGALRM | SIGXCPU) | ExitReason::Exited(TIMEOUT_EXIT_STATUS) => {
            UnknownReason::GaveUp("the solver reached a time limit of its own".to_owned())
        }
        ExitReason::Signaled(_) => UnknownReason::Crash(exit.to_string()),
        ExitReason::Exited(status) => return Ok(status),
    })
}

pub(super) fn max_answer_bytes(formula: &FormulaFiles) -> u64 {
    ANSWER_BASE_BYTES + ANSWER_BYTES_PER_VARIABLE * u64::from(formula.expanded_variable_count)
}

fn is_oom_message(line: &str) -> bool {
    let letters = line
        .to_lowercase()
        .replace(|letter: char| !letter.is_alphabetic(), "");
    OOM_MESSAGES.iter().any(|message| letters.contains(message))
}
