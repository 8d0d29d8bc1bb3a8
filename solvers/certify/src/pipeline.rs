//! The certification pipeline: runs the solver, then verifies its model or proof.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use toughnut_backends::{
    Answer, Backend, ExitReason, External, FormulaFiles, ProcessExit, SolverRun, Task,
    UnknownReason,
};
use toughnut_checker::with_derivation_check;
use toughnut_files::Instance;
use toughnut_formats::{Format, RedundancyRule};
use toughnut_portfolio::ProofStreaming;
use toughnut_records::FormulaForm;
use toughnut_verifier::{Direction, Options};

use crate::pipes::ProofPipes;
use crate::verification::verify_answer;
use crate::{
    CachedInstance, CertifyResult, CheckMode, Error, ExecutionMode, ExternalChecker, Job, Runner,
    Status, VerificationResult, proof, worker,
};

/// A suspended run is retried at most twice, because the solver may have sent itself SIGSTOP.
const MAX_ATTEMPTS: u32 = 3;

/// Runs the backend on the instance, in this process and with no limits, and verifies its answer as
/// [`Runner::certify`] does. The proof passes through the temporary directory.
///
/// # Errors
///
/// If the backend fails, or there is no disk space for the proof.
pub fn certify(
    instance: &Instance,
    backend: &dyn Backend,
) -> Result<(Answer, VerificationResult), Error> {
    let instance = CachedInstance::new(instance.clone());
    let result =
        Runner::unsupervised().certify(&Job::new(&instance, ExecutionMode::InProcess(backend)))?;
    Ok((result.run.answer, result.verification))
}

impl Runner {
    /// Runs the job's solver. Checks its model against the clauses and the puzzle's rules, or its
    /// proof against the clauses, and compares its answer with the theorem's, where there is one.
    ///
    /// # Errors
    ///
    /// If the solver or a checker cannot be started, the solver does not take the seed, or the
    /// machine lacks the disk or the address space for either.
    pub fn certify(&self, job: &Job<'_>) -> Result<CertifyResult, Error> {
        let cache = &job.instance.is_derived;
        // A solver that is timed must not share the machine with the derivation check.
        let is_concurrent =
            !job.is_timed && job.check.mode != CheckMode::Skipped && cache.get().is_none();
        with_derivation_check(
            job.instance.instance(),
            is_concurrent,
            &|| self.is_stopped(),
            |check_derivation| {
                let (mut run, pipes) = self.run_solver(job)?;
                let start = Instant::now();
                let proof_result = self.check_run_proof(job, &run, pipes)?;
                let mut verification = verify_answer(job.instance, &run.answer, proof_result);
                if let Answer::Unsat(format) = &mut run.answer {
                    *format = verification.format.or(*format);
                    if verification.is_verified() {
                        let is_derived = cache.get().cloned().unwrap_or_else(check_derivation);
                        if !self.is_stopped() {
                            cache.get_or_init(|| is_derived.clone());
                        }
                        verification.apply_derivation(is_derived);
                    }
                }
                let was_checked = verification.is_verified() || verification.proof_bytes.is_some();
                verification.check_time = was_checked.then(|| start.elapsed());
                Ok(CertifyResult { run, verification })
            },
        )
    }

    /// Returns `None` if the run has no proof that the job asks to check.
    fn check_run_proof(
        &self,
        job: &Job<'_>,
        run: &SolverRun,
        pipes: Option<ProofPipes>,
    ) -> Result<Option<VerificationResult>, Error> {
        let fallback_file = pipes.as_ref().and_then(ProofPipes::kissat_proof_path);
        let path = fallback_file.as_deref().or(run.written_proof());
        let mut result = match (&run.answer, path) {
            _ if job.check.mode == CheckMode::Skipped => None,
            (Answer::Unsat(_), Some(path)) => Some(self.check_file(job, run, path)?),
            (Answer::Unsat(_), None) => pipes.map(|pipes| pipes.finish(run, self)),
            (Answer::Sat(_), _) if job.check.check_steps_on_sat => {
                self.find_invalid_step(job, run)?
            }
            _ => None,
        };
        if let Some((result, path)) = result.as_mut().zip(path) {
            result.proof_bytes = Some(path.metadata().map_err(Error::from_read(path))?.len());
        }
        Ok(result)
    }

