//! Copies a proof into another notation, step by step, with no formula and no check.

use std::io::{self, Write};

use toughnut_cnf::{Input, ReadError};

use crate::{Batch, Format, Notation, ProofReader, ProofWriter, RedundancyRule, Step, XlrupStep};

/// The reason why a proof was not copied completely.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TranscribeError {
    /// The input is unreadable or malformed. The steps before the error have been written.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// Writing failed, or the output format cannot represent a step.
    #[error(transparent)]
    Write(#[from] io::Error),
    /// One format has clause ids and the other has none, or numbers them differently.
    #[error("converting {0} to {1} needs the formula")]
    NeedsFormula(Format, Format),
}

/// Copies every step of a proof without checking it, and returns any warnings.
///
/// `input_format` is as for [`ProofReader::new`]. `output_format` defaults to the input's format.
/// It may differ in its redundancy rule, or be DRAT for a FRAT input.
///
/// ```
/// use toughnut_cnf::Input;
/// use toughnut_formats::{Notation, transcribe};
///
/// let (binary, mut text) = (Input::from_bytes("p.drat", b"a\x02\x05\0a\0"), Vec::new());
/// transcribe(binary, None, &mut text, None, Notation::Text)?;
/// assert_eq!(text, b"1 -2 0\n0\n");
/// # Ok::<(), toughnut_formats::TranscribeError>(())
/// ```
///
/// # Errors
/// If the proof cannot be read up to its first empty clause, or written in the requested format.
pub fn transcribe(
    proof: Input,
    input_format: Option<Format>,
    output: impl Write,
    output_format: Option<Format>,
    notation: Notation,
) -> Result<Vec<String>, TranscribeError> {
    let mut reader = ProofReader::new(proof, input_format, None, 0)?;
    let mut input_format = reader.format();
    if reader.is_format_detected() {
        // Detection determines only whether there are hints, not the redundancy rule.
        if output_format.is_none() {
            reader.ignore_witnesses();
        }
        input_format = if [Format::Frat, Format::Xlrup].contains(&input_format) {
            input_format
        } else {
            Format::new(RedundancyRule::Rat, input_format.is_hinted())
        };
    }
    let keeps_format = output_format.is_none();
    let output_format = output_format.unwrap_or(input_format);
    let has_veripb = [input_format, output_format].contains(&Format::VeriPb);
    if has_veripb
        || input_format.is_hinted() != output_format.is_hinted()
        || (output_format == Format::Frat && input_format != output_format)
    {
        return Err(TranscribeError::NeedsFormula(input_format, output_format));
    }

    let mut copier = StepCopier {
        writer: ProofWriter::new(output, output_format, notation),
        deferred_deletions: Some(Vec::new()),
    };
    let (mut batch, mut is_after_empty_clause) = (Batch::new(), false);
    let result = loop {
        match reader.read(&mut batch) {
            Ok(true) if keeps_format && batch.is_xlrup() => copier.writer.switch_to_xlrup(),
            Ok(true) => {}
            final_result => break final_result,
        }
        copier.copy_batch(&batch)?;
        if batch.ends_in_empty_clause() {
            is_after_empty_clause = true;
            reader.resume();
        }
    };
    copier.finish()?;
    let mut warnings = reader.warnings();
    match result {
        Err(error) if is_after_empty_clause => {
            warnings.push(format!(
                "{error}; this input follows the empty clause and is omitted"
            ));
        }
        result => _ = result?,
    }
    Ok(warnings)
}

struct StepCopier<W> {
    writer: ProofWriter<W>,
    /// Ids deleted before the first lemma. They are buffered because a hinted deletion starts with
    /// the latest id, which is unknown until the first lemma is read.
    deferred_deletions: Option<Vec<i64>>,
}

impl<W: Write> StepCopier<W> {
    fn copy_batch(&mut self, batch: &Batch) -> io::Result<()> {
        if self.writer.format() == Format::Frat {
            return batch
                .frat_steps()
                .try_for_each(|(step, _)| self.writer.write_frat(&step));
        }
        if !batch.is_xlrup() {
            return batch
                .steps()
                .try_for_each(|(step, _)| self.copy_clausal_step(step));
        }
        batch.xlrup_steps().try_for_each(|(step, _)| match step {
            XlrupStep::Clausal(step) => self.copy_clausal_step(step),
            _ => {
                self.write_deferred_deletions(0)?;
                self.writer.write_xlrup(&step)
            }
        })
    }

    fn copy_clausal_step(&mut self, step: Step) -> io::Result<()> {
        match (step, &mut self.deferred_deletions) {
            (Step::DeleteIds(ids), Some(deferred_ids)) => {
                deferred_ids.extend(ids);
                return Ok(());
            }
            (Step::Add(addition), Some(_)) => {
                self.write_deferred_deletions(addition.id.saturating_sub(1))?
            }
            _ => {}
        }
        self.writer.write(&step)
    }

    fn write_deferred_deletions(&mut self, latest_id: u64) -> io::Result<()> {
        let ids = self.deferred_deletions.take().unwrap_or_default();
        let Some(&max_id) = ids.iter().max() else {
            return Ok(());
        };
        self.writer.set_latest_id(latest_id.max(max_id as u64));
        self.writer.write(&Step::DeleteIds(&ids))
    }

    fn finish(mut self) -> io::Result<()> {
        self.write_deferred_deletions(0)?;
        self.writer.finish().map(drop)
    }
}
