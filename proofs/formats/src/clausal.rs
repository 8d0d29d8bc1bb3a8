//! Parses a step of DRAT, DPR, DSR, LRAT, LPR or LSR.

use toughnut_cnf::{Lit, Location, Scanner};

use crate::lexer::{Lexer, Result};
use crate::step::StepKind;
use crate::{Batch, Format, Notation, RedundancyRule, binary};

#[derive(Clone, Copy)]
pub struct ClausalParser {
    pub format: Format,
    pub is_detected: bool,
}

impl ClausalParser {
    /// Appends the step that starts with `first_byte` to `batch`. In binary notation, may also
    /// append the following steps of the decoded window, up to an empty clause.
    #[inline]
    pub fn read_steps(self, lexer: &mut Lexer, first_byte: u8, batch: &mut Batch) -> Result<()> {
        if lexer.notation == Notation::Binary
            && lexer.window.decode(&lexer.scanner)
            && self.read_window(lexer, batch)?
        {
            return Ok(());
        }
        let position = lexer.position();
        let is_hinted = self.format.is_hinted();
        let (is_addition, id) = match lexer.notation {
            Notation::Text => self.read_text_prefix(lexer, first_byte)?,
            Notation::Binary => self.read_binary_prefix(lexer, first_byte, position)?,
        };
        if is_addition || !is_hinted {
            lexer.read_literals(&mut batch.literals)?;
        }
        if is_hinted {
            lexer.read_ids(&mut batch.ids)?;
        }
        self.finish_step(&lexer.scanner, is_addition, id, position, batch)
    }

    /// Appends the leading steps of the decoded window that are complete and have the tag `a` or
    /// `d`. Returns whether any step was appended.
    fn read_window(self, lexer: &mut Lexer, batch: &mut Batch) -> Result<bool> {
        let (scanner, numbers) = (&lexer.scanner, &lexer.window.numbers[..]);
        let (mut terminators, is_hinted) = (&lexer.window.terminators[..], self.format.is_hinted());
        let (mut index, mut offset) = (0, 0);
        loop {
            let tag = scanner.buffered().get(offset);
            let (id, literals, ids, terminator_count) = match (tag, is_hinted, terminators) {
                (Some(b'a'), true, [first, second, ..]) if numbers[index + 1] > 0 => (
                    numbers[index + 1],
                    index + 2..first.index,
                    first.index + 1..second.index,
                    2,
                ),
                (Some(b'd'), true, [first, ..]) => (0, 0..0, index + 1..first.index, 1),
                (Some(b'a' | b'd'), false, [first, ..]) => (0, index + 1..first.index, 0..0, 1),
                _ => break,
            };
            batch.literals.extend_from_slice(&numbers[literals]);
            batch
                .ids
                .extend(numbers[ids].iter().map(|&id| i64::from(id)));
            let position = Location::Byte(scanner.offset() + offset as u64);
            self.finish_step(scanner, tag == Some(&b'a'), id as u64, position, batch)?;
            let last = terminators[terminator_count - 1];
            (index, offset) = (last.index + 1, last.offset + 1);
            terminators = &terminators[terminator_count..];
            if batch.ends_in_empty_clause() {
                break;
            }
        }
        lexer.window.consume(&mut lexer.scanner, offset);
        Ok(offset > 0)
    }

    /// Validates the literals and ids that were appended to `batch`, and records them as a step.
    #[inline(always)]
    fn finish_step(
        self,
        scanner: &Scanner,
        is_addition: bool,
        id: u64,
        position: Location,
        batch: &mut Batch,
    ) -> Result<()> {
        let (literals, ids) = batch.pending_step();
        let kind = match (is_addition, self.format.is_hinted()) {
            (false, false) => Ok(StepKind::Delete),
            (false, true) if ids.iter().all(|&id| id > 0) => Ok(StepKind::DeleteIds),
            (false, true) => Err("a deletion contains a negative id"),
            (true, true) if id == 0 => Err("a lemma has the id 0; ids start at 1"),
            (true, _) => self.parse_addition(literals),
        };
        let kind = kind.map_err(|message| scanner.error_at(position, message))?;
        batch.finish_step(kind, id, position);
        Ok(())
    }

    /// Returns whether the step is an addition, and its id or 0.
    #[inline]
    fn read_text_prefix(self, lexer: &mut Lexer, mut next_byte: u8) -> Result<(bool, u64)> {
        let mut id = 0;
        if self.format.is_hinted() {
            id = lexer.read_signed_id()?;
            next_byte = lexer.scanner.skip_space()?.unwrap_or(0);
        }
        let is_deletion =
            next_byte.eq_ignore_ascii_case(&b'd') && lexer.scanner.accept_keyword("d")?;
        Ok((!is_deletion, id))
    }

    #[inline]
    fn read_binary_prefix(
        self,
        lexer: &mut Lexer,
        first_byte: u8,
        position: Location,
    ) -> Result<(bool, u64)> {
        let Some(is_addition) = binary::starts_addition(first_byte) else {
            let message = format!(
                "expected the step tag `a` or `d` of binary {}, found byte {first_byte:#04x}; if the proof has another format, specify it with --format, or in a solver's command as in {{proof.drat}}",
                self.format
            );
            return Err(lexer.scanner.error_at(position, message));
        };
        lexer.scanner.advance(1);
        let has_id = self.format.is_hinted() && (is_addition || first_byte == binary::LSR_DELETION);
        Ok((
            is_addition,
            if has_id { lexer.read_signed_id()? } else { 0 },
        ))
    }

    #[inline]
    fn parse_addition(self, literals: &[Lit]) -> std::result::Result<StepKind, &'static str> {
        let (clause_length, witness_length) = split_witness(literals, self.format.rule());
        let suffix_length = literals.len() - clause_length - witness_length;
        if suffix_length > 0 && suffix_length.is_multiple_of(2) {
            return Err(if self.is_detected {
                "the first literal occurs three times, but no substitution pairs follow; specify the format with --format, or in a solver's command as in {proof.drat}"
            } else {
                "the substitution ends with a variable that has no image"
            });
        }
        Ok(StepKind::Add {
            clause_length: clause_length as u32,
            witness_length: witness_length as u32,
        })
    }
}

/// The lengths of the clause and of the witness assignment, each delimited by the repeated pivot.
#[inline]
fn split_witness(literals: &[Lit], rule: RedundancyRule) -> (usize, usize) {
    let count_until_repeat = |part: &[Lit]| match part {
        [first, rest @ ..] => 1 + rest.iter().take_while(|&literal| literal != first).count(),
        [] => 0,
    };
    let clause_length = if rule == RedundancyRule::Rat {
        literals.len()
    } else {
        count_until_repeat(literals)
    };
    let rest = &literals[clause_length..];
    (
        clause_length,
        if rule == RedundancyRule::Pr {
            rest.len()
        } else {
            count_until_repeat(rest)
        },
    )
}
