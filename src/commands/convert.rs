//! `convert`: a proof or a formula in another notation or compression.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};
use toughnut_cnf::{
    Formula, Input, OutputFile, ReadError, Strictness, WriteError, reject_formula_overwrite,
    reject_overwrite,
};
use toughnut_constraints::{ConstraintSet, ProblemFormat};
use toughnut_files::{Export, ExportOptions, FileFormat};
use toughnut_formats::{Format, TranscribeError, transcribe};
use toughnut_lowering::shuffle_formula;

use super::check::args::select_notation;
use super::check::outputs::{detect_output_format, validate_dimacs_path};
use super::{CommandResult, print_warnings};

/// Rewrite a proof or a formula in another notation or compression
#[derive(clap::Args)]
#[command(after_help = "\
A proof is copied step by step, unchecked and untrimmed. OUT may name another rule, as in DRAT to
DPR, or the DRAT that a FRAT proof contains; to add or remove hints, use `check --emit`. A malformed
proof gives no file, though standard output gets the steps before the error.

IN is a formula if it has a `p cnf` header or is named .cnf. Of its comments, those that begin with
`c toughnut` are kept, and so are `c t`, `c p show`, `c ind` and `c p weight`, which model counters
read. --shuffle renames the variables in the latter, and drops the former.

An OPB, KNF or WCNF file becomes what `gen` would write in the format that OUT names, or else
DIMACS, with a warning if that loses an objective. To the same format, it is checked and copied.

Examples:
  toughnut convert proof.drat.zst - | less
  toughnut convert proof.lrat proof.lrat.xz --binary
  toughnut convert formula.cnf.lzma formula.cnf.zst
  toughnut convert problem.opb problem.cnf
  toughnut convert formula.cnf shuffled.cnf --shuffle 1")]
pub struct Args {
    /// A proof, a DIMACS, OPB, KNF or WCNF file, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write, whose name chooses the compression, and the format of constraints, or - for standard output
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// Write the proof in binary
    #[arg(long)]
    binary: bool,
    /// The format of the proof that is read [default: from its name and content]
    #[arg(long, value_name = "FORMAT")]
    format: Option<Format>,
    /// Use the clauses of a file whose header is missing or wrong
    #[arg(long, conflicts_with_all = ["binary", "format"])]
    relaxed: bool,
    /// Permute a formula's variables, signs, clauses and literals by this seed
    #[arg(long, value_name = "SEED", conflicts_with_all = ["binary", "format"])]
    shuffle: Option<u64>,
}

pub fn run_command(args: Args) -> CommandResult {
    if !args.writes_to_stdout() {
        reject_overwrite(&args.output, [&args.input])?;
    }
    let mut input = Input::open(&args.input)?;
    let format = ProblemFormat::detect(&mut input)?;
    if format != ProblemFormat::Dimacs {
        return args.convert_constraints(input, format).map(|()| 0);
    }
    // Clauses with no header look like DRAT, so only the extension or a flag identifies them.
    if input.has_dimacs_header()?
        || args.relaxed
        || (args.format.is_none() && has_dimacs_extension(&args.input))
    {
        args.convert_formula(input)?;
    } else {
        args.convert_proof(input)?;
    }
    Ok(0)
}

fn has_dimacs_extension(path: &Path) -> bool {
    FileFormat::from_path(path) == Some(FileFormat::Dimacs)
}

impl Args {
    fn writes_to_stdout(&self) -> bool {
        self.output == Path::new("-")
    }

