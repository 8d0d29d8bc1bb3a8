//! `toughnut fuzz` and `toughnut shrink`, on solvers with known bugs.

use rustix::process::Signal;
use serde_json::Value;

use crate::support::{
    TOUGHNUT, TestDir, parse_json_lines, select_columns, send_signal, wait_for_output,
};

/// Returns the command of a correct solver, into which the tests inject bugs.
fn build_solver_script() -> String {
    let toughnut = shlex::try_quote(TOUGHNUT).unwrap();
    format!("{toughnut} worker solve cadical --option=--no-binary \"$1\" \"$2\"")
}

/// Writes 60 clauses to `big.cnf`. Only the clause `7 -30 55` contains a negative literal.
fn write_large_formula(dir: &TestDir) {
    let format_clause = |n: i32| {
        if n == 30 {
            "7 -30 55 0\n".to_owned()
        } else {
            format!("{n} {} 99 0\n", n + 31)
        }
    };
    dir.write(
        "big.cnf",
        format!(
            "p cnf 99 60\n{}",
            String::from_iter((1..=60).map(format_clause))
        ),
    );
}

fn run_shrink(dir: &TestDir, script: &str, flags: &str) -> Value {
    let command_line = format!(
        "shrink big.cnf {} -o small.cnf --json {flags}",
        dir.write_solver("s", script)
    );
    parse_json_lines(&dir.run(&command_line, 0).stdout).remove(0)
}

#[test]
fn a_correct_solver_has_no_failures() {
    let dir = TestDir::for_solvers();
    let stdout = dir.run_ok("fuzz -s cadical --vary=--elim=0,--plain --runs 120 -o bugs");
    assert!(
        stdout.starts_with("120 runs") && stdout.ends_with(" 0 with no answer, 0 failed\n"),
        "{stdout}"
    );
    assert!(dir.list_files("bugs").is_empty() && dir.is_clean());
    dir.assert_rejects(
        &format!("fuzz {} --runs 3 -o bugs", dir.write_solver("mute", "")),
        "answered in no run",
    );
    dir.assert_rejects("fuzz -s cadical --vary=--elmi=0 -o bugs", "no such option");
}

#[test]
fn each_kind_of_failure_is_found_shrunk_and_repeated() {
    let solver_script = build_solver_script();
    // Each case is (failure kind, solver script, minimum triggering clause count if known).
    let bugs = [
        ("wrong-answer", "exit 20".to_owned(), Some(0)),
        ("wrong-model", "echo v 0; exit 10".to_owned(), Some(1)),
        ("unreadable", "exit 10".to_owned(), Some(0)),
        (
            "crash",
            format!("grep -q -- - \"$1\" && kill -SEGV $$; {solver_script}"),
            Some(1),
        ),
        (
            "wrong-proof",
            format!("{solver_script}; s=$?; [ $s = 10 ] || echo 0 > \"$2\"; exit $s"),
            None,
        ),
        // The model is valid, but the proof step before it is invalid.
        (
            "wrong-proof",
            format!("{solver_script}; s=$?; [ $s = 20 ] || echo 0 > \"$2\"; exit $s"),
            Some(0),
        ),
    ];
    for (kind, script, clause_count) in bugs {
        let dir = TestDir::for_solvers();
        let timeout = if clause_count.is_some() { 600 } else { 1 };
        let command_line = format!(
            "fuzz {} --small --runs 12 --shrink-for {timeout} -o bugs --json",
            dir.write_solver("s", &script)
        );
        let failures = parse_json_lines(&dir.run(&command_line, 1).stdout);
        assert_eq!(
            select_columns(&failures, &["kind", "file"]),
            [format!("{kind} bugs/{kind}-1.cnf")]
        );
        assert!(
            clause_count.is_none_or(|clause_count| failures[0]["clauses"] == clause_count),
            "{failures:?}"
        );
        let command = failures[0]["command"].as_str().unwrap();
        dir.run(command.strip_prefix("toughnut").unwrap(), 1);
        assert!(dir.is_clean());
    }
}

