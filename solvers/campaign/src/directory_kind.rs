//! The kinds of output directory. A directory holds only one, since their files would collide.

use std::path::Path;

use toughnut_files::Manifest;

use crate::Error;

/// The settings of a cube-and-conquer run.
pub(crate) const CONQUER_PLAN_FILE: &str = "conquest.json";

/// The kind of output directory, determined by the command that wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DirectoryKind {
    /// The records of `bench`.
    Campaign,
    /// The cubes and the journal of `conquer`.
    CubeAndConquer,
    /// The formulas and the manifest of `gen` or `curate`.
    Family,
}

/// Each kind, the file that identifies it, and the commands that write that file.
const MARKERS: [(DirectoryKind, &str, &str); 3] = [
    (
        DirectoryKind::Campaign,
        toughnut_records::PLAN_FILE,
        "`bench`",
    ),
    (
        DirectoryKind::CubeAndConquer,
        CONQUER_PLAN_FILE,
        "`conquer`",
    ),
    (DirectoryKind::Family, Manifest::FILE, "`gen` or `curate`"),
];

/// Accepts a directory whose kind is in `allowed_kinds`, or that has no kind, or does not exist.
///
/// # Errors
///
/// If `directory` is of another kind.
pub fn check_directory_kind(
    directory: &Path,
    allowed_kinds: &[DirectoryKind],
) -> Result<(), Error> {
    let markers = MARKERS
        .iter()
        .filter(|(_, file, _)| directory.join(file).exists());
    match markers.max_by_key(|(kind, ..)| allowed_kinds.contains(kind)) {
        Some((kind, file, commands)) if !allowed_kinds.contains(kind) => {
            Err(Error::Setting(format!(
                "{} has {file}, so it is an output directory of {commands}; choose another directory",
                directory.display()
            )))
        }
        _ => Ok(()),
    }
}
