//! Tests of VeriPB cutting-planes proofs: fixed cases, and random cases against reference checkers.

use toughnut::cnf::{Input, Strictness};
use toughnut::encoders::Instance;
use toughnut_checker::check_instance_proof;
use toughnut_common::Random;
use toughnut_verifier::{Options, Verdict};

use super::TestDir;
use super::veripb::format_proof;
use super::veripb_rules::mutate_proof;

/// One unsatisfiable spec for each kind of constraint and of proof step, with its solver.
const UNSAT_SPECS: [(&str, &str); 9] = [
    ("mchess:6", "cadical"),
    ("mchess:8", "structural"),
    ("pigeons:6,shuffle=3", "cadical"),
    ("pigeons:6", "structural"),
    ("tseitin:10", "structural"),
    ("coins:8,at-most=min-1", "cadical"),
    ("coins:8,at-most=min-1,xor=native,card=adder", "cadical"),
    ("cheap.opb", "structural"),
    ("cheap.opb", "cadical"),
];

/// Pairs of an unsatisfiable spec ending in an encoding key and that key's space-separated values.
const ENCODINGS: [(&str, &str); 4] = [
    (
        "pigeons:5,amo",
        "sequential commander bitwise ladder product bimander mixed",
    ),
    (
        "coins:8,at-most=min-1,card",
        "sequential sorter modulo adder",
    ),
    ("coins:8,at-most=min-1,cut=3,xor", "chain tree"),
    ("constraints:file=knapsack.opb,pb", "bdd gte adder watchdog"),
];

/// Writes each spec's OPB file and its proof, as `f.opb` and `p.pbp`, and calls `verify`.
fn for_each_refutation(verify: impl Fn(&TestDir, &str)) {
    let dir = TestDir::new();
    // The proof's witnesses remap variables that occur in this objective.
    let pigeonhole_opb = dir.run_ok("gen pigeons:5 --format opb");
    let constraints = pigeonhole_opb.lines().filter(|line| !line.starts_with('*'));
    let objective: String = (1..=30)
        .map(|variable| format!(" +{variable} x{variable}"))
        .collect();
    dir.write(
        "cheap.opb",
        format!(
            "min:{objective} ;\n{}\n",
            Vec::from_iter(constraints).join("\n")
        ),
    );
    // Each item's weight exceeds its value, so no selection satisfies both bounds.
    dir.write(
        "knapsack.opb",
        "3 x1 5 x2 7 x3 9 x4 11 x5 6 x6 <= 19 ;\n2 x1 4 x2 6 x3 8 x4 10 x5 5 x6 >= 18 ;\n",
    );
    let encoding_cases = ENCODINGS.iter().flat_map(|(spec, values)| {
        values
            .split(' ')
            .map(move |value| (format!("{spec}={value}"), "cadical"))
    });
    let solver_cases = UNSAT_SPECS.map(|(spec, solver)| (spec.to_owned(), solver));
    for (spec, solver) in solver_cases.into_iter().chain(encoding_cases) {
        let problem_keys = spec
            .split([','])
            .filter(|key| key.starts_with("at-most") || key.contains(':') || !key.contains('='));
        dir.run_ok(&format!(
            "gen {} -o f.opb",
            Vec::from_iter(problem_keys).join(",")
        ));
        dir.run(&format!("solve {spec} -s {solver} --proof p.pbp"), 20);
        verify(&dir, &spec);
    }
}

#[test]
fn a_written_proof_refutes_the_constraints() {
    for_each_refutation(|dir, spec| {
        for instance in ["f.opb", spec] {
            let report = dir.run_json(&format!("check {instance} p.pbp"));
            assert_eq!(report["refutes"], "constraints", "{spec}: {report}");
        }
    });
}

#[test]
#[ignore = "needs veripb"]
fn peers_veripb_accepts_a_written_proof() {
    for_each_refutation(|dir, spec| {
        let output = dir.run_checker("veripb f.opb p.pbp");
        let conclusion_matches = ["UNSATISFIABLE", "BOUNDS INF"]
            .map(|conclusion| output.contains(&format!("s VERIFIED {conclusion}")));
        assert!(conclusion_matches.contains(&true), "{spec}: {output}");
        dir.run_ok(&format!("gen {spec} -o f.cnf"));
        if !spec.contains("native") {
            dir.run("solve f.cnf --proof q.pbp", 20);
            assert!(
                dir.run_checker("veripb f.cnf q.pbp")
                    .contains("s VERIFIED UNSAT")
            );
        }
    });
}

