//! The `toughnut` command.

mod commands;
mod resources;

use std::io;
use std::process::ExitCode;

use resources::EXIT_ERROR;

fn main() -> ExitCode {
    if let Some(result) = toughnut_backends::supervise_if_asked() {
        return ExitCode::from(result.map_or(EXIT_ERROR, |()| 0));
    }
    resources::install_handlers();
    match commands::run_cli() {
        Ok(status) => ExitCode::from(status),
        Err(error) => {
            if !is_broken_pipe(&error) {
                commands::print_error(&error);
            }
            ExitCode::from(EXIT_ERROR)
        }
    }
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
