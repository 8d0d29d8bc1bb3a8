//! Validation shared by the graph problems. Vertex numbers are 1-based.

use std::collections::HashSet;

use crate::limits::MAX_EDGES;
use crate::{RuleViolation, Solution, SpecProblem};

/// Rejects a `count` of edges or vertices above [`MAX_EDGES`].
pub(crate) fn check_edge_limit(subject: &'static str, count: usize) -> Result<usize, SpecProblem> {
    let limit = MAX_EDGES;
    (count <= limit)
        .then_some(count)
        .ok_or(SpecProblem::TooLarge { subject, limit })
}

/// Returns the edges of `solution`, after checking that they are distinct and satisfy `is_edge`.
pub(crate) fn validate_edges(
    solution: &Solution,
    is_edge: impl Fn((usize, usize)) -> bool,
) -> Result<&[(usize, usize)], RuleViolation> {
    let Solution::Edges(edges) = solution else {
        return Err(RuleViolation::WrongSolutionType);
    };
    let mut seen_edges = HashSet::new();
    for &edge @ (from, to) in edges {
        if !is_edge(edge) {
            return Err(RuleViolation::Graph(format!(
                "{from}-{to} is not an edge of the graph"
            )));
        } else if !seen_edges.insert(edge) {
            return Err(RuleViolation::Graph(format!("{from}-{to} is chosen twice")));
        }
    }
    Ok(edges)
}

/// Counts the occurrences of each vertex in `endpoints`.
pub(crate) fn count_degrees(
    vertex_count: usize,
    endpoints: impl Iterator<Item = usize>,
) -> Vec<usize> {
    let mut degrees = vec![0; vertex_count];
    endpoints.for_each(|endpoint| degrees[endpoint - 1] += 1);
    degrees
}

/// Reports the first vertex whose degree is invalid. Both callbacks take `(vertex, degree)`.
pub(crate) fn check_degrees(
    degrees: &[usize],
    is_allowed: impl Fn(usize, usize) -> bool,
    format_error: impl Fn(usize, usize) -> String,
) -> Result<(), RuleViolation> {
    let violation = (1..)
        .zip(degrees)
        .find(|&(vertex, &degree)| !is_allowed(vertex, degree));
    violation.map_or(Ok(()), |(vertex, &degree)| {
        Err(RuleViolation::Graph(format_error(vertex, degree)))
    })
}
