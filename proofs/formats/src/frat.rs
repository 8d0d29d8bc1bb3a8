//! Parses a step of FRAT, with the XOR steps that CryptoMiniSat adds to it in text.

use toughnut_cnf::Location;

use crate::lexer::{Lexer, Result};
use crate::step::StepKind;
use crate::{Batch, MAX_HINTS, Notation};

const STEP_TAGS: &[u8] = b"oadfrti";
const EXPECTED_TAGS: &str = "a FRAT step tag (`o`, `a`, `d`, `f` or `r`)";
/// The size limit of an XOR step, which is stored as text.
const MAX_XOR_STEP_BYTES: usize = 1 << 28;

/// Appends the step that starts with `first_byte`. A `t` (TODO) step is skipped.
#[inline]
pub fn read_step(lexer: &mut Lexer, first_byte: u8, batch: &mut Batch) -> Result<()> {
    let position = lexer.position();
    let tag = read_tag(lexer, first_byte)?;
    if lexer.notation == Notation::Text
        && matches!(lexer.scanner.skip_space()?, Some(b'b' | b'c' | b'x'))
    {
        return read_xor_step(lexer, tag, position, batch);
    }
    let (kind, id) = match tag {
        b'r' => (read_relocations(lexer, position, &mut batch.ids)?, 0),
        // A TODO step, which records the solver technique that omitted hints.
        b't' => return lexer.read_ids(&mut Vec::new()),
        _ => {
            let id = lexer.read_unsigned_id()?;
            if id == 0 {
                return Err(lexer
                    .scanner
                    .error_at(position, "a clause has the id 0; ids start at 1"));
            }
            lexer.read_literals(&mut batch.literals)?;
            (read_step_suffix(lexer, tag, batch)?, id)
        }
    };
    batch.finish_step(kind, id, position);
    Ok(())
}

#[inline]
fn read_tag(lexer: &mut Lexer, first_byte: u8) -> Result<u8> {
    let tag = match lexer.notation {
        Notation::Text => {
            let is_single_character = lexer
                .scanner
                .look_ahead(2)?
                .get(1)
                .is_none_or(u8::is_ascii_whitespace);
            is_single_character.then(|| first_byte.to_ascii_lowercase())
        }
        Notation::Binary => Some(first_byte).filter(|&tag| tag != b'i'),
    };
    match (tag, lexer.notation) {
        (Some(tag), _) if STEP_TAGS.contains(&tag) => {
            lexer.scanner.advance(1);
            Ok(tag)
        }
        (_, Notation::Text) => Err(lexer.scanner.unexpected_token(EXPECTED_TAGS)),
        (_, Notation::Binary) => {
            let message = format!("found byte {first_byte:#04x} where {EXPECTED_TAGS} should be");
            Err(lexer.scanner.error_at(lexer.position(), message))
        }
    }
}

#[inline]
fn read_step_suffix(lexer: &mut Lexer, tag: u8, batch: &mut Batch) -> Result<StepKind> {
    Ok(match tag {
        b'o' => StepKind::Original,
        b'd' => StepKind::Delete,
        b'f' => StepKind::Finalize,
        b'i' => StepKind::ImpliedByXors(batch.store_text(read_rest_of_line(lexer)?)),
        _ => {
            let next_byte = match lexer.notation {
                Notation::Text => lexer
                    .scanner
                    .skip_comments()?
                    .map(|byte| byte.to_ascii_lowercase()),
                Notation::Binary => lexer.scanner.peek()?,
            };
            if next_byte == Some(b'l') {
                lexer.scanner.advance(1);
                lexer.read_ids(&mut batch.ids)?;
            }
            StepKind::Add {
                clause_length: batch.pending_step().0.len() as u32,
                witness_length: 0,
            }
        }
    })
}

fn read_relocations(lexer: &mut Lexer, position: Location, ids: &mut Vec<i64>) -> Result<StepKind> {
    for _ in 0..MAX_HINTS / 2 {
        let old_id = lexer.read_unsigned_id()?;
        if old_id == 0 {
            return Ok(StepKind::Relocate);
        }
        match lexer.read_unsigned_id()? {
            0 => {
                return Err(lexer.scanner.error_at(
                    position,
                    format!("the relocation of clause {old_id} has no new id"),
                ));
            }
            new_id => ids.extend([old_id as i64, new_id as i64]),
        }
    }
    let message = format!("a list has more than {MAX_HINTS} numbers, which is the limit");
    Err(lexer.scanner.error_at(position, message))
}

/// `x` marks an XOR constraint, and `b` one of a binarized neural network.
#[cold]
fn read_xor_step(lexer: &mut Lexer, tag: u8, position: Location, batch: &mut Batch) -> Result<()> {
    match lexer.scanner.peek_token()? {
        b"x" | b"b" => {}
        _ => return Err(lexer.scanner.unexpected_token("a clause id")),
    }
    let line = batch.store_text([&[tag, b' '][..], &read_rest_of_line(lexer)?].concat());
    batch.finish_step(StepKind::Xor(line), 0, position);
    Ok(())
}

fn read_rest_of_line(lexer: &mut Lexer) -> Result<Vec<u8>> {
    let text = lexer.scanner.read_line(MAX_XOR_STEP_BYTES)?;
    if text.len() == MAX_XOR_STEP_BYTES {
        let message =
            format!("an XOR step is longer than {MAX_XOR_STEP_BYTES} bytes, which is the limit");
        return Err(lexer.scanner.syntax_error(message));
    }
    Ok(text.trim_ascii().to_vec())
}
