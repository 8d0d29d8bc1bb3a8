//! Checks LRAT, LPR and LSR as the steps arrive, in rounds.
//!
//! With several threads, a round is first tried as one [`Transaction`], which commits only if all
//! its steps are valid RUP lemmas and deletions. Otherwise the kernel takes those steps one by one.
//! Only that path rejects a step, so the verdict and the statistics do not depend on the threads.

use std::sync::RwLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashSet;
use toughnut_cnf::{run_in_pool, run_with_helpers};
use toughnut_formats::{Addition, Batch, Step};
use toughnut_kernel::{CheckBuffers, RedundancyKind, Transaction};

use super::streaming::StreamingChecker;
use super::xlrup;
use crate::Options;
use crate::shared::context::CheckContext;
use crate::shared::counters::Counters;
use crate::shared::kernel_driver::to_kernel_lemma;
use crate::shared::source::ProofSource;
use crate::shared::stop_reason::{StepPosition, StopReason};
use crate::trimming::CertifiedRefutation;

/// A batch is about 128 KiB of the file. Two rounds are in memory at a time.
const BATCHES_PER_THREAD: usize = 4;
const MAX_BATCHES_PER_ROUND: usize = 16;
/// The minimum proof size for checking on several threads.
const MIN_PARALLEL_BYTES: u64 = 1 << 18;
/// Below this average, storing lemmas dominates the run time, so the other threads only parse.
const MIN_IDS_PER_STEP: usize = 8;
/// The number of lemmas that a thread claims at a time.
const LEMMAS_PER_CLAIM: usize = 16;

struct HintedPass<'a, 'b> {
    checker: StreamingChecker<'a>,
    options: &'a Options,
    counters: &'b mut Counters,
    /// The clauses whose deletion was ignored. Each is deleted when a lemma reuses its id.
    retained_ids: FxHashSet<u64>,
    step_count: u64,
    /// Whether the current round has had a lemma that is not RUP.
    has_redundant_lemma: bool,
    /// The deletion count of the last transaction, used as the capacity of the next.
    deletion_capacity: usize,
    thread_buffers: Vec<CheckBuffers>,
}

pub fn check_hinted(
    context: &mut CheckContext,
    source: &mut ProofSource,
) -> Result<CertifiedRefutation, StopReason> {
    let (formula, options) = (context.formula, context.options);
    let is_small = source
        .total_bytes()
        .is_some_and(|bytes| bytes < MIN_PARALLEL_BYTES);
    let thread_count = if is_small && !options.stress {
        1
    } else {
        context.thread_count
    };
    let mut pass = HintedPass {
        checker: StreamingChecker::new(context)?,
        options,
        counters: &mut context.counters,
        retained_ids: FxHashSet::default(),
        step_count: 0,
        has_redundant_lemma: false,
        deletion_capacity: 0,
        thread_buffers: Vec::from_iter((0..thread_count).map(|_| CheckBuffers::default())),
    };
    let result = match formula.clauses().position(<[_]>::is_empty) {
        // The refutation comes before the first step, so all steps are ignored.
        Some(index) => {
            let empty_clause = Addition {
                id: formula.num_clauses() as u64 + 1,
                hints: &[index as i64 + 1],
                ..Addition::default()
            };
            pass.check_step(Step::Add(empty_clause), StepPosition::IMPLICIT)
        }
        None => {
            let max_batches = match thread_count {
                1 => 1,
                _ => MAX_BATCHES_PER_ROUND.min(BATCHES_PER_THREAD * thread_count),
            };
            run_in_pool(thread_count, || {
                source.for_each_round(max_batches, |round, parse_ahead| {
                    pass.check_round(round, parse_ahead)
                })
            })
        }
    };
    let checker = pass.checker;
    if result.is_ok() && source.has_pending_xlrup() {
        return xlrup::resume_as_xlrup(context, source, checker);
    }
    checker.finish_check(context, result)
}

impl HintedPass<'_, '_> {
    fn check_round(
        &mut self,
        round: &[Batch],
        parse_ahead: &(dyn Fn() + Sync),
    ) -> Result<(), StopReason> {
        let has_many_hints = || {
            let sum_counts =
                |get_count: fn(&Batch) -> usize| round.iter().map(get_count).sum::<usize>();
            round.len() > 1
                && sum_counts(Batch::id_count) >= MIN_IDS_PER_STEP * sum_counts(Batch::step_count)
        };
        // Non-RUP lemmas tend to be consecutive, and each would cause a rollback.
        let had_redundant_lemma = std::mem::take(&mut self.has_redundant_lemma);
        if self.thread_buffers.len() > 1
            && (self.options.stress || has_many_hints())
            && !had_redundant_lemma
            && !self.options.ignore_deletions
            && let Some(applied_steps) = self.try_transaction(round, parse_ahead)?
        {
            self.step_count += applied_steps.step_count;
            self.deletion_capacity = applied_steps.deletion_count;
            self.counters.statistics.lemmas += applied_steps.hints.len() as u64;
            self.counters.statistics.deletions += applied_steps.deletion_count as u64;
            for hints in applied_steps.hints {
                self.checker
                    .kernel
                    .accepted_counts
                    .record_lemma(RedundancyKind::Implied, hints.len());
            }
            if self.options.trim {
                for (step, _) in round.iter().flat_map(Batch::steps) {
                    if let Step::Add(addition) = step {
                        self.checker
                            .record_lemma(&addition, RedundancyKind::Implied, true)?;
                    }
                }
            }
            return Ok(());
        }
        let helper_count = self.thread_buffers.len() - 1;
        run_with_helpers(std::iter::repeat_n(parse_ahead, helper_count), || {
            for batch in round {
                for (step, location) in batch.steps() {
                    self.step_count += 1;
                    let step_number = self.step_count;
                    self.check_step(
                        step,
                        StepPosition {
                            step_number,
                            location,
                        },
                    )?;
                }
            }
            Ok(())
        })
    }

