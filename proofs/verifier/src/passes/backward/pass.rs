//! Runs the backward pass on multiple threads.
//!
//! As in gratgen (Lammich, 2017), each thread has its own engine and undoes every event, checking
//! the needed lemmas that no other thread has claimed. No lemma is missed, because the thread that
//! first marks it as needed has not reached it yet.
//!
//! The pass starts on one thread. A thread spawns another once its checks have cost more than both
//! copying its engine and undoing all events. So a proof that needs few checks incurs neither cost,
//! in time or in memory.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread::{self, Scope};
use std::time::Duration;

use toughnut_hints::{ClauseId, HintEngine, RedundancyMode};
use toughnut_kernel::Obligations;

use super::clauses::ClauseDatabase;
use super::trace::ProofTrace;
use super::worker::{SharedInput, Worker, WorkerResults};
use crate::Phase;
use crate::shared::context::CheckContext;
use crate::shared::stop_reason::StopReason;

/// Number of events in a *stride*. Threads exchange their core clauses after each stride.
const STRIDE: usize = 64;
/// An idle thread waits when it is this many strides ahead of another. Otherwise it would reach the
/// start of the trace before the other threads have marked the needed lemmas.
const MAX_IDLE_LEAD_STRIDES: usize = 8;
/// Number of consecutive yields after which a waiting thread sleeps to free its CPU core.
const YIELDS_BEFORE_SLEEP: usize = 200;
/// Copying this many bytes of an engine takes about as long as propagating one literal.
const BYTES_PER_PROPAGATION: usize = 100;
/// Undoing one event, as every thread must, takes about as long as this many propagations.
const PROPAGATIONS_PER_EVENT: usize = 2;

pub struct PassResult<'a> {
    pub obligations: Obligations<'a>,
    /// The results of each thread, or the id of a needed lemma that is invalid.
    pub results: Result<Vec<WorkerResults>, ClauseId>,
}

/// State shared by the worker threads.
struct BackwardPass<'a> {
    context: &'a CheckContext<'a>,
    shared_input: SharedInput<'a>,
    is_claimed: Vec<AtomicBool>,
    /// The clauses that some thread has used, so that the others can prefer them.
    core: Mutex<Vec<ClauseId>>,
    /// Each thread's number of events left to undo; 0 if it is not running.
    remaining_events: Vec<AtomicUsize>,
    started_thread_count: AtomicUsize,
    stride: usize,
    is_cancelled: AtomicBool,
    /// The id of a needed lemma that is invalid.
    failed_lemma: OnceLock<ClauseId>,
}

/// `engine` must be in its state after the last event of `trace`.
pub fn run_backward_pass<'a>(
    trace: &ProofTrace,
    clauses: &'a ClauseDatabase,
    engine: HintEngine,
    thread_count: usize,
    context: &CheckContext,
) -> Result<PassResult<'a>, StopReason> {
    let obligations = Obligations::new(&clauses.table);
    let shared_input = SharedInput {
        trace,
        clauses,
        obligations: &obligations,
        // With several threads, the set of used clauses is incomplete, so check against all.
        redundancy: match context.redundancy() {
            RedundancyMode::AllClauses if thread_count == 1 => RedundancyMode::UsedClauses,
            other => other,
        },
        deletes_reasons: context.options.deletes_reasons(),
        keeps_all_hints: context.options.trim,
    };
    let pass = BackwardPass {
        context,
        shared_input,
        is_claimed: clauses.ids().map(|_| false.into()).collect(),
        core: Mutex::default(),
        remaining_events: (0..thread_count).map(|_| 0.into()).collect(),
        started_thread_count: 1.into(),
        stride: if context.options.stress { 2 } else { STRIDE },
        is_cancelled: false.into(),
        failed_lemma: OnceLock::new(),
    };
    let results =
        thread::scope(|scope| pass.run_worker(scope, 0, Worker::new(shared_input, engine), 0));
    let results = match pass.failed_lemma.into_inner() {
        Some(lemma) => Err(lemma),
        None => Ok(results?),
    };
    Ok(PassResult {
        obligations,
        results,
    })
}

