//! The results table of the SAT Competition 2026, from the directory that `TOUGHNUT_CORPUS` names.

use std::collections::HashMap;

use toughnut_cnf::Input;

use crate::support::{TestDir, parse_json_lines};

#[test]
#[ignore = "needs the corpus"]
fn each_par2_score_equals_the_mean_of_the_official_scores() {
    let corpus = std::env::var("TOUGHNUT_CORPUS").expect("TOUGHNUT_CORPUS names the corpus");
    let table = std::fs::canonicalize(corpus)
        .unwrap()
        .join("results/sat-competition-2026.csv.xz");
    let mut expected: HashMap<String, f64> = HashMap::new();
    let reader = Input::open(&table).unwrap().into_reader().unwrap();
    for row in csv::Reader::from_reader(reader).deserialize() {
        let row: HashMap<String, String> = row.unwrap();
        *expected.entry(row["solverid"].clone()).or_default() +=
            row["score"].parse::<f64>().unwrap() / 400.0;
    }
    let (dir, command) = (
        TestDir::new(),
        format!("report '{}' -o out", table.display()),
    );
    dir.assert_rejects(&command, "33 solvers on 400 instances");
    let mut ranking = parse_json_lines(
        &dir.run(&format!("{command} --timeout 5000 --json"), 0)
            .stdout,
    );
    ranking.retain(|row| row["virtual"] == false);
    assert_eq!(ranking.len(), 33);
    assert_eq!(ranking[0]["solver"], "anders_satsuma-iter-kissat[main]");
    assert_eq!(ranking[0]["solved"], 276);
    for row in ranking {
        let difference =
            row["par2_seconds"].as_f64().unwrap() - expected[row["solver"].as_str().unwrap()];
        assert!(difference.abs() < 1e-6, "{row}");
    }
}
