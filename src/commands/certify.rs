//! `toughnut certify`: encodes, solves, checks and draws.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, Write};
use std::{panic, thread};

use indicatif::DecimalBytes;
use toughnut::Satisfiability;
use toughnut::backends::{Answer, Limits, SolverRun, UnknownReason};
use toughnut::certify::{CachedInstance, CheckMode, RefutationScope, Runner, VerificationResult};
use toughnut::encoders::{Instance, Source};
use toughnut::pictures::Picture;
use toughnut::puzzles::Solution;
use toughnut_verifier::Progress;

use super::CommandResult;
use super::solver_args::{self, SolverArgs};

const EXAMPLES: &str = "Examples:
  toughnut certify mchess:8 coins:8x13
  toughnut certify constraints:file=problem.opb,pb=bdd,cost-at-most=10
  toughnut certify mchess:4..10/2 formula.cnf.xz --solver splr --timeout 60 --json";

const USER_ENCODER_WARNING: &str =
    "if your encoder is incorrect, the problem may still have a solution; `audit` tests it";

/// Maximum literal count of instances solved in parallel; process startup dominates their runtime.
const MAX_PARALLEL_LITERALS: u64 = 10_000;
/// The stack size of a main thread.
const STACK_BYTES: usize = 8 << 20;

/// Solve instances, check each model or proof, and draw the boards
///
/// Exits with 0 if every answer is verified, and with 1 otherwise.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Specs such as mchess:8 or mchess:4..10/2, bundled sets, files (DIMACS, OPB, KNF, WCNF) and directories of them, or - for standard input
    #[arg(required = true, value_name = "INSTANCE")]
    instances: Vec<OsString>,
    #[command(flatten)]
    solver_args: SolverArgs,
    /// Check every step of a proof as written, including unused steps and those that precede a model
    #[arg(long)]
    forward: bool,
    /// Print one JSON object for each instance
    #[arg(long)]
    json: bool,
}

/// A solver run and its verification result, for printing.
struct CertifiedRun<'a> {
    instance: &'a Instance,
    solver: &'a str,
    run: &'a SolverRun,
    verification: &'a VerificationResult,
}

pub fn run_command(args: Args) -> CommandResult {
    let entries = super::listing::list_instances(&args.instances)?.into_iter();
    let sources: Vec<_> = entries
        .map(|entry| entry.source)
        .collect::<Result<_, _>>()?;
    let mut runner = solver_args::create_runner()?;
    if sources.len() > 1 {
        runner = runner.for_short_runs();
    }
    thread::scope(|scope| {
        let result = args.certify_sources(&sources, &runner, scope);
        // After an error, the scope must not wait for the runs of later instances.
        runner.stop();
        result
    })
}

impl Args {
    /// Prints the results in the order of `sources`. Small instances run in parallel, unless
    /// contention could affect a limit or an external solver.
    fn certify_sources<'a>(
        &'a self,
        sources: &[Source],
        runner: &'a Runner,
        scope: &'a thread::Scope<'a, '_>,
    ) -> CommandResult {
        let solver_args = &self.solver_args;
        let allows_parallel =
            solver_args.solver.is_builtin() && solver_args.limits() == Limits::default();
        let core_count = thread::available_parallelism().map_or(1, usize::from);
        let (mut out, mut status) = (anstream::stdout(), 0);
        let mut pending_runs = VecDeque::new();
        let mut loaded_instances = (sources.iter())
            .map(|source| solver_args.load_instance(source, runner))
            .peekable();
        let mut is_parallel = false;
        for (index, source) in sources.iter().enumerate() {
            // A load error or a large instance is handled only once all earlier results are printed.
            let is_small = |load_result: &anyhow::Result<Option<CachedInstance>>| matches!(load_result, Ok(Some(cached_instance)) if cached_instance.instance().formula.size().literals <= MAX_PARALLEL_LITERALS);
            while pending_runs.len() < core_count
                && (pending_runs.is_empty() || is_parallel)
                && let Some(load_result) = loaded_instances
                    .next_if(|load_result| pending_runs.is_empty() || is_small(load_result))
            {
                is_parallel = allows_parallel && is_small(&load_result);
                let Some(instance) = load_result? else {
                    if index > 0 && !self.json {
                        writeln!(out)?;
                    }
                    write_interruption(source, self.json, &mut out)?;
                    return Ok(1);
                };
                let progress = Progress::default();
                let job_progress = progress.clone();
                let run_certification =
                    move || self.certify_instance(&instance, runner, job_progress);
                let builder = thread::Builder::new().stack_size(STACK_BYTES);
                pending_runs.push_back((builder.spawn_scoped(scope, run_certification)?, progress));
            }
            let (run_thread, progress) = pending_runs.pop_front().expect("each source has a run");
            let label = format!("solving and checking {source}");
            let spinner = super::spinner::start_spinner(label, Some(progress));
            let (text, is_verified) = run_thread
                .join()
                .unwrap_or_else(|payload| panic::resume_unwind(payload))?;
            drop(spinner);
            if index > 0 && !self.json {
                writeln!(out)?;
            }
            out.write_all(&text)?;
            status |= u8::from(!is_verified);
            if runner.is_stopped() && index + 1 < sources.len() {
                return Ok(1);
            }
        }
        Ok(status)
    }

    /// Returns the text to print, and whether the answer is verified.
    fn certify_instance(
        &self,
        instance: &CachedInstance,
        runner: &Runner,
        progress: Progress,
    ) -> anyhow::Result<(Vec<u8>, bool)> {
        let mut job = self.solver_args.build_job(instance);
        (job.check.mode, job.check.progress) = (CheckMode::WhileSolving, progress);
        (job.check.forward, job.check.check_steps_on_sat) = (self.forward, self.forward);
        let result = runner.certify(&job)?;
        let certified_run = CertifiedRun {
            instance: instance.instance(),
            solver: self.solver_args.solver.name(),
            run: &result.run,
            verification: &result.verification,
        };
        let mut text = Vec::new();
        match self.json {
            true => writeln!(text, "{}", certified_run.to_json())?,
            false => certified_run.write_text(&mut text)?,
        }
        Ok((text, result.verification.is_verified()))
    }
}