    /// Writes the same output as `gen`. If the format is unchanged, validates and copies the
    /// content, since only the compression may differ.
    fn convert_constraints(&self, input: Input, format: ProblemFormat) -> anyhow::Result<()> {
        let name = input.name().to_owned();
        if self.binary || self.format.is_some() || self.relaxed {
            bail!(
                "{name} holds constraints; --binary and --format are for proofs, and --relaxed is for DIMACS"
            );
        }
        let mut options = ExportOptions::default();
        match FileFormat::from_path(&self.output) {
            Some(format) => options.format = format,
            None => validate_dimacs_path(&self.output)?,
        }
        let keeps_format = matches!(
            (format, options.format),
            (ProblemFormat::Opb, FileFormat::Opb)
                | (ProblemFormat::Wcnf, FileFormat::Wcnf)
                | (ProblemFormat::Knf, FileFormat::Knf)
        );
        if keeps_format && self.shuffle.is_none() {
            let mut bytes = Vec::new();
            let read_result = input.into_reader()?.read_to_end(&mut bytes);
            read_result.map_err(|error| anyhow!("cannot read {name}: {error}"))?;
            ConstraintSet::read(Input::from_bytes(name, &bytes[..]), format)?;
            return self.write_output(|out| {
                Ok(out.write_all(&bytes).map_err(|e| self.to_write_error(e))?)
            });
        }
        let shuffle = self.shuffle.map(|seed| format!(",shuffle={seed}"));
        let spec = format!(
            "constraints:file={}{}",
            self.input.display(),
            shuffle.unwrap_or_default()
        );
        let spec = spec.parse()?;
        let export = Export::from_constraints(&spec, ConstraintSet::read(input, format)?, options)?;
        if export.encoding().problem().objective().is_some() && !export.has_objective() {
            print_warnings(&[format!(
                "{} has no objective, so that of {name} is omitted",
                options.format
            )]);
        }
        self.write_output(|out| {
            Ok(export
                .write(out)
                .map_err(|error| self.to_write_error(error))?)
        })
    }

    fn convert_formula(&self, input: Input) -> anyhow::Result<()> {
        if self.binary || self.format.is_some() {
            bail!(
                "{} is a formula, and --binary and --format are for proofs",
                input.name()
            );
        }
        validate_dimacs_path(&self.output)?;
        let strictness = if self.relaxed {
            Strictness::Relaxed
        } else {
            Strictness::Strict
        };
        self.write_output(|output| {
            let parsed_cnf = Formula::read_with(input, strictness)?;
            print_warnings(&parsed_cnf.warnings);
            let formula = match self.shuffle {
                Some(seed) => shuffle_formula(&parsed_cnf.formula, seed),
                None => parsed_cnf.formula,
            };
            Ok(formula
                .write(output)
                .map_err(|error| self.to_write_error(error))?)
        })
    }

    fn convert_proof(&self, input: Input) -> anyhow::Result<()> {
        if self.shuffle.is_some() {
            bail!(
                "{} has no `p cnf` header, so it is a proof, and --shuffle is for formulas; for clauses with no header, add --relaxed",
                input.name()
            );
        }
        let output_format = detect_output_format(&self.output, select_notation(self.binary))?;
        if has_dimacs_extension(&self.output) {
            bail!(
                "{} has no `p cnf` header, so it is a proof, and {} names a formula; for clauses with no header, add --relaxed",
                input.name(),
                self.output.display()
            );
        }
        if !self.writes_to_stdout() {
            reject_formula_overwrite(&self.output)?;
        }
        self.write_output(|output| {
            match transcribe(
                input,
                self.format,
                output,
                output_format,
                select_notation(self.binary),
            ) {
                Ok(warnings) => {
                    print_warnings(&warnings);
                    Ok(())
                }
                Err(TranscribeError::Write(error)) => Err(self.to_write_error(error).into()),
                Err(error @ TranscribeError::NeedsFormula(..)) => Err(anyhow!(
                    "{error}; use `toughnut check FORMULA PROOF --emit OUT`"
                )),
                Err(error @ TranscribeError::Read(ReadError::Malformed { .. }))
                    if !self.writes_to_stdout() =>
                {
                    Err(anyhow!(
                        "{error}. To see the steps before that, convert to - (standard output)"
                    ))
                }
                Err(error) => Err(error.into()),
            }
        })
    }

    fn write_output(
        &self,
        write_content: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        if self.writes_to_stdout() {
            return write_content(&mut io::stdout().lock());
        }
        let mut file = OutputFile::create(&self.output)?;
        write_content(&mut file)?;
        Ok(file.commit()?)
    }

    fn to_write_error(&self, error: io::Error) -> WriteError {
        let path = if self.writes_to_stdout() {
            Path::new("standard output")
        } else {
            &self.output
        };
        WriteError::new(path, error)
    }
}
