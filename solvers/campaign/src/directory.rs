//! An exclusive directory lock and an append-only journal file.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use rustix::io::Errno;
use toughnut_records::Host;

use crate::Error;

const LOCK_FILE: &str = ".lock";
const SCRATCH_DIRECTORY: &str = ".toughnut-scratch";

/// An exclusive write lock on a directory.
pub(crate) struct DirectoryLock {
    scratch_directory: PathBuf,
    _file: File,
}

impl DirectoryLock {
    /// Creates `directory` if it does not exist.
    pub fn acquire(directory: &Path, warnings: &mut Vec<String>) -> Result<Self, Error> {
        fs::create_dir_all(directory).map_err(Error::from_write(directory))?;
        let (scratch_directory, _file) = (
            directory.join(SCRATCH_DIRECTORY),
            lock_directory(directory, warnings)?,
        );
        let _ = fs::remove_dir_all(&scratch_directory);
        Ok(Self {
            scratch_directory,
            _file,
        })
    }

    /// Creates the temporary directory. It is removed on drop, or else by the next lock holder.
    pub fn create_scratch(&self) -> Result<&Path, Error> {
        fs::create_dir_all(&self.scratch_directory)
            .map_err(Error::from_write(&self.scratch_directory))?;
        Ok(&self.scratch_directory)
    }
}

impl Drop for DirectoryLock {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.scratch_directory);
    }
}

/// Appends each line with one write, so a killed process can truncate only the last line.
pub(crate) struct Appender {
    path: PathBuf,
    file: File,
}

impl Appender {
    /// Truncates the file to `complete_bytes`, and appends a newline if `lacks_newline`.
    pub fn open(path: PathBuf, complete_bytes: u64, lacks_newline: bool) -> Result<Self, Error> {
        let open_truncated = || {
            let mut file = File::options().create(true).append(true).open(&path)?;
            file.set_len(complete_bytes)?;
            if lacks_newline {
                file.write_all(b"\n")?;
            }
            Ok(file)
        };
        let file = open_truncated().map_err(Error::from_write(&path))?;
        Ok(Self { path, file })
    }

    pub fn append(&mut self, line: &[u8]) -> Result<(), Error> {
        let to_write_error = Error::from_write(&self.path);
        let length = self.file.metadata().map_err(&to_write_error)?.len();
        self.file.write_all(line).map_err(|error| {
            // Rolls back a partial write, so that the next line starts at a line boundary.
            let _ = self.file.set_len(length);
            to_write_error(error)
        })
    }

    /// Syncs the journal to disk, then removes `files`, whose lines it now contains.
    pub fn sync_and_remove(&self, files: &[PathBuf]) -> Result<(), Error> {
        self.file
            .sync_data()
            .map_err(Error::from_write(&self.path))?;
        files
            .iter()
            .try_for_each(|file| fs::remove_file(file).map_err(Error::from_write(file)))
    }
}

/// Locks `LOCK_FILE` in `directory`. The OS releases the lock on exit, so it is never stale.
fn lock_directory(directory: &Path, warnings: &mut Vec<String>) -> Result<File, Error> {
    let path = directory.join(LOCK_FILE);
    let mut file = File::options()
        .create(true)
        .append(true)
        .open(&path)
        .map_err(Error::from_write(&path))?;
    match file.try_lock() {
        Ok(()) => {
            let holder = format!("process {} on {}", std::process::id(), Host::current().name);
            file.set_len(0)
                .and_then(|()| file.write_all(holder.as_bytes()))
                .map_err(Error::from_write(&path))?;
            Ok(file)
        }
        Err(TryLockError::WouldBlock) => {
            let holder = fs::read_to_string(&path)
                .ok()
                .filter(|holder| !holder.is_empty());
            Err(Error::Busy {
                directory: directory.to_owned(),
                holder: holder.unwrap_or_else(|| "unknown process".to_owned()),
            })
        }
        // Locking is unsupported on Lustre without `flock`, and on NFS without a lock manager.
        Err(TryLockError::Error(error))
            if matches!(
                Errno::from_io_error(&error),
                Some(Errno::NOSYS | Errno::NOLCK | Errno::OPNOTSUPP)
            ) =>
        {
            warnings.push(format!(
                "{} cannot be locked: {error}; start no second campaign in it while this one runs",
                directory.display()
            ));
            Ok(file)
        }
        Err(TryLockError::Error(error)) => Err(Error::from_write(&path)(error)),
    }
}
