//! Draws a chart as SVG. All text lies outside the plotting area, so none can cover data.

use svg::node::element::{Element, Group, Line, Path, Polyline, Rectangle, TSpan, Text, Title};
use svg::node::{self, Blob};
use svg::{Document, Node};

use super::model::{CHAR_WIDTH, Chart, LINE_HEIGHT, LegendEntry};
use super::style::{Shape, Stroke, Style};
use crate::text::sanitize_text;

const MIN_WIDTH: f64 = 520.0;
const MIN_LEFT_MARGIN: f64 = 76.0;
const RIGHT_MARGIN: f64 = 28.0;
const TOP_MARGIN: f64 = 12.0;

/// The position and size of the plotting area, in pixels.
#[derive(Clone, Copy)]
struct PlotArea {
    left: f64,
    width: f64,
    height: f64,
}

impl PlotArea {
    fn to_pixels(self, (x, y): (f64, f64)) -> (f64, f64) {
        (
            self.left + x * self.width,
            TOP_MARGIN + (1.0 - y) * self.height,
        )
    }

    /// Returns the rectangle from `point` to the top right corner of the plotting area.
    fn draw_corner(self, point: (f64, f64)) -> Rectangle {
        let (x, y) = self.to_pixels(point);
        draw_rectangle(x, TOP_MARGIN, self.left + self.width - x, y - TOP_MARGIN)
    }

    fn draw_gridline(self, from: (f64, f64), to: (f64, f64)) -> Line {
        let ((x1, y1), (x2, y2)) = (self.to_pixels(from), self.to_pixels(to));
        let line = Line::new().set("x1", x1 as f32).set("y1", y1 as f32);
        line.set("x2", x2 as f32)
            .set("y2", y2 as f32)
            .set("stroke", "#e4e4e4")
    }
}

pub(crate) fn render_chart(chart: &Chart, title: &str) -> String {
    let max_length = chart
        .y_labels()
        .iter()
        .map(|label| label.1.chars().count())
        .max();
    let left = MIN_LEFT_MARGIN.max(12.0 + CHAR_WIDTH * max_length.unwrap_or(0) as f64);
    let width = MIN_WIDTH.max(left + chart.width + RIGHT_MARGIN);
    let area = PlotArea {
        left,
        width: chart.width,
        height: chart.height,
    };
    let (column_width, column_count) = chart.compute_legend_layout(width - left);
    let legend_top = TOP_MARGIN + chart.height + 64.0;
    let height = legend_top + LINE_HEIGHT * chart.legend.len().div_ceil(column_count) as f64 - 8.0;
    let mut document = Document::new()
        .set("viewBox", (0.0, 0.0, width, height))
        .set("width", width)
        .set("height", height)
        .set("role", "img")
        .set("aria-label", sanitize_text(title))
        .set("font-family", "Helvetica, Arial, sans-serif")
        .set("font-size", 12)
        .set("fill", format_colour(Style::PLAIN))
        .add(draw_rectangle(0.0, 0.0, width, height).set("fill", "white"))
        .add(draw_frame(chart, area));
    for (index, entry) in chart.legend.iter().enumerate() {
        let x = left.min(width - column_width) + column_width * (index % column_count) as f64;
        let y = legend_top + LINE_HEIGHT * (index / column_count) as f64;
        document.append(draw_legend_entry(entry, x, y));
    }
    for line in &chart.lines {
        let points = line.points.iter().map(|&point| area.to_pixels(point));
        document.append(draw_polyline(points, line.style, line.stroke));
    }
    for mark in &chart.marks {
        document.append(
            draw_mark(area.to_pixels(mark.point), mark.style).add(Title::new(&mark.tooltip)),
        );
    }
    document.to_string()
}

