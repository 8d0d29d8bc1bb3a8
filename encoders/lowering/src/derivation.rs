//! Derives an encoding's clauses from its constraint, after Gocht, Martins, Nordström and Oertel,
//! *Certified CNF Translations for Pseudo-Boolean Solving*.
//!
//! Each new variable is defined as "this sum reaches that degree". This file has the steps on
//! inequalities over literals, which suit short sums. `sums.rs` has those for long ones.
//!
//! Nothing here is trusted: a bug makes the kernel reject a step.

use rustc_hash::FxHashMap;
use toughnut_cnf::Lit;
use toughnut_constraints::{
    BoundHint, ConstraintId, Inequality, Operation, Prover, SumReason, Term, Weight,
};

use crate::logger::ProofLogger;
use crate::sum_types::{Addend, Expansion, PartialSum};

#[derive(Clone, Copy, Default)]
pub(crate) enum ClauseReason {
    /// The clause follows by unit propagation on `propagation_hints`.
    #[default]
    Propagation,
    Bounds,
    /// The negated clause violates the constraint at this index in a `SumProver`.
    IndexedConstraint(u32),
    /// The negated clause violates the parity row at this index in a `SumProver`.
    Parity(u32),
    /// The negated clause violates this constraint, in a prover without sum rules.
    Constraint(ConstraintId),
}

/// The proof's representation of an XOR constraint.
#[derive(Clone, Copy)]
pub(crate) enum ParityEquation {
    /// The index of its parity row, in a prover with rules for sums.
    Row(u32),
    /// The ≥ and ≤ inequalities, without sum rules. Only the XOR's literals have odd weights.
    Inequalities([ConstraintId; 2]),
}

pub(crate) struct Derivation<'a> {
    pub logger: ProofLogger<'a>,
    /// The constraint that is being encoded, as "at least"; and as "at most" if it is an equation.
    pub premises: [ConstraintId; 2],
    /// The literal under which the premise holds, or 0.
    pub premise_condition: Lit,
    /// A cached premise id, with the reason for clauses that follow from that premise alone.
    indexed_premise: Option<(ConstraintId, ClauseReason)>,
    /// The reason for the next clause. It is reset after each clause.
    pub reason: ClauseReason,
    /// The hints for `ClauseReason::Propagation`. They stay until they are replaced.
    pub propagation_hints: Vec<ConstraintId>,
    pub bound_hints: Vec<BoundHint>,
    /// A stack of the sum tree's unvisited nodes.
    pub partial_sums: Vec<PartialSum>,
    pub expansion: Expansion,
    /// The inequalities that define each variable, until they are deleted.
    definitions: FxHashMap<Lit, [ConstraintId; 2]>,
    /// The constraints that `end_constraint` deletes.
    pub temporary_ids: Vec<ConstraintId>,
    operations: Vec<Operation>,
    /// The highest variable. Those above the formula's occur in the proof alone.
    pub variable_count: u32,
}

impl<'a> Derivation<'a> {
    pub fn new(logger: ProofLogger<'a>, variable_count: u32) -> Self {
        Self {
            logger,
            premises: [0; 2],
            premise_condition: 0,
            indexed_premise: None,
            reason: ClauseReason::default(),
            propagation_hints: Vec::new(),
            bound_hints: Vec::new(),
            partial_sums: Vec::new(),
            expansion: Expansion::default(),
            definitions: FxHashMap::default(),
            temporary_ids: Vec::new(),
            operations: Vec::new(),
            variable_count,
        }
    }

    fn prover(&mut self) -> &mut dyn Prover {
        self.logger.prover()
    }

    pub fn premise(&self) -> ConstraintId {
        self.premises[0]
    }

    /// Returns the reason for the short clauses that constraint `id` implies alone.
    fn index_constraint(&mut self, id: ConstraintId) -> ClauseReason {
        match self.prover().as_sum_prover() {
            Some(prover) => ClauseReason::IndexedConstraint(prover.index_constraint(id)),
            None => ClauseReason::Constraint(id),
        }
    }

    /// Like [`index_constraint`](Self::index_constraint), and deletes `id` as soon as possible.
    pub fn take_constraint(&mut self, id: ConstraintId) -> ClauseReason {
        let reason = self.index_constraint(id);
        match reason {
            ClauseReason::Constraint(_) => self.temporary_ids.push(id),
            _ => self.prover().delete(&[id]),
        }
        reason
    }

    /// Derives the next clause, which is short, from the premise alone.
    pub fn use_indexed_premise(&mut self) {
        self.reason = match self.indexed_premise {
            Some((id, reason)) if id == self.premise() => reason,
            _ => self.index_constraint(self.premise()),
        };
        self.indexed_premise = Some((self.premise(), self.reason));
    }

