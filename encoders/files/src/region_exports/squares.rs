//! Lists of squares that the exporters share.

use toughnut_puzzles::{Direction, Region, Square};

/// Lists each domino placement once, in row-major order of its left or upper square.
pub fn list_placements(region: &Region) -> impl Iterator<Item = [Square; 2]> {
    region.squares().flat_map(move |square| {
        [Direction::Right, Direction::Down]
            .into_iter()
            .filter_map(move |side| Some([square, region.neighbour(square, side)?]))
    })
}

pub fn list_removed_squares(region: &Region) -> impl Iterator<Item = Square> {
    let squares = region.size().squares();
    squares.filter(|&square| !region.contains(square))
}
