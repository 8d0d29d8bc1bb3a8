//! Solver answers, and the reasons for an unknown result.

use std::fmt;

use toughnut_cnf::{Formula, Lit, Model};

use crate::ProofKind;

/// Maximum variable count for which a per-variable array is allocated regardless of sparsity.
pub(crate) const MAX_DENSE_VARIABLES: u32 = 10_000_000;

/// A solver's unverified answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// The formula is satisfiable; holds a model.
    Sat(Model),
    /// Unsatisfiable, with the kind of proof that was written to [`Task::proof`](crate::Task::proof), if any was.
    Unsat(Option<ProofKind>),
    /// The solver gave no usable answer; holds the reason.
    Unknown(UnknownReason),
}

impl Answer {
    /// Makes a model assign exactly the declared variables, since many solvers omit unused ones. A
    /// model that does not satisfy the formula is unchanged, so a check reports the same violation.
    pub fn complete_model(&mut self, formula: &Formula) {
        if let Self::Sat(model) = self
            && formula.clauses().all(|clause| model.satisfies(clause))
            && formula.xors().all(|row| model.satisfies_xor(row))
            && !is_sparse(formula)
        {
            *model = build_total_model(formula, model.literals());
        }
    }
}

/// Assigns false to omitted variables, and drops undeclared ones. Above [`MAX_DENSE_VARIABLES`]
/// declared variables, those after the highest used one stay unassigned.
pub(crate) fn build_total_model(formula: &Formula, literals: &[Lit]) -> Model {
    let variable_count = match formula.num_variables() {
        declared @ ..=MAX_DENSE_VARIABLES => declared,
        _ => max_used_variable(formula),
    };
    let mut values = vec![false; variable_count as usize];
    for &literal in literals.iter().filter(|&&literal| literal > 0) {
        if let Some(value) = values.get_mut(literal as usize - 1) {
            *value = true;
        }
    }
    Model::from_values(values)
}

pub(crate) fn max_used_variable(formula: &Formula) -> u32 {
    let literals = formula.clauses().chain(formula.xors()).flatten();
    literals
        .map(|literal| literal.unsigned_abs())
        .max()
        .unwrap_or(0)
}

/// Whether an array with an entry for each variable would be far larger than the formula.
pub(crate) fn is_sparse(formula: &Formula) -> bool {
    const MAX_VARIABLES_PER_LITERAL: u64 = 8;
    let max_variable = max_used_variable(formula);
    max_variable > MAX_DENSE_VARIABLES
        && u64::from(max_variable) > MAX_VARIABLES_PER_LITERAL * formula.size().literals
}

/// The reason for an unknown answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UnknownReason {
    /// The solver stopped without an answer; holds the reason.
    GaveUp(String),
    /// The solver reached the time limit.
    Timeout,
    /// The solver reached the memory limit.
    Memout,
    /// The solver was interrupted, for example by Ctrl-C.
    Interrupted,
    /// The solver crashed or violated the output format; holds the details.
    Crash(String),
    /// The solver reported SAT without a model.
    NoModel,
    /// The solver reported SAT with an invalid model; holds the error.
    BadModel(String),
    /// The solver reported SAT with an unparsable model; holds the parse error.
    UnreadableModel(String),
}

impl fmt::Display for UnknownReason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::GaveUp(reason) => out.write_str(reason),
            Self::Timeout => out.write_str("the time limit was reached"),
            Self::Memout => out.write_str("the memory limit was reached"),
            Self::Interrupted => out.write_str("interrupted"),
            Self::Crash(message) => write!(out, "the solver crashed: {message}"),
            Self::NoModel => out.write_str("the solver says satisfiable and gives no model"),
            Self::BadModel(error) => write!(out, "the solver's model is wrong: {error}"),
            Self::UnreadableModel(reason) => {
                write!(out, "the solver's model cannot be read: {reason}")
            }
        }
    }
}
