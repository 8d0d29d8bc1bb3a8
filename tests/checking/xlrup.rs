//! Tests of XLRUP format detection, rejection messages and conversion.

use serde_json::json;

use super::TestDir;

/// The XOR rows and the first two clauses imply the unit `3`, which contradicts the last clause.
const FORMULA: &str = "p cnf 4 5\nx1 4 0\n1 2 0\n-1 -2 0\nx2 3 4 0\n-3 0\n";
/// A refutation that uses every XOR rule and reuses a clause id of the XOR rows' CNF expansion.
const PROOF: &str =
    "o x 1 1 4 0\no x 2 2 3 4 0\ni x 3 1 2 0 1 2 0\nx 4 0 1 2 3 u 3 0\nx d 1 2 0\ni cx 4 0 4 0\n";

fn create_directory() -> TestDir {
    let directory = TestDir::new();
    directory.write("f.cnf", FORMULA);
    directory
}

#[test]
fn both_notations_are_detected_in_a_file_and_in_a_pipe() {
    let directory = create_directory();
    directory.write("text", PROOF);
    directory.run_ok("convert text binary --binary");
    assert!(
        directory
            .read_bytes("binary")
            .starts_with(b"xo\x02\x02\x08\0xo")
    );
    assert_eq!(directory.run_ok("convert binary -"), PROOF);
    for name in ["text", "binary"] {
        let report = directory.run_json(&format!("check f.cnf {name}"));
        assert_eq!(report["verified"], true, "{report}");
        assert_eq!(report["format"], "xlrup");
        assert_eq!(report["binary"], name == "binary");
        assert_eq!(report["statistics"]["xor_steps"], 5);
        let mut command = directory.build_assert_command("check f.cnf -");
        command
            .write_stdin(directory.read_bytes(name))
            .assert()
            .success();
    }
}

#[test]
fn detection_does_not_depend_on_the_first_steps() {
    let directory = create_directory();
    let generate_lemmas = |first_id: u64| -> String {
        (first_id..first_id + 9000)
            .map(|id| format!("{id} 1 -3 0 3 0\n"))
            .collect()
    };
    // The CNF expansion of the XOR rows occupies clause ids 4 to 9.
    for prefix in [
        generate_lemmas(4),
        generate_lemmas(10),
        "o x 1 1 4 0\n".repeat(9000),
    ] {
        directory.write("text", format!("{prefix}{PROOF}"));
        directory.write(
            "text.xlrup",
            format!("{prefix}{}", PROOF.replace(" u 3", "")),
        );
        directory.run_ok("convert text binary --binary");
        for name in ["text", "binary"] {
            let report = directory.run_json(&format!("check f.cnf {name}"));
            assert_eq!(report["verified"], true, "{report}");
            assert_eq!(report["format"], "xlrup");
        }
        std::fs::rename(directory.path("text.xlrup"), directory.path("text")).unwrap();
        assert_eq!(
            directory.run_json("check f.cnf text")["rejection"]["step"],
            9004
        );
    }
    directory.write("frat", "o x 1 1 4 0\n".repeat(9000) + "o 1 1 2 0\n");
    assert_eq!(directory.run_json("check f.cnf frat")["format"], "frat");
}

#[test]
fn a_rejection_names_the_step_and_the_reason() {
    let directory = create_directory();
    for (valid_step, corrupt_step, expected) in [
        (
            "o x 2 2",
            "o x 2 -2",
            "step 2 (line 2) adds the XOR `x -2 3 4 0`, but the formula has no such `x` line",
        ),
        (
            "0 1 2 0\n",
            "0 1 0\n",
            "none of its hints subsumes the clause `-1 -2 0` of its encoding",
        ),
        (
            "0 1 2 0\n",
            "0 1 20 0\n",
            "its hint 20 names no live clause",
        ),
        (
            "u 3",
            "u 2",
            "its unit hint 2, the clause `-1 -2 0`, is not a unit clause",
        ),
        (
            " u 3",
            "",
            "adds the empty XOR, 0 = 1, but its hints sum to the XOR `x 3 0`, which differs in variable 3",
        ),
        ("x 4 0", "x 4 1 -1 0", "which has the opposite parity"),
        (
            "x d 1",
            "x d 4",
            "step 6 (line 6) adds the empty clause, but its hint 4 names no live XOR",
        ),
    ] {
        directory.write("p", PROOF.replace(valid_step, corrupt_step));
        let output = directory.run("check f.cnf p", 1).stdout;
        assert!(output.contains(expected), "{output}");
    }
    directory.write("p", "o x 1 1 4 0\no x 2 2 3 4 0\nx 3 1 2 0 1 2 0\n");
    let rejection = &directory.run_json("check f.cnf p")["rejection"];
    assert_eq!(rejection["xor"], json!([1, 2]));
    assert_eq!(
        rejection["sum"],
        json!({ "variables": [1, 2, 3], "parity": 0 })
    );
}

#[test]
fn xor_rows_cannot_be_used_after_a_rat_step() {
    let directory = TestDir::new();
    directory.write("satisfiable.cnf", "p cnf 1 1\nx1 0\n");
    // Once the row's expansion is deleted, -1 is RAT.
    let rat_step = format!("1 d 1 0\n2 -1 0 0\n{}", "2 d 0\n".repeat(9000));
    let proof = format!("{rat_step}o x 1 1 0\ni cx 3 1 0 1 0\n4 0 2 3 0\n");
    directory.write("p.lrat", &proof);
    directory.assert_rejects("check satisfiable.cnf p.lrat", "XOR reasoning after a RAT");
    directory.write("p.xlrup", &proof);
    assert_eq!(
        directory.run_json("check satisfiable.cnf p.xlrup")["rejection"]["step"],
        2
    );
}

