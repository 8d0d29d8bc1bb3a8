//! The algorithms for tilings by dominoes, with or without monomers.

mod arguments;
mod bidimer;
mod certificate;
mod enumeration;
mod explain;
mod explain_monomers;
mod gomory;
mod hall;
mod isolation;
mod kasteleyn;
mod matching;
mod monomer_cover;
mod skew;
mod tatami_search;
mod thurston;

pub use explain::explain;
pub(crate) use gomory::build_cycle;
pub use isolation::isolate;

use toughnut_boards::{Colour, MonomerDimer, Region, Solution};

use crate::counting::CountBudget;
use crate::{Algorithms, Count, CountError, ExplainError, Explanation};

impl Algorithms for Region {
    fn explain(&self) -> Result<Explanation, ExplainError> {
        explain::explain(self, None)
    }

    /// Unequal colour counts refute a large mutilated board without computing a matching.
    fn try_decide(&self) -> Option<bool> {
        (self.is_chequered() && 2 * self.count_colour(Colour::Black) != self.area())
            .then_some(false)
    }

    fn count(&self, budget: &mut CountBudget) -> Result<Count, CountError> {
        Ok(Count::new(
            "kasteleyn",
            kasteleyn::count_tilings(self, budget)?,
        ))
    }

    fn list_solutions(
        &self,
        max_count: usize,
        budget: &mut CountBudget,
    ) -> Result<Vec<Solution>, CountError> {
        enumeration::list_tilings(self, max_count, budget)
    }
}

impl Algorithms for MonomerDimer {
    fn explain(&self) -> Result<Explanation, ExplainError> {
        explain_monomers::explain_monomers(self)
    }

    fn count(&self, budget: &mut CountBudget) -> Result<Count, CountError> {
        monomer_cover::count_tilings(self, budget)
    }

    fn list_solutions(
        &self,
        max_count: usize,
        budget: &mut CountBudget,
    ) -> Result<Vec<Solution>, CountError> {
        monomer_cover::list_tilings(self, max_count, budget)
    }
}
