//! `campaign.json`: the settings, the expanded instance list and the solver checksums.

use std::collections::{BTreeSet, HashSet};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use toughnut_backends::{Limits, SolveRequest};
use toughnut_certify::{ExternalChecker, Runner, Solver};
use toughnut_cnf::OutputFile;
use toughnut_records::{
    FORMAT_VERSION, PLAN_FILE, Record, RunKey, RunLimits, describe_unsupported_format,
};

use crate::entry::InstanceEntry;
use crate::{Campaign, Error, NamedEncoder, Statistic, identity, listing};

const MAX_RUNS: u128 = 10_000_000;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CampaignPlan {
    format: u32,
    pub description: String,
    pub limits: RunLimits,
    /// Whether proof generation and checking are disabled.
    #[serde(default)]
    pub unchecked: bool,
    /// Whether every step of a proof is checked.
    #[serde(default)]
    pub forward: bool,
    #[serde(default)]
    pub checker: Option<ExternalChecker>,
    #[serde(default)]
    pub statistics: Vec<Statistic>,
    pub seeds: BTreeSet<u32>,
    /// Whether unseeded runs exist beside seeded ones, because seeds were added on resumption.
    #[serde(default)]
    pub also_unseeded: bool,
    pub repeats: u32,
    pub solvers: Vec<Solver>,
    /// Solvers with records whose executables changed or are missing. Their names stay reserved.
    #[serde(default)]
    pub retired_solvers: Vec<Solver>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub encoders: Vec<NamedEncoder>,
    pub instances: Vec<InstanceEntry>,
}

#[derive(Clone, Copy)]
pub(crate) struct PlannedRun<'a> {
    pub entry: &'a InstanceEntry,
    pub solver: &'a Solver,
    pub seed: Option<u32>,
    pub repeat: u32,
}

impl<'a> PlannedRun<'a> {
    pub fn key(&self) -> RunKey<'a> {
        (&self.entry.name, self.solver.name(), self.seed, self.repeat)
    }
}

impl CampaignPlan {
    /// Validates `campaign` and expands it into a plan. Does not modify `results`.
    pub fn new(
        campaign: &Campaign,
        runner: &Runner,
        results: &Path,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let reject_setting = |reason: String| Err(Error::Setting(reason));
        if campaign.solvers.is_empty() {
            return reject_setting(
                "the campaign has no solver; specify solvers, as in --solver cadical,splr"
                    .to_owned(),
            );
        }
        if let Some(duplicate) = find_duplicate(campaign.solvers.iter().map(Solver::name)) {
            return reject_setting(format!(
                "two solvers are called `{duplicate}`; name each, as in 'NAME={duplicate} ...'"
            ));
        }
        if let Some(duplicate) = find_duplicate(campaign.statistics.iter().map(Statistic::name)) {
            return reject_setting(format!("two statistics are called `{duplicate}`"));
        }
        if campaign.checker.is_some() && !campaign.check {
            return reject_setting("--checker conflicts with --no-check".to_owned());
        }
        if campaign.forward && !campaign.check {
            return reject_setting("--forward conflicts with --no-check".to_owned());
        }
        let stored = Self::read(results)?;
        let is_reserved = |solver: &Solver| solver.name().eq_ignore_ascii_case("virtual best");
        let has_reserved = |solvers: &[Solver]| solvers.iter().any(is_reserved);
        if has_reserved(&campaign.solvers)
            && !stored
                .as_ref()
                .is_some_and(|plan| has_reserved(&plan.solvers))
        {
            return reject_setting(
                "`virtual best` is the report's name for the best of all solvers; choose another"
                    .to_owned(),
            );
        }
        let seeds = BTreeSet::from_iter(campaign.seeds.iter().copied());
        let probe_solver = |solver: &Solver| {
            if let Some(&max_seed) = seeds.last() {
                solver.to_external(runner.program())?.check_seed(max_seed)?;
            }
            solver.probe(runner.program())
        };
        let solvers = campaign
            .solvers
            .iter()
            .map(probe_solver)
            .collect::<Result<_, _>>()?;
        let checker = campaign
            .checker
            .as_ref()
            .map(ExternalChecker::probe)
            .transpose()?;
        let mut encoders = campaign.encoders.clone();
        for family in &campaign.families {
            if !(encoders.iter()).any(|other| other.family.is_some() && other.name == family.name())
            {
                family.register(runner.program())?;
                encoders.push(NamedEncoder::from_family(family)?);
            }
        }
        let entries = listing::list_instances(campaign, results, warnings)?;
        let stored = stored.map(|plan| plan.instances).unwrap_or_default();
        let plan = Self {
            format: FORMAT_VERSION,
            description: campaign.description.clone(),
            limits: get_run_limits(campaign),
            unchecked: !campaign.check,
            forward: campaign.forward,
            checker,
            statistics: campaign.statistics.clone(),
            seeds,
            also_unseeded: false,
            repeats: campaign.repeats,
            solvers,
            retired_solvers: Vec::new(),
            encoders,
            instances: identity::identify_instances(entries, &stored, runner, warnings)?,
        };
        let factors = [
            plan.instances.len(),
            plan.solvers.len(),
            plan.seeds.len().max(1),
            plan.repeats as usize,
        ];
        match factors.into_iter().fold(1u128, |run_count, factor| {
            run_count.saturating_mul(factor as u128)
        }) {
            0 => reject_setting(
                "the campaign has no runs; specify instances, as in mchess:6..10/2".to_owned(),
            ),
            1..=MAX_RUNS => Ok(plan),
            run_count => reject_setting(format!(
                "the campaign has {run_count} runs, and the limit is {MAX_RUNS}"
            )),
        }
    }

