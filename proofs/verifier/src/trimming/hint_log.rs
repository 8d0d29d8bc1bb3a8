use toughnut_hints::{ClauseId, Hint, Literal};

/// The id of the last lemma whose hints refer to a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LastUse(pub u32);

impl LastUse {
    /// Marks an unused clause. 0 is free as a sentinel, since a lemma with id 0 has no hints.
    pub const NEVER: Self = Self(0);
    /// Marks the empty clause, which is never deleted.
    pub const FOREVER: Self = Self(u32::MAX);

    #[inline]
    pub fn from_lemma(lemma: ClauseId) -> Self {
        Self(lemma.index() as u32)
    }
}

/// A lemma with its hints, and its pivot unless it is RUP.
#[derive(Clone, Copy)]
pub struct HintedLemma<'a> {
    pub id: ClauseId,
    pub pivot: Option<Literal>,
    pub hints: &'a [Hint],
}

struct HintLogEntry {
    id: ClauseId,
    /// [`Literal::TRUE`] encodes no pivot, which keeps the entry at 16 bytes.
    pivot: Literal,
    hints_end: usize,
}

/// An append-only log of lemma ids with their pivots and hints.
#[derive(Default)]
pub struct HintLog {
    hints: Vec<Hint>,
    entries: Vec<HintLogEntry>,
}

impl HintLog {
    #[inline]
    pub fn push(&mut self, id: ClauseId, pivot: Option<Literal>, hints: &[Hint]) {
        self.hints.extend_from_slice(hints);
        self.entries.push(HintLogEntry {
            id,
            pivot: pivot.unwrap_or(Literal::TRUE),
            hints_end: self.hints.len(),
        });
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> HintedLemma<'_> {
        let start = index
            .checked_sub(1)
            .map_or(0, |previous_index| self.entries[previous_index].hints_end);
        let HintLogEntry {
            id,
            pivot,
            hints_end,
        } = self.entries[index];
        HintedLemma {
            id,
            pivot: (pivot != Literal::TRUE).then_some(pivot),
            hints: &self.hints[start..hints_end],
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = HintedLemma<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }
}
