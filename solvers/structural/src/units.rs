use rustc_hash::FxHashMap;
use toughnut_cnf::Lit;

use crate::proof::{Lemmas, ProofLogger, ProofStop};
use crate::propagator::FormulaPropagator;

/// A unit clause for each fixed variable, so that hints need not repeat its derivation.
pub struct UnitClauses(FxHashMap<Lit, i64>);

impl UnitClauses {
    /// Derives a unit clause for each fixed variable that has none in the formula.
    pub fn derive(
        propagator: &FormulaPropagator,
        proof: &mut ProofLogger,
    ) -> Result<Self, ProofStop> {
        let mut units = Self(FxHashMap::default());
        for (literal, reason) in propagator.implied_literals() {
            let clause = propagator.formula().clause(reason as usize);
            let false_literals = clause.iter().filter(|&&other| other != literal);
            let hints: Vec<i64> = false_literals
                .map(|&other| units.id(other))
                .chain([i64::from(reason) + 1])
                .collect();
            let id = match hints[..] {
                [unit] => unit,
                _ => proof.add_folded_clause(&[literal], &hints, &mut Lemmas::default())?,
            };
            units.0.insert(literal.abs(), id);
        }
        Ok(units)
    }

    /// The id of the unit clause on this literal's variable.
    pub fn id(&self, literal: Lit) -> i64 {
        self.0[&literal.abs()]
    }
}
