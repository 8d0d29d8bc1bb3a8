//! Seeded random numbers that are identical in every release and on every platform.
//!
//! Only ChaCha's output comes from a library. `rand` is free to change how it turns that output
//! into ranges and permutations, which would change published benchmarks.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// A reproducible pseudorandom number generator.
#[derive(Debug, Clone)]
pub struct Random(ChaCha8Rng);

impl Random {
    /// Seeds a generator. Each `stream_name` (its first 24 bytes) selects an independent stream.
    pub fn new(seed: u64, stream_name: &str) -> Self {
        let mut key = [0; 32];
        let bytes = seed.to_le_bytes().into_iter().chain(stream_name.bytes());
        key.iter_mut()
            .zip(bytes)
            .for_each(|(key_byte, byte)| *key_byte = byte);
        Self(ChaCha8Rng::from_seed(key))
    }

    /// A number in `0..bound`, or 0 when that is empty. The bias is below `bound / 2^64`.
    pub fn next_below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    /// Moves a random sample of `count` items, in random order, to the front.
    pub fn partial_shuffle<T>(&mut self, items: &mut [T], count: usize) {
        for index in 0..count.min(items.len()) {
            items.swap(index, index + self.next_below(items.len() - index));
        }
    }

    /// Permutes the items.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        self.partial_shuffle(items, items.len());
    }
}
