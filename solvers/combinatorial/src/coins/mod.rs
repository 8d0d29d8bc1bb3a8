//! The algorithms for coin problems: the construction of Okamoto, Salehi and Zhang, and elimination.

mod census;
mod count;
mod descent;
mod diagonals;
mod elimination;
mod explain_rectangle;
mod explain_region;
mod parts;
mod spectrum;
mod stages;
mod system;

pub use census::{Census, Extremes, compute_census, find_extremes};
pub use stages::{explain_descent, extend_first_column};
pub use system::exceeds_count_limit;

use toughnut_boards::{Coins, Solution};

use crate::counting::CountBudget;
use crate::{Algorithms, Count, CountError, ExplainError, Explanation};

impl Algorithms for Coins {
    fn explain(&self) -> Result<Explanation, ExplainError> {
        match self.is_plain_rectangle() {
            true => explain_rectangle::explain_rectangle(self),
            false => explain_region::explain_region(self),
        }
    }

    fn count(&self, budget: &mut CountBudget) -> Result<Count, CountError> {
        count::count_placements(self, budget)
    }

    fn list_solutions(
        &self,
        max_count: usize,
        budget: &mut CountBudget,
    ) -> Result<Vec<Solution>, CountError> {
        count::list_placements(self, max_count, budget)
    }
}
