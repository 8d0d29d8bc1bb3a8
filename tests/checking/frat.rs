//! Tests of FRAT proofs produced by CaDiCaL and CryptoMiniSat.

use super::TestDir;

#[test]
fn the_solvers_proofs_verify_and_can_be_trimmed() {
    let dir = TestDir::with_fixtures();
    for proof in ["cube.frat", "cube-binary.frat", "cube-xor.frat"] {
        let report = dir.run_json(&format!("check cube.cnf {proof} --emit p.lrat"));
        assert_eq!(
            (&report["verified"], &report["format"]),
            (&true.into(), &"frat".into())
        );
        assert_eq!(report["binary"], proof.contains("binary"));
        assert_eq!(report["warnings"], serde_json::json!([]));
        dir.run_ok("check cube.cnf p.lrat");
    }
}

#[test]
fn valid_hints_are_passed_to_the_kernel() {
    let dir = TestDir::with_fixtures();
    let count_hints = |proof: &str| {
        dir.run_json(&format!("check cube.cnf {proof}"))["statistics"]["hints"].clone()
    };
    assert_eq!(count_hints("cube.frat"), 16);
    // Hint 5 names a satisfied clause, so it is counted only if the proof's hints are reused.
    dir.write(
        "idle.frat",
        dir.read("cube.frat").replace("l 4 8 0", "l 5 4 8 0"),
    );
    assert_eq!(count_hints("idle.frat"), 17);
}

#[test]
fn an_invalid_step_is_rejected_only_in_the_core() {
    let dir = TestDir::with_fixtures();
    dir.write(
        "idle.frat",
        dir.read("cube.frat")
            .replace("a 9 ", "a 98 4 0\na 99 -4 0\nd 99 -4 0\na 9 "),
    );
    let warning = dir.run("check cube.cnf idle.frat", 0).stderr;
    assert!(
        warning.contains("line 10") && warning.lines().count() == 1,
        "{warning}"
    );
    assert_eq!(dir.run_check("check cube.cnf idle.frat --forward"), 1);

    dir.write("needed.frat", "o 1 1 2 3 0\na 9 4 0\na 10 -4 0\na 11 0\n");
    assert_eq!(
        dir.run_json("check cube.cnf needed.frat")["rejection"]["line"],
        3
    );
}

#[test]
fn original_clauses_must_be_in_the_input_formula() {
    let dir = TestDir::with_fixtures();
    dir.write(
        "seven.cnf",
        dir.read("cube.cnf")
            .replace("3 8", "3 7")
            .replace("-1 -2 -3 0\n", ""),
    );
    let stdout = dir.run("check seven.cnf cube.frat", 1).stdout;
    assert!(
        stdout.contains("line 8") && stdout.contains("is not in the formula"),
        "{stdout}"
    );
}

#[test]
fn a_proof_that_needs_its_xor_steps_gets_no_verdict() {
    let dir = TestDir::with_fixtures();
    dir.write(
        "xor.frat",
        "o 1 1 2 3 0\na 9 4 0\ni x 1 4 0 l 9 0\ni 10 -4 0 l 1 0\na 11 0\n",
    );
    dir.assert_rejects("check cube.cnf xor.frat", "needs XOR reasoning");
    dir.write("rows.cnf", "p cnf 3 2\nx1 2 3 0\nx-1 2 3 0\n");
    dir.write(
        "clauses.frat",
        "o x 1 1 2 3 0\no x 2 -1 2 3 0\ni 1 1 2 0 l 1 2 0\ni 2 1 0 l 1 2 0\na 3 2 0\na 4 0\n",
    );
    dir.run_ok("check rows.cnf clauses.frat");
}

#[test]
fn malformed_steps_are_rejected_with_their_line_number() {
    let dir = TestDir::with_fixtures();
    for (step, message) in [
        ("q 9 1 0", "line 2: found `q`"),
        ("a 0 1 0", "line 2: a clause has the id 0"),
        ("a -9 1 0", "line 2: found `-9`"),
        ("r 1 0", "line 2: the relocation of clause 1 has no new id"),
        ("a 9 1 2 0 l 1", "truncated"),
    ] {
        dir.write("bad.frat", format!("o 1 1 2 3 0\n{step}"));
        dir.assert_rejects("check cube.cnf bad.frat", message);
    }
}

#[test]
fn a_lemma_that_is_rup_and_also_blocked_does_not_count_as_rat() {
    let dir = TestDir::with_square();
    dir.write("p.frat", "o 1 1 2 0\na 5 1 2 0\na 6 1 0\na 7 0\n");
    assert_eq!(
        dir.run_json("check square.cnf p.frat")["statistics"]["rat_lemmas"],
        0
    );
}

#[test]
fn a_proof_that_needs_its_witnesses_gets_no_verdict() {
    let dir = TestDir::new();
    // The witness swaps the values of variables 1 and 2, which makes the unit `1` redundant.
    dir.write("f.cnf", "p cnf 2 2\n1 2 0\n-1 -2 0\n");
    dir.write("p.frat", "o 1 1 2 0\na 3 1 1 -2 0\na 4 -2 0\na 5 0\n");
    dir.assert_rejects("check f.cnf p.frat", "FRAT with witnesses");
}
