//! `toughnut bench --verify-with`.

use crate::support::{TestDir, parse_json_lines, select_columns};

#[test]
fn each_problem_is_certified_once_and_outside_the_ranking() {
    let dir = TestDir::for_solvers();
    let solver = dir.write_solver("s", "exit 20");
    let command = format!(
        "bench mchess:4..6/2,amo=pairwise+ladder unsat.cnf {solver} --repeats 2 --json -o runs"
    );
    let get_ranking = |flags: &str| {
        let lines = parse_json_lines(&dir.run(&format!("{command} {flags}"), 0).stdout);
        select_columns(&lines, &["solver", "solved", "confirmed", "unverified"])
    };
    assert_eq!(get_ranking("")[0], "s 0 0 10");
    for flags in ["--verify-with cadical", "--verify-with cadical", ""] {
        assert_eq!(get_ranking(flags), ["s 10 10 0", "virtual best 10 10 0"]);
        assert_eq!(dir.read_records("runs").len(), 10);
        assert_eq!(dir.read_records("runs/verify-cadical").len(), 3);
    }
}

#[test]
fn an_answer_that_the_verifier_contradicts_is_wrong() {
    let dir = TestDir::for_solvers();
    dir.write("s.sh", "exit 20");
    dir.write(
        "study.toml",
        "instances = ['sat.cnf']\nsolvers = ['s=sh s.sh {cnf}']\nverify-with = 'cadical'",
    );
    let output = dir.run("bench study.toml -o runs", 1);
    assert!(
        output.stderr.contains("WRONG ANSWER from s on sat.cnf"),
        "{}",
        output.stderr
    );
    assert_eq!(
        select_columns(&dir.read_records("runs"), &["status"]),
        ["unverified", "wrong"]
    );
}

#[test]
fn a_verifier_without_a_valid_proof_confirms_nothing() {
    for (script, exit_status, message) in [
        ("exit 20", 0, "--verify-with gave no verified answer"),
        (
            "echo 0 > \"$2\"; exit 20",
            1,
            "WRONG: the verifier v on unsat.cnf",
        ),
    ] {
        let dir = TestDir::for_solvers();
        let verifier = dir
            .write_solver("v", script)
            .replace("--solver", "--verify-with");
        let solver = dir.write_solver("s", "exit 20");
        let output = dir.run(
            &format!("bench unsat.cnf {solver} {verifier} -o runs"),
            exit_status,
        );
        assert!(output.stdout.contains(message), "{}", output.stdout);
        assert!(dir.read("runs/runs.csv").contains(",unverified,"));
    }
}
