//! The state that the searches share: the lower bound and the best solution.

use std::cell::RefCell;

use toughnut_cnf::{Formula, Lit, Model};
use toughnut_constraints::{ConstraintId, Objective, Term, Weight};
use toughnut_families::Encoding;
use toughnut_lowering::DerivedFormula;

use super::error::OptimiseError;
use super::log::{Oracle, ProofLog};

/// Bounds are on the sum of `terms`, whose weights are positive. The objective is that sum plus
/// `offset`.
pub struct SearchState<'s> {
    pub encoding: &'s Encoding,
    pub objective: &'s Objective,
    pub terms: Vec<Term>,
    pub offset: Weight,
    pub formula: &'s Formula,
    pub derived_formula: DerivedFormula,
    pub on_progress: &'s dyn Fn(Weight, Option<Weight>),
    /// The lower bound, and the constraint that gives it.
    pub lower_bound: (Weight, ConstraintId),
    pub best_solution: Option<(Weight, Model)>,
    pub contradiction: Option<ConstraintId>,
}

impl SearchState<'_> {
    /// Creates a solver loaded with the problem's clauses.
    pub fn create_oracle<'a, 'w>(
        &self,
        log: &'a RefCell<ProofLog<'w>>,
    ) -> Result<Oracle<'a, 'w>, OptimiseError> {
        let mut oracle = Oracle::new(log)?;
        for (clause, &id) in self.formula.clauses().zip(&self.derived_formula.ids) {
            let mapped_literals = clause
                .iter()
                .map(|&literal| self.derived_formula.literal(literal));
            oracle.add_clause(&Vec::from_iter(mapped_literals), id)?;
        }
        Ok(oracle)
    }

    pub fn upper_bound(&self) -> Option<Weight> {
        self.best_solution.as_ref().map(|best| best.0)
    }

    pub fn is_done(&self) -> bool {
        self.contradiction.is_some()
            || self
                .upper_bound()
                .is_some_and(|upper_bound| upper_bound <= self.lower_bound.0)
    }

    /// Records the oracle's current model as a solution.
    pub fn record_model(&mut self, oracle: &Oracle) -> Result<(), OptimiseError> {
        let variables = 1..=self.encoding.problem().variables() as Lit;
        self.record_solution(&Model::from_values(
            variables.map(|variable| oracle.solver.value(variable)),
        ))
    }

    /// Verifies `values` against the puzzle's rules or the user's constraints, and keeps the best.
    pub fn record_solution(&mut self, values: &Model) -> Result<(), OptimiseError> {
        let cost = self.encoding.verify_values(values)?.cost.unwrap_or(0);
        let sum = self.objective.apply_sign(cost) - self.offset;
        if self
            .upper_bound()
            .is_none_or(|upper_bound| sum < upper_bound)
        {
            self.best_solution = Some((sum, values.clone()));
            self.report_progress(0);
        }
        Ok(())
    }

    pub fn raise_lower_bound(&mut self, bound: Weight, id: ConstraintId) {
        self.lower_bound = self.lower_bound.max((bound, id));
        self.report_progress(0);
    }

    /// Reports the bounds. `lower_bound` is a search's bound that is not yet derived in the proof.
    pub fn report_progress(&self, lower_bound: Weight) {
        let compute_cost = |sum| self.objective.apply_sign(sum + self.offset);
        (self.on_progress)(
            compute_cost(lower_bound.max(self.lower_bound.0)),
            self.upper_bound().map(compute_cost),
        );
    }
}
