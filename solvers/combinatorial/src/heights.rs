//! A height at each corner of a region's squares.

use toughnut_boards::{Region, Size, Square};

/// A height function, after Thurston. Along a side of a square it rises by 1 clockwise around a
/// black square and falls by 1 clockwise around a red one, except across a domino, where it goes
/// the other way by 3.
///
/// A point is a row and a column of the grid's lines, from (0, 0) at the top left.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Heights {
    size: Size,
    /// The heights, indexed by [`node`](Self::node).
    pub(crate) values: Vec<Option<i32>>,
    pub(crate) conflict: Vec<(usize, usize)>,
}

impl Heights {
    pub(crate) fn unknown(size: Size) -> Self {
        Self {
            size,
            values: vec![None; 2 * (size.rows + 1) * (size.cols + 1)],
            conflict: Vec::new(),
        }
    }

    /// Returns the heights at a grid point: none if unassigned, and two if parts of the region
    /// touch only there with different heights, or if the boundary walk ends there with a mismatch.
    pub fn get_heights(&self, (row, col): (usize, usize)) -> Vec<i32> {
        if row > self.size.rows || col > self.size.cols {
            return Vec::new();
        }
        let node_values = &self.values[self.first_node((row, col))..][..2];
        let mut heights: Vec<_> = node_values.iter().flatten().copied().collect();
        heights.dedup();
        heights
    }

    /// The obstruction to a tiling: the point at which the boundary does not close, or a path that
    /// is too short for the difference of the heights at its ends. Empty if there is a tiling.
    pub fn conflict(&self) -> &[(usize, usize)] {
        &self.conflict
    }

    fn first_node(&self, (row, col): (usize, usize)) -> usize {
        2 * (row * (self.size.cols + 1) + col)
    }

    /// Returns the node index of `corner` of `square`, counted clockwise from the top left. Each
    /// grid point has two nodes; the second belongs to the lower square at a pinch point.
    #[inline]
    pub(crate) fn node(&self, region: &Region, square: Square, corner: usize) -> usize {
        let (row_offset, col_offset) = CORNERS[corner % 4];
        let is_present = |rows_above: usize, col: usize| {
            region.contains(Square::new(square.row.wrapping_sub(rows_above), col))
        };
        let adjacent_col = (square.col + 2 * col_offset).wrapping_sub(1);
        let is_pinch_point = row_offset == 0
            && !is_present(1, square.col)
            && !is_present(0, adjacent_col)
            && is_present(1, adjacent_col);
        self.first_node((square.row + row_offset, square.col + col_offset))
            + usize::from(is_pinch_point)
    }

    pub(crate) fn point(&self, node: usize) -> (usize, usize) {
        let stride = self.size.cols + 1;
        (node / 2 / stride, node / 2 % stride)
    }

    /// Returns the squares incident to `node`, each with its corner index at that node.
    pub(crate) fn incident_squares(
        &self,
        region: &Region,
        node: usize,
    ) -> [Option<(Square, usize)>; 4] {
        let (row, col) = self.point(node);
        std::array::from_fn(|corner| {
            let (row_offset, col_offset) = CORNERS[corner];
            let square = Square::new(row.checked_sub(row_offset)?, col.checked_sub(col_offset)?);
            (region.contains(square) && self.node(region, square, corner) == node)
                .then_some((square, corner))
        })
    }
}

const CORNERS: [(usize, usize); 4] = [(0, 0), (0, 1), (1, 1), (1, 0)];
