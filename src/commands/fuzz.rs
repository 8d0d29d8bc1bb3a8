//! `toughnut fuzz` and `toughnut shrink`: find formulas on which a solver fails, and minimise them.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{bail, ensure};
use serde_json::json;
use toughnut::backends::Limits;
use toughnut::encoders::Source;
use toughnut_certify::{Error, Runner, Solver};
use toughnut_cnf::{Formula, OutputFile, Strictness, WriteError, reject_overwrite};
use toughnut_common::{format_count, parse_memory, parse_time};
use toughnut_debug::{CaseTester, Failure, FailureGroup, FailureKind, FuzzCase, FuzzConfig};

use super::{CommandResult, solver_args};

/// Run a solver on seeded formulas, verify its output, and shrink its failures
///
/// Exits with 1 if it finds a failure, with 2 if it is interrupted before that, and with 0 otherwise.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toughnut fuzz -s './mine {cnf} {proof}' --for 10m -o bugs
  toughnut fuzz -s cadical --vary=--elim=0,--chrono=0,--chrono=2 --runs 1000 -o bugs")]
pub struct Args {
    #[command(flatten)]
    target: SolverUnderTest,
    /// The directory for the shrunk formula, solver output and proof of each kind of failure
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Search for this long, such as 30 or 10m [default: 60, unless --runs is given]
    #[arg(long = "for", value_name = "TIME", value_parser = parse_time)]
    time: Option<Duration>,
    /// Stop after this many runs
    #[arg(long, value_name = "N")]
    runs: Option<u64>,
    /// Then shrink each kind of failure for at most this long
    #[arg(long, value_name = "TIME", default_value = "60", value_parser = parse_time)]
    shrink_for: Duration,
    /// The random seed for the formulas and the options
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Options of the solver, separated by commas. Each run gets a random choice of them,
    /// before the command's placeholders
    #[arg(
        long,
        value_name = "OPTIONS",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    vary: Vec<String>,
    /// Skip the formulas that take thousands of conflicts
    #[arg(long)]
    small: bool,
    /// The number of parallel runs [default: the number of cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

/// Minimise a formula while preserving a solver's failure on it
///
/// The output always holds the smallest formula so far. Exits with 1 if the solver does not fail at all,
/// and with 2 if it is interrupted.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  toughnut shrink large.cnf -s './mine {cnf} {proof}' -o small.cnf"
)]
pub struct ShrinkArgs {
    /// A DIMACS file, a spec, or - for standard input
    instance: OsString,
    #[command(flatten)]
    target: SolverUnderTest,
    /// The file for the shrunk formula
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Stop after this long, such as 30 or 10m
    #[arg(long = "for", value_name = "TIME", value_parser = parse_time)]
    time: Option<Duration>,
    /// Use the clauses of a file whose header is missing or wrong
    #[arg(long)]
    relaxed: bool,
}

#[derive(clap::Args)]
struct SolverUnderTest {
    /// The solver, as for `certify`
    #[arg(short, long)]
    solver: Solver,
    /// A run that takes longer is a failure
    #[arg(short, long, value_name = "TIME", default_value = "10", value_parser = parse_time)]
    timeout: Duration,
    /// A run that needs more resident memory is a failure, such as 512M or 8G
    #[arg(long, value_name = "SIZE", default_value = "8G", value_parser = parse_memory)]
    memory: u64,
    /// Print one JSON object for each failure
    ///
    /// Its fields are kind, file, clauses, variables, original_clauses, the number of runs that
    /// failed this way, detail, proof, and the command that repeats it.
    #[arg(long)]
    json: bool,
}

