//! The result of auditing a CNF.

use serde::Serialize;
use toughnut_cnf::Lit;

/// Whether a CNF encodes a problem's constraints.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct CnfAudit {
    /// The problem's spec.
    pub instance: String,
    /// Whether every check passed. `None` if none failed but one was undecided.
    pub correct: Option<bool>,
    /// Whether every check passed without sampling.
    pub proved: bool,
    /// The first failure.
    pub counterexample: Option<CnfCounterexample>,
    /// The first constraint or clause that was undecided.
    pub first_undecided: Option<String>,
    /// The checks that each constraint is enforced by its own clauses.
    pub constraints: CheckCounts,
    /// The checks that each group of clauses follows from one constraint.
    pub groups: CheckCounts,
}

/// The number of checks with each result. The audit stops at the first failure.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct CheckCounts {
    /// The number of checks that passed for every assignment.
    pub proved: usize,
    /// The number of checks that passed for a sample of the assignments.
    pub sampled: usize,
    /// The number of inconclusive checks.
    pub undecided: usize,
}

/// An assignment on which constraints and their clauses disagree.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct CnfCounterexample {
    /// The constraint, with its line or number. `None` if none covers the clauses' variables.
    pub constraint: Option<String>,
    /// True if `clauses` exclude a valid assignment, and false if an invalid one is accepted.
    pub holds: bool,
    /// The CNF's original clauses that exclude `assignment`.
    pub clauses: Vec<Vec<Lit>>,
    /// A partial assignment, in the CNF's variables.
    pub assignment: Vec<Lit>,
    /// The problem's name for each literal of `assignment`, after `not` if its variable is false.
    pub names: Vec<String>,
}

/// Why a CNF cannot be audited.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CnfAuditError {
    /// A line of the map is invalid.
    #[error("line {0} of the map: {1}")]
    MapLine(usize, String),
    /// The map omits this variable.
    #[error("the map has no line for `{0}`")]
    Unmapped(String),
    /// The spec's constraints have variables that no map can name.
    #[error(
        "`{0}` adds symmetry-breaking clauses, which are not constraints of the problem; omit symmetry="
    )]
    SymmetryBreaking(String),
    /// The CNF's XORs cannot be expanded.
    #[error(transparent)]
    Expansion(#[from] toughnut_cnf::TooManyVariables),
    /// The solver failed.
    #[error(transparent)]
    Solver(#[from] toughnut_backends::Error),
    /// The stop callback returned true.
    #[error("interrupted")]
    Interrupted,
}
