//! The assignment trail: the root literals, then the current check's assumptions and implications.
//!
//! Each literal comes after the other literals of its reason. A root literal that is unassigned by
//! a deletion leaves a tombstone, so that the other literals keep their positions.

use crate::arena::ClauseRef;
use crate::types::Literal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i8)]
pub enum TruthValue {
    False = -1,
    Unassigned = 0,
    True = 1,
}

/// Replaces a root literal that has been unassigned.
pub const TOMBSTONE: Literal = Literal::TRUE;

#[derive(Clone, Copy)]
pub struct VariableInfo {
    /// The reason clause, or `ClauseRef::NONE` for an assumption.
    pub reason: ClauseRef,
    pub position: u32,
}

/// The number of trail literals that have been propagated, for each watch tier.
#[derive(Clone, Copy, Default)]
pub struct PropagationHeads {
    pub hot_head: usize,
    pub cold_head: usize,
    pub non_core_head: usize,
}

/// An assumption, and the trail length after propagating it over the hot watches.
#[derive(Clone, Copy)]
struct AssumptionLevel {
    assumption: Literal,
    end: usize,
}

#[derive(Clone, Default)]
pub struct Trail {
    /// Truth values, indexed by literal. The vector never shrinks.
    values: Vec<TruthValue>,
    /// Indexed by variable.
    variable_infos: Vec<VariableInfo>,
    literals: Vec<Literal>,
    root_length: usize,
    levels: Vec<AssumptionLevel>,
    pub heads: PropagationHeads,
}

impl Trail {
    /// The size of the per-literal tables.
    pub fn literal_count(&self) -> usize {
        self.values.len()
    }

    pub fn grow_to(&mut self, literal_count: usize) {
        assert!(literal_count >= self.values.len() && literal_count.is_multiple_of(2));
        let default_info = VariableInfo {
            reason: ClauseRef::NONE,
            position: 0,
        };
        self.values.resize(literal_count, TruthValue::Unassigned);
        self.variable_infos.resize(literal_count / 2, default_info);
    }

    /// Direct access to the three vectors for the propagation loop.
    #[inline]
    pub fn tables_mut(
        &mut self,
    ) -> (
        &mut Vec<TruthValue>,
        &mut Vec<VariableInfo>,
        &mut Vec<Literal>,
    ) {
        (
            &mut self.values,
            &mut self.variable_infos,
            &mut self.literals,
        )
    }

    #[inline]
    pub fn value(&self, literal: Literal) -> TruthValue {
        self.values[literal.index()]
    }

    #[inline]
    pub fn is_true(&self, literal: Literal) -> bool {
        self.value(literal) == TruthValue::True
    }

    #[inline]
    pub fn is_false(&self, literal: Literal) -> bool {
        self.value(literal) == TruthValue::False
    }

    #[inline]
    pub fn root_value(&self, literal: Literal) -> Option<bool> {
        let value = *self.values.get(literal.index())?;
        (value != TruthValue::Unassigned && self.position(literal) < self.root_length)
            .then_some(value == TruthValue::True)
    }

    #[inline]
    pub fn literals(&self) -> &[Literal] {
        &self.literals
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.literals.len()
    }

    #[inline]
    pub fn root_length(&self) -> usize {
        self.root_length
    }

    #[inline]
    pub fn variable_info(&self, literal: Literal) -> VariableInfo {
        debug_assert_ne!(self.value(literal), TruthValue::Unassigned);
        self.variable_infos[literal.variable()]
    }

    #[inline]
    pub fn reason(&self, literal: Literal) -> ClauseRef {
        self.variable_info(literal).reason
    }

    #[inline]
    pub fn position(&self, literal: Literal) -> usize {
        self.variable_info(literal).position as usize
    }

    pub fn set_reason(&mut self, literal: Literal, reason: ClauseRef) {
        debug_assert!(self.is_true(literal));
        self.variable_infos[literal.variable()].reason = reason;
    }

    #[inline]
    pub fn assign(&mut self, literal: Literal, reason: ClauseRef) {
        self.set_true(literal, reason, self.literals.len());
        self.literals.push(literal);
    }

