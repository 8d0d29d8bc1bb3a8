//! The binary implication graph (Aspvall, Plass and Tarjan) of the clauses with two unassigned
//! literals.

use toughnut_cnf::{Lists, Lit, literal_index};

use crate::propagator::FormulaPropagator;

pub struct ImplicationGraph {
    /// By literal, the literals that it implies through one clause.
    pub successors: Lists<Lit>,
    /// Each literal's equivalence class representative. The mapping commutes with negation.
    pub representatives: Vec<Lit>,
    /// Literals that are equivalent to their negations.
    pub contradictory_literals: Vec<Lit>,
}

pub fn iter_literals(table_length: usize) -> impl Iterator<Item = Lit> {
    (0..(table_length / 2) as Lit).flat_map(|variable| [variable, -variable])
}

/// The clauses with two unassigned literals, each with its index.
pub fn iter_binary_clauses(
    propagator: &FormulaPropagator,
) -> impl Iterator<Item = (u32, [Lit; 2])> + Clone {
    let clauses = propagator
        .unsatisfied_clauses()
        .filter(|&(.., unassigned_count)| unassigned_count == 2);
    clauses.filter_map(|(index, clause, _)| {
        let mut unassigned_literals = clause
            .iter()
            .copied()
            .filter(|&literal| propagator.is_unassigned(literal));
        Some((
            index,
            [unassigned_literals.next()?, unassigned_literals.next()?],
        ))
    })
}

impl ImplicationGraph {
    pub fn new(propagator: &FormulaPropagator) -> Self {
        let binary_clauses: Vec<_> = iter_binary_clauses(propagator)
            .map(|(_, literals)| literals)
            .collect();
        let edges = binary_clauses
            .iter()
            .flat_map(|&[a, b]| [(literal_index(-a), b), (literal_index(-b), a)]);
        let table_length = propagator.literal_table_len();
        Self {
            successors: Lists::from_pairs(table_length, edges),
            representatives: iter_literals(table_length).collect(),
            contradictory_literals: Vec::new(),
        }
    }

    /// For each entry of `successors`, the index of its binary clause.
    pub fn build_edge_clauses(propagator: &FormulaPropagator) -> Lists<u32> {
        let edges = iter_binary_clauses(propagator)
            .flat_map(|(index, [a, b])| [(literal_index(-a), index), (literal_index(-b), index)]);
        Lists::from_pairs(propagator.literal_table_len(), edges)
    }

    /// Equivalent literals are the strongly connected components, found by Kosaraju's algorithm.
    /// The reversed graph is this one with every literal negated.
    pub fn merge_equivalent_literals(&mut self) {
        let table_length = self.representatives.len();
        let (mut postorder, mut is_seen, mut stack) =
            (Vec::new(), vec![false; table_length], Vec::new());
        for start in iter_literals(table_length).skip(2) {
            if !std::mem::replace(&mut is_seen[literal_index(start)], true) {
                stack.push((start, 0));
            }
            while let Some((literal, edge_index)) = stack.pop() {
                let Some(&successor) = self.successors[literal_index(literal)].get(edge_index)
                else {
                    postorder.push(literal);
                    continue;
                };
                stack.push((literal, edge_index + 1));
                if !std::mem::replace(&mut is_seen[literal_index(successor)], true) {
                    stack.push((successor, 0));
                }
            }
        }
        let mut component = Vec::new();
        for start in postorder.into_iter().rev() {
            component.clear();
            component.extend(std::mem::take(&mut is_seen[literal_index(start)]).then_some(start));
            let mut queue_head = 0;
            while let Some(&literal) = component.get(queue_head) {
                queue_head += 1;
                let predecessors = self.successors[literal_index(-literal)]
                    .iter()
                    .map(|&other| -other);
                component.extend(
                    predecessors
                        .filter(|&other| std::mem::take(&mut is_seen[literal_index(other)])),
                );
            }
            let representative = component
                .iter()
                .copied()
                .min_by_key(|literal| literal.abs());
            if let Some(representative) = representative {
                component.iter().for_each(|&literal| {
                    self.representatives[literal_index(literal)] = representative
                });
                self.contradictory_literals.extend(
                    (self.representatives[literal_index(-representative)] == representative)
                        .then_some(representative),
                );
            }
        }
    }
}