pub fn run_fuzz(args: Args) -> CommandResult {
    let runner = solver_args::create_runner()?;
    let tester = args.target.build_tester(&runner);
    tester.build_solver(&args.vary)?;
    let mut config = FuzzConfig::default();
    (config.seed, config.max_runs, config.only_small) = (args.seed, args.runs, args.small);
    config.timeout = args
        .time
        .or(args.runs.is_none().then_some(Duration::from_secs(60)));
    let count_cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    config.jobs = args.jobs.map_or_else(count_cores, usize::from);
    config.options = args.vary.clone();
    toughnut_campaign::check_directory_kind(&args.output, &[])?;
    fs::create_dir_all(&args.output).map_err(|error| WriteError::new(&args.output, error))?;

    let spinner = super::spinner::start_spinner("fuzzing".to_owned(), None);
    let files = std::sync::Mutex::new(Vec::new());
    let report = config.run(&tester, |report, new_group| {
        let failure_count: u64 = report.groups.iter().map(|group| group.count).sum();
        spinner.set_message(format!("{} runs, {failure_count} failed", report.run_count));
        if let Some(FailureGroup {
            example, first_run, ..
        }) = new_group
        {
            let file = find_unused_path(&args.output, example.kind);
            write_formula(&file, &example.case.formula)?;
            let kind = example.kind.name();
            let _ = spinner.suspend(|| {
                writeln!(
                    io::stderr(),
                    "run {first_run}: {kind}, saved as {}",
                    file.display()
                )
            });
            files.lock().expect("the mutex is not poisoned").push(file);
        }
        Ok(())
    })?;
    drop(spinner);

    let failure_count: u64 = report.groups.iter().map(|group| group.count).sum();
    let answer_count =
        report.model_count + report.proof_count + report.unproved_count + failure_count;
    let is_interrupted = runner.is_stopped();
    let summary = format!(
        "{}{}: {} checked, {} checked, {} unsatisfiable with no proof, {} with no answer, {failure_count} failed",
        if is_interrupted {
            "interrupted after "
        } else {
            ""
        },
        format_count(report.run_count, "run"),
        format_count(report.model_count, "model"),
        format_count(report.proof_count, "proof"),
        report.unproved_count,
        report.run_count - answer_count,
    );
    match args.target.json {
        true => writeln!(io::stderr(), "{summary}")?,
        false => writeln!(io::stdout(), "{summary}")?,
    }
    ensure!(
        failure_count > 0 || !is_interrupted,
        "interrupted before the last run"
    );
    ensure!(
        answer_count > 0,
        "the solver answered in no run, so nothing was tested"
    );
    let files = files.into_inner().expect("the mutex is not poisoned");
    for (group, file) in report.groups.into_iter().zip(files) {
        write_formula(
            &file.with_extension("original.cnf"),
            &group.example.case.formula,
        )?;
        let original_clause_count = group.example.case.formula.num_clauses();
        let failure = shrink_into(&tester, group.example, Some(args.shrink_for), &file)?;
        let log = failure.run.output.as_bytes();
        OutputFile::write_with(file.with_extension("log"), |out| out.write_all(log))?;
        // The extension names no format, so `check` detects the format from the content.
        let proof = failure
            .run
            .written_proof()
            .map(|path| (path, file.with_extension("proof")));
        if let Some((source, destination)) = &proof {
            OutputFile::write_with(destination, |out| {
                io::copy(&mut File::open(source)?, out).map(drop)
            })?;
        }
        let proof = proof.as_ref().map(|(_, path)| path.as_path());
        args.target.print_failure(
            &tester,
            &failure,
            &file,
            original_clause_count,
            group.count,
            proof,
        )?;
    }
    Ok((failure_count > 0).into())
}

pub fn run_shrink(args: ShrinkArgs) -> CommandResult {
    let source = Source::parse(&args.instance)?;
    if args.output == Path::new("-") {
        bail!("--output cannot be -, because it is rewritten after each reduction");
    }
    reject_overwrite(&args.output, source.file())?;
    drop(OutputFile::create(&args.output)?);
    let strictness = if args.relaxed {
        Strictness::Relaxed
    } else {
        Strictness::Strict
    };
    let case = FuzzCase {
        formula: source.load(strictness)?.formula,
        options: Vec::new(),
    };
    let runner = solver_args::create_runner()?;
    let tester = args.target.build_tester(&runner);
    let spinner = super::spinner::start_spinner(format!("running the solver on {source}"), None);
    let failure = tester.find_failure(&case)?;
    drop(spinner);
    let Some(failure) = failure else {
        ensure!(!runner.is_stopped(), "interrupted before the solver failed");
        writeln!(
            io::stderr(),
            "toughnut: the solver does not fail on {source}, so nothing is written"
        )?;
        return Ok(1);
    };
    let failure = shrink_into(&tester, failure, args.time, &args.output)?;
    args.target.print_failure(
        &tester,
        &failure,
        &args.output,
        case.formula.num_clauses(),
        1,
        None,
    )?;
    ensure!(
        !runner.is_stopped(),
        "interrupted; {} holds the smallest formula so far",
        args.output.display()
    );
    Ok(0)
}

