//! Regression tests for board parsing, interrupted output and early validation.

use rustix::process::Signal;
use toughnut::encoders::Manifest;

use super::TestDir;
use crate::support::{send_signal, wait_for_output, wait_until};

/// Asserts that the manifest lists exactly the CNF files in `directory`, and returns their count.
fn count_manifest_files(dir: &TestDir, directory: &str) -> usize {
    let manifest = Manifest::parse(&dir.read(&format!("{directory}/manifest.json"))).unwrap();
    let mut manifest_files: Vec<_> = manifest.instances.into_iter().map(|e| e.file).collect();
    manifest_files.sort();
    let mut files = dir.list_files(directory);
    files.retain(|name| name.ends_with(".cnf"));
    assert_eq!(manifest_files, files);
    files.len()
}

#[test]
fn empty_cells_are_squares_and_an_invalid_cell_is_an_error() {
    let dir = TestDir::new();
    let mchess_text = dir.run_ok("gen mchess:4");
    for board in [
        include_str!("../cases/faults/blank-cells.csv"),
        include_str!("../cases/faults/ruled.txt"),
    ] {
        dir.write("board", board);
        let clauses = dir.run_ok("gen domino:file=board");
        assert!(clauses.ends_with(mchess_text.split_once('\n').unwrap().1));
    }
    dir.write("grid", include_str!("../cases/faults/boxed-numbrix.txt"));
    assert!(
        dir.run_ok("count tour:file=grid")
            .ends_with(": 2 solutions\n")
    );
    dir.write("grid", include_str!("../cases/faults/bad-cell.csv"));
    dir.assert_rejects(
        "count tour:file=grid",
        "line 1: `#DIV/0!` is not a valid symbol",
    );
}

#[test]
fn curate_removes_only_the_replaced_selection() {
    let dir = TestDir::new();
    dir.run_ok("curate domino:2..5 --between 0..60 --count 4 -o set");
    dir.run("curate domino:2..5 --between 50..60 -o set", 1);
    assert_eq!(count_manifest_files(&dir, "set"), 4);
    dir.run_ok("gen set -o copy");
    dir.run_ok("curate domino:6..7 --between 0..60 --count 2 -o copy");
    assert_eq!(count_manifest_files(&dir, "copy"), 6);
}

#[test]
fn several_writers_share_a_directory() {
    let dir = TestDir::new();
    let spec_ranges = ["mchess:2..22", "domino:2..22", "domino:2..22"];
    for writer in spec_ranges.map(|specs| dir.spawn(&format!("gen {specs} -o all"))) {
        assert_eq!(wait_for_output(writer).status, 0);
    }
    assert_eq!(count_manifest_files(&dir, "all"), 42);
}

#[test]
fn interrupted_gen_lists_exactly_the_complete_files() {
    let dir = TestDir::new();
    let writer = dir.spawn("gen mchess:2..400 -o some");
    wait_until("some files are complete", || {
        dir.path("some/mchess-9.cnf").exists()
    });
    send_signal(&writer, Signal::INT);
    assert_eq!(wait_for_output(writer).status, 130);
    assert!((8..399).contains(&count_manifest_files(&dir, "some")));
}

/// Each command would take minutes in a debug build if validation ran after encoding.
#[test]
fn validation_precedes_encoding() {
    let dir = TestDir::new();
    for (command_line, expected_message) in [
        ("gen tseitin:2500000 --format coq", "only domino tilings"),
        ("count coins:5000,holes=1,at-most=min", "too expensive"),
        ("gen coins:2..448/2,at-most=min -o d", "the limit is"),
        ("certify mchess:2..900 tour:1000", "the limit is"),
        ("count coins:2..446,at-most=min mchess:6000", "the limit is"),
        ("explain domino:5000x5000 --svg f", "the limit for SVG"),
    ] {
        dir.assert_rejects(command_line, expected_message);
    }
}

#[test]
fn a_signal_ends_a_certified_count_while_its_formula_is_made() {
    let dir = TestDir::for_solvers();
    let child = dir.spawn("count tseitin:2500000 --certify d");
    // The signal handlers are installed before the output directory is created.
    wait_until("the output directory exists", || dir.path("d").exists());
    send_signal(&child, Signal::TERM);
    let output = wait_for_output(child);
    assert!(
        output.status == 2 && output.stderr.contains("stopped"),
        "{}",
        output.stderr
    );
    wait_until("the temporary files are removed", || dir.is_clean());
}
