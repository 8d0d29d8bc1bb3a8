//! `toughnut bench`: resuming a campaign with extended settings.

use std::process::Command;

use serde_json::Value;

use crate::support::{
    SATISFIABLE_CNF, TestDir, UNSATISFIABLE_CNF, parse_json_lines, select_columns,
};

/// Logs the call, and prints a model of `sat.cnf`.
const SAT_SOLVER: &str = "echo $3 >> calls; echo s SATISFIABLE; echo v -1 2 0";

/// Writes three unit-clause formulas and three mock solvers. Per formula, a solver answers
/// immediately (`yes`), never (`no`), or once the file `extended` exists. Solvers busy-wait, so
/// they are terminated by the CPU limit, which is independent of machine load.
fn create_campaign(dir: &TestDir) -> [String; 3] {
    for variable in 1..=3 {
        dir.write(
            &format!("{variable}.cnf"),
            format!("p cnf 3 1\n{variable} 0\n"),
        );
    }
    dir.write("yes", "");
    let format_script = |files: &str| {
        format!(
            "n=$(sed -n '$s/ .*//p' \"$1\"); set -- - {files}; shift $n; until [ -e $1 ]; do :; done; echo s SATISFIABLE; echo v $n 0"
        )
    };
    [
        ("steady", "yes extended yes"),
        ("uneven", "yes yes no"),
        ("late", "extended no no"),
    ]
    .map(|(name, files)| dir.write_solver(name, &format_script(files)))
}

#[test]
fn a_campaign_resumed_twice_ranks_like_a_single_invocation() {
    let dir = TestDir::for_solvers();
    let [best_solver, middle_solver, worst_solver] = create_campaign(&dir);
    let all_arguments = format!("1.cnf 2.cnf 3.cnf {best_solver} {middle_solver} {worst_solver}");
    let run_bench = |arguments: &str, cpu_seconds: f64, directory: &str| {
        let command_line = format!(
            "bench {arguments} --cpu-timeout {cpu_seconds} -t 600 --jobs 9 --json -o {directory}"
        );
        parse_json_lines(&dir.run(&command_line, 0).stdout)
    };
    run_bench(
        &format!("1.cnf 2.cnf {best_solver} {middle_solver}"),
        0.25,
        "grown",
    );
    let first_journal = dir.read("grown/results.jsonl");
    run_bench(&all_arguments, 0.25, "grown");
    let (second_journal, mut timeouts) =
        (dir.read("grown/results.jsonl"), dir.read_records("grown"));
    assert!(second_journal.starts_with(&first_journal) && timeouts.len() == 9);
    timeouts.retain(|record| record["status"] == "timeout");
    assert_eq!(timeouts.len(), 5);

    dir.write("extended", "");
    let resumed_ranking = run_bench(&all_arguments, 0.5, "grown");
    assert!(dir.read("grown/results.jsonl").starts_with(&second_journal));
    let list_runs = |records: &[Value]| select_columns(records, &["solver", "instance"]);
    assert_eq!(
        list_runs(&dir.read_records("grown")[9..]),
        list_runs(&timeouts)
    );

    let direct_ranking = run_bench(&all_arguments, 0.5, "at-once");
    for (mut ranking, directory) in [(resumed_ranking, "grown"), (direct_ranking, "at-once")] {
        ranking.retain(|row| row["virtual"] == false);
        assert_eq!(ranking.len(), 3);
        for (row, (solver, solved_count)) in
            ranking
                .iter()
                .zip([("steady", 3), ("uneven", 2), ("late", 1)])
        {
            assert!(
                row["solver"] == solver && row["solved"] == solved_count,
                "{row}"
            );
            // PAR-2 is the mean runtime, with each timeout counted as twice the limit.
            let mut records = dir.read_records(directory);
            records.retain(|record| record["solver"] == solver && record["status"] == "solved");
            let seconds = records
                .iter()
                .map(|record| record["cpu_seconds"].as_f64().unwrap());
            let expected = (seconds.sum::<f64>() + f64::from(3 - solved_count) * 2.0 * 0.5) / 3.0;
            assert!(
                (row["par2_seconds"].as_f64().unwrap() - expected).abs() < 1e-3,
                "{row}"
            );
        }
    }
}

