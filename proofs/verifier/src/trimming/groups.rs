//! Lists every clause that a witness modifies, for external checkers that require this.
//!
//! A non-RUP step has a *group* of hints for each such clause. The kernel needs no group for a
//! clause that the lemma's negation satisfies. cake_lpr requires an empty group, and which of those
//! clauses are still live is known only after trimming.

use rustc_hash::{FxHashMap, FxHashSet};
use toughnut_hints::{ClauseId, Hint, Lemma, Literal};

use crate::shared::store::ClauseStore;

pub struct HintGroups<'a> {
    store: &'a ClauseStore,
    is_live: Vec<bool>,
    /// For each literal that some witness modifies, the clauses containing it, possibly deleted.
    occurrences: FxHashMap<Literal, Vec<ClauseId>>,
    hints: Vec<Hint>,
}

/// Splits `hints` into the shared prefix and the groups, each starting with its clause's id.
pub fn split_groups(hints: &[Hint]) -> (&[Hint], impl Iterator<Item = &[Hint]>) {
    let (shared_hints, rest) =
        hints.split_at(hints.iter().take_while(|hint| !hint.starts_group()).count());
    (shared_hints, rest.chunk_by(|_, next| !next.starts_group()))
}

/// The literals that the witness of `lemma` assigns true. For RAT, the witness is `pivot`.
pub fn get_satisfied_literals(lemma: Lemma<'_>, pivot: Literal) -> impl Iterator<Item = Literal> {
    let rat_pivot = lemma.witness.is_empty().then_some(pivot);
    lemma.assigned_literals().iter().copied().chain(rat_pivot)
}

/// The literals that a step's witness makes false, or maps to others.
pub fn get_modified_literals(lemma: Lemma<'_>, pivot: Literal) -> impl Iterator<Item = Literal> {
    let remapped_pairs = lemma
        .substitution
        .as_chunks::<2>()
        .0
        .iter()
        .filter(|pair| pair[0] != pair[1]);
    let falsified_literals = get_satisfied_literals(lemma, pivot).map(|literal| !literal);
    falsified_literals.chain(remapped_pairs.flat_map(|pair| [pair[0], !pair[0]]))
}

impl<'a> HintGroups<'a> {
    pub fn new(store: &'a ClauseStore, modified_literals: FxHashSet<Literal>) -> Self {
        Self {
            store,
            is_live: vec![false; store.len()],
            occurrences: modified_literals
                .into_iter()
                .map(|literal| (literal, Vec::new()))
                .collect(),
            hints: Vec::new(),
        }
    }

    pub fn add_clause(&mut self, id: ClauseId) {
        self.is_live[id.index()] = true;
        for literal in self.store.get(id).clause {
            if let Some(clause_ids) = self.occurrences.get_mut(literal) {
                clause_ids.push(id);
            }
        }
    }

    pub fn delete_clause(&mut self, id: ClauseId) {
        self.is_live[id.index()] = false;
    }

    pub fn live_ids(&self) -> impl Iterator<Item = ClauseId> {
        ClauseId::first_ids(self.is_live.len()).filter(|id| self.is_live[id.index()])
    }

    /// Returns `hints` with the missing empty groups added, and all groups sorted by output id.
    pub fn complete_groups(
        &mut self,
        id: ClauseId,
        pivot: Literal,
        hints: &[Hint],
        to_output_id: impl Fn(ClauseId) -> u64,
    ) -> &[Hint] {
        let lemma = self.store.get(id);
        let (shared_hints, input_groups) = split_groups(hints);
        let mut groups: Vec<_> = input_groups
            .map(|group| (group[0].id(), &group[1..]))
            .collect();

        let satisfied_literals: FxHashSet<Literal> = get_satisfied_literals(lemma, pivot).collect();
        let is_satisfied = |id| {
            self.store
                .get(id)
                .clause
                .iter()
                .any(|literal| satisfied_literals.contains(literal))
        };
        for literal in get_modified_literals(lemma, pivot) {
            let clause_ids = self.occurrences.entry(literal).or_default();
            clause_ids.retain(|id| self.is_live[id.index()]);
            groups.extend(
                clause_ids
                    .iter()
                    .filter(|&&id| !is_satisfied(id))
                    .map(|&id| (id, &[][..])),
            );
        }
        groups.extend((!is_satisfied(id)).then_some((id, &[][..])));
        // The sort is stable, so deduplication keeps an input group rather than the empty one.
        groups.sort_by_key(|&(id, _)| to_output_id(id));
        groups.dedup_by_key(|&mut (id, _)| id);

        self.hints.clear();
        self.hints.extend_from_slice(shared_hints);
        for (id, units) in groups {
            self.hints.push(Hint::group_start(id));
            self.hints.extend_from_slice(units);
        }
        &self.hints
    }
}
