//! Tatami tilings of a rectangle, cropped from the tiling of the plane around one bidimer.
//!
//! A bidimer is two dominoes side by side. It forces horizontal bond above and below it, and
//! vertical bond to its left and right (Erickson, Ruskey, Schurch and Woodcock). Any window of that
//! tiling satisfies the tatami rule, and the dominoes that its border cuts become monomers.

use toughnut_boards::{Size, Square};

/// The maximum number of squares that are visited to choose the window.
const MAX_STEPS: usize = 200_000_000;

/// The grid point at which the bidimer lies, counted from the window's top left corner.
#[derive(Clone, Copy)]
struct Centre {
    row: isize,
    col: isize,
    is_vertical: bool,
}

impl Centre {
    /// Returns the other half of the domino on `square`, or `None` if it is outside the window.
    fn find_partner(self, size: Size, square: Square) -> Option<Square> {
        // Twice the offsets from the centre, which are odd.
        let row_offset = 2 * (square.row as isize - self.row) + 1;
        let col_offset = 2 * (square.col as isize - self.col) + 1;
        let is_horizontal = (row_offset.abs(), !self.is_vertical) > (col_offset.abs(), false);
        let (parallel_offset, distance) = if is_horizontal {
            (col_offset, row_offset)
        } else {
            (row_offset, col_offset)
        };
        // Outside the bidimer, adjacent lines of dominoes are offset by one square. A line parallel
        // to the bidimer reaches the diagonals, and a perpendicular one ends a square earlier.
        let half_length = distance.abs() - 2 * isize::from(is_horizontal == self.is_vertical);
        let step = if (parallel_offset + half_length) / 2 % 2 == 0 {
            1
        } else {
            -1
        };
        let partner = match is_horizontal {
            true => Square::new(square.row, square.col.checked_add_signed(step)?),
            false => Square::new(square.row.checked_add_signed(step)?, square.col),
        };
        size.contains(partner).then_some(partner)
    }
}

/// Searches for a tiling with `monomer_count` monomers, by translating the bidimer from the board's
/// centre along a row or a column.
pub(super) fn find_tiling(size: Size, monomer_count: usize) -> Option<Vec<Vec<Square>>> {
    let is_on_border =
        |s: &Square| [0, size.rows - 1].contains(&s.row) || [0, size.cols - 1].contains(&s.col);
    let border: Vec<_> = size.squares().filter(is_on_border).collect();
    let (row, col) = (size.rows as isize / 2, size.cols as isize / 2);
    let positions =
        (0..=row + col + 2).flat_map(|offset| [(row + offset, col), (row, col + offset)]);
    let centres = positions.flat_map(|(row, col)| {
        [false, true].map(|is_vertical| Centre {
            row,
            col,
            is_vertical,
        })
    });
    let count_monomers = |centre: &Centre| {
        border
            .iter()
            .filter(|&&s| centre.find_partner(size, s).is_none())
            .count()
    };
    let centre = centres
        .take(MAX_STEPS / border.len())
        .find(|centre| count_monomers(centre) == monomer_count)?;
    let build_tile = |square| match centre.find_partner(size, square) {
        Some(partner) => (square < partner).then(|| vec![square, partner]),
        None => Some(vec![square]),
    };
    Some(size.squares().filter_map(build_tile).collect())
}
