//! Helpers with which the encodings derive clauses from bounds on sums.
//!
//! An encoding names the sums of its tree, and defines each new variable as a threshold on one. A
//! clause follows from the bounds that its negated literals imply, and perhaps one from the premise.

use std::ops::Neg;

use toughnut_cnf::{ClauseSink, Lit};
use toughnut_constraints::{Bound, BoundHint, BoundId, NEGATED_GOAL, SumId, Term, Weight};

use crate::builder::Constraints;
use crate::derivation::{ClauseReason, Derivation};
use crate::sum_types::{PartialSum, Threshold};

/// The prefix sums of a constraint's literals. Empty if no proof is being derived.
pub(crate) struct PrefixSums(Vec<PartialSum>);

impl PrefixSums {
    /// The sum of the literals up to and including `index`.
    pub fn get(&self, index: usize) -> PartialSum {
        self.0.get(index).copied().unwrap_or_default()
    }
}

impl Derivation<'_> {
    /// Derives `sum ≤ limit` from `total_bound`, which bounds an enclosing sum, or else from the
    /// premise.
    fn bound_partial_sum(
        &mut self,
        sum: SumId,
        limit: Weight,
        total_bound: Option<BoundId>,
    ) -> BoundId {
        let Some(total_bound) = total_bound else {
            return self.import_premise((-sum, -limit));
        };
        let hints = [(total_bound, 1), (NEGATED_GOAL, 1)];
        self.derive_bound(self.premise_condition, (-sum, -limit), &hints)
    }
}

impl Constraints<'_> {
    /// A new variable that is true exactly where `bound` holds.
    #[inline]
    pub(crate) fn new_threshold(&mut self, bound: Bound) -> Threshold {
        let literal = self.new_variable();
        let bounds = self.prove(|proof| proof.define_threshold(literal, bound));
        Threshold {
            literal,
            bounds: bounds.unwrap_or_default(),
        }
    }

    /// Deletes the definitions of `thresholds`, which must occur in no later clause.
    pub(crate) fn delete_thresholds(&mut self, thresholds: &[Threshold]) {
        self.prove(|proof| {
            proof.delete_definitions(thresholds.iter().map(|threshold| threshold.literal))
        });
    }

    #[inline]
    pub(crate) fn use_bounds(&mut self, hints: impl IntoIterator<Item = BoundHint>) {
        self.prove(|proof| {
            proof.reason = ClauseReason::Bounds;
            proof.bound_hints.clear();
            let hints = hints.into_iter().filter(|hint| hint.0 != 0);
            hints.for_each(|hint| proof.bound_hints.push(hint));
        });
    }

    /// Adds the clause "all premises imply some conclusion". `None` is a true premise, or a false
    /// conclusion.
    #[inline]
    pub(crate) fn add_threshold_clause<const P: usize, const C: usize>(
        &mut self,
        premises: [Option<Threshold>; P],
        conclusions: [Option<Threshold>; C],
    ) {
        const { assert!(P + C <= 4) };
        let (mut clause, mut length) = ([0; 4], 0);
        let negated_premises = premises.into_iter().flatten().map(Neg::neg);
        for threshold in negated_premises.chain(conclusions.into_iter().flatten()) {
            clause[length] = threshold.literal;
            length += 1;
        }
        self.add_clause(&clause[..length]);
    }

    /// Like [`add_threshold_clause`](Self::add_threshold_clause), for a clause that follows from the sum of its literals'
    /// bounds and `extra_bound`, which may be 0.
    #[inline]
    pub(crate) fn add_implication<const P: usize, const C: usize>(
        &mut self,
        premises: [Option<Threshold>; P],
        conclusions: [Option<Threshold>; C],
        extra_bound: BoundId,
    ) {
        let premise_bounds = premises
            .iter()
            .flatten()
            .map(|threshold| threshold.bounds[0]);
        let conclusion_bounds = conclusions
            .iter()
            .flatten()
            .map(|threshold| threshold.bounds[1]);
        let ids = premise_bounds.chain(conclusion_bounds).chain([extra_bound]);
        self.use_bounds(ids.map(|id| (id, 1)));
        self.add_threshold_clause(premises, conclusions);
    }

    /// Builds the prefix sums of `literals`, and bounds each by `limit` using the premise.
    pub(crate) fn build_prefix_sums(&mut self, literals: &[Lit], limit: usize) -> PrefixSums {
        let prefixes = self.prove(|proof| {
            let (mut sum, mut total_bound) = (0, None);
            let mut prefixes = Vec::from_iter(literals.iter().map(|&literal| {
                let input = proof.add_literal_sum(literal);
                sum = proof.add_linear_sum(&[(1, sum), (1, input)]);
                PartialSum {
                    sum,
                    limit_bound: 0,
                }
            }));
            for prefix in prefixes.iter_mut().rev() {
                prefix.limit_bound =
                    proof.bound_partial_sum(prefix.sum, limit as Weight, total_bound);
                total_bound = Some(prefix.limit_bound);
            }
            prefixes
        });
        PrefixSums(prefixes.unwrap_or_default())
    }

    /// Prepares the sum of each leaf and each inner node of [`fold_tree`](Self::fold_tree), for
    /// [`next_partial_sum`](Self::next_partial_sum). The premise is that the terms add up to at most
    /// `limit`. A leaf gets no bound.
    pub(crate) fn build_sum_tree<I: Copy>(
        &mut self,
        groups: &[&[I]],
        to_term: impl Fn(I) -> Term,
        limit: Weight,
    ) {
        let Some(mut proof) = self.derivation.take() else {
            return;
        };
        // The nodes in post-order, each with whether it has children.
        let state = std::cell::RefCell::new((&mut proof, Vec::new()));
        let add_leaf = |_: &mut Self, input| {
            let ((proof, nodes), (weight, literal)) = (&mut *state.borrow_mut(), to_term(input));
            let mut sum = proof.add_literal_sum(literal);
            if weight != 1 {
                sum = proof.add_linear_sum(&[(weight, sum)]);
            }
            nodes.push((sum, false));
            sum
        };
        let add_node = |_: &mut Self, left, right| {
            let (proof, nodes) = &mut *state.borrow_mut();
            let sum = proof.add_linear_sum(&[(1, left), (1, right)]);
            nodes.push((sum, true));
            sum
        };
        self.fold_tree(groups, &add_leaf, &add_node);
        let (nodes, mut parent_bounds) = (state.into_inner().1, Vec::new());
        for (sum, has_children) in nodes.into_iter().rev() {
            let (total_bound, mut limit_bound) = (parent_bounds.pop(), 0);
            if has_children {
                limit_bound = proof.bound_partial_sum(sum, limit, total_bound);
                parent_bounds.extend([limit_bound; 2]);
            }
            proof.partial_sums.push(PartialSum { sum, limit_bound });
        }
        self.derivation = Some(proof);
    }

    /// The next node of the sum tree, in post-order.
    pub(crate) fn next_partial_sum(&mut self) -> PartialSum {
        let next = self.prove(|proof| proof.partial_sums.pop());
        next.flatten().unwrap_or_default()
    }
}
