//! Checks a pseudo-Boolean or MaxSAT solver's assignment, its cost and its claim of optimality.

use std::cell::Cell;
use std::time::{Duration, Instant};

use toughnut_common::format_count;
use toughnut_constraints::Weight;
use toughnut_families::{Encoding, InvalidAnswer, OptimiserAnswer};
use toughnut_puzzles::{Objective, Puzzle, Solution};

use super::optimum::{OptimiseOptions, optimise};

/// The parameters of [`check_answer`].
#[derive(Debug, Clone, Copy)]
pub struct AnswerOptions {
    /// Whether to maximise the cost, as in [`OptimiseOptions::maximise`].
    pub maximise: bool,
    /// Whether a tiling may leave squares uncovered.
    pub partial: bool,
    /// The time limit of the search that decides a claim of optimality.
    pub timeout: Duration,
}

/// Why an answer is not verified.
#[derive(Debug, thiserror::Error)]
pub enum AnswerRejection {
    /// The assignment violates a constraint, or its declared cost is wrong.
    #[error(transparent)]
    Invalid(InvalidAnswer),
    /// The optimality claim is false. Holds the claimed cost and the cost of a better solution.
    #[error("the solver calls {0} optimal, and that is false: a solution costs {1}")]
    NotOptimal(Weight, Weight),
    /// Holds the number of uncovered squares, when [`AnswerOptions::partial`] is false.
    #[error(
        "the answer leaves {} uncovered, but the spec requires a complete tiling; for a partial one, give its file or --partial",
        format_count(*.0, "square")
    )]
    PartialTiling(Weight),
    /// The claim of optimality was neither proved nor refuted, for this reason.
    #[error("the solution holds, but its optimality stays open: {0}")]
    Undecided(String),
}

/// The result of [`check_answer`].
#[derive(Debug, Default)]
pub struct AnswerResult {
    /// The reason for rejection, or `None` if the answer is verified.
    pub error: Option<AnswerRejection>,
    /// The cost of a valid assignment, if there is an objective.
    pub cost: Option<Weight>,
    /// The optimum, or the cost of a solution that refutes the claim of optimality.
    pub best_cost: Option<Weight>,
    /// The puzzle's solution that a valid assignment decodes to.
    pub solution: Option<Solution>,
}

impl AnswerResult {
    /// Whether the cost is optimal, if that is known.
    pub fn is_optimal(&self) -> Option<bool> {
        Some(self.cost? == self.best_cost?)
    }
}

/// Checks an answer against the constraints. A claim of optimality is decided by the puzzle's
/// closed form if it has one, and otherwise by [`optimise`].
pub fn check_answer(
    encoding: &Encoding,
    answer: &OptimiserAnswer,
    options: AnswerOptions,
) -> AnswerResult {
    let mut result = AnswerResult::default();
    match answer.check(encoding) {
        Ok(verified_answer) => {
            (result.cost, result.solution) = (verified_answer.cost, verified_answer.solution)
        }
        Err(error) => result.error = Some(AnswerRejection::Invalid(error)),
    }
    let Some(cost) = result.cost else {
        return result;
    };
    let objective = encoding.puzzle().and_then(Puzzle::objective);
    result.best_cost = match encoding.puzzle() {
        _ if options.maximise => None,
        _ if objective.is_some() && cost == 0 => Some(0),
        puzzle => puzzle
            .and_then(Puzzle::min_cost)
            .map(|minimum| minimum as Weight),
    };
    if answer.claims_optimum && result.best_cost.is_none() {
        match search_better_cost(encoding, answer, cost, options) {
            Ok(best_cost) => result.best_cost = Some(best_cost),
            Err(reason) => result.error = Some(AnswerRejection::Undecided(reason)),
        }
    }
    if let Some(best_cost) = result
        .best_cost
        .filter(|&best| answer.claims_optimum && best != cost)
    {
        result.error = Some(AnswerRejection::NotOptimal(cost, best_cost));
    } else if objective == Some(Objective::UncoveredSquares) && cost > 0 && !options.partial {
        result.error = Some(AnswerRejection::PartialTiling(cost));
    }
    result
}

/// Returns the cost of a better solution, or `cost` if that is proved optimal.
fn search_better_cost(
    encoding: &Encoding,
    answer: &OptimiserAnswer,
    cost: Weight,
    AnswerOptions {
        maximise, timeout, ..
    }: AnswerOptions,
) -> Result<Weight, String> {
    let (start_time, is_improved) = (Instant::now(), Cell::new(false));
    let options = OptimiseOptions {
        maximise,
        start: Some(&answer.model),
        stop: &|| is_improved.get() || start_time.elapsed() > timeout,
        progress: &|_, best_cost| {
            is_improved.set(best_cost.is_some_and(|best_cost| best_cost != cost))
        },
        ..OptimiseOptions::default()
    };
    let optimum = optimise(encoding, options).map_err(|error| error.to_string())?;
    let best_cost = optimum.cost.filter(|&best| optimum.optimal || best != cost);
    best_cost.ok_or_else(|| format!("no proof was found in {timeout:?}"))
}
