//! The scoring rules: which runs count as solved, by which time metric and under which limit.

use toughnut_records::{Record, RunLimits, Status};

use crate::Error;
use crate::metric::Score;
use crate::statistics::compute_median;
use crate::text::sanitize_text;

/// Whether a user-defined encoder is known to be incorrect. The run's answer is then about other
/// clauses than the problem's, so no option trusts it.
pub(crate) fn is_encoder_error(run: &Record) -> bool {
    run.status == Status::Unverified && run.encoder_error == Some(true)
}

/// The time that runs are scored by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TimeMetric {
    /// Wall-clock time.
    Wall,
    /// The user and system time of the solver's processes.
    Cpu,
}

impl TimeMetric {
    /// Returns the label that precedes "time" in messages.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Wall => "wall-clock",
            Self::Cpu => "CPU",
        }
    }

    pub(crate) fn get_time(self, record: &Record) -> f64 {
        match self {
            Self::Wall => record.wall_seconds,
            Self::Cpu => record.cpu_seconds.unwrap_or(record.wall_seconds),
        }
    }

    /// The effective time limit in this metric, if `limits` records one.
    pub(crate) fn get_limit(self, limits: &RunLimits) -> Option<f64> {
        let limit = match (self, limits.cpu_seconds) {
            (_, None) => limits.seconds,
            (Self::Wall, Some(cpu)) => cpu.min(limits.seconds),
            (Self::Cpu, Some(cpu)) => cpu,
        };
        (limit > 0.0).then_some(limit)
    }
}

/// Times in a ratio are clamped to this minimum, which approximates the timer resolution.
pub(crate) const MIN_SECONDS: f64 = 1e-3;

pub(crate) struct ScoringRules {
    pub time_metric: TimeMetric,
    /// The limit that every run is scored under.
    pub limit: f64,
    /// The highest limit of any campaign.
    pub max_limit: f64,
    pub trust_unverified: bool,
    /// Whether answers from `--no-check` or a CSV file count as solved. True only if the report has
    /// no checked campaign, so that all solvers are scored alike.
    pub trust_unchecked: bool,
    /// The ranking criterion; `None` ranks by time.
    pub score: Option<Score>,
}

/// The aggregated runs of one solver on one instance, or on boards of one size.
pub(crate) struct RunSummary {
    /// `Solved` if the median run is solved; otherwise the most frequent unsolved status.
    pub status: Status,
    /// The times in ascending order, with infinity for unsolved runs. Omits untrusted answers.
    pub times: Vec<f64>,
    pub run_count: usize,
    /// The median of the rules' score, if the median run has one.
    pub score: Option<f64>,
    pub has_timeout: bool,
    /// The median size of the proofs.
    pub proof_bytes: Option<f64>,
}

impl ScoringRules {
    /// Selects the time metric and the limit. A timeout is only a lower bound on the runtime, so
    /// all runs are scored under the lowest limit at which any run timed out.
    pub fn new(
        records: &[Record],
        campaign_limits: &[RunLimits],
        time_metric: Option<TimeMetric>,
        trust_unverified: bool,
    ) -> Result<Self, Error> {
        let has_cpu_limits = campaign_limits
            .iter()
            .all(|limits| limits.cpu_seconds.is_some());
        let time_metric = time_metric.unwrap_or(if has_cpu_limits {
            TimeMetric::Cpu
        } else {
            TimeMetric::Wall
        });
        let lacks_cpu = |run: &&Record| time_metric == TimeMetric::Cpu && run.cpu_seconds.is_none();
        if let Some(run) = records.iter().find(lacks_cpu) {
            return Err(Error::Request(sanitize_text(&format!(
                "the record of {} on {} has no CPU time; score by wall time",
                run.solver, run.instance
            ))));
        }
        let get_max_time = || {
            records
                .iter()
                .map(|run| time_metric.get_time(run))
                .fold(1e-3, f64::max)
        };
        let limits = campaign_limits
            .iter()
            .filter_map(|limits| time_metric.get_limit(limits));
        let max_limit = limits.reduce(f64::max).unwrap_or_else(get_max_time);
        let timeouts = records.iter().filter(|run| run.status == Status::Timeout);
        Ok(Self {
            time_metric,
            limit: timeouts
                .filter_map(|run| time_metric.get_limit(&run.limits))
                .fold(max_limit, f64::min),
            max_limit,
            trust_unverified,
            trust_unchecked: false,
            score: None,
        })
    }

