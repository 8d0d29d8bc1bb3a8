//! Counting in unary: the totalizer (Bailleux and Boufkhad) and cardinality networks (Asín,
//! Nieuwenhuis, Oliveras and Rodríguez-Carbonell).
//!
//! Both merge sorted sequences up a balanced tree, where literal i of a sequence, from 0, stands for
//! "more than i". They differ only in how they merge. No sequence is longer than the bound needs,
//! and only the direction of each equivalence that the bound needs is written.

use toughnut_cnf::Lit;
use toughnut_constraints::{Bound, BoundHint, BoundId, NEGATED_GOAL, SumId, Weight};

use crate::builder::{Constraints, get_at_least};
use crate::sum_types::Threshold;

/// The direction of the encoded implications. Also indexes the bounds of a [`Threshold`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Implication {
    /// True inputs imply output wires.
    Up,
    /// Output wires imply true inputs.
    Down,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MergeMethod {
    /// The totalizer's node: a clause for each pair of counts.
    Direct,
    OddEven,
    FewestClauses,
}

/// A sorted sequence. Wire i, from 0, says that the count is more than i. Only the wires' bounds
/// for the direction of the implications need be about the count.
#[derive(Default)]
pub(crate) struct UnaryCount {
    pub wires: Vec<Threshold>,
    /// In a derivation, the sum that is counted.
    pub count: SumId,
    /// The largest count, which exceeds the number of wires if the sequence was truncated.
    pub max_count: usize,
}

impl Implication {
    /// Returns the condition and the bound of a wire at `index` of a sequence for `count`.
    pub fn get_wire_bound(self, wire: Threshold, count: SumId, index: usize) -> (Lit, Bound) {
        match self {
            Self::Up => (wire.literal, (count, index as Weight + 1)),
            Self::Down => (-wire.literal, (-count, -(index as Weight))),
        }
    }
}

/// Returns the minimum clause count of a merge for `Implication::Up`, and the method that attains
/// it.
pub(crate) fn plan_merge(left: usize, right: usize, cap: usize) -> (usize, MergeMethod) {
    let pair_count = (0..=left.min(cap))
        .map(|i| right.min(cap - i) + 1)
        .sum::<usize>()
        - 1;
    match count_odd_even_clauses(left, right, cap) {
        clause_count if clause_count < pair_count => (clause_count, MergeMethod::OddEven),
        _ => (pair_count, MergeMethod::Direct),
    }
}

/// Returns the clause count of Batcher's network for `Implication::Up`.
fn count_odd_even_clauses(left: usize, right: usize, cap: usize) -> usize {
    let (left, right) = (left.min(cap), right.min(cap));
    if left == 0 || right == 0 {
        return 0;
    } else if left + right == 2 {
        return cap.min(2) + 1;
    }
    let halves = [
        (left.div_ceil(2), right.div_ceil(2), cap / 2 + 1),
        (left / 2, right / 2, cap / 2),
    ];
    let [evens, odds] = halves.map(|(left, right, cap)| cap.min(left + right));
    let comparator_count = odds.min(evens - 1);
    let inner_counts = halves.map(|(left, right, cap)| count_odd_even_clauses(left, right, cap));
    inner_counts[0] + inner_counts[1] + 3 * comparator_count
        - usize::from(2 * comparator_count == cap)
}

