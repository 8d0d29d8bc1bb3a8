//! Tracks the live clauses of a proof without hints: assigns clause ids, matches deletions to them,
//! and runs root-level unit propagation until a conflict is reached.

use toughnut_cnf::Lit;
use toughnut_formats::{Addition, Format, Step};
use toughnut_hints::{ClauseId, ClauseLoader, JustificationError, Lemma, Literal};

use crate::shared::clause_index::{ClauseHash, ClauseIndex, FormulaIndex};
use crate::shared::context::CheckContext;
use crate::shared::counters::Counters;
use crate::shared::hint_finder::HintFinder;
use crate::shared::id_pool::IdPool;
use crate::shared::literals::{LemmaBuffer, LiteralMap};
use crate::shared::source::ProofSource;
use crate::shared::stop_reason::{StepPosition, StopReason};
use crate::{Deletions, Options};

const MIN_CLAUSES_FOR_THREAD: usize = 1 << 16;

/// Is notified of each change to the live clauses, before the engine applies it.
pub trait ClauseObserver {
    /// If false, the ids of deleted clauses are reused, so that only live clauses use memory.
    const KEEPS_CLAUSES: bool;

    /// Reads original clause `id` into `buffer`, without duplicate literals.
    fn read_original(&self, id: ClauseId, literals: &mut LiteralMap, buffer: &mut LemmaBuffer);

    /// `position` is `None` for a lemma that the proof leaves implicit: a unit that follows by
    /// propagation, or the empty clause.
    fn on_lemma(
        &mut self,
        finder: &mut HintFinder,
        id: ClauseId,
        lemma: &Lemma,
        position: Option<StepPosition>,
    ) -> Result<(), StopReason>;

    fn on_deletion(&mut self, finder: &mut HintFinder, id: ClauseId);
}

struct ClauseTracker<'a, O> {
    finder: HintFinder,
    observer: &'a mut O,
    options: &'a Options,
    originals: FormulaIndex,
    lemmas: ClauseIndex,
    ids: IdPool,
    /// Number of root literals that have a unit clause, or `None` if no units are derived.
    derived_unit_count: Option<usize>,
}

/// Notifies `observer` of each step of the proof, up to the empty clause.
pub fn track_proof(
    context: &mut CheckContext,
    source: &mut ProofSource,
    mut literals: LiteralMap,
    observer: &mut impl ClauseObserver,
) -> Result<HintFinder, StopReason> {
    let (mut ids, mut buffer) = (IdPool::default(), LemmaBuffer::default());
    let (mut loader, mut originals) = (ClauseLoader::default(), FormulaIndex::default());
    for index in 0..context.formula.num_clauses() {
        context.timer.check_deadline_periodically(index)?;
        let id = ids.allocate_id()?;
        observer.read_original(id, &mut literals, &mut buffer);
        originals.push(ClauseHash::from_literals(&buffer.clause));
        loader.add(id, &buffer.clause)?;
    }
    let options = context.options;
    let engine = std::thread::scope(|scope| {
        // If spawning fails, the first lookup builds the index.
        if context.thread_count > 1 && context.formula.num_clauses() >= MIN_CLAUSES_FOR_THREAD {
            _ = std::thread::Builder::new().spawn_scoped(scope, || originals.build_table());
        }
        loader.finish().with_stress(options.stress)
    });

    // A unit clause for each root literal avoids rederiving it in every lemma. But the unit would
    // survive the deletion of its reason, and a substitution would have to preserve it.
    let is_explicit_dsr = source.encoding.format == Format::Dsr && !source.encoding.is_autodetected;
    let mut tracker = ClauseTracker {
        finder: HintFinder { engine, literals },
        observer,
        options,
        originals,
        lemmas: ClauseIndex::default(),
        ids,
        derived_unit_count: (!options.deletes_reasons() && !is_explicit_dsr).then_some(0),
    };
    tracker.derive_units()?;

    let counters = &mut context.counters;
    let result = source.for_each_step(context.formula, |step, position| {
        let is_refuted = tracker.finder.engine.is_refuted();
        match step {
            Step::Add(addition) => {
                counters.record_addition(&addition);
                if is_refuted {
                    Ok(())
                } else {
                    tracker.add_lemma(&addition, &mut buffer, position)
                }
            }
            Step::Delete(clause) if !is_refuted => {
                tracker.delete_clause(clause, &mut buffer, position, counters)
            }
            _ => Ok(()),
        }
    });
    match result {
        _ if !tracker.finder.engine.is_refuted() => {
            return Err(result.err().unwrap_or(StopReason::Unfinished));
        }
        Err(stop_reason) => counters.defer_read_error(stop_reason)?,
        Ok(()) => {}
    }
    let id = tracker.ids.allocate_id()?;
    tracker
        .observer
        .on_lemma(&mut tracker.finder, id, &Lemma::default(), None)?;
    Ok(tracker.finder)
}

