//! Binary adders (Warners), laid out by buckets of equal weight as in Eén and Sörensson's MiniSat+.
//!
//! The weighted sum of an adder's outputs is at most that of its inputs. The derivation adds those
//! inequalities to the constraint, which then bounds the bits of the sum.

use std::collections::VecDeque;

use toughnut_cnf::{ClauseSink, Lit, add_xor_as_clauses};
use toughnut_constraints::{ConstraintId, Operation, Term, Weight};

use crate::builder::Constraints;
use crate::derivation::Derivation;
use crate::sum_types::Addend;

/// The defining inequalities of each adder output, for its true and false values.
#[derive(Clone, Copy)]
pub(crate) struct AdderDefinition {
    carry: [ConstraintId; 2],
    sum: [ConstraintId; 2],
    input_count: usize,
}

impl Derivation<'_> {
    /// Defines the outputs of a half or a full adder.
    pub fn define_adder(&mut self, inputs: &[Lit], sum: Lit, carry: Lit) -> AdderDefinition {
        let terms = inputs.iter().map(|&input| (1, input)).chain([(2, -carry)]);
        let (terms, prover) = (Vec::from_iter(terms), self.logger.prover());
        AdderDefinition {
            carry: prover.define(carry, &terms[..inputs.len()], 2),
            sum: prover.define(sum, &terms, 3),
            input_count: inputs.len(),
        }
    }

    /// Derives a side of `inputs = 2·carry + sum`: "at least" for 0, and "at most" for 1.
    pub fn derive_adder_side(&mut self, adder: AdderDefinition, side: usize) -> ConstraintId {
        let divisor = [3, adder.input_count as Weight][side];
        let addends = [(adder.sum[side], 1), (adder.carry[side], divisor - 1)];
        self.combine_temporarily(&addends, &[Operation::Divide(divisor)])
    }

    pub fn delete_adder(&mut self, AdderDefinition { carry, sum, .. }: AdderDefinition) {
        self.logger.prover().delete([carry, sum].as_flattened());
    }
}

impl Constraints<'_> {
    pub(crate) fn encode_adders(&mut self, groups: &[&[Lit]], limit: usize) {
        let (mut buckets, mut adders) = (vec![Vec::new(); usize::BITS as usize], Vec::new());
        for group in groups {
            let bits = self.add_binary_sum(vec![group.to_vec()], &mut adders);
            buckets
                .iter_mut()
                .zip(bits)
                .for_each(|(bucket, bit)| bucket.extend(bit));
        }
        self.bound_sum(buckets, adders, limit as Weight);
    }

    /// Adds each literal to bucket i for each set bit i of its weight.
    pub(crate) fn encode_weighted_adders(&mut self, terms: &[Term], limit: Weight) {
        let collect_bucket = |position| {
            terms
                .iter()
                .filter(|t| t.0 >> position & 1 == 1)
                .map(|t| t.1)
                .collect()
        };
        self.bound_sum(
            (0..=limit.ilog2()).map(collect_bucket).collect(),
            Vec::new(),
            limit,
        );
    }

    /// Encodes sum ≤ `limit` by forbidding each 0 bit of `limit` to be set in the sum together with
    /// all higher 1 bits of `limit`.
    fn bound_sum(&mut self, buckets: Vec<Vec<Lit>>, mut adders: Vec<Addend>, limit: Weight) {
        let bits = self.add_binary_sum(buckets, &mut adders);
        self.prove(|proof| {
            adders.push((proof.premise(), 1));
            proof.propagation_hints = vec![proof.combine_temporarily(&adders, &[])];
        });
        let is_set = |position: &usize| limit >> position & 1 == 1;
        for position in (0..bits.len()).filter(|position| !is_set(position)) {
            let positions = [position]
                .into_iter()
                .chain((position..bits.len()).filter(is_set));
            let clause: Option<Vec<_>> = positions.map(|position| Some(-bits[position]?)).collect();
            clause.inspect(|clause| self.add_clause(clause));
        }
    }

    /// The bits of a sum, lowest first, with `None` for one that is always 0. A literal in bucket i
    /// has weight 2^i.
    fn add_binary_sum(
        &mut self,
        mut buckets: Vec<Vec<Lit>>,
        adders: &mut Vec<Addend>,
    ) -> Vec<Option<Lit>> {
        let mut bits = Vec::new();
        while let Some(bucket) = buckets.get_mut(bits.len()) {
            let (mut queue, mut carries) = (VecDeque::from(std::mem::take(bucket)), Vec::new());
            while queue.len() > 1 {
                let inputs: Vec<_> = queue.drain(..queue.len().min(3)).collect();
                let (sum, carry) = (self.new_variable(), self.new_variable());
                let definition = self.prove(|proof| {
                    let definition = proof.define_adder(&inputs, sum, carry);
                    adders.push((proof.derive_adder_side(definition, 0), 1 << bits.len()));
                    proof.propagation_hints = [definition.carry, definition.sum].concat();
                    definition
                });
                self.encode_adder(&inputs, sum, carry);
                definition.map(|definition| self.prove(|proof| proof.delete_adder(definition)));
                queue.push_back(sum);
                carries.push(carry);
            }
            bits.push(queue.pop_front());
            match buckets.get_mut(bits.len()) {
                Some(next) => next.extend(carries),
                None => buckets.extend((!carries.is_empty()).then_some(carries)),
            }
        }
        bits
    }

    /// Encodes a half or full adder. `carry` is true iff at least two `inputs` are.
    fn encode_adder(&mut self, inputs: &[Lit], sum: Lit, carry: Lit) {
        add_xor_as_clauses(&[inputs, &[-sum]].concat(), self);
        match *inputs {
            [a, b, c] => {
                for [x, y] in [[a, b], [a, c], [b, c]] {
                    self.add_clause(&[-x, -y, carry]);
                    self.add_clause(&[x, y, -carry]);
                }
            }
            _ => {
                self.add_clause(&[-inputs[0], -inputs[1], carry]);
                inputs
                    .iter()
                    .for_each(|&input| self.add_clause(&[input, -carry]));
            }
        }
    }
}
