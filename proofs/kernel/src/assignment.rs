//! Unit propagation along given hints.

use crate::lemma::KernelError;
use crate::numbering::{Code, Numbering, TRUE};
use crate::store::{CHUNK_LENGTH, Handle, Store};

pub enum PropagationResult {
    Conflict,
    Satisfied,
    /// The clause has two or more unassigned literals and no true literal.
    NotUnit,
}

/// Propagation uses a sum instead of branches, since which literal is unassigned cannot be
/// predicted. A false literal has the weight 0. Any other has 1 in the low half, and its negation in
/// the high half. So the low half of a clause's sum counts the literals that are not false, and if
/// that is 1, the high half is the literal to make false.
pub struct Assignment {
    /// The propagation weight of each literal, indexed by code.
    weights: Vec<u64>,
    /// `trail[..trail_length]` are the false literals, in order. It is at least as long as `weights`.
    trail: Vec<Code>,
    trail_length: usize,
}

#[inline]
fn compute_weight(code: Code) -> u64 {
    u64::from(code ^ 1) << 32 | 1
}

#[inline]
fn sum_weights(weights: &[u64], literals: &[impl Copy + Into<Code>]) -> u64 {
    let literal_weights = literals.iter().map(|&code| weights[code.into() as usize]);
    literal_weights.fold(0, u64::wrapping_add)
}

#[cold]
fn has_true_literal(weights: &[u64], literals: &[impl Copy + Into<Code>]) -> bool {
    (literals.iter()).any(|&code| weights[code.into() as usize ^ 1] == 0)
}

impl Default for Assignment {
    fn default() -> Self {
        // The constant `FALSE` is never on the trail, so backtracking leaves it false.
        Self {
            weights: vec![compute_weight(TRUE), 0],
            trail: vec![TRUE; 2],
            trail_length: 0,
        }
    }
}

impl Assignment {
    #[inline]
    pub fn reserve_codes(&mut self, code_count: usize) {
        if self.weights.len() < code_count {
            self.grow_to(code_count.next_multiple_of(64));
        }
    }

    #[cold]
    fn grow_to(&mut self, code_count: usize) {
        let codes = self.weights.len()..code_count;
        self.weights
            .extend(codes.map(|code| compute_weight(code as Code)));
        if self.trail.len() < code_count {
            // A zeroed allocation takes memory only where it is written.
            let mut trail = vec![0; 2 * code_count];
            trail[..self.trail_length].copy_from_slice(self.false_literals());
            self.trail = trail;
        }
    }

    #[inline]
    pub fn is_false(&self, code: Code) -> bool {
        self.weights[code as usize] == 0
    }

    #[inline]
    pub fn is_true(&self, code: Code) -> bool {
        self.is_false(code ^ 1)
    }

    /// Assigns false to `code`. An already false literal is not pushed onto the trail again.
    #[inline]
    pub fn assign_false(&mut self, code: Code) {
        if std::mem::take(&mut self.weights[code as usize]) != 0 {
            self.trail[self.trail_length] = code;
            self.trail_length += 1;
        }
    }

    pub fn trail_length(&self) -> usize {
        self.trail_length
    }

    #[inline]
    pub fn backtrack_to(&mut self, trail_length: usize) {
        let weights = &mut self.weights[..];
        for &code in &self.trail[trail_length..self.trail_length] {
            weights[code as usize] = compute_weight(code);
        }
        self.trail_length = trail_length;
    }

    /// Resets the assignment to falsify `literals`. Returns whether the clause is a tautology.
    #[inline]
    pub fn falsify_clause(
        &mut self,
        literals: &[i32],
        numbering: &mut Numbering,
    ) -> Result<bool, KernelError> {
        let (codes, code_count) = numbering.encode_clause(literals)?;
        Ok(self.falsify_codes(codes.iter().copied(), code_count))
    }

    /// Like [`Self::falsify_clause`], for literals whose codes are below `code_count`.
    #[inline]
    pub fn falsify_codes(&mut self, codes: impl Iterator<Item = Code>, code_count: usize) -> bool {
        self.backtrack_to(0);
        self.reserve_codes(code_count);
        let (weights, trail) = (&mut self.weights[..], &mut self.trail[..]);
        let (mut trail_length, mut is_tautology) = (0, false);
        codes.for_each(|code| {
            if std::mem::take(&mut weights[code as usize]) != 0 {
                trail[trail_length] = code;
                trail_length += 1;
            }
            is_tautology |= weights[code as usize ^ 1] == 0;
        });
        self.trail_length = trail_length;
        is_tautology
    }

