//! Specs, and boards and solutions as text.

mod notation;
mod specs;

use toughnut_puzzles::{Puzzle, Spec};

fn build_puzzle(spec: &str) -> Puzzle {
    spec.parse::<Spec>().unwrap().puzzle()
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
