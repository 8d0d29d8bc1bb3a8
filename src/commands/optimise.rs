//! `toughnut optimise`: finds an optimum and proves it.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{anyhow, bail};
use serde_json::{Number, json};
use toughnut::pictures::Picture;
use toughnut_cnf::{OutputFile, reject_formula_overwrite, reject_overwrite};
use toughnut_common::parse_time;
use toughnut_constraints::{ConstraintSet, Weight};
use toughnut_families::Encoding;
use toughnut_files::{FileFormat, Source, write_problem};
use toughnut_formats::Format;
use toughnut_optimise::{OptimiseOptions, Optimum, optimise, select_objective};

use super::{CommandResult, solver_args, spinner};

const EXAMPLES: &str = "Examples:
  toughnut optimise coins:40
  toughnut optimise coins:12 --proof fewest.pbp --opb fewest.opb
  toughnut optimise auction.wcnf --timeout 60 --proof auction.pbp --opb auction.opb";

/// Find the optimum of an OPB or WCNF file or of a puzzle, and prove it
///
/// Exits with 0 if the optimum or infeasibility is proved, and with 1 if only bounds are.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, alias = "optimize")]
pub struct Args {
    /// A spec of coins or of a tiling, or an OPB or WCNF file
    instance: OsString,
    /// Maximise the objective
    #[arg(long, alias = "maximize")]
    maximise: bool,
    /// Write a VeriPB proof of the bounds
    #[arg(long, value_name = "FILE.pbp")]
    proof: Option<PathBuf>,
    /// Write the problem as OPB; the proof is then about this file, and not the input file
    #[arg(long, value_name = "FILE.opb")]
    opb: Option<PathBuf>,
    /// Stop after this wall-clock time, with the bounds and the best solution so far
    #[arg(short, long, value_name = "TIME", value_parser = parse_time)]
    timeout: Option<Duration>,
    /// Print one JSON object
    ///
    /// cost and model are the best solution that was found, if any. No solution is better than
    /// bound. optimal says whether the two meet, infeasible whether there is no solution, and
    /// verified whether all that was checked, which is false if the search never began.
    #[arg(long)]
    json: bool,
}

pub fn run_command(args: Args) -> CommandResult {
    let (start_time, runner) = (Instant::now(), solver_args::create_runner()?);
    let source = Source::parse(&args.instance)?;
    let spec = source.clone().into_spec()?;
    let mut used_paths = Vec::from_iter(source.file());
    for path in args.proof.iter().chain(&args.opb) {
        reject_overwrite(path, &used_paths)?;
        used_paths.push(path);
    }
    args.proof
        .as_ref()
        .map(reject_formula_overwrite)
        .transpose()?;
    if args
        .proof
        .as_ref()
        .is_some_and(|path| Format::from_path(path) != Some(Format::VeriPb))
    {
        bail!("only VeriPB can prove bounds, so the name after --proof must end in .pbp");
    }
    let Some(encoding) = runner.run_interruptible(move || Encoding::with_objective(&spec)) else {
        return print_result(&args, &source, None, &Optimum::default(), start_time);
    };
    let encoding = encoding?;
    let objective =
        select_objective(&encoding, args.maximise).map_err(|error| anyhow!("{source}: {error}"))?;
    let mut proof = args.proof.as_ref().map(OutputFile::create).transpose()?;
    let mut opb = args.opb.as_ref().map(OutputFile::create).transpose()?;
    if let Some(file) = &mut opb {
        let mut problem = ConstraintSet::from_problem(encoding.problem());
        problem.objective = Some(objective.clone());
        write_problem(&problem, Default::default(), FileFormat::Opb, file)?;
    }

    let message = Mutex::new(format!("encoding {source}"));
    let should_stop = || {
        runner.is_stopped()
            || args
                .timeout
                .is_some_and(|timeout| start_time.elapsed() > timeout)
    };
    let on_progress = |bound: Weight, cost| {
        let text = format_bounds(bound, cost, objective.is_negated);
        message
            .lock()
            .iter_mut()
            .for_each(|message| message.clone_from(&text));
    };
    let mut options = OptimiseOptions::default();
    (options.maximise, options.stop, options.progress) =
        (args.maximise, &should_stop, &on_progress);
    options.proof_uses_input_file = opb.is_none();
    options.proof = proof.as_mut().map(|file| file as &mut dyn Write);
    let optimum = spinner::run_with_bar(
        |bar| {
            message
                .lock()
                .iter()
                .for_each(|text| bar.set_message(text.to_string()))
        },
        || optimise(&encoding, options),
    )?;
    // If nothing was proved, preserve both the existing proof and its OPB file.
    if proof.is_none() || optimum.infeasible || optimum.bound.is_some() {
        proof
            .into_iter()
            .chain(opb)
            .try_for_each(OutputFile::commit)?;
    }
    print_result(
        &args,
        &source,
        Some((&encoding, objective.is_negated)),
        &optimum,
        start_time,
    )
}

