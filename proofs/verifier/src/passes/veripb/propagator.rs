//! Unit propagation on the kernel's constraints, to find hints. It is not trusted.
//!
//! Clauses have two watched literals, and other constraints a slack counter. The root trail persists
//! between queries. Constraints are attached in id order, each at a fixpoint, so a subproof is
//! undone by truncating the trail. Deleting a reason makes the next query propagate from scratch.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use toughnut_kernel::pseudo_boolean::{
    ASSUMPTION_HINT, Constraint, Database, Goal, Justification, get_literal_index,
};
use toughnut_kernel::to_dimacs;

/// A clause's header holds its length, which is 0 once it is deleted, and the two halves of its id.
const HEADER_LENGTH: usize = 3;
/// The propagator is rebuilt once the deleted literals exceed the live ones by this many.
const MIN_GARBAGE_SIZE: usize = 1 << 16;

#[derive(Clone, Copy, Default, PartialEq)]
enum Reason {
    #[default]
    Assumption,
    /// A clause, identified by the arena offset of its header.
    Clause(u32),
    Linear(u32),
}

#[derive(Clone, Copy)]
struct Watch {
    blocker: u32,
    offset: u32,
}

struct CountedConstraint {
    /// The weights of the literals that are not propagated as false, minus the degree.
    slack: i128,
    max_weight: i128,
    /// The terms, sorted by descending weight. Empty once the constraint is deleted.
    terms: Box<[(i128, u32)]>,
    id: u64,
}

#[derive(Default)]
pub struct Propagator {
    /// The constraints up to this id have been attached, except for `pending_ids`.
    last_id: u64,
    core_end_id: u64,
    pending_ids: Vec<u64>,
    /// Maps each attached id to its constraint and the trail length before it was attached.
    attached_constraints: FxHashMap<u64, (Reason, usize)>,
    arena: Vec<u32>,
    linears: Vec<CountedConstraint>,
    /// The indices of the linear constraints that propagate under the empty assignment.
    root_linears: Vec<u32>,
    watches: Vec<Vec<Watch>>,
    /// Indexed by literal: the (weight, constraint index) pairs of its linear occurrences.
    occurrences: Vec<Vec<(i128, u32)>>,
    /// Indexed by literal: 1 for true, -1 for false, and 0 if unassigned.
    values: Vec<i8>,
    /// Indexed by variable: its reason and its position on the trail.
    assignments: Vec<(Reason, u32)>,
    trail: Vec<u32>,
    propagated_count: usize,
    conflict: Option<Reason>,
    /// The last constraint that was attached before the root conflict arose.
    conflict_id: u64,
    needs_restart: bool,
    live_size: usize,
    garbage_size: usize,
    is_marked: Vec<bool>,
    /// Whether a constraint was dropped because the arena is full.
    pub has_overflowed: bool,
}

impl Propagator {
    /// Attaches the new constraints that the current step may use, and propagates. Those from
    /// `subproof_start_id` on are temporary.
    pub fn synchronise(&mut self, database: &Database, subproof_start_id: u64) {
        if self.garbage_size > self.live_size + MIN_GARBAGE_SIZE || self.last_id == 0 {
            *self = Self::default();
            self.pending_ids
                .extend(database.iter().map(|entry| entry.0));
            self.pending_ids.retain(|&id| id < subproof_start_id);
            self.pending_ids
                .sort_unstable_by(|left, right| right.cmp(left));
            self.last_id = database.next_id().min(subproof_start_id) - 1;
        } else if database.is_core_only() {
            (self.pending_ids)
                .extend(self.core_end_id..database.core_end_id().min(self.last_id + 1));
        }
        self.core_end_id = database.core_end_id();
        if std::mem::take(&mut self.needs_restart) {
            self.backtrack(0);
            (self.conflict, self.conflict_id) = (None, 0);
            let mut indices = std::mem::take(&mut self.root_linears);
            indices.retain(|&index| self.linears[index as usize].id != u64::MAX);
            indices
                .iter()
                .for_each(|&index| self.propagate_linear(index));
            self.root_linears = indices;
            self.propagate();
        }
        while self.conflict.is_none() {
            let id = match self.pending_ids.pop() {
                Some(id) if self.attached_constraints.contains_key(&id) => continue,
                Some(id) => id,
                None if self.last_id + 1 == database.next_id() => break,
                None => {
                    self.last_id += 1;
                    self.last_id
                }
            };
            if let Ok(constraint) = database.get(id) {
                let trail_length = self.trail.len();
                let reason = self.attach_constraint(id, constraint, id < subproof_start_id);
                self.attached_constraints.insert(id, (reason, trail_length));
                self.conflict_id = id;
                self.propagate();
            }
        }
    }

