//! The clause arena, as in MiniSat: all clauses are contiguous in one vector, each a header
//! followed by its literals. The first two literals are the watched ones.
//!
//! Only this module constructs a [`ClauseRef`], and each one points to a valid clause header.
//! [`Arena::compact`] invalidates all of them, so its caller must update those that it holds.

use crate::types::{CapacityError, ClauseId, Literal};

/// The offset of a clause's header in the arena.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClauseRef(u32);

impl ClauseRef {
    /// No clause: the reason of an assumption.
    pub const NONE: Self = Self(u32::MAX);

    #[inline]
    pub fn offset(self) -> usize {
        self.0 as usize
    }
}

/// An arena word. Headers and literals share one vector, so both have the type `Literal`.
pub type Word = Literal;

// Offsets of the header words.
const ID_OFFSET: usize = 0;
/// The high 16 bits are the check count when the clause was last marked hot. The bits of
/// [`SEARCH_POSITION_MASK`] hold the index at which the last search for a replacement watch ended.
pub const STATE_OFFSET: usize = 1;
/// The low `FLAG_BITS` bits of this word hold the flags, and the high bits the clause length.
pub const FLAGS_OFFSET: usize = 2;
pub const LENGTH_OFFSET: usize = 2;
pub const HEADER_WORDS: usize = 3;

pub const SEARCH_POSITION_MASK: u32 = 0xffff;

pub const REMOVED: u32 = 1;
/// Flag: the clause is watched in the hot and cold lists, and its non-core watches are stale.
pub const CORE: u32 = 2;
/// Flag: the clause has been used as a hint.
pub const USED: u32 = 4;
/// Unwatched: the clause is only a candidate in redundancy checks.
pub const INERT: u32 = 8;
pub const FLAG_BITS: u32 = 4;

/// A core clause is *hot* for this many checks after its use as a hint.
pub const HOT_CHECK_COUNT: u16 = 1024;

/// Whether the clause with header word `state` is hot. `check_count` wraps around, so a cold clause
/// is occasionally classified as hot, which affects only performance.
#[inline(always)]
pub fn is_hot(state: Word, check_count: u16) -> bool {
    check_count.wrapping_sub((state.code() >> 16) as u16) < HOT_CHECK_COUNT
}

#[derive(Clone, Default)]
pub struct Arena {
    words: Vec<Word>,
    clauses_by_id: Vec<ClauseRef>,
    live_binaries: LiveBinaries,
    garbage_words: usize,
    /// The wrapping counter that [`is_hot`] compares against.
    pub check_count: u16,
    /// Occurrence lists, indexed by literal. Built lazily; they may contain removed clauses.
    occurrences: Option<Vec<Vec<ClauseRef>>>,
}

/// A bitmap of the arena offsets of live binary clauses, with one bit per four words. The watch
/// supplies both literals of such a clause, so propagation avoids a cache miss in the arena.
#[derive(Clone, Default)]
pub struct LiveBinaries(Vec<u64>);

impl LiveBinaries {
    /// Returns the word index and bit index for `clause`, which must have at least two literals. It
    /// then spans more than four words, so its bit is unique.
    #[inline(always)]
    pub fn locate_bit(clause: ClauseRef) -> (usize, usize) {
        let bit_index = clause.offset() / 4;
        (bit_index / 64, bit_index % 64)
    }

    #[inline]
    fn toggle_if_binary(&mut self, clause: ClauseRef, length: usize) {
        let (word, bit) = Self::locate_bit(clause);
        if self.0.len() <= word {
            self.0.resize(word + 1, 0);
        }
        self.0[word] ^= u64::from(length == 2) << bit;
    }
}

