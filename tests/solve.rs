//! `toughnut solve`: its output, its proofs, and its cleanup.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::support::{
    SATISFIABLE_CNF, TestDir, UNSATISFIABLE_CNF, parse_json_lines, send_signal, wait_for_output,
    wait_until,
};
use rustix::process::Signal;

/// A mock solver that writes a partial proof, spawns a child process and hangs.
const HANGING_SCRIPT: &str = "echo '1 0' > \"$2\"; touch \"$TMPDIR/junk\"; sleep 600 & echo $! >> pids; echo $$ >> pids; wait";

const UNCHECKED_COMMENT: &str =
    "c toughnut unchecked answer; `toughnut certify` checks refutations\n";

#[test]
fn an_external_refutation_is_checked_in_every_format() {
    let dir = TestDir::for_solvers();
    for proof in ["0", "garbage"] {
        let solver = dir.write_solver(
            "s",
            &format!("echo {proof} > \"$2\"; echo s UNSATISFIABLE; exit 20"),
        );
        let initial_files = dir.list_files("");
        for output in [
            "", "p", "p.drat", "p.dpr", "p.dsr", "p.lrat", "p.frat", "p.pbp",
        ] {
            let stdout = dir
                .run(&format!("solve sat.cnf {output} {solver}"), 0)
                .stdout;
            assert!(stdout.ends_with("s UNKNOWN\n"), "{output}: {stdout}");
            assert_eq!(dir.list_files(""), initial_files);
        }
    }
    // The second proof is valid only if its deletion is ignored, so the stored proof omits it.
    for proof in ["1 0\\n0\\n", "d 1 2 0\\n1 0\\n0\\n"] {
        let solver = dir.write_solver("s", &format!("printf '{proof}' > \"$2\"; exit 20"));
        let command_line = format!("solve unsat.cnf {solver} --proof p.drat");
        assert_eq!(dir.run(&command_line, 20).stdout, "s UNSATISFIABLE\n");
        dir.run_ok("check unsat.cnf p.drat --forward");
        assert_eq!(
            parse_json_lines(&dir.run(&format!("{command_line} --json"), 20).stdout)[0]["verified"],
            true
        );
    }
}

#[test]
fn a_refutation_without_a_proof_is_marked_as_unchecked() {
    let dir = TestDir::for_solvers();
    let command_line = format!("solve unsat.cnf {}", dir.write_solver("s", "exit 20"));
    assert_eq!(
        dir.run(&command_line, 20).stdout,
        format!("{UNCHECKED_COMMENT}s UNSATISFIABLE\n")
    );
    assert_eq!(
        parse_json_lines(&dir.run(&format!("{command_line} --json"), 20).stdout)[0]["verified"],
        false
    );
}

#[test]
fn the_second_argument_is_the_proof_path() {
    let dir = TestDir::for_solvers();
    dir.run("solve unsat.cnf proof.out --binary", 20);
    dir.run_ok("check unsat.cnf proof.out");
    dir.assert_rejects(
        "solve unsat.cnf a.drat --proof b.drat",
        "cannot be used with",
    );
    dir.assert_rejects("solve unsat.cnf sat.cnf", "formula");
    dir.assert_rejects("solve mchess:4 mchess:6", "second instance");
}

#[test]
fn answers_are_in_the_competition_format() {
    let dir = TestDir::for_solvers();
    assert_eq!(
        dir.run("solve sat.cnf --solver splr", 10).stdout,
        "s SATISFIABLE\nv -1 2 0\n"
    );
    assert_eq!(
        dir.run("solve unsat.cnf --solver cadical", 20).stdout,
        format!("{UNCHECKED_COMMENT}s UNSATISFIABLE\n")
    );
    let record = &parse_json_lines(&dir.run("solve sat.cnf --json", 10).stdout)[0];
    assert_eq!(
        (&record["instance"], &record["status"]),
        (&"sat.cnf".into(), &"sat".into())
    );
    assert_eq!(record["model"], serde_json::json!([-1, 2]));
    assert!(dir.is_clean());
}

#[test]
fn the_formula_may_come_from_standard_input() {
    let dir = TestDir::for_solvers();
    let mut child = dir
        .build_command("solve -")
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(UNSATISFIABLE_CNF.as_bytes())
        .unwrap();
    assert_eq!(wait_for_output(child).status, 20);
}

