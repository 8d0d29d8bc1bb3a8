//! Compares the backend's answers with CaDiCaL's or with known results, verifying each one.

use toughnut_backends::{Answer, Backend, Cadical, Task};
use toughnut_cnf::{ClauseSink, Formula, add_xor_as_clauses};
use toughnut_common::Random;

use crate::support::{
    AMO_ENCODINGS, VerifiedAnswer, collect_clauses, encode_spec, shuffle_formula, solve_and_verify,
    strip_comments,
};

fn list_board_encodings(seed: u64) -> impl Iterator<Item = String> {
    let list_variants = move |encoding| {
        AMO_ENCODINGS.map(|amo| {
            let seed_option = if amo == "mixed" { ",seed=1" } else { "" };
            format!("encoding={encoding},amo={amo}{seed_option},shuffle={seed}")
        })
    };
    ["edge", "mccarthy"].into_iter().flat_map(list_variants)
}

/// Compares each answer with CaDiCaL's. At least 30 must be SAT, and at least 30 UNSAT.
fn assert_agreement(formulas: impl Iterator<Item = (String, Formula)>) {
    let mut answer_counts = [0; 2];
    for (index, (name, formula)) in formulas.enumerate() {
        let expected = Cadical::default().solve(&Task::new(&formula)).unwrap();
        match (expected, solve_and_verify(&formula, index % 3 != 0)) {
            (Answer::Sat(_), VerifiedAnswer::Model) => answer_counts[0] += 1,
            (Answer::Unsat(_), VerifiedAnswer::Proof(_)) => answer_counts[1] += 1,
            (expected, actual) => panic!("{name}: {actual:?}, but CaDiCaL says {expected:?}"),
        }
    }
    assert!(
        answer_counts.iter().all(|&count| count >= 30),
        "{answer_counts:?}"
    );
}

/// Each pigeon needs one of its holes, and each hole takes at most one pigeon.
fn build_pigeon_clauses(holes_by_pigeon: &[Vec<usize>], is_sequential: bool) -> Vec<Vec<i32>> {
    let mut variables = 1..;
    let mut literals_by_hole = std::collections::BTreeMap::<usize, Vec<i32>>::new();
    let mut clauses = Vec::new();
    for holes in holes_by_pigeon {
        let literals: Vec<i32> = variables.by_ref().take(holes.len()).collect();
        for (&hole, &literal) in holes.iter().zip(&literals) {
            literals_by_hole.entry(hole).or_default().push(literal);
        }
        clauses.push(literals);
    }
    for literals in literals_by_hole.values() {
        let mut previous_literals: Vec<i32> = Vec::new();
        for &literal in literals {
            clauses.extend(
                previous_literals
                    .iter()
                    .map(|previous_literal| vec![-previous_literal, -literal]),
            );
            previous_literals.push(literal);
            if is_sequential {
                let sum = variables.next().unwrap();
                clauses.extend(
                    previous_literals
                        .drain(..)
                        .map(|previous_literal| vec![-previous_literal, sum]),
                );
                previous_literals.push(sum);
            }
        }
    }
    clauses
}

#[test]
fn the_mutilated_board_takes_at_most_twelve_clauses_a_square() {
    for side in [2, 3, 4, 7, 20] {
        for options in list_board_encodings(side).chain(
            [
                "encoding=edge",
                "order=columns",
                "order=diagonals",
                "symmetry=lex",
                "symmetry=lex,encoding=mccarthy,amo=ladder",
            ]
            .map(String::from),
        ) {
            for with_hints in [false, true] {
                let actual = solve_and_verify(
                    &encode_spec(&format!("mchess:{side},{options}")),
                    with_hints,
                );
                assert!(
                    matches!(actual, VerifiedAnswer::Proof(lemmas) if lemmas <= 12 * side * side),
                    "{side} {options}: {actual:?}"
                );
            }
        }
    }
}

#[test]
fn shuffled_boards_need_no_comments() {
    let boards = list_board_encodings(5).map(|options| format!("mchess:16,{options}"));
    let coins = ["direct", "chain", "tree", "native"]
        .map(|xor| format!("coins:21x21,odd=black,xor={xor},shuffle=2"));
    let other_specs = [
        "tseitin:60,degree=4,seed=1",
        "matching:21x20,edges=150,seed=1",
        "tile:10x10,piece=I3,wrap=torus",
    ]
    .map(String::from);
    for spec in boards.chain(coins).chain(other_specs) {
        let actual = solve_and_verify(&strip_comments(&encode_spec(&spec)), true);
        assert!(
            matches!(actual, VerifiedAnswer::Proof(_)),
            "{spec}: {actual:?}"
        );
    }
}

