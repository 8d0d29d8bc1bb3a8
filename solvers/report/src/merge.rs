//! Joins the records of several directories, and drops those that later runs supersede.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use toughnut_common::format_count;
use toughnut_records::{
    self as records, CampaignSummary, Record, RunLimits, Status, VerifiedAnswers,
};

use crate::options::ReportOptions;
use crate::{Error, identity, import};

#[derive(Default)]
pub(crate) struct MergedResults {
    pub records: Vec<Record>,
    /// The canonical paths that the records were read from.
    pub inputs: Vec<PathBuf>,
    pub superseded_count: usize,
    pub descriptions: Vec<String>,
    /// The limits that the campaigns were last run with.
    pub limits: Vec<RunLimits>,
    /// Whether proof checking was enabled in any campaign.
    pub has_checks: bool,
    /// The planned runs, by instance name.
    pub plan: BTreeMap<String, PlannedRuns>,
    /// Warnings from reading and merging the records.
    pub warnings: Vec<String>,
    /// A message for each renamed solver or instance.
    pub renamings: Vec<String>,
    /// A message for each error that is not a wrong answer in `records`.
    pub conflicts: Vec<String>,
}

/// The planned runs on one instance.
#[derive(Default)]
pub(crate) struct PlannedRuns {
    /// The instance's spec, or else its name.
    pub spec: String,
    /// The run count of each solver.
    pub runs: BTreeMap<String, usize>,
}

pub(crate) fn read_results(
    directories: &[&Path],
    options: &ReportOptions,
) -> Result<MergedResults, Error> {
    let mut results = MergedResults::default();
    let limit = options.csv_limit.map(|limit| limit.as_secs_f64());
    let (mut all_records, mut summaries) = (Vec::new(), Vec::new());
    for &directory in directories {
        let path = (directory.canonicalize()).map_err(records::Error::from_read(directory))?;
        if results.inputs.contains(&path) {
            continue;
        }
        results.inputs.push(path);
        let is_table = import::is_table(directory);
        let mut records = match is_table {
            true => {
                import::read_table(directory, &options.csv_layout, limit, &mut results.warnings)?
            }
            false => records::read_directory(directory)?,
        };
        if records.is_empty() {
            return Err(Error::Request(format!(
                "{} holds no results; give a directory in which `toughnut bench` has finished a run, or a CSV file",
                directory.display()
            )));
        }
        results.superseded_count += drop_superseded(&mut records);
        let summary = CampaignSummary::read(directory).unwrap_or_default();
        match summary.limits.seconds > 0.0 {
            true => results.limits.push(summary.limits),
            false => results
                .limits
                .extend(records.iter().map(|record| record.limits)),
        }
        let was_checked = |run: &Record| {
            !run.unchecked
                && (run.status == Status::Unverified
                    || run.check_seconds.is_some() && run.proof_bytes.is_some())
        };
        let has_unchecked = records.iter().any(|run| run.unchecked);
        results.has_checks |=
            !is_table && !summary.unchecked && (!has_unchecked || records.iter().any(was_checked));
        if !summary.description.is_empty() && !results.descriptions.contains(&summary.description) {
            results.descriptions.push(summary.description.clone());
        }
        summaries.push((directory, summary));
        for mut record in records {
            if directories.len() > 1 {
                for path in [&mut record.kept, &mut record.output].into_iter().flatten() {
                    *path = directory.join(&path).display().to_string();
                }
            }
            all_records.push((directory, record));
        }
    }
    if all_records.is_empty() {
        return Err(Error::Request(
            "a report needs a results directory".to_owned(),
        ));
    }
    let input_names = Vec::from_iter(
        all_records
            .iter()
            .map(|(_, run)| [run.solver.clone(), run.instance.clone()]),
    );
    results.renamings = identity::assign_solver_names(&mut all_records);
    results
        .renamings
        .extend(identity::assign_instance_names(&mut all_records));
    results.plan = merge_plans(&summaries, &input_names, &all_records);
    confirm_answers(&mut all_records, directories, &mut results)?;

    results.records = all_records.into_iter().map(|(_, record)| record).collect();
    if let duplicate_count @ 1.. = drop_duplicates(&mut results.records) {
        results.warnings.push(format!(
            "Duplicate measurements count once, which excludes {}.",
            format_count(duplicate_count, "record")
        ));
    }
    results.superseded_count += drop_lower_limits(&mut results.records);
    Ok(results)
}

/// Compares each unverified answer with the verified answers of the campaigns and of their
/// `--verify-with` runs. Imported tables never count as verified.
fn confirm_answers(
    records: &mut [(&Path, Record)],
    directories: &[&Path],
    results: &mut MergedResults,
) -> Result<(), Error> {
    let (mut answers, mut failed_runs) = (VerifiedAnswers::default(), Vec::new());
    for &directory in directories.iter().filter(|path| !import::is_table(path)) {
        for (_, record) in records.iter().filter(|(path, _)| *path == directory) {
            answers.insert(record, directory);
        }
        for record in records::read_verifications(directory)? {
            answers.insert(&record, directory);
            failed_runs.extend((!record.verified).then_some((directory, record)));
        }
    }
    results.conflicts.extend(answers.list_conflicts());
    for (directory, record) in records
        .iter_mut()
        .filter(|(_, run)| run.needs_confirmation())
    {
        answers.resolve(record, directory);
        if let (Some(true), Some(detail)) = (record.encoder_error, &record.detail) {
            results
                .conflicts
                .push(format!("{}: {detail}", record.instance));
        }
    }
    let unconfirmed_runs = records.iter().filter(|(_, run)| run.needs_confirmation());
    let unconfirmed_instances =
        HashSet::<_>::from_iter(unconfirmed_runs.map(|(path, run)| (*path, &run.instance)));
    let mut failures = Vec::new();
    for (directory, run) in &failed_runs {
        let detail = run.detail.as_deref().unwrap_or(run.status.name());
        let message = format!("{} on {}: {detail}", run.solver, run.instance);
        if run.status == Status::Wrong {
            results.conflicts.push(format!("the verifier {message}"));
        } else if unconfirmed_instances.contains(&(*directory, &run.instance)) {
            failures.push(message);
        }
    }
    if let Some(last_failure) = failures.last() {
        results.warnings.push(format!(
            "--verify-with gave no verified answer in {}. The last is {last_failure}",
            format_count(failures.len(), "run")
        ));
    }
    Ok(())
}

