//! One run of a solver on a formula, from its command line to its answer.

use std::env;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use tempfile::TempDir;
use toughnut_cnf::{Model, OutputFile, SolverOutput};

use super::execute::{get_exit_status, max_answer_bytes};
use super::files::FormulaFiles;
use super::program::External;
use super::request::SolveRequest;
use super::template::RESULT_FILE;
use crate::competition::parse_answer;
use crate::{
    Answer, Backend, Error, ProofKind, ScratchDir, SolveDetails, Statistics, Task, UnknownReason,
    Usage,
};
use toughnut_process::{ANSWER_FILE, LOG_FILE, ProcessExit};

/// A finished run. Dropping it removes its files.
#[derive(Debug)]
#[non_exhaustive]
pub struct SolverRun {
    /// The solver's unverified answer.
    pub answer: Answer,
    /// The name of the answering solver, if the program is a portfolio.
    pub answered_by: Option<String>,
    /// The resource usage.
    pub usage: Usage,
    /// The search statistics parsed from the solver's output.
    pub statistics: Statistics,
    /// The first and the last 256 KiB of the solver's output. A long model is truncated.
    pub output: String,
    /// Whether the solver was suspended, as by SIGSTOP. Wall time includes the suspension.
    pub was_suspended: bool,
    /// The status with which the program exited, unless it was killed.
    pub exit_status: Option<i32>,
    /// The proof format, if the solver or its command declares it.
    pub declared_format: Option<ProofKind>,
    directory: TempDir,
    proof: Option<PathBuf>,
    _scratch: Arc<ScratchDir>,
}

impl SolverRun {
    /// Runs a backend in this process, with no limits. Only its wall time is measured.
    ///
    /// # Errors
    ///
    /// The errors of [`Backend::solve`].
    pub fn in_process(
        backend: &dyn Backend,
        task: &Task<'_>,
        request: &SolveRequest,
        scratch: &Arc<ScratchDir>,
    ) -> Result<Self, Error> {
        let (directory, details, start) = (
            scratch.create_subdirectory()?,
            OnceLock::new(),
            Instant::now(),
        );
        let path = directory.path().join("proof");
        let answer = backend.solve(&Task {
            proof: request.proof.then_some(&path),
            prefer_hints: request.prefer_hints,
            allow_substitution: request.allow_substitution,
            seed: request.seed,
            details: Some(&details),
            ..*task
        })?;
        let declared_format = match answer {
            Answer::Unsat(proof_kind) => proof_kind,
            _ => None,
        };
        let mut usage = Usage::default();
        usage.wall = start.elapsed();
        let SolveDetails {
            answered_by,
            statistics,
        } = details.into_inner().unwrap_or_default();
        Ok(Self {
            answer,
            answered_by,
            usage,
            statistics,
            output: String::new(),
            was_suspended: false,
            exit_status: None,
            declared_format,
            directory,
            proof: Some(path).filter(|path| declared_format.is_some() && path.is_file()),
            _scratch: Arc::clone(scratch),
        })
    }

    /// The path of the proof, with its format's extension, if the answer is UNSAT with a proof.
    pub fn proof(&self) -> Option<&Path> {
        self.written_proof()
            .filter(|_| matches!(self.answer, Answer::Unsat(_)))
    }

    /// The proof file that the solver wrote, regardless of the answer.
    pub fn written_proof(&self) -> Option<&Path> {
        self.proof.as_deref()
    }

    /// The artifacts: the start and end of the output, the answer, and the proof.
    pub fn list_artifacts(&self) -> Vec<PathBuf> {
        let output =
            [LOG_FILE, ANSWER_FILE, RESULT_FILE].map(|name| self.directory.path().join(name));
        let has_content =
            |path: &PathBuf| fs::metadata(path).is_ok_and(|metadata| metadata.len() > 0);
        output
            .into_iter()
            .filter(has_content)
            .chain(self.proof().map(Path::to_owned))
            .collect()
    }
}