impl<'a> BackwardPass<'a> {
    /// Returns the results of this thread and its descendants. `core_offset` is the length of the
    /// prefix of `self.core` that the worker's engine has already imported.
    fn run_worker<'s>(
        &'s self,
        scope: &'s Scope<'s, '_>,
        thread_index: usize,
        mut worker: Worker<'a>,
        mut core_offset: usize,
    ) -> Result<Vec<WorkerResults>, StopReason> {
        let mut guard = WorkerGuard {
            pass: self,
            thread_index,
            is_done: false,
        };
        let (mut children, mut fork_assignment_count) =
            (Vec::new(), worker.engine.assignment_count());
        while worker.remaining_events > 0 && !self.is_cancelled.load(Relaxed) {
            let is_idle = !self.process_stride(&mut worker)?;
            let event_count = self.shared_input.trace.events.len();
            let (processed_count, timer) = (
                (event_count - worker.remaining_events) as u64,
                &self.context.timer,
            );
            match thread_index {
                0 => timer.report_progress(
                    Phase::FindingHints,
                    processed_count,
                    Some(event_count as u64),
                )?,
                _ => timer.check_deadline()?,
            }
            if self.started_thread_count.load(Relaxed) > 1 {
                self.exchange_core(&mut worker, &mut core_offset);
                self.throttle_idle_thread(thread_index, worker.remaining_events, is_idle);
            }
            worker.new_core_ids.clear();
            let propagation_count = worker.engine.assignment_count() - fork_assignment_count;
            if let Some(child) = self.try_reserve_thread(&worker, propagation_count) {
                let child_worker = worker.fork();
                fork_assignment_count += propagation_count;
                // If spawning fails, the remaining threads check the unclaimed lemmas.
                let run_worker = move || self.run_worker(scope, child, child_worker, core_offset);
                children.extend(thread::Builder::new().spawn_scoped(scope, run_worker));
            }
        }
        guard.is_done = true;
        let mut results = vec![std::mem::take(&mut worker.results)];
        drop((guard, worker));
        for child in children {
            let create_panic_error = |_| Err(StopReason::internal("a worker thread panicked"));
            results.extend(child.join().unwrap_or_else(create_panic_error)?);
        }
        Ok(results)
    }

    /// Undoes one stride of events. Returns whether any lemma was checked.
    fn process_stride(&self, worker: &mut Worker) -> Result<bool, StopReason> {
        let mut has_checked = false;
        for _ in 0..self.stride.min(worker.remaining_events) {
            let Some(lemma) = worker.undo_event()?.filter(|&lemma| self.try_claim(lemma)) else {
                continue;
            };
            has_checked = true;
            if !worker.check_lemma(lemma)? {
                self.failed_lemma.get_or_init(|| lemma);
                self.is_cancelled.store(true, Relaxed);
                break;
            }
        }
        Ok(has_checked)
    }

    #[inline]
    fn try_claim(&self, id: ClauseId) -> bool {
        self.shared_input.obligations.last_use(id.to_u32()) != 0
            && !self.is_claimed[id.index()].swap(true, Relaxed)
    }

    /// Reserves a thread index, if one is free and `propagation_count` amortises the fork cost.
    fn try_reserve_thread(&self, worker: &Worker, propagation_count: u64) -> Option<usize> {
        let event_count = self.shared_input.trace.events.len();
        let cost = (worker.engine.memory_bytes() / BYTES_PER_PROPAGATION)
            .max(event_count * PROPAGATIONS_PER_EVENT);
        if propagation_count < cost as u64 && !self.context.options.stress {
            return None;
        }
        let increment_count = |started_count| {
            (started_count < self.remaining_events.len()).then_some(started_count + 1)
        };
        self.started_thread_count
            .try_update(Relaxed, Relaxed, increment_count)
            .ok()
    }

    fn exchange_core(&self, worker: &mut Worker, core_offset: &mut usize) {
        let mut core = self.core.lock().unwrap_or_else(PoisonError::into_inner);
        let import_range = *core_offset..core.len();
        core.append(&mut worker.new_core_ids);
        *core_offset = core.len();
        worker.new_core_ids.extend_from_slice(&core[import_range]);
        drop(core);
        for id in worker.new_core_ids.drain(..) {
            worker.engine.add_to_core(id);
        }
    }

    fn throttle_idle_thread(&self, thread_index: usize, remaining_events: usize, is_idle: bool) {
        self.remaining_events[thread_index].store(remaining_events, Relaxed);
        let is_lagging = |other: &AtomicUsize| {
            other.load(Relaxed) > remaining_events + MAX_IDLE_LEAD_STRIDES * self.stride
        };
        let mut wait_count = 0;
        while is_idle && self.remaining_events.iter().any(is_lagging) {
            wait_count += 1;
            match wait_count < YIELDS_BEFORE_SLEEP {
                true => thread::yield_now(),
                false => thread::sleep(Duration::from_micros(50)),
            }
        }
    }
}

/// On drop, stops other threads from waiting for this one, and cancels the pass unless `is_done`.
struct WorkerGuard<'a> {
    pass: &'a BackwardPass<'a>,
    thread_index: usize,
    is_done: bool,
}

impl Drop for WorkerGuard<'_> {
    fn drop(&mut self) {
        self.pass.remaining_events[self.thread_index].store(0, Relaxed);
        self.pass.is_cancelled.fetch_or(!self.is_done, Relaxed);
    }
}
