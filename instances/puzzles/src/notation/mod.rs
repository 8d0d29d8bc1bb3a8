//! Boards and solutions as text: the symbols that toughnut prints, and their parser.

mod drawing;
mod file;
mod grid;
mod layout;
mod legend;
pub(crate) mod read;
mod symbol;

pub(crate) use drawing::Drawing;
pub use file::{TextError, read_text};
pub use symbol::Symbol;
pub(crate) use symbol::{render_dominoes, render_symbols};
