use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use crate::Lit;

/// Formats a clause for a message: "the clause `1 -2 0`", truncated after 100 literals.
pub fn format_clause(literals: &[Lit]) -> String {
    const MAX_LITERALS: usize = 100;
    if literals.is_empty() {
        return "the empty clause".to_owned();
    }
    let prefix: String = literals
        .iter()
        .take(MAX_LITERALS)
        .map(|literal| format!("{literal} "))
        .collect();
    let ellipsis = if literals.len() > MAX_LITERALS {
        "... "
    } else {
        ""
    };
    format!("the clause `{prefix}{ellipsis}0`")
}

/// A position in a file, after decompression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// A line of text, counted from 1.
    Line(u64),
    /// An offset into binary data, counted from 0.
    Byte(u64),
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Location::Line(line) => write!(f, "line {line}"),
            Location::Byte(byte) => write!(f, "byte {byte}"),
        }
    }
}

/// An error in reading or parsing a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The system or a decompressor failed.
    #[error("cannot read {name}: {source}")]
    Io {
        /// The name of the file.
        name: String,
        /// The underlying I/O error.
        source: io::Error,
    },
    /// The content violates its format or exceeds a limit.
    #[error("{name}, {location}: {message}")]
    Malformed {
        /// The name of the file.
        name: String,
        /// The location of the error.
        location: Location,
        /// The cause, and a suggested fix.
        message: String,
    },
    /// The content is in a known format that toughnut does not check. It may be valid.
    #[error("{name} is in the {format} format, which toughnut does not check")]
    Unsupported {
        /// The name of the file.
        name: String,
        /// The format's usual name, such as `IDRUP`.
        format: &'static str,
    },
    /// A proof step uses a feature that toughnut does not check. It may be valid.
    #[error("{name}, {location}: the proof uses {feature}, which toughnut does not check")]
    UnsupportedStep {
        /// The name of the file.
        name: String,
        /// The location of the step.
        location: Location,
        /// The unsupported rule, or the unsupported use of a rule.
        feature: String,
    },
}

// Parsers box their errors, so that their hot functions return in registers.
impl From<Box<ReadError>> for ReadError {
    fn from(error: Box<ReadError>) -> Self {
        *error
    }
}

/// Why a file could not be written. An existing file at the path is unchanged.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {source}", path.display())]
#[non_exhaustive]
pub struct WriteError {
    /// The destination path.
    pub path: PathBuf,
    /// The underlying I/O error.
    pub source: io::Error,
}

impl WriteError {
    /// Attaches `path` to an I/O error.
    pub fn new(path: impl AsRef<Path>, source: io::Error) -> Self {
        let path = path.as_ref().to_owned();
        Self { path, source }
    }
}