/// Shrinks `failure`, and rewrites `file` after each reduction.
fn shrink_into(
    tester: &CaseTester,
    failure: Failure,
    timeout: Option<Duration>,
    file: &Path,
) -> Result<Failure, Error> {
    let spinner = super::spinner::start_spinner(String::new(), None);
    let mut save_formula = |failure: &Failure| {
        let clauses = format_count(failure.case.formula.num_clauses(), "clause");
        spinner.set_message(format!("shrinking {}: {clauses}", file.display()));
        write_formula(file, &failure.case.formula)
    };
    save_formula(&failure)?;
    tester.shrink(failure, timeout, &mut save_formula)
}

fn write_formula(file: &Path, formula: &Formula) -> Result<(), Error> {
    Ok(OutputFile::write_with(file, |out| formula.write(out))?)
}

/// Returns the first unused `KIND-N.cnf` path, to preserve the results of earlier runs.
fn find_unused_path(directory: &Path, kind: FailureKind) -> PathBuf {
    let mut paths =
        (1..).map(|number: u64| directory.join(format!("{}-{number}.cnf", kind.name())));
    paths
        .find(|path| !path.exists())
        .expect("the range is unbounded")
}

impl SolverUnderTest {
    fn build_tester(&self, runner: &Runner) -> CaseTester {
        let limits = Limits::new(Some(self.timeout), Some(self.memory));
        CaseTester::new(runner.clone(), self.solver.clone(), limits)
    }

    fn print_failure(
        &self,
        tester: &CaseTester,
        failure: &Failure,
        file: &Path,
        original_clause_count: usize,
        run_count: u64,
        proof: Option<&Path>,
    ) -> anyhow::Result<()> {
        let (kind, size) = (failure.kind.name(), failure.case.formula.size());
        let (file, proof) = (file.to_string_lossy(), proof.map(Path::to_string_lossy));
        let solver = tester.build_solver(&failure.case.options)?.definition();
        let (seconds, mebibytes) = (
            self.timeout.as_secs_f64().to_string(),
            (self.memory >> 20).to_string(),
        );
        let mut arguments = vec!["toughnut", "certify", &file, "--forward", "-s", &solver];
        match failure.kind {
            FailureKind::Timeout => arguments.extend(["--timeout", &seconds]),
            FailureKind::Memout => arguments.extend(["--memory", &mebibytes]),
            _ => {}
        }
        let (command, mut out) = (shlex::try_join(arguments)?, io::stdout());
        if self.json {
            let line = json!({
                "kind": kind,
                "file": file,
                "clauses": size.clauses,
                "variables": size.variables,
                "original_clauses": original_clause_count,
                "runs": run_count,
                "detail": failure.detail,
                "proof": proof,
                "command": command,
            });
            return Ok(writeln!(out, "{line}")?);
        }
        writeln!(out, "\n{kind}, in {}", format_count(run_count, "run"))?;
        writeln!(
            out,
            "  cause    {}",
            failure.detail.replace(char::is_control, " ")
        )?;
        let (clauses, variables) = (
            format_count(size.clauses, "clause"),
            format_count(size.variables, "variable"),
        );
        writeln!(
            out,
            "  formula  {file}: {clauses} and {variables}, from {}",
            format_count(original_clause_count, "clause")
        )?;
        if let Some(proof) = proof {
            writeln!(out, "  proof    {proof}")?;
            if matches!(
                failure.kind,
                FailureKind::WrongProof | FailureKind::WrongAnswer | FailureKind::EarlyDeletion
            ) {
                writeln!(
                    out,
                    "  explain  {}",
                    shlex::try_join(["toughnut", "check", &file, &proof, "--forward"])?
                )?;
            }
        }
        Ok(writeln!(out, "  repeat   {command}")?)
    }
}
