//! A results directory.
//!
//! A record is appended with one write once its run is verified, so a killed process can truncate
//! only the last line. Records are immutable: a later record of the same run supersedes them.
//!
//! One campaign at a time holds the directory lock. Slurm tasks take no lock: each writes separate
//! files, which the lock holder moves into the journal.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use toughnut_records::{
    Journal, RESULTS_FILE, Record, RunKey, SLURM_DIRECTORY, Status, VerifiedAnswers, crosscheck,
    list_files_with_extension, read_new_records, read_verifications,
};

use crate::directory::{Appender, DirectoryLock};
use crate::plan::{CampaignPlan, PlannedRun};
use crate::{Error, Progress, artifacts, resume};

pub(crate) struct ResultStore {
    pub directory: PathBuf,
    pub records: Vec<Record>,
    journal: Appender,
    pub lock: DirectoryLock,
}

impl ResultStore {
    /// Locks the directory, and reads its records.
    pub fn open(directory: &Path, warnings: &mut Vec<String>) -> Result<Self, Error> {
        let lock = DirectoryLock::acquire(directory, warnings)?;
        let path = directory.join(RESULTS_FILE);
        let contents = Journal::read(&path)?;
        Ok(Self {
            directory: directory.to_owned(),
            journal: Appender::open(path, contents.valid_bytes, contents.lacks_newline)?,
            records: contents.records,
            lock,
        })
    }

    /// Lists the runs of `plan` that have no record, or that reached a since-raised limit.
    pub fn list_missing_runs<'plan>(&self, plan: &'plan CampaignPlan) -> Vec<PlannedRun<'plan>> {
        let latest_records = self.index_latest_records();
        let is_done = |run: &PlannedRun<'_>| {
            let record = latest_records
                .get(&run.key())
                .map(|&index| &self.records[index]);
            record.is_some_and(|record| !resume::is_outdated(record, &plan.limits))
        };
        plan.list_runs().filter(|run| !is_done(run)).collect()
    }

    /// The index of the last record of each run.
    fn index_latest_records(&self) -> HashMap<RunKey<'_>, usize> {
        self.records.iter().map(Record::key).zip(0..).collect()
    }

    /// The last record of each run, in journal order.
    pub fn list_latest_records(&self) -> Vec<Record> {
        let mut indices = Vec::from_iter(self.index_latest_records().into_values());
        indices.sort_unstable();
        Vec::from_iter(indices.into_iter().map(|index| self.records[index].clone()))
    }

    /// Compares each unverified answer in `records` with the campaign's verified answers.
    pub fn resolve_answers(&self, records: &mut [Record]) -> Result<(), Error> {
        let mut answers = VerifiedAnswers::default();
        for record in records.iter().chain(&read_verifications(&self.directory)?) {
            answers.insert(record, &self.directory);
        }
        for record in records {
            answers.resolve(record, &self.directory);
        }
        Ok(())
    }

    pub fn append(&mut self, record: Record) -> Result<(), Error> {
        self.journal.append(&record.to_line())?;
        self.records.push(record);
        Ok(())
    }

    /// Moves the records that Slurm's tasks have written into the journal.
    pub fn collect_task_records(&mut self) -> Result<(), Error> {
        let files = list_files_with_extension(&self.directory.join(SLURM_DIRECTORY), "jsonl")?;
        if files.is_empty() {
            return Ok(());
        }
        for record in read_new_records(&files, &self.records)? {
            self.append(record)?;
        }
        self.journal.sync_and_remove(&files)
    }

    /// Cross-checks the finished campaign, and appends a `wrong` record for each answer that
    /// another run has disproved.
    pub fn crosscheck_records(
        &mut self,
        plan: &CampaignPlan,
        progress: &mut impl FnMut(Progress<'_>),
    ) -> Result<(), Error> {
        let run_count = plan.list_runs().count();
        let mut records = self.list_latest_records();
        records.retain(|record| record.status != Status::Wrong);
        crosscheck(&mut records);
        self.resolve_answers(&mut records)?;
        records.retain(|record| record.status == Status::Wrong);
        for mut record in records {
            if let Some(entry) = plan
                .instances
                .iter()
                .find(|entry| entry.name == record.instance)
            {
                artifacts::save_formula(&mut record, &entry.load()?.0.formula, &self.directory)?;
            }
            self.append(record)?;
            progress(Progress {
                record: self.records.last(),
                is_correction: true,
                ..Progress::new(run_count, run_count)
            });
        }
        Ok(())
    }
}
