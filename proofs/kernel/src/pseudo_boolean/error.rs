//! The errors of the rules.

use crate::lemma::KernelError;

/// Identifies a goal of a subproof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GoalId {
    /// The goal that VeriPB calls `#n`. They count from 1.
    Numbered(usize),
    /// The image of the constraint with this id under the witness.
    Constraint(u64),
    /// The contradiction that a proof by contradiction needs.
    Contradiction,
}

/// Why a step was rejected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleError {
    /// An error in a cutting-planes operation, such as overflow or an invalid literal.
    Arithmetic(KernelError),
    /// No live constraint has this id.
    NotLive(u64),
    /// This constraint is derived, and the step may use only the core.
    NotInCore(u64),
    /// This constraint does not imply the conclusion syntactically.
    NotImplied(u64),
    /// Unit propagation reaches no conflict.
    NoConflict,
    /// The subproof ends with this goal unproved.
    UnprovedGoal(GoalId),
    /// The step violates this precondition of its rule.
    Precondition(&'static str),
}

impl From<KernelError> for RuleError {
    fn from(error: KernelError) -> Self {
        Self::Arithmetic(error)
    }
}

/// The result of a step.
pub type RuleResult<T = ()> = Result<T, RuleError>;

pub(super) fn require(condition: bool, precondition: &'static str) -> RuleResult {
    let error = RuleError::Precondition(precondition);
    condition.then_some(()).ok_or(error)
}
