//! Submits runs of any kind as job arrays, and waits for them.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::path::{self, Path};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::IgnoredAny;
use toughnut_certify::Runner;
use toughnut_records::{SLURM_DIRECTORY, list_files_with_extension};

use super::batch::{Batch, QueueState};
use super::commands::{self, ClusterConfig};
use super::options::{Slurm, is_variable_set};
use crate::Error;

/// The margins that a task requests above the limits, for loading the instance and checking.
const MARGIN_SECONDS: f64 = 120.0;
const MARGIN_MEBIBYTES: u64 = 512;
/// The polling interval increases with the elapsed time, to limit the load on the controller.
const MIN_POLL_INTERVAL: Duration = Duration::from_millis(500);
const MAX_POLL_INTERVAL: Duration = Duration::from_secs(60);
/// Polling fails once the controller has been unreachable for this long.
const CONTROLLER_TIMEOUT: Duration = Duration::from_secs(300);

/// The job arrays of one directory.
pub(crate) struct JobArrays<'a> {
    pub runner: &'a Runner,
    pub slurm: &'a Slurm,
    pub directory: &'a Path,
    /// The maximum number of concurrent tasks in an array.
    pub jobs: Option<u32>,
    /// The maximum time of one run, including its check.
    pub run_seconds: f64,
    pub run_bytes: u64,
}

impl JobArrays<'_> {
    /// Builds the cluster, time and memory options for a task of `run_count` runs. Options override
    /// `SBATCH_*` variables, so an option is omitted if the user has set its variable.
    fn build_options(&self, run_count: usize, cluster: &ClusterConfig) -> Vec<String> {
        let seconds = run_count as f64 * self.run_seconds + MARGIN_SECONDS;
        let mut options = vec!["--ntasks=1".to_owned()];
        options.extend(
            self.slurm
                .clusters()
                .map(|clusters| format!("--clusters={clusters}")),
        );
        if !is_variable_set("SBATCH_TIMELIMIT") {
            options.push(format!("--time={}", (seconds / 60.0).ceil()));
        }
        if cluster.allocates_memory && !self.slurm.has_memory_option() {
            let mebibytes = self.run_bytes.div_ceil(1 << 20) + MARGIN_MEBIBYTES;
            options.push(format!("--mem={mebibytes}M"));
        }
        options
    }

    pub fn submit<R: Serialize>(&self, runs: &[R]) -> Result<(), Error> {
        if runs.is_empty() {
            return Ok(());
        }
        let (slurm, clusters, directory) = (self.slurm, self.slurm.clusters(), self.directory);
        let (results_directory, executable) = (
            to_absolute_string(directory)?,
            to_absolute_string(self.runner.program())?,
        );
        let cluster = ClusterConfig::query(clusters.as_deref(), slurm.has_memory_option())?;
        let tasks: Vec<_> = runs.chunks(slurm.runs_per_task.max(1)).collect();
        let resource_options = self.build_options(tasks[0].len(), &cluster);
        let throttle = self.jobs.map(|jobs| format!("%{jobs}")).unwrap_or_default();
        for array in tasks.chunks(cluster.array_limit) {
            let batch = Batch::new(
                directory,
                &format!("toughnut-{:016x}", RandomState::new().hash_one(())),
            );
            let log = format!(
                "--output={}/{SLURM_DIRECTORY}/{}-%a.log",
                results_directory.replace('%', "%%"),
                batch.name
            );
            // `sbatch` takes the last value of an option. Tasks are found by job name and array
            // index, so these come after the user's options.
            let fixed_options = [
                format!("--job-name={}", batch.name),
                format!("--array=0-{}{throttle}", array.len() - 1),
            ];
            let options = [
                &resource_options[..],
                &[log],
                &slurm.sbatch_options,
                &fixed_options,
            ]
            .concat();
            let script = build_script(&executable, &results_directory, &batch)?;
            batch.write(array, clusters.clone())?;
            if let Err(error) = commands::run_sbatch(&options, &script) {
                // `sbatch` can fail after Slurm has accepted the job, so the batch's file is
                // removed only once `squeue` shows that it is not queued.
                let _ = Batch::query_queue::<IgnoredAny>(directory);
                return Err(error);
            }
        }
        Ok(())
    }

    /// Calls `poll` until the returned queue is empty, or once if `slurm.wait` is false. `poll`
    /// collects task results, and `warn` receives Slurm's reasons for pending tasks.
    pub fn wait_for_tasks<S, R>(
        &self,
        state: &mut S,
        poll: impl Fn(&mut S) -> Result<QueueState<R>, Error>,
        warn: impl Fn(&mut S, &[String]),
    ) -> Result<(), Error> {
        let (start, mut last_reply) = (Instant::now(), Instant::now());
        // These reasons need no warning: the task is running, or is throttled by `--jobs`.
        let mut reported_reasons =
            BTreeSet::from(["", "None", "JobArrayTaskLimit"].map(str::to_owned));
        while !self.runner.is_stopped() {
            match poll(state) {
                Ok(queue) if queue.runs.is_empty() => break,
                Ok(queue) => {
                    cancel_unschedulable(&queue)?;
                    let reasons = queue.reasons.into_iter();
                    let new_reasons =
                        reasons.filter(|reason| reported_reasons.insert(reason.clone()));
                    let format_warning =
                        |reason| format!("tasks are waiting; Slurm's reason is {reason}");
                    warn(state, &Vec::from_iter(new_reasons.map(format_warning)));
                    last_reply = Instant::now();
                }
                Err(Error::Slurm { .. }) if last_reply.elapsed() < CONTROLLER_TIMEOUT => {}
                Err(error) => return Err(error),
            }
            if !self.slurm.wait {
                break;
            }
            let interval = (start.elapsed() / 10).clamp(MIN_POLL_INTERVAL, MAX_POLL_INTERVAL);
            self.runner
                .run_interruptible(move || std::thread::sleep(interval));
        }
        Ok(())
    }

    /// Returns the reason why runs have no result after `wait_for_tasks`.
    pub fn describe_unfinished(&self) -> Result<String, Error> {
        let (slurm, directory) = (self.slurm, self.directory);
        let names = Vec::from_iter(
            Batch::list_all(directory)?
                .into_iter()
                .map(|batch| batch.name),
        )
        .join(" ");
        let cause = match self.runner.is_stopped() {
            true => format!(
                "interrupted, and the jobs keep running (`scancel{} --name=JOB` cancels them: {names})",
                slurm
                    .clusters()
                    .map(|clusters| format!(" -M {clusters}"))
                    .unwrap_or_default()
            ),
            false => format!(
                "their tasks ended early{} (any logs are in {})",
                read_last_log_line(directory)
                    .map(|line| format!(", the last with \"{line}\""))
                    .unwrap_or_default(),
                directory.join(SLURM_DIRECTORY).display()
            ),
        };
        Ok(cause)
    }
}

