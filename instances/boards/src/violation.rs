//! Violations of a puzzle's rules.

use toughnut_common::format_count;

use crate::Square;
use crate::list_format::format_list;

/// A rule that a solution violates.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "each message says what its variant and fields mean"
)]
pub enum RuleViolation {
    #[error("the solution belongs to a different puzzle type")]
    WrongSolutionType,
    #[error("{0} is not a square of the board")]
    OffBoard(Square),
    #[error("{0} holds more than one coin")]
    DuplicateCoin(Square),
    #[error(
        "{square} has {} and needs an {} number",
        format_count(*.coins, "neighbouring coin"),
        if .coins % 2 == 0 { "odd" } else { "even" }
    )]
    Parity { square: Square, coins: usize },
    #[error("the placement has {} and may have at most {limit}", format_count(*.coins, "coin"))]
    TooManyCoins { coins: usize, limit: usize },
    #[error("the placement has {} and needs at least {limit}", format_count(*.coins, "coin"))]
    TooFewCoins { coins: usize, limit: usize },
    #[error("the piece on {} is not {expected}", format_list(.squares))]
    WrongShape {
        squares: Vec<Square>,
        expected: String,
    },
    #[error("{0} is covered twice")]
    CoveredTwice(Square),
    #[error("{0} is not covered")]
    Uncovered(Square),
    #[error("{0} is visited twice")]
    VisitedTwice(Square),
    #[error("{0} is not visited")]
    Unvisited(Square),
    #[error("{square} is step {step}, but the steps run from 1 to {last}")]
    StepOutOfRange {
        square: Square,
        step: usize,
        last: usize,
    },
    #[error("{first} and {second} are both step {step}")]
    DuplicateStep {
        first: Square,
        second: Square,
        step: usize,
    },
    #[error("step {step} on {from} and the next on {to} are not neighbours")]
    NonAdjacentSteps {
        step: usize,
        from: Square,
        to: Square,
    },
    #[error("step {step} must be on {clue} and is on {actual}")]
    ClueViolated {
        step: usize,
        clue: Square,
        actual: Square,
    },
    #[error("the tour ends on {last}, which is not a neighbour of its start on {first}")]
    NotClosed { first: Square, last: Square },
    #[error("the tiling has {} and needs exactly {expected}", format_count(*.actual, "monomer"))]
    MonomerCount { actual: usize, expected: usize },
    #[error("four tiles meet at the lower right corner of {0}")]
    FourTilesMeet(Square),
    /// A violated rule of a graph problem, as a message.
    #[error("{0}")]
    Graph(String),
}
