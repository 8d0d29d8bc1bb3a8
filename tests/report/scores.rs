//! PAR-2, medians, time metrics, and which runs count as solved.

use toughnut_common::Random;

use super::*;

#[test]
fn par2_and_the_virtual_best_equal_their_definitions() {
    const INSTANCE_COUNT: usize = 300;
    let (solvers, statuses) = (
        ["a", "b", "c"],
        [
            "solved",
            "solved",
            "timeout",
            "memout",
            "crash",
            "unverified",
        ],
    );
    let mut random = Random::new(6, "runs");
    let mut records = Vec::new();
    let mut cost_sums: HashMap<&str, f64> = HashMap::new();
    for instance in 0..INSTANCE_COUNT {
        let mut min_cost = 200f64;
        for solver in solvers {
            let (status, seconds) = (
                statuses[random.next_below(statuses.len())],
                random.next_below(10_000) as f64 / 100.0,
            );
            records.push(build_record(
                &format!("{instance}.cnf"),
                solver,
                status,
                seconds,
            ));
            let cost = if status == "solved" { seconds } else { 200.0 };
            *cost_sums.entry(solver).or_default() += cost;
            min_cost = min_cost.min(cost);
        }
        *cost_sums.entry("virtual best").or_default() += min_cost;
    }
    let dir = TestDir::for_solvers();
    let (first_records, second_records) = records.split_at(400);
    write_records(&dir, "one", first_records);
    write_records(&dir, "two", second_records);
    dir.run("report one two ./one -o both", 0);
    let rows = parse_csv(&dir.read("both/ranking.csv"));
    let scores: Vec<f64> = rows
        .iter()
        .map(|row| row["par2_seconds"].parse().unwrap())
        .collect();
    assert!(scores.len() == 4 && scores[..3].is_sorted());
    for (row, score) in rows.iter().zip(scores) {
        assert!(
            (score - cost_sums[row["solver"].as_str()] / INSTANCE_COUNT as f64).abs() < 1e-9,
            "{row:?}"
        );
    }
}

#[test]
fn unverified_answers_count_only_on_request() {
    let dir = TestDir::for_solvers();
    write_records(
        &dir,
        "runs",
        &[build_record("x", "bare", "unverified", 4.0)],
    );
    let get_scores = |flag| {
        select_columns(
            &parse_json_lines(&dir.run(&format!("report runs --json {flag}"), 0).stdout)[..1],
            &["solved", "par2_seconds"],
        )
    };
    assert_eq!(get_scores(""), ["0 200.0"]);
    assert_eq!(get_scores("--trust-unverified"), ["1 4.0"]);
}

#[test]
fn unchecked_answers_count_with_a_warning() {
    let dir = create_results([with_fields(
        build_record("x", "s", "unverified", 4.0),
        json!({ "unchecked": true }),
    )]);
    assert_eq!(get_ranking(&dir, "runs", &["solved"]), ["1", "1"]);
    assert!(
        dir.run("report runs", 0)
            .stdout
            .contains("Checking was turned off for 1 answer")
    );
}

#[test]
fn timeouts_count_as_infinite_in_the_median() {
    let instances = [
        ("x", &[1.0, 3.0][..]),
        ("y", &[1.0, 3.0, 500.0]),
        ("z", &[1.0, 500.0]),
    ];
    let dir = create_results(instances.iter().flat_map(|(instance, times)| {
        let repeats = times.iter().zip(1..);
        repeats.map(|(&time, repeat)| {
            with_fields(build_run(instance, "s", time), json!({ "repeat": repeat }))
        })
    }));
    dir.run("report runs", 0);
    assert_eq!(
        dir.read("runs/instances.csv"),
        "instance,answer,s\nx,,2\ny,,3\nz,,timeout\n"
    );
}

#[test]
fn the_time_metric_can_change_the_ranking() {
    let with_times = |solver, wall_seconds, cpu_seconds: f64| {
        with_fields(
            build_run("x", solver, wall_seconds),
            json!({ "cpu_seconds": cpu_seconds }),
        )
    };
    let dir = create_results([
        with_times("parallel", 2.0, 8.0),
        with_times("serial", 5.0, 4.0),
    ]);
    let get_top_row =
        |arguments| get_ranking(&dir, arguments, &["solver", "par2_seconds", "time"]).remove(0);
    assert_eq!(get_top_row("runs"), "parallel 2.0 wall");
    assert_eq!(get_top_row("runs --time cpu"), "serial 4.0 cpu");

    let with_cpu_limit = |run| {
        with_fields(
            run,
            json!({ "limits": { "seconds": 100, "cpu_seconds": 6 } }),
        )
    };
    write_records(
        &dir,
        "cpu",
        &[
            with_times("parallel", 2.0, 8.0),
            with_times("serial", 5.0, 4.0),
        ]
        .map(with_cpu_limit),
    );
    assert_eq!(
        get_ranking(&dir, "cpu", &["solver", "par2_seconds"])[..2],
        ["serial 4.0", "parallel 12.0"]
    );

    write_records(&dir, "starved", &[with_times("s", 100.0, 40.0)]);
    let text = dir.run("report starved --time cpu", 0).stdout;
    assert!(
        text.contains("CPU time limit 100 s") && text.contains("as little as 40.0 s"),
        "{text}"
    );
    write_records(&dir, "bare", &[build_run("x", "s", 1.0)]);
    dir.assert_rejects("report bare --time cpu", "s on x has no CPU time");
}

#[test]
fn the_axes_of_a_cactus_plot_fit_the_solved_runs() {
    let times = (0..90).map(|index| {
        if index < 3 {
            0.1 + 0.1 * f64::from(index)
        } else {
            500.0
        }
    });
    let dir = create_results(
        times
            .enumerate()
            .map(|(index, time)| build_run(&index.to_string(), "s", time)),
    );
    dir.run("report runs", 0);
    for plot in ["cactus", "cdf"] {
        let svg = dir.read(&format!("runs/{plot}.svg"));
        let ticks = svg
            .split(['<', '>'])
            .filter_map(|text| text.trim().parse::<f64>().ok());
        assert_eq!(ticks.reduce(f64::max), Some(3.0), "{plot}");
    }
}