fn format_bounds(bound: Weight, cost: Option<Weight>, is_maximum: bool) -> String {
    match (cost, is_maximum) {
        (Some(cost), _) => format!(
            "the optimum is from {} to {}",
            bound.min(cost),
            bound.max(cost)
        ),
        (None, false) => format!("no solution found; the cost is at least {bound}"),
        (None, true) => format!("no solution found; the cost is at most {bound}"),
    }
}

fn print_result(
    args: &Args,
    source: &Source,
    problem: Option<(&Encoding, bool)>,
    optimum: &Optimum,
    start_time: Instant,
) -> CommandResult {
    let (mut out, seconds) = (
        anstream::stdout().lock(),
        start_time.elapsed().as_secs_f64(),
    );
    let status = u8::from(!optimum.optimal && !optimum.infeasible);
    if args.json {
        let record = json!({
            "instance": source.to_string(),
            "cost": optimum.cost.and_then(Number::from_i128),
            "bound": optimum.bound.and_then(Number::from_i128),
            "optimal": optimum.optimal,
            "infeasible": optimum.infeasible,
            "verified": optimum.infeasible || optimum.bound.is_some(),
            "seconds": seconds,
            "model": problem.zip(optimum.model.as_ref()).map(|((encoding, _), model)| encoding.export_model(model).literals().to_vec()),
        });
        writeln!(out, "{record}")?;
        return Ok(status);
    }
    let is_maximum = problem.is_some_and(|problem| problem.1);
    let summary = match optimum.bound {
        _ if optimum.infeasible => "infeasible, verified".to_owned(),
        Some(bound) if optimum.optimal => format!("the optimum is {bound}, verified"),
        Some(bound) => format!(
            "stopped with verified bounds: {}",
            format_bounds(bound, optimum.cost, is_maximum)
        ),
        None => "stopped before anything was proved".to_owned(),
    };
    // For an input file, print the answer in its format's syntax, which `check --model` parses.
    let encoding = problem.map(|problem| problem.0);
    let is_file = encoding.is_some_and(|encoding| encoding.puzzle().is_none());
    let comment_prefix = if is_file { "c " } else { "" };
    writeln!(out, "{comment_prefix}{source}: {summary} ({seconds:.3} s)")?;
    match encoding.zip(optimum.model.as_ref().zip(optimum.cost)) {
        Some((encoding, (model, cost))) => {
            match encoding
                .puzzle()
                .zip(encoding.verify_values(model)?.solution)
            {
                Some((puzzle, solution)) => {
                    let picture = Picture::new(puzzle)
                        .with_solution(Some(&solution))
                        .to_ansi();
                    write!(out, "  best     {}\n\n{picture}", solution.summary())?;
                }
                None => {
                    let answer = if optimum.optimal {
                        "OPTIMUM FOUND"
                    } else {
                        "SATISFIABLE"
                    };
                    writeln!(out, "o {cost}\ns {answer}")?;
                    encoding.write_values(model, &mut out)?;
                }
            }
        }
        None if !is_file => {}
        None if optimum.infeasible => writeln!(out, "s UNSATISFIABLE")?,
        None => writeln!(out, "s UNKNOWN")?,
    }
    Ok(status)
}
