//! The optimum of a partial tiling by dominoes, and of any problem of that shape, by matching.
//!
//! The vertices are the exactly-one constraints that have a literal of the objective, and the edges
//! are the other literals that two of them share. If that graph is bipartite, a maximum matching is
//! a solution. The lower bound on the objective is the Hall deficiency: the size of a vertex set
//! minus the size of its neighbourhood.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use toughnut_cnf::Lit;
use toughnut_constraints::{ConstraintId, Inequality, Term, Weight};
use toughnut_modular::{Budget, MaximumMatching};

/// An untrusted solution and bound, which the solver and the kernel must still verify.
pub struct MatchingBound {
    /// The literals of the matching's edges.
    pub edges: Vec<Lit>,
    /// The premises whose sum is the bound.
    pub premises: Vec<(Weight, ConstraintId)>,
}

pub fn compute_matching_bound(
    premises: &[Inequality],
    objective: &[Term],
) -> Option<MatchingBound> {
    let objective_literals: FxHashSet<_> = objective.iter().map(|term| term.1).collect();
    // An equation is two consecutive premises: at-least, then at-most.
    let is_vertex = |&index: &usize| {
        let (at_least, at_most) = (&premises[index], &premises[index + 1]);
        let negated_terms = at_least.terms.iter().map(|term| (1, -term.1));
        (at_least.degree, at_most.degree) == (1, at_least.weight_sum() - 1)
            && negated_terms.eq(at_most.terms.iter().copied())
            && at_least
                .terms
                .iter()
                .any(|term| objective_literals.contains(&term.1))
    };
    let vertices = Vec::from_iter((0..premises.len().checked_sub(1)?).filter(is_vertex));
    let (mut first_endpoint, mut edges) = (FxHashMap::default(), FxHashMap::default());
    let mut neighbours = vec![Vec::new(); vertices.len()];
    for (vertex, &index) in (0_u32..).zip(&vertices) {
        for &(_, literal) in &premises[index].terms {
            if let Some(other) = first_endpoint.insert(literal, vertex) {
                neighbours[vertex as usize].push(other);
                neighbours[other as usize].push(vertex);
                edges.insert((other, vertex), literal);
            }
        }
    }
    let sides = find_bipartition(&neighbours).filter(|_| !edges.is_empty())?;
    let mut result = MatchingBound {
        edges: Vec::new(),
        premises: Vec::new(),
    };
    let mut budget = Budget::new(1 << 30, usize::MAX);
    for side in [false, true] {
        let pigeons = Vec::from_iter((0..vertices.len()).filter(|&v| sides[v] == side));
        let get_holes = |pigeon: usize| &neighbours[pigeons[pigeon]][..];
        let matching =
            MaximumMatching::find((pigeons.len(), vertices.len()), get_holes, &mut budget).ok()?;
        let violator = matching.find_hall_violator(matching.unmatched(), get_holes, usize::MAX)?;
        let neighbourhood =
            BTreeSet::from_iter(violator.iter().flat_map(|&pigeon| get_holes(pigeon)));
        let at_least_ids = violator.iter().map(|&pigeon| vertices[pigeons[pigeon]] + 1);
        let at_most_ids = neighbourhood
            .iter()
            .map(|&&hole| vertices[hole as usize] + 2);
        result.premises.extend(
            at_least_ids
                .chain(at_most_ids)
                .map(|id| (1, id as ConstraintId)),
        );
        let endpoints = matching
            .pairs()
            .map(|(pigeon, hole)| (pigeons[pigeon] as u32, hole));
        result.edges = endpoints
            .map(|(a, b)| edges[&(a.min(b), a.max(b))])
            .collect();
    }
    Some(result)
}

fn find_bipartition(neighbours: &[Vec<u32>]) -> Option<Vec<bool>> {
    let mut sides = vec![None; neighbours.len()];
    for root in 0..neighbours.len() {
        let mut stack = vec![(root, sides[root].unwrap_or(false))];
        while let Some((vertex, side)) = stack.pop() {
            match sides[vertex].replace(side) {
                Some(previous_side) if previous_side != side => return None,
                Some(_) => {}
                None => stack.extend(neighbours[vertex].iter().map(|&n| (n as usize, !side))),
            }
        }
    }
    sides.into_iter().collect()
}
