//! One configuration's row in a ranking.

use toughnut_common::Satisfiability;
use toughnut_records::{Record, Status};

use crate::metric::Metric;
use crate::rules::ScoringRules;
use crate::spec::has_expanded_xors;
use crate::statistics::compute_mean;

/// An unsolved run costs this many times the limit.
const PAR_FACTOR: f64 = 2.0;

/// A solver's row in the ranking.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RankingRow {
    /// The solver's name.
    pub solver: String,
    /// The number of runs that count as solved.
    pub solved: usize,
    /// The mean runtime, with an unsolved run counted as twice the limit (PAR-2). It is an upper
    /// bound if some answers are not trusted, and NaN if the solvers have no run in common.
    pub par2_seconds: f64,
    /// The mean of the metric selected by [`scored_by`](crate::Report::scored_by).
    pub score: Option<f64>,
    /// The number of runs without a record that were planned or that another solver executed.
    pub missing: usize,
    /// The number of runs in which the solver received the XOR constraints as clauses.
    pub xors_expanded: usize,
    /// PAR-2 with untrusted answers counted as solved; `None` if there are none.
    pub(crate) par2_if_trusted: Option<f64>,
    /// The mean of each of `Metric::FORMULA`.
    pub(crate) formula_metrics: [Option<f64>; Metric::FORMULA.len()],
    /// The times of the solved runs in ascending order, with their answers.
    times: Vec<(f64, Option<Satisfiability>)>,
    statuses: Vec<Status>,
}

impl RankingRow {
    /// `ranked_runs` are common to all configurations. Wrong answers and crashes are counted over
    /// `all_runs`, so that unranked failures are reported too.
    pub(crate) fn new(
        name: &str,
        ranked_runs: &[&Record],
        all_runs: &[&Record],
        rules: &ScoringRules,
    ) -> Self {
        let compute_par2 = |get_time: &dyn Fn(&Record) -> Option<f64>| {
            let mut costs = Vec::from_iter(
                ranked_runs
                    .iter()
                    .map(|run| get_time(run).unwrap_or(PAR_FACTOR * rules.limit)),
            );
            // Sorting makes the floating-point sum independent of record order.
            costs.sort_by(f64::total_cmp);
            compute_mean(&costs).unwrap_or(f64::NAN)
        };
        let get_claimed_time = |run: &Record| {
            rules
                .is_untrusted(run)
                .then(|| rules.time_metric.get_time(run))
        };
        let mut times = Vec::from_iter(
            ranked_runs
                .iter()
                .filter_map(|run| Some((rules.get_time(run)?, run.answer))),
        );
        times.sort_by(|a, b| a.0.total_cmp(&b.0));
        let is_failure = |status: &Status| matches!(status, Status::Wrong | Status::Crash);
        let get_status = |run: &&Record| rules.get_status(run);
        let statuses = ranked_runs
            .iter()
            .map(get_status)
            .filter(|status| !is_failure(status));
        Self {
            solver: name.to_owned(),
            solved: times.len(),
            par2_seconds: compute_par2(&|run| rules.get_time(run)),
            par2_if_trusted: (ranked_runs.iter().any(|run| rules.is_untrusted(run)))
                .then(|| compute_par2(&|run| rules.get_time(run).or(get_claimed_time(run)))),
            score: None,
            missing: 0,
            xors_expanded: ranked_runs
                .iter()
                .filter(|run| has_expanded_xors(run))
                .count(),
            formula_metrics: Metric::FORMULA.map(|metric| {
                let values = ranked_runs.iter().map(|run| metric.get_value(run));
                compute_mean(&values.collect::<Option<Vec<_>>>()?)
            }),
            times,
            statuses: statuses
                .chain(all_runs.iter().map(get_status).filter(is_failure))
                .collect(),
        }
    }

    /// The number of wrong answers.
    pub fn wrong_count(&self) -> usize {
        self.count_runs(Status::Wrong)
    }

    /// The number of runs with `status`.
    pub fn count_runs(&self, status: Status) -> usize {
        self.statuses
            .iter()
            .filter(|&&other| other == status)
            .count()
    }

    /// The ascending times of the solved runs, filtered by `answer` if it is set.
    pub(crate) fn list_times(&self, answer: Option<Satisfiability>) -> Vec<f64> {
        let runs = self
            .times
            .iter()
            .filter(|run| answer.is_none() || run.1 == answer);
        runs.map(|run| run.0).collect()
    }
}
