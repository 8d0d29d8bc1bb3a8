//! A block-buffered tokenizer, shared by the readers of formulas, models and proofs.

use std::io::{self, Read};

use crate::compression::Reader;
use crate::{Input, Lit, Location, MAX_CLAUSE_LENGTH, MAX_VARIABLE, ReadError};

pub(crate) const BLOCK_SIZE: usize = 1 << 17;
/// The maximum number of bytes of a token that are inspected or quoted in an error message.
const MAX_TOKEN_LENGTH: usize = 40;

type Result<T> = std::result::Result<T, Box<ReadError>>;

/// A buffered tokenizer for DIMACS and the formats that resemble it. It counts lines and bytes,
/// so its errors have a location. They are boxed, so that hot functions return in registers.
///
/// ```
/// use toughnut_cnf::{Input, Scanner};
///
/// let mut scanner = Scanner::new(Input::from_bytes("cubes", "c one cube\na 1 -2 0\n"))?;
/// let mut cube = Vec::new();
/// scanner.skip_comments()?;
/// assert!(scanner.accept_keyword("a")?);
/// scanner.read_literals(&mut cube)?;
/// assert_eq!((cube, scanner.line()), (vec![1, -2], 2));
/// # Ok::<(), Box<toughnut_cnf::ReadError>>(())
/// ```
pub struct Scanner {
    name: String,
    reader: Reader,
    pub(crate) block: Box<[u8]>,
    /// `block[position..end]` is unread.
    pub(crate) position: usize,
    pub(crate) end: usize,
    pub(crate) is_eof: bool,
    pub(crate) bytes_before_block: u64,
    pub(crate) line: u64,
    /// An I/O error from reading ahead, returned once the preceding bytes are consumed.
    pub(crate) deferred_error: Option<Box<ReadError>>,
}

impl Scanner {
    /// Starts at the first byte of the decompressed content.
    ///
    /// # Errors
    /// If the input cannot be read.
    pub fn new(input: Input) -> Result<Self> {
        // Small inputs are common in campaigns, and need no large block.
        let size = input.progress().total_bytes().map_or(BLOCK_SIZE, |total| {
            (total.saturating_mul(16).min(BLOCK_SIZE as u64) as usize).max(1 << 12)
        });
        Ok(Self {
            name: input.name().to_owned(),
            reader: input.into_reader()?,
            block: vec![0; size].into(),
            position: 0,
            end: 0,
            is_eof: false,
            bytes_before_block: 0,
            line: 1,
            deferred_error: None,
        })
    }

    /// The name that messages use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The line of the next byte, from 1.
    #[inline]
    pub fn line(&self) -> u64 {
        self.line
    }

    /// The offset of the next byte, from 0.
    #[inline]
    pub fn offset(&self) -> u64 {
        self.bytes_before_block + self.position as u64
    }

    /// Builds a syntax error at `location`.
    #[cold]
    pub fn error_at(&self, location: Location, message: impl Into<String>) -> Box<ReadError> {
        let (name, message) = (self.name.clone(), message.into());
        Box::new(ReadError::Malformed {
            name,
            location,
            message,
        })
    }

    /// Builds a syntax error on the current line.
    #[cold]
    pub fn syntax_error(&self, message: impl Into<String>) -> Box<ReadError> {
        self.error_at(Location::Line(self.line), message)
    }

    /// The unread bytes in the buffer. The input may have further bytes.
    #[inline]
    pub fn buffered(&self) -> &[u8] {
        &self.block[self.position..self.end]
    }

    /// Skips bytes of the [buffer](Self::buffered), without counting lines.
    #[inline]
    pub fn advance(&mut self, count: usize) {
        debug_assert!(count <= self.end - self.position);
        self.position += count;
    }

    /// Buffers and returns at least `count` unread bytes, or all remaining bytes if fewer.
    ///
    /// # Errors
    /// If the input cannot be read.
    #[inline]
    pub fn look_ahead(&mut self, count: usize) -> Result<&[u8]> {
        if self.end - self.position < count {
            self.refill_block(count)?;
        }
        Ok(self.buffered())
    }

    #[cold]
    fn refill_block(&mut self, count: usize) -> Result<()> {
        if self.is_eof {
            return Ok(());
        }
        if let Some(error) = self.deferred_error.take() {
            return Err(error);
        }
        self.block.copy_within(self.position..self.end, 0);
        self.bytes_before_block += self.position as u64;
        (self.position, self.end) = (0, self.end - self.position);
        // `unread_chunks` may have left the block much larger than `BLOCK_SIZE`.
        let size = self.block.len().min(BLOCK_SIZE).max(count);
        if self.block.len() != size {
            let mut buffer = std::mem::take(&mut self.block).into_vec();
            buffer.resize(size, 0);
            self.block = buffer.into();
        }
        while self.end < count && !self.is_eof {
            match self.reader.read(&mut self.block[self.end..]) {
                Ok(0) => self.is_eof = true,
                Ok(byte_count) => self.end += byte_count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(source) => {
                    return Err(Box::new(ReadError::Io {
                        name: self.name.clone(),
                        source,
                    }));
                }
            }
        }
        Ok(())
    }

