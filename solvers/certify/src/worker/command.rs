//! The command line that starts a worker.

use std::path::Path;

use toughnut_backends::External;

/// The exit status of a worker that failed for a reason other than the solver.
const ERROR_STATUS: i32 = 2;

pub(super) fn build_command(toughnut: &Path, name: &str, subcommand: &str) -> External {
    External::new(name, toughnut)
        .with_arguments(["worker", subcommand])
        .with_error_status(ERROR_STATUS)
}
