//! Adding and removing clauses, with the root kept propagated.
//!
//! Deleting a reason clause may unassign root literals. A literal stays assigned if another clause
//! implies it from earlier literals. Otherwise it is unassigned, and the literals whose reasons
//! contain it are examined. The cost depends on the affected literals, not on the root's size.
//!
//! Each change is logged in the forward pass and reverted in the backward pass, as in the checker
//! rate (Altmanninger and Rebola-Pardo, 2020), so the backward pass never repropagates the root.

use std::collections::BTreeSet;

use crate::arena::{ClauseRef, INERT};
use crate::propagate::PropagationScope;
use crate::propagator::Propagator;
use crate::trail::{TOMBSTONE, TruthValue};
use crate::types::{CapacityError, ClauseId, Literal};

/// A change to the root that [`crate::HintEngine::undo`] can revert.
#[derive(Clone, Copy, Debug)]
pub struct RootChange(RootChangeKind);

#[derive(Clone, Copy, Debug)]
enum RootChangeKind {
    /// The root was extended; holds its previous length.
    Extended(u32),
    /// The literal's reason was replaced; holds the previous reason.
    ReasonReplaced(Literal, ClauseId),
    Unassigned {
        literal: Literal,
        reason: ClauseId,
        position: u32,
    },
    Conflict,
}

#[derive(Clone, Default)]
pub struct RootLevel {
    /// A clause that the root falsifies.
    pub conflict: Option<ClauseId>,
    pub changes: Vec<RootChange>,
    /// The number of tombstones that deletions have left in the trail.
    tombstone_count: usize,
}

impl RootLevel {
    /// Propagates the clauses of a new propagator.
    pub fn from_propagator(propagator: &mut Propagator) -> Self {
        let mut root = Self::default();
        let is_short = |&clause: &ClauseRef| propagator.arena.literals(clause).len() < 2;
        for clause in Vec::from_iter(propagator.arena.clauses().filter(is_short)) {
            root.assign_if_unit(propagator, clause);
        }
        root.propagate(propagator);
        root.changes.clear();
        root
    }

    #[inline]
    pub fn add(
        &mut self,
        propagator: &mut Propagator,
        id: ClauseId,
        literals: &[Literal],
    ) -> Result<(), CapacityError> {
        debug_assert!(self.conflict.is_none());
        let clause = propagator.store_clause(id, literals, 0)?;
        let mut non_false_literals = literals
            .iter()
            .filter(|&&literal| propagator.trail.root_value(literal) != Some(false));
        if non_false_literals.nth(1).is_some() {
            propagator.watch_clause(clause);
            return Ok(());
        }
        propagator.trail.backtrack_to_root();
        propagator.watch_clause(clause);
        self.assign_if_unit(propagator, clause);
        self.propagate(propagator);
        Ok(())
    }

    #[inline]
    pub fn remove(
        &mut self,
        propagator: &mut Propagator,
        clause: ClauseRef,
    ) -> Result<(), CapacityError> {
        let implied_literal = propagator.find_implied_literal(clause);
        propagator.arena.remove(clause);
        let Some(position) = implied_literal.map(|literal| propagator.trail.position(literal))
        else {
            return Ok(());
        };
        propagator.trail.retain_levels_before(position);
        if position < propagator.trail.root_length() {
            let unassigned_literals = self.unassign_dependents(propagator, position)?;
            self.propagate_after_unassignment(propagator, &unassigned_literals)?;
            self.compact_trail(propagator);
            propagator.collect_garbage();
        }
        Ok(())
    }

    /// Reverts the `changes` of one addition or removal, which must be ordered newest first.
    pub fn undo(
        &mut self,
        propagator: &mut Propagator,
        changes: impl IntoIterator<Item = RootChange>,
    ) -> Result<(), CapacityError> {
        propagator.trail.backtrack_to_root();
        let mut restored_literals = Vec::new();
        for RootChange(change) in changes {
            let find_clause = |id| {
                debug_assert!(propagator.arena.find(id).is_some());
                propagator.arena.find(id).unwrap_or(ClauseRef::NONE)
            };
            match change {
                RootChangeKind::Extended(length) => propagator.trail.truncate(length as usize),
                RootChangeKind::ReasonReplaced(literal, reason) => {
                    propagator.trail.set_reason(literal, find_clause(reason))
                }
                RootChangeKind::Unassigned {
                    literal,
                    reason,
                    position,
                } => {
                    propagator
                        .trail
                        .reassign_at(position as usize, literal, find_clause(reason));
                    restored_literals.extend([literal, !literal]);
                }
                RootChangeKind::Conflict => self.conflict = None,
            }
        }
        propagator.trail.commit_root();
        // Restoring variables to earlier positions can violate their clauses' watch invariant.
        rewatch_occurrences(propagator, &restored_literals).map(drop)
    }

    fn record_change(&mut self, change: RootChangeKind) {
        self.changes.push(RootChange(change));
    }

    /// Assigns the literal of a newly watched unit clause, or records a conflict if it is false.
    #[inline]
    fn assign_if_unit(&mut self, propagator: &mut Propagator, clause: ClauseRef) {
        let Propagator { arena, trail, .. } = propagator;
        let literals = arena.literals(clause);
        if literals
            .get(1)
            .is_some_and(|&second| !trail.is_false(second))
        {
            return;
        }
        match literals.first().map(|&first| (first, trail.value(first))) {
            Some((first, TruthValue::Unassigned)) => trail.assign(first, clause),
            // Prefer a unit clause as reason: it is one hint, and the old reason can be deleted.
            Some((first, TruthValue::True))
                if literals.len() == 1 && arena.literals(trail.reason(first)).len() > 1 =>
            {
                if trail.position(first) < trail.root_length() {
                    self.record_change(RootChangeKind::ReasonReplaced(
                        first,
                        arena.id(trail.reason(first)),
                    ));
                }
                trail.set_reason(first, clause);
            }
            Some((_, TruthValue::True)) => {}
            _ => self.record_conflict(arena.id(clause)),
        }
    }

