//! Plots the variation of a solver's repeated runs around their median time.

use std::collections::BTreeMap;

use super::figure::{Figure, MAX_LINES, PlotData, get_time_title};
use crate::chart::{Axis, Chart, Stroke, Style};
use crate::ranking::InstanceResults;
use crate::text::format_compact;

/// The maximum number of runs drawn as individual marks. Above it, deciles are drawn.
const MAX_SPREAD_MARKS: usize = 1000;

/// One of several runs of a solver on the same instance.
struct RepeatedRun<'a> {
    instance: &'a str,
    median: f64,
    /// The run's time divided by `median`; infinite for a timeout.
    ratio: f64,
}

pub(super) fn build_figure(plot: &PlotData<'_>) -> Option<Figure> {
    let mut runs_by_rank: BTreeMap<usize, Vec<RepeatedRun<'_>>> = BTreeMap::new();
    for InstanceResults {
        instance, cells, ..
    } in &plot.ranking.rows
    {
        for (&rank, cell) in cells.range(..MAX_LINES) {
            if let (Some(median), 2..) = (cell.time().filter(|&time| time > 0.0), cell.times.len())
            {
                let plotted_times = cell
                    .times
                    .iter()
                    .filter(|time| time.is_finite() || cell.has_timeout);
                let repeats = plotted_times.map(|time| RepeatedRun {
                    instance,
                    median,
                    ratio: time / median,
                });
                runs_by_rank.entry(rank).or_default().extend(repeats);
            }
        }
    }
    let iter_runs = || runs_by_rank.values().flatten();
    iter_runs().nth(1)?;
    let median_axis = Axis::new_logarithmic(
        &format!("median {}", get_time_title(plot.rules)),
        iter_runs().map(|run| run.median),
        format_compact,
    );
    let ratios = iter_runs().map(|run| run.ratio).chain([0.8, 1.25]);
    let mut ratios = Axis::new_logarithmic("time ÷ median", ratios, format_compact);
    if iter_runs().any(|run| run.ratio.is_infinite()) {
        ratios = ratios.with_overflow("time-out");
    }
    let is_dense = iter_runs().count() > MAX_SPREAD_MARKS;
    let mut chart = Chart::new(median_axis, ratios);
    for (rank, repeats) in runs_by_rank {
        let (style, solver) = (plot.get_style(rank), plot.ranking.name(rank));
        chart.add_legend(style, is_dense.then_some(Stroke::Solid), solver);
        if is_dense {
            draw_deciles(&mut chart, style, solver, repeats);
            continue;
        }
        for run in repeats {
            let style = if run.ratio.is_finite() {
                style
            } else {
                style.with_cross()
            };
            chart.add_mark((run.median, run.ratio), 0.0, style, || {
                format!("{solver} on {}", run.instance)
            });
        }
    }
    let title = if is_dense {
        "Spread: 10th and 90th percentile"
    } else {
        "Spread over repeats and seeds"
    };
    Some(plot.build_figure("spread", &[], title, &chart))
}

/// Draws the first and last decile of the ratios, in up to ten bins of similar median time.
fn draw_deciles(chart: &mut Chart, style: Style, solver: &str, mut repeats: Vec<RepeatedRun<'_>>) {
    repeats.sort_by(|a, b| a.median.total_cmp(&b.median));
    let bin_size = repeats.len().div_ceil(10).max(10);
    let mut deciles = [Vec::new(), Vec::new()];
    for bin in repeats.chunks_mut(bin_size) {
        let time = bin[bin.len() / 2].median;
        bin.sort_by(|a, b| a.ratio.total_cmp(&b.ratio));
        let decile_index = bin.len() / 10;
        deciles[0].push((time, bin[decile_index].ratio));
        deciles[1].push((time, bin[bin.len() - 1 - decile_index].ratio));
    }
    for decile in deciles {
        chart.add_line(decile.iter().copied(), style, Stroke::Solid);
        for point in decile {
            chart.add_mark(point, 0.0, style, || solver.to_owned());
        }
    }
}
