//! Tests of `report --by` and the corresponding columns of `runs.csv`.

use super::*;

const GROUP_FIELDS: &[&str] = &["group", "solver", "par2_seconds"];

#[test]
fn each_value_gets_a_ranking_and_a_default_gets_its_name() {
    let with_answer = |instance, time, answer: &str| {
        with_fields(build_run(instance, "s", time), json!({ "answer": answer }))
    };
    let dir = create_results([
        with_answer("mchess:4", 1.0, "unsat"),
        with_answer("mchess:4,amo=sequential", 2.0, "unsat"),
        with_answer("tour:4x4", 4.0, "sat"),
        build_run("other.cnf", "s", 500.0),
    ]);
    let rank_by_key = |key| {
        Vec::from_iter(
            get_ranking(&dir, &format!("runs --by {key}"), GROUP_FIELDS)
                .into_iter()
                .step_by(2),
        )
    };
    assert_eq!(
        rank_by_key("AMO"),
        ["none s 200.0", "pairwise s 1.0", "sequential s 3.0"]
    );
    assert_eq!(
        rank_by_key("family"),
        ["mchess s 1.5", "none s 200.0", "tour s 4.0"]
    );
    assert_eq!(
        rank_by_key("answer"),
        ["sat s 4.0", "unknown s 200.0", "unsat s 1.5"]
    );
    dir.assert_rejects("report runs --by ammo", "did you mean `amo`?");
}

#[test]
fn values_are_compared_as_solvers_would_be_on_the_problems_that_all_have() {
    let get_times = |size: u32| {
        [("pairwise", 1.0), ("bitwise", 0.5), ("mixed", 9.0)]
            .map(|(amo, factor)| (amo, factor * f64::from(size + size % 3)))
    };
    let format_spec = |size, amo| match amo {
        "pairwise" => format!("mchess:{size}"),
        "mixed" => format!("mchess:{size},amo=mixed,seed=1"),
        _ => format!("mchess:{size},amo={amo}"),
    };
    let encoding_runs = (4..14).flat_map(|size| {
        get_times(size).map(|(amo, time)| build_run(&format_spec(size, amo), "s", time))
    });
    let incomplete_runs = [
        build_run("mchess:20", "s", 1.0),
        build_run("mchess:20,amo=bitwise", "s", 90.0),
    ];
    let dir = create_results(encoding_runs.chain(incomplete_runs));
    let solver_runs = (4..14).flat_map(|size| {
        get_times(size).map(|(amo, time)| build_run(&format_spec(size, "pairwise"), amo, time))
    });
    write_records(&dir, "solvers", &Vec::from_iter(solver_runs));

    let text = dir
        .run("report runs --by amo --baseline amo=pairwise", 0)
        .stdout;
    assert!(
        text.contains("on the same 10 problems, 10 runs each; 1 more"),
        "{text}"
    );
    dir.run("report solvers --baseline pairwise", 0);
    let [key_rows, solver_rows] = ["runs", "solvers"]
        .map(|directory| parse_csv(&dir.read(&format!("{directory}/comparison.csv"))));
    assert_eq!(key_rows.len(), 2);
    for (key_row, solver_row) in key_rows.iter().zip(&solver_rows) {
        assert_eq!(key_row["group"], solver_row["solver"]);
        for column in [
            "instances",
            "lost",
            "speedup",
            "speedup_low",
            "holm_p_value",
            "verdict",
        ] {
            assert_eq!(key_row[column], solver_row[column]);
        }
    }
    for file in [
        "cactus-amo-under-s.svg",
        "scatter-amo-under-s-bitwise-pairwise.svg",
        "speedups.svg",
    ] {
        assert!(
            dir.read(&format!("runs/{file}")).contains("bitwise"),
            "{file}"
        );
    }
}

#[test]
fn a_solver_baseline_is_compared_within_each_group() {
    let times = [("mchess:4", 4.0, 1.0), ("coins:4x4", 1.0, 4.0)];
    let dir =
        create_results(times.iter().flat_map(|&(instance, a, b)| {
            [build_run(instance, "a", a), build_run(instance, "b", b)]
        }));
    let lines = get_ranking(
        &dir,
        "runs --by family --baseline a",
        &["group", "solver", "speedup"],
    );
    assert_eq!([&lines[1], &lines[3]], ["coins b 0.25", "mchess b 4.0"]);
}

#[test]
fn xor_constraints_that_never_reached_a_solver_are_not_called_native() {
    let solvers = [
        (
            "old-preset",
            json!({ "format": 1, "command": "cryptominisat5 {cnf}" }),
        ),
        (
            "old-builtin",
            json!({ "format": 1, "command": "toughnut worker solve cadical {xcnf}" }),
        ),
        (
            "old-command",
            json!({ "format": 1, "command": "cryptominisat5 {xcnf}" }),
        ),
        ("clauses", json!({ "formula_form": "cnf" })),
        ("rows", json!({ "formula_form": "xcnf" })),
    ];
    let dir = create_results(solvers.iter().flat_map(|(solver, fields)| {
        ["coins:4x4", "coins:4x4,xor=native"]
            .map(|instance| with_fields(build_run(instance, solver, 1.0), fields.clone()))
    }));
    let text = dir.run("report runs --by xor --baseline direct", 0).stdout;
    assert!(
        text.contains("constraints did not reach clauses, old-builtin, old-preset:"),
        "{text}"
    );
    for (solver, _) in solvers {
        let section = text.split(&format!("xor under {solver},")).nth(1).unwrap();
        let table = section.split("virtual best").next().unwrap();
        assert_eq!(
            table.contains("native (expanded)"),
            !["old-command", "rows"].contains(&solver),
            "{text}"
        );
    }
}

#[test]
fn runs_csv_has_a_column_for_each_key_and_statistic() {
    let fields = json!({
        "seed": 7, "answer": "unsat", "warning": "its clauses differ",
        "statistics": { "conflicts": 12, "drift": -0.5, "status": "fine" },
    });
    let dir = create_results([
        with_fields(build_run("mchess:4,amo=mixed,seed=3", "a", 1.0), fields),
        build_run("mchess:4,amo=mixed,seed=3", "b", 500.0),
        build_run("mchess:6", "a", 1.0),
    ]);
    assert!(
        dir.run("report runs", 0)
            .stdout
            .contains("seed=3: its clauses differ")
    );
    let names = [
        "family",
        "size",
        "amo",
        "seed",
        "spec_seed",
        "instance_answer",
        "conflicts",
        "drift",
        "stat_status",
    ];
    let rows = parse_csv(&dir.read("runs/runs.csv"));
    let rows = rows
        .iter()
        .map(|row| names.map(|name| row[name].as_str()).join(","));
    let expected = [
        "mchess,4,mixed,7,3,unsat,12,-0.5,fine",
        "mchess,4,mixed,,3,unsat,,,",
        "mchess,6,pairwise,,,,,,",
    ];
    assert_eq!(Vec::from_iter(rows), expected);
}
