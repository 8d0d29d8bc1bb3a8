//! Tests of file-format compatibility with other solvers and checkers.

use super::TestDir;

#[test]
fn headers_and_solver_lines_in_a_proof_are_skipped() {
    let dir = TestDir::with_fixtures();
    for proof in ["picosat.rup", "o-line.drat"] {
        dir.run_ok(&format!("check cube.cnf {proof}"));
        dir.write("nameless", dir.read_bytes(proof));
        dir.run_ok("check cube.cnf nameless");
    }
    // Simulates a solver's stdout: binary LRAT steps interleaved with comment and status lines.
    let lines: [&[u8]; 5] = [
        b"c banner\nc\n",
        b"a\x0a\x04\0\x02\x04\0",
        b"c 0.1 s\nc\n",
        b"a\x0c\0\x0a\x06\x08\0",
        b"s UNSATISFIABLE\n",
    ];
    dir.write("printed", lines.concat());
    let mut command = dir.build_assert_command("check square.cnf -");
    command
        .pipe_stdin(dir.path("printed"))
        .unwrap()
        .assert()
        .success()
        .stderr("");
    dir.write("early.drat", "s UNSATISFIABLE\n2 0\nv 0\n0\n");
    assert!(
        dir.run("check square.cnf early.drat", 0)
            .stderr
            .contains("line 1")
    );
}

#[test]
fn trailing_data_after_the_refutation_is_a_warning() {
    let dir = TestDir::with_fixtures();
    for proof in ["cut-after-conflict.drat", "s-line.drat"] {
        for flags in ["", "--forward"] {
            let warning = dir
                .run(&format!("check cube.cnf {proof} {flags}"), 0)
                .stderr;
            assert!(
                warning.contains("warning") && warning.contains("line 4"),
                "{warning}"
            );
        }
    }
}

#[test]
fn an_unsupported_format_is_named_in_the_error() {
    let dir = TestDir::with_fixtures();
    dir.assert_rejects("convert cube.pbp -", "VeriPB");
    dir.assert_rejects("check cube.cnf square.cnf", "where a proof should be");
}

#[test]
fn binary_lsr_is_read_and_written_as_by_dsr_trim() {
    let dir = TestDir::with_fixtures();
    dir.run_ok("check square.cnf square-binary.lsr");
    dir.write("text.lsr", "5 2 0 1 2 0\n5 d 1 0\n6 0 5 3 4 0\n");
    dir.run_ok("convert text.lsr new.lsr --binary");
    assert_eq!(
        dir.read_bytes("new.lsr"),
        b"\x03\x0a\x04\0\x02\x04\0\x04\x0a\x02\0\x03\x0c\0\x0a\x06\x08\0"
    );
    // toughnut 0.1.0 wrote binary LSR with the tags `a` and `d`, and no id on deletion steps.
    dir.write(
        "old.lsr",
        b"a\x0a\x04\0\x02\x04\0d\x02\0a\x0c\0\x0a\x06\x08\0",
    );
    for proof in ["new.lsr", "old.lsr"] {
        dir.run_ok(&format!("check square.cnf {proof}"));
    }
}

#[test]
fn a_status_line_may_have_trailing_text() {
    let dir = TestDir::with_fixtures();
    dir.run_ok("check unused-vars.cnf --model named-status.out");
    for (model, status) in [
        ("s SATISFIABLE (1 of 16 models)\nv 2 0\n", 0),
        ("s SATISFIABLE: 2.cnf\nv -2 0\n", 1),
        ("s SATISFIABLE v 2 0\n", 0),
        ("sat 2 0\n", 0),
        ("s UNSATISFIABLE: unused-vars.cnf\n", 2),
    ] {
        dir.write("model", model);
        assert_eq!(
            dir.run_check("check unused-vars.cnf --model model"),
            status,
            "{model}"
        );
    }
}

#[test]
fn a_comment_without_a_space_and_lzma_are_parsed() {
    let dir = TestDir::with_fixtures();
    assert_eq!(
        dir.run("solve glued-comment.cnf", 10).stdout.lines().last(),
        Some("v -1 2 0")
    );
    let lzma_path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/cases/faults/folder/cube.cnf.lzma"
    );
    dir.run_ok(&format!("check '{lzma_path}' cube.drat"));
}

