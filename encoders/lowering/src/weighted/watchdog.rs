//! The global polynomial watchdog (Bailleux, Boufkhad and Roussel), with the merges of Manthey,
//! Philipp and Steinke's binary merger.
//!
//! For each bit of the weights, the literals that have it are counted in unary, together with half
//! the count of the bit below. A constant, the *tare*, is added so that the first sum above the
//! limit is a multiple of the highest bit. So the bound is one wire of the last count.

use toughnut_constraints::{NEGATED_GOAL, Term, Weight};

use crate::builder::{Constraints, get_at_least};
use crate::cardinality::{Implication::Up, MergeMethod, UnaryCount, plan_merge};

struct BitLevel {
    bit_weight: Weight,
    literals: Vec<i32>,
    has_tare: bool,
    /// The smallest count that exceeds the limit. The unary count is truncated there.
    cap: usize,
}

/// Returns one level per weight bit, least significant first.
fn build_levels(terms: &[Term], limit: Weight) -> Vec<BitLevel> {
    let top_bit = terms[0].0.ilog2();
    let tare = (-limit - 1).rem_euclid(1 << top_bit);
    let build_level = |position: u32| {
        let (bit_weight, bit_terms) = (
            1 << position,
            terms.iter().filter(|term| term.0 >> position & 1 == 1),
        );
        BitLevel {
            bit_weight,
            literals: bit_terms.map(|term| term.1).collect(),
            has_tare: tare & bit_weight != 0,
            cap: ((limit + tare % bit_weight) / bit_weight + 1).min(u32::MAX.into()) as usize,
        }
    };
    (0..=top_bit).map(build_level).collect()
}

pub(super) fn count_clauses(terms: &[Term], limit: Weight) -> usize {
    fn count_tree_clauses(leaf_count: usize, cap: usize) -> usize {
        let (left, right) = (leaf_count / 2, leaf_count.div_ceil(2));
        if left == 0 {
            0
        } else {
            count_tree_clauses(left, cap)
                + count_tree_clauses(right, cap)
                + plan_merge(left, right, cap).0
        }
    }
    let (mut clause_count, mut carries) = (1, 0);
    for BitLevel {
        literals,
        has_tare,
        cap,
        ..
    } in build_levels(terms, limit)
    {
        clause_count +=
            count_tree_clauses(literals.len(), cap) + plan_merge(literals.len(), carries, cap).0;
        carries = (cap.min(literals.len() + carries) + usize::from(has_tare)) / 2;
    }
    clause_count
}

impl Constraints<'_> {
    pub(super) fn encode_watchdog(&mut self, terms: &[Term], limit: Weight) {
        let (mut levels, mut carries) = (
            build_levels(terms, limit).into_iter().peekable(),
            UnaryCount::default(),
        );
        // `operands` holds the weighted bucket counts; `hints` bounds each carry by half a count.
        let (mut operands, mut hints) = (Vec::new(), Vec::new());
        while let Some(BitLevel {
            bit_weight,
            literals,
            has_tare,
            cap,
        }) = levels.next()
        {
            let merge_nodes = |out: &mut Self, left, right| {
                out.merge_counts(left, right, cap, Up, MergeMethod::FewestClauses)
            };
            let bucket = self.fold_tree(&[&literals], &Self::new_leaf, &merge_nodes);
            let bucket = bucket.unwrap_or_default();
            operands.push((bit_weight, bucket.count));
            if levels.peek().is_none() {
                let limit_bound = self.prove(|proof| {
                    let total = proof.add_linear_sum(&operands);
                    hints.extend([
                        (proof.import_premise((-total, -limit)), 1),
                        (NEGATED_GOAL, bit_weight),
                    ]);
                    let top_count = proof.add_linear_sum(&[(1, bucket.count), (1, carries.count)]);
                    proof.derive_bound(
                        proof.premise_condition,
                        (-top_count, 1 - cap as Weight),
                        &hints,
                    )
                });
                for bucket_count in
                    cap.saturating_sub(carries.wires.len())..=cap.min(bucket.wires.len())
                {
                    let premises = [
                        get_at_least(&bucket.wires, bucket_count),
                        get_at_least(&carries.wires, cap - bucket_count),
                    ];
                    self.add_implication(premises, [], limit_bound.unwrap_or(0));
                }
                return;
            }
            // If the tare has this bit set, halving rounds up, so the odd counts produce carries.
            let total = merge_nodes(self, bucket, carries);
            let (half, [lower_bound, _]) = self.halve_count(&total, has_tare.into(), Up);
            hints.push((lower_bound, bit_weight));
            carries = half;
        }
    }
}
