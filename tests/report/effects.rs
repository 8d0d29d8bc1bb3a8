//! Tests of reports with multiple grouping keys, non-time scores and seeds.

use super::*;

/// Creates 2x2 factorial results with speed-ups 4 (adder), 2 (chain) and 8 * `interaction` (both).
fn create_factorial_results(interaction: f64) -> TestDir {
    let keys = [
        ("", 1.0),
        (",card=adder", 4.0),
        (",xor=chain", 2.0),
        (",card=adder,xor=chain", 8.0 * interaction),
    ];
    create_results((10..20).flat_map(|size| {
        keys.map(|(keys, speedup)| {
            build_run(
                &format!("coins:{size},at-most=9{keys}"),
                "s",
                f64::from(size) / speedup,
            )
        })
    }))
}

fn read_effects(dir: &TestDir) -> Vec<String> {
    dir.run("report runs --by card,xor", 0);
    let format_row = |row: &HashMap<String, String>| {
        let [speedup, variance_share] =
            ["speedup", "share"].map(|name| row[name].parse::<f64>().unwrap());
        format!(
            "{} {speedup:.3} {variance_share:.3} {}",
            row["values"], row["verdict"]
        )
    };
    parse_csv(&dir.read("runs/effects.csv"))
        .iter()
        .map(format_row)
        .collect()
}

#[test]
fn synthetic_effects_and_interactions_are_recovered() {
    // Effects are relative to the geometric mean, so each is the square root of the speed-up.
    let additive_effects = read_effects(&create_factorial_results(1.0));
    assert_eq!(
        additive_effects[..5],
        [
            "adder 2.000 0.800 faster",
            "totalizer 0.500 0.800 slower",
            "chain 1.414 0.200 faster",
            "direct 0.707 0.200 slower",
            "adder,chain 1.000 0.000 not significant"
        ]
    );
    // A factor of 16 in one of four cells adds a factor of 2 to each of the three terms.
    let interaction_effects = read_effects(&create_factorial_results(16.0));
    assert_eq!(
        [&interaction_effects[0], &interaction_effects[4]],
        ["adder 4.000 0.552 faster", "adder,chain 2.000 0.138 faster"]
    );
}

#[test]
fn a_combination_is_a_group_and_may_be_the_baseline() {
    let dir = create_factorial_results(1.0);
    let get_first_row = |baseline| {
        get_ranking(
            &dir,
            &format!("runs --by card,xor --baseline {baseline}"),
            &["group", "baseline"],
        )
        .remove(0)
    };
    assert_eq!(
        get_first_row("totalizer"),
        "card=adder,xor=chain card=totalizer,xor=direct"
    );
    assert_eq!(
        get_first_row("xor=direct,adder"),
        "card=adder,xor=chain card=adder,xor=direct"
    );
    dir.assert_rejects("report runs --by card,xro", "`xro`");

    write_records(
        &dir,
        "gap",
        &["", ",card=adder,xor=chain"]
            .map(|keys| build_run(&format!("coins:9,at-most=9{keys}"), "s", 1.0)),
    );
    assert!(
        dir.run("report gap --by card,xor", 0)
            .stdout
            .contains("2 of the 4 combinations")
    );
}

#[test]
fn any_statistic_can_be_the_score() {
    let with_conflicts = |instance, solver, time, conflict_count: u32| {
        with_fields(
            build_run(instance, solver, time),
            json!({ "statistics": { "conflicts": conflict_count } }),
        )
    };
    let dir = create_results([
        with_conflicts("x", "quick", 1.0, 800),
        with_conflicts("x", "frugal", 9.0, 200),
        build_run("x", "mute", 0.1),
        // The conflict count of a timed-out run is not scored.
        with_conflicts("y", "quick", 500.0, 1),
        with_conflicts("y", "frugal", 9.0, 5000),
        build_run("y", "mute", 0.1),
    ]);
    assert_eq!(
        get_ranking(
            &dir,
            "runs --score conflicts --baseline quick",
            &["solver", "score", "speedup"]
        ),
        [
            "frugal 200.0 4.0",
            "quick 800.0 null",
            "mute null null",
            "virtual best 200.0 null"
        ]
    );
    dir.assert_rejects("report runs --score conflict", "did you mean `conflicts`?");

    let with_clauses = |spec, clause_count: u32| {
        with_fields(
            build_run(spec, "s", 500.0),
            json!({ "clauses": clause_count }),
        )
    };
    write_records(
        &dir,
        "sizes",
        &[
            with_clauses("mchess:9", 30),
            with_clauses("mchess:9,amo=ladder", 60),
        ],
    );
    assert_eq!(
        get_ranking(
            &dir,
            "sizes --by amo --score clauses --baseline pairwise",
            &["group", "score", "speedup"]
        )[0],
        "ladder 60.0 0.5"
    );
}

#[test]
fn ineffective_seeds_produce_a_warning() {
    let with_seed = |solver, seed: u32, conflict_count: u32| {
        with_fields(
            build_run("x", solver, 1.0),
            json!({ "seed": seed, "statistics": { "conflicts": conflict_count } }),
        )
    };
    let dir = create_results([
        with_seed("deaf", 1, 7),
        with_seed("deaf", 2, 7),
        with_seed("live", 1, 7),
        with_seed("live", 2, 8),
    ]);
    let text = dir.run("report runs", 0).stdout;
    assert!(
        text.contains("had no effect for deaf") && !text.contains("no effect for live"),
        "{text}"
    );
}
