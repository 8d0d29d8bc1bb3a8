//! Solves all open cubes, or a sample of them, on the local machine.

use std::collections::HashMap;
use std::ops::{ControlFlow, Range};
use std::sync::Mutex;

use toughnut_certify::Runner;
use toughnut_common::Random;
use toughnut_cubes::CoreFinder;

use super::attempt::CubeSolver;
use super::journal::JournalLine;
use super::race::RootRace;
use super::result::TimeEstimate;
use super::session::ConquerSession;
use crate::Error;
use crate::pool::{self, lock_mutex};

pub(super) struct LocalExecutor<'a> {
    pub runner: &'a Runner,
    pub solver: CubeSolver<'a>,
    pub jobs: usize,
    /// The root cube's run, if any. Worker 0 waits for it before solving cubes.
    pub race: Option<&'a RootRace>,
}

impl LocalExecutor<'_> {
    pub fn solve_all(&self, session: &mut ConquerSession<'_>) -> Result<(), Error> {
        self.solve_cubes(session.journal.open_cubes(), session, |_, subcubes| {
            subcubes
        })
    }

    /// Knuth's tree-size estimator: follows each sampled cube into one random subcube of every
    /// split, and weights each attempt by the inverse of its selection probability.
    pub fn estimate_time(
        &self,
        session: &mut ConquerSession<'_>,
        sample_count: usize,
    ) -> Result<TimeEstimate, Error> {
        let (mut cubes, seconds_before) = (session.journal.open_cubes(), session.journal.seconds);
        let (open_count, sample_count) = (cubes.len(), sample_count.min(cubes.len()));
        let mut random = Random::new(0, "sample");
        random.partial_shuffle(&mut cubes, sample_count);
        cubes.truncate(sample_count);
        // Maps the current cube of each sampled path to the sample index and the cube's weight.
        let mut paths: HashMap<_, _> = (cubes.iter().zip(0..))
            .map(|(&cube, sample)| (cube, (sample, open_count as f64)))
            .collect();
        let mut totals = vec![0.0; sample_count];
        self.solve_cubes(cubes, session, |line, subcubes| {
            let (sample, weight): (usize, f64) = paths[&line.cube];
            totals[sample] += weight * line.seconds;
            let subcube = subcubes.start + random.next_below(subcubes.len());
            paths.insert(subcube, (sample, weight * subcubes.len() as f64));
            subcube..subcubes.end.min(subcube + 1)
        })?;
        let count = sample_count as f64;
        let mean = totals.iter().sum::<f64>() / count;
        let sum_of_squares: f64 = totals.iter().map(|total| (total - mean).powi(2)).sum();
        Ok(TimeEstimate {
            seconds: (mean - (session.journal.seconds - seconds_before)).max(0.0),
            standard_error: (sum_of_squares / (count - 1.0).max(1.0) / count).sqrt(),
            sample_count,
        })
    }

    /// Solves `cubes` in order. The subcubes that `select_subcubes` returns are solved first.
    fn solve_cubes(
        &self,
        mut cubes: Vec<usize>,
        session: &mut ConquerSession<'_>,
        select_subcubes: impl FnMut(&JournalLine, Range<usize>) -> Range<usize> + Send,
    ) -> Result<(), Error> {
        cubes.reverse();
        let shared_state = Mutex::new((session, cubes, select_subcubes));
        let next_cube = || {
            let (session, stack, _) = &mut *lock_mutex(&shared_state);
            let should_continue = !session.should_stop() && !self.runner.is_stopped();
            let cube = stack.pop().filter(|_| should_continue);
            Ok(cube.map(|cube| (cube, session.journal.literals(cube).to_vec())))
        };
        let solve_cube = |(cube, literals), core_finder: Option<&mut CoreFinder<'_>>| {
            let Some(line) = self.solver.solve_cube(cube, literals, core_finder)? else {
                // The signal may have reached only the solver's supervisor.
                self.runner.stop();
                return Ok(ControlFlow::Break(()));
            };
            let (session, stack, select_subcubes) = &mut *lock_mutex(&shared_state);
            stack.extend(select_subcubes(&line, session.record_line(&line)?));
            if session.has_model {
                self.runner.stop();
            }
            Ok(ControlFlow::Continue(()))
        };
        pool::run_workers(self.jobs, next_cube, |index| {
            if let Some(race) = self.race.filter(|_| index == 0) {
                race.wait_or_cancel(self.runner, || lock_mutex(&shared_state).0.journal.fraction);
            }
            let (mut core_finder, solve_cube) = (self.solver.create_core_finder(), &solve_cube);
            move |task| solve_cube(task, core_finder.as_mut())
        })
    }
}