/// Returns the planned runs under the merged names. `input_names` has each record's original solver
/// and instance name.
fn merge_plans(
    summaries: &[(&Path, CampaignSummary)],
    input_names: &[[String; 2]],
    records: &[(&Path, Record)],
) -> BTreeMap<String, PlannedRuns> {
    let (mut solvers, mut instances) = (HashMap::new(), HashMap::new());
    for ([solver, instance], (directory, record)) in input_names.iter().zip(records) {
        solvers.insert((*directory, solver), &record.solver);
        instances.insert((*directory, instance), &record.instance);
    }
    let mut plan: BTreeMap<_, PlannedRuns> = BTreeMap::new();
    for (directory, summary) in summaries {
        for instance in &summary.instances {
            let name = instances
                .get(&(*directory, &instance.name))
                .copied()
                .unwrap_or(&instance.name);
            let planned_runs = plan.entry(name.clone()).or_default();
            planned_runs.spec = instance.spec.as_ref().unwrap_or(&instance.name).clone();
            for solver in &summary.solvers {
                let name = solvers
                    .get(&(*directory, &solver.name))
                    .copied()
                    .unwrap_or(&solver.name);
                let run_count = planned_runs.runs.entry(name.clone()).or_default();
                *run_count = summary.runs_per_pair().max(*run_count);
            }
        }
    }
    plan
}

/// Removes duplicate records, which have the same run key, start time and durations, as in a copied
/// directory. A duplicate with status `Wrong` takes precedence.
fn drop_duplicates(records: &mut Vec<Record>) -> usize {
    let mut order = Vec::from_iter(0..records.len());
    order.sort_by_key(|&index| records[index].status != Status::Wrong);
    let (mut seen_keys, mut keep_flags) = (HashSet::new(), vec![true; records.len()]);
    for index in order {
        let run = &records[index];
        let times = [
            Some(run.wall_seconds),
            run.cpu_seconds,
            Some(run.limits.seconds),
        ];
        keep_flags[index] = seen_keys.insert((
            run.key(),
            run.started,
            times.map(|time| time.map(f64::to_bits)),
        ));
    }
    retain_flagged(records, keep_flags)
}

/// Within a directory, a record replaces the earlier ones of its run, unless they show a wrong
/// answer.
fn drop_superseded(records: &mut Vec<Record>) -> usize {
    let mut latest_records: HashMap<_, &Record> = HashMap::new();
    let mut keep_flags = vec![true; records.len()];
    for (index, record) in records.iter().enumerate().rev() {
        let run = (record.key(), &record.gbd_hash, &record.solver_version);
        let is_same_build = |later: &&Record| {
            let checksums = later
                .solver_checksum
                .as_ref()
                .zip(record.solver_checksum.as_ref());
            checksums.is_none_or(|(later, earlier)| later == earlier)
        };
        if latest_records.get(&run).is_some_and(is_same_build) {
            keep_flags[index] = record.status == Status::Wrong;
        } else {
            latest_records.insert(run, record);
        }
    }
    retain_flagged(records, keep_flags)
}

/// Drops a timeout, memout or unfinished check if the same run also exists with a higher limit on
/// that resource.
fn drop_lower_limits(records: &mut Vec<Record>) -> usize {
    let mut attempts: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, record) in records.iter().enumerate() {
        attempts.entry(record.key()).or_default().push(index);
    }
    let mut keep_flags = vec![true; records.len()];
    for indices in attempts.into_values().filter(|indices| indices.len() > 1) {
        for status in [
            Status::Timeout,
            Status::Memout,
            Status::Unverified,
            Status::Confirmed,
        ] {
            let get_limit = |index: usize| get_resource_limit(status, &records[index]);
            let max_limit = indices
                .iter()
                .map(|&index| get_limit(index))
                .fold(0.0, f64::max);
            for &index in indices
                .iter()
                .filter(|&&index| records[index].status == status)
            {
                keep_flags[index] = get_limit(index) >= max_limit;
            }
        }
    }
    retain_flagged(records, keep_flags)
}

/// The record's limit on the resource whose exhaustion gives this status: solving time, memory or
/// checking time.
fn get_resource_limit(status: Status, record: &Record) -> f64 {
    let limits = record.limits;
    match status {
        Status::Timeout => limits
            .cpu_seconds
            .map_or(limits.seconds, |cpu| cpu.min(limits.seconds)),
        Status::Memout => limits.memory_bytes as f64,
        // The check limit is irrelevant for a run without an answer.
        _ if record.unchecked
            || !matches!(
                record.status,
                Status::Solved | Status::Confirmed | Status::Unverified
            ) =>
        {
            0.0
        }
        _ => limits.check_seconds,
    }
}

/// Retains the records whose entry in `keep_flags` is true. Returns the number removed.
fn retain_flagged(records: &mut Vec<Record>, keep_flags: Vec<bool>) -> usize {
    let (old_count, mut keep_flags) = (records.len(), keep_flags.into_iter());
    records.retain(|_| keep_flags.next() == Some(true));
    old_count - records.len()
}
