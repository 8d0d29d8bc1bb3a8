use std::fmt;

/// Step and memory limits. Counting steps, not seconds, keeps results reproducible.
#[derive(Clone, Debug)]
pub struct Budget {
    remaining_steps: u64,
    max_bytes: usize,
}

/// The computation would exceed its [`Budget`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BudgetExhausted;

impl fmt::Display for BudgetExhausted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the search exceeded its budget")
    }
}

impl std::error::Error for BudgetExhausted {}

impl Budget {
    /// A step is about one operation on a machine word. `max_bytes` bounds the memory of an
    /// elimination, excluding tables of size linear in the system.
    pub fn new(remaining_steps: u64, max_bytes: usize) -> Self {
        Self {
            remaining_steps,
            max_bytes,
        }
    }

    /// Subtracts `steps` from the budget.
    ///
    /// # Errors
    /// If fewer than `steps` remain.
    #[inline]
    pub fn consume_steps(&mut self, steps: usize) -> Result<(), BudgetExhausted> {
        let remaining_steps = self.remaining_steps.checked_sub(steps as u64);
        self.remaining_steps = remaining_steps.unwrap_or(0);
        remaining_steps.map(drop).ok_or(BudgetExhausted)
    }

    /// Checks a memory usage of `bytes` against the limit.
    ///
    /// # Errors
    /// If `bytes` exceeds the limit.
    #[inline]
    pub fn check_memory(&self, bytes: usize) -> Result<(), BudgetExhausted> {
        (bytes <= self.max_bytes)
            .then_some(())
            .ok_or(BudgetExhausted)
    }
}
