//! Tests the algorithms against theorems and brute force.

mod coins;
mod counts;
mod dominoes;
mod methods;
mod tiles;
mod tours;

use toughnut_puzzles::{Explanation, Puzzle, Spec};

fn build_puzzle(spec: &str) -> Puzzle {
    spec.parse::<Spec>().unwrap().puzzle()
}

fn explain_spec(spec: &str) -> Explanation {
    build_puzzle(spec)
        .explain(None)
        .unwrap_or_else(|error| panic!("{spec}: {error}"))
}

/// Parses and validates `input`. Returns the violation's message, or "valid".
fn validate_text(spec: &str, input: &str) -> String {
    let puzzle = build_puzzle(spec);
    let solution = puzzle
        .parse_solution(input)
        .unwrap_or_else(|error| panic!("{input}: {error}"));
    puzzle
        .validate(&solution)
        .map_or_else(|violation| violation.to_string(), |()| "valid".into())
}

fn list_pairs(max: usize) -> impl Iterator<Item = (usize, usize)> {
    (1..=max).flat_map(move |first| (1..=max).map(move |second| (first, second)))
}
