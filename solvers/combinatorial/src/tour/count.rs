//! Chooses the method for counting tours. Each numbering of a path is a distinct tour.

use toughnut_boards::{Solution, Square, Tour};

use super::frontier::Frontier;
use super::numbrix::for_each_tour;
use crate::counting::{CountBudget, transfer};
use crate::{Count, CountError};

/// The estimated memory of the frontier per square.
const SQUARE_BYTES: usize = 200;

fn build_frontier<'a>(
    puzzle: &'a Tour,
    budget: &CountBudget,
) -> Result<Option<Frontier<'a>>, CountError> {
    budget.check_memory("the tour", SQUARE_BYTES * puzzle.region().area())?;
    Ok(Frontier::new(puzzle))
}

pub(super) fn count_tours(puzzle: &Tour, budget: &mut CountBudget) -> Result<Count, CountError> {
    if let Some(frontier) = build_frontier(puzzle, budget)? {
        let path_count = transfer::count_solutions(&frontier, budget)?;
        return Ok(Count::new(
            "transfer",
            path_count * frontier.numbering_count(),
        ));
    }
    let mut tour_count = 0_u64;
    for_each_tour(puzzle, budget, |_| {
        tour_count += 1;
        true
    })?;
    Ok(Count::new("search", tour_count))
}

pub(super) fn list_tours(
    puzzle: &Tour,
    max_count: usize,
    budget: &mut CountBudget,
) -> Result<Vec<Solution>, CountError> {
    let to_solution = |path: Vec<Square>| Solution::Tour(path.into_iter().zip(1..).collect());
    if let Some(frontier) = build_frontier(puzzle, budget)? {
        let paths = transfer::list_solutions(
            &frontier,
            max_count.div_ceil(frontier.numbering_count()),
            budget,
        )?;
        let tours = paths.iter().flat_map(|moves| frontier.list_tours(moves));
        return Ok(tours.take(max_count).map(to_solution).collect());
    }
    let mut tours = Vec::new();
    for_each_tour(puzzle, budget, |path| {
        tours.push(to_solution(path));
        tours.len() < max_count
    })?;
    Ok(tours)
}
