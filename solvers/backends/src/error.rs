//! Errors that prevent a solver from running.

use std::io;
use std::path::Path;

use toughnut_cnf::{TooManyVariables, WriteError};

/// A solver could not be set up, or its files could not be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A proof or a scratch file could not be written.
    #[error(transparent)]
    Write(#[from] WriteError),
    /// The formula's XOR rows cannot be turned into clauses.
    #[error(transparent)]
    Xors(#[from] TooManyVariables),
    /// A program could not be started or monitored.
    #[error("cannot run `{program}`: {reason}")]
    Launch {
        /// The program.
        program: String,
        /// The cause.
        reason: String,
    },
    /// A solver does not have an option, or the option does not take the value.
    #[error("{solver} cannot take the option `{option}`: {reason}")]
    Option {
        /// The solver.
        solver: &'static str,
        /// The option's original text.
        option: String,
        /// Why it is invalid.
        reason: String,
    },
    /// A command template is invalid.
    #[error("the command `{template}` {reason}")]
    Template {
        /// The template's original text.
        template: String,
        /// Why it is invalid.
        reason: String,
    },
    /// The seed exceeds the solver's maximum.
    #[error("{solver} takes seeds up to {max_seed}, and {seed} is larger")]
    Seed {
        /// The solver.
        solver: String,
        /// The seed.
        seed: u32,
        /// The maximum seed that the solver accepts.
        max_seed: u32,
    },
    /// A system resource was exhausted, so the run is not a result for the program.
    #[error("{program} could not finish: {reason}")]
    Resource {
        /// The program.
        program: String,
        /// The exhausted resource.
        reason: String,
    },
    /// A linked solver could not allocate memory.
    #[error("out of memory")]
    OutOfMemory,
    /// A failure of a backend defined outside this crate.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// Returns a function for `map_err` that names the file in an I/O error.
    pub fn from_write(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        move |source| Self::Write(WriteError::new(path, source))
    }
}
