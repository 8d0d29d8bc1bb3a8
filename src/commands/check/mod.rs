//! `check`: a proof, a model or a puzzle solution.

mod answer;
pub mod args;
mod cube_directory;
mod deadline;
mod diagnosis;
pub mod drat_trim;
mod optimality;
pub mod outputs;
mod progress_bar;
mod proof;
mod request;
mod status;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{anyhow, bail};
use clap::ArgGroup;
use toughnut::cnf::Strictness;
use toughnut::encoders::{FileFormat, Source};

use super::CommandResult;
use args::{ObjectiveArgs, ProofArgs};

/// Check a proof, a model or a puzzle solution
#[derive(clap::Args)]
#[command(group = ArgGroup::new("evidence").required(true).args(["proof", "model", "solution"]))]
#[command(
    override_usage = "toughnut check [OPTIONS] <INSTANCE> <PROOF | --model FILE | --solution FILE>"
)]
#[command(
    after_help = "Exits 0 after `s VERIFIED`, `s VERIFIED BOUNDS` or `s DERIVATION`, 1 after `s NOT VERIFIED`, and 2
on bad input. `s VERIFIED BOUNDS` means an optimum, unless --allow-gap is given.

Examples:
  toughnut check formula.cnf.xz proof.drat.zst --emit proof.lrat
  cadical -q -n formula.cnf /dev/fd/3 3>&1 >/dev/null | toughnut check formula.cnf -
  toughnut check coins:8x13 --model solver.out"
)]
pub struct Args {
    /// A DIMACS, OPB, KNF or WCNF file, a spec, or - for standard input
    instance: OsString,
    /// A refutation in DRAT, DPR, DSR, LRAT, LPR, LSR, FRAT, XLRUP or VeriPB, - for standard input,
    /// or a directory that `conquer --keep-proofs` wrote
    proof: Option<PathBuf>,
    /// A solver's `v` lines, MiniSat's result file, or a planner's plan
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// A board in toughnut's text format
    #[arg(long, value_name = "FILE")]
    solution: Option<PathBuf>,
    #[command(flatten)]
    objective: ObjectiveArgs,

    /// Use the clauses of a file whose header is missing or wrong
    #[arg(long)]
    relaxed: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    proof_args: ProofArgs,
}

pub fn run_command(args: Args) -> CommandResult {
    let source = Source::parse(&args.instance)?;
    let evidence = [&args.proof, &args.model, &args.solution]
        .into_iter()
        .flatten()
        .next();
    let evidence = evidence.expect("the argument group requires one");
    if source.file() == Some(Path::new("-")) && evidence == Path::new("-") {
        bail!(
            "the instance and the proof, model or solution cannot both be read from standard input"
        );
    }
    let strictness = if args.relaxed {
        Strictness::Relaxed
    } else {
        Strictness::Strict
    };
    match (&args.model, &args.solution) {
        (Some(_), _) => {
            let timeout = args.proof_args.timeout.unwrap_or(Duration::from_secs(60));
            let options = optimality::ModelCheckOptions {
                strictness,
                objective: args.objective,
                timeout,
                json: args.json,
            };
            answer::check_model(&source, evidence, options)
        }
        (_, Some(_)) => answer::check_solution(&source, strictness, evidence, args.json),
        _ if evidence.is_dir() && args.objective.uses_objective() => {
            bail!("--partial and --maximise apply to a proof or a model, not to a directory")
        }
        _ if evidence.is_dir() => cube_directory::check_directory(
            source,
            strictness,
            evidence.clone(),
            &args.proof_args,
            args.json,
        ),
        _ => proof::check_proof(
            &source,
            strictness,
            evidence,
            args.objective,
            &args.proof_args,
            args.json,
        )
        .map_err(|error| add_argument_order_hint(error, &source, evidence)),
    }
}

/// Adds a hint if the formula and proof arguments seem swapped, since the parse error is obscure.
fn add_argument_order_hint(error: anyhow::Error, source: &Source, proof: &Path) -> anyhow::Error {
    let is_formula = |path: &Path| FileFormat::from_path(path) == Some(FileFormat::Dimacs);
    match source {
        Source::File(path) if is_formula(proof) && !is_formula(path) => anyhow!(
            "{error}; the formula comes first, so try `check {} {source}`",
            proof.display()
        ),
        _ => error,
    }
}
