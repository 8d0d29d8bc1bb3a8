//! A variable for each edge: exactly one at each left vertex, and at most one at each right one.

use std::sync::Arc;

use toughnut_cnf::Lit;
use toughnut_constraints::{Constraint, ConstraintSink};
use toughnut_lowering::estimate_exactly_one;
use toughnut_puzzles::{EncodingOptions, Matching, Solution};

use super::encoder::{Encode, Goal, PuzzleEncoder, decode_edges};
use crate::limit::TooLarge;
use crate::variable_role::VariableRole;

#[derive(Debug)]
struct MatchingEncoder {
    puzzle: Matching,
    /// The incident edge variables of each left vertex and of each right vertex.
    sides: [Vec<Vec<Lit>>; 2],
}

impl Encode for Matching {
    fn create_encoder(
        &self,
        options: EncodingOptions,
        _: Goal,
    ) -> Result<Arc<dyn PuzzleEncoder>, TooLarge> {
        let mut sides =
            [self.left_count(), self.right_count()].map(|vertices| vec![Vec::new(); vertices]);
        for (variable, &(left, right)) in (1..).zip(self.edges()) {
            sides[0][left - 1].push(variable);
            sides[1][right - 1].push(variable);
        }
        let vertices = sides.iter().flatten();
        TooLarge::check_clause_count(
            vertices
                .map(|incident_edges| {
                    estimate_exactly_one(incident_edges.len(), options.at_most_one)
                })
                .sum(),
        )?;
        let puzzle = self.clone();
        Ok(Arc::new(MatchingEncoder { puzzle, sides }))
    }
}

impl PuzzleEncoder for MatchingEncoder {
    fn variable_count(&self) -> usize {
        self.puzzle.edges().len()
    }

    fn roles(&self) -> Box<dyn Iterator<Item = VariableRole> + '_> {
        let edges = self.puzzle.edges().iter();
        Box::new(edges.copied().map(VariableRole::from_edge))
    }

    fn emit_global(&self, out: &mut dyn ConstraintSink) {
        let [left, right] = &self.sides;
        left.iter()
            .for_each(|incident_edges| out.add(Constraint::ExactlyOne(incident_edges)));
        right
            .iter()
            .for_each(|incident_edges| out.add(Constraint::AtMostOne(incident_edges)));
    }

    fn decode(&self, is_true: &dyn Fn(Lit) -> bool) -> Solution {
        decode_edges(self.puzzle.edges().iter().copied(), is_true)
    }
}
