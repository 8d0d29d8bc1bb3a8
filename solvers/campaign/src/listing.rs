//! Expands the ranges and directories that a campaign names into its instances.

use std::collections::HashSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use toughnut_common::format_count;
use toughnut_constraints::ProblemFormat;
use toughnut_files::{FamilyDirectory, FileFormat, Manifest};
use toughnut_puzzles::limits::MAX_INSTANCES;
use toughnut_puzzles::{Spec, SpecError};
use toughnut_records::PLAN_FILE;

use crate::entry::InstanceEntry;
use crate::{Campaign, Error};

/// The maximum number of skipped files that a warning lists.
const MAX_LISTED_FILES: usize = 3;

/// Expands `campaign.instances` into entries, deduplicated by name.
pub(crate) fn list_instances(
    campaign: &Campaign,
    results: &Path,
    warnings: &mut Vec<String>,
) -> Result<Vec<InstanceEntry>, Error> {
    let mut lister = InstanceLister {
        campaign,
        entries: Vec::new(),
        spec_errors: Vec::new(),
    };
    for input in &campaign.instances {
        let path = campaign.base.join(input);
        let text = input.to_string_lossy();
        if text == "-" {
            return Err(Error::Setting(
                "a campaign cannot read standard input; save the formula to a file".to_owned(),
            ));
        } else if !path.exists() && Spec::is_spec(&text) {
            let specs =
                Spec::expand(&rebase_spec(&text, &campaign.base)).map_err(Error::from_instance)?;
            specs
                .iter()
                .try_for_each(|spec| lister.add_spec(spec, None))?;
        } else if campaign.with.is_some() && path.join(Manifest::FILE).exists() {
            // `--with` needs the constraints, which CNF files lack, so the specs are used.
            let family = FamilyDirectory::read(&path).map_err(Error::from_instance)?;
            family
                .specs
                .iter()
                .try_for_each(|spec| lister.add_spec(spec, None))?;
        } else if path.is_dir() {
            for relative_path in list_instance_files(&path, results, warnings)? {
                lister.add_file(&input.join(&relative_path), &path.join(&relative_path))?;
            }
        } else {
            lister.add_file(input, &path)?;
        }
    }
    let InstanceLister {
        mut entries,
        spec_errors,
        ..
    } = lister;
    match spec_errors.first() {
        Some(first_error) if entries.is_empty() => {
            return Err(Error::Setting(first_error.to_string()));
        }
        Some(first_error) => warnings.push(format!(
            "--with does not apply to {}, which are skipped; the first is {first_error}",
            format_count(spec_errors.len(), "instance")
        )),
        None => {}
    }
    let mut seen_names = HashSet::new();
    entries.retain(|entry| seen_names.insert(entry.name.clone()));
    Ok(entries)
}

struct InstanceLister<'a> {
    campaign: &'a Campaign,
    entries: Vec<InstanceEntry>,
    /// The errors of the instances to which the `--with` keys do not apply.
    spec_errors: Vec<SpecError>,
}

impl InstanceLister<'_> {
    fn add_spec(&mut self, spec: &Spec, file: Option<&Path>) -> Result<(), Error> {
        match self
            .campaign
            .with
            .as_ref()
            .map_or_else(|| Ok(vec![spec.clone()]), |keys| spec.with_keys(keys))
        {
            Ok(specs) => {
                for spec in &specs {
                    self.entries.push(InstanceEntry::from_spec(spec, file)?);
                }
            }
            Err(error) => self.spec_errors.push(error),
        }
        if self.campaign.with.is_some() && self.entries.len() > MAX_INSTANCES {
            return Err(Error::Setting(format!(
                "--with expands the campaign beyond the limit of {MAX_INSTANCES} instances"
            )));
        }
        Ok(())
    }

    /// Adds a DIMACS file unchanged, unless `--with` requires re-encoding it.
    fn add_file(&mut self, name: &Path, path: &Path) -> Result<(), Error> {
        let name = PathBuf::from_iter(
            name.components()
                .filter(|component| *component != Component::CurDir),
        );
        if ProblemFormat::from_path(path) == ProblemFormat::Dimacs && self.campaign.with.is_none() {
            self.entries.push(InstanceEntry::from_file(
                &name,
                path,
                self.campaign.relaxed,
            )?);
            return Ok(());
        }
        // A comma would terminate the value, so it is escaped. The entry stores the real path.
        let spec = format!(
            "constraints:file={}",
            name.to_string_lossy().replace(',', "%2C")
        );
        self.add_spec(&spec.parse().map_err(Error::from_instance)?, Some(path))
    }
}

