//! Plans the runs of `--verify-with`, which certify answers that have no model or proof.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use toughnut_certify::Solver;
use toughnut_records::{Record, VERIFICATION_PREFIX};

use crate::plan::CampaignPlan;

/// The verifier's time limit as a multiple of the solvers', since it must also write a proof.
pub(crate) const TIME_FACTOR: u32 = 10;
/// The lower bound of the verifier's time limit.
pub(crate) const MIN_SECONDS: f64 = 60.0;

/// Returns the subdirectory of `results_directory` for the runs of `verifier`.
pub(crate) fn get_verifier_directory(results_directory: &Path, verifier: &Solver) -> PathBuf {
    get_auxiliary_directory(results_directory, VERIFICATION_PREFIX, verifier)
}

pub(crate) fn get_auxiliary_directory(
    results_directory: &Path,
    prefix: &str,
    solver: &Solver,
) -> PathBuf {
    let name = (solver.name()).replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    results_directory.join(format!("{prefix}{name:.64}"))
}

/// Returns a plan with one run of `verifier` for each problem that has an unconfirmed answer in
/// `records`, or `None` if there is no such problem.
pub(crate) fn plan_verification(
    plan: &CampaignPlan,
    verifier: &Solver,
    mut records: Vec<Record>,
) -> Option<CampaignPlan> {
    records.retain(Record::needs_confirmation);
    records.sort_by(|a, b| a.wall_seconds.total_cmp(&b.wall_seconds));
    // Each problem is represented by its fastest built-in encoding. A refutation of a user-defined
    // encoding covers only its own clauses.
    let mut instance_by_problem = BTreeMap::new();
    for record in records.iter().filter(|run| run.encoders.is_empty()) {
        if let Some(problem) = record.problem() {
            instance_by_problem
                .entry(problem)
                .or_insert(&record.instance);
        }
    }
    let names = HashSet::<_>::from_iter(records.iter().map(|record| {
        let representative = record
            .problem()
            .and_then(|problem| instance_by_problem.get(&problem));
        representative.copied().unwrap_or(&record.instance)
    }));
    let mut plan = plan.clone();
    plan.instances.retain(|entry| names.contains(&entry.name));
    (plan.solvers, plan.retired_solvers) = (vec![verifier.clone()], Vec::new());
    (plan.seeds, plan.repeats, plan.unchecked) = (BTreeSet::new(), 1, false);
    let extend_limit = |seconds: f64| (seconds * f64::from(TIME_FACTOR)).max(MIN_SECONDS);
    let limits = &mut plan.limits;
    limits.seconds = extend_limit(limits.seconds);
    limits.cpu_seconds = limits.cpu_seconds.map(extend_limit);
    limits.check_seconds = extend_limit(limits.check_seconds);
    (!plan.instances.is_empty()).then_some(plan)
}
