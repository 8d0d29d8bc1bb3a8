//! `toughnut bench`: built-in and external proof checkers, and their limits.

use super::runs::run_script;
use crate::support::{TOUGHNUT, TestDir, select_columns};

const VALID_PROOF: &str = "printf '1 0\\n0\\n' > \"$2\"; exit 20";
const INVALID_PROOF: &str = "echo 0 > \"$2\"; exit 20";
const VERIPB: &str = "echo 'pseudo-Boolean proof version 2.0' > \"$2\"; exit 20";

#[test]
fn an_external_checker_must_accept_explicitly_and_consistently() {
    let cases = [
        (
            VALID_PROOF,
            "echo s VERIFIED UNSAT",
            "solved toughnut, c.sh",
        ),
        (
            VALID_PROOF,
            "echo s NOT VERIFIED; exit 1",
            "unverified null",
        ),
        (VALID_PROOF, "exit 0", "unverified null"),
        (INVALID_PROOF, "echo s VERIFIED", "unverified null"),
        (INVALID_PROOF, "exit 0", "wrong null"),
        (
            VERIPB,
            "grep -q Boolean \"$2\" && echo s VERIFIED UNSATISFIABLE",
            "solved c.sh",
        ),
        (VERIPB, "echo s VERIFIED NO CONCLUSION", "unverified null"),
        (VERIPB, "echo s VERIFIED; exit 1", "unverified null"),
        (VERIPB, "echo s VERIFIED; kill -SEGV $$", "unverified null"),
        (
            VERIPB,
            "echo s VERIFIED; echo s NOT VERIFIED",
            "unverified null",
        ),
        // Mocks drat-trim's output for an unsupported format and for a trivially UNSAT formula.
        (VERIPB, "echo s NOT VERIFIED; exit 1", "unverified null"),
        (
            VALID_PROOF,
            "echo c trivial UNSAT; echo s VERIFIED; exit 1",
            "solved toughnut, c.sh",
        ),
        (
            VERIPB,
            "echo s VERIFIED UNSATISFIABLE; echo Warning: The proof used unchecked assumptions.",
            "unverified null",
        ),
        (
            VERIPB,
            "echo s VERIFIED UNSATISFIABLE; echo Warning: Switching from checked to unchecked deletion.",
            "solved c.sh",
        ),
    ];
    for (solver, checker, expected) in cases {
        let dir = TestDir::for_solvers();
        dir.write("c.sh", checker);
        let exit_status = expected.starts_with("wrong").into();
        let record = run_script(
            &dir,
            "unsat.cnf",
            solver,
            "--checker 'sh c.sh {cnf} {proof}'",
            exit_status,
        );
        assert_eq!(
            select_columns(&[record], &["status", "verified_by"]),
            [expected],
            "{solver} {checker}"
        );
    }
}

#[test]
fn an_assumption_is_found_even_if_the_checker_hides_its_warning() {
    let assumption_proof = include_str!("../cases/faults/assumed.pbp");
    let proofs = [
        (assumption_proof.to_owned(), "unverified"),
        (
            assumption_proof.replace("a >=", "rup >= 0 ; @name a >="),
            "unverified",
        ),
        // toughnut rejects this dominance step, so the external checker's acceptance is disputed.
        (
            assumption_proof.replace("a >=", "% a comment\ndom >="),
            "unverified",
        ),
    ];
    for (proof, status) in proofs {
        let dir = TestDir::for_solvers();
        dir.write("proof", &proof);
        dir.write("c.sh", "echo s VERIFIED UNSATISFIABLE");
        let (solver, flags) = (
            "cp proof \"$2\"; exit 20",
            "--checker 'sh c.sh {cnf} {proof}'",
        );
        assert_eq!(
            run_script(&dir, "unsat.cnf", solver, flags, 0)["status"],
            status,
            "{proof}"
        );
    }
}

