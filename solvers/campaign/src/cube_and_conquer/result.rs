//! The progress and the result of a cube-and-conquer run.

use std::path::Path;

use toughnut_certify::{CachedInstance, RefutationScope, Runner, VerificationResult};
use toughnut_cnf::{Input, Model};
use toughnut_common::Satisfiability;

use super::journal::CubeJournal;
use super::plan::{JOURNAL_FILE, MODEL_FILE};
use crate::Error;

/// The progress of a cube-and-conquer run.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct CubeProgress {
    /// The number of leaf cubes in the split tree.
    pub cube_count: usize,
    /// The number of leaf cubes that are neither refuted nor satisfied.
    pub open_count: usize,
    /// The decided fraction, from 0 to 1. The subcubes of a split have equal weights.
    pub done_fraction: f64,
    /// The total wall time of all cube attempts, summed over the jobs.
    pub seconds: f64,
}

/// The estimated time to solve the open cubes, summed over the jobs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TimeEstimate {
    /// The estimated remaining time, in seconds.
    pub seconds: f64,
    /// The standard error of `seconds`.
    pub standard_error: f64,
    /// The number of sampled cubes.
    pub sample_count: usize,
}

/// The result of solving or checking a formula by cube-and-conquer.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ConquerResult {
    /// The answer, only if it is verified.
    pub answer: Option<Satisfiability>,
    /// The reason why `answer` is `None`.
    pub detail: Option<String>,
    /// Whether a verified refutation covers the clauses or the original constraints.
    pub refutes: Option<RefutationScope>,
    /// The number of refuted cubes accepted from the journal, which earlier invocations verified.
    pub earlier_cubes: usize,
    /// The verified model.
    pub model: Option<Model>,
    /// The final cube counts.
    pub progress: CubeProgress,
    /// The time estimate, if one was requested and no sampled cube failed.
    pub estimate: Option<TimeEstimate>,
}

impl CubeProgress {
    pub(super) fn from_journal(journal: &CubeJournal) -> Self {
        Self {
            cube_count: journal.leaf_count,
            open_count: journal.open_count,
            // The floating-point sum of the fractions may not be exactly 1.
            done_fraction: match journal.open_count {
                0 => 1.0,
                _ => journal.fraction.clamp(0.0, 1.0),
            },
            seconds: journal.seconds,
        }
    }
}

impl ConquerResult {
    /// A result without an answer; `detail` is the reason.
    pub fn unknown(progress: CubeProgress, detail: String) -> Self {
        Self {
            detail: Some(detail),
            progress,
            ..Self::default()
        }
    }

    fn from_verification(progress: CubeProgress, verification: VerificationResult) -> Self {
        Self {
            answer: verification.answer.filter(|_| verification.is_verified()),
            detail: verification.detail,
            refutes: verification.refutes,
            progress,
            ..Self::default()
        }
    }

    /// Verifies the stored model, or else that the refuted cubes cover all assignments. The cover
    /// check does not trust the split tree.
    pub(super) fn verify(
        runner: &Runner,
        instance: &CachedInstance,
        directory: &Path,
        journal: CubeJournal,
    ) -> Result<Self, Error> {
        let progress = CubeProgress::from_journal(&journal);
        let model = Input::open(directory.join(MODEL_FILE)).and_then(Model::read);
        if !journal.has_model() {
            if model.is_ok_and(|model| instance.verify_model(&model).is_verified()) {
                let detail = format!(
                    "{JOURNAL_FILE} records every cube as refuted, but {MODEL_FILE} satisfies the formula; delete {JOURNAL_FILE} to solve the cubes again"
                );
                return Ok(Self::unknown(progress, detail));
            }
            let verification = runner.verify_subproblems(instance, &journal.into_refuted())?;
            return Ok(Self::from_verification(progress, verification));
        }
        let model = match model {
            Ok(model) => model,
            Err(error) => return Ok(Self::unknown(progress, error.to_string())),
        };
        let mut result = Self::from_verification(progress, instance.verify_model(&model));
        result.model = result.answer.map(|_| model);
        Ok(result)
    }
}
