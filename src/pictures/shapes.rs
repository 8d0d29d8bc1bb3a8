//! The SVG elements and colours that all pictures share.

use svg::Document;
use svg::node::element::path::Data;
use svg::node::element::{Path, Rectangle, Text};

pub(super) const FOREGROUND: &str = "#23272e";
pub(super) const DIM_FOREGROUND: &str = "#6b7280";

/// Creates a white document, scaled down to at most 2000 pixels on each side.
pub(super) fn create_page(width: f32, height: f32) -> Document {
    let scale = (2000.0 / width.max(height)).min(1.0);
    Document::new()
        .set("viewBox", (0.0, 0.0, width, height))
        .set("width", (width * scale).ceil())
        .set("height", (height * scale).ceil())
        .set("font-family", "Helvetica, Arial, sans-serif")
        .set("text-anchor", "middle")
        .add(
            Rectangle::new()
                .set("width", width)
                .set("height", height)
                .set("fill", "white"),
        )
}

/// Text centred on a point. The baseline is shifted manually, since converters to PDF ignore
/// `dominant-baseline`.
pub(super) fn create_text(text: impl ToString, (x, y): (f32, f32), size: f32, fill: &str) -> Text {
    Text::new(text.to_string())
        .set("x", x)
        .set("y", y + (3.5 * size).round() / 10.0)
        .set("font-size", size)
        .set("fill", fill)
}

pub(super) fn add_rectangle(data: Data, (x, y): (f32, f32), width: f32, height: f32) -> Data {
    data.move_to((x, y))
        .horizontal_line_by(width)
        .vertical_line_by(height)
        .horizontal_line_by(-width)
        .close()
}

pub(super) fn add_disc(data: Data, (x, y): (f32, f32), radius: f32) -> Data {
    let build_arc = |dx: f32| (radius, radius, 0, 0, 0, dx, 0);
    data.move_to((x - radius, y))
        .elliptical_arc_by(build_arc(2.0 * radius))
        .elliptical_arc_by(build_arc(-2.0 * radius))
        .close()
}

pub(super) fn fill_path(data: Data, fill: &str) -> Path {
    Path::new().set("d", data).set("fill", fill)
}

pub(super) fn stroke_path(data: Data, fill: &str, stroke: &str, width: f32) -> Path {
    fill_path(data, fill)
        .set("stroke", stroke)
        .set("stroke-width", width)
        .set("stroke-linejoin", "round")
        .set("stroke-linecap", "round")
}
