//! Assigns a unique name to each distinct solver build and instance in the merged records.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use toughnut_records::Record;

use crate::ranking::VIRTUAL_BEST;
use crate::spec::SpecText;

/// One build of a solver, with one set of options.
struct SolverBuild<'a> {
    name: String,
    version: Option<String>,
    checksum: Option<String>,
    commands: HashSet<Option<String>>,
    directory: &'a Path,
}

impl SolverBuild<'_> {
    /// Whether `record` is from this build. Checksums are compared if both exist. Commands are
    /// compared only across directories: within one, adding seeds to the campaign changes the
    /// command.
    fn matches(&self, record: &Record, directory: &Path) -> bool {
        let checksums = self.checksum.as_ref().zip(record.solver_checksum.as_ref());
        checksums.is_none_or(|(expected, actual)| expected == actual)
            && self.version == record.solver_version
            && (self.directory == directory || self.commands.contains(&record.command))
    }
}

/// Assigns distinct names to builds or commands that were recorded under the same name. Returns a
/// message for each renaming.
pub(crate) fn assign_solver_names(records: &mut [(&Path, Record)]) -> Vec<String> {
    let mut builds: HashMap<String, Vec<SolverBuild<'_>>> = HashMap::new();
    let mut names = NameSet::from_names(records.iter().map(|(_, record)| &record.solver));
    let mut messages = Vec::new();
    for (directory, record) in records {
        let known_builds = builds.entry(record.solver.clone()).or_default();
        let index = known_builds
            .iter()
            .position(|build| build.matches(record, directory));
        let index = index.unwrap_or_else(|| {
            let mut name = record.solver.clone();
            if !known_builds.is_empty() {
                let qualifier = match known_builds
                    .iter()
                    .any(|build| build.directory == *directory)
                {
                    true => shorten_checksum(
                        record
                            .solver_checksum
                            .as_ref()
                            .or(record.solver_version.as_ref()),
                    ),
                    false => directory.display().to_string(),
                };
                name = names.qualify_name(&record.solver, &qualifier);
                messages.push(format!(
                    "{name} is ranked separately from {}: its program, version or command differs.",
                    record.solver
                ));
            } else if name == VIRTUAL_BEST {
                name = names.qualify_name(&name, "a solver");
            }
            known_builds.push(SolverBuild {
                name,
                version: record.solver_version.clone(),
                checksum: None,
                commands: HashSet::new(),
                directory,
            });
            known_builds.len() - 1
        });
        let build = &mut known_builds[index];
        build.checksum = build.checksum.take().or(record.solver_checksum.clone());
        if !build.commands.contains(&record.command) {
            build.commands.insert(record.command.clone());
        }
        record.solver.clone_from(&build.name);
    }
    messages
}

/// Assigns exactly one unique name to each instance. Returns a message for each renaming.
///
/// An instance is identified by its hash. Two specs stay distinct even if their clauses are equal,
/// as two encodings of a small board may be, since a comparison of encodings needs both.
pub(crate) fn assign_instance_names(records: &mut [(&Path, Record)]) -> Vec<String> {
    // A board file's path is not part of the instance's identity.
    let get_spec =
        |record: &Record| SpecText::from_record(record).map(|spec| spec.format_without(&["file"]));
    let mut hash_of_name = HashMap::new();
    let mut spec_of_hash = HashMap::new();
    for (_, record) in &*records {
        if let Some(hash) = &record.gbd_hash {
            hash_of_name
                .entry(record.instance.clone())
                .or_insert_with(|| hash.clone());
            if let Some(spec) = SpecText::from_record(record) {
                spec_of_hash
                    .entry(hash.clone())
                    .or_insert_with(|| spec.text.to_owned());
            }
        }
    }

    let mut names = NameSet::from_names(records.iter().map(|(_, record)| &record.instance));
    let mut instances = HashMap::new();
    let mut first_directories = HashMap::new();
    let (mut aliases, mut messages) = (HashSet::new(), Vec::new());
    for (directory, record) in records {
        let Some(hash) = record
            .gbd_hash
            .as_ref()
            .or(hash_of_name.get(&record.instance))
            .cloned()
        else {
            continue;
        };
        let record_spec = SpecText::from_record(record).map(|spec| spec.text.to_owned());
        record.spec = record_spec.or_else(|| spec_of_hash.get(&hash).cloned());
        let input_name = &record.instance;
        let (name, first_name) = instances
            .entry((hash.clone(), get_spec(record)))
            .or_insert_with(|| {
                let Some(&first_directory) = first_directories.get(input_name) else {
                    first_directories.insert(input_name.clone(), *directory);
                    return (input_name.clone(), input_name.clone());
                };
                let qualifier = match first_directory == *directory {
                    true => shorten_checksum(Some(&hash)),
                    false => directory.display().to_string(),
                };
                let name = names.qualify_name(input_name, &qualifier);
                messages.push(format!(
                    "{name} is counted separately from {input_name}: its clauses differ."
                ));
                (name, input_name.clone())
            });
        if input_name != first_name && aliases.insert(input_name.clone()) {
            messages.push(format!(
                "{input_name} is counted as {name}: it has the same clauses."
            ));
        }
        record.instance.clone_from(name);
        record.spec.take_if(|spec| spec == name);
    }
    messages
}

/// The names in use.
struct NameSet(HashSet<String>);

impl NameSet {
    fn from_names<'a>(names: impl Iterator<Item = &'a String>) -> Self {
        Self(
            HashSet::<_>::from_iter(names)
                .into_iter()
                .cloned()
                .collect(),
        )
    }

    /// Returns `name (qualifier)`, with `'` appended until it is unique.
    fn qualify_name(&mut self, name: &str, qualifier: &str) -> String {
        let mut name = format!("{name} ({qualifier})");
        while !self.0.insert(name.clone()) {
            name.push('\'');
        }
        name
    }
}

/// The first 8 digits of a checksum, without the algorithm prefix.
fn shorten_checksum(checksum: Option<&String>) -> String {
    let digits = checksum.and_then(|checksum| checksum.rsplit([':', ' ']).next());
    format!("{:.8}", digits.unwrap_or("unknown"))
}
