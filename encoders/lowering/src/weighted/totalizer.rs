//! The generalised totalizer (Joshi, Martins and Manquinho): a tree in which each node has a variable
//! for each sum of a subset of the terms in its subtree. The variable means "at least this sum".

use toughnut_constraints::{Term, Weight};

use crate::builder::Constraints;
use crate::sum_types::Threshold;

/// Returns the nonzero sums up to `limit` that `left` and `right` can form, in ascending order.
fn merge_sums(left: &[Weight], right: &[Weight], limit: Weight) -> Vec<Weight> {
    let pairs = left.iter().flat_map(|a| {
        right
            .iter()
            .map(move |b| a + b)
            .take_while(|&sum| sum <= limit)
    });
    let distinct_sums: rustc_hash::FxHashSet<_> =
        pairs.chain(left.iter().chain(right).copied()).collect();
    let mut sums = Vec::from_iter(distinct_sums);
    sums.sort_unstable();
    sums
}

/// Returns the clause count. Counting stops above `max_clauses`.
pub(super) fn count_clauses(terms: &[Term], limit: Weight, max_clauses: usize) -> usize {
    fn count_subtree(
        terms: &[Term],
        limit: Weight,
        is_root: bool,
        count: &mut usize,
        max_clauses: usize,
    ) -> Vec<Weight> {
        if let [(weight, _)] = terms {
            return vec![*weight];
        }
        let (left, right) = terms.split_at(terms.len() / 2);
        let [left, right] =
            [left, right].map(|half| count_subtree(half, limit, false, count, max_clauses));
        *count += (left.len() + 1) * (right.len() + 1) - 1;
        if is_root || *count > max_clauses {
            Vec::new()
        } else {
            merge_sums(&left, &right, limit)
        }
    }
    let mut count = 0;
    count_subtree(terms, limit, true, &mut count, max_clauses);
    count
}

impl Constraints<'_> {
    pub(super) fn encode_gte(&mut self, terms: &[Term], limit: Weight) {
        self.build_sum_tree(&[terms], |term| term, limit);
        self.encode_gte_node(terms, limit, true);
    }

    /// Returns the node's sums and their variables. Each pair of sums that exceeds `limit` is
    /// forbidden by a clause at this node, so the root needs no variables.
    fn encode_gte_node(
        &mut self,
        terms: &[Term],
        limit: Weight,
        is_root: bool,
    ) -> (Vec<Weight>, Vec<Threshold>) {
        if let [(weight, literal)] = *terms {
            self.next_partial_sum();
            return (vec![weight], Vec::from_iter(Threshold::from_input(literal)));
        }
        let (left, right) = terms.split_at(terms.len() / 2);
        let [left, right] = [left, right].map(|half| self.encode_gte_node(half, limit, false));
        let sums = if is_root {
            Vec::new()
        } else {
            merge_sums(&left.0, &right.0, limit)
        };
        let total = self.next_partial_sum();
        let variables =
            Vec::from_iter(sums.iter().map(|&sum| self.new_threshold((total.sum, sum))));
        let [lefts, rights] = [&left, &right].map(|(sums, literals)| {
            let outputs = sums.iter().copied().zip(literals.iter().copied().map(Some));
            Vec::from_iter([(0, None)].into_iter().chain(outputs))
        });
        for &(a, first) in &lefts {
            for &(b, second) in &rights {
                if a + b > limit {
                    self.add_implication([first, second], [], total.limit_bound);
                } else if let Ok(index) = sums.binary_search(&(a + b)) {
                    self.add_implication([first, second], [Some(variables[index])], 0);
                }
            }
        }
        self.delete_thresholds(&left.1);
        self.delete_thresholds(&right.1);
        (sums, variables)
    }
}
