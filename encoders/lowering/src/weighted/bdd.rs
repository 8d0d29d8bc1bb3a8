//! The decision diagram of a weighted bound, with two clauses for a node (Abío, Nieuwenhuis, Oliveras
//! and Rodríguez-Carbonell).
//!
//! A node at level i says that the terms from i on add up to at most some limit. All limits in an
//! interval are equivalent, so nodes are memoised by interval. The derivation defines a node by the
//! maximum of its interval.

use std::collections::BTreeMap;

use toughnut_constraints::{Term, Weight};

use super::bdd_size::exceeds_node_count;
use crate::builder::Constraints;
use crate::sum_types::Threshold;

/// A sentinel above every sum, small enough that adding a weight cannot overflow.
const UNBOUNDED: Weight = Weight::MAX / 4;

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    False,
    True,
    /// An inner node, identified by its index within its level.
    Node(usize),
}

struct BddNode {
    max_limit: Weight,
    /// The child if the level's literal is false, and if it is true.
    children: [Branch; 2],
}

/// Returns the nodes of each level, or `None` if there are more than `max_nodes`.
fn build_diagram(terms: &[Term], limit: Weight, max_nodes: usize) -> Option<Vec<Vec<BddNode>>> {
    let mut suffix_sums = vec![0; terms.len() + 1];
    (0..terms.len())
        .rev()
        .for_each(|level| suffix_sums[level] = suffix_sums[level + 1] + terms[level].0);
    let mut levels = Vec::from_iter(terms.iter().map(|_| Vec::<BddNode>::new()));
    // For each level, the lowest limit and the index of each node, by its maximum limit.
    let mut intervals = vec![BTreeMap::<Weight, (Weight, usize)>::new(); terms.len()];
    let (mut stack, mut node_count) = (vec![limit], 0);
    while let Some(&limit) = stack.last() {
        let (level, weight) = (stack.len() - 1, terms[stack.len() - 1].0);
        let find_child = |limit: Weight| match limit {
            ..0 => Ok((-UNBOUNDED, -1, Branch::False)),
            _ if limit >= suffix_sums[level + 1] => {
                Ok((suffix_sums[level + 1], UNBOUNDED, Branch::True))
            }
            _ => match intervals[level + 1].range(limit..).next() {
                Some((&max_limit, &(min_limit, index))) if min_limit <= limit => {
                    Ok((min_limit, max_limit, Branch::Node(index)))
                }
                _ => Err(limit),
            },
        };
        match find_child(limit).and_then(|low| Ok((low, find_child(limit - weight)?))) {
            Err(child_limit) => stack.push(child_limit),
            Ok(_) if node_count == max_nodes => return None,
            Ok((low, high)) => {
                let (min_limit, max_limit) =
                    (low.0.max(high.0 + weight), low.1.min(high.1 + weight));
                intervals[level].insert(max_limit, (min_limit, levels[level].len()));
                levels[level].push(BddNode {
                    max_limit,
                    children: [low.2, high.2],
                });
                stack.pop();
                node_count += 1;
            }
        }
    }
    Some(levels)
}

/// Returns the clause count. Counting stops above `max_clauses`.
pub(super) fn count_clauses(terms: &[Term], limit: Weight, max_clauses: usize) -> usize {
    /// Bounds memory, since the entire diagram is stored while it is encoded.
    const MAX_NODES: usize = 20_000_000;
    /// Up to this node count, building the diagram is faster than computing the lower bound.
    const SMALL_NODE_COUNT: usize = 200_000;
    let max_nodes = MAX_NODES.min(max_clauses / 2 + terms.len());
    let levels = match max_nodes > 10 * SMALL_NODE_COUNT {
        true => build_diagram(terms, limit, SMALL_NODE_COUNT).or_else(|| {
            (!exceeds_node_count(terms, limit, max_nodes))
                .then(|| build_diagram(terms, limit, max_nodes))?
        }),
        false => build_diagram(terms, limit, max_nodes),
    };
    levels.map_or(usize::MAX / 2, |levels| {
        2 * levels.iter().map(Vec::len).sum::<usize>()
    })
}

impl Constraints<'_> {
    pub(super) fn encode_bdd(&mut self, terms: &[Term], limit: Weight) {
        let levels = build_diagram(terms, limit, usize::MAX).unwrap_or_default();
        let (mut next_level, mut suffix) = (Vec::<Threshold>::new(), 0);
        for (nodes, &(weight, literal)) in levels.iter().zip(terms).rev() {
            self.prove(|proof| {
                let input = proof.add_literal_sum(literal);
                suffix = proof.add_linear_sum(&[(1, suffix), (weight, input)]);
            });
            let new_variable = |node: &BddNode| self.new_threshold((-suffix, -node.max_limit));
            let variables = Vec::from_iter(nodes.iter().map(new_variable));
            for (node, &variable) in nodes.iter().zip(&variables) {
                let [low, high] = node.children;
                if let Branch::Node(index) = low {
                    self.add_implication([Some(variable)], [Some(next_level[index])], 0);
                }
                let premises = [Some(variable), Threshold::from_input(literal)];
                match high {
                    Branch::Node(index) if high != low => {
                        self.add_implication(premises, [Some(next_level[index])], 0)
                    }
                    Branch::False => self.add_implication(premises, [], 0),
                    _ => {}
                }
            }
            self.delete_thresholds(&next_level);
            next_level = variables;
        }
        let premise = self.prove(|proof| proof.import_premise((-suffix, -limit)));
        self.add_implication([], [next_level.first().copied()], premise.unwrap_or(0));
    }
}
