//! Tilings with monomers, or by the tatami rule, as an exact cover.
//!
//! A monomer is a square that stays uncovered. Fewer than four tiles meet at a point exactly when a
//! domino covers two of its squares, so each point is an item that some domino must cover.

use toughnut_boards::monomer_dimer::{MonomerDimer, get_corner_block};
use toughnut_boards::{Direction, Solution, cover};

use crate::counting::exact_cover::{CoverRule, ExactCover, OPTION_BYTES, SweepOrder};
use crate::counting::{CountBudget, transfer};
use crate::{Count, CountError};

pub(super) fn count_tilings(
    puzzle: &MonomerDimer,
    budget: &mut CountBudget,
) -> Result<Count, CountError> {
    let (_, problem) = build_exact_cover(puzzle, budget)?;
    Ok(Count::new(
        "transfer",
        transfer::count_solutions(&problem, budget)?,
    ))
}

pub(super) fn list_tilings(
    puzzle: &MonomerDimer,
    max_count: usize,
    budget: &mut CountBudget,
) -> Result<Vec<Solution>, CountError> {
    let (order, problem) = build_exact_cover(puzzle, budget)?;
    let to_tiling = |moves: Vec<usize>| {
        let mut tiles: Vec<_> = problem
            .selected_options(&moves)
            .map(|o| order.to_piece(o))
            .collect();
        let uncovered = cover::find_uncovered(puzzle.region(), &tiles, "a domino", |_| true);
        tiles.extend(uncovered.into_iter().flatten().map(|square| vec![square]));
        Solution::Tiling(tiles)
    };
    let solutions = transfer::list_solutions(&problem, max_count, budget)?;
    Ok(solutions.into_iter().map(to_tiling).collect())
}

fn build_exact_cover<'a>(
    puzzle: &'a MonomerDimer,
    budget: &CountBudget,
) -> Result<(SweepOrder<'a>, ExactCover), CountError> {
    let (region, size) = (puzzle.region(), puzzle.region().size());
    budget.check_memory("the domino placements", 4 * OPTION_BYTES * region.area())?;
    // The tatami rule prunes states only once two lines of squares are covered, which a diagonal
    // sweep reaches sooner.
    let order = match puzzle.is_tatami() && region.is_flat() {
        true => SweepOrder::from_key(region, |square| [square.row + square.col, square.row, 0]),
        false => SweepOrder::along_longest_side(region),
    };
    let square_rule = match puzzle.monomer_count() {
        0 => CoverRule::Once,
        _ => CoverRule::AtMostOnce,
    };
    let mut rules = vec![square_rule; region.area()];
    // The item of the point at each square's lower right corner.
    let mut point_items = vec![None; size.area()];
    for square in region.squares().filter(|_| puzzle.is_tatami()) {
        if get_corner_block(region, square).is_some() {
            point_items[size.index(square)] = Some(rules.len() as u32);
            rules.push(CoverRule::AtLeastOnce);
        }
    }
    let sides = [
        (Direction::Right, Direction::Up),
        (Direction::Down, Direction::Left),
    ];
    let build_option = |(square, (side, normal))| {
        let halves = [square, region.neighbour(square, side)?].map(|half| order.get_item(half));
        let corner_items = [Some(square), region.get_adjacent(square, normal)]
            .map(|s| point_items[size.index(s?)]);
        let mut items: Vec<_> = halves.into_iter().chain(corner_items).flatten().collect();
        items.sort_unstable();
        Some(items)
    };
    let placements = region.squares().flat_map(|s| sides.map(|side| (s, side)));
    let options = placements.filter_map(build_option).collect();
    let problem = ExactCover::new(&rules, region.area(), options, puzzle.monomer_count());
    Ok((order, problem))
}
