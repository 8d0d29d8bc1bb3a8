use std::path::Path;

use toughnut_backends::{Answer, Backend, Task, UnknownReason};
use toughnut_checker::check_constraints;
use toughnut_cnf::{Formula, Input};
use toughnut_common::Random;
use toughnut_families::Encoding;
use toughnut_structural::{Structural, Structure};
use toughnut_verifier::{Direction, Options, check_proof};

pub const AMO_ENCODINGS: [&str; 8] = [
    "pairwise",
    "sequential",
    "commander",
    "bitwise",
    "ladder",
    "product",
    "bimander",
    "mixed",
];

#[derive(Debug, PartialEq)]
pub enum VerifiedAnswer {
    Model,
    /// Holds the number of lemmas, all of which the kernel accepted.
    Proof(u64),
    Unknown(String),
}

pub fn solve_and_verify(formula: &Formula, with_hints: bool) -> VerifiedAnswer {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("proof");
    solve_with(Structural::default(), formula, with_hints, &path)
}

/// Solves `formula`, verifies the answer, and keeps any proof at `path`.
pub fn solve_with(
    solver: Structural,
    formula: &Formula,
    with_hints: bool,
    path: &Path,
) -> VerifiedAnswer {
    let mut task = Task::new(formula).with_proof(path);
    (task.prefer_hints, task.allow_substitution) = (with_hints, true);
    let encoding = Encoding::from_comments(formula).ok().flatten();
    task.constraints = encoding.as_ref().map(|encoding| encoding as _);
    match solver.solve(&task).unwrap() {
        Answer::Sat(model) => {
            check_constraints(formula, &model).unwrap();
            VerifiedAnswer::Model
        }
        Answer::Unsat(format) => {
            let mut options = Options::default();
            options.format = Some(format.unwrap());
            options.direction = Direction::Forward;
            let report = check_proof(formula, Input::open(path).unwrap(), &options).unwrap();
            assert!(report.is_verified(), "{}", report.verdict);
            assert_eq!(report.warnings, [""; 0]);
            VerifiedAnswer::Proof(report.statistics.lemmas)
        }
        Answer::Unknown(UnknownReason::GaveUp(reason)) if !path.exists() => {
            VerifiedAnswer::Unknown(reason)
        }
        other => panic!("{other:?}"),
    }
}

pub fn analyse_structure(formula: &Formula) -> Structure {
    Structure::from_task(&Task::new(formula)).unwrap()
}

pub fn encode_spec(spec: &str) -> Formula {
    Encoding::new(&spec.parse().unwrap()).unwrap().formula()
}

pub fn strip_comments(formula: &Formula) -> Formula {
    let mut plain_formula = Formula::new();
    formula.emit(&mut plain_formula);
    plain_formula
}

pub fn shuffle_formula(mut clauses: Vec<Vec<i32>>, random: &mut Random) -> Formula {
    let variable_count = Formula::from_clauses(&clauses).num_variables() as i32;
    let mut permutation: Vec<i32> = (1..=variable_count)
        .map(|v| [v, -v][random.next_below(2)])
        .collect();
    random.shuffle(&mut permutation);
    random.shuffle(&mut clauses);
    for clause in &mut clauses {
        random.shuffle(clause);
        for literal in clause {
            *literal = literal.signum() * permutation[literal.unsigned_abs() as usize - 1];
        }
    }
    Formula::from_clauses(clauses)
}

pub fn collect_clauses(formula: &Formula) -> Vec<Vec<i32>> {
    formula.clauses().map(<[_]>::to_vec).collect()
}

/// A spec's clauses with no comments, and with variables, signs and clauses in a random order.
pub fn encode_shuffled(spec: &str) -> Formula {
    shuffle_formula(
        collect_clauses(&encode_spec(spec)),
        &mut Random::new(0, spec),
    )
}

/// The number of lemmas in the checked proof.
pub fn count_proof_lemmas(formula: &Formula) -> u64 {
    match solve_and_verify(formula, true) {
        VerifiedAnswer::Proof(lemma_count) => lemma_count,
        other => panic!("{other:?}"),
    }
}
