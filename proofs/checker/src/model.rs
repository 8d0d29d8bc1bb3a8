//! Checks a model against the clauses, then against the puzzle's own definition.

use std::fmt;

use toughnut_cnf::{Formula, Lit, Model, format_clause};
use toughnut_families::InvalidAnswer;
use toughnut_files::Instance;
use toughnut_puzzles::Solution;

/// A constraint that a model does not satisfy.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation {
    /// Whether the constraint is an XOR row rather than a clause.
    pub is_xor: bool,
    /// The zero-based index among the formula's clauses, or among its XOR rows.
    pub index: usize,
    /// The constraint's literals.
    pub literals: Vec<Lit>,
    /// A variable of the constraint that the model leaves unassigned, if any.
    pub unassigned: Option<u32>,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = self.index + 1;
        if self.is_xor {
            let literals: Vec<_> = self.literals.iter().take(100).map(Lit::to_string).collect();
            write!(
                f,
                "the model does not satisfy XOR row {number}, `x{} 0`",
                literals.join(" ")
            )?;
        } else {
            write!(
                f,
                "the model does not satisfy clause {number}, {}",
                format_clause(&self.literals)
            )?;
        }
        self.unassigned.map_or(Ok(()), |variable| {
            write!(f, "; variable {variable} has no value")
        })
    }
}

impl std::error::Error for Violation {}

/// The error for a model that fails verification.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WrongModel {
    /// The model violates a clause or XOR row, but any solution decoded from it is valid.
    #[error(transparent)]
    Constraint(Violation),
    /// The model violates a clause, and also a puzzle rule or a user-defined constraint.
    #[error("{1} ({0})")]
    Puzzle(Violation, InvalidAnswer),
    /// The model satisfies the clauses but violates a rule or constraint that they encode.
    #[error("{0}, although the model satisfies every clause; this is a bug in the encoder")]
    Encoder(InvalidAnswer),
}

/// Checks that `model` satisfies every clause and XOR row under all values of its unassigned
/// variables.
///
/// # Errors
/// The first constraint that `model` does not satisfy.
pub fn check_constraints(formula: &Formula, model: &Model) -> Result<(), Violation> {
    let build_violation = |is_xor, (index, literals): (usize, &[Lit])| {
        let unassigned = literals
            .iter()
            .find(|&&literal| model.value(literal).is_none());
        Violation {
            is_xor,
            index,
            literals: literals.to_vec(),
            unassigned: unassigned.map(|literal| literal.unsigned_abs()),
        }
    };
    if let Some(clause) = formula
        .clauses()
        .enumerate()
        .find(|(_, clause)| !model.satisfies(clause))
    {
        return Err(build_violation(false, clause));
    }
    let row = formula
        .xors()
        .enumerate()
        .find(|(_, row)| !model.satisfies_xor(row));
    row.map_or(Ok(()), |row| Err(build_violation(true, row)))
}

/// Checks a model against the constraints. Then checks it against the definition of the
/// puzzle or the constraints that they encode, and returns a puzzle's solution.
///
/// # Errors
/// The violated constraint, reported as a puzzle rule where possible.
pub fn check_model(instance: &Instance, model: &Model) -> Result<Option<Solution>, WrongModel> {
    let constraints = check_constraints(&instance.formula, model);
    let Some(encoding) = &instance.encoding else {
        return constraints.map(|()| None).map_err(WrongModel::Constraint);
    };
    match (
        constraints,
        encoding.verify_values(&encoding.project_model(model)),
    ) {
        (Ok(()), Ok(decoded)) => Ok(decoded.solution),
        (Ok(()), Err(error)) => Err(WrongModel::Encoder(error)),
        (Err(violation), Ok(_)) => Err(WrongModel::Constraint(violation)),
        (Err(violation), Err(error)) => Err(WrongModel::Puzzle(violation, error)),
    }
}
