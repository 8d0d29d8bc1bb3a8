//! A job: the instance, the solver, its execution mode, and the proof check options.

use std::num::NonZeroUsize;

use toughnut_backends::{Backend, Limits, SolveRequest, SolverRun};
use toughnut_verifier::Progress;

use crate::{CachedInstance, ExternalChecker, Solver, VerificationResult};

/// The input of [`Runner::certify`](crate::Runner::certify). Create it with [`new`](Self::new).
#[derive(Clone)]
#[non_exhaustive]
pub struct Job<'a> {
    /// The instance to solve.
    pub instance: &'a CachedInstance,
    /// The solver and its execution mode.
    pub solver: ExecutionMode<'a>,
    /// The solver's limits, which apply only to a subprocess.
    pub limits: Limits,
    /// The seed and proof options. The default requests a proof and sets no seed.
    pub request: SolveRequest,
    /// Whether the solver's runtime is measured. If so, a suspended run is retried.
    pub is_timed: bool,
    /// How the proof is checked.
    pub check: CheckOptions<'a>,
}

/// Where a solver runs.
#[derive(Clone, Copy)]
pub enum ExecutionMode<'a> {
    /// Runs the backend in the caller's process, with no limits.
    InProcess(&'a dyn Backend),
    /// Runs the solver in a subprocess.
    Subprocess(&'a Solver),
}

/// How a proof is checked.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct CheckOptions<'a> {
    /// When and in which process the check runs.
    pub mode: CheckMode,
    /// Checks every step as it is written, whether or not the refutation needs it.
    pub forward: bool,
    /// Also checks the proof file's steps, in this process, if the answer is SAT. An invalid step
    /// reveals a solver bug that did not affect the answer.
    pub check_steps_on_sat: bool,
    /// A second checker, which runs after toughnut's.
    pub external_checker: Option<&'a ExternalChecker>,
    /// The thread count of an in-process check. The default is one per core, up to eight.
    pub threads: Option<NonZeroUsize>,
    /// Reports the progress of an in-process check to another thread.
    pub progress: Progress,
}

/// When and where a proof is checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CheckMode {
    /// Checks the proof file in this process, after the solver exits.
    #[default]
    Afterwards,
    /// Like `Afterwards`, but also returns the trimmed proof.
    Trimming,
    /// Checks the proof file in a single-threaded subprocess under the given limits.
    Limited(Limits),
    /// Streams the proof through a pipe if the solver is built in and writes hints; otherwise acts
    /// like `Afterwards`. The solver's time includes blocking on the checker, and the check time is
    /// measured from the solver's exit.
    WhileSolving,
    /// Skips the proof check, so a refutation stays unverified. A model is still checked.
    Skipped,
}

impl CheckMode {
    pub(crate) fn limits(self) -> Option<Limits> {
        match self {
            Self::Limited(limits) => Some(limits),
            _ => None,
        }
    }
}

impl<'a> Job<'a> {
    /// Requests a proof, to be checked afterwards, with no resource limits.
    pub fn new(instance: &'a CachedInstance, solver: ExecutionMode<'a>) -> Self {
        Self {
            instance,
            solver,
            limits: Limits::default(),
            request: SolveRequest::for_checking(None),
            is_timed: false,
            check: CheckOptions::default(),
        }
    }
}

/// A finished job.
#[derive(Debug)]
#[non_exhaustive]
pub struct CertifyResult {
    /// The solver's answer and resource usage.
    pub run: SolverRun,
    /// The result of verifying the answer.
    pub verification: VerificationResult,
}