#[test]
fn the_proof_extension_selects_the_format() {
    let dir = TestDir::for_solvers();
    for solver in ["cadical", "splr", "varisat", "structural", "auto"] {
        for (name, flag) in [
            ("p.drat", ""),
            ("p.lrat", ""),
            ("p.dpr.gz", ""),
            ("p.lrat.zst", "--binary"),
            ("p.out", "--binary"),
        ] {
            dir.run(
                &format!("solve mchess:6 --solver {solver} --proof {name} {flag}"),
                20,
            );
            dir.run(&format!("check mchess:6 {name}"), 0);
        }
        let count_zeros = |line: &str| line.split(' ').filter(|token| *token == "0").count();
        assert!(
            dir.read("p.drat")
                .lines()
                .all(|line| count_zeros(line) == 1),
            "{solver}"
        );
        assert!(
            dir.read("p.lrat")
                .lines()
                .any(|line| count_zeros(line) == 2),
            "{solver}"
        );
        assert!(
            std::fs::read(dir.path("p.dpr.gz"))
                .unwrap()
                .starts_with(b"\x1f\x8b")
        );
        assert!(std::fs::read(dir.path("p.out")).unwrap().contains(&0));
    }
}

#[test]
fn without_an_answer_there_is_a_cause_and_no_proof() {
    let cases = [
        (
            HANGING_SCRIPT,
            "--timeout 0.3",
            "the time limit was reached",
        ),
        (
            "while :; do :; done",
            "--cpu-timeout 0.1",
            "the time limit was reached",
        ),
        (
            "echo '1 0' > \"$2\"; echo oops >&2; kill -SEGV $$",
            "",
            "crashed: killed by SIGSEGV: oops",
        ),
        ("echo s UNSATISFIABLE; exit 3", "", "crashed: exit status 3"),
        ("echo s UNSATISFIABLE", "", "wrote no proof"),
        (
            "echo 0 > \"$2\"; echo s UNSATISFIABLE",
            "",
            "proof is rejected",
        ),
        ("echo s SATISFIABLE; echo v 1 2 0", "", "model is wrong"),
    ];
    for (script, flags, expected_reason) in cases {
        let dir = TestDir::for_solvers();
        dir.write("p.lrat", "older");
        let stdout = dir
            .run(
                &format!(
                    "solve unsat.cnf {} {flags} --proof p.lrat",
                    dir.write_solver("s", script)
                ),
                0,
            )
            .stdout;
        assert!(
            stdout.contains(expected_reason) && stdout.ends_with("s UNKNOWN\n"),
            "{script}: {stdout}"
        );
        assert_eq!(dir.read("p.lrat"), "older");
        assert!(dir.is_clean(), "{script}");
    }
}

#[test]
fn each_built_in_solver_stops_at_the_time_limit() {
    let dir = TestDir::for_solvers();
    let initial_files = dir.list_files("");
    for solver in ["cadical", "splr", "varisat"] {
        let stdout = dir
            .run(
                &format!("solve mchess:30 --solver {solver} --timeout 0.2 --proof p.drat"),
                0,
            )
            .stdout;
        assert!(stdout.contains("time limit"), "{stdout}");
    }
    assert_eq!(dir.list_files(""), initial_files);
    assert!(dir.is_clean());
}

#[test]
fn a_signal_leaves_no_process_or_temporary_file() {
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let dir = TestDir::for_solvers();
        let child = dir.spawn(&format!(
            "solve unsat.cnf {} --proof p.drat",
            dir.write_solver("s", HANGING_SCRIPT)
        ));
        dir.wait_for_pids(2);
        send_signal(&child, signal);
        let output = wait_for_output(child);
        if signal == Signal::KILL {
            wait_until("the supervisor has cleaned up", || dir.is_clean());
        } else {
            assert_eq!(
                (output.status, output.stdout.as_str()),
                (0, "c toughnut cause interrupted\ns UNKNOWN\n")
            );
        }
        assert!(dir.is_clean() && !dir.path("p.drat").exists());
    }
}

