//! The geometry of a domino formula, for solvers that write proofs about it.

use toughnut_cnf::Lit;
use toughnut_constraints::Grid;
use toughnut_puzzles::{Direction, Puzzle, Region, Square};

use crate::Encoding;

impl Encoding {
    /// `None` unless this is an `mchess:` or `domino:` board with no periodic boundary, no monomers and
    /// no tatami rule, on which every square must be covered.
    pub(crate) fn flat_region(&self) -> Option<&Region> {
        match self.puzzle()? {
            Puzzle::Domino(region) if region.is_flat() && self.problem().objective().is_none() => {
                Some(region)
            }
            _ => None,
        }
    }

    /// Returns a domino's literal. McCarthy's encoding uses the left or upper square's variable.
    fn find_domino_literal(&self, row: usize, col: usize, side: Direction) -> Option<Lit> {
        let (square, constraints) = (Square::new(row, col), self.puzzle_constraints()?);
        let literal = self
            .has_square(row, col)
            .then(|| constraints.encoder.domino_literal(square, side))??;
        Some(self.map_literal(constraints.map_literal(literal)))
    }
}

impl Grid for Encoding {
    fn row_count(&self) -> usize {
        self.flat_region().map_or(0, |region| region.size().rows)
    }

    fn column_count(&self) -> usize {
        self.flat_region().map_or(0, |region| region.size().cols)
    }

    fn has_square(&self, row: usize, col: usize) -> bool {
        self.flat_region()
            .is_some_and(|region| region.contains(Square::new(row, col)))
    }

    fn right_literal(&self, row: usize, col: usize) -> Option<Lit> {
        self.find_domino_literal(row, col, Direction::Right)
    }

    fn down_literal(&self, row: usize, col: usize) -> Option<Lit> {
        self.find_domino_literal(row, col, Direction::Down)
    }
}
