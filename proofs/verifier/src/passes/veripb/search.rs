//! Justifies goals by the techniques with which VeriPB proves them automatically. It is not trusted.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use toughnut_kernel::pseudo_boolean::{Constraint, Database, Goal, Justification, Substitution};

use super::propagator::Propagator;

/// Indexes of the kernel's constraints. Each is updated only when it is used.
#[derive(Default)]
pub struct GoalSearch {
    /// One propagator for all constraints, and one for the core constraints only.
    propagators: [Propagator; 2],
    content_index: ContentIndex,
    /// Whether a goal has needed unit propagation since this flag was last cleared.
    pub has_propagated: bool,
    /// The first id of the outermost open subproof.
    pub subproof_start_id: Option<u64>,
}

/// Chains the ids up to `last_id` by the hash of their constraints. Some may be stale.
#[derive(Default)]
struct ContentIndex {
    /// Maps each hash to the newest id with that hash.
    heads: FxHashMap<u64, u64>,
    /// Maps each id to the next lower id with the same hash.
    links: FxHashMap<u64, u64>,
    last_id: u64,
    /// The ids that were inserted within open subproofs, with their hashes.
    temporary_entries: Vec<(u64, u64)>,
}

impl ContentIndex {
    fn insert(
        &mut self,
        database: &Database,
        id: u64,
        constraint: &Constraint,
        subproof_start_id: u64,
    ) {
        let hash = FxBuildHasher.hash_one(constraint);
        let mut next_id = self.heads.insert(hash, id);
        while let Some(deleted_id) = next_id.filter(|&next_id| database.find(next_id).is_none()) {
            next_id = self.links.remove(&deleted_id);
        }
        self.links.extend(next_id.map(|next_id| (id, next_id)));
        self.temporary_entries
            .extend((id >= subproof_start_id).then_some((id, hash)));
    }

    /// Removes the ids from `start_id` on, which may be reused.
    fn truncate(&mut self, start_id: u64) {
        while let Some((id, hash)) = self.temporary_entries.pop_if(|entry| entry.0 >= start_id) {
            match self.links.remove(&id) {
                Some(next_id) => self.heads.insert(hash, next_id),
                None => self.heads.remove(&hash),
            };
        }
        self.last_id = self.last_id.min(start_id - 1);
    }

    fn update(&mut self, database: &Database, subproof_start_id: u64) {
        let entry_count = self.heads.len() + self.links.len();
        if entry_count > 2 * database.constraint_count() + 4096 {
            let mut entries = Vec::from_iter(database.iter());
            entries.sort_unstable_by_key(|entry| entry.0);
            self.heads.clear();
            self.links.clear();
            self.temporary_entries.clear();
            (entries.into_iter()).for_each(|(id, constraint)| {
                self.insert(database, id, constraint, subproof_start_id)
            });
        } else {
            for id in self.last_id + 1..database.next_id() {
                if let Some((constraint, _)) = database.find(id) {
                    self.insert(database, id, constraint, subproof_start_id);
                }
            }
        }
        self.last_id = database.next_id() - 1;
    }
}

pub fn justify_by_antecedent(id: u64) -> Justification {
    Justification {
        antecedent_id: Some(id),
        ..Justification::default()
    }
}

impl GoalSearch {
    /// Removes constraint `id`, which was deleted outside any subproof, from the propagators.
    #[inline]
    pub fn remove(&mut self, id: u64) {
        (self.propagators.iter_mut()).for_each(|propagator| propagator.remove(id));
    }

    pub fn move_to_core(&mut self, id: u64) {
        self.propagators[1].enqueue(id);
    }

    /// Removes the constraints of the finished block that began at `start_id`.
    pub fn truncate(&mut self, start_id: u64) {
        (self.propagators.iter_mut()).for_each(|propagator| propagator.truncate(start_id));
        self.content_index.truncate(start_id);
    }

    pub fn has_overflowed(&self) -> bool {
        (self.propagators.iter()).any(|propagator| propagator.has_overflowed)
    }

    /// Returns the up-to-date propagator of the constraints that the current step may use.
    pub fn get_propagator(&mut self, database: &Database) -> &mut Propagator {
        let propagator = &mut self.propagators[usize::from(database.is_core_only())];
        propagator.synchronise(database, self.subproof_start_id.unwrap_or(u64::MAX));
        propagator
    }

    /// Returns the ids of the live constraints that equal `constraint`.
    pub fn find_copies(
        &mut self,
        database: &Database,
        constraint: &Constraint,
    ) -> impl Iterator<Item = u64> {
        self.content_index
            .update(database, self.subproof_start_id.unwrap_or(u64::MAX));
        let ContentIndex { heads, links, .. } = &self.content_index;
        let head = heads.get(&FxBuildHasher.hash_one(constraint)).copied();
        std::iter::successors(head, |id| links.get(id).copied())
            .filter(move |&id| database.find(id).is_some_and(|entry| entry.0 == constraint))
    }

    /// Returns the id of a copy of `constraint` that the current step may use.
    pub fn find_equal(&mut self, database: &Database, constraint: &Constraint) -> Option<u64> {
        (self.find_copies(database, constraint)).find(|&id| database.get(id).is_ok())
    }

    /// Tries, in order of cost: implication by one of `likely_ids`, an equal constraint, reverse
    /// unit propagation, and implication by any constraint under the root assignment.
    pub fn justify_goal(
        &mut self,
        database: &Database,
        goal: &Goal,
        likely_ids: &[u64],
    ) -> Option<Justification> {
        if let Some(conclusion) = &goal.conclusion {
            let implies_conclusion = |&id: &u64| {
                database
                    .get(id)
                    .is_ok_and(|source| source.implies(conclusion))
            };
            let id = likely_ids.iter().copied().find(implies_conclusion);
            if let Some(id) = id.or_else(|| self.find_equal(database, conclusion)) {
                return Some(justify_by_antecedent(id));
            }
        }
        self.has_propagated = true;
        let propagator = self.get_propagator(database);
        if let Some(justification) = propagator.refute_goal(database, goal) {
            return Some(justification);
        }
        let conclusion = goal.conclusion.as_ref()?;
        let get_image = |literal| match propagator.get_value(literal) {
            Some(true) => Substitution::TRUE,
            Some(false) => -Substitution::TRUE,
            None => literal,
        };
        let target = conclusion.substitute(get_image).ok()?;
        let mut candidates = database.get_candidates(target.terms().map(|term| term.1));
        let (id, source) = candidates.find_map(|id| {
            let source = database.get(id).ok()?;
            let is_implied =
                source.implies(conclusion) || source.substitute(get_image).ok()?.implies(&target);
            is_implied.then_some((id, source))
        })?;
        let literals = Vec::from_iter(source.terms().chain(conclusion.terms()).map(|term| term.1));
        Some(Justification {
            antecedent_id: Some(id),
            ..propagator.explain_units(database, &literals)
        })
    }
}
