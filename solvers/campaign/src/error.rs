//! The crate's error type.

use std::io;
use std::path::{Path, PathBuf};

use toughnut_cnf::WriteError;

/// An error in planning or running a campaign.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is invalid.
    #[error("{0}")]
    Setting(String),
    /// A campaign file or a stored file cannot be read, or is malformed.
    #[error(transparent)]
    Read(#[from] toughnut_records::Error),
    /// A file could not be written.
    #[error(transparent)]
    Write(#[from] WriteError),
    /// An instance could not be loaded.
    #[error(transparent)]
    Instance(Box<dyn std::error::Error + Send + Sync>),
    /// A solver or a checker could not be set up or run.
    #[error(transparent)]
    Solver(#[from] toughnut_certify::Error),
    /// The directory holds a campaign with other settings.
    #[error("{} holds a campaign with other settings: {change}; restore them, or choose another directory", directory.display())]
    Changed {
        /// The results directory.
        directory: PathBuf,
        /// A description of the changed setting.
        change: String,
    },
    /// Another campaign is writing to the directory.
    #[error("another campaign is writing to {} ({holder}); wait for it, or choose another directory", directory.display())]
    Busy {
        /// The results directory.
        directory: PathBuf,
        /// A description of the lock holder.
        holder: String,
    },
    /// A Slurm command failed.
    #[error("{command}: {problem}")]
    Slurm {
        /// The name of the Slurm command that failed.
        command: &'static str,
        /// The command's error message.
        problem: String,
    },
    /// The campaign ended before all its runs had a record.
    #[error("{missing_count} of {total_count} runs are missing: {cause}; the same command resumes")]
    Unfinished {
        /// The number of runs without a record.
        missing_count: usize,
        /// The number of planned runs.
        total_count: usize,
        /// The reason why the campaign stopped.
        cause: String,
    },
}

impl Error {
    pub(crate) fn from_read(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        move |source| toughnut_records::Error::from_read(path)(source).into()
    }

    pub(crate) fn from_write(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        move |source| Self::Write(WriteError::new(path, source))
    }

    pub(crate) fn from_instance(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Instance(Box::new(error))
    }
}

impl From<toughnut_backends::Error> for Error {
    fn from(error: toughnut_backends::Error) -> Self {
        Self::Solver(error.into())
    }
}