    #[inline]
    pub fn assume(&mut self, literal: Literal) {
        self.assign(literal, ClauseRef::NONE);
    }

    #[inline]
    fn set_true(&mut self, literal: Literal, reason: ClauseRef, position: usize) {
        debug_assert!(literal.variable() != 0 && self.value(literal) == TruthValue::Unassigned);
        self.values[literal.index()] = TruthValue::True;
        self.values[(!literal).index()] = TruthValue::False;
        self.variable_infos[literal.variable()] = VariableInfo {
            reason,
            position: position as u32,
        };
    }

    /// Unassigns the root literal at `position`, leaving a tombstone.
    pub fn unassign_at(&mut self, position: usize) {
        debug_assert!(self.levels.is_empty() && position < self.root_length);
        let literal = std::mem::replace(&mut self.literals[position], TOMBSTONE);
        self.values[2 * literal.variable()..][..2].fill(TruthValue::Unassigned);
    }

    /// The inverse of [`unassign_at`](Self::unassign_at). Extends the trail if it was truncated.
    pub fn reassign_at(&mut self, position: usize, literal: Literal, reason: ClauseRef) {
        self.literals
            .resize(self.literals.len().max(position + 1), TOMBSTONE);
        debug_assert_eq!(self.literals[position], TOMBSTONE);
        self.literals[position] = literal;
        self.set_true(literal, reason, position);
    }

    /// Backtracks to trail length `length`.
    #[inline]
    pub fn truncate(&mut self, length: usize) {
        debug_assert!(self.levels.last().is_none_or(|level| level.end <= length));
        for literal in self.literals.drain(length..) {
            self.values[2 * literal.variable()..][..2].fill(TruthValue::Unassigned);
        }
        self.root_length = self.root_length.min(length);
        let PropagationHeads {
            hot_head,
            cold_head,
            non_core_head,
        } = &mut self.heads;
        for head in [hot_head, cold_head, non_core_head] {
            *head = length.min(*head);
        }
    }

    /// The end of the last level, or else of the root. Later literals are undone after the check.
    #[inline]
    pub fn retained_length(&self) -> usize {
        self.levels
            .last()
            .map_or(self.root_length, |level| level.end)
    }

    /// Ends the level of `assumption`. The hot watches must be fully propagated.
    #[inline]
    pub fn finish_level(&mut self, assumption: Literal) {
        debug_assert_eq!(self.heads.hot_head, self.len());
        self.levels.push(AssumptionLevel {
            assumption,
            end: self.len(),
        });
    }

    /// Backtracks to before the first level whose assumption fails `should_retain`.
    #[inline]
    pub fn retain_levels(&mut self, should_retain: impl Fn(Literal) -> bool) {
        let retained_levels = self
            .levels
            .iter()
            .take_while(|level| should_retain(level.assumption));
        self.levels.truncate(retained_levels.count());
        self.retain_levels_before(usize::MAX);
    }

    /// Backtracks to the end of the last level that ends at or before `position`.
    #[inline]
    pub fn retain_levels_before(&mut self, position: usize) {
        while self.levels.pop_if(|level| level.end > position).is_some() {}
        self.truncate(self.retained_length());
        // A blocker in a cold or non-core list may now be unassigned, so revisit those lists.
        (self.heads.cold_head, self.heads.non_core_head) = (self.root_length, self.root_length);
    }

    #[inline]
    pub fn backtrack_to_root(&mut self) {
        self.retain_levels_before(0);
    }

    /// Marks the entire trail as root-level and fully propagated.
    pub fn commit_root(&mut self) {
        debug_assert!(self.levels.is_empty());
        let length = self.literals.len();
        self.root_length = length;
        self.heads = PropagationHeads {
            hot_head: length,
            cold_head: length,
            non_core_head: length,
        };
    }

    /// The reason of each variable, for updating after compaction. Unassigned variables are
    /// included, so that no dangling `ClauseRef` remains.
    pub fn reasons_mut(&mut self) -> impl Iterator<Item = &mut ClauseRef> {
        let reasons = self.variable_infos.iter_mut().map(|info| &mut info.reason);
        reasons.filter(|reason| **reason != ClauseRef::NONE)
    }
}
