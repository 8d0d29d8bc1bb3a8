//! `toughnut solve`: one solver on one instance, with the SAT Competition's output.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::bail;
use toughnut::backends::{Answer, SolverRun, UnknownReason};
use toughnut::certify::{CertifyResult, CheckMode, Runner, Status};
use toughnut::encoders::{Instance, Source};
use toughnut::formats::{Format, Notation};
use toughnut_cnf::{
    Input, OutputFile, ReadError, WriteError, reject_formula_overwrite, reject_overwrite,
};
use toughnut_families::Encoding;
use toughnut_verifier::{CheckError, TrimmedProof, convert_proof, trim_proof};

use super::CommandResult;
use super::check::args::select_notation;
use super::check::outputs::{detect_output_format, write_proof};
use super::solver_args::{self, SolverArgs};

const EXAMPLES: &str = "Examples:
  toughnut solve coins:8x13
  toughnut solve formula.cnf proof.drat
  toughnut solve mchess:10 --solver cadical --timeout 60 --proof board.lrat.zst";

/// Solve an instance, and print `s` and `v` lines as in the SAT Competition
///
/// A model, or an external solver's proof, is checked before the answer is printed. A comment line
/// marks any other answer as unchecked. Exits with 10 for satisfiable, 20 for unsatisfiable and 0
/// for unknown.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A spec such as mchess:8, a DIMACS, OPB, KNF or WCNF file, or - for standard input
    instance: OsString,
    /// The same as --proof, as in the SAT Competition's calling convention
    #[arg(value_name = "PROOF", group = "proof_path")]
    positional_proof: Option<PathBuf>,
    #[command(flatten)]
    solver_args: SolverArgs,
    /// Write the refutation, if there is one. The name chooses the format (.drat, .lrat, .pbp, ...; else
    /// DRAT, or DPR if it has witnesses) and the compression (.gz, .bz2, .xz, .zst). Only .dsr and .lsr
    /// allow symmetry breaking
    #[arg(long, value_name = "FILE", group = "proof_path")]
    proof: Option<PathBuf>,
    /// Write the proof in binary
    #[arg(long, requires = "proof_path")]
    binary: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// The output file, format and notation of the proof.
struct ProofOutput {
    file: OutputFile,
    /// The format that the file extension selects, if any.
    format: Option<Format>,
    notation: Notation,
}