#[test]
fn shrinking_removes_irrelevant_options() {
    let dir = TestDir::for_solvers();
    dir.write(
        "s.sh",
        "case \" $* \" in *' --b=2 '*) exit 3 ;; esac; echo s UNKNOWN",
    );
    let command_line =
        "fuzz -s 'sh s.sh {cnf}' --vary=--a,--b=1,--b=2,--c --small --runs 30 -o bugs --json";
    let failures = parse_json_lines(&dir.run(command_line, 1).stdout);
    assert!(
        failures[0]["command"]
            .as_str()
            .unwrap()
            .contains("sh s.sh --b=2 {cnf}"),
        "{failures:?}"
    );
}

#[test]
fn shrinking_keeps_the_kind_of_failure() {
    let dir = TestDir::for_solvers();
    write_large_formula(&dir);
    // Without a negative literal the solver also aborts, but with a different assertion message.
    let script =
        "grep -q -- - \"$1\" && echo 'assertion A' >&2 || echo 'assertion B' >&2; kill -ABRT $$";
    assert!(
        run_shrink(&dir, script, "")["detail"]
            .as_str()
            .unwrap()
            .ends_with("assertion A")
    );
    assert_eq!(dir.read("small.cnf"), "p cnf 1 1\n-1 0\n");

    dir.write("big.cnf", crate::support::UNSATISFIABLE_CNF);
    let early_deletion = format!(
        "{}; s=$?; [ $s = 10 ] || printf 'd 1 2 0\\n1 0\\n0\\n' > \"$2\"; exit $s",
        build_solver_script()
    );
    assert_eq!(
        run_shrink(&dir, &early_deletion, "")["kind"],
        "early-deletion"
    );
    dir.run("shrink big.cnf -s cadical -o none.cnf", 1);
    assert!(!dir.path("none.cnf").exists());
    dir.assert_rejects(
        "shrink big.cnf -s cadical -o big.cnf",
        "also uses that file",
    );
}

#[test]
fn a_flaky_and_a_hanging_solver_are_shrunk() {
    let flaky_script = "echo >> calls; [ $(($(wc -l < calls) % 3)) = 0 ] && grep -q -- - \"$1\" && exit 3; echo s UNKNOWN";
    let hanging_script = "grep -q -- - \"$1\" && exec sleep 600; echo s UNKNOWN";
    for (script, flags, kind) in [
        (flaky_script, "", "crash"),
        (hanging_script, "--timeout 1", "timeout"),
    ] {
        let dir = TestDir::for_solvers();
        write_large_formula(&dir);
        assert_eq!(run_shrink(&dir, script, flags)["kind"], kind);
        assert_eq!(dir.read("small.cnf"), "p cnf 1 1\n-1 0\n");
    }
}

#[test]
fn an_interrupted_shrink_leaves_the_best_so_far() {
    let dir = TestDir::for_solvers();
    write_large_formula(&dir);
    let script = "n=$(wc -l < \"$1\"); [ $n -gt 20 ] && exit 3; [ $n -gt 1 ] && echo $$ >> pids && exec sleep 600; echo s UNKNOWN";
    let child = dir.spawn(&format!(
        "shrink big.cnf {} -o small.cnf",
        dir.write_solver("s", script)
    ));
    dir.wait_for_pids(1);
    send_signal(&child, Signal::INT);
    let output = wait_for_output(child);
    assert!(output.status == 2 && output.stderr.contains("interrupted"));
    assert!((21..=31).contains(&dir.read("small.cnf").lines().count()) && dir.is_clean());
}

#[test]
fn interrupted_fuzzing_exits_with_status_2() {
    let dir = TestDir::for_solvers();
    let script = format!(
        "mkdir answered || {{ echo $$ >> pids; exec sleep 600; }}; {}",
        build_solver_script()
    );
    let solver = dir.write_solver("s", &script);
    let child = dir.spawn(&format!(
        "fuzz {solver} --small --runs 100000 -j 1 -t 600 -o bugs"
    ));
    dir.wait_for_pids(1);
    send_signal(&child, Signal::TERM);
    let output = wait_for_output(child);
    assert_eq!(output.status, 2);
    assert!(
        output.stdout.starts_with("interrupted after") && output.stderr.contains("interrupted")
    );
}