#[test]
fn malformed_and_unsupported_steps_get_no_verdict() {
    let directory = create_directory();
    let long_xor: String = (1..=33).map(|variable| format!("{variable} ")).collect();
    for (proof, expected) in [
        (
            &b"o x 1 1 4 0\nx 2 1 4 0 -1 0\n"[..],
            "line 2: the step names a negative id",
        ),
        (b"o x 1 1 4 0\nx 2 1 4 0 1", "the file ends where"),
        (
            b"xo\x02\x02\x08\0xa\x04\x02\x08\0\x02",
            "the file ends where",
        ),
        (b"xo\x02\x02\x08\0xq\x04\0", "byte 6: found byte 0x78"),
        (b"o x 1 1 4 0\ni cb 9 1 0 1 u 0\n", "a BNN constraint"),
        (
            format!("i x 1 {long_xor}0 1 0\n").as_bytes(),
            "more than 32 variables",
        ),
    ] {
        directory.write("p", proof);
        directory.assert_rejects("check f.cnf p", expected);
    }
}

#[test]
fn a_refutation_is_trimmed_unless_it_needs_xor_steps() {
    let directory = TestDir::with_square();
    directory.write("p", "i x 1 1 2 0 1 4 0\n5 1 0 1 2 0\n6 0 5 3 4 0\n");
    for name in ["trimmed.lrat", "trimmed.xlrup"] {
        directory.run_ok(&format!("check square.cnf p --emit {name}"));
        directory.run_ok(&format!("check square.cnf {name}"));
    }
    directory.write("f.cnf", FORMULA);
    directory.write("p", PROOF);
    directory.assert_rejects("check f.cnf p --core core.cnf", "needs XOR steps");
    directory.assert_rejects("convert p p.lrat", "LRAT cannot represent XOR steps");
}

/// Installs a `cryptominisat5` that prints `help` and writes `proof`, if it is given a proof file.
fn install_mock_solver(directory: &TestDir, help: &str, proof: &str) {
    let script = format!(
        "case $1 in --*) echo '{help}'; exit;; esac\n[ -z \"$2\" ] || printf '{proof}' >\"$2\"\nexit 20"
    );
    directory.write_program("cryptominisat5", &script);
}

#[test]
fn the_presets_request_xlrup_only_from_a_version_that_writes_it() {
    let directory = create_directory();
    let run_certify =
        |preset: &str| directory.run_json(&format!("certify f.cnf --solver {preset}"));
    install_mock_solver(&directory, "--xlrup", PROOF);
    assert_eq!(run_certify("cryptominisat-xor")["verified"], true);
    assert_eq!(run_certify("cryptominisat")["verified"], true);
    for name in ["p.xlrup", "p"] {
        directory.run(
            &format!("solve f.cnf {name} --solver cryptominisat-xor"),
            20,
        );
        assert_eq!(directory.read(name), PROOF);
    }

    install_mock_solver(&directory, "--frat", PROOF);
    assert_eq!(run_certify("cryptominisat-xor")["verified"], false);
    assert_eq!(run_certify("cryptominisat")["verified"], true);
}

#[test]
fn an_external_checker_gets_xlrup_as_written_and_a_wrong_proof_is_blamed() {
    let directory = create_directory();
    directory.write("expected", PROOF);
    directory.write_program(
        "compare",
        "cmp \"$2\" expected && grep -q '^x' \"$1\" && echo 's VERIFIED UNSAT'",
    );
    let bench_command =
        "bench f.cnf --solver cryptominisat-xor --checker 'compare {xcnf} {proof.xlrup}' -o";
    for (proof, status) in [(PROOF, "solved"), (&PROOF.replace(" u 3", ""), "wrong")] {
        install_mock_solver(&directory, "--xlrup", proof);
        directory.capture_output(&format!("{bench_command} {status}"));
        let record = &directory.read_records(status)[0];
        assert_eq!(record["status"], status, "{record}");
    }
}

#[test]
fn conquer_keeps_a_proof_that_cannot_be_trimmed() {
    let directory = create_directory();
    install_mock_solver(&directory, "--xlrup", PROOF);
    directory.write("cubes.icnf", "a 1 0\na -1 0\n");
    directory.run(
        "conquer f.cnf --cubes cubes.icnf -s cryptominisat-xor --keep-proofs -o parts",
        0,
    );
    assert_eq!(
        directory.list_files("parts/proofs"),
        ["1.xlrup.zst", "2.xlrup.zst"]
    );
    directory.run("check f.cnf parts", 0);
}

#[test]
fn variables_that_no_hint_has_are_not_enumerated() {
    let directory = TestDir::new();
    directory.write("f.cnf", "p cnf 32 2\n1 0\n-1 0\n");
    let literals: String = (1..=32).map(|variable| format!("{variable} ")).collect();
    directory.write("p", format!("i x 1 {literals}0 1 2 0\n3 0 1 2 0\n"));
    directory.run("check f.cnf p", 0);
}
