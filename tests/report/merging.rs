//! Tests of merging result directories and reruns, and of solver and instance identity.

use super::*;

const SCORE_FIELDS: &[&str] = &["solver", "solved", "par2_seconds", "limit_seconds"];
/// Each run's instance, solver and runtime in seconds.
const RUNTIMES: [(&str, &str, f64); 6] = [
    ("x", "a", 1.0),
    ("y", "a", 30.0),
    ("z", "a", 500.0),
    ("x", "b", 2.0),
    ("y", "b", 4.0),
    ("z", "b", 60.0),
];

fn create_runs(limit: f64, predicate: impl Fn(&str, f64) -> bool) -> Vec<Value> {
    let runs = RUNTIMES.iter().filter(|run| predicate(run.0, run.2));
    runs.map(|&(instance, solver, seconds)| build_limited_run(limit, instance, solver, seconds))
        .collect()
}

#[test]
fn rerunning_the_timeouts_scores_as_one_campaign_at_the_higher_limit() {
    let first_runs = create_runs(10.0, |_, _| true);
    let reruns = create_runs(100.0, |_, seconds| seconds > 10.0);
    let dir = create_results([&first_runs[..], &reruns].concat());
    write_records(&dir, "first", &first_runs);
    write_records(&dir, "reruns", &reruns);
    write_records(
        &dir,
        "whole-instances",
        &create_runs(100.0, |instance, _| instance != "x"),
    );
    // PAR-2 sums: b is 2 + 4 + 60, a is 1 + 30 + 200, and the virtual best is 1 + 4 + 60.
    let virtual_best_row = format!("virtual best 3 {} 100.0", 65.0 / 3.0);
    for directories in [
        "runs",
        "first reruns",
        "reruns first",
        "first whole-instances",
    ] {
        assert_eq!(
            get_ranking(&dir, directories, SCORE_FIELDS),
            ["b 3 22.0 100.0", "a 2 77.0 100.0", &virtual_best_row],
            "{directories}"
        );
        assert!(
            !dir.run(&format!("report {directories}"), 0)
                .stdout
                .contains("issing")
        );
    }
}

#[test]
fn a_timeout_that_is_not_rerun_caps_the_scoring_limit() {
    let dir = create_results(create_runs(10.0, |_, _| true));
    write_records(
        &dir,
        "some",
        &create_runs(100.0, |instance, _| instance == "y"),
    );
    assert_eq!(
        get_ranking(&dir, "runs some", SCORE_FIELDS),
        get_ranking(&dir, "runs", SCORE_FIELDS)
    );
    let text = dir.run("report runs some", 0).stdout;
    assert!(
        text.contains("scored at 10 s. To score at 100 s, rerun 2 time-outs"),
        "{text}"
    );
}

