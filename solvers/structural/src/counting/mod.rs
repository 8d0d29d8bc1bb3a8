//! Pigeons and holes: clauses that each need a true literal, and groups of literals of which at
//! most one can be true. A maximum matching suggests a model, or shows a Hall violator: a set of
//! pigeons with too few holes.

mod candidates;
mod groups;
mod implications;
mod refutation;

use candidates::Candidates;
use groups::Pigeonhole;
use implications::{Implications, ProbeScope};
pub use refutation::HallViolator;

use toughnut_cnf::Lit;
use toughnut_modular::{Budget, BudgetExhausted, MaximumMatching};

use crate::propagator::FormulaPropagator;
use crate::structure::GroupSummary;

const MAX_VIOLATOR_ROOTS: usize = 64;

/// Appends to `partial_models` sets of literals that may extend to a model. Also learns the
/// negations of failed literals, which may leave `propagator` in conflict.
pub fn find_violator(
    propagator: &mut FormulaPropagator,
    summary: &mut Option<GroupSummary>,
    partial_models: &mut Vec<Vec<Lit>>,
    budget: &mut Budget,
) -> Result<Option<HallViolator>, BudgetExhausted> {
    let literal_count = propagator.formula().size().literals;
    for scope in [ProbeScope::Transitive, ProbeScope::Auxiliary] {
        // Skip the second search on a large formula in which the first found no pigeons.
        if scope == ProbeScope::Auxiliary && summary.is_none() && literal_count > 1 << 20 {
            break;
        }
        let Some(implications) = Implications::find(propagator, scope, budget)? else {
            return Ok(None);
        };
        let candidates = Candidates::new(&implications, budget)?;
        let pigeon_sets = candidates.propose_pigeon_sets();
        // With no pigeon left, the literals of the removed clauses may satisfy the formula,
        // provided that every long clause was considered.
        if pigeon_sets.is_empty() && implications.covers_all_long_clauses {
            partial_models.push(candidates.satisfying_literals().collect());
        }
        for pigeons in pigeon_sets {
            let problem = Pigeonhole::new(&candidates, &pigeons, budget)?;
            let get_holes = |pigeon| &problem.holes_by_pigeon[pigeon];
            let matching = MaximumMatching::find(
                (problem.holes_by_pigeon.len(), problem.hole_count),
                get_holes,
                budget,
            )?;
            // The smallest violator gives the shortest proof.
            let mut violator: Option<Vec<usize>> = None;
            for &root in matching.unmatched().iter().take(MAX_VIOLATOR_ROOTS) {
                let max_size = violator.as_ref().map_or(usize::MAX, Vec::len);
                violator = matching
                    .find_hall_violator(&[root], get_holes, max_size)
                    .or(violator);
            }
            let group_summary = GroupSummary {
                at_least_one: problem.pigeons.len(),
                at_most_one: problem.hole_count,
                hall_violator: violator.as_ref().map(Vec::len),
            };
            if let Some(violator) = violator {
                *summary = Some(group_summary);
                return Ok(Some(HallViolator::new(problem, &violator)));
            }
            summary.get_or_insert(group_summary);
            let matched_literals = matching
                .pairs()
                .filter_map(|(pigeon, hole)| problem.find_literals(pigeon, hole).next());
            partial_models.push(
                matched_literals
                    .chain(candidates.satisfying_literals())
                    .collect(),
            );
        }
    }
    Ok(None)
}
