//! Tests of `check` on the fixtures in `tests/cases`.

use std::fs;

use super::TestDir;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");

fn format_paths(name: &str, format: &str) -> String {
    format!("'{CASES}/check/{name}.cnf' '{CASES}/check/{name}.{format}'")
}

#[test]
fn every_row_gives_its_exit_status() {
    let dir = TestDir::new();
    let table = fs::read_to_string(format!("{CASES}/check/expected.tsv")).unwrap();
    let rows: Vec<Vec<_>> = table.lines().map(|row| row.split('\t').collect()).collect();
    assert!(rows.len() > 30);
    for row in &rows[1..] {
        let (formula, proof) = (row[0], format!("{CASES}/check/{}", row[1]));
        let check_command = format!("check '{CASES}/check/{formula}'");
        let expected: i32 = row[2].parse().unwrap();
        for flags in ["--threads 1", "--threads 3", "--forward", "--emit hinted"] {
            let status = dir.run_check(&format!("{check_command} '{proof}' {flags}"));
            assert_eq!(status, expected, "{row:?} {flags}");
        }
        if expected == 0 {
            assert_eq!(
                dir.run_check(&format!("{check_command} hinted")),
                0,
                "{row:?}"
            );
        }
        let mut command = dir.build_assert_command(&format!("{check_command} -"));
        let output = command.pipe_stdin(&proof).unwrap().output().unwrap();
        assert_eq!(output.status.code(), Some(expected), "{row:?} {output:?}");
    }
}

#[test]
fn deletion_and_header_flags_change_the_verdict() {
    let dir = TestDir::new();
    let deletion_command = format!("check {}", format_paths("deletes-a-reason", "drat"));
    assert_eq!(dir.run_json(&deletion_command)["deletions"], "operational");
    assert_eq!(
        dir.run_check(&format!("{deletion_command} --deletions specified")),
        1
    );
    let truncated_command = format!(
        "check {}",
        format_paths("fewer-clauses-than-header", "drat")
    );
    dir.assert_rejects(&truncated_command, "may be truncated");
    assert_eq!(dir.run_check(&format!("{truncated_command} --relaxed")), 0);
    let report = dir.run_json(&format!(
        "check {}",
        format_paths("deletes-absent-clause", "drat")
    ));
    assert_eq!(report["statistics"]["absent_deletions"], 1);
}

#[test]
fn the_worked_height_proofs_verify() {
    let dir = TestDir::new();
    for (size, extension) in [(8, ""), (100, ".xz")] {
        let stem = format!("{CASES}/heights/height-{size}");
        for flags in ["", "--forward"] {
            let command_line =
                format!("check '{stem}.cnf{extension}' '{stem}.drat{extension}' {flags}");
            let report = dir.run_json(&command_line);
            assert_eq!(report["verified"], true);
            assert!(report["statistics"]["rat_lemmas"].as_u64() > Some(size * size));
        }
    }
}
