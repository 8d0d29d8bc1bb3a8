//! Symmetry breaking. Each proof is checked forwards, so unused steps are verified too.

use std::collections::BTreeSet;

use toughnut_backends::{Answer, Backend, Task, UnknownReason};
use toughnut_cnf::{ClauseSink, Formula};
use toughnut_common::Random;
use toughnut_structural::{Structural, SymmetrySummary};

use crate::support::{
    VerifiedAnswer, analyse_structure, collect_clauses, count_proof_lemmas, encode_shuffled,
    shuffle_formula, solve_and_verify,
};

type Clauses = Vec<Vec<i32>>;

fn iter_pairs(count: i32) -> impl Iterator<Item = (i32, i32)> {
    (0..count).flat_map(|second| (0..second).map(move |first| (first, second)))
}

/// The pigeonhole formula in which each pigeon's hole is encoded in binary.
fn encode_binary_php(pigeon_count: i32, hole_count: i32) -> Clauses {
    let bit_count = 1 + (hole_count - 1).ilog2() as i32;
    let exclude_hole = |pigeon: i32, hole: i32| {
        (0..bit_count).map(move |bit| (1 + pigeon * bit_count + bit) * (1 - 2 * (hole >> bit & 1)))
    };
    let mut clauses = Clauses::new();
    for hole in 0..hole_count {
        let build_exclusion = |(a, b)| exclude_hole(a, hole).chain(exclude_hole(b, hole)).collect();
        clauses.extend(iter_pairs(pigeon_count).map(build_exclusion));
    }
    for hole in hole_count..1 << bit_count {
        clauses.extend((0..pigeon_count).map(|pigeon| exclude_hole(pigeon, hole).collect()));
    }
    clauses
}

/// Encodes that a graph has both a clique of `clique_size` and a `colour_count`-colouring.
fn encode_clique_colouring(vertex_count: i32, clique_size: i32, colour_count: i32) -> Clauses {
    let get_member_variable = |position, vertex| 1 + position * vertex_count + vertex;
    let colour = |vertex, colour| get_member_variable(clique_size + colour, vertex);
    let mut clauses = Clauses::new();
    clauses.extend((0..clique_size).map(|position| {
        (0..vertex_count)
            .map(|v| get_member_variable(position, v))
            .collect()
    }));
    for v in 0..vertex_count {
        clauses.push((0..colour_count).map(|c| colour(v, c)).collect());
        clauses.extend(
            iter_pairs(clique_size)
                .map(|(a, b)| vec![-get_member_variable(a, v), -get_member_variable(b, v)]),
        );
    }
    for (edge, (u, v)) in
        (get_member_variable(clique_size + colour_count, 0)..).zip(iter_pairs(vertex_count))
    {
        for (a, b) in iter_pairs(clique_size).flat_map(|(a, b)| [(a, b), (b, a)]) {
            clauses.push(vec![
                edge,
                -get_member_variable(a, u),
                -get_member_variable(b, v),
            ]);
        }
        clauses.extend((0..colour_count).map(|c| vec![-edge, -colour(u, c), -colour(v, c)]));
    }
    clauses
}

/// Random clauses on a matrix of variables, closed under permutations of the rows, and at random
/// under rotating the columns or negating one.
fn generate_symmetric_formula(random: &mut Random) -> Formula {
    let (row_count, column_count) = [(4, 3), (5, 2), (6, 2), (7, 1), (3, 4)][random.next_below(5)];
    let build_permutation = |image: &dyn Fn(i32, i32) -> (i32, i32)| {
        let cells = (0..row_count * column_count)
            .map(|cell| image(cell / column_count, cell % column_count));
        Vec::from_iter(cells.map(|(row, column)| 1 + row * column_count + column))
    };
    let mut negation = build_permutation(&|row, column| (row, column));
    negation
        .iter_mut()
        .step_by(column_count as usize)
        .for_each(|variable| *variable *= -1);
    let mut generators = vec![
        build_permutation(&|row, column| ((row + 1) % row_count, column)),
        build_permutation(&|row, column| (if row < 2 { 1 - row } else { row }, column)),
    ];
    let optional_generators = [
        build_permutation(&|row, column| (row, (column + 1) % column_count)),
        negation,
    ];
    generators.extend(
        optional_generators
            .into_iter()
            .filter(|_| random.next_below(2) == 0),
    );

    let mut variables = Vec::from_iter(1..=row_count * column_count);
    let mut worklist = Vec::from_iter((0..3 + random.next_below(6)).map(|_| {
        random.shuffle(&mut variables);
        let sample = variables[..3 + random.next_below(2)].iter();
        Vec::from_iter(sample.map(|variable| variable * [1, -1][random.next_below(2)]))
    }));
    let mut clauses = BTreeSet::new();
    while let Some(mut clause) = worklist.pop() {
        clause.sort_unstable();
        if clauses.insert(clause.clone()) {
            worklist.extend(generators.iter().map(|images| {
                let map_literal =
                    |literal: &i32| literal.signum() * images[literal.unsigned_abs() as usize - 1];
                Vec::from_iter(clause.iter().map(map_literal))
            }));
        }
    }
    let mut formula = shuffle_formula(clauses.into_iter().collect(), random);
    // A unit clause preserves only the symmetries that fix its literal.
    if random.next_below(4) == 0 {
        formula.add_clause(&[1]);
    }
    formula
}

fn analyse_symmetry(formula: &Formula) -> SymmetrySummary {
    analyse_structure(formula).symmetry.unwrap_or_default()
}

