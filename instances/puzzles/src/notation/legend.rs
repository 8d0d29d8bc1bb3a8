//! The cell syntax of boards and Numbrix grids.

use std::num::NonZeroU32;

use super::grid::{self, TextRow};
use super::{Symbol, TextError};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum CellSyntax {
    /// Each character is a square.
    Board,
    /// Cells are step numbers of a tour, and require separators.
    Numbrix,
}

impl CellSyntax {
    /// Splits `row` into cells. A Numbrix row without clues may be written `..X.`.
    pub fn split_cells(self, row: TextRow<'_>) -> Vec<&str> {
        match (self, row.tokens()) {
            (Self::Numbrix, tokens)
                if tokens.len() != 1 || tokens[0].contains(char::is_numeric) =>
            {
                tokens
            }
            _ => row.split_characters(),
        }
    }

    pub fn parse_cell(self, cell: &str) -> Option<Symbol> {
        // A data frame with empty cells writes integers as `6.0`.
        let integer = cell.strip_suffix(".0").filter(|digits| !digits.is_empty());
        let integer = integer.unwrap_or(cell);
        match self {
            _ if grid::is_removed(cell) => Some(Symbol::Removed),
            Self::Board => matches!(cell, "" | "." | "·").then_some(Symbol::Empty),
            Self::Numbrix if grid::is_blank(integer) => Some(Symbol::Empty),
            Self::Numbrix => Some(Symbol::Step(integer.parse::<NonZeroU32>().ok()?.get())),
        }
    }

    pub fn parse_symbol(self, row: TextRow, cell: &str) -> Result<Symbol, TextError> {
        self.parse_cell(cell)
            .ok_or_else(|| self.create_symbol_error(row, cell))
    }

    pub fn create_symbol_error(self, row: TextRow, cell: &str) -> TextError {
        let hint = match self {
            Self::Board => "write `.` for a square and `X` or `#` for a removed one",
            Self::Numbrix => {
                "write a step's number, `.` for an empty square or `X` for a removed one"
            }
        };
        row.create_symbol_error(cell, hint)
    }

    /// Returns the number of squares in the token `text`, or 0 if any of its cells is invalid.
    pub fn count_squares(self, row: TextRow, text: &str) -> usize {
        let cells = self.split_cells(TextRow { text, ..row });
        match cells.iter().all(|cell| self.parse_cell(cell).is_some()) {
            true => cells.len(),
            false => 0,
        }
    }

    /// Whether the row names the columns. In a Numbrix, `1 2 3` is a row of clues.
    pub fn is_heading(self, row: TextRow) -> bool {
        match self {
            Self::Board => row.is_heading(),
            Self::Numbrix => row.is_file_letters(),
        }
    }
}
