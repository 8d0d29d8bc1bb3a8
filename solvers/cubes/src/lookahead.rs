//! Look-ahead, as in march: probes both values of some variables, and splits on the one for which
//! both shorten the most clauses. Short clauses have a higher weight, as do those whose literals
//! are likely to be false.

use toughnut_cnf::{Lit, literal_index};

use crate::assignment::Assignment;

const MAX_CANDIDATES: usize = 100;
const REFINEMENT_ROUNDS: usize = 3;
/// The factor by which each additional literal scales a clause's weight.
const WEIGHT_DECAY: f64 = 0.3;

/// Returns the split variable, or `None` if there is no candidate.
pub(crate) fn choose_variable(assignment: &mut Assignment<'_>) -> Option<Lit> {
    let weights = compute_literal_weights(assignment);
    let estimate_score =
        |variable: Lit| weights[literal_index(variable)] * weights[literal_index(-variable)];
    let mut candidates = Vec::from_iter(assignment.iter_candidates());
    candidates.sort_by(|&a, &b| estimate_score(b).total_cmp(&estimate_score(a)));
    candidates.truncate(MAX_CANDIDATES);

    let mut best_candidate = (f64::MIN, *candidates.first()?);
    for variable in candidates {
        if !assignment.propagator.is_unassigned(variable) {
            continue;
        }
        match [variable, -variable].map(|literal| measure_reduction(assignment, literal, &weights))
        {
            [Some(a), Some(b)] if a * b + a + b > best_candidate.0 => {
                best_candidate = (a * b + a + b, variable)
            }
            [Some(_), Some(_)] => {}
            // Propagation refutes both branches, so no split is better.
            [None, None] => return Some(variable),
            // A failed literal: the other value is implied, which the solver will see too.
            // Its probe has just succeeded, so assuming it causes no conflict.
            [None, _] => _ = assignment.assume(-variable),
            [_, None] => _ = assignment.assume(variable),
        }
    }
    Some(best_candidate.1)
}

fn compute_clause_weight(literals: impl Iterator<Item = Lit>, weights: &[f64]) -> f64 {
    literals
        .map(|l| WEIGHT_DECAY * weights[literal_index(-l)])
        .product()
}

/// For each literal, the weight of the clauses that it shortens, relative to the mean.
fn compute_literal_weights(assignment: &Assignment<'_>) -> Vec<f64> {
    let clauses = assignment.clauses.clauses();
    let mut weights = vec![1.0; assignment.propagator.literal_table_len()];
    for _ in 0..REFINEMENT_ROUNDS {
        let mut sums = vec![0.0; weights.len()];
        for reduced_clause in clauses.iter().filter_map(|c| assignment.reduce_clause(c)) {
            let clause_weight = compute_clause_weight(reduced_clause.clone(), &weights);
            reduced_clause.for_each(|l| {
                sums[literal_index(-l)] += clause_weight / weights[literal_index(-l)]
            });
        }
        let used_count = sums.iter().filter(|&&sum| sum > 0.0).count();
        let mean = (sums.iter().sum::<f64>() / used_count as f64).max(f64::MIN_POSITIVE);
        // The upper bound keeps a long clause's product from growing.
        let normalize_weight = |sum: &f64| (sum / mean).clamp(0.1, 1.0 / WEIGHT_DECAY);
        weights = sums.iter().map(normalize_weight).collect();
    }
    weights
}

/// The total weight of the clauses that `literal` shortens, or `None` on a conflict.
fn measure_reduction(
    assignment: &mut Assignment<'_>,
    literal: Lit,
    weights: &[f64],
) -> Option<f64> {
    let trail_length = assignment.propagator.trail().len();
    let total_weight = assignment.assume(literal).then(|| {
        let implied_literals = assignment.propagator.trail()[trail_length..].iter();
        let reduced_clauses =
            implied_literals.flat_map(|&(l, _)| assignment.reduce_occurrences(-l));
        reduced_clauses
            .map(|reduced_clause| compute_clause_weight(reduced_clause, weights))
            .sum::<f64>()
            / (WEIGHT_DECAY * WEIGHT_DECAY)
    });
    assignment.propagator.backtrack(trail_length);
    total_weight
}