    /// Checks `round` as one transaction, and returns `None` after a rollback. While this thread
    /// applies the steps, the other threads parse the next round. Then all threads check lemmas.
    fn try_transaction<'r>(
        &mut self,
        round: &'r [Batch],
        parse_ahead: &(dyn Fn() + Sync),
    ) -> Result<Option<AppliedSteps<'r>>, StopReason> {
        let (main_buffers, other_buffers) = self
            .thread_buffers
            .split_first_mut()
            .expect("there is at least one thread");
        Ok(self.checker.kernel.with_owned_kernel(|kernel| {
            const POISON_MESSAGE: &str = "the thread that applied the steps has panicked";
            let shared_state = RwLock::new((
                Transaction::new(kernel, self.deletion_capacity),
                None::<AppliedSteps>,
            ));
            let mut write_guard = shared_state.write().expect(POISON_MESSAGE);
            let next_index = AtomicUsize::new(0);
            let run_worker = |buffers: &mut CheckBuffers| {
                parse_ahead();
                if let (transaction, Some(applied_steps)) =
                    &*shared_state.read().expect(POISON_MESSAGE)
                {
                    check_lemmas(transaction, &applied_steps.hints, &next_index, buffers);
                }
            };
            let helpers = other_buffers
                .iter_mut()
                .map(|buffers| || run_worker(buffers));
            run_with_helpers(helpers, || {
                write_guard.1 = apply_steps(&mut write_guard.0, round);
                drop(write_guard);
                run_worker(main_buffers);
            });
            let (transaction, applied_steps) = shared_state.into_inner().expect(POISON_MESSAGE);
            let (kernel, is_committed) = transaction.finish(applied_steps.is_some())?;
            Ok((kernel, applied_steps.filter(|_| is_committed)))
        })?)
    }

    #[inline]
    fn check_step(&mut self, step: Step, position: StepPosition) -> Result<(), StopReason> {
        let (checker, options, counters) = (&mut self.checker, self.options, &mut *self.counters);
        match step {
            Step::Add(addition) => {
                counters.record_addition(&addition);
                if options.ignore_deletions && self.retained_ids.remove(&addition.id) {
                    checker.kernel.delete_clause(addition.id);
                }
                let result = checker.kernel.add_lemma(&addition, options.rup_only);
                let redundancy_kind = result
                    .map_err(|error| checker.kernel.build_rejection(error, &addition, position))?;
                self.has_redundant_lemma |= redundancy_kind != RedundancyKind::Implied;
                checker.record_lemma(&addition, redundancy_kind, true)?;
            }
            Step::DeleteIds(ids) if options.ignore_deletions => {
                self.retained_ids.extend(ids.iter().map(|&id| id as u64));
                ids.iter().for_each(|_| counters.record_ignored_deletion());
            }
            Step::DeleteIds(ids) => {
                for &id in ids {
                    counters.record_deletion(
                        checker.kernel.delete_clause(id as u64),
                        position.location,
                    );
                }
            }
            Step::Delete(_) => {}
        }
        Ok(())
    }
}

/// The steps that a transaction holds.
#[derive(Default)]
struct AppliedSteps<'r> {
    /// The hints of each lemma.
    hints: Vec<&'r [i64]>,
    step_count: u64,
    deletion_count: usize,
}

/// Returns `None` at a lemma with a witness, or a step that the transaction rejects.
fn apply_steps<'r>(transaction: &mut Transaction, round: &'r [Batch]) -> Option<AppliedSteps<'r>> {
    let mut applied_steps = AppliedSteps::default();
    for batch in round {
        for (step, _) in batch.steps() {
            applied_steps.step_count += 1;
            match step {
                Step::Add(addition) if addition.witness.is_empty() => {
                    transaction.add(&to_kernel_lemma(&addition)).ok()?;
                    applied_steps.hints.push(addition.hints);
                }
                Step::DeleteIds(ids) if ids.iter().all(|&id| transaction.delete(id as u64)) => {
                    applied_steps.deletion_count += ids.len();
                }
                _ => return None,
            }
        }
    }
    Some(applied_steps)
}

/// Claims and checks lemmas until none is left, or one fails on any thread.
fn check_lemmas(
    transaction: &Transaction,
    hints: &[&[i64]],
    next_index: &AtomicUsize,
    buffers: &mut CheckBuffers,
) {
    loop {
        let start = next_index.fetch_add(LEMMAS_PER_CLAIM, Relaxed);
        let mut claimed_range = start..hints.len().min(start + LEMMAS_PER_CLAIM);
        if claimed_range.is_empty()
            || !claimed_range.all(|index| transaction.check_lemma(index, hints[index], buffers))
        {
            return next_index.store(hints.len(), Relaxed);
        }
    }
}
