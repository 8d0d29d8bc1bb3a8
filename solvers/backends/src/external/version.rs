//! Identifies a solver's build by version and checksum.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use md5::{Digest, Md5};
use toughnut_cnf::FileFingerprint;

use super::program::{External, is_executable};
use crate::{Error, Limits};
use toughnut_process::{ExitReason, LaunchRequest};

/// The extensions of files that an interpreter runs, and that need not be executable.
const SCRIPT_EXTENSIONS: [&str; 6] = ["sh", "py", "pl", "rb", "js", "jar"];

impl External {
    /// The files that make up the solver: its program, then each script or other program among its
    /// arguments, as in `python3 mine.py` or `nice ./mine`. Shared libraries are not among them.
    ///
    /// # Errors
    ///
    /// The errors of [`locate`](Self::locate).
    pub fn list_program_files(&self) -> Result<Vec<PathBuf>, Error> {
        let is_code = |path: &PathBuf| {
            let extension = path.extension().unwrap_or_default();
            is_executable(path)
                || path.is_file()
                    && SCRIPT_EXTENSIONS
                        .iter()
                        .any(|script_extension| extension == *script_extension)
        };
        let arguments = self
            .arguments
            .iter()
            .filter(|argument| !argument.is_literal)
            .map(|argument| self.resolve_path(argument.text()));
        Ok([self.locate()?]
            .into_iter()
            .chain(arguments.filter(is_code))
            .collect())
    }

    /// The MD5 of the concatenated [program files](Self::list_program_files), if readable.
    pub fn checksum(&self) -> Option<String> {
        compute_checksum(&self.list_program_files().ok()?)
    }

    /// The `--version` output of a preset's program, or else a checksum of the program's file.
    pub(super) fn find_version(&self) -> Option<String> {
        let program = self.locate().ok()?;
        let reported_version = self
            .has_version_flag
            .then(|| self.query_version())
            .flatten();
        reported_version.or_else(|| compute_checksum(&[program]))
    }

    /// Whether the program's `--help` mentions XLRUP. The result is cached per executable.
    pub(super) fn supports_xlrup(&self) -> bool {
        static CACHE: Mutex<Vec<(FileFingerprint, bool)>> = Mutex::new(Vec::new());
        let Some(metadata) = self.locate().ok().and_then(|path| path.metadata().ok()) else {
            return false;
        };
        let fingerprint = FileFingerprint::from(metadata);
        let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&(_, is_supported)) = cache.iter().find(|entry| entry.0 == fingerprint) {
            return is_supported;
        }
        let help = self.read_flag_output("--help").unwrap_or_default();
        let is_supported = help.to_ascii_lowercase().contains("xlrup");
        cache.push((fingerprint, is_supported));
        is_supported
    }

    /// The line of the program's `--version` output that has the word "version", or else the first.
    fn query_version(&self) -> Option<String> {
        let output = self.read_flag_output("--version")?;
        let labelled_line = output.lines().find(|line| line.contains(" version "));
        let line = labelled_line.or_else(|| output.lines().next())?;
        Some(line.trim_start_matches("c ").trim().to_owned())
    }

    /// Returns the program's output when `flag` is its only argument, if it exits with status 0.
    fn read_flag_output(&self, flag: &str) -> Option<String> {
        let directory = tempfile::tempdir().ok()?;
        let launch = LaunchRequest {
            program: self.locate().ok()?.into(),
            arguments: vec![flag.into()],
            working_directory: None,
            directory: directory.path().into(),
            limits: Limits::new(Some(Duration::from_secs(10)), None),
            max_answer_bytes: 0,
        };
        if toughnut_process::run_unsupervised(&launch, &|| false)
            .ok()?
            .reason
            != ExitReason::Exited(0)
        {
            return None;
        }
        toughnut_process::read_log(directory.path()).ok()
    }
}

/// Returns the MD5 of the concatenated `files`, or `None` if one is unreadable.
pub fn compute_checksum(files: &[PathBuf]) -> Option<String> {
    let (mut digest, mut bytes) = (Md5::new(), Vec::new());
    for file in files {
        bytes.clear();
        File::open(file).ok()?.read_to_end(&mut bytes).ok()?;
        digest.update(&bytes);
    }
    Some(format!(
        "md5:{:032x}",
        u128::from_be_bytes(digest.finalize().into())
    ))
}
