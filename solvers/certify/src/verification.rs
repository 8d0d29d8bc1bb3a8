//! Verifies a solver's answer.
//!
//! [`Status::Solved`] arises in two places only: where the checker accepts a model, and where a
//! checker accepts a proof. [`Status::Wrong`] needs evidence against the solver. Whatever toughnut
//! cannot parse or verify is [`Status::Unverified`].

use std::time::Duration;

use serde::{Deserialize, Serialize};
use toughnut_backends::{Answer, UnknownReason};
use toughnut_checker::{WrongModel, check_model};
use toughnut_common::Satisfiability;
use toughnut_formats::Format;
use toughnut_verifier::TrimmedProof;

use crate::{CachedInstance, Status};

/// The built-in checker's name in result records.
const BUILTIN_CHECKER: &str = "toughnut";
const EARLY_DELETION_WARNING: &str = "the proof holds only with its deletions ignored";

/// The level at which unsatisfiability is verified: clauses or constraints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RefutationScope {
    /// The instance's clauses. That they follow from its constraints has not been checked.
    Clauses,
    /// The instance's constraints, since each clause is derived from them by checked steps.
    Constraints,
}

/// The errors that callers must tell apart. `detail` describes these and all others.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum VerificationError {
    /// The proof cannot be parsed.
    MalformedProof,
    /// The proof was parsed and does not refute the formula. Holds the checker's message.
    RejectedProof(String),
}

/// The result of checking a solver's model or proof.
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct VerificationResult {
    /// [`Status::Solved`] if, and only if, the answer is verified.
    pub status: Status,
    /// The solver's claimed answer.
    pub answer: Option<Satisfiability>,
    /// The reason, if `status` is not `Solved`.
    pub detail: Option<String>,
    /// The size of the proof, if there was one.
    pub proof_bytes: Option<u64>,
    /// The duration of the check, if a check ran.
    pub check_time: Option<Duration>,
    /// Whether a verified proof refutes the clauses or the constraints.
    pub refutes: Option<RefutationScope>,
    /// Whether the proof deletes a clause that it still needs, and holds once its deletions are
    /// ignored. It is then a refutation, and only a forward check rejects it.
    pub deletes_too_early: bool,
    /// The checkers that accepted the answer: `toughnut`, an external checker's file name, or both.
    pub verified_by: Option<String>,
    /// The peak resident memory of the check, in bytes, if it ran in a subprocess.
    pub check_memory: Option<u64>,
    /// Whether the answer is unverified because the clauses do not encode the problem.
    pub is_encoder_error: bool,
    /// The error in the proof, if any.
    pub error: Option<VerificationError>,
    /// The format that the proof was read in.
    #[serde(with = "format_extension")]
    pub format: Option<Format>,
    /// The verified proof, under [`CheckMode::Trimming`](crate::CheckMode::Trimming).
    #[serde(skip)]
    pub trimmed: Option<TrimmedProof>,
}

impl VerificationResult {
    /// Creates a result with status `Unverified` and the reason `detail`.
    pub(crate) fn unverified(detail: impl Into<String>) -> Self {
        Self {
            status: Status::Unverified,
            answer: None,
            detail: Some(detail.into()),
            proof_bytes: None,
            check_time: None,
            refutes: None,
            deletes_too_early: false,
            verified_by: None,
            check_memory: None,
            is_encoder_error: false,
            error: None,
            format: None,
            trimmed: None,
        }
    }

    pub(crate) fn interrupted() -> Self {
        Self::unverified("the check was interrupted")
    }

    /// Creates the result for a model or proof that the built-in checker accepted.
    pub(crate) fn verified() -> Self {
        let mut result = Self::unverified("");
        result.set_verified(BUILTIN_CHECKER.to_owned());
        result
    }

    pub(crate) fn set_verified(&mut self, checkers: String) {
        (self.status, self.verified_by) = (Status::Solved, Some(checkers));
        (self.detail, self.error) = (None, None);
    }

    pub(crate) fn set_failed(&mut self, status: Status, detail: String) {
        (self.status, self.detail) = (status, Some(detail));
        (self.verified_by, self.trimmed) = (None, None);
    }

    /// Whether the model or proof was checked and holds.
    pub fn is_verified(&self) -> bool {
        self.status == Status::Solved
    }

    fn set_encoder_error(&mut self, detail: String) {
        self.set_failed(Status::Unverified, detail);
        self.is_encoder_error = true;
    }

    /// The solver's answer, unless it has been disproved.
    pub fn unrefuted_answer(&self) -> Option<Satisfiability> {
        self.answer.filter(|_| self.status != Status::Wrong)
    }

    /// Sets `refutes` from `is_derived`, the result of the derivation check. Clauses that do
    /// not follow from the constraints are no evidence against the solver.
    pub(crate) fn apply_derivation(&mut self, is_derived: Result<bool, String>) {
        match is_derived {
            Ok(true) => self.refutes = Some(RefutationScope::Constraints),
            Ok(false) => self.refutes = Some(RefutationScope::Clauses),
            Err(error) => {
                let detail = format!(
                    "the clauses are refuted, but by a bug in the encoder they do not follow from the constraints: {error}"
                );
                self.set_encoder_error(detail);
            }
        }
    }

