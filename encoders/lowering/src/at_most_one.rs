//! At-most-one encodings. In each encoding, one true literal propagates all the others to false.
//!
//! Each new variable, or its negation, means "one of these literals is true". The commander and
//! product encodings derive "at most one" of their new variables, and recurse with that as the
//! premise.

use toughnut_cnf::{ClauseSink, Lit};
use toughnut_common::choices::AtMostOne;
use toughnut_constraints::ConstraintId;

use crate::builder::Constraints;
use crate::derivation::Derivation;
use crate::sum_types::Threshold;

const MIXED_ENCODINGS: [AtMostOne; 4] = [
    AtMostOne::Pairwise,
    AtMostOne::Sequential,
    AtMostOne::Commander,
    AtMostOne::Bitwise,
];
const COMMANDER_GROUP_SIZE: usize = 3;
const BIMANDER_GROUP_SIZE: usize = 2;
/// Up to this many rows or columns, the pairwise encoding is no larger than a nested product.
const MAX_PAIRWISE_FACTOR: usize = 6;

impl Constraints<'_> {
    /// Adds the clause of all the literals, then [`at_most_one`](Self::at_most_one).
    pub fn exactly_one(&mut self, literals: &[Lit], encoding: AtMostOne) {
        self.add_consequence(literals);
        self.prove(|proof| proof.premises.reverse());
        self.at_most_one(literals, encoding);
    }

    /// Requires that no two of the literals are true.
    pub fn at_most_one(&mut self, literals: &[Lit], encoding: AtMostOne) {
        match encoding {
            _ if literals.len() < 2 => {}
            AtMostOne::Sequential => self.encode_sequential(literals),
            AtMostOne::Commander => self.encode_commander(literals),
            AtMostOne::Bitwise => self.encode_bimander(literals, 1),
            AtMostOne::Ladder => self.encode_ladder(literals),
            AtMostOne::Product => self.encode_product(literals),
            AtMostOne::Bimander => self.encode_bimander(literals, BIMANDER_GROUP_SIZE),
            AtMostOne::Mixed => {
                let choice = MIXED_ENCODINGS[self.mix_random.next_below(MIXED_ENCODINGS.len())];
                self.at_most_one(literals, choice);
            }
            _ => self.encode_pairwise(literals),
        }
    }

    fn encode_pairwise(&mut self, literals: &[Lit]) {
        for (index, &first) in literals.iter().enumerate() {
            for &second in &literals[index + 1..] {
                self.prove(Derivation::use_indexed_premise);
                self.add_clause(&[-first, -second]);
            }
        }
    }

    /// Sinz's counter: each literal but the last has a variable for "this or an earlier one is true".
    fn encode_sequential(&mut self, literals: &[Lit]) {
        let (prefixes, mut previous) = (self.build_prefix_sums(literals, 1), None);
        for (index, pair) in literals.windows(2).enumerate() {
            let [current, next] = [pair[0], pair[1]].map(Threshold::from_input);
            let register = self.new_threshold((prefixes.get(index).sum, 1));
            self.add_implication([current], [Some(register)], 0);
            if let Some(previous) = previous.replace(register) {
                self.add_implication([Some(previous)], [Some(register)], 0);
                self.delete_thresholds(&[previous]);
            }
            self.add_implication(
                [Some(register), next],
                [],
                prefixes.get(index + 1).limit_bound,
            );
        }
    }

    /// Klieber and Kwon: a commander is true exactly when a member of its group is. A singleton
    /// group needs no new variable.
    fn encode_commander(&mut self, literals: &[Lit]) {
        if literals.len() <= COMMANDER_GROUP_SIZE {
            return self.encode_pairwise(literals);
        }
        let mut definitions = Vec::new();
        let add_commander = |group: &[Lit]| {
            if let [member] = *group {
                return member;
            }
            let commander = self.new_variable();
            self.encode_pairwise(group);
            let ids = self.prove(|proof| proof.define_disjunction(commander, group));
            let [forward, backward] = ids.unwrap_or_default();
            self.prove(|proof| proof.propagation_hints = vec![backward]);
            for &member in group {
                self.add_clause(&[-member, commander]);
            }
            self.prove(|proof| {
                proof.logger.prover().delete(&[backward]);
                proof.propagation_hints[0] = forward;
                definitions.push(forward);
            });
            self.add_clause(&[&[-commander], group].concat());
            commander
        };
        let commanders = Vec::from_iter(literals.chunks(COMMANDER_GROUP_SIZE).map(add_commander));
        self.prove(|proof| proof.premises[0] = proof.add_to_premise(&definitions));
        self.encode_commander(&commanders);
    }

    /// Gent and Nightingale's ladder: rung i is true exactly when no literal up to the i-th is, so a
    /// literal is true exactly where the rungs change from true to false.
    fn encode_ladder(&mut self, literals: &[Lit]) {
        let (prefixes, mut previous_rung) = (self.build_prefix_sums(literals, 1), None);
        for (index, &literal) in literals.iter().enumerate() {
            let (input, prefix) = (Threshold::from_input(literal), prefixes.get(index));
            let rung = Some(self.new_threshold((-prefix.sum, 0)));
            if previous_rung.is_some() {
                self.add_implication([rung], [previous_rung], 0);
                self.add_implication([input], [previous_rung], prefix.limit_bound);
            }
            self.add_implication([input, rung], [], 0);
            self.add_implication([previous_rung], [rung, input], 0);
            self.delete_thresholds(previous_rung.as_slice());
            previous_rung = rung;
        }
    }

    /// Chen's product: the literals are arranged in a square grid, each implies its row and its
    /// column, and at most one row and one column are true.
    fn encode_product(&mut self, literals: &[Lit]) {
        if literals.len() == 2 {
            return self.encode_pairwise(literals);
        }
        let width = (literals.len() - 1).isqrt() + 1;
        let factors = [literals.len().div_ceil(width), width].map(|n| self.new_variables(n));
        let get_line = |axis: usize, index: usize| match axis {
            0 => Vec::from_iter(literals[index * width..].iter().copied().take(width)),
            _ => Vec::from_iter(literals[index..].iter().copied().step_by(width)),
        };
        // Per axis: the at-most-one premise on its selectors, and each selector's reason.
        let axes = self.prove(|proof| {
            [0, 1].map(|axis| {
                let define_line = |(index, &variable): (usize, &Lit)| {
                    let ids = proof.define_disjunction(variable, &get_line(axis, index));
                    (ids[0], proof.take_constraint(ids[1]))
                };
                let lines = factors[axis].iter().enumerate();
                let (definitions, reasons): (Vec<_>, Vec<_>) = lines.map(define_line).unzip();
                (proof.add_to_premise(&definitions), reasons)
            })
        });
        let axes = axes.unwrap_or_default();
        for (position, &literal) in literals.iter().enumerate() {
            for (axis, index) in [(0, position / width), (1, position % width)] {
                self.prove(|proof| proof.reason = axes[axis].1[index]);
                self.add_clause(&[-literal, factors[axis][index]]);
            }
        }
        for (factor, (premise, _)) in factors.iter().zip(axes) {
            self.prove(|proof| proof.premises[0] = premise);
            match factor.len() <= MAX_PAIRWISE_FACTOR {
                true => self.encode_pairwise(factor),
                false => self.encode_product(factor),
            }
        }
    }

    /// Hölldobler and Nguyen's bimander: pairs within each group, and each literal implies its
    /// group's number in binary. Groups of one give the bitwise encoding (Frisch and others).
    fn encode_bimander(&mut self, literals: &[Lit], group_size: usize) {
        let groups = literals.chunks(group_size);
        let bits = self.new_variables(groups.len().next_power_of_two().ilog2() as usize);
        // For each bit, the reason why a literal clears it, and why a literal sets it.
        let reasons = self.prove(|proof| {
            Vec::from_iter(bits.iter().enumerate().map(|(position, &bit)| {
                let indexed_groups = groups.clone().enumerate();
                let groups_with_bit =
                    indexed_groups.filter(|(number, _)| number >> position & 1 == 1);
                let inputs = Vec::from_iter(groups_with_bit.flat_map(|(_, group)| group).copied());
                let [forward, backward] = proof.define_disjunction(bit, &inputs);
                let exclusion = proof.sum_with_premise(&[forward]);
                [exclusion, backward].map(|id| proof.take_constraint(id))
            }))
        });
        let reasons = reasons.unwrap_or_default();
        for (number, group) in groups.enumerate() {
            self.encode_pairwise(group);
            for &literal in group {
                for (position, &bit) in bits.iter().enumerate() {
                    let value = number >> position & 1;
                    self.prove(|proof| proof.reason = reasons[position][value]);
                    self.add_clause(&[-literal, if value == 1 { bit } else { -bit }]);
                }
            }
        }
    }
}

