//! `toughnut certify` reports "verified" if and only if the model or proof is valid.

use crate::support::{TestDir, parse_json_lines, select_columns, send_signal, wait_for_output};
use rustix::process::Signal;
use toughnut::backends::{Answer, Backend, Cadical, Error, ProofKind, Task};
use toughnut::certify::{Status, certify};
use toughnut::cnf::{Formula, Model, Strictness};
use toughnut::encoders::Instance;
use toughnut_common::Random;

#[test]
fn each_built_in_solver_certifies_both_problems() {
    let dir = TestDir::for_solvers();
    for solver in ["", "--solver cadical", "--solver splr", "--solver varisat"] {
        let stdout = dir
            .run(&format!("certify mchess:8 coins:8x13 {solver}"), 0)
            .stdout;
        let (mchess_output, coins_output) = stdout
            .split_once("coins:8x13: satisfiable, verified\n")
            .expect(&stdout);
        assert!(
            mchess_output.starts_with("mchess:8: unsatisfiable, verified\n")
                && mchess_output.contains("a refutation"),
            "{stdout}"
        );
        assert!(coins_output.contains("a placement of"), "{stdout}");
        let extract_board = |text: &str| text.split("\n\n").nth(1).unwrap().to_owned();
        assert_eq!(
            extract_board(mchess_output).matches('X').count(),
            2,
            "{stdout}"
        );
        dir.write("coins.txt", extract_board(coins_output));
        dir.run("check coins:8x13 --solution coins.txt", 0);
    }
    assert!(dir.is_clean());
}

#[test]
fn auto_tries_structure_first_and_says_which_solver_answered() {
    let dir = TestDir::for_solvers();
    // By Walkup's theorem, T-tetrominoes tile a rectangle only if 4 divides both side lengths.
    // No colouring argument proves this, so `auto` falls back to CaDiCaL.
    let stdout = dir
        .run(
            "certify mchess:40 coins:30x39 tile:8x10,piece=T4 coins:9,at-most=min-1 domino:10x10,tatami=yes,monomers=12 --json",
            0,
        )
        .stdout;
    let expected = [
        "coins:30x39 auto structural sat",
        "coins:9x9,at-most=min-1 auto kissat-builtin unsat",
        "domino:10x10,tatami=yes,monomers=12 auto cadical unsat",
        "mchess:40 auto structural unsat",
        "tile:8x10,piece=T4 auto cadical unsat",
    ];
    let fields = ["instance", "solver", "answered_by", "status"];
    assert_eq!(
        select_columns(&parse_json_lines(&stdout), &fields),
        expected
    );
    let stdout = dir.run("certify mchess:40", 0).stdout;
    assert!(
        stdout.contains("answered by structural") && stdout.contains("in LRAT"),
        "{stdout}"
    );
}

#[test]
fn a_hinted_proof_is_checked_without_reaching_the_disk() {
    // `ulimit -f` limits files to 200 blocks, of 512 or 1,024 bytes.
    const MAX_FILE_BYTES: u64 = 200 << 10;
    let dir = TestDir::for_solvers();
    // Units and repeated literals make CaDiCaL derive clauses while loading; these also need ids.
    let mut clauses = vec![vec![999], vec![-999, 998, 998], vec![1, -1]];
    let mut random = Random::new(1, "clauses");
    let mut draw_literal = || (1 + random.next_below(200) as i32) * [1, -1][random.next_below(2)];
    clauses.extend((0..1000).map(|_| vec![draw_literal(), draw_literal(), draw_literal()]));
    let mut text = Vec::new();
    Formula::from_clauses(clauses).write(&mut text).unwrap();
    dir.write("random.cnf", text);
    for (instance, solver, answered_by) in [
        ("random.cnf", "cadical", "cadical"),
        ("mchess:30", "structural", "structural"),
        ("mchess:30", "auto", "structural"),
        ("random.cnf", "'auto --chrono=0'", "cadical"),
    ] {
        let command_line = format!("certify {instance} --solver {solver} --json");
        let output = dir.run_under_ulimit("-f 200", &command_line);
        assert_eq!(output.status, 0, "{command_line}: {}", output.stderr);
        let record = &parse_json_lines(&output.stdout)[0];
        assert_eq!(record["answered_by"], answered_by);
        assert!(
            record["proof_bytes"].as_u64().unwrap() > MAX_FILE_BYTES,
            "{record}"
        );
    }
    assert!(dir.is_clean());
}

#[test]
fn json_has_a_line_for_each_instance() {
    let dir = TestDir::for_solvers();
    let lines = parse_json_lines(
        &dir.run(
            "certify mchess:2..4/2 sat.cnf coins:4x5,xor=native --json",
            0,
        )
        .stdout,
    );
    let expected = [
        "coins:4x5,xor=native sat true",
        "mchess:2 unsat true",
        "mchess:4 unsat true",
        "sat.cnf sat true",
    ];
    assert_eq!(
        select_columns(&lines, &["instance", "status", "verified"]),
        expected
    );
}

