//! `toughnut conquer`: cube-and-conquer, with every subproblem verified.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::bail;
use clap::value_parser;
use indicatif::HumanDuration;
use serde_json::{Value, json};
use toughnut::Satisfiability;
use toughnut::certify::{CachedInstance, RefutationScope};
use toughnut::cnf::Input;
use toughnut::encoders::{Instance, Source};
use toughnut::pictures::Picture;
use toughnut_campaign::{
    ConquerResult, CubeAndConquer, CubeProgress, DEFAULT_CUBE_SOLVER, Executor,
};
use toughnut_common::format_count;
use toughnut_cubes::{Cube, Icnf, SplitMethod};

use super::bench::SlurmArgs;
use super::solver_args::{self, SolverArgs};
use super::{CommandResult, print_stdout, print_warnings};

const EXAMPLES: &str = "Examples:
  toughnut conquer random:250,clauses=1100,seed=1 -o parts
  toughnut conquer formula.cnf --cubes march.icnf --keep-proofs -o parts
  toughnut conquer formula.cnf --estimate -o parts
  toughnut conquer formula.cnf --timeout 10m --slurm --partition long -o parts";

/// Split one hard instance into cubes, solve them in parallel, and verify each result
///
/// Rerunning the command resumes an interrupted run. Exits with 0 if the answer is verified or
/// --estimate gives its estimate, and with 1 otherwise.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("solver", |arg| arg.default_value(DEFAULT_CUBE_SOLVER)))]
#[command(mut_arg("timeout", |arg| arg.help("Split a cube again after this wall-clock time [default: 60]")))]
#[command(mut_arg("cpu_timeout", |arg| arg.help("Split a cube again after this much CPU time")))]
#[command(mut_arg("memory", |arg| arg.help("The solver's resident memory limit, such as 512M [default: 8G]")))]
pub struct Args {
    /// A spec, a DIMACS, OPB, KNF or WCNF file, - for standard input, or an iCNF file with its cubes
    instance: OsString,
    /// The directory for the cubes, the journal, and any model or stored proofs
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Start from these cubes: march_cu's lines `a 1 -2 0`, or an iCNF file
    #[arg(long, value_name = "FILE")]
    cubes: Option<PathBuf>,
    /// How to choose the variables to split on
    #[arg(
        long,
        value_name = "METHOD",
        default_value = "auto",
        ignore_case = true
    )]
    split: SplitChoice,
    /// The depth of the first split [default: about 32 cubes for each job, or 10 under Slurm]
    #[arg(long, value_name = "N", conflicts_with = "cubes", value_parser = value_parser!(u32).range(..=20))]
    depth: Option<u32>,
    /// Keep each proof, trimmed and compressed, for `toughnut check INSTANCE DIR`
    #[arg(long)]
    keep_proofs: bool,
    /// Solve a sample of the cubes locally, and estimate the remaining time
    #[arg(long, conflicts_with = "slurm")]
    estimate: bool,
    /// The size of that sample
    #[arg(long, value_name = "N", default_value = "20", requires = "estimate", value_parser = value_parser!(u32).range(2..))]
    samples: u32,
    #[command(flatten)]
    solver_args: SolverArgs,
    /// The number of cubes to solve in parallel [default: one for each core, or under Slurm no limit]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    jobs: Option<u32>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    slurm_args: SlurmArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SplitChoice {
    /// Whichever of the two does better in a short trial
    Auto,
    /// By unit propagation on both polarities, as march_cu does
    Lookahead,
    /// By their occurrences in the start of a proof
    Prefix,
}

