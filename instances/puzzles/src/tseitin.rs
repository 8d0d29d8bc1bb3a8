//! `tseitin:`: Tseitin's parity problem on a seeded regular graph, which expanders make hard for
//! resolution (Urquhart).

use std::hint::black_box;
use std::sync::OnceLock;

use toughnut_combinatorial::Algorithms;
use toughnut_common::{Random, format_count};

use crate::SpecProblem::{self, Invalid};
use crate::definition::PuzzleDefinition;
use crate::syntax::{
    self, CUT, Family, FamilySyntax, PuzzleBuilder, SEED, SHUFFLE, SpecKey, SpecValues, XOR,
};
use crate::{ExplainError, Explanation, RuleViolation, Size, Solution, graph};

const DEFAULT_DEGREE: usize = 4;
const SWITCHES_PER_EDGE: usize = 10;
/// The number of switches that are prefetched together, so that their cache misses overlap.
const BATCH_SIZE: usize = 64;

/// A simple regular graph. Vertex 1 needs an odd number of chosen edges, and each other vertex an
/// even number.
#[derive(Debug, Clone)]
pub struct Tseitin {
    vertex_count: usize,
    degree: usize,
    seed: u64,
    /// Generated lazily, since the answer and the limits do not depend on the edges.
    edges: OnceLock<Vec<(usize, usize)>>,
}

impl PartialEq for Tseitin {
    fn eq(&self, other: &Self) -> bool {
        self.vertex_count == other.vertex_count && self.edges() == other.edges()
    }
}

impl Eq for Tseitin {}

pub(crate) fn create_family<P: From<Tseitin>>() -> Family<P> {
    let keys = [SpecKey::number("degree"), XOR.to_key(), CUT, SEED, SHUFFLE];
    let syntax = FamilySyntax::new("tseitin:40,degree=4,seed=1", keys);
    Family { syntax, parse_spec }
}

fn parse_spec<P: From<Tseitin>>(values: &mut SpecValues) -> Result<PuzzleBuilder<P>, SpecProblem> {
    let vertex_count = syntax::parse_count("the number of vertices", &values.get_sides(1)?[0])?;
    let degree = values.parse_count("degree")?.unwrap_or(DEFAULT_DEGREE);
    let degree_sum = vertex_count.saturating_mul(degree);
    if degree == 0 || degree >= vertex_count {
        return Err(Invalid(format!(
            "the degree is {degree}, and must be at least 1 and less than the number of vertices, {vertex_count}"
        )));
    }
    graph::check_edge_limit("edges", degree_sum / 2)?;
    if degree_sum % 2 == 1 {
        return Err(Invalid(format!(
            "no graph has {vertex_count} vertices of degree {degree}, since the degree sum must be even; make either number even"
        )));
    }
    values.is_seeded = true;
    let seed = values.parse_seed()?;
    Ok(PuzzleBuilder {
        size_text: vertex_count.to_string(),
        ..PuzzleBuilder::new(Size::flat(vertex_count, 1), move || Tseitin {
            vertex_count,
            degree,
            seed,
            edges: OnceLock::new(),
        })
    })
}

