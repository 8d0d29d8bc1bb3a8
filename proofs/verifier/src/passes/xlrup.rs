//! Checks XLRUP: each step goes to the kernel as it arrives.
//!
//! The kernel starts with the expanded formula and with the XOR rows. The two are equisatisfiable,
//! and a step replaces any clause that has its id. So a proof may be about the file with `x` lines,
//! where the ids of the expansion's clauses are free, or about the expanded file.

use rustc_hash::FxHashSet;
use toughnut_formats::{Addition, Step, XlrupStep, XorStep, XorStepKind};
use toughnut_kernel::{
    KernelError, MAX_ENCODED_XOR_VARIABLES, RedundancyKind, XorError, XorKernel,
};

use super::streaming::StreamingChecker;
use crate::shared::context::CheckContext;
use crate::shared::counters::Counters;
use crate::shared::kernel_driver::{AcceptedCounts, explain_kernel_error};
use crate::shared::source::ProofSource;
use crate::shared::stop_reason::{StepPosition, StopReason};
use crate::trimming::{CertifiedRefutation, Recorder};
use crate::{CheckError, RejectionReason, XorReason};

/// Checks the rest of a proof, whose earlier steps `checker` has accepted as LRAT.
pub fn resume_as_xlrup(
    context: &mut CheckContext,
    source: &mut ProofSource,
    checker: StreamingChecker,
) -> Result<CertifiedRefutation, StopReason> {
    let proof_name = source.name.clone();
    let (clauses, accepted_counts) = checker.kernel.into_parts();
    let Some(kernel) = XorKernel::new(clauses, context.input_formula.xors())? else {
        let feature = "XOR reasoning after a RAT, PR or SR step";
        source.for_each_xlrup(|_, position| {
            Err(StopReason::unsupported(&proof_name, position, feature))
        })?;
        return Err(StopReason::Unfinished);
    };
    let mut pass = XlrupPass {
        kernel,
        accepted_counts,
        recorder: checker.recorder,
        xor_dependent_ids: FxHashSet::default(),
        ignores_deletions: context.options.ignore_deletions,
        proof_name,
        counters: &mut context.counters,
    };
    let result = source.for_each_xlrup(|step, position| match step {
        XlrupStep::Clausal(Step::Add(addition)) => pass.add_clause(addition, position),
        XlrupStep::Clausal(Step::Delete(_)) => Ok(()),
        XlrupStep::Clausal(Step::DeleteIds(ids)) => {
            pass.delete_ids(ids, position, XorKernel::delete_clause)
        }
        XlrupStep::DeleteXors(ids) => pass.delete_ids(ids, position, XorKernel::delete_xor),
        XlrupStep::Xor(step) => pass.apply_xor_step(step, position),
    });
    pass.accepted_counts
        .copy_to_statistics(&mut pass.counters.statistics);
    result?;
    let refutation = pass.kernel.refutation().ok_or(StopReason::Unfinished)?;
    match pass.recorder {
        Some(recorder) => recorder.trim(context.formula).verify_with_kernel(context),
        None => Ok(CertifiedRefutation(refutation, None)),
    }
}

struct XlrupPass<'a, 'c> {
    kernel: XorKernel<'a>,
    accepted_counts: AcceptedCounts,
    /// Present if the proof is to be trimmed. Records the lemmas that depend on no XOR.
    recorder: Option<Recorder>,
    /// The ids of the clauses that depend on an XOR. Tracked only if `recorder` is present.
    xor_dependent_ids: FxHashSet<u64>,
    ignores_deletions: bool,
    proof_name: String,
    counters: &'c mut Counters,
}

