//! `toughnut worker`: internal subprocesses, with no stable interface.

use std::io;
use std::path::PathBuf;

use super::{CommandResult, solver_args};

/// Internal: executes one phase of a run for another toughnut process
#[derive(clap::Args)]
#[command(after_help = "Example:\n  toughnut worker solve cadical formula.cnf proof.drat")]
pub struct Args {
    #[command(subcommand)]
    subcommand: WorkerSubcommand,
}

#[derive(clap::Subcommand)]
enum WorkerSubcommand {
    /// Executes the runs of one task of a Slurm job array
    Task {
        results: PathBuf,
        batch: String,
        index: usize,
    },
    #[command(flatten)]
    Certify(toughnut_certify::WorkerCommand),
}

pub fn run_command(args: Args) -> CommandResult {
    Ok(match args.subcommand {
        WorkerSubcommand::Task {
            results,
            batch,
            index,
        } => {
            toughnut_campaign::run_task(&solver_args::create_runner()?, &results, &batch, index)?;
            0
        }
        WorkerSubcommand::Certify(command) => command.run(io::stdout().lock())?,
    })
}
