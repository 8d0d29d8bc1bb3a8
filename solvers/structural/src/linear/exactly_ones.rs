//! Finds the clauses whose literals all exclude each other.

use toughnut_cnf::{Lit, literal_index};
use toughnut_modular::{Budget, BudgetExhausted};

use super::equations::Equations;
use super::prober::Prober;
use crate::graph::{ImplicationGraph, iter_binary_clauses};
use crate::propagator::FormulaPropagator;

/// Finds the clauses whose literals exclude each other, as equations. The result is empty unless
/// one of them has more than two literals.
pub fn recover_exactly_ones(
    propagator: &FormulaPropagator,
    budget: &mut Budget,
) -> Result<Equations, BudgetExhausted> {
    budget.consume_steps(2 * propagator.formula().size().literals as usize)?;
    let mut graph = ImplicationGraph::new(propagator);
    let mut prober = Prober::new(&graph);
    let (mut equations, mut literals) = (Equations::default(), Vec::new());
    for (index, clause, _) in propagator
        .unsatisfied_clauses()
        .filter(|&(.., unassigned_count)| unassigned_count > 2)
    {
        literals.clear();
        literals.extend(
            clause
                .iter()
                .filter(|&&literal| propagator.is_unassigned(literal)),
        );
        literals.sort_unstable_by_key(|literal: &Lit| literal.abs());
        let is_candidate = literals.windows(2).all(|pair| pair[0] != -pair[1])
            && literals
                .iter()
                .all(|&literal| !graph.successors[literal_index(literal)].is_empty());
        if is_candidate && is_clique(&literals, &mut prober, budget)? {
            equations.add_exactly_one(&literals, index);
        }
    }
    if equations.len() > 0 {
        graph.merge_equivalent_literals();
        add_equivalences(propagator, &graph, &mut equations);
    }
    Ok(equations)
}

/// Whether `literals` are pairwise exclusive. Exclusion is symmetric, so each pair is tested once.
fn is_clique(
    literals: &[Lit],
    prober: &mut Prober,
    budget: &mut Budget,
) -> Result<bool, BudgetExhausted> {
    for (index, &literal) in literals.iter().enumerate() {
        if !prober.excludes_all(literal, &literals[index + 1..], budget)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The clause `a ∨ b` is an exactly-one constraint if ¬a and b are equivalent. Only a spanning
/// forest of such clauses is added, found by union-find, since it implies the rest.
fn add_equivalences(
    propagator: &FormulaPropagator,
    graph: &ImplicationGraph,
    equations: &mut Equations,
) {
    let mut parents: Vec<u32> = (0..propagator.literal_table_len() as u32 / 2).collect();
    for (index, [a, b]) in iter_binary_clauses(propagator) {
        if graph.representatives[literal_index(-a)] != graph.representatives[literal_index(b)] {
            continue;
        }
        let [first, second] = [a, b].map(|literal| {
            let mut variable = literal.unsigned_abs() as usize;
            while parents[variable] as usize != variable {
                parents[variable] = parents[parents[variable] as usize];
                variable = parents[variable] as usize;
            }
            variable
        });
        if first != second {
            parents[first] = second as u32;
            equations.add_exactly_one(&[a, b], index);
        }
    }
}
