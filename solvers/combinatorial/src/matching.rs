//! Matchings that cover the left side of a bipartite graph.

use std::collections::HashSet;

use num_bigint::BigUint;
use toughnut_boards::{Solution, format_list};
use toughnut_common::format_count;
use toughnut_modular::{Budget, EliminationOrder, LinearSystem, MaximumMatching};

use crate::counting::exact_cover::{CoverRule, ExactCover, OPTION_BYTES};
use crate::counting::{CountBudget, transfer};
use crate::{Algorithms, Count, CountError, ExplainError, Explanation};

/// A bipartite graph whose left vertices must all be matched. Vertices count from 1 on each side.
pub struct BipartiteGraph<'a> {
    /// The number of left vertices.
    pub left_count: usize,
    /// The number of right vertices.
    pub right_count: usize,
    /// The sorted edges, as `(left, right)` vertex pairs.
    pub edges: &'a [(usize, usize)],
}

impl BipartiteGraph<'_> {
    /// The problem as an exact cover, and the vertex that each item represents. The left vertices
    /// are primary, in the Cuthill–McKee order so that few right ones are on the frontier.
    fn build_exact_cover(
        &self,
        budget: &CountBudget,
    ) -> Result<(ExactCover, Vec<usize>), CountError> {
        budget.check_memory("the edges", OPTION_BYTES * self.edges.len())?;
        let mut system = LinearSystem::new();
        for vertex_edges in self.edges.chunk_by(|a, b| a.0 == b.0) {
            system.add_equation(vertex_edges.iter().map(|edge| (edge.1 as u32, 1)), 1);
        }
        // A matching exists, so no left vertex is isolated and equation i is for vertex i + 1.
        let order = EliminationOrder::new(&system, &Vec::from_iter(0..system.len()));
        let mut vertices: Vec<_> = order.equations().iter().map(|index| index + 1).collect();
        let (mut items, mut options) = (vec![None; self.right_count + 1], Vec::new());
        for (item, &equation) in (0..).zip(order.equations()) {
            for &(right, _) in system.terms(equation) {
                let right_item = items[right as usize].get_or_insert_with(|| {
                    vertices.push(right as usize);
                    vertices.len() as u32 - 1
                });
                options.push(vec![item, *right_item]);
            }
        }
        let mut rules = vec![CoverRule::Once; self.left_count];
        rules.resize(vertices.len(), CoverRule::AtMostOnce);
        let uncovered_count = vertices.len() - 2 * self.left_count;
        Ok((
            ExactCover::new(&rules, self.left_count, options, uncovered_count),
            vertices,
        ))
    }
}

impl Algorithms for BipartiteGraph<'_> {
    fn explain(&self) -> Result<Explanation, ExplainError> {
        let endpoints: Vec<_> = self.edges.iter().map(|edge| edge.1 as u32 - 1).collect();
        let find_offset = |left| self.edges.partition_point(|edge| edge.0 <= left);
        let offsets: Vec<_> = (0..=self.left_count).map(find_offset).collect();
        let get_neighbours = |left: usize| &endpoints[offsets[left]..offsets[left + 1]];
        let mut budget = Budget::new(u64::MAX, usize::MAX);
        let matching = MaximumMatching::find(
            (self.left_count, self.right_count),
            get_neighbours,
            &mut budget,
        )
        .map_err(|error| ExplainError::LimitExceeded(error.to_string()))?;
        let violator =
            matching.find_hall_violator(matching.unmatched(), get_neighbours, usize::MAX);
        let mut violator: Vec<_> = violator
            .into_iter()
            .flatten()
            .map(|left| left + 1)
            .collect();
        if violator.is_empty() {
            let pairs = matching
                .pairs()
                .map(|(left, right)| (left + 1, right as usize + 1));
            let mut edges: Vec<_> = pairs.collect();
            edges.sort_unstable();
            let reason = "A largest matching, found by augmenting paths, covers every left vertex.";
            return Ok(Explanation::solved(
                "matching",
                vec![reason.into()],
                Solution::Edges(edges),
            ));
        }
        violator.sort_unstable();
        let outgoing_edges = self
            .edges
            .iter()
            .filter(|edge| violator.binary_search(&edge.0).is_ok());
        let neighbours: HashSet<_> = outgoing_edges.map(|edge| edge.1).collect();
        if neighbours.len() >= violator.len() {
            return Err(ExplainError::Internal(
                "the reported set does not violate Hall's condition".into(),
            ));
        }
        let reasons = vec![
            format!(
                "Hall's condition fails: a set of {} has only {}.",
                format_count(violator.len(), "left vertex"),
                format_count(neighbours.len(), "neighbour")
            ),
            format!("The set: {}.", format_list(&violator)),
        ];
        Ok(Explanation::unsolvable("hall", reasons))
    }

    fn count(&self, budget: &mut CountBudget) -> Result<Count, CountError> {
        // A complete bipartite graph has a falling-factorial number of matchings.
        if self.edges.len() == self.left_count.saturating_mul(self.right_count) {
            let choices = (1..=self.right_count).rev().take(self.left_count);
            return Ok(Count::new("factorial", choices.product::<BigUint>()));
        }
        let (problem, _) = self.build_exact_cover(budget)?;
        Ok(Count::new(
            "transfer",
            transfer::count_solutions(&problem, budget)?,
        ))
    }

    fn list_solutions(
        &self,
        max_count: usize,
        budget: &mut CountBudget,
    ) -> Result<Vec<Solution>, CountError> {
        let (problem, vertices) = self.build_exact_cover(budget)?;
        let to_edge = |option: &[u32]| (vertices[option[0] as usize], vertices[option[1] as usize]);
        let to_matching = |moves: Vec<usize>| {
            let mut edges: Vec<_> = problem.selected_options(&moves).map(to_edge).collect();
            edges.sort_unstable();
            Solution::Edges(edges)
        };
        let solutions = transfer::list_solutions(&problem, max_count, budget)?;
        Ok(solutions.into_iter().map(to_matching).collect())
    }
}