    /// Returns `None` if `directory` has no plan file.
    pub fn read(directory: &Path) -> Result<Option<Self>, Error> {
        let path = directory.join(PLAN_FILE);
        let text = match std::fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            text => text.map_err(Error::from_read(&path))?,
        };
        match serde_json::from_slice::<Self>(&text)
            .map_err(|error| toughnut_records::Error::from_json(&path, 1, &error))?
        {
            plan if plan.format > FORMAT_VERSION => Err(Error::Setting(format!(
                "{}: {}",
                path.display(),
                describe_unsupported_format(plan.format)
            ))),
            plan => Ok(Some(plan)),
        }
    }

    pub fn write(&self, directory: &Path) -> Result<(), Error> {
        Ok(OutputFile::write_with(
            directory.join(PLAN_FILE),
            |output| {
                serde_json::to_writer_pretty(&mut *output, self)?;
                writeln!(output)
            },
        )?)
    }

    pub fn has_unseeded_runs(&self) -> bool {
        self.seeds.is_empty() || self.also_unseeded
    }

    /// Lists all runs by instance. Solvers are interleaved, so load changes affect them equally.
    pub fn list_runs(&self) -> impl Iterator<Item = PlannedRun<'_>> {
        let list_seeds = move || {
            self.seeds
                .iter()
                .copied()
                .map(Some)
                .chain(self.has_unseeded_runs().then_some(None))
        };
        let list_trials = move || {
            (1..=self.repeats).flat_map(move |repeat| list_seeds().map(move |seed| (seed, repeat)))
        };
        self.instances.iter().flat_map(move |entry| {
            list_trials().flat_map(move |(seed, repeat)| {
                self.solvers.iter().map(move |solver| PlannedRun {
                    entry,
                    solver,
                    seed,
                    repeat,
                })
            })
        })
    }

    /// Creates a record with only the fields that the plan determines.
    pub fn create_record(&self, run: PlannedRun<'_>) -> Record {
        let mut record = Record::default();
        record.format = FORMAT_VERSION;
        record.instance = run.entry.name.clone();
        record.spec = run
            .entry
            .spec()
            .filter(|spec| *spec != run.entry.name)
            .map(str::to_owned);
        record.gbd_hash = run.entry.gbd_hash.clone();
        let used_encoders = self
            .encoders
            .iter()
            .filter(|encoder| encoder.family.is_none() && run.entry.uses_encoder(&encoder.name));
        record.encoders = used_encoders
            .map(|encoder| (encoder.name.clone(), encoder.checksum.clone()))
            .collect();
        record.solver = run.solver.name().to_owned();
        record.solver_version = run.solver.version().map(str::to_owned);
        record.solver_checksum = run.solver.checksum().map(str::to_owned);
        let mut request = SolveRequest::for_checking(run.seed);
        (request.proof, request.allow_substitution) = (!self.unchecked, self.checker.is_none());
        record.command = Some(run.solver.command(&request));
        (record.seed, record.repeat, record.limits) = (run.seed, run.repeat, self.limits);
        record.cpu_seconds = Some(0.0);
        record.started = SystemTime::UNIX_EPOCH
            .elapsed()
            .ok()
            .map(|elapsed| elapsed.as_secs());
        record.toughnut = Some(env!("CARGO_PKG_VERSION").to_owned());
        record
    }

    pub fn solver_limits(&self) -> Limits {
        let mut limits = Limits::new(
            to_duration(self.limits.seconds),
            Some(self.limits.memory_bytes),
        );
        limits.cpu_time = self.limits.cpu_seconds.and_then(to_duration);
        limits
    }

    pub fn check_limits(&self) -> Limits {
        Limits::new(
            to_duration(self.limits.check_seconds),
            self.limits.check_memory_bytes,
        )
    }
}

fn to_duration(seconds: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(seconds).ok()
}

fn find_duplicate<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let mut seen_names = HashSet::new();
    names.into_iter().find(|name| !seen_names.insert(*name))
}

fn get_run_limits(campaign: &Campaign) -> RunLimits {
    let default_check_timeout = campaign
        .timeout
        .saturating_mul(5)
        .max(Duration::from_secs(60));
    let mut limits = RunLimits::default();
    limits.seconds = campaign.timeout.as_secs_f64();
    limits.cpu_seconds = campaign.cpu_timeout.map(|time| time.as_secs_f64());
    limits.memory_bytes = campaign.memory;
    limits.check_seconds = campaign
        .check_timeout
        .unwrap_or(default_check_timeout)
        .as_secs_f64();
    limits.check_memory_bytes = Some(campaign.check_memory.unwrap_or(campaign.memory));
    limits
}
