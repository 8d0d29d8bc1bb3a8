//! The effect of each spec key on the cost, and the interactions of pairs of keys.
//!
//! This is the decomposition of a factorial experiment on log costs, with each problem as a block.
//! A value's main effect is the mean of the combinations that have it, minus the grand mean. The
//! interaction of two values is the residual after subtracting both main effects. Both are tested
//! over the problems with the signed-rank test.

use std::collections::BTreeSet;

use crate::groups::Grouping;
use crate::ranking::InstanceResults;
use crate::rules::ScoringRules;
use crate::statistics::{self, SignedRankTest, compute_mean};
use crate::value_ranking::ValueRanking;

#[derive(Default)]
pub(crate) struct Effects {
    pub rows: Vec<Effect>,
    /// Warnings about solvers whose effects are missing or exclude some instances.
    pub warnings: Vec<String>,
}

pub(crate) struct Effect {
    pub solver: String,
    /// One key for a main effect, or two for an interaction. `values` is parallel to it.
    pub keys: Vec<String>,
    pub values: Vec<String>,
    /// The fraction of the variance between the combinations that these keys explain.
    pub variance_share: f64,
    pub problem_count: usize,
    /// The geometric mean factor by which `values` reduce the cost.
    pub speedup: f64,
    pub interval: Option<(f64, f64)>,
    /// The p-value, Holm-adjusted over all values of `keys`.
    pub p_value: f64,
    pub verdict: &'static str,
}

pub(crate) fn compute_effects(grouping: &Grouping, rules: &ScoringRules) -> Effects {
    let (mut effects, value_rankings) = (Effects::default(), &grouping.value_rankings);
    for values in value_rankings.iter().filter(|values| values.keys.len() > 1) {
        let factors = &values.keys;
        let design = FactorialDesign::new(factors, values, rules);
        let solver = values.solver.as_deref().unwrap_or("all solvers");
        let combination_count: usize = (0..factors.len())
            .map(|key| design.list_settings(&[key]).len())
            .product();
        if combination_count != design.levels.len() {
            effects.warnings.push(format!(
                "Under {solver}, {} of the {combination_count} combinations were run, so the keys' effects are confounded.",
                design.levels.len()
            ));
            continue;
        }
        if let count @ 1.. = values.ranking.rows.len() - design.blocks.len() {
            effects.warnings.push(format!(
                "The effects under {solver} exclude {count} of {} instances, which no combination solved, or on which one is unverified or has no score.",
                values.ranking.rows.len()
            ));
        }
        let varied_keys = Vec::from_iter(
            (0..factors.len()).filter(|&key| design.list_settings(&[key]).len() > 1),
        );
        let pairs = varied_keys.iter().flat_map(|&a| {
            varied_keys
                .iter()
                .filter(move |&&b| a < b)
                .map(move |&b| vec![a, b])
        });
        for keys in varied_keys
            .iter()
            .map(|&key| vec![key])
            .chain(pairs)
            .filter(|_| !design.blocks.is_empty())
        {
            effects
                .rows
                .extend(design.compute_effects(&keys, solver, rules));
        }
    }
    if grouping.factors.len() > 1 && value_rankings.is_empty() {
        effects.warnings.push(
            "No problem was run with every combination of the keys, so their effects are unknown."
                .to_owned(),
        );
    }
    effects
}

/// The results of one solver. A key is identified by its index in `factors`.
struct FactorialDesign<'a> {
    factors: &'a [String],
    /// The values of each combination.
    levels: Vec<&'a [String]>,
    /// For each instance, its problem and the logarithm of each combination's cost.
    blocks: Vec<(&'a str, Vec<f64>)>,
}

