//! Plots of time and proof size against the size of the instance, or against a numeric key.

use std::collections::{BTreeMap, BTreeSet};

use super::figure::{Figure, MAX_LINES, get_time_title};
use crate::chart::{Axis, Chart, Stroke, Style};
use crate::growth::{Measure, Series, SeriesVariable};
use crate::report_data::ReportData;
use crate::rules::ScoringRules;
use crate::text::{self, to_slug};

const MAX_PLOTS: usize = 24;

/// Series of one family and variable that are drawn together.
struct GrowthPlot<'a> {
    title: String,
    lines: Vec<PlotLine<'a>>,
}

struct PlotLine<'a> {
    name: String,
    style: Style,
    series: &'a Series,
}

pub(super) fn build_figures(data: &ReportData) -> Vec<Figure> {
    let groups = data
        .series
        .chunk_by(|a, b| a.family == b.family && a.variable == b.variable);
    let plots = groups.flat_map(|series| group_plots(data, series));
    let figures =
        plots.flat_map(|plot| Measure::ALL.map(|measure| plot.build_figure(measure, &data.rules)));
    figures.flatten().take(MAX_PLOTS).collect()
}

/// Compares solvers on each variant; or, if there are more variants than solvers, variants under
/// each solver. If the solver is a factor, compares the pairs.
fn group_plots<'a>(data: &ReportData, group: &'a [Series]) -> Vec<GrowthPlot<'a>> {
    let mut variants = Vec::from_iter(BTreeSet::from_iter(group.iter().map(|series| &series.keys)));
    let solvers = BTreeSet::from_iter(group.iter().map(|series| &series.solver));
    let compares_variants = variants.len() > solvers.len();
    let is_common = |key: &&String| variants.iter().all(|keys| keys.contains(key));
    let common_keys: Vec<_> = group[0]
        .keys
        .iter()
        .filter(is_common)
        .map(String::as_str)
        .collect();
    variants.sort_by(|a, b| alphanumeric_sort::compare_str(a.join(","), b.join(",")));
    variants.truncate(MAX_LINES);

    let factors = data.pair_ranking().map(|pairs| &pairs.keys);
    // Returns the series' other keys, and the name of its pair.
    let split_pair = |series: &Series, factors: &[String]| {
        let keys = series.keys.iter().map(String::as_str);
        let is_factor = |key: &&str| {
            factors
                .iter()
                .any(|name| key.split('=').next() == Some(name))
        };
        let (values, other_keys): (Vec<_>, Vec<_>) = keys.partition(is_factor);
        let name = match values.is_empty() {
            true => series.solver.clone(),
            false => format!("{} with {}", series.solver, values.join(",")),
        };
        (other_keys.join(", "), name)
    };
    let pair_names = group
        .iter()
        .filter_map(|series| Some(split_pair(series, factors?).1));
    let mut pair_names = Vec::from_iter(BTreeSet::from_iter(pair_names));
    alphanumeric_sort::sort_str_slice(&mut pair_names);

    let mut lines: BTreeMap<String, Vec<(usize, PlotLine<'a>)>> = BTreeMap::new();
    for series in group {
        let (shared_label, name, index) = if let Some(factors) = factors
            && pair_names.len() <= MAX_LINES
        {
            let (other_keys, name) = split_pair(series, factors);
            let index = pair_names.iter().position(|other| *other == name);
            (other_keys, name, index)
        } else if compares_variants {
            let distinct_keys = series
                .keys
                .iter()
                .map(String::as_str)
                .filter(|key| !common_keys.contains(key));
            let name =
                Some(Vec::from_iter(distinct_keys).join(", ")).filter(|name| !name.is_empty());
            (
                [&common_keys[..], &[&series.solver]].concat().join(", "),
                name.unwrap_or_else(|| "no further keys".to_owned()),
                variants.iter().position(|keys| **keys == series.keys),
            )
        } else {
            (
                series.keys.join(", "),
                series.solver.clone(),
                data.ranking.rank(&series.solver),
            )
        };
        if let Some(index) = index.filter(|&index| index < MAX_LINES) {
            let style = Style::from_index(index);
            lines.entry(shared_label).or_default().push((
                index,
                PlotLine {
                    name,
                    style,
                    series,
                },
            ));
        }
    }
    let family = match &group[0].variable {
        SeriesVariable::Size { dimensions: 3, .. } => format!("{} boxes", group[0].family),
        SeriesVariable::Size { .. } => group[0].family.clone(),
        SeriesVariable::Key(key) => format!("{} by {key}", group[0].family),
    };
    let to_plot = |(shared_label, mut lines): (String, Vec<(usize, PlotLine<'a>)>)| {
        lines.sort_by_key(|line| line.0);
        GrowthPlot {
            title: if shared_label.is_empty() {
                family.clone()
            } else {
                format!("{family} ({shared_label})")
            },
            lines: lines.into_iter().map(|line| line.1).collect(),
        }
    };
    lines.into_iter().map(to_plot).collect()
}

impl GrowthPlot<'_> {
    /// Returns `None` unless some line has two values, or a time and a timeout.
    fn build_figure(&self, measure: Measure, rules: &ScoringRules) -> Option<Figure> {
        let iter_series = || self.lines.iter().map(|line| line.series);
        let shows_growth = |series: &Series| match (series.list_values(measure).len(), measure) {
            (1, Measure::Time) => !series.list_timeouts().is_empty(),
            (value_count, _) => value_count > 1,
        };
        if !iter_series().any(shows_growth) {
            return None;
        }
        let values = iter_series()
            .flat_map(|series| series.list_values(measure))
            .map(|point| point.1);
        let fits = iter_series().filter_map(|series| series.fit_model(measure, rules));
        let values = values.chain(
            fits.flat_map(|fit| [fit.predict(fit.size_range.0), fit.predict(fit.size_range.1)]),
        );
        let mut y = match measure {
            Measure::Time => {
                Axis::new_logarithmic(get_time_title(rules), values, text::format_compact)
            }
            Measure::ProofSize => Axis::new_logarithmic("proof size", values, text::format_bytes),
        };
        if iter_series().any(|series| !series.list_timeouts().is_empty()) {
            y = y.with_overflow("time-out");
        }
        let first_series = self.lines[0].series;
        let x_values = iter_series()
            .flat_map(|series| &series.points)
            .map(|point| point.0)
            .collect();
        let x = match &first_series.variable {
            SeriesVariable::Size { by_side: true, .. } => Axis::from_sizes(
                &format!("size n, as in {}:n", first_series.family),
                x_values,
            ),
            SeriesVariable::Size { .. } => {
                Axis::from_sizes("size n, the product of the sides", x_values)
            }
            SeriesVariable::Key(key) => Axis::new_linear(key, x_values),
        };
        let mut chart = Chart::new(x, y);

        // Timeout marks at one size are offset horizontally to avoid overlap.
        let count = self.lines.len() as f64;
        let offsets =
            (0..).map(|index| (f64::from(index) - (count - 1.0) / 2.0) * (28.0 / count).min(8.0));
        for (line, offset) in self.lines.iter().zip(offsets) {
            line.draw(&mut chart, measure, rules, offset);
        }
        let stem = format!(
            "growth-{}-{}",
            to_slug(&self.title),
            to_slug(measure.name())
        );
        Some(Figure::new(
            stem,
            &format!("{}: {}", self.title, measure.name()),
            &chart,
        ))
    }
}

