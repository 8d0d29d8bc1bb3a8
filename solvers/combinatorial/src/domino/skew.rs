//! The skew-symmetric matrix of a region's neighbour graph. Its Pfaffian has a term for each
//! tiling, and its determinant is the Pfaffian's square.

use num_bigint::BigInt;
use toughnut_boards::{Colour, Direction, Region, Square};
use toughnut_modular::Matrix;

pub(super) struct SkewMatrix {
    matrix: Matrix,
    /// Whether `matrix` is only the block of black rows and red columns. In a bipartite region the
    /// determinant of that block equals the Pfaffian, up to a sign that does not depend on the
    /// entries.
    is_block: bool,
}

impl SkewMatrix {
    /// `get_entry` returns the sign and the exponent of the power of two from a square to its
    /// neighbour below or on the right. The entry for the reverse direction is its negation.
    pub fn new(region: &Region, get_entry: impl Fn(Square, Direction) -> (bool, u32)) -> Self {
        let size = region.size();
        let is_block =
            region.is_chequered() && 2 * region.count_colour(Colour::Black) == region.area();
        // The elimination front is one line of squares, or two if the sweep axis is periodic.
        let mut squares: Vec<_> = region.squares().collect();
        if size.rows << u8::from(region.wraps_columns())
            < size.cols << u8::from(region.wraps_rows())
        {
            squares.sort_by_key(|square| square.col);
        }
        let (mut indices, mut next_index) = (vec![0; size.area()], [0; 2]);
        for &square in &squares {
            let next_index =
                &mut next_index[usize::from(is_block && square.colour() == Colour::Red)];
            indices[size.index(square)] = *next_index;
            *next_index += 1;
        }
        let mut entries = Vec::new();
        for &square in &squares {
            for side in [Direction::Down, Direction::Right] {
                let Some(other) = region.neighbour(square, side) else {
                    continue;
                };
                let (is_negative, exponent) = get_entry(square, side);
                for (from, to, is_reverse) in [(square, other, false), (other, square, true)] {
                    if !is_block || from.colour() == Colour::Black {
                        let [row, column] = [from, to].map(|s| indices[size.index(s)]);
                        entries.push((row, column, is_negative != is_reverse, exponent));
                    }
                }
            }
        }
        let matrix = Matrix::new(next_index[0] as usize, entries);
        Self { matrix, is_block }
    }

    /// The estimated number of word operations for the Pfaffian.
    pub fn estimate_steps(&self) -> u64 {
        self.matrix.estimate_steps()
    }

    /// Computes the Pfaffian, or `None` if cancelled. On a bipartite region the sign is correct up
    /// to a factor that depends only on the region; otherwise the absolute value is returned.
    pub fn compute_pfaffian(&self, should_stop: impl Fn() -> bool) -> Option<BigInt> {
        let determinant = self.matrix.determinant(should_stop)?;
        Some(match self.is_block {
            true => determinant,
            false => determinant.magnitude().sqrt().into(),
        })
    }
}
