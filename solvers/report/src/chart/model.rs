//! The chart model. Positions are fractions of the axes, and are shared by both renderers.

use std::collections::HashSet;

use super::axis::Axis;
use super::style::{Stroke, Style};
use crate::text::abbreviate_name;

/// An upper estimate of the width of a label character, in pixels.
pub(super) const CHAR_WIDTH: f64 = 7.4;
pub(super) const LINE_HEIGHT: f64 = 18.0;
/// Above this many marks, duplicates are detected on an 8-pixel grid instead of a 1-pixel grid.
const DENSE_MARK_COUNT: usize = 1000;

type Point = (f64, f64);

pub(super) struct Line {
    pub points: Vec<Point>,
    pub style: Style,
    pub stroke: Stroke,
}

pub(super) struct Mark {
    pub point: Point,
    pub style: Style,
    pub tooltip: String,
}

pub(super) struct LegendEntry {
    pub style: Style,
    pub stroke: Option<Stroke>,
    pub label: String,
    /// The base and the exponent of a fitted growth model, shown after the label.
    pub formula: Option<[String; 2]>,
}

impl LegendEntry {
    /// Formats the label and formula as plain text, with `^` before the exponent.
    pub fn to_plain_text(&self) -> String {
        match &self.formula {
            Some([base, exponent]) => format!("{}: {base}^{exponent}", self.label),
            None => self.label.clone(),
        }
    }
}

pub(crate) struct Chart {
    pub(super) x: Axis,
    pub(super) y: Axis,
    /// The size of the plotting area in pixels.
    pub(super) width: f64,
    pub(super) height: f64,
    pub(super) lines: Vec<Line>,
    pub(super) marks: Vec<Mark>,
    pub(super) legend: Vec<LegendEntry>,
    /// The grid cells that have a mark. Overlapping marks are drawn once, which bounds file size.
    occupied_cells: HashSet<(Style, i32, i32)>,
}

impl Chart {
    pub fn new(x: Axis, y: Axis) -> Self {
        Self::with_size(x, y, 416.0, 288.0)
    }

    pub fn with_size(x: Axis, y: Axis, width: f64, height: f64) -> Self {
        Self {
            x,
            y,
            width,
            height,
            lines: Vec::new(),
            marks: Vec::new(),
            legend: Vec::new(),
            occupied_cells: HashSet::new(),
        }
    }

    /// Adds a polyline. Consecutive points less than a pixel apart are merged.
    pub fn add_line(
        &mut self,
        points: impl IntoIterator<Item = Point>,
        style: Style,
        stroke: Stroke,
    ) {
        let points = points
            .into_iter()
            .map(|(x, y)| (self.x.to_fraction(x), self.y.to_fraction(y)));
        let mut points: Vec<_> = points.collect();
        points.dedup_by(|a, b| {
            (a.0 - b.0).abs() * self.width + (a.1 - b.1).abs() * self.height < 0.7
        });
        if points.len() > 1 {
            self.lines.push(Line {
                points,
                style,
                stroke,
            });
        }
    }

    /// `x_offset` shifts the mark horizontally, in pixels, to avoid overlap with other series.
    pub fn add_mark(
        &mut self,
        (x, y): Point,
        x_offset: f64,
        style: Style,
        tooltip: impl FnOnce() -> String,
    ) {
        let point = (
            self.x.to_fraction(x) + x_offset / self.width,
            self.y.to_fraction(y),
        );
        let cell_size = if self.occupied_cells.len() < DENSE_MARK_COUNT {
            1.0
        } else {
            8.0
        };
        let snap_to_grid = |pixels: f64| ((pixels / cell_size).round() * cell_size) as i32;
        if self.occupied_cells.insert((
            style,
            snap_to_grid(point.0 * self.width),
            snap_to_grid(point.1 * self.height),
        )) {
            let tooltip = abbreviate_name(&tooltip(), 160);
            self.marks.push(Mark {
                point,
                style,
                tooltip,
            });
        }
    }

    /// Draws y = `factor` * x and y = x / `factor`, clipped to the chart, whose axes must have
    /// equal ranges. Returns whether the lines are visible.
    pub fn add_diagonals(&mut self, factor: f64, stroke: Stroke) -> bool {
        let [low, high] = self.x.bounds();
        let is_visible = low * factor < high;
        if is_visible {
            self.add_line(
                [(low, low * factor), (high / factor, high)],
                Style::PLAIN,
                stroke,
            );
        }
        if is_visible && factor > 1.0 {
            self.add_line(
                [(low * factor, low), (high, high / factor)],
                Style::PLAIN,
                stroke,
            );
        }
        is_visible
    }

    pub fn add_vertical_line(&mut self, x: f64) {
        self.add_line(self.y.bounds().map(|y| (x, y)), Style::PLAIN, Stroke::Guide);
    }

    pub fn add_legend(&mut self, style: Style, stroke: Option<Stroke>, label: &str) {
        self.add_fit_legend(style, stroke, label, None);
    }

    pub fn add_fit_legend(
        &mut self,
        style: Style,
        stroke: Option<Stroke>,
        label: &str,
        formula: Option<[String; 2]>,
    ) {
        let label = abbreviate_name(label, if formula.is_some() { 46 } else { 56 });
        self.legend.push(LegendEntry {
            style,
            stroke,
            label,
            formula,
        });
    }

    /// Returns the legend's column width, and the number of columns that fit `available_width`.
    pub(super) fn compute_legend_layout(&self, available_width: f64) -> (f64, usize) {
        let max_length = self
            .legend
            .iter()
            .map(|entry| entry.to_plain_text().chars().count())
            .max();
        let width = 44.0 + CHAR_WIDTH * max_length.unwrap_or(0) as f64;
        (width, ((available_width / width) as usize).max(1))
    }

    pub(super) fn x_labels(&self) -> Vec<(f64, &str)> {
        self.x
            .select_labels(|label| (CHAR_WIDTH * label.chars().count() as f64 + 4.0) / self.width)
    }

    pub(super) fn y_labels(&self) -> Vec<(f64, &str)> {
        self.y.select_labels(|_| 15.0 / self.height)
    }
}
