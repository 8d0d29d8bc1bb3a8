//! The error of writing a family or its manifest.

use std::path::PathBuf;

use toughnut_cnf::WriteError;

use crate::export::ExportError;

/// Why a family was not written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FamilyError {
    /// A spec cannot be exported with the requested options.
    #[error(transparent)]
    Export(#[from] ExportError),
    /// A file cannot be written.
    #[error(transparent)]
    Write(#[from] WriteError),
    /// The directory's existing manifest cannot be read or parsed.
    #[error("{}: {cause}; move it, or choose another directory", path.display())]
    Manifest {
        /// The manifest's path.
        path: PathBuf,
        /// The error message.
        cause: String,
    },
}
