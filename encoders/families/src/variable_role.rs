//! The roles of a puzzle's input variables, used for names, `order=` and `symmetry=`.

use std::fmt;

use toughnut_puzzles::{Direction, Square, Symmetry};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum VariableRole {
    Coin(Square),
    /// A piece on these squares, which are sorted.
    Piece(Vec<Square>),
    /// McCarthy's "the first square is paired with the second".
    Paired(Square, Square),
    /// McCarthy's pairing towards an edge, by its index in [`Direction::ALL`]. It is always false.
    OffBoard(Square, usize),
    /// No domino or piece covers the square.
    Uncovered(Square),
    Step(Square, usize),
    /// A description of a variable that belongs to no square.
    Other(String),
}

impl VariableRole {
    pub fn from_piece(squares: impl IntoIterator<Item = Square>) -> Self {
        let mut squares: Vec<_> = squares.into_iter().collect();
        squares.sort_unstable();
        Self::Piece(squares)
    }

    pub fn from_edge((from, to): (usize, usize)) -> Self {
        Self::Other(format!("edge {from}-{to}"))
    }

    pub fn squares(&self) -> &[Square] {
        match self {
            Self::Piece(squares) => squares,
            Self::Coin(square)
            | Self::Paired(square, _)
            | Self::OffBoard(square, _)
            | Self::Uncovered(square)
            | Self::Step(square, _) => std::slice::from_ref(square),
            Self::Other(_) => &[],
        }
    }

    /// The image under `symmetry`. Constants and variables without a square are fixed points.
    pub fn image(&self, symmetry: &Symmetry) -> Self {
        let map_square = |square: &Square| symmetry.apply(*square);
        match self {
            Self::Coin(square) => Self::Coin(map_square(square)),
            Self::Piece(squares) => Self::from_piece(squares.iter().map(map_square)),
            Self::Paired(square, other) => Self::Paired(map_square(square), map_square(other)),
            Self::Uncovered(square) => Self::Uncovered(map_square(square)),
            Self::Step(square, step) => Self::Step(map_square(square), *step),
            Self::OffBoard(..) | Self::Other(_) => self.clone(),
        }
    }
}

impl fmt::Display for VariableRole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Coin(square) => write!(f, "coin {square}"),
            Self::Piece(squares) => {
                f.write_str(if squares.len() == 2 {
                    "domino"
                } else {
                    "piece"
                })?;
                squares.iter().try_for_each(|square| write!(f, " {square}"))
            }
            Self::Paired(square, other) => write!(f, "paired {square} {other}"),
            Self::OffBoard(square, side) => {
                let side = format!("{:?}", Direction::ALL[*side]).to_lowercase();
                write!(f, "paired {square} {side}")
            }
            Self::Uncovered(square) => write!(f, "bare {square}"),
            Self::Step(square, step) => write!(f, "step {step} {square}"),
            Self::Other(description) => f.write_str(description),
        }
    }
}