/// Generates a regular graph by the switch chain from a circulant graph: two random edges swap
/// endpoints unless that creates a loop or parallel edge. Unlike rejection, this suits any degree.
fn generate_graph(vertex_count: usize, degree: usize, seed: u64) -> Vec<(usize, usize)> {
    let sort_edge = |a: u32, b: u32| (a.min(b), a.max(b));
    let build_cycle = |step| {
        (0..vertex_count).map(move |v| sort_edge(v as u32, ((v + step) % vertex_count) as u32))
    };
    let diameters = build_cycle(vertex_count / 2).take(degree % 2 * vertex_count / 2);
    let mut edges: Vec<_> = (1..=degree / 2)
        .flat_map(build_cycle)
        .chain(diameters)
        .collect();

    // Flattened adjacency lists: `degree` sorted neighbours per vertex.
    let mut arcs: Vec<_> = edges.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).collect();
    arcs.sort_unstable();
    let mut neighbours: Vec<_> = arcs.into_iter().map(|(_, to)| to).collect();
    let get_range = |vertex: u32| vertex as usize * degree..(vertex as usize + 1) * degree;

    let (mut random, edge_count) = (Random::new(seed, "edges"), edges.len());
    let mut samples = (0..SWITCHES_PER_EDGE * edge_count).map(|_| {
        (
            random.next_below(edge_count),
            random.next_below(edge_count),
            random.next_below(2),
        )
    });
    loop {
        let batch: Vec<_> = samples.by_ref().take(BATCH_SIZE).collect();
        if batch.is_empty() {
            break;
        }
        let prefetch_neighbours =
            |(a, b)| neighbours[get_range(a).start] ^ neighbours[get_range(b).start];
        let edge_pairs: Vec<_> = batch
            .iter()
            .map(|sample| [edges[sample.0], edges[sample.1]])
            .collect();
        black_box(edge_pairs.iter().fold(0, |sum, &[first, other]| {
            sum ^ prefetch_neighbours(first) ^ prefetch_neighbours(other)
        }));
        for (first, second, orientation) in batch {
            let ((a, b), (c, d)) = (edges[first], edges[second]);
            let (c, d) = if orientation == 0 { (c, d) } else { (d, c) };
            let is_new =
                |from, to| from != to && neighbours[get_range(from)].binary_search(&to).is_err();
            if is_new(a, c) && is_new(b, d) {
                (edges[first], edges[second]) = (sort_edge(a, c), sort_edge(b, d));
                for (vertex, old, new) in [(a, b, c), (b, a, d), (c, d, a), (d, c, b)] {
                    replace_in_sorted(&mut neighbours[get_range(vertex)], old, new);
                }
            }
        }
    }
    edges.sort_unstable();
    let to_one_based = |(a, b)| (a as usize + 1, b as usize + 1);
    edges.into_iter().map(to_one_based).collect()
}

fn replace_in_sorted(list: &mut [u32], old: u32, new: u32) {
    let [from, to] = [old, new].map(|value| list.partition_point(|&other| other < value));
    list[from] = new;
    match from < to {
        true => list[from..to].rotate_left(1),
        false => list[to..=from].rotate_right(1),
    }
}

impl Tseitin {
    /// The number of vertices. Vertex numbers are 1-based.
    pub fn vertex_count(&self) -> usize {
        self.vertex_count
    }

    /// The edges, each with its smaller endpoint first, sorted.
    pub fn edges(&self) -> &[(usize, usize)] {
        self.edges
            .get_or_init(|| generate_graph(self.vertex_count, self.degree, self.seed))
    }

    /// The number of edges at each vertex.
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// Whether a vertex needs an odd number of chosen edges.
    pub fn is_charged(&self, vertex: usize) -> bool {
        vertex == 1
    }
}

impl PuzzleDefinition for Tseitin {
    fn validate(&self, solution: &Solution) -> Result<(), RuleViolation> {
        let normalised_solution = match solution {
            Solution::Edges(edges) => {
                Solution::Edges(edges.iter().map(|&(a, b)| (a.min(b), a.max(b))).collect())
            }
            _ => return Err(RuleViolation::WrongSolutionType),
        };
        let edges = graph::validate_edges(&normalised_solution, |edge| {
            self.edges().binary_search(&edge).is_ok()
        })?;
        let degrees =
            graph::count_degrees(self.vertex_count, edges.iter().flat_map(|&(a, b)| [a, b]));
        let has_valid_parity = |vertex, degree| (degree % 2 == 1) == self.is_charged(vertex);
        graph::check_degrees(&degrees, has_valid_parity, |vertex, degree| {
            let parity = if self.is_charged(vertex) {
                "odd"
            } else {
                "even"
            };
            format!(
                "vertex {vertex} has {} and needs an {parity} number",
                format_count(degree, "chosen edge")
            )
        })
    }
}

impl Algorithms for Tseitin {
    fn explain(&self) -> Result<Explanation, ExplainError> {
        let reasons = vec![
            format!(
                "Vertex 1 needs an odd number of chosen edges and the other {} an even number, so the numbers add up to an odd total.",
                self.vertex_count - 1
            ),
            "But every edge has two ends, so it adds an even amount.".into(),
        ];
        Ok(Explanation::unsolvable("parity", reasons))
    }
}