    /// Returns the next byte without consuming it.
    ///
    /// # Errors
    /// If the input cannot be read.
    #[inline]
    pub fn peek(&mut self) -> Result<Option<u8>> {
        Ok(self.look_ahead(1)?.first().copied())
    }

    /// Skips white space, and returns the next byte.
    ///
    /// # Errors
    /// If the input cannot be read.
    #[inline]
    pub fn skip_space(&mut self) -> Result<Option<u8>> {
        loop {
            match self.peek()? {
                Some(b'\n') => self.line += 1,
                Some(byte) if is_space(byte) => {}
                other => return Ok(other),
            }
            self.position += 1;
        }
    }

    /// Skips spaces and tabs, and returns the next byte unless the line ends there.
    ///
    /// # Errors
    /// If the input cannot be read.
    pub fn skip_blanks(&mut self) -> Result<Option<u8>> {
        while let Some(b' ' | b'\t') = self.peek()? {
            self.position += 1;
        }
        Ok(self.peek()?.filter(|byte| !matches!(byte, b'\n' | b'\r')))
    }

    /// Skips white space and comment lines, and returns the next byte.
    ///
    /// # Errors
    /// If the input cannot be read.
    #[inline]
    pub fn skip_comments(&mut self) -> Result<Option<u8>> {
        loop {
            match self.skip_space()? {
                Some(b'c' | b'C') => self.read_line(0).map(drop)?,
                other => return Ok(other),
            }
        }
    }

