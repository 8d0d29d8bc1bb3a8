//! Splits a VeriPB proof at its semicolons, and that text into tokens.

use toughnut_cnf::{ReadError, Scanner, parse_short_integer};

const MAX_STATEMENT_BYTES: usize = 1 << 30;
/// The kernel's limit on the magnitude of a coefficient.
const MAX_MAGNITUDE: u128 = 1 << 124;

pub enum ParseError {
    Malformed(String),
    /// The statement uses the named feature, which the checker does not support.
    Unsupported(String),
    Read(Box<ReadError>),
}

impl From<Box<ReadError>> for ParseError {
    fn from(error: Box<ReadError>) -> Self {
        Self::Read(error)
    }
}

pub type Result<T> = std::result::Result<T, ParseError>;

/// Skips white space and comments, and returns the next byte.
#[inline]
fn skip_comments(scanner: &mut Scanner) -> Result<Option<u8>> {
    loop {
        match scanner.skip_space()? {
            Some(b'%') => _ = scanner.read_line(0)?,
            next => return Ok(next),
        }
    }
}

/// Reads up to the next `;` into `text`, without comments. Returns the starting line number.
#[inline]
pub fn read_text(scanner: &mut Scanner, text: &mut Vec<u8>) -> Result<u64> {
    text.clear();
    skip_comments(scanner)?;
    let first_line = scanner.line();
    while text.len() <= MAX_STATEMENT_BYTES {
        let bytes = scanner.look_ahead(1)?;
        if bytes.is_empty() {
            let message = "the file ends before `end pseudo-Boolean proof ;`; it may be cut short";
            return Err(scanner.syntax_error(message).into());
        }
        let length = memchr::memchr3(b';', b'%', b'\n', bytes).unwrap_or(bytes.len());
        text.extend_from_slice(&bytes[..length]);
        let delimiter = bytes.get(length).copied();
        scanner.advance(length + usize::from(delimiter == Some(b';')));
        if delimiter == Some(b';') {
            // The fast path reads past the end of each number.
            text.extend_from_slice(&[b' '; 10]);
            return Ok(first_line);
        } else if delimiter.is_some() {
            let line = scanner.line();
            skip_comments(scanner)?;
            text.resize(
                text.len() + (scanner.line() - line).min(1 << 20) as usize,
                b'\n',
            );
            text.push(b' ');
        }
    }
    let message = "a statement exceeds the limit of 1 GiB";
    Err(ParseError::Malformed(message.to_owned()))
}

/// The unread text before the next `;`. It is padded with spaces until the `;` is consumed.
#[derive(Clone, Copy)]
pub struct Tokens<'a>(pub &'a [u8]);

