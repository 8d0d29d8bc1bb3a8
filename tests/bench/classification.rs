//! `toughnut bench`: a sound solver is never classified as `wrong` or `crash`.

use std::process::Command;

use serde_json::Value;

use super::runs::run_script;
use crate::support::{
    TestDir, find_installed_presets, select_columns, wait_for_output, wait_until,
};

const CASES_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/faults");

fn copy_case(dir: &TestDir, name: &str) {
    dir.write(
        name,
        std::fs::read(format!("{CASES_DIRECTORY}/{name}")).unwrap(),
    );
}

#[track_caller]
fn assert_status(record: &Value, status: &str, expected_detail: &str) {
    let detail = record["detail"].as_str().unwrap_or_default();
    assert!(
        record["status"] == status && detail.contains(expected_detail),
        "{record}"
    );
}

#[test]
fn a_solver_internal_limit_is_not_a_crash() {
    let cases = [
        ("echo c UNKNOWN", "unknown"),
        ("echo s INDETERMINATE; exit 15", "unknown"),
        ("kill -ALRM $$", "unknown"),
        ("kill -XCPU $$", "unknown"),
        ("exit 124", "unknown"),
        (
            "echo '  what():  std::bad_alloc' >&2; kill -ABRT $$",
            "memout",
        ),
        (
            "echo 'kissat: fatal error: out-of-memory allocating 64 bytes' >&2; exit 1",
            "memout",
        ),
    ];
    for (script, status) in cases {
        assert_status(
            &run_script(&TestDir::for_solvers(), "sat.cnf", script, "", 0),
            status,
            "",
        );
    }
}

#[test]
fn proof_format_is_detected_from_content() {
    let proofs = [
        ("cube.frat", "solved", ""),
        ("cube-binary.frat", "solved", ""),
        ("cube-xor.frat", "solved", ""),
        ("picosat.rup", "solved", ""),
        ("cube.drat", "solved", ""),
        ("cube.pbp", "solved", ""),
        ("cube.cnf", "unverified", ""),
    ];
    for (proof, status, expected_detail) in proofs {
        let dir = TestDir::for_solvers();
        copy_case(&dir, "cube.cnf");
        copy_case(&dir, proof);
        dir.write("s.sh", format!("cp {proof} \"$2\"; exit 20"));
        let solvers = ["proof", "proof.frat", "proof.lrat", "proof.pbp"]
            .map(|placeholder| format!("-s '{placeholder}=sh s.sh {{cnf}} {{{placeholder}}}'"));
        dir.run(&format!("bench cube.cnf {} -o runs", solvers.join(" ")), 0);
        for record in dir.read_records("runs") {
            assert_status(&record, status, expected_detail);
        }
    }
}

#[test]
fn a_refutation_valid_without_deletions_is_accepted() {
    let early_deletion = "printf 'd 1 2 0\\n1 0\\n0\\n' > \"$2\"; exit 20";
    let result = run_script(&TestDir::for_solvers(), "unsat.cnf", early_deletion, "", 0);
    assert_eq!(result["status"], "solved");
    assert!(
        result["warning"]
            .as_str()
            .unwrap()
            .contains("deletions ignored")
    );
    assert_status(
        &run_script(&TestDir::for_solvers(), "sat.cnf", early_deletion, "", 1),
        "wrong",
        "rejected",
    );
}

#[test]
#[cfg(target_os = "linux")]
fn pages_that_a_solver_s_processes_share_count_once() {
    // Twenty subshells inherit a variable of 10 MB.
    let script = "x=$(head -c 10000000 /dev/zero | tr '\\0' x); for i in $(seq 20); do (sleep 0.3; :) & done; wait; echo v -1 2 0; exit 10";
    assert_status(
        &run_script(
            &TestDir::for_solvers(),
            "sat.cnf",
            script,
            "--memory 100M",
            0,
        ),
        "solved",
        "",
    );
}

#[test]
fn a_complete_model_is_accepted_for_any_exit_status() {
    for (values, status) in [("-1 2 0", "solved"), ("-1", "crash")] {
        let script = format!("echo v {values}; echo s SATISFIABLE; exit 11");
        assert_status(
            &run_script(&TestDir::for_solvers(), "sat.cnf", &script, "", 0),
            status,
            "",
        );
    }
}

