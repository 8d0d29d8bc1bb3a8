//! The definition of a tiling by polyominoes or bricks.

use std::collections::HashSet;

use crate::piece::Piece;
use crate::symmetry::AXIS_ORDERS;
use crate::{Region, RuleViolation, Square, cover};

/// A 2D or 3D region, and the piece types that may tile it in any combination.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tile {
    region: Region,
    pieces: Vec<Piece>,
}

impl Tile {
    /// Creates a tiling problem. `pieces` must not be empty.
    pub fn new(region: Region, pieces: Vec<Piece>) -> Self {
        Self { region, pieces }
    }

    /// The squares to cover.
    pub fn region(&self) -> &Region {
        &self.region
    }

    /// The first piece type.
    pub fn piece(&self) -> &Piece {
        &self.pieces[0]
    }

    /// The piece types, sorted by name.
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// The orientations of the pieces that fit in the board's bounding box, in a fixed order. Each
    /// is a sorted list of squares, translated to the origin.
    ///
    /// Along a periodic axis a piece may be longer than the board, unless it overlaps itself.
    pub fn orientations(&self) -> Vec<Vec<Square>> {
        let origin = Square::default();
        let mut orientations: Vec<_> = self.pieces.iter().flat_map(Piece::orientations).collect();
        orientations.retain(|squares| {
            let mut visited_squares = HashSet::new();
            let mut wrapped_squares = squares
                .iter()
                .map(|&s| self.region.translate(s, origin, origin));
            wrapped_squares.all(|square| square.is_some() && visited_squares.insert(square))
        });
        orientations.sort_unstable();
        orientations.dedup();
        orientations
    }

    /// Whether the board is 2D and every piece is a domino.
    pub fn has_only_dominoes(&self) -> bool {
        self.region.size().layers == 1 && self.pieces.iter().all(|piece| piece.area() == 2)
    }

    /// The pieces' names, joined by "or".
    pub fn format_names(&self) -> String {
        let names: Vec<_> = self.pieces.iter().map(Piece::to_string).collect();
        names.join(" or ")
    }

    /// The squares that a valid partial tiling leaves uncovered.
    ///
    /// # Errors
    /// The first violated rule.
    pub fn find_uncovered(&self, pieces: &[Vec<Square>]) -> Result<Vec<Square>, RuleViolation> {
        let is_copy = |squares: &[Square]| {
            let is_copy_of = |piece| {
                are_congruent(squares, piece) || is_wrapped_copy(&self.region, squares, piece)
            };
            self.pieces.iter().any(is_copy_of)
        };
        cover::find_uncovered(
            &self.region,
            pieces,
            &format!("a copy of {}", self.format_names()),
            is_copy,
        )
    }
}

/// Whether some transformation maps `piece` across a periodic boundary onto the distinct `squares`.
/// Each element of `squares` is tried as the image of the piece's first square.
fn is_wrapped_copy(region: &Region, squares: &[Square], piece: &Piece) -> bool {
    if region.is_flat() || squares.len() != piece.area() {
        return false;
    }
    let (piece_squares, expected): (Vec<_>, HashSet<_>) =
        (piece.squares().collect(), squares.iter().copied().collect());
    let transform_square = |square: Square, axes: [usize; 3], flips: usize| {
        let coordinates = square.coordinates();
        Square::from_coordinates(axes.map(|axis| {
            if flips >> axis & 1 == 1 {
                piece.area() - coordinates[axis]
            } else {
                coordinates[axis]
            }
        }))
    };
    let mut transforms = AXIS_ORDERS
        .into_iter()
        .flat_map(|axes| (0..8).map(move |flips| (axes, flips)));
    transforms.any(|(axes, flips)| {
        squares.iter().any(|&anchor| {
            let map_square = |&square: &Square| {
                let image = region.translate(
                    transform_square(square, axes, flips),
                    transform_square(piece_squares[0], axes, flips),
                    anchor,
                );
                image.filter(|image| expected.contains(image))
            };
            piece_squares
                .iter()
                .map(map_square)
                .collect::<Option<HashSet<_>>>()
                .is_some_and(|images| images == expected)
        })
    })
}

/// Whether the distinct `squares` are congruent to `piece`. This check is independent of
/// `Piece::orientations`, which the encoder uses.
fn are_congruent(squares: &[Square], piece: &Piece) -> bool {
    if squares.len() != piece.area() {
        return false;
    }
    let project_onto_axis =
        |axis: usize| squares.iter().map(move |square| square.coordinates()[axis]);
    let bounds = [0, 1, 2].map(|axis| {
        (
            project_onto_axis(axis).min().unwrap_or(0),
            project_onto_axis(axis).max().unwrap_or(0),
        )
    });
    AXIS_ORDERS.into_iter().any(|axes| {
        (0..8).any(|flips: usize| {
            squares.iter().all(|square| {
                piece.covers(Square::from_coordinates(axes.map(|axis| {
                    let (coordinate, (low, high)) = (square.coordinates()[axis], bounds[axis]);
                    if flips >> axis & 1 == 1 {
                        high - coordinate
                    } else {
                        coordinate - low
                    }
                })))
            })
        })
    })
}
