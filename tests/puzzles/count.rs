//! Tests of `count`: comparisons with exhaustive search and SAT enumeration, and CLI behaviour.

use std::collections::BTreeSet;

use toughnut::backends::{Answer, Backend, Cadical, Limits, Task};
use toughnut::certify::{CompletenessError, Runner};
use toughnut::cnf::{ClauseSink, Lit};
use toughnut::pictures::Picture;
use toughnut::puzzles::{Solution, Spec};
use toughnut_constraints::Problem;
use toughnut_families::{Encoding, ExclusionError};

use super::TestDir;
use crate::support::parse_json_lines;

#[test]
fn the_counts_are_those_of_exhaustive_search() {
    let table = include_bytes!("../cases/counts.csv");
    let rows = csv::Reader::from_reader(&table[..]).into_deserialize();
    let (specs, counts): (Vec<String>, Vec<String>) = rows.map(Result::unwrap).collect();
    let lines =
        parse_json_lines(&TestDir::new().run_ok(&format!("count --json {}", specs.join(" "))));
    let actual: Vec<_> = lines.iter().map(|line| &line["solutions"]).collect();
    assert!(counts.len() > 10 && actual.iter().zip(&counts).all(|(a, b)| *a == b));
    assert_eq!(actual.len(), counts.len());
}

/// Formats `solution` independently of the order of its elements.
fn canonicalise_solution(mut solution: Solution) -> String {
    match &mut solution {
        Solution::Tiling(pieces) => {
            pieces.iter_mut().for_each(|piece| piece.sort_unstable());
            pieces.sort_unstable();
        }
        Solution::Coins(coins) => coins.sort_unstable(),
        Solution::Tour(visits) => visits.sort_unstable(),
        Solution::Edges(edges) => edges.sort_unstable(),
        _ => panic!("a new kind of solution"),
    }
    format!("{solution:?}")
}

/// Enumerates all solutions with blocking clauses over the puzzle's original variables.
fn enumerate_by_sat(spec: &Spec) -> BTreeSet<String> {
    let encoding = Encoding::new(spec).unwrap();
    let (mut formula, mut solutions) = (encoding.formula(), BTreeSet::new());
    loop {
        let mut answer = Cadical::default().solve(&Task::new(&formula)).unwrap();
        answer.complete_model(&formula);
        let Answer::Sat(model) = answer else {
            assert!(matches!(answer, Answer::Unsat(_)));
            return solutions;
        };
        solutions.insert(canonicalise_solution(encoding.decode(&model).unwrap()));
        let variables = 1..=encoding.variables() as Lit;
        formula.add_clause(&Vec::from_iter(
            variables.map(|v| if model.is_true(v) { -v } else { v }),
        ));
    }
}

/// Compares counts and lists with SAT enumeration. Each spec must have a solvable instance.
fn assert_counts_agree(specs: &[&str]) {
    for text in specs {
        let mut total_count = 0;
        for spec in Spec::expand(text).unwrap() {
            let (puzzle, expected) = (spec.puzzle(), enumerate_by_sat(&spec));
            let count = puzzle.count(|| false).unwrap().solutions;
            assert_eq!(count, expected.len().into(), "{spec}");
            for max_count in [usize::MAX, expected.len() / 2] {
                let list = puzzle.list(max_count, || false).unwrap();
                assert_eq!(list.len(), expected.len().min(max_count), "{spec}");
                let list: BTreeSet<_> = list.into_iter().map(canonicalise_solution).collect();
                assert!(
                    list.len() == expected.len().min(max_count) && list.is_subset(&expected),
                    "{spec}"
                );
            }
            total_count += expected.len();
        }
        assert!(total_count > 0, "{text}");
    }
}

