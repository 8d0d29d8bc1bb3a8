//! Lists for two watched literals (Chaff), with a blocking literal in each watch (MiniSat 2.1).
//!
//! Core and non-core clauses have separate lists, as in gratgen. A watch becomes stale when its
//! clause is removed or added to the core, and is dropped lazily at its next visit, so neither
//! operation has to search a list.
//!
//! The core has a hot and a cold tier. Tiers are assigned per watch, not per clause: a visit moves
//! most watches anyway, so it inserts each into its clause's current tier at no extra cost.
//!
//! As in Kissat, all lists of a tier share one pool, which avoids an allocation per list. Block
//! sizes are powers of two. When a list outgrows its block, the block is put on a free list.
//! Garbage collection compacts all lists in literal order.

use crate::arena::{Arena, CORE, ClauseRef, INERT, REMOVED};
use crate::types::Literal;

#[derive(Clone, Copy)]
pub struct Watch {
    /// Another literal of the clause. While it is true, the clause need not be visited.
    pub blocker: Literal,
    pub clause: ClauseRef,
}

/// Selects one of a literal's watch lists. Propagation visits the tiers in declaration order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WatchTier {
    /// Core clauses that were hot when their watch was last visited.
    Hot,
    /// The rest of the core.
    Cold,
    NonCore,
}

impl WatchTier {
    /// The clause flags that make a watch in this tier stale.
    #[inline(always)]
    pub fn stale_flags(self) -> u32 {
        match self {
            Self::Hot | Self::Cold => REMOVED,
            Self::NonCore => REMOVED | CORE,
        }
    }
}

/// Fills the unused part of a block.
const UNUSED_WATCH: Watch = Watch {
    blocker: Literal::TRUE,
    clause: ClauseRef::NONE,
};
/// Every block is a multiple of this many watches.
const MIN_BLOCK_SIZE: usize = 2;

/// The watch list descriptors of one literal, within one cache line. Arrays are indexed by tier.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct WatchLists {
    /// Pool offsets, in units of `MIN_BLOCK_SIZE`.
    start: [u32; 3],
    pub length: [u32; 3],
    /// log₂ of the block's size, or 0 for no block.
    size_class: [u8; 3],
    /// The last check whose implication graph had the literal false, or 0.
    pub timestamp: u32,
}

impl WatchLists {
    /// The list's offset in its pool. Appending to other lists does not change it.
    #[inline(always)]
    pub fn start(&self, tier: WatchTier) -> usize {
        self.start[tier as usize] as usize * MIN_BLOCK_SIZE
    }

    #[inline(always)]
    pub fn len(&self, tier: WatchTier) -> usize {
        self.length[tier as usize] as usize
    }

    #[inline(always)]
    pub fn is_full(&self, tier: WatchTier) -> bool {
        (self.len(tier) | 1) >> self.size_class[tier as usize] != 0
    }
}

#[inline(always)]
fn compute_block_capacity(size_class: u8) -> usize {
    (1 << size_class) & !1
}

#[derive(Clone, Default)]
struct WatchPool {
    watches: Vec<Watch>,
    /// Free lists of block indices, indexed by size class.
    free_blocks: [Vec<u32>; 32],
}

#[derive(Clone, Default)]
pub struct Watches {
    /// Indexed by literal.
    lists: Vec<WatchLists>,
    /// Indexed by tier.
    pools: [WatchPool; 3],
}

impl Watches {
    /// Reserves 50% extra: proofs add variables, and an aligned vector cannot grow in place.
    pub fn reserve(&mut self, literal_count: usize) {
        self.lists.reserve(literal_count + literal_count / 2);
        self.grow_to(literal_count);
    }