impl External {
    /// Runs the program once, and measures it. With a `pipe`, the proof goes to that named pipe for
    /// the caller to read, and the run has no [proof](SolverRun::proof).
    ///
    /// # Errors
    ///
    /// If the program cannot be started or rejects the seed, if the run's files cannot be written,
    /// or if the program exceeds an rlimit inherited from this process.
    pub fn run(
        &self,
        formula: &FormulaFiles,
        request: &SolveRequest,
        pipe: Option<&Path>,
    ) -> Result<SolverRun, Error> {
        let directory = formula.scratch.create_subdirectory()?;
        let extension = self
            .proof_extension()
            .filter(|extension| !extension.is_empty());
        let written_path = directory
            .path()
            .join("proof")
            .with_extension(extension.unwrap_or("drat"));
        let exit = self.execute(
            formula,
            directory.path(),
            pipe.unwrap_or(&written_path),
            request,
        )?;
        let status = get_exit_status(&exit);
        let exit_status = status.as_ref().ok().copied();
        let (mut answer, answered_by) = match status {
            Ok(status) => read_answer(&exit, status, directory.path(), max_answer_bytes(formula))
                .map_err(Error::from_write(directory.path()))?,
            Err(reason) => (Answer::Unknown(reason), None),
        };

        // Only a regular file counts: reading a pipe or a device might never end.
        let has_proof = request.proof && self.writes_proofs() && written_path.is_file();
        let (mut proof, mut declared_format) =
            (has_proof.then(|| written_path.clone()), self.proof_kind());
        match &mut answer {
            Answer::Sat(model) => drop_expansion_variables(model, formula),
            Answer::Unsat(proof_kind) if has_proof => {
                // The format that the solver declares takes precedence.
                let path = proof_kind.map_or(written_path.clone(), |proof_kind| {
                    written_path.with_extension(proof_kind.extension())
                });
                fs::rename(&written_path, &path).map_err(Error::from_write(directory.path()))?;
                declared_format = proof_kind.or(declared_format);
                *proof_kind = declared_format.or(Some(ProofKind::Drat));
                proof = Some(path);
            }
            Answer::Unsat(_) if pipe.is_some() => {}
            Answer::Unsat(proof_kind) => *proof_kind = None,
            Answer::Unknown(_) => {}
        }
        Ok(SolverRun {
            answer,
            answered_by,
            usage: exit.usage,
            statistics: Statistics::parse(&exit.output),
            output: exit.output,
            was_suspended: exit.was_suspended,
            exit_status,
            declared_format,
            directory,
            proof,
            _scratch: Arc::clone(&formula.scratch),
        })
    }
}

impl Backend for External {
    fn name(&self) -> &str {
        &self.name
    }

    /// The `--version` output of a preset's program, or else a checksum of the program's file.
    fn version(&self) -> Option<String> {
        self.find_version()
    }

    fn solve(&self, task: &Task<'_>) -> Result<Answer, Error> {
        let (formula, scratch) = (task.assumed(), ScratchDir::new(&env::temp_dir(), None)?);
        let files = FormulaFiles::write(&formula, &Arc::new(scratch))?;
        let request = SolveRequest {
            proof: task.proof.is_some(),
            prefer_hints: task.prefer_hints,
            allow_substitution: task.allow_substitution,
            seed: task.seed,
        };
        let mut run = self.run(&files, &request, None)?;
        if let (Some(written_path), Some(requested_path)) = (run.proof(), task.proof) {
            let copy_proof =
                |output: &mut dyn Write| io::copy(&mut File::open(written_path)?, output).map(drop);
            OutputFile::write_with(requested_path, copy_proof)?;
        }
        run.answer.complete_model(&formula);
        task.report_details(SolveDetails {
            answered_by: run.answered_by,
            statistics: run.statistics,
        });
        Ok(run.answer)
    }
}

/// Returns the answer and the name of the answering portfolio solver.
fn read_answer(
    exit: &ProcessExit,
    status: i32,
    directory: &Path,
    max_bytes: u64,
) -> io::Result<(Answer, Option<String>)> {
    let mut text = Vec::new();
    let sources = [RESULT_FILE, ANSWER_FILE].map(|name| directory.join(name));
    for source in sources.iter().filter(|source| source.is_file()) {
        File::open(source)?.take(max_bytes).read_to_end(&mut text)?;
        text.push(b'\n');
    }
    let text = String::from_utf8_lossy(&text);
    let output = SolverOutput::parse(&text);
    let reason = if exit.answer_overflowed && !output.has_multiple_models() {
        UnknownReason::Crash("its `s` and `v` lines are far longer than any answer".to_owned())
    } else if let Some(result) = parse_answer(&output, status) {
        return Ok(result);
    } else {
        UnknownReason::Crash(exit.to_string())
    };
    Ok((Answer::Unknown(reason), None))
}

fn drop_expansion_variables(model: &mut Model, formula: &FormulaFiles) {
    if formula.expanded_variable_count > formula.variable_count {
        let original_literals = model
            .literals()
            .iter()
            .copied()
            .filter(|literal| literal.unsigned_abs() <= formula.variable_count);
        // A subset of consistent literals is consistent, so this cannot fail.
        *model = Model::from_literals(original_literals).unwrap_or_default();
    }
}