impl<'a> XlrupPass<'a, '_> {
    #[inline]
    fn add_clause(
        &mut self,
        mut addition: Addition,
        position: StepPosition,
    ) -> Result<(), StopReason> {
        self.counters.record_addition(&addition);
        let Addition {
            id, clause, hints, ..
        } = addition;
        let mut result = self.kernel.add_clause(id, clause, hints);
        // The hints after the conflict need not name live clauses.
        if let Err(KernelError::UnknownHint(unknown_id)) = result {
            let known_hints = hints.split(|&hint| hint as u64 == unknown_id).next();
            let known_hints = known_hints.unwrap_or_default();
            if self.kernel.add_clause(id, clause, known_hints).is_ok() {
                (addition.hints, result) = (known_hints, Ok(()));
            }
        }
        result.map_err(|error| {
            explain_kernel_error(error, &addition, position, |id| self.kernel.clause(id))
        })?;
        self.accepted_counts
            .record_lemma(RedundancyKind::Implied, addition.hints.len());
        if let Some(recorder) = &mut self.recorder {
            let is_dependent = |&hint: &i64| self.xor_dependent_ids.contains(&(hint as u64));
            if addition.hints.iter().any(is_dependent) {
                return self.mark_xor_dependent(id, clause);
            }
            self.xor_dependent_ids.remove(&id);
            recorder.record_lemma(&addition, RedundancyKind::Implied, true)?;
        }
        Ok(())
    }

    fn apply_xor_step(&mut self, step: XorStep, position: StepPosition) -> Result<(), StopReason> {
        let XorStep {
            kind,
            id,
            literals,
            hints,
            unit_hints,
        } = step;
        let kernel = &mut self.kernel;
        let result = match kind {
            XorStepKind::Original => kernel.add_original(id, literals),
            XorStepKind::Sum => kernel.add_sum(id, literals, hints, unit_hints),
            XorStepKind::ClauseFromXors => kernel.add_clause_from_xors(id, literals, hints),
            XorStepKind::XorFromClauses => kernel.add_xor_from_clauses(id, literals, hints),
        };
        result.map_err(|error| self.explain_error(error, step, position))?;
        self.counters.statistics.xor_steps += 1;
        if kind == XorStepKind::ClauseFromXors {
            self.counters.statistics.lemmas += 1;
            self.accepted_counts
                .record_lemma(RedundancyKind::Implied, hints.len());
            if self.recorder.is_some() {
                return self.mark_xor_dependent(id, literals);
            }
        }
        Ok(())
    }

    #[inline]
    fn delete_ids(
        &mut self,
        ids: &[i64],
        position: StepPosition,
        delete_id: impl Fn(&mut XorKernel<'a>, u64) -> bool,
    ) -> Result<(), StopReason> {
        for &id in ids {
            if self.ignores_deletions {
                self.counters.record_ignored_deletion();
            } else {
                let was_live = delete_id(&mut self.kernel, id as u64);
                self.counters.record_deletion(was_live, position.location);
            }
        }
        Ok(())
    }

    fn mark_xor_dependent(&mut self, id: u64, clause: &[i32]) -> Result<(), StopReason> {
        if clause.is_empty() {
            return Err(CheckError::CannotTrimXors(self.proof_name.clone()).into());
        }
        self.xor_dependent_ids.insert(id);
        Ok(())
    }

    #[cold]
    fn explain_error(&self, error: XorError, step: XorStep, position: StepPosition) -> StopReason {
        let reason = match error {
            XorError::Clausal(KernelError::UnknownHint(id)) => XorReason::UnknownClause(id),
            XorError::Clausal(error) => return error.into(),
            XorError::NotInFormula => XorReason::NotInFormula,
            XorError::UnknownXor(id) => XorReason::UnknownXor(id),
            XorError::NotUnitClause(id) => XorReason::NotUnitClause {
                id,
                clause: self.kernel.clause(id).unwrap_or_default(),
            },
            XorError::WrongSum { sum, difference } => XorReason::WrongSum {
                variables: sum.variables.into(),
                parity: sum.parity,
                difference: difference.into(),
            },
            XorError::NotSubsumed(clause) => XorReason::NotSubsumed(clause),
            XorError::TooManyVariables => {
                let feature = format!(
                    "an XOR of more than {MAX_ENCODED_XOR_VARIABLES} variables that is derived from clauses"
                );
                return StopReason::unsupported(&self.proof_name, position, &feature);
            }
        };
        let adds_clause = step.kind == XorStepKind::ClauseFromXors;
        let reason = RejectionReason::Xor {
            adds_clause,
            reason,
        };
        StopReason::rejected(position, step.literals.to_vec(), Vec::new(), reason)
    }
}
