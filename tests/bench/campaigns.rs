//! `toughnut bench`: campaign inputs and resumption.

use crate::support::{
    SATISFIABLE_CNF, TestDir, select_columns, send_signal, wait_for_output, wait_until,
};
use rustix::process::Signal;

/// Logs each call. On seed 3 it hangs with a child process, unless the file `go` exists.
const HANGING_SOLVER: &str = "echo $3 >> calls
if [ $3 = 3 -a ! -e go ]; then sleep 600 & echo $! >> pids; echo $$ >> pids; wait; fi
echo s SATISFIABLE; echo v -1 2 0";

#[test]
fn a_killed_campaign_resumes_with_no_run_lost_or_repeated() {
    for signal_kind in [Signal::KILL, Signal::INT] {
        let dir = TestDir::for_solvers();
        let command_line = format!(
            "bench sat.cnf {} --seeds 1..4 -o runs",
            dir.write_solver("s", HANGING_SOLVER)
        );
        let child = dir.spawn(&command_line);
        dir.wait_for_pids(2);
        dir.assert_rejects(
            &command_line,
            &format!(
                "another campaign is writing to runs (process {}",
                child.id()
            ),
        );
        dir.run("report runs", 0);
        send_signal(&child, signal_kind);
        let stderr = wait_for_output(child).stderr;
        assert!(
            signal_kind == Signal::KILL || stderr.contains("2 of 4 runs are missing"),
            "{stderr}"
        );
        wait_until("no solver is left", || dir.is_clean());

        let finished_runs = dir.read("runs/results.jsonl");
        dir.write(
            "runs/results.jsonl",
            format!("{finished_runs}{}", &finished_runs[..70]),
        );
        dir.run("report runs", 0);
        dir.write("go", "");
        dir.run(&command_line, 0);
        dir.run(&command_line, 0);
        assert!(dir.read("runs/results.jsonl").starts_with(&finished_runs));
        assert_eq!(
            select_columns(&dir.read_records("runs"), &["seed", "status"]),
            ["1 solved", "2 solved", "3 solved", "4 solved"]
        );
        assert_eq!(dir.read("calls"), "1\n2\n3\n3\n4\n");
    }
}

#[test]
fn a_record_that_lacks_only_its_newline_is_kept() {
    let dir = TestDir::for_solvers();
    let command_line = "bench sat.cnf --solver splr --repeats 2 -o runs";
    dir.run(command_line, 0);
    let first_line = dir
        .read("runs/results.jsonl")
        .lines()
        .next()
        .unwrap()
        .to_owned();
    dir.write("runs/results.jsonl", &first_line);
    dir.run(command_line, 0);
    assert!(dir.read("runs/results.jsonl").starts_with(&first_line));
    assert_eq!(
        select_columns(&dir.read_records("runs"), &["repeat"]),
        ["1", "2"]
    );
}

#[test]
fn a_directory_is_searched_recursively_for_dimacs_files() {
    let dir = TestDir::for_solvers();
    dir.write("set/a b.CNF", SATISFIABLE_CNF);
    dir.write("set/notes.txt", "not a formula");
    dir.write("set/deeper/.hidden.cnf", "not a formula");
    dir.write("set/runs/stray.cnf", "not a formula");
    dir.run("gen mchess:4 -o set/deeper/board.cnf.xz", 0);
    let warnings = dir.run("bench set --solver varisat -o set/runs", 0).stderr;
    assert!(
        warnings.contains("set: 1 file skipped") && warnings.contains("notes.txt"),
        "{warnings}"
    );
    let expected = [
        "set/a b.CNF null null",
        "set/deeper/board.cnf.xz mchess:4 unsat",
    ];
    assert_eq!(
        select_columns(
            &dir.read_records("set/runs"),
            &["instance", "spec", "expected"]
        ),
        expected
    );
    dir.assert_rejects(
        "bench set --solver varisat -o set",
        "cannot hold the results too",
    );
}

#[test]
fn paths_are_relative_to_the_campaign_file() {
    let dir = TestDir::for_solvers();
    dir.write("study/one.cnf", SATISFIABLE_CNF);
    dir.write("study/board.txt", "..\n..\n");
    dir.write("study/mine.sh", "echo s UNKNOWN");
    dir.write("study/c.toml", "instances = ['one.cnf', 'domino:file=board.txt']\nsolvers = ['splr', 'sh mine.sh {cnf}']\ntimeout = 7");
    dir.run("bench study/c.toml --timeout 70 -o runs", 0);
    let records = dir.read_records("runs");
    assert_eq!(
        select_columns(&records, &["solver", "status"]),
        ["sh unknown", "sh unknown", "splr solved", "splr solved"]
    );
    assert_eq!(records[0]["limits"]["seconds"], 70.0);
}

#[test]
fn every_bundled_campaign_runs_outside_the_checkout() {
    let dir = TestDir::for_solvers();
    let unknown_solver = dir.write_solver("quitter", "echo s UNKNOWN");
    let output = dir.run("bench --list", 0).stdout;
    let mut names: Vec<_> = output
        .lines()
        .map(|line| line.split(' ').next().unwrap())
        .collect();
    for name in &names {
        let command_line = format!("bench {name} {unknown_solver} --repeats 1 --seeds 1 -o {name}");
        dir.run(&command_line, 0);
        dir.run(&command_line, 0);
        assert!(dir.read_records(name).len() > 1, "{name}");
    }
    names.sort_unstable();
    let files = dir.list_files(concat!(env!("CARGO_MANIFEST_DIR"), "/instances/families"));
    assert_eq!(
        names,
        Vec::from_iter(files.iter().filter_map(|file| file.strip_suffix(".toml")))
    );
}

