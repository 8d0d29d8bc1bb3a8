//! A candidate instance with its runs, and the selection among candidates.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use toughnut_common::Satisfiability::{self, Sat};
use toughnut_files::VerifiedRun;
use toughnut_puzzles::Spec;
use toughnut_records::{Record, Status};

use super::selection::{allocate_counts, select_geometric};

pub(super) struct Candidate<'a> {
    pub spec: &'a Spec,
    /// The run of the solver whose time is measured.
    pub record: Record,
    /// The runs of the filter solvers, in order. The remaining filters have not run yet.
    pub filter_records: Vec<Record>,
    /// Whether one of `filter_records` excludes the instance.
    pub is_filtered_out: bool,
    pub verifier_record: Option<Record>,
}

impl Candidate<'_> {
    pub fn has_timed_out(&self) -> bool {
        self.record.status == Status::Timeout
    }

    /// Returns the run's CPU time, or its CPU time limit if it timed out.
    fn get_time(&self) -> Duration {
        let limit = (self.record.limits.cpu_seconds).filter(|_| self.has_timed_out());
        Duration::from_secs_f64(limit.unwrap_or(get_cpu_seconds(&self.record)))
    }

    /// Whether the runtime is in `time_range`, and no filter or verifier run excludes the instance.
    pub fn is_eligible(&self, time_range: &RangeInclusive<Duration>) -> bool {
        let is_in_range = match self.record.status {
            Status::Solved | Status::Unverified => time_range.contains(&self.get_time()),
            Status::Timeout => *time_range.end() == Duration::MAX,
            _ => false,
        };
        let is_verified = |other: &Record| other.verified && other.gbd_hash == self.record.gbd_hash;
        is_in_range
            && !self.is_filtered_out
            && self.verifier_record.as_ref().is_none_or(is_verified)
    }

    pub fn needs_verification(&self) -> bool {
        !self.record.verified && self.verifier_record.is_none()
    }

    /// Returns the verifier's answer, else the solver's answer, else the expected answer.
    pub fn get_answer(&self) -> Option<Satisfiability> {
        let verified_answer = self.verifier_record.as_ref().and_then(|run| run.answer);
        verified_answer
            .or(self.record.answer)
            .or(self.record.expected)
    }

    /// The family's name. Each directory of files counts as a family.
    fn get_family(&self) -> (&str, Option<&Path>) {
        let directory = self.spec.file().and_then(Path::parent);
        (self.spec.family(), directory)
    }

    fn count_literals(&self) -> f64 {
        self.record.literals.unwrap_or(0).max(1) as f64
    }

    /// Returns the manifest's record of a selected candidate.
    pub fn to_verified_run(&self) -> Option<VerifiedRun> {
        let solver = format_solver(&self.record);
        let mut run = VerifiedRun::new(self.get_answer()?, solver, self.get_time());
        run.verified_with = self.verifier_record.as_ref().map(format_solver);
        run.timed_out = self.has_timed_out();
        Some(run)
    }
}

pub(super) fn get_cpu_seconds(record: &Record) -> f64 {
    record.cpu_seconds.unwrap_or(record.wall_seconds)
}

/// Returns the indices of up to `count` eligible candidates with a known answer, the easiest first.
pub(super) fn select_candidates(
    candidates: &[Candidate<'_>],
    time_range: &RangeInclusive<Duration>,
    count: usize,
) -> Vec<usize> {
    let mut indices = Vec::from_iter(0..candidates.len());
    let mut hashes = HashSet::new();
    indices.retain(|&index| {
        let candidate = &candidates[index];
        // Two specs with the same clauses are one benchmark.
        candidate.is_eligible(time_range)
            && candidate.get_answer().is_some()
            && hashes.insert(&candidate.record.gbd_hash)
    });
    // Timeouts follow the solved instances, and are ordered and spaced by their formulas' sizes.
    let timeouts = indices.iter().map(|&index| &candidates[index]);
    let min_literals = (timeouts.filter(|candidate| candidate.has_timed_out()))
        .map(Candidate::count_literals)
        .fold(f64::INFINITY, f64::min);
    let get_hardness = |index: usize| match &candidates[index] {
        candidate if candidate.has_timed_out() => {
            candidate.get_time().as_secs_f64() * candidate.count_literals() / min_literals
        }
        candidate => candidate.get_time().as_secs_f64(),
    };
    let compare_hardness = |a: &usize, b: &usize| get_hardness(*a).total_cmp(&get_hardness(*b));
    indices.sort_by(compare_hardness);

    let mut pools: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for index in indices {
        let candidate = &candidates[index];
        let key = (candidate.get_answer() == Some(Sat), candidate.get_family());
        pools.entry(key).or_default().push(index);
    }
    let sizes = Vec::from_iter(pools.iter().map(|(&key, pool)| (key, pool.len())));
    let mut selection = Vec::new();
    for (pool, count) in pools.values().zip(allocate_counts(&sizes, count)) {
        let times = Vec::from_iter(pool.iter().copied().map(get_hardness));
        let positions = select_geometric(&times, count).into_iter();
        selection.extend(positions.map(|position| pool[position]));
    }
    selection.sort_by(compare_hardness);
    selection
}

/// Formats the solver's name and version, without the name prefix of CaDiCaL's version string.
fn format_solver(record: &Record) -> String {
    match &record.solver_version {
        Some(version) => format!(
            "{} {}",
            record.solver,
            version.trim_start_matches(&format!("{}-", record.solver))
        ),
        None => record.solver.clone(),
    }
}
