//! Solves the entire formula concurrently with its cubes. Cubes do not share learned clauses, so on
//! many application formulas the single run finishes first.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use std::{panic, thread};

use toughnut_certify::Runner;
use toughnut_cubes::Cube;

use super::attempt::CubeSolver;
use super::journal::{CubeOutcome, JournalLine, ROOT_CUBE};
use crate::Error;

/// The root run is cancelled once the cubes have decided this fraction of the search.
const MAX_DONE_FRACTION: f64 = 1.0 / 3.0;
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// A run on the root cube, on its own thread.
pub(super) struct RootRace {
    /// A runner with a separate stop flag, so that the root run can be cancelled independently.
    root_runner: Runner,
    is_finished: AtomicBool,
}

impl RootRace {
    /// Runs `body` while `solver` solves the root cube. A verified answer sets the stop flag of
    /// `runner`, and its journal line is returned beside the result of `body`.
    pub fn run<T>(
        mut solver: CubeSolver<'_>,
        runner: &Runner,
        body: impl FnOnce(&Self) -> Result<T, Error>,
    ) -> Result<(T, Option<JournalLine>), Error> {
        solver.runner = solver.runner.with_stop_flag(Default::default());
        solver.splits_on_timeout = false;
        let race = Self {
            root_runner: solver.runner.clone(),
            is_finished: AtomicBool::new(false),
        };
        thread::scope(|scope| {
            let root_thread = scope.spawn(|| {
                // The cubes do not depend on the root run, so its errors are ignored.
                let line = (solver
                    .solve_cube(ROOT_CUBE, Cube::new(), None)
                    .ok()
                    .flatten())
                .filter(|line| !matches!(line.outcome, CubeOutcome::Failed { .. }));
                race.is_finished.store(true, Relaxed);
                line.inspect(|_| runner.stop())
            });
            let result = body(&race);
            race.root_runner.stop();
            let line = root_thread
                .join()
                .unwrap_or_else(|payload| panic::resume_unwind(payload));
            Ok((result?, line))
        })
    }

    /// Blocks until the root run ends. Cancels it if `runner` stops or at `MAX_DONE_FRACTION`.
    pub fn wait_or_cancel(&self, runner: &Runner, get_done_fraction: impl Fn() -> f64) {
        while !self.is_finished.load(Relaxed)
            && !runner.is_stopped()
            && get_done_fraction() < MAX_DONE_FRACTION
        {
            thread::sleep(POLL_INTERVAL);
        }
        self.root_runner.stop();
    }
}