#[test]
fn a_verdict_says_what_is_refuted() {
    let dir = TestDir::with_fixtures();
    let get_refutes_field =
        |arguments: &str| dir.run_json(&format!("check {arguments}"))["refutes"].clone();
    assert_eq!(get_refutes_field("coins-4.opb coins-4.pbp"), "constraints");
    assert_eq!(get_refutes_field("cube.cnf cube.drat"), "clauses");
    assert!(get_refutes_field("cube.cnf derivation.drat").is_null());
    for (spec, expected) in [
        ("pigeons:4", "constraints"),
        ("mchess:4,symmetry=lex", "clauses"),
    ] {
        dir.run_ok(&format!("gen {spec} -o f.cnf"));
        dir.run("solve f.cnf -s cadical --proof p.drat", 20);
        dir.run_ok("check f.cnf p.drat --emit of-clauses.pbp");
        for arguments in [
            "f.cnf p.drat".to_owned(),
            format!("{spec} of-clauses.pbp --threads 1"),
        ] {
            assert_eq!(get_refutes_field(&arguments), expected, "{arguments}");
        }
    }
    dir.assert_rejects(
        "check coins-4.opb coins-4.pbp --core core.cnf",
        "no clausal core",
    );
}

#[test]
fn bounds_hold_only_if_derived_and_reached() {
    let dir = TestDir::new();
    dir.write("f.opb", "min: 2 x1 3 x2 ;\n1 x1 1 x2 >= 1 ;\n");
    for (statements, bounds, status) in [
        ("pol 1 2 * ;", "2 : 2 2 : x1 ~x2", 0),
        ("soli ~x1 x2 ; soli x1 ~x2 ; rup >= 1 ;", "2 2", 0),
        ("", "0 INF", 0),
        ("pol 1 2 * ;", "3 : 2 3 : ~x1 x2", 1),
        ("pol 1 2 * ;", "2 : 2 2 : ~x1 x2", 1),
        ("", "0 0 : ~x1 ~x2", 1),
        ("", "0 2", 1),
        ("obji 2 ; rup >= 1 ;", "3 INF", 1),
        ("obji 0 ; rup >= 1 ;", "INF INF", 1),
    ] {
        dir.write(
            "p.pbp",
            format_proof(statements, &format!("BOUNDS {bounds}")),
        );
        let status_line = ["s VERIFIED BOUNDS\n", "s NOT VERIFIED\n"][status as usize];
        let stdout = dir.run("check f.opb p.pbp --allow-gap", status).stdout;
        assert!(stdout.ends_with(status_line), "{statements} {bounds}");
    }
    dir.write("p.pbp", format_proof("", "UNSAT"));
    dir.run("check f.opb p.pbp --derivation", 1);
    dir.write("f.opb", "max: 2 x1 3 x2 ;\n1 x1 1 x2 <= 1 ;\n");
    dir.write(
        "p.pbp",
        format_proof("pol 1 2 * ;", "BOUNDS -3 -2 : x1 ~x2"),
    );
    let report = dir.run_json("check f.opb p.pbp");
    assert_eq!([&report["cost"], &report["bound"]], [2, 3]);
    assert!(report["refutes"].is_null() && report["optimal"] == false);
    assert_eq!(report["maximised"], true);
    assert!(
        dir.run_ok("check f.opb p.pbp --allow-gap")
            .contains("none more than 3")
    );
}

