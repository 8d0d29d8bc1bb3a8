//! Tests of `report --baseline`.
//!
//! The expected values come from SciPy 1.10, where `d` holds the logarithms of the runtime ratios:
//! `gmean` of the ratios, `exp` of `ttest_1samp(d, 0).confidence_interval()`, and `wilcoxon(d)`.
//! SciPy's exact `wilcoxon` does not support ties, so tied samples use `permutation_test`.

use super::*;

const STATISTICS: [&str; 5] = [
    "speedup",
    "speedup_low",
    "speedup_high",
    "statistic",
    "p_value",
];
/// Baseline runtimes in seconds; the value 100 denotes a timeout.
const BASELINE_TIMES: [f64; 12] = [
    1.2, 3.4, 0.8, 15.0, 42.0, 7.7, 100.0, 100.0, 2.5, 60.0, 0.31, 9.0,
];
const FASTER_TIMES: [f64; 12] = [
    0.7, 1.1, 0.9, 6.1, 20.0, 8.9, 35.0, 100.0, 0.6, 100.0, 0.11, 2.0,
];
const TIED_TIMES: [f64; 12] = [
    2.4, 6.8, 0.4, 15.0, 84.0, 100.0, 100.0, 100.0, 10.0, 100.0, 0.62, 36.0,
];

fn run_comparison(solvers: &[(&str, &[f64])]) -> (TestDir, Vec<HashMap<String, String>>) {
    let dir = create_results(solvers.iter().flat_map(|(solver, times)| {
        let times = times.iter().enumerate();
        times.map(|(index, &time)| build_run(&format!("{index}.cnf"), solver, time))
    }));
    dir.run("report runs --baseline base", 0);
    let rows = parse_csv(&dir.read("runs/comparison.csv"));
    (dir, rows)
}

fn assert_statistics(row: &HashMap<String, String>, expected: [f64; 5]) {
    for (name, expected) in STATISTICS.into_iter().zip(expected) {
        let actual: f64 = row[name].parse().unwrap();
        assert!(
            (actual / expected - 1.0).abs() < 1e-8 || actual == expected,
            "{name} is not {expected}: {row:?}"
        );
    }
}

#[test]
fn a_small_sample_with_timeouts_matches_scipy() {
    let (_, rows) = run_comparison(&[("base", &BASELINE_TIMES), ("better", &FASTER_TIMES)]);
    assert_statistics(
        &rows[0],
        [
            1.9869897270987962,
            1.265589723894516,
            3.119595632814427,
            6.0,
            0.013671875,
        ],
    );
    let count_columns = [
        "instances",
        "faster",
        "slower",
        "gained",
        "lost",
        "unsolved_by_both",
        "verdict",
    ];
    assert_eq!(
        count_columns.map(|name| &rows[0][name]),
        ["11", "8", "3", "1", "1", "1", "faster"]
    );
}

#[test]
fn ties_and_zeros_match_scipy() {
    let (_, rows) = run_comparison(&[("base", &BASELINE_TIMES), ("tied", &TIED_TIMES)]);
    assert_statistics(
        &rows[0],
        [
            0.452629859595893,
            0.2430806078557233,
            0.8428224349323559,
            4.0,
            0.02734375,
        ],
    );
    assert_eq!(rows[0]["verdict"], "slower");
}

#[test]
fn a_large_sample_matches_scipy() {
    let base_times = Vec::from_iter((0..200).map(|index| f64::from(1 + index % 7)));
    let other_times = Vec::from_iter((0..200).map(|index| f64::from(1 + index * index % 9)));
    let (_, rows) = run_comparison(&[("base", &base_times), ("other", &other_times)]);
    assert_statistics(
        &rows[0],
        [
            1.2736684298978747,
            1.1009175259364712,
            1.4735266094874835,
            5567.5,
            0.0010256212454758677,
        ],
    );
}

#[test]
fn two_instances_match_scipy_and_are_inconclusive() {
    let (_, rows) = run_comparison(&[("base", &[2.0, 9.0]), ("other", &[1.0, 3.0])]);
    assert_statistics(
        &rows[0],
        [
            2.449489742783178,
            0.18635876780975835,
            32.19596303687204,
            0.0,
            0.5,
        ],
    );
    assert_eq!(rows[0]["verdict"], "too few instances");
}

#[test]
fn six_problems_can_decide_one_comparison_but_not_two() {
    // Six equal signs give p = 2 / 2^6 < 0.05; Holm's correction for two comparisons doubles p.
    let solvers: [(&str, &[f64]); 3] = [
        ("base", &[1.0; 6]),
        ("slow", &[2.0, 3.0, 4.0, 5.0, 6.0, 7.0]),
        ("slower", &[3.0, 4.0, 5.0, 6.0, 7.0, 8.0]),
    ];
    assert_eq!(run_comparison(&solvers[..2]).1[0]["verdict"], "slower");
    assert_eq!(
        run_comparison(&solvers).1[0]["verdict"],
        "too few instances"
    );
}

