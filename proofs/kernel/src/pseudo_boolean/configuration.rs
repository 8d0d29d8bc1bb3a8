//! The state of a proof, and the rules that have no subproof. The module `pseudo_boolean` numbers
//! the invariants.

use std::rc::Rc;

use super::constraint::{Constraint, Substitution};
use super::database::Database;
use super::error::{RuleError, RuleResult, require};
use super::frame::Frame;
use super::goal::{Goal, Justification};
use super::order::{LoadedOrder, Order, OrderDraft};
use crate::cutting_planes::LowerBound;
use crate::lemma::KernelError;
use crate::linear::{Linear, Operation};
use crate::live::Refutation;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum VariableRole {
    Unused,
    Ordinary,
    Auxiliary,
}

/// The state of a proof, which changes only by checked steps. Each method returns the first error.
/// Tables are indexed by variable, so the caller should number variables densely.
#[derive(Default)]
pub struct Configuration {
    pub(super) database: Database,
    /// The objective f, stored as the inequality f ≥ 0: f is the left-hand side minus the degree.
    pub(super) objective: Option<Linear>,
    pub(super) cutoff: Option<i128>,
    pub(super) order: Option<LoadedOrder>,
    /// `Some` if this configuration defines an order, and has no premises.
    pub(super) draft: Option<OrderDraft>,
    pub(super) frames: Vec<Frame>,
    /// The base is the core and all constraints with a lower id. 0 until a deletion is unchecked.
    pub(super) base_end_id: u64,
    pub(super) strengthens_to_core: bool,
    pub(super) variable_roles: Vec<VariableRole>,
}

#[allow(clippy::missing_errors_doc, reason = "the type's comment covers all")]
impl Configuration {
    /// Starts from `premises`, which get the ids 1, 2, ... `objective` is the inequality f ≥ 0.
    pub fn new(
        premises: impl IntoIterator<Item = Constraint>,
        objective: Option<Linear>,
    ) -> RuleResult<Self> {
        let mut configuration = Self::default();
        for premise in premises {
            configuration.insert(premise, true)?;
        }
        let terms = objective.iter().flat_map(Linear::terms);
        configuration.declare_variables(terms.map(|term| term.1), VariableRole::Ordinary)?;
        Ok(Self {
            objective,
            ..configuration
        })
    }

    /// The live constraints.
    #[inline]
    pub fn database(&self) -> &Database {
        &self.database
    }

    /// The inequality f ≥ 0 for the current objective f.
    pub fn objective(&self) -> Option<&Linear> {
        self.objective.as_ref()
    }

    /// The minimum cost recorded by a solution or by [`Self::add_cutoff`].
    pub fn cutoff(&self) -> Option<i128> {
        self.cutoff
    }

    /// Whether every deletion from the core has been checked.
    pub fn are_deletions_checked(&self) -> bool {
        self.base_end_id == 0
    }

    /// Whether redundance and dominance add to the core.
    pub fn strengthens_to_core(&self) -> bool {
        self.strengthens_to_core
    }

    /// Updates the occurrence lists for `literals`, which speeds up [`Database::get_candidates`].
    pub fn update_occurrences(&mut self, literals: &[i32]) {
        if self.frames.is_empty() {
            self.database.find_occurrences(literals);
        }
    }

    /// Adds the result of a cutting-planes derivation.
    pub fn add_combination(&mut self, operations: &[Operation]) -> RuleResult {
        self.insert(self.database.evaluate_derivation(operations)?, false)
    }

    /// Adds the result of `a b + s c + s …`, where `ids` are a, b, c, ...
    #[inline]
    pub fn add_resolvent(&mut self, ids: &[u64]) -> RuleResult {
        if let Some(resolvent) = self.database.resolve_clauses(ids) {
            // The resolvent's variables occur in live constraints, so they are already declared.
            self.database.insert(resolvent, false);
            return Ok(());
        }
        let steps = ids.iter().enumerate().flat_map(|(position, &id)| {
            let operations = [
                Operation::Constraint(id),
                Operation::Add,
                Operation::Saturate,
            ];
            operations
                .into_iter()
                .take(if position == 0 { 1 } else { 3 })
        });
        self.add_combination(&Vec::from_iter(steps))
    }

