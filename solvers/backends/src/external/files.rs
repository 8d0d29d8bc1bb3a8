//! Temporary DIMACS files of a formula, as input for external solvers.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;
use toughnut_cnf::{FileFingerprint, Formula};

use crate::{Error, ScratchDir};

/// A formula written as plain DIMACS, once for any number of runs. Dropping it deletes the files.
#[derive(Debug)]
pub struct FormulaFiles {
    directory: TempDir,
    /// Shared with the runs, whose directories lie inside it too.
    pub(super) scratch: Arc<ScratchDir>,
    pub(super) name: String,
    has_xors: bool,
    pub(super) variable_count: u32,
    /// Includes the auxiliary variables of XOR expansion.
    pub(super) expanded_variable_count: u32,
    fingerprints: [Option<FileFingerprint>; 2],
}

impl FormulaFiles {
    /// Writes the formula to a new directory inside `scratch`.
    ///
    /// # Errors
    ///
    /// If the files cannot be written.
    pub fn write(formula: &Formula, scratch: &Arc<ScratchDir>) -> Result<Self, Error> {
        let expanded = formula.expanded()?;
        let mut files = Self {
            directory: scratch.create_subdirectory()?,
            scratch: Arc::clone(scratch),
            name: "formula".to_owned(),
            has_xors: formula.xors().len() > 0,
            variable_count: formula.num_variables(),
            expanded_variable_count: expanded.num_variables(),
            fingerprints: [None; 2],
        };
        let write_file = |formula: &Formula, path: PathBuf| {
            File::create(&path)
                .and_then(|file| formula.write(file))
                .map_err(Error::from_write(&path))
        };
        write_file(&expanded, files.cnf_path())?;
        if files.has_xors {
            write_file(formula, files.xcnf_path())?;
        }
        files.fingerprints = files.read_fingerprints();
        Ok(files)
    }

    /// Sets the value of `{instance}`, which defaults to `formula`.
    #[must_use]
    pub fn with_name(self, name: &str) -> Self {
        let name = name.to_owned();
        Self { name, ..self }
    }

    /// The directory of the files.
    pub fn directory(&self) -> &Path {
        self.directory.path()
    }

    /// Whether no program has changed or removed the files since they were written.
    pub fn is_intact(&self) -> bool {
        self.read_fingerprints() == self.fingerprints
    }

    fn read_fingerprints(&self) -> [Option<FileFingerprint>; 2] {
        [self.cnf_path(), self.xcnf_path()]
            .map(|path| fs::symlink_metadata(path).ok().map(FileFingerprint::from))
    }

    /// The path of the CNF file, with XOR rows expanded to clauses.
    pub(super) fn cnf_path(&self) -> PathBuf {
        self.directory.path().join("formula.cnf")
    }

    /// The file that has XOR rows as `x` lines.
    pub(super) fn xcnf_path(&self) -> PathBuf {
        if self.has_xors {
            self.directory.path().join("formula.xcnf")
        } else {
            self.cnf_path()
        }
    }
}