#[test]
fn an_incorrect_spec_comment_is_ignored() {
    let mut formula = strip_comments(&encode_spec("domino:6x6"));
    for note in encode_spec("mchess:6").notes() {
        formula.add_note(note);
    }
    assert_eq!(solve_and_verify(&formula, true), VerifiedAnswer::Model);
}

#[test]
fn random_regions_agree_with_cadical() {
    assert_agreement((0..600).map(|seed| {
        let mut random = Random::new(seed, "regions");
        let (rows, cols) = (3 + random.next_below(6), 4 + random.next_below(5));
        let defect_option = ["holes", "hole-pairs", "hole-pairs"][random.next_below(3)];
        let (defect_count, amo) = (1 + random.next_below(6), AMO_ENCODINGS[random.next_below(AMO_ENCODINGS.len())]);
        let encoding = ["edge", "mccarthy"][random.next_below(2)];
        let spec = format!(
            "domino:{rows}x{cols},{defect_option}={defect_count},encoding={encoding},amo={amo},seed={seed},shuffle={seed}"
        );
        match seed % 2 {
            0 => (spec.clone(), encode_spec(&spec)),
            _ => (format!("{spec} without comments"), strip_comments(&encode_spec(&spec))),
        }
    }))
}

#[test]
fn random_bipartite_graphs_agree_with_cadical() {
    assert_agreement((0..600).map(|seed| {
        let mut random = Random::new(seed, "graphs");
        let mut holes: Vec<usize> = (0..4 + random.next_below(6)).collect();
        let holes_by_pigeon: Vec<_> = (0..holes.len() - 1 + random.next_below(3))
            .map(|_| {
                random.shuffle(&mut holes);
                holes[..2 + random.next_below(3)].to_vec()
            })
            .collect();
        let clauses = build_pigeon_clauses(&holes_by_pigeon, seed % 2 == 0);
        (
            format!("{seed} {holes_by_pigeon:?}"),
            shuffle_formula(clauses, &mut random),
        )
    }))
}

#[test]
fn random_xor_systems_agree_with_cadical() {
    assert_agreement((0..600).map(|seed| {
        let mut random = Random::new(seed, "rows");
        let mut variables: Vec<i32> = (1..9 + random.next_below(12) as i32).collect();
        let mut formula = Formula::new();
        for _ in 0..variables.len() - 2 + random.next_below(5) {
            random.shuffle(&mut variables);
            let mut row = variables[..1 + random.next_below(7)].to_vec();
            row[0] *= [1, -1][random.next_below(2)];
            match seed % 2 {
                0 => formula.add_xor(&row),
                _ => add_xor_as_clauses(&row, &mut formula),
            }
        }
        (format!("{formula:?}"), formula)
    }))
}

#[test]
fn extra_clauses_do_not_stop_a_refutation() {
    let pigeons = build_pigeon_clauses(&vec![(0..12).collect(); 13], false);
    let cores: [Vec<Vec<i32>>; 4] = [
        pigeons,
        collect_clauses(&encode_spec("mchess:12")),
        collect_clauses(&encode_spec("coins:11x11,odd=black")),
        collect_clauses(&encode_spec("domino:9x9,wrap=torus")),
    ];
    for (seed, core) in (0..320).zip(cores.iter().cycle()) {
        let mut random = Random::new(seed, "noise");
        let variable_count = Formula::from_clauses(core).num_variables() as usize + 20;
        let mut clauses = core.clone();
        for _ in 0..1 + seed % 61 {
            let length = 2 + random.next_below(4);
            let mut sample_literal =
                || (1 + random.next_below(variable_count) as i32) * [1, -1][random.next_below(2)];
            clauses.push((0..length).map(|_| sample_literal()).collect());
        }
        let actual = solve_and_verify(&shuffle_formula(clauses, &mut random), true);
        assert!(
            matches!(actual, VerifiedAnswer::Proof(_)),
            "{seed}: {actual:?}"
        );
    }
}

#[test]
fn formulas_without_structure_get_a_correct_answer_or_a_reason() {
    let mut unknown_count = 0;
    for seed in 0..600 {
        let mut random = Random::new(seed, "clauses");
        let (variable_count, clause_count) = (3 + random.next_below(20), 1 + random.next_below(70));
        let formula = Formula::from_clauses((0..clause_count).map(|_| {
            let length = 2 + random.next_below(3);
            let mut sample_literal =
                || (1 + random.next_below(variable_count) as i32) * [1, -1][random.next_below(2)];
            (0..length).map(|_| sample_literal()).collect::<Vec<_>>()
        }));
        if let VerifiedAnswer::Unknown(reason) = solve_and_verify(&formula, true) {
            assert!(!reason.contains("bug"), "{seed}: {reason}");
            unknown_count += 1;
        }
    }
    assert!(unknown_count > 0);
}
