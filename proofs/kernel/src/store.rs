//! The live clauses, found by id or by literal, in memory proportional to their size.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use crate::lemma::KernelError;
use crate::numbering::{Code, FALSE};

/// A clause's offset in the arena. A later clause has a larger handle. A handle is valid until
/// the next compaction, which any insertion may start unless the store is pinned.
pub type Handle = u32;

/// The null handle.
pub const NONE: Handle = u32::MAX;
/// The marker stored at `NEXT_OFFSET` in the header of a deleted clause.
const DELETED: Handle = u32::MAX - 1;

/// The unit of the arena. A clause is a header, then one or more chunks of literals. The last is
/// padded with the constant false, so a clause of up to four literals propagates with no branch.
pub type Chunk = [u32; CHUNK_LENGTH];
pub const CHUNK_LENGTH: usize = 4;
/// The arena limit (16 GiB), which keeps handles below `DELETED` and clause lengths within 32 bits.
const MAX_CHUNKS: usize = 1 << 30;

// Offsets of the words in a clause header.
const ID_LOW: usize = 0;
const ID_HIGH: usize = 1;
const NEXT_OFFSET: usize = 2;
const LENGTH_OFFSET: usize = 3;

pub struct Store {
    arena: Vec<Chunk>,
    /// A hash table of ids, chained through `NEXT_OFFSET`. Its length is a power of two.
    buckets: Vec<Handle>,
    /// The maximum id inserted so far.
    max_id: u64,
    live_clause_count: usize,
    deleted_chunks: usize,
    /// Occurrence lists, indexed by literal. Built lazily; they may contain deleted clauses.
    occurrences: Option<Vec<Vec<Handle>>>,
    /// The number of occurrence lists when they were last built or extended.
    code_count: usize,
    /// Prevents compaction, so that handles and the literals of deleted clauses stay valid.
    pub is_pinned: bool,
}

impl Default for Store {
    fn default() -> Self {
        Self {
            arena: Vec::new(),
            buckets: vec![NONE; 64],
            max_id: 0,
            live_clause_count: 0,
            deleted_chunks: 0,
            occurrences: None,
            code_count: 0,
            is_pinned: false,
        }
    }
}

/// The chunks that a clause of `length` literals occupies, including its header.
#[inline]
fn count_chunks(length: usize) -> usize {
    2 + length.saturating_sub(1) / CHUNK_LENGTH
}

#[inline]
fn get_id(header: &Chunk) -> u64 {
    u64::from(header[ID_HIGH]) << 32 | u64::from(header[ID_LOW])
}

/// Multiplies the id by about 1.118 (half the square root of 5). So consecutive ids get distinct
/// buckets in the same cache line, and ids in strides are spread by the fractional part.
#[inline]
fn find_bucket(id: u64, buckets: &[Handle]) -> usize {
    let offset = (u128::from(id) * 0x1e37_79b9_7f4a_7c15) >> 64;
    id.wrapping_add(offset as u64) as usize & (buckets.len() - 1)
}

impl Store {
    #[inline]
    pub fn literals(&self, clause: Handle) -> &[Code] {
        let start = clause as usize;
        &self.arena[start + 1..].as_flattened()[..self.arena[start][LENGTH_OFFSET] as usize]
    }

