//! The live constraints, and the checks that a constraint follows from them.
//!
//! Invariant: each literal of `units[0]` is implied by the live constraints, and each literal of
//! `units[1]` by the core. It was propagated by a reason and by earlier literals, so removing a
//! reason discards the literals from its first one on.

use std::collections::BTreeSet;

use super::constraint::{Constraint, IdMap, Substitution};
use super::error::{RuleError, RuleResult};
use super::goal::{Goal, Justification};
use crate::linear::{Linear, Operation};

/// The hint id that denotes the assumptions of the current step.
pub const ASSUMPTION_HINT: u64 = 0;

/// The index of a literal in a table: twice its variable, plus one if it is negative.
#[inline]
pub fn get_literal_index(literal: i32) -> usize {
    2 * literal.unsigned_abs() as usize + usize::from(literal < 0)
}

#[derive(Default)]
struct Assignment {
    is_true: Vec<bool>,
    trail: Vec<i32>,
    /// By id, the trail position of the first literal that a constraint propagated.
    reason_positions: IdMap<usize>,
}

impl Assignment {
    #[inline]
    fn is_true(&self, literal: i32) -> bool {
        self.is_true[get_literal_index(literal)]
    }

    #[inline]
    fn assign(&mut self, literal: i32) {
        if !std::mem::replace(&mut self.is_true[get_literal_index(literal)], true) {
            self.trail.push(literal);
        }
    }

    fn backtrack(&mut self, length: usize) {
        for literal in self.trail.drain(length.min(self.trail.len())..) {
            self.is_true[get_literal_index(literal)] = false;
        }
    }

    /// Assigns the literals that `constraint` forces. Returns whether it is violated.
    #[inline]
    fn propagate(&mut self, constraint: &Constraint) -> bool {
        if let Some(clause) = constraint.as_clause() {
            // If exactly one literal is non-false, `sum` equals that literal.
            let (count, sum) = clause.iter().fold((0, 0i32), |(count, sum), &literal| {
                let is_non_false = i32::from(!self.is_true(-literal));
                (
                    count + is_non_false,
                    sum.wrapping_add(is_non_false * literal),
                )
            });
            if count == 1 {
                self.assign(sum);
            }
            return count == 0;
        }
        let linear = constraint.to_linear();
        let non_false_terms = linear.terms().iter().filter(|term| !self.is_true(-term.1));
        let slack = non_false_terms.map(|term| term.0).sum::<i128>() - linear.degree();
        for &(weight, literal) in linear.terms() {
            if slack >= 0 && weight > slack && !self.is_true(-literal) {
                self.assign(literal);
            }
        }
        slack < 0
    }
}

struct ConstraintEntry {
    constraint: Constraint,
    is_core: bool,
}

/// The live constraints of a [`Configuration`](super::Configuration), with ids from 1.
#[derive(Default)]
pub struct Database {
    entries: IdMap<ConstraintEntry>,
    last_id: u64,
    /// Every constraint with a lower id is in the core.
    pub(super) core_end_id: u64,
    /// Whether steps may use only the core.
    pub(super) is_core_only: bool,
    contradiction_ids: BTreeSet<u64>,
    /// Occurrence lists by literal, for the ids up to `last_indexed_id`. May contain deleted ids.
    occurrences: Vec<Vec<u64>>,
    last_indexed_id: u64,
    units: [Assignment; 2],
    /// A temporary assignment, which is empty between steps.
    scratch: Assignment,
}

impl Database {
    /// The id of the next constraint.
    #[inline]
    pub fn next_id(&self) -> u64 {
        self.last_id + 1
    }

    /// The number of live constraints.
    pub fn constraint_count(&self) -> usize {
        self.entries.len()
    }

