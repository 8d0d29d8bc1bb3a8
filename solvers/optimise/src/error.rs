//! The optimiser's error type.

use std::io;

use toughnut_families::{EncodeError, InvalidAnswer};
use toughnut_verifier::InvalidStep;

/// Why optimisation failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OptimiseError {
    /// The problem cannot be optimised as asked.
    #[error("{0}")]
    Unsupported(&'static str),
    /// The problem has no formula.
    #[error(transparent)]
    Encode(#[from] EncodeError),
    /// CaDiCaL failed.
    #[error(transparent)]
    Solver(#[from] toughnut_backends::Error),
    /// The proof cannot be written.
    #[error("cannot write the proof: {0}")]
    Write(#[from] io::Error),
    /// A solution violates the constraints.
    #[error("a solution is wrong: {0}")]
    Solution(#[from] InvalidAnswer),
    /// The kernel rejected a step, or the search contradicts itself.
    #[error("nothing is verified, because of a bug in toughnut's optimiser: {0}")]
    Internal(String),
}

impl From<InvalidStep> for OptimiseError {
    fn from(step: InvalidStep) -> Self {
        Self::Internal(step.to_string())
    }
}
