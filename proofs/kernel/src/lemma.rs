//! The kernel's input, result and error types.

/// A clause to add, with its justification. Literals are as in DIMACS.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lemma<'a> {
    /// The id by which later hints reference the lemma. The formula's clauses have ids 1, 2, ...
    pub id: u64,
    /// The lemma's literals.
    pub clause: &'a [i32],
    /// The literals that a PR or SR witness makes true.
    pub witness: &'a [i32],
    /// The rest of an SR witness: each literal is followed by its image. A pair on the variable of
    /// the pivot, `witness[0]`, replaces the pivot's assignment.
    pub substitution: &'a [i32],
    /// Clauses that become unit in turn once `clause` is false. If they end in no conflict,
    /// groups follow: the negated id of a clause that the witness changes, then its own hints.
    /// The group for the lemma's own image has the lemma's id.
    pub hints: &'a [i64],
}

/// The rule by which a lemma was accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RedundancyKind {
    /// The lemma is implied by the live clauses (RUP).
    Implied,
    /// The lemma is RAT on this pivot literal.
    Pivot(i32),
    /// The lemma is PR or SR under its witness.
    Witness,
}

/// Why a lemma was rejected. The live clauses are unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KernelError {
    /// A literal is `0` or `i32::MIN`.
    NotALiteral,
    /// The live clauses need more than 16 GiB.
    TooLarge,
    /// A live clause has this id already.
    IdInUse(u64),
    /// A hint names no live clause.
    UnknownHint(u64),
    /// This hint has two or more unassigned literals and no true one.
    HintNotUnit(u64),
    /// The hints yield no conflict, and the lemma is empty or is required to be RUP.
    NoConflict,
    /// The witness gives this variable two images, or leaves it without an image.
    ContradictoryWitness(u32),
    /// No hints show that the image of this clause, which may be the lemma, is implied.
    Uncovered(u64),
    /// A degree or a sum of weights exceeds 2^124.
    Overflow,
    /// Cutting-planes operations lack an operand, leave several, or have a factor below 1.
    InvalidOperations,
    /// This constraint does not imply the lemma by weakening and saturation.
    NotImplied(u64),
    /// This variable cannot be defined, since it is in use.
    NotFresh(u32),
    /// A premise has a variable that was not declared, or comes after a witness.
    InvalidPremise,
    /// A witness changes a variable of the objective, or of a constraint that is not a clause.
    WitnessChangesNonClause,
}
