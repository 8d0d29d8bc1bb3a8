//! A planned campaign, which runs locally or through Slurm.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use toughnut_certify::{Runner, Solver};
use toughnut_common::format_count;
use toughnut_records::{PLAN_FILE, RESULTS_FILE, Record};

use crate::local::{LocalRunner, RunOutcome};
use crate::plan::{CampaignPlan, PlannedRun};
use crate::resume::PreviousCampaign;
use crate::slurm::{self, OwnedRunKey, Submitter};
use crate::store::ResultStore;
use crate::verification::{get_verifier_directory, plan_verification};
use crate::{
    Campaign, DirectoryKind, Error, Progress, Slurm, Statistic, Submission, check_directory_kind,
    cores, cube_and_conquer,
};

/// A campaign with its instances expanded and its executables resolved. Creating it writes no file.
pub struct Schedule<'a> {
    runner: &'a Runner,
    plan: CampaignPlan,
    directory: PathBuf,
    jobs: Option<u32>,
    warnings: Vec<String>,
    verifier: Option<Solver>,
    /// Whether the directory only caches runs for another campaign. Its settings may then change
    /// freely, and the records of another solver build or formula are ignored.
    is_auxiliary: bool,
}

/// Executes one task of a submitted job array, as `toughnut worker task DIRECTORY BATCH TASK` does.
///
/// # Errors
///
/// If `batch` has no such task, or as for [`Schedule::run`].
pub fn run_task(runner: &Runner, directory: &Path, batch: &str, task: usize) -> Result<(), Error> {
    match cube_and_conquer::is_conquer_directory(directory) {
        true => cube_and_conquer::run_task(runner, directory, batch, task),
        false => slurm::run_task(runner, directory, batch, task),
    }
}

impl<'a> Schedule<'a> {
    /// Plans the runs of `campaign`, with their records in `directory`. Changes no file.
    ///
    /// # Errors
    ///
    /// If the settings are inconsistent, an instance or a program cannot be found, or `directory`
    /// is the output of another command.
    pub fn new(
        runner: &'a Runner,
        campaign: &Campaign,
        directory: impl AsRef<Path>,
    ) -> Result<Self, Error> {
        let (directory, mut warnings) = (directory.as_ref().to_owned(), Vec::new());
        let plan = CampaignPlan::new(campaign, runner, &directory, &mut warnings)?;
        check_directory_kind(&directory, &[DirectoryKind::Campaign])?;
        let verifier = campaign.verify_with.as_ref();
        let verifier = verifier.map(|solver| solver.probe(runner.program()));
        Ok(Self {
            runner,
            plan,
            directory,
            jobs: campaign.jobs,
            warnings,
            verifier: verifier.transpose()?,
            is_auxiliary: false,
        })
    }

    pub(crate) fn into_auxiliary(mut self) -> Self {
        self.is_auxiliary = true;
        self
    }

    /// Returns the schedule of the verifier's runs, if any answer is still unconfirmed.
    fn schedule_verification(&self) -> Result<Option<Self>, Error> {
        let Some(verifier) = &self.verifier else {
            return Ok(None);
        };
        let store = ResultStore::open(&self.directory, &mut Vec::new())?;
        let mut records = store.list_latest_records();
        store.resolve_answers(&mut records)?;
        let plan = plan_verification(&self.plan, verifier, records);
        Ok(plan.map(|plan| Self {
            plan,
            directory: get_verifier_directory(&self.directory, verifier),
            warnings: Vec::new(),
            verifier: None,
            is_auxiliary: true,
            ..*self
        }))
    }

