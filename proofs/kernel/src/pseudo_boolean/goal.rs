//! Proof goals and their justifications.

use super::constraint::Constraint;

/// The claim that `assumptions` imply `conclusion`, or a contradiction if there is none.
#[derive(Clone, Debug, Default)]
pub struct Goal {
    /// The constraints assumed in addition to the live constraints.
    pub assumptions: Vec<Constraint>,
    /// The constraint to derive, or `None` to derive a contradiction.
    pub conclusion: Option<Constraint>,
}

impl From<Constraint> for Goal {
    fn from(conclusion: Constraint) -> Self {
        Self {
            assumptions: Vec::new(),
            conclusion: Some(conclusion),
        }
    }
}

/// The hints that prove a [`Goal`]. The search that produces them is untrusted.
#[derive(Clone, Debug, Default)]
pub struct Justification {
    /// Constraints that propagate with no assumption. Their literals are cached for later steps.
    pub unit_hints: Vec<u64>,
    /// A constraint that implies the conclusion syntactically, possibly under those literals.
    pub antecedent_id: Option<u64>,
    /// Without `antecedent_id`, the constraints that propagate the negated goal to a conflict.
    pub hints: Vec<u64>,
}
