//! Extends a partial model to a model of the entire formula, without search.

use toughnut_cnf::{Lit, Model};
use toughnut_modular::{Budget, BudgetExhausted};

use crate::propagator::FormulaPropagator;

/// Assigns each consistent literal of `partial_model`, then satisfies the remaining clauses
/// greedily. Restores `propagator` afterwards. Only failed assignments consume `budget`.
pub fn complete_model(
    propagator: &mut FormulaPropagator,
    partial_model: &[Lit],
    budget: &mut Budget,
) -> Result<Option<Model>, BudgetExhausted> {
    let trail_length = propagator.trail().len();
    let model = extend_greedily(propagator, partial_model, budget);
    propagator.backtrack(trail_length);
    model
}

fn extend_greedily(
    propagator: &mut FormulaPropagator,
    partial_model: &[Lit],
    budget: &mut Budget,
) -> Result<Option<Model>, BudgetExhausted> {
    let mut try_literal = |propagator: &mut FormulaPropagator, literal: Lit| {
        let trail_length = propagator.trail().len();
        if !propagator.assume(literal) {
            budget.consume_steps(1 + propagator.trail().len() - trail_length)?;
            propagator.backtrack(trail_length);
        }
        Ok(())
    };
    for &literal in partial_model {
        try_literal(propagator, literal)?;
    }
    for index in 0..propagator.formula().num_clauses() {
        while !propagator.satisfies(propagator.formula().clause(index)) {
            let clause = propagator.formula().clause(index);
            let Some(&literal) = clause
                .iter()
                .find(|&&literal| propagator.is_unassigned(literal))
            else {
                return Ok(None);
            };
            try_literal(propagator, literal)?;
            // A literal that has failed here is false in every extension.
            if propagator.is_unassigned(literal) && !propagator.assume(-literal) {
                return Ok(None);
            }
        }
    }
    let variables = 1..=propagator.formula().num_variables() as Lit;
    Ok(Some(Model::from_values(
        variables.map(|variable| propagator.is_true(variable)),
    )))
}
