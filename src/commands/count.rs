//! `count`: the exact number of a puzzle's solutions, a list of them, and a proof that it is complete.

use std::io::Write;
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use anyhow::{anyhow, ensure};
use serde_json::json;
use toughnut::backends::Limits;
use toughnut::certify::{Runner, Solver};
use toughnut::cnf::WriteError;
use toughnut::pictures::Picture;
use toughnut::puzzles::{Count, CountError, Puzzle, Solution, Spec};
use toughnut_certify::CompletenessError::{Missing, Unproved};
use toughnut_common::{format_count, parse_time};

use super::{CommandResult, print_stdout, solver_args, specs, spinner};
use crate::resources::EXIT_ERROR;

/// The maximum number of solutions for `--certify`.
const MAX_CERTIFIED_SOLUTIONS: usize = 100_000;
const GRACE_PERIOD: Duration = Duration::from_millis(400);

/// Count a puzzle's solutions exactly, with no SAT solver
///
/// Encoding keys, including symmetry=, do not affect the count. If counting exceeds the limits, no
/// number is printed and the exit status is 2.
#[derive(clap::Args)]
#[command(after_help = specs::format_help("  toughnut count domino:100x100 coins:8x13 tile:6x6,piece=L3
  toughnut count tour:file=numbrix.txt --list
  toughnut count domino:4x4 --certify proofs"))]
pub struct Args {
    /// What to count
    #[arg(value_name = "SPEC", required = true)]
    specs: Vec<String>,
    /// Also show the first N solutions, or the first 100
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "100")]
    list: Option<usize>,
    /// Prove the count, and write the certificate files to this directory
    ///
    /// They are the list of all solutions (.txt), the formula that excludes each of them (.cnf),
    /// and its checked and trimmed refutation (.drat, or .dpr or .dsr if it needs those rules).
    /// The exit status is 1 if there is no such proof.
    #[arg(long, value_name = "DIR")]
    certify: Option<PathBuf>,
    /// The solver for --certify, named as for `toughnut certify`
    #[arg(short, long, default_value = "auto", requires = "certify")]
    solver: Solver,
    /// The timeout for each refutation
    #[arg(short, long, value_name = "TIME", default_value = "300", value_parser = parse_time, requires = "certify")]
    timeout: Duration,
    /// Print each listed board however large it is
    #[arg(long, requires = "list")]
    full: bool,
    /// Print one JSON object for each instance
    ///
    /// Its fields are instance, solutions as a decimal string, method, list, certified, files, and
    /// the detail of any failure. A field is null if not requested or over the limits.
    #[arg(long)]
    json: bool,
}

/// The results for one instance. A field is `None` if it was not requested or failed.
#[derive(Default)]
struct CountReport {
    count: Option<Count>,
    list: Option<Vec<Solution>>,
    files: Option<[PathBuf; 3]>,
    /// Each failure, with the exit status that it causes.
    failures: Vec<(String, u8)>,
}

pub fn run_command(args: Args) -> CommandResult {
    let specs = specs::expand_puzzles(&args.specs)?;
    let runner = args
        .certify
        .as_ref()
        .map(|_| solver_args::create_runner())
        .transpose()?;
    runner.iter().cloned().for_each(spawn_stop_watchdog);
    if let Some(directory) = &args.certify {
        // Create the directory first, so that an unwritable path fails before counting.
        std::fs::create_dir_all(directory).map_err(|error| WriteError::new(directory, error))?;
    }
    let mut status = 0;
    for spec in &specs {
        let (puzzle, report) = spinner::run_with_label(&format!("counting {spec}"), || {
            let puzzle = spec.puzzle();
            let report = args.count_solutions(spec, &puzzle, runner.as_ref());
            (puzzle, report)
        });
        let report = report.map_err(|error| anyhow!("`{spec}`: {error}"))?;
        print_stdout(&match args.json {
            true => format!("{}\n", args.format_json(spec, &puzzle, &report)),
            false => args.format_text(spec, &puzzle, &report),
        })?;
        for (failure, failure_status) in &report.failures {
            let _ = writeln!(std::io::stderr(), "toughnut: `{spec}`: {failure}");
            status = status.max(*failure_status);
        }
    }
    Ok(status)
}

/// Exits the process `GRACE_PERIOD` after a stop signal, because encoding and file output cannot be
/// interrupted. The supervisor then removes the temporary directory.
fn spawn_stop_watchdog(runner: Runner) {
    thread::spawn(move || {
        while !runner.is_stopped() {
            thread::sleep(GRACE_PERIOD / 10);
        }
        thread::sleep(GRACE_PERIOD);
        let _ = writeln!(std::io::stderr(), "toughnut: {}", CountError::Stopped);
        signal_hook::low_level::exit(EXIT_ERROR.into())
    });
}

