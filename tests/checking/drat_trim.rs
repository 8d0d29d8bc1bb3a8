//! Tests of command-line compatibility with drat-trim.

use assert_cmd::Command;

use super::{SQUARE_CNF, TestDir};

#[test]
fn a_drat_trim_symlink_reads_the_proof_from_stdin() {
    let dir = TestDir::with_square();
    let link = dir.path("drat-trim");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_toughnut"), &link).unwrap();
    for (proof, last_line) in [("1 0\n0\n", "s VERIFIED"), ("0\n", "s NOT VERIFIED")] {
        let mut command = Command::new(&link);
        let command = command.arg(dir.path("square.cnf")).write_stdin(proof);
        let stdout = String::from_utf8(command.output().unwrap().stdout).unwrap();
        assert_eq!(stdout.lines().last(), Some(last_line));
    }
}

#[test]
fn drat_trim_flags_are_compatible() {
    let dir = TestDir::with_square();
    dir.run_ok("drat-trim square.cnf square.drat -c core -l lemmas -L hinted -t 100 -I");
    assert_eq!(dir.read("core"), SQUARE_CNF);
    dir.run_ok("check square.cnf lemmas --format drat,text");
    dir.run_ok("check square.cnf hinted --format lrat,text");
    dir.assert_rejects("drat-trim square.cnf square.drat -i", "byte 0");

    // The first lemma is invalid, but is not in the proof core.
    dir.write("more.cnf", SQUARE_CNF.replace("2 4\n", "4 5\n3 4 0\n"));
    dir.write("idle.drat", "-3 0\nd 7 0\n1 0\n0\n");
    assert!(
        dir.capture_output("drat-trim more.cnf idle.drat")
            .stderr
            .contains("warning")
    );
    dir.run_ok("drat-trim more.cnf idle.drat -w");
    assert_eq!(dir.run_check("drat-trim more.cnf idle.drat -f"), 1);
}

#[test]
fn unsupported_flags_are_rejected() {
    let dir = TestDir::with_square();
    for flag in ["-O", "-S", "-D", "-a", "-r"] {
        dir.assert_rejects(&format!("drat-trim square.cnf square.drat {flag}"), flag);
    }
}

#[test]
fn tuning_flags_do_not_change_the_verdict() {
    let dir = TestDir::with_fixtures();
    dir.run_ok("drat-trim cube.cnf cube.drat -u -b -v -R -q");
    assert_eq!(dir.run_check("drat-trim cube.cnf derivation.drat -v"), 1);
}

#[test]
fn flags_ignore_deletions_and_reject_rat() {
    let dir = TestDir::with_fixtures();
    assert_eq!(dir.run_check("drat-trim cube.cnf early-deletion.drat"), 1);
    dir.run_ok("drat-trim cube.cnf early-deletion.drat -p");

    // The new variable 4 is defined as 1 or 2, by RAT.
    dir.write(
        "rat.drat",
        "-4 1 2 0\n4 -1 0\n4 -2 0\n4 3 0\n4 0\n1 0\n2 0\n0\n",
    );
    for flags in ["", "-f"] {
        dir.run_ok(&format!("drat-trim cube.cnf cube.drat -U {flags}"));
        dir.run_ok(&format!("drat-trim cube.cnf rat.drat {flags}"));
        let output = dir.run(&format!("drat-trim cube.cnf rat.drat -U {flags}"), 1);
        assert!(
            output.stdout.contains("but it is not RUP\n"),
            "{}",
            output.stdout
        );
    }
}

#[test]
fn lemmas_can_be_written_in_binary() {
    let dir = TestDir::with_fixtures();
    dir.run_ok("drat-trim cube.cnf cube.drat -l lemmas -L hinted -C");
    dir.run_ok("check cube.cnf lemmas --format drat,binary");
    dir.run_ok("check cube.cnf hinted --format lrat,binary");
}

#[test]
fn a_wrong_header_is_a_warning_and_a_warning_can_end_the_run() {
    let dir = TestDir::with_fixtures();
    let command_line = "drat-trim header-too-high.cnf square.drat";
    let warning = dir.run(command_line, 0).stderr;
    assert!(
        warning.contains("declares 5") && !warning.contains("--relaxed"),
        "{warning}"
    );
    assert_eq!(
        dir.run(&format!("{command_line} -W -c core"), 80).stdout,
        ""
    );
    assert!(!dir.path("core").exists());
    dir.run_ok("drat-trim square.cnf square.drat -W");
}

#[test]
fn a_derivation_is_reported_with_exit_status_1() {
    let dir = TestDir::with_fixtures();
    let stdout = dir.run("drat-trim cube.cnf derivation.drat -f", 1).stdout;
    assert_eq!(stdout.lines().last(), Some("s DERIVATION"));
}

/// drat-trim prints the same numbers of clauses and lemmas for this proof.
#[test]
fn the_lines_that_scripts_read_are_printed() {
    let dir = TestDir::with_fixtures();
    for flags in ["", "-f"] {
        let stdout = dir.run_ok(&format!(
            "drat-trim duplicate-clause.cnf square.drat {flags}"
        ));
        for prefix in [
            "c 4 of 5 clauses in core",
            "c 2 of 3 lemmas in core using ",
            "c 0 RAT lemmas in core; 0 redundant literals in core lemmas",
            "c verification time: ",
        ] {
            assert!(
                stdout.lines().any(|line| line.starts_with(prefix)),
                "{prefix}\n{stdout}"
            );
        }
    }
}

#[test]
fn the_lemmas_refute_the_core_and_the_formula() {
    let dir = TestDir::with_fixtures();
    dir.run_ok("drat-trim duplicate-clause.cnf square.drat -c c.cnf -l l.drat");
    for formula in ["c.cnf", "duplicate-clause.cnf"] {
        dir.run_ok(&format!(
            "check {formula} l.drat --forward --deletions specified"
        ));
    }
}

#[test]
fn a_failed_check_truncates_outputs_and_preserves_the_proof() {
    let dir = TestDir::with_fixtures();
    dir.run_ok("drat-trim cube.cnf cube.drat -L out.lrat -c core -t 0");
    let invalid_proof = dir.read("derivation.drat");
    dir.run(
        "drat-trim cube.cnf derivation.drat -L out.lrat -c core -l derivation.drat",
        1,
    );
    assert_eq!(dir.read("out.lrat") + &dir.read("core"), "");
    assert_eq!(dir.read("derivation.drat"), invalid_proof);

    dir.run_ok("drat-trim cube.cnf cube.drat -l trimmed.drat");
    dir.run_ok("drat-trim cube.cnf cube.drat -l cube.drat");
    assert_eq!(dir.read("cube.drat"), dir.read("trimmed.drat"));
}
