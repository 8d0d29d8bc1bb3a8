//! Records a solver's output in bounded space.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anstream::adapter::StripBytes;

/// The name of the file that holds the head and tail of the solver's output.
pub const LOG_FILE: &str = "solver.log";
/// The name of the file that holds the answer lines of the solver's stdout.
pub const ANSWER_FILE: &str = "answer.txt";

/// The number of bytes retained at each end of the log.
const LOG_WINDOW_BYTES: usize = 256 << 10;
/// Limit on the logged bytes of `v` lines, so that a long model does not evict the statistics.
const LOGGED_VALUE_BYTES: usize = 4 << 10;
const STDERR_TAIL_BYTES: usize = 400;
/// The prefixes of answer lines. None is a prefix of another.
const ANSWER_PREFIXES: [&[u8]; 5] = [b"s ", b"s\t", b"v ", b"v\t", b"c toughnut "];

pub(super) struct Transcript {
    log_path: PathBuf,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    omitted_bytes: usize,
    stderr_tail: VecDeque<u8>,
    answer: BufWriter<File>,
    answer_capacity: u64,
    answer_overflowed: bool,
    ansi_stripper: StripBytes,
    line_kind: LineKind,
    /// The total size of the `v` lines read so far.
    value_bytes: usize,
    omitted_value_bytes: usize,
}

/// The classification of the current stdout line, which may span several reads.
enum LineKind {
    Undecided(Vec<u8>),
    Answer,
    Values { is_logged: bool },
    Other,
}

impl Transcript {
    pub fn create(directory: &Path, answer_capacity: u64) -> io::Result<Self> {
        Ok(Self {
            log_path: directory.join(LOG_FILE),
            head: Vec::new(),
            tail: VecDeque::new(),
            omitted_bytes: 0,
            stderr_tail: VecDeque::new(),
            answer: BufWriter::new(File::create(directory.join(ANSWER_FILE))?),
            answer_capacity,
            answer_overflowed: false,
            ansi_stripper: StripBytes::new(),
            line_kind: LineKind::Undecided(Vec::new()),
            value_bytes: 0,
            omitted_value_bytes: 0,
        })
    }

    /// Records bytes from stdout, without their ANSI colour codes.
    pub fn write_stdout(&mut self, bytes: &[u8]) -> io::Result<()> {
        let bytes = Vec::from_iter(self.ansi_stripper.strip_next(bytes)).concat();
        // A progress meter ends its line with a carriage return alone.
        let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
        for line in bytes.split_inclusive(is_line_end) {
            let mut unread_bytes = line;
            let ends_line = unread_bytes.last().is_some_and(is_line_end);
            while let (LineKind::Undecided(line_prefix), [byte, rest @ ..]) =
                (&mut self.line_kind, unread_bytes)
            {
                unread_bytes = rest;
                if !(line_prefix.is_empty() && byte.is_ascii_whitespace()) {
                    line_prefix.push(*byte);
                }
                if let Some(prefix) = ANSWER_PREFIXES.iter().find(|prefix| *prefix == line_prefix) {
                    self.line_kind = match prefix[0] {
                        b'v' => LineKind::Values {
                            is_logged: self.value_bytes < LOGGED_VALUE_BYTES,
                        },
                        _ => LineKind::Answer,
                    };
                    self.append_answer(prefix)?;
                } else if !ANSWER_PREFIXES
                    .iter()
                    .any(|prefix| prefix.starts_with(line_prefix))
                {
                    self.line_kind = LineKind::Other;
                }
            }
            if matches!(self.line_kind, LineKind::Answer | LineKind::Values { .. }) {
                self.append_answer(unread_bytes)?;
            }
            if matches!(self.line_kind, LineKind::Values { .. }) {
                self.value_bytes += line.len();
            }
            match self.line_kind {
                LineKind::Values { is_logged: false } => self.omitted_value_bytes += line.len(),
                _ => self.append_log(line),
            }
            if ends_line {
                self.line_kind = LineKind::Undecided(Vec::new());
            }
        }
        Ok(())
    }

    pub fn write_stderr(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.append_log(bytes);
        append_bounded(&mut self.stderr_tail, bytes, STDERR_TAIL_BYTES);
        Ok(())
    }

