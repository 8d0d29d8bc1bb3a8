//! The files that are written from a verified proof.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::bail;
use toughnut::encoders::Instance;
use toughnut::formats::{Format, Notation, RedundancyRule};
use toughnut_checker::write_instance_proof;
use toughnut_cnf::{
    OutputFile, WriteError, format_extension, reject_formula_overwrite, reject_overwrite,
};
use toughnut_verifier::TrimmedProof;

use super::deadline::{Deadline, DeadlineWriter};
use crate::commands::print_warnings;

#[derive(Clone, Copy)]
pub enum OutputKind {
    Core,
    /// The format defaults to the hinted format for the proof's rule.
    Proof(Option<Format>, Notation),
}

/// How an existing file at an output path is handled.
#[derive(Clone, Copy)]
pub enum OverwritePolicy {
    /// The file is replaced only if the proof is verified.
    OnSuccess,
    /// The file is truncated first, so that scripts cannot read a stale result. If the lemma output
    /// is the input proof, it is preserved until the lemmas are written.
    AsDratTrim,
}

/// Output files, opened before the check so that an invalid path fails early.
pub struct CheckOutputs(Vec<(OutputKind, OutputFile)>);

impl CheckOutputs {
    pub fn create(
        requests: Vec<(OutputKind, PathBuf)>,
        formula: Option<PathBuf>,
        proof: PathBuf,
        overwrite: OverwritePolicy,
    ) -> anyhow::Result<Self> {
        let (mut files, mut stale_paths, mut used_paths) =
            (Vec::new(), Vec::new(), Vec::from_iter(formula));
        for (kind, path) in requests {
            if path == Path::new("-") {
                bail!("cannot write to -: standard output is reserved for the verdict");
            }
            reject_overwrite(&path, &used_paths)?;
            match (reject_overwrite(&path, [&proof]), overwrite, kind) {
                (Ok(()), OverwritePolicy::AsDratTrim, _) if path.is_file() => {
                    stale_paths.push(path.clone())
                }
                (Err(_), OverwritePolicy::AsDratTrim, OutputKind::Proof(Some(Format::Drat), _)) => {
                }
                (overwrite_check, ..) => overwrite_check?,
            }
            if let OutputKind::Proof(..) = kind {
                reject_formula_overwrite(&path)?;
            }
            files.push((kind, OutputFile::create(&path)?));
            used_paths.push(path);
        }
        for path in stale_paths {
            File::create(&path).map_err(|error| WriteError::new(&path, error))?;
        }
        Ok(Self(files))
    }

    /// Returns false, with no file written, if the deadline passes.
    pub fn write(
        mut self,
        instance: &Instance,
        trimmed: &TrimmedProof,
        rule: RedundancyRule,
        deadline: Deadline,
    ) -> anyhow::Result<bool> {
        for (kind, file) in &mut self.0 {
            let output = DeadlineWriter(deadline, &mut *file);
            let result = match *kind {
                OutputKind::Core => trimmed.core_formula(&instance.formula)?.write(output),
                OutputKind::Proof(format, notation) => write_proof(
                    instance,
                    trimmed,
                    output,
                    format.unwrap_or(Format::new(rule, true)),
                    notation,
                ),
            };
            match result {
                Err(error) if error.kind() == io::ErrorKind::TimedOut && deadline.has_passed() => {
                    return Ok(false);
                }
                result => result.map_err(|error| WriteError::new(file.path(), error))?,
            }
        }
        self.0.into_iter().try_for_each(|(_, file)| file.commit())?;
        Ok(true)
    }
}

/// Writes a trimmed proof, and warns if a VeriPB proof cannot start from the constraints.
pub fn write_proof(
    instance: &Instance,
    trimmed: &TrimmedProof,
    output: impl io::Write,
    format: Format,
    notation: Notation,
) -> io::Result<()> {
    let is_derived = write_instance_proof(instance, trimmed, output, format, notation)?;
    let is_spec = (instance.encoding.as_ref())
        .is_some_and(|encoding| encoding.spec().to_string() == instance.name);
    if format == Format::VeriPb && is_spec && !is_derived {
        print_warnings(&[format!(
            "the clauses of {} cannot be derived from its constraints, so the VeriPB proof is about its DIMACS file",
            instance.name
        )]);
    }
    Ok(())
}

/// Returns the format for the extension of `path`. Fails if it does not support `notation`.
pub fn detect_output_format(path: &Path, notation: Notation) -> anyhow::Result<Option<Format>> {
    let format = Format::from_output_path(path)?;
    if format == Some(Format::VeriPb) && notation == Notation::Binary {
        bail!("VeriPB has no binary notation; omit --binary");
    }
    if notation == Notation::Text && format_extension(path).as_deref() == Some("xlrupb") {
        bail!("the extension .xlrupb names binary XLRUP; add --binary, or use .xlrup");
    }
    Ok(format)
}

/// Fails if the extension of `path` belongs to a proof format or a non-DIMACS formula format.
pub fn validate_dimacs_path(path: &Path) -> anyhow::Result<()> {
    const OTHER_EXTENSIONS: [&str; 7] = ["opb", "wcnf", "knf", "p", "pddl", "dat-s", "v"];
    let extension = format_extension(path).unwrap_or_default();
    if OTHER_EXTENSIONS.contains(&&extension[..])
        || !matches!(Format::from_output_path(path), Ok(None))
    {
        bail!(
            "cannot write {}: this is a formula in DIMACS, and .{extension} names another format; use the extension .cnf",
            path.display()
        );
    }
    Ok(())
}