    fn run_solver(&self, job: &Job<'_>) -> Result<(SolverRun, Option<ProofPipes>), Error> {
        let (instance, scratch) = (job.instance.instance(), self.get_scratch()?);
        // A trimmed proof is written as LRAT, and an external checker gets SR steps only if its
        // command names DSR or LSR.
        let checker = job
            .check
            .external_checker
            .map(ExternalChecker::to_external)
            .transpose()?;
        let accepts_sr = |checker: External| {
            checker
                .proof_kind()
                .is_some_and(|format| format.rule() == RedundancyRule::Sr)
        };
        let mut request = job.request;
        request.allow_substitution &=
            job.check.mode != CheckMode::Trimming && checker.is_none_or(accepts_sr);
        let run_attempt = || match job.solver {
            ExecutionMode::InProcess(backend) => {
                let mut task = Task::new(&instance.formula);
                task.constraints = instance.constraints();
                Ok((
                    SolverRun::in_process(backend, &task, &request, scratch)?,
                    None,
                ))
            }
            ExecutionMode::Subprocess(solver) => {
                let mut program =
                    self.apply_limits(solver.to_external(self.program())?, job.limits);
                program.locate()?;
                let files = job.instance.get_shared_files(scratch)?;
                let can_pipe = job.check.mode == CheckMode::WhileSolving
                    && job.request.proof
                    && job.check.external_checker.is_none();
                // Not every file system has named pipes.
                let pipes = (solver
                    .find_entry()
                    .filter(|entry| can_pipe && entry.streaming != ProofStreaming::Unsupported))
                .and_then(|entry| {
                    ProofPipes::open(
                        entry,
                        instance,
                        &build_check_options(job),
                        request.prefer_hints,
                        scratch,
                    )
                    .ok()
                });
                program = program.with_arguments(pipes.iter().flat_map(ProofPipes::arguments));
                let run = program.run(&files, &request, pipes.as_ref().map(ProofPipes::path))?;
                Ok((run, pipes))
            }
        };
        let (mut run, pipes) = run_with_retries(run_attempt, |(run, _)| {
            let needs_retry = job.is_timed || run.answer == Answer::Unknown(UnknownReason::Timeout);
            run.was_suspended && needs_retry && !self.is_stopped()
        })?;
        if matches!(&run.answer, Answer::Unknown(reason) if *reason != UnknownReason::Interrupted) {
            scratch.check_free_space()?;
        }
        run.answer.complete_model(&instance.formula);
        Ok((run, pipes))
    }

    /// For a SAT answer, returns a rejection if the solver's proof file has an invalid step.
    fn find_invalid_step(
        &self,
        job: &Job<'_>,
        run: &SolverRun,
    ) -> Result<Option<VerificationResult>, Error> {
        let (instance, mut options) = (
            Arc::clone(job.instance.instance()),
            build_check_options(job),
        );
        let Some(path) = run.written_proof().map(Path::to_owned) else {
            return Ok(None);
        };
        (options.format, options.derivation, options.direction) =
            (run.declared_format, true, Direction::Forward);
        let run_check = move || proof::check_file(&instance.formula, &path, &options, None);
        let result = self.run_interruptible(run_check).transpose()?;
        Ok(result.filter(|result| {
            result.status == Status::Wrong && !may_use_own_clauses(job, run, result)
        }))
    }