    /// Rebuilds all watches from the first two literals of each clause; `arena` must contain no
    /// removed clause. A counting sort allocates each list's final block, avoiding repeated
    /// reallocation. Core watches start in the cold tier, which is valid at any trail level.
    pub fn rebuild(&mut self, arena: &Arena) {
        let iterate_watched_clauses = || {
            let clauses = arena
                .clauses()
                .filter(|&clause| !arena.has_flags(clause, INERT));
            clauses.filter_map(|clause| {
                let tier = if arena.has_flags(clause, CORE) {
                    WatchTier::Cold
                } else {
                    WatchTier::NonCore
                };
                Some((tier, clause, arena.literals(clause).first_chunk::<2>()?))
            })
        };
        self.lists
            .iter_mut()
            .for_each(|lists| lists.length = [0; 3]);
        for (tier, _, pair) in iterate_watched_clauses() {
            for literal in pair {
                self.lists[literal.index()].length[tier as usize] += 1;
            }
        }
        let mut ends = [0; 3];
        for lists in &mut self.lists {
            for (tier, end) in ends.iter_mut().enumerate() {
                // A long list gets one spare entry, or the next propagation would reallocate it.
                // Short lists get none: a circuit has very many, and most never change.
                let length = std::mem::take(&mut lists.length[tier]) as usize;
                lists.size_class[tier] = compute_size_class(length + usize::from(length >= 8));
                lists.start[tier] = to_block_index(*end);
                *end += compute_block_capacity(lists.size_class[tier]);
            }
        }
        for (pool, end) in self.pools.iter_mut().zip(ends) {
            pool.free_blocks = Default::default();
            pool.watches.resize(end, UNUSED_WATCH);
        }
        iterate_watched_clauses()
            .for_each(|(tier, clause, pair)| self.attach_clause(tier, clause, pair));
    }

    pub fn grow_to(&mut self, literal_count: usize) {
        self.lists.resize(literal_count, WatchLists::default());
    }

    pub fn memory_bytes(&self) -> usize {
        let pool_sizes = self.pools.iter().map(|pool| size_of_val(&pool.watches[..]));
        size_of_val(&self.lists[..]) + pool_sizes.sum::<usize>()
    }

    #[inline(always)]
    pub fn lists_mut(&mut self) -> &mut Vec<WatchLists> {
        &mut self.lists
    }

    #[inline(always)]
    pub fn pool_mut(&mut self, tier: WatchTier) -> &mut Vec<Watch> {
        &mut self.pools[tier as usize].watches
    }

    #[inline(always)]
    pub fn timestamp_mut(&mut self, literal: Literal) -> &mut u32 {
        &mut self.lists[literal.index()].timestamp
    }

    #[inline(always)]
    fn push(&mut self, tier: WatchTier, literal: Literal, watch: Watch) {
        if self.lists[literal.index()].is_full(tier) {
            self.grow_list(tier, literal);
        }
        let lists = &mut self.lists[literal.index()];
        self.pools[tier as usize].watches[lists.start(tier) + lists.len(tier)] = watch;
        lists.length[tier as usize] += 1;
    }

    /// Moves a list to a block of twice the size.
    #[inline(never)]
    pub fn grow_list(&mut self, tier: WatchTier, literal: Literal) {
        let (pool, lists) = (
            &mut self.pools[tier as usize],
            &mut self.lists[literal.index()],
        );
        let class = lists.size_class[tier as usize];
        let old_range = lists.start(tier)..lists.start(tier) + lists.len(tier);
        let start = pool.free_blocks[usize::from(class) + 1]
            .pop()
            .unwrap_or_else(|| {
                let start = pool.watches.len();
                pool.watches
                    .resize(start + compute_block_capacity(class + 1), UNUSED_WATCH);
                to_block_index(start)
            });
        if class > 0 {
            pool.watches
                .copy_within(old_range, start as usize * MIN_BLOCK_SIZE);
            pool.free_blocks[usize::from(class)].push(lists.start[tier as usize]);
        }
        lists.start[tier as usize] = start;
        lists.size_class[tier as usize] = class + 1;
    }

    /// Watches the first two literals of a clause.
    #[inline]
    pub fn attach_clause(&mut self, tier: WatchTier, clause: ClauseRef, literals: &[Literal]) {
        debug_assert_ne!(literals[0], literals[1]);
        for (watched_literal, blocker) in [(literals[0], literals[1]), (literals[1], literals[0])] {
            self.push(tier, watched_literal, Watch { blocker, clause });
        }
    }
}

/// log₂ of the minimum block size for `length` watches.
fn compute_size_class(length: usize) -> u8 {
    match length {
        0 => 0,
        _ => length.max(MIN_BLOCK_SIZE).next_power_of_two().ilog2() as u8,
    }
}

fn to_block_index(start: usize) -> u32 {
    u32::try_from(start / MIN_BLOCK_SIZE)
        .expect("a pool stays below 64 GiB, four times the arena's limit")
}
