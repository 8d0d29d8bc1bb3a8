//! A hash table from states to arbitrary-precision counts.
//!
//! The state and count widths are known only at run time. Both are stored contiguously in one
//! vector, so a state needs no separate allocation and the table's size in bytes is exact.

use num_bigint::BigUint;

/// 2^64 divided by the golden ratio, for Fibonacci hashing.
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Default)]
pub(super) struct StateTable {
    word_count: usize,
    /// The number of 64-bit limbs of a count, stored least significant first.
    limb_count: usize,
    /// Concatenated records: `word_count` state words, then `limb_count` count limbs.
    records: Vec<u64>,
    len: usize,
    /// Open addressing with linear probing. Each bucket holds a record index plus 1, or 0 if empty.
    /// The length is a power of two, and the load factor is at most 1/2.
    buckets: Vec<u32>,
}

impl StateTable {
    /// Clears the table, and reserves buckets for about `capacity` states.
    pub fn reset(&mut self, word_count: usize, limb_count: usize, capacity: usize) {
        (self.word_count, self.limb_count, self.len) = (word_count, limb_count, 0);
        self.records.clear();
        self.buckets.clear();
        let bucket_count = (2 * capacity + 4).next_power_of_two();
        self.buckets.resize(bucket_count, 0);
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn size_bytes(&self) -> usize {
        8 * self.records.len() + 4 * self.buckets.len()
    }

    /// Iterates over the `(state, count)` pairs in insertion order.
    pub fn iter(&self) -> impl Iterator<Item = (&[u64], &[u64])> {
        let records = self.records.chunks_exact(self.word_count + self.limb_count);
        records.map(|record| record.split_at(self.word_count))
    }

    /// Returns the limb count needed for a sum of fewer than 2⁴⁰ stored counts.
    pub fn count_sum_limbs(&self) -> usize {
        let may_overflow =
            |(_, count): (_, &[u64])| count.last().is_some_and(|top_limb| top_limb >> 24 != 0);
        self.limb_count + usize::from(self.iter().any(may_overflow))
    }

    pub fn contains(&self, state: &[u64]) -> bool {
        self.buckets[self.find_bucket(state)] != 0
    }

    /// Adds `count` to the count of `state`, which starts at 0.
    #[inline]
    pub fn add(&mut self, state: &[u64], count: &[u64]) {
        let (bucket, stride) = (self.find_bucket(state), self.word_count + self.limb_count);
        if let Some(position) = (self.buckets[bucket] as usize).checked_sub(1) {
            let sum = &mut self.records[position * stride + self.word_count..][..self.limb_count];
            let mut carry = false;
            for (index, limb) in sum.iter_mut().enumerate() {
                (*limb, carry) = limb.carrying_add(count.get(index).map_or(0, |&d| d), carry);
            }
            return;
        }
        self.len += 1;
        self.buckets[bucket] = self.len as u32;
        state.iter().for_each(|&word| self.records.push(word));
        count.iter().for_each(|&limb| self.records.push(limb));
        self.records.resize(self.len * stride, 0);
        if 2 * self.len > self.buckets.len() {
            self.grow_buckets();
        }
    }

    fn grow_buckets(&mut self) {
        self.buckets = vec![0; 2 * self.buckets.len()];
        for position in 0..self.len {
            let bucket = self.find_bucket(self.state(position));
            self.buckets[bucket] = position as u32 + 1;
        }
    }

    #[inline]
    fn state(&self, position: usize) -> &[u64] {
        &self.records[position * (self.word_count + self.limb_count)..][..self.word_count]
    }

    /// Returns the index of the bucket that holds `state`, or of the empty bucket for inserting it.
    #[inline]
    fn find_bucket(&self, state: &[u64]) -> usize {
        let mix_hash = |hash: u64| (hash ^ hash >> 32).wrapping_mul(MULTIPLIER);
        let hash = mix_hash(state.iter().fold(0, |hash, word| mix_hash(hash ^ word)));
        let mut bucket = (hash >> (64 - self.buckets.len().trailing_zeros())) as usize;
        while let Some(position) = (self.buckets[bucket] as usize).checked_sub(1)
            && !self.state(position).iter().zip(state).all(|(a, b)| a == b)
        {
            bucket = (bucket + 1) & (self.buckets.len() - 1);
        }
        bucket
    }
}

pub(super) fn to_biguint(limbs: &[u64]) -> BigUint {
    let bytes: Vec<_> = limbs.iter().flat_map(|d| d.to_le_bytes()).collect();
    BigUint::from_bytes_le(&bytes)
}
