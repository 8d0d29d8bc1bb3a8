//! `toughnut bench`: runs a campaign and reports on it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{anyhow, bail};
use clap::value_parser;
use indicatif::{ProgressBar, ProgressStyle};
use toughnut::Satisfiability;
use toughnut::certify::{ExternalChecker, Solver};
use toughnut::curation::bundled_set;
use toughnut::records::Status;
use toughnut_campaign::{Campaign, NamedEncoder, Progress, Schedule, Slurm, Statistic};
use toughnut_common::{parse_memory, parse_seeds, parse_time, suggest_name};

use super::parent_encoder::register_parent_encoder;
use super::report::ReportArgs;
use super::{CommandResult, solver_args};

macro_rules! bundled {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../instances/families/", $name, ".toml")))),*]
    };
}

/// The bundled campaigns, embedded in the binary.
const BUNDLED_CAMPAIGNS: [(&str, &str); 5] = bundled!(
    "quick",
    "mchess-solvers",
    "coins-hard-solvers",
    "mchess-encodings",
    "coins-hard-encodings"
);

const EXAMPLES: &str = "Examples:
  toughnut bench mchess:6..14/2 --solver cadical,splr,varisat,structural --timeout 60 -o runs
  toughnut bench quick -o quick-runs
  toughnut bench formulas --solver 'cadical,mine=./mine {cnf} {proof}' -o my-runs
  toughnut bench opbs --with pb=bdd+mine --encoder 'mine=./encode {opb}' -s cadical --by pb -o pb
  toughnut bench campaign.toml --slurm --partition long -o cluster-runs";

/// Run each solver on every instance, check every answer, and write a report
///
/// Rerunning the command resumes an interrupted campaign, or extends it with more instances,
/// solvers, seeds, repeats or higher limits. Exits with 1 if any answer was wrong or --fail-on
/// applies, else 0.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Specs, bundled sets, files (DIMACS, OPB, KNF, WCNF) and directories of them; or one campaign, as a
    /// TOML file or by a name from --list. Flags override a campaign's settings
    #[arg(value_name = "INSTANCE|CAMPAIGN", required_unless_present = "list")]
    instances: Vec<PathBuf>,
    /// The directory for the results and the report
    #[arg(short, long, value_name = "DIR", required_unless_present = "list")]
    output: Option<PathBuf>,
    /// Solvers, separated by commas: each a name, '[NAME=]SOLVER OPTION...' or '[NAME=]COMMAND' with
    /// {cnf} and {proof}
    #[arg(short, long, alias = "solvers", value_name = "SOLVERS")]
    solver: Vec<String>,
    /// Add these keys to every spec, file and directory, as in pb=all,shuffle=1..3
    #[arg(long, value_name = "KEYS")]
    with: Vec<String>,
    /// Wall-clock limit of a run [default: 60]
    #[arg(short, long, value_name = "TIME", value_parser = parse_time)]
    timeout: Option<Duration>,
    /// Limit on the CPU time of a run, by which it is then scored. Without --timeout, the wall-clock
    /// limit is at least twice this
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    cpu_timeout: Option<Duration>,
    /// Resident memory limit of a run, such as 512M [default: 8G]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    memory: Option<u64>,
    /// Limit for checking one proof [default: five times the timeout, and at least 60]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    check_timeout: Option<Duration>,
    /// Resident memory limit for checking one proof [default: that of a run]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    check_memory: Option<u64>,
    /// An external checker that must accept each proof too, such as 'veripb {cnf} {proof}' or
    /// 'cake_lpr {cnf} {proof.lrat}'
    #[arg(long, value_name = "COMMAND")]
    checker: Option<ExternalChecker>,
    /// Certify with this solver, outside the ranking and once for each problem, the answers that
    /// no verified run confirms. It has ten times the time limit
    #[arg(long, value_name = "SOLVER")]
    verify_with: Option<Solver>,
    /// Check every step of each proof, and not only those that its refutation needs
    #[arg(long, conflicts_with = "no_check")]
    forward: bool,
    /// Do not request or check proofs. Models are still checked
    #[arg(long, conflicts_with = "checker")]
    no_check: bool,
    /// Record a value from each solver's output: the first group of the last match. May be repeated
    #[arg(long, value_name = "NAME=REGEX")]
    stat: Vec<Statistic>,
    /// Run with each of these seeds, such as 1,2,10..19
    #[arg(long, alias = "seed", value_name = "LIST")]
    seeds: Option<String>,
    /// The number of repetitions of each run [default: 1]
    #[arg(long, alias = "repeat", value_name = "N", value_parser = value_parser!(u32).range(1..))]
    repeats: Option<u32>,
    /// The number of parallel runs, each on dedicated cores [default: 1, or under Slurm no limit]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    jobs: Option<u32>,
    /// Use the clauses of a file whose header is missing or wrong
    #[arg(long)]
    relaxed: bool,
    /// Internal: an encoder that the parent process runs
    #[arg(long, hide = true, value_name = "NAME=CHECKSUM")]
    parent_encoder: Vec<String>,
    #[command(flatten)]
    report_args: ReportArgs,
    /// List the campaigns bundled with toughnut
    #[arg(long, exclusive = true)]
    list: bool,
    #[command(flatten)]
    slurm_args: SlurmArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Slurm")]
