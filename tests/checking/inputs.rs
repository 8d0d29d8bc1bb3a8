//! Input formats, encodings and compression of formulas and proofs.

use std::process::Command;

use super::{SQUARE_CNF, TestDir};

#[test]
fn format_and_compression_are_detected_from_the_content() {
    let dir = TestDir::new();
    dir.run_ok("gen mchess:6 -o board.cnf.xz");
    dir.capture_output("solve mchess:6 --solver cadical --proof first.drat");
    for format in ["drat", "lrat", "frat"] {
        for (flag, extension) in ["", "--binary"].into_iter().flat_map(|flag| {
            ["", ".gz", ".bz2", ".xz", ".zst", ".lzma", ".lz4"].map(|extension| (flag, extension))
        }) {
            let name = format!("proof.{format}{extension}");
            dir.run_ok(&format!("check mchess:6 first.drat --emit {name} {flag}"));
            std::fs::rename(dir.path(&name), dir.path("nameless")).unwrap();
            let report = dir.run_json("check board.cnf.xz nameless");
            assert_eq!(report["verified"], true, "{name} {flag}");
            assert_eq!(report["format"], format);
            assert_eq!(report["binary"], flag == "--binary");
            if !extension.is_empty() {
                let bytes = std::fs::read(dir.path("nameless")).unwrap();
                dir.write("cut", &bytes[..bytes.len() / 2]);
                dir.assert_rejects("check board.cnf.xz cut", "truncated");
            }
        }
    }
}

#[test]
fn text_encodings_and_line_endings_are_accepted() {
    let dir = TestDir::new();
    let encode_utf16 = |text: &str, to_bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        text.encode_utf16().flat_map(to_bytes).collect()
    };
    let encode_variants = |text: &str| {
        [
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
            encode_utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
            encode_utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
            text.to_uppercase().replace(' ', " \t").into_bytes(),
            format!("c é\n\n{}", text.replace('\n', "  \n\n").trim_end()).into_bytes(),
        ]
    };
    for (name, proof) in [
        ("é 1.DRAT", "1 2 0\nd 1 2 0\n1 0\n0\n"),
        (
            "é 1.FRAT",
            "o 1 1 2 0\no 2 1 -2 0\na 5 1 0 l 1 2 0\nd 1 1 2 0\na 6 0\n",
        ),
        ("é 1.LRAT", "5 1 0 1 2 0\n5 d 1 0\n6 0 5 3 4 0\n"),
    ] {
        for (formula, proof) in encode_variants(SQUARE_CNF)
            .into_iter()
            .zip(encode_variants(proof))
        {
            dir.write("é 1.cnf", formula);
            dir.write(name, &proof);
            dir.write("nameless", &proof);
            dir.run_ok(&format!("check 'é 1.cnf' '{name}'"));
            dir.run_ok("check 'é 1.cnf' nameless");
        }
    }
}

#[test]
fn an_ambiguous_proof_asks_for_its_format() {
    let dir = TestDir::with_square();
    dir.write("proof", "1 2 0 1 0\n");
    dir.assert_rejects("check square.cnf proof", "--format");
    assert_eq!(dir.run_check("check square.cnf proof --format drat"), 0);
}

#[test]
fn xor_rows_are_expanded_as_for_the_solver() {
    let dir = TestDir::new();
    dir.write(
        "rows.cnf",
        "p cnf 6 3\nx1 2 3 4 5 6 0\nx1 2 3 0\nx 4 5 6 0\n",
    );
    for solver in ["cadical", "structural"] {
        let arguments = format!("solve rows.cnf --solver {solver} --proof rows.drat");
        assert_eq!(dir.capture_output(&arguments).status, 20);
        assert_eq!(dir.run_check("check rows.cnf rows.drat"), 0);
    }
}

#[test]
fn memory_use_is_independent_of_the_maximum_id() {
    let dir = TestDir::with_square();
    dir.write("huge.cnf", "p cnf 2000000000 2000000000\n1 0\n");
    dir.write(
        "sparse.cnf",
        SQUARE_CNF
            .replace("cnf 2", "cnf 1")
            .replace("1 ", "2000000000 "),
    );
    dir.write("sparse.drat", "2000000000 0\n0\n");
    dir.write(
        "id.lrat",
        "9000000000000000000 1 0 1 2 0\n5 0 9000000000000000000 3 4 0\n",
    );
    for (arguments, status) in [
        ("info huge.cnf", 2),
        ("info mchess:99999999999", 2),
        ("info sparse.cnf", 0),
        (
            "check sparse.cnf sparse.drat --threads 1 --emit out.lrat",
            0,
        ),
        ("check square.cnf id.lrat --threads 1 --emit out.lrat", 0),
    ] {
        let output = Command::new("sh")
            .current_dir(dir.path(""))
            .args(["-c", &format!("ulimit -v 300000; exec \"$0\" {arguments}")])
            .arg(env!("CARGO_BIN_EXE_toughnut"))
            .output()
            .unwrap();
        assert_eq!(
            output.status.code(),
            Some(status),
            "{arguments}: {output:?}"
        );
    }
}

#[test]
fn swapped_arguments_get_a_hint() {
    let dir = TestDir::new();
    dir.run_ok("gen mchess:4 -o a.cnf");
    dir.write("a.drat", b"a\x02\0");
    dir.assert_rejects("check a.drat a.cnf", "try `check a.cnf a.drat`");
}

#[test]
fn a_malformed_step_after_the_empty_clause_gives_a_warning() {
    let dir = TestDir::new();
    dir.write("f.cnf", "p cnf 2 4\n1 2 0\n1 -2 0\n-1 2 0\n-1 -2 0\n");
    // The long comment makes a second thread parse the proof.
    let comment = format!("c {}\n", "-".repeat(1 << 15));
    for (name, steps) in [
        ("p.drat", "1 0\n0\n"),
        ("p.lrat", "5 1 0 1 2 0\n6 0 5 3 4 0\n"),
    ] {
        for flags in ["--threads 1", "--threads 2", "--forward"] {
            let command = format!("check f.cnf {name} {flags}");
            dir.write(name, format!("{steps}{comment}garbage here\n"));
            let warning = dir.run(&command, 0).stderr;
            assert!(
                warning.contains("line 4") && warning.contains("is ignored"),
                "{warning}"
            );
            dir.write(name, format!("{steps}{comment}{steps}s UNSATISFIABLE\n"));
            dir.run_ok(&command);
        }
    }
}
