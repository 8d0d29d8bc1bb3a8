//! The crate's interface: an incremental clause database that finds the hints of lemmas.

use crate::analysis::ConflictAnalysis;
use crate::arena::{Arena, ClauseRef, INERT};
use crate::assumptions::Assumptions;
use crate::propagator::Propagator;
use crate::redundancy::{RedundancyCheck, Witness};
use crate::root::{RootChange, RootLevel};
use crate::types::{
    CapacityError, ClauseId, Hint, Justification, JustificationError, Lemma, Literal, RecentLemmas,
    RedundancyMode,
};

/// An incremental clause database with unit propagation.
#[derive(Clone, Default)]
pub struct HintEngine {
    propagator: Propagator,
    root: RootLevel,
    assumptions: Assumptions,
    analysis: ConflictAnalysis,
    witness: Witness,
}

impl HintEngine {
    /// An engine with no clauses.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn from_arena(arena: Arena) -> Self {
        let mut propagator = Propagator::from_arena(arena);
        Self {
            root: RootLevel::from_propagator(&mut propagator),
            propagator,
            ..Self::default()
        }
    }

    /// For tests: `stress` collects garbage early and enables every propagation variant regardless
    /// of formula size, so that small proofs exercise them.
    #[must_use]
    pub fn with_stress(mut self, stress: bool) -> Self {
        self.propagator.stress = stress;
        self
    }

    /// Shrinks the arena and returns a clone of the engine.
    #[must_use]
    pub fn fork(&mut self) -> Self {
        self.propagator.shrink();
        self.clone()
    }

    /// The approximate memory use in bytes.
    pub fn memory_bytes(&self) -> usize {
        self.propagator.memory_bytes()
    }

    /// The number of literals assigned in all checks: a deterministic measure of work.
    pub fn assignment_count(&self) -> u64 {
        self.assumptions.assignment_count
    }

    /// The truth value of a literal at the root.
    #[inline]
    pub fn value(&self, literal: Literal) -> Option<bool> {
        self.propagator.trail.root_value(literal)
    }

    /// The literals that are true at the root, in trail order. A literal that was unassigned by the
    /// removal of its reason may be replaced by the tombstone [`Literal::TRUE`].
    pub fn root_literals(&self) -> &[Literal] {
        &self.propagator.trail.literals()[..self.propagator.trail.root_length()]
    }

    /// Whether the reason of a root literal is a unit clause, so that one hint derives it.
    pub fn has_unit_clause(&self, literal: Literal) -> bool {
        self.propagator
            .arena
            .literals(self.propagator.trail.reason(literal))
            .len()
            == 1
    }

    /// Whether the root falsifies a clause. After that, nothing may be added or removed.
    #[inline]
    pub fn is_refuted(&self) -> bool {
        self.root.conflict.is_some()
    }

    /// The literals of a live clause, in no fixed order.
    pub fn literals(&self, id: ClauseId) -> Option<&[Literal]> {
        Some(
            self.propagator
                .arena
                .literals(self.propagator.arena.find(id)?),
        )
    }

    /// Adds a clause with no repeated literal, under an id that is not live, and propagates it.
    ///
    /// # Errors
    /// If the arena's capacity is exceeded.
    pub fn add(&mut self, id: ClauseId, literals: &[Literal]) -> Result<(), CapacityError> {
        self.assumptions.record_addition(id);
        self.root.add(&mut self.propagator, id, literals)
    }

    /// Adds a clause that never propagates but is a candidate in redundancy checks.
    ///
    /// # Errors
    /// If the arena's capacity is exceeded.
    pub fn add_inert(&mut self, id: ClauseId, literals: &[Literal]) -> Result<(), CapacityError> {
        self.propagator.store_clause(id, literals, INERT).map(drop)
    }

    /// Removes a clause if it is live, and unassigns the root literals that are no longer implied.
    ///
    /// # Errors
    /// If reinserting clauses to rewatch them exceeds the arena's capacity.
    pub fn remove(&mut self, id: ClauseId) -> Result<(), CapacityError> {
        match self.propagator.arena.find(id) {
            Some(clause) => self.root.remove(&mut self.propagator, clause),
            None => Ok(()),
        }
    }

    /// Drains the root changes recorded since the previous call, oldest first.
    #[inline]
    pub fn take_changes(&mut self) -> impl Iterator<Item = RootChange> {
        self.root.changes.drain(..)
    }

    /// Restores a removed clause without propagating. Call `undo` with that removal's changes next.
    ///
    /// # Errors
    /// If the arena's capacity is exceeded.
    #[inline]
    pub fn restore(&mut self, id: ClauseId, literals: &[Literal]) -> Result<(), CapacityError> {
        let clause = self.propagator.store_clause(id, literals, 0)?;
        self.propagator.watch_clause(clause);
        Ok(())
    }

    /// Reverts all `changes` of one addition or removal, which must be ordered newest first.
    ///
    /// # Errors
    /// If reinserting clauses to rewatch them exceeds the arena's capacity.
    pub fn undo(
        &mut self,
        changes: impl IntoIterator<Item = RootChange>,
    ) -> Result<(), CapacityError> {
        self.root.undo(&mut self.propagator, changes)
    }

    /// Adds to the core a clause that another engine has used, if it is live here.
    #[inline]
    pub fn add_to_core(&mut self, id: ClauseId) {
        self.propagator.add_to_core(id);
    }

    /// Finds the hints of a lemma that is not among the live clauses, and adds the hinted clauses
    /// to the core. Propagation over `solver_hints` alone is tried first. `id` must not be live; it
    /// labels the hint group of the lemma's image under the witness.
    ///
    /// # Errors
    /// If the lemma is neither RUP nor redundant under the mode `redundancy`.
    pub fn justify_lemma(
        &mut self,
        id: ClauseId,
        recent_lemmas: RecentLemmas,
        lemma: &Lemma,
        solver_hints: &[ClauseId],
        redundancy: RedundancyMode,
        justification: &mut Justification,
    ) -> Result<(), JustificationError> {
        justification.hints.clear();
        justification.newly_used.clear();
        let result = self.find_hints(
            id,
            recent_lemmas,
            lemma,
            solver_hints,
            redundancy,
            &mut justification.hints,
        );
        std::mem::swap(&mut justification.newly_used, &mut self.analysis.newly_used);
        self.propagator.trail.retain_levels_before(usize::MAX);
        justification
            .newly_used
            .iter()
            .rev()
            .for_each(|&id| self.propagator.add_to_core(id));
        justification.pivot = result?;
        Ok(())
    }

    /// Returns the pivot, unless the lemma is RUP.
    fn find_hints(
        &mut self,
        id: ClauseId,
        recent_lemmas: RecentLemmas,
        lemma: &Lemma,
        solver_hints: &[ClauseId],
        redundancy: RedundancyMode,
        hints: &mut Vec<Hint>,
    ) -> Result<Option<Literal>, JustificationError> {
        for literals in [lemma.clause, lemma.witness, lemma.substitution] {
            self.propagator.reserve_literals(literals);
        }
        if !lemma.witness.is_empty() {
            self.witness
                .set(lemma.assigned_literals(), lemma.substitution)?;
        }
        self.analysis
            .begin_lemma(lemma.clause, self.propagator.trail.literal_count());
        let conflict = self.propagate_negation(recent_lemmas, lemma.clause, solver_hints);
        if self.explain_rup(lemma.clause, conflict, hints) {
            self.propagator
                .record_implication_graph(self.analysis.seen_literals());
            return Ok(None);
        }
        let check = RedundancyCheck {
            propagator: &mut self.propagator,
            analysis: &mut self.analysis,
            witness: &mut self.witness,
            redundancy,
            hints,
        };
        check.find_hints(id, lemma).map(Some)
    }

    #[inline]
    fn propagate_negation(
        &mut self,
        recent_lemmas: RecentLemmas,
        clause: &[Literal],
        solver_hints: &[ClauseId],
    ) -> Option<ClauseRef> {
        if let Some(conflict) = self.root.conflict {
            return self.propagator.arena.find(conflict);
        }
        if !solver_hints.is_empty()
            && let Some(conflict) =
                self.assumptions
                    .propagate_solver_hints(&mut self.propagator, clause, solver_hints)
        {
            return Some(conflict);
        }
        self.assumptions
            .propagate_negation(&mut self.propagator, recent_lemmas, clause)
    }

    /// Returns whether the clause is RUP: there is a conflict, or one of its literals is true.
    fn explain_rup(
        &mut self,
        clause: &[Literal],
        conflict: Option<ClauseRef>,
        hints: &mut Vec<Hint>,
    ) -> bool {
        // The earliest true literal: its reasons cannot depend on another that the lemma negates.
        let trail = &self.propagator.trail;
        let true_literals = clause.iter().filter(|&&literal| trail.is_true(literal));
        let true_literal = true_literals.min_by_key(|&&literal| trail.position(literal));
        let conflict = match true_literal
            .map(|&literal| trail.reason(literal))
            .or(conflict)
        {
            None => return false,
            // A tautology needs no hints.
            Some(ClauseRef::NONE) => return true,
            Some(conflict) => conflict,
        };
        self.analysis
            .explain_conflict(&mut self.propagator, conflict);
        self.analysis
            .append_reasons(&self.propagator, 0, 0..self.propagator.trail.len(), hints);
        hints.push(Hint::unit(self.propagator.arena.id(conflict)));
        true
    }
}