#[test]
fn seeds_and_repeats_add_only_their_own_runs() {
    let dir = TestDir::for_solvers();
    let solver = dir.write_solver("s", SAT_SOLVER);
    for flags in [
        "",
        "--seeds 1",
        "--seeds 1,2",
        "--seeds 1,2 --repeats 2",
        "--seeds 1,2 --repeats 2",
    ] {
        dir.run(&format!("bench sat.cnf {solver} {flags} -o runs"), 0);
    }
    assert_eq!(dir.read("calls"), "0\n1\n2\n1\n2\n0\n");
}

#[test]
fn a_higher_limit_reruns_only_the_runs_that_reached_it() {
    let dir = TestDir::for_solvers();
    let solvers = [
        "--solver splr".to_owned(),
        dir.write_solver("bare", "echo s UNSATISFIABLE"),
        dir.write_solver("busy", "[ -e go ] && exit; while :; do :; done"),
    ];
    let command_line = format!("bench unsat.cnf {} -o runs", solvers.join(" "));
    let mut record_count = 0;
    let mut run_incrementally = |flags: &str| {
        dir.run(&format!("{command_line} {flags}"), 0);
        let records = dir.read_records("runs").split_off(record_count);
        record_count += records.len();
        select_columns(&records, &["solver", "status"])
    };
    assert_eq!(
        run_incrementally("--cpu-timeout 0.2 --check-memory 1M"),
        ["bare unverified", "busy timeout", "splr unverified"]
    );
    dir.write("go", "");
    assert_eq!(
        run_incrementally("--cpu-timeout 0.2 --check-memory 1M --timeout 90"),
        [""; 0]
    );
    assert_eq!(
        run_incrementally("--cpu-timeout 0.2 --timeout 90"),
        ["splr solved"]
    );
    assert_eq!(
        run_incrementally("--cpu-timeout 9 --timeout 90"),
        ["busy unknown"]
    );
}

#[test]
fn an_incompatible_change_is_rejected_and_named() {
    let dir = TestDir::for_solvers();
    let settings = "--seeds 1,2 --repeats 2 --stat a=b -t 30.1 -o runs";
    dir.run(
        &format!("bench sat.cnf mchess:4 -s a=cadical,splr {settings}"),
        0,
    );
    let snapshot = (
        dir.read("runs/results.jsonl"),
        dir.read("runs/campaign.json"),
    );
    let changes = [
        ("-t 30.1", "-t 30", "timeout was 30.1 s and is now 30 s"),
        ("-o", "--memory 1G -o", "memory was 8192 MiB"),
        ("-o", "--cpu-timeout 10 -o", "cpu-timeout was unlimited"),
        (
            "-o",
            "--no-check -o",
            "checking was by toughnut alone and is now off",
        ),
        ("1,2", "2,3", "the seed 1 is missing"),
        ("--repeats 2", "", "repeats was 2"),
        ("a=b", "a=c", "the statistic a has another pattern"),
        (",splr", "", "the list of solvers omits splr"),
        (
            "a=cadical",
            "'a=cadical --plain'",
            "the command of the solver a",
        ),
        ("mchess:4", "mchess:6", "mchess:4 is missing"),
    ];
    for (old, new, expected) in changes {
        let command_line = format!("bench sat.cnf mchess:4 -s a=cadical,splr {settings}");
        dir.assert_rejects(&command_line.replace(old, new), expected);
    }
    assert_eq!(dir.read("runs/campaign.json"), snapshot.1);
    let reordered_command =
        format!("bench mchess:4x4 ./sat.cnf -s splr,a=cadical --jobs 2 {settings}");
    dir.write("sat.cnf", format!("c the same clauses\n{SATISFIABLE_CNF}"));
    dir.run(&reordered_command, 0);
    dir.write("sat.cnf", UNSATISFIABLE_CNF);
    dir.assert_rejects(&reordered_command, "sat.cnf has other clauses");
    assert_eq!(dir.read("runs/results.jsonl"), snapshot.0);
}

#[test]
fn an_instance_is_identified_by_its_clauses() {
    let dir = TestDir::for_solvers();
    dir.write("copy.cnf", format!("c a copy\n{SATISFIABLE_CNF}"));
    dir.run("gen mchess:4 -o board.cnf.gz", 0);
    let warnings = dir
        .run(
            "bench sat.cnf copy.cnf board.cnf.gz mchess:4 -s splr -o runs",
            0,
        )
        .stderr;
    assert!(
        warnings.contains("copy.cnf has the same clauses as sat.cnf"),
        "{warnings}"
    );
    // Renamed instances keep their records and their stored names.
    for _ in 0..2 {
        dir.run("bench copy.cnf mchess:4 -s splr,varisat -o runs", 0);
    }
    assert_eq!(
        select_columns(&dir.read_records("runs"), &["instance", "solver", "status"]),
        [
            "board.cnf.gz splr solved",
            "board.cnf.gz varisat solved",
            "sat.cnf splr solved",
            "sat.cnf varisat solved"
        ]
    );
}

