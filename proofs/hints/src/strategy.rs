//! Selects the propagation order adaptively, by sampling both orders.
//!
//! Propagation by age assigns a third as many literals on some circuits. On others, and on crafted
//! formulas, the saving is less than the queue's overhead. So a periodic trial runs a few checks in
//! the non-preferred order and compares them with the next few. The cost metric is the number of
//! assigned literals, not time, so that single-threaded runs produce deterministic hints.

use crate::propagator::Propagator;

/// The number of checks per order in one trial.
const TRIAL_CHECK_COUNT: usize = 8;
/// The number of checks between the starts of consecutive trials.
const TRIAL_PERIOD: usize = 64 * TRIAL_CHECK_COUNT;
/// Initial trials that cannot change the order: a backward pass starts with atypical checks.
const WARMUP_TRIAL_COUNT: usize = 3;
/// After each trial, the accumulated costs decay by 1/`COST_DECAY_DIVISOR`.
const COST_DECAY_DIVISOR: usize = 16;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum PropagationOrder {
    /// All core clauses first, in trail order, with levels retained between checks.
    #[default]
    CoreFirst,
    /// Literals from recent conflicts first, in the order of the `PropagationQueue`.
    ByAge,
}

#[derive(Clone, Default)]
pub struct OrderSelector {
    preferred_order: PropagationOrder,
    check_count: usize,
    /// The decayed number of literals assigned in trials, indexed by order.
    costs: [usize; 2],
}

impl OrderSelector {
    #[inline]
    pub fn order(&self) -> PropagationOrder {
        match (
            self.check_count % TRIAL_PERIOD < TRIAL_CHECK_COUNT,
            self.preferred_order,
        ) {
            (false, preferred_order) => preferred_order,
            (true, PropagationOrder::CoreFirst) => PropagationOrder::ByAge,
            (true, PropagationOrder::ByAge) => PropagationOrder::CoreFirst,
        }
    }

    /// Records a check's cost. In stress mode, the parity of `assignment_count` selects the order.
    #[inline]
    pub fn record_check(&mut self, assignment_count: usize, propagator: &Propagator) {
        if propagator.stress {
            self.preferred_order =
                [PropagationOrder::CoreFirst, PropagationOrder::ByAge][assignment_count % 2];
        }
        if self.check_count % TRIAL_PERIOD < 2 * TRIAL_CHECK_COUNT {
            self.costs[self.order() as usize] += assignment_count;
        }
        self.check_count += 1;
        if self.check_count % TRIAL_PERIOD == 2 * TRIAL_CHECK_COUNT {
            let [core_first_cost, by_age_cost] = self.costs;
            let is_warmed_up = self.check_count > WARMUP_TRIAL_COUNT * TRIAL_PERIOD;
            // The queue makes an assignment 1.5 times as expensive, or 2.5 times when memory-bound,
            // since queue order cannot be prefetched as far ahead as trail order.
            let doubled_cost_ratio = if propagator.is_large() { 5 } else { 3 };
            self.preferred_order =
                if is_warmed_up && doubled_cost_ratio * by_age_cost < 2 * core_first_cost {
                    PropagationOrder::ByAge
                } else {
                    PropagationOrder::CoreFirst
                };
            self.costs = self.costs.map(|cost| cost - cost / COST_DECAY_DIVISOR);
        }
    }
}
