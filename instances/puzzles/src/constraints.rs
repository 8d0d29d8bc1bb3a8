//! `constraints:` specs, which refer to a constraint file instead of a puzzle.

use std::sync::LazyLock;

use toughnut_common::quote_input;

use crate::SpecProblem::{self, Invalid};
use crate::syntax::{
    AMO, CARD, CUT, FILE, FamilySyntax, PB, SEED, SHUFFLE, SpecKey, SpecValues, XOR,
};

const COST_KEY: &str = "cost-at-most";

/// By default `x` lines stay native, so the spec of a DIMACS file reproduces that file. At-most-one
/// constraints may be long, so their default encoding has linear size.
pub(crate) static SYNTAX: LazyLock<FamilySyntax> = LazyLock::new(|| {
    let (cost_key, xor_key) = (
        SpecKey::number(COST_KEY),
        XOR.to_key().with_default("native"),
    );
    let keys = [
        FILE,
        cost_key,
        AMO.to_key().with_default("sequential"),
        CARD.to_key(),
        PB.to_key(),
        xor_key,
        CUT,
        SEED,
        SHUFFLE,
    ];
    FamilySyntax::new("constraints:file=problem.opb", keys)
});

/// Parses `cost-at-most=`, the bound on the objective, which may be negative.
pub(crate) fn parse_cost_bound(values: &mut SpecValues) -> Result<Option<i64>, SpecProblem> {
    let Some(input) = values.get(COST_KEY) else {
        return Ok(None);
    };
    let create_syntax_error = |_| {
        Invalid(format!(
            "{COST_KEY}= must be a 64-bit integer, got {}",
            quote_input(input)
        ))
    };
    let cost: i64 = input.parse().map_err(create_syntax_error)?;
    values.set_canonical(COST_KEY, cost.to_string());
    Ok(Some(cost))
}