#[test]
fn a_built_in_solver_is_identified_by_executable_checksum() {
    let dir = TestDir::for_solvers();
    // Appending a byte keeps the binary runnable. A subprocess writes it, which avoids ETXTBSY.
    let arguments = [
        "-c",
        "cp \"$0\" rebuilt && echo >> rebuilt",
        crate::support::TOUGHNUT,
    ];
    assert!(
        Command::new("sh")
            .args(arguments)
            .current_dir(dir.path(""))
            .status()
            .unwrap()
            .success()
    );
    dir.run_ok("bench sat.cnf -s structural -o runs");
    let mut command = Command::new(dir.path("rebuilt"));
    command.args("bench sat.cnf unsat.cnf -s structural -o runs".split(' '));
    let output = command.current_dir(dir.path("")).output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stderr)
            .contains("the program of the solver structural was")
    );
}

#[test]
fn a_proof_about_the_solver_s_own_clauses_for_xor_rows_is_unverified() {
    let dir = TestDir::for_solvers();
    dir.write("s.sh", "echo 0 > \"$2\"; exit 20");
    let solvers = "-s 'rows=sh s.sh {xcnf} {proof},clauses=sh s.sh {cnf} {proof}'";
    dir.run(
        &format!("bench coins:7,odd=black,xor=native {solvers} -o runs"),
        1,
    );
    assert_eq!(
        select_columns(&dir.read_records("runs"), &["solver", "status"]),
        ["clauses wrong", "rows unverified"]
    );
}

#[test]
fn the_first_of_many_models_is_checked() {
    let many_models_script =
        "yes 's SATISFIABLE\nv -1 2 0' | head -n 400000; echo s UNSATISFIABLE; exit 20";
    assert_status(
        &run_script(
            &TestDir::for_solvers(),
            "sat.cnf",
            many_models_script,
            "",
            0,
        ),
        "solved",
        "",
    );
    let malformed_model = "echo s SATISFIABLE; echo v -x1 x2";
    assert_status(
        &run_script(&TestDir::for_solvers(), "sat.cnf", malformed_model, "", 0),
        "unverified",
        "`-x1`",
    );
}

#[test]
fn a_correct_answer_with_an_invalid_proof_reports_a_proof_error() {
    let dir = TestDir::for_solvers();
    let solver = dir.write_solver("s", "printf 'd 98 99 0\\n0\\n' > \"$2\"; exit 20");
    let stderr = dir
        .run(&format!("bench mchess:6 {solver} -o runs"), 1)
        .stderr;
    assert!(
        stderr.contains("WRONG PROOF from s") && !stderr.contains("WRONG ANSWER"),
        "{stderr}"
    );
    for expected_detail in ["right by a theorem, but the proof is invalid", "warning: "] {
        assert_status(&dir.read_records("runs")[0], "wrong", expected_detail);
    }
}

#[test]
fn a_solver_that_modifies_its_input_does_not_affect_later_runs() {
    let dir = TestDir::for_solvers();
    let overwriting_solver = dir.write_solver(
        "vandal",
        "printf 'p cnf 0 1\\n0\\n' > \"$1\"; echo 0 > \"$2\"; exit 20",
    );
    let deleting_solver = dir.write_solver("eraser", "rm \"$1\"");
    dir.run(
        &format!("bench sat.cnf {overwriting_solver} -s splr {deleting_solver} -s cadical -o runs"),
        1,
    );
    assert_eq!(
        select_columns(&dir.read_records("runs"), &["solver", "status"]),
        [
            "cadical solved",
            "eraser unknown",
            "splr solved",
            "vandal wrong"
        ]
    );
}

#[test]
fn a_suspended_run_is_retried() {
    // Suspends either the solver alone, or the solver and its supervisor, as Slurm does.
    let suspensions = [
        "kill -STOP $$",
        "(kill -STOP $PPID $$; sleep $limit.1; kill -CONT $$ $PPID) & :",
    ];
    for suspension in suspensions {
        // Under CPU load the retry can time out, so the test repeats with increasing timeouts.
        // If the run is not retried, its status is `timeout` for every timeout value.
        let is_solved = [1, 4, 16, 64].into_iter().any(|timeout| {
            let dir = TestDir::for_solvers();
            let script = format!(
                "limit={timeout}; [ -e pids ] || {{ printf '%s\\n' $PPID $$ > pids; {suspension}; sleep 600; }}
                 echo s SATISFIABLE; echo v -1 2 0"
            );
            let solver = dir.write_solver("s", &script);
            dir.run(&format!("bench sat.cnf {solver} --timeout {timeout} -o runs"), 0);
            wait_until("no solver is left", || dir.is_clean());
            let statuses = select_columns(&dir.read_records("runs"), &["status"]);
            assert!(statuses == ["solved"] || statuses == ["timeout"], "{statuses:?}");
            statuses == ["solved"]
        });
        assert!(is_solved, "{suspension}");
    }
}

