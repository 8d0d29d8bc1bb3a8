//! Paired comparisons of configurations with a baseline.
//!
//! Seeds, repeats, shuffles and encodings of one problem are not independent samples, so they are
//! pooled first. If only one side solved an instance, the other side's time is the limit, a lower
//! bound. Dropping the timeout would favour the side that fails more. Both sides have the same
//! limit, so the differences are symmetric under the null hypothesis, as the signed-rank test
//! requires.

use std::cmp::Ordering;

use toughnut_common::{quote_input, suggest_name};
use toughnut_records::Status;

use crate::Error;
use crate::groups::Grouping;
use crate::ranking::Ranking;
use crate::rules::{MIN_SECONDS, ScoringRules};
use crate::statistics::{self, ALPHA, SignedRankTest};
use crate::text::sanitize_text;

/// The minimum slowdown factor of a regression.
pub(crate) const REGRESSION_FACTOR: f64 = 2.0;
/// The minimum absolute slowdown of a regression, which excludes process start-up noise.
pub(crate) const REGRESSION_SECONDS: f64 = 0.1;

/// A paired comparison of one configuration (a solver, or a key value) with the baseline.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The name of the compared solver.
    pub solver: String,
    /// The value of the key that the report is grouped by; `None` for all instances together.
    pub group: Option<String>,
    /// The baseline: a solver, or `key=value`.
    pub baseline: String,
    /// The number of instances that both configurations ran and at least one solved.
    pub instance_count: usize,
    /// The sample size: the number of distinct problems that those instances encode.
    pub problem_count: usize,
    /// The number of instances excluded because one side is unverified or has no score. If they
    /// could change the verdict, `speedup`, `interval` and `p_value` are `None`.
    pub left_out: usize,
    /// The geometric mean of baseline time / configuration time. Above 1, the baseline is slower.
    pub speedup: Option<f64>,
    /// The 95% confidence interval of the speed-up.
    pub interval: Option<(f64, f64)>,
    /// The p-value of Wilcoxon's two-sided signed-rank test on the logarithms of the ratios.
    pub p_value: Option<f64>,
    /// The p-value after Holm's adjustment for all comparisons of the report.
    pub holm_p_value: Option<f64>,
    /// The display name of `group`.
    pub(crate) label: Option<String>,
    pub(crate) verdict: &'static str,
    pub(crate) test: SignedRankTest,
    pub(crate) faster_count: usize,
    pub(crate) slower_count: usize,
    /// The numbers of instances solved only by this solver, only by the baseline, and by neither.
    pub(crate) gained_count: usize,
    pub(crate) lost_count: usize,
    pub(crate) unsolved_count: usize,
    /// The regressions against the baseline, by descending severity.
    pub(crate) regressions: Vec<Regression>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Regression {
    pub instance: String,
    pub baseline_seconds: f64,
    pub seconds: Option<f64>,
    pub status: Status,
}

impl Regression {
    pub fn slowdown(&self) -> Option<f64> {
        Some(self.seconds? / self.baseline_seconds.max(MIN_SECONDS))
    }

    /// Orders by descending slowdown, with unsolved instances first; ties by baseline time.
    pub fn compare_severity(&self, other: &Self) -> Ordering {
        let get_slowdown = |regression: &Self| regression.slowdown().unwrap_or(f64::INFINITY);
        let slowdown_order = get_slowdown(other).total_cmp(&get_slowdown(self));
        slowdown_order.then(self.baseline_seconds.total_cmp(&other.baseline_seconds))
    }
}

impl Comparison {
    /// Lists the instances that the baseline solved and that this configuration left unsolved, or
    /// solved at least twice as slowly and 0.1 s later, by descending severity.
    pub fn regressions(&self) -> impl Iterator<Item = &str> {
        self.regressions
            .iter()
            .map(|regression| regression.instance.as_str())
    }