#[test]
fn invalid_models_and_proofs_are_never_verified() {
    let cases = [
        (
            "sat.cnf",
            "echo 0 > \"$2\"; echo s UNSATISFIABLE",
            "proof is rejected",
        ),
        ("sat.cnf", ": > \"$2\"; exit 20", "proof is rejected"),
        ("sat.cnf", "echo s UNSATISFIABLE", "no proof"),
        ("sat.cnf", "mkfifo \"$2\"; echo s UNSATISFIABLE", "no proof"),
        (
            "sat.cnf",
            "printf 'p cnf 0 1\\n0\\n' > \"$1\"; echo 0 > \"$2\"; exit 20",
            "proof is rejected",
        ),
        (
            "sat.cnf",
            "echo s SATISFIABLE; echo v 2 0",
            "variable 1 has no value",
        ),
        (
            "unsat.cnf",
            "echo s SATISFIABLE; echo v 1 -1 2 -2 0",
            "both true and false",
        ),
        ("unsat.cnf", "echo s SATISFIABLE", "gives no model"),
        (
            "unsat.cnf",
            "echo 'not a proof' > \"$2\"; exit 20",
            "line 1",
        ),
        (
            "unsat.cnf",
            "printf '1 0\\n0\\n' > \"$2\"; echo s UNSATISFIABLE; kill -ABRT $$",
            "SIGABRT",
        ),
        (
            "coins:2x3",
            "echo s SATISFIABLE; echo v -1 -2 -3 -4 -5 -6 0",
            "neighbouring coins",
        ),
    ];
    let dir = TestDir::for_solvers();
    for (instance, script, expected_detail) in cases {
        let record = &parse_json_lines(
            &dir.run(
                &format!(
                    "certify {instance} {} --json",
                    dir.write_solver("liar", script)
                ),
                1,
            )
            .stdout,
        )[0];
        assert_eq!(record["verified"], false, "{script}");
        assert!(
            record["detail"].as_str().unwrap().contains(expected_detail),
            "{script}: {record}"
        );
    }
}

#[test]
fn a_proof_in_another_format_than_drat_is_still_checked() {
    let dir = TestDir::for_solvers();
    let solver = dir.write_solver(
        "hinted",
        "printf '5 1 0 1 2 0\\n6 0 5 3 4 0\\n' > \"$2\"; exit 20",
    );
    assert!(
        dir.run(&format!("certify unsat.cnf {solver}"), 0)
            .stdout
            .contains("a refutation in LRAT")
    );
}

