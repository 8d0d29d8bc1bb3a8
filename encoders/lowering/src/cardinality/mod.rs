//! At-most-k and at-least-k constraints, in the builder's cardinality encoding.

mod adder;
mod batcher;
mod modulo;
mod sequential;
mod unary;

use toughnut_cnf::Lit;
use toughnut_common::choices::Cardinality;

use crate::builder::Constraints;
pub(crate) use unary::{Implication, MergeMethod, UnaryCount, plan_merge};

impl Constraints<'_> {
    /// Requires that at most `limit` of the literals are true.
    ///
    /// Each group is counted separately first, so a solver can learn a bound for each. The
    /// sequential counter takes the groups one after another.
    pub fn at_most(&mut self, groups: &[&[Lit]], limit: usize) {
        let input_count = groups.iter().map(|group| group.len()).sum::<usize>();
        match self.cardinality {
            _ if limit >= input_count => {}
            Cardinality::Sequential | Cardinality::Modulo | Cardinality::Adder if limit == 0 => {
                groups
                    .concat()
                    .iter()
                    .for_each(|&literal| self.add_consequence(&[-literal]));
            }
            Cardinality::Sequential => self.encode_counter(&groups.concat(), limit),
            Cardinality::Sorter => {
                self.encode_unary(groups, input_count, limit, MergeMethod::OddEven)
            }
            Cardinality::Modulo => self.encode_modulo(groups, limit),
            Cardinality::Adder => self.encode_adders(groups, limit),
            _ => self.encode_unary(groups, input_count, limit, MergeMethod::Direct),
        }
    }

    /// Requires that at least `limit` of the literals are true. See [`at_most`](Self::at_most).
    pub fn at_least(&mut self, groups: &[&[Lit]], limit: usize) {
        let negate_group = |group: &&[Lit]| group.iter().map(|&literal| -literal).collect();
        let negated_groups: Vec<Vec<Lit>> = groups.iter().map(negate_group).collect();
        let negated_groups: Vec<_> = negated_groups.iter().map(Vec::as_slice).collect();
        let input_count = groups.iter().map(|group| group.len()).sum::<usize>();
        match input_count.checked_sub(limit) {
            Some(max_false) => self.at_most(&negated_groups, max_false),
            None => self.add_consequence(&[]),
        }
    }
}

/// Estimates the clause count of a cardinality constraint on `count` literals with bound `limit`.
pub fn estimate_cardinality(count: usize, limit: usize, encoding: Cardinality) -> f64 {
    let (n, k) = (
        count as f64,
        (limit.min(count.saturating_sub(limit)) + 2) as f64,
    );
    match encoding {
        Cardinality::Sequential => 2.0 * (n - k).max(1.0) * k,
        Cardinality::Sorter => n * (k.log2() + 1.0).powi(2),
        Cardinality::Modulo => 4.0 * n * (n.sqrt() + 1.0),
        Cardinality::Adder => 14.0 * n,
        _ => 1.5 * n * k,
    }
}