    /// Queues constraint `id`, which has moved to the core, for attachment.
    pub fn enqueue(&mut self, id: u64) {
        self.pending_ids.extend((id <= self.last_id).then_some(id));
    }

    /// Removes a constraint that was deleted outside any subproof.
    #[inline]
    pub fn remove(&mut self, id: u64) {
        if let Some((reason, _)) = self.attached_constraints.remove(&id) {
            let is_implied = |literal: u32| {
                self.values[literal as usize] > 0
                    && self.assignments[literal as usize / 2].0 == reason
            };
            let is_reason = self.get_literals(reason).any(is_implied);
            self.needs_restart |= is_reason || self.conflict.is_some();
            self.detach_constraint(reason);
        }
    }

    /// Removes the constraints of a block that began at `start_id`. Its ids may be reused.
    pub fn truncate(&mut self, start_id: u64) {
        for id in (start_id..=self.last_id).rev() {
            if let Some((reason, trail_length)) = self.attached_constraints.remove(&id) {
                self.backtrack(trail_length);
                self.detach_constraint(reason);
            }
        }
        self.last_id = self.last_id.min(start_id - 1);
        self.conflict = self.conflict.filter(|_| self.conflict_id < start_id);
    }

    /// The root value of a literal, if it has one.
    pub fn get_value(&self, literal: i32) -> Option<bool> {
        let value = *self.values.get(get_literal_index(literal))?;
        (value != 0).then_some(value > 0)
    }

    /// Returns hints if the negation of `goal` propagates to a conflict.
    pub fn refute_goal(&mut self, database: &Database, goal: &Goal) -> Option<Justification> {
        let root_length = self.trail.len();
        if let Some(conflict) = self.conflict {
            return Some(self.collect_hints(database, Some(conflict), &[], root_length));
        }
        let clause = goal.conclusion.as_ref().and_then(Constraint::as_clause);
        let literals = clause.unwrap_or_default().iter().copied();
        if let Some(literal) = literals.clone().find(|&l| self.get_value(l) == Some(true)) {
            return Some(self.explain_units(database, &[literal]));
        }
        let negation = goal.conclusion.as_ref().filter(|_| clause.is_none());
        let negation = negation.map(Constraint::negate).transpose().ok()?;
        let assumptions = goal.assumptions.iter().chain(&negation);
        let assumption_reasons = Vec::from_iter(assumptions.map(|assumption| {
            let reason = self.attach_constraint(ASSUMPTION_HINT, assumption, false);
            self.propagate();
            reason
        }));
        self.assume(literals.map(|literal| -literal));
        let conflict = self.conflict.take();
        let justification =
            conflict.map(|_| self.collect_hints(database, conflict, &[], root_length));
        self.backtrack(root_length);
        assumption_reasons
            .into_iter()
            .for_each(|reason| self.detach_constraint(reason));
        justification
    }

    /// Returns `literals` and the literals that they imply by unit propagation.
    pub fn extend_solution(&mut self, literals: &[i32]) -> Vec<i32> {
        let (root_length, root_conflict) = (self.trail.len(), self.conflict);
        self.assume(literals.iter().copied());
        let propagated_literals = self.trail.iter().map(|&literal| to_dimacs(literal));
        let solution = propagated_literals
            .chain(literals.iter().copied())
            .collect();
        self.backtrack(root_length);
        self.conflict = root_conflict;
        solution
    }

    /// Returns the hints that assign the variables of `literals`, as far as they have root values.
    pub fn explain_units(&mut self, database: &Database, literals: &[i32]) -> Justification {
        self.collect_hints(database, None, literals, self.trail.len())
    }

    fn assume(&mut self, literals: impl Iterator<Item = i32>) {
        for literal in literals.map(get_literal_index) {
            self.reserve_literal(literal);
            if self.values[literal] == 0 {
                self.assign(literal as u32, Reason::Assumption);
            }
        }
        self.propagate();
    }

    #[inline]
    fn reserve_literal(&mut self, literal: usize) {
        let length = (literal | 1) + 1;
        if self.values.len() < length {
            self.values.resize(length, 0);
            self.watches.resize_with(length, Vec::new);
            self.occurrences.resize_with(length, Vec::new);
            self.assignments.resize(length / 2, Default::default());
            self.is_marked.resize(length / 2, false);
        }
    }

