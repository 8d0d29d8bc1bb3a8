//! The INSTANCE argument of a command: a spec, a file of constraints or clauses, or standard input.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};

use toughnut_cnf::{Formula, Input, ReadError, Strictness};
use toughnut_constraints::{ConstraintSet, Problem, ProblemFormat};
use toughnut_puzzles::{Puzzle, Spec, SpecError};

use toughnut_families::{EncodeError, Encoding};

/// Why an instance cannot be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InstanceError {
    /// The spec is invalid.
    #[error(transparent)]
    Spec(#[from] SpecError),
    /// The spec has no formula.
    #[error(transparent)]
    Encode(#[from] EncodeError),
    /// The file cannot be read.
    #[error(transparent)]
    Read(#[from] ReadError),
}

/// Where an instance comes from. `Display` gives its name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// A puzzle or a file of constraints, to encode.
    Spec(Box<Spec>),
    /// A DIMACS file, or a stream in any format: a pipe, or `-` for standard input.
    File(PathBuf),
}

impl Source {
    /// Parses `argument` as a single spec or path.
    ///
    /// # Errors
    /// `argument` is an invalid spec, or expands to several instances.
    pub fn parse(argument: impl AsRef<OsStr>) -> Result<Self, SpecError> {
        Ok(match to_spec_text(argument.as_ref()) {
            Some(text) => Self::Spec(Box::new(text.parse()?)),
            None => Self::File(argument.as_ref().into()),
        })
    }

    /// Parses `argument`, expanding a spec's ranges into several sources.
    ///
    /// # Errors
    /// `argument` is an invalid spec.
    pub fn expand(argument: impl AsRef<OsStr>) -> Result<Vec<Self>, SpecError> {
        Ok(match to_spec_text(argument.as_ref()) {
            Some(text) => Spec::expand(&text)?
                .into_iter()
                .map(Box::new)
                .map(Self::Spec)
                .collect(),
            None => vec![Self::File(argument.as_ref().into())],
        })
    }

    /// Returns the specs that result from applying `keys`. A DIMACS file is read as constraints.
    ///
    /// # Errors
    /// A key is malformed, or does not apply.
    pub fn with_keys(&self, keys: &str) -> Result<Vec<Spec>, SpecError> {
        match self {
            Self::Spec(spec) => spec.with_keys(keys),
            Self::File(path) => {
                Spec::expand(&format!("constraints:file={},{keys}", path.display()))
            }
        }
    }

    /// The spec itself, or the `constraints:` spec of a file or stream.
    ///
    /// # Errors
    /// The path cannot be written in a spec.
    pub fn into_spec(self) -> Result<Spec, SpecError> {
        match self {
            Self::Spec(spec) => Ok(*spec),
            Self::File(path) => format!("constraints:file={}", path.display()).parse(),
        }
    }

    /// The input file's path, which outputs must not overwrite.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Spec(spec) => spec.file(),
            Self::File(path) => Some(path),
        }
    }

    /// Encodes the spec, or reads the file.
    ///
    /// # Errors
    /// The formula is too large, or the file cannot be read.
    pub fn load(&self, strictness: Strictness) -> Result<Instance, InstanceError> {
        self.load_with_threads(strictness, 1)
    }

    /// Loads an OPB file as veripb does, even if it is empty or has fewer constraints than its header
    /// declares. That becomes a warning. Returns `None` for any other source.
    pub fn load_lenient_opb(&self) -> Option<Instance> {
        let is_opb =
            |path: &&Path| path.is_file() && ProblemFormat::from_path(path) == ProblemFormat::Opb;
        let input = Input::open(self.file().filter(is_opb)?).ok()?;
        let (set, error) = ConstraintSet::read_lenient(input, ProblemFormat::Opb).ok()?;
        let encoding = Encoding::from_constraints(&self.clone().into_spec().ok()?, set).ok()?;
        let mut instance = Instance::from(encoding);
        instance.warnings.push(error?.to_string());
        Some(instance)
    }

    /// Like [`load`](Self::load), and parses a large DIMACS file on `thread_count` threads.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn load_with_threads(
        &self,
        strictness: Strictness,
        thread_count: usize,
    ) -> Result<Instance, InstanceError> {
        Ok(match self {
            Self::Spec(spec) => Instance::from_spec(spec)?,
            Self::File(path) => {
                let mut input = Input::open(path)?.with_threads(thread_count);
                match ProblemFormat::detect(&mut input)? {
                    ProblemFormat::Dimacs => Instance::read(input, strictness)?,
                    format => {
                        let set = ConstraintSet::read(input, format)?;
                        Encoding::from_constraints(&self.clone().into_spec()?, set)?.into()
                    }
                }
            }
        })
    }
}

