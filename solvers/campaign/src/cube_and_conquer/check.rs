//! Re-verifies a cube-and-conquer directory. The journal is only an index of cubes and proofs.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Mutex;

use toughnut_certify::{CachedInstance, Runner};
use toughnut_common::format_count;

use super::journal::{CubeJournal, CubeState};
use super::plan::{CUBES_FILE, ConquerPlan, PLAN_FILE, get_proof_path, is_conquer_directory};
use super::result::{ConquerResult, CubeProgress};
use crate::Error;
use crate::pool::{self, lock_mutex};

/// Verifies the stored model, or else each cube's stored proof and the cover, with `jobs` threads.
/// `progress` receives the started and total proof counts. Does not modify `directory`.
///
/// # Errors
///
/// If `directory` has no `conquest.json`, or its settings, cubes or journal are malformed.
pub fn check_cube_proofs(
    runner: &Runner,
    instance: &CachedInstance,
    directory: &Path,
    jobs: usize,
    mut progress: impl FnMut(usize, usize) + Send,
) -> Result<ConquerResult, Error> {
    if !is_conquer_directory(directory) {
        return Err(Error::Setting(format!(
            "{} has no {PLAN_FILE}; expected a proof file, or an output directory of `toughnut conquer`",
            directory.display()
        )));
    }
    let plan = ConquerPlan::read(directory)?;
    if !directory.join(CUBES_FILE).exists() {
        let detail = format!("the cube-and-conquer run is unfinished, with no {CUBES_FILE}");
        return Ok(ConquerResult::unknown(CubeProgress::default(), detail));
    }
    let journal = CubeJournal::read(directory, &plan)?;
    let build_unknown_result = |detail| {
        Ok(ConquerResult::unknown(
            CubeProgress::from_journal(&journal),
            detail,
        ))
    };
    if let Some(mismatch) = plan.find_mismatch(instance, directory) {
        return build_unknown_result(mismatch);
    } else if journal.has_model() {
        return ConquerResult::verify(runner, instance, directory, journal);
    } else if journal.open_count > 0 {
        let open_cubes = format_count(journal.open_count, "open cube");
        return build_unknown_result(format!(
            "the cube-and-conquer run is unfinished, with {open_cubes}"
        ));
    }

    let mut started_count = 0;
    let mut refuted_cubes = journal.states().filter_map(|(cube, state)| match state {
        CubeState::Refuted(format) => Some((cube, format)),
        _ => None,
    });
    let next_cube = || {
        Ok(refuted_cubes.next().inspect(|_| {
            started_count += 1;
            progress(started_count, journal.leaf_count);
        }))
    };
    let errors = Mutex::new(Vec::new());
    let check_cube = |(cube, format): (usize, Option<toughnut_formats::Format>)| {
        let result = match format.map(|format| get_proof_path(directory, cube, format.extension()))
        {
            Some(proof) => (instance
                .create_subproblem(journal.literals(cube))
                .check_stored_proof(&proof))
            .map_err(|error| format!("{error}; `conquer` solves this cube again")),
            None => {
                Err("its proof was not kept; run `conquer` again with --keep-proofs".to_owned())
            }
        };
        Ok(match result {
            Ok(()) => ControlFlow::Continue(()),
            Err(error) => {
                lock_mutex(&errors).push((cube, error));
                ControlFlow::Break(())
            }
        })
    };
    pool::run_workers(jobs.max(1), next_cube, |_| check_cube)?;
    drop(refuted_cubes);
    if let Some((cube, error)) = lock_mutex(&errors).iter().min() {
        return build_unknown_result(format!("cube {cube}: {error}"));
    }
    ConquerResult::verify(runner, instance, directory, journal)
}
