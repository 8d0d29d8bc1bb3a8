//! Exports a domino region in a non-clausal format: TPTP, PDDL, SDPA or Coq.

use std::fmt::Write as _;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use toughnut_cnf::Compression;
use toughnut_puzzles::{EncodingOptions, Puzzle, Spec};

use super::format::FileFormat;
use crate::region_exports::{ExportLanguage, RegionExport};

#[derive(Debug)]
pub(super) struct RegionFile {
    region_export: RegionExport,
    format: FileFormat,
}

impl RegionFile {
    /// Returns `None` if `format` is a constraint format, and an error if it cannot express `spec`.
    pub fn new(
        spec: &Spec,
        puzzle: &Puzzle,
        format: FileFormat,
        has_names: bool,
    ) -> Result<Option<Self>, String> {
        if !format.is_for_regions() {
            return Ok(None);
        }
        let Puzzle::Domino(region) = puzzle else {
            return Err(format!(
                "{format} encodes only domino tilings, so it needs an mchess: or domino: spec with no tatami= or monomers="
            ));
        };
        if let Some(key) = find_encoding_key(spec.options()) {
            return Err(format!("{format} has no clauses, so {key}= does not apply"));
        }
        let language = match format {
            FileFormat::Sdpa => ExportLanguage::Sdpa { has_names },
            _ if has_names => return Err(format!("{format} has no numbered variables to name")),
            FileFormat::Tptp => ExportLanguage::Tptp,
            FileFormat::Pddl => ExportLanguage::Pddl,
            _ => ExportLanguage::Coq,
        };
        let region_export = RegionExport::new(region, language)?;
        Ok(Some(Self {
            region_export,
            format,
        }))
    }

    pub fn write(
        &self,
        comments: impl Iterator<Item = String>,
        output: &mut dyn Write,
    ) -> io::Result<()> {
        let mut output = BufWriter::new(output);
        let (open, close) = self.format.comment_delimiters();
        for comment in comments {
            writeln!(output, "{open} {}{close}", escape_comment(&comment))?;
        }
        self.region_export.write(&mut output)?;
        output.flush()
    }
}

/// Returns `NAME-domain.pddl` for the `problem` path `NAME.pddl` or `NAME.pddl.xz`.
pub fn domain_path(problem: &Path) -> PathBuf {
    let uncompressed_path = match Compression::from_path(problem) {
        Some(_) => problem.with_extension(""),
        None => problem.to_owned(),
    };
    let mut name = uncompressed_path.file_stem().unwrap_or_default().to_owned();
    name.push("-domain.pddl");
    uncompressed_path.with_file_name(name)
}

/// Returns an encoding key that differs from its default.
fn find_encoding_key(options: EncodingOptions) -> Option<&'static str> {
    let defaults = EncodingOptions::default();
    let keys = [
        ("encoding", options.dominoes != defaults.dominoes),
        ("amo", options.at_most_one != defaults.at_most_one),
        ("order", options.order != defaults.order),
        ("symmetry", options.symmetry != defaults.symmetry),
        ("shuffle", options.shuffle != defaults.shuffle),
    ];
    keys.into_iter()
        .find_map(|(key, is_set)| is_set.then_some(key))
}

/// Percent-encodes what could make a comment, which may hold a file's name, parse as code.
/// Coq nests comments by `(*` and `*)` and reads strings inside them, and TPTP allows only ASCII.
fn escape_comment(comment: &str) -> String {
    let mut text = String::new();
    for byte in comment.bytes() {
        match byte {
            b' '..=b'~' if !b"*\"%".contains(&byte) => text.push(char::from(byte)),
            _ => _ = write!(text, "%{byte:02X}"),
        }
    }
    text
}
