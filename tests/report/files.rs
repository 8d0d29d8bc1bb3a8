//! The files that a report reads and writes.

use std::process::Command;

use toughnut_common::Random;

use super::*;

const STORED_RESULTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/results");

#[test]
fn names_are_escaped_in_every_file() {
    let names = [
        "</script><img src=x onerror=alert(1)>",
        "=SUM(A1),\"q\"",
        "[a]_b\\input{c} 5% & $x$",
        "../../up\u{1b}[2J\n\0",
    ];
    let dir = TestDir::for_solvers();
    let pairs = names
        .iter()
        .flat_map(|solver| [names[0], "mchess:2", "mchess:4"].map(|instance| (instance, solver)));
    write_records(
        &dir,
        "runs",
        &Vec::from_iter(
            pairs.map(|(instance, solver)| build_record(instance, solver, "solved", 1.0)),
        ),
    );
    let initial_files = dir.list_files("");
    assert!(!dir.run("report runs", 0).stdout.contains(['\u{1b}', '\0']));
    assert_eq!(dir.list_files(""), initial_files);
    for file in dir
        .list_files("runs")
        .iter()
        .filter(|file| file.ends_with(".svg") || file.ends_with(".html"))
    {
        let text = dir.read(&format!("runs/{file}"));
        assert!(
            !text.contains("<img") && !text.contains(['\u{1b}', '\0']),
            "{file}"
        );
    }
    assert!(
        parse_csv(&dir.read("runs/ranking.csv"))
            .iter()
            .any(|row| row["solver"] == "'=SUM(A1),\"q\"")
    );
    assert!(
        dir.read("runs/ranking.tex")
            .contains(r"{[}a]\_b\textbackslash{}input\{c\} 5\% \& \$x\$ & 3")
    );
}

#[test]
fn a_report_removes_only_the_files_that_the_previous_report_wrote() {
    let runs = ["x", "y"].map(|instance| ["a", "b"].map(|solver| build_run(instance, solver, 1.0)));
    let dir = create_results(runs.into_iter().flatten());
    dir.write("runs/effects.tex", "not generated");
    dir.run("report runs", 0);
    let mut expected = dir.list_files("runs");
    assert!(expected.contains(&"effects.tex".to_owned()));
    dir.run("report runs --baseline a --by family", 0);
    assert!(dir.path("runs/regressions.csv").exists());
    dir.write("runs/comparison.tex", "edited");
    dir.run("report runs", 0);
    expected.push("comparison.tex".to_owned());
    expected.sort();
    assert_eq!(dir.list_files("runs"), expected);
    assert_eq!(dir.read("runs/comparison.tex"), "edited");
}

#[test]
fn the_formula_size_is_that_of_what_the_solver_received() {
    let dir = TestDir::for_solvers();
    // The 5-literal XOR splits into XORs of width 4 and 3: one auxiliary variable, 8 + 4 clauses.
    dir.write("rows.cnf", "p cnf 5 2\n1 2 0\nx1 2 3 4 5 0\n");
    dir.run("bench rows.cnf -s 'cadical,rows=cat {xcnf}' -o runs", 0);
    let rows = parse_csv(&dir.read("runs/formulas.csv"));
    let sizes = rows
        .iter()
        .map(|row| ["variables", "clauses", "literals", "xors"].map(|name| row[name].as_str()));
    assert_eq!(
        Vec::from_iter(sizes),
        [["6", "13", "46", ""], ["5", "1", "2", "1"]]
    );
    assert_eq!(
        get_ranking(&dir, "runs --score clauses", &["solver", "score"])[..2],
        ["rows 1.0", "cadical 13.0"]
    );
}

#[test]
fn a_stored_size_that_omits_expanded_xor_rows_is_not_reported() {
    let fields = json!({ "formula_form": "cnf", "xors": 1, "clauses": 1 });
    let dir = create_results([with_fields(build_run("rows.cnf", "a", 1.0), fields)]);
    assert!(
        dir.run("report runs", 0)
            .stdout
            .contains("omit the expanded XOR rows")
    );
    assert_eq!(parse_csv(&dir.read("runs/formulas.csv")), []);
    assert_eq!(parse_csv(&dir.read("runs/runs.csv"))[0]["clauses"], "1");
}

