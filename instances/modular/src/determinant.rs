//! Exact determinants of sparse matrices, modulo many primes and then by the Chinese remainder
//! theorem. Hadamard's bound says how many primes are enough.
//!
//! The elimination is frontal (Irons). Columns are eliminated from left to right, and a row is
//! unmodified until its first column is reached. Such a row is still sparse, so it is the preferred
//! pivot. Other rows that start in that column join the dense front, which supplies the other
//! pivots. On a board the front is one line of w squares, so a sparse pivot costs O(w), where a
//! banded elimination costs O(w²).

use num_bigint::{BigInt, BigUint};

use crate::field::{PRIME_BITS, PrimeField, generate_fields};

/// The step costs of the fixed overhead per row or column, and of one inversion.
const OVERHEAD_STEPS: u64 = 12;
const INVERSION_STEPS: u64 = 600;
/// The steps for finding one prime.
const PRIME_SEARCH_STEPS: u64 = 6000;
const POLL_INTERVAL: usize = 256;

#[derive(Clone, Copy, Debug)]
struct MatrixEntry {
    row: u32,
    column: u32,
    exponent: u32,
    is_negative: bool,
}

/// A square matrix whose entries are 0 or signed powers of two.
///
/// ```
/// use toughnut_modular::Matrix;
///
/// // The rows are (1, 8) and (−2, 1).
/// let entries = [(0, 0, false, 0), (0, 1, false, 3), (1, 0, true, 1), (1, 1, false, 0)];
/// assert_eq!(Matrix::new(2, entries).determinant(|| false), Some(17.into()));
/// ```
#[derive(Clone, Debug)]
pub struct Matrix {
    size: usize,
    /// The nonzero rows, sorted by first column. Each row's entries are sorted by column.
    rows: Vec<Vec<MatrixEntry>>,
}

impl Matrix {
    /// Each entry is `(row, column, is_negative, exponent)`. Elimination is fastest when the
    /// columns of each row are close together.
    ///
    /// # Panics
    /// If an entry lies outside the matrix, or two have the same position.
    pub fn new(size: usize, entries: impl IntoIterator<Item = (u32, u32, bool, u32)>) -> Self {
        let mut rows = vec![Vec::<MatrixEntry>::new(); size];
        for (row, column, is_negative, exponent) in entries {
            let entries = &mut rows[row as usize];
            let index = entries.partition_point(|entry| entry.column < column);
            let is_free = entries.get(index).is_none_or(|next| next.column > column);
            assert!((column as usize) < size && is_free, "({row}, {column})");
            let entry = MatrixEntry {
                row,
                column,
                exponent,
                is_negative,
            };
            entries.insert(index, entry);
        }
        rows.retain(|entries| !entries.is_empty());
        rows.sort_by_key(|entries| entries[0].column);
        Self { size, rows }
    }

    /// Estimates the machine word operations for the determinant. The front has the same dimensions
    /// for every prime, so this needs no modular arithmetic.
    pub fn estimate_steps(&self) -> u64 {
        let max_exponent = self.max_exponent();
        let entry_steps = if max_exponent == 0 { 1 } else { 2 };
        let mut is_active = vec![false; self.size];
        let (mut row_count, mut column_count) = (0_u64, 0);
        let mut steps = PRIME_SEARCH_STEPS + 4 * max_exponent as u64;
        for (column, new_rows) in self.group_rows_by_column().enumerate() {
            for entry in new_rows.iter().flatten() {
                column_count += u64::from(!std::mem::replace(
                    &mut is_active[entry.column as usize],
                    true,
                ));
                steps += OVERHEAD_STEPS + row_count * entry_steps / 2;
            }
            let Some(remaining_rows) = (row_count + new_rows.len() as u64).checked_sub(1) else {
                break;
            };
            steps = steps.saturating_add(match new_rows.len() as u64 {
                0 => INVERSION_STEPS + column_count * (OVERHEAD_STEPS + 2 * row_count),
                count => (count - 1) * 2 * column_count,
            });
            (row_count, column_count) =
                (remaining_rows, column_count - u64::from(is_active[column]));
        }
        let prime_count = self.count_primes() as u64;
        prime_count.saturating_mul(steps.saturating_add(4 * prime_count))
    }

