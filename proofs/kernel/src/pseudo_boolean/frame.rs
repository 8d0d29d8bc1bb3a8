//! The open blocks of a proof, with their remaining goals.

use std::collections::BTreeSet;

use super::constraint::{Constraint, Substitution};
use super::database::Database;
use super::error::{RuleError, RuleResult};
use super::goal::Goal;
use super::order::Scope;
use crate::linear::Linear;

/// The state change applied when a subproof ends.
pub(super) enum SubproofEffect {
    Add { lemma: Constraint, is_core: bool },
    Delete,
    SetObjective(Linear),
    Reflexivity,
    Transitivity,
}

pub(super) enum NumberedGoal {
    /// An unproved goal, and the scope to which its proof is restricted, if any.
    Open(Goal, Option<Scope>),
    /// The order's definition with this index, which holds by reflexivity but may still be proved.
    Optional(usize),
    Proved,
}

pub(super) struct Subproof {
    pub effect: SubproofEffect,
    /// The rule's witness, if it has one.
    pub witness: Option<Substitution>,
    pub numbered_goals: Vec<NumberedGoal>,
    pub constraint_goals: BTreeSet<u64>,
    pub needs_contradiction: bool,
}

pub(super) enum Block {
    Subproof(Subproof),
    Scope(Scope),
    /// A `proofgoal` block. The goal is already marked proved, so a contradiction must end the
    /// block.
    Goal,
}

/// An open block. The constraints from `start_id` on are removed when it ends.
pub(super) struct Frame {
    pub start_id: u64,
    pub block: Block,
}

impl Subproof {
    pub fn new(effect: SubproofEffect) -> Self {
        Self {
            effect,
            witness: None,
            numbered_goals: Vec::new(),
            constraint_goals: BTreeSet::new(),
            needs_contradiction: false,
        }
    }

    pub fn push_goal(&mut self, goal: impl Into<Goal>, scope: Option<Scope>) {
        (self.numbered_goals).push(NumberedGoal::Open(goal.into(), scope));
    }

    pub fn get_constraint_goal(&self, id: u64, database: &Database) -> RuleResult<Goal> {
        let (constraint, _) = database.find(id).ok_or(RuleError::NotLive(id))?;
        Ok(Goal::from(match &self.witness {
            Some(witness) => constraint.substitute(|literal| witness.get_image(literal))?,
            None => constraint.clone(),
        }))
    }
}
