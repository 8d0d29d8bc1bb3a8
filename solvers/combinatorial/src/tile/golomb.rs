//! Golomb's induction: L-trominoes tile a square of side 2^k with any one square removed.

use toughnut_boards::{Square, Tile};

pub(super) fn find_tiling(puzzle: &Tile) -> Option<Vec<Vec<Square>>> {
    let (region, size) = (puzzle.region(), puzzle.region().size());
    let is_applicable = (puzzle.pieces().iter())
        .any(|piece| piece.area() == 3 && piece.sides().is_none())
        && size.sides() == [size.rows, size.rows, 1]
        && size.rows.is_power_of_two()
        && region.area() + 1 == size.area();
    let hole = is_applicable.then(|| size.squares().find(|&square| !region.contains(square)))??;
    let mut pieces = Vec::new();
    tile_quadrants(Square::default(), size.rows, hole, &mut pieces);
    Some(pieces)
}

/// Tiles recursively: a central tromino covers one square of each quadrant without `hole`.
fn tile_quadrants(corner: Square, side: usize, hole: Square, pieces: &mut Vec<Vec<Square>>) {
    let half = side / 2;
    if half == 0 {
        return;
    }
    let mut piece = Vec::new();
    for (quadrant_row, quadrant_col) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let mut quadrant_hole = hole;
        if (
            (hole.row - corner.row) / half,
            (hole.col - corner.col) / half,
        ) != (quadrant_row, quadrant_col)
        {
            quadrant_hole = corner.translate(Square::new(
                half - 1 + quadrant_row,
                half - 1 + quadrant_col,
            ));
            piece.push(quadrant_hole);
        }
        tile_quadrants(
            corner.translate(Square::new(quadrant_row * half, quadrant_col * half)),
            half,
            quadrant_hole,
            pieces,
        );
    }
    pieces.push(piece);
}
