//! One run of a solver under test, and the ways in which it can fail.

use std::time::{Duration, Instant};

use toughnut_backends::{Answer, Cadical, Limits, SolverRun, Task, UnknownReason};
use toughnut_checker::check_constraints;
use toughnut_cnf::Formula;
use toughnut_common::Satisfiability;
use toughnut_files::Instance;

use toughnut_certify::{
    CachedInstance, CertifyResult, Error, ExecutionMode, Job, Runner, Solver, Status,
    VerificationError,
};

/// A formula, and additional options for the solver under test.
#[derive(Clone, Debug)]
pub struct FuzzCase {
    /// The solver's input formula.
    pub formula: Formula,
    /// The additional solver options, each one or more command-line tokens.
    pub options: Vec<String>,
}

/// How a solver can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FailureKind {
    /// The solver crashed, or violated the output format.
    Crash,
    /// The solver reached the time limit.
    Timeout,
    /// The solver reached the memory limit.
    Memout,
    /// The solver's model does not satisfy the formula.
    WrongModel,
    /// The solver answered UNSAT for a satisfiable formula.
    WrongAnswer,
    /// The proof has an invalid step, or is incomplete.
    WrongProof,
    /// The proof deletes a clause that a later step needs.
    EarlyDeletion,
    /// The model is missing, or the model or proof is malformed.
    Unreadable,
}

impl FailureKind {
    /// Returns the name used in output and in file names.
    pub fn name(self) -> &'static str {
        match self {
            Self::Crash => "crash",
            Self::Timeout => "timeout",
            Self::Memout => "memout",
            Self::WrongModel => "wrong-model",
            Self::WrongAnswer => "wrong-answer",
            Self::WrongProof => "wrong-proof",
            Self::EarlyDeletion => "early-deletion",
            Self::Unreadable => "unreadable",
        }
    }
}

/// A run that failed.
#[derive(Debug)]
#[non_exhaustive]
pub struct Failure {
    /// The failure's kind.
    pub kind: FailureKind,
    /// A description of the failure.
    pub detail: String,
    /// The formula and options that caused the failure.
    pub case: FuzzCase,
    /// The solver run, with its output and files.
    pub run: SolverRun,
}

impl Failure {
    /// Whether the kind is the same. Crashes must also have the same signal or exit status and the
    /// same error message, ignoring numbers and paths, so that distinct assertions stay distinct.
    pub(super) fn has_same_signature(&self, other: &Self) -> bool {
        let get_signature = |failure: &Self| {
            let is_stable =
                |token: &&str| !token.contains(|c: char| c.is_ascii_digit() || c == '/');
            String::from_iter(failure.detail.split_whitespace().filter(is_stable))
        };
        self.kind == other.kind
            && (self.kind != FailureKind::Crash
                || self.run.exit_status == other.run.exit_status
                    && get_signature(self) == get_signature(other))
    }
}

pub(super) enum TrialResult {
    Verified(Satisfiability),
    /// An UNSAT answer that was neither verified nor refuted.
    Unproved,
    GaveUp,
    Failed(Box<Failure>),
}

/// The solver under test, and its limits.
#[derive(Debug)]
pub struct CaseTester {
    pub(super) runner: Runner,
    solver: Solver,
    pub(super) limits: Limits,
}

impl CaseTester {
    /// Creates a tester. A run that exceeds `limits` counts as a failure.
    pub fn new(runner: Runner, solver: Solver, limits: Limits) -> Self {
        Self {
            runner: runner.for_short_runs(),
            solver,
            limits,
        }
    }

    /// Returns the solver with `options` added.
    ///
    /// # Errors
    ///
    /// If an option has an unclosed quote, or a built-in solver rejects it.
    pub fn build_solver(&self, options: &[String]) -> Result<Solver, Error> {
        self.solver.with_options(options)
    }

    /// Runs the solver on `case`, and verifies its model or entire proof. `None` if interrupted.
    pub(super) fn run_case(
        &self,
        case: &FuzzCase,
        timeout: Option<Duration>,
    ) -> Result<Option<TrialResult>, Error> {
        let solver = self.build_solver(&case.options)?;
        let instance = CachedInstance::new(Instance::from_formula("formula", case.formula.clone()));
        let mut job = Job::new(&instance, ExecutionMode::Subprocess(&solver));
        job.limits = self.limits;
        (
            job.limits.time,
            job.check.forward,
            job.check.check_steps_on_sat,
        ) = (timeout, true, true);
        let CertifyResult {
            run, verification, ..
        } = self.runner.certify(&job)?;
        let mut detail = verification.detail.unwrap_or_default();
        let kind = match (verification.status, &run.answer) {
            _ if self.runner.is_stopped() => return Ok(None),
            // A sanitizer reports a leak through the exit status, even after a valid model.
            (Status::Solved, _)
                if let Some(status @ (1..=9 | 12..=19 | 21..=29 | 31..)) = run.exit_status =>
            {
                detail = format!("the model holds, but the exit status is {status}");
                FailureKind::Crash
            }
            (Status::Solved, _) if let Some(answer) = verification.answer => {
                return Ok(Some(TrialResult::Verified(answer)));
            }
            (Status::Crash, _) => FailureKind::Crash,
            (Status::Timeout, _) => FailureKind::Timeout,
            (Status::Memout, _) => FailureKind::Memout,
            (_, Answer::Sat(model)) if check_constraints(&case.formula, model).is_err() => {
                FailureKind::WrongModel
            }
            _ if verification.deletes_too_early => FailureKind::EarlyDeletion,
            (_, Answer::Unsat(_)) if self.has_model(&case.formula)? => {
                if let Some(VerificationError::RejectedProof(reason)) = &verification.error {
                    detail = format!("the solver's proof is rejected: {reason}");
                }
                detail = format!("it says unsatisfiable, but the formula has a model; {detail}");
                FailureKind::WrongAnswer
            }
            (Status::Wrong, _) if verification.proof_bytes.is_some() => FailureKind::WrongProof,
            (Status::Wrong, _) => FailureKind::WrongModel,
            (_, Answer::Unknown(UnknownReason::NoModel | UnknownReason::UnreadableModel(_))) => {
                FailureKind::Unreadable
            }
            (_, Answer::Unsat(_))
                if verification.error == Some(VerificationError::MalformedProof) =>
            {
                FailureKind::Unreadable
            }
            (_, Answer::Unsat(_)) => return Ok(Some(TrialResult::Unproved)),
            _ => return Ok(Some(TrialResult::GaveUp)),
        };
        let case = case.clone();
        Ok(Some(TrialResult::Failed(Box::new(Failure {
            kind,
            detail,
            case,
            run,
        }))))
    }

    /// Whether the built-in CaDiCaL finds a valid model of `formula` within the time limit.
    fn has_model(&self, formula: &Formula) -> Result<bool, Error> {
        let start = Instant::now();
        let should_stop = || {
            self.runner.is_stopped()
                || self
                    .limits
                    .time
                    .is_some_and(|timeout| start.elapsed() > timeout)
        };
        let answer = Cadical::default().solve_until(&Task::new(formula), &should_stop)?;
        Ok(matches!(answer, Answer::Sat(model) if check_constraints(formula, &model).is_ok()))
    }
}
