//! Thurston's heights, isolation and the stages of the coin construction.

use std::collections::BTreeMap;

use toughnut_puzzles::{
    Argument, Coins, Colour, ExplainError, Puzzle, Solution, Spec, Square, explain_descent,
    extend_first_column,
};

use crate::{build_puzzle, list_pairs};

#[test]
fn heights_agree_with_matching_on_regions_without_holes() {
    let mut outcome_counts = BTreeMap::<_, usize>::new();
    let specs = ["3..5x7,hole-pairs=1..4", "4x4,holes=0..9"]
        .map(|board| Spec::expand(&format!("domino:{board},seed=1..150")).unwrap());
    for spec in specs.concat() {
        let puzzle = spec.puzzle();
        let outcome = match puzzle.explain(Some(Argument::Heights)) {
            Ok(explanation) => {
                assert_eq!(explanation.solvable, puzzle.expected(), "{spec}");
                explanation.heights.unwrap().conflict().len().min(3)
            }
            Err(ExplainError::NotApplicable(message)) if message.contains("has a hole at") => 4,
            Err(error) => panic!("{spec}: {error}"),
        };
        *outcome_counts.entry(outcome).or_default() += 1;
    }
    // The five cases: a tiling, a boundary mismatch, a conflict of one edge or more, and a hole.
    assert!(
        outcome_counts.len() == 5 && outcome_counts.values().all(|&n| n >= 5),
        "{outcome_counts:?}"
    );
}

#[test]
fn heights_follow_their_rule_along_every_side() {
    let puzzle = build_puzzle("domino:9x12,remove=a1+b1+l9+l8");
    let explanation = puzzle.explain(Some(Argument::Heights)).unwrap();
    let (Some(heights), Some(Solution::Tiling(dominoes))) =
        (explanation.heights, explanation.solution)
    else {
        panic!("the region has a tiling")
    };
    for square @ Square { row, col, .. } in puzzle.board().unwrap().squares() {
        let sign = if square.colour() == Colour::Black {
            1
        } else {
            -1
        };
        let get_rise =
            |from, to| sign * (heights.get_heights(to)[0] - heights.get_heights(from)[0]);
        let get_expected_rise = |other| match dominoes.contains(&vec![square, other]) {
            true => -3,
            false => 1,
        };
        let corner = (row + 1, col + 1);
        assert_eq!(
            get_rise((row, col + 1), corner),
            get_expected_rise(Square::new(row, col + 1))
        );
        assert_eq!(
            get_rise(corner, (row + 1, col)),
            get_expected_rise(Square::new(row + 1, col))
        );
    }
}

#[test]
fn isolation_finds_existing_tilings_and_never_reports_unsolvable() {
    let mut case_counts = [0; 2];
    for spec in Spec::expand("domino:3..4x4..5,wrap=all,holes=0..4,seed=1..2").unwrap() {
        let puzzle = spec.puzzle();
        let explanation = puzzle.isolate(7, 12).unwrap();
        let is_tileable = puzzle.expected().unwrap();
        assert_eq!(explanation.solvable, is_tileable.then_some(true), "{spec}");
        assert_eq!(explanation.solution.is_some(), is_tileable, "{spec}");
        assert_eq!(explanation.error_exponent, (!is_tileable).then_some(12));
        case_counts[usize::from(is_tileable)] += 1;
    }
    assert!(case_counts[0] > 20 && case_counts[1] > 20);
}

#[test]
fn one_trial_of_isolation_succeeds_for_most_seeds_and_depends_on_them() {
    let puzzle = build_puzzle("domino:2x3");
    let run_trial = |seed| puzzle.isolate(seed, 1).unwrap().solution;
    let tilings: Vec<_> = (0..200).filter_map(run_trial).collect();
    assert!((100..200).contains(&tilings.len()), "{}", tilings.len());
    assert!(tilings.iter().any(|tiling| *tiling != tilings[0]));
    assert_eq!(run_trial(5), run_trial(5));
}

fn build_coins(spec: &str) -> Coins {
    match build_puzzle(spec) {
        Puzzle::Coins(coins) => coins,
        _ => panic!("{spec}"),
    }
}

#[test]
fn the_extensions_that_succeed_are_the_solutions_on_one_colour() {
    for ((rows, cols), first_row) in list_pairs(7).flat_map(|board| [(board, 0), (board, 1)]) {
        let spec = format!("coins:{rows}x{cols},odd={}", ["red", "black"][first_row]);
        let mut solutions = Vec::new();
        for bits in 0..1 << ((rows + 1 - first_row) / 2) {
            let has_coin = |row| row % 2 == first_row && bits >> (row / 2) & 1 == 1;
            let column: Vec<_> = (0..rows).map(has_coin).collect();
            let explanation = extend_first_column(&build_coins(&spec), &column).unwrap();
            let stage = &explanation.stages[0];
            assert!(stage.violated.iter().all(|square| square.col == cols - 1));
            assert_eq!(
                explanation.solvable,
                stage.violated.is_empty().then_some(true)
            );
            assert!(first_row == 1 || stage.empty_columns.len() == cols / (rows + 1));
            solutions.extend(explanation.solution);
        }
        let mut expected = build_puzzle(&spec).list(usize::MAX, || false).unwrap();
        let has_expected_colour = |coin: &Square| coin.colour() == Colour::BOTH[first_row];
        expected.retain(|coins| matches!(coins, Solution::Coins(coins) if coins.iter().all(has_expected_colour)));
        assert!(
            solutions.len() == expected.len() && expected.iter().all(|s| solutions.contains(s)),
            "{spec}"
        );
    }
}

#[test]
fn each_board_of_the_descent_is_solved_and_contains_its_predecessor() {
    for (rows, cols) in list_pairs(24) {
        let explanation = explain_descent(&build_coins(&format!("coins:{rows}x{cols}"))).unwrap();
        let stages = &explanation.stages;
        assert_eq!(
            Some(&stages[stages.len() - 1].coins),
            explanation.solution.as_ref()
        );
        for stage in stages {
            let board = build_puzzle(&format!("coins:{}", stage.size));
            assert_eq!(board.validate(&stage.coins), Ok(()));
        }
        for pair in stages.windows(2).filter(|pair| !pair[1].initial.is_empty()) {
            let (Solution::Coins(previous_coins), Solution::Coins(extended_coins)) =
                (&pair[0].coins, &pair[1].coins)
            else {
                panic!("a stage has coins")
            };
            let (initial_squares, is_transposed) =
                (&pair[1].initial, pair[1].caption.contains("transposed"));
            let translate_square = |s: &Square| match is_transposed {
                true => Square::new(s.col, s.row + initial_squares[0].col),
                false => Square::new(s.row, s.col + initial_squares[0].col),
            };
            assert!(
                previous_coins
                    .iter()
                    .all(|coin| extended_coins.contains(&translate_square(coin)))
            );
            assert_eq!(
                extended_coins
                    .iter()
                    .filter(|s| initial_squares.contains(s))
                    .count(),
                previous_coins.len()
            );
        }
    }
}
