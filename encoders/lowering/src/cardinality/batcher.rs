//! Batcher's odd-even merge, for any lengths.
//!
//! The even wires of a sorted sequence count half its count, rounded up, and the odd wires half,
//! rounded down. So the derivation defines each wire of each inner merge as a threshold on a sum.
//! With E and O for the counts of the two inner merges, the total is E + O, and O ≤ E ≤ O + 2.

use toughnut_constraints::{BoundId, NEGATED_GOAL, SumProver, Weight};

use super::unary::{Implication, UnaryCount};
use crate::builder::Constraints;
use crate::derivation::Derivation;
use crate::sum_types::Threshold;

/// For both inputs of a merge, the bounds that relate its count to its even wires, to its odd wires,
/// and to all of them.
struct MergeBounds {
    even: [BoundId; 2],
    odd: [BoundId; 2],
    all_wires: [BoundId; 2],
}

impl Constraints<'_> {
    pub(super) fn merge_odd_even(
        &mut self,
        mut inputs: [UnaryCount; 2],
        cap: usize,
        direction: Implication,
    ) -> UnaryCount {
        let mut result = self.add_counts(&inputs[0], &inputs[1]);
        self.prove(|proof| {
            proof
                .logger
                .prover()
                .as_sum_prover()
                .map(SumProver::save_checkpoint)
        });
        let original_counts = inputs.each_ref().map(|input| input.count);
        // With `Implication::Down`, an inner merge treats a missing wire as false. That holds only
        // for the minimum of the count and the cap.
        let clamps = inputs.each_mut().map(|input| {
            input.wires.truncate(cap);
            let is_truncated = direction == Implication::Down && input.max_count > cap;
            self.prove(|proof| is_truncated.then(|| Clamp::apply_to_count(proof, input)))?
        });
        let mut total = self.add_network(&inputs[0], &inputs[1], cap, direction);
        self.prove(|proof| {
            let mut counts = inputs.each_ref().map(|input| input.count);
            for (side, clamp) in clamps.iter().enumerate() {
                let Some(clamp) = clamp else { continue };
                counts[side] = original_counts[side];
                total.count = proof.add_linear_sum(&counts.map(|count| (1, count)));
                clamp.restore_count(proof, &mut total);
            }
        });
        for wire in total.wires {
            self.push_existing_wire(&mut result, wire, direction, [1, 1], [0, 0]);
        }
        // Only the outputs' bounds are needed from here on.
        self.prove(|proof| {
            let mut bounds = Vec::from_iter(
                result
                    .wires
                    .iter()
                    .map(|wire| wire.bounds[direction as usize]),
            );
            if let Some(prover) = proof.logger.prover().as_sum_prover() {
                prover.restore_checkpoint(&mut bounds);
            }
            for (wire, bound) in result.wires.iter_mut().zip(bounds) {
                wire.bounds[direction as usize] = bound;
            }
        });
        result
    }

    fn add_network(
        &mut self,
        left: &UnaryCount,
        right: &UnaryCount,
        cap: usize,
        direction: Implication,
    ) -> UnaryCount {
        if let (0, _) | (_, 0) | (1, 1) = (left.wires.len(), right.wires.len()) {
            return self.merge_direct(left, right, cap, direction);
        }
        let mut total = self.add_counts(left, right);
        let [(left_halves, left_bounds), (right_halves, right_bounds)] =
            [left, right].map(|input| self.split_wires(input, direction));
        let [even, odd, all_wires] =
            [0, 1, 2].map(|index| [left_bounds[index], right_bounds[index]]);
        let relations = MergeBounds {
            even,
            odd,
            all_wires,
        };
        let evens = self.add_network(&left_halves[0], &right_halves[0], cap / 2 + 1, direction);
        let odds = self.add_network(&left_halves[1], &right_halves[1], cap / 2, direction);
        let (evens, odds) = (evens.wires, odds.wires);
        match direction {
            Implication::Up => {
                self.push_existing_wire(&mut total, evens[0], direction, [1, 1], all_wires)
            }
            Implication::Down => {
                self.push_existing_wire(&mut total, evens[0], direction, [2, 1], even)
            }
        }
        // With large weights, `cap` may far exceed the number of wires.
        for i in 0..(cap / 2).min(evens.len().max(odds.len())) {
            let (wire, relation) = match (odds.get(i), evens.get(i + 1)) {
                (Some(&odd), Some(&even)) => {
                    self.add_comparator([odd, even], &mut total, cap, direction, &relations);
                    continue;
                }
                (Some(&wire), None) => (wire, odd),
                (None, Some(&wire)) => (wire, even),
                (None, None) => break,
            };
            match direction {
                Implication::Up => {
                    self.push_existing_wire(&mut total, wire, direction, [2, 1], relation)
                }
                Implication::Down => {
                    self.push_existing_wire(&mut total, wire, direction, [1, 1], all_wires)
                }
            }
        }
        total
    }

    /// Returns the even and the odd wires, and the input's bound for each field of `MergeBounds`.
    fn split_wires(
        &mut self,
        input: &UnaryCount,
        direction: Implication,
    ) -> ([UnaryCount; 2], [BoundId; 3]) {
        let [(evens, even), (odds, odd)] = [1, 0].map(|offset| {
            let (half, bounds) = self.halve_count(input, offset, direction);
            (half, bounds[direction as usize])
        });
        let all_wires = self.prove(|proof| {
            let operands = [(1, input.count), (-1, evens.count), (-1, odds.count)];
            let sign = if direction == Implication::Up { 1 } else { -1 };
            let bound = (sign * proof.add_linear_sum(&operands), 0);
            proof.derive_bound(0, bound, &[(NEGATED_GOAL, 2), (even, 1), (odd, 1)])
        });
        ([evens, odds], [even, odd, all_wires.unwrap_or(0)])
    }

    /// Appends the "or" of two wires to `total`, and their "and" if the cap allows it.
    fn add_comparator(
        &mut self,
        [odd, even]: [Threshold; 2],
        total: &mut UnaryCount,
        cap: usize,
        direction: Implication,
        relations: &MergeBounds,
    ) {
        let [or, and] = [(); 2].map(|()| {
            let degree = total.wires.len() + 1;
            let wire = (degree <= cap).then(|| self.new_threshold((total.count, degree as Weight)));
            total.wires.extend(wire);
            wire
        });
        let mut add_clause =
            |first: Threshold, second: Option<Threshold>, output: Option<Threshold>, relation| {
                let [left, right]: [BoundId; 2] = relation;
                let Some(output) = output else { return };
                let second_bound = second.unwrap_or(first).bounds[0];
                let ids = [first.bounds[0], second_bound, output.bounds[1], left, right];
                self.use_bounds(ids.map(|id| (id, 1)));
                self.add_threshold_clause([Some(first), second], [Some(output)]);
            };
        if direction == Implication::Up {
            add_clause(even, None, or, relations.even);
            add_clause(odd, None, or, relations.odd);
            add_clause(odd, Some(even), and, relations.all_wires);
        } else {
            let [or, and] = [or, and].map(|output| output.map(|wire| -wire));
            add_clause(-odd, Some(-even), or, relations.all_wires);
            add_clause(-odd, None, and, relations.odd);
            add_clause(-even, None, and, relations.even);
        }
    }
}