impl<'a> FactorialDesign<'a> {
    fn new(factors: &'a [String], values: &'a ValueRanking, rules: &ScoringRules) -> Self {
        let to_block = |row: &'a InstanceResults| {
            row.cells
                .values()
                .find(|cell| cell.time().or(cell.score).is_some())?;
            let costs = row
                .cells
                .values()
                .map(|cell| Some(rules.get_cost(cell)?.ln()));
            Some((row.problem.as_str(), costs.collect::<Option<_>>()?))
        };
        let names = values.ranking.entries.iter().map(|entry| &entry.solver);
        Self {
            factors,
            levels: names.map(|name| &values.values[name].levels[..]).collect(),
            blocks: values.ranking.rows.iter().filter_map(to_block).collect(),
        }
    }

    /// Lists the distinct value combinations of `keys`.
    fn list_settings(&self, keys: &[usize]) -> BTreeSet<Vec<String>> {
        (self.levels.iter())
            .map(|levels| keys.iter().map(|&key| levels[key].clone()).collect())
            .collect()
    }

    /// Returns each problem's grand mean log cost minus the mean of the combinations with `values`.
    fn compute_gains(&self, keys: &[usize], values: &[String]) -> Vec<f64> {
        let has_values = |levels: &[String]| {
            keys.iter()
                .zip(values)
                .all(|(&key, value)| levels[key] == *value)
        };
        statistics::pool_by_problem(self.blocks.iter().filter_map(|(problem, costs)| {
            let matching_costs = costs
                .iter()
                .zip(&self.levels)
                .filter(|(_, levels)| has_values(levels));
            Some((
                *problem,
                compute_mean(costs)?
                    - compute_mean(&Vec::from_iter(matching_costs.map(|(cost, _)| *cost)))?,
            ))
        }))
    }

    /// Returns the result of `compute_gains`, minus the main effects if there are two `keys`.
    fn compute_sample(&self, keys: &[usize], values: &[String]) -> Vec<f64> {
        let mut sample = self.compute_gains(keys, values);
        for index in (0..keys.len()).filter(|_| keys.len() > 1) {
            let main_effect = self.compute_gains(&keys[index..=index], &values[index..=index]);
            sample
                .iter_mut()
                .zip(main_effect)
                .for_each(|(gain, main_effect)| *gain -= main_effect);
        }
        // Rounding prevents floating-point errors from appearing as a significant effect.
        sample
            .iter()
            .map(|gain| (gain * 1e9).round() / 1e9)
            .collect()
    }

    fn compute_effects(&self, keys: &[usize], solver: &str, rules: &ScoringRules) -> Vec<Effect> {
        let compute_variance = |samples: &[Vec<f64>]| {
            compute_mean(&Vec::from_iter(
                samples
                    .iter()
                    .filter_map(|sample| Some(compute_mean(sample)?.powi(2))),
            ))
            .unwrap_or(0.0)
        };
        let all_keys = Vec::from_iter(0..self.factors.len());
        let total_variance = compute_variance(&Vec::from_iter(
            self.levels
                .iter()
                .map(|levels| self.compute_gains(&all_keys, levels)),
        ));
        let settings = self.list_settings(keys);
        let samples = Vec::from_iter(
            settings
                .iter()
                .map(|values| self.compute_sample(keys, values)),
        );
        let tests = Vec::from_iter(samples.iter().map(|sample| SignedRankTest::new(sample)));
        let p_values =
            statistics::adjust_holm(&Vec::from_iter(tests.iter().map(|test| test.p_value)));
        let min_p_values = statistics::compute_min_p_values(samples.iter().map(Vec::len));
        let variance_share = compute_variance(&samples) / total_variance.max(f64::MIN_POSITIVE);
        let build_effect = |(index, values): (usize, Vec<String>)| {
            let (sample, p_value) = (&samples[index], p_values[index]);
            Effect {
                solver: solver.to_owned(),
                keys: keys.iter().map(|&key| self.factors[key].clone()).collect(),
                values,
                variance_share,
                problem_count: sample.len(),
                speedup: compute_mean(sample).unwrap_or(0.0).exp(),
                interval: statistics::compute_interval(sample)
                    .map(|(low, high)| (low.exp(), high.exp())),
                p_value,
                verdict: statistics::get_verdict(
                    tests[index],
                    p_value,
                    min_p_values[index],
                    rules.verdict_labels(),
                ),
            }
        };
        settings.into_iter().enumerate().map(build_effect).collect()
    }
}