pub fn run_command(args: Args) -> CommandResult {
    super::specs::check_sizes(std::slice::from_ref(&args.instance))?;
    let (source, runner) = (
        Source::parse(&args.instance)?,
        solver_args::create_runner()?,
    );
    let (instance, mut cubes) = match read_icnf(&source)? {
        Some((instance, cubes)) => (Some(instance), Some(cubes)),
        None => (args.solver_args.load_instance(&source, &runner)?, None),
    };
    let Some(instance) = instance else {
        let cube_result = ConquerResult::unknown(CubeProgress::default(), "interrupted".to_owned());
        return args.print_result(&source.to_string(), None, &cube_result);
    };
    if let Some(path) = &args.cubes {
        cubes = Some(read_cubes(path, instance.instance())?);
    }
    let cube_run = CubeAndConquer {
        solver: args.solver_args.solver.clone(),
        seed: args.solver_args.seed,
        limits: args.solver_args.limits(),
        jobs: args.jobs,
        cubes,
        split: match args.split {
            SplitChoice::Auto => None,
            SplitChoice::Lookahead => Some(SplitMethod::Lookahead),
            SplitChoice::Prefix => Some(SplitMethod::Prefix),
        },
        depth: args.depth,
        keep_proofs: args.keep_proofs,
        executor: match args.slurm_args.to_slurm()? {
            Some(slurm) => Executor::Slurm(slurm),
            None if args.estimate => Executor::Sample(args.samples as usize),
            None => Executor::Local,
        },
    };
    let spinner = super::spinner::start_spinner(format!("splitting {source}"), None);
    let mut baseline = None;
    let cube_result = cube_run.run(&runner, &instance, &args.output, |progress, warnings| {
        if !warnings.is_empty() {
            spinner.suspend(|| print_warnings(warnings));
        }
        if progress.cube_count == 0 {
            return;
        }
        let &mut (start, fraction) =
            baseline.get_or_insert((Instant::now(), progress.done_fraction));
        spinner.set_message(format_progress(progress, fraction, start.elapsed()));
    });
    drop(spinner);
    let instance = instance.instance();
    args.print_result(&instance.name, Some(instance), &cube_result?)
}

/// The clauses and the cubes of an instance that is an iCNF file.
pub fn read_icnf(source: &Source) -> anyhow::Result<Option<(CachedInstance, Vec<Cube>)>> {
    match source {
        Source::File(path) if path.is_file() && Icnf::has_header(Input::open(path)?) => {
            let Icnf { formula, cubes } = Icnf::read(Input::open(path)?, None)?;
            if formula.num_clauses() == 0 {
                bail!("{source} has only cubes; give the formula first, and this file to --cubes");
            }
            let instance = Instance::from_formula(source.to_string(), formula);
            Ok(Some((CachedInstance::new(instance), cubes)))
        }
        _ => Ok(None),
    }
}

fn read_cubes(path: &Path, instance: &Instance) -> anyhow::Result<Vec<Cube>> {
    let variable_count = instance.formula.num_variables();
    let Icnf { formula, cubes } = Icnf::read(Input::open(path)?, Some(variable_count))?;
    if formula.num_clauses() > 0 && !formula.clauses().eq(instance.formula.clauses()) {
        let (file, name) = (path.display(), &instance.name);
        print_warnings(&[format!(
            "the clauses in {file} are not those of {name}; only its cubes are used"
        )]);
    }
    Ok(cubes)
}

/// Extrapolates the remaining time from the progress since `initial_fraction`.
fn format_progress(progress: CubeProgress, initial_fraction: f64, elapsed: Duration) -> String {
    let factor = (1.0 - progress.done_fraction) / (progress.done_fraction - initial_fraction);
    let remaining_time = Duration::try_from_secs_f64(elapsed.as_secs_f64() * factor).ok();
    let remaining_time = remaining_time
        .map(|remaining_time| format!(", about {} left", HumanDuration(remaining_time)));
    format!(
        "{:.1}% done, {} of {} open{}",
        (progress.done_fraction * 1000.0).floor() / 10.0,
        progress.open_count,
        format_count(progress.cube_count, "cube"),
        remaining_time.unwrap_or_default()
    )
}

