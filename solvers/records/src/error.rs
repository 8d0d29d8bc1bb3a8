//! Errors in reading results.

use std::io;
use std::path::{Path, PathBuf};

/// An error in reading a results or settings file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file is malformed.
    #[error("{file}, line {line}: {reason}")]
    Malformed {
        /// The path of the malformed file.
        file: String,
        /// The one-based line number.
        line: usize,
        /// The cause and a suggested fix.
        reason: String,
    },
    /// A file or directory could not be read.
    #[error("cannot read {}: {source}", path.display())]
    Read {
        /// The path that could not be read.
        path: PathBuf,
        /// The underlying I/O error.
        source: io::Error,
    },
}

impl Error {
    /// Turns a failure to read `path` into an error, for `map_err`.
    pub fn from_read(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        move |source| Self::Read {
            path: path.to_owned(),
            source,
        }
    }

    /// The error for malformed JSON whose text starts on `line` of its file.
    pub fn from_json(path: &Path, line: usize, error: &serde_json::Error) -> Self {
        let message = error.to_string();
        let reason = message
            .split(" at line ")
            .next()
            .unwrap_or_default()
            .to_owned();
        Self::Malformed {
            file: path.display().to_string(),
            line: line + error.line().saturating_sub(1),
            reason,
        }
    }
}
