//! Sorts records into series that show how time and proof size grow with the instance.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use toughnut_records::{Record, Status};

use crate::fit::GrowthFit;
use crate::rules::{RunSummary, ScoringRules};
use crate::spec::{EXPANDED_XOR_LABEL, SpecText, has_expanded_xors};

/// The minimum time included in a fit. Shorter times are dominated by process start-up.
pub(crate) const MIN_FITTED_SECONDS: f64 = 0.01;
/// Classifies a numeric key. With at most this many values at each size, it may be a size-dependent
/// bound. With at least this many at one size, it gets a separate plot.
const VALUE_COUNT_THRESHOLD: usize = 3;

/// The independent variable of a series.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SeriesVariable {
    /// The side length if `by_side` (all sizes are squares or cubes); else the sides' product.
    Size { dimensions: usize, by_side: bool },
    /// A numeric key, at one size.
    Key(String),
}

impl SeriesVariable {
    pub fn name(&self) -> &str {
        match self {
            Self::Size { by_side: true, .. } => "side",
            Self::Size { dimensions: 3, .. } => "cubes",
            Self::Size { .. } => "squares",
            Self::Key(key) => key,
        }
    }
}

/// The runs of one solver on instances that differ only in the variable, or in a seed.
pub(crate) struct Series {
    pub family: String,
    pub variable: SeriesVariable,
    pub solver: String,
    /// The fixed parts of the spec, which choose an encoding or a variant of the puzzle.
    pub keys: Vec<String>,
    /// The variable's values in ascending order, each with the summary of its runs.
    pub points: Vec<(f64, RunSummary)>,
    /// If true, no time model is fitted, since SAT and UNSAT runtimes scale differently.
    has_both_answers: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Measure {
    Time,
    ProofSize,
}

impl Measure {
    pub const ALL: [Self; 2] = [Self::Time, Self::ProofSize];

    pub fn name(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::ProofSize => "proof size",
        }
    }
}

impl Series {
    /// Returns the variable and the positive `measure` value of each solved point.
    pub fn list_values(&self, measure: Measure) -> Vec<(f64, f64)> {
        let get_value = |summary: &RunSummary| match measure {
            Measure::Time => summary.time(),
            Measure::ProofSize => summary.time().and(summary.proof_bytes),
        };
        let points = self
            .points
            .iter()
            .filter_map(|(size, summary)| Some((*size, get_value(summary)?)));
        points.filter(|&(_, value)| value > 0.0).collect()
    }

    pub fn list_timeouts(&self) -> Vec<f64> {
        let points = self
            .points
            .iter()
            .filter(|(_, runs)| runs.status == Status::Timeout);
        points.map(|point| point.0).collect()
    }

    /// Returns the fitted growth model, if one is decisively better.
    pub fn fit_model(&self, measure: Measure, rules: &ScoringRules) -> Option<GrowthFit> {
        let is_mixed = self.has_both_answers && measure == Measure::Time;
        if is_mixed || matches!(self.variable, SeriesVariable::Key(_)) {
            return None;
        }
        let points = self.list_values(measure);
        let is_too_short =
            |point: &(f64, f64)| measure == Measure::Time && point.1 < MIN_FITTED_SECONDS;
        // Fits only the sizes after the last time below `MIN_FITTED_SECONDS`. Earlier longer times
        // are noise.
        let fit = GrowthFit::select_model(points.rsplit(is_too_short).next()?)?;
        // A timeout is not fitted, but rejects a model that predicts under half the limit.
        let contradicts_fit =
            |&size: &f64| measure == Measure::Time && fit.predict(size) < rules.limit / 2.0;
        (!self.list_timeouts().iter().any(contradicts_fit)).then_some(fit)
    }
}

/// A run on an instance whose spec has a size.
struct SizedRun<'a> {
    record: &'a Record,
    spec: SpecText<'a>,
    sides: Vec<u32>,
}

impl SizedRun<'_> {
    fn parse_number(&self, key: &str) -> Option<u64> {
        self.spec.get_value(key)?.parse().ok()
    }

    /// Formats `key` for a legend, even at its default. Omits `seed`, which only creates repeats.
    fn format_key(&self, key: &str) -> Option<String> {
        match (key, self.spec.get_value(key)?) {
            ("seed", _) => None,
            ("shuffle", _) => Some("shuffled".to_owned()),
            ("xor", _) if has_expanded_xors(self.record) => {
                Some(format!("xor={EXPANDED_XOR_LABEL}"))
            }
            (_, value) => Some(format!("{key}={value}")),
        }
    }
}