/// The path of an OPB, KNF or WCNF file represents its `constraints:` spec.
fn to_spec_text(argument: &OsStr) -> Option<String> {
    match argument.to_str()? {
        text if Spec::is_spec(text) => Some(text.to_owned()),
        path if ProblemFormat::from_path(path) != ProblemFormat::Dimacs => {
            Some(format!("constraints:file={path}"))
        }
        _ => None,
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Spec(spec) => spec.fmt(f),
            Self::File(path) => path.display().fmt(f),
        }
    }
}

/// A formula, and the constraints that it is known to encode.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Instance {
    /// The canonical spec, or the file's name.
    pub name: String,
    /// The clauses.
    pub formula: Formula,
    /// The encoding. A file has one only if its clauses match the spec in its comments.
    pub encoding: Option<Encoding>,
    /// Warnings about the file, each prefixed with the file name.
    pub warnings: Vec<String>,
}

impl From<Encoding> for Instance {
    fn from(encoding: Encoding) -> Self {
        Self {
            name: encoding.spec().to_string(),
            formula: encoding.formula(),
            encoding: Some(encoding),
            warnings: Vec::new(),
        }
    }
}

impl Instance {
    /// Loads the one instance that an argument names: a spec, a path or `-`.
    ///
    /// # Errors
    /// Those of [`Source::parse`] and [`Source::load`].
    pub fn load(
        argument: impl AsRef<OsStr>,
        strictness: Strictness,
    ) -> Result<Self, InstanceError> {
        Source::parse(argument)?.load(strictness)
    }

    /// A plain CNF formula, without known constraints.
    pub fn from_formula(name: impl Into<String>, formula: Formula) -> Self {
        Self {
            name: name.into(),
            formula,
            encoding: None,
            warnings: Vec::new(),
        }
    }

    /// Encodes a spec.
    ///
    /// # Errors
    /// The formula would be too large.
    pub fn from_spec(spec: &Spec) -> Result<Self, EncodeError> {
        Ok(Encoding::new(spec)?.into())
    }

    /// The constraints that the formula is known to encode, for a solver's task.
    pub fn constraints(&self) -> Option<&dyn Problem> {
        self.encoding
            .as_ref()
            .map(|encoding| encoding as &dyn Problem)
    }

    /// The puzzle that the formula is known to encode.
    pub fn puzzle(&self) -> Option<&Puzzle> {
        self.encoding.as_ref()?.puzzle()
    }

    /// Reads DIMACS, and verifies the spec in its comments.
    ///
    /// # Errors
    /// The input cannot be read, or is malformed.
    pub fn read(input: Input, strictness: Strictness) -> Result<Self, ReadError> {
        let name = input.name().to_owned();
        let parsed = Formula::read_with(input, strictness)?;
        let (formula, mut warnings) = (parsed.formula, parsed.warnings);
        let encoding = Encoding::from_comments(&formula).unwrap_or_else(|error| {
            warnings.push(format!("{name} {error}, so it is treated as plain CNF"));
            None
        });
        Ok(Self {
            name,
            formula,
            encoding,
            warnings,
        })
    }
}
