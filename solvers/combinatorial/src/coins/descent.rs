//! The recursive construction of a red-odd placement, with coins on black squares only.
//!
//! Lemma, proposition and example numbers are those of Okamoto, Salehi and Zhang,
//! *A Solution to the Checkerboard Problem*.

use toughnut_boards::{Size, Square};

/// One board of the descent, with its shorter side as the rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct DescentStep {
    pub rows: usize,
    pub cols: usize,
    /// `cols` modulo `rows + 1`, from 1 to `rows + 1`.
    pub core_cols: usize,
}

impl DescentStep {
    fn new(rows: usize, cols: usize) -> Self {
        Self {
            rows,
            cols,
            core_cols: (cols - 1) % (rows + 1) + 1,
        }
    }

    /// Whether Lemma 2.9 solves the board of `core_cols` columns.
    pub fn is_last(self) -> bool {
        self.core_cols == 1 || self.core_cols + 1 >= self.rows
    }

    /// The column offset of the board of `core_cols` columns within the full board.
    pub fn core_offset(self) -> usize {
        self.rows % 2 * (self.cols - self.core_cols)
    }
}

/// Lists the boards from `size` down to the first that Lemma 2.9 covers.
pub(super) fn compute_descent(size: Size) -> Vec<DescentStep> {
    let first_step = DescentStep::new(size.rows.min(size.cols), size.rows.max(size.cols));
    let compute_next_step =
        |step: &DescentStep| (!step.is_last()).then(|| DescentStep::new(step.core_cols, step.rows));
    std::iter::successors(Some(first_step), compute_next_step).collect()
}

/// Solves the boards from the smallest up, and calls `visit` with each step's solution before and
/// after extension. The boards at least halve every two steps, so the time is linear.
pub(super) fn solve_descent(
    size: Size,
    mut visit: impl FnMut(DescentStep, &Placement, &Placement),
) -> Option<Placement> {
    let mut previous_placement = None;
    for step in compute_descent(size).into_iter().rev() {
        let core = previous_placement.map_or_else(
            || solve_base_case(step.rows, step.core_cols),
            Placement::transpose,
        );
        let extension = core.extend_columns(step.cols);
        visit(step, &core, &extension);
        previous_placement = Some(extension);
    }
    previous_placement
}

pub(super) fn construct_placement(size: Size) -> Vec<Square> {
    match solve_descent(size, |_, _, _| {}) {
        Some(placement) if size.rows > size.cols => placement.transpose().coins(),
        Some(placement) => placement.coins(),
        None => Vec::new(),
    }
}

/// Solves the `rows` x `cols` board, where `cols` is 1 or within 1 of `rows`.
fn solve_base_case(rows: usize, cols: usize) -> Placement {
    if cols == 1 {
        let residue = if rows.is_multiple_of(4) { 3 } else { 1 };
        Placement {
            rows,
            columns: (1..=rows).map(|row| row % 4 == residue).collect(),
        }
    } else if cols < rows {
        solve_base_case(cols, rows).transpose()
    } else {
        let fills_black = cols > rows && rows % 2 == 1;
        let first_column: Vec<_> = (0..rows).map(|row| fills_black && row % 2 == 0).collect();
        Placement::from_first_column(&first_column, cols, 1)
    }
}

pub(super) struct Placement {
    rows: usize,
    /// Whether each square has a coin, column by column.
    columns: Vec<bool>,
}

impl Placement {
    pub fn size(&self) -> Size {
        Size::flat(self.rows, self.columns.len() / self.rows)
    }

    pub fn has_coin(&self, square: Square) -> bool {
        self.columns[square.col * self.rows + square.row]
    }

    /// The squares with a coin, in row-major order.
    pub fn coins(&self) -> Vec<Square> {
        self.size()
            .squares()
            .filter(|&s| self.has_coin(s))
            .collect()
    }

    /// Lemma 2.1: the unique extension of a first column so that each red square before the last
    /// column has an odd number of neighbours. A square is red if row + column ≡ `red_parity` (mod
    /// 2).
    pub fn from_first_column(first_column: &[bool], cols: usize, red_parity: usize) -> Self {
        let rows = first_column.len();
        let mut columns = first_column.to_vec();
        columns.reserve(rows * (cols - 1));
        for col in 0..cols - 1 {
            for row in 0..rows {
                let index = col * rows + row;
                let above = row > 0 && columns[index - 1];
                let below = row + 1 < rows && columns[index + 1];
                let left = col > 0 && columns[index - rows];
                columns.push(((row + col) % 2 == red_parity) ^ above ^ below ^ left);
            }
        }
        Self { rows, columns }
    }