#[test]
fn bounds_with_a_gap_are_verified_only_on_request() {
    let dir = TestDir::new();
    dir.write("f.opb", "min: 2 x1 3 x2 ;\n1 x1 1 x2 >= 1 ;\n");
    for (statements, bounds, is_optimum) in [
        ("", "0 INF", false),
        ("", "0 2 : x1 ~x2", false),
        ("pol 1 2 * ;", "2 INF", false),
        ("pol 1 2 * ;", "2 2 : x1 ~x2", true),
    ] {
        dir.write(
            "p.pbp",
            format_proof(statements, &format!("BOUNDS {bounds}")),
        );
        let output = dir.run("check f.opb p.pbp", i32::from(!is_optimum)).stdout;
        assert_eq!(output.contains("s VERIFIED"), is_optimum, "{output}");
        assert_eq!(output.contains("--allow-gap"), !is_optimum, "{output}");
        assert_eq!(dir.run_json("check f.opb p.pbp")["verified"], is_optimum);
        assert_eq!(
            dir.run_json("check f.opb p.pbp --allow-gap")["verified"],
            true
        );
    }
    dir.write("p.pbp", format_proof("% toughnut minimise", "BOUNDS 0 INF"));
    dir.run("check domino:4x4 p.pbp --allow-gap", 1);
}

/// A constraint's terms, as weights and DIMACS literals, and its degree.
type Constraint = (Vec<(i64, i64)>, i64);

struct Generator(Random);

impl Generator {
    fn draw_below(&mut self, bound: usize) -> i64 {
        self.0.next_below(bound) as i64
    }

    fn draw_literal(&mut self, variable_count: usize) -> i64 {
        (1 + self.draw_below(variable_count)) * (1 - 2 * self.draw_below(2))
    }

    fn draw_constraint(&mut self, variable_count: usize) -> Constraint {
        let max_weight = [1, 4][self.0.next_below(2)];
        let mut terms = Vec::from_iter((0..1 + self.draw_below(4)).map(|_| {
            (
                1 + self.draw_below(max_weight),
                self.draw_literal(variable_count),
            )
        }));
        terms.sort_by_key(|term| term.1.abs());
        terms.dedup_by_key(|term| term.1.abs());
        (terms, 1 + self.draw_below(max_weight.min(3)))
    }

    /// Generates a possibly invalid statement over the constraint ids up to `constraint_count`.
    fn draw_statement(&mut self, constraint_count: usize) -> String {
        let [a, b, c] = [(); 3].map(|()| 1 + self.draw_below(constraint_count));
        let (lemma, literal, factor) = (
            self.draw_constraint(6),
            self.draw_literal(7),
            1 + self.draw_below(3),
        );
        let (inequality, variable, value) = (
            format_constraint(&lemma),
            format_literal(literal.abs()),
            u8::from(literal > 0),
        );
        let reified_constraint = format!("{} {} {inequality}", lemma.1, format_literal(literal));
        match self.draw_below(10) {
            0 => format!("pol {a} {factor} * {b} + {} d ;", 1 + self.draw_below(3)),
            1 => format!("pol {a} {b} + s {} + {c} + ;", format_literal(literal)),
            2 => format!("pol {a} {variable} w {b} + s ;"),
            3 => format!("pol {a} {b} + s {c} + s ;"),
            4 => format!("rup {inequality} ;"),
            5 => format!("rup {inequality} : ~ {a} {b} {c} ;"),
            6 => format!("ia {inequality} : {a} ;"),
            7 => format!("red {reified_constraint} : {variable} -> {value} ;"),
            8 => format!("red {inequality} : {variable} -> {value} ;"),
            _ => format!("del id {a} ; pol {b} ;"),
        }
    }
}

fn format_literal(literal: i64) -> String {
    format!("x{literal}").replace("x-", "~x")
}

fn format_constraint((terms, degree): &Constraint) -> String {
    let terms: String = terms
        .iter()
        .map(|&(weight, literal)| format!("{weight} {} ", format_literal(literal)))
        .collect();
    format!("{terms}>= {degree}")
}