pub fn run_command(mut args: Args) -> CommandResult {
    if let Some(path) = args.positional_proof.take() {
        if let Ok(Source::Spec(_)) = Source::parse(path.as_os_str()) {
            bail!(
                "`solve` takes one instance and then a proof file, but {} is a second instance",
                path.display()
            );
        }
        args.proof = Some(path);
    }
    let source = Source::parse(&args.instance)?;
    let destination = args
        .proof
        .as_deref()
        .map(|path| args.open_proof_output(path, &source))
        .transpose()?;
    let runner = solver_args::create_runner()?;
    let Some(cached_instance) = args.solver_args.load_instance(&source, &runner)? else {
        return args.print_answer(
            &source,
            &Answer::Unknown(UnknownReason::Interrupted),
            None,
            None,
        );
    };
    let mut job = args.solver_args.build_job(&cached_instance);
    let is_builtin = args.solver_args.solver.is_builtin();
    job.request.proof = destination.is_some() || !is_builtin;
    job.check.mode = match destination {
        _ if is_builtin => CheckMode::Skipped,
        Some(_) => CheckMode::Trimming,
        None => CheckMode::Afterwards,
    };
    job.request.prefer_hints = destination.as_ref().is_some_and(|output| {
        output
            .format
            .is_some_and(|format| format.is_hinted() || format == Format::VeriPb)
    });
    job.request.allow_substitution = destination
        .as_ref()
        .is_some_and(|output| matches!(output.format, Some(Format::Dsr | Format::Lsr)));
    let spinner = super::spinner::start_spinner(format!("solving {source}"), None);
    let CertifyResult {
        run,
        mut verification,
        ..
    } = runner.certify(&job)?;

    let instance = Arc::clone(cached_instance.instance());
    let has_failed_check = match run.answer {
        Answer::Unknown(_) => false,
        Answer::Unsat(_) if is_builtin || run.proof().is_none() => {
            verification.status == Status::Wrong
        }
        _ => !verification.is_verified(),
    };
    let unknown_reason = match (&run.answer, destination) {
        _ if has_failed_check && runner.is_stopped() => Some(UnknownReason::Interrupted),
        _ if has_failed_check => Some(UnknownReason::GaveUp(
            verification.detail.take().unwrap_or_default(),
        )),
        (&Answer::Unsat(kind), Some(destination)) => {
            spinner.set_message(format!("writing the proof of {source}"));
            // The solver's own steps are kept, unless they lack hints or have invalid deletions.
            let trimmed = verification
                .trimmed
                .take()
                .filter(|_| job.request.prefer_hints || verification.deletes_too_early);
            destination.write_converted(
                &runner,
                Arc::clone(&instance),
                kind.zip(run.proof()),
                trimmed,
            )?
        }
        _ => None,
    };
    let answer = match (unknown_reason, &run.answer) {
        (Some(reason), _) => Answer::Unknown(reason),
        // The solver's proof format may differ from that of the output file.
        (None, Answer::Unsat(_)) => Answer::Unsat(None),
        (None, answer) => answer.clone(),
    };
    drop(spinner);
    // For a constraint file, print the model over the file's variables, not the CNF variables.
    let file_encoding = instance.encoding.as_ref().filter(|encoding| {
        encoding.spec().file().is_some() && encoding.input_constraints().is_some()
    });
    args.print_answer(
        &source,
        &answer,
        Some((&run, verification.is_verified())),
        file_encoding,
    )
}

impl Args {
    /// Fails before any solver runs if the proof cannot be written.
    fn open_proof_output(&self, path: &Path, source: &Source) -> anyhow::Result<ProofOutput> {
        if path == Path::new("-") {
            bail!(
                "standard output is reserved for the answer, so the proof needs a file or a named pipe"
            );
        }
        if !self.solver_args.solver.writes_proofs() {
            bail!(
                "{} writes no proofs; choose another solver, or put {{proof}} in its command",
                self.solver_args.solver.name()
            );
        }
        reject_overwrite(path, source.file())?;
        reject_formula_overwrite(path)?;
        let notation = select_notation(self.binary);
        let format = detect_output_format(path, notation)?;
        Ok(ProofOutput {
            file: OutputFile::create(path)?,
            format,
            notation,
        })
    }

