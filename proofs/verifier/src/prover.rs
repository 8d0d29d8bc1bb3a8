//! A [`Prover`] whose every step the cutting-planes kernel checks.

use rustc_hash::FxHashMap;
use toughnut_cnf::Lit;
use toughnut_constraints::{
    Bound, BoundHint, BoundId, ConstraintId, Inequality, Objective, Operation, PremiseSink, Prover,
    SumId, SumProver, SumReason, Term, Weight,
};
use toughnut_kernel::{self as kernel, CuttingPlanes, KernelError, Linear, LowerBound, Refutation};

/// The first step that the kernel rejected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("constraint {id} is not derived: {}", describe_kernel_error(*error))]
pub struct InvalidStep {
    id: ConstraintId,
    error: KernelError,
}

/// Checks steps online, storing only the live constraints. It numbers them as VeriPB does, so the
/// same ids are valid for a [`VeripbWriter`](crate::VeripbWriter).
pub struct CuttingPlanesChecker {
    kernel: CuttingPlanes,
    objective: Vec<Term>,
    premise_count: u64,
    last_premise_id: ConstraintId,
    last_id: ConstraintId,
    first_error: Option<InvalidStep>,
    hints: Vec<i64>,
}

impl CuttingPlanesChecker {
    /// A prover with no premises yet.
    pub fn new(objective: Option<&Objective>) -> Self {
        let objective = objective.map_or(Vec::new(), |objective| objective.terms.clone());
        Self {
            kernel: CuttingPlanes::new(0, &objective),
            objective,
            premise_count: 0,
            last_premise_id: 0,
            last_id: 0,
            first_error: None,
            hints: Vec::new(),
        }
    }

    /// Checks that all steps so far were valid.
    ///
    /// # Errors
    /// Returns the first invalid step.
    pub fn finish(&self) -> Result<(), InvalidStep> {
        self.first_error.clone().map_or(Ok(()), Err)
    }

    /// Returns the refutation if all steps are valid and derive a contradiction.
    pub fn refutation(&self) -> Option<Refutation> {
        self.kernel
            .refutation()
            .filter(|_| self.first_error.is_none())
    }

    /// Returns the lower bound on the objective that follows from constraint `id` by adding literal
    /// axioms. It holds in every solution of the premises.
    ///
    /// # Errors
    /// If an earlier step was invalid, or constraint `id` is not live.
    pub fn lower_bound(&self, id: ConstraintId) -> Result<Weight, InvalidStep> {
        self.finish()?;
        let derive_bound = || {
            let (constraint, objective) = (
                self.kernel.constraint(id)?,
                Linear::new(self.objective.clone(), 0)?,
            );
            let costs: FxHashMap<_, _> = objective
                .terms()
                .iter()
                .map(|term| (term.1, term.0))
                .collect();
            let compute_excess =
                |&(weight, literal): &Term| (weight - costs.get(&literal).unwrap_or(&0)).max(0);
            let implied_bound = constraint.degree()
                - constraint
                    .terms()
                    .iter()
                    .map(compute_excess)
                    .sum::<Weight>();
            let cost = implied_bound.max(0) - objective.degree();
            self.kernel
                .lower_bound(cost, id)
                .ok_or(KernelError::NotImplied(id))
        };
        derive_bound()
            .map(LowerBound::cost)
            .map_err(|error| InvalidStep { id, error })
    }

    #[inline]
    fn apply_step(
        &mut self,
        apply_rule: impl FnOnce(&mut CuttingPlanes, ConstraintId) -> Result<(), KernelError>,
    ) -> ConstraintId {
        self.last_id += 1;
        self.try_apply(self.last_id, apply_rule)
    }

    /// Applies a rule that adds no constraint. A failure is reported under the next id.
    #[inline]
    fn apply_sum_rule<T: Default>(
        &mut self,
        rule: impl FnOnce(&mut CuttingPlanes) -> Result<T, KernelError>,
    ) -> T {
        let mut output = T::default();
        self.try_apply(self.last_id + 1, |kernel, _| {
            rule(kernel).map(|value| output = value)
        });
        output
    }

    #[inline]
    fn try_apply(
        &mut self,
        id: ConstraintId,
        apply_rule: impl FnOnce(&mut CuttingPlanes, ConstraintId) -> Result<(), KernelError>,
    ) -> ConstraintId {
        if self.first_error.is_none() {
            self.first_error = apply_rule(&mut self.kernel, id)
                .err()
                .map(|error| InvalidStep { id, error });
        }
        id
    }
}

impl PremiseSink for CuttingPlanesChecker {
    fn begin(&mut self, variable_count: u32, premise_count: u64) {
        self.kernel = CuttingPlanes::new(variable_count, &self.objective);
        (self.last_premise_id, self.last_id) = (0, premise_count);
        self.premise_count = premise_count;
    }

    fn add_premise(&mut self, Inequality { terms, degree }: &Inequality) -> ConstraintId {
        self.last_premise_id += 1;
        let is_declared = self.last_premise_id <= self.premise_count;
        self.try_apply(self.last_premise_id, |kernel, id| {
            is_declared
                .then_some(())
                .ok_or(KernelError::InvalidPremise)?;
            kernel.add_premise(id, Linear::new(terms.clone(), *degree)?)
        })
    }
}

