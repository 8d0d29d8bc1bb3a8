//! Reads a proof's numbers and lists in text or binary notation, and skips non-step lines.

use toughnut_cnf::{Lit, Location, MAX_CLAUSE_LENGTH, MAX_VARIABLE, ReadError, Scanner};

use crate::window::Window;
use crate::{MAX_CLAUSE_ID, MAX_HINTS, Notation, binary};

pub type Result<T> = std::result::Result<T, Box<ReadError>>;

const ID_DESCRIPTION: &str = "a clause id";

pub struct Lexer {
    pub scanner: Scanner,
    pub notation: Notation,
    /// The first `s` or `v` line that was skipped.
    pub first_solver_line: Option<Location>,
    pub window: Window,
}

impl Lexer {
    pub fn new(scanner: Scanner, notation: Notation) -> Self {
        Self {
            scanner,
            notation,
            first_solver_line: None,
            window: Window::default(),
        }
    }

    #[inline]
    pub fn position(&self) -> Location {
        match self.notation {
            Notation::Text => Location::Line(self.scanner.line()),
            Notation::Binary => Location::Byte(self.scanner.offset()),
        }
    }

    /// Skips the lines before the first step in either notation: solver output, PicoSAT's `%RUPD32`
    /// header, VeriPB comments, and the `o proof DRUP` header of Glucose and its descendants.
    pub fn skip_preamble(&mut self) -> Result<()> {
        const MAX_BINARY_COMMENT_BYTES: usize = 1 << 10;
        while self.scanner.skip_space()?.is_some() {
            let prefix = self.scanner.look_ahead(MAX_BINARY_COMMENT_BYTES)?;
            let prefix = &prefix[..prefix.len().min(MAX_BINARY_COMMENT_BYTES)];
            let is_header = prefix.starts_with(b"%") || prefix.starts_with(b"o proof");
            let end = prefix.iter().position(|&byte| byte == 0 || byte == b'\n');
            match (prefix, end) {
                ([b'c', ..], Some(end)) if prefix[end] == 0 => self.scanner.advance(end + 1),
                ([b's' | b'v', b' ', ..], _) => self.skip_text_solver_line()?,
                _ if is_header || prefix[0].eq_ignore_ascii_case(&b'c') => {
                    self.scanner.read_line(0)?;
                }
                _ => break,
            }
        }
        Ok(())
    }

    /// Skips to the next step, and returns its first byte. A solver that writes its proof to
    /// standard output puts its `c`, `s` and `v` lines between the steps, even binary ones.
    #[inline]
    pub fn seek_next_step(&mut self) -> Result<Option<u8>> {
        loop {
            match self.notation {
                Notation::Text => match self.scanner.skip_comments()? {
                    Some(b's' | b'v') if self.scanner.peek_token()?.len() == 1 => {
                        self.skip_text_solver_line()?
                    }
                    other => return Ok(other),
                },
                Notation::Binary => match self.scanner.peek()? {
                    Some(byte) if binary::starts_solver_line(byte) => {
                        if !self.skip_binary_solver_line()? {
                            return Ok(Some(byte));
                        }
                    }
                    other => return Ok(other),
                },
            }
        }
    }

    #[cold]
    fn skip_text_solver_line(&mut self) -> Result<()> {
        self.first_solver_line
            .get_or_insert(Location::Line(self.scanner.line()));
        self.scanner.read_line(0).map(drop)
    }

    /// Skips a line of solver output. Only printable text is skipped, so that a corrupt step is
    /// reported. A binary FRAT comment ends in a zero byte, and any other line in a line feed.
    #[cold]
    fn skip_binary_solver_line(&mut self) -> Result<bool> {
        const MAX_LINE_BYTES: usize = 1 << 14;
        let position = self.position();
        let bytes = self.scanner.look_ahead(MAX_LINE_BYTES)?;
        let is_text = |byte: &&u8| **byte >= b' ' || b"\t\r\x1b".contains(byte);
        let length = bytes
            .iter()
            .take(MAX_LINE_BYTES)
            .take_while(is_text)
            .count();
        let skip_length = match (&bytes[..length], bytes.get(length)) {
            ([b'c', ..], Some(0)) | ([b'c'] | [b'c', b' ', ..], Some(b'\n') | None) => length + 1,
            ([b's' | b'v', b' ', ..], Some(b'\n') | None) => {
                self.first_solver_line.get_or_insert(position);
                length + 1
            }
            _ => return Ok(false),
        };
        let skip_length = skip_length.min(bytes.len());
        self.scanner.advance(skip_length);
        Ok(true)
    }

    /// Appends literals up to the terminating 0.
    #[inline]
    pub fn read_literals(&mut self, output: &mut Vec<Lit>) -> Result<()> {
        match self.notation {
            Notation::Text => self.scanner.read_literals(output),
            Notation::Binary => binary::read_list(
                &mut self.scanner,
                "a literal or the closing 0",
                MAX_VARIABLE.into(),
                MAX_CLAUSE_LENGTH,
                output,
                |literal| literal as Lit,
            ),
        }
    }

    /// Appends signed ids up to the terminating 0.
    #[inline]
    pub fn read_ids(&mut self, output: &mut Vec<i64>) -> Result<()> {
        let (scanner, expected) = (&mut self.scanner, "a clause id or the closing 0");
        match self.notation {
            Notation::Text => {
                scanner.read_list(expected, MAX_CLAUSE_ID, MAX_HINTS, output, |id| id)
            }
            Notation::Binary => {
                binary::read_list(scanner, expected, MAX_CLAUSE_ID, MAX_HINTS, output, |id| id)
            }
        }
    }

    /// Reads an LRAT id. In binary it has a sign bit, which must be clear.
    #[inline]
    pub fn read_signed_id(&mut self) -> Result<u64> {
        if self.notation == Notation::Text {
            return self.read_text_id();
        }
        let position = self.position();
        match binary::read_unsigned(&mut self.scanner, ID_DESCRIPTION)? {
            value if value % 2 == 0 => Ok(value / 2),
            _ => Err(self.scanner.error_at(
                position,
                "a lemma's id is negative; if the proof has no hints, specify its format with --format, or in a solver's command as in {proof.drat}",
            )),
        }
    }

    /// Reads a FRAT id, which has no sign bit.
    #[inline]
    pub fn read_unsigned_id(&mut self) -> Result<u64> {
        if self.notation == Notation::Text {
            return self.read_text_id();
        }
        let position = self.position();
        match binary::read_unsigned(&mut self.scanner, ID_DESCRIPTION)? {
            id if id <= MAX_CLAUSE_ID => Ok(id),
            id => {
                let message = format!(
                    "{id} is out of range for {ID_DESCRIPTION}: the limit is {MAX_CLAUSE_ID}"
                );
                Err(self.scanner.error_at(position, message))
            }
        }
    }

    #[inline]
    fn read_text_id(&mut self) -> Result<u64> {
        if self.scanner.skip_space()? == Some(b'-') {
            return Err(self.scanner.unexpected_token(ID_DESCRIPTION));
        }
        Ok(self.scanner.read_integer(ID_DESCRIPTION, MAX_CLAUSE_ID)? as u64)
    }

    #[cold]
    pub fn unsupported_format_error(&self, format: &'static str) -> Box<ReadError> {
        let name = self.scanner.name().to_owned();
        Box::new(ReadError::Unsupported { name, format })
    }
}
