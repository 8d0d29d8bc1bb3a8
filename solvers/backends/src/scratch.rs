//! The scratch directory, which is removed even if its owner receives SIGKILL.

use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};

use tempfile::TempDir;

use crate::Error;
use toughnut_process::Supervisor;

/// Minimum free disk space. Below it, a failed write may explain an invalid or missing proof.
const MIN_FREE_BYTES: usize = 1 << 20;

/// A private directory that is removed when this is dropped.
#[derive(Debug)]
pub struct ScratchDir {
    directory: TempDir,
    pub(crate) supervisor: Option<Supervisor>,
}

impl ScratchDir {
    /// Creates a directory inside `parent`. Its path is absolute, since a solver may run anywhere.
    ///
    /// `supervisor` is `toughnut`, or another program that calls
    /// [`supervise_if_asked`](crate::supervise_if_asked). It then removes the directory if this
    /// process is killed, and supervises each run on files in the directory.
    ///
    /// # Errors
    ///
    /// If the directory cannot be created, or the supervisor cannot be started.
    pub fn new(parent: &Path, supervisor: Option<&Path>) -> Result<Self, Error> {
        let create_directory = |parent: PathBuf| {
            let permissions = Permissions::from_mode(0o700);
            tempfile::Builder::new()
                .prefix("toughnut-")
                .permissions(permissions)
                .tempdir_in(parent)
        };
        let directory = path::absolute(parent).and_then(create_directory);
        let directory = directory.map_err(Error::from_write(parent))?;
        let start_supervisor = |program: &Path| {
            Supervisor::new(program, directory.path()).map_err(|error| Error::Launch {
                program: program.display().to_string(),
                reason: error.to_string(),
            })
        };
        let supervisor = supervisor.map(start_supervisor).transpose()?;
        Ok(Self {
            directory,
            supervisor,
        })
    }

    /// Reuses supervisors across runs. Later runs inherit the CPU affinity, working directory and
    /// environment of the first.
    pub fn reuse_supervisors(&mut self) {
        if let Some(supervisor) = &mut self.supervisor {
            supervisor.idle_processes = Some(Default::default());
        }
    }

    /// Creates a temporary subdirectory for one run.
    ///
    /// # Errors
    ///
    /// If the subdirectory cannot be created.
    pub fn create_subdirectory(&self) -> Result<TempDir, Error> {
        TempDir::with_prefix_in("run-", &self.directory)
            .map_err(Error::from_write(self.directory.path()))
    }

    /// Checks that 1 MiB can be written, since solvers often ignore failed writes and would be
    /// reported as wrong. Only an actual write detects a quota.
    ///
    /// # Errors
    ///
    /// If the disk is full. The message names the parent directory.
    pub fn check_free_space(&self) -> Result<(), Error> {
        let path = self.directory.path();
        let write_probe = || -> io::Result<()> {
            tempfile::tempfile_in(path)?.write_all(&vec![1; MIN_FREE_BYTES])
        };
        write_probe().map_err(Error::from_write(path.parent().unwrap_or(path)))
    }
}
