//! The modulo totalizer (Ogawa, Liu, Hasegawa, Koshimura and Fujita), truncated at the bound
//! (Morgado, Ignatiev and Marques-Silva).
//!
//! Each node counts in two unary digits, a quotient and a remainder modulo about √k. A digit's
//! value is the length of its run of true literals from the start. The clauses make a node's value
//! at least the sum of its children's, and forbid a quotient that would exceed the bound.
//!
//! In the derivation a node's digits are the quotient and the remainder of its count. Its carry is
//! true if its quotient exceeds the sum of its children's.

use toughnut_cnf::Lit;
use toughnut_constraints::{BoundId, NEGATED_GOAL, SumId, Weight};

use crate::builder::{Constraints, get_at_least};
use crate::derivation::Derivation;
use crate::sum_types::{PartialSum, Threshold};

#[derive(Default)]
struct ModuloCount {
    remainder: Vec<Threshold>,
    quotient: Vec<Threshold>,
    input_count: usize,
    division: Division,
}

/// A count divided by the modulus, in the proof. Bound id 0 marks a trivially true bound.
#[derive(Clone, Copy, Default)]
struct Division {
    total: PartialSum,
    quotient: SumId,
    remainder: SumId,
    /// The bounds `remainder ≥ 0` and `remainder < modulus`.
    remainder_bounds: [BoundId; 2],
    /// The node's quotient minus the sum of its children's quotients.
    carry: SumId,
    /// The bounds `carry ≥ 0` and `carry ≤ 1`.
    carry_bounds: [BoundId; 2],
    /// The bound `quotient ≤ limit / modulus`.
    quotient_bound: BoundId,
}

impl Division {
    /// Creates the trivial division of a `total` that is below the modulus.
    fn from_total(total: PartialSum) -> Self {
        Self {
            total,
            remainder: total.sum,
            ..Self::default()
        }
    }

    fn derive(
        proof: &mut Derivation,
        total: PartialSum,
        [left, right]: [&Self; 2],
        modulus: Weight,
        limit: Weight,
    ) -> Self {
        let ([quotient, remainder], remainder_bounds) = proof.divide_sum(total.sum, 0, modulus);
        let operands = [(1, quotient), (-1, left.quotient), (-1, right.quotient)];
        let carry = proof.add_linear_sum(&operands);
        let carry_bounds = [(0, (carry, 0)), (1, (-carry, -1))].map(|(side, bound)| {
            let hints = [
                (NEGATED_GOAL, modulus),
                (remainder_bounds[1 - side], 1),
                (left.remainder_bounds[side], 1),
                (right.remainder_bounds[side], 1),
            ];
            proof.derive_bound(0, bound, &hints)
        });
        let hints = [
            (NEGATED_GOAL, modulus),
            (remainder_bounds[0], 1),
            (total.limit_bound, 1),
        ];
        let bound = (-quotient, -(limit / modulus));
        Self {
            total,
            quotient,
            remainder,
            remainder_bounds,
            carry,
            carry_bounds,
            quotient_bound: proof.derive_bound(proof.premise_condition, bound, &hints),
        }
    }
}

