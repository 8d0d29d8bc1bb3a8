//! The pieces and their names.

use std::fmt;

use crate::symmetry::AXIS_ORDERS;
use crate::{Size, Square};

/// Named polyominoes, with rows separated by `/`. Reflection is allowed, so J4 = L4 and Z4 = S4.
const POLYOMINOES: [(&str, &str); 22] = [
    ("I2", "##"),
    ("I3", "###"),
    ("L3", "#./##"),
    ("I4", "####"),
    ("J4", ".#/.#/##"),
    ("L4", "#./#./##"),
    ("O4", "##/##"),
    ("S4", ".##/##."),
    ("T4", "###/.#."),
    ("Z4", "##./.##"),
    ("F5", ".##/##./.#."),
    ("I5", "#####"),
    ("L5", "####/#..."),
    ("N5", "##../.###"),
    ("P5", "##/##/#."),
    ("T5", "###/.#./.#."),
    ("U5", "#.#/###"),
    ("V5", "#../#../###"),
    ("W5", "#../##./.##"),
    ("X5", ".#./###/.#."),
    ("Y5", "####/.#.."),
    ("Z5", "##./.#./.##"),
];

/// A polyomino or a brick. `Display` gives its name in a spec.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Piece {
    name: String,
    /// The bounding box.
    bounds: Size,
    /// The squares of the bounding box that are not part of the piece.
    gaps: Vec<Square>,
}

impl Piece {
    /// The names of the built-in polyominoes.
    pub fn names() -> Vec<&'static str> {
        POLYOMINOES.iter().map(|(name, _)| *name).collect()
    }

    /// The built-in polyomino with this name.
    pub fn from_name(name: &str) -> Option<Self> {
        let (name, drawing) = POLYOMINOES
            .iter()
            .find(|(candidate, _)| candidate.eq_ignore_ascii_case(name))?;
        let rows: Vec<_> = drawing.split('/').map(str::as_bytes).collect();
        let bounds = Size::flat(rows.len(), rows[0].len());
        let gaps = bounds
            .squares()
            .filter(|s| rows[s.row][s.col] == b'.')
            .collect();
        Some(Self {
            name: (*name).into(),
            bounds,
            gaps,
        })
    }

    /// A rectangular piece with these side lengths.
    pub fn brick(bounds: Size) -> Self {
        Self {
            name: bounds.to_string(),
            bounds,
            gaps: Vec::new(),
        }
    }

    /// The number of squares in the piece.
    pub fn area(&self) -> usize {
        self.bounds.area() - self.gaps.len()
    }

    /// The side lengths, if the piece is a rectangle or a brick.
    pub fn sides(&self) -> Option<[usize; 3]> {
        self.gaps.is_empty().then(|| self.bounds.sides())
    }

    /// Whether the piece contains `square`.
    pub fn covers(&self, square: Square) -> bool {
        self.bounds.contains(square) && !self.gaps.contains(&square)
    }

    /// The squares of the piece.
    pub fn squares(&self) -> impl Iterator<Item = Square> {
        self.bounds.squares().filter(|&square| self.covers(square))
    }

    /// The images under the 48 symmetries of a cube, sorted and deduplicated.
    pub fn orientations(&self) -> Vec<Vec<Square>> {
        let sides = self.bounds.sides();
        let compute_image = |axes: [usize; 3], flips: usize| {
            let transform = |square: Square| {
                let coordinates = square.coordinates();
                Square::from_coordinates(axes.map(|i| {
                    if flips & 1 << i == 0 {
                        coordinates[i]
                    } else {
                        sides[i] - 1 - coordinates[i]
                    }
                }))
            };
            let mut squares: Vec<_> = self.squares().map(transform).collect();
            squares.sort_unstable();
            squares
        };
        let mut orientations: Vec<_> = (0..48)
            .map(|n| compute_image(AXIS_ORDERS[n / 8], n % 8))
            .collect();
        orientations.sort_unstable();
        orientations.dedup();
        orientations
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
