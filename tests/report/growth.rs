//! The selection of growth series and of fitted models.

use super::*;

/// Returns each row of `growth.csv` as its family, keys, variable, growth model and rate (to two
/// decimal places).
fn read_models(dir: &TestDir) -> Vec<String> {
    dir.run("report runs", 0);
    let format_row = |row: &HashMap<String, String>| {
        let fields = ["family", "keys", "n", "law"].map(|name| row[name].as_str());
        format!(
            "{} {:.2}",
            fields.join(" "),
            row["rate"].parse::<f64>().unwrap()
        )
    };
    parse_csv(&dir.read("runs/growth.csv"))
        .iter()
        .map(format_row)
        .collect()
}

fn create_board_results(times: impl IntoIterator<Item = (u32, f64)>) -> TestDir {
    let to_run = |(side, time)| build_run(&format!("mchess:{side},shuffle={side}"), "s", time);
    create_results(times.into_iter().map(to_run))
}

#[test]
fn timeouts_are_drawn_as_such_and_not_fitted() {
    let dir = TestDir::for_solvers();
    let to_record = |side: i32| match 0.25 * 2f64.powi(side) {
        seconds @ ..100.0 => build_record(&format!("mchess:{side}"), "s", "solved", seconds),
        _ => build_record(&format!("mchess:{side}"), "s", "timeout", 100.0),
    };
    write_records(&dir, "runs", &[2, 4, 6, 8, 10, 12].map(to_record));
    dir.run("report runs", 0);
    let fit = &parse_csv(&dir.read("runs/growth.csv"))[0];
    assert_eq!(
        (fit["law"].as_str(), fit["sizes"].as_str()),
        ("exponential", "4")
    );
    assert!((fit["rate"].parse::<f64>().unwrap() - 2.0).abs() < 1e-9);
    let plot = dir.read("runs/growth-mchess-time.svg");
    assert!(
        plot.contains("n = 10: time-out")
            && plot.contains("n = 12: time-out")
            && plot.contains("2.00^n")
    );
}

#[test]
fn process_startup_time_is_not_fitted() {
    let times = [1, 2, 20, 40, 80, 160].map(|n| (n, (1e-4 * f64::from(n * n)).max(0.005)));
    assert_eq!(
        read_models(&create_board_results(times)),
        ["mchess shuffled side power 2.00"]
    );
}

#[test]
fn few_sizes_get_a_plot_but_no_model() {
    let dir = create_board_results([(6, 0.009), (8, 0.015), (10, 0.24), (12, 2.5), (14, 500.0)]);
    assert_eq!(read_models(&dir), [""; 0]);
    assert!(
        !dir.read("runs/growth-mchess-shuffled-time.svg")
            .contains('^')
    );
}

#[test]
fn a_timeout_rejects_a_model_that_predicts_a_short_run() {
    let quadratic_times = [2, 4, 8, 16].map(|n| (n, f64::from(n * n) / 100.0));
    assert_eq!(read_models(&create_board_results(quadratic_times)).len(), 1);
    assert_eq!(
        read_models(&create_board_results(
            quadratic_times.into_iter().chain([(20, 500.0)])
        )),
        [""; 0]
    );
}

#[test]
fn boxes_are_not_pooled_with_flat_boards() {
    let create_runs = |n: i32| {
        [
            build_run(
                &format!("tile:{n}x{n},piece=I2"),
                "s",
                f64::from(n).powi(2) / 100.0,
            ),
            build_run(
                &format!("tile:{n}x{n}x{n},piece=I2"),
                "s",
                2f64.powi(n) / 100.0,
            ),
        ]
    };
    let dir = create_results((2..=10).flat_map(create_runs));
    assert_eq!(
        read_models(&dir),
        [
            "tile piece=I2 side power 2.00",
            "tile piece=I2 side exponential 2.00"
        ]
    );
    assert!(list_plots(&dir).contains(&"growth-tile-boxes-piece-i2-time.svg".to_owned()));
}

#[test]
fn a_size_dependent_bound_does_not_split_the_series() {
    let create_bounded_run = |n: i32, slack: i32, base: f64| {
        build_run(
            &format!("coins:{n}x{n},at-most={}", n * n / 2 + slack),
            "s",
            base.powi(n) / 100.0,
        )
    };
    let dir = create_results((3..=8).map(|n| create_bounded_run(n, 0, 3.0)));
    assert_eq!(
        read_models(&dir),
        ["coins at-most by size side exponential 3.00"]
    );
    let dir = create_results(
        (3..=8).flat_map(|n| [create_bounded_run(n, 0, 3.0), create_bounded_run(n, 1, 2.0)]),
    );
    let expected = [
        "coins at-most by size (1 of 2) side exponential 3.00",
        "coins at-most by size (2 of 2) side exponential 2.00",
    ];
    assert_eq!(read_models(&dir), expected);
}

#[test]
fn a_range_of_bounds_on_one_board_is_plotted_against_the_bound() {
    let dir = create_results(
        (0..6).map(|bound| build_run(&format!("coins:8x8,at-most={bound}"), "s", 1.0)),
    );
    assert_eq!(read_models(&dir), [""; 0]);
    assert!(
        dir.read("runs/growth-coins-by-at-most-8x8-time.svg")
            .contains("at-most = 5")
    );
}

#[test]
fn legends_name_the_values_of_keys() {
    let specs = [
        "mchess:4",
        "mchess:6",
        "mchess:4,amo=bitwise",
        "mchess:6,amo=bitwise",
    ];
    let dir = create_results(specs.map(|spec| build_run(spec, "s", 1.0)));
    dir.run("report runs", 0);
    let plot = dir.read("runs/growth-mchess-s-time.svg");
    assert!(plot.contains("amo=pairwise") && plot.contains("amo=bitwise"));
}