    /// Adds a lemma whose negation and `hints` alone propagate to a conflict.
    #[inline]
    pub fn add_rup(&mut self, lemma: Constraint, hints: &[u64]) -> RuleResult {
        self.database.check_hints(&lemma, hints)?;
        self.insert(lemma, false)
    }

    /// Adds a lemma that the live constraints imply.
    pub fn add_implied(&mut self, lemma: Constraint, justification: &Justification) -> RuleResult {
        let goal = Goal::from(lemma);
        self.database.check_goal(&goal, justification)?;
        (goal.conclusion).map_or(Ok(()), |lemma| self.insert(lemma, false))
    }

    /// Deletes a constraint with no check.
    #[inline]
    pub fn delete(&mut self, id: u64) -> RuleResult<Constraint> {
        self.require_top_level()?;
        let (_, is_core) = self.database.find(id).ok_or(RuleError::NotLive(id))?;
        if is_core || id < self.base_end_id {
            self.reset_base();
        }
        self.database.remove(id)
    }

    /// Moves a constraint to the core.
    pub fn move_to_core(&mut self, id: u64) -> RuleResult {
        self.require_top_level()?;
        self.database.move_to_core(id)
    }

    /// Turns strengthening to the core on or off. Turning it on moves all constraints to the core.
    pub fn set_strengthening_to_core(&mut self, is_enabled: bool) -> RuleResult {
        self.require_top_level()?;
        self.strengthens_to_core = is_enabled;
        if is_enabled {
            self.database.core_end_id = self.database.next_id();
        }
        Ok(())
    }

    /// Loads `order` over `literals`, and moves all constraints to the core. `None` unloads it.
    pub fn load_order(&mut self, order: Option<Rc<Order>>, literals: Vec<i32>) -> RuleResult {
        self.require_top_level()?;
        let Some(order) = order else {
            self.order = None;
            return Ok(());
        };
        self.declare_variables(literals.iter().copied(), VariableRole::Ordinary)?;
        let auxiliary_variables = order.auxiliary_variables().iter().copied();
        self.declare_variables(auxiliary_variables, VariableRole::Auxiliary)?;
        self.order = Some(LoadedOrder::new(order, literals)?);
        self.database.core_end_id = self.database.next_id();
        Ok(())
    }

    /// Checks that every extension of `literals` satisfies the live constraints, and returns the
    /// objective's value, which lowers the cutoff. While [deletions are
    /// checked](Self::are_deletions_checked), the premises have a solution that costs at most that.
    pub fn check_solution(&mut self, literals: &[i32]) -> RuleResult<i128> {
        self.require_top_level()?;
        let mut values = Substitution::default();
        (literals.iter()).for_each(|&literal| values.insert(literal, Substitution::TRUE));
        let apply_solution =
            |constraint: &Constraint| constraint.substitute(|l| values.get_image(l));
        for (_, constraint) in self.database.iter() {
            let is_satisfied = apply_solution(constraint)?.degree() <= 0;
            require(
                is_satisfied,
                "a solution must satisfy every live constraint",
            )?;
        }
        let objective = apply_solution(&self.objective.clone().unwrap_or_default().into())?;
        let is_constant = objective.terms().next().is_none();
        require(
            is_constant,
            "a solution must assign every variable of the objective",
        )?;
        self.lower_cutoff(-objective.degree());
        Ok(-objective.degree())
    }

    /// Adds f < `cost` to the core. No bound above `cost`, and no refutation, can be concluded then.
    pub fn add_cutoff(&mut self, cost: i128) -> RuleResult {
        self.require_top_level()?;
        let constraint = self.get_objective_bound(cost)?.negate()?;
        self.lower_cutoff(cost);
        self.insert(constraint, true)
    }

