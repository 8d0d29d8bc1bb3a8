//! The launch request and exit status that a caller and its supervisor exchange.

use std::ffi::OsString;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Limits, Usage};

/// A program to run. Strings are `OsString`s, which serde supports even if not UTF-8.
#[derive(Serialize, Deserialize)]
pub struct LaunchRequest {
    /// The path of the executable.
    pub program: OsString,
    /// The program's arguments.
    pub arguments: Vec<OsString>,
    /// The program's working directory; `None` means the current directory.
    pub working_directory: Option<OsString>,
    /// The directory for the log and answer files, also used as the program's `TMPDIR`.
    #[serde(rename = "folder")]
    pub directory: OsString,
    /// The resource limits on the program and its descendants.
    pub limits: Limits,
    /// The maximum total size of the `s` and `v` lines.
    #[serde(rename = "answer_bytes")]
    pub max_answer_bytes: u64,
}

/// The reason for a process's termination.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExitReason {
    /// The process exited; holds the exit status.
    Exited(i32),
    /// A signal killed the process; holds the signal number.
    Signaled(i32),
    /// The process reached a time limit.
    Timeout,
    /// The process reached the memory limit.
    Memout,
    /// The caller stopped the process.
    Interrupted,
}

/// The result of running a process.
#[derive(Debug, Serialize, Deserialize)]
pub struct ProcessExit {
    /// The reason why the process terminated.
    pub reason: ExitReason,
    /// The time and memory usage of the process.
    pub usage: Usage,
    /// The head and tail of the process's output. The caller reads this from the log file.
    #[serde(skip)]
    pub output: String,
    /// Whether the `s` and `v` lines exceeded the requested `max_answer_bytes`.
    pub answer_overflowed: bool,
    /// The last line on standard error, which often says why a program crashed.
    pub last_error_line: String,
    /// Whether the process was suspended, as by SIGSTOP. Its wall time includes the suspension.
    pub was_suspended: bool,
}

impl fmt::Display for ProcessExit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.reason {
            ExitReason::Timeout => return out.write_str("the time limit was reached"),
            ExitReason::Memout => return out.write_str("the memory limit was reached"),
            ExitReason::Interrupted => return out.write_str("interrupted"),
            ExitReason::Exited(status) => write!(out, "exit status {status}")?,
            ExitReason::Signaled(signal) => match signal_hook::low_level::signal_name(signal) {
                Some(name) => write!(out, "killed by {name}")?,
                None => write!(out, "killed by signal {signal}")?,
            },
        }
        match self.last_error_line.is_empty() {
            true => Ok(()),
            false => write!(out, ": {}", self.last_error_line),
        }
    }
}
