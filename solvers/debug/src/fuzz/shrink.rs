//! Minimises a failing case by delta debugging (Zeller and Hildebrandt): removes a chunk, and keeps
//! the result if the failure reproduces. Options, clauses, variables and literals are removed in
//! chunks of decreasing size, until a full round makes no progress.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use toughnut_cnf::{ClauseSink, Formula, Lit};

use super::failure::{CaseTester, Failure, FailureKind, FuzzCase, TrialResult};
use toughnut_certify::Error;

/// The maximum number of runs for measuring flakiness, and of attempts per candidate.
const MAX_SAMPLES: u32 = 20;
/// The time limit on sampling, so a slow solver gets fewer samples.
const SAMPLING_TIMEOUT: Duration = Duration::from_secs(2);
/// A candidate's timeout as a multiple of the original run's time; at least `MIN_TIMEOUT`.
const TIMEOUT_FACTOR: u32 = 10;
const MIN_TIMEOUT: Duration = Duration::from_millis(200);

/// A case in a form that supports removing ranges.
#[derive(Clone, PartialEq)]
struct EditableCase {
    /// The clauses and XOR rows, as `(literals, is_xor)`.
    rows: Vec<(Vec<Lit>, bool)>,
    variable_count: u32,
    options: Vec<String>,
}

struct Shrinker<'a> {
    tester: &'a CaseTester,
    /// The smallest failure under the tester's own limits.
    smallest_failure: Failure,
    /// The case being reduced. It is smaller than `smallest_failure` while a hang has been
    /// reproduced only with a reduced timeout.
    current_case: EditableCase,
    /// Maximum number of runs before a candidate is classified as passing.
    max_attempts: u32,
    timeout: Duration,
    last_confirmation_time: Instant,
    deadline: Option<Instant>,
    on_improvement: &'a mut dyn FnMut(&Failure) -> Result<(), Error>,
}

impl CaseTester {
    /// Reruns `case` until it fails, up to a limit on runs and time.
    ///
    /// # Errors
    ///
    /// The errors of [`Runner::certify`](toughnut_certify::Runner::certify).
    pub fn find_failure(&self, case: &FuzzCase) -> Result<Option<Failure>, Error> {
        let start = Instant::now();
        for _ in 0..MAX_SAMPLES {
            match self.run_case(case, self.limits.time)? {
                Some(TrialResult::Failed(failure)) => return Ok(Some(*failure)),
                Some(_) if start.elapsed() < TIMEOUT_FACTOR * SAMPLING_TIMEOUT => {}
                _ => break,
            }
        }
        Ok(None)
    }

    /// Returns the smallest failure of the same kind found before `timeout` or a stop request.
    /// `on_improvement` receives each smaller failure.
    ///
    /// # Errors
    ///
    /// The errors of [`certify`](toughnut_certify::Runner::certify) and of `on_improvement`.
    pub fn shrink(
        &self,
        failure: Failure,
        timeout: Option<Duration>,
        on_improvement: &mut dyn FnMut(&Failure) -> Result<(), Error>,
    ) -> Result<Failure, Error> {
        let mut shrinker = Shrinker {
            tester: self,
            current_case: EditableCase::from_case(&failure.case),
            max_attempts: 1,
            timeout: match failure.kind {
                FailureKind::Timeout => MIN_TIMEOUT,
                _ => MIN_TIMEOUT.max(TIMEOUT_FACTOR * failure.run.usage.wall),
            },
            smallest_failure: failure,
            last_confirmation_time: Instant::now(),
            deadline: timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
            on_improvement,
        };
        shrinker.measure_flakiness()?;
        while !shrinker.should_stop() {
            let previous_state = (
                shrinker.current_case.clone(),
                shrinker.timeout,
                shrinker.max_attempts,
            );
            shrinker.run_round()?;
            shrinker.confirm_failure()?;
            if shrinker.current_case == previous_state.0 {
                // A smaller case may be flakier, so valid reductions may have been missed.
                shrinker.measure_flakiness()?;
                if shrinker.timeout == previous_state.1 && shrinker.max_attempts <= previous_state.2
                {
                    break;
                }
            }
        }
        Ok(shrinker.smallest_failure)
    }
}

