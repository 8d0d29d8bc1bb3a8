//! One thread of the backward pass: undoes the trace in its engine, finds hints for the lemmas that
//! it claims, and checks them in the kernel while their clauses are in the CPU cache.

use toughnut_hints::{ClauseId, HintEngine, Justification, Literal, RecentLemmas, RedundancyMode};
use toughnut_kernel::{CheckBuffers, Obligations, RedundancyKind};

use super::clauses::ClauseDatabase;
use super::trace::ProofTrace;
use crate::shared::kernel_driver::AcceptedCounts;
use crate::shared::stop_reason::StopReason;
use crate::trimming::HintLog;

/// The input shared by all workers.
#[derive(Clone, Copy)]
pub struct SharedInput<'a> {
    pub trace: &'a ProofTrace,
    pub clauses: &'a ClauseDatabase,
    pub obligations: &'a Obligations<'a>,
    pub redundancy: RedundancyMode,
    /// Whether a deletion may have removed the reason of a root-level literal.
    pub deletes_reasons: bool,
    pub keeps_all_hints: bool,
}

pub struct Worker<'a> {
    shared_input: SharedInput<'a>,
    pub engine: HintEngine,
    /// The number of trace events left to undo. `remaining_changes` counts root assignment changes.
    pub remaining_events: usize,
    remaining_changes: usize,
    /// Clauses whose deletion is undone. They are restored to the engine lazily, before the next
    /// check, so those added and deleted between two checks cost nothing.
    pending_restores: Vec<ClauseId>,
    /// The additions of all lemmas with this id or greater have been undone.
    first_undone_id: usize,
    /// Clauses that this thread was the first to mark as needed.
    pub new_core_ids: Vec<ClauseId>,
    pub results: WorkerResults,
    justification: Justification,
    buffer: Vec<Literal>,
    scratch: CheckBuffers,
}

#[derive(Default)]
pub struct WorkerResults {
    /// The lemmas that are not RUP, which the kernel checks at the end; or all, for trimming.
    pub log: HintLog,
    pub accepted_counts: AcceptedCounts,
    pub assigned_literals: u64,
}

impl<'a> Worker<'a> {
    /// `engine` must be in its state after the last event of the trace.
    pub fn new(shared_input: SharedInput<'a>, engine: HintEngine) -> Self {
        Self {
            shared_input,
            engine,
            remaining_events: shared_input.trace.events.len(),
            remaining_changes: shared_input.trace.changes.len(),
            pending_restores: Vec::new(),
            first_undone_id: usize::MAX,
            new_core_ids: Vec::new(),
            results: WorkerResults::default(),
            justification: Justification::default(),
            buffer: Vec::new(),
            scratch: CheckBuffers::default(),
        }
    }

    /// Returns a new worker at the same position in the trace, with a copy of the engine.
    pub fn fork(&mut self) -> Self {
        Self {
            remaining_events: self.remaining_events,
            remaining_changes: self.remaining_changes,
            pending_restores: self.pending_restores.clone(),
            first_undone_id: self.first_undone_id,
            ..Self::new(self.shared_input, self.engine.fork())
        }
    }

    /// Undoes one event. Returns the lemma's id if the event is an addition.
    #[inline]
    pub fn undo_event(&mut self) -> Result<Option<ClauseId>, StopReason> {
        self.remaining_events -= 1;
        let ProofTrace { events, changes } = self.shared_input.trace;
        let event = events[self.remaining_events];
        if event.is_deletion() {
            self.pending_restores.push(event.id());
        }
        let event_changes = changes[..self.remaining_changes].iter().rev();
        let event_changes = event_changes.take_while(|&&(event, _)| event == self.remaining_events);
        if let change_count @ 1.. = event_changes.count() {
            if self.shared_input.deletes_reasons {
                self.restore_deleted_clauses()?;
            }
            self.remaining_changes -= change_count;
            let event_changes = changes[self.remaining_changes..][..change_count]
                .iter()
                .rev();
            self.engine.undo(event_changes.map(|&(_, change)| change))?;
        }
        if event.is_deletion() {
            return Ok(None);
        }
        self.first_undone_id = event.id().index();
        self.engine.remove(event.id())?;
        Ok(Some(event.id()))
    }

    fn restore_deleted_clauses(&mut self) -> Result<(), StopReason> {
        for id in self.pending_restores.drain(..) {
            if id.index() < self.first_undone_id {
                let clause = self.shared_input.clauses.clause(id, &mut self.buffer);
                self.engine.restore(id, clause)?;
            }
        }
        Ok(())
    }

    /// Checks lemma `id`, whose addition was just undone. Returns whether it is valid.
    pub fn check_lemma(&mut self, id: ClauseId) -> Result<bool, StopReason> {
        self.restore_deleted_clauses()?;
        let SharedInput { obligations, .. } = self.shared_input;
        let lemma = self.shared_input.clauses.lemma(id, &mut self.buffer);
        let (recent_lemmas, justification) = (RecentLemmas::Before(id), &mut self.justification);
        let initial_assignment_count = self.engine.assignment_count();
        let result = (self.engine).justify_lemma(
            id,
            recent_lemmas,
            &lemma,
            &[],
            self.shared_input.redundancy,
            justification,
        );
        self.results.assigned_literals += self.engine.assignment_count() - initial_assignment_count;
        if result.is_err() {
            return Ok(false);
        }
        let is_new = |used_id: &&ClauseId| obligations.last_use(used_id.to_u32()) == 0;
        self.new_core_ids
            .extend(justification.newly_used.iter().filter(is_new));
        let hints = justification.hints.iter().map(|hint| hint.id().to_u32());
        if justification.pivot.is_some() {
            hints.for_each(|hint| obligations.mark_needed(hint, id.to_u32()));
        } else {
            obligations.check_implied(id.to_u32(), hints, &mut self.scratch)?;
            self.results
                .accepted_counts
                .record_lemma(RedundancyKind::Implied, justification.hints.len());
        }
        if justification.pivot.is_some() || self.shared_input.keeps_all_hints {
            self.results
                .log
                .push(id, justification.pivot, &justification.hints);
        }
        Ok(true)
    }
}
