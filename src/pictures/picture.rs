//! The contents of a picture.

use toughnut_puzzles::{Colour, Explanation, Heights, Puzzle, Solution, Square, Weights};

/// The maximum number of squares in an SVG picture.
pub const MAX_SVG_SQUARES: usize = 250_000;

/// A picture that would have more than [`MAX_SVG_SQUARES`] squares, or a puzzle with no board.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct DrawError(String);

impl DrawError {
    pub(super) fn check_size(square_count: usize) -> Result<(), Self> {
        if square_count > MAX_SVG_SQUARES {
            return Err(Self(format!(
                "the picture would have {square_count} squares, and the limit for SVG is {MAX_SVG_SQUARES}"
            )));
        }
        Ok(())
    }

    pub(super) fn no_board() -> Self {
        Self("this puzzle is a graph problem, so there is no board to draw".into())
    }
}

/// A puzzle's board, with an optional solution and annotations.
#[derive(Debug, Clone, Copy)]
pub struct Picture<'a> {
    pub(super) puzzle: &'a Puzzle,
    pub(super) solution: Option<&'a Solution>,
    pub(super) marked: &'a [Square],
    pub(super) contrasted: &'a [Square],
    pub(super) cycle: &'a [Square],
    pub(super) weights: Option<&'a Weights>,
    pub(super) heights: Option<&'a Heights>,
    /// Squares that a construction starts from. They are tinted, and keep their symbols.
    pub(super) initial: &'a [Square],
    pub(super) unabridged: bool,
}

impl<'a> Picture<'a> {
    /// Creates a picture of the empty board, with a tour's clues.
    pub fn new(puzzle: &'a Puzzle) -> Self {
        Self {
            puzzle,
            solution: None,
            marked: &[],
            contrasted: &[],
            cycle: &[],
            weights: None,
            heights: None,
            initial: &[],
            unabridged: false,
        }
    }

    /// Creates a picture of the board with the solution and annotations of `explanation`.
    pub fn from_explanation(puzzle: &'a Puzzle, explanation: &'a Explanation) -> Self {
        Self {
            solution: explanation.solution.as_ref(),
            marked: &explanation.marked,
            contrasted: &explanation.contrasted,
            cycle: &explanation.cycle,
            weights: explanation.weights.as_ref(),
            heights: explanation.heights.as_ref(),
            ..Self::new(puzzle)
        }
    }

    /// Shows a solution, which may be partial or invalid.
    pub fn with_solution(self, candidate: impl Into<Option<&'a Solution>>) -> Self {
        Self {
            solution: candidate.into(),
            ..self
        }
    }

    /// Marks squares. In text they show as `*`.
    pub fn with_marked(mut self, squares: &'a [Square]) -> Self {
        self.marked = squares;
        self
    }

    /// Sets whether text output shows a large board in full instead of a summary.
    pub fn unabridged(self, unabridged: bool) -> Self {
        Self { unabridged, ..self }
    }

    /// The weight of a square that is not removed, if the picture has weights.
    pub(super) fn weight(&self, square: Square) -> Option<usize> {
        let region = self
            .puzzle
            .board()
            .filter(|region| region.contains(square))?;
        self.weights?
            .by_square
            .get(region.size().index(square))
            .copied()
    }

    /// The colour in which a square is drawn. Planted coins have their odd squares red, and a free
    /// square has no colour.
    pub(super) fn square_colour(&self, square: Square) -> Option<Colour> {
        match self.puzzle {
            Puzzle::Coins(coins) => match coins.needs_odd(square)? {
                is_odd if coins.planted_coins().is_some() => {
                    Some(Colour::BOTH[usize::from(is_odd)])
                }
                _ => Some(square.colour()),
            },
            _ => Some(square.colour()),
        }
    }
}
