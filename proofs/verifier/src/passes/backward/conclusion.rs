//! The final stage of a backward check: the kernel's verdict, core statistics and trimming.

use toughnut_hints::{ClauseId, Literal};
use toughnut_kernel::{Obligations, Refutation, to_dimacs};

use super::clauses::ClauseDatabase;
use super::worker::WorkerResults;
use crate::Phase;
use crate::shared::context::CheckContext;
use crate::shared::kernel_driver::{AcceptedCounts, to_kernel_lemma};
use crate::shared::literals::LiteralMap;
use crate::shared::step_buffer::{StepBuffer, to_kernel_id};
use crate::shared::stop_reason::StopReason;
use crate::trimming::{CertifiedRefutation, HintLog, LastUse, TrimmedProof};

pub struct BackwardResult {
    refutation: Refutation,
    /// Present if the proof is to be trimmed.
    trimming_data: Option<(Vec<HintLog>, Vec<LastUse>)>,
}

impl BackwardResult {
    /// Checks the non-RUP lemmas in the kernel, which also verifies that no needed lemma is missed.
    pub fn discharge_obligations(
        context: &mut CheckContext,
        clauses: &ClauseDatabase,
        mut obligations: Obligations,
        results: Vec<WorkerResults>,
    ) -> Result<Self, StopReason> {
        context.timer.enter_phase(Phase::Confirming)?;
        let mut accepted_counts: AcceptedCounts =
            results.iter().map(|results| results.accepted_counts).sum();
        context.counters.statistics.assigned_literals = results
            .iter()
            .map(|results| results.assigned_literals)
            .sum();
        let logs = Vec::from_iter(results.into_iter().map(|results| results.log));
        let non_rup_lemmas = logs.iter().flat_map(HintLog::iter);
        let mut non_rup_lemmas =
            Vec::from_iter(non_rup_lemmas.filter(|lemma| lemma.pivot.is_some()));
        non_rup_lemmas.sort_by_key(|lemma| lemma.id);

        let (mut checked_count, mut step_buffer, mut buffer) =
            (0, StepBuffer::default(), Vec::new());
        let refutation = obligations.discharge(|index, check_lemma| {
            (context.timer).report_progress_periodically(
                Phase::Confirming,
                checked_count,
                non_rup_lemmas.len(),
            )?;
            let hinted_lemma = non_rup_lemmas
                .get(checked_count)
                .filter(|lemma| lemma.id.to_u32() == index);
            let hinted_lemma =
                hinted_lemma.ok_or_else(|| StopReason::internal("a needed lemma was missed"))?;
            checked_count += 1;
            let lemma = clauses.lemma(hinted_lemma.id, &mut buffer);
            let export_literal = |literal: Literal| to_dimacs(literal.code());
            let addition = step_buffer.build_addition(
                export_literal,
                0,
                &lemma,
                None,
                hinted_lemma.hints,
                to_kernel_id,
            );
            accepted_counts.record_lemma(
                check_lemma(&to_kernel_lemma(&addition))?,
                hinted_lemma.hints.len(),
            );
            Ok::<_, StopReason>(())
        })?;

        let get_last_use = |id: ClauseId| LastUse(obligations.last_use(id.to_u32()));
        let count_needed = |ids: &mut dyn Iterator<Item = ClauseId>| {
            ids.filter(|&id| get_last_use(id) != LastUse::NEVER).count() as u64
        };
        let mut ids = clauses.ids();
        let statistics = &mut context.counters.statistics;
        accepted_counts.copy_to_statistics(statistics);
        let original_count =
            count_needed(&mut ids.by_ref().take(clauses.table.formula_clause_count()));
        let implicit_count = count_needed(&mut clauses.implicit_units.iter().copied());
        statistics.core_clauses = Some(original_count);
        statistics.core_lemmas = Some(count_needed(&mut ids) - implicit_count);
        let trimming_data =
            (context.options.trim).then(|| (logs, clauses.ids().map(get_last_use).collect()));
        Ok(Self {
            refutation,
            trimming_data,
        })
    }

    pub fn into_refutation(
        self,
        context: &CheckContext,
        clauses: ClauseDatabase,
        literals: LiteralMap,
    ) -> Result<CertifiedRefutation, StopReason> {
        let build_trimmed_proof = |(logs, last_use): (_, Vec<_>)| {
            let trimmed_clauses = clauses.into_trimmed(&last_use)?;
            Ok::<_, StopReason>(TrimmedProof::new(
                context.formula,
                literals,
                trimmed_clauses,
                logs,
                last_use,
            ))
        };
        Ok(CertifiedRefutation(
            self.refutation,
            self.trimming_data.map(build_trimmed_proof).transpose()?,
        ))
    }
}
