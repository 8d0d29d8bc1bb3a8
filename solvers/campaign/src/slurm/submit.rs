//! Submits the runs of a campaign, and waits for their records.

use std::collections::{HashMap, HashSet};

use toughnut_certify::Runner;
use toughnut_records::Status;

use super::arrays::JobArrays;
use super::batch::{Batch, OwnedRunKey, QueueState};
use super::options::Slurm;
use crate::plan::CampaignPlan;
use crate::store::ResultStore;
use crate::{Error, Progress};

/// The result of [`Schedule::submit`](crate::Schedule::submit).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Submission {
    /// The number of submitted runs.
    pub submitted: usize,
    /// The number of runs without a record. It is zero if `Slurm::wait` is set.
    pub outstanding: usize,
}

pub(crate) struct Submitter<'a> {
    pub runner: &'a Runner,
    pub plan: &'a CampaignPlan,
    pub slurm: &'a Slurm,
    pub jobs: Option<u32>,
}

impl Submitter<'_> {
    /// Submits the missing runs that are not in `queued_runs`.
    pub fn submit(
        &self,
        mut store: ResultStore,
        queued_runs: &[OwnedRunKey],
        warnings: &[String],
        progress: &mut impl FnMut(Progress<'_>),
    ) -> Result<Submission, Error> {
        let (plan, slurm, directory) = (self.plan, self.slurm, &store.directory.clone());
        let queued_runs: HashSet<_> = queued_runs
            .iter()
            .map(|(instance, solver, seed, repeat)| (&**instance, &**solver, *seed, *repeat))
            .collect();
        let run_count = plan.list_runs().count();
        let mut new_runs = store.list_missing_runs(plan);
        let done_count = run_count - new_runs.len();
        progress(Progress {
            warnings,
            ..Progress::new(done_count, run_count)
        });
        new_runs.retain(|run| !queued_runs.contains(&run.key()));
        let limits = plan.limits;
        let check_count = f64::from(u8::from(!plan.unchecked) + u8::from(plan.checker.is_some()));
        let arrays = JobArrays {
            runner: self.runner,
            slurm,
            directory,
            jobs: self.jobs,
            run_seconds: limits.seconds + check_count * limits.check_seconds,
            run_bytes: (limits.memory_bytes).max(limits.check_memory_bytes.unwrap_or(0)),
        };
        arrays.submit(&Vec::from_iter(new_runs.iter().map(|run| run.key())))?;
        arrays.wait_for_tasks(
            &mut (&mut store, done_count, &mut *progress),
            |(store, done_count, progress)| {
                let old_count = store.records.len();
                let queued_runs = collect_results(store);
                for record in &store.records[old_count..] {
                    *done_count += 1;
                    progress(Progress {
                        record: Some(record),
                        ..Progress::new(*done_count, run_count)
                    });
                }
                queued_runs
            },
            |(_, done_count, progress), warnings| {
                progress(Progress {
                    warnings,
                    ..Progress::new(*done_count, run_count)
                })
            },
        )?;
        let outstanding = store.list_missing_runs(plan).len();
        if outstanding == 0 {
            store.crosscheck_records(plan, progress)?;
        } else if slurm.wait {
            return Err(Error::Unfinished {
                missing_count: outstanding,
                total_count: run_count,
                cause: arrays.describe_unfinished()?,
            });
        }
        Ok(Submission {
            submitted: new_runs.len(),
            outstanding,
        })
    }
}

/// Moves the tasks' records into `store`, and returns the queue state. The queue is queried first,
/// so a task that exits concurrently appears in the queue or in the record files.
pub(crate) fn collect_results(store: &mut ResultStore) -> Result<QueueState<OwnedRunKey>, Error> {
    let queue = Batch::query_queue::<OwnedRunKey>(&store.directory);
    store.collect_task_records()?;
    let queue = queue?;
    if !queue.oom_killed_tasks.is_empty()
        && let Some(plan) = CampaignPlan::read(&store.directory)?
    {
        let missing_runs: HashMap<_, _> = store
            .list_missing_runs(&plan)
            .into_iter()
            .map(|run| (run.key(), run))
            .collect();
        for runs in &queue.oom_killed_tasks {
            // A task executes its runs in order, so the first without a record was killed.
            let run = runs.iter().find_map(|(instance, solver, seed, repeat)| {
                missing_runs.get(&(&**instance, &**solver, *seed, *repeat))
            });
            if let Some(&run) = run {
                let mut record = plan.create_record(run);
                record.status = Status::Memout;
                record.detail = Some(
                    "Slurm killed the task for using more memory than it was granted".to_owned(),
                );
                store.append(record)?;
            }
        }
    }
    Ok(queue)
}
