//! Tilings by copies of polyominoes or bricks, which may be rotated and reflected.

mod family;

pub(crate) use family::create_family;

use toughnut_boards::cover;
use toughnut_combinatorial::Algorithms;

use crate::definition::{Objective, PuzzleDefinition};
use crate::notation::read;
use crate::{Region, RuleViolation, Solution, TextError, Tile};

impl PuzzleDefinition for Tile {
    fn validate(&self, solution: &Solution) -> Result<(), RuleViolation> {
        cover::check_complete(self.find_uncovered(cover::get_pieces(solution)?)?)
    }

    fn board(&self) -> Option<&Region> {
        Some(self.region())
    }

    fn parse_solution(&self, text: &str) -> Result<Solution, TextError> {
        read::parse_tiling(self.region(), text)
    }

    fn objective(&self) -> Option<Objective> {
        Some(Objective::UncoveredSquares)
    }

    fn cost(&self, solution: &Solution) -> Result<usize, RuleViolation> {
        Ok(self.find_uncovered(cover::get_pieces(solution)?)?.len())
    }

    /// The optimum is known if the explanation has a complete tiling or, for dominoes, a maximum
    /// partial one.
    fn min_cost(&self) -> Option<usize> {
        self.cost(&self.explain().ok()?.solution?).ok()
    }
}