pub struct SlurmArgs {
    /// Submit the missing runs as job arrays, and wait for them
    #[arg(long)]
    slurm: bool,
    /// The partition
    #[arg(long, requires = "slurm")]
    partition: Option<String>,
    /// The account to charge
    #[arg(long, requires = "slurm")]
    account: Option<String>,
    /// More options for sbatch, such as --sbatch='--exclusive --qos=long'
    #[arg(
        long,
        requires = "slurm",
        value_name = "OPTIONS",
        allow_hyphen_values = true
    )]
    sbatch: Vec<String>,
    /// The number of sequential runs in each array task [default: 1]
    #[arg(long, requires = "slurm", value_name = "N", value_parser = value_parser!(u32).range(1..))]
    runs_per_task: Option<u32>,
    /// Submit and return; the same command later collects the results
    #[arg(long, requires = "slurm")]
    no_wait: bool,
}

pub fn run_command(args: Args, encoders: Vec<NamedEncoder>) -> CommandResult {
    let Some(directory) = &args.output else {
        return list_campaigns();
    };
    let mut campaign = args.build_campaign()?;
    campaign.encoders = encoders;
    for argument in &args.parent_encoder {
        campaign.encoders.push(register_parent_encoder(argument)?);
    }
    if campaign.with.is_none() {
        super::specs::check_sizes(&args.instances)?;
    }
    let runner = solver_args::create_runner()?;
    let schedule = Schedule::new(&runner, &campaign, directory)?;
    args.report_args.validate_flags(&schedule)?;
    let style = ProgressStyle::with_template("{bar:24} {pos}/{len} runs, {elapsed}  {wide_msg}")?;
    let bar = ProgressBar::no_length().with_style(style);
    let on_progress = |progress: Progress<'_>| show_progress(&bar, progress);
    let submission = match args.slurm_args.to_slurm()? {
        Some(slurm) => schedule.submit(&slurm, on_progress).map(Some),
        None => schedule.run(on_progress).map(|()| None),
    };
    bar.finish_and_clear();
    if let Some(submission) = submission? {
        let (submitted, outstanding) = (submission.submitted, submission.outstanding);
        let line = match (args.report_args.json, outstanding) {
            (true, _) => serde_json::json!({ "submitted": submitted, "outstanding": outstanding })
                .to_string(),
            (false, 0) => format!("Runs submitted to Slurm: {submitted}."),
            (false, _) => format!(
                "Runs submitted to Slurm: {submitted}. In its queue: {outstanding}. The same command collects them."
            ),
        };
        writeln!(io::stdout(), "{line}")?;
        if outstanding > 0 {
            return Ok(0);
        }
    }
    args.report_args
        .write_report(std::slice::from_ref(directory), directory, None)
}

fn list_campaigns() -> CommandResult {
    for (name, text) in BUNDLED_CAMPAIGNS {
        writeln!(
            io::stdout(),
            "{name:<21} {}",
            Campaign::from_toml(name, text)?.description
        )?;
    }
    Ok(0)
}

fn show_progress(bar: &ProgressBar, progress: Progress<'_>) {
    bar.set_length(progress.total as u64);
    bar.set_position(progress.done as u64);
    let Some(run) = progress.record else {
        bar.suspend(|| super::print_warnings(progress.warnings));
        return bar.enable_steady_tick(Duration::from_millis(500));
    };
    let run_label = format!("{} on {}", run.solver, run.instance).replace(char::is_control, " ");
    if run.status == Status::Wrong {
        let detail = run
            .detail
            .as_deref()
            .unwrap_or_default()
            .replace(char::is_control, " ");
        let is_answer_plausible =
            run.answer == Some(Satisfiability::Unsat) && run.expected != Some(Satisfiability::Sat);
        let error_label = if is_answer_plausible && !progress.is_correction {
            "WRONG PROOF"
        } else {
            "WRONG ANSWER"
        };
        // A write error is ignored, because the report also lists wrong answers.
        let _ = bar.suspend(|| {
            writeln!(
                io::stderr(),
                "toughnut: {error_label} from {run_label}: {detail}"
            )
        });
    }
    bar.set_message(format!("{run_label}: {}", run.status));
}

