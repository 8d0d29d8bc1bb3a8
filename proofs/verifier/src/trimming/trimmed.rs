use std::fmt;

use rustc_hash::FxHashMap;
use toughnut_cnf::{Formula, Lit, TooManyVariables};
use toughnut_hints::{ClauseId, Lemma};
use toughnut_kernel::Refutation;

use super::hint_log::{HintLog, HintedLemma, LastUse};
use crate::Phase;
use crate::shared::context::CheckContext;
use crate::shared::kernel_driver::KernelDriver;
use crate::shared::literals::LiteralMap;
use crate::shared::step_buffer::StepBuffer;
use crate::shared::stop_reason::StopReason;
use crate::shared::store::ClauseStore;

/// Required to produce [`Verdict::Verified`](crate::Verdict::Verified). Only the kernel can
/// construct the `Refutation`.
pub struct CertifiedRefutation(pub Refutation, pub Option<TrimmedProof>);

/// The clauses of a formula and its proof. The last is the empty clause.
#[derive(Default)]
pub struct ProofClauses {
    pub store: ClauseStore,
    pub formula_clause_count: usize,
    /// The unit clauses that the checker derived, which are not steps of the proof.
    pub implicit_units: Vec<ClauseId>,
}

/// The lemmas that a refutation needs, with their hints. Each clause is deleted after its last use.
pub struct TrimmedProof {
    pub(super) literals: LiteralMap,
    pub(super) clauses: ProofClauses,
    /// The original clauses that contain a duplicate literal, exactly as in the input.
    pub(super) clauses_with_duplicates: FxHashMap<ClauseId, Vec<Lit>>,
    logs: Vec<HintLog>,
    /// The needed lemmas in id order, as (id, index into `logs`, index within that log).
    lemmas: Vec<(ClauseId, u32, u32)>,
    last_use: Vec<LastUse>,
}

