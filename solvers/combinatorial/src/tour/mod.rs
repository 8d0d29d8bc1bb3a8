//! The algorithms for tours.

mod count;
mod explain;
mod frontier;
mod numbrix;
mod search;

use toughnut_boards::{Solution, Tour};

use crate::counting::CountBudget;
use crate::{Algorithms, Count, CountError, ExplainError, Explanation};

impl Algorithms for Tour {
    fn explain(&self) -> Result<Explanation, ExplainError> {
        Ok(explain::explain_tour(self))
    }

    fn count(&self, budget: &mut CountBudget) -> Result<Count, CountError> {
        count::count_tours(self, budget)
    }

    fn list_solutions(
        &self,
        max_count: usize,
        budget: &mut CountBudget,
    ) -> Result<Vec<Solution>, CountError> {
        count::list_tours(self, max_count, budget)
    }
}
