//! Executes runs in parallel on the local machine.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Arc, Mutex};

use toughnut_certify::{CachedInstance, Runner, Solver};
use toughnut_cnf::FileFingerprint;
use toughnut_records::{Host, Record};

use crate::entry::InstanceEntry;
use crate::measurement::{LoadedInstance, RunContext};
use crate::plan::{CampaignPlan, PlannedRun};
use crate::pool::{self, lock_mutex};
use crate::{Error, cores};

pub(crate) struct LocalRunner<'a> {
    pub runner: &'a Runner,
    pub plan: &'a CampaignPlan,
    pub results_directory: &'a Path,
    pub scratch_dir: &'a Path,
}

pub(crate) enum RunOutcome {
    /// The record of the run with this index.
    Completed(usize, Box<Record>),
    /// The instance failed to load, for example because its encoder failed. This is not a solver
    /// failure, so its runs get no record and the other instances continue.
    Skipped(Error),
}

/// Yields runs in order, and caches only the current instance.
struct RunQueue<'a> {
    runs: &'a [PlannedRun<'a>],
    next_index: usize,
    instance: Option<Arc<LoadedInstance>>,
    /// The fingerprints of each solver's files when its checksum was last verified.
    program_fingerprints: HashMap<&'a str, Vec<FileFingerprint>>,
}

impl LocalRunner<'_> {
    /// Executes `runs` on `jobs` threads, and calls `on_outcome` for each. After an error, active
    /// runs finish and no new run starts.
    pub fn execute_runs(
        &self,
        runs: &[PlannedRun<'_>],
        jobs: u32,
        on_outcome: impl FnMut(RunOutcome) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        let mut queue = RunQueue {
            runs,
            next_index: 0,
            instance: None,
            program_fingerprints: HashMap::new(),
        };
        let on_outcome = &Mutex::new(on_outcome);
        let host = Host::current();
        let runner = self.runner.clone().with_scratch_in(self.scratch_dir);
        // The cores are shared among the configured jobs even when fewer runs are left, so that the
        // last runs get no more cores than the first.
        let cpu_sets = cores::assign_cpu_sets(jobs as usize).unwrap_or_default();
        let next_run = || loop {
            match self.dequeue_run(&mut queue) {
                Err(error @ Error::Instance(_)) => {
                    lock_mutex(on_outcome)(RunOutcome::Skipped(error))?
                }
                result => return result,
            }
        };
        let create_worker = |worker_index: usize| {
            let cpu_set = cpu_sets
                .get(worker_index)
                .filter(|cpu_set| cores::pin_current_thread(cpu_set));
            let run_context = RunContext {
                runner: &runner,
                plan: self.plan,
                results_directory: self.results_directory,
                host: &host,
                cores: cpu_set.map_or(&[], Vec::as_slice),
            };
            move |(index, instance): (usize, Arc<LoadedInstance>)| {
                let Some(record) = run_context.measure_run(runs[index], &instance)? else {
                    return Ok(ControlFlow::Break(()));
                };
                lock_mutex(on_outcome)(RunOutcome::Completed(index, record.into()))
                    .map(ControlFlow::Continue)
            }
        };
        pool::run_workers(
            runs.len().min(jobs.max(1) as usize),
            next_run,
            create_worker,
        )
    }

    fn dequeue_run<'a>(
        &self,
        queue: &mut RunQueue<'a>,
    ) -> Result<Option<(usize, Arc<LoadedInstance>)>, Error> {
        let index = queue.next_index;
        let Some(run) = queue.runs.get(index).filter(|_| !self.runner.is_stopped()) else {
            return Ok(None);
        };
        if index == 0
            || queue.runs[index - 1].entry.name != run.entry.name
            || queue.instance.is_none()
        {
            queue.instance = None;
            let instance_runs = queue.runs[index..]
                .iter()
                .take_while(|other| other.entry.name == run.entry.name);
            let loaded_instance = self
                .load_instance(run.entry)
                .inspect_err(|_| queue.next_index += instance_runs.count())?;
            queue.instance = loaded_instance.map(Arc::new);
        }
        self.verify_program(
            run.solver,
            queue
                .program_fingerprints
                .entry(run.solver.name())
                .or_default(),
        )?;
        queue.next_index += 1;
        Ok(queue.instance.clone().map(|instance| (index, instance)))
    }

    fn load_instance(&self, entry: &InstanceEntry) -> Result<Option<LoadedInstance>, Error> {
        if entry.is_stale() {
            return Err(self.to_change_error(format!(
                "the file of the instance {} has changed",
                entry.name
            )));
        }
        let entry_copy = entry.clone();
        let Some((instance, encode_time)) = self
            .runner
            .run_interruptible(move || entry_copy.load())
            .transpose()?
        else {
            return Ok(None);
        };
        let instance = CachedInstance::new(instance);
        if entry
            .gbd_hash
            .as_ref()
            .is_some_and(|hash| hash != instance.gbd_hash())
        {
            return Err(
                self.to_change_error(format!("the instance {} has other clauses now", entry.name))
            );
        }
        Ok(Some(LoadedInstance {
            cached: instance,
            encode_time,
        }))
    }

    /// Fails if the solver's executable has changed, so that records of two builds are never mixed.
    fn verify_program(
        &self,
        solver: &Solver,
        verified_files: &mut Vec<FileFingerprint>,
    ) -> Result<(), Error> {
        let Some(checksum) = solver.checksum() else {
            return Ok(());
        };
        let external_solver = solver.to_external(self.runner.program())?;
        let files = external_solver.list_program_files()?;
        let fingerprints: Vec<_> = files
            .iter()
            .map(|file| {
                file.metadata()
                    .map(FileFingerprint::from)
                    .map_err(Error::from_read(file))
            })
            .collect::<Result<_, _>>()?;
        if fingerprints != *verified_files
            && external_solver.checksum().as_deref() != Some(checksum)
        {
            return Err(self.to_change_error(format!(
                "the program of the solver {} has changed",
                solver.name()
            )));
        }
        *verified_files = fingerprints;
        Ok(())
    }

    fn to_change_error(&self, change: String) -> Error {
        let directory = self.results_directory.to_owned();
        Error::Changed { directory, change }
    }
}
