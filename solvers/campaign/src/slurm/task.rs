//! Executes the campaign runs of one job array task.

use std::path::Path;

use toughnut_certify::Runner;
use toughnut_cnf::OutputFile;

use super::batch::{Batch, OwnedRunKey};
use crate::Error;
use crate::local::{LocalRunner, RunOutcome};
use crate::plan::{CampaignPlan, PlannedRun};

pub(crate) fn run_task(
    runner: &Runner,
    directory: &Path,
    batch: &str,
    task: usize,
) -> Result<(), Error> {
    let missing_task_error = || {
        Error::Setting(format!(
            "{} has no task {task} of {batch}",
            directory.display()
        ))
    };
    let plan = CampaignPlan::read(directory)?.ok_or_else(missing_task_error)?;
    for encoder in &plan.encoders {
        if !encoder.register_program(runner.program())? {
            return Err(Error::Changed {
                directory: directory.to_owned(),
                change: format!("{} has changed", encoder.format_label()),
            });
        }
    }
    let batch = Batch::new(directory, batch);
    let runs = batch.read_task(task)?;
    let resolve_run = |(instance, solver, seed, repeat): &OwnedRunKey| {
        let entry = plan
            .instances
            .iter()
            .find(|entry| entry.name == *instance)?;
        let solver = plan
            .solvers
            .iter()
            .find(|candidate| candidate.name() == solver)?;
        Some(PlannedRun {
            entry,
            solver,
            seed: *seed,
            repeat: *repeat,
        })
    };
    let planned_runs: Vec<_> = runs.iter().filter_map(resolve_run).collect();
    // Using the node's local disk excludes network I/O from the timings.
    let local_runner = LocalRunner {
        runner,
        plan: &plan,
        results_directory: directory,
        scratch_dir: &std::env::temp_dir(),
    };
    let mut result = Ok(());
    local_runner.execute_runs(&planned_runs, 1, |outcome| {
        match outcome {
            RunOutcome::Completed(run_index, record) => {
                OutputFile::write_with(batch.record_path(task, run_index), |output| {
                    output.write_all(&record.to_line())
                })?
            }
            RunOutcome::Skipped(error) => result = Err(error),
        }
        Ok(())
    })?;
    result
}