    fn print_answer(
        &self,
        source: &Source,
        answer: &Answer,
        result: Option<(&SolverRun, bool)>,
        file_encoding: Option<&Encoding>,
    ) -> CommandResult {
        let solver = self.solver_args.solver.name();
        let run = result.map(|(run, _)| run);
        let is_verified = result.is_some_and(|(_, is_verified)| is_verified);
        let answered_by = run.and_then(|run| run.answered_by.as_deref());
        let mut out = io::BufWriter::new(io::stdout().lock());
        let (mut solution, mut cost) = (None, None);
        if let (Answer::Sat(model), Some(encoding)) = (answer, file_encoding) {
            let values = encoding.project_model(model);
            cost = encoding.verify_values(&values)?.cost;
            solution = Some((encoding, values));
        }
        if self.json {
            let (status, model, reason) = match answer {
                Answer::Sat(model) => {
                    let values = solution.as_ref().map_or(model, |(_, values)| values);
                    ("sat", Some(values.literals()), None)
                }
                Answer::Unsat(_) => ("unsat", None, None),
                Answer::Unknown(reason) => ("unknown", None, Some(reason.to_string())),
            };
            let mut line = serde_json::json!({
                "instance": source.to_string(),
                "status": status,
                "verified": is_verified && reason.is_none(),
                "solver": solver,
                "answered_by": reason.is_none().then(|| answered_by.unwrap_or(solver)),
                "detail": reason,
                "solve_seconds": run.map(|run| run.usage.wall.as_secs_f64()),
                "proof": self.proof.as_ref().filter(|_| matches!(answer, Answer::Unsat(_))).map(|path| path.to_string_lossy()),
                "model": model,
            });
            if let Some(cost) = cost {
                line["cost"] = serde_json::to_value(cost)?;
            }
            writeln!(out, "{line}")?;
        } else if let Some((encoding, values)) = solution {
            if let Some(name) = answered_by {
                writeln!(out, "c toughnut answered-by {name}")?;
            }
            if let Some(cost) = cost {
                writeln!(out, "o {cost}")?;
            }
            writeln!(out, "s SATISFIABLE")?;
            encoding.write_values(&values, &mut out)?;
        } else {
            if matches!(answer, Answer::Unsat(_)) && !is_verified {
                writeln!(
                    out,
                    "c toughnut unchecked answer; `toughnut certify` checks refutations"
                )?;
            }
            answer.write(answered_by, &mut out)?;
        }
        out.flush()?;
        Ok(answer.exit_status())
    }
}

impl ProofOutput {
    /// Converts the solver's proof to the requested format, or returns why no proof can be written.
    /// `trimmed` is the trimmed proof from an earlier check, if any.
    fn write_converted(
        self,
        runner: &Runner,
        instance: Arc<Instance>,
        proof: Option<(Format, &Path)>,
        trimmed: Option<TrimmedProof>,
    ) -> anyhow::Result<Option<UnknownReason>> {
        let Some((input_format, path)) = proof else {
            return Ok(Some(UnknownReason::GaveUp(
                "the solver says unsatisfiable and wrote no proof".to_owned(),
            )));
        };
        let Self {
            mut file,
            format,
            notation,
        } = self;
        let format = match (format, input_format) {
            (Some(format), _) => format,
            (None, Format::Xlrup) => input_format,
            (None, _) => Format::new(input_format.rule(), false),
        };
        // Trimming would renumber XLRUP for the expanded formula.
        let trimmed = trimmed.filter(|_| [input_format, format] != [Format::Xlrup; 2]);
        let input = Input::from_reader("the solver's proof", std::fs::File::open(path)?);
        let convert_file = move || {
            let mut write_trimmed = |trimmed| {
                write_proof(&instance, &trimmed, &mut file, format, notation)
                    .map_err(CheckError::Write)
            };
            let result = match (trimmed, format) {
                (Some(trimmed), _) => write_trimmed(trimmed),
                (None, Format::VeriPb) => {
                    trim_proof(&instance.formula, input, input_format).and_then(write_trimmed)
                }
                _ => convert_proof(
                    &instance.formula,
                    input,
                    input_format,
                    &mut file,
                    format,
                    notation,
                ),
            };
            (result, file)
        };
        match runner.run_interruptible(convert_file) {
            None => Ok(Some(UnknownReason::Interrupted)),
            Some((Ok(()), file)) => Ok(file.commit().map(|()| None)?),
            Some((Err(CheckError::Write(error)), file)) => {
                Err(WriteError::new(file.path(), error).into())
            }
            Some((
                Err(
                    error @ (CheckError::NotVerified(_)
                    | CheckError::Read(
                        ReadError::Malformed { .. }
                        | ReadError::Unsupported { .. }
                        | ReadError::UnsupportedStep { .. },
                    )),
                ),
                _,
            )) => Ok(Some(UnknownReason::GaveUp(format!(
                "the solver says unsatisfiable, but {error}"
            )))),
            Some((Err(error), _)) => Err(error.into()),
        }
    }
}