#[test]
fn plots_stay_small_however_many_the_records() {
    let dir = TestDir::for_solvers();
    let mut random = Random::new(1, "times");
    let create_record = |index: usize| {
        build_record(
            &format!("{}.cnf", index / 4),
            ["a", "b"][index % 2],
            "solved",
            (1 + random.next_below(99_000)) as f64 / 1000.0,
        )
    };
    write_records(
        &dir,
        "runs",
        &Vec::from_iter((0..20_000).map(create_record)),
    );
    dir.run("report runs", 0);
    for file in dir
        .list_files("runs")
        .iter()
        .filter(|file| file.ends_with(".svg"))
    {
        assert!(dir.read(&format!("runs/{file}")).len() < 500_000, "{file}");
    }
    assert_eq!(parse_csv(&dir.read("runs/instances.csv")).len(), 5_000);
}

#[test]
fn extreme_times_give_finite_plots() {
    for seconds in [0.0, 1e-300, 9e11] {
        let dir = TestDir::for_solvers();
        let runs = [
            ("mchess:2", "a"),
            ("mchess:2", "a"),
            ("mchess:4000000000", "a"),
            ("mchess:2", "b"),
        ];
        let mut records =
            runs.map(|(instance, solver)| build_record(instance, solver, "solved", seconds));
        records
            .iter_mut()
            .for_each(|record| record["limits"] = json!({}));
        write_records(&dir, "runs", &records);
        dir.run("report runs", 0);
        for file in dir
            .list_files("runs")
            .iter()
            .filter(|file| file.ends_with(".svg"))
        {
            let plot = dir.read(&format!("runs/{file}"));
            assert!(
                !plot.contains("NaN") && !plot.contains("inf"),
                "{seconds} in {file}"
            );
        }
    }
}

#[test]
fn a_corrupt_or_newer_record_is_rejected_with_its_line_number() {
    let dir = TestDir::for_solvers();
    let valid_record = build_record("x", "s", "solved", 1.0);
    let cases = [
        (
            format!("{valid_record}\n{{\"inst\n{valid_record}\n"),
            "results.jsonl, line 2: `{\"inst` is not a record",
        ),
        (
            format!("{valid_record}\r{valid_record}\r"),
            "carriage return",
        ),
        (
            format!("{valid_record}\n{{\"format\":99}}\n"),
            "line 2: this is format 99",
        ),
        (
            format!("{}\n", build_record("x", "s", "fine", 1.0)),
            "line 1: unknown variant `fine`",
        ),
        (
            format!("{}\n", build_record("x", "s", "solved", -1.0)),
            "line 1: a time is negative",
        ),
        (String::new(), "holds no results"),
    ];
    for (text, expected) in cases {
        dir.write("runs/results.jsonl", text);
        dir.assert_rejects("report runs", expected);
    }
    dir.assert_rejects("report absent", "cannot read absent");
}

#[test]
fn stored_results_are_still_read_and_their_campaign_still_resumes() {
    let dir = TestDir::for_solvers();
    for file in ["campaign.toml", "campaign.json", "results.jsonl"] {
        dir.write(
            &format!("runs/{file}"),
            dir.read(&format!("{STORED_RESULTS}/{file}")),
        );
    }
    let stored_records = dir.read_records("runs");
    for command_line in [
        "report runs --json",
        "bench runs/campaign.toml -o runs --json",
    ] {
        let ranking = parse_json_lines(&dir.run(command_line, 0).stdout);
        assert_eq!(ranking.len(), 5);
        for row in &ranking[..4] {
            let is_solved =
                |run: &&Value| run["solver"] == row["solver"] && run["status"] == "solved";
            assert_eq!(
                row["solved"],
                stored_records.iter().filter(is_solved).count()
            );
        }
        assert_eq!(dir.read_records("runs"), stored_records);
    }
}