    /// Checks the proof at `path` with the built-in checker, then with any external checker.
    fn check_file(
        &self,
        job: &Job<'_>,
        run: &SolverRun,
        path: &Path,
    ) -> Result<VerificationResult, Error> {
        let (instance, scratch) = (job.instance.instance(), self.get_scratch()?);
        let limits = job.check.mode.limits();
        let mut peak_memory = None;
        let mut run_checker = |checker: External, files: &FormulaFiles, proof: &Path| {
            let checker = self.apply_limits(checker, limits.unwrap_or_default());
            let needs_retry =
                |exit: &ProcessExit| exit.was_suspended && exit.reason == ExitReason::Timeout;
            let exit = run_with_retries(|| Ok(checker.run_on_proof(files, proof)?), needs_retry)?;
            peak_memory = peak_memory.max(Some(exit.usage.peak_memory));
            Ok::<_, Error>(exit)
        };
        let external_checker = job
            .check
            .external_checker
            .map(ExternalChecker::to_external)
            .transpose()?;
        let emit_format = external_checker.as_ref().and_then(External::proof_kind);
        let emit_path = emit_format.map(|format| {
            path.with_file_name("checked")
                .with_extension(format.extension())
        });
        let mut options = build_check_options(job);
        options.format = run.declared_format;

        let mut check_result = match limits {
            _ if emit_path.is_none()
                && let Some(verification) = proof::verify_if_small(
                    &instance.formula,
                    path,
                    &options,
                    limits.unwrap_or_default(),
                ) =>
            {
                verification
            }
            Some(_) => {
                let hash = job.instance.gbd_hash();
                let builtin_checker = worker::build_checker_command(
                    self.program(),
                    hash,
                    &options,
                    emit_path.as_deref(),
                );
                worker::parse_check_reply(&run_checker(
                    builtin_checker,
                    &*job.instance.get_shared_files(scratch)?,
                    path,
                )?)
            }
            None => {
                let (instance, path, emit_path) =
                    (Arc::clone(instance), path.to_owned(), emit_path.clone());
                let run_check = move || {
                    proof::check_file(&instance.formula, &path, &options, emit_path.as_deref())
                };
                self.run_interruptible(run_check)
                    .transpose()?
                    .unwrap_or_else(VerificationResult::interrupted)
            }
        };
        if check_result.status == Status::Wrong && may_use_own_clauses(job, run, &check_result) {
            let reason = check_result.detail.take().unwrap_or_default();
            check_result.set_failed(Status::Unverified, format!(
                "the solver read XOR rows natively, and its proof is not about toughnut's clauses for them: {reason}"
            ));
        }
        if let Some((external_checker, program)) = job.check.external_checker.zip(external_checker)
        {
            let emitted_path =
                emit_path.filter(|emit_path| check_result.is_verified() && emit_path.is_file());
            let (files, proof) = (
                job.instance.write_private_files(scratch)?,
                emitted_path.as_deref().unwrap_or(path),
            );
            let exit = run_checker(program, &files, proof)?;
            external_checker.combine_results(&mut check_result, &exit, proof)?;
        }
        if !check_result.is_verified() {
            scratch.check_free_space()?;
        }
        check_result.check_memory = peak_memory;
        Ok(check_result)
    }
}

/// Whether the proof may refer to the solver's internal CNF expansion of XOR rows, which makes a
/// rejection inconclusive. An XLRUP proof refers to the XOR rows themselves.
fn may_use_own_clauses(job: &Job<'_>, run: &SolverRun, result: &VerificationResult) -> bool {
    let formula = &job.instance.instance().formula;
    let is_xlrup = [run.declared_format, result.format] == [Some(Format::Xlrup); 2];
    !is_xlrup
        && matches!(job.solver, ExecutionMode::Subprocess(solver) if !solver.is_builtin() && solver.formula_form(formula, run) == FormulaForm::Xcnf)
}

fn build_check_options(job: &Job<'_>) -> Options {
    let mut options = Options::default();
    options.trim = job.check.mode == CheckMode::Trimming;
    options.threads = job.check.threads;
    options.progress = job.check.progress.clone();
    if job.check.forward {
        options.direction = Direction::Forward;
    }
    options
}

fn run_with_retries<T>(
    run_attempt: impl Fn() -> Result<T, Error>,
    needs_retry: impl Fn(&T) -> bool,
) -> Result<T, Error> {
    for _ in 1..MAX_ATTEMPTS {
        let result = run_attempt()?;
        if !needs_retry(&result) {
            return Ok(result);
        }
    }
    run_attempt()
}
