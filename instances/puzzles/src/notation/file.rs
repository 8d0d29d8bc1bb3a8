//! Reading text files, and their parse errors.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::limits::MAX_TEXT_BYTES;

/// An error in reading a board, Numbrix grid or solution.
///
/// The message omits the file name, which the caller adds.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TextError {
    /// The file cannot be opened or read.
    #[error("cannot read the file: {0}")]
    Io(#[from] io::Error),
    /// A parse error on one line.
    #[error("line {line}: {problem}")]
    Line {
        /// The 1-based line number.
        line: usize,
        /// The cause of the error.
        problem: String,
    },
    /// An error that has no line number.
    #[error("{0}")]
    Document(String),
}

/// Reads a text file in UTF-8, or in the encoding that its byte order mark names.
///
/// # Errors
/// The file cannot be read, or is longer than [`MAX_TEXT_BYTES`].
pub fn read_text(path: &Path) -> Result<String, TextError> {
    let mut bytes = Vec::new();
    encoding_rs_io::DecodeReaderBytesBuilder::new()
        .strip_bom(true)
        .build(File::open(path)?)
        .take(MAX_TEXT_BYTES + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_TEXT_BYTES {
        let limit = MAX_TEXT_BYTES >> 20;
        return Err(TextError::Document(format!(
            "the limit is {limit} MiB for a drawing"
        )));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
