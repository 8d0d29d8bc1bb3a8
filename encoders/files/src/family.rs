//! A directory of generated formulas with its manifest.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use toughnut_cnf::{ClauseSink, Compression, GbdHasher, WriteError, reject_overwrite};
use toughnut_puzzles::Spec;

use crate::export::{Export, ExportOptions, FileFormat};
use crate::family_error::FamilyError;
use crate::manifest::{Manifest, ManifestEntry};
use crate::manifest_file::{DirectoryLock, ManifestFile};

/// How the files of a family are written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FamilyOptions {
    /// The export options for each file.
    pub export: ExportOptions,
    /// The compression of each file, if any.
    pub compression: Option<Compression>,
}

/// Writes a file for each spec, and adds them to the directory's manifest, which it returns. So a
/// family can be built up by several calls, even concurrent ones. Each file is listed when it is
/// complete.
///
/// `on_written` receives each spec's position and its entry once the file is complete, and may add to the
/// entry.
///
/// # Errors
/// A spec or the directory is invalid, which is detected before the first file is written.
pub fn write_family(
    directory: impl AsRef<Path>,
    specs: &[Spec],
    options: FamilyOptions,
    mut on_written: impl FnMut(usize, &mut ManifestEntry),
) -> Result<Manifest, FamilyError> {
    let directory = directory.as_ref();
    let compression = options
        .compression
        .map(|kind| format!(".{}", kind.extension()));
    let extension = options.export.format.extension().to_owned() + &compression.unwrap_or_default();
    let format_file_name = |spec| match options.export.format {
        // Coq accepts a file only if its name is an identifier.
        FileFormat::Coq => format!("{}.{extension}", file_stem(spec).replace(['-', '+'], "_")),
        _ => format!("{}.{extension}", file_stem(spec)),
    };
    let names: Vec<_> = specs.iter().map(format_file_name).collect();
    let board_files: HashSet<_> = specs.iter().filter_map(Spec::file).collect();
    let lock = DirectoryLock::acquire(directory);
    let mut manifest = ManifestFile::read(directory)?;
    drop(lock);
    // Ranges ascend, so check in reverse: the last spec is the likeliest to exceed a limit.
    for (spec, name) in specs.iter().zip(&names).rev() {
        let path = directory.join(name);
        let companion = Export::new(spec, options.export)?.companion_path(&path);
        for output in companion.into_iter().chain([path]) {
            reject_overwrite(output, &board_files)?;
        }
    }
    fs::create_dir_all(directory).map_err(|error| WriteError::new(directory, error))?;

    manifest.refresh(&DirectoryLock::acquire(directory))?;
    for (index, (spec, name)) in specs.iter().zip(&names).enumerate() {
        let (export, mut locked_entry) = (Export::new(spec, options.export)?, None);
        export.save_with(&directory.join(name), |file| {
            locked_entry = Some((
                export.generate(name, file)?,
                DirectoryLock::acquire(directory),
            ));
            Ok(())
        })?;
        if let Some((mut entry, lock)) = locked_entry {
            on_written(index, &mut entry);
            manifest.insert_entry(entry, &lock)?;
        }
    }
    manifest.finish(&names, &DirectoryLock::acquire(directory))
}

/// A file name, without its extension, that needs no quoting in a shell, and that no other spec has.
pub fn file_stem(spec: &Spec) -> String {
    const MAX_LENGTH: usize = 120;
    let text = spec.to_string();
    let sanitize_character = |character: char| match character {
        ',' => '_',
        '+' => '+',
        _ if character.is_ascii_alphanumeric() => character,
        _ => '-',
    };
    let stem: String = text
        .chars()
        .map(sanitize_character)
        .take(MAX_LENGTH)
        .collect();
    let is_lossless = |value: &String| {
        value
            .bytes()
            .all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9'))
    };
    let has_lossless_values =
        (spec.generator_call()).is_none_or(|call| call.values().iter().all(is_lossless));
    if spec.file().is_none() && has_lossless_values && text.len() <= MAX_LENGTH {
        return stem;
    }
    // The stem is lossy, so a hash of the full text keeps names distinct.
    let mut hasher = GbdHasher::new();
    hasher.add_clause(&text.bytes().map(i32::from).collect::<Vec<_>>());
    format!("{stem}_{}", &hasher.finish()[..12])
}