    /// Attaches `constraint` at a fixpoint or a conflict, and assigns its implied literals.
    fn attach_constraint(
        &mut self,
        id: u64,
        constraint: &Constraint,
        is_permanent: bool,
    ) -> Reason {
        let degree = constraint.degree();
        let terms = constraint
            .terms()
            .map(|term| (term.0, get_literal_index(term.1) as u32));
        let length = terms.clone().count();
        terms
            .clone()
            .for_each(|term| self.reserve_literal(term.1 as usize));
        if self.arena.len() + HEADER_LENGTH + length > u32::MAX as usize {
            self.has_overflowed = true;
            return Reason::Assumption;
        }
        self.live_size += length + 1;
        if length > 1 && degree > 0 && terms.clone().all(|term| term.0 >= degree) {
            let offset = self.arena.len() as u32;
            self.arena
                .extend([length as u32, id as u32, (id >> 32) as u32]);
            self.arena.extend(terms.map(|term| term.1));
            let literals = &mut self.arena[offset as usize + HEADER_LENGTH..];
            for position in 0..2 {
                let is_non_false = |&index: &usize| self.values[literals[index] as usize] >= 0;
                literals.swap(
                    position,
                    (position..length).find(is_non_false).unwrap_or(position),
                );
            }
            let (first, second) = (literals[0], literals[1]);
            for (literal, blocker) in [(first, second), (second, first)] {
                self.watches[literal as usize].push(Watch { blocker, offset });
            }
            match (self.values[first as usize], self.values[second as usize]) {
                (-1, _) => self.conflict = self.conflict.or(Some(Reason::Clause(offset))),
                (0, -1) => self.assign(first, Reason::Clause(offset)),
                _ => {}
            }
            return Reason::Clause(offset);
        }
        let (index, mut terms) = (self.linears.len() as u32, Box::from_iter(terms));
        terms.sort_unstable_by(|left, right| right.cmp(left));
        let (mut slack, mut initial_slack) = (-degree, -degree);
        for &(weight, literal) in &terms {
            self.occurrences[literal as usize].push((weight, index));
            slack += if self.values[literal as usize] < 0 {
                0
            } else {
                weight
            };
            initial_slack += weight;
        }
        let max_weight = terms.first().map_or(0, |term| term.0);
        if initial_slack < max_weight {
            self.root_linears.push(index);
        }
        // A unit becomes its literal's reason, since solvers tend to delete the old reason next.
        if let [(_, literal)] = terms[..]
            && is_permanent
            && degree > 0
            && self.values[literal as usize] > 0
        {
            self.assignments[literal as usize / 2].0 = Reason::Linear(index);
        }
        self.linears.push(CountedConstraint {
            slack,
            max_weight,
            terms,
            id,
        });
        self.propagate_linear(index);
        Reason::Linear(index)
    }

    /// Marks a constraint as deleted. Propagation drops its watches and occurrences.
    fn detach_constraint(&mut self, reason: Reason) {
        let length = match reason {
            Reason::Assumption => return,
            Reason::Clause(offset) => std::mem::take(&mut self.arena[offset as usize]) as usize,
            Reason::Linear(index) => {
                self.linears[index as usize].id = u64::MAX;
                std::mem::take(&mut self.linears[index as usize].terms).len()
            }
        };
        self.live_size -= length + 1;
        self.garbage_size += length + 1;
    }

    #[inline]
    fn assign(&mut self, literal: u32, reason: Reason) {
        (
            self.values[literal as usize],
            self.values[literal as usize ^ 1],
        ) = (1, -1);
        self.assignments[literal as usize / 2] = (reason, self.trail.len() as u32);
        self.trail.push(literal);
    }

    fn backtrack(&mut self, length: usize) {
        while self.trail.len() > length {
            let literal = self.trail.pop().unwrap_or_default() as usize;
            (self.values[literal], self.values[literal ^ 1]) = (0, 0);
            if self.trail.len() < self.propagated_count {
                for &(weight, index) in &self.occurrences[literal ^ 1] {
                    self.linears[index as usize].slack += weight;
                }
            }
        }
        self.propagated_count = self.propagated_count.min(length);
    }

    #[inline]
    fn propagate_linear(&mut self, index: u32) {
        let slack = self.linears[index as usize].slack;
        if slack < 0 {
            self.conflict = self.conflict.or(Some(Reason::Linear(index)));
            return;
        }
        for position in 0.. {
            match self.linears[index as usize].terms.get(position) {
                Some(&(weight, literal)) if weight > slack => {
                    if self.values[literal as usize] == 0 {
                        self.assign(literal, Reason::Linear(index));
                    }
                }
                _ => break,
            }
        }
    }

    fn propagate(&mut self) {
        while self.conflict.is_none() && self.propagated_count < self.trail.len() {
            let false_literal = self.trail[self.propagated_count] ^ 1;
            self.propagated_count += 1;
            let mut position = 0;
            while let Some(&(weight, index)) =
                self.occurrences[false_literal as usize].get(position)
            {
                let linear = &mut self.linears[index as usize];
                if linear.terms.is_empty() {
                    self.occurrences[false_literal as usize].swap_remove(position);
                    continue;
                }
                position += 1;
                linear.slack -= weight;
                if linear.slack < linear.max_weight {
                    self.propagate_linear(index);
                }
            }
            if self.conflict.is_none() {
                self.propagate_clauses(false_literal);
            }
        }
    }