#[test]
fn specs_with_equal_clauses_stay_distinct() {
    let dir = TestDir::for_solvers();
    // No at-most-one group of a 1x2 board has two literals, so `amo` does not change the clauses.
    dir.run(
        "bench sat.cnf domino:1x2 domino:1x2,amo=sequential -s splr -o runs",
        0,
    );
    let records = dir.read_records("runs");
    assert!(records.len() == 3 && records[1]["gbd_hash"] == records[2]["gbd_hash"]);
}

#[test]
fn a_rebuilt_program_is_another_solver() {
    let dir = TestDir::for_solvers();
    let write_campaign = |name: &str| {
        let solver = format!("name = '{name}'\ncommand = 'sh mine.sh {{cnf}}'\nversion = '1.0'");
        dir.write(
            "c.toml",
            format!("instances = 'sat.cnf'\n[[solver]]\n{solver}"),
        );
        "bench c.toml -o runs"
    };
    dir.write("mine.sh", SAT_SOLVER);
    dir.run(write_campaign("old"), 0);
    dir.write("mine.sh", "echo s UNKNOWN");
    dir.assert_rejects(
        write_campaign("old"),
        "the program of the solver old was `md5:",
    );
    dir.run(write_campaign("new"), 0);
    let records = dir.read_records("runs");
    assert_eq!(
        select_columns(&records, &["solver", "status"]),
        ["new unknown", "old solved"]
    );
    assert_ne!(records[0]["solver_checksum"], records[1]["solver_checksum"]);
    let two_solvers = dir.read("c.toml") + "\n[[solver]]\nname = 'old'\ncommand = 'splr'";
    dir.write("c.toml", two_solvers);
    dir.assert_rejects("bench c.toml -o runs", "the command of the solver old");
}

#[test]
fn a_program_that_changes_during_the_campaign_stops_it() {
    let dir = TestDir::for_solvers();
    let solver = dir.write_solver("s", "echo '# rebuilt' >> s.sh; echo s UNKNOWN\n");
    dir.assert_rejects(
        &format!("bench sat.cnf {solver} --repeats 2 -o runs"),
        "the program of the solver s has changed",
    );
    assert_eq!(dir.read_records("runs").len(), 1);
}

fn copy_stored_results(dir: &TestDir, name: &str) {
    let stored_path = format!("{}/tests/stored/{name}", env!("CARGO_MANIFEST_DIR"));
    let mut copy_command = Command::new("cp");
    assert!(
        copy_command
            .args(["-R", &stored_path])
            .arg(dir.path("runs"))
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn stored_format_2_results_need_no_reruns() {
    let dir = TestDir::for_solvers();
    copy_stored_results(&dir, "results-2");
    let journal = dir.read("runs/results.jsonl");
    // The journal contains a retried timeout and a wrong answer from a removed solver.
    let ranking = parse_json_lines(&dir.run("bench runs/campaign.toml --json -o runs", 1).stdout);
    assert_eq!(dir.read("runs/results.jsonl"), journal);
    let solver_rows = Vec::from_iter(ranking.into_iter().filter(|row| row["virtual"] == false));
    assert_eq!(
        select_columns(&solver_rows, &["solver", "solved", "confirmed", "wrong"]),
        ["bare 2 2 1", "cadical 3 0 0"]
    );
}

#[test]
fn results_of_the_first_release_can_be_extended() {
    let dir = TestDir::for_solvers();
    copy_stored_results(&dir, "results");
    let (journal, snapshot) = (dir.read("runs/results.jsonl"), dir.read_records("runs"));
    let campaign = dir
        .read("runs/campaign.toml")
        .replace("\"coins:3x4\"", "\"coins:3x4\", \"../sat.cnf\"");
    dir.write("runs/campaign.toml", campaign);
    dir.run("bench runs/campaign.toml --timeout 0.6 -o runs", 0);
    assert!(dir.read("runs/results.jsonl").starts_with(&journal));
    let timeout_count = snapshot
        .iter()
        .filter(|record| record["status"] == "timeout")
        .count();
    assert!(timeout_count > 0);
    assert_eq!(
        dir.read_records("runs").len(),
        snapshot.len() + timeout_count + 4
    );
}