impl Arena {
    #[inline]
    pub fn insert(
        &mut self,
        id: ClauseId,
        literals: &[Literal],
        flags: u32,
    ) -> Result<ClauseRef, CapacityError> {
        debug_assert!(self.find(id).is_none() && flags < 1 << FLAG_BITS);
        let is_too_long = literals.len() >= 1 << (32 - FLAG_BITS);
        if is_too_long
            || self.words.len() + HEADER_WORDS + literals.len() >= ClauseRef::NONE.offset()
        {
            return Err(CapacityError);
        }
        let clause = ClauseRef(self.words.len() as u32);
        let header = [id.0, 2, (literals.len() as u32) << FLAG_BITS | flags];
        self.words.extend(header.map(Word::from_code));
        self.words.extend_from_slice(literals);
        if id.index() >= self.clauses_by_id.len() {
            self.clauses_by_id.resize(id.index() + 1, ClauseRef::NONE);
        }
        self.clauses_by_id[id.index()] = clause;
        self.live_binaries.toggle_if_binary(clause, literals.len());
        if let Some(lists) = &mut self.occurrences {
            add_occurrences(lists, literals, clause);
        }
        Ok(clause)
    }

    /// Marks `clause` as removed. It stays readable until the next compaction.
    #[inline]
    pub fn remove(&mut self, clause: ClauseRef) {
        let id = self.id(clause);
        debug_assert_eq!(self.find(id), Some(clause));
        self.clauses_by_id[id.index()] = ClauseRef::NONE;
        self.set_flags(clause, REMOVED);
        let length = self.literals(clause).len();
        self.live_binaries.toggle_if_binary(clause, length);
        self.garbage_words += HEADER_WORDS + length;
    }

    /// Moves a clause to the end of the arena, which makes all its watches stale.
    pub fn reinsert(&mut self, clause: ClauseRef) -> Result<ClauseRef, CapacityError> {
        let flags = self.flags(clause) & (CORE | USED | INERT);
        let literals = self.literals(clause).to_vec();
        self.remove(clause);
        self.insert(self.id(clause), &literals, flags)
    }

    #[inline]
    pub fn find(&self, id: ClauseId) -> Option<ClauseRef> {
        let clause = *self.clauses_by_id.get(id.index())?;
        (clause != ClauseRef::NONE).then_some(clause)
    }

    #[inline]
    pub fn id(&self, clause: ClauseRef) -> ClauseId {
        ClauseId(self.words[clause.offset() + ID_OFFSET].code())
    }

    #[inline]
    fn flags(&self, clause: ClauseRef) -> u32 {
        self.words[clause.offset() + FLAGS_OFFSET].code()
    }

    /// Whether the clause has any of these flags.
    #[inline]
    pub fn has_flags(&self, clause: ClauseRef, flags: u32) -> bool {
        self.flags(clause) & flags != 0
    }

    #[inline]
    pub fn set_flags(&mut self, clause: ClauseRef, flags: u32) {
        self.words[clause.offset() + FLAGS_OFFSET] = Word::from_code(self.flags(clause) | flags);
    }

    /// Makes a clause [hot](is_hot).
    #[inline]
    pub fn mark_hot(&mut self, clause: ClauseRef) {
        let state = &mut self.words[clause.offset() + STATE_OFFSET];
        *state = Word::from_code(
            state.code() & SEARCH_POSITION_MASK | u32::from(self.check_count) << 16,
        );
    }

    #[inline]
    pub fn literals(&self, clause: ClauseRef) -> &[Literal] {
        read_literals(&self.words, clause)
    }

    /// The clause's literals, for reordering only. All watches of `clause` must be stale.
    #[inline]
    pub fn literals_mut(&mut self, clause: ClauseRef) -> &mut [Literal] {
        let length = read_length(&self.words, clause.offset());
        &mut self.words[clause.offset() + HEADER_WORDS..][..length]
    }

    /// The arena words and the live-binary bitmap, for direct access during propagation.
    #[inline]
    pub fn tables_mut(&mut self) -> (&mut [Word], &[u64]) {
        (&mut self.words, &self.live_binaries.0)
    }

    /// All clauses, including removed ones.
    #[inline]
    pub fn clauses(&self) -> impl Iterator<Item = ClauseRef> {
        iterate_clauses(&self.words)
    }

