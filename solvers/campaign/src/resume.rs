//! Checks which settings may change when a campaign is resumed.
//!
//! Every stored record must remain valid under the new settings. Instances, solvers, seeds and
//! repeats may be added. A limit may be increased, and the runs that reached it are then repeated.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use toughnut_certify::{ExternalChecker, Solver};
use toughnut_records::{Record, RunLimits, Status};

use crate::NamedEncoder;
use crate::identity::InstanceIndex;
use crate::plan::CampaignPlan;

/// Whether `record` reached a limit that `new_limits` increases.
pub(crate) fn is_outdated(record: &Record, new_limits: &RunLimits) -> bool {
    let old_limits = &record.limits;
    let has_reached = |usage: Option<f64>, limit: f64| usage.is_some_and(|usage| usage >= limit);
    let check_memory = record.check_peak_memory_bytes.map(|bytes| bytes as f64);
    match record.status {
        Status::Timeout if has_reached(record.cpu_seconds, get_cpu_limit(old_limits)) => {
            get_cpu_limit(new_limits) > get_cpu_limit(old_limits)
        }
        Status::Timeout => new_limits.seconds > old_limits.seconds,
        Status::Memout => new_limits.memory_bytes > old_limits.memory_bytes,
        Status::Unverified => {
            has_reached(record.check_seconds, old_limits.check_seconds)
                && new_limits.check_seconds > old_limits.check_seconds
                || has_reached(check_memory, get_check_memory(old_limits))
                    && get_check_memory(new_limits) > get_check_memory(old_limits)
        }
        _ => false,
    }
}

fn get_cpu_limit(limits: &RunLimits) -> f64 {
    limits.cpu_seconds.unwrap_or(f64::INFINITY)
}

fn get_check_memory(limits: &RunLimits) -> f64 {
    limits
        .check_memory_bytes
        .map_or(f64::INFINITY, |bytes| bytes as f64)
}

/// The plan and the records already stored in the results directory.
pub(crate) struct PreviousCampaign<'a> {
    pub plan: &'a CampaignPlan,
    pub records: &'a [Record],
    /// The solvers that have runs in Slurm's queue.
    pub queued_solvers: HashSet<&'a str>,
}