    fn new(ranking: &Ranking, [baseline, other]: [usize; 2], rules: &ScoringRules) -> Self {
        let (mut differences, mut excluded_problems, mut regressions) =
            (Vec::new(), Vec::new(), Vec::new());
        let (mut gained_count, mut lost_count, mut unsolved_count) = (0, 0, 0);
        for (row, cells) in ranking.pair_runs([baseline, other]) {
            let is_untrusted = cells.iter().any(|cell| cell.status == Status::Unverified);
            let times = cells.map(|cell| cell.time());
            match times {
                _ if is_untrusted => {}
                [None, None] => unsolved_count += 1,
                [None, Some(_)] => gained_count += 1,
                [Some(_), None] => lost_count += 1,
                [Some(_), Some(_)] => {}
            }
            if let ([Some(baseline_seconds), seconds], false) = (times, is_untrusted)
                && seconds.is_none_or(|other_seconds| {
                    other_seconds >= REGRESSION_FACTOR * baseline_seconds
                        && other_seconds - baseline_seconds >= REGRESSION_SECONDS
                })
            {
                regressions.push(Regression {
                    instance: row.instance.clone(),
                    baseline_seconds,
                    seconds,
                    status: cells[1].status,
                });
            }
            let is_uninformative = !is_untrusted
                && times == [None, None]
                && cells.iter().all(|cell| cell.score.is_none());
            match cells.map(|cell| rules.get_cost(cell)) {
                _ if is_uninformative => {}
                [Some(baseline_cost), Some(other_cost)] => {
                    // Dividing the larger by the smaller makes a ratio and its inverse tie exactly.
                    let ratio = baseline_cost.max(other_cost) / baseline_cost.min(other_cost);
                    differences.push((
                        row.problem.as_str(),
                        ratio.ln().copysign(baseline_cost - other_cost),
                    ));
                }
                _ => excluded_problems.push(row.problem.as_str()),
            }
        }
        regressions.sort_by(Regression::compare_severity);
        let sample = statistics::pool_by_problem(differences.iter().copied());
        // Sensitivity analysis: the verdict is reported only if it is the same when every excluded
        // instance is imputed as +infinity and as -infinity.
        let test_imputed = |imputed_value: f64| {
            let imputed_values = excluded_problems
                .iter()
                .map(|&problem| (problem, imputed_value));
            let test = SignedRankTest::new(&statistics::pool_by_problem(
                differences.iter().copied().chain(imputed_values),
            ));
            (test.p_value < ALPHA).then_some(test.is_positive)
        };
        let is_robust = excluded_problems.is_empty()
            || !sample.is_empty() && test_imputed(f64::INFINITY) == test_imputed(f64::NEG_INFINITY);
        let test = SignedRankTest::new(&sample);
        let reported_sample = if is_robust { &sample[..] } else { &[] };
        Self {
            solver: ranking.name(other).to_owned(),
            group: None,
            label: None,
            baseline: ranking.name(baseline).to_owned(),
            instance_count: differences.len(),
            problem_count: sample.len(),
            left_out: excluded_problems.len(),
            speedup: statistics::compute_mean(reported_sample).map(f64::exp),
            interval: statistics::compute_interval(reported_sample)
                .map(|(low, high)| (low.exp(), high.exp())),
            p_value: is_robust.then_some(test.p_value),
            holm_p_value: None,
            verdict: if rules.score.is_some() {
                "no score"
            } else {
                "unverified"
            },
            test,
            faster_count: sample.iter().filter(|&&d| d > 0.0).count(),
            slower_count: sample.iter().filter(|&&d| d < 0.0).count(),
            gained_count,
            lost_count,
            unsolved_count,
            regressions,
        }
    }

    fn compare_all(ranking: &Ranking, baseline: Option<usize>, rules: &ScoringRules) -> Vec<Self> {
        let compare_with = |baseline| {
            let other_ranks = (0..ranking.entries.len()).filter(move |&rank| rank != baseline);
            other_ranks.map(move |other| Self::new(ranking, [baseline, other], rules))
        };
        baseline.into_iter().flat_map(compare_with).collect()
    }
}

pub(crate) enum BaselineKind {
    Solver(String),
    /// A value of the key that the report is grouped by.
    Value(String),
}

pub(crate) struct Baseline {
    pub kind: BaselineKind,
    /// The comparisons with this baseline; never empty.
    pub comparisons: Vec<Comparison>,
}

