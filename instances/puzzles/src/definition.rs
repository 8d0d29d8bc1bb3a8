//! The interface of each puzzle type. `Puzzle` has the public form of each method.

use toughnut_combinatorial::Algorithms;

use crate::notation;
use crate::{Region, RuleViolation, Solution, Symbol, TextError};

/// The quantity that the optimisation form of a puzzle minimises.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Objective {
    /// The number of coins.
    Coins,
    /// The number of squares that a partial tiling leaves uncovered.
    UncoveredSquares,
}

/// The rules of one kind of puzzle, and its classical algorithms. The default methods suit a
/// problem on a graph with no objective.
pub(crate) trait PuzzleDefinition: Algorithms {
    /// Validates `solution` by the definition, independently of the solving and encoding code.
    fn validate(&self, solution: &Solution) -> Result<(), RuleViolation>;

    fn board(&self) -> Option<&Region> {
        None
    }

    fn parse_solution(&self, text: &str) -> Result<Solution, TextError> {
        notation::read::parse_edges(text)
    }

    fn symbols(&self, solution: Option<&Solution>) -> Vec<Symbol> {
        let render_board = |region| notation::render_symbols(region, solution);
        self.board().map(render_board).unwrap_or_default()
    }

    /// Each square's constraint as a label, in row-major order, for each case that a solution may
    /// choose. Empty if all squares have the same constraint. A symmetry must preserve the labels.
    fn labellings(&self) -> Vec<Vec<u32>> {
        Vec::new()
    }

    fn objective(&self) -> Option<Objective> {
        None
    }

    fn cost(&self, solution: &Solution) -> Result<usize, RuleViolation> {
        self.validate(solution).map(|()| 0)
    }

    fn min_cost(&self) -> Option<usize> {
        None
    }
}
