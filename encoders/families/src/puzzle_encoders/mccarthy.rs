//! McCarthy's axioms of 1964, grounded: five variables for each square.

use toughnut_cnf::Lit;
use toughnut_constraints::{Constraint, ConstraintSink};
use toughnut_puzzles::Direction::{self, Down, Left, Right, Up};
use toughnut_puzzles::{Region, Solution, Square};

use super::encoder::{PuzzleEncoder, to_variable};
use crate::variable_role::VariableRole;

/// The directions of McCarthy's first four predicates. The fifth predicate is "uncovered".
const SIDES: [Direction; 4] = [Right, Up, Left, Down];

#[derive(Debug)]
pub(super) struct McCarthy {
    region: Region,
    /// Whether a square that is not removed may be uncovered.
    allows_uncovered: bool,
}

impl McCarthy {
    pub fn new(region: &Region, allows_uncovered: bool) -> Self {
        let region = region.clone();
        Self {
            region,
            allows_uncovered,
        }
    }

    fn predicates(&self, square: Square) -> [Lit; 5] {
        std::array::from_fn(|predicate| {
            to_variable(5 * self.region.size().index(square) + predicate)
        })
    }

    fn pairing_literal(&self, square: Square, side: Direction) -> Lit {
        let [right, up, left, down, _] = self.predicates(square);
        match side {
            Right => right,
            Up => up,
            Left => left,
            Down => down,
        }
    }
}

impl PuzzleEncoder for McCarthy {
    fn variable_count(&self) -> usize {
        5 * self.region.size().area()
    }

    fn roles(&self) -> Box<dyn Iterator<Item = VariableRole> + '_> {
        Box::new(self.region.size().squares().flat_map(|square| {
            let paired = SIDES.map(|side| match self.region.get_adjacent(square, side) {
                Some(other) => VariableRole::Paired(square, other),
                None => VariableRole::OffBoard(square, side as usize),
            });
            paired.into_iter().chain([VariableRole::Uncovered(square)])
        }))
    }

    fn emit_square(&self, square: Square, out: &mut dyn ConstraintSink) {
        let predicates @ [.., uncovered] = self.predicates(square);
        out.add(Constraint::ExactlyOne(&predicates));
        if !self.region.contains(square) {
            out.add(Constraint::Clause(&[uncovered]));
        } else if !self.allows_uncovered {
            out.add(Constraint::Clause(&[-uncovered]));
        }
        for side in SIDES {
            let paired = self.pairing_literal(square, side);
            match self.region.get_adjacent(square, side) {
                Some(other) => out.add(Constraint::Clause(&[
                    -paired,
                    self.pairing_literal(other, side.opposite()),
                ])),
                None => out.add(Constraint::Clause(&[-paired])),
            }
        }
    }

    /// A pairing that the neighbour does not reciprocate becomes a piece of one square.
    fn decode(&self, is_true: &dyn Fn(Lit) -> bool) -> Solution {
        let pairings = self
            .region
            .size()
            .squares()
            .flat_map(|square| SIDES.map(|side| (square, side)));
        let pieces = pairings
            .filter(|&(square, side)| is_true(self.pairing_literal(square, side)))
            .filter_map(
                |(square, side)| match self.region.get_adjacent(square, side) {
                    Some(other) if is_true(self.pairing_literal(other, side.opposite())) => {
                        matches!(side, Right | Down).then(|| vec![square, other])
                    }
                    _ => Some(vec![square]),
                },
            );
        Solution::Tiling(pieces.collect())
    }

    fn uncovered_literal(&self, square: Square) -> Option<Lit> {
        self.allows_uncovered.then(|| self.predicates(square)[4])
    }

    fn domino_literal(&self, square: Square, side: Direction) -> Option<Lit> {
        self.region
            .neighbour(square, side)
            .map(|_| self.pairing_literal(square, side))
    }
}