/// Resolves the path in a spec's `file=` relative to `base`.
fn rebase_spec(spec: &str, base: &Path) -> String {
    let rebase_field = |field: &str| match field.split_once('=') {
        Some((key, path))
            if key
                .rsplit(':')
                .next()
                .unwrap_or(key)
                .trim()
                .eq_ignore_ascii_case("file") =>
        {
            format!("{key}={}", base.join(path.trim()).display())
        }
        _ => field.to_owned(),
    };
    spec.split(',')
        .map(rebase_field)
        .collect::<Vec<_>>()
        .join(",")
}

/// Recursively lists the instance files in `directory`, as relative paths. Skips hidden files and
/// `results`, and warns about files of other types.
///
/// # Errors
///
/// If the directory cannot be read, has no such file, or is `results` itself.
pub fn list_instance_files(
    directory: &Path,
    results: &Path,
    warnings: &mut Vec<String>,
) -> Result<Vec<PathBuf>, Error> {
    let canonicalize_path = |path: &Path| path.canonicalize().ok();
    if canonicalize_path(directory) == canonicalize_path(results) {
        return Err(Error::Setting(format!(
            "{} holds instances, so it cannot hold the results too; choose another directory",
            directory.display()
        )));
    }
    // Visiting each canonical path once also prevents symlink cycles.
    let mut visited_paths =
        HashSet::from([canonicalize_path(results), canonicalize_path(directory)]);
    let mut stack = vec![PathBuf::new()];
    let (mut files, mut skipped_files) = (Vec::new(), Vec::new());
    while let Some(relative_path) = stack.pop() {
        let current_directory = directory.join(&relative_path);
        for entry in
            fs::read_dir(&current_directory).map_err(Error::from_read(&current_directory))?
        {
            let entry = entry.map_err(Error::from_read(&current_directory))?;
            let (name, path) = (entry.file_name(), entry.path());
            // `curate` stores its campaign in `runs`, beside the family's manifest.
            let is_curation =
                || path.join(PLAN_FILE).exists() && current_directory.join(Manifest::FILE).exists();
            if name.as_encoded_bytes().starts_with(b".") || name == "runs" && is_curation() {
                continue;
            } else if path.is_dir() {
                stack.extend(
                    visited_paths
                        .insert(canonicalize_path(&path))
                        .then(|| relative_path.join(name)),
                );
            } else if is_instance(&path) {
                files.push(relative_path.join(name));
            } else if name != Manifest::FILE {
                skipped_files.push(relative_path.join(name));
            }
        }
    }
    if files.is_empty() {
        return Err(Error::Setting(format!(
            "{} holds no .cnf, .dimacs, .xcnf, .opb, .knf or .wcnf file, compressed or not",
            directory.display()
        )));
    }
    if !skipped_files.is_empty() {
        skipped_files.sort();
        let names = skipped_files
            .iter()
            .take(MAX_LISTED_FILES)
            .map(|file| file.display().to_string());
        let ellipsis = (skipped_files.len() > MAX_LISTED_FILES).then(|| "...".to_owned());
        warnings.push(format!(
            "{}: {} skipped, since only .cnf, .dimacs, .xcnf, .opb, .knf and .wcnf files are instances: {}",
            directory.display(),
            format_count(skipped_files.len(), "file"),
            Vec::from_iter(names.chain(ellipsis)).join(", ")
        ));
    }
    alphanumeric_sort::sort_path_slice(&mut files);
    Ok(files)
}

fn is_instance(path: &Path) -> bool {
    FileFormat::from_path(path) == Some(FileFormat::Dimacs)
        || ProblemFormat::from_path(path) != ProblemFormat::Dimacs
}
