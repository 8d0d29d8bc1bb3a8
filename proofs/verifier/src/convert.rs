//! Rewrites a refutation in another format.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use toughnut_cnf::{Formula, Input, Lit};
use toughnut_formats::{
    Addition, Batch, Format, Notation, ProofReader, ProofWriter, Step, TranscribeError, transcribe,
};

use crate::shared::literals::has_duplicate_literal;
use crate::{CheckError, Options, TrimmedProof, check_proof};

/// Converts a refutation of `formula` from `input_format` to `output_format`.
///
/// The proof is checked and trimmed if hints must be added, or must be preserved while a clause of
/// `formula` has a duplicate literal. Otherwise it is streamed unchecked, and a final empty clause
/// is appended if the output has no hints and lacks one.
///
/// # Errors
/// If the proof cannot be read or written, or needs hints and is not verified.
pub fn convert_proof(
    formula: &Formula,
    proof: Input,
    input_format: Format,
    output: impl Write,
    output_format: Format,
    notation: Notation,
) -> Result<(), CheckError> {
    let expanded_formula = formula.expanded()?;
    let needs_check = match output_format {
        Format::Xlrup => input_format != Format::Xlrup,
        _ if [Format::VeriPb, Format::Xlrup].contains(&input_format) => true,
        Format::VeriPb => true,
        Format::Frat => input_format != Format::Frat,
        _ => {
            output_format.is_hinted()
                && (!input_format.is_hinted()
                    || expanded_formula.clauses().any(has_duplicate_literal))
        }
    };
    if needs_check {
        return trim_proof(formula, proof, input_format)?
            .write(output, output_format, notation)
            .map_err(CheckError::Write);
    }

    if [Format::Frat, Format::Xlrup].contains(&output_format) {
        return match transcribe(
            proof,
            Some(input_format),
            output,
            Some(output_format),
            notation,
        ) {
            Ok(_warnings) => Ok(()),
            Err(TranscribeError::Read(error)) => Err(error.into()),
            Err(TranscribeError::Write(error)) => Err(CheckError::Write(error)),
            Err(other) => Err(CheckError::Write(io::Error::new(
                io::ErrorKind::InvalidInput,
                other,
            ))),
        };
    }

    let clause_count = expanded_formula.num_clauses() as u64;
    let mut reader = ProofReader::new(proof, Some(input_format), None, clause_count)?;
    let mut writer =
        ProofWriter::new(output, output_format, notation).with_formula_clause_count(clause_count);
    let drops_ids = reader.format().is_hinted() && !output_format.is_hinted();
    let mut lemmas: FxHashMap<u64, Box<[Lit]>> = FxHashMap::default();
    let (mut batch, mut has_empty_clause) = (Batch::new(), output_format.is_hinted());
    let mut write_step = |step: &Step| writer.write(step).map_err(CheckError::Write);
    while reader.read(&mut batch)? {
        for (step, _) in batch.steps() {
            match step {
                Step::DeleteIds(ids) if drops_ids => {
                    for id in ids.iter().map(|&id| id as u64) {
                        match lemmas.remove(&id) {
                            Some(lemma) => write_step(&Step::Delete(&lemma))?,
                            None if id <= clause_count => {
                                write_step(&Step::Delete(expanded_formula.clause(id as usize - 1)))?
                            }
                            None => {}
                        }
                    }
                }
                Step::Add(addition) => {
                    has_empty_clause |= addition.clause.is_empty();
                    if drops_ids {
                        lemmas.insert(addition.id, addition.clause.into());
                    }
                    write_step(&step)?;
                }
                _ => write_step(&step)?,
            }
        }
    }
    if !has_empty_clause {
        write_step(&Step::Add(Addition::default()))?;
    }
    writer.finish().map(drop).map_err(CheckError::Write)
}

/// Checks a refutation in `format`, and returns the needed steps with their hints.
///
/// # Errors
/// If the proof cannot be read, or is not verified.
pub fn trim_proof(
    formula: &Formula,
    proof: Input,
    format: Format,
) -> Result<TrimmedProof, CheckError> {
    let options = Options {
        format: Some(format),
        trim: true,
        ..Options::default()
    };
    let report = check_proof(formula, proof, &options)?;
    report
        .trimmed
        .ok_or(CheckError::NotVerified(report.verdict))
}
