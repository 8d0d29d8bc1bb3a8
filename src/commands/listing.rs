//! Expands the instance arguments of `certify` and `info`.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use toughnut::curation::bundled_set;
use toughnut_campaign::list_instance_files;
use toughnut_files::{Manifest, ManifestEntry, Source};
use toughnut_puzzles::{SpecError, read_text};

use super::{print_warnings, specs};

/// An instance, with its name and its manifest's entry if it was found in a directory or a set.
pub struct ListedInstance {
    /// An error affects only this file of a directory; the other files are still processed.
    pub source: Result<Source, SpecError>,
    pub name: Option<String>,
    pub entry: Option<ManifestEntry>,
}

/// Expands ranges, bundled sets and directories, in the order given.
pub fn list_instances(arguments: &[OsString]) -> anyhow::Result<Vec<ListedInstance>> {
    specs::check_sizes(arguments)?;
    let mut instances = Vec::new();
    for argument in arguments.iter().map(Path::new) {
        if argument.is_dir() {
            instances.extend(list_directory(argument)?);
        } else if let Some(set) = argument.to_str().and_then(bundled_set)
            && !argument.exists()
        {
            instances.extend(set.instances.into_iter().map(|entry| ListedInstance {
                source: Source::parse(&entry.spec),
                name: Some(entry.spec.clone()),
                entry: Some(entry),
            }));
        } else {
            instances.extend(
                Source::expand(argument)?
                    .into_iter()
                    .map(|source| ListedInstance {
                        source: Ok(source),
                        name: None,
                        entry: None,
                    }),
            );
        }
    }
    Ok(instances)
}

fn list_directory(directory: &Path) -> anyhow::Result<Vec<ListedInstance>> {
    let (path, mut warnings) = (directory.join(Manifest::FILE), Vec::new());
    let read_manifest = || anyhow::Ok(Manifest::parse(&read_text(&path)?)?);
    let manifest = path.exists().then(read_manifest).transpose();
    let manifest = manifest.map_err(|error| anyhow!("{}: {error}", path.display()))?;
    let entries = manifest.unwrap_or_default().instances.into_iter();
    let mut entries: HashMap<_, _> = entries.map(|e| (e.file.clone(), e)).collect();
    let files = list_instance_files(directory, Path::new(""), &mut warnings)?;
    print_warnings(&warnings);
    let to_instance = |file: PathBuf| {
        let name = file.display().to_string();
        ListedInstance {
            source: Source::parse(directory.join(file)),
            entry: entries.remove(&name),
            name: Some(name),
        }
    };
    Ok(files.into_iter().map(to_instance).collect())
}
