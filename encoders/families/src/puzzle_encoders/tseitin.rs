//! A variable for each edge, and a parity constraint for each vertex.

use std::sync::Arc;

use toughnut_cnf::Lit;
use toughnut_constraints::{Constraint, ConstraintSink};
use toughnut_lowering::estimate_parity;
use toughnut_puzzles::{EncodingOptions, Solution, Tseitin};

use super::encoder::{Encode, Goal, PuzzleEncoder, decode_edges};
use crate::limit::TooLarge;
use crate::variable_role::VariableRole;

#[derive(Debug)]
struct TseitinEncoder(Tseitin);

impl Encode for Tseitin {
    fn create_encoder(
        &self,
        options: EncodingOptions,
        _: Goal,
    ) -> Result<Arc<dyn PuzzleEncoder>, TooLarge> {
        TooLarge::check_clause_count(
            self.vertex_count() as f64
                * estimate_parity(self.degree(), options.xor, options.xor_cut_length),
        )?;
        Ok(Arc::new(TseitinEncoder(self.clone())))
    }
}

impl PuzzleEncoder for TseitinEncoder {
    fn variable_count(&self) -> usize {
        self.0.vertex_count() * self.0.degree() / 2
    }

    fn roles(&self) -> Box<dyn Iterator<Item = VariableRole> + '_> {
        let edges = self.0.edges().iter();
        Box::new(edges.copied().map(VariableRole::from_edge))
    }

    fn emit_global(&self, out: &mut dyn ConstraintSink) {
        let mut incident_edges = vec![Vec::new(); self.0.vertex_count()];
        for (variable, &(from, to)) in (1..).zip(self.0.edges()) {
            incident_edges[from - 1].push(variable);
            incident_edges[to - 1].push(variable);
        }
        for (vertex, edges) in (1..).zip(&incident_edges) {
            out.add(Constraint::parity(edges, self.0.is_charged(vertex)));
        }
    }

    fn decode(&self, is_true: &dyn Fn(Lit) -> bool) -> Solution {
        decode_edges(self.0.edges().iter().copied(), is_true)
    }
}
