//! The distribution of each configuration's times, as a cactus plot and as a CDF.

use toughnut_common::Satisfiability;

use super::figure::{Figure, MAX_LINES, PlotData, get_time_title};
use crate::chart::{Axis, Chart, Stroke, Style};
use crate::text::{format_compact, format_seconds};

/// The approximate maximum number of marks on a line.
const MAX_MARKS: usize = 25;

pub(super) fn build_figures(plot: &PlotData<'_>) -> Vec<Figure> {
    let mut figures = vec![plot_cactus(plot), plot_cdf(plot, None)];
    if plot.ranking.has_both_answers() {
        figures.extend(
            [Satisfiability::Sat, Satisfiability::Unsat].map(|answer| plot_cdf(plot, Some(answer))),
        );
    }
    figures.into_iter().flatten().collect()
}

pub(super) fn plot_cactus(plot: &PlotData<'_>) -> Option<Figure> {
    let (time, _) = build_time_axis(plot, None)?;
    let mut chart = Chart::new(
        Axis::from_count("runs solved", plot.ranking.virtual_best.solved),
        time,
    );
    let to_points = |times: &[f64]| (1..).map(f64::from).zip(times.iter().copied()).collect();
    draw_lines(&mut chart, plot, None, to_points, |solved_count, time| {
        (solved_count, time)
    });
    Some(plot.build_figure("cactus", &[], "Cactus plot", &chart))
}

/// Plots the number of solved runs against time, filtered by `answer` if it is set.
fn plot_cdf(plot: &PlotData<'_>, answer: Option<Satisfiability>) -> Option<Figure> {
    let (kind, runs) = match answer {
        None => ("cdf", "runs"),
        Some(Satisfiability::Sat) => ("cdf-sat", "satisfiable runs"),
        Some(Satisfiability::Unsat) => ("cdf-unsat", "unsatisfiable runs"),
    };
    let max_count = plot.ranking.virtual_best.list_times(answer).len();
    let (time, max_time) = build_time_axis(plot, answer)?;
    let mut chart = Chart::new(time, Axis::from_count(&format!("{runs} solved"), max_count));
    let to_steps = |times: &[f64]| {
        let indexed_times = times.iter().zip((0..).map(f64::from));
        let steps = indexed_times.flat_map(|(&time, count)| [(time, count), (time, count + 1.0)]);
        steps.chain([(max_time, times.len() as f64)]).collect()
    };
    draw_lines(&mut chart, plot, answer, to_steps, |solved_count, time| {
        (time, solved_count)
    });
    Some(plot.build_figure(kind, &[], &format!("CDF of {runs}"), &chart))
}

/// Returns an axis over the solved runs' times, and the maximum time. Returns `None` if no line
/// would have two points.
fn build_time_axis(plot: &PlotData<'_>, answer: Option<Satisfiability>) -> Option<(Axis, f64)> {
    let best_times = plot.ranking.virtual_best.list_times(answer);
    best_times.get(1)?;
    let entries = plot.ranking.entries.iter().take(MAX_LINES);
    let times = Vec::from_iter(
        entries
            .flat_map(|entry| entry.list_times(answer))
            .chain(best_times),
    );
    let max_time = times.iter().copied().fold(0.0, f64::max);
    Some((
        Axis::new_logarithmic(get_time_title(plot.rules), times, format_compact),
        max_time,
    ))
}

/// `to_points` converts sorted times to a polyline, and `to_point` a count and a time to a mark.
fn draw_lines(
    chart: &mut Chart,
    plot: &PlotData<'_>,
    answer: Option<Satisfiability>,
    to_points: impl Fn(&[f64]) -> Vec<(f64, f64)>,
    to_point: fn(f64, f64) -> (f64, f64),
) {
    let ranking = plot.ranking;
    for (rank, entry) in ranking.entries.iter().enumerate().take(MAX_LINES) {
        let (style, name, times) = (
            plot.get_style(rank),
            &entry.solver,
            entry.list_times(answer),
        );
        chart.add_line(to_points(&times), style, Stroke::Solid);
        // Iterates in reverse, so that the last solved run has a mark.
        for (index, &time) in times
            .iter()
            .enumerate()
            .rev()
            .step_by(times.len() / MAX_MARKS + 1)
        {
            let format_tooltip = || {
                format!(
                    "{name}: {} solved within {} s each",
                    index + 1,
                    format_seconds(time)
                )
            };
            chart.add_mark(
                to_point((index + 1) as f64, time),
                0.0,
                style,
                format_tooltip,
            );
        }
        chart.add_legend(style, Some(Stroke::Solid), name);
    }
    if ranking.entries.len() > 1 {
        chart.add_line(
            to_points(&ranking.virtual_best.list_times(answer)),
            Style::PLAIN,
            Stroke::Dashed,
        );
        chart.add_legend(
            Style::PLAIN,
            Some(Stroke::Dashed),
            &ranking.virtual_best.solver,
        );
    }
}