    pub fn memory_bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.clauses_by_id[..])
    }

    pub fn shrink_to_fit(&mut self) {
        self.words.shrink_to_fit();
    }

    pub fn garbage_words(&self) -> usize {
        self.garbage_words
    }

    pub fn live_words(&self) -> usize {
        self.words.len() - self.garbage_words
    }

    /// The live clauses that contain a literal, oldest first.
    pub fn occurrences(&mut self, literal: Literal) -> &[ClauseRef] {
        let (words, Some(list)) = self.get_occurrence_list(literal) else {
            return &[];
        };
        list.retain(|clause| words[clause.offset() + FLAGS_OFFSET].code() & REMOVED == 0);
        list
    }

    /// The newest live, non-inert clause that contains `literal` and satisfies `predicate`. The
    /// search stops at the first match, so repeated searches need not traverse a long list.
    pub fn find_occurrence(
        &mut self,
        literal: Literal,
        predicate: impl Fn(&[Literal]) -> bool,
    ) -> Option<ClauseRef> {
        let (words, list) = self.get_occurrence_list(literal);
        let list = list?;
        let read_flags = |clause: ClauseRef| words[clause.offset() + FLAGS_OFFSET].code();
        while list
            .pop_if(|clause| read_flags(*clause) & REMOVED != 0)
            .is_some()
        {}
        let is_match = |&clause: &ClauseRef| {
            read_flags(clause) & (REMOVED | INERT) == 0 && predicate(read_literals(words, clause))
        };
        list.iter().rev().copied().find(is_match)
    }

    fn get_occurrence_list(&mut self, literal: Literal) -> (&[Word], Option<&mut Vec<ClauseRef>>) {
        let words = &self.words[..];
        let lists = self.occurrences.get_or_insert_with(|| {
            let mut lists = Vec::new();
            for clause in iterate_clauses(words) {
                if words[clause.offset() + FLAGS_OFFSET].code() & REMOVED == 0 {
                    add_occurrences(&mut lists, read_literals(words, clause), clause);
                }
            }
            lists
        });
        (words, lists.get_mut(literal.index()))
    }

    /// Sliding compaction, which needs no second arena.
    pub fn compact(&mut self) {
        let (mut source_offset, mut target_offset) = (0, 0);
        self.live_binaries.0.clear();
        while source_offset < self.words.len() {
            let (length, clause) = (
                read_length(&self.words, source_offset),
                ClauseRef(target_offset as u32),
            );
            if self.words[source_offset + FLAGS_OFFSET].code() & REMOVED == 0 {
                if target_offset != source_offset {
                    self.clauses_by_id[self.words[source_offset + ID_OFFSET].index()] = clause;
                    self.words.copy_within(
                        source_offset..source_offset + HEADER_WORDS + length,
                        target_offset,
                    );
                }
                self.live_binaries.toggle_if_binary(clause, length);
                target_offset += HEADER_WORDS + length;
            }
            source_offset += HEADER_WORDS + length;
        }
        debug_assert_eq!(target_offset, self.live_words());
        self.words.truncate(target_offset);
        self.garbage_words = 0;
        self.occurrences = None;
    }
}

#[inline]
fn read_length(words: &[Word], start: usize) -> usize {
    words[start + LENGTH_OFFSET].index() >> FLAG_BITS
}

#[inline]
fn read_literals(words: &[Word], clause: ClauseRef) -> &[Literal] {
    let start = clause.offset() + HEADER_WORDS;
    &words[start..start + read_length(words, clause.offset())]
}

#[inline]
fn iterate_clauses(words: &[Word]) -> impl Iterator<Item = ClauseRef> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let clause = ClauseRef(start as u32);
        start += HEADER_WORDS + (words.get(start + LENGTH_OFFSET)?.index() >> FLAG_BITS);
        Some(clause)
    })
}

fn add_occurrences(lists: &mut Vec<Vec<ClauseRef>>, literals: &[Literal], clause: ClauseRef) {
    for &literal in literals {
        if literal.index() >= lists.len() {
            lists.resize_with(literal.index() + 1, Vec::new);
        }
        lists[literal.index()].push(clause);
    }
}
