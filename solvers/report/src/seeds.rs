//! Detects seeds without effect, whose runs differ only by timing noise.

use std::collections::{BTreeMap, HashMap, HashSet};

use toughnut_common::format_count;
use toughnut_records::{Record, Status};

use crate::spec::SpecText;

/// Returns a warning for each solver with ineffective seeds, and one for all such specs.
pub(crate) fn list_seed_warnings(records: &[Record]) -> Vec<String> {
    let mut runs_by_solver: BTreeMap<_, HashMap<_, Vec<_>>> = BTreeMap::new();
    let mut formulas: HashMap<_, HashSet<_>> = HashMap::new();
    for run in records {
        if run.seed.is_some()
            && matches!(
                run.status,
                Status::Solved | Status::Confirmed | Status::Unverified
            )
        {
            runs_by_solver
                .entry(&run.solver)
                .or_default()
                .entry(&run.instance)
                .or_default()
                .push(run);
        }
        if let (Some(spec), Some(hash)) = (SpecText::from_record(run), &run.gbd_hash) {
            formulas
                .entry((spec.format_without(&["seed", "shuffle"]), hash))
                .or_default()
                .insert(spec.text);
        }
    }
    let mut warnings = Vec::new();
    for (solver, mut instances) in runs_by_solver {
        instances.retain(|_, runs| runs.iter().any(|run| run.seed != runs[0].seed));
        let unchanged_count = instances
            .values()
            .filter(|runs| are_runs_identical(runs))
            .count();
        if unchanged_count > 0 {
            warnings.push(format!(
                "Seeds had no effect for {solver} on {unchanged_count} of {}: the runs there are repeats.",
                format_count(instances.len(), "instance")
            ));
        }
    }
    if let duplicate_count @ 1.. = formulas.values().map(|specs| specs.len() - 1).sum() {
        warnings.push(format!(
            "The seed had no effect in {}: another seed gives the same clauses.",
            format_count(duplicate_count, "spec")
        ));
    }
    warnings
}

/// Whether all `runs` have equal counters and proof sizes, or none and no `{seed}` placeholder.
fn are_runs_identical(runs: &[&Record]) -> bool {
    let get_counters = |run: &Record| {
        let counts = ["conflicts", "decisions", "propagations"]
            .map(|name| run.statistics.get(name)?.as_u64());
        [&counts[..], &[run.proof_bytes]].concat()
    };
    let first_counters = get_counters(runs[0]);
    let ignores_seed = runs[0]
        .command
        .as_ref()
        .is_some_and(|command| !command.contains("{seed}"));
    (ignores_seed || first_counters.iter().any(Option::is_some))
        && runs.iter().all(|run| get_counters(run) == first_counters)
}
