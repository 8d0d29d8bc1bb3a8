//! Tests of `toughnut report` on synthetic records and on records from earlier releases.

mod baseline;
mod effects;
mod files;
mod groups;
mod growth;
mod import;
mod merging;
mod pairs;
mod scores;
mod trust;

use std::collections::HashMap;

use crate::support::{TestDir, parse_json_lines, select_columns};
use serde_json::{Value, json};

/// Returns a run record with a time limit of 100 s.
fn build_record(instance: &str, solver: &str, status: &str, seconds: f64) -> Value {
    json!({
        "format": 2, "instance": instance, "solver": solver, "status": status,
        "verified": status == "solved", "wall_seconds": seconds, "limits": { "seconds": 100 },
    })
}

fn write_records(dir: &TestDir, directory: &str, records: &[Value]) {
    dir.write(
        &format!("{directory}/results.jsonl"),
        records
            .iter()
            .map(|record| format!("{record}\n"))
            .collect::<String>(),
    );
}

fn parse_csv(text: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes())
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

/// Returns a solved record with runtime `seconds`, or a timeout record if `seconds >= limit`.
fn build_limited_run(limit: f64, instance: &str, solver: &str, seconds: f64) -> Value {
    let status = if seconds < limit { "solved" } else { "timeout" };
    let run = build_record(instance, solver, status, seconds.min(limit));
    with_fields(run, json!({ "limits": { "seconds": limit } }))
}

fn build_run(instance: &str, solver: &str, seconds: f64) -> Value {
    build_limited_run(100.0, instance, solver, seconds)
}

/// Returns `record` with the entries of `fields` inserted or overwritten.
fn with_fields(mut record: Value, fields: Value) -> Value {
    for (name, value) in fields.as_object().unwrap() {
        record[name] = value.clone();
    }
    record
}

/// Creates a test directory with `records` in `runs/results.jsonl`.
fn create_results(records: impl IntoIterator<Item = Value>) -> TestDir {
    let dir = TestDir::for_solvers();
    write_records(&dir, "runs", &Vec::from_iter(records));
    dir
}

/// Runs `report ARGUMENTS --json` and returns the selected `fields` of each row, in output order.
fn get_ranking(dir: &TestDir, arguments: &str, fields: &[&str]) -> Vec<String> {
    let output = dir.run(&format!("report {arguments} --json"), 0);
    let lines = parse_json_lines(&output.stdout);
    lines
        .chunks(1)
        .flat_map(|line| select_columns(line, fields))
        .collect()
}

fn list_plots(dir: &TestDir) -> Vec<String> {
    let mut files = dir.list_files("runs");
    files.retain(|file| file.ends_with(".svg"));
    files
}
