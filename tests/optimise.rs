//! `optimise`, against brute force, the closed forms of the coin problem and `check`.

use toughnut_common::Random;
use toughnut_constraints::{
    Constraint, ConstraintSet, ConstraintSink, Objective, Relation, Term, Weight,
};
use toughnut_families::Encoding;
use toughnut_optimise::{OptimiseOptions, optimise};

use crate::support::{TestDir, parse_json_lines};

const VARIABLE_COUNT: usize = 9;
const MIN_OPB: &str = "min: +2 x1 +3 x2 ;\n+1 x1 +1 x2 >= 1 ;\n";

fn draw_terms(random: &mut Random, count: usize, max_weight: usize) -> Vec<Term> {
    let draw_term = |_| {
        let weight = random.next_below(max_weight + 1) as Weight - max_weight as Weight / 4;
        (
            weight,
            (1 + random.next_below(VARIABLE_COUNT) as i32) * [1, -1][random.next_below(2)],
        )
    };
    (0..count).map(draw_term).collect()
}

fn sum_weights(terms: &[Term], bits: u32) -> Weight {
    let is_true = |literal: i32| (bits >> (literal.abs() - 1) & 1 == 1) == (literal > 0);
    terms
        .iter()
        .filter(|term| is_true(term.1))
        .map(|term| term.0)
        .sum()
}

#[test]
fn random_problems_have_the_optimum_that_brute_force_finds() {
    let (mut random, mut feasible_count) = (Random::new(1, "optimise"), 0);
    for round in 0..200 {
        let max_weight = [1, 5, 90][round % 3];
        let rows = Vec::from_iter((0..4).map(|_| {
            let row = draw_terms(&mut random, 6, max_weight);
            let bound = sum_weights(&row, random.next_below(1 << VARIABLE_COUNT) as u32);
            (row, bound)
        }));
        let (costs, maximise) = (draw_terms(&mut random, 12, max_weight), round % 2 == 1);
        let mut set = ConstraintSet::default();
        (0..VARIABLE_COUNT).for_each(|_| _ = set.new_variable());
        for (row, bound) in &rows {
            set.add(Constraint::Linear(row, Relation::AtLeast, *bound));
        }
        set.objective = Some(Objective {
            terms: costs.clone(),
            is_negated: false,
        });
        let solutions = (0..1 << VARIABLE_COUNT)
            .filter(|&bits| rows.iter().all(|row| sum_weights(&row.0, bits) >= row.1));
        let values = solutions.map(|bits| sum_weights(&costs, bits));
        let expected = if maximise { values.max() } else { values.min() };
        feasible_count += usize::from(expected.is_some());

        let spec = "constraints:file=random.opb".parse().unwrap();
        let encoding = Encoding::from_constraints(&spec, set).unwrap();
        for cores_first in [true, false] {
            let mut options = OptimiseOptions::default();
            (options.maximise, options.cores_first) = (maximise, cores_first);
            let result = optimise(&encoding, options).unwrap();
            assert_eq!(
                (result.cost, result.bound),
                (expected, expected),
                "round {round}"
            );
            assert_eq!(
                (result.optimal, result.infeasible),
                (expected.is_some(), expected.is_none())
            );
        }
    }
    assert!((50..200).contains(&feasible_count), "{feasible_count}");
}

#[test]
fn the_minimum_coin_count_matches_the_closed_form() {
    for side in 2..14 {
        for keys in ["", ",odd=black,xor=native,shuffle=3,order=diagonals"] {
            let encoding =
                Encoding::with_objective(&format!("coins:{side}{keys}").parse().unwrap()).unwrap();
            let expected = encoding
                .puzzle()
                .unwrap()
                .min_cost()
                .map(|min_cost| min_cost as Weight);
            let result = optimise(&encoding, OptimiseOptions::default()).unwrap();
            assert_eq!(
                (result.cost, result.bound),
                (expected, expected),
                "{side}{keys}"
            );
        }
    }
}

#[test]
fn check_accepts_each_proof_of_bounds() {
    let dir = TestDir::new();
    dir.write("soft.wcnf", "h 1 2 0\n3 -1 0\n5 -2 0\n2 -1 3 0\n4 -3 0\n");
    dir.write("min.opb", MIN_OPB);
    let problems = [
        ("mchess:30", 2),
        ("tile:6x6,piece=T4", 4),
        ("coins:2 --maximise", 3),
        ("soft.wcnf", 5),
        ("min.opb --maximise", 5),
    ];
    for (problem, optimum) in problems {
        let result = parse_json_lines(&dir.run_ok(&format!(
            "optimise {problem} --proof p.pbp --opb p.opb --json"
        )));
        assert_eq!(result[0]["cost"], optimum, "{problem}");
        let report = parse_json_lines(&dir.run_ok("check p.opb p.pbp --json"));
        assert_eq!(report[0]["optimal"], true, "{problem}");
        let report =
            parse_json_lines(&dir.run_ok(&format!("check {problem} p.pbp --partial --json")));
        assert_eq!(report[0]["bound"], optimum, "{problem}");
        std::fs::remove_file(dir.path("p.opb")).unwrap();
    }
    dir.assert_rejects("optimise pigeons:3", "no objective");
    dir.assert_rejects("optimise coins:3 --proof p.drat", "must end in .pbp");
}