impl Constraints<'_> {
    /// Encodes a modulo totalizer. Requires 1 ≤ `limit` < the number of literals.
    pub(crate) fn encode_modulo(&mut self, groups: &[&[Lit]], limit: usize) {
        let modulus = limit.isqrt() + 1;
        self.build_sum_tree(groups, |literal| (1, literal), limit as Weight);
        let add_leaf = |out: &mut Self, literal| ModuloCount {
            remainder: Vec::from_iter(Threshold::from_input(literal)),
            quotient: Vec::new(),
            input_count: 1,
            division: Division::from_total(out.next_partial_sum()),
        };
        let merge_nodes =
            |out: &mut Self, left, right| out.add_digits(&left, &right, modulus, limit);
        if let Some(total) = self.fold_tree(groups, &add_leaf, &merge_nodes)
            && let Some(&excess_digit) = total.remainder.get(limit % modulus)
        {
            let quotient = get_at_least(&total.quotient, limit / modulus);
            self.use_bounds([
                (
                    quotient.map_or(0, |digit| digit.bounds[0]),
                    modulus as Weight,
                ),
                (excess_digit.bounds[0], 1),
                (total.division.total.limit_bound, 1),
            ]);
            self.add_threshold_clause([quotient, Some(excess_digit)], []);
        }
    }

    fn add_digits(
        &mut self,
        left: &ModuloCount,
        right: &ModuloCount,
        modulus: usize,
        limit: usize,
    ) -> ModuloCount {
        let (input_count, factor) = (left.input_count + right.input_count, modulus as Weight);
        let (total, has_carry) = (self.next_partial_sum(), input_count >= modulus);
        let children = [&left.division, &right.division];
        let division = self.prove(|proof| match has_carry {
            true => Division::derive(proof, total, children, factor, limit as Weight),
            false => Division::from_total(total),
        });
        let division = division.unwrap_or_default();
        let mut new_digit = |sum, length: usize| {
            Vec::from_iter((1..=length).map(|value| self.new_threshold((sum, value as Weight))))
        };
        let remainder = new_digit(division.remainder, input_count.min(modulus - 1));
        let quotient = new_digit(division.quotient, input_count.min(limit) / modulus);
        let carry = has_carry.then(|| self.new_threshold((division.carry, 1)));
        for (total, [a, b]) in iter_digit_pairs(&left.remainder, &right.remainder).skip(1) {
            let digit = get_at_least(&remainder, total % modulus);
            let carry = carry.filter(|_| total <= modulus);
            self.use_bounds([
                (
                    a.map_or(children[0].remainder_bounds[0], |a| a.bounds[0]),
                    1,
                ),
                (
                    b.map_or(children[1].remainder_bounds[0], |b| b.bounds[0]),
                    1,
                ),
                (
                    digit.map_or(division.remainder_bounds[1], |digit| digit.bounds[1]),
                    1,
                ),
                (
                    carry.map_or(division.carry_bounds[1], |carry| carry.bounds[1]),
                    factor,
                ),
            ]);
            self.add_threshold_clause([a, b], [digit, carry]);
        }
        for (total, [a, b]) in iter_digit_pairs(&left.quotient, &right.quotient) {
            // A quotient above the last digit needs more true inputs than `input_count` or `limit`.
            let mut add_clause = |carry: Option<Threshold>, value| {
                let digit = get_at_least(&quotient, value);
                self.use_bounds([
                    (a.map_or(0, |a| a.bounds[0]), 1),
                    (b.map_or(0, |b| b.bounds[0]), 1),
                    (
                        carry.map_or(division.carry_bounds[0], |carry| carry.bounds[0]),
                        1,
                    ),
                    match digit {
                        Some(digit) => (digit.bounds[1], 1),
                        None => (division.quotient_bound, (input_count > limit).into()),
                    },
                ]);
                self.add_threshold_clause([carry, a, b], [digit]);
            };
            if (1..=quotient.len() + 1).contains(&total) {
                add_clause(None, total);
            }
            if has_carry && total <= quotient.len() {
                add_clause(carry, total + 1);
            }
        }
        ModuloCount {
            remainder,
            quotient,
            input_count,
            division,
        }
    }
}

/// For each pair of digit values (i, j), yields i + j and the literals for "≥ i" and "≥ j".
fn iter_digit_pairs(
    left: &[Threshold],
    right: &[Threshold],
) -> impl Iterator<Item = (usize, [Option<Threshold>; 2])> {
    let iter_pairs_with = move |i| {
        (0..=right.len()).map(move |j| (i + j, [get_at_least(left, i), get_at_least(right, j)]))
    };
    (0..=left.len()).flat_map(iter_pairs_with)
}
