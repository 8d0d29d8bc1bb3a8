use std::io;

use toughnut_cnf::{ReadError, TooManyVariables};

use crate::{Rejection, Verdict};

/// An error that prevents a verdict. It does not imply that the proof is invalid.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CheckError {
    /// The proof could not be read, is malformed, or is in an unsupported format.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// The formula's XOR rows cannot be expanded.
    #[error(transparent)]
    Expansion(#[from] TooManyVariables),
    /// A size limit of the checker was exceeded.
    #[error(
        "the proof is too large: the limits are 16 GiB of live clauses, and 2^31 lemmas unless it is hinted and not trimmed"
    )]
    TooLarge,
    /// An internal error, such as the kernel rejecting hints that the checker generated.
    #[error(
        "internal checker error ({0}); this is a bug in toughnut and does not imply that the proof is invalid"
    )]
    Internal(String),
    /// The conversion requires checking the proof, and the proof is not verified.
    #[error("cannot add hints to the proof: {0}")]
    NotVerified(Verdict),
    /// A core or a trimmed proof was requested for a non-clausal proof.
    #[error(
        "{0} is a VeriPB proof about constraints, which cannot be trimmed and has no clausal core"
    )]
    CannotTrim(String),
    /// A core, a trimmed proof or another format was requested of a refutation that needs XOR steps.
    #[error(
        "the refutation in {0} needs XOR steps, so it cannot be trimmed, has no core of clauses, and can be written only as XLRUP"
    )]
    CannotTrimXors(String),
    /// A converted proof could not be written.
    #[error("cannot write the proof: {0}")]
    Write(#[source] io::Error),
    /// A FRAT proof uses XOR constraints, and its clausal steps alone are not a refutation. Holds
    /// the first step that does not follow from clauses.
    #[error("the proof needs XOR reasoning (FRAT-XOR), which toughnut does not check: {0}")]
    NeedsXorReasoning(Box<Rejection>),
}