#[test]
fn random_symmetric_formulas_agree_with_brute_force() {
    let seed_count =
        std::env::var("TOUGHNUT_SEEDS").map_or(120, |seed_count| seed_count.parse().unwrap());
    let (mut answer_counts, mut split_count) = ([0, 0], 0);
    for seed in 0..seed_count {
        let formula = generate_symmetric_formula(&mut Random::new(seed, "symmetric"));
        let summary = analyse_symmetry(&formula);
        if summary.is_useful {
            let has_model = toughnut_oracle::has_model(&formula);
            match solve_and_verify(&formula, false) {
                VerifiedAnswer::Model => assert!(has_model, "seed {seed}"),
                VerifiedAnswer::Proof(_) => assert!(!has_model, "seed {seed}"),
                VerifiedAnswer::Unknown(reason) => panic!("seed {seed}: {reason}"),
            }
            answer_counts[usize::from(has_model)] += 1;
            split_count += summary.splits;
        }
    }
    assert!(
        answer_counts.iter().all(|&count| count >= 10) && split_count > 0,
        "{answer_counts:?}, {split_count}"
    );
}

#[test]
fn shuffled_families_have_short_proofs_and_keep_their_models() {
    let mut random = Random::new(0, "families");
    let mut shuffle_clauses = |clauses| shuffle_formula(clauses, &mut random);
    // The second formula needs case splits, since no variable negation permutes its holes.
    for (formula, row_count, has_splits) in [
        (shuffle_clauses(encode_binary_php(9, 8)), 9, false),
        (shuffle_clauses(encode_binary_php(14, 13)), 14, true),
        (
            shuffle_clauses(encode_clique_colouring(10, 7, 6)),
            10,
            false,
        ),
    ] {
        let summary = analyse_symmetry(&formula);
        assert_eq!((summary.rows, summary.splits > 0), (row_count, has_splits));
        // Kissat alone needs many times more lemmas.
        let lemma_count = count_proof_lemmas(&formula);
        assert!(lemma_count < 4000, "{lemma_count} lemmas after {summary:?}");
    }
    for clauses in [encode_binary_php(8, 8), encode_binary_php(11, 11)] {
        let formula = shuffle_clauses(clauses);
        assert!(
            analyse_symmetry(&formula).is_useful,
            "{}",
            analyse_structure(&formula)
        );
        assert_eq!(solve_and_verify(&formula, false), VerifiedAnswer::Model);
    }
}

#[test]
fn duplicates_tautologies_and_sparse_variables_preserve_symmetry() {
    let mut clauses = encode_binary_php(9, 8);
    clauses.extend([clauses[0].repeat(2), clauses[7].clone(), vec![1, -1, 5]]);
    clauses
        .iter_mut()
        .flatten()
        .for_each(|literal| *literal *= 50_000);
    let formula = Formula::from_clauses(clauses);
    assert_eq!(analyse_symmetry(&formula).rows, 9);
    assert!(matches!(
        solve_and_verify(&formula, false),
        VerifiedAnswer::Proof(_)
    ));
}

#[test]
fn equivalent_literals_end_the_search() {
    let equivalence_clauses =
        iter_pairs(6).flat_map(|(a, b)| [vec![1 + a, -1 - b], vec![-1 - a, 1 + b]]);
    let clauses = equivalence_clauses.chain([Vec::from_iter(1..=6)]);
    assert!(analyse_symmetry(&Formula::from_clauses(clauses)).clauses < 30);
}

#[test]
fn symmetry_breaking_respects_assumptions() {
    let formula = Formula::from_clauses(encode_binary_php(8, 8));
    let solve_assuming = |assumptions: &[i32]| {
        let mut task = Task::new(&formula);
        task.assumptions = assumptions;
        Structural::default().solve(&task).unwrap()
    };
    for assumptions in [[1, 2, -6], [-1, -2, 6]] {
        let Answer::Sat(model) = solve_assuming(&assumptions) else {
            panic!("{assumptions:?}");
        };
        assert!(
            assumptions
                .iter()
                .all(|&literal| model.value(literal) == Some(true))
        );
    }
    // The assumptions restrict five pigeons to the four odd holes.
    assert_eq!(solve_assuming(&[1, 4, 7, 10, 13]), Answer::Unsat(None));
}

#[test]
fn sr_steps_require_allow_substitution() {
    let (formula, directory) = (
        Formula::from_clauses(encode_binary_php(9, 8)),
        tempfile::tempdir().unwrap(),
    );
    let path = directory.path().join("proof");
    let answer = Structural::default().solve(&Task::new(&formula).with_proof(&path));
    assert!(
        matches!(answer, Ok(Answer::Unknown(UnknownReason::GaveUp(reason))) if reason.contains("DSR"))
    );
    assert!(!path.exists());
}

#[test]
fn few_or_local_symmetries_are_not_useful() {
    assert!(!analyse_symmetry(&encode_shuffled("tile:8x10,piece=T4")).is_useful);
    let mut clauses = collect_clauses(&encode_shuffled("random:300,clauses=900,seed=1"));
    let shift_literal = |literal: &i32| literal + 300 * literal.signum();
    clauses.extend(
        encode_binary_php(8, 8)
            .iter()
            .map(|clause| clause.iter().map(shift_literal).collect()),
    );
    assert_eq!(
        analyse_structure(&Formula::from_clauses(clauses)).symmetry,
        None
    );
}
