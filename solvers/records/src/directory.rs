//! Reads a results directory, without locking or modifying it.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toughnut_common::quote_input;

use crate::upgrade::upgrade_records;
use crate::{Error, Record, RunLimits};

/// The file of a results directory that has a line for each record.
pub const RESULTS_FILE: &str = "results.jsonl";
/// The file of a results directory that has the campaign's settings.
pub const PLAN_FILE: &str = "campaign.json";
/// The subdirectory of a results directory for the input and output files of Slurm tasks.
pub const SLURM_DIRECTORY: &str = "slurm";
/// The name prefix of the subdirectories that hold the runs of `--verify-with`.
pub const VERIFICATION_PREFIX: &str = "verify-";

/// The fields of `campaign.json` that a report needs.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CampaignSummary {
    /// The user's description of the campaign.
    pub description: String,
    /// The campaign's current resource limits. Older records may have lower limits.
    pub limits: RunLimits,
    /// Whether proof generation and checking are disabled.
    pub unchecked: bool,
    /// The planned solvers.
    pub solvers: Vec<PlannedItem>,
    /// The planned instances.
    pub instances: Vec<PlannedItem>,
    seeds: Vec<u32>,
    also_unseeded: bool,
    repeats: usize,
}

/// A solver or an instance of a campaign, which may have no record yet.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct PlannedItem {
    /// The solver or instance name used in the records.
    pub name: String,
    /// The instance's spec, if it differs from `name`.
    pub spec: Option<String>,
}

impl CampaignSummary {
    /// Returns the number of planned runs per solver and instance: seeds times repeats.
    pub fn runs_per_pair(&self) -> usize {
        let seed_count =
            self.seeds.len() + usize::from(self.seeds.is_empty() || self.also_unseeded);
        seed_count.saturating_mul(self.repeats.min(u32::MAX as usize))
    }

    /// Reads `campaign.json` in `directory`. Returns `None` if the file is missing or corrupt.
    pub fn read(directory: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(directory.join(PLAN_FILE)).ok()?).ok()
    }
}

/// Reads all records, including superseded ones. `directory` may also be a single journal file.
///
/// # Errors
///
/// If a file cannot be read, or has a malformed record.
pub fn read_directory(directory: &Path) -> Result<Vec<Record>, Error> {
    if directory.is_file() {
        return Ok(Journal::read(directory)?.records);
    }
    // `bench` may be moving records from the tasks' files into the journal. Reading the journal
    // last means that none is missed.
    let task_records = read_journals(&list_files_with_extension(
        &directory.join(SLURM_DIRECTORY),
        "jsonl",
    )?)?;
    let mut records = Journal::read(&directory.join(RESULTS_FILE))?.records;
    records.extend(filter_new_records(&records, task_records));
    Ok(records)
}

/// Reads the records of the `--verify-with` runs of the campaign in `directory`.
///
/// # Errors
///
/// If a file cannot be read, or has a malformed record.
pub fn read_verifications(directory: &Path) -> Result<Vec<Record>, Error> {
    let mut records = Vec::new();
    for path in list_directory(directory)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with(VERIFICATION_PREFIX) && path.is_dir() {
            records.extend(read_directory(&path)?);
        }
    }
    Ok(records)
}

/// Reads the records in `files` that are not in `known_records`.
///
/// # Errors
///
/// If a file cannot be read, or has a malformed record.
pub fn read_new_records(files: &[PathBuf], known_records: &[Record]) -> Result<Vec<Record>, Error> {
    Ok(filter_new_records(known_records, read_journals(files)?))
}

/// Returns the `candidates` that are not in `known_records`. A rerun under other limits has
/// the same key, so the limits are compared too.
fn filter_new_records(known_records: &[Record], candidates: Vec<Record>) -> Vec<Record> {
    fn get_attempt_key(record: &Record) -> impl std::hash::Hash + Eq {
        let limits = record.limits;
        let times = [
            Some(limits.seconds),
            limits.cpu_seconds,
            Some(limits.check_seconds),
        ];
        (
            record.key(),
            times.map(|time| time.map(f64::to_bits)),
            (limits.memory_bytes, limits.check_memory_bytes),
        )
    }
    if candidates.is_empty() {
        return candidates;
    }
    let mut seen_keys: HashSet<_> = known_records.iter().map(get_attempt_key).collect();
    candidates
        .iter()
        .filter(|record| seen_keys.insert(get_attempt_key(record)))
        .cloned()
        .collect()
}