#[test]
fn an_invalid_campaign_is_rejected_and_writes_nothing() {
    let dir = TestDir::for_solvers();
    dir.write(
        "c.toml",
        "instances = 'mchess:4'\nsolver = 'splr'\ntimeot = 3",
    );
    let cases = [
        ("quik", "did you mean `quick`?"),
        ("c.toml", "c.toml, line 3: unknown key `timeot`"),
        ("quick sat.cnf", "must be the only instance argument"),
        ("sat.cnf", "no solver"),
        ("sat.cnf -s splr,splr", "two solvers are called `splr`"),
        ("sat.cnf -s 'absent-program {cnf}'", "not on PATH"),
        ("absent.cnf -s splr", "cannot read absent.cnf"),
        ("mchess:0 -s splr", "mchess:0"),
        ("tmp -s splr", "holds no .cnf"),
        ("- -s splr", "standard input"),
        ("sat.cnf -s splr --repeats 4000000000", "the limit is"),
        ("sat.cnf -s splr --partition p", "--slurm"),
        (
            "sat.cnf -s kissat --seeds 1,2147483648",
            "kissat takes seeds up to 2147483647",
        ),
        ("sat.cnf -s splr --stat restarts", "is not NAME=REGEX"),
        ("sat.cnf -s splr --stat 'a=('", "invalid regular expression"),
        (
            "sat.cnf -s splr --stat a=x --stat a=y",
            "two statistics are called `a`",
        ),
        ("sat.cnf -s splr --checker 'cat {cnf}'", "lacks {proof}"),
        (
            "sat.cnf -s splr --checker 'absent-program {cnf} {proof}'",
            "not on PATH",
        ),
    ];
    for (arguments, expected) in cases {
        dir.assert_rejects(&format!("bench {arguments} -o runs"), expected);
        assert!(!dir.path("runs").exists(), "{arguments}");
    }
}

#[test]
fn a_malformed_instance_stops_the_campaign_and_may_be_dropped() {
    let dir = TestDir::for_solvers();
    dir.write("bad.cnf", "p cnf 1 1\none 0\n");
    dir.assert_rejects(
        "bench sat.cnf bad.cnf unsat.cnf -s splr -o runs",
        "bad.cnf, line 2",
    );
    dir.run("bench sat.cnf unsat.cnf -s splr -o runs", 0);
    assert_eq!(
        select_columns(&dir.read_records("runs"), &["instance"]),
        ["sat.cnf", "unsat.cnf"]
    );
}

#[test]
fn a_wrong_header_needs_the_relaxed_flag() {
    let dir = TestDir::for_solvers();
    dir.write("short.cnf", "p cnf 1 1\n1 2 0\n-1 0\n");
    let command_line = "bench short.cnf -s splr -o runs";
    dir.assert_rejects(command_line, "short.cnf");
    dir.run(&format!("{command_line} --relaxed"), 0);
    dir.run("bench sat.cnf -s splr -o clean", 0);
    let read_rows =
        |directory| select_columns(&dir.read_records(directory), &["status", "gbd_hash"]);
    assert!(read_rows("runs") == read_rows("clean") && read_rows("runs")[0].starts_with("solved"));
}

#[test]
fn non_board_problems_are_certified_and_benchmarked() {
    let dir = TestDir::for_solvers();
    // Both specs are unsatisfiable: pigeons outnumber holes, and the total Tseitin charge is odd.
    let specs = "pigeons:4 tseitin:12,degree=3,seed=1";
    assert_eq!(
        dir.run_ok(&format!("certify {specs}"))
            .matches("unsatisfiable, verified")
            .count(),
        2
    );
    dir.run_ok(&format!("bench {specs} -s auto,cadical -o runs"));
    assert_eq!(
        select_columns(&dir.read_records("runs"), &["status", "answer", "expected"]),
        ["solved unsat unsat"; 4]
    );
}

#[test]
fn invalid_report_flags_are_rejected_before_any_run() {
    let dir = TestDir::for_solvers();
    for (flags, expected) in [
        ("--by ammo", "did you mean `amo`?"),
        ("--baseline spl", "did you mean `splr`?"),
        ("--score conflict", "did you mean `conflicts`?"),
        ("-s 'virtual best=varisat'", "choose another"),
    ] {
        dir.assert_rejects(
            &format!("bench mchess:4,amo=pairwise+ladder -s splr -o runs {flags}"),
            expected,
        );
        assert!(!dir.path("runs").exists());
    }
    dir.run("bench mchess:4,amo=pairwise+ladder -s splr -o runs --by amo --baseline ladder --score conflicts", 0);
}

#[test]
fn an_answer_that_a_later_run_disproves_is_reported() {
    let dir = TestDir::for_solvers();
    let unsound_solver = dir.write_solver("liar", "echo s UNSATISFIABLE");
    let output = dir.run(
        &format!("bench sat.cnf {unsound_solver} -s splr --no-check -o runs"),
        1,
    );
    assert!(
        output.stderr.contains("WRONG ANSWER from liar on sat.cnf"),
        "{}",
        output.stderr
    );
}
