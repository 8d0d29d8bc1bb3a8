//! The exact-cover constraint that all tilings share.

use crate::{Region, RuleViolation, Solution, Square};

/// The pieces of a solution that is a tiling.
///
/// # Errors
/// If the solution is not a tiling.
pub fn get_pieces(solution: &Solution) -> Result<&[Vec<Square>], RuleViolation> {
    match solution {
        Solution::Tiling(pieces) => Ok(pieces),
        _ => Err(RuleViolation::WrongSolutionType),
    }
}

/// Checks that the pieces lie on the region without overlap and that each `has_shape`.
/// Returns the squares left uncovered.
///
/// # Errors
/// The first violated rule.
pub fn find_uncovered(
    region: &Region,
    pieces: &[Vec<Square>],
    expected_shape: &str,
    has_shape: impl Fn(&[Square]) -> bool,
) -> Result<Vec<Square>, RuleViolation> {
    let size = region.size();
    let mut is_covered = vec![false; size.area()];
    for piece in pieces {
        for &square in piece {
            if !region.contains(square) {
                return Err(RuleViolation::OffBoard(square));
            }
            if std::mem::replace(&mut is_covered[size.index(square)], true) {
                return Err(RuleViolation::CoveredTwice(square));
            }
        }
        if !has_shape(piece) {
            return Err(RuleViolation::WrongShape {
                squares: piece.clone(),
                expected: expected_shape.into(),
            });
        }
    }
    Ok(region
        .squares()
        .filter(|&s| !is_covered[size.index(s)])
        .collect())
}

/// Checks that `uncovered` is empty.
///
/// # Errors
/// The first uncovered square.
pub fn check_complete(uncovered: Vec<Square>) -> Result<(), RuleViolation> {
    uncovered
        .first()
        .map_or(Ok(()), |&square| Err(RuleViolation::Uncovered(square)))
}
