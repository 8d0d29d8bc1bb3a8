//! Streaming forward checker for proofs without hints. It checks every step.

use toughnut_cnf::Formula;
use toughnut_hints::{ClauseId, Justification, Lemma, RecentLemmas, RedundancyMode};

use super::streaming::StreamingChecker;
use super::tracker::{self, ClauseObserver};
use crate::shared::context::CheckContext;
use crate::shared::hint_finder::HintFinder;
use crate::shared::literals::{LemmaBuffer, LiteralMap};
use crate::shared::source::ProofSource;
use crate::shared::step_buffer::{StepBuffer, to_kernel_id};
use crate::shared::stop_reason::{StepPosition, StopReason};
use crate::shared::timer::ProgressTimer;
use crate::trimming::CertifiedRefutation;

struct ForwardPass<'a> {
    formula: &'a Formula,
    checker: StreamingChecker<'a>,
    timer: ProgressTimer,
    redundancy: RedundancyMode,
    justification: Justification,
    buffer: StepBuffer,
}

pub fn check_forward(
    context: &mut CheckContext,
    source: &mut ProofSource,
) -> Result<CertifiedRefutation, StopReason> {
    let mut pass = ForwardPass {
        formula: context.formula,
        checker: StreamingChecker::new(context)?,
        timer: context.timer.clone(),
        redundancy: context.redundancy(),
        justification: Justification::default(),
        buffer: StepBuffer::default(),
    };
    let result = tracker::track_proof(context, source, LiteralMap::default(), &mut pass).map(drop);
    pass.checker.finish_check(context, result)
}

impl ClauseObserver for ForwardPass<'_> {
    const KEEPS_CLAUSES: bool = false;

    fn read_original(&self, id: ClauseId, literals: &mut LiteralMap, buffer: &mut LemmaBuffer) {
        literals.import_clause(self.formula.clause(id.index()), buffer);
    }

    fn on_lemma(
        &mut self,
        finder: &mut HintFinder,
        id: ClauseId,
        lemma: &Lemma,
        position: Option<StepPosition>,
    ) -> Result<(), StopReason> {
        self.timer.check_deadline()?;
        finder.discard_changes();
        let result = finder.engine.justify_lemma(
            id,
            RecentLemmas::Latest,
            lemma,
            &[],
            self.redundancy,
            &mut self.justification,
        );
        result.map_err(|failure| match position {
            Some(position) => finder.build_rejection(lemma, failure, position),
            None => StopReason::internal(format!("{failure:?} on a propagated lemma")),
        })?;
        let Justification { pivot, hints, .. } = &self.justification;
        let addition = self.buffer.build_addition(
            finder.literals.exporter(),
            to_kernel_id(id),
            lemma,
            *pivot,
            hints,
            to_kernel_id,
        );
        let redundancy_kind = self.checker.kernel.add_elaborated_lemma(&addition)?;
        self.checker
            .record_lemma(&addition, redundancy_kind, position.is_some())
    }

    fn on_deletion(&mut self, finder: &mut HintFinder, id: ClauseId) {
        finder.discard_changes();
        self.checker.kernel.delete_clause(to_kernel_id(id));
    }
}
