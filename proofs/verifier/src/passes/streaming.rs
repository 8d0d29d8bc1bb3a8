//! The back end shared by the passes that submit each step to the kernel as it is read.

use toughnut_formats::Addition;
use toughnut_kernel::RedundancyKind;

use crate::shared::context::CheckContext;
use crate::shared::kernel_driver::KernelDriver;
use crate::shared::stop_reason::StopReason;
use crate::trimming::{CertifiedRefutation, Recorder};

/// A kernel loaded with the formula, and a recorder of accepted lemmas if trimming is enabled.
pub struct StreamingChecker<'a> {
    pub kernel: KernelDriver<'a>,
    pub recorder: Option<Recorder>,
}

impl<'a> StreamingChecker<'a> {
    pub fn new(context: &CheckContext<'a>) -> Result<Self, StopReason> {
        let formula = context.formula;
        context.timer.check_deadline()?;
        let recorder = context
            .options
            .trim
            .then(|| Recorder::new(formula, &context.timer));
        Ok(Self {
            kernel: KernelDriver::new(formula.num_clauses(), |index| formula.clause(index)),
            recorder: recorder.transpose()?,
        })
    }

    /// Must be called for each lemma that the kernel accepts.
    #[inline]
    pub fn record_lemma(
        &mut self,
        addition: &Addition,
        redundancy_kind: RedundancyKind,
        is_explicit: bool,
    ) -> Result<(), StopReason> {
        match &mut self.recorder {
            Some(recorder) => Ok(recorder.record_lemma(addition, redundancy_kind, is_explicit)?),
            None => Ok(()),
        }
    }

    /// Submits an explicit proof step whose hints the checker generated, and records it.
    pub fn add_elaborated_lemma(&mut self, addition: &Addition) -> Result<(), StopReason> {
        let redundancy_kind = self.kernel.add_elaborated_lemma(addition)?;
        self.record_lemma(addition, redundancy_kind, true)
    }

    /// Reports statistics and returns the refutation. `result` is the outcome of the pass's steps.
    pub fn finish_check(
        self,
        context: &mut CheckContext,
        result: Result<(), StopReason>,
    ) -> Result<CertifiedRefutation, StopReason> {
        let Self { kernel, recorder } = self;
        kernel
            .accepted_counts
            .copy_to_statistics(&mut context.counters.statistics);
        result?;
        let refutation = kernel.refutation().ok_or(StopReason::Unfinished)?;
        drop(kernel);
        match recorder {
            // Recheck the trimmed proof, so that the kernel has accepted exactly what is returned.
            Some(recorder) => recorder.trim(context.formula).verify_with_kernel(context),
            None => Ok(CertifiedRefutation(refutation, None)),
        }
    }
}
