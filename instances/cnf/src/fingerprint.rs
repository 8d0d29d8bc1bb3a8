//! Detects that a file has changed, without reading it.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;

/// A file's inode, size and ctime. Unlike the mtime, the ctime cannot be reset by a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileFingerprint {
    /// The size in bytes.
    pub size: u64,
    inode: u64,
    change_time: (i64, i64),
}

impl From<Metadata> for FileFingerprint {
    fn from(metadata: Metadata) -> Self {
        Self {
            size: metadata.len(),
            inode: metadata.ino(),
            change_time: (metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}