/// Relates a count to its clamped value, min(count, number of wires).
struct Clamp {
    /// True if the count reaches the number of wires.
    is_saturated: Threshold,
    /// The bound "clamped value ≥ number of wires", conditional on `is_saturated`.
    saturated_bound: BoundId,
    /// The bound "clamped value ≥ count", conditional on the negation of `is_saturated`.
    exact_bound: BoundId,
}

impl Clamp {
    /// Replaces `input.count` by its minimum with the number of wires, for `Implication::Down`.
    fn apply_to_count(proof: &mut Derivation, input: &mut UnaryCount) -> Self {
        let cap = input.wires.len() as Weight;
        let is_saturated = proof.define_proof_threshold((input.count, cap));
        let below_cap = (-is_saturated.literal, is_saturated.bounds[1]);
        let (bits, [minimum, _], bounds) =
            proof.divide_in_binary(input.count, 0, 1, cap, below_cap);
        let mut saturated_bound = 0;
        for (bit, bound) in bits {
            let hints = [
                &[(saturated_bound, 1), (NEGATED_GOAL, 1)][..],
                &[(bit.bounds[1], 1), (is_saturated.bounds[0], 1)],
            ];
            saturated_bound =
                proof.derive_by_cases(is_saturated.literal, bound, bit.literal, hints);
        }
        for (index, wire) in input.wires.iter_mut().enumerate() {
            let (condition, bound) = Implication::Down.get_wire_bound(*wire, minimum, index);
            let hints = [wire.bounds[1], bounds[0], NEGATED_GOAL].map(|id| (id, 1));
            wire.bounds[1] = proof.derive_bound(condition, bound, &hints);
        }
        input.count = minimum;
        Self {
            is_saturated,
            saturated_bound,
            exact_bound: bounds[1],
        }
    }

    /// Rederives the wire bounds of `total` in terms of the unclamped `total.count`.
    fn restore_count(&self, proof: &mut Derivation, total: &mut UnaryCount) {
        for (index, wire) in total.wires.iter_mut().enumerate() {
            let (condition, bound) = Implication::Down.get_wire_bound(*wire, total.count, index);
            let hints = [
                &[(wire.bounds[1], 1), (self.saturated_bound, 1)][..],
                &[
                    (wire.bounds[1], 1),
                    (self.exact_bound, 1),
                    (NEGATED_GOAL, 1),
                ],
            ];
            wire.bounds[1] =
                proof.derive_by_cases(condition, bound, self.is_saturated.literal, hints);
        }
    }
}
