//! The geometry of a tiling problem, for a solver that can use it.

use toughnut_cnf::Lit;

/// A flat grid whose squares are each to be paired with one neighbour. Rows and columns count from 0.
///
/// It is an untrusted hint: a proof that is built from it is checked like any other.
pub trait Grid {
    /// The number of rows.
    fn row_count(&self) -> usize;

    /// The number of columns.
    fn column_count(&self) -> usize;

    /// Whether the square is in the grid and not removed.
    fn has_square(&self, row: usize, col: usize) -> bool;

    /// The literal that pairs this square with the one on its right, if both are present.
    fn right_literal(&self, row: usize, col: usize) -> Option<Lit>;

    /// The literal that pairs this square with the one below, if both are present.
    fn down_literal(&self, row: usize, col: usize) -> Option<Lit>;
}
