//! Prints the result of checking an assignment to a problem's original variables.

use std::time::Duration;

use serde_json::json;
use toughnut::cnf::Strictness;
use toughnut::pictures::Picture;
use toughnut_common::format_count;
use toughnut_families::{Encoding, OptimiserAnswer};
use toughnut_optimise::{AnswerOptions, check_answer};
use toughnut_puzzles::{Objective, Puzzle, Solution};

use super::args::ObjectiveArgs;
use super::status::{print_json_verdict, print_verdict};
use crate::commands::{CommandResult, spinner};

pub struct ModelCheckOptions {
    pub strictness: Strictness,
    pub objective: ObjectiveArgs,
    /// The timeout for the search that verifies an optimality claim.
    pub timeout: Duration,
    pub json: bool,
}

pub fn check_assignment(
    name: &str,
    encoding: &Encoding,
    answer: &OptimiserAnswer,
    partial: bool,
    check_options: &ModelCheckOptions,
) -> CommandResult {
    let options = AnswerOptions {
        maximise: check_options.objective.maximise,
        partial,
        timeout: check_options.timeout,
    };
    let result = spinner::run_with_label("proving optimality", || {
        check_answer(encoding, answer, options)
    });
    let (cost, reason) = (result.cost, result.error.as_ref().map(ToString::to_string));
    if check_options.json {
        let (is_verified, cost) = (
            reason.is_none(),
            cost.and_then(serde_json::Number::from_i128),
        );
        let record = json!({ "instance": name, "verified": is_verified, "reason": reason, "cost": cost, "optimal": result.is_optimal() });
        return print_json_verdict(&record, is_verified);
    }
    if let Some(reason) = reason {
        return print_verdict(&reason, false);
    }
    let objective = encoding.puzzle().and_then(Puzzle::objective);
    let description = match (encoding.puzzle(), objective, cost) {
        (None, _, Some(cost)) => format!("the answer satisfies the constraints at cost {cost}"),
        (None, ..) => "the answer satisfies the constraints".to_owned(),
        (_, Some(Objective::Coins), Some(cost)) => format!(
            "the answer solves the puzzle with {}",
            format_count(cost, "coin")
        ),
        (.., Some(cost @ 1..)) => format!(
            "the answer is a partial tiling that leaves {} uncovered",
            format_count(cost, "square")
        ),
        _ => "the answer solves the puzzle".to_owned(),
    };
    let optimality = match (result.is_optimal(), result.best_cost) {
        (Some(true), _) => ", which is optimal".to_owned(),
        (_, Some(optimum)) => format!(", and the optimum is {optimum}"),
        _ => String::new(),
    };
    let board = encoding
        .puzzle()
        .zip(result.solution)
        .map(|(puzzle, solution)| render_solution(puzzle, &solution));
    print_verdict(
        &format!("{description}{optimality}\n{}", board.unwrap_or_default()),
        true,
    )
}

pub fn render_solution(puzzle: &Puzzle, solution: &Solution) -> String {
    Picture::new(puzzle).with_solution(solution).to_ansi()
}
