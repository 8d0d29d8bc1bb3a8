//! The arena, the watches and the trail, kept consistent with each other.
//!
//! The unchecked indexing in propagation relies on this module. Clauses enter the arena only
//! through [`Propagator::from_arena`] and [`Propagator::store_clause`], which first grow the tables
//! for their literals. Only clauses with at least two literals are watched. [`Propagator::compact`]
//! updates all watches and reasons, the only arena references that outlive an engine call.

use crate::arena::{Arena, CORE, ClauseRef, HOT_CHECK_COUNT, INERT, REMOVED, Word};
use crate::propagate::{PropagationScope, propagate, propagate_by_age};
use crate::propagation_queue::PropagationQueue;
use crate::trail::Trail;
use crate::types::{CapacityError, ClauseId, Literal};
use crate::watches::{WatchTier, Watches};

/// The assumed cache size, against which the size of the clauses and watches is compared.
const CACHE_BYTES: usize = 4 << 20;

#[derive(Clone, Default)]
pub struct Propagator {
    pub arena: Arena,
    pub trail: Trail,
    queue: PropagationQueue,
    watches: Watches,
    /// For tests: lowers every threshold, so that a small proof takes a large one's code paths.
    pub stress: bool,
}

impl Propagator {
    /// Watches the clauses of a new arena, and assigns nothing.
    pub fn from_arena(arena: Arena) -> Self {
        let literals = arena.clauses().flat_map(|clause| arena.literals(clause));
        let literal_count = 2 * literals.max().map_or(0, |literal| literal.variable()) + 2;
        let mut propagator = Self {
            arena,
            ..Self::default()
        };
        propagator.watches.reserve(literal_count);
        propagator.watches.rebuild(&propagator.arena);
        propagator.trail.grow_to(literal_count);
        propagator
    }

    pub fn memory_bytes(&self) -> usize {
        self.arena.memory_bytes() + self.watches.memory_bytes()
    }

    #[inline]
    pub fn reserve_literals(&mut self, literals: &[Literal]) {
        let literal_count = 2 * literals
            .iter()
            .max()
            .map_or(0, |literal| literal.variable())
            + 2;
        if literal_count > self.trail.literal_count() {
            self.trail.grow_to(literal_count);
            self.watches.grow_to(literal_count);
        }
    }

    /// Inserts a clause into the arena, unwatched. May compact the arena, moving all clauses.
    #[inline]
    pub fn store_clause(
        &mut self,
        id: ClauseId,
        literals: &[Literal],
        flags: u32,
    ) -> Result<ClauseRef, CapacityError> {
        self.collect_garbage();
        self.reserve_literals(literals);
        self.arena.insert(id, literals, flags)
    }

    /// Drops removed clauses and their watches once there is enough garbage to amortize the pass.
    #[inline]
    pub fn collect_garbage(&mut self) {
        let cost = self.arena.live_words() / 2 + 3 * self.trail.literal_count();
        if self.arena.garbage_words() > if self.stress { cost / 16 } else { cost } {
            self.compact();
        }
    }

    /// Compacts the arena if garbage exceeds 1/8 of the live words, and releases unused capacity.
    pub fn shrink(&mut self) {
        if self.arena.garbage_words() > self.arena.live_words() / 8 {
            self.compact();
        }
        self.arena.shrink_to_fit();
    }

    fn compact(&mut self) {
        let arena = &mut self.arena;
        let get_live_id = |reason: &mut ClauseRef| {
            (!arena.has_flags(*reason, REMOVED)).then(|| arena.id(*reason))
        };
        let ids = Vec::from_iter(self.trail.reasons_mut().map(get_live_id));
        arena.compact();
        for (reason, id) in self.trail.reasons_mut().zip(ids) {
            *reason = id.and_then(|id| arena.find(id)).unwrap_or(ClauseRef::NONE);
        }
        self.watches.rebuild(arena);
    }

    /// Returns the falsified clause if propagation reaches a conflict.
    #[inline]
    pub fn propagate(&mut self, scope: PropagationScope) -> Option<ClauseRef> {
        let is_large = self.is_large();
        let (arena, watches, trail) = (&mut self.arena, &mut self.watches, &mut self.trail);
        let conflict = match is_large {
            true => propagate::<true>(arena, watches, trail, scope).err(),
            false => propagate::<false>(arena, watches, trail, scope).err(),
        };
        debug_assert!(conflict.is_none_or(|clause| {
            self.arena
                .literals(clause)
                .iter()
                .all(|&literal| self.trail.is_false(literal))
        }));
        conflict
    }