/// Builds random proofs from accepted statements, optionally ending in a rejected statement.
/// Writes `f.opb` and `p.pbp`, then calls `verify` with the directory and the proof's validity.
fn for_random_proofs(seed_count: u64, verify: impl Fn(&TestDir, bool)) {
    let (dir, mut verdict_counts) = (TestDir::new(), [0; 3]);
    let mut options = Options::default();
    (options.derivation, options.threads) = (true, 1.try_into().ok());
    for seed in 0..seed_count {
        let mut random = Generator(Random::new(seed, "cutting planes"));
        let premises = [(); 5].map(|()| random.draw_constraint(5));
        let is_satisfied = |values: i64, (terms, degree): &Constraint| {
            let is_true = |term: &&(i64, i64)| (values >> term.1.abs() & 1 == 1) == (term.1 > 0);
            terms.iter().filter(is_true).map(|term| term.0).sum::<i64>() >= *degree
        };
        let is_satisfiable =
            (0..64).any(|values| premises.iter().all(|premise| is_satisfied(values, premise)));
        dir.write(
            "f.opb",
            String::from_iter(
                premises
                    .iter()
                    .map(|premise| format_constraint(premise) + " ;\n"),
            ),
        );
        let instance = Instance::load(dir.path("f.opb"), Strictness::Strict).unwrap();
        let check_statements = |statements: &str| {
            let input = Input::from_bytes("p.pbp", format_proof(statements, "NONE"));
            check_instance_proof(&instance, input, &options).ok()
        };
        let (mut valid_prefix, mut constraint_count) = (String::new(), premises.len());
        for round in 0..40 {
            let candidate = format!(
                "{valid_prefix}{}\n",
                random.draw_statement(constraint_count)
            );
            let Some(report) =
                check_statements(&candidate).filter(|report| report.warnings.is_empty())
            else {
                continue;
            };
            match report.verdict {
                Verdict::Verified => {
                    assert!(!is_satisfiable, "{seed}\n{candidate}");
                    verdict_counts[0] += 1;
                    break;
                }
                Verdict::Derivation => {
                    // A false `e` step makes the checker print the derived constraint for `verify`.
                    let message = check_statements(&format!("{candidate}e >= 999999999 : -1 ;"))
                        .unwrap()
                        .verdict
                        .to_string();
                    valid_prefix = format!(
                        "{candidate}e {} : -1 ;\n",
                        message.split('`').nth(1).unwrap()
                    );
                    (constraint_count, verdict_counts[1]) =
                        (constraint_count + 1, verdict_counts[1] + 1);
                }
                _ if round % 4 == 0 => {
                    dir.write("p.pbp", format_proof(&candidate, "NONE"));
                    verify(&dir, false);
                    verdict_counts[2] += 1;
                }
                _ => {}
            }
        }
        dir.write("p.pbp", format_proof(&valid_prefix, "NONE"));
        verify(&dir, true);
    }
    assert!(
        verdict_counts.iter().all(|&count| count > seed_count / 10),
        "{verdict_counts:?}"
    );
}

#[test]
fn random_steps_never_refute_satisfiable_constraints() {
    for_random_proofs(300, |_, _| {});
}

#[test]
#[ignore = "needs veripb"]
fn peers_veripb_agrees_on_random_steps() {
    let seed_count = std::env::var("TOUGHNUT_SEEDS").map_or(300, |count| count.parse().unwrap());
    for_random_proofs(seed_count, |dir, is_valid| {
        let (is_accepted, output) = dir.try_checker("veripb f.opb p.pbp");
        assert_eq!(
            is_accepted,
            is_valid,
            "{}{}{output}",
            dir.read("f.opb"),
            dir.read("p.pbp")
        );
    });
}

#[test]
#[ignore = "needs veripb"]
fn peers_veripb_agrees_on_corrupt_proofs() {
    let (dir, mut random) = (TestDir::with_fixtures(), Random::new(1, "damage"));
    let (original_proof, mut status_counts) = (dir.read("coins-4.pbp"), [0; 3]);
    for _ in 0..400 {
        let mutant = mutate_proof(&original_proof, &mut random);
        dir.write("p.pbp", &mutant);
        let output = dir.capture_output("check coins-4.opb p.pbp --forward");
        let (is_accepted, answer) = dir.try_checker("veripb coins-4.opb p.pbp");
        let changed_line = mutant
            .lines()
            .zip(original_proof.lines())
            .find(|(new, old)| new != old);
        assert!(
            is_accepted == (output.status == 0),
            "{changed_line:?}\n{}{answer}",
            output.stdout
        );
        status_counts[output.status as usize] += 1;
    }
    assert!(
        status_counts.iter().all(|&count| count > 20),
        "{status_counts:?}"
    );
}