#[test]
#[ignore = "needs veripb"]
fn peers_accept_each_proof_of_bounds() {
    let dir = TestDir::new();
    dir.write(
        "sack.opb",
        "max: +7 x1 +5 x2 +4 x3 ;\n+6 x1 +4 x2 +3 x3 <= 8 ;\n",
    );
    let problems = [
        ("mchess:8", 2),
        ("tile:6x6,piece=T4", 4),
        ("coins:2 --maximise", -3),
        ("sack.opb", -9),
    ];
    for (index, (problem, optimum)) in problems.into_iter().enumerate() {
        let (opb, proof) = (format!("{index}.opb"), format!("{index}.pbp"));
        dir.run_ok(&format!("optimise {problem} --proof {proof} --opb {opb}"));
        let files = [dir.path(opb), dir.path(proof)];
        let output = std::process::Command::new("veripb")
            .args(files)
            .output()
            .unwrap();
        let stdout = String::from_utf8_lossy(&output.stdout);
        assert!(
            stdout.contains(&format!("VERIFIED BOUNDS {optimum} <= obj <= {optimum}")),
            "{stdout}"
        );
    }
}

#[test]
fn optimality_claims_are_checked() {
    let dir = TestDir::new();
    dir.write("p.opb", "min: +2 x1 +3 x2 ;\n+1 x1 +1 x2 >= 1 ;\n");
    dir.write("true.out", dir.run_ok("optimise p.opb"));
    assert!(
        dir.run_ok("check p.opb --model true.out")
            .contains("which is optimal")
    );
    dir.write("false.out", "o 3\ns OPTIMUM FOUND\nv -x1 x2\n");
    assert!(
        dir.run("check p.opb --model false.out", 1)
            .stdout
            .contains("a solution costs 2")
    );
}

#[test]
fn a_stopped_search_returns_valid_bounds() {
    let encoding = Encoding::with_objective(&"coins:16".parse().unwrap()).unwrap();
    let min_cost = encoding.puzzle().unwrap().min_cost().unwrap() as Weight;
    let has_bound = std::cell::Cell::new(false);
    let (should_stop, on_progress) = (|| has_bound.get(), |bound, _| has_bound.set(bound >= 5));
    let mut options = OptimiseOptions::default();
    (options.stop, options.progress) = (&should_stop, &on_progress);
    let result = optimise(&encoding, options).unwrap();
    assert!(!result.optimal && (5..=min_cost).contains(&result.bound.unwrap()));
    assert!(result.cost.unwrap() >= min_cost);
}

#[test]
fn the_command_line_chooses_the_problem_that_is_checked() {
    let dir = TestDir::new();
    dir.write("p.opb", MIN_OPB);
    dir.write(
        "max.out",
        dir.run_ok("optimise p.opb --maximise --proof max.pbp"),
    );
    dir.write("min.out", dir.run_ok("optimise p.opb --proof min.pbp"));
    for (evidence, minimise_status) in [
        ("max.pbp", 1),
        ("--model max.out", 1),
        ("min.pbp", 0),
        ("--model min.out", 0),
    ] {
        dir.run(&format!("check p.opb {evidence}"), minimise_status);
        dir.run(
            &format!("check p.opb {evidence} --maximise"),
            1 - minimise_status,
        );
    }
    // The closed form for coins is the minimum, and must not decide a claimed maximum.
    let maximum_records = parse_json_lines(&dir.run_ok("optimise coins:2 --maximise --json"));
    let values = maximum_records[0]["model"]
        .to_string()
        .replace(['[', ',', ']'], " ");
    dir.write("coins.out", format!("o 3\ns OPTIMUM FOUND\nv{values}\n"));
    dir.run_ok("check coins:2 --model coins.out --maximise");
    dir.run("check coins:2 --model coins.out", 1);

    // Proofs from earlier releases may contain `% toughnut minimise`, which the checker ignores.
    dir.run_ok("optimise mchess:4 --proof tiling.pbp");
    let proof = dir.read("tiling.pbp");
    dir.write(
        "tiling.pbp",
        proof.replacen('\n', "\n% toughnut minimise\n", 1),
    );
    assert!(
        dir.run("check mchess:4 tiling.pbp --allow-gap", 1)
            .stdout
            .contains("--partial")
    );
    assert!(
        dir.run_ok("check mchess:4 tiling.pbp --partial")
            .contains("the minimum is 2")
    );

    dir.write("f.cnf", "p cnf 2 1\n1 2 0\n");
    for arguments in [
        "f.cnf max.pbp",
        "f.cnf --model max.out",
        "pigeons:3 max.pbp",
    ] {
        dir.assert_rejects(&format!("check {arguments} --maximise"), "objective");
    }
}

#[test]
fn the_proof_and_its_opb_file_are_distinct_and_replaced_together() {
    let dir = TestDir::new();
    dir.assert_rejects(
        "optimise coins:3 --proof same.pbp --opb ./same.pbp",
        "also uses that file",
    );
    assert!(dir.list_files(".").is_empty());

    dir.run_ok("optimise coins:3 --proof q.pbp --opb q.opb");
    let read_outputs = || [dir.read("q.pbp"), dir.read("q.opb")];
    let first_outputs = read_outputs();
    dir.run(
        "optimise coins:40 --proof q.pbp --opb q.opb --timeout 0.001",
        1,
    );
    assert_eq!(read_outputs(), first_outputs);
    dir.run_ok("optimise coins:4 --proof q.pbp --opb q.opb");
    assert_ne!(dir.read("q.opb"), first_outputs[1]);
    dir.run_ok("check q.opb q.pbp");
}
