//! Tests of the output files of `check --emit` and `check --core`.

use serde_json::json;

use super::{SQUARE_CNF, TestDir};

#[test]
fn the_core_omits_unused_clauses() {
    let dir = TestDir::with_square();
    dir.write("more.cnf", SQUARE_CNF.replace("2 4\n", "4 5\n3 4 0\n"));
    dir.run_ok("check more.cnf square.drat --core core.cnf");
    assert_eq!(dir.read("core.cnf"), SQUARE_CNF.replace("cnf 2", "cnf 4"));
}

#[test]
fn the_core_of_a_puzzle_is_given_as_squares() {
    let dir = TestDir::new();
    // Removing r1c2 and r2c1 isolates the corner square r1c1.
    let spec = "domino:4x4,remove=r1c2+r2c1";
    dir.write("empty.drat", "");
    let command_line = format!("check {spec} empty.drat --core core.cnf");
    assert_eq!(dir.run_json(&command_line)["core_squares"], json!(["r1c1"]));
    assert!(dir.run_ok(&command_line).contains("marked *"));
}

#[test]
fn only_a_verified_proof_replaces_a_file() {
    let dir = TestDir::with_square();
    dir.write("out.lrat", "older");
    dir.write("bad.drat", "0\n");
    let status = dir.run_check("check square.cnf bad.drat --emit out.lrat --core core.cnf");
    assert_eq!((status, dir.read("out.lrat").as_str()), (1, "older"));
    assert_eq!(
        dir.list_files(""),
        ["bad.drat", "out.lrat", "square.cnf", "square.drat"]
    );
}

#[test]
fn outputs_that_cannot_be_written_are_rejected() {
    let dir = TestDir::with_square();
    for (flags, message) in [
        ("--emit ./square.drat", "also uses that file"),
        ("--core square.cnf", "also uses that file"),
        ("--emit same --core same", "also uses that file"),
        ("--emit missing/out.lrat", "cannot write missing/out.lrat"),
        ("--emit /dev/full", "No space left"),
    ] {
        dir.assert_rejects(&format!("check square.cnf square.drat {flags}"), message);
    }
    assert_eq!(dir.read("square.cnf"), SQUARE_CNF);
    assert_eq!(dir.list_files(""), ["square.cnf", "square.drat"]);
}

#[test]
fn the_same_command_writes_the_same_file() {
    let dir = TestDir::new();
    dir.run("solve pigeons:7 -s cadical --proof p.drat", 20);
    let write_outputs = || {
        dir.run("solve pigeons:7 -s cadical --proof solved.lrat", 20);
        dir.run_ok("check pigeons:7 p.drat --emit emitted.lrat --core core.cnf");
        ["solved.lrat", "emitted.lrat", "core.cnf"].map(|name| dir.read(name))
    };
    let first_outputs = write_outputs();
    assert!((0..3).all(|_| write_outputs() == first_outputs));
}
