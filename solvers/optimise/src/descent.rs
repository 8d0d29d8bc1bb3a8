//! Solution-improving search: seeks a solution below a limit, with a new solver for each limit.
//!
//! A defined variable says that the objective is within the limit, and the solver assumes it. So
//! the clauses rule out no solution, and a refuted assumption is a lower bound.

use std::cell::RefCell;

use toughnut_cnf::{Formula, Lit};
use toughnut_common::choices::{Cardinality, EncodingOptions, PseudoBoolean};
use toughnut_constraints::{ConstraintId, Prover, Weight};
use toughnut_lowering::Lowering;

use super::error::OptimiseError;
use super::log::{Oracle, OracleResult, ProofLog};
use super::search::SearchState;

/// The maximum objective length for non-adder encodings, whose derivations are slow above it.
const MAX_TERMS_WITHOUT_ADDER: usize = 400;

struct BoundQuery<'a, 'w> {
    oracle: Oracle<'a, 'w>,
    cost_limit: Weight,
    selector: Lit,
    /// The implication from the negated `selector` to an objective above `limit`.
    converse_id: ConstraintId,
    clause_ids: Vec<ConstraintId>,
}

#[derive(Default)]
pub struct DescentSearch<'a, 'w> {
    query: Option<BoundQuery<'a, 'w>>,
    /// Whether the limit decreases by 1, not 1/8 of the gap. Set by an UNSAT or timed-out query.
    uses_unit_steps: bool,
}

impl<'a, 'w> DescentSearch<'a, 'w> {
    /// Searches until the bounds meet or `stop` returns true. It needs a first solution.
    pub fn run(
        &mut self,
        log: &'a RefCell<ProofLog<'w>>,
        search: &mut SearchState,
        stop: &dyn Fn() -> bool,
    ) -> Result<(), OptimiseError> {
        let mut is_first = true;
        while let Some(upper_bound) = search
            .upper_bound()
            .filter(|_| !search.is_done() && !stop())
        {
            let step = if self.uses_unit_steps {
                0
            } else {
                (upper_bound - search.lower_bound.0) / 8
            };
            let cost_limit = upper_bound - 1 - step;
            if let Some(old_query) = self
                .query
                .take_if(|old_query| old_query.cost_limit != cost_limit)
            {
                log.borrow_mut().delete(&old_query.clause_ids);
                old_query.oracle.delete_learned_clauses();
            }
            let query = match &mut self.query {
                Some(query) => query,
                empty_slot => empty_slot.insert(BoundQuery::new(log, search, cost_limit)?),
            };
            match query.oracle.solve(&[query.selector], None, stop)? {
                OracleResult::Unknown => self.uses_unit_steps |= is_first,
                OracleResult::Model => {
                    search.record_model(&query.oracle)?;
                    if search.upper_bound() > Some(cost_limit) {
                        return Err(OptimiseError::Internal(
                            "a model exceeds the encoded cost limit".into(),
                        ));
                    }
                }
                OracleResult::Core(_, id) => {
                    let summands = [(1, query.converse_id), (cost_limit + 1, id)];
                    search.raise_lower_bound(
                        cost_limit + 1,
                        log.borrow_mut().derive_sum(&summands, None),
                    );
                    self.uses_unit_steps = true;
                }
            }
            is_first = false;
        }
        Ok(())
    }
}

impl<'a, 'w> BoundQuery<'a, 'w> {
    fn new(
        log: &'a RefCell<ProofLog<'w>>,
        search: &SearchState,
        cost_limit: Weight,
    ) -> Result<Self, OptimiseError> {
        let (terms, mut formula) = (&search.terms, Formula::new());
        let mut options = EncodingOptions::default();
        if terms.len() > MAX_TERMS_WITHOUT_ADDER {
            (options.cardinality, options.pseudo_boolean) =
                (Cardinality::Adder, PseudoBoolean::Adder);
        } else {
            options.pseudo_boolean = PseudoBoolean::Watchdog;
        }
        let negated_terms =
            Vec::from_iter(terms.iter().map(|&(weight, literal)| (weight, -literal)));
        let weight_sum: Weight = terms.iter().map(|term| term.0).sum();
        let (selector, [premise, converse_id]) = log
            .borrow_mut()
            .define_variable(&negated_terms, weight_sum - cost_limit);
        let mut variable_count = log.borrow().variable_count;
        let clause_ids = Lowering::derive_guarded_bound(
            (selector, terms, cost_limit),
            options,
            premise,
            &mut variable_count,
            &mut formula,
            &mut *log.borrow_mut(),
        );
        log.borrow_mut().variable_count = variable_count;
        let mut oracle = search.create_oracle(log)?;
        for (clause, &id) in formula.clauses().zip(&clause_ids) {
            oracle.add_clause(clause, id)?;
        }
        Ok(Self {
            oracle,
            cost_limit,
            selector,
            converse_id,
            clause_ids,
        })
    }
}
