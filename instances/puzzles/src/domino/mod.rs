//! Domino tilings, the perfect matchings of a region's neighbour graph, and those with monomers.

mod family;

pub(crate) use family::{create_family, create_mchess_family};

use toughnut_boards::{cover, tiling};
use toughnut_combinatorial::Algorithms;

use crate::definition::{Objective, PuzzleDefinition};
use crate::notation::{read, render_dominoes};
use crate::{MonomerDimer, Region, RuleViolation, Solution, Symbol, TextError};

impl PuzzleDefinition for Region {
    fn validate(&self, solution: &Solution) -> Result<(), RuleViolation> {
        cover::check_complete(tiling::find_uncovered(self, cover::get_pieces(solution)?)?)
    }

    fn board(&self) -> Option<&Region> {
        Some(self)
    }

    fn parse_solution(&self, text: &str) -> Result<Solution, TextError> {
        read::parse_domino_tiling(self, text, false)
    }

    fn symbols(&self, solution: Option<&Solution>) -> Vec<Symbol> {
        render_dominoes(self, solution, false)
    }

    fn objective(&self) -> Option<Objective> {
        Some(Objective::UncoveredSquares)
    }

    fn cost(&self, solution: &Solution) -> Result<usize, RuleViolation> {
        Ok(tiling::find_uncovered(self, cover::get_pieces(solution)?)?.len())
    }

    /// The explanation's partial tiling is proved maximum, so its uncovered count is optimal.
    fn min_cost(&self) -> Option<usize> {
        self.cost(&self.explain().ok()?.solution?).ok()
    }
}

impl PuzzleDefinition for MonomerDimer {
    fn validate(&self, solution: &Solution) -> Result<(), RuleViolation> {
        self.check_tiling(cover::get_pieces(solution)?)
    }

    fn board(&self) -> Option<&Region> {
        Some(self.region())
    }

    fn parse_solution(&self, text: &str) -> Result<Solution, TextError> {
        read::parse_domino_tiling(self.region(), text, true)
    }

    fn symbols(&self, solution: Option<&Solution>) -> Vec<Symbol> {
        render_dominoes(self.region(), solution, true)
    }
}
