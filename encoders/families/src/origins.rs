//! Maps clauses to the squares whose constraints they encode.

use toughnut_cnf::{ClauseSink, Formula, FormulaSize, Lit};
use toughnut_puzzles::Square;

use crate::Encoding;

impl Encoding {
    /// The squares, in reading order, whose constraints produce `clauses`, such as those of a core.
    ///
    /// Clauses count from 0 in [`Formula::expanded`]. Those about the whole board, such as a bound
    /// on the coins, belong to no square.
    pub fn find_squares(&self, clauses: impl IntoIterator<Item = usize>) -> Vec<Square> {
        let Some(constraints) = self.puzzle_constraints() else {
            return Vec::new();
        };
        let (mut row_lengths, mut square_ends) = (RowLengths::default(), Vec::new());
        let mut lowering = self.create_lowering(&mut row_lengths);
        constraints.for_each_square(|square| {
            constraints.emit_square(square, &mut lowering);
            square_ends.push(lowering.out.output_counts());
        });
        constraints.emit_global(&mut lowering);
        self.user_clauses.send_to(&mut lowering);
        drop(lowering);
        let counts = [row_lengths.size.clauses as usize, row_lengths.lengths.len()];
        let orders = self.shuffle().map(|shuffle| shuffle.compute_orders(counts));
        let to_unshuffled = |list_index: usize, position: usize| {
            orders
                .as_ref()
                .map_or(position, |orders| orders[list_index][position] as usize)
        };

        let clauses_by_length: Vec<_> =
            (0..=row_lengths.lengths.iter().copied().max().unwrap_or(0))
                .map(count_expanded_clauses)
                .collect();
        let row_ends = (0..counts[1]).scan(counts[0], |end, position| {
            *end += clauses_by_length[row_lengths.lengths[to_unshuffled(1, position)]];
            Some(*end)
        });
        let row_ends: Vec<_> = row_ends.collect();

        let mut is_used = vec![false; square_ends.len() + 1];
        for clause in clauses {
            let (list_index, position) = match clause < counts[0] {
                true => (0, clause),
                false => (1, row_ends.partition_point(|&end| end <= clause)),
            };
            if position < counts[list_index] {
                let index = to_unshuffled(list_index, position);
                is_used[square_ends.partition_point(|end| end[list_index] <= index)] = true;
            }
        }
        let (mut used_squares, mut is_used) = (Vec::new(), is_used.into_iter());
        constraints.for_each_square(|square| {
            used_squares.extend((is_used.next() == Some(true)).then_some(square))
        });
        used_squares.sort_unstable();
        used_squares
    }
}

#[derive(Default)]
struct RowLengths {
    size: FormulaSize,
    lengths: Vec<usize>,
}

impl ClauseSink for RowLengths {
    fn add_clause(&mut self, literals: &[Lit]) {
        self.size.add_clause(literals);
    }

    fn add_xor(&mut self, literals: &[Lit]) {
        self.lengths.push(literals.len());
    }
}

/// Returns the clause count of an expanded XOR row of `length` literals.
fn count_expanded_clauses(length: usize) -> usize {
    let mut formula = Formula::new();
    formula.add_xor(&(1..=length as Lit).collect::<Vec<_>>());
    formula
        .expanded()
        .map_or(0, |expanded| expanded.num_clauses())
}
