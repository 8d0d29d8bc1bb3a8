//! The inner loops of propagation: a visit to the watches of one false literal.
//!
//! They use raw pointers, relying on four invariants that `Propagator` maintains:
//! - every literal in the arena, a watch or the trail is a valid index into `values` and `lists`;
//! - every watch points to the header of a clause in the arena with at least two literals, whose
//!   saved search position is between 2 and its length;
//! - every list lies within its block, and every block within its pool;
//! - a watch that is not stale is in a list of one of the first two literals of its clause.
//!
//! Bounds checks and reloaded vectors were over a third of the instructions here.

#![allow(unsafe_code)]

use std::hint::{cold_path, select_unpredictable};
use std::marker::PhantomData;

use crate::arena::{
    Arena, ClauseRef, FLAG_BITS, FLAGS_OFFSET, HEADER_WORDS, LENGTH_OFFSET, LiveBinaries,
    SEARCH_POSITION_MASK, STATE_OFFSET, Word, is_hot,
};
use crate::prefetch::prefetch;
use crate::trail::{PropagationHeads, Trail, TruthValue, VariableInfo};
use crate::types::Literal;
use crate::watches::{Watch, WatchLists, WatchTier, Watches};

// Prefetch distances, in trail positions, of the stages from a literal to its clauses.
const LIST_PREFETCH_DISTANCE: usize = 12;
const WATCH_PREFETCH_DISTANCE: usize = 6;
const CLAUSE_PREFETCH_DISTANCE: usize = 2;

/// Visits watch lists, stopping at the first falsified clause. The trail's length and heads are
/// written back on drop.
pub struct WatchVisitor<'a, const PREFETCH: bool> {
    words: *mut Word,
    live_binary_bitmap: *const u64,
    lists: *mut WatchLists,
    values: *mut TruthValue,
    variable_infos: *mut VariableInfo,
    literals: *mut Literal,
    length: usize,
    check_count: u16,
    pub heads: PropagationHeads,
    pub watches: &'a mut Watches,
    trail: &'a mut Trail,
    arena: PhantomData<&'a mut Arena>,
}

impl<const PREFETCH: bool> Drop for WatchVisitor<'_, PREFETCH> {
    #[inline(always)]
    fn drop(&mut self) {
        self.trail.heads = self.heads;
        // SAFETY: `assign` has written each literal up to this length.
        unsafe { self.trail.tables_mut().2.set_len(self.length) };
    }
}

impl<'a, const PREFETCH: bool> WatchVisitor<'a, PREFETCH> {
    #[inline(always)]
    pub fn new(arena: &'a mut Arena, watches: &'a mut Watches, trail: &'a mut Trail) -> Self {
        let check_count = arena.check_count;
        let (words, live_binary_bitmap) = arena.tables_mut();
        let (values, variable_infos, literals) = trail.tables_mut();
        // Only an unassigned variable is assigned, so the trail grows by at most the variable
        // count.
        literals.reserve(variable_infos.len());
        Self {
            words: words.as_mut_ptr(),
            live_binary_bitmap: live_binary_bitmap.as_ptr(),
            lists: watches.lists_mut().as_mut_ptr(),
            values: values.as_mut_ptr(),
            variable_infos: variable_infos.as_mut_ptr(),
            literals: literals.as_mut_ptr(),
            length: literals.len(),
            check_count,
            heads: trail.heads,
            watches,
            trail,
            arena: PhantomData,
        }
    }