#[test]
fn usage_errors_are_reported_before_solving() {
    let dir = TestDir::for_solvers();
    dir.assert_rejects("solve unsat.cnf --proof ./unsat.cnf", "also uses that file");
    dir.assert_rejects(
        "solve unsat.cnf --proof no/such.drat",
        "cannot write no/such.drat",
    );
    dir.assert_rejects(
        "solve unsat.cnf --solver minisat --proof p.drat",
        "writes no proofs",
    );
    dir.assert_rejects(
        "solve unsat.cnf --solver varista",
        "did you mean `varisat`?",
    );
    dir.assert_rejects("solve unsat.cnf --solver ./absent", "no such file");
    dir.assert_rejects("solve unsat.cnf --solver ./sat.cnf", "not an executable");
    dir.assert_rejects("solve unsat.cnf --timeout=-1", "not a time limit");
    dir.assert_rejects("solve absent.cnf", "absent.cnf");
    dir.assert_rejects("solve unsat.cnf --proof p.idrup", "IDRUP");
    dir.assert_rejects("solve unsat.cnf --proof sat.cnf", "formula");
    dir.write_program("kissat", "exit 1");
    dir.assert_rejects(
        "solve unsat.cnf -s kissat --seed 2147483648",
        "takes seeds up to 2147483647",
    );
    assert_eq!(dir.read("sat.cnf"), SATISFIABLE_CNF);
    assert_eq!(dir.read("unsat.cnf"), UNSATISFIABLE_CNF);
}

#[test]
fn tilde_is_expanded_and_a_crlf_shebang_is_reported() {
    let dir = TestDir::for_solvers();
    // A subprocess writes the scripts, so no forked child inherits a write descriptor (ETXTBSY).
    let scripts =
        r"printf '#!/bin/sh\nexit 20\n' > good; printf '#!/bin/sh\r\n' > bad; chmod +x good bad";
    let mut writer = Command::new("sh");
    writer.args(["-c", scripts]).current_dir(dir.path(""));
    assert!(writer.status().unwrap().success());
    let mut solve_command = dir.build_command("solve unsat.cnf --solver ~/good");
    assert_eq!(
        solve_command
            .env("HOME", dir.path(""))
            .output()
            .unwrap()
            .status
            .code(),
        Some(20)
    );
    dir.assert_rejects("solve unsat.cnf --solver ./bad", "carriage return");
}