#[test]
fn tilings_agree_with_enumeration_by_sat() {
    assert_counts_agree(&[
        "mchess:2..4x3..5",
        "domino:1..3x1..4,wrap=all",
        "domino:5x5,wrap=all,holes=7,seed=1..6",
        "domino:2..3x3,wrap=all,monomers=1..2,holes=1,seed=1",
        "domino:3..4x4,wrap=all,tatami=yes,monomers=0..1,holes=0..1,seed=2",
        "domino:3x5,tatami=yes,monomers=2..3,holes=1..2,seed=1..2",
        "tile:2..4x3,piece=L3+I3,wrap=none+cylinder",
        "tile:2..3x4,piece=L4+J4+T4,wrap=all,holes=4,seed=1..3",
        "tile:3x3..4,piece=I3+1x3,wrap=torus",
        "tile:2x3,piece=1x1+I2+O4,wrap=all",
        "tile:2x2x2..3,piece=1x1x2,holes=0..2/2,seed=1..2",
        "tile:2x2x3,piece=L3,holes=3,seed=1..2",
    ]);
}

#[test]
fn coins_agree_with_enumeration_by_sat() {
    assert_counts_agree(&[
        "coins:1..4x1..5,odd=all",
        "coins:5x5,odd=all,at-least=5..7/2,at-most=9..13/4",
        "coins:1..2x1..3,odd=either,at-most=1",
        "coins:3..4x3..5,wrap=all,odd=either,holes=1,seed=1",
        "coins:4x5,free=3,odd=either,seed=1..4,at-most=8",
        "coins:5x5,free=2,plant=6,seed=1..4,at-least=6,at-most=9",
        "coins:2x2,free=4,odd=either,at-least=0..3",
    ]);
}

#[test]
fn tours_and_graphs_agree_with_enumeration_by_sat() {
    assert_counts_agree(&[
        "tour:1..3x1..3,closed=all",
        "tour:3x4,closed=all,from=b2",
        "tour:4x4,closed=all,from=a1,to=a2",
        "tour:4x4,remove=a1,to=a2",
        "matching:7x7..8,edges=18,seed=1..5",
        "matching:2..4x3..4",
    ]);
    for spec in ["pigeons:1..4", "tseitin:6..10/2,degree=3,seed=1..2"] {
        for spec in Spec::expand(spec).unwrap() {
            let count = spec.puzzle().count(|| false).unwrap().solutions;
            assert_eq!(count, enumerate_by_sat(&spec).len().into());
        }
    }
}

#[test]
fn a_list_shows_whether_a_numbrix_is_unique() {
    let dir = TestDir::new();
    dir.write("two.txt", "1 . .\n. . .\n. . 9\n");
    dir.write("one.txt", "1 . 3\n. . .\n. . 9\n");
    assert_eq!(
        dir.run_ok("count --list tour:file=one.txt"),
        "tour:file=one.txt: 1 solution\n\nSolution 1:\n1 2 3\n6 5 4\n7 8 9\n\n"
    );
    let text = dir.run_ok("count tour:file=two.txt --list=1");
    assert!(text.contains("2 solutions") && text.contains("There are more"));
    let lines = parse_json_lines(&dir.run_ok("count tour:file=two.txt --list --json"));
    assert_eq!(lines[0]["list"].as_array().unwrap().len(), 2);
}

