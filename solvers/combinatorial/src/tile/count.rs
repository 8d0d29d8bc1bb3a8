//! Tilings as an exact cover. A tiling is a set of sets of squares, so pieces or orientations that
//! cover the same squares are one option.

use toughnut_boards::{Solution, Square, Tile};

use crate::Algorithms;
use crate::counting::exact_cover::{CoverRule, ExactCover, ITEM_BYTES, OPTION_BYTES, SweepOrder};
use crate::counting::{CountBudget, transfer};
use crate::{Count, CountError};

const OPERATION: &str = "the piece placements";

pub(super) fn count_tilings(puzzle: &Tile, budget: &mut CountBudget) -> Result<Count, CountError> {
    if puzzle.has_only_dominoes() {
        return Algorithms::count(puzzle.region(), budget);
    }
    let (_, problem) = build_exact_cover(puzzle, budget)?;
    Ok(Count::new(
        "transfer",
        transfer::count_solutions(&problem, budget)?,
    ))
}

pub(super) fn list_tilings(
    puzzle: &Tile,
    max_count: usize,
    budget: &mut CountBudget,
) -> Result<Vec<Solution>, CountError> {
    if puzzle.has_only_dominoes() {
        return puzzle.region().list_solutions(max_count, budget);
    }
    let (order, problem) = build_exact_cover(puzzle, budget)?;
    let to_pieces = |moves: Vec<usize>| {
        problem
            .selected_options(&moves)
            .map(|o| order.to_piece(o))
            .collect()
    };
    let solutions = transfer::list_solutions(&problem, max_count, budget)?;
    Ok(solutions
        .into_iter()
        .map(to_pieces)
        .map(Solution::Tiling)
        .collect())
}

fn build_exact_cover<'a>(
    puzzle: &'a Tile,
    budget: &mut CountBudget,
) -> Result<(SweepOrder<'a>, ExactCover), CountError> {
    let region = puzzle.region();
    let mut estimated_bytes = 2 * OPTION_BYTES * region.area();
    budget.check_memory(OPERATION, estimated_bytes)?;
    let (order, mut options) = (SweepOrder::along_longest_side(region), Vec::new());
    for orientation in puzzle.orientations() {
        // The farthest squares come first, so an out-of-bounds placement is rejected early.
        let mut squares = orientation.clone();
        squares.reverse();
        for &start in &order.squares {
            let get_item = |&square: &Square| {
                order.get_item(region.translate(square, orientation[0], start)?)
            };
            let mut option: Vec<_> = squares.iter().map_while(get_item).collect();
            budget.charge_steps(OPERATION, 30 * (option.len() + 1))?;
            if option.len() == squares.len() {
                estimated_bytes += OPTION_BYTES + ITEM_BYTES * option.len();
                budget.check_memory(OPERATION, estimated_bytes)?;
                option.sort_unstable();
                options.push(option);
            }
        }
    }
    let problem = ExactCover::new(
        &vec![CoverRule::Once; region.area()],
        region.area(),
        options,
        0,
    );
    Ok((order, problem))
}
