//! Shows that one literal excludes others, by breadth-first search in the implication graph.
//!
//! The pairwise, sequential, commander, bitwise, ladder, product and bimander encodings all
//! exclude through binary clauses alone, so none needs a case of its own.

use toughnut_cnf::{Lit, literal_index};
use toughnut_modular::{Budget, BudgetExhausted};

use crate::graph::ImplicationGraph;

pub struct Prober<'a> {
    graph: &'a ImplicationGraph,
    /// For each literal, its state in the latest search.
    visits: Vec<Visit>,
    /// The id of the latest search.
    search_id: u32,
    queue: Vec<Lit>,
}

#[derive(Clone, Copy, Default)]
struct Visit {
    /// The ids of the last search that had the literal as a target, and of the last that visited
    /// it. Comparing ids avoids clearing the table between searches.
    target_search_id: u32,
    visit_search_id: u32,
    predecessor: Lit,
    /// The literal's index in the successor list of `predecessor`.
    edge_index: u32,
}

impl<'a> Prober<'a> {
    pub fn new(graph: &'a ImplicationGraph) -> Self {
        Self {
            graph,
            visits: vec![Visit::default(); graph.successors.len()],
            search_id: 0,
            queue: Vec::new(),
        }
    }

    /// Whether `start` implies the negation of each of `other_literals`. The search stops at the
    /// last target, so a true exactly-one constraint visits only its neighbourhood.
    pub fn excludes_all(
        &mut self,
        start: Lit,
        other_literals: &[Lit],
        budget: &mut Budget,
    ) -> Result<bool, BudgetExhausted> {
        self.search_id += 1;
        other_literals.iter().for_each(|&other| {
            self.visits[literal_index(-other)].target_search_id = self.search_id
        });
        self.visits[literal_index(start)].visit_search_id = self.search_id;
        self.queue.clear();
        self.queue.push(start);
        let (mut remaining_count, mut queue_head) = (other_literals.len(), 0);
        while let (Some(&literal), 1..) = (self.queue.get(queue_head), remaining_count) {
            queue_head += 1;
            let successors = &self.graph.successors[literal_index(literal)];
            budget.consume_steps(1 + successors.len() / 4)?;
            for (edge, &successor) in (0..).zip(successors) {
                let visit = &mut self.visits[literal_index(successor)];
                if visit.visit_search_id != self.search_id {
                    (visit.visit_search_id, visit.predecessor, visit.edge_index) =
                        (self.search_id, literal, edge);
                    remaining_count -= usize::from(visit.target_search_id == self.search_id);
                    self.queue.push(successor);
                }
            }
        }
        Ok(remaining_count == 0)
    }

    /// The path by which the latest search reached `end`, in reverse. Each edge is `(source, index
    /// among the source's successors, target)`.
    pub fn trace_path(&self, mut end: Lit) -> impl Iterator<Item = (Lit, usize, Lit)> {
        std::iter::from_fn(move || {
            let Visit {
                predecessor,
                edge_index: edge,
                ..
            } = self.visits[literal_index(end)];
            (end != self.queue[0]).then(|| {
                (
                    predecessor,
                    edge as usize,
                    std::mem::replace(&mut end, predecessor),
                )
            })
        })
    }
}