impl PlotLine<'_> {
    fn draw(&self, chart: &mut Chart, measure: Measure, rules: &ScoringRules, offset: f64) {
        let (name, style) = (&self.name, self.style);
        let (values, timeouts) = (
            self.series.list_values(measure),
            self.series.list_timeouts(),
        );
        if values.is_empty() && timeouts.is_empty() {
            return;
        }
        let fit = self.series.fit_model(measure, rules);
        if let Some(fit) = &fit {
            let (first, last) = fit.size_range;
            let sizes = (0..=40).map(|step| first * (last / first).powf(f64::from(step) / 40.0));
            chart.add_line(
                sizes.map(|size| (size, fit.predict(size))),
                style,
                Stroke::Fitted,
            );
        }
        chart.add_line(values.iter().copied(), style, Stroke::Solid);
        let variable = match &self.series.variable {
            SeriesVariable::Size { .. } => "n",
            SeriesVariable::Key(key) => key,
        };
        for (x, value) in values {
            let value_text = match measure {
                Measure::Time => text::format_seconds(value) + " s",
                Measure::ProofSize => format!("{value} bytes"),
            };
            chart.add_mark((x, value), 0.0, style, || {
                format!("{name}, {variable} = {x}: {value_text}")
            });
        }
        for x in timeouts {
            let format_tooltip = || format!("{name}, {variable} = {x}: time-out");
            chart.add_mark(
                (x, f64::INFINITY),
                offset,
                style.with_cross(),
                format_tooltip,
            );
        }
        chart.add_fit_legend(
            style,
            Some(Stroke::Solid),
            name,
            fit.map(|fit| fit.formula()),
        );
    }
}
