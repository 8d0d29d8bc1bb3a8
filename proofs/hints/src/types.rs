//! Literals, clause ids, hints, and the argument and result types of the engine.

use std::ops::Not;

/// A literal as an index: twice its variable's number, plus one if it is negative.
/// Variable 0 is reserved for the constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal(u32);

impl Literal {
    /// The image of a literal that a witness makes true.
    pub const TRUE: Self = Self(0);
    /// The negation of [`TRUE`](Self::TRUE).
    pub const FALSE: Self = Self(1);

    /// The literal with this index.
    #[inline]
    pub const fn from_code(code: u32) -> Self {
        Self(code)
    }

    /// The inverse of [`from_code`](Self::from_code).
    #[inline]
    pub const fn code(self) -> u32 {
        self.0
    }

    /// The index into a per-literal table.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The index into a per-variable table.
    #[inline]
    pub fn variable(self) -> usize {
        self.index() / 2
    }
}

impl Not for Literal {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// A caller-assigned clause id, below 2^31. Memory use is linear in the maximum id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClauseId(pub(crate) u32);

const FLAG_BIT: u32 = 1 << 31;

impl ClauseId {
    /// The id with this index.
    ///
    /// # Errors
    /// If the index is 2^31 or more.
    #[inline]
    pub fn new(index: usize) -> Result<Self, CapacityError> {
        u32::try_from(index)
            .ok()
            .filter(|&id| id < FLAG_BIT)
            .map(Self)
            .ok_or(CapacityError)
    }

    /// The ids with the first `count` indices.
    pub fn first_ids(count: usize) -> impl DoubleEndedIterator<Item = Self> + Clone {
        (0..count.min(FLAG_BIT as usize) as u32).map(Self)
    }

    /// The index into a per-clause table.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The index as a `u32`.
    #[inline]
    pub fn to_u32(self) -> u32 {
        self.0
    }

    /// Packs the id into the low 31 bits and `flag` into the top bit.
    #[inline]
    pub fn pack(self, flag: bool) -> u32 {
        self.0 | (u32::from(flag) * FLAG_BIT)
    }

    /// The inverse of [`pack`](Self::pack).
    #[inline]
    pub fn unpack(word: u32) -> (Self, bool) {
        (Self(word & !FLAG_BIT), word >= FLAG_BIT)
    }

    /// The ids below this one, in descending order.
    pub(crate) fn predecessors(self) -> impl Iterator<Item = Self> {
        (0..self.0).rev().map(Self)
    }
}

/// An LRAT hint: a unit or falsified clause, or the start of a candidate clause's hint group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hint(u32);

impl Hint {
    /// A clause that becomes unit or false.
    #[inline]
    pub fn unit(id: ClauseId) -> Self {
        Self(id.pack(false))
    }

    /// Starts the hint group of a clause that the witness changes, such as a RAT candidate.
    #[inline]
    pub fn group_start(id: ClauseId) -> Self {
        Self(id.pack(true))
    }

    /// The id of the hinted clause.
    #[inline]
    pub fn id(self) -> ClauseId {
        ClauseId::unpack(self.0).0
    }

    /// Whether this hint starts the hint group of a candidate clause.
    #[inline]
    pub fn starts_group(self) -> bool {
        ClauseId::unpack(self.0).1
    }
}

/// A clause to justify.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lemma<'a> {
    /// The literals, without duplicates.
    pub clause: &'a [Literal],
    /// The literals that the witness makes true. If empty, each literal is tried as a RAT pivot.
    pub witness: &'a [Literal],
    /// The witness's substitution: each literal is followed by its image. A pair on the variable of
    /// the pivot, `witness[0]`, replaces the pivot's assignment.
    pub substitution: &'a [Literal],
}

impl<'a> Lemma<'a> {
    /// A lemma with no witness.
    #[inline]
    pub fn without_witness(clause: &'a [Literal]) -> Self {
        Self {
            clause,
            ..Self::default()
        }
    }

    /// The literals of `witness`, excluding the pivot if the substitution remaps it.
    pub fn assigned_literals(&self) -> &'a [Literal] {
        let mut sources = self.substitution.iter().step_by(2);
        match self.witness {
            [pivot, rest @ ..] if sources.any(|source| source.variable() == pivot.variable()) => {
                rest
            }
            literals => literals,
        }
    }
}

/// Selects the lemmas learned just before the current one, which are its likely antecedents.
#[derive(Clone, Copy, Debug)]
pub enum RecentLemmas {
    /// The lemmas whose ids immediately precede this id.
    Before(ClauseId),
    /// The most recently added lemmas, regardless of id.
    Latest,
}

/// Which clauses the redundancy check of a non-RUP lemma considers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RedundancyMode {
    /// No redundancy check: a non-RUP lemma is rejected.
    Disabled,
    /// The image of every live clause under the witness must be implied.
    AllClauses,
    /// Only clauses already used as hints are checked. In backward checking, the others can be
    /// deleted before this step, as in drat-trim.
    UsedClauses,
}

/// The hints and pivot of a lemma. Reuse one value across calls to avoid allocation.
#[derive(Clone, Debug, Default)]
pub struct Justification {
    /// The hints, in LRAT order.
    pub hints: Vec<Hint>,
    /// The pivot, or `None` if the lemma is RUP.
    pub pivot: Option<Literal>,
    /// The clauses that this engine used as hints for the first time.
    pub newly_used: Vec<ClauseId>,
}

/// The reason why a lemma could not be justified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JustificationError {
    /// The lemma is not RUP, and it is the empty clause or the redundancy check is disabled.
    NoConflict,
    /// The witness gives this literal two images.
    ContradictoryWitness(Literal),
    /// The image of this clause (or lemma) under the witness, or the first pivot, is not implied.
    ImageNotImplied(ClauseId),
}

/// The live clauses need more than 16 GiB, or an id would reach 2^31.
#[derive(Debug)]
pub struct CapacityError;
