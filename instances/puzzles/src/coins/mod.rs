//! The checkerboard problem of Okamoto, Salehi and Zhang, and its variants on other regions.

mod family;

pub(crate) use family::create_family;

use toughnut_combinatorial::{Extremes, find_extremes};

use crate::definition::{Objective, PuzzleDefinition};
use crate::notation::read;
use crate::{Coins, Region, RuleViolation, Solution, TextError};

impl PuzzleDefinition for Coins {
    fn validate(&self, solution: &Solution) -> Result<(), RuleViolation> {
        self.cost(solution).map(drop)
    }

    fn board(&self) -> Option<&Region> {
        Some(self.region())
    }

    fn parse_solution(&self, text: &str) -> Result<Solution, TextError> {
        read::parse_placement(self.region(), text)
    }

    fn labellings(&self) -> Vec<Vec<u32>> {
        self.parity_labels()
    }

    fn objective(&self) -> Option<Objective> {
        Some(Objective::Coins)
    }

    fn cost(&self, solution: &Solution) -> Result<usize, RuleViolation> {
        match solution {
            Solution::Coins(coins) => self.check_placement(coins).map(|()| coins.len()),
            _ => Err(RuleViolation::WrongSolutionType),
        }
    }

    fn min_cost(&self) -> Option<usize> {
        match find_extremes(self) {
            Extremes::Known { min, .. } if self.allowed_range().contains(&min) => Some(min),
            _ => None,
        }
    }
}
