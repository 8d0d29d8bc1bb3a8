//! Backward checking (Goldberg and Novikov, 2003): only the steps that the refutation needs are
//! checked, last first.
//!
//! The set of needed steps depends on the propagation order and on thread timing, but the verdict
//! must not. So a proof is verified exactly when a single-threaded pass succeeds, or the lemmas
//! that pass the full [`audit`] refute the formula. A parallel pass checks every clause that a
//! witness modifies, as the audit does, so its success implies the second condition.

mod audit;
mod clauses;
mod conclusion;
mod parallel_forward;
mod pass;
mod positions;
mod trace;
mod worker;

use std::thread;

use toughnut_cnf::format_clause;
use toughnut_hints::ClauseId;
use toughnut_kernel::Obligations;

use crate::Phase;
use crate::shared::context::CheckContext;
use crate::shared::hint_finder::HintFinder;
use crate::shared::source::ProofSource;
use crate::shared::stop_reason::{StepPosition, StopReason};
use crate::trimming::CertifiedRefutation;
use audit::{DependentLemmas, audit_trace};
use clauses::ClauseDatabase;
use conclusion::BackwardResult;
use parallel_forward::ParallelForwardCheck;
use trace::ProofTrace;
use worker::WorkerResults;

/// The output of a successful backward pass, for the kernel's final check.
type PassOutput<'a> = (Obligations<'a>, Vec<WorkerResults>);

pub fn check_backward(
    context: &mut CheckContext,
    source: &mut ProofSource,
) -> Result<CertifiedRefutation, StopReason> {
    let (trace, clauses, mut finder) = ProofTrace::read(context, source)?;
    context.timer.enter_phase(Phase::FindingHints)?;
    let engine = std::mem::take(&mut finder.engine);
    let thread_count = match context.options.threads {
        // Proofs with many witnesses target dpr-trim, and are often valid only against the core.
        _ if clauses.has_many_witnesses() && !context.options.stress => 1,
        // Hints from a parallel pass depend on timing, and trimmed output must be deterministic.
        None if context.options.trim => 1,
        _ => context.thread_count,
    };
    let first_pass = pass::run_backward_pass(&trace, &clauses, engine, thread_count, context)?;
    let (obligations, results) = match first_pass.results {
        Ok(results) => (first_pass.obligations, results),
        Err(failed_id) => {
            let warning = format_timeout_warning(&clauses, &finder, failed_id);
            let progress = &context.options.progress;
            progress.set_timeout_warning(warning.clone());
            let result = recover_from_failure(
                context,
                &trace,
                &clauses,
                &mut finder,
                &first_pass.obligations,
                failed_id,
                thread_count,
            );
            match result {
                Err(StopReason::TimedOut) => context.counters.warnings.extend(warning),
                _ => progress.set_timeout_warning(None),
            }
            result?
        }
    };
    drop(trace);
    BackwardResult::discharge_obligations(context, &clauses, obligations, results)?.into_refutation(
        context,
        clauses,
        finder.literals,
    )
}

fn format_timeout_warning(
    clauses: &ClauseDatabase,
    finder: &HintFinder,
    failed_id: ClauseId,
) -> Option<String> {
    let StepPosition {
        step_number: step,
        location,
    } = clauses.position(failed_id)?;
    let clause = (finder.literals).export_all(clauses.clause(failed_id, &mut Vec::new()));
    Some(format!(
        "step {step} ({location}) adds {}, which is not shown to follow; the search for a refutation without that step timed out",
        format_clause(&clause)
    ))
}

/// Determines the verdict after a pass on `thread_count` threads found lemma `failed_id` invalid.
fn recover_from_failure<'a>(
    context: &mut CheckContext,
    trace: &ProofTrace,
    clauses: &'a ClauseDatabase,
    finder: &mut HintFinder,
    obligations: &Obligations,
    failed_id: ClauseId,
    thread_count: usize,
) -> Result<PassOutput<'a>, StopReason> {
    context.timer.enter_phase(Phase::FindingInvalidStep)?;
    let mut start_id = 0;
    if context.thread_count > 1 {
        let (forward_check, background_context) = (
            ParallelForwardCheck::new(failed_id),
            context.without_reporting(),
        );
        let check_chunks = || forward_check.check_chunks(trace, clauses, &background_context);
        let sequential_result = thread::scope(|scope| {
            let spawn_thread = |_| {
                thread::Builder::new()
                    .spawn_scoped(scope, check_chunks)
                    .ok()
            };
            let handles = Vec::from_iter((1..context.thread_count).filter_map(spawn_thread));
            let sequential_result = match thread_count {
                1 => Ok(None),
                _ => run_pass_excluding(trace, clauses, |_| false, &background_context),
            };
            match sequential_result {
                Ok(None) => forward_check.check_chunks(trace, clauses, context)?,
                _ => forward_check.cancel(),
            }
            for handle in handles {
                (handle.join())
                    .unwrap_or_else(|_| Err(StopReason::internal("a worker thread panicked")))?;
            }
            sequential_result
        });
        if let Some(output) = sequential_result? {
            return Ok(output);
        }
        start_id = forward_check.first_invalid_id();
    }
    let dependent_lemmas = DependentLemmas::new(obligations, failed_id, context);
    let mut audit_result = audit_trace(
        trace,
        clauses,
        finder,
        start_id,
        Some(dependent_lemmas),
        context,
    )?;
    if audit_result.is_refuted {
        audit_result = audit_trace(trace, clauses, finder, start_id, None, context)?;
    }
    let create_mismatch_error = || StopReason::internal("the forward and backward checks disagree");
    match audit_result
        .first_rejection
        .ok_or_else(create_mismatch_error)?
    {
        StopReason::Rejected(rejection, _) if audit_result.is_refuted => {
            context.counters.warn_unused_invalid_step(&rejection);
            context.timer.enter_phase(Phase::FindingHints)?;
            let is_invalid = |id: ClauseId| audit_result.is_invalid[id.index()];
            run_pass_excluding(trace, clauses, is_invalid, context)?
                .ok_or_else(create_mismatch_error)
        }
        rejection => Err(rejection),
    }
}

/// Runs a new single-threaded pass without the lemmas for which `is_excluded` is true.
fn run_pass_excluding<'a>(
    trace: &ProofTrace,
    clauses: &'a ClauseDatabase,
    is_excluded: impl Fn(ClauseId) -> bool,
    context: &CheckContext,
) -> Result<Option<PassOutput<'a>>, StopReason> {
    let (trace, engine) = trace.replay(clauses, is_excluded, context)?;
    let result = pass::run_backward_pass(&trace, clauses, engine, 1, context)?;
    Ok(Some(result.obligations).zip(result.results.ok()))
}
