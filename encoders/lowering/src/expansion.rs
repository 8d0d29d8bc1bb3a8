//! The steps on sums, as in [`SumProver`](toughnut_constraints::SumProver). A prover that lacks
//! those rules gets each step expanded into cutting planes.
//!
//! In the expansion a sum is a linear combination of literals, and a quotient is a binary number
//! in helper variables. A bound is an inequality that implies it if its condition is true.

use toughnut_cnf::Lit;
use toughnut_constraints::{
    Bound, BoundHint, BoundId, ConstraintId, Inequality, NEGATED_GOAL, SumId, Weight,
};

use crate::derivation::Derivation;
use crate::sum_types::{Sum, Threshold};

impl Derivation<'_> {
    #[inline]
    pub fn add_literal_sum(&mut self, literal: Lit) -> SumId {
        match self.logger.prover().as_sum_prover() {
            Some(prover) => prover.add_literal_sum(literal),
            None => self.expansion.push_sum(Sum::Literal(literal)),
        }
    }

    #[inline]
    pub fn add_linear_sum(&mut self, operands: &[(Weight, SumId)]) -> SumId {
        match self.logger.prover().as_sum_prover() {
            Some(prover) => prover.add_linear_sum(operands),
            None => self.expansion.push_sum(Sum::Linear(operands.to_vec())),
        }
    }

    /// Divides `sum + offset` by `divisor`. The operands' ranges must imply `sum` ≥ 0.
    pub fn divide_sum(
        &mut self,
        sum: SumId,
        offset: Weight,
        divisor: Weight,
    ) -> ([SumId; 2], [BoundId; 2]) {
        if let Some(prover) = self.logger.prover().as_sum_prover() {
            return prover.divide_sum(sum, offset, divisor);
        }
        let dividend = self.expansion.to_inequality((sum, 0));
        let max_quotient = (dividend.weight_sum() - dividend.degree + offset) / divisor;
        let (_, sums, bounds) = self.divide_in_binary(sum, offset, divisor, max_quotient, (0, 0));
        (sums, bounds)
    }

    /// Like [`divide_sum`](Self::divide_sum), but the quotient stops at `max_quotient`. It is a sum
    /// of helper variables whose weights add up to that. The upper bound of the remainder holds
    /// under `condition`, where `upper_bound` shows that the true quotient is no larger.
    ///
    /// Also returns each helper, with the bound that it and all earlier ones are true.
    pub fn divide_in_binary(
        &mut self,
        sum: SumId,
        offset: Weight,
        divisor: Weight,
        max_quotient: Weight,
        (condition, mut upper_bound): (Lit, BoundId),
    ) -> (Vec<(Threshold, Bound)>, [SumId; 2], [BoundId; 2]) {
        let (mut bits, mut quotient, mut remainder, mut lower_bound) = (Vec::new(), 0, sum, 0);
        let mut remaining_weight = max_quotient;
        while remaining_weight > 0 {
            let weight = (remaining_weight + 1) / 2;
            remaining_weight -= weight;
            let bit = self.define_proof_threshold((remainder, divisor * weight - offset));
            let bit_sum = self.add_literal_sum(bit.literal);
            quotient = self.add_linear_sum(&[(1, quotient), (weight, bit_sum)]);
            remainder = self.add_linear_sum(&[(1, sum), (-divisor, quotient)]);
            let mut derive_remainder_bound = |condition, bound, ids: [BoundId; 2]| {
                let [if_true, if_false] = ids.map(|id| [(id, 1), (NEGATED_GOAL, 1)]);
                self.derive_by_cases(condition, bound, bit.literal, [&if_true, &if_false])
            };
            lower_bound =
                derive_remainder_bound(0, (remainder, -offset), [bit.bounds[0], lower_bound]);
            let max_remainder = divisor * (remaining_weight + 1) - 1 - offset;
            upper_bound = derive_remainder_bound(
                condition,
                (-remainder, -max_remainder),
                [upper_bound, bit.bounds[1]],
            );
            bits.push((bit, (quotient, max_quotient - remaining_weight)));
        }
        (bits, [quotient, remainder], [lower_bound, upper_bound])
    }

    #[inline]
    pub fn define_threshold(&mut self, variable: Lit, bound: Bound) -> [BoundId; 2] {
        if let Some(prover) = self.logger.prover().as_sum_prover() {
            return prover.define_threshold(variable, bound);
        }
        let Inequality { terms, degree } = self.expansion.to_inequality(bound);
        let ids = self.define(variable, &terms, degree);
        ids.map(|id| self.expansion.push_bound(id))
    }

    /// Defines a proof-only variable that is equivalent to `bound`.
    pub fn define_proof_threshold(&mut self, bound: Bound) -> Threshold {
        let literal = self.new_proof_variable();
        let bounds = self.define_threshold(literal, bound);
        Threshold { literal, bounds }
    }

    /// Restates the premise as a bound, under the premise's condition.
    pub fn import_premise(&mut self, bound: Bound) -> BoundId {
        let (premise, condition) = (self.premise(), self.premise_condition);
        match self.logger.prover().as_sum_prover() {
            Some(prover) => prover.import_bound(premise, condition, bound),
            None => self.expansion.push_bound(premise),
        }
    }

    #[inline]
    pub fn derive_bound(&mut self, condition: Lit, bound: Bound, hints: &[BoundHint]) -> BoundId {
        self.derive_by_cases(condition, bound, 0, [hints, &[]])
    }

    #[inline]
    pub fn derive_by_cases(
        &mut self,
        condition: Lit,
        bound: Bound,
        case_literal: Lit,
        hints: [&[BoundHint]; 2],
    ) -> BoundId {
        if let Some(prover) = self.logger.prover().as_sum_prover() {
            return prover.derive_bound(condition, bound, case_literal, hints);
        }
        let id = match self.expansion.to_addends(hints[0], 0)[..] {
            _ if case_literal != 0 || !hints[0].contains(&(NEGATED_GOAL, 1)) => {
                self.expand_contradiction(condition, bound, case_literal, hints)
            }
            // With no rounding and no cases, the sum of the other hints implies the bound.
            [] => 0,
            [(id, 1)] => id,
            ref addends => self.combine_temporarily(addends, &[]),
        };
        self.expansion.push_bound(id)
    }

    /// Defines a proof-only variable for `bound`, and derives that `condition` implies it.
    fn expand_contradiction(
        &mut self,
        condition: Lit,
        bound: Bound,
        case_literal: Lit,
        hints: [&[BoundHint]; 2],
    ) -> ConstraintId {
        let Inequality { terms, degree } = self.expansion.to_inequality(bound);
        if degree <= 0 {
            return 0;
        }
        let goal_variable = self.new_proof_variable();
        let [goal, negated_goal] = self.logger.prover().define(goal_variable, &terms, degree);
        let mut temporary_ids = vec![goal, negated_goal];
        let to_clause = |case: Lit| {
            Vec::from_iter(
                [goal_variable, -condition, -case]
                    .into_iter()
                    .filter(|&literal| literal != 0),
            )
        };
        let cases = [case_literal, -case_literal].into_iter().zip(hints);
        let mut clause_ids = Vec::new();
        for (case, hints) in cases.take(1 + usize::from(case_literal != 0)) {
            let addends = self.expansion.to_addends(hints, negated_goal);
            let sum = (!addends.is_empty()).then(|| self.combine(&addends, &[]));
            clause_ids.push(
                self.logger
                    .prover()
                    .propagate(&to_clause(case), sum.as_slice()),
            );
            temporary_ids.extend(sum);
        }
        if case_literal != 0 {
            clause_ids.push(self.logger.prover().propagate(&to_clause(0), &clause_ids));
        }
        let id = self.combine_temporarily(
            &[(goal, 1), (clause_ids[clause_ids.len() - 1], degree)],
            &[],
        );
        temporary_ids.extend(clause_ids);
        self.logger.prover().delete(&temporary_ids);
        id
    }
}
