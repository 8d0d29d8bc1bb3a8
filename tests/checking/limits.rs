//! Timeouts and phase timings of `check`.

use std::io::Write;
use std::process::Stdio;

use rustix::fs::{CWD, FileType, Mode, mknodat};

use super::TestDir;
use crate::support::wait_for_output;

#[test]
fn an_unopened_fifo_times_out_in_every_phase() {
    let dir = TestDir::with_square();
    mknodat(CWD, dir.path("fifo"), FileType::Fifo, Mode::RWXU, 0).unwrap();
    for files in [
        "square.cnf fifo --emit p.lrat",
        "fifo square.drat --core c.cnf",
        "square.cnf square.drat --emit fifo",
    ] {
        let report = dir.run_json(&format!("check {files} --timeout 100ms"));
        assert_eq!(
            (&report["timed_out"], &report["verified"]),
            (&true.into(), &false.into())
        );
    }
    assert_eq!(
        dir.run("drat-trim square.cnf fifo -t 0.1", 1).stdout,
        "s TIMEOUT\n"
    );
    assert_eq!(dir.list_files(""), ["fifo", "square.cnf", "square.drat"]);
}

#[test]
fn a_stalled_standard_input_times_out() {
    let dir = TestDir::with_square();
    for (files, prefix) in [
        ("square.cnf -", "1 2 0\n"),
        ("- square.drat", "p cnf 2 4\n1 2 0\n"),
    ] {
        let mut command = dir.build_command(&format!("check {files} --timeout 0.2"));
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        let mut writer = child.stdin.take().unwrap();
        // The checker may have timed out already.
        let _ = writer.write_all(prefix.as_bytes());
        let output = wait_for_output(child);
        assert_eq!(output.status, 1);
        assert!(
            output.stdout.ends_with("timed out\ns NOT VERIFIED\n"),
            "{}",
            output.stdout
        );
    }
}

#[test]
fn a_limit_is_any_positive_number_of_seconds_or_a_time_with_a_unit() {
    let dir = TestDir::with_square();
    for timeout in ["10m", "2h", "1e3", "1e18"] {
        dir.run_ok(&format!("check square.cnf square.drat --timeout {timeout}"));
    }
    assert_eq!(
        dir.run_json("check square.cnf square.drat --timeout 1e-9")["timed_out"],
        true
    );
    dir.assert_rejects(
        "check square.cnf square.drat --timeout 0",
        "not a time limit",
    );
}

#[test]
fn the_phases_account_for_the_time() {
    let statistics = &TestDir::with_square().run_json("check square.cnf square.drat")["statistics"];
    let get_seconds = |phase: &str| statistics["phase_seconds"][phase].as_f64().unwrap();
    let phase_seconds = ["reading", "finding_hints", "confirming"].map(get_seconds);
    assert!(
        phase_seconds.iter().all(|&seconds| seconds > 0.0) && get_seconds("finding_fault") == 0.0
    );
    assert!(phase_seconds.iter().sum::<f64>() <= statistics["seconds"].as_f64().unwrap());
}

#[test]
fn a_check_that_times_out_after_a_bad_step_names_it() {
    // The backward check finds the invalid last step immediately. Proving that it is the first
    // invalid step needs a check of each earlier lemma along the chain: about 10^10 propagations.
    const CHAIN_LENGTH: i32 = 150_000;
    let (first_variable, last_variable) = (10, 10 + CHAIN_LENGTH);
    let mut clauses = Vec::from_iter(
        (first_variable..last_variable).map(|variable| format!("-{variable} {} 0\n", variable + 1)),
    );
    clauses.extend(["-1 2 0\n", "-1 -2 0\n", "1 3 4 0\n"].map(str::to_owned));
    let lemmas = String::from_iter(
        (first_variable..last_variable).map(|variable| format!("-{variable} {last_variable} 0\n")),
    );
    let dir = TestDir::new();
    dir.write(
        "chain.cnf",
        format!(
            "p cnf {last_variable} {}\n{}",
            clauses.len(),
            clauses.concat()
        ),
    );
    dir.write("chain.drat", lemmas + "1 0\n0\n");
    let output = dir.run("check chain.cnf chain.drat --timeout 4", 1);
    let text = output.stdout + &output.stderr;
    let step = format!(
        "step {0} (line {0}) adds the clause `1 0`",
        CHAIN_LENGTH + 1
    );
    assert!(text.contains(&step) && text.contains("timed out"), "{text}");
}
