//! Writes a chart as a `tikzpicture` for pgfplots, with coordinates in the units of its axes.

use super::axis::Axis;
use super::model::{Chart, LegendEntry};
use super::style::{Shape, Stroke, Style};
use crate::text::escape_latex;

/// At this scale a chart fits the text width of the common proceedings styles.
const POINTS_PER_PIXEL: f64 = 0.64;

pub(crate) fn render_chart(chart: &Chart) -> String {
    let mut options = vec![
        format!(
            "scale only axis, width={:.0}pt, height={:.0}pt",
            chart.width * POINTS_PER_PIXEL,
            chart.height * POINTS_PER_PIXEL
        ),
        r"font=\footnotesize, grid=major, grid style={black!10}, tick style={draw=none}".to_owned(),
        "scaled ticks=false, xlabel near ticks, ylabel near ticks".to_owned(),
        format!(
            "legend columns={}, legend cell align=left",
            chart.compute_legend_layout(chart.width).1
        ),
        "legend style={draw=none, at={(0.5,0)}, yshift=-30pt, anchor=north, column sep=3pt}"
            .to_owned(),
    ];
    options.extend(format_axis('x', &chart.x, &chart.x_labels()));
    options.extend(format_axis('y', &chart.y, &chart.y_labels()));

    let mut body = Vec::new();
    let overflow_corners = [
        chart.x.overflow_start().map(|x| (x, 0.0)),
        chart.y.overflow_start().map(|y| (0.0, y)),
    ];
    for (x, y) in overflow_corners.into_iter().flatten() {
        body.push(format!(
            r"\fill[brown, opacity=0.12] (rel axis cs:{x:.3},{y:.3}) rectangle (rel axis cs:1,1);"
        ));
    }
    body.extend(chart.legend.iter().map(format_legend_entry));
    let format_plot = |options: String, points: &mut dyn Iterator<Item = &(f64, f64)>| {
        let points = points.map(|&(x, y)| {
            format!(
                "  ({},{})\n",
                format_coordinate(&chart.x, x),
                format_coordinate(&chart.y, y)
            )
        });
        format!(
            "\\addplot[forget plot, {options}] coordinates {{\n{}}};",
            String::from_iter(points)
        )
    };
    for line in &chart.lines {
        let options = format!(
            "{}, no marks, {}",
            format_colour(line.style),
            format_stroke(line.stroke)
        );
        body.push(format_plot(options, &mut line.points.iter()));
    }
    let mut styles = Vec::new();
    for style in chart.marks.iter().map(|mark| mark.style) {
        if !styles.contains(&style) {
            styles.push(style);
            let marks = chart.marks.iter().filter(|mark| mark.style == style);
            let options = format!(
                "{}, only marks, {}",
                format_colour(style),
                format_mark(style)
            );
            body.push(format_plot(options, &mut marks.map(|mark| &mark.point)));
        }
    }
    format!(
        "% Needs \\usepackage{{pgfplots}}.\n\\begin{{tikzpicture}}\n\\begin{{axis}}[\n  {}\n]\n{}\n\\end{{axis}}\n\\end{{tikzpicture}}\n",
        options.join(",\n  "),
        body.join("\n")
    )
}

fn format_axis(name: char, axis: &Axis, labels: &[(f64, &str)]) -> [String; 4] {
    let mode = if axis.is_logarithmic { "log" } else { "normal" };
    let ticks = Vec::from_iter(labels.iter().map(|label| format_coordinate(axis, label.0)));
    let labels = Vec::from_iter(
        labels
            .iter()
            .map(|label| format!("{{{}}}", escape_latex(label.1))),
    );
    [
        format!("{name}label={{{}}}", escape_latex(&axis.title)),
        format!(
            "{name}mode={mode}, {name}min={}, {name}max={}",
            format_coordinate(axis, 0.0),
            format_coordinate(axis, 1.0)
        ),
        format!("{name}tick={{{}}}", ticks.join(",")),
        // The last comma keeps TeX from stripping the braces of a single label.
        format!("{name}ticklabels={{{},}}", labels.join(",")),
    ]
}

/// The value at a fraction of the axis, to six significant digits.
fn format_coordinate(axis: &Axis, fraction: f64) -> String {
    let value = axis.to_value(fraction);
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if rounded.abs() < 1e-9 { 0.0 } else { rounded }.to_string()
}

fn format_legend_entry(entry: &LegendEntry) -> String {
    let line = entry.stroke.map_or("only marks".to_owned(), format_stroke);
    let formula = entry
        .formula
        .as_ref()
        .map(|[base, exponent]| format!(": ${base}^{{{exponent}}}$"));
    format!(
        "\\addlegendimage{{{}, {line}, {}}}\n\\addlegendentry{{{}{}}}",
        format_colour(entry.style),
        format_mark(entry.style),
        escape_latex(&entry.label),
        formula.unwrap_or_default()
    )
}

fn format_colour(style: Style) -> String {
    let [_, red, green, blue] = style.colour.to_be_bytes();
    format!("color={{rgb,255:red,{red};green,{green};blue,{blue}}}")
}

fn format_stroke(stroke: Stroke) -> String {
    let (width, opacity, dashes) = stroke.attributes();
    let dashes = dashes.map(|lengths| {
        let [dash, gap] = lengths.map(|length| length * POINTS_PER_PIXEL);
        format!(", dash pattern=on {dash:.1}pt off {gap:.1}pt")
    });
    format!(
        "line width={:.2}pt, opacity={opacity}{}",
        width * POINTS_PER_PIXEL,
        dashes.unwrap_or_default()
    )
}

fn format_mark(style: Style) -> String {
    let (name, size, rotation) = match style.shape {
        None => return "no marks".to_owned(),
        Some(Shape::Circle) => (if style.is_filled { "" } else { "o" }, 1.7, 0),
        Some(Shape::Square) => ("square", 1.6, 0),
        Some(Shape::Triangle) => ("triangle", 2.3, 0),
        Some(Shape::Diamond) => ("diamond", 2.4, 0),
        Some(Shape::InvertedTriangle) => ("triangle", 2.3, 180),
        Some(Shape::Cross) => ("x", 3.0, 0),
    };
    let fill_suffix = if style.is_filled { "*" } else { "" };
    format!(
        "mark={name}{fill_suffix}, mark size={size}pt, mark options={{solid, line width=0.7pt, rotate={rotation}}}"
    )
}
