//! `toughnut bench`: the measurements in a record.

use std::fs::File;
use std::io;

use flate2::read::GzDecoder;
use serde_json::{Value, json};

use super::runs::run_script;
use crate::support::{TestDir, find_installed_presets, select_columns};

fn read_output(dir: &TestDir, record: &Value) -> String {
    let path = dir.path("runs").join(record["output"].as_str().unwrap());
    io::read_to_string(GzDecoder::new(File::open(path).unwrap())).unwrap()
}

#[test]
fn output_is_truncated_and_statistics_are_extracted() {
    let dir = TestDir::for_solvers();
    let script = "echo c mode stable; echo c restarts 1; seq 2000000; echo c restarts 12; echo c rate 0.5 >&2; echo c conflicts: 7";
    let flags = r"--stat 'restarts=^c restarts (\d+)$' --stat 'mode=mode (\w+)' --stat 'rate=0\.\d' --stat absent=nothing";
    let record = run_script(&dir, "sat.cnf", script, flags, 0);
    assert_eq!(
        record["statistics"],
        json!({ "conflicts": 7, "mode": "stable", "rate": 0.5, "restarts": 12 })
    );
    let output = read_output(&dir, &record);
    assert!(
        output.starts_with("c mode stable\n")
            && output.contains("\n2000000\n")
            && output.len() < 600_000
    );
}

#[test]
fn solvers_count_their_conflicts_decisions_and_propagations() {
    let dir = TestDir::for_solvers();
    let solvers = [find_installed_presets(), vec!["cadical", "splr"]]
        .concat()
        .join(",");
    dir.run(&format!("bench mchess:8 -s {solvers} -o runs"), 0);
    for record in dir.read_records("runs") {
        let get_count = |name| record["statistics"][name].as_u64().unwrap_or(0);
        // `mchess:8` needs hundreds of conflicts, and each conflict follows a propagation.
        assert!(
            get_count("conflicts") > 50 && get_count("decisions") > 50,
            "{record}"
        );
        assert!(
            get_count("propagations") > get_count("conflicts"),
            "{record}"
        );
    }
}

#[test]
fn a_command_can_name_the_instance() {
    let dir = TestDir::for_solvers();
    dir.write("a {seed}.cnf", dir.read("sat.cnf"));
    dir.run(
        "bench 'a {seed}.cnf' mchess:4 -s 's=echo c at={instance}. {cnf}' -o runs",
        0,
    );
    for record in dir.read_records("runs") {
        let expected = format!("c at={}. ", record["instance"].as_str().unwrap());
        assert!(
            read_output(&dir, &record).starts_with(&expected),
            "{record}"
        );
    }
}

#[test]
fn a_record_states_whether_xor_rows_were_expanded() {
    let dir = TestDir::for_solvers();
    let solvers = "cadical,auto,rows=grep -c ^x {xcnf},clauses=grep -c ^x {cnf}";
    dir.write("rows.cnf", "p cnf 3 2\nx1 2 0\nx2 3 0\n");
    dir.run(&format!("bench rows.cnf -s '{solvers}' -o runs"), 0);
    let records = dir.read_records("runs");
    assert_eq!(
        select_columns(&records, &["solver", "formula_form", "xors"]),
        [
            "auto xcnf 2",
            "cadical cnf 2",
            "clauses cnf 2",
            "rows xcnf 2"
        ]
    );
    assert_eq!(
        (
            read_output(&dir, &records[2]),
            read_output(&dir, &records[3])
        ),
        ("2\n".into(), "0\n".into())
    );
}

#[test]
fn a_file_whose_clauses_differ_from_its_spec_always_warns() {
    let dir = TestDir::for_solvers();
    dir.write(
        "edited.cnf",
        dir.run_ok("gen mchess:4").replacen("\n-", "\n", 1),
    );
    for _ in 0..2 {
        let warnings = dir.run("bench edited.cnf -s splr -o runs", 0).stderr;
        assert!(warnings.contains("treated as plain CNF"), "{warnings}");
    }
    assert!(
        dir.read_records("runs")[0]["warning"]
            .as_str()
            .unwrap()
            .contains("edited.cnf")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn the_cpu_limit_counts_all_processes_and_no_sleep() {
    let busy_loop = "(while :; do :; done) & echo $! >> pids; wait";
    // The wall-clock timeout is large, so only the load-independent CPU limit can trigger.
    let flags = "--cpu-timeout 0.3 --timeout 600";
    let result = run_script(&TestDir::for_solvers(), "sat.cnf", busy_loop, flags, 0);
    assert!(
        result["status"] == "timeout" && result["limits"]["cpu_seconds"] == 0.3,
        "{result}"
    );
    assert!(
        (0.3..3.0).contains(&result["cpu_seconds"].as_f64().unwrap()),
        "{result}"
    );
    let sleep_script = "sleep 0.6; echo s SATISFIABLE; echo v -1 2 0";
    assert_eq!(
        run_script(&TestDir::for_solvers(), "sat.cnf", sleep_script, flags, 0)["status"],
        "solved"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn parallel_jobs_have_separate_processors_or_a_warning() {
    let dir = TestDir::for_solvers();
    let script = "touch $3.here; until [ -e 1.here -a -e 2.here ]; do sleep 0.01; done; grep Cpus_allowed: /proc/$$/status";
    let command_line = format!(
        "bench sat.cnf {} --seeds 1,2",
        dir.write_solver("s", script)
    );
    let is_oversubscribed = |flags: &str| {
        dir.run(&format!("{command_line} {flags}"), 0)
            .stderr
            .contains("cannot have a processor each")
    };
    if is_oversubscribed("--jobs 2 -o runs") {
        assert_eq!(std::thread::available_parallelism().unwrap().get(), 1);
    } else {
        let masks = Vec::from_iter(
            dir.read_records("runs")
                .iter()
                .map(|record| read_output(&dir, record)),
        );
        let parse_mask = |mask: &str| {
            Vec::from_iter(
                mask.split('\t')
                    .nth(1)
                    .unwrap()
                    .chars()
                    .filter_map(|digit| digit.to_digit(16)),
            )
        };
        assert!(
            parse_mask(&masks[0])
                .iter()
                .zip(parse_mask(&masks[1]))
                .all(|(a, b)| a & b == 0),
            "{masks:?}"
        );
    }
    assert!(is_oversubscribed("--jobs 5000 -o crowded"));
}

#[test]
fn a_record_has_its_formula_s_size_and_what_is_refuted() {
    let dir = TestDir::for_solvers();
    dir.run("bench pigeons:2 sat.cnf -s splr -o runs", 0);
    let records = dir.read_records("runs");
    // `pigeons:2` has 3 at-least-one clauses and 2 holes * 3 pairwise clauses.
    assert_eq!(
        select_columns(&records, &["variables", "clauses", "literals"]),
        ["2 2 3", "6 9 18"]
    );
    assert!(records[0]["encode_seconds"].is_number() && records[1]["encode_seconds"].is_null());
    assert!(records[0]["refutes"].is_string() && records[1]["refutes"].is_null());
    assert!(dir.read("runs/formulas.csv").contains("pigeons:2,6,9,18,"));
}
