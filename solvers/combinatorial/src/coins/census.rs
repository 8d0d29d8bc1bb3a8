//! The open problems of Okamoto, Salehi and Zhang: the number of solutions, and their minimum and
//! maximum coin counts.

use num_bigint::BigUint;
use toughnut_boards::{Coins, Size, Square, Symmetry, symmetry};

use super::diagonals::{self, Diagonals};
use super::spectrum::{self, SpectrumDetail};
use super::system::{self, SolutionSpace, WeightTable};

/// The solution counts of one board.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// The number of solutions.
    pub solution_count: BigUint,
    /// The number of solutions up to the board's symmetries. With a fixed odd colour, only
    /// colour-preserving symmetries are used.
    pub class_count: BigUint,
    /// The minimum and maximum number of coins in a solution.
    pub extremes: Extremes,
}

/// The minimum and maximum number of coins in a solution.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extremes {
    /// There is no solution.
    None,
    /// The search exceeds its limit.
    LimitExceeded,
    /// Both extremes were computed.
    Known {
        /// The minimum coin count.
        min: usize,
        /// The maximum coin count.
        max: usize,
    },
}

impl Extremes {
    fn merge(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, extremes) | (extremes, Self::None) => extremes,
            (
                Self::Known { min, max },
                Self::Known {
                    min: other_min,
                    max: other_max,
                },
            ) => Self::Known {
                min: min.min(other_min),
                max: max.max(other_max),
            },
            _ => Self::LimitExceeded,
        }
    }
}

/// Counts all placements that satisfy the parities, ignoring `at-least=` and `at-most=`.
///
/// The time is linear in the area for a full rectangle. Other boards need one Gaussian elimination
/// per symmetry, in time cubic in the number of holes and free squares.
pub fn compute_census(puzzle: &Coins) -> Census {
    let (solution_count, fixed_point_total, group_order) = match puzzle.is_plain_rectangle() {
        true => count_on_rectangle(puzzle),
        false => count_on_region(puzzle),
    };
    // Burnside's lemma: the class count is the mean fixed-point count over all symmetries.
    Census {
        solution_count,
        class_count: fixed_point_total / group_order,
        extremes: find_extremes(puzzle),
    }
}

/// Finds the minimum and maximum coin count of the placements that satisfy the parities.
pub fn find_extremes(puzzle: &Coins) -> Extremes {
    let to_extremes = |range: Option<_>| {
        range.map_or(Extremes::LimitExceeded, |(min, max)| Extremes::Known {
            min,
            max,
        })
    };
    let solve_case = |(&is_swapped, &odd_colour)| match puzzle.is_plain_rectangle() {
        true => diagonals::solve_both_colours(puzzle.region().size(), odd_colour).map_or(
            Extremes::None,
            |systems| {
                to_extremes(
                    spectrum::compute_spectra(systems, SpectrumDetail::Extremes)
                        .as_ref()
                        .map(spectrum::sum_extremes),
                )
            },
        ),
        false => match system::solve_parities(puzzle, is_swapped) {
            SolutionSpace::Consistent(components) => to_extremes(
                WeightTable::from_components(&components)
                    .as_ref()
                    .map(WeightTable::extremes),
            ),
            SolutionSpace::Inconsistent(_) => Extremes::None,
            SolutionSpace::LimitExceeded => Extremes::LimitExceeded,
        },
    };
    let cases = puzzle.parity_cases().iter().zip(puzzle.odd().colours());
    cases.map(solve_case).fold(Extremes::None, Extremes::merge)
}

/// Returns the solution count, the sum of the symmetries' fixed-point counts, and the group order.
fn count_on_rectangle(puzzle: &Coins) -> (BigUint, BigUint, usize) {
    let size = puzzle.region().size();
    let mut symmetries = symmetry::list_rectangle_symmetries(puzzle.region());
    let (colours, symmetry_count) = (puzzle.odd().colours(), symmetries.len());
    // A symmetry that swaps the colours turns red-odd into black-odd, so it fixes no solution.
    let corner = Square::default();
    symmetries.retain(|symmetry| symmetry.apply(corner).colour() == corner.colour());
    let (mut solution_count, mut fixed_point_total) = (BigUint::ZERO, BigUint::ZERO);
    for systems in colours
        .iter()
        .filter_map(|&odd_colour| diagonals::solve_both_colours(size, odd_colour))
    {
        solution_count += compute_power_of_two(systems.iter().map(Diagonals::nullity).sum());
        for symmetry in &symmetries {
            let dimensions = systems
                .iter()
                .map(|system| compute_fixed_nullity(size, symmetry, system));
            fixed_point_total += dimensions
                .sum::<Option<usize>>()
                .map_or(BigUint::ZERO, compute_power_of_two);
        }
    }
    let group_order = if colours.len() == 2 {
        symmetry_count
    } else {
        symmetries.len()
    };
    (solution_count, fixed_point_total, group_order)
}

fn count_on_region(puzzle: &Coins) -> (BigUint, BigUint, usize) {
    let group = symmetry::compute_group(puzzle.region(), &puzzle.parity_labels());
    let count_fixed_points = |symmetry| -> BigUint {
        let count_case = |&is_swapped: &bool| {
            let dimension = system::compute_fixed_dimension(puzzle, is_swapped, symmetry);
            dimension.map_or(BigUint::ZERO, compute_power_of_two)
        };
        puzzle.parity_cases().iter().map(count_case).sum()
    };
    let fixed_counts: Vec<_> = group.iter().map(count_fixed_points).collect();
    // The identity comes first, and fixes every solution.
    (
        fixed_counts[0].clone(),
        fixed_counts.iter().sum(),
        group.len(),
    )
}

fn compute_power_of_two(exponent: usize) -> BigUint {
    BigUint::from(1_u8) << exponent
}

/// Returns the dimension of the solution space that `symmetry` fixes, or `None` if it is empty.
///
/// A solution and its image are equal when they agree along one edge (Lemma 2.1). Each such
/// equation is a bit set: bit 0 is its constant, and bit p + 1 represents path p.
fn compute_fixed_nullity(size: Size, symmetry: &Symmetry, system: &Diagonals) -> Option<usize> {
    let Size { rows, cols, .. } = size;
    let short_edge = if rows < cols {
        Size::flat(rows, 1)
    } else {
        Size::flat(1, cols)
    };
    let mut pivots = vec![BigUint::ZERO; system.path_count() + 2];
    let mut rank = 0;
    for square in short_edge
        .squares()
        .filter(|square| square.colour() == system.colour())
    {
        let mut equation = BigUint::ZERO;
        for term in [
            system.get_term(square),
            system.get_term(symmetry.apply(square)),
        ] {
            equation ^= BigUint::from(term.constant);
            term.paths
                .iter()
                .for_each(|path| equation ^= compute_power_of_two(path + 1));
        }
        while pivots[equation.bits() as usize] != BigUint::ZERO {
            equation ^= &pivots[equation.bits() as usize];
        }
        match equation.bits() as usize {
            0 => {}
            1 => return None,
            top_bit => {
                pivots[top_bit] = equation;
                rank += 1;
            }
        }
    }
    Some(system.nullity() - rank)
}