#[test]
fn an_external_checker_cannot_override_a_theorem_or_exceed_its_timeout() {
    let dir = TestDir::for_solvers();
    dir.write("c.sh", "echo s VERIFIED");
    let flags = "--checker 'sh c.sh {cnf} {proof}'";
    assert_eq!(
        run_script(&dir, "coins:2x3", VERIPB, flags, 1)["status"],
        "wrong"
    );

    let dir = TestDir::for_solvers();
    dir.write("c.sh", "echo s VERIFIED; echo $$ >> pids; exec sleep 600");
    let flags = format!("{flags} --check-timeout 0.5");
    assert_eq!(
        run_script(&dir, "unsat.cnf", VERIPB, &flags, 0)["status"],
        "unverified"
    );
}

#[test]
fn an_external_checker_gets_the_original_formula_and_requested_format() {
    let dir = TestDir::for_solvers();
    let toughnut = shlex::try_quote(TOUGHNUT).unwrap();
    dir.write(
        "c.sh",
        format!("cp \"$1\" seen.cnf; cp \"$2\" seen.lrat; {toughnut} check \"$1\" \"$2\""),
    );
    let solver = format!("echo 'p cnf 0 0' > \"$1\"; {VALID_PROOF}");
    let record = run_script(
        &dir,
        "unsat.cnf",
        &solver,
        "--checker 'sh c.sh {cnf} {proof.lrat}'",
        0,
    );
    assert_eq!(record["verified_by"], "toughnut, c.sh");
    assert_eq!(dir.read("seen.cnf"), dir.read("unsat.cnf"));
    // The first LRAT step has id 5, because the formula has four clauses.
    assert!(dir.read("seen.lrat").starts_with("5 "));
}

#[test]
fn the_check_has_a_memory_limit() {
    let record = run_script(
        &TestDir::for_solvers(),
        "unsat.cnf",
        VALID_PROOF,
        "--check-memory 1M",
        0,
    );
    assert_eq!(
        select_columns(&[record], &["status", "detail"]),
        ["unverified the check reached its memory limit"]
    );
}

#[test]
fn without_a_check_no_proof_is_written_and_no_refutation_is_verified() {
    let dir = TestDir::for_solvers();
    dir.run("bench sat.cnf unsat.cnf -s cadical --no-check -o runs", 0);
    let records = dir.read_records("runs");
    assert_eq!(
        select_columns(
            &records,
            &[
                "answer",
                "status",
                "verified_by",
                "unchecked",
                "proof_bytes"
            ]
        ),
        [
            "sat solved toughnut null null",
            "unsat unverified null true null"
        ]
    );
    assert!(!records[1]["command"].as_str().unwrap().contains("{proof}"));
}

#[test]
fn a_long_proof_is_checked_in_a_subprocess() {
    let long_proof = "(yes '1 2 0' | head -n 50000; printf '1 0\\n0\\n') > \"$2\"; exit 20";
    let record = run_script(&TestDir::for_solvers(), "unsat.cnf", long_proof, "", 0);
    assert!(
        record["status"] == "solved" && record["check_peak_memory_bytes"].is_u64(),
        "{record}"
    );
}

#[test]
fn a_forward_check_rejects_an_invalid_unused_lemma() {
    let unused_lemma = "printf -- '-4 0\\n1 0\\n0\\n' > \"$2\"; exit 20";
    let early_deletion = "printf 'd 1 2 0\\n1 0\\n0\\n' > \"$2\"; exit 20";
    for (script, flags, status) in [
        (unused_lemma, "", "solved"),
        (unused_lemma, "--forward", "wrong"),
        (early_deletion, "--forward", "wrong"),
        (VALID_PROOF, "--forward", "solved"),
    ] {
        let dir = TestDir::for_solvers();
        dir.write(
            "f.cnf",
            "p cnf 6 6\n1 2 0\n1 -2 0\n-1 2 0\n-1 -2 0\n3 4 5 0\n-3 4 6 0\n",
        );
        let record = run_script(&dir, "f.cnf", script, flags, (status == "wrong").into());
        assert_eq!(record["status"], status, "{script} {flags}");
    }
}