fn write_interruption(source: &Source, json: bool, out: &mut impl Write) -> io::Result<()> {
    let (instance, detail) = (source.to_string(), UnknownReason::Interrupted.to_string());
    if json {
        let line = serde_json::json!({ "instance": instance, "status": "unknown", "verified": false, "detail": detail });
        writeln!(out, "{line}")
    } else {
        writeln!(out, "{instance}: unknown, NOT VERIFIED\n  {detail}")
    }
}

impl CertifiedRun<'_> {
    fn to_json(&self) -> serde_json::Value {
        serde_json::json!({
            "instance": self.instance.name,
            "status": self.verification.unrefuted_answer().map_or("unknown".to_owned(), |answer| answer.to_string()),
            "verified": self.verification.is_verified(),
            "refutes": self.verification.refutes,
            "verified_by": self.verification.verified_by,
            "warning": self.verification.warning(),
            "outcome": self.verification.status,
            "detail": self.verification.detail,
            "solver": self.solver,
            "answered_by": self.verification.unrefuted_answer().map(|_| self.run.answered_by.as_deref().unwrap_or(self.solver)),
            "variables": self.instance.formula.num_variables(),
            "clauses": self.instance.formula.num_clauses(),
            "solve_seconds": self.run.usage.wall.as_secs_f64(),
            "check_seconds": self.verification.check_time.map(|time| time.as_secs_f64()),
            "peak_memory_bytes": self.run.usage.peak_memory,
            "proof_bytes": self.verification.proof_bytes,
        })
    }

    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let answer = match self.verification.unrefuted_answer() {
            Some(Satisfiability::Sat) => "satisfiable",
            Some(Satisfiability::Unsat) => "unsatisfiable",
            None => "unknown",
        };
        let verdict = if self.verification.is_verified() {
            "verified"
        } else {
            "NOT VERIFIED"
        };
        writeln!(out, "{}: {answer}, {verdict}", self.instance.name)?;

        let size = self.instance.formula.size();
        let xor_summary = if size.xors > 0 {
            format!(", {} XOR rows", size.xors)
        } else {
            String::new()
        };
        writeln!(
            out,
            "  formula  {} variables, {} clauses{xor_summary}",
            size.variables, size.clauses
        )?;
        let solver = match &self.run.answered_by {
            Some(backend) => format!("{}, answered by {backend}", self.solver),
            None => self.solver.to_owned(),
        };
        writeln!(
            out,
            "  solver   {solver}, {:.3} s",
            self.run.usage.wall.as_secs_f64()
        )?;
        if let Some(detail) = &self.verification.detail {
            return writeln!(out, "  cause    {}", detail.replace(char::is_control, " "));
        }

        let encoding = self.instance.encoding.as_ref();
        let solution = match &self.run.answer {
            Answer::Sat(model) => encoding.and_then(|encoding| encoding.decode(model)),
            _ => None,
        };
        let seconds = self
            .verification
            .check_time
            .unwrap_or_default()
            .as_secs_f64();
        writeln!(
            out,
            "  checked  {}, {seconds:.3} s",
            self.describe_evidence(solution.as_ref())
        )?;
        if let Some(warning) = self.verification.warning() {
            writeln!(out, "  warning  {warning}")?;
        }
        if self.verification.refutes == Some(RefutationScope::Clauses)
            && encoding.is_some_and(|encoding| encoding.spec().options().has_user_encoder())
        {
            writeln!(out, "  warning  {USER_ENCODER_WARNING}")?;
        }
        match self.instance.puzzle() {
            Some(puzzle) => write!(
                out,
                "\n{}",
                Picture::new(puzzle)
                    .with_solution(solution.as_ref())
                    .to_ansi()
            ),
            None => Ok(()),
        }
    }

    fn describe_evidence(&self, solution: Option<&Solution>) -> String {
        let description = match (&self.run.answer, solution) {
            (Answer::Unsat(Some(kind)), _) => {
                let size = DecimalBytes(self.verification.proof_bytes.unwrap_or(0));
                let target = match self.verification.refutes {
                    Some(RefutationScope::Constraints) => "constraints",
                    _ => "clauses",
                };
                return format!(
                    "a refutation in {} of {size}, against the {target}",
                    kind.extension().to_uppercase()
                );
            }
            (_, Some(solution)) => solution.summary(),
            _ if self.instance.encoding.is_some() => {
                return "a model, against the clauses and the constraints".to_owned();
            }
            _ => return "a model, against the clauses".to_owned(),
        };
        format!("{description}, against the clauses and the puzzle's rules")
    }
}