#[test]
fn a_certificate_can_be_checked_again_whatever_the_encoding() {
    for spec in [
        "domino:4x4,symmetry=lex,shuffle=1",
        "domino:3x3,tatami=yes,monomers=3,encoding=mccarthy,order=diagonals",
        "tile:3x3,piece=1x1+O4,amo=sequential",
        "coins:4x4,odd=either,at-most=7,xor=native",
        "tour:3x3,from=b2",
        "matching:3x4,edges=7",
        "mchess:20",
    ] {
        let dir = TestDir::new();
        let lines = parse_json_lines(&dir.run_ok(&format!("count {spec} --certify proofs --json")));
        assert_eq!(lines[0]["certified"], true, "{spec}");
        let [list, formula, proof] = [0, 1, 2].map(|n| lines[0]["files"][n].as_str().unwrap());
        assert!(
            dir.run_ok(&format!("check {formula} {proof}"))
                .contains("s VERIFIED")
        );

        let base_spec: Spec = spec.replace(",symmetry=lex", "").parse().unwrap();
        let (puzzle, list) = (base_spec.puzzle(), dir.read(list));
        let boards = list.split("Solution ").skip(1);
        let parse_board = |text: &str| {
            puzzle
                .parse_solution(text.split_once('\n').unwrap().1)
                .unwrap()
        };
        let solutions: Vec<_> = boards.map(parse_board).collect();
        assert_eq!(lines[0]["solutions"], solutions.len().to_string());
        assert!(solutions.iter().all(|s| puzzle.validate(s).is_ok()));
        let clause_count = dir
            .read(formula)
            .lines()
            .filter(|l| !l.starts_with(['c', 'p']))
            .count();
        let base_formula = Encoding::new(&base_spec).unwrap().formula();
        assert_eq!(
            clause_count,
            base_formula.expanded().unwrap().num_clauses() + solutions.len()
        );
    }
}

#[test]
fn incomplete_duplicate_and_invalid_lists_are_not_certified() {
    let runner = Runner::new(env!("CARGO_BIN_EXE_toughnut"));
    let solver = "cadical".parse().unwrap();
    for spec in ["domino:2x4,symmetry=lex", "coins:2x2,free=4", "tour:2x2"] {
        let spec: Spec = spec.parse().unwrap();
        let puzzle = spec.puzzle();
        let solutions = puzzle.list(usize::MAX, || false).unwrap();
        let get_error = |list: &[Solution]| {
            let result = runner.prove_complete(&spec, list, &solver, Limits::default());
            result.map(drop).unwrap_err()
        };
        let render_solution =
            |solution: &Solution| Picture::new(&puzzle).with_solution(solution).to_text();
        for index in 0..solutions.len() {
            match get_error(&[&solutions[..index], &solutions[index + 1..]].concat()) {
                CompletenessError::Missing(missing_solution) => {
                    assert_eq!(
                        render_solution(&missing_solution),
                        render_solution(&solutions[index])
                    )
                }
                other => panic!("{spec}: {other}"),
            }
        }
        let duplicate_error = get_error(&[&solutions[..], &solutions[..1]].concat());
        assert!(matches!(
            duplicate_error,
            CompletenessError::List(ExclusionError::Duplicate(_))
        ));
        let invalid_error = get_error(&[Solution::Edges(Vec::new())]);
        assert!(matches!(
            invalid_error,
            CompletenessError::List(ExclusionError::InvalidSolution(1, _))
        ));
    }
}

#[test]
fn a_false_refutation_leaves_no_certificate() {
    let dir = TestDir::for_solvers();
    let faulty_solver =
        dir.write_solver("liar", "echo 0 > \"$2\"; echo 's UNSATISFIABLE'; exit 20");
    let output = dir.run(
        &format!("count domino:4x4 --certify proofs {faulty_solver}"),
        1,
    );
    assert!(output.stderr.contains("NOT CERTIFIED"), "{}", output.stderr);
    assert_eq!(output.stdout, "domino:4x4: 36 solutions\n");
    assert!(dir.list_files("proofs").is_empty());
}

#[test]
fn an_exceeded_limit_skips_only_that_instance() {
    let dir = TestDir::new();
    let output = dir.run("count domino:1100 domino:2x3 --json", 2);
    let lines = parse_json_lines(&output.stdout);
    assert!(lines[0]["solutions"].is_null() && lines[1]["solutions"] == "3");
    assert!(
        output
            .stderr
            .contains("`domino:1100x1100`: the count is too expensive")
    );
    dir.write("file", "");
    for (command_line, message) in [
        ("count domino:8 --certify proofs", "at most 100000"),
        ("count domino:2 --certify file", "file"),
        ("count domino:2 --list=many", "invalid value"),
        ("count domino:2 --timeout 1", "--certify"),
        ("count file", "takes a spec"),
    ] {
        dir.assert_rejects(command_line, message);
    }
}
