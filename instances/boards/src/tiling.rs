//! The definition of a domino tiling.

use crate::{Region, RuleViolation, Square, cover};

/// The squares that a valid partial tiling leaves uncovered.
///
/// # Errors
/// The first violated rule.
pub fn find_uncovered(
    region: &Region,
    dominoes: &[Vec<Square>],
) -> Result<Vec<Square>, RuleViolation> {
    cover::find_uncovered(region, dominoes, "a domino", |piece| {
        is_domino(region, piece)
    })
}

/// Whether `piece` is two neighbouring squares of `region`.
pub fn is_domino(region: &Region, piece: &[Square]) -> bool {
    matches!(*piece, [a, b] if region.direction(a, b).is_some())
}
