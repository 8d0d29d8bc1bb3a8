//! The record format of `results.jsonl`. Later releases only add fields.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use toughnut_common::Satisfiability;

use crate::Host;

/// The version of the stored files that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 2;

/// The outcome of a solver run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// The solver answered, and its model or proof was verified.
    Solved,
    /// The solver answered without a model or proof, or its proof could not be parsed or checked.
    Unverified,
    /// The solver reached the time limit.
    Timeout,
    /// The solver reached the memory limit.
    Memout,
    /// The solver crashed, or violated the output format.
    Crash,
    /// The solver terminated without an answer.
    #[default]
    Unknown,
    /// The model or proof was rejected, or the answer is known to be false.
    Wrong,
    /// The unverified answer agrees with a verified answer to the same problem. Reports
    /// derive this status; the stored record is `Unverified`.
    Confirmed,
}

impl Status {
    /// Every status, with `Solved` first.
    pub const ALL: &[Self] = &[
        Self::Solved,
        Self::Unverified,
        Self::Timeout,
        Self::Memout,
        Self::Crash,
        Self::Unknown,
        Self::Wrong,
        Self::Confirmed,
    ];

    /// Returns the status name as serialized in records.
    pub fn name(self) -> &'static str {
        match self {
            Self::Solved => "solved",
            Self::Unverified => "unverified",
            Self::Timeout => "timeout",
            Self::Memout => "memout",
            Self::Crash => "crash",
            Self::Unknown => "unknown",
            Self::Wrong => "wrong",
            Self::Confirmed => "confirmed",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

/// The form in which a solver was given its formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FormulaForm {
    /// Clauses only. If the instance has XOR constraints, the solver saw them expanded to clauses.
    Cnf,
    /// Clauses and XOR constraints, which the solver handled natively.
    Xcnf,
}

impl fmt::Display for FormulaForm {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Cnf => "cnf",
            Self::Xcnf => "xcnf",
        })
    }
}

/// The resource limits of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RunLimits {
    /// The solver's wall-clock time limit.
    pub seconds: f64,
    /// The solver's resident memory limit.
    pub memory_bytes: u64,
    /// The wall-clock time limit for checking a proof.
    pub check_seconds: f64,
    /// The solver's CPU time limit, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_seconds: Option<f64>,
    /// The resident memory limit for checking a proof, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check_memory_bytes: Option<u64>,
}

