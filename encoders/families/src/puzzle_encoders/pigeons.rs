//! The usual pigeonhole formula: a clause for each pigeon, and at most one pigeon in each hole.

use std::sync::Arc;

use toughnut_cnf::Lit;
use toughnut_constraints::{Constraint, ConstraintSink};
use toughnut_lowering::estimate_exactly_one;
use toughnut_puzzles::{EncodingOptions, Pigeons, Solution};

use super::encoder::{Encode, Goal, PuzzleEncoder, decode_edges, to_variable};
use crate::limit::TooLarge;
use crate::variable_role::VariableRole;

#[derive(Debug)]
struct PigeonEncoder(Pigeons);

impl Encode for Pigeons {
    fn create_encoder(
        &self,
        options: EncodingOptions,
        _: Goal,
    ) -> Result<Arc<dyn PuzzleEncoder>, TooLarge> {
        TooLarge::check_clause_count(
            self.hole_count() as f64
                * estimate_exactly_one(self.pigeon_count(), options.at_most_one),
        )?;
        Ok(Arc::new(PigeonEncoder(self.clone())))
    }
}

impl PigeonEncoder {
    fn pigeon_literal(&self, pigeon: usize, hole: usize) -> Lit {
        to_variable((pigeon - 1) * self.0.hole_count() + hole - 1)
    }

    /// Yields all (pigeon, hole) pairs in variable order.
    fn iter_pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        (1..=self.0.pigeon_count())
            .flat_map(|pigeon| (1..=self.0.hole_count()).map(move |hole| (pigeon, hole)))
    }
}

impl PuzzleEncoder for PigeonEncoder {
    fn variable_count(&self) -> usize {
        self.0.pigeon_count() * self.0.hole_count()
    }

    fn roles(&self) -> Box<dyn Iterator<Item = VariableRole> + '_> {
        Box::new(
            self.iter_pairs()
                .map(|(pigeon, hole)| VariableRole::Other(format!("pigeon {pigeon} hole {hole}"))),
        )
    }

    fn emit_global(&self, out: &mut dyn ConstraintSink) {
        let (pigeons, holes) = (1..=self.0.pigeon_count(), 1..=self.0.hole_count());
        for pigeon in pigeons.clone() {
            let hole_literals: Vec<_> = holes
                .clone()
                .map(|hole| self.pigeon_literal(pigeon, hole))
                .collect();
            out.add(Constraint::Clause(&hole_literals));
        }
        for hole in holes {
            let pigeon_literals: Vec<_> = pigeons
                .clone()
                .map(|pigeon| self.pigeon_literal(pigeon, hole))
                .collect();
            out.add(Constraint::AtMostOne(&pigeon_literals));
        }
    }

    fn decode(&self, is_true: &dyn Fn(Lit) -> bool) -> Solution {
        decode_edges(self.iter_pairs(), is_true)
    }
}
