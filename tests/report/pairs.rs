//! Tests of `solver` as a grouping key, and of section order in multi-encoding reports.

use super::*;

/// On each of 7 problems, `cms` takes 1 s with native XORs and 8 s with chains, and `kissat` takes
/// 64 s and 2 s. Pooled, `cms` is 4 times as fast; the best pairs differ by a factor of 2.
fn create_pair_results() -> TestDir {
    let pairs = [
        ("cms", "native", "xcnf", 1.0),
        ("cms", "chain", "cnf", 8.0),
        ("kissat", "native", "cnf", 64.0),
        ("kissat", "chain", "cnf", 2.0),
    ];
    create_results((10..17).flat_map(|size| {
        pairs.map(|(solver, xor, form, seconds)| {
            let run = build_run(&format!("tseitin:{size},xor={xor}"), solver, seconds);
            with_fields(run, json!({ "formula_form": form }))
        })
    }))
}

#[test]
fn pairs_are_ranked_and_compared_with_one_baseline() {
    let dir = create_pair_results();
    let arguments = "runs --by solver,xor --baseline kissat,chain";
    assert_eq!(
        get_ranking(
            &dir,
            arguments,
            &["solver", "group", "par2_seconds", "problems"]
        ),
        [
            "cms solver=cms,xor=native 1.0 7",
            "kissat solver=kissat,xor=chain 2.0 null",
            "cms solver=cms,xor=chain 8.0 7",
            "kissat solver=kissat,xor=native 64.0 7",
            "virtual best all 1.0 null",
        ]
    );
    let rows = parse_csv(&dir.read("runs/comparison.csv"));
    assert_eq!(rows.len(), 3);
    for (row, expected) in rows.iter().zip([2.0, 2.0 / 8.0, 2.0 / 64.0]) {
        assert!((row["speedup"].parse::<f64>().unwrap() / expected - 1.0).abs() < 1e-9);
    }
    let page = dir.read("runs/report.html");
    assert!(page.contains("cms with native is 2.00 times as fast as kissat with chain"));
    assert!(!page.contains("encodings pooled</h2>"));
    assert!(
        dir.read("runs/cactus.svg")
            .contains("kissat with native (expanded)")
    );

    // The geometric means are 8^(1/2) for cms, 128^(1/2) for kissat, and 32^(1/2) overall.
    let effects = parse_csv(&dir.read("runs/effects.csv"));
    assert_eq!(
        [&effects[0]["keys"], &effects[0]["values"]],
        ["solver", "cms"]
    );
    assert!((effects[0]["speedup"].parse::<f64>().unwrap() - 2.0).abs() < 1e-6);
    dir.assert_rejects(
        "report runs --by solver,xor --baseline chain",
        "does not name one solver",
    );
}

#[test]
fn solvers_may_have_run_different_encodings() {
    let dir = create_results((10..13).flat_map(|size| {
        [
            build_run(&format!("tseitin:{size},xor=native"), "cms", 1.0),
            build_run(&format!("tseitin:{size},xor=chain"), "kissat", 3.0),
        ]
    }));
    let arguments = "runs --by xor,solver --baseline kissat";
    assert_eq!(
        get_ranking(&dir, arguments, &["solver", "solved", "problems"])[..2],
        ["cms 3 3", "kissat 3 null"]
    );
}

#[test]
fn a_ranking_that_pools_encodings_does_not_come_first() {
    let dir = create_pair_results();
    let text = dir.run("report runs", 0).stdout;
    for output in [text, dir.read("runs/report.html")] {
        let headings = ["cms with native", "Solvers, with all encodings pooled"];
        assert!(
            headings
                .map(|heading| output.find(heading).unwrap())
                .is_sorted()
        );
    }
    assert_eq!(
        get_ranking(&dir, "runs", &["solver"]),
        ["cms", "kissat", "virtual best"]
    );
}

#[test]
fn the_table_of_contents_links_every_section() {
    let dir = create_pair_results();
    dir.run("report runs --by xor --baseline chain", 0);
    let page = dir.read("runs/report.html");
    let sections = Vec::from_iter(page.split("<h2").skip(1));
    assert_eq!(sections.len(), page.matches("<a href=\"#").count());
    for section in sections {
        let id = section.split('"').nth(1).unwrap();
        assert!(page.contains(&format!("<a href=\"#{id}\">")), "{id}");
    }
}
