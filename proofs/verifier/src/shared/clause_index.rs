//! Looks up a clause by its literals, in any order. Clauses with equal 64-bit hashes are treated as
//! equal. A collision could reject a valid proof, but cannot make the kernel unsound.

use rustc_hash::FxHashMap;
use toughnut_hints::{ClauseId, Literal};

/// The sum of a hash of each literal, so that their order does not matter.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ClauseHash(u64);

impl ClauseHash {
    /// `clause` must not contain duplicate literals.
    #[inline]
    pub fn from_literals(clause: &[Literal]) -> Self {
        let hash_literal = |literal: &Literal| {
            let first_round = u64::from(literal.code()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let second_round = u128::from(first_round ^ first_round >> 29) * 0xbf58_476d_1ce4_e5b9;
            second_round as u64 ^ (second_round >> 64) as u64
        };
        Self(clause.iter().map(hash_literal).fold(0, u64::wrapping_add))
    }
}

/// A multiset of clauses, for frequent insertion and removal.
#[derive(Default)]
pub struct ClauseIndex {
    latest_copy: FxHashMap<ClauseHash, ClauseId>,
    earlier_copy: FxHashMap<ClauseId, ClauseId>,
}

impl ClauseIndex {
    #[inline]
    pub fn insert(&mut self, hash: ClauseHash, id: ClauseId) {
        if let Some(earlier_id) = self.latest_copy.insert(hash, id) {
            self.earlier_copy.insert(id, earlier_id);
        }
    }

    #[inline]
    pub fn contains(&self, hash: ClauseHash) -> bool {
        self.latest_copy.contains_key(&hash)
    }

    /// Removes the latest copy.
    #[inline]
    pub fn remove(&mut self, hash: ClauseHash) -> Option<ClauseId> {
        let id = self.latest_copy.remove(&hash)?;
        if let Some(earlier_id) = self.earlier_copy.remove(&id) {
            self.latest_copy.insert(hash, earlier_id);
        }
        Some(id)
    }
}

/// Hash index of the formula's clauses, of which a proof may delete only a few. Loading a clause
/// only hashes it: the first lookup builds the table in one pass, and it is never resized.
///
/// To save memory it stores 32 bits of each hash, so lookups confirm a candidate with `is_match`.
#[derive(Default)]
pub struct FormulaIndex {
    /// Indexed by clause id.
    entries: Vec<ChainEntry>,
    /// The head of each bucket's collision chain, which is ordered by descending clause id.
    bucket_heads: Vec<Link>,
}

/// A clause id plus one, or 0 at the end of a chain.
type Link = u32;

struct ChainEntry {
    hash_low: u32,
    /// Until the table is built, this holds the hash's high half, which chooses the bucket.
    next: Link,
}

impl FormulaIndex {
    /// Appends a clause's hash. Must be called in clause id order, before the first lookup.
    #[inline]
    pub fn push(&mut self, hash: ClauseHash) {
        debug_assert!(self.bucket_heads.is_empty());
        let (hash_low, next) = (hash.0 as u32, (hash.0 >> 32) as u32);
        self.entries.push(ChainEntry { hash_low, next });
    }

    /// Builds the table, unless it is already built.
    #[inline]
    pub fn build_table(&mut self) {
        if self.bucket_heads.is_empty() {
            self.bucket_heads = vec![0; self.entries.len() / 2 + 1];
            for (link, entry) in (1..).zip(&mut self.entries) {
                let bucket = compute_bucket_index(entry.next, &self.bucket_heads);
                entry.next = std::mem::replace(&mut self.bucket_heads[bucket], link);
            }
        }
    }

    pub fn contains(&mut self, hash: ClauseHash, is_match: impl FnMut(ClauseId) -> bool) -> bool {
        self.find_with_predecessor(hash, is_match).is_some()
    }

    /// Removes the latest copy.
    pub fn remove(
        &mut self,
        hash: ClauseHash,
        is_match: impl FnMut(ClauseId) -> bool,
    ) -> Option<ClauseId> {
        let (previous_id, matching_id) = self.find_with_predecessor(hash, is_match)?;
        let bucket = compute_bucket_index((hash.0 >> 32) as u32, &self.bucket_heads);
        let next_link = self.entries[matching_id.index()].next;
        match previous_id {
            Some(previous_id) => self.entries[previous_id.index()].next = next_link,
            None => self.bucket_heads[bucket] = next_link,
        }
        Some(matching_id)
    }

    /// Returns the matching clause's predecessor in the collision chain, and the matching clause.
    fn find_with_predecessor(
        &mut self,
        hash: ClauseHash,
        mut is_match: impl FnMut(ClauseId) -> bool,
    ) -> Option<(Option<ClauseId>, ClauseId)> {
        self.build_table();
        let mut link =
            self.bucket_heads[compute_bucket_index((hash.0 >> 32) as u32, &self.bucket_heads)];
        let mut previous_id = None;
        loop {
            let id = ClauseId::new((link as usize).checked_sub(1)?).ok()?;
            let entry = &self.entries[id.index()];
            if entry.hash_low == hash.0 as u32 && is_match(id) {
                return Some((previous_id, id));
            }
            (previous_id, link) = (Some(id), entry.next);
        }
    }
}

#[inline]
fn compute_bucket_index(hash_high: u32, buckets: &[Link]) -> usize {
    ((u64::from(hash_high) * buckets.len() as u64) >> 32) as usize
}
