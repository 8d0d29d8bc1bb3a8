//! Finds a solver's bugs: runs it on many seeded formulas, and shrinks those on which it fails.

mod circuits;
mod failure;
mod formulas;
mod shrink;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{panic, thread};

use toughnut_common::{Random, Satisfiability};

use failure::TrialResult;
pub use failure::{CaseTester, Failure, FailureKind, FuzzCase};
use formulas::Difficulty;

use toughnut_certify::Error;

/// The settings of a fuzzing session. Run `n` depends only on `n`, the seed and these settings.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FuzzConfig {
    /// The random seed for the formulas and the options.
    pub seed: u64,
    /// The session's time limit, after which no new run starts.
    pub timeout: Option<Duration>,
    /// The maximum number of runs.
    pub max_runs: Option<u64>,
    /// The number of concurrent runs, if more than one.
    pub jobs: usize,
    /// Options of the solver. Each run gets a random choice, with at most one value for a name.
    pub options: Vec<String>,
    /// Whether to omit formulas that take thousands of conflicts.
    pub only_small: bool,
}

/// The cumulative results of a fuzzing session.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct FuzzReport {
    /// The total number of runs.
    pub run_count: u64,
    /// The number of runs with a verified model.
    pub model_count: u64,
    /// The number of runs with a refutation whose every step is verified.
    pub proof_count: u64,
    /// The number of UNSAT answers without a proof, for which CaDiCaL finds no model either.
    pub unproved_count: u64,
    /// The failures, in groups of the same kind.
    pub groups: Vec<FailureGroup>,
}

/// Failures of one kind.
#[derive(Debug)]
#[non_exhaustive]
pub struct FailureGroup {
    /// The group's failure with the smallest formula.
    pub example: Failure,
    /// The index of the first run with this failure.
    pub first_run: u64,
    /// The number of runs with this failure.
    pub count: u64,
}

impl FuzzConfig {
    /// Fuzzes until a limit is reached or the runner is stopped. After each run, `on_run` receives
    /// the report, and the failure group if that is new.
    ///
    /// # Errors
    ///
    /// The errors of [`Runner::certify`](toughnut_certify::Runner::certify), and of `on_run`.
    pub fn run(
        &self,
        tester: &CaseTester,
        on_run: impl Fn(&FuzzReport, Option<&FailureGroup>) -> Result<(), Error> + Sync,
    ) -> Result<FuzzReport, Error> {
        let (start, next_index, has_error) =
            (Instant::now(), AtomicU64::new(0), AtomicBool::new(false));
        let report = Mutex::new(FuzzReport::default());
        let run_trials = || loop {
            let run_index = next_index.fetch_add(1, Ordering::Relaxed);
            if self.max_runs.is_some_and(|max_runs| run_index >= max_runs)
                || self
                    .timeout
                    .is_some_and(|timeout| start.elapsed() >= timeout)
                || has_error.load(Ordering::Relaxed)
            {
                return Ok(());
            }
            let Some(trial) =
                tester.run_case(&self.generate_case(run_index)?, tester.limits.time)?
            else {
                return Ok(());
            };
            let mut report = report.lock().unwrap_or_else(PoisonError::into_inner);
            let is_new = report.record_trial(trial, run_index);
            on_run(&report, report.groups.last().filter(|_| is_new))?;
        };
        let run_worker =
            || run_trials().inspect_err(|_: &Error| has_error.store(true, Ordering::Relaxed));
        thread::scope(|scope| {
            let threads = Vec::from_iter((0..self.jobs.max(1)).map(|_| scope.spawn(run_worker)));
            let mut results = threads.into_iter().map(|thread| thread.join());
            results
                .try_for_each(|result| result.unwrap_or_else(|panic| panic::resume_unwind(panic)))
        })?;
        Ok(report.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    fn generate_case(&self, run_index: u64) -> Result<FuzzCase, Error> {
        let mut random = Random::new(self.seed, &format!("fuzz{run_index}"));
        let difficulty = match run_index {
            _ if self.only_small || run_index % 8 != 7 => Difficulty::Small,
            _ if run_index % 128 == 127 => Difficulty::Long,
            _ => Difficulty::Hard,
        };
        let formula = formulas::generate_formula(&mut random, difficulty)?;
        let mut options = self.options.clone();
        random.shuffle(&mut options);
        options.truncate(random.next_below(options.len() + 1));
        let parse_option_name =
            |option: &String| option.split(['=', ' ']).next().map(str::to_owned);
        options.sort_by_key(parse_option_name);
        options.dedup_by_key(|option| parse_option_name(option));
        Ok(FuzzCase { formula, options })
    }
}

impl FuzzReport {
    /// Records `trial`, and returns whether it created a new failure group.
    fn record_trial(&mut self, trial: TrialResult, run_index: u64) -> bool {
        self.run_count += 1;
        match trial {
            TrialResult::Verified(Satisfiability::Sat) => self.model_count += 1,
            TrialResult::Verified(Satisfiability::Unsat) => self.proof_count += 1,
            TrialResult::Unproved => self.unproved_count += 1,
            TrialResult::GaveUp => {}
            TrialResult::Failed(failure) => {
                let Some(group) = self
                    .groups
                    .iter_mut()
                    .find(|group| group.example.has_same_signature(&failure))
                else {
                    self.groups.push(FailureGroup {
                        example: *failure,
                        first_run: run_index,
                        count: 1,
                    });
                    return true;
                };
                group.count += 1;
                group.first_run = group.first_run.min(run_index);
                if failure.case.formula.size().literals < group.example.case.formula.size().literals
                {
                    group.example = *failure;
                }
            }
        }
        false
    }
}
