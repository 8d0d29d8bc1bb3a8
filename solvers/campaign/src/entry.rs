//! One instance of a campaign, in a form that another machine can load.

use std::fs;
use std::path::{self, Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};
use toughnut_cnf::{Input, Strictness};
use toughnut_constraints::{ConstraintSet, ProblemFormat};
use toughnut_families::Encoding;
use toughnut_files::{Instance, Source};
use toughnut_puzzles::Spec;

use crate::Error;

/// An instance's source, and its name in the result records.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct InstanceEntry {
    pub name: String,
    /// The spec if it differs from `name`, as for a generated file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    spec: Option<String>,
    /// The board, if the spec reads it from a file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    drawing: Option<String>,
    /// The DIMACS file, if the source is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    file: Option<InstanceFile>,
    /// The file that a `constraints:` spec reads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    constraints: Option<InstanceFile>,
    /// Whether the file's header may be missing or wrong.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    relaxed: bool,
    /// Set by `compute_identity`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gbd_hash: Option<String>,
    /// The warnings from loading the instance.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// An instance's file as `campaign.json` stores it. Unlike a `FileFingerprint`, these fields are the
/// same on every node, and after a restore from a backup.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct InstanceFile {
    path: PathBuf,
    bytes: u64,
    modified: Option<SystemTime>,
}

impl InstanceFile {
    /// Requires a regular file, which can be reread, and a UTF-8 path, which JSON can store.
    fn new(path: &Path) -> Result<Self, Error> {
        let file = Self::read_metadata(path)?;
        if !path.is_file() || file.path.to_str().is_none() {
            return Err(Error::Setting(format!(
                "{}: a campaign needs a regular file with a UTF-8 path",
                path.display()
            )));
        }
        Ok(file)
    }

    fn read_metadata(path: &Path) -> Result<Self, Error> {
        let metadata = fs::metadata(path).map_err(Error::from_read(path))?;
        Ok(Self {
            path: path::absolute(path).map_err(Error::from_read(path))?,
            bytes: metadata.len(),
            modified: metadata.modified().ok(),
        })
    }
}

impl InstanceEntry {
    /// `file` overrides the path in a `constraints:` spec.
    pub fn from_spec(spec: &Spec, file: Option<&Path>) -> Result<Self, Error> {
        let file = file.or(spec.file()).filter(|_| !spec.has_puzzle());
        Ok(Self {
            name: spec.to_string(),
            drawing: spec.drawing(),
            constraints: file.map(InstanceFile::new).transpose()?,
            ..Self::default()
        })
    }

    pub fn from_file(name: &Path, path: &Path, relaxed: bool) -> Result<Self, Error> {
        Ok(Self {
            name: name.display().to_string(),
            file: Some(InstanceFile::new(path)?),
            relaxed,
            ..Self::default()
        })
    }

    pub fn constraints_file(&self) -> Option<&Path> {
        self.constraints.as_ref().map(|file| file.path.as_path())
    }

    /// Whether the constraints file has been modified since the campaign was planned.
    pub fn is_stale(&self) -> bool {
        (self.constraints.as_ref()).is_some_and(|stored_file| {
            InstanceFile::read_metadata(&stored_file.path)
                .is_ok_and(|current_file| current_file != *stored_file)
        })
    }

    pub fn is_file(&self) -> bool {
        self.file.is_some()
    }

    /// Returns the spec. For a generated file, it is known only after `compute_identity`.
    pub fn spec(&self) -> Option<&str> {
        let name = (!self.is_file()).then_some(self.name.as_str());
        self.spec.as_deref().or(name)
    }

    /// Whether the spec selects the user-defined `encoder`.
    pub fn uses_encoder(&self, encoder: &str) -> bool {
        let spec = self.spec().filter(|_| !self.is_file()).unwrap_or_default();
        let mut keys = spec.split(',').filter_map(|token| token.split_once('='));
        keys.any(|(key, value)| ["amo", "card", "pb"].contains(&key) && value == encoder)
    }

    pub fn rename(&mut self, name: &str) {
        self.spec = self.spec().map(str::to_owned);
        self.name = name.to_owned();
    }

    /// Whether both entries have the same spec, or the same path, size and modification time.
    pub fn has_same_source(&self, other: &Self) -> bool {
        let is_same_spec = self.is_file() || self.spec() == other.spec();
        is_same_spec
            && (&self.file, &self.constraints, &self.drawing, self.relaxed)
                == (
                    &other.file,
                    &other.constraints,
                    &other.drawing,
                    other.relaxed,
                )
    }

    /// The file's path, or else the spec.
    pub fn source(&self) -> &Path {
        let file = self.file.as_ref().map(|file| file.path.as_path());
        file.unwrap_or(Path::new(self.spec().unwrap_or_default()))
    }

    /// Loads the instance to set `gbd_hash`, `spec` and `warnings`.
    pub fn compute_identity(mut self) -> Result<Self, Error> {
        let (instance, _) = self.load()?;
        if self.is_file() {
            self.spec = instance
                .encoding
                .map(|encoding| encoding.spec().to_string());
        }
        (self.gbd_hash, self.warnings) = (Some(instance.formula.gbd_hash()), instance.warnings);
        Ok(self)
    }

    /// Copies the results of `compute_identity` from `other`, which must have the same source.
    pub fn with_identity(self, other: &Self) -> Self {
        Self {
            name: self.name,
            ..other.clone()
        }
    }

    /// Returns the instance and its encoding time, which is `None` for a DIMACS file.
    pub fn load(&self) -> Result<(Instance, Option<Duration>), Error> {
        let strictness = match self.relaxed {
            true => Strictness::Relaxed,
            false => Strictness::Strict,
        };
        let (mut instance, time) = match &self.file {
            Some(file) => (
                Source::File(file.path.clone())
                    .load(strictness)
                    .map_err(Error::from_instance)?,
                None,
            ),
            None => {
                let constraints = self.constraints_file().map(read_constraints).transpose()?;
                let (spec, drawing) = (self.spec().unwrap_or_default(), self.drawing.as_deref());
                let spec = Spec::with_drawing(spec, drawing.unwrap_or_default())
                    .map_err(Error::from_instance)?;
                let start = Instant::now();
                let encoding = match constraints {
                    Some(constraints) => Encoding::from_constraints(&spec, constraints),
                    None => Encoding::new(&spec),
                };
                (
                    encoding.map_err(Error::from_instance)?.into(),
                    Some(start.elapsed()),
                )
            }
        };
        instance.name.clone_from(&self.name);
        Ok((instance, time))
    }
}

pub(crate) fn read_constraints(path: &Path) -> Result<ConstraintSet, Error> {
    let input = Input::open(path).map_err(Error::from_instance)?;
    ConstraintSet::read(input, ProblemFormat::from_path(path)).map_err(Error::from_instance)
}
