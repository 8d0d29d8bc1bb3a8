//! Squares, their colours, and board dimensions.

use std::fmt;

/// The colour of a square. The top left square is black.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Colour {
    /// Row plus column is even.
    Black,
    /// Row plus column is odd.
    Red,
}

impl Colour {
    /// Both colours, in the order black, red.
    pub const BOTH: [Self; 2] = [Self::Black, Self::Red];

    /// The opposite colour.
    pub fn other(self) -> Self {
        match self {
            Self::Black => Self::Red,
            Self::Red => Self::Black,
        }
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Black => "black",
            Self::Red => "red",
        })
    }
}

/// A square, or a cell of a box. The fields count from 0; the text form `r3c4` counts from 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square {
    /// The layer index, which is 0 on a 2D board.
    pub layer: usize,
    /// The row index, from the top.
    pub row: usize,
    /// The column index, from the left.
    pub col: usize,
}

impl Square {
    /// A square of a 2D board.
    pub fn new(row: usize, col: usize) -> Self {
        Self { layer: 0, row, col }
    }

    /// The square's colour on a chequered board.
    pub fn colour(self) -> Colour {
        Colour::BOTH[(self.layer ^ self.row ^ self.col) & 1]
    }

    /// The row, column and layer.
    pub fn coordinates(self) -> [usize; 3] {
        [self.row, self.col, self.layer]
    }

    /// The square with this row, column and layer.
    pub fn from_coordinates([row, col, layer]: [usize; 3]) -> Self {
        Self { layer, row, col }
    }

    /// The square translated by the coordinates of `offset`.
    pub fn translate(self, offset: Self) -> Self {
        Self::from_coordinates([
            self.row + offset.row,
            self.col + offset.col,
            self.layer + offset.layer,
        ])
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [row, col, layer] = self.coordinates().map(|index| index.saturating_add(1));
        write!(f, "r{row}c{col}")?;
        if layer > 1 {
            write!(f, "l{layer}")?;
        }
        Ok(())
    }
}

/// The extent of a board or a brick. Every side is at least 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Size {
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub cols: usize,
    /// The number of layers, which is 1 for a 2D board.
    pub layers: usize,
}

impl Size {
    /// A box with one layer.
    pub fn flat(rows: usize, cols: usize) -> Self {
        Self::from_sides([rows, cols, 1])
    }

    /// The box with these numbers of rows, columns and layers.
    pub fn from_sides([rows, cols, layers]: [usize; 3]) -> Self {
        Self { rows, cols, layers }
    }

    /// The numbers of rows, columns and layers.
    pub fn sides(self) -> [usize; 3] {
        [self.rows, self.cols, self.layers]
    }

    /// The number of squares.
    pub fn area(self) -> usize {
        self.sides().into_iter().fold(1, usize::saturating_mul)
    }

    /// Whether `square` is within bounds.
    pub fn contains(self, square: Square) -> bool {
        square.row < self.rows && square.col < self.cols && square.layer < self.layers
    }

    /// The row-major index of `square`, which must be within bounds.
    pub fn index(self, square: Square) -> usize {
        (square.layer * self.rows + square.row) * self.cols + square.col
    }

    /// The square at the row-major `index`.
    pub fn square(self, index: usize) -> Square {
        let row_index = index / self.cols;
        Square::from_coordinates([
            row_index % self.rows,
            index % self.cols,
            row_index / self.rows,
        ])
    }

    /// All squares in row-major order: layer by layer, row by row.
    pub fn squares(self) -> impl Iterator<Item = Square> + Clone {
        (0..self.layers).flat_map(move |layer| {
            (0..self.rows)
                .flat_map(move |row| (0..self.cols).map(move |col| Square { layer, row, col }))
        })
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.rows, self.cols)?;
        if self.layers > 1 {
            write!(f, "x{}", self.layers)?;
        }
        Ok(())
    }
}
