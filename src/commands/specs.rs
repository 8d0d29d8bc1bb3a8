//! Expansion and validation of spec arguments for `gen`, `explain`, `count`, `census` and `curate`.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::bail;
use clap::builder::{PathBufValueParser, TypedValueParser};
use toughnut::cnf::{Input, WriteError};
use toughnut::curation::{bundled_set, bundled_set_names};
use toughnut::puzzles::Spec;
use toughnut_constraints::ProblemFormat;
use toughnut_families::Encoding;
use toughnut_files::{FamilyDirectory, FileFormat, Manifest, ManifestEntry};
use toughnut_puzzles::limits::MAX_INSTANCES;

use super::{print_warnings, spinner};

/// Formats the `--help` text on families and their keys, followed by `examples`.
pub fn format_help(examples: &str) -> String {
    format!(
        "Specs are family:size[,key=value]...; a square is r3c4, or d6 as in chess.
The families, with their keys:
{}
A side or a number may be a range, as in 10..20/2.
A choice may be a list, as in amo=pairwise+product or card=all.
at-most= and at-least= also take min, max, min-1 and so on.
--family defines a further family by a command.
These names expand to the specs of a bundled set: {}.
A directory that gen or curate wrote expands to the specs in its manifest.

Examples:
{examples}",
        Spec::usage(),
        bundled_set_names().collect::<Vec<_>>().join(", ")
    )
}

/// Expands `arguments` to distinct specs.
pub fn expand_specs(arguments: &[String]) -> anyhow::Result<Vec<Spec>> {
    Ok(expand_with_entries(arguments)?.0)
}

/// Like [`expand_specs`], but rejects specs that are not puzzles.
pub fn expand_puzzles(arguments: &[String]) -> anyhow::Result<Vec<Spec>> {
    let specs = expand_specs(arguments)?;
    if let Some(spec) = specs.iter().find(|spec| !spec.has_puzzle()) {
        let Some(file) = spec.file().map(Path::display) else {
            bail!(
                "`{spec}` is not a puzzle, and this command takes a puzzle's spec, such as mchess:8"
            );
        };
        bail!(
            "{file} is a file, and this command takes a puzzle's spec, such as mchess:8 or domino:file={file}"
        );
    }
    Ok(specs)
}

/// Like [`expand_specs`], and also returns the manifest entries of sets and directories.
pub fn expand_with_entries(
    arguments: &[String],
) -> anyhow::Result<(Vec<Spec>, Vec<ManifestEntry>)> {
    spinner::run_with_label("reading the specs", || read_specs(arguments))
}

fn read_specs(arguments: &[String]) -> anyhow::Result<(Vec<Spec>, Vec<ManifestEntry>)> {
    // Validate the later specs first, since expanding an earlier range can be slow.
    for text in arguments
        .iter()
        .skip(1)
        .rev()
        .filter(|text| Spec::is_spec(text))
    {
        Spec::expand_reversed(text)?.next().transpose()?;
    }
    let (mut specs, mut entries) = (Vec::new(), Vec::new());
    for argument in arguments {
        if let Some(set) = bundled_set(argument) {
            for entry in &set.instances {
                specs.push(entry.spec.parse()?);
            }
            entries.extend(set.instances);
        } else if !Spec::is_spec(argument) && Path::new(argument).join(Manifest::FILE).exists() {
            let family = FamilyDirectory::read(argument)?;
            specs.extend(family.specs);
            entries.extend(family.manifest.instances);
        } else if !Spec::is_spec(argument) && Path::new(argument).is_file() {
            if FileFormat::from_path(argument).is_none()
                && ProblemFormat::from_path(argument) == ProblemFormat::Dimacs
                && !Input::open(argument)?.has_dimacs_header()?
            {
                bail!(
                    "{argument} holds no formula, and this command takes a spec, such as mchess:8 or domino:file={argument}"
                );
            }
            specs.extend(Spec::expand(&format!("constraints:file={argument}"))?);
        } else {
            specs.extend(Spec::expand(argument)?);
        }
    }
    Ok((deduplicate_specs(specs), entries))
}

/// Fails early if a formula exceeds the size limit. Expanding a range can be slow, so this checks
/// only the last `MAX_ENCODINGS` instances of each spec, which are the largest.
pub fn check_sizes(arguments: &[impl AsRef<OsStr>]) -> anyhow::Result<()> {
    const MAX_ENCODINGS: usize = 8;
    let texts = arguments
        .iter()
        .rev()
        .filter_map(|text| text.as_ref().to_str());
    for text in texts.filter(|text| Spec::is_spec(text)) {
        let (instances, mut max_size) = (Spec::expand_reversed(text)?, None);
        if arguments.len() == 1 && instances.len() == 1 {
            break;
        }
        for spec in instances.take(MAX_ENCODINGS) {
            let spec = spec?;
            if *max_size.get_or_insert(spec.size()) != spec.size() {
                break;
            }
            Encoding::check_size(&spec)?;
        }
    }
    Ok(())
}

/// Adds `keys` to each spec. Skips, with a warning, the specs to which they do not apply.
pub fn apply_keys(specs: &[Spec], keys: &str) -> anyhow::Result<Vec<Spec>> {
    let (mut variants, mut errors) = (Vec::new(), Vec::new());
    for spec in specs {
        match spec.with_keys(keys) {
            Ok(specs) => variants.extend(specs),
            Err(error) => errors.push(error),
        }
        if variants.len() > MAX_INSTANCES {
            bail!("--with {keys}: the limit is {MAX_INSTANCES} instances");
        }
    }
    match errors.first() {
        Some(first_error) if variants.is_empty() => bail!("{first_error}"),
        Some(first_error) => print_warnings(&[format!(
            "--with {keys} does not apply to {} of the {} specs, which are skipped; the first is {first_error}",
            errors.len(),
            specs.len()
        )]),
        None => {}
    }
    Ok(deduplicate_specs(variants))
}

fn deduplicate_specs(mut specs: Vec<Spec>) -> Vec<Spec> {
    let mut seen_specs = HashSet::new();
    specs.retain(|spec| {
        seen_specs.insert((
            spec.to_string(),
            spec.explicit_keys().any(|key| key == "odd"),
        ))
    });
    specs
}

/// Parses the `--svg` path, and rejects `-` and the extensions of other image formats.
pub fn build_svg_parser() -> impl TypedValueParser<Value = PathBuf> {
    const OTHER_FORMATS: [&str; 6] = ["png", "pdf", "jpg", "jpeg", "gif", "eps"];
    PathBufValueParser::new().try_map(|path| {
        let extension = path.extension().unwrap_or_default();
        if path == Path::new("-") {
            Err("standard output is reserved for the answer; --svg needs a file, such as board.svg")
        } else if OTHER_FORMATS
            .iter()
            .any(|e| extension.eq_ignore_ascii_case(e))
        {
            Err("pictures are SVG; use the extension .svg, and convert the file afterwards")
        } else {
            Ok(path)
        }
    })
}

pub fn to_stdout_error(error: io::Error) -> WriteError {
    WriteError::new("standard output", error)
}