    fn record_conflict(&mut self, id: ClauseId) {
        if self.conflict.is_none() {
            self.conflict = Some(id);
            self.record_change(RootChangeKind::Conflict);
        }
    }

    #[inline]
    fn propagate(&mut self, propagator: &mut Propagator) {
        let old_root_length = propagator.trail.root_length();
        if old_root_length == propagator.trail.len() {
            return;
        }
        if let Some(clause) = propagator.propagate(PropagationScope::All) {
            self.record_conflict(propagator.arena.id(clause));
        }
        self.record_change(RootChangeKind::Extended(old_root_length as u32));
        propagator.trail.commit_root();
    }

    /// Handles the deleted reason of the literal at `position`. Returns the unassigned literals.
    #[cold]
    fn unassign_dependents(
        &mut self,
        propagator: &mut Propagator,
        position: usize,
    ) -> Result<Vec<Literal>, CapacityError> {
        // Process in trail order, so that all earlier literals have their final values.
        let mut pending_positions = BTreeSet::from([position]);
        let mut unassigned_literals = Vec::new();
        while let Some(position) = pending_positions.pop_first() {
            let Propagator { arena, trail, .. } = propagator;
            let literal = trail.literals()[position];
            let is_earlier = |&other: &Literal| {
                other == literal || (trail.is_false(other) && trail.position(other) < position)
            };
            if let Some(reason) =
                arena.find_occurrence(literal, |clause| clause.iter().all(is_earlier))
            {
                self.record_change(RootChangeKind::ReasonReplaced(
                    literal,
                    arena.id(trail.reason(literal)),
                ));
                trail.set_reason(literal, reason);
                if propagator.find_implied_literal(reason).is_none() {
                    propagator.rewatch(reason)?;
                }
                continue;
            }
            self.unassign(propagator, position);
            unassigned_literals.push(literal);
            for clause in propagator.arena.occurrences(!literal).to_vec() {
                pending_positions.extend(
                    propagator
                        .find_implied_literal(clause)
                        .map(|implied_literal| propagator.trail.position(implied_literal)),
                );
            }
        }
        Ok(unassigned_literals)
    }

    fn unassign(&mut self, propagator: &mut Propagator, position: usize) {
        let literal = propagator.trail.literals()[position];
        let reason = propagator.arena.id(propagator.trail.reason(literal));
        self.record_change(RootChangeKind::Unassigned {
            literal,
            reason,
            position: position as u32,
        });
        propagator.trail.unassign_at(position);
        self.tombstone_count += 1;
    }

    /// Propagates the clauses that `unassigned_literals` satisfied, which may now be unit.
    fn propagate_after_unassignment(
        &mut self,
        propagator: &mut Propagator,
        unassigned_literals: &[Literal],
    ) -> Result<(), CapacityError> {
        let trailing_tombstone_count = propagator
            .trail
            .literals()
            .iter()
            .rev()
            .take_while(|&&literal| literal == TOMBSTONE)
            .count();
        self.tombstone_count -= trailing_tombstone_count;
        propagator
            .trail
            .truncate(propagator.trail.len() - trailing_tombstone_count);
        for clause in rewatch_occurrences(propagator, unassigned_literals)? {
            // Literals assigned in this loop are handled by the propagation below.
            let second = propagator.arena.literals(clause).get(1);
            if second.is_none_or(|&second| propagator.trail.root_value(second) == Some(false)) {
                self.assign_if_unit(propagator, clause);
            }
        }
        self.propagate(propagator);
        debug_assert!(self.conflict.is_none());
        Ok(())
    }

    /// If over half of the trail is tombstones, removes them, preserving the literals' order.
    fn compact_trail(&mut self, propagator: &mut Propagator) {
        if 2 * self.tombstone_count <= propagator.trail.len() {
            return;
        }
        let mut assignments = Vec::new();
        for position in (0..propagator.trail.len()).rev() {
            let literal = propagator.trail.literals()[position];
            if literal != TOMBSTONE {
                assignments.push((literal, propagator.trail.reason(literal)));
                self.unassign(propagator, position);
            }
        }
        self.tombstone_count = 0;
        propagator.trail.truncate(0);
        for (literal, reason) in assignments.into_iter().rev() {
            propagator.trail.assign(literal, reason);
        }
        self.record_change(RootChangeKind::Extended(0));
        propagator.trail.commit_root();
    }
}

/// Rewatches the clauses that contain one of `literals` and watch a false literal. Returns those
/// clauses and the unit clauses that contain one of `literals`.
fn rewatch_occurrences(
    propagator: &mut Propagator,
    literals: &[Literal],
) -> Result<Vec<ClauseRef>, CapacityError> {
    let mut clauses = Vec::new();
    for &literal in literals {
        clauses.extend_from_slice(propagator.arena.occurrences(literal));
    }
    clauses.retain(|&clause| match *propagator.arena.literals(clause) {
        _ if propagator.arena.has_flags(clause, INERT) => false,
        [first, second, ..] => {
            propagator.trail.is_false(first) || propagator.trail.is_false(second)
        }
        _ => true,
    });
    clauses.sort_unstable();
    clauses.dedup();
    clauses
        .into_iter()
        .map(|clause| propagator.rewatch(clause))
        .collect()
}
