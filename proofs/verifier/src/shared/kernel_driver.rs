//! Submits steps to the kernel, counts accepted lemmas, and converts kernel errors to rejections.

use toughnut_cnf::Lit;
use toughnut_formats::Addition;
use toughnut_kernel::{KernelError, LazyKernel, Lemma, RedundancyKind, Refutation};

use super::stop_reason::{StepPosition, StopReason};
use crate::{RejectionReason, Statistics};

/// Counts of the lemmas and hints that the kernel has accepted.
#[derive(Clone, Copy, Default)]
pub struct AcceptedCounts {
    lemma_count: u64,
    rat_count: u64,
    witness_count: u64,
    hint_count: u64,
}

impl AcceptedCounts {
    #[inline]
    pub fn record_lemma(&mut self, redundancy_kind: RedundancyKind, hint_count: usize) {
        self.lemma_count += 1;
        self.rat_count += u64::from(matches!(redundancy_kind, RedundancyKind::Pivot(_)));
        self.witness_count += u64::from(redundancy_kind == RedundancyKind::Witness);
        self.hint_count += hint_count as u64;
    }

    pub fn copy_to_statistics(&self, statistics: &mut Statistics) {
        statistics.checked_lemmas = self.lemma_count;
        statistics.rat_lemmas = self.rat_count;
        statistics.witness_lemmas = self.witness_count;
        statistics.hints = self.hint_count;
    }
}

impl std::iter::Sum for AcceptedCounts {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, counts| Self {
            lemma_count: sum.lemma_count + counts.lemma_count,
            rat_count: sum.rat_count + counts.rat_count,
            witness_count: sum.witness_count + counts.witness_count,
            hint_count: sum.hint_count + counts.hint_count,
        })
    }
}

#[inline]
pub fn to_kernel_lemma<'a>(addition: &Addition<'a>) -> Lemma<'a> {
    Lemma {
        id: addition.id,
        clause: addition.clause,
        witness: addition.witness,
        substitution: addition.substitution,
        hints: addition.hints,
    }
}

pub struct KernelDriver<'a> {
    kernel: LazyKernel<'a>,
    pub accepted_counts: AcceptedCounts,
}

impl<'a> KernelDriver<'a> {
    /// `get_clause` must read the parsed formula, not the hint finder's untrusted copy.
    pub fn new(
        clause_count: usize,
        get_clause: impl Fn(usize) -> &'a [Lit] + Send + Sync + 'a,
    ) -> Self {
        Self {
            kernel: LazyKernel::new(clause_count, get_clause),
            accepted_counts: AcceptedCounts::default(),
        }
    }

    #[inline]
    pub fn add_lemma(
        &mut self,
        addition: &Addition,
        rup_only: bool,
    ) -> Result<RedundancyKind, KernelError> {
        let redundancy_kind = if rup_only {
            self.kernel.add_implied(&to_kernel_lemma(addition))?
        } else {
            self.kernel.add(&to_kernel_lemma(addition))?
        };
        self.accepted_counts
            .record_lemma(redundancy_kind, addition.hints.len());
        Ok(redundancy_kind)
    }

    /// Submits a lemma whose hints the checker generated, so a kernel error is an internal error.
    #[inline]
    pub fn add_elaborated_lemma(
        &mut self,
        addition: &Addition,
    ) -> Result<RedundancyKind, StopReason> {
        Ok(self.add_lemma(addition, false)?)
    }

    /// Passes ownership of the kernel to `operation`, which must return it unless it fails.
    pub fn with_owned_kernel<R>(
        &mut self,
        operation: impl FnOnce(LazyKernel<'a>) -> Result<(LazyKernel<'a>, R), KernelError>,
    ) -> Result<R, KernelError> {
        let kernel = std::mem::replace(&mut self.kernel, LazyKernel::new(0, |_| &[]));
        let (kernel, result) = operation(kernel)?;
        self.kernel = kernel;
        Ok(result)
    }

    /// Returns whether the clause was live.
    #[inline]
    pub fn delete_clause(&mut self, id: u64) -> bool {
        self.kernel.delete(id)
    }

    #[inline]
    pub fn clause(&self, id: u64) -> Option<Vec<Lit>> {
        self.kernel.clause(id)
    }

    /// The live clauses with their ids.
    pub fn live_clauses(&self) -> impl Iterator<Item = (u64, Vec<Lit>)> {
        self.kernel
            .live_ids()
            .map(|id| (id, self.clause(id).unwrap_or_default()))
    }

    #[inline]
    pub fn refutation(&self) -> Option<Refutation> {
        self.kernel.refutation()
    }

    /// Converts a kernel `error` into a rejection, for a lemma whose hints came from the proof.
    #[cold]
    pub fn build_rejection(
        &self,
        error: KernelError,
        addition: &Addition,
        position: StepPosition,
    ) -> StopReason {
        explain_kernel_error(error, addition, position, |id| self.clause(id))
    }

    pub fn into_parts(self) -> (LazyKernel<'a>, AcceptedCounts) {
        (self.kernel, self.accepted_counts)
    }
}

/// The rejection of a lemma whose hints came with the proof. `find_clause` looks up a live clause.
#[cold]
pub fn explain_kernel_error(
    error: KernelError,
    addition: &Addition,
    position: StepPosition,
    find_clause: impl Fn(u64) -> Option<Vec<Lit>>,
) -> StopReason {
    let get_clause = |id| find_clause(id).unwrap_or_else(|| addition.clause.to_vec());
    let reason = match (error, addition.witness, addition.clause) {
        (KernelError::NoConflict, _, []) => RejectionReason::NoConflict,
        (KernelError::NoConflict, ..) => RejectionReason::NotRup,
        (KernelError::Uncovered(id), [], &[pivot, ..]) => RejectionReason::NotRat {
            pivot,
            candidate_clause: get_clause(id),
        },
        (KernelError::Uncovered(id), ..) => RejectionReason::InvalidWitness {
            candidate_clause: get_clause(id),
        },
        (KernelError::ContradictoryWitness(variable), ..) => {
            RejectionReason::ContradictoryWitness(variable)
        }
        (KernelError::IdInUse(id), ..) => RejectionReason::IdInUse(id),
        (KernelError::UnknownHint(id), ..) => RejectionReason::UnknownHint(id),
        (KernelError::HintNotUnit(id), ..) => RejectionReason::HintNotUnit {
            id,
            clause: get_clause(id),
        },
        // A size limit was exceeded, or the reader failed to reject malformed input.
        _ => return error.into(),
    };
    let witness = [addition.witness, addition.substitution].concat();
    StopReason::rejected(position, addition.clause.to_vec(), witness, reason)
}
