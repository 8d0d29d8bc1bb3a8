//! Replays a trace forward and checks each lemma, propagating only on lemmas not found invalid.
//!
//! A witness must still preserve the invalid lemmas. So assuming a lemma valid never invalidates
//! another: if an audit that skips some checks reaches no conflict, the full audit would reach none
//! either.

use std::collections::BTreeSet;

use toughnut_hints::{ClauseId, Justification, RecentLemmas};
use toughnut_kernel::Obligations;

use super::clauses::ClauseDatabase;
use super::trace::ProofTrace;
use crate::Phase;
use crate::shared::context::CheckContext;
use crate::shared::hint_finder::HintFinder;
use crate::shared::stop_reason::StopReason;

/// More lemmas are checked while fewer than this many chains of invalid lemmas are pending.
const TARGET_CHAIN_COUNT: usize = 32;

pub struct AuditResult {
    /// Indexed by clause id: whether the lemma was checked and is invalid.
    pub is_invalid: Vec<bool>,
    /// The rejection to report: the earliest invalid lemma, whether or not the refutation needs it.
    pub first_rejection: Option<StopReason>,
    /// Whether the lemmas not marked invalid refute the formula.
    pub is_refuted: bool,
}

/// Selects the lemmas to check after the first invalid one.
///
/// One chain of invalid lemmas ending in the empty clause suffices to reject the proof. The last
/// lemma that used an invalid one is likely invalid too, since the backward pass adds a clause to
/// the core only when necessary. A chain ends where a lemma has another derivation.
pub struct DependentLemmas<'a> {
    /// The last uses recorded by the failed backward pass.
    obligations: &'a Obligations<'a>,
    /// The next lemma to check in each chain.
    pending_ids: BTreeSet<u32>,
    target_chain_count: usize,
}

impl<'a> DependentLemmas<'a> {
    pub fn new(
        obligations: &'a Obligations<'a>,
        failed_id: ClauseId,
        context: &CheckContext,
    ) -> Self {
        Self {
            obligations,
            pending_ids: BTreeSet::from([failed_id.to_u32()]),
            target_chain_count: if context.options.stress {
                2
            } else {
                TARGET_CHAIN_COUNT
            },
        }
    }

    /// Units are selected while a chain is pending: they could yield a conflict by propagation.
    #[inline]
    fn select_lemma(&mut self, lemma_id: u32, is_unit: bool) -> bool {
        let is_pending =
            self.pending_ids.first() == Some(&lemma_id) && self.pending_ids.remove(&lemma_id);
        let is_needed = self.obligations.last_use(lemma_id) != 0;
        let can_start_chain = is_needed && self.pending_ids.len() < self.target_chain_count;
        is_pending || (!self.pending_ids.is_empty() && (is_unit || can_start_chain))
    }

    fn record_invalid_lemma(&mut self, lemma_id: u32) {
        let dependent_id = self.obligations.last_use(lemma_id);
        self.pending_ids
            .extend((dependent_id > lemma_id).then_some(dependent_id));
    }
}

/// Checks every lemma from `start_id` to the first invalid one, then only `dependent_lemmas`, or
/// all lemmas if that is `None`. The lemmas before `start_id` must be valid.
pub fn audit_trace(
    trace: &ProofTrace,
    clauses: &ClauseDatabase,
    finder: &mut HintFinder,
    start_id: u32,
    mut dependent_lemmas: Option<DependentLemmas>,
    context: &CheckContext,
) -> Result<AuditResult, StopReason> {
    let (mut is_invalid, mut first_rejection) = (vec![false; clauses.table.clause_count()], None);
    let (mut justification, mut buffer) = (Justification::default(), Vec::new());
    let (timer, redundancy) = (&context.timer, context.redundancy());
    finder.engine = clauses.build_initial_engine(context)?;
    for (index, event) in trace.events.iter().enumerate() {
        timer.report_progress_periodically(Phase::FindingInvalidStep, index, trace.events.len())?;
        if finder.engine.is_refuted() {
            break;
        }
        finder.discard_changes();
        let (id, engine) = (event.id(), &mut finder.engine);
        if event.is_deletion() {
            engine.remove(id)?;
            continue;
        }
        let lemma = clauses.lemma(id, &mut buffer);
        let is_selected = (dependent_lemmas.as_mut()).is_none_or(|dependent_lemmas| {
            dependent_lemmas.select_lemma(id.to_u32(), lemma.clause.len() <= 1)
        });
        let result = match id.to_u32() >= start_id && (is_selected || first_rejection.is_none()) {
            true => engine.justify_lemma(
                id,
                RecentLemmas::Latest,
                &lemma,
                &[],
                redundancy,
                &mut justification,
            ),
            false => Ok(()),
        };
        let Err(failure) = result else {
            engine.add(id, lemma.clause)?;
            continue;
        };
        is_invalid[id.index()] = true;
        if let Some(dependent_lemmas) = &mut dependent_lemmas {
            dependent_lemmas.record_invalid_lemma(id.to_u32());
        }
        if first_rejection.is_none() {
            let position = clauses.position(id);
            first_rejection =
                position.map(|position| finder.build_rejection(&lemma, failure, position));
        }
        finder.engine.add_inert(id, lemma.clause)?;
    }
    Ok(AuditResult {
        is_invalid,
        first_rejection,
        is_refuted: std::mem::take(&mut finder.engine).is_refuted(),
    })
}