    /// Returns the constraint f ≥ `cost`.
    pub fn get_objective_bound(&self, cost: i128) -> RuleResult<Constraint> {
        let objective = self.require_objective()?;
        let degree = cost.checked_add(objective.degree());
        let degree = degree.ok_or(KernelError::Overflow)?;
        Ok(Linear::new(objective.terms().to_vec(), degree)?.into())
    }

    /// Concludes that the premises have no solution, from the contradiction `id`.
    pub fn conclude_refutation(&self, id: u64) -> RuleResult<Refutation> {
        self.require_top_level()?;
        let has_no_cutoff = self.cutoff.is_none();
        require(
            has_no_cutoff,
            "a refutation must not follow a solution or `obji`",
        )?;
        let is_contradiction = self.database.get(id)?.is_contradiction();
        require(is_contradiction, "the hint must be a contradiction")?;
        Ok(Refutation(()))
    }

    /// Concludes that no solution of the premises costs less than `cost`, from the constraint `id`.
    pub fn conclude_lower_bound(&self, cost: i128, id: Option<u64>) -> RuleResult<LowerBound> {
        self.require_top_level()?;
        let is_below_cutoff = self.cutoff.is_none_or(|cutoff| cost <= cutoff);
        require(
            is_below_cutoff,
            "the lower bound must not exceed a solution's cost or `obji`",
        )?;
        let tautology = Constraint::from(Linear::default());
        let antecedent = id.map_or(Ok(&tautology), |id| self.database.get(id))?;
        let is_implied = antecedent.implies(&self.get_objective_bound(cost)?);
        require(is_implied, "a constraint must imply the lower bound")?;
        Ok(LowerBound(cost))
    }

    pub(super) fn require_top_level(&self) -> RuleResult {
        let is_top_level = self.frames.is_empty() && self.draft.is_none();
        require(
            is_top_level,
            "the rule is not allowed in a subproof or an order",
        )
    }

    pub(super) fn require_objective(&self) -> RuleResult<&Linear> {
        let error = RuleError::Precondition("the rule requires an objective");
        self.objective.as_ref().ok_or(error)
    }

    fn lower_cutoff(&mut self, cost: i128) {
        self.cutoff = Some(self.cutoff.map_or(cost, |cutoff| cutoff.min(cost)));
    }

    /// Restores invariants 2 and 4 at an unchecked deletion from the base.
    pub(super) fn reset_base(&mut self) {
        self.base_end_id = self.database.next_id();
        if self.order.is_some() || self.strengthens_to_core {
            self.database.core_end_id = self.base_end_id;
        }
    }

    /// Maintains invariant 5: a variable keeps its first role.
    #[inline]
    pub(super) fn declare_variables(
        &mut self,
        mut literals: impl Iterator<Item = i32>,
        role: VariableRole,
    ) -> RuleResult {
        literals.try_for_each(|literal| {
            let variable = literal.unsigned_abs() as usize;
            if variable == 0 || variable >= Substitution::TRUE as usize {
                return Err(KernelError::NotALiteral.into());
            } else if self.variable_roles.len() <= variable {
                (self.variable_roles).resize(variable + 1, VariableRole::Unused);
            }
            let current_role = &mut self.variable_roles[variable];
            if *current_role == VariableRole::Unused {
                *current_role = role;
            }
            let is_consistent = *current_role == role;
            require(
                is_consistent,
                "an order's auxiliary variable may occur only in subproofs",
            )
        })
    }

    #[inline]
    pub(super) fn insert(&mut self, constraint: Constraint, is_core: bool) -> RuleResult {
        if self.frames.is_empty() {
            let literals = constraint.terms().map(|term| term.1);
            self.declare_variables(literals, VariableRole::Ordinary)?;
        }
        self.database.insert(constraint, is_core);
        Ok(())
    }
}