    /// Appends a `wrong` record for each answer that the verifier has disproved.
    fn apply_verification(&self, progress: &mut impl FnMut(Progress<'_>)) -> Result<(), Error> {
        ResultStore::open(&self.directory, &mut Vec::new())?
            .crosscheck_records(&self.plan, progress)
    }

    /// Returns placeholder records that cover every instance, solver and statistic, so that report
    /// options can be validated before any run starts.
    ///
    /// # Errors
    ///
    /// If the directory's stored plan cannot be read.
    pub fn create_blank_records(&self) -> Result<Vec<Record>, Error> {
        let (plan, stored_plan) = (&self.plan, CampaignPlan::read(&self.directory)?);
        let old_solvers = stored_plan
            .iter()
            .flat_map(|plan| plan.solvers.iter().chain(&plan.retired_solvers));
        let mut solvers = Vec::from_iter(&plan.solvers);
        solvers.extend(
            old_solvers.filter(|old| plan.solvers.iter().all(|new| new.name() != old.name())),
        );
        let pairs = (plan.instances.iter())
            .flat_map(|entry| solvers.iter().map(move |&solver| (entry, solver)));
        let mut records = Vec::from_iter(pairs.map(|(entry, solver)| {
            plan.create_record(PlannedRun {
                entry,
                solver,
                seed: None,
                repeat: 1,
            })
        }));
        let user_statistics = plan.statistics.iter().map(Statistic::name);
        let names = ["conflicts", "decisions", "propagations"]
            .into_iter()
            .chain(user_statistics);
        records[0]
            .statistics
            .extend(names.map(|name| (name.to_owned(), 0.into())));
        Ok(records)
    }

    /// Executes each run that has no record, or whose record reached a limit that is now higher.
    /// Instances, solvers, seeds and repeats may have been added since the last call.
    ///
    /// # Errors
    ///
    /// If the campaign omits recorded runs, a file cannot be read or written, or the runner's stop
    /// flag is set. Existing records stay, and another call resumes.
    pub fn run(mut self, mut progress: impl FnMut(Progress<'_>) + Send) -> Result<(), Error> {
        self.execute_runs(&mut progress)?;
        if let Some(mut verification) = self.schedule_verification()? {
            verification.execute_runs(&mut progress)?;
            self.apply_verification(&mut progress)?;
        }
        Ok(())
    }

    /// Executes the missing runs locally, and returns the last record of each run.
    pub(crate) fn execute_runs(
        &mut self,
        progress: &mut (impl FnMut(Progress<'_>) + Send),
    ) -> Result<Vec<Record>, Error> {
        let (mut store, _) = self.open_store(false)?;
        let (plan, jobs) = (&self.plan, self.jobs.unwrap_or(1));
        if jobs > 1 && cores::assign_cpu_sets(jobs as usize).is_none() {
            self.warnings.push(format!(
                "{jobs} jobs cannot have a processor each, so their timings will interfere"
            ));
        }
        let (run_count, missing_runs) = (plan.list_runs().count(), store.list_missing_runs(plan));
        let mut done_count = run_count - missing_runs.len();
        progress(Progress {
            warnings: &self.warnings,
            ..Progress::new(done_count, run_count)
        });

        let scratch_directory = store.lock.create_scratch()?.to_owned();
        let local_runner = LocalRunner {
            runner: self.runner,
            plan,
            results_directory: &self.directory,
            scratch_dir: &scratch_directory,
        };
        let mut first_failure = None;
        local_runner.execute_runs(&missing_runs, jobs, |outcome| {
            match outcome {
                RunOutcome::Completed(_, record) => {
                    store.append(*record)?;
                    done_count += 1;
                    progress(Progress {
                        record: store.records.last(),
                        ..Progress::new(done_count, run_count)
                    });
                }
                RunOutcome::Skipped(_) if self.runner.is_stopped() => {}
                RunOutcome::Skipped(error) => {
                    let warnings = [format!("{error}; its runs are skipped")];
                    progress(Progress {
                        warnings: &warnings,
                        ..Progress::new(done_count, run_count)
                    });
                    first_failure.get_or_insert(error.to_string());
                }
            }
            Ok(())
        })?;
        if done_count < run_count {
            let cause = first_failure.filter(|_| !self.runner.is_stopped());
            return Err(Error::Unfinished {
                missing_count: run_count - done_count,
                total_count: run_count,
                cause: cause.unwrap_or("interrupted".to_owned()),
            });
        }
        store.crosscheck_records(plan, progress)?;
        Ok(store.list_latest_records())
    }

    /// Submits each run that has no record in the directory and is not in the queue already. The
    /// directory, the instances and the programs must have the same paths on every node.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run), or if Slurm rejects a job or a task exits without its records.
    pub fn submit(
        mut self,
        slurm: &Slurm,
        mut progress: impl FnMut(Progress<'_>),
    ) -> Result<Submission, Error> {
        let mut submission = self.submit_runs(slurm, &mut progress)?;
        if submission.outstanding == 0
            && let Some(mut verification) = self.schedule_verification()?
        {
            let verifier_runs = verification.submit_runs(slurm, &mut progress)?;
            submission.submitted += verifier_runs.submitted;
            submission.outstanding = verifier_runs.outstanding;
            self.apply_verification(&mut progress)?;
        }
        Ok(submission)
    }

    fn submit_runs(
        &mut self,
        slurm: &Slurm,
        progress: &mut impl FnMut(Progress<'_>),
    ) -> Result<Submission, Error> {
        if let Some(encoder) = self
            .plan
            .encoders
            .iter()
            .find(|encoder| encoder.program.is_none() && encoder.family.is_none())
        {
            return Err(Error::Setting(format!(
                "the encoder {} exists only in this process, so Slurm's tasks cannot run it",
                encoder.name
            )));
        }
        let (store, queued_runs) = self.open_store(true)?;
        let submitter = Submitter {
            runner: self.runner,
            plan: &self.plan,
            slurm,
            jobs: self.jobs,
        };
        submitter.submit(store, &queued_runs, &self.warnings, progress)
    }

    /// Locks the directory and stores the plan in it. Returns the runs that are in Slurm's queue.
    fn open_store(&mut self, joins_queue: bool) -> Result<(ResultStore, Vec<OwnedRunKey>), Error> {
        let (plan, directory) = (&mut self.plan, &self.directory);
        let mut store = ResultStore::open(directory, &mut self.warnings)?;
        let queued_runs = slurm::collect_results(&mut store)?.runs;
        let stored_plan = CampaignPlan::read(directory)?;
        // A queued task has already requested its time and memory under the old limits.
        let keeps_limits = stored_plan
            .as_ref()
            .is_none_or(|stored_plan| stored_plan.limits == plan.limits);
        if !(queued_runs.is_empty() || joins_queue && keeps_limits) {
            let suffix = if joins_queue {
                ", under other limits"
            } else {
                ""
            };
            return Err(Error::Busy {
                directory: directory.to_owned(),
                holder: format!(
                    "{} in Slurm's queue{suffix}",
                    format_count(queued_runs.len(), "run")
                ),
            });
        }
        let result = match &stored_plan {
            _ if self.is_auxiliary => {
                let planned_runs = plan
                    .list_runs()
                    .map(|run| (run.key(), plan.create_record(run)));
                let planned_runs = HashMap::<_, _>::from_iter(planned_runs);
                store.records.retain(|record| {
                    planned_runs
                        .get(&record.key())
                        .is_some_and(|planned_record| {
                            planned_record.solver_checksum == record.solver_checksum
                                && planned_record.command == record.command
                                && (planned_record.gbd_hash.is_none()
                                    || planned_record.gbd_hash == record.gbd_hash)
                        })
                });
                Ok(())
            }
            Some(stored_plan) => {
                let queued_solvers = queued_runs
                    .iter()
                    .map(|(_, solver, ..)| solver.as_str())
                    .collect();
                let previous_campaign = PreviousCampaign {
                    plan: stored_plan,
                    records: &store.records,
                    queued_solvers,
                };
                previous_campaign.resume_as(plan, self.runner.program())
            }
            None if store.records.is_empty() => Ok(()),
            None => Err(format!("it has {RESULTS_FILE} but no {PLAN_FILE}")),
        };
        result.map_err(|change| Error::Changed {
            directory: directory.to_owned(),
            change,
        })?;
        plan.write(directory)?;
        Ok((store, queued_runs))
    }
}