#[test]
fn huge_variable_numbers_cost_no_memory() {
    let dir = TestDir::for_solvers();
    dir.write("declared.cnf", "p cnf 2000000000 1\n1 0\n");
    dir.write("used.cnf", "p cnf 2000000000 1\n2000000000 0\n");
    for solver in ["cadical", "splr", "varisat"] {
        let flags = format!("--solver {solver} --memory 200M");
        assert_eq!(
            dir.run(&format!("solve declared.cnf {flags}"), 10).stdout,
            "s SATISFIABLE\nv 1 0\n"
        );
        assert!(
            dir.run(&format!("solve used.cnf {flags}"), 0)
                .stdout
                .contains("renumber")
        );
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let dir = TestDir::for_solvers();
    for command_line in [
        "solve sat.cnf",
        "certify sat.cnf",
        "bench sat.cnf --solver splr -o runs",
        "report runs",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = wait_for_output(
            dir.build_command(command_line)
                .stdout(writer)
                .spawn()
                .unwrap(),
        );
        assert_eq!(
            (output.status < 128, output.stderr.as_str()),
            (true, ""),
            "{command_line}"
        );
    }
}

#[test]
fn a_model_has_each_declared_variable_and_no_other() {
    let dir = TestDir::for_solvers();
    dir.write("unused.cnf", "p cnf 5 1\n2 0\n");
    let solver = dir.write_solver("s", "echo s SATISFIABLE; echo v -1 2 6 0");
    assert_eq!(
        dir.run(&format!("solve unused.cnf {solver}"), 10).stdout,
        "s SATISFIABLE\nv -1 2 -3 -4 -5 0\n"
    );
}

#[test]
fn sigkill_after_the_solver_exits_leaves_no_temporary_file() {
    let dir = TestDir::for_solvers();
    // The solver sends SIGSTOP to toughnut and exits, so SIGKILL arrives when the proof is complete
    // and both the solver and its supervisor have exited.
    let script =
        "printf '1 0\\n0\\n' > \"$2\"; kill -STOP $(cat parent); echo $PPID >> pids; exit 20";
    let solver = dir.write_solver(
        "s",
        &format!("until [ -s parent ]; do sleep 0.01; done; {script}"),
    );
    for command in ["solve unsat.cnf --proof p.lrat", "certify unsat.cnf"] {
        dir.write("parent", "");
        dir.write("pids", "");
        let child = dir.spawn(&format!("{command} {solver}"));
        dir.write("parent", child.id().to_string());
        dir.wait_for_pids(1);
        wait_until("the supervisor has ended", || !dir.has_live_process());
        assert!(!dir.is_clean());
        send_signal(&child, Signal::KILL);
        wait_for_output(child);
        assert!(dir.is_clean(), "{command}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn address_space_exhaustion_is_an_error_and_cleans_up() {
    let dir = TestDir::for_solvers();
    // CaDiCaL allocates memory per variable, so only the worker process runs out of memory.
    dir.write("wide.cnf", "p cnf 9000000 1\n9000000 0\n");
    // A backward check stores the entire proof in memory.
    let long_proof_solver = dir.write_solver(
        "s",
        "yes \"$(seq -s ' ' 2000) 0\" | head -n 40000 | gzip -1 > \"$2\"; exit 20",
    );
    let initial_files = dir.list_files("");
    let command_lines = [
        "gen mchess:2000,shuffle=1 -o big.cnf",
        "check mchess:2000 unsat.cnf",
        "solve wide.cnf --solver cadical",
        "solve wide.cnf --solver varisat",
        &format!("certify unsat.cnf {long_proof_solver}"),
    ];
    for command_line in command_lines {
        let output = dir.run_under_ulimit("-v 150000", command_line);
        assert!(
            output.status == 2 && output.stderr.contains("out of memory"),
            "{command_line}: {} {}",
            output.status,
            output.stderr
        );
        assert!(
            dir.is_clean() && dir.list_files("") == initial_files,
            "{command_line}"
        );
    }
}

#[test]
fn frat_is_converted_to_the_requested_format() {
    let dir = TestDir::for_solvers();
    let cases_directory = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/faults");
    for name in ["cube.cnf", "cube-binary.frat"] {
        dir.write(
            name,
            std::fs::read(format!("{cases_directory}/{name}")).unwrap(),
        );
    }
    let solver = dir.write_solver("s", "cp cube-binary.frat \"$2\"; exit 20");
    for proof in ["p.drat", "p.lrat", "p.frat"] {
        dir.run(&format!("solve cube.cnf {solver} --proof {proof}"), 20);
        let report =
            &parse_json_lines(&dir.run(&format!("check cube.cnf {proof} --json"), 0).stdout)[0];
        assert_eq!(report["format"], proof[2..]);
    }
}

#[test]
fn a_proof_without_new_variables_is_written_in_a_format_with_witnesses() {
    const SOLVER: &str = "--solver 'structural --no-new-variables'";
    let dir = TestDir::new();
    for name in ["proof.dpr", "proof.lpr", "unnamed"] {
        dir.run(&format!("solve mchess:12 {SOLVER} --proof {name}"), 20);
        dir.run_ok(&format!("check mchess:12 {name} --forward"));
    }
    dir.assert_rejects(
        &format!("solve mchess:12 {SOLVER} --proof proof.drat"),
        "use the extension .dpr",
    );
    dir.run_ok(&format!("certify mchess:12 domino:12x12 {SOLVER}"));
    dir.run_ok(&format!("bench mchess:12 {SOLVER} -o runs"));
    assert_eq!(dir.read_records("runs")[0]["status"], "solved");
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_shows_progress() {
    let dir = TestDir::for_solvers();
    // The solver blocks until the terminal output, recorded by `script`, contains "solving".
    let solver = dir.write_solver(
        "s",
        "until grep -q solving screen; do sleep 0.01; done; echo v -1 2 0; exit 10",
    );
    for (command, status) in [("solve", 10), ("certify", 0)] {
        let command_line = format!("\"$TOUGHNUT\" {command} sat.cnf {solver} --timeout 60");
        let mut script = Command::new("script");
        script
            .args(["-qfec", &command_line, "screen"])
            .current_dir(dir.path(""));
        script
            .env("TOUGHNUT", crate::support::TOUGHNUT)
            .env("TERM", "xterm");
        assert_eq!(
            script.output().unwrap().status.code(),
            Some(status),
            "{command}"
        );
    }
}
