//! The boards of a construction, stacked vertically.

use svg::Node;
use toughnut_puzzles::{Puzzle, Spec, Square, Stage};

use super::picture::{DrawError, Picture};
use super::shapes::{FOREGROUND, create_page, create_text};

const CAPTION_HEIGHT: f32 = 30.0;
/// An upper estimate of the average width of a caption's characters.
const CHARACTER_WIDTH: f32 = 7.5;

/// Builds the picture of one stage, and passes it to `draw`.
fn draw_stage<T>(stage: &Stage, is_unabridged: bool, draw: impl FnOnce(Picture) -> T) -> Option<T> {
    let puzzle: Puzzle = format!("coins:{}", stage.size)
        .parse::<Spec>()
        .ok()?
        .puzzle();
    let list_column = |&col| (0..stage.size.rows).map(move |row| Square::new(row, col));
    let empty_squares: Vec<_> = stage.empty_columns.iter().flat_map(list_column).collect();
    let picture = Picture {
        initial: &stage.initial,
        contrasted: &empty_squares,
        ..Picture::new(&puzzle)
    };
    let picture = picture
        .with_solution(&stage.coins)
        .with_marked(&stage.violated);
    Some(draw(picture.unabridged(is_unabridged)))
}

/// Renders each stage of a construction under its caption, with ANSI colours. An empty column of
/// Proposition 2.4 shows as `+`, and a square with the wrong parity as `*`.
pub fn render_stages_ansi(stages: &[Stage], is_unabridged: bool) -> String {
    let render_stage = |stage: &Stage| {
        let board = draw_stage(stage, is_unabridged, |picture| picture.to_ansi())?;
        Some(format!("{}\n{board}", stage.caption))
    };
    let boards: Vec<_> = stages.iter().filter_map(render_stage).collect();
    boards.join("\n")
}

/// Renders each stage of a construction under its caption, as one SVG document.
///
/// # Errors
/// The boards are too large.
pub fn render_stages_svg(stages: &[Stage]) -> Result<String, DrawError> {
    DrawError::check_size(stages.iter().map(|stage| stage.size.area()).sum())?;
    let (mut width, mut height, mut parts) = (0.0_f32, 0.0, Vec::new());
    for stage in stages {
        let board = draw_stage(stage, true, |picture| picture.draw_document());
        let (board, (board_width, board_height)) = board.ok_or_else(DrawError::no_board)??;
        let caption = create_text(&stage.caption, (10.0, height + 20.0), 14.0, FOREGROUND);
        height += CAPTION_HEIGHT;
        let board = board.set("width", board_width).set("height", board_height);
        parts.push((board.set("y", height), caption.set("text-anchor", "start")));
        height += board_height;
        width = (width.max(board_width)).max(20.0 + CHARACTER_WIDTH * stage.caption.len() as f32);
    }
    let mut document = create_page(width, height);
    for (board, caption) in parts {
        document.append(board);
        document.append(caption);
    }
    Ok(format!("{document}\n"))
}
