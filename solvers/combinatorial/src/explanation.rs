//! A puzzle's answer and its combinatorial proof.

use toughnut_boards::{RuleViolation, Size, Solution, Square};

use crate::Heights;

/// The answer to a puzzle, with its supporting evidence.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// Whether a solution exists; `None` when no argument decides it.
    pub solvable: Option<bool>,
    /// A short, stable name for the argument, such as `hall`.
    pub argument: &'static str,
    /// The argument in sentences.
    pub reasons: Vec<String>,
    /// A solution if there is one; otherwise, for dominoes, a maximum partial tiling.
    pub solution: Option<Solution>,
    /// The squares that the argument refers to, such as a Hall violator.
    pub marked: Vec<Square>,
    /// The squares that the argument contrasts with `marked`, such as a Hall set's neighbours.
    pub contrasted: Vec<Square>,
    /// Gomory's Hamiltonian cycle of the board.
    pub cycle: Vec<Square>,
    /// The weights of a colouring found by Gaussian elimination.
    pub weights: Option<Weights>,
    /// Thurston's height function, or the part of it that rules out a tiling.
    pub heights: Option<Heights>,
    /// Set when random trials find no solution: the false-negative probability is at most
    /// `2^-error_exponent`. `solvable` is then `None`.
    pub error_exponent: Option<u8>,
    /// The boards of a construction that is shown step by step, in order.
    pub stages: Vec<Stage>,
}

/// One board of the coin construction of Okamoto, Salehi and Zhang.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stage {
    /// A one-line description of the stage's size and derivation.
    pub caption: String,
    /// The dimensions of the rectangle.
    pub size: Size,
    /// The placement.
    pub coins: Solution,
    /// The squares from which the placement was extended.
    pub initial: Vec<Square>,
    /// The 0-based indices of the columns that are empty by Proposition 2.4.
    pub empty_columns: Vec<usize>,
    /// The squares with the wrong parity of neighbouring coins.
    pub violated: Vec<Square>,
}

/// Square weights whose sum modulo `modulus` is 0 for every piece and non-zero for the region.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Weights {
    /// The modulus of the weight sums.
    pub modulus: usize,
    /// The weights in row-major order. A removed square has weight 0.
    pub by_square: Vec<usize>,
}

impl Explanation {
    pub(crate) fn solved(argument: &'static str, reasons: Vec<String>, solution: Solution) -> Self {
        Self {
            solvable: Some(true),
            argument,
            reasons,
            solution: Some(solution),
            ..Self::default()
        }
    }

    /// The explanation of a puzzle that `argument` refutes.
    pub fn unsolvable(argument: &'static str, reasons: Vec<String>) -> Self {
        Self {
            solvable: Some(false),
            argument,
            reasons,
            ..Self::default()
        }
    }

    pub(crate) fn unknown(reason: impl Into<String>) -> Self {
        Self {
            argument: "none",
            reasons: vec![reason.into()],
            ..Self::default()
        }
    }

    pub(crate) fn with_marked(self, marked: Vec<Square>) -> Self {
        Self { marked, ..self }
    }
}

/// A classical argument about dominoes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Argument {
    /// A domino covers one square of each colour.
    Colour,
    /// The parities of the dominoes that cross each line are inconsistent with the area.
    Winograd,
    /// A tiled region has as many black boundary edges as red ones.
    Boundary,
    /// The removed squares cut a cycle through the board into even paths.
    Gomory,
    /// A set of squares of one colour is larger than its neighbourhood.
    Hall,
    /// Thurston's height function, on a non-periodic region without holes.
    Heights,
    /// Random weights isolate a minimum-weight tiling. This is `Puzzle::isolate` with seed 0 and
    /// [`DEFAULT_TRIALS`](Self::DEFAULT_TRIALS).
    Isolation,
}

impl Argument {
    /// The default number of trials of [`Isolation`](Self::Isolation).
    pub const DEFAULT_TRIALS: u8 = 20;
}

/// An error in computing an explanation.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ExplainError {
    /// The requested argument does not apply to this puzzle.
    #[error("the requested argument does not apply: {0}")]
    NotApplicable(String),
    /// The evidence failed its check, which is a bug in toughnut.
    #[error("the explanation failed validation, which is a bug in toughnut: {0}")]
    Internal(String),
    /// The argument would exceed one of the [`limits`](crate::limits).
    #[error("the requested argument is too expensive: {0}")]
    LimitExceeded(String),
}

impl From<RuleViolation> for ExplainError {
    fn from(violation: RuleViolation) -> Self {
        Self::Internal(violation.to_string())
    }
}
