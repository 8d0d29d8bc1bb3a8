//! `random:` specs, which describe a uniform random K-SAT formula instead of a puzzle.

use std::sync::LazyLock;

use crate::SpecProblem::{self, Invalid};
use crate::limits::MAX_RANDOM_LITERALS;
use crate::syntax::{self, FamilySyntax, SEED, SHUFFLE, SpecKey, SpecValues};

const DEFAULT_WIDTH: usize = 3;

pub(crate) static SYNTAX: LazyLock<FamilySyntax> = LazyLock::new(|| {
    let keys = [
        SpecKey::number("clauses"),
        SpecKey::number("width"),
        SEED,
        SHUFFLE,
    ];
    FamilySyntax::new("random:100,clauses=426,width=3,seed=1", keys)
});

/// The dimensions of a random formula.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct RandomFormula {
    /// The number of variables.
    pub variable_count: usize,
    /// The number of clauses, which are sampled independently.
    pub clause_count: usize,
    /// The number of distinct variables in each clause.
    pub width: usize,
}

impl RandomFormula {
    pub(crate) fn parse_spec(values: &mut SpecValues) -> Result<Self, SpecProblem> {
        let variable_count =
            syntax::parse_count("the number of variables", &values.get_sides(1)?[0])?;
        let create_missing_error =
            || Invalid(format!("clauses= is missing, as in {}", SYNTAX.example));
        let clause_count = values
            .parse_count("clauses")?
            .ok_or_else(create_missing_error)?;
        let width = values.parse_count("width")?.unwrap_or(DEFAULT_WIDTH);
        if width == 0 || width > variable_count {
            return Err(Invalid(format!(
                "the width is {width}, and must be from 1 to the number of variables, {variable_count}"
            )));
        } else if clause_count.saturating_mul(width).max(variable_count) > MAX_RANDOM_LITERALS {
            let (subject, limit) = (
                "literals or variables in a random formula",
                MAX_RANDOM_LITERALS,
            );
            return Err(SpecProblem::TooLarge { subject, limit });
        }
        values.is_seeded = true;
        Ok(Self {
            variable_count,
            clause_count,
            width,
        })
    }
}
