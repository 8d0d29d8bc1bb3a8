//! Assumes a lemma's negation and propagates it, with two optimizations for CDCL proofs.
//!
//! Consecutive lemmas share literals. These are assumed first, one level each, and the next check
//! reuses the matching levels, as in trail reuse across restarts (van der Tak, Ramos and Heule,
//! 2011). A level is propagated to fixpoint over the hot watches only.
//!
//! A lemma usually follows from the core and the immediately preceding lemmas, so those are added
//! to the core before they are used as hints.
//!
//! Propagation by age retains no levels, since it saves work by not reaching a fixpoint.

use std::collections::VecDeque;

use crate::arena::ClauseRef;
use crate::propagate::PropagationScope;
use crate::propagator::Propagator;
use crate::strategy::{OrderSelector, PropagationOrder};
use crate::trail::{Trail, TruthValue};
use crate::types::{ClauseId, Literal, RecentLemmas};

/// The number of preceding lemmas that are added to the core.
const RECENT_LEMMA_COUNT: usize = 32;
/// The maximum number of passes over a solver's hints before falling back to full propagation.
const MAX_SOLVER_HINT_PASSES: usize = 6;

#[derive(Clone, Default)]
pub struct Assumptions {
    /// Per literal, the number of consecutive lemmas that contain it. All zero between checks.
    marks: Vec<u8>,
    ordered_literals: Vec<Literal>,
    /// A solver's hints, which are propagated without their watches.
    pending_hints: Vec<ClauseRef>,
    /// The lemmas that precede the current one, newest first.
    recent_ids: Vec<ClauseId>,
    /// The last clauses added, newest first.
    latest_ids: VecDeque<ClauseId>,
    order_selector: OrderSelector,
    /// The number of literals assigned in all checks so far.
    pub assignment_count: u64,
}

enum ClauseStatus {
    Conflict,
    Unit(Literal),
    Satisfied,
    Unresolved,
}

#[inline]
fn evaluate_clause(trail: &Trail, clause: &[Literal]) -> ClauseStatus {
    let mut non_false_literals = clause
        .iter()
        .copied()
        .filter(|&literal| !trail.is_false(literal));
    match non_false_literals.next() {
        None => ClauseStatus::Conflict,
        Some(literal) if trail.is_true(literal) => ClauseStatus::Satisfied,
        Some(_) if non_false_literals.next().is_some() => ClauseStatus::Unresolved,
        Some(literal) => ClauseStatus::Unit(literal),
    }
}

impl Assumptions {
    #[inline]
    pub fn record_addition(&mut self, id: ClauseId) {
        self.latest_ids.truncate(RECENT_LEMMA_COUNT - 1);
        self.latest_ids.push_front(id);
    }

    /// Propagates the negation of `clause` and returns the conflict clause, if any. Returns `None`
    /// early if a literal of `clause` is already true.
    pub fn propagate_negation(
        &mut self,
        propagator: &mut Propagator,
        recent_lemmas: RecentLemmas,
        clause: &[Literal],
    ) -> Option<ClauseRef> {
        self.recent_ids.clear();
        match recent_lemmas {
            RecentLemmas::Before(id) => self
                .recent_ids
                .extend(id.predecessors().take(RECENT_LEMMA_COUNT)),
            RecentLemmas::Latest => self.recent_ids.extend(&self.latest_ids),
        }
        propagator.trail.retain_levels_before(usize::MAX);
        self.recent_ids
            .iter()
            .for_each(|&id| propagator.add_to_core(id));
        let shared_count = match self.order_selector.order() {
            PropagationOrder::CoreFirst => self.plan_levels(propagator, clause),
            PropagationOrder::ByAge => {
                propagator.trail.backtrack_to_root();
                propagator.begin_by_age(clause);
                self.ordered_literals.clear();
                self.ordered_literals.extend(clause.iter().rev());
                0
            }
        };
        let retained_length = propagator.trail.len();
        let conflict = self.assume_and_propagate(propagator, shared_count);
        let assignment_count = propagator.trail.len() - retained_length;
        self.order_selector
            .record_check(assignment_count, propagator);
        self.assignment_count += assignment_count as u64;
        conflict
    }