impl Args {
    fn build_campaign(&self) -> anyhow::Result<Campaign> {
        let mut campaign = Campaign::default();
        for argument in &self.instances {
            let set = argument.to_str().and_then(bundled_set);
            if let Some(set) = set.filter(|_| !is_instance_path(argument)) {
                let specs = set.instances.into_iter().map(|entry| entry.spec.into());
                campaign.instances.extend(specs);
                continue;
            }
            match (load_campaign(argument)?, self.instances.len()) {
                (None, _) => campaign.instances.push(argument.clone()),
                (Some(loaded_campaign), 1) => campaign = loaded_campaign,
                (Some(_), _) => bail!(
                    "{} is a campaign, so it must be the only instance argument",
                    argument.display()
                ),
            }
        }
        if !self.solver.is_empty() {
            campaign.solvers.clear();
        }
        for list in &self.solver {
            campaign.solvers.extend(Solver::parse_list(list)?);
        }
        if !self.with.is_empty() {
            campaign.with = Some(self.with.join(","));
        }
        if let Some(seeds) = &self.seeds {
            campaign.seeds = parse_seeds(seeds)?;
        }
        if self.cpu_timeout.is_some() {
            campaign.cpu_timeout = self.cpu_timeout;
            campaign.extend_wall_timeout();
        }
        if self.no_check || self.checker.is_some() {
            (campaign.check, campaign.checker) = (!self.no_check, self.checker.clone());
        }
        campaign.forward = self.forward || campaign.forward && !self.no_check;
        let is_overridden = |existing: &Statistic| {
            self.stat
                .iter()
                .any(|statistic| statistic.name() == existing.name())
        };
        campaign
            .statistics
            .retain(|existing| !is_overridden(existing));
        campaign.statistics.extend_from_slice(&self.stat);
        campaign.verify_with = self.verify_with.clone().or(campaign.verify_with);
        campaign.check_memory = self.check_memory.or(campaign.check_memory);
        campaign.timeout = self.timeout.unwrap_or(campaign.timeout);
        campaign.memory = self.memory.unwrap_or(campaign.memory);
        campaign.check_timeout = self.check_timeout.or(campaign.check_timeout);
        campaign.repeats = self.repeats.unwrap_or(campaign.repeats);
        campaign.jobs = self.jobs.or(campaign.jobs);
        campaign.relaxed |= self.relaxed;
        Ok(campaign)
    }
}

/// Excludes results directories, so that `bench quick -o quick` can resume.
fn is_instance_path(path: &Path) -> bool {
    path.exists() && !path.join("campaign.json").exists()
}

/// Loads the bundled or TOML campaign named by `argument`; `None` if it names instances.
fn load_campaign(argument: &Path) -> anyhow::Result<Option<Campaign>> {
    let is_toml = argument
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    let text = argument.to_string_lossy().to_lowercase();
    let name = text
        .trim_start_matches("instances/families/")
        .trim_end_matches(".toml");
    let is_instance = is_instance_path(argument);
    if let Some((name, toml)) = BUNDLED_CAMPAIGNS
        .iter()
        .find(|(candidate, _)| *candidate == name && !is_instance)
    {
        return Ok(Some(Campaign::from_toml(name, toml)?));
    }
    if is_toml {
        return Ok(Some(Campaign::read(argument)?));
    }
    if !argument.exists()
        && name.len() > 1
        && !toughnut::puzzles::Spec::is_spec(name)
        && !name.contains(['.', '/'])
    {
        let hint = suggest_name(name, BUNDLED_CAMPAIGNS.map(|(name, _)| name));
        return Err(anyhow!(
            "there is no file or campaign called `{name}`; {hint}"
        ));
    }
    Ok(None)
}

impl SlurmArgs {
    pub fn to_slurm(&self) -> anyhow::Result<Option<Slurm>> {
        let mut slurm = Slurm::default();
        slurm.sbatch_options.extend(
            self.partition
                .iter()
                .map(|name| format!("--partition={name}")),
        );
        slurm
            .sbatch_options
            .extend(self.account.iter().map(|name| format!("--account={name}")));
        for options in &self.sbatch {
            let arguments = shlex::split(options)
                .ok_or_else(|| anyhow!("--sbatch={options} has an unclosed quote"))?;
            slurm.sbatch_options.extend(arguments);
        }
        slurm.runs_per_task = self.runs_per_task.unwrap_or(1) as usize;
        slurm.wait = !self.no_wait;
        Ok(self.slurm.then_some(slurm))
    }
}