    #[inline]
    fn propagate_clauses(&mut self, false_literal: u32) {
        let mut watches = std::mem::take(&mut self.watches[false_literal as usize]);
        let (mut read_count, mut kept_count) = (0, 0);
        while let Some(&watch) = watches.get(read_count) {
            read_count += 1;
            watches[kept_count] = watch;
            kept_count += 1;
            if self.values[watch.blocker as usize] > 0 {
                continue;
            }
            let (offset, values) = (watch.offset, &self.values[..]);
            let length = self.arena[offset as usize] as usize;
            let [first, second, rest @ ..] =
                &mut self.arena[offset as usize + HEADER_LENGTH..][..length]
            else {
                kept_count -= 1;
                continue;
            };
            let other = *first ^ *second ^ false_literal;
            if values[other as usize] > 0 {
                watches[kept_count - 1].blocker = other;
            } else if let Some(replacement) = rest.iter_mut().find(|l| values[**l as usize] >= 0) {
                (*first, *second, *replacement) = (other, *replacement, false_literal);
                self.watches[*second as usize].push(Watch {
                    blocker: other,
                    offset,
                });
                kept_count -= 1;
            } else if values[other as usize] == 0 {
                self.assign(other, Reason::Clause(offset));
            } else {
                self.conflict = Some(Reason::Clause(offset));
                break;
            }
        }
        watches.drain(kept_count..read_count);
        self.watches[false_literal as usize] = watches;
    }

    #[inline]
    fn get_literals(&self, reason: Reason) -> impl Iterator<Item = u32> {
        let (literals, terms): (&[u32], &[_]) = match reason {
            Reason::Assumption => (&[], &[]),
            Reason::Clause(offset) => {
                let clause = &self.arena[offset as usize..];
                (&clause[HEADER_LENGTH..][..clause[0] as usize], &[])
            }
            Reason::Linear(index) => (&[], &self.linears[index as usize].terms),
        };
        (literals.iter().copied()).chain(terms.iter().map(|term| term.1))
    }

    fn get_id(&self, reason: Reason) -> Option<u64> {
        match reason {
            Reason::Assumption => None,
            Reason::Clause(offset) => {
                let header = &self.arena[offset as usize..];
                Some(u64::from(header[1]) | u64::from(header[2]) << 32)
            }
            Reason::Linear(index) => Some(self.linears[index as usize].id),
        }
    }

    /// Collects the reasons that `conflict` and the variables of `literals` depend on. Those before
    /// `root_length` are unit hints, and stop at the units that the kernel has cached.
    fn collect_hints(
        &mut self,
        database: &Database,
        conflict: Option<Reason>,
        literals: &[i32],
        root_length: usize,
    ) -> Justification {
        let mut is_marked = std::mem::take(&mut self.is_marked);
        let (mut queue, mut justification) = (BinaryHeap::new(), Justification::default());
        let assigned_literals = literals
            .iter()
            .filter(|&&literal| self.get_value(literal).is_some());
        queue.extend(
            assigned_literals.map(|literal| self.assignments[literal.unsigned_abs() as usize].1),
        );
        let (mut position, mut previous_reason) = (u32::MAX, Reason::Assumption);
        let mut reason = conflict.unwrap_or_default();
        loop {
            // An earlier literal with the same reason depends on a subset of the same literals.
            if std::mem::replace(&mut previous_reason, reason) != reason {
                match position as usize >= root_length {
                    true => justification.hints.extend(self.get_id(reason)),
                    false => justification.unit_hints.extend(self.get_id(reason)),
                }
                self.get_literals(reason).for_each(|literal| {
                    let variable = literal as usize / 2;
                    let antecedent_position = self.assignments[variable].1;
                    if self.values[literal as usize] < 0
                        && antecedent_position < position
                        && !is_marked[variable]
                        && !database.is_unit(to_dimacs(literal ^ 1))
                    {
                        is_marked[variable] = true;
                        queue.push(antecedent_position);
                    }
                });
            }
            let Some(next_position) = queue.pop() else {
                break;
            };
            if position as usize >= root_length && (next_position as usize) < root_length {
                previous_reason = Reason::Assumption;
            }
            position = next_position;
            let literal = self.trail[position as usize];
            is_marked[literal as usize / 2] = false;
            reason = match database.is_unit(to_dimacs(literal)) {
                true => Reason::Assumption,
                false => self.assignments[literal as usize / 2].0,
            };
        }
        self.is_marked = is_marked;
        justification.hints.reverse();
        justification.unit_hints.reverse();
        justification
    }
}
