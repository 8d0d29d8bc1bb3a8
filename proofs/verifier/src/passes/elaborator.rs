//! Finds the hints missing from a FRAT or VeriPB proof, with a copy of the kernel's clauses.

use rustc_hash::FxHashMap;
use toughnut_cnf::Lit;
use toughnut_formats::Addition;
use toughnut_hints::{ClauseId, Justification, RecentLemmas, RedundancyMode};

use crate::shared::hint_finder::HintFinder;
use crate::shared::id_pool::IdPool;
use crate::shared::literals::LemmaBuffer;
use crate::shared::step_buffer::StepBuffer;
use crate::shared::stop_reason::{StepPosition, StopReason};
use crate::shared::timer::ProgressTimer;

#[derive(Default)]
pub struct Elaborator {
    finder: HintFinder,
    /// Maps the kernel ids of live clauses to engine ids; `kernel_ids` is the inverse.
    engine_ids: FxHashMap<u64, ClauseId>,
    kernel_ids: Vec<u64>,
    ids: IdPool,
    lemma: LemmaBuffer,
    input_hints: Vec<ClauseId>,
    justification: Justification,
    step_buffer: StepBuffer,
}

impl Elaborator {
    /// Returns `cached_elaborator`, initialising it from `live_clauses` if it is `None`.
    pub fn get_or_init<'a>(
        cached_elaborator: &'a mut Option<Self>,
        live_clauses: impl Iterator<Item = (u64, Vec<Lit>)>,
        timer: &ProgressTimer,
    ) -> Result<&'a mut Self, StopReason> {
        if let Some(elaborator) = cached_elaborator {
            return Ok(elaborator);
        }
        let elaborator = cached_elaborator.insert(Self::default());
        for (index, (id, clause)) in live_clauses.enumerate() {
            timer.check_deadline_periodically(index)?;
            elaborator.add_clause(id, &clause)?;
        }
        Ok(elaborator)
    }

    #[inline]
    pub fn is_refuted(&self) -> bool {
        self.finder.engine.is_refuted()
    }

    /// Must be called for each lemma that the kernel accepts.
    #[inline]
    pub fn add_clause(&mut self, kernel_id: u64, clause: &[Lit]) -> Result<(), StopReason> {
        if self.is_refuted() {
            return Ok(());
        }
        let id = self.ids.allocate_id()?;
        match self.kernel_ids.get_mut(id.index()) {
            Some(entry) => *entry = kernel_id,
            None => self.kernel_ids.push(kernel_id),
        }
        self.engine_ids.insert(kernel_id, id);
        self.finder.literals.import_clause(clause, &mut self.lemma);
        self.finder.engine.add(id, &self.lemma.clause)?;
        self.finder.discard_changes();
        Ok(())
    }

    #[inline]
    pub fn delete_clause(&mut self, kernel_id: u64) -> Result<(), StopReason> {
        if let Some(id) = self.engine_ids.remove(&kernel_id) {
            self.finder.engine.remove(id)?;
            self.ids.release_id(id);
            self.finder.discard_changes();
        }
        Ok(())
    }

    /// Finds complete hints for `addition`, trying its existing hints first.
    pub fn elaborate_step(
        &mut self,
        addition: &Addition,
        redundancy: RedundancyMode,
        position: StepPosition,
    ) -> Result<Addition<'_>, StopReason> {
        self.finder.literals.import_lemma(addition, &mut self.lemma);
        let lemma = self.lemma.lemma();
        self.input_hints.clear();
        self.input_hints.extend(
            addition
                .hints
                .iter()
                .filter_map(|hint| self.engine_ids.get(&hint.unsigned_abs())),
        );
        let unused_id = ClauseId::new(self.kernel_ids.len())?;
        let result = self.finder.engine.justify_lemma(
            unused_id,
            RecentLemmas::Latest,
            &lemma,
            &self.input_hints,
            redundancy,
            &mut self.justification,
        );
        result.map_err(|failure| self.finder.build_rejection(&lemma, failure, position))?;

        let Justification { pivot, hints, .. } = &self.justification;
        let to_kernel_id = |id: ClauseId| *self.kernel_ids.get(id.index()).unwrap_or(&addition.id);
        Ok(self.step_buffer.build_addition(
            self.finder.literals.exporter(),
            addition.id,
            &lemma,
            *pivot,
            hints,
            to_kernel_id,
        ))
    }
}
