//! Parses a step of XLRUP: LRAT without RAT, plus five steps about XOR constraints.
//!
//! The format is defined by `format.md` and `cake_xlrup/BINARY_FORMAT.md` in meelgroup/frat-xor.

use toughnut_cnf::{Lit, Location, MAX_CLAUSE_LENGTH, MAX_VARIABLE, ReadError, Scanner};

use crate::lexer::{Lexer, Result};
use crate::step::{StepKind, XorStepKind};
use crate::{Batch, MAX_CLAUSE_ID, MAX_HINTS, Notation, binary};

/// The contents and limits of a list.
struct ListFormat {
    expected: &'static str,
    max_magnitude: u64,
    max_length: usize,
}

const LITERALS: ListFormat = ListFormat {
    expected: "a literal or the closing 0",
    max_magnitude: MAX_VARIABLE as u64,
    max_length: MAX_CLAUSE_LENGTH,
};
const IDS: ListFormat = ListFormat {
    expected: "an id or the closing 0",
    max_magnitude: MAX_CLAUSE_ID,
    max_length: MAX_HINTS,
};

const CLAUSE_ADDITION: StepKind = StepKind::Add {
    clause_length: 0,
    witness_length: 0,
};

/// The kind of binary step that starts with `x` and then `letter`.
pub fn decode_xor_tag(letter: u8) -> Option<StepKind> {
    Some(match letter {
        b'o' => StepKind::XorAddition(XorStepKind::Original, 0),
        b'a' => StepKind::XorAddition(XorStepKind::Sum, 0),
        b'c' => StepKind::XorAddition(XorStepKind::ClauseFromXors, 0),
        b'i' => StepKind::XorAddition(XorStepKind::XorFromClauses, 0),
        b'd' => StepKind::DeleteXors,
        _ => return None,
    })
}

/// Whether the step that starts with `first_byte` is an XOR step, which LRAT lacks.
#[inline]
pub fn is_xor_step(lexer: &mut Lexer, first_byte: u8) -> Result<bool> {
    Ok(match (lexer.notation, first_byte) {
        (Notation::Text, b'i' | b'o' | b'x') => lexer.scanner.peek_token()?.len() == 1,
        (Notation::Binary, b'x') => {
            let letter = lexer.scanner.look_ahead(2)?.get(1);
            letter.copied().and_then(decode_xor_tag).is_some()
        }
        _ => false,
    })
}

/// Appends the step that starts with `first_byte`.
#[inline]
pub fn read_step(lexer: &mut Lexer, first_byte: u8, batch: &mut Batch) -> Result<()> {
    let location = lexer.position();
    let (mut kind, id) = match lexer.notation {
        Notation::Text => read_text_header(lexer, first_byte, location)?,
        Notation::Binary => read_binary_header(lexer, first_byte, location)?,
    };
    let literal_start = batch.literals.len();
    if !matches!(kind, StepKind::DeleteIds | StepKind::DeleteXors) {
        read_literals(lexer, &mut batch.literals)?;
    }
    let literal_count = batch.literals.len() - literal_start;
    let ids = &mut batch.ids;
    match &mut kind {
        StepKind::XorAddition(XorStepKind::Original, _) => {}
        StepKind::XorAddition(XorStepKind::Sum, unit_count) => {
            let has_units = read_ids(lexer, ids, ListEnd::ZeroOrUnits)?;
            let unit_start = ids.len();
            if has_units {
                read_ids(lexer, ids, ListEnd::Zero)?;
            }
            *unit_count = (ids.len() - unit_start) as u32;
        }
        StepKind::Add { .. } | StepKind::XorAddition(XorStepKind::ClauseFromXors, _)
            if literal_count == 0 =>
        {
            read_ids(lexer, ids, ListEnd::ZeroOrEndOfFile)?;
        }
        _ => _ = read_ids(lexer, ids, ListEnd::Zero)?,
    }
    if let StepKind::Add { clause_length, .. } = &mut kind {
        *clause_length = literal_count as u32;
    }
    batch.finish_step(kind, id, location);
    Ok(())
}

