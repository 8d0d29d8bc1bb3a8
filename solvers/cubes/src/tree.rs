//! Proves in linear time that the leaves of a decision tree cover all assignments.

use std::io;
use std::ops::Range;

use toughnut_cnf::Lit;
use toughnut_formats::{Addition, Format, Notation, ProofWriter, Step};

use crate::Cube;

/// How a set of cubes covers the assignments.
#[derive(Debug, PartialEq, Eq)]
pub enum CubeCover {
    /// The cubes are a decision tree's leaves. Holds a binary LRAT refutation of their negations.
    Tree(Vec<u8>),
    /// No cube covers any assignment that extends these literals.
    Gap(Cube),
    /// The cubes do not form a decision tree, so checking the cover needs a SAT solver.
    NotATree,
}

/// The cubes in the range start with the same `depth` literals, which are the path to the node.
struct Node {
    cubes: Range<usize>,
    depth: usize,
    /// The index of the first of two consecutive children, or 0 for a leaf.
    first_child: usize,
    /// The id of the clause that negates the path.
    id: i64,
}

/// Reconstructs the decision tree from `cubes`. Cubes and literals may be in any order, but the
/// time is linear only if each cube's literals are in decision order.
pub fn analyse_cover(cubes: &[Cube]) -> CubeCover {
    let mut cubes: Vec<(Cube, i64)> = cubes.iter().cloned().zip(1..).collect();
    let create_node = |cubes, depth| Node {
        cubes,
        depth,
        first_child: 0,
        id: 0,
    };
    if cubes.is_empty() {
        return CubeCover::Gap(Cube::new());
    }
    let (mut nodes, mut queue_head) = (vec![create_node(0..cubes.len(), 0)], 0);
    while let Some(parent) = nodes.get(queue_head) {
        let (range, depth) = (parent.cubes.clone(), parent.depth);
        let subtree_cubes = &mut cubes[range.clone()];
        if let Some((_, id)) = subtree_cubes.iter().find(|(cube, _)| cube.len() == depth) {
            nodes[queue_head].id = *id;
        } else {
            let Some(decision) = find_common_decision(subtree_cubes, depth) else {
                return CubeCover::NotATree;
            };
            let count = partition_cubes(subtree_cubes, depth, decision);
            if count == subtree_cubes.len() {
                let path = &subtree_cubes[0].0[..depth];
                return match path.contains(&decision) {
                    true => CubeCover::NotATree,
                    false => CubeCover::Gap([path, &[-decision]].concat()),
                };
            }
            nodes[queue_head].first_child = nodes.len();
            let middle = range.start + count;
            nodes.extend(
                [range.start..middle, middle..range.end].map(|r| create_node(r, depth + 1)),
            );
        }
        queue_head += 1;
    }
    CubeCover::Tree(
        write_refutation(&cubes, &mut nodes).expect("writing LRAT to a Vec cannot fail"),
    )
}

/// A literal of the first cube, after `depth`, whose variable occurs in all cubes and which does
/// not contradict the path.
fn find_common_decision(cubes: &[(Cube, i64)], depth: usize) -> Option<Lit> {
    let (path, suffix) = cubes[0].0.split_at(depth);
    let is_common = |literal: &Lit| {
        let has_variable =
            |(cube, _): &(Cube, _)| cube[depth..].iter().any(|l| l.abs() == literal.abs());
        cubes.iter().all(has_variable) && !path.contains(&-literal)
    };
    suffix.iter().copied().find(is_common)
}

/// Moves the variable of `decision` to index `depth` in each cube, and the cubes that contain
/// `decision` to the front. Returns their count.
fn partition_cubes(cubes: &mut [(Cube, i64)], depth: usize, decision: Lit) -> usize {
    let mut count = 0;
    for index in 0..cubes.len() {
        let suffix = &mut cubes[index].0[depth..];
        let position = suffix.iter().position(|l| l.abs() == decision.abs());
        suffix.swap(0, position.expect("the variable is common"));
        if suffix[0] == decision {
            cubes.swap(count, index);
            count += 1;
        }
    }
    count
}

/// Resolves the clauses of each pair of children, from the leaves up.
fn write_refutation(cubes: &[(Cube, i64)], nodes: &mut [Node]) -> io::Result<Vec<u8>> {
    let mut writer = ProofWriter::new(Vec::new(), Format::Lrat, Notation::Binary);
    let mut id = cubes.len() as i64;
    for index in (0..nodes.len()).rev() {
        let node = &nodes[index];
        let hints = match node.first_child {
            0 if index > 0 => continue,
            0 => vec![node.id],
            first => vec![nodes[first].id, nodes[first + 1].id],
        };
        let path = &cubes[node.cubes.start].0[..node.depth];
        id += 1;
        writer.write(&Step::Add(Addition {
            id: id as u64,
            clause: &Vec::from_iter(path.iter().map(|literal| -literal)),
            hints: &hints,
            ..Addition::default()
        }))?;
        nodes[index].id = id;
    }
    writer.finish()
}
