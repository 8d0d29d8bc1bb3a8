//! Tests of the `convert` command.

use super::TestDir;

#[test]
fn proofs_round_trip_through_binary_and_compression() {
    let dir = TestDir::new();
    for (format, text) in [
        ("drat", "7 -300 0\nd 1 2 0\n0\n5 0\n"),
        ("dpr", "1 2 1 -3 0\n0\n"),
        ("dsr", "1 2 1 1 2 3 3 2 0\n"),
        ("lrat", "8 d 3 0\n9 1 0 77 -2 4 0\n9 d 1 2 0\n10 0 9 0\n"),
        ("lsr", "9 1 2 1 1 2 3 0 -4 0\n9 d 9 0\n"),
        (
            "frat",
            "o 1 1 2 0\na 9 1 0 l 1 -2 0\nr 9 200 0\nd 1 1 2 0\na 10 0\nf 200 1 0\nf 10 0\n",
        ),
    ] {
        dir.write(&format!("p.{format}"), text);
        dir.run_ok(&format!("convert p.{format} q.{format}.zst --binary"));
        assert_eq!(dir.run_ok(&format!("convert q.{format}.zst -")), text);
        dir.write("nameless", text);
        dir.run_ok("convert nameless binary --binary");
        assert!(dir.read_bytes("binary").ends_with(&[0]));
        assert_eq!(
            dir.run_ok(&format!("convert binary - --format {format}")),
            text
        );
    }
}

#[test]
fn binary_frat_matches_cadical_output() {
    let dir = TestDir::with_fixtures();
    dir.run_ok("convert cube.frat binary.frat --binary");
    assert_eq!(
        dir.read_bytes("binary.frat"),
        dir.read_bytes("cube-binary.frat")
    );
    assert_eq!(
        dir.run_ok("convert cube-xor.frat -"),
        dir.read("cube-xor.frat")
    );
    dir.assert_rejects("convert cube-xor.frat xor.frat --binary", "XOR steps");
    for proof in ["cube-binary.frat", "cube-xor.frat"] {
        dir.run_ok(&format!("convert {proof} plain.drat"));
        assert_eq!(dir.run_json("check cube.cnf plain.drat")["format"], "drat");
        dir.run_ok("check cube.cnf plain.drat");
    }
}

#[test]
fn a_truncated_binary_proof_is_printed_up_to_the_error() {
    let dir = TestDir::new();
    dir.write("cut.drat", b"a\x02\x05\0d\x04\0a\x86");
    let output = dir.run("convert cut.drat -", 2);
    assert_eq!(output.stdout, "1 -2 0\nd 2 0\n");
    assert!(output.stderr.contains("byte 8"), "{}", output.stderr);
    dir.assert_rejects("convert cut.drat text.drat", "convert to -");
    assert_eq!(dir.list_files(""), ["cut.drat"]);
}

#[test]
fn a_formula_keeps_its_clauses_and_its_spec() {
    let dir = TestDir::new();
    let board = dir.run_ok("gen mchess:4");
    let mut command = dir.build_assert_command("convert - board.cnf.lz4");
    command
        .write_stdin(board.replace('\n', "\r\n"))
        .assert()
        .success();
    assert_eq!(dir.run_ok("convert board.cnf.lz4 -"), board);
    dir.write("bare.cnf", "1 -2 0\n");
    dir.assert_rejects("convert bare.cnf -", "--relaxed");
    assert_eq!(
        dir.run("convert bare.cnf - --relaxed", 0).stdout,
        "p cnf 2 1\n1 -2 0\n"
    );
}

#[test]
fn unsupported_conversions_are_rejected() {
    let dir = TestDir::with_fixtures();
    dir.write("formula", dir.read("cube.cnf"));
    dir.write("witness.dpr", "1 2 1 -3 0\n");
    let initial_files = dir.list_files("");
    for (files, message) in [
        ("cube.drat cube.drat --binary", "also uses that file"),
        ("cube.drat p.lrat", "needs the formula"),
        ("cube.drat p.frat", "needs the formula"),
        ("square-binary.lsr p.dsr", "needs the formula"),
        ("witness.dpr p.drat", "witnesses"),
        ("cube.drat p.pbp", "VeriPB"),
        ("cube.drat new.cnf", "names a formula"),
        ("cube.drat formula", "holds a formula"),
        ("cube.cnf p.drat", "names another format"),
        ("cube.cnf new.cnf --binary", "are for proofs"),
        ("missing.drat p.drat", "cannot read missing.drat"),
    ] {
        dir.assert_rejects(&format!("convert {files}"), message);
    }
    assert_eq!(dir.list_files(""), initial_files);
}

#[test]
fn lz4_is_read_to_its_last_frame_and_must_end_with_one() {
    let dir = TestDir::with_fixtures();
    dir.assert_rejects("convert cut.drat.lz4 out.drat", "truncated");
    dir.write("step.drat", "1 0\n");
    for extension in ["lz4", "gz", "bz2", "xz", "zst"] {
        dir.run_ok(&format!("convert step.drat one.{extension}"));
        let two_frames = dir.read_bytes(&format!("one.{extension}")).repeat(2);
        dir.write("twice", &two_frames);
        assert_eq!(dir.run_ok("convert twice -"), "1 0\n1 0\n");
        for missing_bytes in 1..12 {
            dir.write("cut", &two_frames[..two_frames.len() - missing_bytes]);
            dir.assert_rejects("convert cut out.drat", "truncated");
        }
    }
}

#[test]
fn the_lines_for_model_counters_are_kept_and_renamed() {
    let dir = TestDir::with_fixtures();
    assert_eq!(
        dir.run_ok("convert projected.cnf -"),
        dir.read("projected.cnf")
    );
    // The unit clause reveals the image of literal 1 under the shuffle.
    dir.write(
        "unit.cnf",
        "c ind is a word\np cnf 9 1\nc p show 1 0\nc ind 1 10 0\nc p weight -1 3/7 0\n1 0\n",
    );
    for seed in 1..6 {
        let text = dir.run_ok(&format!("convert unit.cnf - --shuffle {seed}"));
        let unit = text.lines().last().unwrap().trim_end_matches(" 0");
        let image: i32 = unit.parse().unwrap();
        let (variable, negation) = (image.abs(), -image);
        let expected = format!(
            "p cnf 9 1\nc p show {variable} 0\nc ind {variable} 10 0\nc p weight {negation} 3/7 0\n{image} 0\n"
        );
        assert_eq!(text, expected);
    }
}

#[test]
fn a_comment_may_interrupt_a_clause_and_a_dialect_is_named() {
    let dir = TestDir::with_fixtures();
    assert_eq!(
        dir.run_ok("convert comment-in-clause.cnf -"),
        "p cnf 3 2\n1 2 0\n-1 3 0\n"
    );
    dir.write("cubes", "p inccnf\n1 2 0\na 1 0\n");
    dir.assert_rejects("convert cubes -", "iCNF");
}
