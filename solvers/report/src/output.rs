//! Writes the files of a report, and removes those of the previous report that it does not replace.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use md5::{Digest, Md5};
use toughnut_cnf::{OutputFile, WriteError};

use crate::Error;

/// Maps the name of each file that a report wrote to the checksum of its content.
const INDEX_FILE: &str = ".report-files.json";

/// The content of each file, by name.
pub(crate) type Files = BTreeMap<String, Vec<u8>>;

/// `inputs` are canonical paths, which are neither overwritten nor removed.
pub(crate) fn write_files(
    directory: &Path,
    files: &Files,
    inputs: &[PathBuf],
) -> Result<(), Error> {
    let is_input = |path: &Path| path.canonicalize().is_ok_and(|path| inputs.contains(&path));
    let mut paths = files.keys().map(|name| directory.join(name));
    if let Some(path) = paths.find(|path| is_input(path)) {
        return Err(Error::Request(format!(
            "the report would overwrite its input {}; choose another directory with -o",
            path.display()
        )));
    }
    let to_write_error = |error| WriteError::new(directory, error);
    fs::create_dir_all(directory).map_err(to_write_error)?;
    let index_path = directory.join(INDEX_FILE);
    // A missing or damaged index identifies no file as generated, so none is removed.
    let old_index: BTreeMap<String, String> =
        serde_json::from_slice(&fs::read(&index_path).unwrap_or_default()).unwrap_or_default();
    // Only entries of the directory are candidates, so the index cannot name a path outside it.
    for entry in fs::read_dir(directory).map_err(to_write_error)? {
        let entry = entry.map_err(to_write_error)?;
        let (name, path) = (entry.file_name(), entry.path());
        if let Some((name, checksum)) = name.to_str().and_then(|name| old_index.get_key_value(name))
            && !files.contains_key(name)
            && entry.file_type().is_ok_and(|file_type| file_type.is_file())
            && !is_input(&path)
            && fs::read(&path).is_ok_and(|content| compute_checksum(&content) == *checksum)
            && let Err(error) = fs::remove_file(&path)
            && error.kind() != io::ErrorKind::NotFound
        {
            return Err(WriteError::new(path, error).into());
        }
    }
    // The index is written first, so that it also lists the files of an interrupted report.
    let index = files
        .iter()
        .map(|(name, content)| (name, compute_checksum(content)));
    let index = BTreeMap::from_iter(index);
    OutputFile::write_with(index_path, |output| {
        Ok(serde_json::to_writer(output, &index)?)
    })?;
    for (name, content) in files {
        OutputFile::write_with(directory.join(name), |output| output.write_all(content))?;
    }
    Ok(())
}

fn compute_checksum(content: &[u8]) -> String {
    format!("{:032x}", u128::from_be_bytes(Md5::digest(content).into()))
}
