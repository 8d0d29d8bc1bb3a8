//! The richer formats as a user writes and checks them, and as real solvers read them.

use std::process::Command;

use toughnut::encoders::Manifest;

use super::TestDir;

#[test]
fn the_extension_or_the_flag_selects_the_format() {
    let dir = TestDir::new();
    for (flags, file, prefix) in [
        ("-o a.opb", "a.opb", "* #variable="),
        ("-o a.KNF", "a.KNF", "c toughnut spec coins:3x3\np knf 9 "),
        (
            "-o a.txt --format wcnf",
            "a.txt",
            "c toughnut spec coins:3x3\nh ",
        ),
        (
            "-o a.other",
            "a.other",
            "c toughnut spec coins:3x3\np cnf 9 ",
        ),
        (
            "--names -o a.cnf",
            "a.cnf",
            "c toughnut spec coins:3x3\nc var 1 coin r1c1\n",
        ),
    ] {
        dir.run_ok(&format!("gen coins:3 {flags}"));
        assert!(dir.read(file).starts_with(prefix), "{flags}");
    }
    assert!(
        dir.run_ok("info a.cnf --json")
            .contains(r#""spec":"coins:3x3""#)
    );
    dir.run_ok("gen coins:3 mchess:4 --format wcnf -o family --compress gz");
    let manifest = Manifest::parse(&dir.read("family/manifest.json")).unwrap();
    let entries = manifest
        .instances
        .iter()
        .map(|entry| (&entry.file[..], entry.optimum));
    assert!(entries.eq([
        ("coins-3x3.wcnf.gz", Some(1)),
        ("mchess-4.wcnf.gz", Some(2))
    ]));
}

#[test]
fn unsupported_formats_and_keys_are_rejected() {
    let dir = TestDir::new();
    for (command_line, expected_message) in [
        (
            "gen coins:3 --format opb -o a.cnf",
            "the name a.cnf says DIMACS",
        ),
        ("gen coins:3 --format obp", "the choices are"),
        ("gen tour:3 -o a.wcnf", "needs an objective"),
        (
            "gen coins:3,xor=direct+native --format knf -o family",
            "cannot express xor=native",
        ),
        ("gen coins:3,card=adder", "but none is set"),
        ("gen coins:3,odd=black,at-most=min", "has no solution"),
        ("gen coins:40,free=200,at-most=min-1", "too expensive"),
        ("gen pigeons:3,symmetry=lex", "unknown pigeons key"),
        ("explain pigeons:3 --svg a.svg", "no board to draw"),
        ("census coins:4,wrap=torus", "omit wrap="),
    ] {
        dir.assert_rejects(command_line, expected_message);
    }
    assert_eq!(dir.list_files(""), [""; 0]);
}

#[test]
fn an_optimisers_answer_is_checked_against_a_file_or_a_spec() {
    let dir = TestDir::new();
    dir.run_ok("gen domino:1x3 -o a.wcnf.gz");
    dir.run_ok("gen domino:1x3 -o whole.opb");
    dir.write("best", "s OPTIMUM FOUND\no 1\nv 10001\n");
    dir.write("empty", "o 3\ns OPTIMUM FOUND\nv -1 -2 3 4 5\n");
    for instance in ["a.wcnf.gz", "domino:1x3 --partial"] {
        let text = dir.run_ok(&format!("check {instance} --model best"));
        assert!(
            text.contains("leaves 1 square uncovered, which is optimal"),
            "{text}"
        );
        let text = dir
            .run(&format!("check {instance} --model empty"), 1)
            .stdout;
        assert!(text.contains("calls 3 optimal"), "{text}");
    }
    assert!(
        dir.run("check whole.opb --model best", 1)
            .stdout
            .contains("r1c3 is not covered")
    );
    dir.run_ok("gen domino:1x3 -o plain.cnf");
    assert_ne!(dir.capture_output("check plain.cnf --model best").status, 0);
    dir.write("other.opb", "+1 x2 >= 1 ;\n");
    dir.run("check other.opb --model best", 1);
}

#[test]
fn convert_shuffles_any_formula_as_a_spec_is_shuffled() {
    let dir = TestDir::new();
    dir.run_ok("gen coins:4,xor=native -o plain.cnf");
    let generated_text = dir.run_ok("gen coins:4,xor=native,shuffle=5");
    let (_, expected) = generated_text.split_once('\n').unwrap();
    assert_eq!(dir.run_ok("convert plain.cnf - --shuffle 5"), expected);
    dir.write("sparse.cnf", "p cnf 2000000000 1\n2000000000 0\n");
    assert!(
        dir.run_ok("convert sparse.cnf - --shuffle 1")
            .ends_with("2000000000 0\n")
    );
    dir.write("proof.drat", "1 0\n0\n");
    dir.assert_rejects("convert proof.drat - --shuffle 1", "is for formulas");
}

/// Runs a solver on a file, has toughnut check its answer, and returns the cost that it claims.
fn solve_optimum(dir: &TestDir, solver: &[&str], file: &str) -> String {
    let output = Command::new(solver[0])
        .args(&solver[1..])
        .arg(dir.path(file))
        .output()
        .expect(solver[0]);
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains("s OPTIMUM FOUND"), "{text}");
    dir.write("answer", &text);
    assert!(
        dir.run_ok(&format!("check {file} --model answer --json"))
            .contains(r#""optimal":true"#)
    );
    text.lines()
        .rev()
        .find_map(|line| line.strip_prefix("o "))
        .unwrap()
        .trim()
        .to_owned()
}

#[test]
#[ignore = "needs clasp, and PySAT's rc2.py"]
fn clasp_and_rc2_find_the_known_optima() {
    let dir = TestDir::new();
    let rows = include_str!("../cases/coins.csv")
        .lines()
        .skip(1)
        .map(|line| line.split(',').collect::<Vec<_>>());
    let solvable_rows: Vec<_> = rows.filter(|row| !row[5].is_empty()).collect();
    let coin_cases = solvable_rows.iter().rev().step_by(16).map(|row| {
        (
            format!("coins:{}x{},odd={}", row[0], row[1], row[2]),
            row[5],
        )
    });
    let mut cases: Vec<_> = coin_cases.collect();
    assert!(cases.len() >= 12);
    cases.push(("mchess:6 --partial".to_owned(), "2"));
    for (spec, min_cost) in &cases {
        dir.run_ok(&format!("gen {spec} -o a.opb"));
        dir.run_ok(&format!("gen {spec} -o a.wcnf"));
        assert_eq!(
            solve_optimum(&dir, &["clasp"], "a.opb"),
            *min_cost,
            "{spec}"
        );
        assert_eq!(
            solve_optimum(&dir, &["rc2.py", "-vv"], "a.wcnf"),
            *min_cost,
            "{spec}"
        );
    }
}