    /// Returns the status of `record` under these rules: a time above `limit` is a timeout.
    pub fn get_status(&self, record: &Record) -> Status {
        match record.status {
            Status::Wrong => Status::Wrong,
            _ if self.time_metric.get_time(record) > self.limit => Status::Timeout,
            Status::Solved if !record.verified => Status::Unverified,
            status => status,
        }
    }

    /// Returns the runtime of `record`, or `None` unless it counts as solved.
    pub fn get_time(&self, record: &Record) -> Option<f64> {
        let is_solved = match self.get_status(record) {
            Status::Solved | Status::Confirmed => true,
            Status::Unverified if is_encoder_error(record) => false,
            Status::Unverified => self.trust_unverified || self.trust_unchecked && record.unchecked,
            _ => false,
        };
        is_solved.then(|| self.time_metric.get_time(record))
    }

    /// Whether the run gave an answer that counts neither as solved nor as a failure.
    pub fn is_untrusted(&self, record: &Record) -> bool {
        self.get_status(record) == Status::Unverified
            && self.get_time(record).is_none()
            && !is_encoder_error(record)
    }

    /// Returns the run's score. An unsolved run has none, since its counters are incomplete, unless
    /// the score describes the formula.
    pub fn get_score(&self, record: &Record) -> Option<f64> {
        let score = self.score.as_ref()?;
        (score.get_value(record))
            .filter(|_| score.describes_formula() || self.get_time(record).is_some())
    }

    /// Returns the cost used in speed-up ratios: the score, or else the time. An unsolved instance
    /// costs the limit, a lower bound. Returns `None` if the cost is unknown.
    pub fn get_cost(&self, cell: &RunSummary) -> Option<f64> {
        match &self.score {
            Some(score) => Some(cell.score?.max(score.resolution)),
            None if cell.status == Status::Unverified => None,
            None => Some(cell.time().unwrap_or(self.limit).max(MIN_SECONDS)),
        }
    }

    /// The verdict labels for a lower and a higher cost.
    pub fn verdict_labels(&self) -> [&'static str; 2] {
        if self.score.is_some() {
            ["lower", "higher"]
        } else {
            ["faster", "slower"]
        }
    }

    /// Takes the median of repeated runs. An unsolved run counts as infinitely slow, since leaving
    /// it out would lower the median.
    pub fn summarise_runs(&self, runs: &[&Record]) -> RunSummary {
        let collect_sorted = |get_value: fn(&Self, &Record) -> Option<f64>| {
            let known_runs = (runs.iter())
                .filter(|run| get_value(self, run).is_some() || !self.is_untrusted(run));
            let mut values =
                Vec::from_iter(known_runs.map(|run| get_value(self, run).unwrap_or(f64::INFINITY)));
            values.sort_by(f64::total_cmp);
            values
        };
        let times = collect_sorted(Self::get_time);
        let mut sizes: Vec<_> = runs
            .iter()
            .filter_map(|run| self.get_time(run).and(run.proof_bytes))
            .map(|bytes| bytes as f64)
            .collect();
        sizes.sort_by(f64::total_cmp);
        let count_unsolved = |status| {
            let has_status =
                |run: &&&Record| self.get_time(run).is_none() && self.get_status(run) == status;
            runs.iter().filter(has_status).count()
        };
        let has_answer = |run: &&&Record| self.get_time(run).is_some() || self.is_untrusted(run);
        let status = if count_unsolved(Status::Wrong) > 0 {
            Status::Wrong
        } else if compute_median(&times).is_some_and(f64::is_finite) {
            Status::Solved
        } else if 2 * runs.iter().filter(has_answer).count() > runs.len() {
            // The median run answered, but is not trusted.
            Status::Unverified
        } else {
            let statuses = Status::ALL.iter().copied();
            statuses
                .max_by_key(|&status| count_unsolved(status))
                .unwrap_or_default()
        };
        RunSummary {
            status,
            times,
            run_count: runs.len(),
            score: compute_median(&collect_sorted(Self::get_score))
                .filter(|score| score.is_finite()),
            has_timeout: count_unsolved(Status::Timeout) > 0,
            proof_bytes: compute_median(&sizes),
        }
    }
}

impl RunSummary {
    /// The median time, if the median run is solved.
    pub fn time(&self) -> Option<f64> {
        compute_median(&self.times).filter(|_| self.status == Status::Solved)
    }
}
