use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The current phase of a check.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Reading the proof, and checking it too in a streaming check. Progress is in bytes.
    #[default]
    Reading,
    /// Finding the hints of the needed steps. Progress is in steps.
    FindingHints,
    /// Searching for the first invalid step. Progress is in steps.
    FindingInvalidStep,
    /// The kernel's final pass over the needed lemmas. Progress is in lemmas.
    Confirming,
}

/// A handle to the progress of a running check. Clones share the same state.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Mutex<ProgressState>>);

#[derive(Debug, Default)]
struct ProgressState {
    snapshot: (Phase, u64, Option<u64>),
    timeout_warning: Option<String>,
}

impl Progress {
    /// Returns the current phase, its completed count, and its total count if known.
    pub fn snapshot(&self) -> (Phase, u64, Option<u64>) {
        self.lock_state().snapshot
    }

    pub(crate) fn set(&self, phase: Phase, completed_count: u64, total_count: Option<u64>) {
        self.lock_state().snapshot = (phase, completed_count, total_count);
    }

    /// The warning to report on a timeout. It is stored here so that a caller can report it without
    /// waiting for the check to stop.
    pub(crate) fn timeout_warning(&self) -> Option<String> {
        self.lock_state().timeout_warning.clone()
    }

    pub(crate) fn set_timeout_warning(&self, warning: Option<String>) {
        self.lock_state().timeout_warning = warning;
    }

    fn lock_state(&self) -> MutexGuard<'_, ProgressState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