    /// Computes the determinant. Polls `should_stop`, and returns `None` once it is true.
    pub fn determinant(&self, should_stop: impl Fn() -> bool) -> Option<BigInt> {
        let mut residues = Vec::new();
        for field in generate_fields().take(self.count_primes()) {
            residues.push((field, self.compute_modulo(field, &should_stop)?));
        }
        if residues.iter().all(|&(_, residue)| residue == 0) {
            return Some(BigInt::ZERO);
        }
        // Garner's algorithm: `value` is correct modulo `modulus`, the product of the primes so
        // far.
        let (mut value, mut modulus) = (BigUint::ZERO, BigUint::from(1_u8));
        for (field, residue) in residues {
            if should_stop() {
                return None;
            }
            let reduce_integer =
                |number: &BigUint| field.to_residue(number.iter_u64_digits().rev());
            let difference = field.subtract(residue, reduce_integer(&value));
            let multiple = field.multiply(difference, field.invert(reduce_integer(&modulus)));
            value += &modulus * field.to_integer(multiple);
            modulus *= field.prime;
        }
        Some(match &value * 2_u8 > modulus {
            true => -BigInt::from(modulus - value),
            false => value.into(),
        })
    }

    /// The number of primes for the Chinese remainder theorem. Their product must exceed twice
    /// Hadamard's bound, the product of the row norms; one more bit covers rounding.
    fn count_primes(&self) -> usize {
        let compute_log_norm = |entries: &Vec<MatrixEntry>| {
            let exponents = entries.iter().map(|entry| f64::from(entry.exponent));
            let max_exponent = exponents.clone().fold(0.0, f64::max);
            let squares = exponents.map(|exponent| (2.0 * (exponent - max_exponent)).exp2());
            max_exponent + squares.sum::<f64>().log2() / 2.0
        };
        let bits = self.rows.iter().map(compute_log_norm).sum::<f64>() + 2.0;
        (bits / f64::from(PRIME_BITS)).ceil() as usize
    }

    fn max_exponent(&self) -> usize {
        let exponents = self.rows.iter().flatten().map(|entry| entry.exponent);
        exponents.max().unwrap_or(0) as usize
    }

    /// Yields, for each column, the rows whose first nonzero entry is in that column.
    fn group_rows_by_column(&self) -> impl Iterator<Item = &[Vec<MatrixEntry>]> {
        let mut remaining_rows = &self.rows[..];
        (0..self.size as u32).map(move |column| {
            let count = remaining_rows
                .iter()
                .take_while(|row| row[0].column == column);
            let new_rows;
            (new_rows, remaining_rows) = remaining_rows.split_at(count.count());
            new_rows
        })
    }

    fn compute_modulo(&self, field: PrimeField, should_stop: &impl Fn() -> bool) -> Option<u64> {
        let mut front = FrontalMatrix::new(field, self.size, self.max_exponent());
        let (mut product, mut pivot_rows) = (field.one, Vec::with_capacity(self.size));
        for (column, new_rows) in self.group_rows_by_column().enumerate() {
            if column % POLL_INTERVAL == 0 && should_stop() {
                return None;
            }
            let pivot = match new_rows {
                [] => front.clear_by_dense_row(column),
                [sparse_row, other_rows @ ..] => {
                    other_rows.iter().for_each(|row| front.add_row(row));
                    Some(front.clear_by_sparse_row(sparse_row))
                }
            };
            let Some((row, value)) = pivot else {
                return Some(0);
            };
            pivot_rows.push(row);
            product = field.multiply(product, value);
        }
        // Sorting the pivot rows by swaps gives the sign of their permutation.
        for index in 0..self.size {
            while pivot_rows[index] as usize != index {
                let target_index = pivot_rows[index] as usize;
                pivot_rows.swap(index, target_index);
                product = field.negate(product);
            }
        }
        Some(product)
    }
}

/// The frontal matrix: the rows that elimination has reached and not yet used as pivots, stored by
/// columns.
struct FrontalMatrix {
    field: PrimeField,
    /// 2^e for each e in `-max_exponent..=max_exponent`.
    powers: Vec<u64>,
    rows: Vec<u32>,
    /// A value for each of the `rows`, or `None` for a column that is eliminated or not yet active.
    columns: Vec<Option<Vec<u64>>>,
    /// The active columns. Eliminated ones are removed lazily, in the next traversal.
    active_columns: Vec<usize>,
    /// The allocations of eliminated columns, for reuse.
    free_buffers: Vec<Vec<u64>>,
}

