//! A height function in text, written on the corners of the squares, and its scale of colours.

use std::collections::HashSet;
use std::fmt::Write;

use toughnut_puzzles::{Direction, Heights, Region, Square, Symbol};

/// Colours for increasing heights, as (256-colour palette index, SVG colour) pairs. All are light,
/// so black text is legible.
const COLOUR_SCALE: [(u8, &str); 7] = [
    (75, "#6fa8e6"),
    (117, "#9dcbf0"),
    (195, "#d3ecf5"),
    (231, "#ffffff"),
    (229, "#fdf0b0"),
    (222, "#fbcf86"),
    (209, "#f59e6b"),
];
const CONFLICT_STYLE: &str = "\x1b[1;38;5;231;48;5;160m";

/// A point of the grid that has a height.
pub(super) struct HeightLabel {
    pub point: (usize, usize),
    pub text: String,
    pub colour: (u8, &'static str),
    pub is_in_conflict: bool,
}

/// The points with a height, in row-major order.
pub(super) fn collect_labels(region: &Region, heights: &Heights) -> Vec<HeightLabel> {
    let size = region.size();
    let points = (0..=size.rows).flat_map(|row| (0..=size.cols).map(move |col| (row, col)));
    let all_heights = points.clone().flat_map(|point| heights.get_heights(point));
    let (min, max) = (
        all_heights.clone().min().unwrap_or(0),
        all_heights.max().unwrap_or(0),
    );
    let conflict: HashSet<_> = heights.conflict().iter().collect();
    let create_label = |point| {
        let values = heights.get_heights(point);
        let offset = values.first()?.abs_diff(min) as usize;
        let level = (2 * offset + 1) * COLOUR_SCALE.len() / (2 * max.abs_diff(min) as usize + 2);
        let texts: Vec<_> = values.iter().map(i32::to_string).collect();
        Some(HeightLabel {
            point,
            text: texts.join("/"),
            colour: COLOUR_SCALE[level],
            is_in_conflict: conflict.contains(&point),
        })
    };
    points.filter_map(create_label).collect()
}

/// Renders the heights as text, with lines around the region and between the dominoes, and `*`
/// along a conflicting path.
pub(super) fn render_text(
    region: &Region,
    heights: &Heights,
    symbols: &[Symbol],
    use_colour: bool,
) -> String {
    let (size, labels) = (region.size(), collect_labels(region, heights));
    let is_single = |label: &&HeightLabel| !label.text.contains('/');
    let label_widths = labels
        .iter()
        .filter(is_single)
        .map(|label| label.text.len());
    let pitch = label_widths.max().unwrap_or(1).max(2) + 3;
    let margin = (labels.iter().map(|label| label.text.len() / 2).max()).unwrap_or(0);
    let mut lines = vec![vec![b' '; 2 * margin + pitch * size.cols + 1]; 2 * size.rows + 1];
    let mut draw_edge = |from: (usize, usize), to: (usize, usize), glyphs: [u8; 2]| {
        let ((row, col), is_horizontal) = (from.min(to), from.0 == to.0);
        match is_horizontal {
            true => lines[2 * row][margin + pitch * col..][..=pitch].fill(glyphs[0]),
            false => lines[2 * row + 1][margin + pitch * col] = glyphs[1],
        }
    };
    for square @ Square { row, col, .. } in region.squares() {
        for side in Direction::ALL {
            let is_line = match symbols[size.index(square)] {
                Symbol::Half(other) => other != side,
                _ => region.neighbour(square, side).is_none(),
            };
            let (from, to) = match side {
                Direction::Up => ((row, col), (row, col + 1)),
                Direction::Left => ((row, col), (row + 1, col)),
                Direction::Down => ((row + 1, col), (row + 1, col + 1)),
                Direction::Right => ((row, col + 1), (row + 1, col + 1)),
            };
            if is_line {
                draw_edge(from, to, *b"-|");
            }
        }
    }
    for pair in heights.conflict().windows(2) {
        draw_edge(pair[0], pair[1], *b"**");
    }
    for square in size.squares().filter(|&square| !region.contains(square)) {
        lines[2 * square.row + 1][margin + pitch * square.col + pitch / 2] = b'X';
    }
    let (mut text, mut labels) = (String::new(), labels.iter().peekable());
    for (index, line) in lines.iter().enumerate() {
        let (line, mut cursor) = (String::from_utf8_lossy(line), 0);
        let mut output_line = String::new();
        while let Some(label) = labels.next_if(|label| 2 * label.point.0 == index) {
            // A space on each side prevents a line from being read as a minus sign.
            let start = margin + pitch * label.point.1 - label.text.len() / 2;
            output_line += line.get(cursor..start.saturating_sub(1)).unwrap_or("");
            output_line += if start > cursor { " " } else { "" };
            let _ = match (use_colour, label.is_in_conflict) {
                (false, _) => write!(output_line, "{} ", label.text),
                (true, true) => write!(output_line, "{CONFLICT_STYLE}{}\x1b[0m ", label.text),
                (true, false) => {
                    let colour = label.colour.0;
                    write!(
                        output_line,
                        "\x1b[38;5;16;48;5;{colour}m{}\x1b[0m ",
                        label.text
                    )
                }
            };
            cursor = start + label.text.len() + 1;
        }
        output_line += line.get(cursor..).unwrap_or("");
        text += output_line.trim_end();
        text.push('\n');
    }
    text
}
