//! Runs a program under limits, measures it, and terminates every process that it started.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.

mod cgroup;
mod launch;
mod limits;
mod pipes;
mod supervisor;
mod transcript;
mod tree;
mod watch;

pub use cgroup::count_oom_kills;
pub use launch::{ExitReason, LaunchRequest, ProcessExit};
pub use limits::{Limits, Usage};
pub use supervisor::{Supervisor, supervise_if_asked};
pub use transcript::{ANSWER_FILE, LOG_FILE, read_log};
pub use watch::run_unsupervised;
