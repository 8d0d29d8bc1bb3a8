//! Preorders on assignments: M. Anders et al., "Faster Certified Symmetry Breaking Using Orders With
//! Auxiliary Variables", 2025.
//!
//! An order has a *specification* S(u, v, a) and a *definition* D(u, v, a), over left, right and
//! auxiliary variables. u ⪯ v holds if some a satisfies both. S is derived from nothing with
//! witnesses that change only a, so for all u and v some a satisfies it. Hence assuming S, for
//! variables a that occur nowhere else, excludes no assignment of the other variables. Deriving D
//! from S then shows u ⪯ v, and deriving a contradiction from both shows the contrary.

use std::collections::HashSet;
use std::rc::Rc;

use super::constraint::{Constraint, Substitution};
use super::error::{RuleResult, require};

/// A relation that has been proved reflexive and transitive.
#[derive(Default)]
pub struct Order {
    pub(super) left: Vec<i32>,
    pub(super) right: Vec<i32>,
    pub(super) auxiliary: Vec<i32>,
    pub(super) specification: Vec<Constraint>,
    pub(super) definition: Vec<Constraint>,
}

impl Order {
    /// The variables that the specification defines.
    pub fn auxiliary_variables(&self) -> &[i32] {
        &self.auxiliary
    }

    /// Returns the substitution that maps the left, right and auxiliary variables to `images`.
    pub(super) fn bind_variables(&self, images: [&[i32]; 3]) -> Substitution {
        let mut substitution = Substitution::default();
        for (variables, images) in [&self.left, &self.right, &self.auxiliary]
            .iter()
            .zip(images)
        {
            for (&variable, &image) in variables.iter().zip(images) {
                substitution.insert(variable, image);
            }
        }
        substitution
    }
}

pub(super) fn substitute_all(
    constraints: &[Constraint],
    substitution: &Substitution,
) -> RuleResult<Vec<Constraint>> {
    let apply_substitution =
        |constraint: &Constraint| constraint.substitute(|l| substitution.get_image(l));
    constraints.iter().map(apply_substitution).collect()
}

/// Returns the set of all variables in `lists`, which must be distinct.
pub(super) fn collect_distinct(lists: &[&[i32]]) -> RuleResult<HashSet<i32>> {
    let variables = lists.concat();
    let is_variable = |variable: &i32| (1..Substitution::TRUE).contains(variable);
    let set = HashSet::from_iter(variables.iter().copied().filter(is_variable));
    require(
        set.len() == variables.len(),
        "an order's variables must be distinct",
    )?;
    Ok(set)
}

/// The comparison whose specification a scope assumes, for an assignment α and a witness ω.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// α∘ω ⪯ α.
    LessEqual,
    /// α ⪯ α∘ω.
    GreaterEqual,
}

/// An order that compares the values of `literals`.
pub(super) struct LoadedOrder {
    order: Rc<Order>,
    literals: Vec<i32>,
    variables: HashSet<i32>,
}

impl LoadedOrder {
    pub fn new(order: Rc<Order>, literals: Vec<i32>) -> RuleResult<Self> {
        let is_complete = literals.len() == order.left.len();
        require(
            is_complete,
            "an order needs one literal for each left variable",
        )?;
        Ok(Self {
            order,
            variables: literals.iter().map(|literal| literal.abs()).collect(),
            literals,
        })
    }

    pub fn definition_count(&self) -> usize {
        self.order.definition.len()
    }

    /// Whether `witness` maps a variable of the order. If not, α∘ω ⪯ α holds by reflexivity.
    pub fn is_affected_by(&self, witness: &Substitution) -> bool {
        (witness.iter()).any(|(variable, _)| self.variables.contains(&variable))
    }

    pub fn get_specification(
        &self,
        scope: Scope,
        witness: &Substitution,
    ) -> RuleResult<Vec<Constraint>> {
        substitute_all(
            &self.order.specification,
            &self.bind_witness(scope, witness),
        )
    }

    pub fn get_definition(
        &self,
        scope: Scope,
        witness: &Substitution,
    ) -> RuleResult<Vec<Constraint>> {
        substitute_all(&self.order.definition, &self.bind_witness(scope, witness))
    }

    fn bind_witness(&self, scope: Scope, witness: &Substitution) -> Substitution {
        let images = Vec::from_iter(self.literals.iter().map(|&l| witness.get_image(l)));
        self.order.bind_variables(match scope {
            Scope::LessEqual => [&images, &self.literals, &[]],
            Scope::GreaterEqual => [&self.literals, &images, &[]],
        })
    }
}

/// An order that is being defined. Until `is_defined`, the live constraints are its specification.
/// Afterwards no witness is allowed, so they are tautologies outside subproofs.
#[derive(Default)]
pub(super) struct OrderDraft {
    pub(super) order: Order,
    pub(super) variables: HashSet<i32>,
    pub(super) auxiliary_variables: HashSet<i32>,
    pub(super) is_defined: bool,
    pub is_reflexive: bool,
    pub is_transitive: bool,
}

impl OrderDraft {
    pub fn allows_witness(&self, witness: &Substitution) -> bool {
        let is_auxiliary = |(variable, _)| self.auxiliary_variables.contains(&variable);
        !self.is_defined && witness.iter().all(is_auxiliary)
    }
}