    /// The live constraints and their ids, in arbitrary order.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &Constraint)> {
        (self.entries.iter()).map(|(&id, entry)| (id, &entry.constraint))
    }

    /// A live constraint, and whether it is in the core.
    #[inline]
    pub fn find(&self, id: u64) -> Option<(&Constraint, bool)> {
        let entry = self.entries.get(&id)?;
        Some((&entry.constraint, entry.is_core || id < self.core_end_id))
    }

    /// Returns a constraint that the current step may use.
    ///
    /// # Errors
    /// If `id` is not live, or is outside the core in a core-only step.
    #[inline]
    pub fn get(&self, id: u64) -> RuleResult<&Constraint> {
        match self.find(id) {
            Some((_, false)) if self.is_core_only => Err(RuleError::NotInCore(id)),
            Some((constraint, _)) => Ok(constraint),
            None => Err(RuleError::NotLive(id)),
        }
    }

    /// Whether steps may use only the core.
    pub fn is_core_only(&self) -> bool {
        self.is_core_only
    }

    /// Every constraint with a lower id is in the core.
    pub fn core_end_id(&self) -> u64 {
        self.core_end_id
    }

    /// The id of a contradiction that the current step may use.
    pub fn find_contradiction(&self) -> Option<u64> {
        let mut ids = self.contradiction_ids.iter().rev().copied();
        ids.find(|&id| self.get(id).is_ok())
    }

    /// Whether [`Justification::unit_hints`] have shown `literal`, so that it needs no more hints.
    #[inline]
    pub fn is_unit(&self, literal: i32) -> bool {
        let is_true = &self.units[usize::from(self.is_core_only)].is_true;
        is_true.get(get_literal_index(literal)) == Some(&true)
    }

    /// A superset of the ids of the live constraints that contain one of `literals`; ids may
    /// repeat.
    pub fn get_candidates(&self, literals: impl Iterator<Item = i32>) -> impl Iterator<Item = u64> {
        let lists = literals.filter_map(|literal| self.occurrences.get(get_literal_index(literal)));
        (self.last_indexed_id + 1..=self.last_id).chain(lists.flatten().copied())
    }

    /// Returns the ids of the live constraints with one of `literals`, ascending, and whether each
    /// is in the core. Extends the occurrence lists to all constraints.
    pub(super) fn find_occurrences(&mut self, literals: &[i32]) -> Vec<(u64, bool)> {
        self.occurrences
            .resize_with(self.scratch.is_true.len(), Vec::new);
        for id in self.last_indexed_id + 1..=self.last_id {
            for (_, literal) in (self.entries.get(&id).iter()).flat_map(|e| e.constraint.terms()) {
                self.occurrences[get_literal_index(literal)].push(id);
            }
        }
        self.last_indexed_id = self.last_id;
        let mut ids = Vec::from_iter(self.get_candidates(literals.iter().copied()));
        ids.sort();
        ids.dedup();
        let live_occurrences =
            Vec::from_iter(ids.iter().filter_map(|&id| Some((id, self.find(id)?.1))));
        if 4 * live_occurrences.len() < 3 * ids.len() {
            for &literal in literals {
                if let Some(ids) = self.occurrences.get_mut(get_literal_index(literal)) {
                    ids.retain(|id| self.entries.contains_key(id));
                }
            }
        }
        live_occurrences
    }

    /// Makes the assignments large enough for the variables of `constraint`.
    #[inline]
    fn reserve_variables(&mut self, constraint: &Constraint) {
        let last_literal = match constraint.as_clause() {
            Some(clause) => clause.last().copied(),
            None => constraint.to_linear().terms().last().map(|term| term.1),
        };
        let length = (get_literal_index(last_literal.unwrap_or(0)) | 1) + 1;
        if self.scratch.is_true.len() < length {
            for assignment in self.units.iter_mut().chain([&mut self.scratch]) {
                assignment.is_true.resize(length, false);
            }
        }
    }

    /// Adds a constraint unchecked. While only the core may be used, it belongs to the core.
    #[inline]
    pub(super) fn insert(&mut self, constraint: Constraint, is_core: bool) {
        self.reserve_variables(&constraint);
        self.last_id += 1;
        if constraint.is_contradiction() {
            self.contradiction_ids.insert(self.last_id);
        }
        let is_core = is_core || self.is_core_only;
        let entry = ConstraintEntry {
            constraint,
            is_core,
        };
        self.entries.insert(self.last_id, entry);
    }

    #[inline]
    pub(super) fn remove(&mut self, id: u64) -> RuleResult<Constraint> {
        let entry = self.entries.remove(&id).ok_or(RuleError::NotLive(id))?;
        self.contradiction_ids.remove(&id);
        for units in &mut self.units {
            if let Some(position) = units.reason_positions.remove(&id) {
                units.backtrack(position);
            }
        }
        Ok(entry.constraint)
    }

    /// Removes the constraints from `start_id` on. With `reuses_ids`, ids restart at `start_id`.
    pub(super) fn truncate(&mut self, start_id: u64, reuses_ids: bool) {
        (start_id..=self.last_id).for_each(|id| _ = self.remove(id));
        if reuses_ids {
            self.last_id = start_id - 1;
            self.last_indexed_id = self.last_indexed_id.min(self.last_id);
        }
    }

    pub(super) fn move_to_core(&mut self, id: u64) -> RuleResult {
        let entry = self.entries.get_mut(&id).ok_or(RuleError::NotLive(id))?;
        entry.is_core = true;
        Ok(())
    }

    pub(super) fn evaluate_derivation(&self, operations: &[Operation]) -> RuleResult<Constraint> {
        let get_operand = |id| self.get(id).map(|operand| operand.to_linear().into_owned());
        Ok(Linear::evaluate_operations(operations.iter().copied(), get_operand)?.into())
    }

    /// Computes the resolution chain `a b + s c + s …` over `ids`, if all operands are clauses and
    /// each addition cancels exactly one variable.
    pub(super) fn resolve_clauses(&mut self, ids: &[u64]) -> Option<Constraint> {
        let Self {
            entries, scratch, ..
        } = self;
        // Finding all clauses first lets their cache misses overlap.
        let mut clauses = Vec::with_capacity(ids.len());
        for id in ids {
            let entry = entries.get(id).filter(|_| !self.is_core_only)?;
            clauses.push(entry.constraint.as_clause()?);
        }
        // The resolvent is the set of true literals. The loop has no branch that depends on them.
        let is_member = &mut scratch.is_true[..];
        let mut literals = vec![0; clauses.iter().map(|clause| clause.len()).sum()];
        let (mut length, mut is_resolution) = (0, true);
        for (position, clause) in clauses.iter().enumerate() {
            let mut pivot_count = 0;
            for &literal in *clause {
                let index = get_literal_index(literal);
                let is_pivot = std::mem::take(&mut is_member[index ^ 1]);
                let was_member = std::mem::replace(&mut is_member[index], !is_pivot);
                literals[length] = literal;
                length += usize::from(!was_member & !is_pivot);
                pivot_count += usize::from(is_pivot);
            }
            is_resolution &= pivot_count == usize::from(position > 0);
        }
        let mut member_count = 0;
        for position in 0..length {
            let literal = literals[position];
            literals[member_count] = literal;
            member_count += usize::from(std::mem::take(&mut is_member[get_literal_index(literal)]));
        }
        let resolvent = Constraint::from_literals(literals[..member_count].to_vec()).ok();
        resolvent.filter(|_| is_resolution && !ids.is_empty())
    }

    /// Checks that the negation of `lemma` and the hints propagate to a conflict, with no units.
    pub(super) fn check_hints(&mut self, lemma: &Constraint, hints: &[u64]) -> RuleResult {
        self.reserve_variables(lemma);
        let mut assignment = std::mem::take(&mut self.scratch);
        let result = self.propagate_to_conflict(&mut assignment, &[], Some(lemma), hints);
        assignment.backtrack(0);
        self.scratch = assignment;
        result
    }

    /// Checks that the constraints that the current step may use imply `goal`.
    pub(super) fn check_goal(&mut self, goal: &Goal, justification: &Justification) -> RuleResult {
        (goal.assumptions.iter().chain(&goal.conclusion)).for_each(|c| self.reserve_variables(c));
        let mut units = std::mem::take(&mut self.units[usize::from(self.is_core_only)]);
        let result = self.check_with_units(&mut units, goal, justification);
        self.units[usize::from(self.is_core_only)] = units;
        result
    }

    fn check_with_units(
        &self,
        units: &mut Assignment,
        goal: &Goal,
        justification: &Justification,
    ) -> RuleResult {
        for &id in &justification.unit_hints {
            let position = units.trail.len();
            if units.propagate(self.get(id)?) {
                return Ok(());
            } else if units.trail.len() > position {
                let first_position = units.reason_positions.entry(id).or_insert(position);
                *first_position = position.min(*first_position);
            }
        }
        if let (Some(id), Some(conclusion)) = (justification.antecedent_id, &goal.conclusion) {
            let get_value = |literal| match (units.is_true(literal), units.is_true(-literal)) {
                (true, _) => Substitution::TRUE,
                (_, true) => -Substitution::TRUE,
                _ => literal,
            };
            let antecedent = self.get(id)?;
            let is_implied = antecedent.implies(conclusion)
                || (antecedent.substitute(get_value)?).implies(&conclusion.substitute(get_value)?);
            return is_implied.then_some(()).ok_or(RuleError::NotImplied(id));
        }
        let (length, conclusion) = (units.trail.len(), goal.conclusion.as_ref());
        let result =
            self.propagate_to_conflict(units, &goal.assumptions, conclusion, &justification.hints);
        units.backtrack(length);
        result
    }

    /// Propagates `assumptions`, the negation of `conclusion`, and `hints` until there is a conflict.
    #[inline]
    fn propagate_to_conflict(
        &self,
        assignment: &mut Assignment,
        assumptions: &[Constraint],
        conclusion: Option<&Constraint>,
        hints: &[u64],
    ) -> RuleResult {
        let clause = conclusion.and_then(Constraint::as_clause);
        for &literal in clause.unwrap_or_default() {
            if assignment.is_true(literal) {
                return Ok(());
            }
            assignment.assign(-literal);
        }
        let negation = conclusion.filter(|_| clause.is_none());
        let negation = negation.map(Constraint::negate).transpose()?;
        loop {
            let length = assignment.trail.len();
            for &id in [ASSUMPTION_HINT].iter().chain(hints) {
                let is_violated = match id {
                    ASSUMPTION_HINT => (assumptions.iter().chain(&negation))
                        .any(|assumption| assignment.propagate(assumption)),
                    _ => assignment.propagate(self.get(id)?),
                };
                if is_violated {
                    return Ok(());
                }
            }
            if assignment.trail.len() == length {
                return Err(RuleError::NoConflict);
            }
        }
    }
}