impl CountReport {
    /// Records an exceeded limit as a failure of this instance only. Propagates any other error.
    fn record_limit<T>(
        &mut self,
        description: &str,
        result: Result<T, CountError>,
    ) -> Result<Option<T>, CountError> {
        if let Err(error @ CountError::LimitExceeded(_)) = &result {
            self.failures
                .push((format!("{description} is {error}"), EXIT_ERROR));
            return Ok(None);
        }
        result.map(Some)
    }

    /// The solution count, if it is known and fits in `usize`.
    fn solution_count(&self) -> Option<usize> {
        usize::try_from(&self.count.as_ref()?.solutions).ok()
    }
}

impl Args {
    fn count_solutions(
        &self,
        spec: &Spec,
        puzzle: &Puzzle,
        runner: Option<&Runner>,
    ) -> anyhow::Result<CountReport> {
        let should_stop = || runner.is_some_and(Runner::is_stopped);
        let mut report = CountReport::default();
        report.count = report.record_limit("the count", puzzle.count(should_stop))?;
        if let Some(max_count) = self.list {
            let max_count = max_count.min(report.solution_count().unwrap_or(max_count));
            report.list = report.record_limit("the list", puzzle.list(max_count, should_stop))?;
        }
        let (Some(runner), Some(directory), Some(_)) = (runner, &self.certify, &report.count)
        else {
            return Ok(report);
        };
        let solutions = match report.solution_count() {
            Some(solution_count @ ..=MAX_CERTIFIED_SOLUTIONS) => {
                puzzle.list(solution_count, should_stop)
            }
            _ => Err(CountError::LimitExceeded(format!(
                "it lists every solution, and takes at most {MAX_CERTIFIED_SOLUTIONS}"
            ))),
        };
        let Some(solutions) = report.record_limit("a certificate", solutions)? else {
            return Ok(report);
        };
        ensure!(
            Some(solutions.len()) == report.solution_count(),
            "the list is shorter than the count, which is a bug in toughnut"
        );
        let limits = Limits::new(Some(self.timeout), None);
        match runner.prove_complete(spec, &solutions, &self.solver, limits) {
            Ok(certificate) => {
                let render_solution = |s: &Solution| {
                    Picture::new(puzzle)
                        .with_solution(s)
                        .unabridged(true)
                        .to_text()
                };
                report.files = Some(certificate.write(directory, render_solution)?);
            }
            Err(_) if should_stop() => return Err(CountError::Stopped.into()),
            Err(error) => {
                let status = if matches!(error, Missing(_) | Unproved(_)) {
                    1
                } else {
                    EXIT_ERROR
                };
                let failure = format!("the count is NOT CERTIFIED: {error}");
                report.failures.push((failure, status));
            }
        }
        Ok(report)
    }

    fn build_picture<'a>(&self, puzzle: &'a Puzzle, solution: &'a Solution) -> Picture<'a> {
        Picture::new(puzzle)
            .with_solution(solution)
            .unabridged(self.full)
    }

    fn format_text(&self, spec: &Spec, puzzle: &Puzzle, report: &CountReport) -> String {
        let mut text = match &report.count {
            Some(count) => format!("{spec}: {}\n", format_count(&count.solutions, "solution")),
            None => format!("{spec}: counting exceeded its limits\n"),
        };
        if let Some([list, formula, proof]) = &report.files {
            let [list, formula, proof] = [list, formula, proof].map(|path| path.display());
            text += &format!(
                "  certified: each solution is valid, and a checked refutation shows that there is no other\n  list     {list}\n  formula  {formula}\n  proof    {proof}\n"
            );
        }
        let Some(list) = report.list.as_ref().filter(|list| !list.is_empty()) else {
            return text;
        };
        for (number, solution) in (1..).zip(list) {
            text += &format!(
                "\nSolution {number}:\n{}",
                self.build_picture(puzzle, solution).to_ansi()
            );
        }
        if report.count.is_some() && report.solution_count() != Some(list.len()) {
            text += "\nThere are more; --list=N shows the first N.\n";
        }
        text + "\n"
    }

    fn format_json(&self, spec: &Spec, puzzle: &Puzzle, report: &CountReport) -> serde_json::Value {
        let CountReport {
            count,
            list,
            files,
            failures,
        } = report;
        let render_board = |solution| {
            let picture = self.build_picture(puzzle, solution);
            (!picture.is_summarised()).then(|| picture.to_text())
        };
        let failures: Vec<_> = failures.iter().map(|(failure, _)| &failure[..]).collect();
        json!({
            "instance": spec.to_string(),
            "solutions": count.as_ref().map(|count| count.solutions.to_string()),
            "method": count.as_ref().map(|count| count.method),
            "list": list.as_ref().map(|list| Vec::from_iter(list.iter().map(render_board))),
            "certified": files.is_some(),
            "files": files.as_ref().map(|files| files.each_ref().map(|path| path.to_string_lossy())),
            "detail": (!failures.is_empty()).then(|| failures.join("; ")),
        })
    }
}