/// A backend that returns a fixed answer and writes a fixed proof.
struct MockBackend(Answer, &'static str);

impl Backend for MockBackend {
    fn name(&self) -> &str {
        "scripted"
    }

    fn solve(&self, task: &Task<'_>) -> Result<Answer, Error> {
        assert_eq!(task.constraints.unwrap().grid().unwrap().row_count(), 4);
        std::fs::write(task.proof.unwrap(), self.1).unwrap();
        Ok(self.0.clone())
    }
}

#[test]
fn a_custom_backend_receives_the_encoding_and_is_certified() {
    let instance = Instance::load("mchess:4", Strictness::Strict).unwrap();
    let get_status = |backend: &dyn Backend| certify(&instance, backend).unwrap().1.status;
    let refutation = Answer::Unsat(Some(ProofKind::Drat));
    assert_eq!(get_status(&Cadical::default()), Status::Solved);
    assert_eq!(
        get_status(&MockBackend(refutation.clone(), "0\n")),
        Status::Wrong
    );
    assert_eq!(
        get_status(&MockBackend(refutation, "no proof\n")),
        Status::Unverified
    );
    assert_eq!(
        get_status(&MockBackend(Answer::Sat(Model::default()), "")),
        Status::Wrong
    );
}

#[test]
fn one_failure_fails_the_command_but_not_the_other_instances() {
    let dir = TestDir::for_solvers();
    let solver = dir.write_solver("model", "echo s SATISFIABLE; echo v -1 2 0");
    let stdout = dir
        .run(&format!("certify unsat.cnf sat.cnf {solver}"), 1)
        .stdout;
    assert!(
        stdout.contains("unsat.cnf: unknown, NOT VERIFIED")
            && stdout.contains("\nsat.cnf: satisfiable, verified"),
        "{stdout}"
    );
}

#[test]
fn ctrl_c_ends_the_whole_command() {
    let dir = TestDir::for_solvers();
    let child = dir.spawn(&format!(
        "certify unsat.cnf sat.cnf --json {}",
        dir.write_solver("s", "echo $$ >> pids; exec sleep 600")
    ));
    dir.wait_for_pids(1);
    send_signal(&child, Signal::INT);
    let output = wait_for_output(child);
    assert_eq!(output.status, 1);
    assert_eq!(
        select_columns(
            &parse_json_lines(&output.stdout),
            &["instance", "status", "detail"]
        ),
        ["unsat.cnf unknown interrupted"]
    );
    assert!(dir.is_clean());
}

#[test]
fn json_reports_refutes_and_verified_by() {
    let dir = TestDir::for_solvers();
    let stdout = dir
        .run(
            "certify pigeons:4,amo=sequential sat.cnf unsat.cnf --json",
            0,
        )
        .stdout;
    assert_eq!(
        select_columns(
            &parse_json_lines(&stdout),
            &["instance", "refutes", "verified_by"]
        ),
        [
            "pigeons:4,amo=sequential constraints toughnut",
            "sat.cnf null toughnut",
            "unsat.cnf clauses toughnut"
        ]
    );

    // The constraints are unsatisfiable, but the substituted clauses are not their encoding.
    let mut instance = Instance::load("pigeons:4", Strictness::Strict).unwrap();
    instance.formula = Formula::from_clauses([[1], [-1]]);
    let verification = certify(&instance, &Cadical::default()).unwrap().1;
    assert_eq!(
        (verification.status, verification.refutes),
        (Status::Unverified, None)
    );
}

#[test]
fn each_at_most_one_encoding_is_derived() {
    let encodings = "pairwise+sequential+commander+bitwise+ladder+product+bimander+mixed";
    // With 51 pigeons, the commander and product encodings recurse.
    let command_line = format!(
        "certify matching:51x1,amo={encodings} pigeons:3,amo={encodings} mchess:4,amo={encodings} --json"
    );
    let lines = parse_json_lines(&TestDir::for_solvers().run(&command_line, 0).stdout);
    assert_eq!(select_columns(&lines, &["refutes"]), ["constraints"; 24]);
}

#[test]
fn a_directory_expands_to_its_files() {
    let dir = TestDir::for_solvers();
    dir.run_ok("gen domino:2..3 -o family");
    let lines = parse_json_lines(&dir.run_ok("certify family --json"));
    assert_eq!(
        select_columns(&lines, &["status", "verified"]),
        ["sat true", "unsat true"]
    );
}

#[test]
fn a_refutation_of_a_users_encoding_comes_with_a_warning() {
    let dir = TestDir::for_solvers();
    dir.write("two.opb", "+1 x1 +1 x2 +1 x3 +1 x4 >= 2 ;\n");
    dir.write("mine.sh", "echo 1 0; echo -1 0");
    let text =
        dir.run_ok("certify constraints:file=two.opb,card=mine --encoder 'mine=sh mine.sh {opb}'");
    assert!(text.contains("may still have a solution"), "{text}");
    assert!(!dir.run_ok("certify pigeons:3").contains("warning"));
}

#[test]
fn the_library_certifies_while_solving() {
    use toughnut::certify::{CachedInstance, CheckMode, ExecutionMode, Job, Runner};
    use toughnut::encoders::Instance;

    let instance = CachedInstance::new(Instance::from_spec(&"mchess:6".parse().unwrap()).unwrap());
    let solver = "cadical".parse().unwrap();
    let mut job = Job::new(&instance, ExecutionMode::Subprocess(&solver));
    job.check.mode = CheckMode::WhileSolving;
    let result = Runner::new(env!("CARGO_BIN_EXE_toughnut"))
        .certify(&job)
        .unwrap();
    assert!(matches!(
        result.run.answer,
        toughnut::backends::Answer::Unsat(_)
    ));
    assert!(result.verification.is_verified());
}

#[test]
fn an_external_checker_gets_lsr_in_binary() {
    let dir = TestDir::for_solvers();
    dir.write("c.sh", "cp \"$2\" seen.lsr; echo s VERIFIED UNSAT");
    dir.run_ok("bench pigeons:5 -s kissat-builtin --checker 'sh c.sh {cnf} {proof.lsr}' -o runs");
    assert_eq!(dir.read_records("runs")[0]["verified_by"], "toughnut, c.sh");
    dir.run_ok("check pigeons:5 seen.lsr --format lsr,binary");
}

#[test]
fn a_formula_with_the_empty_clause_needs_no_steps() {
    let dir = TestDir::for_solvers();
    dir.write("f.cnf", "p cnf 2 2\n1 2 0\n0\n");
    for solver in ["cadical", "kissat-builtin", "auto"] {
        let report =
            &parse_json_lines(&dir.run_ok(&format!("certify f.cnf -s {solver} --json")))[0];
        assert!(
            report["status"] == "unsat" && report["verified"] == true,
            "{report}"
        );
    }
}
