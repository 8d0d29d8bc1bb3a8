//! Tests the graph problems against brute force.

use std::collections::BTreeSet;

use toughnut_puzzles::{Puzzle, Solution};

use crate::brute_force::{CanonicalSolution, canonicalise, iter_subsets};
use crate::models::assert_models;
use crate::{AMO_NAMES, encode_spec};

fn count_edges(edges: &[(usize, usize)], predicate: impl Fn(&(usize, usize)) -> bool) -> usize {
    edges.iter().filter(|edge| predicate(edge)).count()
}

#[test]
fn matching_models_equal_brute_force() {
    let mut unsat_results = BTreeSet::new();
    for (left, right, count, seed) in (0..6).flat_map(|seed| {
        [
            (3, 3, 9, seed),
            (4, 4, 7, seed),
            (3, 5, 8, seed),
            (4, 3, 9, seed),
            (3, 3, 2, seed),
        ]
    }) {
        let spec = format!("matching:{left}x{right},edges={count},seed={seed}");
        let encoding = encode_spec(&spec);
        let Puzzle::Matching(graph) = encoding.puzzle().unwrap() else {
            panic!("{spec}");
        };
        assert_eq!(graph.edges().iter().collect::<BTreeSet<_>>().len(), count);
        let mut expected: Vec<CanonicalSolution> = Vec::new();
        for edge_subset in iter_subsets(graph.edges()) {
            let is_matching = (1..=left)
                .all(|v| count_edges(&edge_subset, |edge| edge.0 == v) == 1)
                && (1..=right).all(|v| count_edges(&edge_subset, |edge| edge.1 == v) <= 1);
            let solution = Solution::Edges(edge_subset);
            assert_eq!(
                encoding.puzzle().unwrap().validate(&solution).is_ok(),
                is_matching,
                "{spec}: {solution:?}"
            );
            expected.extend(is_matching.then(|| canonicalise(&solution)));
        }
        for amo in AMO_NAMES {
            assert_models(&format!("{spec},amo={amo}"), &expected);
        }
        assert_eq!(
            encoding.puzzle().unwrap().expected(),
            Some(!expected.is_empty())
        );
        unsat_results.insert(expected.is_empty());
    }
    assert_eq!(unsat_results.len(), 2);
}

#[test]
fn tseitin_graphs_are_simple_and_regular_and_have_no_solution() {
    for (vertex_count, degree) in [
        (2, 1),
        (3, 2),
        (4, 3),
        (5, 4),
        (6, 3),
        (8, 3),
        (40, 5),
        (41, 20),
    ] {
        let spec = format!("tseitin:{vertex_count},degree={degree},seed=3");
        let encoding = encode_spec(&spec);
        let Puzzle::Tseitin(graph) = encoding.puzzle().unwrap() else {
            panic!("{spec}");
        };
        let edges = graph.edges();
        assert!(edges.windows(2).all(|pair| pair[0] < pair[1]) && edges.iter().all(|(a, b)| a < b));
        assert!(
            (1..=vertex_count).all(|v| count_edges(edges, |&(a, b)| a == v || b == v) == degree)
        );
        if edges.len() <= 12 {
            assert!(iter_subsets(edges).all(|edge_subset| {
                encoding
                    .puzzle()
                    .unwrap()
                    .validate(&Solution::Edges(edge_subset))
                    .is_err()
            }));
            for keys in ["xor=direct", "xor=chain", "xor=native", "cut=3"] {
                assert_models(&format!("{spec},{keys}"), &[]);
            }
        }
    }
    let compute_hash = |seed| {
        encode_spec(&format!("tseitin:20,seed={seed}"))
            .formula()
            .gbd_hash()
    };
    assert_ne!(compute_hash(1), compute_hash(2));
}

/// Unsatisfiability is a weak test, so the clauses are compared with the definition.
#[test]
fn a_tseitin_vertex_forbids_exactly_the_wrong_parities() {
    let encoding = encode_spec("tseitin:6,degree=3,seed=1");
    let (formula, Puzzle::Tseitin(graph)) = (encoding.formula(), encoding.puzzle().unwrap()) else {
        panic!();
    };
    for edge_subset in iter_subsets(graph.edges()) {
        let model = toughnut_cnf::Model::from_values(
            graph.edges().iter().map(|edge| edge_subset.contains(edge)),
        );
        let is_violated = |&v: &usize| {
            (count_edges(&edge_subset, |&(a, b)| a == v || b == v) % 2 == 1) != (v == 1)
        };
        let false_clauses = formula.clauses().filter(|clause| !model.satisfies(clause));
        assert_eq!(false_clauses.count(), (1..=6).filter(is_violated).count());
    }
}

/// The clauses are written out here from the textbook definition.
#[test]
fn pigeonhole_clauses_match_the_definition() {
    let formula = encode_spec("pigeons:2").formula();
    let expected = [
        [1, 2],
        [3, 4],
        [5, 6],
        [-1, -3],
        [-1, -5],
        [-3, -5],
        [-2, -4],
        [-2, -6],
        [-4, -6],
    ];
    assert!(formula.clauses().eq(expected));
    for amo in AMO_NAMES {
        assert_models(&format!("pigeons:3,amo={amo}"), &[]);
    }
    let (instance, pairs) = (
        encode_spec("pigeons:2"),
        [(1, 1), (1, 2), (2, 1), (2, 2), (3, 1), (3, 2)],
    );
    assert!(iter_subsets(&pairs).all(|edge_subset| {
        instance
            .puzzle()
            .unwrap()
            .validate(&Solution::Edges(edge_subset))
            .is_err()
    }));
}
