//! Boards and Numbrix grids read from a file.

use std::fmt;

use super::layout::GridLayout;
use super::legend::CellSyntax;
use super::{Symbol, TextError};
use crate::limits::MAX_SQUARES;
use crate::{Size, Square};

/// A rectangle of empty, removed and numbered squares.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Drawing {
    pub size: Size,
    /// The numbers of black and of red squares that are not removed.
    pub colour_counts: [usize; 2],
    cells: Vec<Symbol>,
}

impl Drawing {
    /// Parses a board in which `.` is a square and `X` or `#` is a removed square.
    pub fn parse_board(text: &str) -> Result<Self, TextError> {
        Self::parse_grid(text, CellSyntax::Board)
    }

    /// Parses a board in which numbers are clues.
    pub fn parse_numbrix(text: &str) -> Result<Self, TextError> {
        Self::parse_grid(text, CellSyntax::Numbrix)
    }

    fn parse_grid(text: &str, cell_syntax: CellSyntax) -> Result<Self, TextError> {
        let layout = GridLayout::from_text(text, cell_syntax);
        let (mut cells, mut width) = (Vec::new(), None);
        for &row in &layout.rows {
            let row_start = cells.len();
            for cell in layout.cells(row) {
                cells.push(cell_syntax.parse_symbol(row, cell)?);
            }
            let cell_count = cells.len() - row_start;
            let (cols, first_line) = *width.get_or_insert((cell_count, row.line));
            if cell_count != cols {
                layout.reject_empty_cells()?;
                return Err(row.create_width_error(
                    cell_count,
                    cols,
                    &format!("the row on line {first_line}"),
                ));
            }
            if cells.len() > MAX_SQUARES {
                return Err(
                    row.create_error(format!("the limit is {MAX_SQUARES} squares on a board"))
                );
            }
        }
        let Some((cols @ 1.., _)) = width else {
            return Err(TextError::Document(
                "the text contains no board; write a line for each row, with `.` for a square"
                    .into(),
            ));
        };
        let drawing = Self::new(Size::flat(layout.rows.len(), cols), cells);
        let area: usize = drawing.colour_counts.iter().sum();
        let last_clue = drawing.clues().map(|(_, step)| step).max().unwrap_or(0);
        layout.reject_ambiguity(cols, area, last_clue)?;
        Ok(drawing)
    }

    fn new(size: Size, cells: Vec<Symbol>) -> Self {
        let mut colour_counts = [0; 2];
        for (square, &cell) in size.squares().zip(&cells) {
            colour_counts[square.colour() as usize] += usize::from(cell != Symbol::Removed);
        }
        Self {
            size,
            colour_counts,
            cells,
        }
    }

    pub fn is_removed(&self, square: Square) -> bool {
        self.cells[self.size.index(square)] == Symbol::Removed
    }

    pub fn removed_squares(&self) -> impl Iterator<Item = Square> {
        self.size
            .squares()
            .filter(|&square| self.is_removed(square))
    }

    pub fn clues(&self) -> impl Iterator<Item = (Square, usize)> {
        self.size
            .squares()
            .zip(&self.cells)
            .filter_map(|(square, cell)| match cell {
                Symbol::Step(step) => Some((square, *step as usize)),
                _ => None,
            })
    }
}

impl fmt::Display for Drawing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cells.chunks(self.size.cols).try_for_each(|row| {
            let cells: Vec<_> = row.iter().map(Symbol::to_string).collect();
            writeln!(f, "{}", cells.join(" "))
        })
    }
}
