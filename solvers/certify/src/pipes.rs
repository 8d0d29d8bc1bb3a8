//! Named pipes from a solver to the checker, so that a proof is checked as it is written and never
//! reaches the disk.
//!
//! Writes to a pipe cannot be undone. The CaDiCaL inside `auto` may be interrupted, so it has a
//! separate pipe, and only the answering solver's pipe is used. Kissat writes a file instead:
//! without hints the checker would buffer an unbounded number of steps.

use std::fs::File;
use std::io::{self, Cursor, PipeReader, Read};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustix::fs::{CWD, FileType, Mode, OFlags, fcntl_setfl, mknodat, open};
use tempfile::TempDir;
use toughnut_backends::{ProofKind, ScratchDir, SolverRun};
use toughnut_cnf::Input;
use toughnut_common::BackgroundTask;
use toughnut_files::Instance;
use toughnut_formats::RedundancyRule;
use toughnut_portfolio::{CDCL_PROOFS_OPTION, CdclSolver, ProofStreaming, SolverEntry};
use toughnut_verifier::{Options, check_proof};

use crate::proof::classify_report;
use crate::{Runner, VerificationResult, worker};

pub(crate) struct ProofPipes {
    main: CheckedPipe,
    cadical: Option<CheckedPipe>,
    directory: TempDir,
}

struct CheckedPipe {
    path: PathBuf,
    /// While this is open the checker does not see EOF, whenever the solver opens the pipe.
    write_end: File,
    checker: BackgroundTask<VerificationResult>,
}

impl ProofPipes {
    /// Creates the named pipes for `solver`, and starts their checkers.
    pub fn open(
        solver: &SolverEntry,
        instance: &Arc<Instance>,
        options: &Options,
        prefer_hints: bool,
        scratch: &ScratchDir,
    ) -> io::Result<Self> {
        let directory = scratch.create_subdirectory().map_err(io::Error::other)?;
        let open_pipe = |name: &str, streaming| {
            let path = directory.path().join(name);
            let (read_end, instance, mut options) =
                (create_fifo(&path)?, Arc::clone(instance), options.clone());
            // A one-step proof can parse both with and without hints, so the format is set.
            if streaming == ProofStreaming::Rat {
                options.format = Some(ProofKind::new(RedundancyRule::Rat, prefer_hints));
            }
            let write_end = File::options().write(true).open(&path)?;
            let checker =
                BackgroundTask::spawn(move || check_stream(&instance, read_end.into(), &options))?;
            io::Result::Ok(CheckedPipe {
                path,
                write_end,
                checker,
            })
        };
        // The directory is passed in an option, so its path must be UTF-8.
        let is_portfolio =
            solver.streaming == ProofStreaming::Portfolio && directory.path().to_str().is_some();
        Ok(Self {
            main: open_pipe(solver.name, solver.streaming)?,
            cadical: is_portfolio
                .then(|| open_pipe(CdclSolver::Cadical.name(), ProofStreaming::Rat))
                .transpose()?,
            directory,
        })
    }

    /// The path of the pipe to which the solver writes its proof.
    pub fn path(&self) -> &Path {
        &self.main.path
    }

    /// The additional argument for the solver's worker.
    pub fn arguments(&self) -> Option<String> {
        let option = format!("{CDCL_PROOFS_OPTION}{}", self.directory.path().display());
        self.cadical
            .as_ref()
            .map(|_| worker::format_option(&option))
    }

    /// The file of the refutation, if Kissat has written one and the pipes are unused.
    pub fn kissat_proof_path(&self) -> Option<PathBuf> {
        Some(self.directory.path().join(CdclSolver::Kissat.name())).filter(|path| path.is_file())
    }

    /// Waits for the checker, once the solver has ended.
    pub fn finish(self, run: &SolverRun, runner: &Runner) -> VerificationResult {
        let is_cadical =
            run.answered_by.as_deref().and_then(CdclSolver::from_name) == Some(CdclSolver::Cadical);
        let pipe = self.cadical.filter(|_| is_cadical).unwrap_or(self.main);
        drop(pipe.write_end);
        pipe.checker
            .join_unless(&|| runner.is_stopped())
            .unwrap_or_else(VerificationResult::interrupted)
    }
}

/// Creates a named pipe at `path` and returns its read end.
fn create_fifo(path: &Path) -> io::Result<OwnedFd> {
    mknodat(CWD, path, FileType::Fifo, Mode::RUSR | Mode::WUSR, 0)?;
    // A blocking open would wait for a writer.
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let read_end = open(path, flags, Mode::empty())?;
    fcntl_setfl(&read_end, OFlags::empty())?;
    // A larger pipe buffer only reduces blocking, so a failure is ignored.
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(&read_end, 1 << 20);
    Ok(read_end)
}

fn check_stream(
    instance: &Instance,
    mut pipe: PipeReader,
    options: &Options,
) -> VerificationResult {
    // Wait for the first byte, so that the formula is not copied for an unused pipe.
    let mut first_byte = [0];
    let Ok(rest) = pipe
        .read_exact(&mut first_byte)
        .and_then(|()| pipe.try_clone())
    else {
        // A formula with the empty clause is refuted by a proof of no steps.
        if instance.formula.clauses().any(<[_]>::is_empty) {
            let empty_proof = Input::from_bytes("the proof", "");
            let result = classify_report(check_proof(&instance.formula, empty_proof, options));
            return VerificationResult {
                proof_bytes: Some(0),
                ..result
            };
        }
        return VerificationResult::unverified("the solver offers no proof");
    };
    let input = Input::from_reader("the proof", Cursor::new(first_byte).chain(rest));
    let progress = input.progress();
    let result = classify_report(check_proof(&instance.formula, input, options));
    // Drain the pipe regardless of the verdict, so that the solver's writes do not block.
    let unread_bytes = io::copy(&mut pipe, &mut io::sink()).unwrap_or(0);
    VerificationResult {
        proof_bytes: Some(progress.bytes_read() + unread_bytes),
        ..result
    }
}
