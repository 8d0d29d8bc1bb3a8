//! Domino tilings counted by Pfaffians (Kasteleyn; Temperley and Fisher).
//!
//! Arrange the squares on a line in row-major order, and draw each domino as an arc above it. A
//! tiling's term in the Pfaffian has the sign of the number of crossings. That number has the
//! parity of
//!
//! - for each vertical domino, the squares of the region to the right of its upper half;
//! - for each domino across the left-right boundary, the squares in the rows above it;
//! - and s·t, where s dominoes wrap left-right and t wrap top-bottom, with upper halves in the last
//!   row.
//!
//! The first two terms are encoded in the entries' signs, for any holes and components. The last
//! arises only on a torus, where four Pfaffians, with either boundary's entries negated or not, sum
//! to twice the count. If a side is odd, the colours fix the parity of s, t or s + t, so s·t is
//! linear and one Pfaffian suffices.

use num_bigint::{BigInt, BigUint};
use toughnut_boards::{Colour, Direction, Region};

use super::skew::SkewMatrix;
use crate::CountError;
use crate::counting::CountBudget;
use crate::limits::MAX_DETERMINANT_SQUARES;

pub(super) fn count_tilings(
    region: &Region,
    budget: &mut CountBudget,
) -> Result<BigUint, CountError> {
    let Some(region) = remove_forced_dominoes(region) else {
        return Ok(BigUint::ZERO);
    };
    if region.area() > MAX_DETERMINANT_SQUARES {
        return Err(CountError::LimitExceeded(format!(
            "Kasteleyn's matrix would exceed the limit of {MAX_DETERMINANT_SQUARES} squares"
        )));
    }
    let boundary_signs = list_boundary_signs(&region);
    let mut sum = BigInt::ZERO;
    for (index, &negation_flags) in boundary_signs.iter().enumerate() {
        let matrix = build_matrix(&region, negation_flags);
        if index == 0 {
            let steps = matrix
                .estimate_steps()
                .saturating_mul(boundary_signs.len() as u64);
            budget.reserve_steps("Kasteleyn's determinant", steps)?;
        }
        let pfaffian = matrix
            .compute_pfaffian(budget.should_stop)
            .ok_or(CountError::Stopped)?;
        sum += match negation_flags {
            [true, true] => -pfaffian,
            _ => pfaffian,
        };
    }
    Ok(sum.magnitude() / boundary_signs.len().isqrt())
}

/// Repeatedly removes the forced domino of each square of degree 1. Returns `None` if that leaves
/// an isolated square or an odd area.
fn remove_forced_dominoes(region: &Region) -> Option<Region> {
    let mut residual_region = region.clone();
    for start in region.squares() {
        let mut stack = vec![start];
        while let Some(square) = stack.pop() {
            if residual_region.contains(square)
                && residual_region.neighbours(square).nth(1).is_none()
            {
                let other = residual_region.neighbours(square).next()?;
                residual_region.remove(square);
                residual_region.remove(other);
                stack.extend(residual_region.neighbours(other));
            }
        }
    }
    residual_region
        .area()
        .is_multiple_of(2)
        .then_some(residual_region)
}

/// For each Pfaffian in Kasteleyn's formula, whether the entries across the left-right and the
/// top-bottom periodic boundary are negated.
fn list_boundary_signs(region: &Region) -> Vec<[bool; 2]> {
    // The parity of the number of monochromatic dominoes, which wrap around an odd periodic axis.
    let is_odd = region
        .count_colour(Colour::Black)
        .abs_diff(region.area() / 2)
        % 2
        == 1;
    match (region.size().rows % 2, region.size().cols % 2) {
        _ if !region.wraps_columns() || !region.wraps_rows() => vec![[false; 2]],
        (0, 0) => vec![[false, false], [false, true], [true, false], [true, true]],
        (0, _) => vec![[false, is_odd]],
        (_, 0) => vec![[is_odd, false]],
        _ => vec![[false, !is_odd]],
    }
}

fn build_matrix(region: &Region, [negates_column_wrap, negates_row_wrap]: [bool; 2]) -> SkewMatrix {
    let size = region.size();
    // For each row-major index, whether an odd number of the region's squares precede it.
    let mut is_odd_before = vec![false];
    for (index, square) in size.squares().enumerate() {
        is_odd_before.push(is_odd_before[index] != region.contains(square));
    }
    SkewMatrix::new(region, |square, side| {
        let row_start = square.row * size.cols;
        let is_odd_on_right =
            is_odd_before[size.index(square) + 1] != is_odd_before[row_start + size.cols];
        // Across a periodic boundary the entry opposes row-major order, which negates it again.
        let is_negative = match side {
            Direction::Down if square.row + 1 < size.rows => is_odd_on_right,
            Direction::Down => is_odd_on_right == negates_row_wrap,
            _ if square.col + 1 < size.cols => false,
            _ => is_odd_before[row_start] == negates_column_wrap,
        };
        (is_negative, 0)
    })
}
