//! Saves each run's output, and the artifacts needed to debug a failed run.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

use toughnut_backends::SolverRun;
use toughnut_cnf::{Formula, OutputFile};
use toughnut_records::{Record, Status};

use crate::Error;

const ARTIFACTS_DIRECTORY: &str = "kept";
const OUTPUT_DIRECTORY: &str = "output";

/// Saves the solver's output. For a wrong run it also saves all files, and for a crashed or
/// unverified run all except the formula and the proof.
pub(crate) fn save_artifacts(
    record: &mut Record,
    run: &SolverRun,
    formula: &Formula,
    results_directory: &Path,
) -> Result<(), Error> {
    save_output(record, run, results_directory)?;
    let mut files = match record.status {
        _ if record.unchecked => return Ok(()),
        Status::Wrong | Status::Crash | Status::Unverified => run.list_artifacts(),
        _ => return Ok(()),
    };
    if record.status == Status::Wrong {
        save_formula(record, formula, results_directory)?;
    } else {
        files.retain(|file| Some(file.as_path()) != run.proof());
    }
    for file in files {
        let target =
            ensure_directory(record, results_directory)?.join(file.file_name().unwrap_or_default());
        // The scratch directory may be on another file system.
        if file.is_symlink() || fs::rename(&file, &target).is_err() {
            OutputFile::write_with(target, |output| {
                io::copy(&mut File::open(&file)?, output).map(drop)
            })?;
        }
    }
    Ok(())
}

/// Writes the output to a compressed log. The file name has a random suffix, since two instances
/// may have the same slug and a run may be repeated.
fn save_output(
    record: &mut Record,
    run: &SolverRun,
    results_directory: &Path,
) -> Result<(), Error> {
    let relative_path = format!("{OUTPUT_DIRECTORY}/{:.48}", to_slug(&record.solver));
    let directory = results_directory.join(&relative_path);
    fs::create_dir_all(&directory).map_err(Error::from_write(&directory))?;
    let random_suffix = RandomState::new().hash_one(()) >> 16;
    let name = format!(
        "{:.96}_{random_suffix:012x}.log.gz",
        to_slug(&record.instance)
    );
    OutputFile::write_with(directory.join(&name), |file| {
        file.write_all(run.output.as_bytes())
    })?;
    record.output = Some(format!("{relative_path}/{name}"));
    Ok(())
}

/// Returns `_` if `name` has no alphanumeric character.
fn to_slug(name: &str) -> String {
    Some(slug::slugify(name))
        .filter(|slug| !slug.is_empty())
        .unwrap_or_else(|| "_".to_owned())
}

pub(crate) fn save_formula(
    record: &mut Record,
    formula: &Formula,
    results_directory: &Path,
) -> Result<(), Error> {
    let path = ensure_directory(record, results_directory)?.join("formula.cnf");
    Ok(OutputFile::write_with(path, |output| {
        formula.write(output)
    })?)
}

/// Returns the record's artifact directory, creating it on first use.
fn ensure_directory(record: &mut Record, results_directory: &Path) -> Result<PathBuf, Error> {
    let parent = results_directory.join(ARTIFACTS_DIRECTORY);
    // Uses only the last component of the stored path, to prevent path traversal.
    let stored_path = record
        .kept
        .as_ref()
        .and_then(|path| Some(parent.join(Path::new(path).file_name()?)));
    if let Some(stored_path) = stored_path.filter(|stored_path| stored_path.is_dir()) {
        return Ok(stored_path);
    }
    let prefix = format!(
        "{:.48}_{:.48}_",
        to_slug(&record.solver),
        to_slug(&record.instance)
    );
    let create_directory = || {
        fs::create_dir_all(&parent)?;
        Ok(tempfile::Builder::new()
            .prefix(&prefix)
            .rand_bytes(4)
            .tempdir_in(&parent)?
            .keep())
    };
    let directory: PathBuf = create_directory().map_err(Error::from_write(&parent))?;
    record.kept = Some(format!(
        "{ARTIFACTS_DIRECTORY}/{}",
        directory.file_name().unwrap_or_default().display()
    ));
    Ok(directory)
}
