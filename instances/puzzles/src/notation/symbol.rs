//! The symbols of the text form of a board.

use std::fmt;

use crate::{Direction, Region, Size, Solution, Square};

/// The letters that label pieces. `x` is omitted, since it denotes a removed square.
const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwyz";

/// The content of one square. `Display` gives its text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Symbol {
    /// An empty square, written `.`.
    Empty,
    /// A removed square, written `X`.
    Removed,
    /// A coin, written `o`.
    Coin,
    /// Half a domino, with the direction of the other half. Written `<` `>`, or `^` above `v`.
    Half(Direction),
    /// A square of a piece, written as a letter. Adjacent pieces have different labels.
    Piece(u32),
    /// A step of a tour.
    Step(u32),
    /// A one-square tile in a domino tiling, written `o`.
    Monomer,
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Empty => f.pad("."),
            Self::Removed => f.pad("X"),
            Self::Coin | Self::Monomer => f.pad("o"),
            Self::Half(Direction::Right) => f.pad("<"),
            Self::Half(Direction::Left) => f.pad(">"),
            Self::Half(Direction::Down) => f.pad("^"),
            Self::Half(Direction::Up) => f.pad("v"),
            Self::Piece(label) => {
                let letter = char::from(LETTERS[label as usize % LETTERS.len()]);
                match label as usize / LETTERS.len() {
                    0 => f.pad(&letter.to_string()),
                    suffix => f.pad(&format!("{letter}{suffix}")),
                }
            }
            Self::Step(step) => f.pad(&step.to_string()),
        }
    }
}

/// Renders `solution` on `region`, omitting squares that are out of bounds.
pub(crate) fn render_symbols(region: &Region, solution: Option<&Solution>) -> Vec<Symbol> {
    let size = region.size();
    let get_background = |square| match region.contains(square) {
        true => Symbol::Empty,
        false => Symbol::Removed,
    };
    let mut symbols: Vec<_> = size.squares().map(get_background).collect();
    match solution {
        Some(Solution::Coins(coins)) => {
            for &square in coins {
                set_symbol(&mut symbols, size, square, Symbol::Coin);
            }
        }
        Some(Solution::Tiling(pieces)) => label_pieces(region, pieces, &mut symbols),
        Some(Solution::Tour(visits)) => {
            for &(square, step) in visits {
                let step = step.try_into().unwrap_or(u32::MAX);
                set_symbol(&mut symbols, size, square, Symbol::Step(step));
            }
        }
        _ => {}
    }
    symbols
}

/// Renders `solution` like [`render_symbols`], but draws dominoes as arrows.
pub(crate) fn render_dominoes(
    region: &Region,
    solution: Option<&Solution>,
    monomers_are_allowed: bool,
) -> Vec<Symbol> {
    let Some(Solution::Tiling(pieces)) = solution else {
        return render_symbols(region, solution);
    };
    let (size, mut symbols) = (region.size(), render_symbols(region, None));
    for piece in pieces {
        match piece[..] {
            [square] if monomers_are_allowed => {
                set_symbol(&mut symbols, size, square, Symbol::Monomer)
            }
            [a, b] => {
                if let Some(side) = region.direction(a, b) {
                    set_symbol(&mut symbols, size, a, Symbol::Half(side));
                    set_symbol(&mut symbols, size, b, Symbol::Half(side.opposite()));
                }
            }
            _ => {}
        }
    }
    symbols
}

fn set_symbol(symbols: &mut [Symbol], size: Size, square: Square, symbol: Symbol) {
    if size.contains(square) {
        symbols[size.index(square)] = symbol;
    }
}

/// Assigns letters round-robin, skipping those of adjacent pieces.
fn label_pieces(region: &Region, pieces: &[Vec<Square>], symbols: &mut [Symbol]) {
    let size = region.size();
    let letter_count = LETTERS.len() as u32;
    for (piece, first_label) in pieces.iter().zip((0..letter_count).cycle()) {
        let squares = piece
            .iter()
            .copied()
            .filter(|&square| size.contains(square));
        let neighbours = squares
            .clone()
            .flat_map(|square| region.face_neighbours(square));
        let mut used_labels: Vec<_> = neighbours
            .map(|square| symbols[size.index(square)])
            .collect();
        used_labels.dedup();
        let mut labels = (first_label..letter_count)
            .chain(0..first_label)
            .chain(letter_count..)
            .map(Symbol::Piece);
        let unused_label = labels
            .find(|label| !used_labels.contains(label))
            .unwrap_or(Symbol::Empty);
        squares.for_each(|square| symbols[size.index(square)] = unused_label);
    }
}