    /// Writes the files. Returns whether the answer overflowed, and the last line on
    /// standard error.
    pub fn finish(mut self) -> io::Result<(bool, String)> {
        self.answer.flush()?;
        let mut log = self.head;
        if self.omitted_bytes > 0 {
            write!(log, "\n[{} bytes left out]\n", self.omitted_bytes)?;
        }
        log.extend(self.tail);
        if self.omitted_value_bytes > 0 {
            write!(
                log,
                "\n[{} bytes of `v` lines left out]\n",
                self.omitted_value_bytes
            )?;
        }
        std::fs::write(self.log_path, log)?;

        let stderr_tail = String::from_utf8_lossy(self.stderr_tail.make_contiguous());
        // A Rust panic ends with advice about backtraces, after the message.
        let is_informative = |line: &&str| !line.is_empty() && !line.contains("RUST_BACKTRACE");
        let last_line = stderr_tail
            .lines()
            .map(str::trim)
            .rfind(is_informative)
            .unwrap_or_default();
        Ok((
            self.answer_overflowed,
            last_line.replace(char::is_control, " "),
        ))
    }

    fn append_answer(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self.answer_capacity.checked_sub(bytes.len() as u64) {
            Some(capacity) if !self.answer_overflowed => {
                self.answer_capacity = capacity;
                self.answer.write_all(bytes)
            }
            _ => {
                self.answer_overflowed = true;
                Ok(())
            }
        }
    }

    fn append_log(&mut self, bytes: &[u8]) {
        let (head_bytes, rest) =
            bytes.split_at(bytes.len().min(LOG_WINDOW_BYTES - self.head.len()));
        self.head.extend(head_bytes);
        self.omitted_bytes += append_bounded(&mut self.tail, rest, LOG_WINDOW_BYTES);
    }
}

/// The log in a run's directory, as text.
///
/// # Errors
///
/// If the log cannot be read.
pub fn read_log(directory: &Path) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&std::fs::read(directory.join(LOG_FILE))?).into_owned())
}

/// Appends `bytes` to `window`, and returns the number of bytes evicted to stay within `capacity`.
fn append_bounded(window: &mut VecDeque<u8>, bytes: &[u8], capacity: usize) -> usize {
    window.extend(bytes);
    let evicted_count = window.len().saturating_sub(capacity);
    window.drain(..evicted_count);
    evicted_count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answer_is_independent_of_chunk_size() {
        let output =
            b"c hello\nsolving\n50%\r  s SATISFIABLE\r\nv 1 -2\n\nvars 3\nc toughnut x\nv 0";
        for chunk_size in 1..output.len() {
            let directory = tempfile::tempdir().unwrap();
            let mut transcript = Transcript::create(directory.path(), 1000).unwrap();
            output
                .chunks(chunk_size)
                .for_each(|chunk| transcript.write_stdout(chunk).unwrap());
            transcript.finish().unwrap();
            let answer = std::fs::read_to_string(directory.path().join(ANSWER_FILE)).unwrap();
            assert_eq!(answer, "s SATISFIABLE\rv 1 -2\nc toughnut x\nv 0");
            assert_eq!(
                std::fs::read(directory.path().join(LOG_FILE)).unwrap(),
                output
            );
        }
    }

    #[test]
    fn long_model_does_not_evict_comments() {
        let directory = tempfile::tempdir().unwrap();
        let mut transcript = Transcript::create(directory.path(), u64::MAX).unwrap();
        let values = b"v 1 2 3\n".repeat(LOG_WINDOW_BYTES);
        for output in [
            &b"c\n".repeat(LOG_WINDOW_BYTES)[..],
            b"c conflicts: 7\n",
            &values,
        ] {
            transcript.write_stdout(output).unwrap();
        }
        transcript.finish().unwrap();
        assert!(
            read_log(directory.path())
                .unwrap()
                .contains("c conflicts: 7\nv 1 2 3\n")
        );
        assert_eq!(
            std::fs::read(directory.path().join(ANSWER_FILE)).unwrap(),
            values
        );
    }

    #[test]
    fn large_output_uses_bounded_space() {
        let directory = tempfile::tempdir().unwrap();
        let mut transcript = Transcript::create(directory.path(), 100).unwrap();
        for _ in 0..100 {
            transcript
                .write_stdout(&b"v 1 2 3\nc 1 2 3\n".repeat(1000))
                .unwrap();
        }
        let (overflowed, _) = transcript.finish().unwrap();
        let get_file_size = |name| {
            std::fs::metadata(directory.path().join(name))
                .unwrap()
                .len()
        };
        assert!(overflowed);
        assert!(get_file_size(ANSWER_FILE) <= 100);
        assert!(get_file_size(LOG_FILE) < 2 * LOG_WINDOW_BYTES as u64 + 100);
    }
}
