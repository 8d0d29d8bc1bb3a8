//! A variable for each domino position, numbered as in the SAT Competition's files.

use toughnut_cnf::Lit;
use toughnut_constraints::{Constraint, ConstraintSink};
use toughnut_puzzles::Direction::{self, Down, Left, Right, Up};
use toughnut_puzzles::{Region, Solution, Square};

use super::encoder::{PuzzleEncoder, to_variable};
use crate::variable_role::VariableRole;

#[derive(Debug)]
pub(super) struct EdgeEncoder {
    region: Region,
    /// Whether each square also has a variable for being uncovered, after all the dominoes.
    allows_uncovered: bool,
    edges_per_row: usize,
    edges_per_column: usize,
}

impl EdgeEncoder {
    pub fn new(region: &Region, allows_uncovered: bool) -> Self {
        let size = region.size();
        Self {
            region: region.clone(),
            allows_uncovered,
            edges_per_row: size.cols - usize::from(!region.wraps_columns()),
            edges_per_column: size.rows - usize::from(!region.wraps_rows()),
        }
    }

    fn position_count(&self) -> usize {
        let size = self.region.size();
        size.rows * self.edges_per_row + size.cols * self.edges_per_column
    }

    /// Returns the literal of the domino on `square` and `other`. Horizontal dominoes are numbered
    /// in row-major order, then vertical ones in column-major order.
    #[inline]
    fn edge_literal(&self, square: Square, side: Direction, other: Square) -> Lit {
        let first = if matches!(side, Right | Down) {
            square
        } else {
            other
        };
        to_variable(match side {
            Left | Right => first.row * self.edges_per_row + first.col,
            Up | Down => {
                self.region.size().rows * self.edges_per_row
                    + first.col * self.edges_per_column
                    + first.row
            }
        })
    }
}

impl PuzzleEncoder for EdgeEncoder {
    fn variable_count(&self) -> usize {
        self.position_count() + usize::from(self.allows_uncovered) * self.region.size().area()
    }

    fn roles(&self) -> Box<dyn Iterator<Item = VariableRole> + '_> {
        let size = self.region.size();
        let column_major = (0..size.cols)
            .flat_map(move |col| (0..size.rows).map(move |row| Square::new(row, col)));
        let positions = size
            .squares()
            .map(|s| (s, Right))
            .chain(column_major.map(|s| (s, Down)));
        let dominoes = positions.filter_map(|(s, side)| {
            Some(VariableRole::from_piece([
                s,
                self.region.get_adjacent(s, side)?,
            ]))
        });
        let uncovered_roles = size
            .squares()
            .filter(|_| self.allows_uncovered)
            .map(VariableRole::Uncovered);
        Box::new(dominoes.chain(uncovered_roles))
    }

    fn emit_square(&self, square: Square, out: &mut dyn ConstraintSink) {
        if !self.region.contains(square) {
            for side in [Left, Right, Up, Down] {
                if let Some(other) = self.region.get_adjacent(square, side) {
                    out.add(Constraint::Clause(&[
                        -self.edge_literal(square, side, other)
                    ]));
                }
            }
            if let Some(uncovered) = self.uncovered_literal(square) {
                out.add(Constraint::Clause(&[-uncovered]));
            }
            return;
        }
        let (mut choices, mut count) = ([0; 5], 0);
        let mut push_choice = |choice: Option<Lit>| {
            if let Some(literal) = choice {
                choices[count] = literal;
                count += 1;
            }
        };
        // The loop is unrolled so that the compiler can constant-fold each direction.
        push_choice(self.domino_literal(square, Up));
        push_choice(self.domino_literal(square, Left));
        push_choice(self.domino_literal(square, Down));
        push_choice(self.domino_literal(square, Right));
        push_choice(self.uncovered_literal(square));
        out.add(Constraint::ExactlyOne(&choices[..count]));
    }

    fn decode(&self, is_true: &dyn Fn(Lit) -> bool) -> Solution {
        let positions = self
            .region
            .size()
            .squares()
            .flat_map(|square| [(square, Right), (square, Down)]);
        let dominoes = positions.filter_map(|(square, side)| {
            let other = self.region.get_adjacent(square, side)?;
            is_true(self.edge_literal(square, side, other)).then(|| vec![square, other])
        });
        Solution::Tiling(dominoes.collect())
    }

    fn uncovered_literal(&self, square: Square) -> Option<Lit> {
        (self.allows_uncovered)
            .then(|| to_variable(self.position_count() + self.region.size().index(square)))
    }

    #[inline(always)]
    fn domino_literal(&self, square: Square, side: Direction) -> Option<Lit> {
        Some(self.edge_literal(square, side, self.region.neighbour(square, side)?))
    }
}
