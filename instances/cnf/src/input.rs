//! Opens input. Compression and text encoding are detected from the content, so pipes work too.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::compression::{self, Reader};
use crate::{ReadError, dialect};

/// A named stream of bytes: plain, or with any [`Compression`](crate::Compression).
pub struct Input {
    name: String,
    reader: Reader,
    progress: ReadProgress,
    pub(crate) thread_count: usize,
}

/// Shows, from any thread, how far an [`Input`] has been read.
#[derive(Clone, Debug)]
pub struct ReadProgress {
    bytes_read: Arc<AtomicU64>,
    total_bytes: Option<u64>,
}

impl ReadProgress {
    /// The bytes read so far, before decompression.
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read.load(Ordering::Relaxed)
    }

    /// The length of the input, unless it is a stream.
    pub fn total_bytes(&self) -> Option<u64> {
        self.total_bytes
    }
}

impl Input {
    /// Opens a file, or standard input for `-`.
    ///
    /// # Errors
    /// If the file cannot be opened.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReadError> {
        let path = path.as_ref();
        if path == Path::new("-") {
            return Ok(Self::from_reader("standard input", io::stdin()));
        }
        let name = path.display().to_string();
        let file = match File::open(path) {
            Ok(file) => file,
            Err(source) => return Err(ReadError::Io { name, source }),
        };
        let file_metadata = file.metadata().ok().filter(|metadata| metadata.is_file());
        let mut input = Self::from_reader(name, file);
        input.progress.total_bytes = file_metadata.map(|metadata| metadata.len());
        Ok(input)
    }

    /// Creates an in-memory input. `name` identifies it in error messages.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        let total_bytes = bytes.len() as u64;
        let mut input = Self::from_reader(name, Cursor::new(bytes));
        input.progress.total_bytes = Some(total_bytes);
        input
    }

    /// Creates an input from `reader`. `name` identifies it in error messages.
    pub fn from_reader(name: impl Into<String>, reader: impl Read + Send + 'static) -> Self {
        let bytes_read = Arc::<AtomicU64>::default();
        Self {
            name: name.into(),
            reader: Box::new(CountingReader(reader, Arc::clone(&bytes_read))),
            progress: ReadProgress {
                bytes_read,
                total_bytes: None,
            },
            thread_count: 1,
        }
    }

    /// Lets [`Formula::read`](crate::Formula::read) parse a large file on `thread_count` threads.
    /// The result does not depend on `thread_count`.
    #[must_use]
    pub fn with_threads(self, thread_count: usize) -> Self {
        Self {
            thread_count,
            ..self
        }
    }

    /// The path or name that messages use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A handle for monitoring the read progress.
    pub fn progress(&self) -> ReadProgress {
        self.progress.clone()
    }

    /// Whether the first non-comment line is the header of DIMACS or a related format. The input is
    /// not consumed, so this works on a pipe.
    ///
    /// # Errors
    /// If the input cannot be read.
    pub fn has_dimacs_header(&mut self) -> Result<bool, ReadError> {
        let reader = std::mem::replace(&mut self.reader, Box::new(io::empty()));
        let scan_header = || {
            let mut reader = BufReader::new(decompress(reader).and_then(decode_text)?);
            let mut prefix = Vec::new();
            let has_header = find_header(&mut reader, &mut prefix)?;
            Ok((has_header, Cursor::new(prefix).chain(reader)))
        };
        let name = self.name.clone();
        let (has_header, reader) =
            scan_header().map_err(|source| ReadError::Io { name, source })?;
        self.reader = Box::new(reader);
        Ok(has_header)
    }

    /// Returns the first `length` bytes of the content without consuming them.
    ///
    /// # Errors
    /// If the input cannot be read.
    pub fn peek_prefix(&mut self, length: u64) -> Result<Vec<u8>, ReadError> {
        let reader = std::mem::replace(&mut self.reader, Box::new(io::empty()));
        let result = decompress(reader)
            .and_then(decode_text)
            .and_then(|reader| peek_bytes(reader, length));
        let name = self.name.clone();
        let (prefix, reader) = result.map_err(|source| ReadError::Io { name, source })?;
        self.reader = reader;
        Ok(prefix)
    }

    /// The content, decompressed, with UTF-16 turned into UTF-8 and no byte order mark.
    ///
    /// # Errors
    /// If the first bytes cannot be read.
    pub fn into_reader(self) -> Result<Box<dyn Read + Send>, ReadError> {
        let name = self.name;
        decompress(self.reader)
            .and_then(decode_text)
            .map_err(|source| ReadError::Io { name, source })
    }
}

/// Reads through the first line that is not blank or a comment, appending the bytes to `prefix`.
fn find_header(reader: &mut impl BufRead, prefix: &mut Vec<u8>) -> io::Result<bool> {
    /// Limits the bytes read per line, because a binary proof may contain no line feed.
    const MAX_HEADER_LENGTH: u64 = 256;
    loop {
        let start = prefix.len();
        if reader.take(MAX_HEADER_LENGTH).read_until(b'\n', prefix)? == 0 {
            return Ok(false);
        }
        let line = String::from_utf8_lossy(&prefix[start..]).to_ascii_lowercase();
        let mut tokens = line.split_ascii_whitespace();
        match tokens.next() {
            Some(token) if !token.starts_with('c') => {
                let tokens = [token, tokens.next().unwrap_or_default()];
                return Ok(tokens == ["p", "cnf"] || dialect::detect_from_header(tokens).is_some());
            }
            Some(_) if !line.ends_with('\n') => _ = reader.read_until(b'\n', prefix)?,
            _ => {}
        }
    }
}

struct CountingReader<R>(R, Arc<AtomicU64>);

impl<R: Read> Read for CountingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

/// Returns the first `length` bytes, and a reader that still starts with them.
fn peek_bytes(mut reader: Reader, length: u64) -> io::Result<(Vec<u8>, Reader)> {
    let mut prefix = Vec::new();
    reader.by_ref().take(length).read_to_end(&mut prefix)?;
    Ok((prefix.clone(), Box::new(Cursor::new(prefix).chain(reader))))
}

fn decompress(reader: Reader) -> io::Result<Reader> {
    let (prefix, reader) = peek_bytes(reader, 6)?;
    compression::create_decoder(&prefix, reader)
}

/// Decodes text by its byte order mark. Other input, such as a binary proof, passes unchanged.
fn decode_text(reader: Reader) -> io::Result<Reader> {
    let mut builder = DecodeReaderBytesBuilder::new();
    Ok(Box::new(
        builder.utf8_passthru(true).strip_bom(true).build(reader),
    ))
}
