use serde::Serialize;

/// Counts and times of a check.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// Clauses in the formula, with XOR rows expanded.
    pub formula_clauses: u64,
    /// Clauses that the proof adds.
    pub lemmas: u64,
    /// Clauses that the proof asks to delete.
    pub deletions: u64,
    /// Deletions that the deletion rule ignored.
    pub ignored_deletions: u64,
    /// Deletions of a clause that was not live.
    pub absent_deletions: u64,
    /// Lemmas that the kernel accepted, including the units that the checker derived.
    pub checked_lemmas: u64,
    /// Checked lemmas that required RAT.
    pub rat_lemmas: u64,
    /// Checked lemmas that required a PR or SR witness.
    pub witness_lemmas: u64,
    /// Total number of hints of the checked lemmas.
    pub hints: u64,
    /// Accepted steps of XLRUP that add an XOR, or a clause from XORs.
    pub xor_steps: u64,
    /// Literals that the backward pass assigned while finding hints, summed over all threads.
    pub assigned_literals: u64,
    /// Clauses of the formula that the refutation needs, if the proof was trimmed.
    pub core_clauses: Option<u64>,
    /// Lemmas of the proof that the refutation needs, and the empty clause, if it was trimmed.
    pub core_lemmas: Option<u64>,
    /// Maximum number of threads.
    pub threads: usize,
    /// Wall time.
    pub seconds: f64,
    /// Wall time of each phase.
    pub phase_seconds: PhaseSeconds,
}

/// The wall time of each [`Phase`](crate::Phase) of a check.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PhaseSeconds {
    /// Loading the parsed formula and reading the proof; in a streaming check, checking it too.
    pub reading: f64,
    /// The backward pass, with the kernel's check of RUP lemmas.
    pub finding_hints: f64,
    /// Searching for the first invalid step.
    pub finding_fault: f64,
    /// The kernel's pass over the non-RUP lemmas, or over a streaming check's trimmed proof.
    pub confirming: f64,
}