fn draw_frame(chart: &Chart, area: PlotArea) -> Group {
    let mut frame = Group::new();
    let overflow_corners = [
        chart.x.overflow_start().map(|x| (x, 0.0)),
        chart.y.overflow_start().map(|y| (0.0, y)),
    ];
    for corner in overflow_corners.into_iter().flatten() {
        frame.append(area.draw_corner(corner).set("fill", "#f3eee6"));
    }
    for x in chart.x.gridlines() {
        frame.append(area.draw_gridline((x, 0.0), (x, 1.0)));
    }
    for y in chart.y.gridlines() {
        frame.append(area.draw_gridline((0.0, y), (1.0, y)));
    }
    let (middle, bottom) = area.to_pixels((0.5, 0.0));
    for (x, content) in chart.x_labels() {
        frame.append(draw_label(
            content,
            area.to_pixels((x, 0.0)).0,
            bottom + 17.0,
            "middle",
        ));
    }
    for (y, content) in chart.y_labels() {
        frame.append(draw_label(
            content,
            area.left - 6.0,
            area.to_pixels((0.0, y)).1 + 4.0,
            "end",
        ));
    }
    let rotation = format!("translate(14 {}) rotate(-90)", (TOP_MARGIN + bottom) / 2.0);
    frame
        .add(
            area.draw_corner((0.0, 0.0))
                .set("fill", "none")
                .set("stroke", "#777777"),
        )
        .add(draw_label(&chart.x.title, middle, bottom + 38.0, "middle"))
        .add(draw_label(&chart.y.title, 0.0, 0.0, "middle").set("transform", rotation))
}

fn draw_legend_entry(entry: &LegendEntry, x: f64, y: f64) -> Group {
    let mut group = Group::new().add(Title::new(entry.to_plain_text()));
    if let Some(stroke) = entry.stroke {
        group.append(draw_polyline([(x, y), (x + 24.0, y)], entry.style, stroke));
    }
    group.append(draw_mark((x + 12.0, y), entry.style));
    let Some([base, exponent]) = &entry.formula else {
        return group.add(draw_label(&entry.label, x + 30.0, y + 4.0, "start"));
    };
    // A `Blob` stops the `svg` crate from inserting whitespace between base and exponent.
    let prefix = node::Text::new(format!("{}: {base}", entry.label));
    let superscript = TSpan::new(exponent).set("dy", -4.5).set("font-size", 9.5);
    let mut text = Element::new("text");
    text.assign("x", (x + 30.0) as f32);
    text.assign("y", (y + 4.0) as f32);
    text.append(Blob::new(format!("{prefix}{superscript}")));
    group.add(text)
}

fn draw_mark((x, y): (f64, f64), style: Style) -> Path {
    // Path data relative to the current point.
    let outline = style.shape.map_or("", |shape| match shape {
        Shape::Circle => "m-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0",
        Shape::Square => "m-3-3h6v6h-6z",
        Shape::Triangle => "m0-4 3.8 6.6h-7.6z",
        Shape::Diamond => "m0-4.2 4 4.2-4 4.2-4-4.2z",
        Shape::InvertedTriangle => "m0 4 3.8-6.6h-7.6z",
        Shape::Cross => "m-3.5-3.5 7 7m0-7-7 7",
    });
    let mark = Path::new().set("d", format!("M{x:.1} {y:.1}{outline}"));
    match style.is_filled {
        true => mark.set("fill", format_colour(style)),
        false => mark
            .set("fill", "none")
            .set("stroke", format_colour(style))
            .set("stroke-width", 1.5),
    }
}

fn draw_polyline(
    points: impl IntoIterator<Item = (f64, f64)>,
    style: Style,
    stroke: Stroke,
) -> Polyline {
    let points: Vec<_> = points
        .into_iter()
        .map(|(x, y)| format!("{x:.1},{y:.1}"))
        .collect();
    let (width, opacity, dashes) = stroke.attributes();
    let line = Polyline::new()
        .set("points", points.join(" "))
        .set("fill", "none")
        .set("stroke", format_colour(style))
        .set("stroke-width", width)
        .set("stroke-opacity", opacity);
    match dashes {
        Some([dash, gap]) => line.set("stroke-dasharray", (dash, gap)),
        None => line,
    }
}

fn format_colour(style: Style) -> String {
    format!("#{:06x}", style.colour)
}

fn draw_label(content: &str, x: f64, y: f64, anchor: &str) -> Text {
    let text = Text::new(content).set("text-anchor", anchor);
    text.set("x", format!("{x:.1}")).set("y", format!("{y:.1}"))
}

fn draw_rectangle(x: f64, y: f64, width: f64, height: f64) -> Rectangle {
    let corner = Rectangle::new().set("x", x as f32).set("y", y as f32);
    corner
        .set("width", width as f32)
        .set("height", height as f32)
}
