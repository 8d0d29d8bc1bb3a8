//! The crate's error type.

use toughnut_cnf::{ReadError, WriteError};

/// An error in building or writing a report.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The results cannot be read.
    #[error(transparent)]
    Records(#[from] toughnut_records::Error),
    /// A CSV file cannot be opened.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// The request does not match the results, such as a comparison with an unknown solver.
    #[error("{0}")]
    Request(String),
    /// A file cannot be written.
    #[error(transparent)]
    Write(#[from] WriteError),
}
