//! A batch: the runs of one job array, in a file that its tasks read.
//!
//! The file is named after the job and written before submission, so a later invocation can find
//! every job even if this process is killed.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use toughnut_cnf::OutputFile;
use toughnut_records::{SLURM_DIRECTORY, list_files_with_extension};

use super::commands;
use crate::Error;

const EXTENSION: &str = "batch";

/// The owned key of a run: instance, solver, seed and repeat.
pub(crate) type OwnedRunKey = (String, String, Option<u32>, u32);

#[derive(Serialize, Deserialize)]
struct BatchFile<R> {
    /// The `--clusters` value passed to `sbatch`, which `squeue` needs to find the job.
    clusters: Option<String>,
    /// The runs of each task.
    tasks: Vec<Vec<R>>,
}

/// Substrings of the log messages for an out-of-memory kill, with and without cgroups.
const OOM_MESSAGES: [&str; 4] = [
    "oom_kill",
    "oom-kill",
    "exceeded memory limit",
    "exceeded job memory limit",
];

/// The state of a directory's jobs. `R` identifies a run.
pub(crate) struct QueueState<R> {
    /// The runs of the tasks that are waiting or running.
    pub runs: Vec<R>,
    /// Slurm's reasons for pending tasks.
    pub(super) reasons: BTreeSet<String>,
    /// The jobs that can never start, each with its clusters and Slurm's reason.
    pub(super) unschedulable_jobs: BTreeMap<String, (Option<String>, String)>,
    /// The runs of each task that Slurm has killed for memory.
    pub(super) oom_killed_tasks: Vec<Vec<R>>,
}

pub(crate) struct Batch {
    /// The name of the batch file and of the Slurm job.
    pub name: String,
    directory: PathBuf,
}

impl Batch {
    pub fn new(results_directory: &Path, name: &str) -> Self {
        Self {
            name: name.to_owned(),
            directory: results_directory.join(SLURM_DIRECTORY),
        }
    }

    /// The batches whose jobs may still be in the queue.
    pub fn list_all(results_directory: &Path) -> Result<Vec<Self>, Error> {
        let files = list_files_with_extension(&results_directory.join(SLURM_DIRECTORY), EXTENSION)?;
        Ok(files
            .iter()
            .filter_map(|file| Some(Self::new(results_directory, file.file_stem()?.to_str()?)))
            .collect())
    }

    /// Queries Slurm for all batches, and removes the files of those whose tasks have all exited.
    pub fn query_queue<R: DeserializeOwned>(
        results_directory: &Path,
    ) -> Result<QueueState<R>, Error> {
        let mut batches_by_cluster: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for batch in Self::list_all(results_directory)? {
            let BatchFile { clusters, tasks } = batch.read()?;
            batches_by_cluster
                .entry(clusters)
                .or_default()
                .push((batch, tasks));
        }
        let mut queue = QueueState {
            runs: Vec::new(),
            reasons: BTreeSet::new(),
            unschedulable_jobs: BTreeMap::new(),
            oom_killed_tasks: Vec::new(),
        };
        for (clusters, batches) in batches_by_cluster {
            let names = Vec::from_iter(batches.iter().map(|(batch, _)| batch.name.as_str()));
            let queued_tasks = commands::list_queued_tasks(&names, clusters.as_deref())?;
            for task in &queued_tasks {
                queue.reasons.insert(task.reason.clone());
                if task.is_unschedulable() {
                    queue
                        .unschedulable_jobs
                        .insert(task.job.clone(), (clusters.clone(), task.reason.clone()));
                }
            }
            let queued_tasks =
                HashSet::<_>::from_iter(queued_tasks.iter().map(|task| (&task.job, task.index)));
            for (batch, tasks) in batches {
                let is_queued = |index| queued_tasks.contains(&(&batch.name, index));
                let has_ended = !(0..tasks.len()).any(is_queued);
                for (index, runs) in tasks.into_iter().enumerate() {
                    if is_queued(index) {
                        queue.runs.extend(runs);
                    } else if has_ended && batch.was_killed_for_memory(index) {
                        queue.oom_killed_tasks.push(runs);
                    }
                }
                if has_ended {
                    batch.remove_files()?;
                }
            }
        }
        Ok(queue)
    }

    fn was_killed_for_memory(&self, task: usize) -> bool {
        let log = fs::read(self.directory.join(format!("{}-{task}.log", self.name)));
        let log = String::from_utf8_lossy(&log.unwrap_or_default()).to_lowercase();
        OOM_MESSAGES.iter().any(|message| log.contains(message))
    }

    /// Cancels all batches. `last_batch` is cancelled last, since the caller may be one of its
    /// tasks.
    pub fn cancel_all(results_directory: &Path, last_batch: Option<&str>) -> Result<(), Error> {
        let mut batches = Self::list_all(results_directory)?;
        batches.sort_by_key(|batch| Some(&*batch.name) == last_batch);
        batches.iter().try_for_each(|batch| {
            let clusters = batch.read::<IgnoredAny>()?.clusters;
            commands::cancel_job(&batch.name, clusters.as_deref(), &[])
        })
    }

    pub fn write<R: Serialize>(
        &self,
        tasks: &[&[R]],
        clusters: Option<String>,
    ) -> Result<(), Error> {
        fs::create_dir_all(&self.directory).map_err(Error::from_write(&self.directory))?;
        let tasks = tasks.iter().map(|task| task.iter().collect()).collect();
        Ok(OutputFile::write_with(self.path(), |output| {
            Ok(serde_json::to_writer(
                output,
                &BatchFile { clusters, tasks },
            )?)
        })?)
    }

    pub fn read_task<R: DeserializeOwned>(&self, index: usize) -> Result<Vec<R>, Error> {
        let runs = self.read()?.tasks.into_iter().nth(index);
        let path = self.path();
        runs.ok_or_else(|| Error::Setting(format!("{} has no task {index}", path.display())))
    }

    fn read<R: DeserializeOwned>(&self) -> Result<BatchFile<R>, Error> {
        let path = self.path();
        let text = fs::read(&path).map_err(Error::from_read(&path))?;
        let contents = match text.first() {
            // A batch file of format 1 is a bare array of tasks.
            Some(b'[') => serde_json::from_slice(&text).map(|tasks| BatchFile {
                clusters: None,
                tasks,
            }),
            _ => serde_json::from_slice(&text),
        };
        Ok(contents.map_err(|error| toughnut_records::Error::from_json(&path, 1, &error))?)
    }

    /// Returns the path of the record file for run index `run` of `task`.
    pub fn record_path(&self, task: usize, run: usize) -> PathBuf {
        self.directory
            .join(format!("{}-{task}-{run}.jsonl", self.name))
    }

    /// Removes the batch's file and its empty logs.
    pub fn remove_files(&self) -> Result<(), Error> {
        for log in list_files_with_extension(&self.directory, "log")? {
            let is_batch_log = log
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(self.name.as_bytes()));
            if is_batch_log && fs::metadata(&log).is_ok_and(|metadata| metadata.len() == 0) {
                fs::remove_file(&log).map_err(Error::from_write(&log))?;
            }
        }
        fs::remove_file(self.path()).map_err(Error::from_write(&self.path()))
    }

    fn path(&self) -> PathBuf {
        self.directory.join(format!("{}.{EXTENSION}", self.name))
    }
}
