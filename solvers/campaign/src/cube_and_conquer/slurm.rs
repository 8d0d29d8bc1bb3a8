//! Solves cubes through Slurm in rounds. Each round submits the previous round's subcubes.

use std::path::Path;
use std::{env, fs};

use toughnut_certify::{CachedInstance, Runner};
use toughnut_cnf::{Formula, Input, OutputFile};
use toughnut_cubes::Cube;
use toughnut_files::Instance;
use toughnut_records::{SLURM_DIRECTORY, list_files_with_extension};

use super::attempt::CubeSolver;
use super::journal::{CubeOutcome, CubeState, JournalLine};
use super::plan::{ConquerPlan, FORMULA_FILE};
use super::session::ConquerSession;
use crate::Error;
use crate::slurm::{Batch, JobArrays, QueueState};

/// A round takes the deepest cubes first, so this limit prevents exponential growth of the open
/// cubes when the solver always times out.
const MAX_TASKS_PER_ROUND: usize = 1000;

/// A cube's id and its literals.
type CubeRun = (usize, Cube);

/// Appends the tasks' result lines to the journal, and returns the queue state. The queue is
/// queried first, so a task that exits concurrently appears in the queue or in the result files.
pub(super) fn collect_results(
    session: &mut ConquerSession<'_>,
) -> Result<QueueState<CubeRun>, Error> {
    let queue = Batch::query_queue::<CubeRun>(session.directory);
    let files = list_files_with_extension(&session.directory.join(SLURM_DIRECTORY), "jsonl")?;
    for file in &files {
        let text = fs::read(file).map_err(Error::from_read(file))?;
        let line: JournalLine = serde_json::from_slice(&text)
            .map_err(|error| toughnut_records::Error::from_json(file, 1, &error))?;
        if !line.is_intact(session.journal.format) {
            return Err(Error::Setting(format!(
                "{}: the line does not match its checksum; delete the file to solve its cube again",
                file.display()
            )));
        }
        // A killed process may have appended the line without removing its file.
        if session.journal.get_state(&line) == Ok(CubeState::Open) {
            session.record_line(&line)?;
        }
    }
    if !files.is_empty() {
        session.appender.sync_and_remove(&files)?;
    }
    let mut queue = queue?;
    if session.should_stop() && !queue.runs.is_empty() {
        Batch::cancel_all(session.directory, None)?;
        queue.runs.clear();
    }
    Ok(queue)
}

/// `is_queued` is true if an earlier invocation's round is still running. Returns the reason why
/// cubes remain open, unless they all failed.
pub(super) fn solve_cubes(
    arrays: &JobArrays<'_>,
    formula: &Formula,
    session: &mut ConquerSession<'_>,
    mut is_queued: bool,
) -> Result<Option<String>, Error> {
    let path = session.directory.join(FORMULA_FILE);
    if !path.exists() {
        OutputFile::write_with(path, |output| formula.write(output))?;
    }
    let max_tasks = MAX_TASKS_PER_ROUND.max(arrays.jobs.unwrap_or(0) as usize);
    let list_untried = |session: &ConquerSession<'_>| {
        let mut cubes = session.journal.open_cubes();
        cubes.retain(|cube| !session.failures.contains_key(cube) && !session.should_stop());
        cubes
    };
    loop {
        let mut round = list_untried(session);
        if round.is_empty() {
            return Ok(None);
        }
        round.truncate(match std::mem::take(&mut is_queued) {
            true => 0,
            false => max_tasks.saturating_mul(arrays.slurm.runs_per_task.max(1)),
        });
        let to_run = |&cube: &usize| (cube, session.journal.literals(cube));
        arrays.submit(&Vec::from_iter(round.iter().map(to_run)))?;
        arrays.wait_for_tasks(session, collect_results, ConquerSession::report_progress)?;

        let remaining_cubes = list_untried(session);
        if remaining_cubes.is_empty() {
            return Ok(None);
        } else if !arrays.slurm.wait {
            let reason = "cubes are queued in Slurm; rerun the command to collect them and resume";
            return Ok(Some(reason.to_owned()));
        }
        // Pre-empted tasks are resubmitted, unless the entire round produced no result.
        round.sort_unstable();
        let unfinished_cubes = remaining_cubes
            .iter()
            .filter(|cube| round.binary_search(cube).is_ok());
        if arrays.runner.is_stopped()
            || !round.is_empty() && unfinished_cubes.count() == round.len()
        {
            let reason = arrays.describe_unfinished()?;
            return Ok(Some(format!("cubes are open: {reason}")));
        }
    }
}

pub(crate) fn run_task(
    runner: &Runner,
    directory: &Path,
    batch: &str,
    task: usize,
) -> Result<(), Error> {
    let (plan, batch) = (ConquerPlan::read(directory)?, Batch::new(directory, batch));
    let formula = Input::open(directory.join(FORMULA_FILE)).and_then(Formula::read);
    let formula = formula.map_err(Error::from_instance)?;
    let instance = CachedInstance::new(Instance::from_formula(&plan.instance, formula));
    if let Some(mismatch) = plan.find_mismatch(&instance, directory) {
        return Err(Error::Setting(format!("{mismatch}; remove {FORMULA_FILE}")));
    }
    // Temporary proofs are written to the node's local disk.
    let runner = runner.clone().with_scratch_in(env::temp_dir());
    let solver = CubeSolver::new(runner, &plan, &instance, directory);
    for (run_index, (cube, literals)) in batch.read_task::<CubeRun>(task)?.into_iter().enumerate() {
        let Some(line) = solver.solve_cube(cube, literals, None)? else {
            break;
        };
        let write_line = |output: &mut dyn std::io::Write| output.write_all(&line.to_bytes());
        OutputFile::write_with(batch.record_path(task, run_index), write_line)?;
        if matches!(line.outcome, CubeOutcome::Satisfied) {
            // The submitting process may have exited, so this task cancels the remaining tasks.
            return Batch::cancel_all(directory, Some(&batch.name));
        }
    }
    Ok(())
}
