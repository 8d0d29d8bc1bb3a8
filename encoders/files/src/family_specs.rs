//! Recovers the specs of a directory of generated formulas.

use std::error::Error;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use toughnut_cnf::Input;
use toughnut_puzzles::{Spec, read_text};

use crate::manifest::{Manifest, ManifestEntry};
use toughnut_families::ROW_PREFIX;

/// A directory that [`write_family`](crate::write_family) wrote.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct FamilyDirectory {
    /// The directory's manifest.
    pub manifest: Manifest,
    /// The spec of each entry.
    pub specs: Vec<Spec>,
}

/// Why a directory's specs cannot be loaded.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct UnreadableFamily {
    path: PathBuf,
    cause: String,
}

impl FamilyDirectory {
    /// Reads a directory's manifest. A drawn board is taken from the comments of its generated file,
    /// so the file that `file=` names need not exist.
    ///
    /// # Errors
    /// The manifest, one of its specs or such a generated file cannot be read.
    pub fn read(directory: impl AsRef<Path>) -> Result<Self, UnreadableFamily> {
        let (directory, path) = (directory.as_ref(), directory.as_ref().join(Manifest::FILE));
        let read_family = || -> Result<Self, Box<dyn Error>> {
            let manifest = Manifest::parse(&read_text(&path)?)?;
            let specs = manifest
                .instances
                .iter()
                .map(|entry| read_spec(entry, directory));
            let specs = specs.collect::<Result<_, _>>()?;
            Ok(Self { manifest, specs })
        };
        let result = read_family().map_err(|error| error.to_string());
        result.map_err(|cause| UnreadableFamily { path, cause })
    }
}

fn read_spec(entry: &ManifestEntry, directory: &Path) -> Result<Spec, Box<dyn Error>> {
    let mut drawing = String::new();
    if entry.spec.contains(":file=") {
        let file = Input::open(directory.join(&entry.file))?.into_reader()?;
        // The first line is OPB's header, or else the comment of the spec.
        for line in BufReader::new(file).lines().skip(1) {
            let line = line?;
            let Some((_, comment)) = line.trim_end_matches(" *)").split_once(" toughnut ") else {
                break;
            };
            drawing.extend(
                comment
                    .strip_prefix(ROW_PREFIX)
                    .map(|row| format!("{row}\n")),
            );
        }
    }
    Ok(Spec::with_drawing(&entry.spec, &drawing)?)
}
