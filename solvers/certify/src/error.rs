//! Errors that prevent a job from producing a verdict.

use std::io;
use std::path::{Path, PathBuf};

use toughnut_cnf::WriteError;

/// Why a job could not run. An incorrect answer is reported in the verification result instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A solver, a checker or an option is invalid.
    #[error("{0}")]
    InvalidSetting(String),
    /// A file could not be read.
    #[error("cannot read {}: {source}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// A file could not be written.
    #[error(transparent)]
    Write(#[from] WriteError),
    /// An instance could not be loaded.
    #[error(transparent)]
    Instance(Box<dyn std::error::Error + Send + Sync>),
    /// A solver or a checker could not be started, or a system resource was exhausted.
    #[error(transparent)]
    Solver(#[from] toughnut_backends::Error),
}

impl Error {
    pub(crate) fn from_read(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        move |source| Self::Read {
            path: path.to_owned(),
            source,
        }
    }

    pub(crate) fn from_write(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        move |source| Self::Write(WriteError::new(path, source))
    }

    /// Wraps the error of loading or encoding an instance.
    pub fn from_instance(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Instance(Box::new(error))
    }
}
