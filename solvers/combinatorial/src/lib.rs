//! Answers to puzzles without a SAT solver: classical arguments, exact counts and the coin census.
//!
//! This crate is internal. Programs call the methods of `toughnut::puzzles::Puzzle`, which also
//! validate each solution.

mod coins;
mod counting;
mod domino;
mod explanation;
mod heights;
pub mod limits;
mod matching;
mod tile;
mod tour;

use toughnut_boards::Solution;

pub use coins::{
    Census, Extremes, compute_census, exceeds_count_limit, explain_descent, extend_first_column,
    find_extremes,
};
pub use counting::{Count, CountBudget, CountError};
pub use domino::{explain as explain_dominoes, isolate as isolate_tiling};
pub use explanation::{Argument, ExplainError, Explanation, Stage, Weights};
pub use heights::Heights;
pub use matching::BipartiteGraph;

/// The classical algorithms for one kind of puzzle.
pub trait Algorithms {
    /// Decides the puzzle by the simplest argument that applies.
    ///
    /// # Errors
    /// The argument exceeds one of the [`limits`], or its certificate is invalid.
    fn explain(&self) -> Result<Explanation, ExplainError>;

    /// Whether a solution exists, if that is much cheaper to compute than its explanation.
    fn try_decide(&self) -> Option<bool> {
        None
    }

    /// Counts the solutions. Called only if no classical argument refutes the puzzle, so a puzzle
    /// type that is never solvable keeps the default implementation.
    ///
    /// # Errors
    /// `budget` is exhausted, or the operation is cancelled.
    fn count(&self, _budget: &mut CountBudget) -> Result<Count, CountError> {
        Err(CountError::LimitExceeded(
            "no counting method supports this puzzle".into(),
        ))
    }

    /// Lists up to `max_count` solutions, where `max_count` is at least 1. It is called under the
    /// same condition as [`count`](Self::count).
    ///
    /// # Errors
    /// `budget` is exhausted, or the operation is cancelled.
    fn list_solutions(
        &self,
        _max_count: usize,
        _budget: &mut CountBudget,
    ) -> Result<Vec<Solution>, CountError> {
        Err(CountError::LimitExceeded(
            "no enumeration method supports this puzzle".into(),
        ))
    }
}
