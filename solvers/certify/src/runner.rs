//! State shared by all jobs: the supervisor executable, a scratch directory, and a stop flag.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use toughnut_backends::{External, Limits, ScratchDir};
use toughnut_common::BackgroundTask;

use crate::Error;

/// Executes [jobs](crate::Job): runs solvers and verifies their answers.
#[derive(Clone, Debug)]
pub struct Runner {
    toughnut: PathBuf,
    is_supervised: bool,
    reuses_supervisors: bool,
    stop_flag: Arc<AtomicBool>,
    scratch_parent: PathBuf,
    scratch: Arc<OnceLock<Arc<ScratchDir>>>,
}

impl Runner {
    /// Creates a runner. The executable `toughnut` runs built-in solvers and supervises each run.
    pub fn new(toughnut: impl Into<PathBuf>) -> Self {
        Self {
            toughnut: toughnut.into(),
            is_supervised: true,
            reuses_supervisors: false,
            stop_flag: Arc::default(),
            scratch_parent: env::temp_dir(),
            scratch: Arc::default(),
        }
    }

    /// Creates a runner for in-process backends, which needs no supervisor executable.
    pub(crate) fn unsupervised() -> Self {
        Self {
            is_supervised: false,
            ..Self::new("toughnut")
        }
    }

    /// Reuses supervisors, whose startup time would dominate runs of about a millisecond.
    #[must_use]
    pub fn for_short_runs(self) -> Self {
        Self {
            reuses_supervisors: true,
            scratch: Arc::default(),
            ..self
        }
    }

    /// Interrupts jobs once the flag is set, from another thread or a signal handler.
    #[must_use]
    pub fn with_stop_flag(self, stop_flag: Arc<AtomicBool>) -> Self {
        Self { stop_flag, ..self }
    }

    /// Stores formulas and proofs under `directory`, instead of the temporary directory.
    #[must_use]
    pub fn with_scratch_in(self, directory: impl Into<PathBuf>) -> Self {
        Self {
            scratch_parent: directory.into(),
            scratch: Arc::default(),
            ..self
        }
    }

    /// The `toughnut` program.
    pub fn program(&self) -> &Path {
        &self.toughnut
    }

    /// Sets the stop flag.
    pub fn stop(&self) {
        self.stop_flag.store(true, Ordering::Relaxed);
    }

    /// Whether the stop flag is set.
    pub fn is_stopped(&self) -> bool {
        self.stop_flag.load(Ordering::Relaxed)
    }

    /// Runs the uninterruptible `body` on another thread, and detaches it if the stop flag is set,
    /// so that Ctrl-C takes effect immediately. The detached thread runs to completion.
    pub fn run_interruptible<T: Send + 'static>(
        &self,
        body: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let task = BackgroundTask::spawn(body).expect("failed to spawn thread");
        task.join_unless(&|| self.is_stopped())
    }

    /// Returns the scratch directory, which is created on first use.
    pub(crate) fn get_scratch(&self) -> Result<&Arc<ScratchDir>, Error> {
        if let Some(scratch) = self.scratch.get() {
            return Ok(scratch);
        }
        let supervisor = self.is_supervised.then_some(self.program());
        let mut scratch = ScratchDir::new(&self.scratch_parent, supervisor)?;
        if self.reuses_supervisors {
            scratch.reuse_supervisors();
        }
        Ok(self.scratch.get_or_init(|| Arc::new(scratch)))
    }

    pub(crate) fn apply_limits(&self, external: External, limits: Limits) -> External {
        external
            .with_limits(limits)
            .with_stop_flag(Arc::clone(&self.stop_flag))
    }
}
