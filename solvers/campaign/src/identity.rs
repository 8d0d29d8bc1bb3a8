//! Identifies instances by the hash of their clauses, independently of their names.
//!
//! Two instances are the same if their GBD hashes are, unless they have different specs. On a small
//! board two encodings may give the same clauses, and a comparison of encodings needs both.

use std::collections::{HashMap, HashSet};

use toughnut_certify::Runner;
use toughnut_common::choices::list_user_encoders;

use crate::Error;
use crate::entry::{InstanceEntry, read_constraints};

/// The names and specs of instances, by hash.
#[derive(Default)]
pub(crate) struct InstanceIndex<'a>(HashMap<&'a str, Vec<(&'a str, Option<&'a str>)>>);

impl<'a> InstanceIndex<'a> {
    pub fn insert(&mut self, name: &'a str, hash: Option<&'a str>, spec: Option<&'a str>) {
        if let Some(hash) = hash {
            self.0.entry(hash).or_default().push((name, spec));
        }
    }

    pub fn insert_entry(&mut self, entry: &'a InstanceEntry) {
        self.insert(&entry.name, entry.gbd_hash.as_deref(), entry.spec());
    }

    /// Returns the names of the instances with this `hash` and a compatible `spec`.
    pub fn find(&self, hash: Option<&str>, spec: Option<&str>) -> impl Iterator<Item = &'a str> {
        let same_clauses = hash.and_then(|hash| self.0.get(hash)).into_iter().flatten();
        same_clauses
            .filter(move |(_, other)| spec.zip(*other).is_none_or(|(spec, other)| spec == other))
            .map(|&(name, _)| name)
    }
}

/// Deduplicates `entries`, and rejects malformed files before any run starts.
///
/// Hashing reads the entire formula, so it is done only where names are unreliable: for DIMACS
/// files, for specs that could equal such a file, and for a spec whose file has changed. A file
/// whose entry in `stored_entries` is unchanged is not reread.
pub(crate) fn identify_instances(
    entries: Vec<InstanceEntry>,
    stored_entries: &[InstanceEntry],
    runner: &Runner,
    warnings: &mut Vec<String>,
) -> Result<Vec<InstanceEntry>, Error> {
    let has_files = entries
        .iter()
        .chain(stored_entries)
        .any(InstanceEntry::is_file);
    let by_source: HashMap<_, _> = stored_entries
        .iter()
        .map(|entry| (entry.source(), entry))
        .collect();
    let mut parsed_files = HashSet::new();
    let identify_entry = |entry: InstanceEntry| {
        let stored_entry = by_source.get(entry.source()).copied();
        let is_unchanged =
            stored_entry.is_some_and(|stored_entry| entry.has_same_source(stored_entry));
        let may_be_a_file = has_files
            && entry.constraints_file().is_none()
            && !list_user_encoders()
                .iter()
                .any(|name| entry.uses_encoder(name));
        let result = match (stored_entry, entry.constraints_file()) {
            (Some(stored_entry), _) if is_unchanged && stored_entry.gbd_hash.is_some() => {
                return Ok(entry.with_identity(stored_entry));
            }
            _ if may_be_a_file || stored_entry.is_some() && !is_unchanged => {
                runner.run_interruptible(move || entry.compute_identity())
            }
            (None, Some(file)) if parsed_files.insert(file.to_owned()) => {
                let file = file.to_owned();
                runner.run_interruptible(move || read_constraints(&file).map(|_| entry))
            }
            _ => return Ok(entry),
        };
        result.filter(|_| !runner.is_stopped()).unwrap_or_else(|| {
            Err(Error::Setting(
                "interrupted while reading the instances; no run was started".to_owned(),
            ))
        })
    };
    let entries: Vec<_> = entries
        .into_iter()
        .map(identify_entry)
        .collect::<Result<_, _>>()?;

    let (mut index, mut distinct_entries) = (InstanceIndex::default(), Vec::new());
    for entry in &entries {
        warnings.extend_from_slice(&entry.warnings);
        let original = index.find(entry.gbd_hash.as_deref(), entry.spec()).next();
        if let Some(original) = original {
            warnings.push(format!(
                "{} has the same clauses as {original}, so the two are one instance",
                entry.name
            ));
        } else {
            index.insert_entry(entry);
            distinct_entries.push(entry.clone());
        }
    }
    Ok(distinct_entries)
}