/// Reads the keywords and the id that precede a step's first list.
#[inline]
fn read_text_header(
    lexer: &mut Lexer,
    first_byte: u8,
    location: Location,
) -> Result<(StepKind, u64)> {
    if first_byte.is_ascii_digit() {
        let id = lexer.read_signed_id()?;
        let is_deletion =
            lexer.scanner.skip_space()? == Some(b'd') && lexer.scanner.accept_keyword("d")?;
        return Ok((
            if is_deletion {
                StepKind::DeleteIds
            } else {
                CLAUSE_ADDITION
            },
            id,
        ));
    }
    let scanner = &mut lexer.scanner;
    if !matches!(scanner.peek_token()?, b"b" | b"i" | b"o" | b"x") {
        return Err(scanner
            .unexpected_token("a clause id, `o`, `x` or `i`, which open the steps of XLRUP,"));
    }
    scanner.advance(1);
    scanner.skip_space()?;
    let (kind, keyword_length) = match (first_byte, scanner.peek_token()?) {
        (b'b', _) | (b'o', b"b") | (b'i', b"cb") => {
            let (name, feature) = (scanner.name().to_owned(), "a BNN constraint".to_owned());
            return Err(Box::new(ReadError::UnsupportedStep {
                name,
                location,
                feature,
            }));
        }
        (b'x', b"d") => {
            scanner.advance(1);
            return Ok((StepKind::DeleteXors, 0));
        }
        (b'x', _) => (XorStepKind::Sum, 0),
        (b'o', b"x") => (XorStepKind::Original, 1),
        (b'i', b"x") => (XorStepKind::XorFromClauses, 1),
        (b'i', b"cx") => (XorStepKind::ClauseFromXors, 2),
        (b'o', _) => return Err(scanner.unexpected_token("`x`")),
        _ => return Err(scanner.unexpected_token("`x` or `cx`")),
    };
    scanner.advance(keyword_length);
    Ok((StepKind::XorAddition(kind, 0), lexer.read_signed_id()?))
}

/// Reads the tag and the id that precede a step's first list.
#[inline]
fn read_binary_header(
    lexer: &mut Lexer,
    first_byte: u8,
    location: Location,
) -> Result<(StepKind, u64)> {
    let scanner = &mut lexer.scanner;
    let (kind, tag_length) = match *scanner.look_ahead(2)? {
        [b'a', ..] => (CLAUSE_ADDITION, 1),
        [b'd', ..] => (StepKind::DeleteIds, 1),
        [b'x', letter, ..] if let Some(kind) = decode_xor_tag(letter) => (kind, 2),
        _ => {
            let message = format!(
                "found byte {first_byte:#04x} where `a`, `d`, `xo`, `xa`, `xd`, `xc` or `xi` should open a step of binary XLRUP"
            );
            return Err(scanner.error_at(location, message));
        }
    };
    scanner.advance(tag_length);
    if matches!(kind, StepKind::DeleteIds | StepKind::DeleteXors) {
        return Ok((kind, 0));
    }
    const MAX_ID_BYTES: usize = 10;
    let bytes = scanner.look_ahead(MAX_ID_BYTES)?;
    match binary::decode_varint(bytes) {
        Some((code, length)) if code % 2 == 0 && code > 0 => {
            // A zero byte inside the id also ends the first list.
            let id_length = length - usize::from(bytes[length - 1] == 0);
            scanner.advance(id_length);
            Ok((kind, code / 2))
        }
        _ => {
            binary::read_unsigned(scanner, "an id")?;
            Err(scanner.error_at(location, "the step's id is not positive"))
        }
    }
}

/// The terminators accepted for a list.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ListEnd {
    Zero,
    /// The XOR hints of a sum, which unit hints follow: always in binary, and after `u` in text.
    ZeroOrUnits,
    /// The hints of the empty clause, whose closing 0 is optional in binary.
    ZeroOrEndOfFile,
}

