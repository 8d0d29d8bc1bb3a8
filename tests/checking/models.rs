//! Tests of `check --model` and `info`.

use super::TestDir;

fn check_model(formula: &str, model: &str) -> i32 {
    let dir = TestDir::new();
    dir.write("f.cnf", formula);
    dir.write("model", model);
    dir.run_check("check f.cnf --model model")
}

#[test]
fn models_are_read_as_solvers_write_them() {
    for (model, status) in [
        ("c hello\ns SATISFIABLE\nv 1 -2\nv 3 0\nc bye\n", 0),
        ("SAT\r\n1 -2 -3 0\r\n", 0),
        ("v 1 -2 0\n", 0),
        ("v 1 0\n", 1),
        ("v -1 -2 -3 0\n", 1),
        ("s SATISFIABLE\n", 1),
        ("v 1 -2 2 0\n", 2),
        ("v 1 -2 0\nv -1 2 0\n", 0),
        ("s UNSATISFIABLE\n", 2),
        ("v 1 two 0\n", 2),
        ("", 2),
    ] {
        let formula = "p cnf 3 2\n1 2 3 0\n-1 -2 0\n";
        assert_eq!(check_model(formula, model), status, "{model}");
    }
}

#[test]
fn check_and_certify_read_the_same_outputs() {
    let dir = TestDir::for_solvers();
    let cases_directory = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/faults");
    let read_case =
        |name: &str| std::fs::read_to_string(format!("{cases_directory}/{name}")).unwrap();
    dir.write("two.cnf", read_case("two.cnf"));
    let mut outputs =
        Vec::from(["plus.out", "stray.out", "coloured.out", "several.out"].map(read_case));
    outputs.push("s SATISFIABLE\rv -1 2\rv 3 0\r".into());
    outputs.push("Unknown option -x\n2 clauses\ns SATISFIABLE\nv -1 2 3 0\n".into());
    let solver = dir.write_solver("s", "cat model");
    for output in outputs {
        for (output, status) in [
            (output.clone(), 0),
            (output.replace("-1", "1").replace('3', "4"), 1),
        ] {
            dir.write("model", output.replace("[42m", "[32m"));
            dir.run("check two.cnf --model model", status);
            dir.run(&format!("certify two.cnf {solver}"), status);
        }
    }
}

#[test]
fn an_xor_row_needs_all_its_variables() {
    for (model, status) in [("1 2 0", 0), ("1 -2 0", 1), ("1 0", 1)] {
        assert_eq!(
            check_model("p cnf 2 1\nx1 -2 0\n", model),
            status,
            "{model}"
        );
    }
}

#[test]
fn a_wrong_model_is_reported_in_the_terms_of_the_puzzle() {
    let dir = TestDir::new();
    dir.write("model", "v 1 -2 -3 4 0\n");
    let report = dir.run_json("check coins:2x2 --model model");
    assert_eq!(report["verified"], false);
    let reason = report["reason"].as_str().unwrap();
    assert!(reason.contains("has 2 neighbouring coins"), "{reason}");
}

#[test]
fn a_file_with_a_mismatched_spec_is_plain_cnf() {
    let dir = TestDir::new();
    let board = dir.run_ok("gen mchess:4");
    dir.write("true.cnf", &board);
    dir.write("false.cnf", board.replace("mchess:4", "mchess:6"));
    assert_eq!(dir.run_json("info true.cnf")["spec"], "mchess:4");
    let output = dir.capture_output("info false.cnf --json");
    assert!(output.stdout.contains(r#""spec":null"#));
    assert!(output.stderr.contains("plain CNF"), "{}", output.stderr);
}

#[test]
fn info_prints_the_structure() {
    let dir = TestDir::new();
    assert!(dir.run_ok("info mchess:8").contains("30 black and 32 red"));
    let structure = &dir.run_json("info coins:5x7")["structure"];
    assert!(structure["xors"]["rows"].as_u64() > Some(0));
    assert_eq!(structure["satisfiable"], true);
}