    /// Skips to the line feed, and returns the first `max_length` of the bytes skipped.
    ///
    /// # Errors
    /// If the input cannot be read, or all its lines end in a bare carriage return.
    pub fn read_line(&mut self, max_length: usize) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        let mut has_lone_cr = false;
        loop {
            let bytes = self.look_ahead(1)?;
            if bytes.is_empty() {
                // Only a line feed ends a comment, so this comment has consumed the entire file.
                if has_lone_cr && self.line == 1 {
                    return Err(self.syntax_error("lines end in a bare carriage return; save the file with LF or CRLF line ends"));
                }
                return Ok(text);
            }
            let line_feed = bytes.iter().position(|&byte| byte == b'\n');
            let segment = &bytes[..line_feed.unwrap_or(bytes.len())];
            has_lone_cr |= segment.trim_ascii_end().contains(&b'\r');
            text.extend_from_slice(&segment[..segment.len().min(max_length - text.len())]);
            self.position += segment.len();
            if line_feed.is_some() {
                return Ok(text);
            }
        }
    }

    /// Returns up to 40 bytes of the next token without consuming it.
    ///
    /// # Errors
    /// If the input cannot be read.
    pub fn peek_token(&mut self) -> Result<&[u8]> {
        let bytes = self.look_ahead(MAX_TOKEN_LENGTH)?;
        let length = bytes
            .iter()
            .take(MAX_TOKEN_LENGTH)
            .take_while(|&&byte| !is_space(byte))
            .count();
        Ok(&bytes[..length])
    }

    /// Consumes the next token if it equals `keyword`, ignoring case.
    ///
    /// # Errors
    /// If the input cannot be read.
    pub fn accept_keyword(&mut self, keyword: &str) -> Result<bool> {
        let is_match = self.peek_token()?.eq_ignore_ascii_case(keyword.as_bytes());
        self.position += if is_match { keyword.len() } else { 0 };
        Ok(is_match)
    }

    /// The error for a token that is not the `expected` one.
    #[cold]
    pub fn unexpected_token(&mut self, expected: &str) -> Box<ReadError> {
        let token = match self.peek_token() {
            Ok(token) => String::from_utf8_lossy(token).escape_debug().to_string(),
            Err(error) => return error,
        };
        self.syntax_error(match (&token[..], self.buffered()) {
            (_, [0, _, 0, ..] | [_, 0, _, 0, ..]) => {
                format!("found zero bytes where {expected} should be; save text as UTF-8")
            }
            ("", []) => {
                format!("the file ends where {expected} should follow; it may be truncated")
            }
            ("", _) => format!("the line ends where {expected} should follow"),
            _ => format!("found `{token}` where {expected} should be"),
        })
    }

    /// Reads an integer. As in Kissat and CaDiCaL, a comment may follow it with no space between.
    /// `description` names the value in error messages.
    ///
    /// # Errors
    /// If the token is not an integer, or its magnitude exceeds `max_magnitude`.
    pub fn read_integer(&mut self, description: &str, max_magnitude: u64) -> Result<i64> {
        let token = self.peek_token()?;
        let comment_start = token.iter().position(|byte| matches!(byte, b'c' | b'C'));
        let token = &token[..comment_start.unwrap_or(token.len())];
        let (is_negative, digits) = match token {
            [b'-', digits @ ..] => (true, digits),
            digits => (false, digits),
        };
        let is_zero = digits.iter().all(|&digit| digit == b'0');
        if !digits.iter().all(u8::is_ascii_digit) || digits.is_empty() || (is_negative && is_zero) {
            return Err(self.unexpected_token(description));
        }
        let magnitude = digits.iter().try_fold(0i64, |sum, digit| {
            sum.checked_mul(10)?.checked_add(i64::from(digit - b'0'))
        });
        let length = token.len();
        match magnitude
            .filter(|&magnitude| magnitude as u64 <= max_magnitude && length < MAX_TOKEN_LENGTH)
        {
            Some(magnitude) => {
                self.position += length;
                Ok(if is_negative { -magnitude } else { magnitude })
            }
            None => {
                let token = String::from_utf8_lossy(token).into_owned();
                Err(self.syntax_error(format!(
                    "{token} is out of range for {description}: the limit is {max_magnitude}"
                )))
            }
        }
    }

    /// Appends literals to `output` up to a terminating 0, which may be on a later line.
    ///
    /// # Errors
    /// If a token is not a literal, or the list is longer than [`MAX_CLAUSE_LENGTH`].
    #[inline]
    pub fn read_literals(&mut self, output: &mut Vec<Lit>) -> Result<()> {
        let description = "a literal or the closing 0";
        self.read_list(
            description,
            MAX_VARIABLE.into(),
            MAX_CLAUSE_LENGTH,
            output,
            |literal| literal as Lit,
        )
    }

    /// Appends integers to `output` up to a terminating 0. Those of up to eight digits are not
    /// compared with `max_magnitude`, so it should be at least 10^8.
    ///
    /// # Errors
    /// If a token is not an integer, or `max_magnitude` or `max_count` is exceeded.
    #[inline]
    pub fn read_list<T>(
        &mut self,
        description: &str,
        max_magnitude: u64,
        max_count: usize,
        output: &mut Vec<T>,
        convert: impl Fn(i64) -> T,
    ) -> Result<()> {
        let start_length = output.len();
        loop {
            let bytes = &self.block[..self.end];
            let mut position = self.position;
            while let Some((number, length)) = bytes.get(position..).and_then(parse_short_integer) {
                if number == 0 {
                    if output.len() - start_length > max_count {
                        break;
                    }
                    self.position = position + length;
                    return Ok(());
                }
                if bytes[position + length] != b' ' {
                    break;
                }
                output.push(convert(number));
                position += length + 1;
            }
            self.position = position;
            if output.len() - start_length > max_count {
                return Err(self.syntax_error(format!("a list has more than {max_count} numbers, which is the limit; a closing 0 may be missing")));
            }
            // As in Kissat and CaDiCaL, any token that starts with `c` opens a comment.
            if matches!(self.skip_space()?, Some(b'c' | b'C')) {
                self.read_line(0)?;
                continue;
            }
            match self.read_integer(description, max_magnitude)? {
                0 => return Ok(()),
                number => output.push(convert(number)),
            }
            self.position += usize::from(self.peek()? == Some(b' '));
        }
    }
}

#[inline]
fn is_space(byte: u8) -> bool {
    byte == b' ' || (b'\t'..=b'\r').contains(&byte)
}

/// Parses a number within one machine word (SWAR), with no branch per digit: one to eight digits,
/// perhaps negated, then white space. Returns the number and its length in bytes.
/// `None` for any other text, and if there are fewer than ten bytes.
#[inline(always)]
pub fn parse_short_integer(bytes: &[u8]) -> Option<(i64, usize)> {
    const BYTE_ONES: u64 = 0x0101_0101_0101_0101;
    let window = bytes.first_chunk::<10>()?;
    let sign = usize::from(window[0] == b'-');
    let word = u64::from_le_bytes(*window[sign..].first_chunk()?) ^ (0x30 * BYTE_ONES);
    // Digit bytes are now below 10. Carries affect only the bytes after the first non-digit.
    let non_digit_mask = (word.wrapping_add(0x76 * BYTE_ONES) | word) & (0x80 * BYTE_ONES);
    let digit_count = non_digit_mask.trailing_zeros() as usize / 8;
    if digit_count == 0 || !is_space(window[sign + digit_count]) {
        return None;
    }
    let word = word << (64 - 8 * digit_count);
    let digit_pairs = (word.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let digit_quads = (digit_pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let magnitude = (digit_quads.wrapping_mul(10_000 << 32 | 1) >> 32) as i64;
    if magnitude < sign as i64 {
        return None;
    }
    Some((
        if sign == 1 { -magnitude } else { magnitude },
        sign + digit_count,
    ))
}