    /// The length of the trail.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.length
    }

    /// The negation of the trail literal at `position`.
    #[inline(always)]
    pub fn false_literal_at(&self, position: usize) -> Option<Literal> {
        // SAFETY: `position` is below the trail length.
        (position < self.length).then(|| unsafe { !*self.literals.add(position) })
    }

    #[inline(always)]
    fn value(&self, literal: Literal) -> TruthValue {
        debug_assert!(literal.index() < self.trail.literal_count());
        // SAFETY: `literal` is a valid index into `values` (module invariant 1).
        unsafe { *self.values.add(literal.index()) }
    }

    #[inline(always)]
    pub fn lists(&self, literal: Literal) -> &WatchLists {
        debug_assert!(literal.index() < self.trail.literal_count());
        // SAFETY: `literal` is a valid index into `lists` (module invariant 1).
        unsafe { &*self.lists.add(literal.index()) }
    }

    /// A pointer to the list's first watch, valid until its pool grows.
    #[inline(always)]
    fn first_watch(&mut self, tier: WatchTier, literal: Literal) -> *mut Watch {
        let start = self.lists(literal).start(tier);
        self.watches.pool_mut(tier).as_mut_ptr().wrapping_add(start)
    }

    #[inline(always)]
    fn set_length(&mut self, tier: WatchTier, literal: Literal, length: usize) {
        // SAFETY: `literal` is a valid index into `lists` (module invariant 1).
        unsafe { (*self.lists.add(literal.index())).length[tier as usize] = length as u32 };
    }

    #[inline(always)]
    fn is_live_binary(&self, clause: ClauseRef) -> bool {
        let (word, bit) = LiveBinaries::locate_bit(clause);
        // SAFETY: the bitmap covers every clause in the arena.
        unsafe { *self.live_binary_bitmap.add(word) >> bit & 1 == 1 }
    }

    #[inline(always)]
    fn assign(&mut self, literal: Literal, reason: ClauseRef) {
        debug_assert!(self.value(literal) == TruthValue::Unassigned);
        let position = self.length as u32;
        // SAFETY: `literal` is a valid index (module invariant 1); `new` reserved trail capacity.
        unsafe {
            *self.values.add(literal.index()) = TruthValue::True;
            *self.values.add((!literal).index()) = TruthValue::False;
            *self.variable_infos.add(literal.variable()) = VariableInfo { reason, position };
            *self.literals.add(self.length) = literal;
        }
        self.length += 1;
        if PREFETCH {
            prefetch(self.lists.wrapping_add((!literal).index()));
        }
    }

    /// Prefetches both ends of the list, since propagation reads it backward.
    #[inline(always)]
    pub fn prefetch_watches(&mut self, tier: WatchTier, literal: Literal) {
        let first = self.first_watch(tier, literal);
        prefetch(first);
        prefetch(
            first
                .wrapping_add(self.lists(literal).len(tier))
                .wrapping_sub(1),
        );
    }

    #[inline(always)]
    fn prefetch_clause(&self, clause: ClauseRef, is_read: bool) {
        prefetch(
            (self.words).wrapping_add((clause.offset() + LENGTH_OFFSET) * usize::from(is_read)),
        );
    }

    /// A software pipeline over the trail from `position`: each stage reads only data that the
    /// previous stage has prefetched.
    #[inline(always)]
    pub fn prefetch_ahead(&mut self, tier: WatchTier, position: usize) {
        if !PREFETCH {
            return;
        }
        if let (WatchTier::NonCore, Some(literal)) = (
            tier,
            self.false_literal_at(position + LIST_PREFETCH_DISTANCE),
        ) {
            prefetch(self.lists.wrapping_add(literal.index()));
        }
        if let Some(literal) = self.false_literal_at(position + WATCH_PREFETCH_DISTANCE) {
            self.prefetch_watches(tier, literal);
        }
        if let Some(literal) = self.false_literal_at(position + CLAUSE_PREFETCH_DISTANCE) {
            let end = self.lists(literal).start(tier) + self.lists(literal).len(tier);
            // Prefetch two clauses without testing their blockers, to avoid mispredictions.
            for distance in 1..=2 {
                if let Some(&Watch { clause, .. }) =
                    self.watches.pool_mut(tier).get(end.wrapping_sub(distance))
                {
                    self.prefetch_clause(clause, true);
                }
            }
        }
    }

    /// Iterates from the last watch to the first, so that a removed watch can be overwritten by an
    /// already visited one. Returns a falsified clause as the error.
    #[inline(always)]
    pub fn visit_watches(
        &mut self,
        tier: WatchTier,
        false_literal: Literal,
    ) -> Result<(), ClauseRef> {
        let mut length = self.lists(false_literal).len(tier);
        if length == 0 {
            return Ok(());
        }
        let (mut first, mut end) = (self.first_watch(tier, false_literal), length);
        let result = 'visit: loop {
            // SAFETY: each index is below `length`, so the third invariant covers it. `first` is
            // recomputed whenever the pool has grown. The second invariant covers the clause, and
            // the fourth makes `other_watched` one of its literals.
            unsafe {
                // Blocker values are unpredictable, so up to 64 are tested without a branch.
                let (start, mut unblocked_mask) = (end.saturating_sub(64), 0u64);
                let mut index = start;
                loop {
                    let Watch { blocker, clause } = *first.add(index);
                    let is_unblocked = self.value(blocker) != TruthValue::True;
                    unblocked_mask = 2 * unblocked_mask + u64::from(is_unblocked);
                    if PREFETCH {
                        let is_binary = tier == WatchTier::NonCore && self.is_live_binary(clause);
                        self.prefetch_clause(clause, is_unblocked & !is_binary);
                    }
                    index += 1;
                    if index == end {
                        break;
                    }
                }
                while unblocked_mask != 0 {
                    let index = end - 1 - unblocked_mask.trailing_zeros() as usize;
                    unblocked_mask &= unblocked_mask - 1;
                    let Watch { blocker, clause } = *first.add(index);
                    if PREFETCH && tier == WatchTier::NonCore && self.is_live_binary(clause) {
                        match self.value(blocker) {
                            TruthValue::Unassigned => self.assign(blocker, clause),
                            TruthValue::False => break 'visit Err(clause),
                            TruthValue::True => {}
                        }
                        continue;
                    }
                    let header = self.words.add(clause.offset());
                    if (*header.add(FLAGS_OFFSET)).code() & tier.stale_flags() == 0 {
                        let literals = header.add(HEADER_WORDS);
                        debug_assert!([*literals, *literals.add(1)].contains(&false_literal));
                        let watched_xor = (*literals).code() ^ (*literals.add(1)).code();
                        let other_watched = Literal::from_code(watched_xor ^ false_literal.code());
                        let value = self.value(other_watched);
                        if value == TruthValue::True {
                            (*first.add(index)).blocker = other_watched;
                            continue;
                        }
                        let target_tier = match tier {
                            WatchTier::NonCore => tier,
                            _ => select_unpredictable(
                                is_hot(*header.add(STATE_OFFSET), self.check_count),
                                WatchTier::Hot,
                                WatchTier::Cold,
                            ),
                        };
                        let replacement = match self.find_replacement(header) {
                            Some(replacement_index) => {
                                let replacement =
                                    literals.add(replacement_index).replace(false_literal);
                                (*literals, *literals.add(1)) = (other_watched, replacement);
                                replacement
                            }
                            None if value == TruthValue::False => break 'visit Err(clause),
                            None => {
                                self.assign(other_watched, clause);
                                // A retained level's hot lists are not revisited, so add no watch.
                                let is_retained = || {
                                    self.trail.position(false_literal)
                                        < self.trail.retained_length()
                                };
                                if target_tier == tier || (tier == WatchTier::Cold && is_retained())
                                {
                                    continue;
                                }
                                false_literal
                            }
                        };
                        if self.lists(replacement).is_full(target_tier) {
                            cold_path();
                            self.watches.grow_list(target_tier, replacement);
                            first = self.first_watch(tier, false_literal);
                        }
                        let target_index = self.lists(replacement).len(target_tier);
                        *self.first_watch(target_tier, replacement).add(target_index) = Watch {
                            blocker: other_watched,
                            clause,
                        };
                        self.set_length(target_tier, replacement, target_index + 1);
                    }
                    length -= 1;
                    *first.add(index) = *first.add(length);
                }
                if start == 0 {
                    break Ok(());
                }
                end = start;
            }
        };
        self.set_length(tier, false_literal, length);
        result
    }

    /// Finds the index of an unwatched non-false literal. The search is circular from the saved
    /// position (Gent, 2013), so a long clause is not rescanned from its start each time.
    ///
    /// # Safety
    /// `header` is the start of a watched clause.
    #[inline(always)]
    unsafe fn find_replacement(&self, header: *mut Word) -> Option<usize> {
        // SAFETY: the saved search position is within the clause (module invariant 2).
        unsafe {
            let state = (*header.add(STATE_OFFSET)).code();
            let (saved_position, length) = (
                (state & SEARCH_POSITION_MASK) as usize,
                (*header.add(LENGTH_OFFSET)).index() >> FLAG_BITS,
            );
            let is_not_false =
                |&index: &usize| self.value(*header.add(HEADER_WORDS + index)) != TruthValue::False;
            let replacement_index = (saved_position..length)
                .find(is_not_false)
                .or_else(|| (2..saved_position).find(is_not_false))?;
            *header.add(STATE_OFFSET) = Word::from_code(
                state & !SEARCH_POSITION_MASK | SEARCH_POSITION_MASK.min(replacement_index as u32),
            );
            Some(replacement_index)
        }
    }
}
