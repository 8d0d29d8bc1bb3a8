//! The JSON file that lists a directory of generated formulas.

use std::io::{self, Write};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use toughnut_common::Satisfiability;
use toughnut_puzzles::Spec;

const FORMAT: &str = "toughnut-manifest";
/// The schema version. Incremented only if a field's meaning changes, not for new fields.
const VERSION: u32 = 1;

/// The formulas in a directory.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    format: String,
    version: u32,
    /// One entry per generated file.
    pub instances: Vec<ManifestEntry>,
}

/// One generated formula.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ManifestEntry {
    /// The file name, relative to the directory.
    pub file: String,
    /// The canonical spec.
    pub spec: String,
    /// The header's variable count. This and `clauses` are 0 in TPTP, PDDL, SDPA and Coq.
    pub variables: u32,
    /// The clause count in DIMACS, or the constraint count in other formats.
    pub clauses: u64,
    /// The number of XOR constraints (`x` lines).
    pub xors: u64,
    /// The formula's Global Benchmark Database hash. Empty for formats other than DIMACS.
    pub gbd_hash: String,
    /// The expected satisfiability, if known from a theorem or a verified run.
    pub expected: Option<Satisfiability>,
    /// The minimum of the file's objective, if it has one and a theorem gives it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub optimum: Option<usize>,
    /// In a curated family, the verified run on which the formula's selection was based.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verified: Option<VerifiedRun>,
}

/// A solver's run on a formula, whose answer was checked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct VerifiedRun {
    /// The answer, for which a model or a proof was verified.
    pub answer: Satisfiability,
    /// The solver, with its version if that is known.
    pub solver: String,
    /// The solver's CPU time, serialised as `seconds`.
    #[serde(rename = "seconds", with = "seconds")]
    pub time: Duration,
    /// The solver whose model or proof was checked, if `solver` produced neither.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verified_with: Option<String>,
    /// Whether the solver timed out, so that `time` is its limit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub timed_out: bool,
    /// The spec of the measured formula, if this entry is a shuffled copy of that formula.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measured_on: Option<String>,
}

impl VerifiedRun {
    /// Describes a run.
    pub fn new(answer: Satisfiability, solver: impl Into<String>, time: Duration) -> Self {
        let solver = solver.into();
        Self {
            answer,
            solver,
            time,
            verified_with: None,
            timed_out: false,
            measured_on: None,
        }
    }
}

mod seconds {
    use std::time::Duration;

    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(time: &Duration, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_f64((time.as_secs_f64() * 1000.0).round() / 1000.0)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Duration, D::Error> {
        Duration::try_from_secs_f64(f64::deserialize(input)?).map_err(de::Error::custom)
    }
}

/// An error in parsing a manifest.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ManifestError {
    /// The text is not JSON, or does not match the schema.
    #[error("this is not a toughnut manifest: {0}")]
    Malformed(String),
    /// The manifest's version is newer than this release supports.
    #[error("this manifest has version {0}, and this toughnut reads up to {VERSION}")]
    UnsupportedVersion(u32),
}

impl Default for Manifest {
    fn default() -> Self {
        Self {
            format: FORMAT.into(),
            version: VERSION,
            instances: Vec::new(),
        }
    }
}

impl Manifest {
    /// The manifest's file name.
    pub const FILE: &str = "manifest.json";

    /// Reads the JSON.
    ///
    /// # Errors
    /// The JSON is not a manifest, or has a later version.
    pub fn parse(json: &str) -> Result<Self, ManifestError> {
        #[derive(Deserialize)]
        struct Header {
            format: String,
            version: u32,
        }
        let to_error = |error: serde_json::Error| ManifestError::Malformed(error.to_string());
        match serde_json::from_str(json).map_err(to_error)? {
            Header { format, .. } if format != FORMAT => Err(ManifestError::Malformed(format!(
                "its format is {format:?}"
            ))),
            Header { version, .. } if version > VERSION => {
                Err(ManifestError::UnsupportedVersion(version))
            }
            _ => serde_json::from_str(json).map_err(to_error),
        }
    }

    /// Writes the JSON.
    ///
    /// # Errors
    /// Writing to `output` fails.
    pub fn write(&self, mut output: impl Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut output, self)?;
        writeln!(output)
    }
}

impl ManifestEntry {
    /// Creates an entry with only `file` and `spec` set.
    pub(crate) fn new(file: &str, spec: &Spec) -> Self {
        Self {
            file: file.into(),
            spec: spec.to_string(),
            variables: 0,
            clauses: 0,
            xors: 0,
            gbd_hash: String::new(),
            expected: None,
            optimum: None,
            verified: None,
        }
    }
}