#[test]
fn no_plot_has_a_single_point() {
    let dir = create_results([
        build_run("mchess:4", "a", 1.0),
        build_run("mchess:4", "b", 2.0),
    ]);
    dir.run("report runs --by family --baseline a", 0);
    assert_eq!(list_plots(&dir), [""; 0]);
}

#[test]
fn plots_distinguish_answers_and_have_guide_lines() {
    let create_runs = |index: i32| {
        let answer = json!({ "answer": if index % 2 == 0 { "sat" } else { "unsat" } });
        ["a", "b"].map(|solver| {
            with_fields(
                build_run(&format!("{index}.cnf"), solver, 2f64.powi(index)),
                answer.clone(),
            )
        })
    };
    let dir = create_results((0..5).flat_map(create_runs));
    dir.run("report runs", 0);
    assert_eq!(
        list_plots(&dir),
        [
            "cactus.svg",
            "cdf-sat.svg",
            "cdf-unsat.svg",
            "cdf.svg",
            "scatter-a-b.svg"
        ]
    );
    assert!(
        dir.read("runs/cdf-sat.svg")
            .contains("a: 3 solved within 16.0 s")
    );
    assert!(
        dir.read("runs/cdf-unsat.svg")
            .contains("a: 2 solved within 8.00 s")
    );
    let scatter = dir.read("runs/scatter-a-b.tex");
    for fragment in [
        "{satisfiable}",
        "{unsatisfiable}",
        "{2×}",
        "{10×}",
        "(16,16)",
    ] {
        assert!(scatter.contains(fragment), "{fragment}");
    }
}

#[test]
#[ignore = "needs pdflatex with pgfplots"]
fn every_latex_file_compiles() {
    let solvers = [
        "[a]_b\\input{c} 5% & $x$ #1 ~^<|>",
        "Émile, ðe 求解器 🦀 \u{1b}\n",
        "cadical --plain",
    ];
    let mut random = Random::new(1, "times");
    let mut records = Vec::new();
    for (solver, side, amo) in solvers.iter().flat_map(|solver| {
        (2..16).flat_map(move |side| ["", ",amo=bitwise"].map(|amo| (solver, side, amo)))
    }) {
        for seed in 1..=2 {
            let time = 2f64.powi(side) * (100 + random.next_below(20)) as f64 / 1e4;
            let fields =
                json!({ "seed": seed, "answer": "unsat", "proof_bytes": side * side * 1000 });
            records.push(with_fields(
                build_run(&format!("mchess:{side}{amo}"), solver, time),
                fields,
            ));
        }
    }
    for (index, solver) in (0..300).flat_map(|index| solvers.map(|solver| (index, solver))) {
        let time = 1.01f64.powi(random.next_below(1000) as i32) / 100.0;
        records.push(with_fields(
            build_run(&format!("{index}_.cnf"), solver, time),
            json!({ "answer": "sat" }),
        ));
    }
    let dir = create_results(records);
    dir.run("report runs --by amo --baseline 'cadical --plain'", 0);

    let mut files = dir.list_files("runs");
    files.retain(|file| file.ends_with(".tex"));
    assert_eq!(files.len(), list_plots(&dir).len() + 7);
    let inputs = String::from_iter(
        files
            .iter()
            .map(|file| format!("\\input{{runs/{file}}}\\clearpage\n")),
    );
    let preamble = r"\documentclass{article}\usepackage{pgfplots}\tracinglostchars=3";
    dir.write(
        "paper.tex",
        format!("{preamble}\\begin{{document}}\n{inputs}\\end{{document}}\n"),
    );
    let mut latex = Command::new("pdflatex");
    latex.args(["-interaction=nonstopmode", "-halt-on-error", "paper.tex"]);
    let output = latex.current_dir(dir.path("")).output().expect("pdflatex");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stdout)
    );
}
