use toughnut_cnf::{Lit, Location, ReadError};
use toughnut_kernel::KernelError;

use crate::{CheckError, Rejection, RejectionReason};

/// The number of a proof step, and its line or byte offset.
#[derive(Clone, Copy, Debug)]
pub struct StepPosition {
    pub step_number: u64,
    pub location: Location,
}

impl StepPosition {
    /// The position of a step that the checker derives, which is not in the proof.
    pub const IMPLICIT: Self = Self {
        step_number: 0,
        location: Location::Line(0),
    };
}

/// Why a check ended without a refutation.
#[derive(Debug)]
pub enum StopReason {
    /// Also holds the step's witness and substitution, to detect an ambiguous parse.
    Rejected(Box<Rejection>, Vec<Lit>),
    Unfinished,
    TimedOut,
    Failed(Box<CheckError>),
}

impl StopReason {
    pub fn rejected(
        position: StepPosition,
        clause: Vec<Lit>,
        witness: Vec<Lit>,
        reason: RejectionReason,
    ) -> Self {
        let StepPosition {
            step_number,
            location,
        } = position;
        Self::Rejected(
            Box::new(Rejection {
                step: step_number,
                location,
                clause,
                reason,
            }),
            witness,
        )
    }

    /// The error for a possibly valid step that uses an unsupported `feature`.
    pub fn unsupported(proof_name: &str, position: StepPosition, feature: &str) -> Self {
        let (proof_name, location, feature) =
            (proof_name.to_owned(), position.location, feature.to_owned());
        ReadError::UnsupportedStep {
            name: proof_name,
            location,
            feature,
        }
        .into()
    }

    /// An internal error, which indicates a bug in toughnut.
    pub fn internal(message: impl Into<String>) -> Self {
        CheckError::Internal(message.into()).into()
    }
}

impl From<CheckError> for StopReason {
    fn from(error: CheckError) -> Self {
        Self::Failed(Box::new(error))
    }
}

impl From<ReadError> for StopReason {
    fn from(error: ReadError) -> Self {
        CheckError::Read(error).into()
    }
}

/// For kernel errors on hints that the checker generated, which the proof cannot have caused.
impl From<KernelError> for StopReason {
    fn from(error: KernelError) -> Self {
        match error {
            KernelError::TooLarge => CheckError::TooLarge.into(),
            other => Self::internal(format!("{other:?}")),
        }
    }
}

impl From<toughnut_hints::CapacityError> for StopReason {
    fn from(_: toughnut_hints::CapacityError) -> Self {
        CheckError::TooLarge.into()
    }
}