impl PreviousCampaign<'_> {
    /// Adapts `plan` to resume this campaign: moved instances keep their stored names, and unseeded
    /// runs are retained. Fails on the first incompatible change.
    pub fn resume_as(&self, plan: &mut CampaignPlan, executable: &Path) -> Result<(), String> {
        if self.records.is_empty() && self.queued_solvers.is_empty() {
            return Ok(());
        }
        self.compare_limits(&plan.limits)?;
        self.compare_settings(plan)?;
        plan.also_unseeded = self.plan.has_unseeded_runs() && !plan.seeds.is_empty();
        self.match_solvers(plan, executable)?;
        self.match_encoders(plan)?;
        self.match_instances(plan)
    }

    /// Checks that each encoder or family with records, or with runs in the queue, is unchanged.
    fn match_encoders(&self, plan: &CampaignPlan) -> Result<(), String> {
        let has_runs = |old: &NamedEncoder| {
            let spec_prefix = format!("{}:", old.name);
            let is_used_by = |run: &Record| match old.family {
                Some(_) => (run.spec.as_ref().unwrap_or(&run.instance)).starts_with(&spec_prefix),
                None => run.encoders.contains_key(&old.name),
            };
            !self.queued_solvers.is_empty() || self.records.iter().any(is_used_by)
        };
        let mut used_encoders = self.plan.encoders.iter().filter(|old| has_runs(old));
        match used_encoders.find(|old| {
            !plan
                .encoders
                .iter()
                .any(|new| (&new.name, &new.checksum) == (&old.name, &old.checksum))
        }) {
            Some(old) => Err(format!("{} has changed or is missing", old.format_label())),
            None => Ok(()),
        }
    }

    fn compare_limits(&self, new_limits: &RunLimits) -> Result<(), String> {
        let old_limits = &self.plan.limits;
        let to_mebibytes = |bytes: u64| bytes as f64 / f64::from(1 << 20);
        // Old campaigns have no check memory limit. Treating it as zero accepts any new limit.
        let get_memory_mib =
            |limits: &RunLimits| to_mebibytes(limits.check_memory_bytes.unwrap_or(0));
        let limits = [
            ("timeout", old_limits.seconds, new_limits.seconds, "s"),
            (
                "cpu-timeout",
                get_cpu_limit(old_limits),
                get_cpu_limit(new_limits),
                "s",
            ),
            (
                "memory",
                to_mebibytes(old_limits.memory_bytes),
                to_mebibytes(new_limits.memory_bytes),
                "MiB",
            ),
            (
                "check-timeout",
                old_limits.check_seconds,
                new_limits.check_seconds,
                "s",
            ),
            (
                "check-memory",
                get_memory_mib(old_limits),
                get_memory_mib(new_limits),
                "MiB",
            ),
        ];
        match limits
            .into_iter()
            .find(|(_, old_value, new_value, _)| new_value < old_value)
        {
            Some((name, f64::INFINITY, ..)) => {
                Err(format!("{name} was unlimited; limits may only increase"))
            }
            Some((name, old_value, new_value, unit)) => Err(format!(
                "{name} was {old_value} {unit} and is now {new_value} {unit}; limits may only increase"
            )),
            None => Ok(()),
        }
    }

    fn compare_settings(&self, plan: &CampaignPlan) -> Result<(), String> {
        let stored = self.plan;
        let describe_checking =
            |plan: &CampaignPlan| match plan.checker.as_ref().map(ExternalChecker::command) {
                Some(command) => format!("also by `{command}`"),
                None if plan.unchecked => "off".to_owned(),
                None => "by toughnut alone".to_owned(),
            };
        let (old_value, new_value) = (describe_checking(stored), describe_checking(plan));
        let redefined_statistic = stored.statistics.iter().find(|old| {
            plan.statistics
                .iter()
                .any(|new| new.name() == old.name() && new != *old)
        });
        if old_value != new_value {
            Err(format!("checking was {old_value} and is now {new_value}"))
        } else if stored.forward != plan.forward {
            Err(format!(
                "forward was {} and is now {}",
                stored.forward, plan.forward
            ))
        } else if let Some(seed) = stored.seeds.difference(&plan.seeds).next() {
            Err(format!("the seed {seed} is missing"))
        } else if plan.repeats < stored.repeats {
            Err(format!(
                "repeats was {} and is now {}",
                stored.repeats, plan.repeats
            ))
        } else if let Some(statistic) = redefined_statistic {
            Err(format!(
                "the statistic {} has another pattern",
                statistic.name()
            ))
        } else {
            Ok(())
        }
    }

    /// Checks that each solver with records is unchanged. A solver without records may be edited or
    /// removed. A solver whose executable has changed or is missing may be omitted, and moves to
    /// `retired_solvers`.
    fn match_solvers(&self, plan: &mut CampaignPlan, executable: &Path) -> Result<(), String> {
        let mut used_solvers = self.queued_solvers.clone();
        used_solvers.extend(self.records.iter().map(|record| record.solver.as_str()));
        let stored = self.plan.solvers.iter().map(|solver| (solver, false));
        let retired_solvers = self
            .plan
            .retired_solvers
            .iter()
            .map(|solver| (solver, true));
        for (old, is_retired) in stored
            .chain(retired_solvers)
            .filter(|(old, _)| used_solvers.contains(old.name()))
        {
            match plan.solvers.iter().find(|new| new.name() == old.name()) {
                Some(new) => compare_solvers(old, new)?,
                None if is_retired || !is_available(old, executable) => {
                    plan.retired_solvers.push(old.clone())
                }
                None => return Err(format!("the list of solvers omits {}", old.name())),
            }
        }
        Ok(())
    }

    /// Checks that each instance with records is still in the campaign with the same clauses, and
    /// restores the stored name of a moved file. Instances without records are unconstrained.
    fn match_instances(&self, plan: &mut CampaignPlan) -> Result<(), String> {
        let hashes: HashMap<_, _> = self
            .records
            .iter()
            .map(|record| {
                (
                    record.instance.as_str(),
                    (record.gbd_hash.as_deref(), record.spec.as_deref()),
                )
            })
            .collect();
        let recorded_instances = Vec::from_iter(self.plan.instances.iter().filter_map(|entry| {
            let &(hash, spec) = hashes.get(entry.name.as_str())?;
            Some((entry.name.as_str(), hash, spec.or(entry.spec())))
        }));
        let mut old_instances = InstanceIndex::default();
        recorded_instances
            .iter()
            .for_each(|&(name, hash, spec)| old_instances.insert(name, hash, spec));

        let mut names: HashSet<_> = plan
            .instances
            .iter()
            .map(|entry| entry.name.clone())
            .collect();
        for entry in &mut plan.instances {
            let hash = entry.gbd_hash.as_deref();
            if let Some(&(old, _)) = hashes.get(entry.name.as_str()) {
                if old.zip(hash).is_some_and(|(old, new)| old != new) {
                    return Err(format!("the instance {} has other clauses", entry.name));
                }
                continue;
            }
            let old_name = old_instances
                .find(hash, entry.spec())
                .find(|name| !names.contains(*name));
            if let Some(name) = old_name {
                names.insert(name.to_owned());
                entry.rename(name);
            }
        }
        // An instance is not missing if its clauses are present under another name, as when an old
        // campaign ran two copies of a file.
        let mut new_instances = InstanceIndex::default();
        plan.instances
            .iter()
            .for_each(|entry| new_instances.insert_entry(entry));
        let missing_instance = recorded_instances.iter().find(|&&(name, hash, spec)| {
            !names.contains(name) && new_instances.find(hash, spec).next().is_none()
        });
        missing_instance.map_or(Ok(()), |(name, ..)| {
            Err(format!("the instance {name} is missing"))
        })
    }
}

fn compare_solvers(old: &Solver, new: &Solver) -> Result<(), String> {
    let (old_value, new_value) = (old.definition(), new.definition());
    let attributes = [
        (
            "command",
            Some(old_value.as_str()),
            Some(new_value.as_str()),
        ),
        // Format 1 has no checksums, and the first release has none for built-in solvers.
        ("program", old.checksum().or(new.checksum()), new.checksum()),
        ("version", old.version(), new.version()),
    ];
    let Some((attribute, old_value, new_value)) = attributes
        .into_iter()
        .find(|(_, old_value, new_value)| old_value != new_value)
    else {
        return Ok(());
    };
    let (name, old_value, new_value) = (
        old.name(),
        old_value.unwrap_or("unknown"),
        new_value.unwrap_or("unknown"),
    );
    Err(format!(
        "the {attribute} of the solver {name} was `{old_value}` and is now `{new_value}` (add the new solver under \
         another name, as in 'NAME={}')",
        new.definition()
    ))
}

/// Whether the solver's executable still has the recorded checksum or version.
fn is_available(solver: &Solver, executable: &Path) -> bool {
    let probed_solver = solver.clone().with_version(None).probe(executable);
    probed_solver.is_ok_and(|probed_solver| match solver.checksum() {
        Some(checksum) => probed_solver.checksum() == Some(checksum),
        None => probed_solver.version() == solver.version(),
    })
}