#[test]
fn a_raised_limit_counts_even_if_nothing_had_to_be_rerun() {
    let dir = create_results([build_record("x", "s", "crash", 1.0)]);
    dir.write("runs/campaign.json", r#"{ "limits": { "seconds": 300 } }"#);
    assert_eq!(
        get_ranking(&dir, "runs", SCORE_FIELDS)[0],
        "s 0 600.0 300.0"
    );
}

#[test]
fn a_copy_counts_once_and_reruns_are_repeats_only_if_every_run_has_them() {
    let dir = create_results(create_runs(100.0, |_, _| true));
    let with_later_start = |runs: Vec<Value>| {
        Vec::from_iter(
            runs.into_iter()
                .map(|run| with_fields(run, json!({ "started": 9 }))),
        )
    };
    write_records(&dir, "copy", &create_runs(100.0, |_, _| true));
    write_records(
        &dir,
        "again",
        &with_later_start(create_runs(100.0, |_, _| true)),
    );
    write_records(
        &dir,
        "part",
        &with_later_start(create_runs(100.0, |_, seconds| seconds < 2.0)),
    );
    assert_eq!(
        get_ranking(&dir, "runs copy", SCORE_FIELDS),
        get_ranking(&dir, "runs", SCORE_FIELDS)
    );
    assert_eq!(
        get_ranking(&dir, "runs again", SCORE_FIELDS)[0],
        "b 6 22.0 100.0"
    );
    assert_eq!(
        get_ranking(&dir, "runs part", SCORE_FIELDS),
        get_ranking(&dir, "runs", SCORE_FIELDS)
    );

    write_records(&dir, "wrong", &[build_record("x", "b", "wrong", 1.0)]);
    let lines = parse_json_lines(&dir.run("report runs wrong --json", 1).stdout);
    assert!(select_columns(&lines, &["solver", "wrong"]).contains(&"b 1".to_owned()));
}

#[test]
fn two_versions_of_a_solver_are_ranked_separately() {
    let dir = TestDir::for_solvers();
    for (directory, version) in [("old", "1"), ("new", "2")] {
        let mut run = build_record("x", "mine", "solved", 1.0);
        run["solver_version"] = version.into();
        write_records(&dir, directory, &[run]);
    }
    let ranking = parse_json_lines(&dir.run("report old new --json", 0).stdout);
    assert_eq!(
        select_columns(&ranking, &["solver"]),
        ["mine", "mine (new)", "virtual best"]
    );
}

#[test]
fn two_builds_with_one_version_are_ranked_separately() {
    let with_checksum = |instance, checksum: Option<&str>| {
        with_fields(
            build_run(instance, "kissat", 1.0),
            json!({ "solver_version": "4", "solver_checksum": checksum }),
        )
    };
    let dir = create_results([
        with_checksum("x", Some("0123456789")),
        with_checksum("x", Some("abcdef0123")),
    ]);
    assert_eq!(
        get_ranking(&dir, "runs", &["solver"]),
        ["kissat", "kissat (abcdef01)", "virtual best"]
    );
    write_records(&dir, "old", &[with_checksum("x", Some("01"))]);
    write_records(&dir, "new", &[with_checksum("x", Some("02"))]);
    assert_eq!(
        get_ranking(&dir, "old new", &["solver"]),
        ["kissat", "kissat (new)", "virtual best"]
    );
    // Simulates a first-release directory without solver checksums, resumed by a later release.
    write_records(
        &dir,
        "grown",
        &[with_checksum("x", None), with_checksum("y", Some("01"))],
    );
    assert_eq!(
        get_ranking(&dir, "grown", &["solver", "solved"]),
        ["kissat 2", "virtual best 2"]
    );
}

#[test]
fn instances_are_identified_by_hash() {
    let with_hash = |instance, solver, hash: &str| {
        with_fields(
            build_run(instance, solver, 1.0),
            json!({ "gbd_hash": hash }),
        )
    };
    let dir = create_results([
        with_hash("one/f.cnf", "a", "1"),
        with_hash("/two/f.cnf", "a", "1"),
        with_hash("/two/f.cnf", "b", "1"),
        with_hash("mchess:2", "a", "2"),
        with_hash("mchess:2,amo=bitwise", "a", "2"),
        with_hash("bare.cnf", "b", "2"),
        with_hash("domino:file=board.txt", "a", "3"),
        with_hash("domino:file=/boards/board.txt", "b", "3"),
    ]);
    write_records(&dir, "edited", &[with_hash("one/f.cnf", "a", "4")]);
    let text = dir.run("report runs edited", 0).stdout;
    assert!(
        text.contains("/two/f.cnf is counted as one/f.cnf"),
        "{text}"
    );
    let expected = [
        "instance,answer,a,b",
        "domino:file=board.txt,,1,1",
        "mchess:2,,1,1",
        "\"mchess:2,amo=bitwise\",,1,",
        "one/f.cnf,,1,1",
        "one/f.cnf (edited),,1,",
    ];
    assert_eq!(
        Vec::from_iter(dir.read("runs/instances.csv").lines()),
        expected
    );
}

#[test]
fn a_stopped_campaign_is_ranked_on_what_all_have_run() {
    let dir = create_results([
        build_run("x", "a", 1.0),
        build_run("x", "b", 2.0),
        build_run("y", "b", 4.0),
    ]);
    let to_objects =
        |names: &[&str]| Value::from_iter(names.iter().map(|name| json!({ "name": name })));
    let plan = json!({ "repeats": 1, "solvers": to_objects(&["a", "b", "c"]), "instances": to_objects(&["x", "y", "z"]) });
    dir.write("runs/campaign.json", plan.to_string());
    for arguments in ["runs", "runs --by family"] {
        assert_eq!(
            get_ranking(&dir, arguments, &["solver", "par2_seconds", "missing"]),
            ["a 1.0 2", "b 2.0 1", "c null 3", "virtual best 1.0 0"]
        );
    }
    let text = dir.run("report runs", 0).stdout;
    assert!(
        text.contains("6 runs are missing") && text.contains("1 of 3 instances"),
        "{text}"
    );
}

#[test]
fn campaigns_with_other_seeds_share_their_instances() {
    let dir = create_results([
        build_run("x", "a", 1.0),
        with_fields(build_run("x", "b", 2.0), json!({ "seed": 5 })),
    ]);
    assert_eq!(
        get_ranking(&dir, "runs", &["par2_seconds", "missing"])[..2],
        ["1.0 0", "2.0 0"]
    );
    write_records(
        &dir,
        "apart",
        &[
            build_run("x", "a", 1.0),
            build_record("y", "b", "crash", 1.0),
        ],
    );
    assert_eq!(
        get_ranking(&dir, "apart", &["par2_seconds", "crash"])[..2],
        ["null 0", "null 1"]
    );
}

#[test]
fn in_format_1_a_second_line_is_a_second_run() {
    let dir = create_results(
        [1.0, 3.0].map(|time| with_fields(build_run("x", "s", time), json!({ "format": 1 }))),
    );
    assert_eq!(get_ranking(&dir, "runs", SCORE_FIELDS)[0], "s 2 2.0 100.0");
}
