use std::num::NonZeroUsize;
use std::time::Duration;

use serde::Serialize;
use toughnut_formats::{Format, Notation};

use crate::Progress;

/// Which steps of a proof without hints are checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    /// Only the steps that the refutation needs, last first.
    #[default]
    Backward,
    /// All steps, as they are read. Hinted proofs are always checked forward.
    Forward,
}

/// The semantics of deleting a unit or reason clause: one whose literals are all false except one,
/// under unit propagation with no assumptions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Deletions {
    /// The deletion is ignored, as in drat-trim. Solvers rely on this.
    #[default]
    Operational,
    /// The clause is deleted, as the format specifies. Always used for hinted proofs and FRAT.
    Specified,
}

/// Options of a proof check. Start from the default and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The proof format. By default it is detected from the file name, or else from the content.
    pub format: Option<Format>,
    /// Text or binary. By default it is detected from the content.
    pub notation: Option<Notation>,
    /// Which steps are checked.
    pub direction: Direction,
    /// The semantics of deleting a unit or reason clause.
    pub deletions: Deletions,
    /// Ignores all deletion steps, like `drat-trim -p`. Overrides `deletions`.
    pub ignore_deletions: bool,
    /// Accepts only lemmas that are RUP.
    pub rup_only: bool,
    /// Checks forward, and gives [`Verdict::Derivation`](crate::Verdict::Derivation) for valid
    /// steps that reach no conflict.
    pub derivation: bool,
    /// Checks a VeriPB proof against the negation of a `min:` objective.
    pub maximise: bool,
    /// Makes [`Report::is_accepted`](crate::Report::is_accepted) true for valid bounds with an
    /// optimality gap.
    pub allow_gap: bool,
    /// The thread count; by default the core count, up to eight. It does not affect the verdict,
    /// but affects a trimmed proof, so by default the hints for trimming are found on one thread.
    pub threads: Option<NonZeroUsize>,
    /// Wall-time limit of the check.
    pub timeout: Option<Duration>,
    /// Keeps the trimmed proof in the report. Streaming checks then need memory for all steps.
    pub trim: bool,
    /// For testing: spawns threads, collects garbage and switches strategy very frequently, so that
    /// small proofs cover the code paths of large ones. This is slow.
    pub stress: bool,
    /// A handle through which another thread can poll the check's progress.
    pub progress: Progress,
}

impl Options {
    pub(crate) fn effective_direction(&self) -> Direction {
        if self.derivation {
            Direction::Forward
        } else {
            self.direction
        }
    }

    /// Whether a deletion can unassign a root-level literal.
    pub(crate) fn deletes_reasons(&self) -> bool {
        self.deletions == Deletions::Specified && !self.ignore_deletions
    }

    /// The number of threads that a check may use: `threads`, or its default.
    pub fn thread_count(&self) -> usize {
        const DEFAULT_MAX_THREADS: usize = 8;
        const MAX_THREADS: usize = 256;
        let count_cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.threads.map_or_else(
            || count_cores().min(DEFAULT_MAX_THREADS),
            |threads| threads.get().min(MAX_THREADS),
        )
    }
}
