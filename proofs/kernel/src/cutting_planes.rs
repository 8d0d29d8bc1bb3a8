//! Checks cutting-planes proofs about linear constraints, using a subset of VeriPB's rules.
//!
//! Invariant: for each solution of the premises that costs less than the cutoff, the live
//! constraints have a solution of the same cost. Deletion preserves it, and so does adding what they
//! imply. A definition assigns a variable that occurs in no other constraint. A witness changes no
//! variable of the objective or of a constraint that is not a clause, and no premise may follow it.
//!
//! Clauses are stored and checked by a [`Kernel`], at the same cost as in a clausal proof.

use crate::assignment::PropagationResult;
use crate::lemma::{KernelError, Lemma, RedundancyKind};
use crate::linear::{Linear, Operation, Term};
use crate::live::{Kernel, Refutation};
use crate::store::IdMap;
use crate::sums::SumTable;

/// A verified lower bound on the objective under the premises. Only this crate can construct one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LowerBound(pub(crate) i128);

impl LowerBound {
    /// The value of the lower bound on the objective.
    pub fn cost(self) -> i128 {
        self.0
    }
}

/// A set of linear constraints that changes only by checked steps. Each method that adds a
/// constraint takes an `id`, which must not be live, and returns the first error.
pub struct CuttingPlanes {
    pub(crate) clauses: Kernel,
    pub(crate) sums: SumTable,
    /// The live constraints that are not clauses.
    linear_constraints: IdMap<Linear>,
    /// The maximum variable allowed in the premises and the objective.
    max_variable: u32,
    /// False once a witness has been used. The rules for sums depend on this too.
    pub(crate) accepts_premises: bool,
    objective: Vec<Term>,
    cutoff: Option<i128>,
}

#[allow(clippy::missing_errors_doc, reason = "the type's comment covers all")]
impl CuttingPlanes {
    /// Creates an empty set. Premises may use the variables up to `max_variable`.
    pub fn new(max_variable: u32, objective: &[Term]) -> Self {
        let objective_variables = objective.iter().map(|term| term.1.unsigned_abs());
        Self {
            clauses: Kernel::default(),
            sums: SumTable::default(),
            linear_constraints: IdMap::default(),
            max_variable: objective_variables.fold(max_variable, u32::max),
            accepts_premises: true,
            objective: objective.to_vec(),
            cutoff: None,
        }
    }

    /// Adds a premise, unchecked. Steps may come between premises, so that few need be live at once.
    pub fn add_premise(&mut self, id: u64, premise: Linear) -> Result<(), KernelError> {
        let is_declared = |term: &Term| term.1.unsigned_abs() <= self.max_variable;
        if !self.accepts_premises || !premise.terms().iter().all(is_declared) {
            return Err(KernelError::InvalidPremise);
        }
        self.insert(id, premise)
    }

    /// Defines a fresh literal as equivalent to `definition`. Adds that the literal implies the
    /// definition under `id`, and the converse under `id + 1`.
    pub fn define_literal(
        &mut self,
        id: u64,
        literal: i32,
        definition: Linear,
    ) -> Result<(), KernelError> {
        let variable = literal.unsigned_abs();
        let is_self_referential = definition
            .terms()
            .iter()
            .any(|term| term.1.unsigned_abs() == variable);
        if !self.is_fresh(literal) || is_self_referential {
            return Err(KernelError::NotFresh(variable));
        }
        self.clauses.register_literal(literal)?;
        let converse = definition.negated()?.or_literal(literal)?;
        self.insert(id, definition.or_literal(-literal)?)?;
        self.insert(id.saturating_add(1), converse)
    }

    /// Whether the variable of `literal` exceeds `max_variable` and has occurred in no step.
    pub fn is_fresh(&self, literal: i32) -> bool {
        let variable = literal.unsigned_abs();
        variable > self.max_variable && !self.clauses.numbering.contains(variable)
    }

    /// Adds the one inequality that the operations leave on the stack.
    pub fn add_combination(
        &mut self,
        id: u64,
        operations: impl IntoIterator<Item = Operation>,
    ) -> Result<(), KernelError> {
        let result = Linear::evaluate_operations(operations, |id| self.constraint(id))?;
        self.insert(id, result)
    }

