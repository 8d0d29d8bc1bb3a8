//! The result type of commands, and output to stdout and stderr.

use std::io::Write;

use toughnut::cnf::WriteError;

/// An exit status, or the error that ends the program with status 2.
pub type CommandResult = anyhow::Result<u8>;

/// Writes to standard output, with colours only if the stream and environment allow them.
pub fn print_stdout(text: &str) -> Result<(), WriteError> {
    let mut output = anstream::stdout().lock();
    let result = output
        .write_all(text.as_bytes())
        .and_then(|()| output.flush());
    result.map_err(|error| WriteError::new("standard output", error))
}

/// Prints an error that gives exit status 2.
pub fn print_error(error: &anyhow::Error) {
    // A failed write to stderr cannot be reported.
    let _ = writeln!(std::io::stderr(), "toughnut: {error}");
}

pub fn print_warnings(warnings: &[String]) {
    for warning in warnings {
        // A failed write to stderr must not change the exit status.
        let _ = writeln!(std::io::stderr(), "toughnut: warning: {warning}");
    }
}
