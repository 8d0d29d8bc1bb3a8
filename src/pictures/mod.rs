//! Boards drawn for a terminal and as SVG.
//!
//! ```
//! use toughnut::pictures::Picture;
//! use toughnut::puzzles::Spec;
//!
//! let puzzle = "mchess:2x3".parse::<Spec>()?.puzzle();
//! let tiling = puzzle.explain(None)?.solution;
//! let picture = Picture::new(&puzzle).with_solution(tiling.as_ref());
//! assert_eq!(picture.to_text(), "X <->\n<-> X\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod board;
mod heat_map;
mod heights;
mod picture;
mod shapes;
mod stages;
mod terminal;

pub use heat_map::draw_heat_map;
pub use picture::{DrawError, MAX_SVG_SQUARES, Picture};
pub use stages::{render_stages_ansi, render_stages_svg};