/// Builds the JSON result shared by `conquer` and `check`.
pub fn to_json(name: &str, cube_result: &ConquerResult) -> Value {
    json!({
        "instance": name,
        "status": cube_result.answer.map_or("unknown".to_owned(), |answer| answer.to_string()),
        "verified": cube_result.answer.is_some(),
        "refutes": cube_result.refutes,
        "detail": cube_result.detail,
        "cubes": cube_result.progress.cube_count,
        "open_cubes": cube_result.progress.open_count,
    })
}

/// Describes the evidence for a verified answer, or the reason that there is no answer.
pub fn describe_result(cube_result: &ConquerResult, instance: Option<&Instance>) -> String {
    let encoding = instance.and_then(|instance| instance.encoding.as_ref());
    match (&cube_result.detail, cube_result.refutes, encoding) {
        (Some(detail), ..) => return detail.replace(char::is_control, " "),
        (_, Some(RefutationScope::Constraints), _) => {
            "a refutation of each cube, and their cover, against the constraints"
        }
        (_, Some(RefutationScope::Clauses), _) => {
            "a refutation of each cube, and their cover, against the clauses"
        }
        (_, None, Some(encoding)) if encoding.puzzle().is_some() => {
            "a model, against the clauses and the puzzle's rules"
        }
        (_, None, Some(_)) => "a model, against the clauses and the constraints",
        (_, None, None) => "a model, against the clauses",
    }
    .to_owned()
}

impl Args {
    fn print_result(
        &self,
        name: &str,
        instance: Option<&Instance>,
        cube_result: &ConquerResult,
    ) -> CommandResult {
        let (progress, estimate) = (cube_result.progress, cube_result.estimate);
        let status = u8::from(cube_result.answer.is_none() && estimate.is_none());
        if self.json {
            let mut object = to_json(name, cube_result);
            object["share_done"] = progress.done_fraction.into();
            object["earlier_cubes"] = cube_result.earlier_cubes.into();
            object["core_seconds"] = progress.seconds.into();
            object["estimate"] = json!(estimate.map(|estimate| json!({
                "core_seconds": estimate.seconds,
                "standard_error": estimate.standard_error,
                "samples": estimate.sample_count,
            })));
            print_stdout(&format!("{object}\n"))?;
            return Ok(status);
        }
        let (verdict, label) = match cube_result.answer {
            Some(Satisfiability::Sat) => ("satisfiable, verified", "checked"),
            Some(Satisfiability::Unsat) => ("unsatisfiable, verified", "checked"),
            None => ("unknown, NOT VERIFIED", "cause"),
        };
        let mut text = format!(
            "{name}: {verdict}\n  cubes    {}, of which {} open, after {} on one core\n  {label:9}{}\n",
            progress.cube_count,
            progress.open_count,
            format_duration(progress.seconds),
            describe_result(cube_result, instance)
        );
        if cube_result.earlier_cubes > 0 {
            let earlier_cubes = format_count(cube_result.earlier_cubes, "cube");
            text += &format!(
                "  trusted  the journal, for {earlier_cubes} that earlier commands checked\n"
            );
        }
        if let Some(estimate) = estimate {
            text += &format!(
                "  estimate {} more on one core, with a standard error of {} in a sample of {}\n",
                format_duration(estimate.seconds),
                format_duration(estimate.standard_error),
                estimate.sample_count
            );
        }
        if let Some((model, instance)) = cube_result.model.as_ref().zip(instance) {
            text += &format!("  model    {}\n", self.output.join("model.txt").display());
            if let Some((encoding, puzzle)) = instance.encoding.as_ref().zip(instance.puzzle()) {
                let solution = encoding.decode(model);
                text += &format!(
                    "\n{}",
                    Picture::new(puzzle)
                        .with_solution(solution.as_ref())
                        .to_ansi()
                );
            }
        }
        print_stdout(&text)?;
        Ok(status)
    }
}

/// Uses hours for long durations, the unit of cluster allocations.
fn format_duration(seconds: f64) -> String {
    match seconds {
        ..3600.0 => format!("{seconds:.1} s"),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}