impl Baseline {
    pub fn new(
        input: &str,
        overall_ranking: &Ranking,
        grouping: Option<&Grouping>,
        rules: &ScoringRules,
    ) -> Result<Self, Error> {
        let kind = BaselineKind::resolve(input, overall_ranking, grouping)?;
        let mut comparisons = Vec::new();
        match (&kind, grouping) {
            (BaselineKind::Solver(solver), _) => {
                comparisons =
                    Comparison::compare_all(overall_ranking, overall_ranking.rank(solver), rules);
                for group in grouping.iter().flat_map(|grouping| &grouping.groups) {
                    let group_rows =
                        Comparison::compare_all(&group.ranking, group.ranking.rank(solver), rules);
                    comparisons.extend(group_rows.into_iter().map(|comparison| Comparison {
                        group: Some(group.value.clone()),
                        label: Some(group.value.clone()),
                        ..comparison
                    }));
                }
            }
            (BaselineKind::Value(value), Some(grouping)) => {
                for values in &grouping.value_rankings {
                    let value_rows =
                        Comparison::compare_all(&values.ranking, values.rank(value), rules);
                    comparisons.extend(value_rows.into_iter().map(|comparison| {
                        let combination = &values.values[&comparison.solver];
                        Comparison {
                            solver: combination.solver.clone(),
                            group: Some(combination.group.clone()),
                            label: Some(combination.label.clone()),
                            baseline: grouping.qualify_name(&comparison.baseline),
                            ..comparison
                        }
                    }));
                }
            }
            (BaselineKind::Value(_), None) => {}
        }
        if comparisons.is_empty() {
            let reason = match kind {
                BaselineKind::Solver(_) => {
                    "it is the only solver; to compare encodings, group by their key and name one of them"
                }
                BaselineKind::Value(_) => "no problem was run with it and with every other value",
            };
            return Err(Error::Request(format!(
                "nothing can be compared with {}: {reason}",
                quote_input(input)
            )));
        }
        let tested_rows =
            Vec::from_iter(comparisons.iter_mut().filter(|row| row.p_value.is_some()));
        let p_values = statistics::adjust_holm(&Vec::from_iter(
            tested_rows.iter().filter_map(|row| row.p_value),
        ));
        let min_p_value =
            statistics::compute_min_p_values(tested_rows.iter().map(|row| row.problem_count));
        for ((row, holm_p_value), min_p_value) in
            tested_rows.into_iter().zip(p_values).zip(min_p_value)
        {
            row.holm_p_value = Some(holm_p_value);
            row.verdict = statistics::get_verdict(
                row.test,
                holm_p_value,
                min_p_value,
                rules.verdict_labels(),
            );
        }
        Ok(Self { kind, comparisons })
    }

    pub fn name(&self) -> &str {
        &self.comparisons[0].baseline
    }
}

impl BaselineKind {
    /// Resolves `--baseline`. A solver name takes precedence over an equal value, which `key=value`
    /// selects instead.
    fn resolve(
        input: &str,
        overall_ranking: &Ranking,
        grouping: Option<&Grouping>,
    ) -> Result<Self, Error> {
        let solvers = overall_ranking
            .entries
            .iter()
            .map(|entry| entry.solver.as_str());
        let values = grouping
            .iter()
            .flat_map(|by| &by.groups)
            .map(|group| group.value.as_str());
        let name = input.trim();
        if let Some(grouping) = grouping.filter(|grouping| grouping.by_solver) {
            let pair = grouping
                .find_value(name)
                .map(|pair| Self::Value(pair.to_owned()));
            return pair.ok_or_else(|| {
                let pairs = grouping.value_rankings[0].values.values();
                let names = Vec::from_iter(pairs.map(|pair| pair.levels.join(",")));
                Error::Request(format!(
                    "the baseline {} does not name one solver with its key values; {}",
                    quote_input(input),
                    sanitize_text(&suggest_name(name, names.iter().map(String::as_str)))
                ))
            });
        }
        let exact_match = solvers.clone().find(|solver| *solver == name);
        if let Some(solver) = exact_match.or_else(|| {
            solvers
                .clone()
                .find(|solver| solver.eq_ignore_ascii_case(name))
        }) {
            Ok(Self::Solver(solver.to_owned()))
        } else if let Some(value) = grouping.and_then(|grouping| grouping.find_value(name)) {
            Ok(Self::Value(value.to_owned()))
        } else {
            let hint = sanitize_text(&suggest_name(name, solvers.chain(values)));
            Err(Error::Request(format!(
                "the baseline {} is not in the results; {hint}",
                quote_input(input)
            )))
        }
    }
}