    /// Extends the solution to `cols` columns, adding a multiple of `rows + 1` (Proposition 2.8).
    ///
    /// Proposition 2.4 needs a red square at an end of the empty column beside the solution. With
    /// an even number of rows that holds on the right, and with an odd number on the left.
    fn extend_columns(&self, cols: usize) -> Self {
        let rows = self.rows;
        if rows.is_multiple_of(2) {
            return Self::from_first_column(&self.columns[..rows], cols, 1);
        }
        let last_column = &self.columns[self.columns.len() - rows..];
        let mirror_image = Self::from_first_column(last_column, cols, cols % 2);
        Self {
            rows,
            columns: mirror_image
                .columns
                .rchunks(rows)
                .flatten()
                .copied()
                .collect(),
        }
    }

    fn transpose(self) -> Self {
        let get_row = |i| self.columns.iter().skip(i).step_by(self.rows).copied();
        Self {
            rows: self.columns.len() / self.rows,
            columns: (0..self.rows).flat_map(get_row).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lists every column of height `rows` that has coins on black squares only.
    fn list_first_columns(rows: usize) -> impl Iterator<Item = Vec<bool>> {
        let to_column = move |bits: u32| {
            (0..rows)
                .map(|row| row % 2 == 0 && bits >> (row / 2) & 1 == 1)
                .collect()
        };
        (0..1 << rows.div_ceil(2)).map(to_column)
    }

    /// The columns that hold a square with the wrong parity, or a coin on a red square.
    fn find_invalid_columns(placement: &Placement) -> Vec<usize> {
        let (rows, cols) = (placement.rows, placement.columns.len() / placement.rows);
        let has_coin = |row: usize, col: usize| {
            row < rows && col < cols && placement.columns[col * rows + row]
        };
        let is_invalid = |row: usize, col: usize| {
            let neighbours = [
                (row.wrapping_sub(1), col),
                (row + 1, col),
                (row, col.wrapping_sub(1)),
                (row, col + 1),
            ];
            let is_red = (row + col) % 2 == 1;
            let is_odd = neighbours.iter().filter(|&&(r, c)| has_coin(r, c)).count() % 2 == 1;
            is_odd != is_red || is_red && has_coin(row, col)
        };
        (0..cols)
            .filter(|&col| (0..rows).any(|row| is_invalid(row, col)))
            .collect()
    }

    #[test]
    fn lemma_2_1_an_extension_is_valid_before_its_last_column() {
        for rows in 1..=9 {
            for first_column in list_first_columns(rows) {
                let extension = Placement::from_first_column(&first_column, 15, 1);
                assert_eq!(extension.columns[..rows], first_column);
                assert!(
                    find_invalid_columns(&extension)
                        .iter()
                        .all(|&col| col == 14)
                );
            }
        }
    }

    #[test]
    fn proposition_2_4_an_extension_vanishes_periodically() {
        for rows in 1..=12 {
            for first_column in list_first_columns(rows) {
                let extension = Placement::from_first_column(&first_column, 4 * (rows + 1), 1);
                let mut periodic_columns =
                    extension.columns.chunks(rows).skip(rows).step_by(rows + 1);
                assert!(
                    periodic_columns.all(|column| !column.contains(&true)),
                    "{first_column:?}"
                );
            }
        }
    }

    #[test]
    fn lemma_2_9_and_proposition_2_8_give_solutions() {
        for rows in 2..=20 {
            for cols in [1, rows - 1, rows, rows + 1] {
                let core = solve_base_case(rows, cols);
                assert_eq!(core.columns.len(), rows * cols);
                assert_eq!(find_invalid_columns(&core), [], "{rows}x{cols}");
                for period_count in 1..=3 {
                    let extension = core.extend_columns(cols + period_count * (rows + 1));
                    assert_eq!(
                        find_invalid_columns(&extension),
                        [],
                        "{rows}x{cols} and {period_count} periods"
                    );
                }
            }
        }
    }
}
