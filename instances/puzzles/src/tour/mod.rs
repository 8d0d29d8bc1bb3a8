//! A wazir's tour: a Hamiltonian path in the grid graph of a region.

mod family;

pub(crate) use family::create_family;

use crate::definition::PuzzleDefinition;
use crate::notation::{self, read};
use crate::{Region, RuleViolation, Solution, Symbol, TextError, Tour};

impl PuzzleDefinition for Tour {
    fn validate(&self, solution: &Solution) -> Result<(), RuleViolation> {
        match solution {
            Solution::Tour(visits) => self.check_tour(visits),
            _ => Err(RuleViolation::WrongSolutionType),
        }
    }

    fn board(&self) -> Option<&Region> {
        Some(self.region())
    }

    fn parse_solution(&self, text: &str) -> Result<Solution, TextError> {
        read::parse_tour(self.region(), text)
    }

    /// Without a solution, the board shows its clues.
    fn symbols(&self, solution: Option<&Solution>) -> Vec<Symbol> {
        let clues = Solution::Tour(self.clues().to_vec());
        notation::render_symbols(self.region(), solution.or(Some(&clues)))
    }

    fn labellings(&self) -> Vec<Vec<u32>> {
        let size = self.region().size();
        let mut steps = vec![0; size.area()];
        for &(square, step) in self.clues() {
            steps[size.index(square)] = step as u32;
        }
        vec![steps]
    }
}