pub(super) enum TrimmedStep<'a> {
    Add(HintedLemma<'a>),
    Delete(&'a [ClauseId]),
}

impl TrimmedProof {
    pub(crate) fn new(
        formula: &Formula,
        literals: LiteralMap,
        clauses: ProofClauses,
        logs: Vec<HintLog>,
        last_use: Vec<LastUse>,
    ) -> Self {
        let mut lemmas = Vec::new();
        for (log_index, log) in (0..).zip(&logs) {
            let log_entries = (0..)
                .zip(log.iter())
                .map(|(index, lemma)| (lemma.id, log_index, index));
            lemmas.extend(log_entries.filter(|&(id, ..)| last_use[id.index()] != LastUse::NEVER));
        }
        // Each log is a sorted run, ascending or descending, which this sort merges in linear time.
        lemmas.sort_by_key(|&(id, ..)| id);
        let clauses_with_duplicates = ClauseId::first_ids(clauses.formula_clause_count)
            .zip(formula.clauses())
            .filter(|&(id, clause)| clause.len() != clauses.store.get(id).clause.len())
            .map(|(id, clause)| (id, clause.to_vec()))
            .collect();
        Self {
            literals,
            clauses,
            clauses_with_duplicates,
            logs,
            lemmas,
            last_use,
        }
    }

    /// The indices, from 0, of the clauses that the refutation needs. They are unsatisfiable by
    /// themselves. Indices past the ordinary clauses are those of [`Formula::expanded`].
    pub fn core(&self) -> impl Iterator<Item = usize> {
        self.core_ids().map(ClauseId::index)
    }

    /// The [core](Self::core) of the formula that was checked, with all its variables declared.
    ///
    /// # Errors
    /// If [`Formula::expanded`] fails.
    pub fn core_formula(&self, formula: &Formula) -> Result<Formula, TooManyVariables> {
        let formula = formula.expanded()?;
        let mut core = Formula::from_clauses(self.core().map(|index| formula.clause(index)));
        core.declare_variables(formula.num_variables());
        Ok(core)
    }

    /// Counts the needed lemmas that occur in the input proof, including the empty clause.
    fn count_explicit_lemmas(&self) -> usize {
        self.lemmas.len()
            - self
                .clauses
                .implicit_units
                .iter()
                .filter(|&&id| self.is_needed(id))
                .count()
    }

    /// Checks the trimmed proof with a new kernel, which loads only the core, directly from the
    /// parsed formula. An unsatisfiable subset implies that the formula is unsatisfiable.
    pub(crate) fn verify_with_kernel(
        self,
        context: &mut CheckContext,
    ) -> Result<CertifiedRefutation, StopReason> {
        let (formula, timer) = (context.formula, &context.timer);
        timer.enter_phase(Phase::Confirming)?;
        let core: Vec<usize> = self.core().collect();
        let mut kernel = KernelDriver::new(core.len(), move |core_index| {
            formula.clause(core[core_index])
        });
        let mut kernel_ids = vec![0u32; self.clauses.store.len()];
        let needed_ids = self
            .core_ids()
            .chain(self.lemmas.iter().map(|&(id, ..)| id));
        needed_ids
            .zip(1..)
            .for_each(|(id, new_id)| kernel_ids[id.index()] = new_id);
        let to_kernel_id = |id: ClauseId| u64::from(kernel_ids[id.index()]);
        let (mut buffer, mut checked_count) = (StepBuffer::default(), 0);
        self.for_each_step(|step| match step {
            TrimmedStep::Add(HintedLemma { id, pivot, hints }) => {
                checked_count += 1;
                timer.report_progress_periodically(
                    Phase::Confirming,
                    checked_count,
                    self.lemmas.len(),
                )?;
                let lemma = self.lemma(id, pivot.is_some());
                let addition = buffer.build_addition(
                    self.literals.exporter(),
                    to_kernel_id(id),
                    &lemma,
                    pivot,
                    hints,
                    to_kernel_id,
                );
                kernel.add_elaborated_lemma(&addition).map(drop)
            }
            TrimmedStep::Delete(ids) => {
                ids.iter()
                    .for_each(|&id| _ = kernel.delete_clause(to_kernel_id(id)));
                Ok(())
            }
        })?;
        let statistics = &mut context.counters.statistics;
        statistics.core_clauses = Some(self.core().count() as u64);
        statistics.core_lemmas = Some(self.count_explicit_lemmas() as u64);
        Ok(CertifiedRefutation(
            kernel.refutation().ok_or(StopReason::Unfinished)?,
            Some(self),
        ))
    }

    pub(super) fn original_ids(&self) -> impl Iterator<Item = ClauseId> + use<> {
        ClauseId::first_ids(self.clauses.formula_clause_count)
    }

    pub(super) fn core_ids(&self) -> impl Iterator<Item = ClauseId> {
        self.original_ids().filter(|&id| self.is_needed(id))
    }

    #[inline]
    pub(super) fn last_use(&self, id: ClauseId) -> LastUse {
        self.last_use[id.index()]
    }

    #[inline]
    pub(super) fn is_needed(&self, id: ClauseId) -> bool {
        self.last_use(id) != LastUse::NEVER
    }

    pub(super) fn lemmas(&self) -> impl Iterator<Item = HintedLemma<'_>> {
        self.lemmas
            .iter()
            .map(|&(_, log, index)| self.logs[log as usize].get(index as usize))
    }

    /// Returns lemma `id`, without its witness unless `needs_witness`: a RUP lemma needs none.
    #[inline]
    pub(super) fn lemma(&self, id: ClauseId, needs_witness: bool) -> Lemma<'_> {
        let lemma = self.clauses.store.get(id);
        if needs_witness {
            lemma
        } else {
            Lemma::without_witness(lemma.clause)
        }
    }

    /// Calls `visit` on each step of the derivation of the empty clause from the core.
    #[inline]
    pub(super) fn for_each_step<E>(
        &self,
        mut visit: impl FnMut(TrimmedStep) -> Result<(), E>,
    ) -> Result<(), E> {
        let needed_ids = self
            .core_ids()
            .chain(self.lemmas.iter().map(|&(id, ..)| id));
        // Pack (last use, id) into a `u64`, which sorts faster than a tuple.
        let mut deletion_queue: Vec<u64> = needed_ids
            .map(|id| u64::from(self.last_use(id).0) << 32 | id.index() as u64)
            .collect();
        deletion_queue.sort_unstable();
        let mut deletion_queue = deletion_queue.into_iter().peekable();

        let mut deleted_ids = Vec::new();
        for lemma in self.lemmas() {
            deleted_ids.clear();
            while let Some(entry) =
                deletion_queue.next_if(|entry| entry >> 32 < lemma.id.index() as u64)
            {
                deleted_ids.push(ClauseId::unpack(entry as u32).0);
            }
            visit(TrimmedStep::Delete(&deleted_ids))?;
            visit(TrimmedStep::Add(lemma))?;
        }
        Ok(())
    }
}

impl fmt::Debug for TrimmedProof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TrimmedProof")
            .field("lemmas", &self.lemmas.len())
            .finish_non_exhaustive()
    }
}
