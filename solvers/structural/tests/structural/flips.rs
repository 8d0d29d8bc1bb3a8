//! `--no-new-variables`: every step of each proof is checked, and its variables are the formula's.

use toughnut_backends::{Answer, Backend, Cadical, Task};
use toughnut_cnf::{Formula, Input};
use toughnut_formats::{Batch, Format, ProofReader, Step};
use toughnut_structural::Structural;

use crate::support::{AMO_ENCODINGS, VerifiedAnswer, encode_shuffled, encode_spec, solve_with};

fn create_solver() -> Structural {
    Structural::with_options(&["--no-new-variables"]).unwrap()
}

fn solve_and_check(formula: &Formula) -> VerifiedAnswer {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("proof");
    let actual = solve_with(create_solver(), formula, true, &path);
    if let VerifiedAnswer::Proof(_) = actual {
        let mut reader =
            ProofReader::new(Input::open(&path).unwrap(), Some(Format::Dpr), None, 0).unwrap();
        let mut batch = Batch::new();
        while reader.read(&mut batch).unwrap() {
            for (step, _) in batch.steps() {
                if let Step::Add(addition) = step {
                    let mut literals = addition.clause.iter().chain(addition.witness);
                    assert!(
                        literals.all(|literal| literal.unsigned_abs() <= formula.num_variables())
                    );
                }
            }
        }
    }
    actual
}

fn assert_refuted_within(max_lemmas: u64, formula: &Formula, name: &str) {
    let actual = solve_and_check(formula);
    assert!(
        matches!(actual, VerifiedAnswer::Proof(lemma_count) if lemma_count <= max_lemmas),
        "{name}: {actual:?}"
    );
}

#[test]
fn proofs_are_no_longer_than_those_of_heule_kiesl_and_biere() {
    for (spec, published_length) in [("mchess:20", 7_598), ("mchess:30", 22_879)] {
        assert_refuted_within(published_length, &encode_spec(spec), spec);
        assert_refuted_within(published_length, &encode_shuffled(spec), spec);
    }
}

/// Each of the rows · cols / 2 dominoes has a staircase of at most twice the shorter side.
#[test]
fn rectangles_in_every_encoding_take_a_cubic_number_of_clauses() {
    let encodings = ["edge", "mccarthy"]
        .into_iter()
        .flat_map(|encoding| AMO_ENCODINGS.map(|amo| format!("encoding={encoding},amo={amo}")));
    for options in encodings.chain(["symmetry=lex".into(), "order=diagonals".into()]) {
        for (rows, cols) in [(2, 2), (3, 3), (2, 6), (3, 9), (7, 5), (10, 10), (6, 14)] {
            let spec = format!("mchess:{rows}x{cols},{options}");
            assert_refuted_within(rows * cols * rows.min(cols), &encode_shuffled(&spec), &spec);
        }
    }
}

#[test]
fn regions_with_holes_and_periodic_boundaries_agree_with_cadical() {
    let mut answer_counts = [0; 2];
    for seed in 0..40 {
        let amo = AMO_ENCODINGS[seed % AMO_ENCODINGS.len()];
        for board in [
            "8x8,holes=4",
            "7x9,holes=3",
            "10x10,hole-pairs=9",
            "6x6,wrap=torus,holes=2",
            "6x8,wrap=cylinder,holes=2,encoding=mccarthy",
        ] {
            let spec = format!("domino:{board},amo={amo},seed={seed}");
            let formula = encode_shuffled(&spec);
            match (
                Cadical::default().solve(&Task::new(&formula)).unwrap(),
                solve_and_check(&formula),
            ) {
                (Answer::Sat(_), VerifiedAnswer::Model) => answer_counts[0] += 1,
                (Answer::Unsat(_), VerifiedAnswer::Proof(_)) => answer_counts[1] += 1,
                (expected, actual) => panic!("{spec}: {actual:?}, but CaDiCaL says {expected:?}"),
            }
        }
    }
    assert!(
        answer_counts.iter().all(|&count| count >= 30),
        "{answer_counts:?}"
    );
}

#[test]
fn proofs_preserve_sparse_variable_numbers() {
    let dense_formula = encode_spec("mchess:6,amo=sequential");
    let scale_variables =
        |clause: &[i32]| Vec::from_iter(clause.iter().map(|literal| literal * 100_000));
    assert_refuted_within(
        6 * 6 * 6,
        &Formula::from_clauses(dense_formula.clauses().map(scale_variables)),
        "sparse",
    );
}

#[test]
fn unsupported_formulas_return_unknown_with_a_reason() {
    for (spec, reason) in [
        ("pigeons:6", "no exactly-one constraints"),
        ("coins:5,odd=black", "no exactly-one constraints"),
        ("domino:7x10,tatami=yes", "depends on the other clauses"),
    ] {
        let formula = encode_spec(spec);
        let actual = solve_and_check(&formula);
        assert!(
            matches!(&actual, VerifiedAnswer::Unknown(message) if message.contains(reason)),
            "{spec}: {actual:?}"
        );
        let answer_without_proof = create_solver().solve(&Task::new(&formula)).unwrap();
        assert!(matches!(answer_without_proof, Answer::Unknown(_)), "{spec}");
    }
}
