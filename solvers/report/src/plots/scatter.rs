//! Scatter plots of one configuration's times against another's.

use std::collections::BTreeSet;

use toughnut_common::Satisfiability::{Sat, Unsat};
use toughnut_records::Status;

use super::figure::{Figure, MAX_LINES, PlotData, get_time_title};
use crate::chart::{Axis, Chart, Stroke, Style};
use crate::rules::RunSummary;
use crate::text::{abbreviate_name, format_compact, format_seconds};

/// Up to this many configurations, all pairs are plotted; above it, only pairs with the best.
const ALL_PAIRS_LIMIT: usize = 5;
const PLOT_SIZE: f64 = 320.0;

pub(super) fn build_figures(plot: &PlotData<'_>) -> Vec<Figure> {
    select_pairs(plot)
        .into_iter()
        .filter_map(|pair| plot_scatter(plot, pair))
        .collect()
}

/// Plots the baseline, or else the best configuration, against the best other configuration.
pub(super) fn plot_first_pair(plot: &PlotData<'_>) -> Option<Figure> {
    plot_scatter(plot, *select_pairs(plot).first()?)
}

fn select_pairs(plot: &PlotData<'_>) -> Vec<[usize; 2]> {
    let count = plot.ranking.entries.len();
    let plotted_count = count.min(MAX_LINES);
    if let Some(baseline) = plot.baseline {
        return (0..plotted_count)
            .filter(|&other| other != baseline)
            .map(|other| [baseline, other])
            .collect();
    }
    let first_count = if count <= ALL_PAIRS_LIMIT { count } else { 1 };
    (0..first_count)
        .flat_map(|first| (first + 1..plotted_count).map(move |second| [first, second]))
        .collect()
}

fn plot_scatter(plot: &PlotData<'_>, ranks: [usize; 2]) -> Option<Figure> {
    let [first, second] = ranks.map(|rank| plot.ranking.name(rank));
    let pairs = plot.ranking.pair_runs(ranks);
    // An unverified answer is neither solved nor a timeout, so it is not plotted.
    let pairs =
        pairs.filter(|(_, cells)| cells.iter().all(|cell| cell.status != Status::Unverified));
    // A plot requires at least two instances.
    pairs.clone().nth(1)?;
    let times = pairs
        .clone()
        .flat_map(|(_, cells)| cells)
        .filter_map(RunSummary::time);
    times.clone().next()?;
    let has_unsolved = pairs
        .clone()
        .flat_map(|(_, cells)| cells)
        .any(|cell| cell.time().is_none());
    let times = times.chain(has_unsolved.then_some(plot.rules.limit));
    let build_axis = |name: &str| {
        let title = format!(
            "{}, {}",
            abbreviate_name(name, 44),
            get_time_title(plot.rules)
        );
        Axis::new_logarithmic(&title, times.clone(), format_compact).with_overflow("unsolved")
    };
    let mut chart = Chart::with_size(build_axis(first), build_axis(second), PLOT_SIZE, PLOT_SIZE);

    let answer_styles = [
        (Some(Sat), Style::from_index(0), "satisfiable"),
        (Some(Unsat), Style::from_index(1), "unsatisfiable"),
        (None, Style::from_index(2), "answer unknown"),
    ];
    let mut used_styles = BTreeSet::new();
    for (row, cells) in pairs {
        let kind = answer_styles
            .iter()
            .position(|kind| kind.0 == row.answer)
            .unwrap_or_default();
        let has_failed = cells
            .iter()
            .any(|cell| !matches!(cell.status, Status::Solved | Status::Timeout));
        used_styles.insert((has_failed, kind));
        let style = if has_failed {
            answer_styles[kind].1.without_fill()
        } else {
            answer_styles[kind].1
        };
        let [x, y] = cells.map(|cell| cell.time().unwrap_or(f64::INFINITY));
        let format_cell = |cell: &RunSummary| {
            cell.time()
                .map_or(cell.status.to_string(), |time| format_seconds(time) + " s")
        };
        chart.add_mark((x, y), 0.0, style, || {
            format!(
                "{}: {} against {}",
                row.instance,
                format_cell(cells[0]),
                format_cell(cells[1])
            )
        });
    }
    for (has_failed, kind) in used_styles {
        match (has_failed, answer_styles[kind]) {
            (false, (_, style, label)) => chart.add_legend(style, None, label),
            (true, (_, style, label)) => chart.add_legend(
                style.without_fill(),
                None,
                &format!("{label}; other failure"),
            ),
        }
    }
    chart.add_diagonals(1.0, Stroke::Guide);
    for (factor, stroke) in [(2.0, Stroke::DashedGuide), (10.0, Stroke::DottedGuide)] {
        if chart.add_diagonals(factor, stroke) {
            chart.add_legend(Style::PLAIN, Some(stroke), &format!("{factor}×"));
        }
    }
    // The files are not named by rank, which may change while a campaign runs.
    let names = [first.min(second), first.max(second)];
    Some(plot.build_figure(
        "scatter",
        &names,
        &format!("{first} against {second}"),
        &chart,
    ))
}
