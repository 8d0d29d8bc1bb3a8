use toughnut_cnf::Formula;
use toughnut_hints::RedundancyMode;

use super::counters::Counters;
use super::timer::ProgressTimer;
use crate::Options;

/// The inputs and shared state of every checking pass.
pub struct CheckContext<'a> {
    /// The formula, with its XOR rows expanded to clauses.
    pub formula: &'a Formula,
    /// The input formula, with its XOR rows unexpanded.
    pub input_formula: &'a Formula,
    pub options: &'a Options,
    pub thread_count: usize,
    pub timer: ProgressTimer,
    pub counters: Counters,
}

impl CheckContext<'_> {
    /// Returns a context for background threads: same deadline, no progress, separate counters.
    pub fn without_reporting(&self) -> Self {
        Self {
            timer: self.timer.without_progress(),
            counters: Counters::new(0, 0),
            ..*self
        }
    }

    /// The redundancy criterion for a lemma that is not RUP.
    pub fn redundancy(&self) -> RedundancyMode {
        if self.options.rup_only {
            RedundancyMode::Disabled
        } else {
            RedundancyMode::AllClauses
        }
    }
}
