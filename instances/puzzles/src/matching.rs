//! `matching:` specs: match every left vertex of a seeded random bipartite graph.

use toughnut_combinatorial::{Algorithms, BipartiteGraph, CountBudget};
use toughnut_common::{Random, format_count};

use crate::SpecProblem::{self, Invalid};
use crate::definition::PuzzleDefinition;
use crate::syntax::{
    self, AMO, Family, FamilySyntax, PuzzleBuilder, SEED, SHUFFLE, SpecKey, SpecValues,
};
use crate::{Count, CountError, ExplainError, Explanation, RuleViolation, Size, Solution, graph};

/// A bipartite graph. Vertex numbers are 1-based on each side.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Matching {
    left_count: usize,
    right_count: usize,
    edges: Vec<(usize, usize)>,
}

pub(crate) fn create_family<P: From<Matching>>() -> Family<P> {
    let keys = [SpecKey::number("edges"), AMO.to_key(), SEED, SHUFFLE];
    let syntax = FamilySyntax::new("matching:13x12,edges=60,seed=1", keys);
    Family { syntax, parse_spec }
}

fn parse_spec<P: From<Matching>>(values: &mut SpecValues) -> Result<PuzzleBuilder<P>, SpecProblem> {
    let sides = values.get_sides(2)?;
    let parse_side = |text: &String| {
        graph::check_edge_limit("vertices on a side", syntax::parse_count("a side", text)?)
    };
    let (left_count, right_count) = (parse_side(&sides[0])?, parse_side(&sides[sides.len() - 1])?);
    if left_count == 0 || right_count == 0 {
        return Err(Invalid("a side must be at least 1".into()));
    }
    let max_edges = left_count.saturating_mul(right_count);
    let edge_count = values.parse_seeded_count("edges")?.unwrap_or(max_edges);
    if edge_count > max_edges {
        return Err(Invalid(format!(
            "edges= can be at most {max_edges} in this graph"
        )));
    }
    let (edge_count, seed) = (
        graph::check_edge_limit("edges", edge_count)?,
        values.parse_seed()?,
    );
    Ok(PuzzleBuilder::new(
        Size::flat(left_count, right_count),
        move || Matching::new(left_count, right_count, edge_count, seed),
    ))
}

impl Matching {
    /// Generates a graph whose left degrees differ by at most 1, since an isolated vertex makes the
    /// answer trivial. Neighbours are sampled by a partial Fisher–Yates shuffle.
    fn new(left_count: usize, right_count: usize, edge_count: usize, seed: u64) -> Self {
        let mut random = Random::new(seed, "edges");
        let mut endpoints: Vec<_> = (1..=right_count).collect();
        let mut edges = Vec::with_capacity(edge_count);
        for vertex in 1..=left_count {
            let degree = edge_count / left_count + usize::from(vertex <= edge_count % left_count);
            random.partial_shuffle(&mut endpoints, degree);
            edges.extend(
                endpoints[..degree]
                    .iter()
                    .map(|&endpoint| (vertex, endpoint)),
            );
        }
        edges.sort_unstable();
        Self {
            left_count,
            right_count,
            edges,
        }
    }

    /// The number of left vertices.
    pub fn left_count(&self) -> usize {
        self.left_count
    }

    /// The number of right vertices.
    pub fn right_count(&self) -> usize {
        self.right_count
    }

    /// The sorted edges, as `(left, right)` vertex pairs.
    pub fn edges(&self) -> &[(usize, usize)] {
        &self.edges
    }

    fn as_graph(&self) -> BipartiteGraph<'_> {
        let (left_count, right_count, edges) = (self.left_count, self.right_count, self.edges());
        BipartiteGraph {
            left_count,
            right_count,
            edges,
        }
    }
}

impl PuzzleDefinition for Matching {
    fn validate(&self, solution: &Solution) -> Result<(), RuleViolation> {
        let edges =
            graph::validate_edges(solution, |edge| self.edges.binary_search(&edge).is_ok())?;
        let left_degrees = graph::count_degrees(self.left_count, edges.iter().map(|edge| edge.0));
        let right_degrees = graph::count_degrees(self.right_count, edges.iter().map(|edge| edge.1));
        graph::check_degrees(
            &left_degrees,
            |_, degree| degree == 1,
            |vertex, degree| {
                format!(
                    "left vertex {vertex} has {} and needs exactly 1",
                    format_count(degree, "chosen edge")
                )
            },
        )?;
        graph::check_degrees(
            &right_degrees,
            |_, degree| degree <= 1,
            |vertex, degree| {
                format!("right vertex {vertex} has {degree} chosen edges; at most 1 is allowed")
            },
        )
    }
}

impl Algorithms for Matching {
    fn explain(&self) -> Result<Explanation, ExplainError> {
        self.as_graph().explain()
    }

    fn count(&self, budget: &mut CountBudget) -> Result<Count, CountError> {
        self.as_graph().count(budget)
    }

    fn list_solutions(
        &self,
        max_count: usize,
        budget: &mut CountBudget,
    ) -> Result<Vec<Solution>, CountError> {
        self.as_graph().list_solutions(max_count, budget)
    }
}
