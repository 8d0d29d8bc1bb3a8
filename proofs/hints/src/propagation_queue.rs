//! The order of propagation by age, for checks in which most of the core is irrelevant.
//!
//! Consecutive lemmas come from one part of a circuit, so a literal from a recent implication graph
//! is likely to be in the current one. A literal's *age* is the number of checks since it last
//! occurred in one. Watch list visits are stored in a bucket queue keyed by log₂ of the age, lowest
//! first. The key of a non-core visit is increased by [`NON_CORE_DELAY`], so it follows the core
//! visits of literals of similar age but precedes those of much older literals.

use crate::types::Literal;
use crate::watches::{WatchTier, Watches};

pub const NON_CORE_DELAY: u32 = 5;
/// Ages of at least 2^`MAX_LOG_AGE` share one bucket.
const MAX_LOG_AGE: u32 = 18;
const BUCKET_COUNT: usize = (MAX_LOG_AGE + NON_CORE_DELAY + 1) as usize;

/// A visit to the watches of a false literal.
#[derive(Clone, Copy)]
pub struct WatchVisit {
    pub falsified: Literal,
    /// [`WatchTier::Hot`] includes the cold watches.
    pub tier: WatchTier,
}

#[derive(Clone, Default)]
struct Bucket {
    visits: Vec<WatchVisit>,
    next_index: usize,
}

#[derive(Clone, Default)]
pub struct PropagationQueue {
    check_count: u32,
    buckets: [Bucket; BUCKET_COUNT],
    /// One bit per non-empty bucket.
    occupancy_mask: u32,
}

impl PropagationQueue {
    /// Clears the queue, and sets the age of the literals of `lemma` to zero.
    #[inline]
    pub fn begin_check(&mut self, lemma: &[Literal], watches: &mut Watches) {
        while self.occupancy_mask != 0 {
            let bucket = &mut self.buckets[self.occupancy_mask.trailing_zeros() as usize];
            bucket.visits.clear();
            bucket.next_index = 0;
            self.occupancy_mask &= self.occupancy_mask - 1;
        }
        self.update_timestamps(lemma, watches);
    }

    /// Ends a check. `false_literals` are the false literals of its implication graph.
    #[inline]
    pub fn end_check(&mut self, false_literals: &[Literal], watches: &mut Watches) {
        self.check_count = self.check_count.wrapping_add(1);
        self.update_timestamps(false_literals, watches);
    }

    /// The check count, offset so that a literal with timestamp 0 has the maximum age.
    #[inline]
    fn current_timestamp(&self) -> u32 {
        self.check_count.wrapping_add(1 << MAX_LOG_AGE)
    }

    #[inline]
    fn update_timestamps(&self, literals: &[Literal], watches: &mut Watches) {
        for &literal in literals {
            *watches.timestamp_mut(literal) = self.current_timestamp();
        }
    }

    #[inline]
    pub fn push(&mut self, visit: WatchVisit, timestamp: u32) {
        let age = self.current_timestamp().wrapping_sub(timestamp);
        let delay = u32::from(visit.tier == WatchTier::NonCore) * NON_CORE_DELAY;
        let bucket = (age | 1).ilog2().min(MAX_LOG_AGE) + delay;
        self.buckets[bucket as usize].visits.push(visit);
        self.occupancy_mask |= 1 << bucket;
    }

    /// Pops the next visit from a bucket whose index is below `bucket_limit`.
    #[inline]
    pub fn pop(&mut self, bucket_limit: u32) -> Option<WatchVisit> {
        let bucket_index = self.occupancy_mask.trailing_zeros();
        if bucket_index >= bucket_limit {
            return None;
        }
        let bucket = self.buckets.get_mut(bucket_index as usize)?;
        let visit = bucket.visits[bucket.next_index];
        bucket.next_index += 1;
        if bucket.next_index == bucket.visits.len() {
            bucket.visits.clear();
            bucket.next_index = 0;
            self.occupancy_mask &= !(1 << bucket_index);
        }
        Some(visit)
    }
}
