use num_bigint::BigUint;
use toughnut_puzzles::{Census, Colour, Extremes, Puzzle, Solution, compute_census};

use crate::{build_puzzle, explain_spec, list_pairs, validate_text};

fn get_census(spec: &str) -> Census {
    let Puzzle::Coins(coins) = build_puzzle(spec) else {
        panic!("{spec} is not about coins")
    };
    compute_census(&coins)
}

fn solve_coins(spec: &str) -> Vec<toughnut_puzzles::Square> {
    let Some(Solution::Coins(coins)) = explain_spec(spec).solution else {
        panic!("{spec} has no placement")
    };
    coins
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// Lists each solution's coin count, by enumerating all first rows. Rows are bit sets.
fn list_coin_counts(rows: usize, cols: usize, odd_colour_parity: usize) -> Vec<usize> {
    let get_parity_mask = |row: usize| {
        (0..cols)
            .filter(|col| (row + col) % 2 == odd_colour_parity)
            .map(|col| 1_u32 << col)
            .sum::<u32>()
    };
    let parity_masks: Vec<_> = (0..rows).map(get_parity_mask).collect();
    let count_coins = |first_row: u32| {
        let (mut previous_row, mut current_row, mut coin_count) = (0, first_row, 0);
        for mask in &parity_masks {
            coin_count += current_row.count_ones() as usize;
            (previous_row, current_row) = (
                current_row,
                (previous_row ^ current_row << 1 ^ current_row >> 1 ^ mask) & ((1 << cols) - 1),
            );
        }
        (current_row == 0).then_some(coin_count)
    };
    (0..1 << cols).filter_map(count_coins).collect()
}

#[test]
fn the_descent_solves_every_board_up_to_60_with_black_coins_only() {
    for (rows, cols) in list_pairs(60) {
        let spec = format!("coins:{rows}x{cols}");
        let coins = solve_coins(&spec);
        assert!(
            coins.iter().all(|coin| coin.colour() == Colour::Black),
            "{spec}"
        );
        assert_eq!(
            build_puzzle(&spec).validate(&Solution::Coins(coins)),
            Ok(()),
            "{spec}"
        );
    }
}

#[test]
fn descent_matches_published_examples() {
    assert_eq!(solve_coins("coins:3x8").len(), 6);
    assert!(explain_spec("coins:8x13").reasons[0].ends_with("8x13 -> 4x8 -> 3x4."));
    assert!(explain_spec("coins:11x18").reasons[0].ends_with("11x18 -> 6x11 -> 4x6 -> 1x4."));
}

#[test]
fn black_odd_has_a_placement_or_a_contradiction_and_the_census_agrees() {
    for (rows, cols) in list_pairs(31) {
        let spec = format!("coins:{rows}x{cols},odd=black");
        let explanation = explain_spec(&spec);
        let expected = BigUint::from(1_u8) << (gcd(rows + 1, cols + 1) - 1);
        assert_eq!(
            get_census(&format!("coins:{rows}x{cols}")).solution_count,
            expected,
            "{spec}"
        );
        assert_eq!(
            get_census(&spec).solution_count,
            expected * u8::from(explanation.solvable.unwrap()),
            "{spec}"
        );
        assert_eq!(
            explanation.marked.len() % 2 == 1,
            explanation.solvable == Some(false),
            "{spec}"
        );
    }
    for size in ["3x3", "5x5", "1x5", "5x9", "3x11"] {
        assert_eq!(
            explain_spec(&format!("coins:{size},odd=black")).solvable,
            Some(false)
        );
    }
}

#[test]
fn counts_and_extremes_equal_brute_force() {
    let large_sizes = [
        (16, 16),
        (17, 17),
        (18, 18),
        (19, 19),
        (31, 15),
        (29, 14),
        (35, 17),
        (23, 15),
        (47, 15),
    ];
    for (rows, cols) in list_pairs(15).chain(large_sizes) {
        for (odd, odd_colour_parity) in [("black", 0), ("red", 1)] {
            let counts = list_coin_counts(rows, cols, odd_colour_parity);
            let extremes = counts.iter().min().zip(counts.iter().max());
            let census = get_census(&format!("coins:{rows}x{cols},odd={odd}"));
            assert_eq!(
                census.solution_count,
                counts.len().into(),
                "{rows}x{cols} {odd}"
            );
            assert_eq!(
                census.extremes,
                extremes.map_or(Extremes::None, |(&min, &max)| Extremes::Known { min, max })
            );
        }
    }
}

#[test]
fn each_number_of_coins_is_reached_exactly_when_a_solution_has_it() {
    for (rows, cols) in [(7, 7), (8, 8), (9, 9), (11, 5), (15, 7)] {
        let counts = list_coin_counts(rows, cols, 1);
        for coin_count in 0..=rows * cols {
            let spec = format!("coins:{rows}x{cols},at-least={coin_count},at-most={coin_count}");
            assert_eq!(
                explain_spec(&spec).solvable,
                Some(counts.contains(&coin_count)),
                "{spec}"
            );
        }
    }
}

#[test]
fn violations_name_the_rule() {
    assert_eq!(validate_text("coins:2x2", "o .\n. ."), "valid");
    assert_eq!(
        validate_text("coins:2x2", "o .\n. o"),
        "r1c2 has 2 neighbouring coins and needs an odd number"
    );
    assert_eq!(
        validate_text("coins:2x2", "o o\n. ."),
        "r1c1 has 1 neighbouring coin and needs an even number"
    );
    assert_eq!(validate_text("coins:2x2,odd=either", ". o\n. ."), "valid");
    assert_eq!(
        validate_text("coins:2x2,odd=either", "o o\n. ."),
        "r1c1 has 1 neighbouring coin and needs an even number"
    );
    assert_eq!(
        validate_text("coins:2x2,at-most=2", "o o\no ."),
        "the placement has 3 coins and may have at most 2"
    );
    assert_eq!(
        validate_text("coins:2x2,at-least=2", "o .\n. ."),
        "the placement has 1 coin and needs at least 2"
    );
}