impl Derivation<'_> {
    /// Defines a variable as the disjunction of `inputs`. Returns the inequality that the variable
    /// implies and the one that its negation implies, which the caller deletes.
    fn define_disjunction(&mut self, variable: Lit, inputs: &[Lit]) -> [ConstraintId; 2] {
        let terms = Vec::from_iter(inputs.iter().map(|&literal| (1, literal)));
        self.logger.prover().define(variable, &terms, 1)
    }

    /// Replaces the inputs of these definitions by their variables in the premise, and deletes the
    /// definitions. The caller deletes the result.
    fn sum_with_premise(&mut self, definitions: &[ConstraintId]) -> ConstraintId {
        let ids = definitions.iter().copied().chain([self.premise()]);
        let id = self.combine(&Vec::from_iter(ids.map(|id| (id, 1))), &[]);
        self.logger.prover().delete(definitions);
        id
    }

    /// Like [`sum_with_premise`](Self::sum_with_premise), but `end_constraint` deletes the result.
    fn add_to_premise(&mut self, definitions: &[ConstraintId]) -> ConstraintId {
        let id = self.sum_with_premise(definitions);
        self.temporary_ids.push(id);
        id
    }
}

/// Estimates the clause count of an exactly-one constraint on `count` literals.
pub fn estimate_exactly_one(count: usize, encoding: AtMostOne) -> f64 {
    let n = count as f64;
    1.0 + match encoding {
        AtMostOne::Sequential => 3.0 * (n - 1.0).max(0.0),
        AtMostOne::Commander => 3.5 * (n - 1.0).max(0.0),
        AtMostOne::Bitwise => n * n.max(1.0).log2().ceil(),
        AtMostOne::Ladder => 4.0 * n,
        AtMostOne::Product => 2.0 * n + 4.0 * n.sqrt(),
        AtMostOne::Bimander => n * (n.max(2.0).log2().ceil() - 0.5),
        AtMostOne::Mixed => {
            return MIXED_ENCODINGS
                .map(|choice| estimate_exactly_one(count, choice))
                .iter()
                .sum::<f64>()
                / 4.0;
        }
        _ => n * (n - 1.0) / 2.0,
    }
}
