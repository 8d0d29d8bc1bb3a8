//! A variable for each square and step: a permutation in which consecutive steps are neighbours.

use std::sync::Arc;

use toughnut_cnf::Lit;
use toughnut_constraints::{Constraint, ConstraintSink};
use toughnut_lowering::estimate_exactly_one;
use toughnut_puzzles::{EncodingOptions, Solution, Square, Tour};

use super::encoder::{Encode, Goal, PuzzleEncoder, to_variable};
use crate::limit::TooLarge;
use crate::variable_role::VariableRole;

#[derive(Debug)]
struct TourEncoder {
    puzzle: Tour,
    /// The region's squares in row-major order.
    squares: Vec<Square>,
}

impl Encode for Tour {
    fn create_encoder(
        &self,
        options: EncodingOptions,
        _: Goal,
    ) -> Result<Arc<dyn PuzzleEncoder>, TooLarge> {
        let step_count = self.region().area();
        TooLarge::check_clause_count(
            2.0 * step_count as f64
                * (step_count as f64 + estimate_exactly_one(step_count, options.at_most_one)),
        )?;
        Ok(Arc::new(TourEncoder {
            puzzle: self.clone(),
            squares: self.region().squares().collect(),
        }))
    }
}

impl TourEncoder {
    fn find_rank(&self, square: Square) -> Option<usize> {
        self.squares.binary_search(&square).ok()
    }

    /// Returns the literal for "`squares[rank]` is visited at `step`". Steps are one-based.
    fn step_literal(&self, rank: usize, step: usize) -> Lit {
        to_variable(rank * self.squares.len() + step - 1)
    }
}

impl PuzzleEncoder for TourEncoder {
    fn variable_count(&self) -> usize {
        self.squares.len().pow(2)
    }

    fn roles(&self) -> Box<dyn Iterator<Item = VariableRole> + '_> {
        let iter_step_roles =
            |&square| (1..=self.squares.len()).map(move |step| VariableRole::Step(square, step));
        Box::new(self.squares.iter().flat_map(iter_step_roles))
    }

    fn emit_square(&self, square: Square, out: &mut dyn ConstraintSink) {
        let Some(rank) = self.find_rank(square) else {
            return;
        };
        let last_step = self.squares.len();
        let steps: Vec<_> = (1..=last_step)
            .map(|step| self.step_literal(rank, step))
            .collect();
        out.add(Constraint::ExactlyOne(&steps));
        for &(_, step) in self
            .puzzle
            .clues()
            .iter()
            .filter(|&&(clue, _)| clue == square)
        {
            out.add(Constraint::Clause(&[self.step_literal(rank, step)]));
        }
        // Successor clauses suffice; predecessor clauses let a clue propagate backwards too.
        let neighbours: Vec<_> = self
            .puzzle
            .region()
            .neighbours(square)
            .filter_map(|s| self.find_rank(s))
            .collect();
        let mut clause = Vec::new();
        let closing_move = self.puzzle.is_closed().then_some((last_step, 1));
        let moves = (1..last_step)
            .map(|step| (step, step + 1))
            .chain(closing_move);
        for (source_step, target_step) in moves.flat_map(|(from, to)| [(from, to), (to, from)]) {
            clause.clear();
            clause.push(-self.step_literal(rank, source_step));
            clause.extend(
                neighbours
                    .iter()
                    .map(|&other| self.step_literal(other, target_step)),
            );
            out.add(Constraint::Clause(&clause));
        }
    }

    fn emit_global(&self, out: &mut dyn ConstraintSink) {
        for step in 1..=self.squares.len() {
            let squares: Vec<_> = (0..self.squares.len())
                .map(|rank| self.step_literal(rank, step))
                .collect();
            out.add(Constraint::ExactlyOne(&squares));
        }
    }

    fn decode(&self, is_true: &dyn Fn(Lit) -> bool) -> Solution {
        let square_count = self.squares.len();
        let candidates =
            (1..=square_count).flat_map(|step| (0..square_count).map(move |rank| (rank, step)));
        let visits = candidates.filter(|&(rank, step)| is_true(self.step_literal(rank, step)));
        Solution::Tour(
            visits
                .map(|(rank, step)| (self.squares[rank], step))
                .collect(),
        )
    }
}