#[test]
fn hints_never_name_a_clause_with_a_repeated_literal_but_to_copy_it() {
    let dir = TestDir::with_fixtures();
    dir.run_ok("check repeated-literal.cnf square.drat --emit checked.lrat");
    dir.run(
        "solve repeated-literal.cnf --solver cadical --proof solved.lrat",
        20,
    );
    for proof in ["checked.lrat", "solved.lrat"] {
        let text = dir.read(proof);
        assert!(
            text.starts_with("5 1 2 0 1 0\n6 -1 2 0 2 0\n6 d 1 2 0\n"),
            "{text}"
        );
        dir.run_ok(&format!("check repeated-literal.cnf {proof}"));
    }
}

#[test]
fn the_output_format_must_match_the_extension() {
    let dir = TestDir::with_fixtures();
    dir.run_ok("check cube.cnf cube.drat --emit p.frat");
    assert!(dir.read("p.frat").starts_with("o 1 1 2 3 0\n"));
    let original_formula = dir.read("square.cnf");
    for (command_line, message) in [
        (
            "check cube.cnf cube.drat --emit p.idrup",
            "does not write IDRUP",
        ),
        (
            "check cube.cnf cube.drat --core core.opb.gz",
            ".opb names another format",
        ),
        (
            "check cube.cnf cube.drat --core core.lrat",
            ".lrat names another format",
        ),
        (
            "check cube.cnf cube.drat --emit square.cnf",
            "holds a formula",
        ),
        (
            "drat-trim cube.cnf cube.drat -L square.cnf",
            "holds a formula",
        ),
    ] {
        dir.assert_rejects(command_line, message);
    }
    assert_eq!(dir.read("square.cnf"), original_formula);
}

#[test]
fn deletions_can_be_ignored_in_every_format() {
    let dir = TestDir::with_fixtures();
    dir.write(
        "early.lrat",
        "4 d 1 0\n5 2 0 1 2 0\n5 d 5 0\n5 2 0 1 2 0\n6 0 5 3 4 0\n",
    );
    dir.write("early.frat", "o 1 1 2 0\nd 1 1 2 0\na 5 2 0\na 6 0\n");
    for files in [
        "cube.cnf early-deletion.drat",
        "square.cnf early.lrat",
        "square.cnf early.frat",
    ] {
        assert_eq!(dir.run_check(&format!("check {files}")), 1);
        let report = dir.run_json(&format!("check {files} --deletions ignored"));
        assert_eq!(
            (&report["verified"], &report["deletions"]),
            (&true.into(), &"ignored".into())
        );
    }
}

#[test]
fn a_derivation_is_never_reported_as_a_refutation() {
    let dir = TestDir::with_fixtures();
    dir.write("derivation.lrat", "9 1 2 0 1 2 0\n");
    dir.write("derivation.frat", "o 1 1 2 3 0\na 9 1 2 0\n");
    for format in ["drat", "lrat", "frat"] {
        let command_line = format!("check cube.cnf derivation.{format}");
        assert_eq!(dir.run_check(&command_line), 1);
        let stdout = dir.run_ok(&format!("{command_line} --derivation"));
        assert!(
            stdout.ends_with("\ns DERIVATION\n") && !stdout.contains("VERIFIED"),
            "{stdout}"
        );
        let report = dir.run_json(&format!("{command_line} --derivation"));
        assert_eq!(
            (&report["verified"], &report["derivation"]),
            (&false.into(), &true.into())
        );
    }
    assert_eq!(dir.run_check("check cube.cnf cube.drat --derivation"), 0);
    dir.write("wrong.drat", "4 0\n-4 0\n");
    assert_eq!(dir.run_check("check cube.cnf wrong.drat --derivation"), 1);
    let warning = dir
        .run(
            "check cube.cnf derivation.drat --derivation --core c.cnf",
            0,
        )
        .stderr;
    assert!(warning.contains("no file is written") && !dir.path("c.cnf").exists());
}