    /// Propagates all clauses in queue order. `begin_by_age` must have been called for this check.
    #[inline]
    pub fn propagate_by_age(&mut self) -> Option<ClauseRef> {
        let is_large = self.is_large();
        let Self {
            arena,
            trail,
            queue,
            watches,
            ..
        } = self;
        match is_large {
            true => propagate_by_age::<true>(arena, watches, trail, queue).err(),
            false => propagate_by_age::<false>(arena, watches, trail, queue).err(),
        }
    }

    /// Whether propagation is memory-bound, so that prefetching helps.
    #[inline]
    pub fn is_large(&self) -> bool {
        self.stress || size_of::<Word>() * self.arena.live_words() > CACHE_BYTES / 2
    }

    /// Starts a check that uses propagation by age.
    #[inline]
    pub fn begin_by_age(&mut self, lemma: &[Literal]) {
        self.queue.begin_check(lemma, &mut self.watches);
    }

    /// Ends a check in either order. `false_literals` are those of its implication graph.
    #[inline]
    pub fn record_implication_graph(&mut self, false_literals: &[Literal]) {
        let check_increment = if self.stress { HOT_CHECK_COUNT / 2 } else { 1 };
        self.arena.check_count = self.arena.check_count.wrapping_add(check_increment);
        self.queue.end_check(false_literals, &mut self.watches);
    }

    /// Watches two non-false literals, or else the most recently falsified ones. The watches stay
    /// valid after backtracking to any position at which the clause propagated nothing.
    #[inline]
    pub fn watch_clause(&mut self, clause: ClauseRef) {
        debug_assert!(!self.arena.has_flags(clause, REMOVED | INERT));
        let tier = if self.arena.has_flags(clause, CORE) {
            WatchTier::Hot
        } else {
            WatchTier::NonCore
        };
        let literals = self.arena.literals_mut(clause);
        if literals.len() < 2 {
            return;
        }
        for watch_index in 0..2 {
            let rest = &literals[watch_index..];
            let non_false_index = rest
                .iter()
                .position(|&literal| !self.trail.is_false(literal));
            let find_last_assigned =
                || (0..rest.len()).max_by_key(|&index| self.trail.position(rest[index]));
            let chosen_index = non_false_index.or_else(find_last_assigned).unwrap_or(0);
            literals.swap(watch_index, watch_index + chosen_index);
        }
        self.watches.attach_clause(tier, clause, literals);
    }

    /// Reselects a clause's watches, and returns its new reference. Moving the clause invalidates
    /// its old watches in constant time, regardless of the length of their lists.
    pub fn rewatch(&mut self, clause: ClauseRef) -> Result<ClauseRef, CapacityError> {
        let moved_clause = self.arena.reinsert(clause)?;
        for &literal in self.arena.literals(moved_clause) {
            if self.trail.is_true(literal) && self.trail.reason(literal) == clause {
                self.trail.set_reason(literal, moved_clause);
            }
        }
        self.watch_clause(moved_clause);
        Ok(moved_clause)
    }

    /// Returns the literal whose reason is `clause`, if any. Such a literal is always watched.
    #[inline]
    pub fn find_implied_literal(&self, clause: ClauseRef) -> Option<Literal> {
        let mut watched_literals = self.arena.literals(clause).iter().take(2).copied();
        watched_literals
            .find(|&literal| self.trail.is_true(literal) && self.trail.reason(literal) == clause)
    }

    /// Moves clause `id` to the core and marks it hot. The trail must end at a level or the root.
    #[inline]
    pub fn add_to_core(&mut self, id: ClauseId) {
        let Some(clause) = self
            .arena
            .find(id)
            .filter(|&clause| !self.arena.has_flags(clause, CORE | INERT))
        else {
            return;
        };
        self.arena.set_flags(clause, CORE);
        self.arena.mark_hot(clause);
        self.watch_clause(clause);
        // A level in which the clause is unit but has not propagated is no longer at a fixpoint.
        let trail = &mut self.trail;
        if let &[first, second, ..] = self.arena.literals(clause)
            && trail.is_false(second)
            && !(trail.is_true(first) && trail.position(first) < trail.position(second))
        {
            trail.retain_levels_before(trail.position(second));
        }
    }
}
