//! `shuffle=`: a seeded permutation of variables, signs, clauses and the literals in each.

use toughnut_cnf::{ClauseSink, CountingLine, Formula, Lit};
use toughnut_common::Random;

/// The formula with its variables, their signs, its clauses and the literals in each permuted, just
/// as `shuffle=` permutes a spec's. Comments are dropped, since they describe the original formula.
/// The lines for model counters are renamed.
///
/// Where most variables are unused, those that occur are permuted among themselves, so that the
/// memory is proportional to the formula's length and not to its largest variable.
pub fn shuffle_formula(formula: &Formula, seed: u64) -> Formula {
    const MAX_UNUSED_VARIABLES: u64 = 1 << 24;
    let mut output = Formula::new();
    output.declare_variables(formula.num_variables());
    if u64::from(formula.num_variables()) <= formula.size().literals + MAX_UNUSED_VARIABLES {
        let shuffle = Shuffle::new(seed, formula.num_variables());
        shuffle.send_formula(formula, &mut output);
        rename_counting_lines(formula, |literal| shuffle.rename(literal), &mut output);
        return output;
    }
    let line_literals = formula.counting_lines().iter().map(CountingLine::literals);
    let literals = formula
        .clauses()
        .chain(formula.xors())
        .chain(line_literals)
        .flatten();
    let literals = literals.filter(|literal| literal.unsigned_abs() <= formula.num_variables());
    let mut used_variables: Vec<_> = literals.map(|literal| literal.abs()).collect();
    used_variables.sort_unstable();
    used_variables.dedup();
    let shuffle = Shuffle::new(seed, used_variables.len() as u32);
    let rename_literal = |literal: Lit| {
        let image =
            shuffle.images[used_variables.partition_point(|&variable| variable < literal.abs())];
        used_variables[image.unsigned_abs() as usize - 1] * image.signum() * literal.signum()
    };
    shuffle.send_renamed(formula, rename_literal, &mut output);
    rename_counting_lines(formula, rename_literal, &mut output);
    output
}

/// Variables above the formula's variable count are not renamed.
fn rename_counting_lines(
    formula: &Formula,
    rename_literal: impl Fn(Lit) -> Lit,
    output: &mut Formula,
) {
    let rename_literal = |literal: Lit| match literal.unsigned_abs() <= formula.num_variables() {
        true => rename_literal(literal),
        false => literal,
    };
    for line in formula.counting_lines() {
        output.add_counting_line(line.map_literals(rename_literal));
    }
}

/// The permutation of one seed.
#[derive(Debug)]
pub struct Shuffle {
    seed: u64,
    /// The image of each variable, from 1.
    images: Vec<Lit>,
}

impl Shuffle {
    /// Creates the permutation for a formula with `variable_count` variables.
    pub fn new(seed: u64, variable_count: u32) -> Self {
        let mut random = Random::new(seed, "variables");
        let mut images: Vec<_> = (1..=variable_count as Lit).collect();
        random.shuffle(&mut images);
        images
            .iter_mut()
            .for_each(|image| *image *= [1, -1][random.next_below(2)]);
        Self { seed, images }
    }

    /// Returns the image of `literal`.
    #[inline]
    pub fn rename(&self, literal: Lit) -> Lit {
        self.images[literal.unsigned_abs() as usize - 1] * literal.signum()
    }

    /// Returns the original index of each shuffled clause, and of each shuffled XOR row.
    pub fn compute_orders(&self, counts: [usize; 2]) -> [Vec<u32>; 2] {
        let mut random = Random::new(self.seed, "clauses");
        counts.map(|count| {
            let mut order: Vec<_> = (0..count as u32).collect();
            random.shuffle(&mut order);
            order
        })
    }

    /// Streams the permuted formula.
    pub fn send_formula(&self, formula: &Formula, sink: &mut dyn ClauseSink) {
        self.send_renamed(formula, |literal| self.rename(literal), sink);
    }

    fn send_renamed(
        &self,
        formula: &Formula,
        rename_literal: impl Fn(Lit) -> Lit,
        sink: &mut dyn ClauseSink,
    ) {
        let rows: Vec<_> = formula.xors().collect();
        let [clause_order, row_order] = self.compute_orders([formula.num_clauses(), rows.len()]);
        let mut random = Random::new(self.seed, "literals");
        let mut output = Vec::new();
        let mut send_literals = |literals: &[Lit], is_row: bool| {
            output.clear();
            output.extend(literals.iter().map(|&literal| rename_literal(literal)));
            random.shuffle(&mut output);
            if is_row {
                sink.add_xor(&output)
            } else {
                sink.add_clause(&output)
            }
        };
        clause_order
            .into_iter()
            .for_each(|index| send_literals(formula.clause(index as usize), false));
        row_order
            .into_iter()
            .for_each(|index| send_literals(rows[index as usize], true));
    }
}
