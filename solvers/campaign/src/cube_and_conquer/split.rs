//! The initial split, with a checkpoint after each layer of its tree.

use std::fs;
use std::path::Path;

use toughnut_certify::Runner;
use toughnut_cnf::{Formula, Input, OutputFile};
use toughnut_common::Random;
use toughnut_cubes::{Cube, Icnf, Splitter, write_cubes};

use super::plan::{CHECKPOINT_FILE, CUBES_FILE, ConquerPlan};
use crate::Error;

/// Continues from the checkpoint in `directory`, if any. The result is partial if `runner` stops.
pub(super) fn split_formula(
    runner: &Runner,
    plan: &mut ConquerPlan,
    formula: &Formula,
    directory: &Path,
    depth: u32,
) -> Result<Vec<Cube>, Error> {
    let (path, mut cubes) = (directory.join(CHECKPOINT_FILE), vec![Cube::new()]);
    if path.exists() {
        let read_cubes = |input| Icnf::read(input, Some(formula.num_variables()));
        cubes = Input::open(&path)
            .and_then(read_cubes)
            .map_err(Error::from_instance)?
            .cubes;
    }
    let splitter = Splitter::new(formula, || runner.is_stopped())?;
    let method = plan.split.map_or_else(|| splitter.choose_method(&[]), Ok)?;
    plan.split = Some(method);
    for layer in cubes.iter().map(Vec::len).max().unwrap_or(0) as u32..depth {
        cubes = splitter.split_layer(&[], cubes, layer, method)?;
        if runner.is_stopped() {
            break;
        }
        plan.write(directory)?;
        OutputFile::write_with(&path, |output| write_cubes(&cubes, output))?;
    }
    // Shuffling makes the solved cubes an unbiased sample of all cubes.
    Random::new(0, "order of cubes").shuffle(&mut cubes);
    Ok(cubes)
}

/// Writes the initial cubes, and removes the checkpoint, which is never read once they exist.
pub(super) fn store_initial_cubes(directory: &Path, cubes: &[Cube]) -> Result<(), Error> {
    OutputFile::write_with(directory.join(CUBES_FILE), |output| {
        write_cubes(cubes, output)
    })?;
    let _ = fs::remove_file(directory.join(CHECKPOINT_FILE));
    Ok(())
}