impl FrontalMatrix {
    fn new(field: PrimeField, size: usize, max_exponent: usize) -> Self {
        let mut powers = vec![field.one; 2 * max_exponent + 1];
        for step in 0..max_exponent {
            let (low, high) = (max_exponent - step, max_exponent + step);
            powers[low - 1] = field.halve(powers[low]);
            powers[high + 1] = field.add(powers[high], powers[high]);
        }
        Self {
            field,
            powers,
            rows: Vec::new(),
            columns: vec![None; size],
            active_columns: Vec::new(),
            free_buffers: Vec::new(),
        }
    }

    /// Returns `entry / divisor`, where `None` is 1.
    #[inline]
    fn divide_entry(&self, entry: MatrixEntry, divisor: Option<MatrixEntry>) -> u64 {
        let (exponent, is_negative) = divisor.map_or((0, false), |d| (d.exponent, d.is_negative));
        let power =
            self.powers[self.powers.len() / 2 + entry.exponent as usize - exponent as usize];
        match entry.is_negative == is_negative {
            true => power,
            false => self.field.negate(power),
        }
    }

    #[inline]
    fn activate_column(&mut self, column: u32) -> &mut [u64] {
        self.columns[column as usize].get_or_insert_with(|| {
            self.active_columns.push(column as usize);
            let mut values = self.free_buffers.pop().unwrap_or_default();
            values.clear();
            values.resize(self.rows.len(), 0);
            values
        })
    }

    fn for_each_column(&mut self, mut visit: impl FnMut(&mut Vec<u64>)) {
        self.active_columns
            .retain(|&column| self.columns[column].as_mut().map(&mut visit).is_some());
    }

    fn add_row(&mut self, entries: &[MatrixEntry]) {
        let index = self.rows.len();
        self.rows.push(entries[0].row);
        self.for_each_column(|values| values.push(0));
        for &entry in entries {
            let value = self.divide_entry(entry, None);
            self.activate_column(entry.column)[index] = value;
        }
    }

    /// Clears the row's first column from the front. Returns the row and its pivot.
    fn clear_by_sparse_row(&mut self, entries: &[MatrixEntry]) -> (u32, u64) {
        let (field, pivot) = (self.field, entries[0]);
        if let Some(pivot_column) = self.columns[pivot.column as usize].take() {
            for &entry in &entries[1..] {
                let factor = self.divide_entry(entry, Some(pivot));
                field.subtract_multiple(self.activate_column(entry.column), factor, &pivot_column);
            }
            self.free_buffers.push(pivot_column);
        }
        (pivot.row, self.divide_entry(pivot, None))
    }

    /// Returns the row that leaves the front and its pivot, or `None` if the column is all zero.
    fn clear_by_dense_row(&mut self, column: usize) -> Option<(u32, u64)> {
        let (field, mut pivot_column) = (self.field, self.columns[column].take()?);
        let index = pivot_column.iter().position(|&value| value != 0)?;
        let pivot = pivot_column.swap_remove(index);
        let inverse = field.invert(pivot);
        self.for_each_column(|values| {
            let factor = field.multiply(values.swap_remove(index), inverse);
            field.subtract_multiple(values, factor, &pivot_column);
        });
        self.free_buffers.push(pivot_column);
        Some((self.rows.swap_remove(index), pivot))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Laplace's expansion along the first row.
    fn expand_laplace(rows: &[Vec<BigInt>], columns: &[usize]) -> BigInt {
        let Some((first, rest)) = rows.split_first() else {
            return 1.into();
        };
        let compute_term = |index: usize| {
            let other_columns = [&columns[..index], &columns[index + 1..]].concat();
            &first[columns[index]] * expand_laplace(rest, &other_columns) * [1, -1][index % 2]
        };
        (0..columns.len()).map(compute_term).sum()
    }

    proptest! {
        #[test]
        fn determinant_matches_laplace_expansion(
            size in 0..7_usize,
            exponents in prop::sample::select(vec![1, 3, 200_u32]),
            cells in prop::collection::vec(prop::option::of((any::<bool>(), 0..200_u32)), 36),
        ) {
            let mut dense = vec![vec![BigInt::ZERO; size]; size];
            let mut entries = Vec::new();
            for (index, cell) in cells.into_iter().take(size * size).enumerate() {
                if let Some((is_negative, exponent)) = cell {
                    let (row, column, exponent) = (index / size, index % size, exponent % exponents);
                    dense[row][column] = BigInt::from(if is_negative { -1 } else { 1 }) << exponent;
                    entries.push((row as u32, column as u32, is_negative, exponent));
                }
            }
            let expected = expand_laplace(&dense, &Vec::from_iter(0..size));
            prop_assert_eq!(Matrix::new(size, entries).determinant(|| false), Some(expected));
        }
    }
}
