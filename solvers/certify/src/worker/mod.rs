//! The worker protocol, by which toughnut solves or checks in a subprocess of itself.
//!
//! Each of `check` and `solve` has the client that builds a subcommand, and the function that serves it.

mod check;
mod command;
mod solve;

use std::io::Write;

pub(crate) use check::{build_checker_command, parse_check_reply};
pub(crate) use solve::{build_solver_command, format_option};

use crate::Error;

/// The arguments after `worker`, with which a [`Runner`](crate::Runner) calls its program. They may
/// change from one release to the next.
#[derive(clap::Subcommand)]
pub enum WorkerCommand {
    /// Runs a built-in solver
    Solve(solve::SolveArgs),
    /// Checks a proof
    Check(check::CheckArgs),
}

impl WorkerCommand {
    /// Runs the command, and returns the exit status. On an error, the program must print it as the
    /// last line of its standard error and exit with 2.
    ///
    /// # Errors
    ///
    /// If an argument is invalid, memory runs out, or a file cannot be read or written.
    pub fn run(self, output: impl Write) -> Result<u8, Error> {
        match self {
            Self::Solve(args) => solve::run_solver(args, output),
            Self::Check(args) => check::run_check(args, output),
        }
    }
}