/// One run of one solver on one instance.
///
/// Records are only appended, so a run may have several: it was rerun under a higher limit, or
/// another run disproved its answer. The last one counts, but a `wrong` record is never superseded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// The version of the record format.
    #[serde(default)]
    pub format: u32,
    /// The instance's spec, or its file path as listed in the campaign.
    pub instance: String,
    /// The solver's name in the campaign.
    pub solver: String,
    /// The seed, if the campaign has seeds.
    pub seed: Option<u32>,
    /// The one-based repetition number.
    #[serde(default)]
    pub repeat: u32,
    /// The outcome of the run.
    pub status: Status,
    /// Whether the checker accepted the model or proof.
    pub verified: bool,
    /// The solver's claimed answer.
    pub answer: Option<Satisfiability>,
    /// The answer that a theorem predicts.
    pub expected: Option<Satisfiability>,
    /// The reason for a status other than `solved`.
    pub detail: Option<String>,
    /// The solver of the `auto` portfolio that produced the answer.
    pub answered_by: Option<String>,
    /// The solver's wall-clock time, without the check.
    pub wall_seconds: f64,
    /// The user and system time of the solver's processes.
    pub cpu_seconds: Option<f64>,
    /// The solver's peak resident memory.
    pub peak_memory_bytes: Option<u64>,
    /// The size of the proof that was checked.
    pub proof_bytes: Option<u64>,
    /// The wall-clock time of the check.
    pub check_seconds: Option<f64>,
    /// The spec that a file was generated from.
    pub spec: Option<String>,
    /// The formula's hash in the Global Benchmark Database.
    pub gbd_hash: Option<String>,
    /// The solver's version, or a checksum of its program.
    pub solver_version: Option<String>,
    /// The command, with placeholders for its files and seed.
    pub command: Option<String>,
    /// The resource limits of the run.
    #[serde(default)]
    pub limits: RunLimits,
    /// The host that executed the run.
    pub host: Option<Host>,
    /// The start time of the run, as a Unix timestamp in seconds.
    pub started: Option<u64>,
    /// The version of toughnut.
    pub toughnut: Option<String>,
    /// The directory of the run's artifacts, inside the results directory.
    pub kept: Option<String>,
    /// A checksum of the solver's executable, which distinguishes builds with the same version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub solver_checksum: Option<String>,
    /// The form of the formula that the solver received.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub formula_form: Option<FormulaForm>,
    /// Numeric or text statistics parsed from the solver's output, by name, such as `conflicts`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub statistics: BTreeMap<String, serde_json::Value>,
    /// The checker or checkers that accepted the model or proof.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verified_by: Option<String>,
    /// The path of the solver's output log, relative to the results directory.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// A warning about the instance, such as that a file's clauses differ from its spec.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    /// Whether the answer is `unverified` because proof checking was disabled.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unchecked: bool,
    /// The number of XOR rows in the instance, if it has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub xors: Option<u64>,
    /// The CPUs that the run was pinned to; empty if it was not pinned.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cores: Vec<usize>,
    /// The peak resident memory of the check of a proof.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check_peak_memory_bytes: Option<u64>,
    /// The number of variables in the formula that the solver received.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variables: Option<u64>,
    /// The number of clauses that the solver received, excluding native XOR rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clauses: Option<u64>,
    /// The total number of literals in the clauses that the solver received.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub literals: Option<u64>,
    /// The number of `clauses` that encode XOR rows. If rows were expanded and this is `None`,
    /// `variables`, `clauses` and `literals` exclude the expansion.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub xor_clauses: Option<u64>,
    /// The wall-clock time of encoding the formula; `None` for a DIMACS file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encode_seconds: Option<f64>,
    /// The scope of a verified refutation: `constraints`, or only the encoded `clauses`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refutes: Option<String>,
    /// The checksum of each user-defined encoder that generated the formula, by encoder name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub encoders: BTreeMap<String, String>,
    /// Whether the run shows that one of `encoders` is incorrect. Absent if there are none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encoder_error: Option<bool>,
    /// The solver and the instance of the verified run that confirms the answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confirmed_by: Option<String>,
}

/// The key of a run within a campaign: instance, solver, seed and repeat.
pub type RunKey<'a> = (&'a str, &'a str, Option<u32>, u32);

impl Record {
    /// Returns the key that identifies this run within its campaign.
    pub fn key(&self) -> RunKey<'_> {
        (&self.instance, &self.solver, self.seed, self.repeat)
    }

    /// Parses one JSON line. Rejects an unsupported format version and out-of-range times.
    pub(crate) fn parse(line: &[u8]) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct VersionHeader {
            format: u32,
        }
        let record = serde_json::from_slice::<Self>(line);
        let format = match &record {
            Ok(record) => record.format,
            Err(_) => serde_json::from_slice::<VersionHeader>(line)
                .map_or(FORMAT_VERSION, |line| line.format),
        };
        if format > FORMAT_VERSION {
            return Err(serde::de::Error::custom(describe_unsupported_format(
                format,
            )));
        }
        let record = record?;
        let is_valid_time = |seconds: f64| (0.0..1e12).contains(&seconds);
        let wall_times = [record.wall_seconds, record.limits.seconds].into_iter();
        let cpu_times = [record.cpu_seconds, record.limits.cpu_seconds];
        if !wall_times
            .chain(cpu_times.into_iter().flatten())
            .all(is_valid_time)
        {
            return Err(serde::de::Error::custom(
                "a time is negative or at least 1e12 seconds",
            ));
        }
        Ok(record)
    }

    /// The record as a line of `results.jsonl`, with its newline.
    pub fn to_line(&self) -> Vec<u8> {
        let mut line = serde_json::to_vec(self).expect("a record has only plain fields");
        line.push(b'\n');
        line
    }
}

/// The message for a stored file whose format is newer than [`FORMAT_VERSION`].
pub fn describe_unsupported_format(format: u32) -> String {
    format!(
        "this is format {format}, and this toughnut reads up to format {FORMAT_VERSION}; upgrade it"
    )
}
