//! Verdicts of a proof check, and reasons for rejecting a step.

use std::fmt;

use toughnut_cnf::{Lit, Location, format_clause};

use crate::xor_reason::{XorReason, quote_xor};

/// Whether a proof refutes a formula.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The proof refutes the formula.
    Verified,
    /// A step is invalid.
    Rejected(Box<Rejection>),
    /// The proof ends before reaching a refutation.
    Unfinished,
    /// The timeout expired before the check finished.
    TimedOut,
    /// Every step is valid, but no conflict is derived, so the formula may be satisfiable. Only
    /// with [`Options::derivation`](crate::Options::derivation).
    Derivation,
    /// The proof refutes the clauses, but deriving them from the constraints that they encode
    /// failed. Holds the cause.
    NotDerived(String),
    /// A VeriPB proof shows that there is a solution. The problem is not refuted.
    Satisfiable,
    /// A VeriPB proof shows bounds on the objective. The problem is not refuted.
    Bounds {
        /// The proven bound on the objective: a lower bound, or an upper bound if `is_maximum`.
        bound: i128,
        /// The objective value of the solution in the proof, if any.
        cost: Option<i128>,
        /// Whether the objective is maximised.
        is_maximum: bool,
    },
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Verified => f.write_str("the proof refutes the formula"),
            Self::Rejected(rejection) => rejection.fmt(f),
            Self::Unfinished => {
                f.write_str("the proof ends without deriving a conflict or the empty clause")
            }
            &Self::Bounds {
                bound,
                cost,
                is_maximum,
            } => {
                let (optimum, comparative) =
                    [("minimum", "less"), ("maximum", "more")][usize::from(is_maximum)];
                match cost {
                    Some(cost) if cost == bound => write!(f, "the {optimum} is {cost}"),
                    Some(cost) => {
                        write!(
                            f,
                            "the bounds have a gap: a solution costs {cost}, and none {comparative} than {bound}"
                        )
                    }
                    None => write!(
                        f,
                        "the bounds have a gap: no solution costs {comparative} than {bound}, and the proof gives no solution"
                    ),
                }
            }
            Self::NotDerived(cause) => write!(
                f,
                "the proof refutes the clauses, but their derivation from the constraints is invalid (encoder bug): {cause}"
            ),
            Self::Satisfiable => f.write_str("the proof shows that there is a solution"),
            Self::TimedOut => f.write_str("the check timed out"),
            Self::Derivation => {
                f.write_str("every step is valid, but the proof is not a refutation")
            }
        }
    }
}

/// An invalid proof step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rejection {
    /// The 1-based step number, counting additions and deletions.
    pub step: u64,
    /// The line or byte offset at which the step starts.
    pub location: Location,
    /// The literals of the clause or XOR that the step adds.
    pub clause: Vec<Lit>,
    /// Why the step is invalid.
    pub reason: RejectionReason,
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            step,
            location,
            clause,
            reason,
        } = self;
        if let RejectionReason::InvalidStatement(cause) = reason {
            return write!(f, "statement {step} ({location}) fails: {cause}");
        }
        let constraint = match reason {
            RejectionReason::Xor {
                adds_clause: false, ..
            } => quote_xor(clause),
            _ => format_clause(clause),
        };
        write!(
            f,
            "step {step} ({location}) adds {constraint}, but {reason}"
        )
    }
}

/// Why a proof step is invalid.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RejectionReason {
    /// The step adds the empty clause, but unit propagation reaches no conflict.
    NoConflict,
    /// The lemma is neither RUP nor RAT on any literal.
    NotRat {
        /// The first pivot tried.
        pivot: Lit,
        /// A clause with the pivot's negation whose resolvent does not follow.
        candidate_clause: Vec<Lit>,
    },
    /// The lemma is not RUP, and its witness does not establish redundancy.
    InvalidWitness {
        /// A clause that does not follow once the witness is applied to it.
        candidate_clause: Vec<Lit>,
    },
    /// The witness maps this variable to two different images.
    ContradictoryWitness(u32),
    /// The lemma's id is already used by a live clause.
    IdInUse(u64),
    /// A hint does not refer to a live clause.
    UnknownHint(u64),
    /// A hint's clause is not unit, falsified or satisfied when it is processed.
    HintNotUnit {
        /// The hint's clause id.
        id: u64,
        /// The literals of that clause.
        clause: Vec<Lit>,
    },
    /// The lemma is not RUP, and only RUP is allowed.
    NotRup,
    /// A FRAT proof declares an original clause that is not in the formula.
    NotInFormula,
    /// A VeriPB statement is invalid; holds the cause. The rejection's `clause` is empty.
    InvalidStatement(String),
    /// An XOR step of XLRUP fails.
    Xor {
        /// Whether the step adds a clause, and not an XOR.
        adds_clause: bool,
        /// The reason for rejecting the XOR step.
        reason: XorReason,
    },
}

impl fmt::Display for RejectionReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoConflict => f.write_str("unit propagation reaches no conflict"),
            Self::InvalidStatement(cause) => f.write_str(cause),
            Self::Xor { reason, .. } => reason.fmt(f),
            Self::NotRup => f.write_str("it is not RUP"),
            Self::NotInFormula => {
                f.write_str("it is declared as an original clause and is not in the formula")
            }
            Self::NotRat {
                pivot,
                candidate_clause,
            } => write!(
                f,
                "it is neither RUP nor RAT: on the pivot {pivot}, its resolvent with {} is not shown to follow",
                format_clause(candidate_clause)
            ),
            Self::InvalidWitness { candidate_clause } => {
                write!(
                    f,
                    "it is not RUP, and under its witness {} is not shown to follow",
                    format_clause(candidate_clause)
                )
            }
            Self::ContradictoryWitness(variable) => {
                write!(f, "its witness contradicts itself on variable {variable}")
            }
            Self::IdInUse(id) => write!(f, "its id {id} belongs to a live clause"),
            Self::UnknownHint(id) => write!(f, "its hint {id} is not the id of a live clause"),
            Self::HintNotUnit { id, clause } => {
                write!(
                    f,
                    "its hint {id}, {}, has more than one unassigned literal",
                    format_clause(clause)
                )
            }
        }
    }
}