impl<O: ClauseObserver> ClauseTracker<'_, O> {
    #[inline]
    fn add_lemma(
        &mut self,
        addition: &Addition,
        buffer: &mut LemmaBuffer,
        position: StepPosition,
    ) -> Result<(), StopReason> {
        self.finder.literals.import_lemma(addition, buffer);
        if buffer.clause.is_empty() {
            return Err(self.finder.build_rejection(
                &buffer.lemma(),
                JustificationError::NoConflict,
                position,
            ));
        }
        let id = self.add_clause(&buffer.lemma(), Some(position))?;
        self.lemmas
            .insert(ClauseHash::from_literals(&buffer.clause), id);
        self.derive_units()
    }

    #[inline]
    fn add_clause(
        &mut self,
        lemma: &Lemma,
        position: Option<StepPosition>,
    ) -> Result<ClauseId, StopReason> {
        let id = self.ids.allocate_id()?;
        self.observer
            .on_lemma(&mut self.finder, id, lemma, position)?;
        self.finder.engine.add(id, lemma.clause)?;
        Ok(id)
    }

    #[inline]
    fn derive_units(&mut self) -> Result<(), StopReason> {
        while let Some(count) = self.derived_unit_count
            && let Some(&literal) = self.finder.engine.root_literals().get(count)
            && !self.finder.engine.is_refuted()
        {
            self.derived_unit_count = Some(count + 1);
            if !self.finder.engine.has_unit_clause(literal) {
                self.add_clause(&Lemma::without_witness(&[literal]), None)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn delete_clause(
        &mut self,
        clause: &[Lit],
        buffer: &mut LemmaBuffer,
        position: StepPosition,
        counters: &mut Counters,
    ) -> Result<(), StopReason> {
        if self.options.ignore_deletions {
            counters.record_ignored_deletion();
            return Ok(());
        }
        self.finder.literals.import_clause(clause, buffer);
        let hash = ClauseHash::from_literals(&buffer.clause);
        let is_match = |id| {
            self.finder
                .engine
                .literals(id)
                .map(ClauseHash::from_literals)
                == Some(hash)
        };
        if self.options.deletions == Deletions::Operational
            && self.is_unit_at_root(&buffer.clause)
            && (self.lemmas.contains(hash) || self.originals.contains(hash, is_match))
        {
            counters.record_ignored_deletion();
            return Ok(());
        }
        let id = self
            .lemmas
            .remove(hash)
            .or_else(|| self.originals.remove(hash, is_match));
        counters.record_deletion(id.is_some(), position.location);
        if let Some(id) = id {
            self.observer.on_deletion(&mut self.finder, id);
            self.finder.engine.remove(id)?;
            if !O::KEEPS_CLAUSES {
                self.ids.release_id(id);
            }
        }
        Ok(())
    }

    /// Whether `clause` could be the reason of a root literal. Testing whether it is the actual
    /// reason would make the deletion rule depend on the propagation order.
    #[inline]
    fn is_unit_at_root(&self, clause: &[Literal]) -> bool {
        let values = clause
            .iter()
            .map(|&literal| self.finder.engine.value(literal));
        let mut non_false_values = values.filter(|&value| value != Some(false));
        non_false_values.next() == Some(Some(true)) && non_false_values.next().is_none()
    }
}
