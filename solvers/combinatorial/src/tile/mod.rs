//! The algorithms for tilings by polyominoes or bricks.

mod bricks;
mod colouring;
mod count;
mod explain;
mod golomb;
mod search;
mod weights;

use toughnut_boards::{Solution, Tile};

use crate::counting::CountBudget;
use crate::{Algorithms, Count, CountError, ExplainError, Explanation};

impl Algorithms for Tile {
    fn explain(&self) -> Result<Explanation, ExplainError> {
        explain::explain_tiling(self)
    }

    fn count(&self, budget: &mut CountBudget) -> Result<Count, CountError> {
        count::count_tilings(self, budget)
    }

    fn list_solutions(
        &self,
        max_count: usize,
        budget: &mut CountBudget,
    ) -> Result<Vec<Solution>, CountError> {
        count::list_tilings(self, max_count, budget)
    }
}