impl Shrinker<'_> {
    fn run_round(&mut self) -> Result<(), Error> {
        self.remove_chunks(
            |case| case.options.len(),
            |case, range| drop(case.options.drain(range)),
        )?;
        self.remove_chunks(
            |case| case.rows.len(),
            |case, range| drop(case.rows.drain(range)),
        )?;
        self.try_change(EditableCase::renumber_variables)?;
        for sign in [1, -1] {
            self.remove_chunks(
                |case| case.collect_used_variables().len(),
                |case, range| case.assign_variables(range, sign),
            )?;
        }
        let count_literals = |case: &EditableCase| case.rows.iter().map(|row| row.0.len()).sum();
        self.remove_chunks(count_literals, EditableCase::remove_literals)?;
        self.try_change(EditableCase::renumber_variables)
    }

    /// Tries to remove each chunk of items, from the last, halving the chunk size in each pass.
    fn remove_chunks(
        &mut self,
        count_items: impl Fn(&EditableCase) -> usize,
        remove_range: impl Fn(&mut EditableCase, Range<usize>),
    ) -> Result<(), Error> {
        let mut length = count_items(&self.current_case);
        while length > 0 {
            let mut end = count_items(&self.current_case);
            while end > 0 && !self.should_stop() {
                let start = end.saturating_sub(length);
                self.try_change(|case| remove_range(case, start..end))?;
                end = start.min(count_items(&self.current_case));
            }
            length = if length == 1 {
                0
            } else {
                length.div_ceil(2).min(count_items(&self.current_case))
            };
        }
        Ok(())
    }

    /// Applies `change` to the current case if the same failure still reproduces.
    fn try_change(&mut self, change: impl FnOnce(&mut EditableCase)) -> Result<(), Error> {
        let mut candidate = self.current_case.clone();
        change(&mut candidate);
        if candidate == self.current_case || self.should_stop() {
            return Ok(());
        }
        let time_limit = self.tester.limits.time;
        let is_reduced_timeout = time_limit.is_none_or(|time_limit| self.timeout < time_limit);
        let Some(failure) = self.reproduce_failure(
            &candidate,
            if is_reduced_timeout {
                Some(self.timeout)
            } else {
                time_limit
            },
        )?
        else {
            return Ok(());
        };
        self.current_case = candidate;
        if failure.kind != FailureKind::Timeout || !is_reduced_timeout {
            self.record_smallest_failure(failure)
        } else if time_limit
            .is_some_and(|time_limit| self.last_confirmation_time.elapsed() > time_limit)
        {
            self.confirm_failure()
        } else {
            Ok(())
        }
    }

    /// Reruns the current case with the full timeout, and reverts to `smallest_failure` if it was
    /// only slow.
    fn confirm_failure(&mut self) -> Result<(), Error> {
        let smallest_failure = EditableCase::from_case(&self.smallest_failure.case);
        if self.current_case != smallest_failure {
            match self.reproduce_failure(&self.current_case, self.tester.limits.time)? {
                Some(failure) => self.record_smallest_failure(failure)?,
                None => (self.current_case, self.timeout) = (smallest_failure, self.timeout * 4),
            }
        }
        Ok(())
    }

    fn record_smallest_failure(&mut self, failure: Failure) -> Result<(), Error> {
        (self.smallest_failure, self.last_confirmation_time) = (failure, Instant::now());
        (self.on_improvement)(&self.smallest_failure)
    }

    fn reproduce_failure(
        &self,
        case: &EditableCase,
        timeout: Option<Duration>,
    ) -> Result<Option<Failure>, Error> {
        let case = case.to_case();
        for _ in 0..self.max_attempts {
            match self.tester.run_case(&case, timeout)? {
                Some(TrialResult::Failed(failure))
                    if failure.has_same_signature(&self.smallest_failure) =>
                {
                    return Ok(Some(*failure));
                }
                Some(_) => {}
                None => break,
            }
        }
        Ok(None)
    }

    /// Sets `max_attempts` so that an equally flaky candidate is missed with probability 5%.
    fn measure_flakiness(&mut self) -> Result<(), Error> {
        let (start, previous_max_attempts) =
            (Instant::now(), std::mem::replace(&mut self.max_attempts, 1));
        let timeout = self
            .tester
            .limits
            .time
            .map_or(self.timeout, |time_limit| time_limit.min(self.timeout));
        let (mut run_count, mut failure_count) = (0, 0);
        while run_count < MAX_SAMPLES && start.elapsed() < SAMPLING_TIMEOUT && !self.should_stop() {
            run_count += 1;
            failure_count += u32::from(
                self.reproduce_failure(&self.current_case, Some(timeout))?
                    .is_some(),
            );
        }
        let attempt_count = if failure_count == run_count {
            1
        } else {
            3 * run_count / failure_count.max(1)
        };
        self.max_attempts = attempt_count.min(MAX_SAMPLES).max(previous_max_attempts);
        Ok(())
    }

    fn should_stop(&self) -> bool {
        self.tester.runner.is_stopped()
            || self
                .deadline
                .is_some_and(|deadline| Instant::now() >= deadline)
    }
}

impl EditableCase {
    fn from_case(case: &FuzzCase) -> Self {
        let clauses = case.formula.clauses().map(|row| (row.to_vec(), false));
        Self {
            rows: clauses
                .chain(case.formula.xors().map(|row| (row.to_vec(), true)))
                .collect(),
            variable_count: case.formula.num_variables(),
            options: case.options.clone(),
        }
    }

    fn to_case(&self) -> FuzzCase {
        let mut formula = Formula::new();
        formula.declare_variables(self.variable_count);
        for (row, is_xor) in &self.rows {
            match is_xor {
                true => formula.add_xor(row),
                false => formula.add_clause(row),
            }
        }
        FuzzCase {
            formula,
            options: self.options.clone(),
        }
    }

    /// The variables that occur, in order.
    fn collect_used_variables(&self) -> Vec<Lit> {
        let literals = self.rows.iter().flat_map(|row| &row.0);
        Vec::from_iter(BTreeSet::from_iter(literals.map(|literal| literal.abs())))
    }

    /// Renumbers the used variables contiguously from 1, and drops the unused ones.
    fn renumber_variables(&mut self) {
        let used_variables = self.collect_used_variables();
        for literal in self.rows.iter_mut().flat_map(|row| &mut row.0) {
            *literal = literal.signum()
                * used_variables.partition_point(|&variable| variable <= literal.abs()) as Lit;
        }
        self.variable_count = used_variables.len() as u32;
    }

    /// Assigns `sign` to the used variables in `range`, and simplifies the clauses.
    fn assign_variables(&mut self, range: Range<usize>, sign: Lit) {
        let assigned_variables = &self.collect_used_variables()[range];
        let is_true = |literal: Lit| assigned_variables.binary_search(&(literal * sign)).is_ok();
        self.rows.retain_mut(|(row, _)| {
            row.retain(|&literal| !is_true(-literal));
            !row.iter().any(|&literal| is_true(literal))
        });
    }

    /// Removes the literal occurrences in `range`, indexed consecutively across rows.
    fn remove_literals(&mut self, range: Range<usize>) {
        let mut indices = 0..;
        for (row, _) in &mut self.rows {
            row.retain(|_| !indices.next().is_some_and(|index| range.contains(&index)));
        }
    }
}