impl Constraints<'_> {
    /// Encodes at-most-`limit` by counting true or false literals, whichever needs fewer wires.
    pub(crate) fn encode_unary(
        &mut self,
        groups: &[&[Lit]],
        input_count: usize,
        limit: usize,
        merge_method: MergeMethod,
    ) {
        let (sign, cap, direction) = match limit < input_count - limit {
            true => (1, limit + 1, Implication::Up),
            false => (-1, input_count - limit, Implication::Down),
        };
        let merge_nodes = |out: &mut Self, left, right| {
            out.merge_counts(left, right, cap, direction, merge_method)
        };
        let add_leaf = |out: &mut Self, literal| out.new_leaf(sign * literal);
        if let Some(UnaryCount { wires, count, .. }) =
            self.fold_tree(groups, &add_leaf, &merge_nodes)
        {
            let (last_wire, cap) = (wires[cap - 1], cap as Weight);
            let (excluded, bound) = match direction {
                Implication::Up => (last_wire, (-count, 1 - cap)),
                Implication::Down => (-last_wire, (count, cap)),
            };
            let premise = self.prove(|proof| proof.import_premise(bound));
            self.add_implication([Some(excluded)], [], premise.unwrap_or(0));
        }
    }

    pub(crate) fn new_leaf(&mut self, literal: Lit) -> UnaryCount {
        let count = self.prove(|proof| proof.add_literal_sum(literal));
        UnaryCount {
            wires: Vec::from_iter(Threshold::from_input(literal)),
            count: count.unwrap_or(0),
            max_count: 1,
        }
    }

    /// Returns the total of two counts, with no wires yet.
    pub(super) fn add_counts(&mut self, left: &UnaryCount, right: &UnaryCount) -> UnaryCount {
        let count = self.prove(|proof| proof.add_linear_sum(&[(1, left.count), (1, right.count)]));
        UnaryCount {
            wires: Vec::new(),
            count: count.unwrap_or(0),
            max_count: left.max_count + right.max_count,
        }
    }

    /// Merges two sequences, and returns the first `cap` wires.
    pub(crate) fn merge_counts(
        &mut self,
        left: UnaryCount,
        right: UnaryCount,
        cap: usize,
        direction: Implication,
        method: MergeMethod,
    ) -> UnaryCount {
        let (a, b) = (left.wires.len(), right.wires.len());
        match method {
            MergeMethod::FewestClauses => {
                self.merge_counts(left, right, cap, direction, plan_merge(a, b, cap).1)
            }
            MergeMethod::OddEven if a > 0 && b > 0 && a + b > 2 => {
                self.merge_odd_even([left, right], cap, direction)
            }
            _ => self.merge_direct(&left, &right, cap, direction),
        }
    }

    /// Adds a clause for each pair of counts. If one sequence is empty, the other's wires are reused.
    pub(super) fn merge_direct(
        &mut self,
        left: &UnaryCount,
        right: &UnaryCount,
        cap: usize,
        direction: Implication,
    ) -> UnaryCount {
        let mut total = self.add_counts(left, right);
        let (left, right) = (&left.wires[..cap.min(left.wires.len())], &right.wires);
        if left.is_empty() || right.is_empty() {
            for &wire in left.iter().chain(right).take(cap) {
                self.push_existing_wire(&mut total, wire, direction, [1, 1], [0, 0]);
            }
            return total;
        }
        let new_wire = |index| self.new_threshold((total.count, index as Weight + 1));
        total.wires = (0..cap.min(left.len() + right.len()))
            .map(new_wire)
            .collect();
        for i in 0..=left.len() {
            for j in 0..=right.len().min(total.wires.len() - i) {
                let (conclusion, premises) = match direction {
                    Implication::Up => (
                        get_at_least(&total.wires, i + j),
                        [get_at_least(left, i), get_at_least(right, j)],
                    ),
                    Implication::Down => (
                        total.wires.get(i + j).map(|&wire| -wire),
                        [left.get(i), right.get(j)].map(|wire| wire.map(|&wire| -wire)),
                    ),
                };
                if conclusion.is_some() {
                    self.add_implication(premises, [conclusion], 0);
                }
            }
        }
        total
    }

    /// Appends a wire of another sequence to `target`, and derives its bound there. `factors` are
    /// those of its old and of its new bound, and `relation` connects the two counts.
    pub(super) fn push_existing_wire(
        &mut self,
        target: &mut UnaryCount,
        mut wire: Threshold,
        direction: Implication,
        factors: [Weight; 2],
        relation: [BoundId; 2],
    ) {
        self.prove(|proof| {
            let (condition, bound) =
                direction.get_wire_bound(wire, target.count, target.wires.len());
            let id = &mut wire.bounds[direction as usize];
            let hints: [BoundHint; _] = [
                (*id, factors[0]),
                (NEGATED_GOAL, factors[1]),
                (relation[0], 1),
                (relation[1], 1),
            ];
            *id = proof.derive_bound(condition, bound, &hints);
        });
        target.wires.push(wire);
    }

    /// Returns every second wire, which counts ⌊(count + offset) / 2⌋ for an `offset` of 0 or 1,
    /// and the bounds of that division.
    pub(crate) fn halve_count(
        &mut self,
        input: &UnaryCount,
        offset: usize,
        direction: Implication,
    ) -> (UnaryCount, [BoundId; 2]) {
        let division = self.prove(|proof| proof.divide_sum(input.count, offset as Weight, 2));
        let ([count, _], bounds) = division.unwrap_or_default();
        let mut half = UnaryCount {
            wires: Vec::with_capacity(input.wires.len() / 2 + 1),
            count,
            max_count: (input.max_count + offset) / 2,
        };
        for &wire in input.wires.iter().skip(1 - offset).step_by(2) {
            self.push_existing_wire(
                &mut half,
                wire,
                direction,
                [1, 2],
                [bounds[1 - direction as usize], 0],
            );
        }
        (half, bounds)
    }
}
