//! `worker solve`: a built-in solver as a program in the style of the SAT Competition.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use toughnut_backends::{Answer, ArgumentCondition, Backend, External, Task, UnknownReason};
use toughnut_cnf::{Formula, Input};
use toughnut_portfolio::{Builtin, find_solver};

use super::command::build_command;
use crate::Error;
use crate::spec_file::read_spec;

/// The request to the worker. It is a command line and not JSON, because records store it and it
/// has the same placeholders as any solver's command.
#[derive(clap::Args)]
pub struct SolveArgs {
    /// The name of a built-in solver
    solver: String,
    /// The DIMACS file
    formula: PathBuf,
    /// The proof file to write
    proof: Option<PathBuf>,
    /// An option of the solver
    #[arg(long)]
    option: Vec<String>,
    /// The solver's seed
    #[arg(long)]
    seed: Option<u32>,
    /// Prefer a proof with hints
    #[arg(long)]
    hints: bool,
    /// Allow SR steps
    #[arg(long)]
    sr: bool,
}

pub(crate) fn build_solver_command(toughnut: &Path, name: &str, options: &[String]) -> External {
    let uses_structure = find_solver(name).is_some_and(|entry| entry.uses_structure);
    let substitution = uses_structure.then_some((ArgumentCondition::SubstitutionAllowed, "--sr"));
    build_command(toughnut, name, "solve")
        .with_arguments([name])
        .with_arguments(options.iter().map(|text| format_option(text)))
        .with_placeholders(substitution.as_slice())
        .with_placeholders(&[
            (ArgumentCondition::Seeded, "--seed={seed}"),
            (ArgumentCondition::HintsPreferred, "--hints"),
            (ArgumentCondition::Always, "{xcnf}"),
            (ArgumentCondition::ProofRequested, "{proof}"),
        ])
}

/// The argument that passes an option to the solver.
pub(crate) fn format_option(text: &str) -> String {
    format!("--option={text}")
}

pub(super) fn run_solver(args: SolveArgs, mut output: impl Write) -> Result<u8, Error> {
    let solver = Builtin::new(&args.solver, &args.option)?;
    let formula = Input::open(&args.formula).and_then(Formula::read);
    let formula = formula.map_err(Error::from_instance)?;
    let encoding = find_solver(&args.solver)
        .filter(|entry| entry.uses_structure)
        .and_then(|_| read_spec(&args.formula));

    let mut task = Task::new(&formula);
    (task.proof, task.seed) = (args.proof.as_deref(), args.seed);
    (task.prefer_hints, task.allow_substitution) = (args.hints, args.sr);
    task.constraints = encoding.as_ref().map(|encoding| encoding as _);
    let details = OnceLock::new();
    task.details = Some(&details);
    let answer = solver.solve(&task)?;
    let details = details.into_inner().unwrap_or_default();
    if answer == Answer::Unknown(UnknownReason::Memout) {
        return Err(Error::InvalidSetting("out of memory".to_owned()));
    }
    details
        .statistics
        .write(&mut output)
        .and_then(|()| answer.write(details.answered_by.as_deref(), output))
        .map_err(Error::from_write(Path::new("standard output")))?;
    Ok(answer.exit_status())
}