impl Prover for CuttingPlanesChecker {
    fn define(&mut self, variable: Lit, terms: &[Term], degree: Weight) -> [ConstraintId; 2] {
        let id = self.apply_step(|kernel, id| {
            kernel.define_literal(id, variable, Linear::new(terms.to_vec(), degree)?)
        });
        self.last_id += 1;
        [id, id + 1]
    }

    fn combine(&mut self, operations: &[Operation]) -> ConstraintId {
        let operations = operations.iter().map(|&operation| match operation {
            Operation::Constraint(id) => kernel::Operation::Constraint(id),
            Operation::Literal(literal) => kernel::Operation::Literal(literal),
            Operation::Add => kernel::Operation::Add,
            Operation::Multiply(factor) => kernel::Operation::Multiply(factor),
            Operation::Divide(divisor) => kernel::Operation::Divide(divisor),
            Operation::Saturate => kernel::Operation::Saturate,
        });
        self.apply_step(|kernel, id| kernel.add_combination(id, operations))
    }

    fn propagate(&mut self, clause: &[Lit], hints: &[ConstraintId]) -> ConstraintId {
        let mut signed_hints = std::mem::take(&mut self.hints);
        signed_hints.clear();
        signed_hints.extend(hints.iter().map(|&hint| hint as i64));
        let id = self.apply_step(|kernel, id| kernel.add_rup_clause(id, clause, &signed_hints));
        self.hints = signed_hints;
        id
    }

    fn delete(&mut self, ids: &[ConstraintId]) {
        ids.iter().for_each(|&id| _ = self.kernel.delete(id));
    }

    fn as_sum_prover(&mut self) -> Option<&mut dyn SumProver> {
        Some(self)
    }
}

impl SumProver for CuttingPlanesChecker {
    fn add_literal_sum(&mut self, literal: Lit) -> SumId {
        self.apply_sum_rule(|kernel| kernel.add_literal_sum(literal))
    }

    fn add_linear_sum(&mut self, operands: &[(Weight, SumId)]) -> SumId {
        self.apply_sum_rule(|kernel| kernel.add_linear_sum(operands))
    }

    fn divide_sum(
        &mut self,
        sum: SumId,
        offset: Weight,
        divisor: Weight,
    ) -> ([SumId; 2], [BoundId; 2]) {
        self.apply_sum_rule(|kernel| kernel.divide_sum(sum, offset, divisor))
    }

    fn define_threshold(&mut self, literal: Lit, bound: Bound) -> [BoundId; 2] {
        self.apply_sum_rule(|kernel| kernel.define_threshold(literal, bound))
    }

    fn import_bound(&mut self, id: ConstraintId, condition: Lit, bound: Bound) -> BoundId {
        self.apply_sum_rule(|kernel| kernel.import_bound(id, condition, bound))
    }

    fn derive_bound(
        &mut self,
        condition: Lit,
        bound: Bound,
        case_literal: Lit,
        hints: [&[BoundHint]; 2],
    ) -> BoundId {
        self.apply_sum_rule(|kernel| kernel.derive_bound(condition, bound, case_literal, hints))
    }

    fn index_constraint(&mut self, id: ConstraintId) -> u32 {
        self.apply_sum_rule(|kernel| kernel.index_constraint(id))
    }

    fn derive_clause(
        &mut self,
        clause: &[Lit],
        reason: SumReason<'_>,
        keeps_clause: bool,
    ) -> ConstraintId {
        let reason = match reason {
            SumReason::Bounds(hints) => kernel::SumReason::Bounds(hints),
            SumReason::Constraint(index) => kernel::SumReason::Constraint(index),
            SumReason::Parity(index) => kernel::SumReason::Parity(index),
        };
        if keeps_clause {
            return self.apply_step(|kernel, id| kernel.derive_clause(Some(id), clause, reason));
        }
        self.apply_sum_rule(|kernel| kernel.derive_clause(None, clause, reason));
        0
    }

    fn import_parity(&mut self, ids: [ConstraintId; 2]) -> u32 {
        self.apply_sum_rule(|kernel| kernel.import_parity(ids))
    }

    fn define_parity(&mut self, literal: Lit, inputs: &[Lit]) -> u32 {
        self.apply_sum_rule(|kernel| kernel.define_parity(literal, inputs))
    }

    fn add_parities(&mut self, indices: &[u32]) -> u32 {
        self.apply_sum_rule(|kernel| kernel.add_parities(indices))
    }

    fn save_checkpoint(&mut self) {
        self.kernel.save_checkpoint();
    }

    fn restore_checkpoint(&mut self, kept_bounds: &mut [BoundId]) {
        self.apply_sum_rule(|kernel| kernel.restore_checkpoint(kept_bounds));
    }

    fn clear_sums(&mut self) {
        self.kernel.clear_sums();
    }
}

pub(crate) fn describe_kernel_error(error: KernelError) -> String {
    match error {
        KernelError::NoConflict => "unit propagation reaches no conflict".to_owned(),
        KernelError::UnknownHint(id) => format!("it uses constraint {id}, which is not live"),
        KernelError::InvalidOperations => {
            "its operations lack an operand, leave several results, or have a factor below 1"
                .to_owned()
        }
        KernelError::Overflow => "a coefficient or degree exceeds 2^124".to_owned(),
        KernelError::NotFresh(variable) => {
            format!("it defines variable {variable}, which is in use")
        }
        KernelError::InvalidPremise => {
            "it is a premise that was not declared, or has a variable that was not".to_owned()
        }
        other => format!("the kernel rejects it with {other:?}"),
    }
}