#[test]
fn a_proof_write_failure_stops_the_campaign_without_a_record() {
    let dir = TestDir::for_solvers();
    let plain_cnf: String = dir
        .run_ok("gen mchess:30")
        .lines()
        .filter(|line| !line.starts_with('c'))
        .map(|line| format!("{line}\n"))
        .collect();
    dir.write("board.cnf", plain_cnf);
    let unchecked_writer =
        dir.write_solver("s", "trap '' XFSZ; yes '1 2 0' > \"$2\" 2>&-; exit 20");
    for solver in ["-s auto", &unchecked_writer] {
        let output = dir.run_under_ulimit("-f 400", &format!("bench board.cnf {solver} -o runs"));
        assert!(
            output.status == 2 && output.stderr.contains("cannot write"),
            "{}",
            output.stderr
        );
        assert_eq!(dir.read("runs/results.jsonl"), "");
    }
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn a_file_system_without_locks_gives_a_warning() {
    let dir = TestDir::for_solvers();
    let source = "#include <cerrno>\n#include <cstdlib>\n\
                  extern \"C\" int flock(int, int) { errno = *getenv(\"FAULT\") == 'S' ? ENOSYS : ENOLCK; return -1; }";
    dir.write("flock.cpp", source);
    let mut compiler = Command::new("c++");
    compiler
        .args(["-shared", "-fPIC", "flock.cpp", "-o", "flock.so"])
        .current_dir(dir.path(""));
    assert!(compiler.status().unwrap().success());
    for errno in ["SYS", "LCK"] {
        let mut bench_command = dir.build_command(&format!("bench sat.cnf -s splr -o {errno}"));
        let output = wait_for_output(
            bench_command
                .env("LD_PRELOAD", "./flock.so")
                .env("FAULT", errno)
                .spawn()
                .unwrap(),
        );
        assert!(
            output.status == 0 && output.stderr.contains("cannot be locked"),
            "{}",
            output.stderr
        );
    }
}

#[test]
fn an_lzma_file_in_a_directory_is_an_instance() {
    let dir = TestDir::for_solvers();
    copy_case(&dir, "folder/cube.cnf.lzma");
    copy_case(&dir, "folder/square.cnf");
    dir.run_ok("bench folder -s splr -o runs");
    assert_eq!(
        select_columns(&dir.read_records("runs"), &["status"]),
        ["solved", "solved"]
    );
}

#[test]
fn installed_solvers_are_classified_correctly_with_other_options() {
    // Each case is (preset, command, expected statuses on `mchess:8` and `unused-vars.cnf`).
    let solvers = [
        ("kissat", "kissat --conflicts=5", "unknown solved"),
        (
            "cadical-installed",
            "cadical-installed -c 5",
            "unknown solved",
        ),
        (
            "cadical-installed",
            "cadical --frat=1 {cnf} {proof.frat}",
            "solved solved",
        ),
        (
            "cadical-installed",
            "cadical-installed --lrat",
            "solved solved",
        ),
        (
            "cadical-installed",
            "cadical-installed --veripb=2",
            "solved solved",
        ),
        (
            "cryptominisat",
            "cryptominisat5 {cnf} {proof}",
            "solved solved",
        ),
        ("cryptominisat", "cryptominisat --maxsol 2", "solved solved"),
        (
            "cryptominisat",
            "cryptominisat --maxconfl 5",
            "unknown solved",
        ),
        ("picosat", "picosat -l 5", "unknown solved"),
        ("picosat", "picosat --all {cnf}", "unverified solved"),
    ];
    let presets = find_installed_presets();
    for (_, solver, statuses) in solvers
        .iter()
        .filter(|(preset, ..)| presets.contains(preset))
    {
        let dir = TestDir::for_solvers();
        copy_case(&dir, "unused-vars.cnf");
        dir.run(
            &format!("bench mchess:8 unused-vars.cnf -s '{solver}' -o runs"),
            0,
        );
        let records = dir.read_records("runs");
        let actual = Vec::from_iter(
            records
                .iter()
                .map(|record| record["status"].as_str().unwrap()),
        );
        assert_eq!(actual.join(" "), *statuses, "{solver}");
    }
}
