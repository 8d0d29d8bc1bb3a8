//! Puzzle encoders, one module per constraint model.

mod coins;
mod dominoes;
mod edge;
mod encoder;
mod matching;
mod mccarthy;
mod pigeons;
mod tile;
mod tour;
mod tseitin;

use std::sync::Arc;

use toughnut_puzzles::{EncodingOptions, Puzzle, with_puzzle};

use crate::limit::TooLarge;
use encoder::Encode;
pub use encoder::Goal;
pub(crate) use encoder::PuzzleEncoder;

/// Creates the encoder for `puzzle`. Every puzzle type must implement [`Encode`].
pub(crate) fn create_encoder(
    puzzle: &Puzzle,
    options: EncodingOptions,
    goal: Goal,
) -> Result<Arc<dyn PuzzleEncoder>, TooLarge> {
    with_puzzle!(puzzle, problem => problem.create_encoder(options, goal))
}