#[inline]
fn read_literals(lexer: &mut Lexer, literals: &mut Vec<Lit>) -> Result<()> {
    let convert = |literal| literal as Lit;
    read_list(lexer, &LITERALS, ListEnd::Zero, literals, convert).map(drop)
}

/// Appends a list of ids to `ids`. Returns whether unit hints follow.
#[inline]
fn read_ids(lexer: &mut Lexer, ids: &mut Vec<i64>, end: ListEnd) -> Result<bool> {
    let (start, location) = (ids.len(), lexer.position());
    let has_units = read_list(lexer, &IDS, end, ids, |id| id)?;
    if ids[start..].iter().fold(0, |signs, id| signs | id) < 0 {
        if lexer.notation == Notation::Text {
            let message = "the step names a negative id, but XLRUP has no RAT hints";
            return Err(lexer.scanner.error_at(location, message));
        }
        // The binary format ignores a list from its first negative id on.
        ids.truncate(start + ids[start..].iter().take_while(|&&id| id > 0).count());
    }
    Ok(has_units)
}

/// Appends a list's numbers. Returns whether unit hints follow.
#[inline]
fn read_list<T>(
    lexer: &mut Lexer,
    kind: &ListFormat,
    end: ListEnd,
    output: &mut Vec<T>,
    convert: impl Fn(i64) -> T + Copy,
) -> Result<bool> {
    let scanner = &mut lexer.scanner;
    if lexer.notation == Notation::Text {
        let (expected, max_magnitude) = (kind.expected, kind.max_magnitude);
        // On an error, the scanner is at the token that is not a number.
        return match scanner.read_list(expected, max_magnitude, kind.max_length, output, convert) {
            Err(_) if end == ListEnd::ZeroOrUnits && scanner.accept_keyword("u")? => Ok(true),
            Err(_) if scanner.accept_keyword("-0")? => Ok(false),
            result => result.map(|()| false),
        };
    }
    let (start, bytes) = (output.len(), scanner.buffered());
    match binary::read_short_numbers(bytes, output, convert) {
        (length, true) if !bytes[..length - 1].contains(&0) => scanner.advance(length),
        _ => {
            output.truncate(start);
            read_binary_list_bytewise(scanner, kind, end, output, convert)?;
        }
    }
    Ok(end == ListEnd::ZeroOrUnits)
}

/// Reads a list up to its first zero byte, even inside a number. Ignores numbers from a -0 onward.
fn read_binary_list_bytewise<T>(
    scanner: &mut Scanner,
    kind: &ListFormat,
    end: ListEnd,
    output: &mut Vec<T>,
    convert: impl Fn(i64) -> T,
) -> Result<()> {
    let (start, location) = (output.len(), Location::Byte(scanner.offset()));
    let (mut code, mut shift, mut is_ignoring) = (0u128, 0, false);
    let message = loop {
        let byte = match scanner.peek()? {
            Some(byte) => {
                scanner.advance(1);
                byte
            }
            None if end == ListEnd::ZeroOrEndOfFile && output.len() > start && shift == 0 => 0,
            None => {
                let expected = kind.expected;
                break format!("the file ends where {expected} should follow; it may be truncated");
            }
        };
        code |= u128::from(byte & 0x7f) << shift;
        shift = (shift + 7).min(70);
        if byte >= 0x80 {
            continue;
        }
        is_ignoring |= code < 2;
        if !is_ignoring {
            if code / 2 > kind.max_magnitude.into() {
                break format!(
                    "a number is out of range: the limit is {}",
                    kind.max_magnitude
                );
            }
            if output.len() - start == kind.max_length {
                let limit = kind.max_length;
                break format!("a list has more than {limit} numbers, which is the limit");
            }
            output.push(convert(binary::to_signed(code as u64)));
        }
        if byte == 0 {
            return Ok(());
        }
        (code, shift) = (0, 0);
    };
    Err(scanner.error_at(location, message))
}