/// Builds the series with at least two points, sorted by family, variable, solver and keys.
pub(crate) fn build_series(records: &[Record], rules: &ScoringRules) -> Vec<Series> {
    let mut families: BTreeMap<_, Vec<SizedRun<'_>>> = BTreeMap::new();
    for record in records {
        if let Some(spec) = SpecText::from_record(record)
            && let Some(sides) = spec.sides()
        {
            // 3D boxes and 2D boards form separate series.
            let runs = families.entry((spec.family, sides.len())).or_default();
            runs.push(SizedRun {
                record,
                spec,
                sides,
            });
        }
    }
    let mut all_series = Vec::new();
    for ((family, _), runs) in families {
        let to_series = |((variable, solver, keys), points): (SeriesKey<'_>, Points<'_>)| {
            let solved_runs = points
                .values()
                .flatten()
                .filter(|run| rules.get_time(run).is_some());
            Series {
                family: family.to_owned(),
                variable,
                solver: solver.to_owned(),
                keys,
                has_both_answers: BTreeSet::from_iter(solved_runs.filter_map(|run| run.answer))
                    .len()
                    > 1,
                points: points
                    .iter()
                    .map(|(&x, runs)| (x as f64, rules.summarise_runs(runs)))
                    .collect(),
            }
        };
        all_series.extend(split_series(&runs).into_iter().map(to_series));
    }
    all_series
}

type SeriesKey<'a> = (SeriesVariable, &'a str, Vec<String>);
type Points<'a> = BTreeMap<u128, Vec<&'a Record>>;

/// Splits the runs of one family and number of dimensions into series.
fn split_series<'a>(runs: &[SizedRun<'a>]) -> BTreeMap<SeriesKey<'a>, Points<'a>> {
    let keys: BTreeSet<_> = runs
        .iter()
        .flat_map(|run| &run.spec.keys)
        .map(|key| key.0)
        .collect();
    let numeric_keys = keys
        .iter()
        .copied()
        .filter(|key| !["seed", "shuffle"].contains(key));
    let numeric_keys: Vec<_> = numeric_keys
        .filter(|key| runs.iter().any(|run| run.parse_number(key).is_some()))
        .collect();
    let size_dependent_keys: HashMap<_, _> = numeric_keys
        .iter()
        .filter_map(|&key| Some((key, group_values_by_size(runs, key)?)))
        .collect();
    let dimensions = runs[0].sides.len();
    let by_side = runs
        .iter()
        .all(|run| run.sides.iter().all(|&side| side == run.sides[0]));

    let mut series: BTreeMap<SeriesKey<'a>, Points<'a>> = BTreeMap::new();
    for run in runs {
        let mut add_point = |variable, keys, x| {
            let points = series
                .entry((variable, &run.record.solver, keys))
                .or_default();
            points.entry(x).or_default().push(run.record);
        };
        let format_key_label =
            |key: &&str| match (size_dependent_keys.get(key), run.parse_number(key)) {
                (Some(values), Some(value)) => Some(match &values[&run.sides[..]] {
                    values if values.len() == 1 => format!("{key} by size"),
                    values => format!(
                        "{key} by size ({} of {})",
                        values.range(..=value).count(),
                        values.len()
                    ),
                }),
                _ => run.format_key(key),
            };
        let sides = &run.sides[..if by_side { 1 } else { dimensions }];
        let size = sides.iter().map(|&side| u128::from(side)).product();
        add_point(
            SeriesVariable::Size {
                dimensions,
                by_side,
            },
            keys.iter().filter_map(format_key_label).collect(),
            size,
        );

        for key in numeric_keys
            .iter()
            .filter(|key| !size_dependent_keys.contains_key(*key))
        {
            if let Some(value) = run.parse_number(key) {
                let other_labels = keys
                    .iter()
                    .filter(|other| *other != key)
                    .filter_map(|other| run.format_key(other));
                let fixed_labels = run
                    .spec
                    .size
                    .map(str::to_owned)
                    .into_iter()
                    .chain(other_labels);
                add_point(
                    SeriesVariable::Key((*key).to_owned()),
                    fixed_labels.collect(),
                    value.into(),
                );
            }
        }
    }
    series.retain(|(variable, ..), points| match variable {
        SeriesVariable::Size { .. } => points.len() > 1,
        SeriesVariable::Key(_) => points.len() >= VALUE_COUNT_THRESHOLD,
    });
    series
}

/// Returns the values of `key` at each size, if the key depends on the size: each size has the same
/// small number of values, and most differ between sizes. Such a key would otherwise split a series
/// into single points.
fn group_values_by_size<'a>(
    runs: &'a [SizedRun<'_>],
    key: &str,
) -> Option<HashMap<&'a [u32], BTreeSet<u64>>> {
    let mut values_by_size: HashMap<&[u32], BTreeSet<u64>> = HashMap::new();
    for run in runs {
        if let Some(value) = run.parse_number(key) {
            values_by_size.entry(&run.sides).or_default().insert(value);
        }
    }
    let count_per_size = values_by_size.values().next()?.len();
    let distinct_count = BTreeSet::from_iter(values_by_size.values().flatten()).len();
    let depends_on_size = count_per_size <= VALUE_COUNT_THRESHOLD
        && values_by_size
            .values()
            .all(|values| values.len() == count_per_size)
        && distinct_count > count_per_size
        && 2 * distinct_count > count_per_size * values_by_size.len();
    depends_on_size.then_some(values_by_size)
}
