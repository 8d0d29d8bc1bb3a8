//! Finds the mutually exclusive literals of long clauses by probing the binary implication graph.
//!
//! Every standard at-most-one encoding propagates through such implications alone. A binary pigeon
//! clause needs no special case: it merges its two holes, which preserves the deficiency.

use toughnut_cnf::{Lists, Lit, literal_index};
use toughnut_modular::{Budget, BudgetExhausted};

use crate::compact::collect_sorted_set;
use crate::graph::{ImplicationGraph, iter_literals};
use crate::propagator::FormulaPropagator;

/// The literals through which probing follows implications.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProbeScope {
    /// Through any literal. This handles at-most-one encodings, but merges the holes of a pigeon
    /// that has only two.
    Transitive,
    /// Only through auxiliary variables, so that unrelated clauses cannot chain holes together.
    Auxiliary,
}

/// The result of probing. With `ProbeScope::Transitive`, literals represent equivalence classes.
pub struct Implications {
    pub scope: ProbeScope,
    /// The distinct long clauses, each sorted, except those with one of `unconstrained_literals`.
    pub clauses: Lists<Lit>,
    /// For each omitted clause, a literal of it that excludes nothing.
    pub unconstrained_literals: Vec<Lit>,
    /// Which literals of `clauses` cannot be true together. Each also excludes its own negation.
    pub exclusions: Exclusions,
    pub covers_all_long_clauses: bool,
    graph: ImplicationGraph,
}

/// For each literal, the sorted list of literals that it excludes.
pub struct Exclusions(Lists<Lit>);

impl Exclusions {
    pub fn get(&self, literal: Lit) -> &[Lit] {
        &self.0[literal_index(literal)]
    }

    pub fn are_exclusive(&self, first: Lit, second: Lit) -> bool {
        self.get(first).binary_search(&second).is_ok()
    }
}

impl Implications {
    /// Probes the formula and learns failed literals' negations. Returns `None` on a conflict.
    pub fn find(
        propagator: &mut FormulaPropagator,
        scope: ProbeScope,
        budget: &mut Budget,
    ) -> Result<Option<Self>, BudgetExhausted> {
        while propagator.is_consistent() {
            budget.consume_steps(2 * propagator.formula().size().literals as usize)?;
            let mut graph = ImplicationGraph::new(propagator);
            if scope == ProbeScope::Transitive {
                graph.merge_equivalent_literals();
            }
            let (implications, failed_literals) =
                graph.probe_literals(propagator, scope, budget)?;
            if failed_literals.is_empty() {
                return Ok(Some(implications));
            }
            failed_literals
                .into_iter()
                .for_each(|literal| propagator.learn_unit(-literal));
        }
        Ok(None)
    }

    pub fn table_length(&self) -> usize {
        self.graph.representatives.len()
    }

    /// The exclusions among some of `clauses` that pass through auxiliary variables alone. An
    /// at-most-one encoding needs no others, and unrelated clauses add many spurious ones.
    pub fn find_direct_exclusions(
        &self,
        pigeon_clauses: &[usize],
        budget: &mut Budget,
    ) -> Result<Exclusions, BudgetExhausted> {
        let mut is_selected = vec![false; self.table_length()];
        for &literal in pigeon_clauses
            .iter()
            .flat_map(|&clause| &self.clauses[clause])
        {
            is_selected[literal_index(literal)] = true;
        }
        let (mut exclusion_lists, mut visit_marks) =
            (Lists::default(), vec![0; self.table_length()]);
        for start in iter_literals(self.table_length()) {
            let mut worklist = Vec::from_iter(is_selected[literal_index(start)].then_some(start));
            let mut endpoints = Vec::new();
            while let Some(literal) = worklist.pop() {
                endpoints.extend(is_selected[literal_index(-literal)].then_some(-literal));
                if literal == start
                    || !(is_selected[literal_index(literal)]
                        || is_selected[literal_index(-literal)])
                {
                    let successors = &self.graph.successors[literal_index(literal)];
                    budget.consume_steps(1 + successors.len() / 8)?;
                    worklist.extend(successors.iter().filter(|&&other| {
                        std::mem::replace(&mut visit_marks[literal_index(other)], start) != start
                    }));
                }
            }
            exclusion_lists.push(collect_sorted_set(endpoints));
        }
        Ok(Exclusions(exclusion_lists))
    }
}

impl ImplicationGraph {
    /// Follows the implications of each literal of a long clause. Also returns the failed literals.
    fn probe_literals(
        self,
        propagator: &FormulaPropagator,
        scope: ProbeScope,
        budget: &mut Budget,
    ) -> Result<(Implications, Vec<Lit>), BudgetExhausted> {
        let table_length = self.representatives.len();
        let long_clauses = propagator
            .unsatisfied_clauses()
            .filter(|&(.., unassigned_count)| unassigned_count > 2)
            .map(|(_, clause, _)| {
                clause
                    .iter()
                    .copied()
                    .filter(|&literal| propagator.is_unassigned(literal))
                    .map(|literal| self.representatives[literal_index(literal)])
            });
        let (mut constrained_clauses, mut unconstrained_literals) = (Vec::new(), Vec::new());
        for clause in long_clauses {
            match clause
                .clone()
                .find(|&literal| self.successors[literal_index(literal)].is_empty())
            {
                Some(literal) => unconstrained_literals.push(literal),
                None => constrained_clauses.push(collect_sorted_set(clause)),
            }
        }
        let covers_all_long_clauses = unconstrained_literals
            .iter()
            .all(|&literal| propagator.clauses_with(-literal).len() < 2);
        let mut clauses = Lists::default();
        let is_tautology = |clause: &Vec<Lit>| {
            clause
                .iter()
                .any(|literal| clause.binary_search(&-literal).is_ok())
        };
        collect_sorted_set(constrained_clauses)
            .into_iter()
            .filter(|clause| !is_tautology(clause))
            .for_each(|clause| clauses.push(clause));
        let mut is_in_clause = vec![false; table_length];
        clauses
            .entries()
            .for_each(|(_, literal)| is_in_clause[literal_index(literal)] = true);

        let (mut exclusion_lists, mut failed_literals) =
            (Lists::default(), self.contradictory_literals.clone());
        let (mut visit_marks, mut queue) = (vec![0; table_length], Vec::new());
        for start in iter_literals(table_length) {
            queue.clear();
            if is_in_clause[literal_index(start)] {
                visit_marks[literal_index(start)] = start;
                queue.push(start);
            }
            let mut queue_head = 0;
            while let Some(&literal) = queue.get(queue_head) {
                queue_head += 1;
                if visit_marks[literal_index(-literal)] == start {
                    failed_literals.push(start);
                    break;
                }
                let successors = &self.successors[literal_index(literal)];
                budget.consume_steps(1 + successors.len() / 8)?;
                queue.extend(successors.iter().filter(|&&other| {
                    std::mem::replace(&mut visit_marks[literal_index(other)], start) != start
                }));
            }
            queue.retain(|&literal| {
                is_in_clause[literal_index(literal)] || is_in_clause[literal_index(-literal)]
            });
            queue.sort_unstable_by_key(|&literal| -literal);
            exclusion_lists.push(queue.iter().map(|&literal| -literal));
        }
        Ok((
            Implications {
                scope,
                clauses,
                unconstrained_literals,
                exclusions: Exclusions(exclusion_lists),
                covers_all_long_clauses,
                graph: self,
            },
            failed_literals,
        ))
    }
}