    /// Adds a lemma that one live constraint [implies](Linear::implies).
    pub fn add_weakening(
        &mut self,
        id: u64,
        lemma: Linear,
        antecedent_id: u64,
    ) -> Result<(), KernelError> {
        if !self.constraint(antecedent_id)?.implies(&lemma) {
            return Err(KernelError::NotImplied(antecedent_id));
        }
        self.insert(id, lemma)
    }

    /// Adds a lemma whose negation and hints, propagated to a fixpoint, reach a conflict.
    pub fn add_rup(&mut self, id: u64, lemma: Linear, hints: &[i64]) -> Result<(), KernelError> {
        let negation = lemma.negated()?;
        self.clauses.assignment.backtrack_to(0);
        self.propagate_to_conflict(&negation, hints)?;
        self.insert(id, lemma)
    }

    /// Like [`Self::add_rup`], and as fast as a [`Kernel`] if the hints are clauses in
    /// the right order. A repeated literal counts once.
    #[inline]
    pub fn add_rup_clause(
        &mut self,
        id: u64,
        clause: &[i32],
        hints: &[i64],
    ) -> Result<(), KernelError> {
        self.check_id(id)?;
        let lemma = Lemma {
            id,
            clause,
            hints,
            ..Lemma::default()
        };
        if self.clauses.add_implied(&lemma).is_ok() {
            return Ok(());
        }
        let Kernel {
            assignment,
            numbering,
            ..
        } = &mut self.clauses;
        let is_tautology = assignment.falsify_clause(clause, numbering)?;
        if !is_tautology {
            self.propagate_to_conflict(&Linear::default(), hints)?;
        }
        self.clauses.is_refuted |= clause.is_empty();
        self.clauses.add_unchecked(id, clause)
    }

    /// Adds a clause that is RUP, RAT, PR or SR by hints that are clauses.
    pub fn add_redundant(&mut self, lemma: &Lemma) -> Result<RedundancyKind, KernelError> {
        self.check_id(lemma.id)?;
        // With no witness, any literal of the clause may be the pivot.
        let is_rat = lemma.witness.is_empty() && lemma.substitution.is_empty();
        let assigned_literals = if is_rat { lemma.clause } else { lemma.witness };
        let changed_variables = assigned_literals
            .iter()
            .chain(lemma.substitution.iter().step_by(2));
        let mut changed_variables =
            Vec::from_iter(changed_variables.map(|literal| literal.unsigned_abs()));
        changed_variables.sort_unstable();
        let terms = self
            .linear_constraints
            .values()
            .flat_map(Linear::terms)
            .chain(&self.objective);
        let mut variables = terms.map(|term| term.1.unsigned_abs());
        if variables.any(|variable| changed_variables.binary_search(&variable).is_ok()) {
            return Err(KernelError::WitnessChangesNonClause);
        }
        let redundancy_kind = self.clauses.add(lemma)?;
        self.accepts_premises = false;
        Ok(redundancy_kind)
    }

    /// Adds the constraint objective < `cost`, as after a solution of that cost. Afterwards,
    /// neither a lower bound above `cost` nor a refutation can be concluded.
    pub fn add_cutoff(&mut self, id: u64, cost: i128) -> Result<(), KernelError> {
        let cutoff_constraint = Linear::new(self.objective.clone(), cost)?.negated()?;
        self.cutoff = Some(self.cutoff.map_or(cost, |cutoff| cutoff.min(cost)));
        self.insert(id, cutoff_constraint)
    }

    /// Removes a constraint. Returns false if none has this id.
    #[inline]
    pub fn delete(&mut self, id: u64) -> bool {
        self.clauses.delete(id) || self.linear_constraints.remove(&id).is_some()
    }

    /// Returns `Some` once a contradiction has been added, unless there is a cutoff.
    #[inline]
    pub fn refutation(&self) -> Option<Refutation> {
        self.clauses.refutation().filter(|_| self.cutoff.is_none())
    }

    /// Returns `Some` if `cost` is at most the cutoff, and a contradiction has been added or the constraint
    /// `antecedent_id` [implies](Linear::implies) that the objective reaches it.
    pub fn lower_bound(&self, cost: i128, antecedent_id: u64) -> Option<LowerBound> {
        let bound = Linear::new(self.objective.clone(), cost).ok()?;
        let is_implied = self.clauses.is_refuted
            || self
                .constraint(antecedent_id)
                .unwrap_or_default()
                .implies(&bound);
        (is_implied && self.cutoff.is_none_or(|cutoff| cost <= cutoff)).then_some(LowerBound(cost))
    }