    /// Allocates a variable that occurs only in the proof.
    pub fn new_proof_variable(&mut self) -> Lit {
        self.variable_count += 1;
        self.variable_count as Lit
    }

    /// Defines `variable` as Σ `terms` ≥ `degree`. Weights must be positive and variables distinct.
    /// Returns the inequalities implied by `variable` and by its negation.
    pub fn define(&mut self, variable: Lit, terms: &[Term], degree: Weight) -> [ConstraintId; 2] {
        let ids = self.prover().define(variable, terms, degree);
        self.definitions.insert(variable, ids);
        self.temporary_ids.extend(ids);
        ids
    }

    /// Deletes the definitions of `variables`, which occur in no later clause, to save memory.
    pub fn delete_definitions(&mut self, variables: impl IntoIterator<Item = Lit>) {
        if self.definitions.is_empty() {
            return;
        }
        let definitions = variables
            .into_iter()
            .filter_map(|variable| self.definitions.remove(&variable));
        let mut ids = Vec::from_iter(definitions.flatten());
        ids.sort_unstable();
        let Some(&first) = ids.first() else { return };
        let start = self
            .temporary_ids
            .iter()
            .rposition(|&id| id == first)
            .unwrap_or(0);
        let mut recent_ids = self.temporary_ids.split_off(start);
        ids = recent_ids
            .extract_if(.., |id| ids.binary_search(id).is_ok())
            .collect();
        self.temporary_ids.append(&mut recent_ids);
        self.prover().delete(&ids);
    }

    /// Adds up `addends`, and applies `final_operations`. The result is deleted with the premise.
    pub fn combine_temporarily(
        &mut self,
        addends: &[Addend],
        final_operations: &[Operation],
    ) -> ConstraintId {
        let id = self.combine(addends, final_operations);
        self.temporary_ids.push(id);
        id
    }

    /// Like [`combine_temporarily`](Self::combine_temporarily), but the caller deletes the result.
    pub fn combine(&mut self, addends: &[Addend], final_operations: &[Operation]) -> ConstraintId {
        self.operations.clear();
        for (index, &(id, factor)) in addends.iter().enumerate() {
            self.operations.push(Operation::Constraint(id));
            self.operations
                .extend((factor > 1).then_some(Operation::Multiply(factor)));
            self.operations
                .extend((index > 0).then_some(Operation::Add));
        }
        self.operations.extend(final_operations);
        self.logger.prover().combine(&self.operations)
    }

    pub fn derive_clause(&mut self, clause: &[Lit]) {
        match std::mem::take(&mut self.reason) {
            ClauseReason::Propagation => self
                .logger
                .derive_clause_by_propagation(clause, &self.propagation_hints),
            ClauseReason::Bounds if self.prover().as_sum_prover().is_some() => {
                let reason = SumReason::Bounds(&self.bound_hints);
                self.logger.derive_clause_by_sums(clause, reason);
            }
            ClauseReason::Bounds => match self.expansion.to_addends(&self.bound_hints, 0)[..] {
                [] => self.logger.derive_clause_by_propagation(clause, &[]),
                [(id, _)] => self.logger.derive_clause_by_propagation(clause, &[id]),
                ref addends => {
                    let sum = self.combine(addends, &[]);
                    self.logger.derive_clause_by_propagation(clause, &[sum]);
                    self.prover().delete(&[sum]);
                }
            },
            ClauseReason::IndexedConstraint(index) => {
                let reason = SumReason::Constraint(index);
                self.logger.derive_clause_by_sums(clause, reason);
            }
            ClauseReason::Parity(index) => self
                .logger
                .derive_clause_by_sums(clause, SumReason::Parity(index)),
            ClauseReason::Constraint(id) => self.logger.derive_clause_by_propagation(clause, &[id]),
        }
    }

    /// Saturates the premise and divides it, as [`crate::weighted::normalise_inequality`] does.
    pub fn normalise_premise(&mut self, inequality: &Inequality, divisor: Weight) {
        let is_saturated = inequality
            .terms
            .iter()
            .all(|term| term.0 <= inequality.degree);
        if divisor > 1 || !is_saturated {
            let steps = [Operation::Saturate, Operation::Divide(divisor)];
            self.premises[0] = self.combine_temporarily(&[(self.premise(), 1)], &steps);
        }
    }

    /// Deletes everything derived for the constraint except its clauses.
    pub fn end_constraint(&mut self) {
        self.logger.prover().delete(&self.temporary_ids);
        match self.prover().as_sum_prover() {
            Some(prover) => prover.clear_sums(),
            None => self.expansion = Expansion::default(),
        }
        self.indexed_premise = None;
        self.temporary_ids.clear();
        self.propagation_hints.clear();
        if !self.definitions.is_empty() {
            self.definitions = FxHashMap::default();
        }
    }
}