    /// Returns the codes of `literals` without duplicates. May overwrite the assignment.
    #[inline]
    pub fn encode_distinct<'a>(
        &'a mut self,
        literals: &[i32],
        numbering: &'a mut Numbering,
    ) -> Result<&'a [Code], KernelError> {
        let (codes, code_count) = numbering.encode_clause(literals)?;
        // Comparing a few literals costs less than their cache misses in `weights`.
        let is_repeat = |index: usize| codes[..index].contains(&codes[index]);
        if codes.len() <= CHUNK_LENGTH && !(1..codes.len()).any(is_repeat) {
            return Ok(codes);
        }
        self.falsify_codes(codes.iter().copied(), code_count);
        Ok(self.false_literals())
    }

    /// The false literals, without duplicates, in assignment order.
    #[inline]
    pub fn false_literals(&self) -> &[Code] {
        &self.trail[..self.trail_length]
    }

    /// If the clause is unit, assigns its unassigned literal.
    #[inline]
    pub fn propagate_clause(&mut self, clause: &[impl Copy + Into<Code>]) -> PropagationResult {
        let sum = sum_weights(&self.weights, clause);
        match sum as u32 {
            0 => return PropagationResult::Conflict,
            1 => self.assign_false((sum >> 32) as Code),
            _ if has_true_literal(&self.weights, clause) => {}
            _ => return PropagationResult::NotUnit,
        }
        PropagationResult::Satisfied
    }

    /// Propagates `hints` in order, until a conflict or an unknown id. An id resolves to the live
    /// clause with a handle below `handle_limit`, or else through `find_other`. Returns whether
    /// there was a conflict, and the unprocessed hints.
    #[inline]
    pub fn propagate_hints<'a>(
        &mut self,
        store: &Store,
        handle_limit: Handle,
        mut hints: &'a [i64],
        find_other: impl Fn(i64) -> Option<Handle>,
    ) -> Result<(bool, &'a [i64]), KernelError> {
        loop {
            let trail = &mut self.trail[self.trail_length..];
            let (count, is_conflict) =
                propagate_units(&mut self.weights, trail, store, handle_limit, hints);
            self.trail_length += count;
            hints = &hints[count..];
            let [hint, rest @ ..] = hints else {
                return Ok((false, hints));
            };
            if is_conflict {
                return Ok((true, rest));
            }
            let Some(clause) = store
                .find_hint(*hint, handle_limit)
                .or_else(|| find_other(*hint))
            else {
                return Ok((false, hints));
            };
            match self.propagate_clause(store.literals(clause)) {
                PropagationResult::Conflict => return Ok((true, rest)),
                PropagationResult::Satisfied => hints = rest,
                PropagationResult::NotUnit => {
                    return Err(KernelError::HintNotUnit(store.id(clause)));
                }
            }
        }
    }
}

/// The inner loop. It propagates the leading hints that have one unassigned literal and only false
/// others, and writes a literal to `trail` for each. Returns their count, and whether the next hint
/// is false.
///
/// Each hint has a data dependency on the previous assignment. Out-of-order execution overlaps that
/// latency with the lookups of later hints, so a separate lookup loop would be slower.
#[inline(never)]
fn propagate_units(
    weights: &mut [u64],
    trail: &mut [Code],
    store: &Store,
    handle_limit: Handle,
    hints: &[i64],
) -> (usize, bool) {
    let find_chunks = store.make_chunk_finder(handle_limit);
    let max_count = hints.len().min(trail.len());
    for count in 0..max_count {
        let Some((first_chunk, length, other_chunks)) =
            hints[count].try_into().ok().and_then(&find_chunks)
        else {
            return (count, false);
        };
        let mut sum = sum_weights(weights, first_chunk);
        if length as usize > CHUNK_LENGTH {
            for chunk in &other_chunks[..(length as usize - 1) / CHUNK_LENGTH] {
                sum = sum.wrapping_add(sum_weights(weights, chunk));
            }
        }
        let code = (sum >> 32) as Code;
        if sum as u32 != 1 || std::mem::take(&mut weights[code as usize]) == 0 {
            return (count, sum as u32 == 0);
        }
        trail[count] = code;
    }
    (max_count, false)
}