    /// Returns the live constraint with this `id`.
    pub fn constraint(&self, id: u64) -> Result<Linear, KernelError> {
        let Some(clause) = self.clauses.store.find(id) else {
            return self
                .linear_constraints
                .get(&id)
                .cloned()
                .ok_or(KernelError::UnknownHint(id));
        };
        let codes = self.clauses.store.literals(clause).iter();
        Linear::new(
            codes
                .map(|&code| (1, self.clauses.numbering.decode_literal(code)))
                .collect(),
            1,
        )
    }

    /// The literals of a live constraint, if it is a clause.
    pub fn clause(&self, id: u64) -> Option<Vec<i32>> {
        self.clauses.clause(id)
    }

    /// The ids of the live clauses, oldest first.
    pub fn clause_ids(&self) -> impl Iterator<Item = u64> {
        self.clauses.live_ids()
    }

    /// The ids of the live constraints that are not clauses, in arbitrary order.
    pub fn linear_ids(&self) -> impl Iterator<Item = u64> {
        self.linear_constraints.keys().copied()
    }

    /// Whether a contradiction has been added, possibly derived from the cutoff.
    #[inline]
    pub fn has_contradiction(&self) -> bool {
        self.clauses.is_refuted
    }

    #[inline]
    pub(crate) fn check_id(&self, id: u64) -> Result<(), KernelError> {
        let is_live =
            self.linear_constraints.contains_key(&id) || self.clauses.store.find(id).is_some();
        if is_live {
            Err(KernelError::IdInUse(id))
        } else {
            Ok(())
        }
    }

    /// Assigns a code to each literal, so that its variable is no longer fresh.
    fn register_variables(&mut self, constraint: &Linear) -> Result<(), KernelError> {
        let mut terms = constraint.terms().iter();
        terms.try_for_each(|term| self.clauses.register_literal(term.1).map(drop))
    }

    fn insert(&mut self, id: u64, constraint: Linear) -> Result<(), KernelError> {
        self.check_id(id)?;
        self.clauses.is_refuted |= constraint.is_contradiction();
        if constraint.is_clause() {
            let clause = Vec::from_iter(constraint.terms().iter().map(|term| term.1));
            return self.clauses.add_unchecked(id, &clause);
        }
        self.register_variables(&constraint)?;
        self.linear_constraints.insert(id, constraint);
        Ok(())
    }

    /// Propagates `assumption` and the hints from the current assignment, to a fixpoint.
    fn propagate_to_conflict(
        &mut self,
        assumption: &Linear,
        hints: &[i64],
    ) -> Result<(), KernelError> {
        loop {
            let trail_length = self.clauses.assignment.trail_length();
            if propagate_linear(assumption, &mut self.clauses)? {
                return Ok(());
            }
            for hint in hints {
                if self.propagate_hint(hint.unsigned_abs())? {
                    return Ok(());
                }
            }
            if self.clauses.assignment.trail_length() == trail_length {
                return Err(KernelError::NoConflict);
            }
        }
    }

    fn propagate_hint(&mut self, id: u64) -> Result<bool, KernelError> {
        let Kernel {
            store, assignment, ..
        } = &mut self.clauses;
        if let Some(clause) = store.find(id) {
            let result = assignment.propagate_clause(store.literals(clause));
            return Ok(matches!(result, PropagationResult::Conflict));
        }
        propagate_linear(
            self.linear_constraints
                .get(&id)
                .ok_or(KernelError::UnknownHint(id))?,
            &mut self.clauses,
        )
    }
}

/// Propagates a constraint under the kernel's assignment. Its *slack* is how far the literals that
/// are not false exceed the degree, so an unassigned literal with a larger weight must be true.
/// Returns whether the constraint is violated.
fn propagate_linear(constraint: &Linear, kernel: &mut Kernel) -> Result<bool, KernelError> {
    let mut slack = -constraint.degree();
    for &(weight, literal) in constraint.terms() {
        let code = kernel.register_literal(literal)?;
        slack += if kernel.assignment.is_false(code) {
            0
        } else {
            weight
        };
    }
    for &(_, literal) in constraint.terms().iter().filter(|term| term.0 > slack) {
        let code = kernel.register_literal(literal)?;
        if !kernel.assignment.is_false(code) {
            kernel.assignment.assign_false(code ^ 1);
        }
    }
    Ok(slack < 0)
}
