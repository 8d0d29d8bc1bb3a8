//! The result of a count, and its budget. The budget measures steps and bytes, never time, so
//! whether a count succeeds is independent of the machine.

use num_bigint::BigUint;

use crate::limits::{MAX_COUNT_BYTES, MAX_PLANNED_STEPS, MAX_SEARCH_STEPS};

const POLL_INTERVAL: u64 = 1 << 20;

/// The exact number of a puzzle's solutions.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Count {
    /// The number of solutions.
    pub solutions: BigUint,
    /// A short, stable name for the method, such as `kasteleyn`. If the count is 0, it may name the
    /// refuting [argument](crate::Explanation::argument).
    pub method: &'static str,
}

impl Count {
    /// A count with the name of its method.
    pub fn new(method: &'static str, solutions: impl Into<BigUint>) -> Self {
        let solutions = solutions.into();
        Self { solutions, method }
    }
}

/// An error in counting or listing solutions.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CountError {
    /// One of the [`limits`](crate::limits) would be exceeded.
    #[error("too expensive: {0}")]
    LimitExceeded(String),
    /// The caller's `should_stop` returned true.
    #[error("stopped before completion")]
    Stopped,
    /// A result failed its check, which is a bug in toughnut.
    #[error("a result failed validation, which is a bug in toughnut: {0}")]
    Internal(String),
}

/// The step and memory budget of a count. Each method's `operation` appears in its error message.
pub struct CountBudget<'a> {
    pub(crate) should_stop: &'a dyn Fn() -> bool,
    planned_steps: u64,
    search_steps: u64,
    next_poll: u64,
}

impl<'a> CountBudget<'a> {
    /// Creates a full budget. `should_stop` is polled regularly, and cancels by returning true.
    pub fn new(should_stop: &'a dyn Fn() -> bool) -> Self {
        Self {
            should_stop,
            planned_steps: 0,
            search_steps: 0,
            next_poll: 0,
        }
    }

    /// Polls `should_stop`.
    ///
    /// # Errors
    /// `CountError::Stopped` if `should_stop` returns true.
    pub fn poll(&self) -> Result<(), CountError> {
        match (self.should_stop)() {
            true => Err(CountError::Stopped),
            false => Ok(()),
        }
    }

    /// Reserves `steps` that are known in advance. A rejection wastes no time, so the limit is
    /// higher than for a search.
    pub(crate) fn reserve_steps(&mut self, operation: &str, steps: u64) -> Result<(), CountError> {
        self.planned_steps = self.planned_steps.saturating_add(steps);
        check_limit(operation, self.planned_steps, MAX_PLANNED_STEPS)?;
        self.poll()
    }

    /// Charges `steps` that a search has performed.
    #[inline]
    pub(crate) fn charge_steps(&mut self, operation: &str, steps: usize) -> Result<(), CountError> {
        self.search_steps = self.search_steps.saturating_add(steps as u64);
        if self.search_steps < self.next_poll {
            return Ok(());
        }
        self.next_poll = self.search_steps.saturating_add(POLL_INTERVAL);
        self.check_estimate(operation, 0)?;
        self.poll()
    }

    /// Fails early if an estimated `steps` more would exceed the search limit.
    pub(crate) fn check_estimate(&self, operation: &str, steps: usize) -> Result<(), CountError> {
        let total = self.search_steps.saturating_add(steps as u64);
        check_limit(operation, total, MAX_SEARCH_STEPS)
    }

    pub(crate) fn check_memory(&self, operation: &str, bytes: usize) -> Result<(), CountError> {
        if bytes <= MAX_COUNT_BYTES {
            return Ok(());
        }
        Err(CountError::LimitExceeded(format!(
            "{operation} would exceed the limit of {} MiB",
            MAX_COUNT_BYTES >> 20
        )))
    }
}

fn check_limit(operation: &str, steps: u64, limit: u64) -> Result<(), CountError> {
    if steps <= limit {
        return Ok(());
    }
    Err(CountError::LimitExceeded(format!(
        "{operation} would exceed the limit of {limit:e} steps"
    )))
}