    /// Creates one level for each of the first `shared_count` entries of `ordered_literals`.
    #[inline]
    fn assume_and_propagate(
        &mut self,
        propagator: &mut Propagator,
        shared_count: usize,
    ) -> Option<ClauseRef> {
        for (index, &literal) in self.ordered_literals.iter().enumerate() {
            match propagator.trail.value(literal) {
                TruthValue::Unassigned => propagator.trail.assume(!literal),
                TruthValue::True => return None,
                TruthValue::False => continue,
            }
            if index < shared_count {
                if let Some(conflict) = propagator.propagate(PropagationScope::Hot) {
                    return Some(conflict);
                }
                propagator.trail.finish_level(!literal);
            }
        }
        match self.order_selector.order() {
            PropagationOrder::CoreFirst => propagator.propagate(PropagationScope::All),
            PropagationOrder::ByAge => propagator.propagate_by_age(),
        }
    }

    /// Like [`propagate_negation`](Self::propagate_negation), but over `solver_hints` only. Such
    /// hints often omit units or are reversed, so the passes alternate in direction, and the root
    /// supplies the units.
    pub fn propagate_solver_hints(
        &mut self,
        propagator: &mut Propagator,
        clause: &[Literal],
        solver_hints: &[ClauseId],
    ) -> Option<ClauseRef> {
        let Propagator { arena, trail, .. } = propagator;
        trail.backtrack_to_root();
        for &literal in clause {
            match trail.value(literal) {
                TruthValue::Unassigned => trail.assume(!literal),
                TruthValue::True => return None,
                TruthValue::False => {}
            }
        }
        self.pending_hints.clear();
        self.pending_hints
            .extend(solver_hints.iter().filter_map(|&id| arena.find(id)));
        for _ in 0..MAX_SOLVER_HINT_PASSES {
            let (old_trail_length, mut pending_count) = (trail.len(), 0);
            for index in 0..self.pending_hints.len() {
                let hint = self.pending_hints[index];
                match evaluate_clause(trail, arena.literals(hint)) {
                    ClauseStatus::Conflict => return Some(hint),
                    ClauseStatus::Unit(literal) => trail.assign(literal, hint),
                    ClauseStatus::Satisfied => {}
                    ClauseStatus::Unresolved => {
                        self.pending_hints[pending_count] = hint;
                        pending_count += 1;
                    }
                }
            }
            if trail.len() == old_trail_length {
                break;
            }
            self.pending_hints.truncate(pending_count);
            self.pending_hints.reverse();
        }
        None
    }

    /// Retains the levels whose assumptions `clause` negates, and fills `ordered_literals`. Returns
    /// the number of literals shared with the preceding lemma.
    fn plan_levels(&mut self, propagator: &mut Propagator, clause: &[Literal]) -> usize {
        let Self {
            marks,
            ordered_literals,
            recent_ids,
            ..
        } = self;
        marks.resize(propagator.trail.literal_count(), 0);
        for literal in clause {
            debug_assert_eq!(marks[literal.index()], 0);
            marks[literal.index()] = 1;
        }
        propagator
            .trail
            .retain_levels(|assumption| marks[(!assumption).index()] != 0);
        // A mark counts the consecutive lemmas with that literal: this one and up to two before it.
        for (run_length, &recent_lemma) in (1..=2).zip(recent_ids.iter()) {
            if let Some(recent_lemma) = propagator.arena.find(recent_lemma) {
                for literal in propagator.arena.literals(recent_lemma) {
                    let mark = &mut marks[literal.index()];
                    *mark += u8::from(*mark == run_length);
                }
            }
        }
        // Counting sort, longest run first. Within a group, solvers write the oldest decision last.
        let to_group_index = |mark: u8| usize::from(3 - mark);
        let mut group_ends = [0; 3];
        for literal in clause {
            group_ends[to_group_index(marks[literal.index()])] += 1;
        }
        let shared_count = group_ends[0] + group_ends[1];
        group_ends = [group_ends[0], shared_count, clause.len()];
        ordered_literals.resize(clause.len(), Literal::TRUE);
        for &literal in clause {
            let end = &mut group_ends[to_group_index(std::mem::take(&mut marks[literal.index()]))];
            *end -= 1;
            ordered_literals[*end] = literal;
        }
        shared_count
    }
}