#[test]
fn several_comparisons_are_adjusted_by_holms_rule() {
    let (_, rows) = run_comparison(&[
        ("base", &BASELINE_TIMES),
        ("better", &FASTER_TIMES),
        ("same", &BASELINE_TIMES),
        ("tied", &TIED_TIMES),
    ]);
    // Holm's correction multiplies the three p-values, in ascending order, by 3, 2 and 1.
    let holm_values = rows.iter().map(|row| {
        format!(
            "{} {} {}",
            row["solver"], row["holm_p_value"], row["verdict"]
        )
    });
    assert_eq!(
        Vec::from_iter(holm_values),
        [
            "better 0.041015625 faster",
            "same 1 not significant",
            "tied 0.0546875 not significant"
        ]
    );
}

#[test]
fn seeds_of_one_instance_are_not_independent_evidence() {
    let create_runs = |seed| {
        [("base", 2.0), ("other", 1.0)].map(|(solver, time)| {
            with_fields(build_run("x", solver, time), json!({ "seed": seed }))
        })
    };
    let dir = create_results((0..30).flat_map(create_runs));
    assert_eq!(
        get_ranking(
            &dir,
            "runs --baseline base",
            &["speedup", "speedup_low", "p_value"]
        )[0],
        "2.0 null 1.0"
    );
}

#[test]
fn regressions_are_listed_worst_first() {
    let base_times = [1.0, 1.0, 1.0, 0.01, 70.0, 100.0];
    let (dir, _) = run_comparison(&[
        ("base", &base_times),
        ("new", &[1.9, 2.0, 8.0, 0.05, 100.0, 100.0]),
    ]);
    let rows = parse_csv(&dir.read("runs/regressions.csv"));
    let rows = rows
        .iter()
        .map(|row| format!("{} {}", row["instance"], row["seconds"]));
    assert_eq!(
        Vec::from_iter(rows),
        ["4.cnf timeout", "2.cnf 8", "1.cnf 2"]
    );
}

#[test]
fn a_baseline_that_cannot_be_used_is_explained() {
    let dir = create_results([build_run("x", "cadical", 1.0)]);
    dir.assert_rejects("report runs --baseline cadicl", "did you mean `cadical`?");
    dir.assert_rejects("report runs --baseline cadical", "it is the only solver");
}

#[test]
fn encodings_and_shuffles_of_one_problem_are_pooled() {
    let count_problems = |format_spec: fn(u32) -> String| {
        let dir = create_results((1..=9).flat_map(|n| {
            [
                build_run(&format_spec(n), "base", 2.0),
                build_run(&format_spec(n), "other", 1.0),
            ]
        }));
        get_ranking(&dir, "runs --baseline base", &["problems", "p_value"]).remove(0)
    };
    assert_eq!(
        count_problems(|n| format!("coins:22,cut={n},shuffle={n}")),
        "1 1.0"
    );
    assert_eq!(
        count_problems(|n| format!("mchess:8,amo=mixed,seed={n}")),
        "1 1.0"
    );
    // Here the seed selects the problem. Nine equal signs have probability 2 / 512.
    assert_eq!(
        count_problems(|n| format!("domino:8x8,holes=2,seed={n}")),
        "9 0.00390625"
    );
    assert_eq!(
        count_problems(|n| format!("tseitin:8,seed={n}")),
        "9 0.00390625"
    );

    let create_runs = |n| {
        [
            build_run(&format!("coins:22,at-most=9,shuffle={n}"), "s", 2.0),
            build_run(
                &format!("coins:22,at-most=9,card=adder,shuffle={n}"),
                "s",
                1.0,
            ),
        ]
    };
    let dir = create_results((1..=9).flat_map(create_runs));
    assert_eq!(
        get_ranking(
            &dir,
            "runs --by card --baseline totalizer",
            &["speedup", "p_value"]
        )[0],
        "2.0 1.0"
    );
}

#[test]
fn fail_on_sets_the_exit_status_for_the_listed_conditions() {
    let dir = create_results([build_run("x", "old", 1.0), build_run("x", "new", 3.0)]);
    write_records(&dir, "crashes", &[build_record("x", "s", "crash", 1.0)]);
    write_records(&dir, "bare", &[build_record("x", "s", "unverified", 1.0)]);
    assert!(
        dir.run("report runs --fail-on crash,unverified", 0)
            .stdout
            .contains("0 runs crashed")
    );
    assert!(
        dir.run("report crashes --fail-on unverified", 0)
            .stdout
            .contains("1 run crashed")
    );
    dir.run("report crashes --fail-on crash", 1);
    dir.run("report bare --fail-on crash,unverified", 1);
    dir.run("report runs --fail-on regression --baseline old", 1);
    dir.run("report runs --fail-on regression --baseline new", 0);
    dir.assert_rejects("report runs --fail-on crash,regression", "--baseline");
}