fn build_script(executable: &str, results_directory: &str, batch: &Batch) -> Result<String, Error> {
    let command = shlex::try_join([executable, "worker", "task", results_directory, &batch.name])
        .map_err(|error| Error::Setting(error.to_string()))?;
    Ok(format!(
        "#!/bin/sh\nexec {command} \"$SLURM_ARRAY_TASK_ID\"\n"
    ))
}

/// Cancels the jobs that can never start, so that a corrected command submits their runs again.
fn cancel_unschedulable<R>(queue: &QueueState<R>) -> Result<(), Error> {
    let Some((_, reason)) = queue.unschedulable_jobs.values().next() else {
        return Ok(());
    };
    let result = (queue.unschedulable_jobs.iter()).try_for_each(|(job, (clusters, _))| {
        commands::cancel_job(job, clusters.as_deref(), &["--state=PENDING"])
    });
    let cancel_status = result.map_or_else(
        |error| format!("they are still queued ({error})"),
        |()| "they are cancelled".to_owned(),
    );
    Err(Error::Slurm {
        command: "squeue",
        problem: format!(
            "the tasks can never start, for the reason {reason}, and {cancel_status}; change the partition, the limits or --sbatch"
        ),
    })
}

fn read_last_log_line(directory: &Path) -> Option<String> {
    let logs = list_files_with_extension(&directory.join(SLURM_DIRECTORY), "log").ok()?;
    let newest_log = logs
        .iter()
        .max_by_key(|log| log.metadata().and_then(|metadata| metadata.modified()).ok())?;
    let text = std::fs::read_to_string(newest_log).ok()?;
    Some(
        text.lines()
            .last()?
            .trim_start_matches("toughnut: ")
            .replace(char::is_control, " "),
    )
}

fn to_absolute_string(path: &Path) -> Result<String, Error> {
    let absolute_path = path::absolute(path).map_err(Error::from_read(path))?;
    let text = absolute_path.into_os_string().into_string().ok();
    // Slurm does not expand a log file name pattern that contains a backslash.
    text.filter(|text| !text.contains('\\')).ok_or_else(|| {
        Error::Setting(format!(
            "{}: Slurm needs a UTF-8 path without backslashes",
            path.display()
        ))
    })
}
