//! A directory's manifest on disk, kept consistent with the files while several programs add to it.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use toughnut_cnf::{FileFingerprint, OutputFile, WriteError};
use toughnut_puzzles::read_text;

use crate::family_error::FamilyError;
use crate::manifest::{Manifest, ManifestEntry};

/// The suffix that [`Manifest::write`] emits after a non-empty entry list.
const TRAILER: &str = "\n  ]\n}\n";

/// An exclusive lock for adding files to a directory and updating its manifest.
#[derive(Debug)]
pub struct DirectoryLock {
    _directory: Option<File>,
}

impl DirectoryLock {
    /// Waits for the lock. Where the file system has no locks, the guard has no effect.
    pub fn acquire(directory: &Path) -> Self {
        let _directory = File::open(directory)
            .ok()
            .filter(|file| file.lock().is_ok());
        Self { _directory }
    }
}

pub(crate) struct ManifestFile {
    path: PathBuf,
    manifest: Manifest,
    /// The position of each file's entry.
    positions: HashMap<String, usize>,
    /// The fingerprint after the last write. A mismatch means that another writer changed the file.
    fingerprint: Option<FileFingerprint>,
}

impl ManifestFile {
    /// Reads the manifest of `directory`. A missing manifest is treated as empty.
    pub fn read(directory: &Path) -> Result<Self, FamilyError> {
        let path = directory.join(Manifest::FILE);
        let make_error = |cause: &dyn ToString| FamilyError::Manifest {
            path: path.clone(),
            cause: cause.to_string(),
        };
        let manifest = match fs::metadata(&path).map_err(|error| error.kind()) {
            Err(ErrorKind::NotFound | ErrorKind::NotADirectory) => Manifest::default(),
            _ => Manifest::parse(&read_text(&path).map_err(|error| make_error(&error))?)
                .map_err(|error| make_error(&error))?,
        };
        Ok(Self {
            path,
            manifest,
            positions: HashMap::new(),
            fingerprint: None,
        })
    }

    /// Reloads changes by other writers, and drops the entries of deleted files.
    pub fn refresh(&mut self, _: &DirectoryLock) -> Result<(), FamilyError> {
        if self.fingerprint.is_some() && self.fingerprint == self.read_fingerprint() {
            return Ok(());
        }
        let directory = self.path.with_file_name("");
        *self = Self::read(&directory)?;
        let entries = &mut self.manifest.instances;
        entries.retain(|entry| directory.join(&entry.file).exists());
        self.positions = entries.iter().map(|e| e.file.clone()).zip(0..).collect();
        Ok(self.rewrite()?)
    }

    /// Lists a file, replacing an earlier entry of that name. A new entry is appended by one
    /// write, so that a large family takes linear time.
    pub fn insert_entry(
        &mut self,
        entry: ManifestEntry,
        lock: &DirectoryLock,
    ) -> Result<(), FamilyError> {
        self.refresh(lock)?;
        let entries = &mut self.manifest.instances;
        if let Some(&position) = self.positions.get(&entry.file) {
            if std::mem::replace(&mut entries[position], entry) != entries[position] {
                self.rewrite()?;
            }
            return Ok(());
        }
        self.positions.insert(entry.file.clone(), entries.len());
        entries.push(entry);
        match (&entries[..], self.fingerprint) {
            ([_, .., entry], Some(FileFingerprint { size, .. })) => {
                append_entry(&self.path, size, entry)
                    .map_err(|error| WriteError::new(&self.path, error))?;
                self.fingerprint = self.read_fingerprint();
                Ok(())
            }
            _ => Ok(self.rewrite()?),
        }
    }

    /// Moves the entries of `files` to the end, in that order, and rewrites the manifest.
    pub fn finish(
        mut self,
        files: &[String],
        lock: &DirectoryLock,
    ) -> Result<Manifest, FamilyError> {
        self.refresh(lock)?;
        let order: HashMap<_, usize> = files.iter().zip(0..).collect();
        let entries = &mut self.manifest.instances;
        entries.sort_by_cached_key(|entry| order.get(&entry.file).copied());
        self.rewrite()?;
        Ok(self.manifest)
    }

    fn rewrite(&mut self) -> Result<(), WriteError> {
        OutputFile::write_with(&self.path, |file| self.manifest.write(file))?;
        self.fingerprint = self.read_fingerprint();
        Ok(())
    }

    fn read_fingerprint(&self) -> Option<FileFingerprint> {
        fs::metadata(&self.path).ok().map(FileFingerprint::from)
    }
}

/// Writes the entry over the manifest's trailer, and restores the trailer if the disk is full.
fn append_entry(path: &Path, length: u64, entry: &ManifestEntry) -> io::Result<()> {
    let json = serde_json::to_string_pretty(entry)?.replace('\n', "\n    ");
    let file = File::options().write(true).open(path)?;
    let start = length - TRAILER.len() as u64;
    file.write_all_at(format!(",\n    {json}{TRAILER}").as_bytes(), start)
        .or_else(|error| {
            file.set_len(length)?;
            file.write_all_at(TRAILER.as_bytes(), start).and(Err(error))
        })
}
