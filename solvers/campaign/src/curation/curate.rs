//! Benchmarks candidate instances, and writes the selected ones as a family.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use toughnut_certify::{Runner, Solver};
use toughnut_cnf::{Compression, WriteError};
use toughnut_files::{FamilyError, FamilyOptions, ManifestEntry, write_family};
use toughnut_puzzles::Spec;
use toughnut_records::{Record, Status, crosscheck};

use super::candidate::{Candidate, get_cpu_seconds, select_candidates};
use crate::verification::{self, get_auxiliary_directory, get_verifier_directory};
use crate::{
    Campaign, DirectoryKind, Error, NamedEncoder, Progress, Schedule, check_directory_kind,
};

/// The campaign subdirectory of the family directory.
const RUNS_DIRECTORY: &str = "runs";
/// Ratio of the wall-clock limit to the CPU limit; large, so machine load cannot affect results.
const WALL_TIME_FACTOR: u32 = 10;

/// The name prefix of the subdirectories for the runs of `Curation::unsolved_by`.
const FILTER_PREFIX: &str = "filter-";

/// The candidate instances and the selection criteria.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Curation {
    /// The specs of the candidate instances.
    pub specs: Vec<Spec>,
    /// The solver whose runtime determines the selection.
    pub solver: Solver,
    /// The solver that re-solves an instance answered without a model or proof. By default `auto`.
    pub verifier: Solver,
    /// The user-defined encoders that `specs` refer to.
    pub encoders: Vec<NamedEncoder>,
    /// The accepted range of CPU times. Its upper bound is also the solver's limit. If that is
    /// `Duration::MAX`, an instance that reaches `timeout` is accepted once it is verified.
    pub between: RangeInclusive<Duration>,
    /// The solver's CPU time limit if `between` has no upper bound. By default the lower bound, or
    /// the default of a campaign if that is zero.
    pub timeout: Option<Duration>,
    /// Solvers that must not solve a selected instance within their CPU time.
    pub unsolved_by: Vec<(Solver, Duration)>,
    /// The number of instances to select.
    pub count: usize,
    /// The compression format of the output files, if any.
    pub compression: Option<Compression>,
    /// The number of parallel runs; one by default.
    pub jobs: Option<u32>,
}

/// The selected instances and the measurements of all candidates.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CurationResult {
    /// The family's entries, the easiest first.
    pub chosen: Vec<ManifestEntry>,
    /// The last record of each candidate.
    pub records: Vec<Record>,
    /// The records of the verifier and of the solvers in `Curation::unsolved_by`.
    pub auxiliary_records: Vec<Record>,
    /// The number of candidates that `Curation::unsolved_by` excluded.
    pub filtered_count: usize,
}

