//! The file names of a cube-and-conquer directory, and its settings file `conquest.json`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use toughnut_backends::Limits;
use toughnut_certify::{CachedInstance, Solver};
use toughnut_cnf::OutputFile;
use toughnut_cubes::SplitMethod;

use crate::Error;
pub(super) use crate::directory_kind::CONQUER_PLAN_FILE as PLAN_FILE;

/// The format of a new directory. Format 2 requires a checksum on each journal line, so a resumed
/// directory keeps its format.
pub(super) const FORMAT: u32 = 2;
/// The cubes of the initial split.
pub(super) const CUBES_FILE: &str = "cubes.icnf";
/// The leaves of an unfinished initial split.
pub(super) const CHECKPOINT_FILE: &str = "partial-split.icnf";
pub(super) const JOURNAL_FILE: &str = "ledger.jsonl";
pub(super) const MODEL_FILE: &str = "model.txt";
/// The copy of the formula that Slurm tasks read.
pub(super) const FORMULA_FILE: &str = "task-formula.cnf.zst";
pub(super) const PROOFS_DIRECTORY: &str = "proofs";

pub(crate) fn is_conquer_directory(directory: &Path) -> bool {
    directory.join(PLAN_FILE).exists()
}

pub(super) fn get_proof_path(directory: &Path, cube: usize, extension: &str) -> PathBuf {
    let name = format!("{cube}.{extension}.zst");
    directory.join(PROOFS_DIRECTORY).join(name)
}

/// The stored settings. Each invocation updates all except the formula's name, hash and `format`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct ConquerPlan {
    pub format: u32,
    pub instance: String,
    pub gbd_hash: String,
    pub solver: Solver,
    pub seed: Option<u32>,
    pub seconds: f64,
    pub cpu_seconds: Option<f64>,
    pub memory_bytes: u64,
    pub keep_proofs: bool,
    /// If `None`, the method is chosen separately for each cube that is split.
    pub split: Option<SplitMethod>,
}

impl ConquerPlan {
    pub fn read(directory: &Path) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let path = directory.join(PLAN_FILE);
        let text = std::fs::read(&path).map_err(Error::from_read(&path))?;
        let to_parse_error = |error| toughnut_records::Error::from_json(&path, 1, &error);
        let Version { format } = serde_json::from_slice(&text).map_err(to_parse_error)?;
        if format > FORMAT {
            return Err(Error::Setting(format!(
                "{}: this is format {format}, and this toughnut reads up to format {FORMAT}; upgrade it",
                path.display()
            )));
        }
        Ok(serde_json::from_slice(&text).map_err(to_parse_error)?)
    }

    pub fn write(&self, directory: &Path) -> Result<(), Error> {
        Ok(OutputFile::write_with(
            directory.join(PLAN_FILE),
            |output| {
                serde_json::to_writer_pretty(&mut *output, self)?;
                writeln!(output)
            },
        )?)
    }

    /// Returns an error message if the stored `gbd_hash` differs from that of `instance`.
    pub fn find_mismatch(&self, instance: &CachedInstance, directory: &Path) -> Option<String> {
        (self.gbd_hash != instance.gbd_hash()).then(|| {
            format!(
                "{} belongs to another formula: the clauses of {} when the directory was created",
                directory.display(),
                self.instance
            )
        })
    }

    pub fn limits(&self) -> Limits {
        let to_duration = |seconds| Duration::try_from_secs_f64(seconds).ok();
        let mut limits = Limits::new(to_duration(self.seconds), Some(self.memory_bytes));
        limits.cpu_time = self.cpu_seconds.and_then(to_duration);
        limits
    }
}
