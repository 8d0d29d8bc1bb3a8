//! Compares rejection diagnostics and minimal cores with brute force on small random formulas.

use serde_json::{Value, json};
use toughnut_common::Random;

use crate::support::{TestDir, UNSATISFIABLE_CNF, parse_json_lines};

const VARIABLE_COUNT: usize = 7;

type Clause = Vec<i32>;

fn draw_clause(random: &mut Random, width: usize) -> Clause {
    let mut variables: Vec<_> = (1..=VARIABLE_COUNT as i32).collect();
    random.partial_shuffle(&mut variables, width);
    let draw_sign = |&variable: &i32| variable * [1, -1][random.next_below(2)];
    variables[..width].iter().map(draw_sign).collect()
}

fn has_model<'a>(clauses: impl Iterator<Item = &'a Clause> + Clone) -> bool {
    let is_true = |bits: u32, literal: i32| (bits >> (literal.abs() - 1) & 1 == 1) == (literal > 0);
    (0..1 << VARIABLE_COUNT)
        .any(|bits| clauses.clone().all(|c| c.iter().any(|&l| is_true(bits, l))))
}

fn format_clause(clause: &Clause) -> String {
    clause
        .iter()
        .map(|literal| format!("{literal} "))
        .collect::<String>()
        + "0\n"
}

fn format_dimacs(clauses: &[Clause]) -> String {
    format!("p cnf {VARIABLE_COUNT} {}\n", clauses.len())
        + &clauses.iter().map(format_clause).collect::<String>()
}

fn get_rejection(dir: &TestDir, arguments: &str) -> Value {
    let output = dir
        .run(&format!("check {arguments} --forward --json"), 1)
        .stdout;
    parse_json_lines(&output)[0]["rejection"].clone()
}

#[test]
fn a_rejected_lemma_is_implied_or_has_a_countermodel() {
    let (dir, mut random, mut case_counts) = (TestDir::new(), Random::new(1, "lemmas"), [0; 2]);
    for _ in 0..60 {
        let mut clauses: Vec<_> = (0..36).map(|_| draw_clause(&mut random, 3)).collect();
        dir.write("f.cnf", format_dimacs(&clauses));
        let (deleted_clause, lemma) = (clauses.remove(0), draw_clause(&mut random, 1));
        dir.write(
            "p.drat",
            format!(
                "d {}{}",
                format_clause(&deleted_clause),
                format_clause(&lemma)
            ),
        );
        let rejection = get_rejection(&dir, "f.cnf p.drat");
        if rejection.is_null() {
            continue;
        }
        clauses.push(vec![-lemma[0]]);
        let is_implied = !has_model(clauses.iter());
        assert_eq!(rejection["implied"], is_implied, "{rejection}");
        if !is_implied {
            let model: Clause = serde_json::from_value(rejection["countermodel"].clone()).unwrap();
            assert!(model.iter().all(|literal| !model.contains(&-literal)));
            assert!(clauses.iter().all(|c| c.iter().any(|l| model.contains(l))));
        }
        case_counts[usize::from(is_implied)] += 1;
    }
    assert!(case_counts[0] > 5 && case_counts[1] > 5, "{case_counts:?}");
}

#[test]
fn a_clause_that_is_deleted_too_early_is_named_in_every_format() {
    let dir = TestDir::new();
    dir.write("f.cnf", UNSATISFIABLE_CNF);
    let original_steps = "o 5 1 2 0\no 6 -2 1 0\no 7 -1 2 0\no 8 -1 -2 0\n";
    for (file, proof, step) in [
        ("p.drat", "d -2 1 0\n1 0\n0\n".to_owned(), 1),
        ("p.lrat", "4 d 2 0\n5 1 0 1 2 0\n".to_owned(), 1),
        (
            "p.frat",
            format!("{original_steps}d 6 1 -2 0\na 9 1 0\n"),
            5,
        ),
    ] {
        dir.write(file, proof);
        let rejection = get_rejection(&dir, &format!("f.cnf {file}"));
        assert_eq!(
            rejection["deleted"],
            json!([{ "clause": [1, -2], "step": step }])
        );
        assert_eq!(rejection["propagated"], json!([2]));
        assert_eq!(rejection["countermodel"], json!([-1, 2]));
    }
    let text = dir.run("check f.cnf p.drat", 1).stdout;
    let offsets = ["is not RUP", "which step 1 (line 1) deletes", "nor RAT"]
        .map(|fragment| text.find(fragment));
    assert!(offsets[0].is_some() && offsets.is_sorted(), "{text}");

    dir.write("p.lrat", "5 1 0 1 0\n");
    let hint_rejection = get_rejection(&dir, "f.cnf p.lrat");
    assert!(hint_rejection["implied"] == true && hint_rejection["propagated"].is_null());
}

#[test]
fn a_minimal_core_is_irredundant_and_its_proof_verifies() {
    let (dir, mut random) = (TestDir::new(), Random::new(1, "cores"));
    for _ in 0..12 {
        let clauses: Vec<_> = (0..70).map(|_| draw_clause(&mut random, 3)).collect();
        dir.write("f.cnf", format_dimacs(&clauses));
        dir.run("solve f.cnf -s cadical --proof p.drat", 20);
        dir.run_ok("check f.cnf p.drat --core core.cnf --minimal --emit core.lrat");
        dir.run_ok("check core.cnf core.lrat");
        let parse_clause = |line: &str| {
            line.split(' ')
                .map(|token| token.parse().unwrap())
                .filter(|&l| l != 0)
                .collect()
        };
        let core: Vec<Clause> = dir
            .read("core.cnf")
            .lines()
            .skip(1)
            .map(parse_clause)
            .collect();
        assert!(core.iter().all(|clause| clauses.contains(clause)) && !has_model(core.iter()));
        for index in 0..core.len() {
            assert!(has_model(core[..index].iter().chain(&core[index + 1..])));
        }
    }
}

#[test]
fn minimal_cores_of_degenerate_formulas() {
    let dir = TestDir::new();
    for (formula, proof, core_size) in [
        ("p cnf 1 2\n1 0\n0\n", "0\n", 1),
        (
            "p cnf 2000000000 3\n1 -1 0\n2000000000 2000000000 0\n-2000000000 0\n",
            "0\n",
            2,
        ),
        (
            "p cnf 2 5\n1 1 2 0\n1 -2 0\n1 -2 0\n-1 2 0\n-1 -2 0\n",
            "1 0\n0\n",
            4,
        ),
    ] {
        dir.write("f.cnf", formula);
        dir.write("p.drat", proof);
        dir.run_ok("check f.cnf p.drat --core core.cnf --minimal --emit core.lrat");
        assert_eq!(
            dir.read("core.cnf").lines().count(),
            core_size + 1,
            "{formula}"
        );
        dir.run_ok("check core.cnf core.lrat");
    }
}

/// `pigeons:14` is minimally unsatisfiable and too hard for CaDiCaL, so the proof must be reused.
#[test]
fn a_core_that_is_minimal_keeps_its_proof() {
    let dir = TestDir::new();
    dir.run("solve pigeons:14 -s structural --proof p.drat", 20);
    let text = dir.run_ok("check pigeons:14 p.drat --core core.cnf --minimal");
    assert!(text.contains("1485 of 1485 clauses"), "{text}");
}