impl<'a> Tokens<'a> {
    /// Returns the next token, which is empty at the `;`. A colon or a relation needs no spaces.
    #[inline]
    pub fn next(&mut self) -> &'a [u8] {
        let text = self.0.trim_ascii_start();
        let is_relation = |byte: &u8| matches!(byte, b'<'..=b'>');
        let length = match text {
            [] => return text,
            [b':', ..] => 1,
            [b'-', b'>', b' ' | b'\t' | b'\r' | b'\n', ..] => 2,
            [first, ..] if is_relation(first) => text.iter().take_while(|b| is_relation(b)).count(),
            [_, rest @ ..] => {
                let is_continuation_byte =
                    |byte: &&u8| **byte > b' ' && **byte != b':' && !is_relation(byte);
                1 + rest.iter().take_while(is_continuation_byte).count()
            }
        };
        let (token, rest) = text.split_at(length);
        self.0 = rest;
        token
    }

    #[inline]
    pub fn peek(mut self) -> &'a [u8] {
        self.next()
    }

    /// Consumes the next token if it is `keyword`.
    #[inline]
    pub fn accept(&mut self, keyword: &str) -> bool {
        let mut rest = *self;
        let is_next = rest.next() == keyword.as_bytes();
        if is_next {
            *self = rest;
        }
        is_next
    }

    pub fn expect(&mut self, keyword: &str) -> Result<()> {
        match self.accept(keyword) {
            true => Ok(()),
            false => Err(report_unexpected(self.peek(), &format!("`{keyword}`"))),
        }
    }

    #[inline]
    pub fn expect_semicolon(&mut self) -> Result<()> {
        match self.next() {
            [] => self.0 = &[],
            token => return Err(report_unexpected(token, "`;`")),
        }
        Ok(())
    }

    /// Parses items up to a colon or the `;`.
    #[inline]
    pub fn parse_list<T>(
        &mut self,
        mut parse: impl FnMut(&'a [u8]) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        loop {
            let mut rest = *self;
            match rest.next() {
                b"" | b":" => return Ok(items),
                token => items.push(parse(token)?),
            }
            *self = rest;
        }
    }

    /// Consumes `prefix` and the positive number of up to eight digits that directly follows it.
    /// This is the fast path for the formatting that solvers emit.
    #[inline(always)]
    pub fn accept_number<const N: usize>(&mut self, prefix: &[u8; N]) -> Option<i64> {
        let (start, text) = self.0.split_first_chunk()?;
        let (number, length) = parse_short_integer(text)?;
        if start != prefix || text[0] < b'1' {
            return None;
        }
        self.0 = &text[length..];
        Some(number)
    }

    /// Consumes a term ` 1 x7` or ` 1 ~x7` and returns its literal, without branching on the sign.
    #[inline(always)]
    pub fn accept_unit_term(&mut self) -> Option<i64> {
        let (b" 1 ", text) = self.0.split_first_chunk()? else {
            return None;
        };
        let is_negated = *text.first()? == b'~';
        let mut rest = Tokens(&text[usize::from(is_negated)..]);
        let variable = rest.accept_number(b"x")?;
        *self = rest;
        Some(variable * (1 - 2 * i64::from(is_negated)))
    }
}

#[inline]
pub fn is_integer(token: &[u8]) -> bool {
    matches!(token, [b'-' | b'+', b'0'..=b'9', ..] | [b'0'..=b'9', ..])
}

/// Parses an integer with an optional sign.
#[inline]
pub fn parse_integer(token: &[u8], expected: &str) -> Result<i128> {
    let (sign, digits) = match token {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    if matches!(digits, [] | [b'0', _, ..]) || !digits.iter().all(u8::is_ascii_digit) {
        return Err(report_unexpected(token, expected));
    }
    let magnitude = digits.iter().try_fold(0, |value: u128, digit| {
        Some(10 * value + u128::from(digit - b'0')).filter(|&value| value <= MAX_MAGNITUDE)
    });
    let make_overflow_error = || ParseError::Unsupported("a number beyond 2^124".to_owned());
    Ok(sign * magnitude.ok_or_else(make_overflow_error)? as i128)
}

/// Parses an integer with no sign, of at least `minimum`.
#[inline]
pub fn parse_unsigned<T: TryFrom<i128>>(token: &[u8], minimum: i128, expected: &str) -> Result<T> {
    let value = parse_integer(token, expected)?;
    let is_valid = token[0].is_ascii_digit() && value >= minimum;
    let value = T::try_from(value).ok().filter(|_| is_valid);
    value.ok_or_else(|| report_unexpected(token, expected))
}

/// Whether `token` has the syntax of a variable, a label or the name of an order.
#[inline]
pub fn is_identifier(token: &[u8]) -> bool {
    let is_continuation_byte =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"_[]{}^-".contains(byte);
    matches!(token, [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | b'@', rest @ ..] if rest.iter().all(is_continuation_byte))
}

#[cold]
pub fn report_unexpected(token: &[u8], expected: &str) -> ParseError {
    ParseError::Malformed(match token {
        [] => format!("the statement ends where {expected} should follow"),
        _ => format!("found `{}` where {expected} should be", quote_token(token)),
    })
}

pub fn quote_token(token: &[u8]) -> String {
    let text = String::from_utf8_lossy(&token[..token.len().min(40)]);
    text.escape_debug().to_string()
}
