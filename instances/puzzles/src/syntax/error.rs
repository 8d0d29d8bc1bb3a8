//! Spec parsing errors.

use toughnut_common::{quote_input, suggest_name};

use crate::TextError;

/// An invalid spec, with the cause.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", quote_input(.spec))]
#[non_exhaustive]
pub struct SpecError {
    /// The input text.
    pub spec: String,
    /// The cause of the error.
    #[source]
    pub problem: SpecProblem,
}

/// The cause of a [`SpecError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SpecProblem {
    /// A family, key, piece or value that does not exist.
    #[error("unknown {subject} {}; {}", quote_input(.input), suggest_name(.input, .choices.iter().copied()))]
    Unknown {
        /// The kind of name.
        subject: String,
        /// The name in the input.
        input: String,
        /// The valid names.
        choices: Vec<&'static str>,
    },
    /// A value that is malformed, or does not fit the rest of the spec.
    #[error("{0}")]
    Invalid(String),
    /// One of the [`limits`](crate::limits) is exceeded.
    #[error("the limit is {limit} {subject}")]
    TooLarge {
        /// The quantity that is limited.
        subject: &'static str,
        /// The maximum allowed value.
        limit: usize,
    },
    /// The board file cannot be used.
    #[error(transparent)]
    Drawing(#[from] TextError),
}

impl SpecProblem {
    pub(crate) fn unknown(
        subject: impl Into<String>,
        input: &str,
        choices: Vec<&'static str>,
    ) -> Self {
        Self::Unknown {
            subject: subject.into(),
            input: input.into(),
            choices,
        }
    }
}