/// Lists the files in `directory` with `extension`, sorted. A missing directory has none.
///
/// # Errors
///
/// If the directory cannot be listed.
pub fn list_files_with_extension(directory: &Path, extension: &str) -> Result<Vec<PathBuf>, Error> {
    let mut files = list_directory(directory)?;
    files.retain(|file| file.extension().is_some_and(|suffix| suffix == extension));
    Ok(files)
}

/// Lists the entries of `directory`, sorted. A missing directory has none.
fn list_directory(directory: &Path) -> Result<Vec<PathBuf>, Error> {
    if !directory.is_dir() {
        return Ok(Vec::new());
    }
    let read_entries = || {
        fs::read_dir(directory)?
            .map(|entry| Ok(entry?.path()))
            .collect::<io::Result<Vec<_>>>()
    };
    let mut paths = read_entries().map_err(Error::from_read(directory))?;
    paths.sort();
    Ok(paths)
}

fn read_journals(files: &[PathBuf]) -> Result<Vec<Record>, Error> {
    let mut records = Vec::new();
    for file in files {
        records.extend(Journal::read(file)?.records);
    }
    Ok(records)
}

/// The contents of a JSON Lines file of records.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Journal {
    /// The records, in the order of their lines.
    pub records: Vec<Record>,
    /// The length of the file without a partially written last line.
    pub valid_bytes: u64,
    /// Whether the last complete line lacks its newline.
    pub lacks_newline: bool,
}

impl Journal {
    /// Reads the records in `path`. A missing file has none, and a truncated last line is ignored.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or has a malformed record.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            text => text.map_err(Error::from_read(path))?,
        };
        if text.starts_with(b"\xff\xfe") || text.starts_with(b"\xfe\xff") {
            let reason = "this is UTF-16; save the file as UTF-8".to_owned();
            return Err(Error::Malformed {
                file: path.display().to_string(),
                line: 1,
                reason,
            });
        }
        let mut contents = Self::default();
        for (line, line_number) in text.split_inclusive(|&byte| byte == b'\n').zip(1..) {
            let end = contents.valid_bytes as usize + line.len();
            let json = line
                .strip_prefix("\u{feff}".as_bytes())
                .unwrap_or(line)
                .trim_ascii();
            match Record::parse(json) {
                _ if json.is_empty() => {}
                Ok(record) => contents.records.push(record),
                Err(error)
                    if !error.is_data()
                        && text[end..].trim_ascii().is_empty()
                        && is_partial_write(json, &error) =>
                {
                    break;
                }
                Err(error) if error.is_data() => {
                    return Err(Error::from_json(path, line_number, &error));
                }
                Err(_) => return Err(create_record_error(path, line_number, json)),
            }
            contents.valid_bytes = end as u64;
            contents.lacks_newline = !line.ends_with(b"\n");
        }
        upgrade_records(&mut contents.records);
        Ok(contents)
    }
}

fn create_record_error(path: &Path, line: usize, text: &[u8]) -> Error {
    let reason = match text.contains(&b'\r') {
        true => "its lines end in a carriage return alone; save it with LF or CRLF".to_owned(),
        false => format!(
            "{} is not a record; each line of results is one whole JSON object",
            quote_input(&String::from_utf8_lossy(text))
        ),
    };
    Error::Malformed {
        file: path.display().to_string(),
        line,
        reason,
    }
}

/// A killed writer leaves a record prefix, and a power failure may leave zeros. Any other invalid
/// line was edited, and must not be truncated.
fn is_partial_write(line: &[u8], error: &serde_json::Error) -> bool {
    matches!(line.first(), Some(b'{' | 0)) && (error.is_eof() || line.contains(&0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_truncated_lines_count_as_partial_writes() {
        let record = Record {
            instance: "é\n".into(),
            wall_seconds: 1.5e-9,
            ..Record::default()
        };
        let (line, directory) = (record.to_line(), tempfile::tempdir().unwrap());
        let count_records = |last_line: &[u8]| {
            let path = directory.path().join(RESULTS_FILE);
            fs::write(&path, [&line, last_line].concat()).unwrap();
            Journal::read(&path).map(|journal| journal.records.len())
        };
        let complete_line = line.trim_ascii();
        for length in 0..complete_line.len() {
            assert_eq!(count_records(&complete_line[..length]).unwrap(), 1);
            assert_eq!(
                count_records(&[&complete_line[..length], &[0; 9]].concat()).unwrap(),
                1
            );
        }
        for suffix in [&b","[..], b"\r{}"] {
            assert!(count_records(&[complete_line, suffix].concat()).is_err());
        }
    }
}
