//! Statistical tests and estimators for comparisons.

use std::collections::BTreeMap;

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The significance level of tests and confidence intervals.
pub(crate) const ALPHA: f64 = 0.05;
/// With more differences than this, the normal approximation replaces the exact distribution.
const MAX_EXACT_SAMPLE: usize = 50;

pub(crate) fn compute_median(sorted_values: &[f64]) -> Option<f64> {
    let upper_median = sorted_values.get(sorted_values.len() / 2)?;
    Some((sorted_values[(sorted_values.len() - 1) / 2] + upper_median) / 2.0)
}

pub(crate) fn compute_mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// Returns the mean of each problem's values.
pub(crate) fn pool_by_problem<'a>(values: impl IntoIterator<Item = (&'a str, f64)>) -> Vec<f64> {
    let mut values_by_problem: BTreeMap<_, Vec<f64>> = BTreeMap::new();
    for (problem, value) in values {
        values_by_problem.entry(problem).or_default().push(value);
    }
    values_by_problem
        .values()
        .filter_map(|values| compute_mean(values))
        .collect()
}

/// Returns Student's t confidence interval for the mean, or `None` for fewer than two `values`.
pub(crate) fn compute_interval(values: &[f64]) -> Option<(f64, f64)> {
    let (mean, count) = (compute_mean(values)?, values.len() as f64);
    let distribution = StudentsT::new(0.0, 1.0, count - 1.0).ok()?;
    let sum_of_squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let margin = distribution.inverse_cdf(1.0 - ALPHA / 2.0)
        * (sum_of_squares / (count - 1.0) / count).sqrt();
    Some((mean - margin, mean + margin))
}

/// Wilcoxon's two-sided signed-rank test of whether differences are symmetric about zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SignedRankTest {
    /// The smaller of the rank sums of the positive and of the negative differences.
    pub statistic: f64,
    pub p_value: f64,
    /// Whether the positive differences have the larger rank sum.
    pub is_positive: bool,
}

impl SignedRankTest {
    /// Zeros are dropped, and equal magnitudes share the mean of their ranks.
    pub fn new(differences: &[f64]) -> Self {
        let mut sorted_values: Vec<_> = differences.iter().copied().filter(|&d| d != 0.0).collect();
        sorted_values.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
        // Ranks are doubled, so that the mean ranks of ties are integers.
        let mut ranks = Vec::new();
        for tie in sorted_values.chunk_by(|a, b| a.abs() == b.abs()) {
            ranks.resize(ranks.len() + tie.len(), 2 * ranks.len() + tie.len() + 1);
        }
        let total_rank_sum: usize = ranks.iter().sum();
        let signed_ranks = ranks.iter().zip(&sorted_values);
        let positive_sum: usize = signed_ranks
            .filter(|(_, d)| **d > 0.0)
            .map(|(rank, _)| rank)
            .sum();
        let min_sum = positive_sum.min(total_rank_sum - positive_sum);
        let tail_probability = if ranks.len() <= MAX_EXACT_SAMPLE {
            compute_exact_tail(&ranks, min_sum)
        } else {
            let variance = ranks.iter().map(|&rank| (rank as f64).powi(2)).sum::<f64>() / 4.0;
            Normal::standard().cdf((min_sum as f64 - total_rank_sum as f64 / 2.0) / variance.sqrt())
        };
        Self {
            statistic: min_sum as f64 / 2.0,
            p_value: (2.0 * tail_probability).min(1.0),
            is_positive: 2 * positive_sum > total_rank_sum,
        }
    }
}

/// Returns the minimum attainable Holm-adjusted p-values for samples of these `sizes`.
pub(crate) fn compute_min_p_values(sizes: impl Iterator<Item = usize>) -> Vec<f64> {
    // If all n differences have the same sign, the p-value is 2 / 2^n.
    adjust_holm(&Vec::from_iter(sizes.map(|n| 2.0 * 0.5f64.powf(n as f64))))
}

/// Returns the verdict label, given the adjusted `p_value` and its attainable minimum.
pub(crate) fn get_verdict(
    test: SignedRankTest,
    p_value: f64,
    min_p_value: f64,
    [positive, negative]: [&'static str; 2],
) -> &'static str {
    match (p_value < ALPHA, test.is_positive) {
        (true, true) => positive,
        (true, false) => negative,
        _ if min_p_value >= ALPHA => "too few instances",
        _ => "not significant",
    }
}

/// The probability that a uniformly random subset of `ranks` sums to at most `max_sum`.
fn compute_exact_tail(ranks: &[usize], max_sum: usize) -> f64 {
    let mut probabilities = vec![0.0; max_sum + 1];
    probabilities[0] = 1.0;
    for &rank in ranks {
        for sum in (0..=max_sum).rev() {
            let with_rank = sum
                .checked_sub(rank)
                .map_or(0.0, |rest| probabilities[rest]);
            probabilities[sum] = (probabilities[sum] + with_rank) / 2.0;
        }
    }
    probabilities.iter().sum()
}

/// Holm's step-down adjustment, which bounds the family-wise error rate.
pub(crate) fn adjust_holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<_> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted_values, mut running_max) = (vec![0.0; p_values.len()], 0f64);
    for (rank, &index) in order.iter().enumerate() {
        running_max = running_max.max(p_values[index] * (order.len() - rank) as f64);
        adjusted_values[index] = running_max.min(1.0);
    }
    adjusted_values
}