    /// Returns a lookup function for the propagation loop. It maps the id of a live clause with a
    /// handle below `handle_limit` to its first chunk, its length and the rest of the arena.
    #[inline]
    pub fn make_chunk_finder<'a>(
        &'a self,
        handle_limit: Handle,
    ) -> impl Fn(u64) -> Option<(&'a Chunk, u32, &'a [Chunk])> {
        let (arena, buckets) = (&self.arena[..], &self.buckets[..]);
        let handle_limit = (handle_limit as usize).min(arena.len().saturating_sub(1));
        assert!(!buckets.is_empty());
        move |id| {
            let mut start = buckets[find_bucket(id, buckets)] as usize;
            loop {
                if start < handle_limit && get_id(&arena[start]) == id {
                    return Some((
                        &arena[start + 1],
                        arena[start][LENGTH_OFFSET],
                        &arena[start + 2..],
                    ));
                }
                std::hint::cold_path();
                start = arena.get(start)?[NEXT_OFFSET] as usize;
            }
        }
    }

    #[inline]
    pub fn id(&self, clause: Handle) -> u64 {
        get_id(&self.arena[clause as usize])
    }

    /// The handle that the next clause will get, if no compaction comes first.
    #[inline]
    pub fn next_handle(&self) -> Handle {
        self.arena.len() as Handle
    }

    #[inline]
    fn next_in_bucket(&self, clause: Handle) -> Handle {
        self.arena[clause as usize][NEXT_OFFSET]
    }

    #[inline]
    pub fn contains(&self, id: u64) -> bool {
        id <= self.max_id && self.find(id).is_some()
    }

    #[inline]
    pub fn find(&self, id: u64) -> Option<Handle> {
        let mut clause = self.buckets[find_bucket(id, &self.buckets)];
        // `NONE` is beyond the arena, so the bounds check also ends the chain.
        while (clause as usize) < self.arena.len() {
            if self.id(clause) == id {
                return Some(clause);
            }
            std::hint::cold_path();
            clause = self.next_in_bucket(clause);
        }
        None
    }

    /// The clause with id `hint`, unless `hint` is negative or the handle is at least
    /// `handle_limit`.
    #[inline]
    pub fn find_hint(&self, hint: i64, handle_limit: Handle) -> Option<Handle> {
        self.find(hint.try_into().ok()?)
            .filter(|&clause| clause < handle_limit)
    }

    /// Inserts a clause under `id`, which must not be live.
    #[inline]
    pub fn insert(&mut self, id: u64, literals: &[Code]) -> Result<Handle, KernelError> {
        self.reorganise_if_needed();
        let clause = self.next_handle();
        if clause as usize + count_chunks(literals.len()) > MAX_CHUNKS {
            return Err(KernelError::TooLarge);
        }
        self.arena
            .push([id as u32, (id >> 32) as u32, NONE, literals.len() as u32]);
        let (full_chunks, rest) =
            literals.split_at(literals.len().saturating_sub(1) / CHUNK_LENGTH * CHUNK_LENGTH);
        self.arena.extend_from_slice(full_chunks.as_chunks().0);
        let get_padded = |index: usize| {
            let code = rest
                .get(index.min(rest.len().wrapping_sub(1)))
                .unwrap_or(&FALSE);
            std::hint::select_unpredictable(index < rest.len(), *code, FALSE)
        };
        self.arena.push(std::array::from_fn(get_padded));
        self.link_clause(clause);
        self.live_clause_count += 1;
        self.max_id = self.max_id.max(id);
        if let Some(lists) = &mut self.occurrences {
            add_occurrences(lists, clause, literals);
        }
        Ok(clause)
    }

    /// Removes the clause with this `id`, and returns its handle.
    #[inline]
    pub fn remove(&mut self, id: u64) -> Option<Handle> {
        let clause = self.find(id)?;
        let (bucket, successor) = (find_bucket(id, &self.buckets), self.next_in_bucket(clause));
        if self.buckets[bucket] == clause {
            self.buckets[bucket] = successor;
        } else {
            let mut predecessor = self.buckets[bucket];
            while self.next_in_bucket(predecessor) != clause {
                predecessor = self.next_in_bucket(predecessor);
            }
            self.arena[predecessor as usize][NEXT_OFFSET] = successor;
        }
        self.arena[clause as usize][NEXT_OFFSET] = DELETED;
        self.live_clause_count -= 1;
        self.deleted_chunks += self.chunk_count(clause as usize);
        Some(clause)
    }

    /// Undoes a removal. Since then, the store must have been pinned, and
    /// [`occurrences`](Self::occurrences) not called. No live clause may have the clause's id.
    pub fn restore(&mut self, clause: Handle) {
        self.link_clause(clause);
        self.live_clause_count += 1;
        self.deleted_chunks -= self.chunk_count(clause as usize);
    }

    /// The live clauses that contain the literal `code`.
    pub fn occurrences(&mut self, code: Code) -> &[Handle] {
        let lists = self
            .occurrences
            .take()
            .unwrap_or_else(|| self.build_occurrence_lists());
        self.code_count = lists.len();
        let Some(list) = self.occurrences.insert(lists).get_mut(code as usize) else {
            return &[];
        };
        list.retain(|&clause| self.arena[clause as usize][NEXT_OFFSET] != DELETED);
        list
    }

    /// Every live clause, oldest first.
    pub fn live_clauses(&self) -> impl Iterator<Item = Handle> {
        let to_handle = |clause: usize| (clause < self.arena.len()).then_some(clause as Handle);
        let find_successor =
            move |&clause: &Handle| to_handle(clause as usize + self.chunk_count(clause as usize));
        std::iter::successors(to_handle(0), find_successor)
            .filter(|&clause| self.next_in_bucket(clause) != DELETED)
    }

    /// Compacts an arena that is mostly deleted, and enlarges a table that is too full.
    #[inline]
    pub fn reorganise_if_needed(&mut self) {
        let is_mostly_deleted =
            2 * self.deleted_chunks > self.arena.len() + self.code_count / 4 + 16;
        let should_compact = is_mostly_deleted && !self.is_pinned;
        if should_compact || self.min_bucket_count() > self.buckets.len() {
            self.rebuild_table(should_compact);
        }
    }

    #[inline]
    fn chunk_count(&self, start: usize) -> usize {
        count_chunks(self.arena[start][LENGTH_OFFSET] as usize)
    }

    fn build_occurrence_lists(&self) -> Vec<Vec<Handle>> {
        let mut lists = Vec::new();
        for clause in self.live_clauses() {
            add_occurrences(&mut lists, clause, self.literals(clause));
        }
        lists
    }

    #[inline]
    fn link_clause(&mut self, clause: Handle) {
        let bucket = find_bucket(self.id(clause), &self.buckets);
        self.arena[clause as usize][NEXT_OFFSET] = self.buckets[bucket];
        self.buckets[bucket] = clause;
    }

    /// The minimum hash table size. A low load factor avoids mispredicted probes; the cap limits
    /// cache misses.
    #[inline]
    fn min_bucket_count(&self) -> usize {
        (8 * self.live_clause_count).min(self.live_clause_count + (1 << 18))
    }

    /// Sizes the table for the live clauses. With `compact`, also compacts the arena.
    #[cold]
    fn rebuild_table(&mut self, compact: bool) {
        self.buckets.clear();
        self.buckets
            .resize((self.min_bucket_count() + 64).next_power_of_two(), NONE);
        let (mut source_offset, mut target_offset) = (0, 0);
        while source_offset < self.arena.len() {
            let count = self.chunk_count(source_offset);
            if self.arena[source_offset][NEXT_OFFSET] != DELETED {
                if target_offset < source_offset {
                    self.arena
                        .copy_within(source_offset..source_offset + count, target_offset);
                }
                self.link_clause(target_offset as Handle);
                target_offset += count;
            } else if !compact {
                target_offset += count;
            }
            source_offset += count;
        }
        if compact {
            self.arena.truncate(target_offset);
            (self.deleted_chunks, self.occurrences) = (0, None);
        }
    }
}

fn add_occurrences(lists: &mut Vec<Vec<Handle>>, clause: Handle, literals: &[Code]) {
    for &code in literals {
        lists.resize_with(lists.len().max(code as usize + 1), Vec::new);
        lists[code as usize].push(clause);
    }
}

pub type IdMap<T> = HashMap<u64, T, BuildHasherDefault<IdHasher>>;

/// Multiplicative hashing (Knuth). The standard hash would take longer than most steps.
#[derive(Default)]
pub struct IdHasher(u64);

impl Hasher for IdHasher {
    fn finish(&self) -> u64 {
        self.0.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32)
    }

    fn write(&mut self, _: &[u8]) {
        unreachable!("ids are hashed by write_u64");
    }

    fn write_u64(&mut self, id: u64) {
        self.0 = id;
    }
}
