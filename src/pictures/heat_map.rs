//! A census of coin boards as SVG: one panel of solution counts for each choice of odd colour.

use svg::node::element::path::Data;
use svg::{Document, Node};
use toughnut_puzzles::{Census, OddColour, Size};

use super::DrawError;
use super::shapes::{
    DIM_FOREGROUND, FOREGROUND, add_rectangle, create_page, create_text, fill_path, stroke_path,
};

const CELL_SIZE: f32 = 12.0;
const LEFT_MARGIN: f32 = 48.0;
const TOP_MARGIN: f32 = 58.0;
const LEGEND_WIDTH: f32 = 400.0;
const UNSOLVABLE_COLOUR: &str = "#c0392b";
const UNIQUE_COLOUR: &str = "#fbe7a1";
/// The endpoints of the colour scale for the number of classes.
const MIN_RGB: [f32; 3] = [168.0, 204.0, 230.0];
const MAX_RGB: [f32; 3] = [8.0, 36.0, 92.0];

/// Draws the number of solutions up to symmetry, with rows down and columns across.
///
/// Boards with a unique solution, and those with none, have dedicated colours.
///
/// # Errors
/// The table has too many cells.
pub fn draw_heat_map(table: &[(Size, OddColour, Census)]) -> Result<String, DrawError> {
    let row_axis = Axis::from_sides(table.iter().map(|(size, ..)| size.rows));
    let column_axis = Axis::from_sides(table.iter().map(|(size, ..)| size.cols));
    let cell_count = row_axis.0.len().saturating_mul(column_axis.0.len());
    DrawError::check_size(cell_count)?;
    let titles = [
        (OddColour::Red, "red odd"),
        (OddColour::Black, "black odd"),
        (OddColour::Either, "either colour odd"),
    ];
    let panels: Vec<_> = titles
        .into_iter()
        .filter(|(odd, _)| table.iter().any(|row| row.1 == *odd))
        .collect();
    let pitch = column_axis.length().max(110.0) + LEFT_MARGIN + 12.0;
    let legend_top = TOP_MARGIN + row_axis.length() + 20.0;
    let mut document = create_page(
        (pitch * panels.len() as f32).max(LEFT_MARGIN + LEGEND_WIDTH),
        legend_top + 56.0,
    );
    let max_bits = table
        .iter()
        .map(|(.., census)| census.class_count.bits())
        .max()
        .unwrap_or(0)
        .max(3);

    for (panel_index, (odd, title)) in panels.into_iter().enumerate() {
        let left = panel_index as f32 * pitch + LEFT_MARGIN;
        document
            .append(create_text(title, (left, 14.0), 15.0, FOREGROUND).set("text-anchor", "start"));
        draw_axes(&mut document, left, &row_axis, &column_axis);
        for (size, _, census) in table.iter().filter(|row| row.1 == odd) {
            let corner = (
                left + column_axis.offset(size.cols),
                TOP_MARGIN + row_axis.offset(size.rows),
            );
            let fill = match census.class_count.bits() {
                0 => UNSOLVABLE_COLOUR.into(),
                1 => UNIQUE_COLOUR.into(),
                bits => interpolate_colour((bits - 2) as f32 / (max_bits - 2) as f32),
            };
            document.append(fill_path(
                add_rectangle(Data::new(), corner, CELL_SIZE - 1.0, CELL_SIZE - 1.0),
                &fill,
            ));
        }
    }
    draw_legend(&mut document, legend_top, max_bits);
    Ok(format!("{document}\n"))
}

/// A heat map axis: the distinct board side lengths, in ascending order.
struct Axis(Vec<usize>);

impl Axis {
    fn from_sides(sides: impl Iterator<Item = usize>) -> Self {
        Self(
            sides
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .collect(),
        )
    }

    fn length(&self) -> f32 {
        self.0.len() as f32 * CELL_SIZE
    }

    fn offset(&self, side: usize) -> f32 {
        self.0.partition_point(|&other| other < side) as f32 * CELL_SIZE
    }

    /// Yields (side length, offset of the cell's centre) for the first and every fifth entry.
    fn iter_ticks(&self) -> impl Iterator<Item = (usize, f32)> {
        let tick_sides = self
            .0
            .iter()
            .enumerate()
            .filter(|(index, _)| *index == 0 || index % 5 == 4);
        tick_sides.map(|(index, &side)| (side, index as f32 * CELL_SIZE + (CELL_SIZE - 1.0) / 2.0))
    }
}

fn draw_axes(document: &mut Document, left: f32, row_axis: &Axis, column_axis: &Axis) {
    for (side, offset) in column_axis.iter_ticks() {
        document.append(create_text(
            side,
            (left + offset, TOP_MARGIN - 9.0),
            11.0,
            DIM_FOREGROUND,
        ));
    }
    for (side, offset) in row_axis.iter_ticks() {
        document.append(
            create_text(
                side,
                (left - 5.0, TOP_MARGIN + offset),
                11.0,
                DIM_FOREGROUND,
            )
            .set("text-anchor", "end"),
        );
    }
    document.append(create_text(
        "columns",
        (left + column_axis.length() / 2.0, TOP_MARGIN - 24.0),
        12.0,
        DIM_FOREGROUND,
    ));
    let (x, y) = (left - 37.0, TOP_MARGIN + row_axis.length() / 2.0);
    document.append(
        create_text("rows", (x, y), 12.0, DIM_FOREGROUND)
            .set("transform", format!("rotate(-90 {x} {y})")),
    );
}

/// Maps `fraction` of the scale to a colour. The square root separates the small counts, which are
/// the majority.
fn interpolate_colour(fraction: f32) -> String {
    let [r, g, b] =
        [0, 1, 2].map(|i| (MIN_RGB[i] + (MAX_RGB[i] - MIN_RGB[i]) * fraction.sqrt()).round() as u8);
    format!("#{r:02x}{g:02x}{b:02x}")
}

fn draw_legend(document: &mut Document, top: f32, max_bits: u64) {
    const SWATCH_COUNT: usize = 24;
    let create_label = |name: &str, x: f32| {
        create_text(name, (x, top + 26.0), 12.0, FOREGROUND).set("text-anchor", "start")
    };
    let create_swatch = |x: f32, width: f32, fill: &str| {
        stroke_path(
            add_rectangle(Data::new(), (x, top + 20.0), width, CELL_SIZE),
            fill,
            fill,
            0.5,
        )
    };
    document.append(
        create_text(
            "Solutions up to symmetry",
            (LEFT_MARGIN, top + 4.0),
            13.0,
            FOREGROUND,
        )
        .set("text-anchor", "start"),
    );
    for (x, fill, name) in [
        (LEFT_MARGIN, UNSOLVABLE_COLOUR, "none"),
        (LEFT_MARGIN + 70.0, UNIQUE_COLOUR, "unique"),
    ] {
        document.append(create_swatch(x, CELL_SIZE, fill));
        document.append(create_label(name, x + 18.0));
    }
    document.append(create_label("2", LEFT_MARGIN + 152.0));
    for index in 0..SWATCH_COUNT {
        document.append(create_swatch(
            LEFT_MARGIN + 164.0 + 6.0 * index as f32,
            6.0,
            &interpolate_colour(index as f32 / (SWATCH_COUNT - 1) as f32),
        ));
    }
    document.append(create_label(
        &format!("under 2^{max_bits}"),
        LEFT_MARGIN + 170.0 + 6.0 * SWATCH_COUNT as f32,
    ));
}