/// An error that prevented writing the family.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CurationError {
    /// The campaign failed or was interrupted. Its records are preserved for resumption.
    #[error(transparent)]
    Campaign(#[from] Error),
    /// The files cannot be written.
    #[error(transparent)]
    Family(#[from] FamilyError),
}

impl Curation {
    /// Defaults to uncompressed files and one job.
    pub fn new(
        specs: Vec<Spec>,
        solver: Solver,
        between: RangeInclusive<Duration>,
        count: usize,
    ) -> Self {
        Self {
            specs,
            solver,
            verifier: "auto".parse().expect("`auto` is built in"),
            encoders: Vec::new(),
            between,
            timeout: None,
            unsolved_by: Vec::new(),
            count,
            compression: None,
            jobs: None,
        }
    }

    /// Runs the candidates as a campaign in `directory/runs`, and selects instances with verified
    /// answers and evenly spaced log runtimes, with equal shares for both answers and for all
    /// families if possible. The verifier must certify each instance that has no model or proof. A
    /// non-empty selection replaces the previous one, whose other files are removed.
    ///
    /// # Errors
    /// If the campaign fails, or the family cannot be written.
    pub fn run(
        &self,
        runner: &Runner,
        directory: impl AsRef<Path>,
        mut progress: impl FnMut(Progress<'_>) + Send,
    ) -> Result<CurationResult, CurationError> {
        let (directory, limit) = (directory.as_ref(), self.get_time_limit()?);
        check_directory_kind(directory, &[DirectoryKind::Family])?;
        let filters = self.unsolved_by.iter().map(|(solver, _)| solver);
        // Rejects a missing program before any run starts.
        for solver in filters.chain([&self.verifier]) {
            solver.probe(runner.program()).map_err(Error::from)?;
        }
        let mut options = FamilyOptions::default();
        options.compression = self.compression;
        // Rejects an unusable output directory before any run starts.
        let old_manifest = write_family(directory, &[], options, |_, _| {})?;
        let runs_directory = directory.join(RUNS_DIRECTORY);
        let campaign = self.create_campaign(&self.specs, &self.solver, limit);
        let all_records =
            Schedule::new(runner, &campaign, &runs_directory)?.execute_runs(&mut progress)?;
        // `gen` also copies verified runs into a manifest, but those files have no run here.
        let measured_specs: HashSet<_> = all_records
            .iter()
            .map(|record| record.instance.clone())
            .collect();
        let was_chosen = |entry: &ManifestEntry| {
            entry.verified.is_some() && measured_specs.contains(&entry.spec)
        };
        let mut records = index_records(all_records, &self.solver);
        let mut candidates = Vec::from_iter(self.specs.iter().filter_map(|spec| {
            Some(Candidate {
                spec,
                record: records.remove(&spec.to_string())?,
                filter_records: Vec::new(),
                is_filtered_out: false,
                verifier_record: None,
            })
        }));
        let mut run_auxiliary = |campaign: &Campaign, directory: &Path| {
            let mut schedule = Schedule::new(runner, campaign, directory)?.into_auxiliary();
            let records = schedule.execute_runs(&mut progress)?;
            Ok(index_records(records, &campaign.solvers[0]))
        };
        let indices =
            self.select_verified(&mut candidates, &runs_directory, limit, &mut run_auxiliary)?;
        let (specs, runs): (Vec<_>, Vec<_>) = (indices.iter().map(|&index| &candidates[index]))
            .filter_map(|candidate| Some((candidate.spec.clone(), candidate.to_verified_run()?)))
            .unzip();
        let mut selection = Vec::new();
        write_family(directory, &specs, options, |index, entry| {
            (entry.expected, entry.verified) =
                (Some(runs[index].answer), Some(runs[index].clone()));
            selection.push(entry.clone());
        })?;
        let selected_files: HashSet<_> = selection.iter().map(|entry| &entry.file).collect();
        for entry in old_manifest.instances.iter().filter(|entry| {
            !selected_files.is_empty() && !selected_files.contains(&entry.file) && was_chosen(entry)
        }) {
            remove_instance(directory, &entry.file).map_err(FamilyError::from)?;
        }
        // Rewriting the manifest drops the entries of the removed files.
        write_family(directory, &[], options, |_, _| {})?;
        let mut result = CurationResult {
            chosen: selection,
            records: Vec::new(),
            auxiliary_records: Vec::new(),
            filtered_count: 0,
        };
        for candidate in candidates {
            result.filtered_count += usize::from(candidate.is_filtered_out);
            result.records.push(candidate.record);
            result.auxiliary_records.extend(candidate.filter_records);
            result.auxiliary_records.extend(candidate.verifier_record);
        }
        Ok(result)
    }

    fn get_time_limit(&self) -> Result<Duration, Error> {
        let (min_time, max_time) = (*self.between.start(), *self.between.end());
        match self.timeout {
            Some(_) if max_time < Duration::MAX => Err(Error::Setting(
                "--timeout requires a range without a maximum, such as --between 60..; otherwise the maximum is the timeout".to_owned(),
            )),
            Some(timeout) if timeout < min_time => Err(Error::Setting(format!(
                "--timeout {} is below the minimum {} of --between",
                timeout.as_secs_f64(),
                min_time.as_secs_f64()
            ))),
            Some(timeout) => Ok(timeout),
            None if max_time < Duration::MAX => Ok(max_time),
            None if min_time.is_zero() => Ok(Campaign::default().timeout),
            None => Ok(min_time),
        }
    }

    /// Runs the filters and then the verifier on the selected candidates, and reselects after
    /// failures until a fixed point. A timeout without a known answer is always run, since the
    /// selection depends on its answer. Returns the indices of the selection.
    fn select_verified(
        &self,
        candidates: &mut [Candidate<'_>],
        directory: &Path,
        limit: Duration,
        run_auxiliary: &mut impl FnMut(&Campaign, &Path) -> Result<RecordIndex, Error>,
    ) -> Result<Vec<usize>, Error> {
        let verifier_limit = (limit.saturating_mul(verification::TIME_FACTOR))
            .max(Duration::from_secs_f64(verification::MIN_SECONDS));
        loop {
            let selection = select_candidates(candidates, &self.between, self.count);
            let mut pending = Vec::new();
            for (index, candidate) in candidates.iter_mut().enumerate() {
                let is_relevant = selection.contains(&index)
                    || candidate.is_eligible(&self.between) && candidate.get_answer().is_none();
                let needs_filter = candidate.filter_records.len() < self.unsolved_by.len();
                if is_relevant && (needs_filter || candidate.needs_verification()) {
                    pending.push(candidate);
                }
            }
            // The stage is the index of the next filter; the verifier is the last stage.
            let stages = pending
                .iter()
                .map(|candidate| candidate.filter_records.len());
            let Some(stage) = stages.min() else {
                return Ok(selection);
            };
            pending.retain(|candidate| candidate.filter_records.len() == stage);
            let specs = Vec::from_iter(pending.iter().map(|candidate| candidate.spec.clone()));
            let filter = self.unsolved_by.get(stage);
            let mut records = match filter {
                Some((solver, limit)) => {
                    let mut campaign = self.create_campaign(&specs, solver, *limit);
                    campaign.check = false;
                    run_auxiliary(
                        &campaign,
                        &get_auxiliary_directory(directory, FILTER_PREFIX, solver),
                    )?
                }
                None => run_auxiliary(
                    &self.create_campaign(&specs, &self.verifier, verifier_limit),
                    &get_verifier_directory(directory, &self.verifier),
                )?,
            };
            for candidate in pending {
                // An instance with the same clauses as another has no run of its own.
                let record = records
                    .remove(&candidate.record.instance)
                    .unwrap_or_default();
                if let Some((_, limit)) = filter {
                    candidate.is_filtered_out = !is_unsolved(&record, *limit);
                    candidate.filter_records.push(record);
                } else {
                    let mut pair = [candidate.record.clone(), record];
                    crosscheck(&mut pair);
                    let [record, verifier_record] = pair;
                    (candidate.record, candidate.verifier_record) = (record, Some(verifier_record));
                }
            }
        }
    }

    fn create_campaign(&self, specs: &[Spec], solver: &Solver, limit: Duration) -> Campaign {
        let mut campaign = Campaign::default();
        campaign.instances = specs.iter().map(|spec| spec.to_string().into()).collect();
        campaign.solvers = vec![solver.clone()];
        campaign.cpu_timeout = Some(limit);
        campaign.timeout = campaign.timeout.max(limit.saturating_mul(WALL_TIME_FACTOR));
        campaign.encoders = self.encoders.clone();
        campaign.jobs = self.jobs;
        campaign
    }
}

/// Records by instance name.
type RecordIndex = HashMap<String, Record>;

fn index_records(mut records: Vec<Record>, solver: &Solver) -> RecordIndex {
    records.retain(|record| record.solver == solver.name());
    let entries = records.into_iter();
    entries
        .map(|record| (record.instance.clone(), record))
        .collect()
}

/// Whether the run hit a resource limit or exceeded `limit`. A crash does not imply hardness.
fn is_unsolved(record: &Record, limit: Duration) -> bool {
    matches!(record.status, Status::Timeout | Status::Memout)
        || get_cpu_seconds(record) > limit.as_secs_f64()
}

/// Removes the file `name`. Ignores a `name` with a directory component, as manifests are editable.
fn remove_instance(directory: &Path, name: &str) -> Result<(), WriteError> {
    if Path::new(name).file_name() != Some(name.as_ref()) {
        return Ok(());
    }
    match fs::remove_file(directory.join(name)) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(WriteError::new(directory.join(name), error))
        }
        _ => Ok(()),
    }
}