    /// A warning to show even though the answer is verified.
    pub fn warning(&self) -> Option<&'static str> {
        (self.deletes_too_early && self.is_verified()).then_some(EARLY_DELETION_WARNING)
    }
}

/// Checks the answer's model, or completes the result of checking its proof. Then compares the
/// answer with the expected answer, if a theorem gives one.
pub(crate) fn verify_answer(
    instance: &CachedInstance,
    answer: &Answer,
    proof: Option<VerificationResult>,
) -> VerificationResult {
    let expected = get_claim(answer).and_then(|_| instance.expected());
    let mut result =
        proof.unwrap_or_else(|| VerificationResult::unverified("the solver offers no proof"));
    result.answer = get_claim(answer);
    let reason = result
        .detail
        .clone()
        .filter(|_| result.status == Status::Wrong);
    match (answer, reason) {
        (Answer::Sat(model), reason) => match (check_model(instance.instance(), model), reason) {
            (Ok(_), None) => result.set_verified(BUILTIN_CHECKER.to_owned()),
            (Ok(_), Some(reason)) => {
                let detail = format!("the model holds, but the proof is invalid; {reason}");
                result.set_failed(Status::Wrong, detail);
            }
            (Err(error @ WrongModel::Encoder(_)), _) => result.set_encoder_error(error.to_string()),
            (Err(error), _) => result.set_failed(
                Status::Wrong,
                UnknownReason::BadModel(error.to_string()).to_string(),
            ),
        },
        (Answer::Unsat(_), Some(reason)) if result.deletes_too_early => {
            let detail = format!(
                "the answer is right, but the proof is invalid; {EARLY_DELETION_WARNING}: {reason}"
            );
            result.set_failed(Status::Wrong, detail);
        }
        (Answer::Unsat(_), Some(reason)) => {
            result.set_failed(Status::Wrong, describe_rejection(&reason, expected))
        }
        (Answer::Unsat(_), None) => {}
        (Answer::Unknown(reason), _) => result.set_failed(to_status(reason), reason.to_string()),
    }
    if let Some((actual, expected)) = result.answer.zip(expected)
        && actual != expected
    {
        let encoding = instance.instance().encoding.as_ref();
        let mismatch_message = format!("but by a theorem the answer is {expected}");
        if !encoding.is_some_and(|encoding| encoding.spec().options().has_user_encoder()) {
            let default_evidence = "its evidence was accepted, which is a bug in the checker";
            let evidence = result.detail.as_deref().unwrap_or(default_evidence);
            result.set_failed(
                Status::Wrong,
                format!("it says {actual}, {mismatch_message}; {evidence}"),
            );
        } else if result.is_verified() {
            // A theorem is about the puzzle, and a user's encoder may have encoded it incorrectly.
            let detail = format!(
                "the user's encoder is incorrect: its clauses are {actual}, {mismatch_message}"
            );
            result.set_encoder_error(detail);
        }
    }
    result
}

fn get_claim(answer: &Answer) -> Option<Satisfiability> {
    match answer {
        Answer::Sat(_)
        | Answer::Unknown(
            UnknownReason::NoModel | UnknownReason::BadModel(_) | UnknownReason::UnreadableModel(_),
        ) => Some(Satisfiability::Sat),
        Answer::Unsat(_) => Some(Satisfiability::Unsat),
        Answer::Unknown(_) => None,
    }
}

/// A rejected proof does not show that the formula has a model.
fn describe_rejection(reason: &str, expected: Option<Satisfiability>) -> String {
    let prefix = match expected {
        Some(Satisfiability::Unsat) => {
            "the answer is right by a theorem, but the proof is invalid; "
        }
        Some(Satisfiability::Sat) => "",
        None => "the answer may be right, but the proof is invalid; ",
    };
    format!("{prefix}the solver's proof is rejected: {reason}")
}

fn to_status(reason: &UnknownReason) -> Status {
    match reason {
        UnknownReason::Timeout => Status::Timeout,
        UnknownReason::Memout => Status::Memout,
        UnknownReason::Crash(_) => Status::Crash,
        UnknownReason::NoModel | UnknownReason::UnreadableModel(_) => Status::Unverified,
        UnknownReason::BadModel(_) => Status::Wrong,
        _ => Status::Unknown,
    }
}

/// Serializes a proof format as its extension.
mod format_extension {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use toughnut_formats::Format;

    pub fn serialize<S: Serializer>(
        format: &Option<Format>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        format.map(Format::extension).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<Format>, D::Error> {
        let extension = Option::<String>::deserialize(deserializer)?;
        extension
            .map(|extension| extension.parse().map_err(serde::de::Error::custom))
            .transpose()
    }
}
