//! The speed-ups over the baseline with their confidence intervals: a forest plot.

use super::figure::Figure;
use crate::chart::{Axis, Chart, Stroke, Style};
use crate::comparison::Comparison;
use crate::report_data::ReportData;
use crate::statistics::ALPHA;
use crate::text::{self, abbreviate_name};

const MAX_ROWS: usize = 30;
const ROW_HEIGHT: f64 = 28.0;
/// Confidence intervals are clipped at this ratio to the estimate.
const MAX_RATIO: f64 = 1e3;

pub(super) fn build_figure(data: &ReportData) -> Option<Figure> {
    let baseline = data.baseline.as_ref()?;
    let rows = baseline
        .comparisons
        .iter()
        .filter_map(|row| Some((row, row.speedup?, row.interval?)));
    let rows: Vec<_> = rows.take(MAX_ROWS).collect();
    // A plot requires at least two comparisons.
    rows.get(1)?;
    let has_one_solver = data.ranking.entries.len() == 1;
    let format_name = |row: &Comparison| match &row.label {
        Some(label) if has_one_solver => label.clone(),
        Some(label) => format!("{} with {label}", row.solver),
        None => row.solver.clone(),
    };
    let bounds = rows.iter().flat_map(|&(_, speedup, (low, high))| {
        [
            speedup,
            low.max(speedup / MAX_RATIO),
            high.min(speedup * MAX_RATIO),
        ]
    });
    let score = data.rules.score.as_ref();
    let ratio_name = score.map_or("speed-up".to_owned(), |score| {
        format!("reduction in {}", abbreviate_name(&score.name, 20))
    });
    let title = format!("{ratio_name} over {}", abbreviate_name(baseline.name(), 50));
    let x = Axis::new_logarithmic(&title, bounds.chain([0.8, 1.25]), text::format_compact);
    let y = Axis::from_categories(
        rows.iter()
            .rev()
            .map(|row| abbreviate_name(&format_name(row.0), 56))
            .collect(),
    );
    let mut chart = Chart::with_size(x, y, 380.0, ROW_HEIGHT * rows.len() as f64);
    chart.add_vertical_line(1.0);

    let styles = [
        (Style::from_index(0), "significant"),
        (Style::from_index(6).without_fill(), "not significant"),
    ];
    let get_style_index = |row: &Comparison| usize::from(row.holm_p_value >= Some(ALPHA));
    for (&(row, speedup, (low, high)), y) in rows.iter().rev().zip((0..).map(f64::from)) {
        let style = styles[get_style_index(row)].0;
        chart.add_line([(low, y), (high, y)], style, Stroke::Solid);
        let [value, low, high] = [speedup, low, high].map(text::format_ratio);
        chart.add_mark((speedup, y), 0.0, style, || {
            format!("{}: {value} ({low} to {high})", format_name(row))
        });
    }
    for (index, (style, label)) in styles.into_iter().enumerate() {
        if rows.iter().any(|row| get_style_index(row.0) == index) {
            chart.add_legend(style, Some(Stroke::Solid), label);
        }
    }
    Some(Figure::new(
        "speedups".to_owned(),
        "Speed-ups with 95% confidence intervals",
        &chart,
    ))
}
