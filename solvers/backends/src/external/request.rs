//! Per-run options, and the conditions under which arguments are passed.

/// The proof and seed options of a run.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct SolveRequest {
    /// Whether a refutation should come with a proof.
    pub proof: bool,
    /// Whether a proof with hints is preferred.
    pub prefer_hints: bool,
    /// Whether the proof may have SR steps, which DRAT and LRAT cannot express.
    pub allow_substitution: bool,
    /// A seed, for solvers that support one.
    pub seed: Option<u32>,
}

impl SolveRequest {
    /// Requests the proof format that is fastest to check.
    pub fn for_checking(seed: Option<u32>) -> Self {
        Self {
            proof: true,
            prefer_hints: true,
            allow_substitution: true,
            seed,
        }
    }
}

/// The condition under which an argument is passed to the solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ArgumentCondition {
    /// In every run.
    Always,
    /// If the run has a seed.
    Seeded,
    /// If a proof is requested.
    ProofRequested,
    /// If a proof is requested, preferably with hints.
    HintsPreferred,
    /// If a proof is requested, and it may have SR steps.
    SubstitutionAllowed,
}

impl ArgumentCondition {
    pub(super) fn is_satisfied_by(self, request: &SolveRequest) -> bool {
        match self {
            Self::Always => true,
            Self::Seeded => request.seed.is_some(),
            Self::ProofRequested => request.proof,
            Self::HintsPreferred => request.proof && request.prefer_hints,
            Self::SubstitutionAllowed => request.proof && request.allow_substitution,
        }
    }
}
