//! Maps the clause ids in a FRAT proof (*proof ids*) to kernel ids.
//!
//! The kernel numbers the formula's clauses from 1. So does CaDiCaL, whose ids and hints therefore
//! need no translation. Any other proof id gets an alias. A wrong alias could reject a valid proof,
//! but cannot make the kernel unsound.

use rustc_hash::FxHashMap;
use toughnut_cnf::{Formula, Lit};
use toughnut_hints::ClauseId;

use crate::shared::clause_index::{ClauseHash, FormulaIndex};
use crate::shared::kernel_driver::KernelDriver;
use crate::shared::literals::{LemmaBuffer, LiteralMap};

/// The first kernel id in the range that the checker allocates for aliases.
const FIRST_INTERNAL_ID: u64 = 1 << 62;

/// Whether an original clause has a proof id, and whether that equals its kernel id.
#[derive(Clone, Copy, PartialEq, Eq)]
enum IdBinding {
    Unbound,
    Identity,
    Aliased,
}

pub struct FratIdMap<'a> {
    formula: &'a Formula,
    aliases: FxHashMap<u64, u64>,
    /// Indexed by original clause.
    bindings: Vec<IdBinding>,
    /// The index of the next original clause, if the proof lists them in formula order.
    expected_index: usize,
    /// Built when an original clause is not the expected one.
    original_index: Option<OriginalClauseIndex>,
    next_internal_id: u64,
}

impl<'a> FratIdMap<'a> {
    pub fn new(formula: &'a Formula) -> Self {
        Self {
            formula,
            aliases: FxHashMap::default(),
            bindings: vec![IdBinding::Unbound; formula.num_clauses()],
            expected_index: 0,
            original_index: None,
            next_internal_id: FIRST_INTERNAL_ID,
        }
    }

    /// Binds `proof_id` to an unbound original clause equal to `clause`. Returns false if none.
    #[inline]
    pub fn bind_original(&mut self, proof_id: u64, clause: &[Lit]) -> bool {
        let is_expected = self.bindings.get(self.expected_index) == Some(&IdBinding::Unbound)
            && self.formula.clause(self.expected_index) == clause;
        let matching_index = if is_expected {
            Some(self.expected_index)
        } else {
            self.find_unbound_clause(clause)
        };
        let Some(index) = matching_index else {
            return false;
        };
        let id = index as u64 + 1;
        self.bindings[index] = if proof_id == id {
            IdBinding::Identity
        } else {
            IdBinding::Aliased
        };
        self.expected_index = index + 1;
        self.bind_lemma(proof_id, id);
        true
    }

    /// Returns an unused kernel id, equal to `proof_id` if possible.
    #[inline]
    pub fn allocate_id(&mut self, proof_id: u64, kernel: &KernelDriver) -> u64 {
        let is_in_lemma_range =
            (self.bindings.len() as u64 + 1..FIRST_INTERNAL_ID).contains(&proof_id);
        if is_in_lemma_range && kernel.clause(proof_id).is_none() {
            return proof_id;
        }
        self.next_internal_id += 1;
        self.next_internal_id - 1
    }

    #[inline]
    pub fn bind_lemma(&mut self, proof_id: u64, id: u64) {
        if proof_id != id {
            self.aliases.insert(proof_id, id);
        } else if !self.aliases.is_empty() {
            self.aliases.remove(&proof_id);
        }
    }

    /// Unbinds `proof_id`, and returns its kernel id, which is not necessarily live.
    #[inline]
    pub fn release_id(&mut self, proof_id: u64) -> Option<u64> {
        if !self.aliases.is_empty()
            && let Some(id) = self.aliases.remove(&proof_id)
        {
            return Some(id);
        }
        match self.bindings.get_mut(proof_id as usize - 1) {
            Some(binding @ IdBinding::Identity) => {
                *binding = IdBinding::Aliased;
                Some(proof_id)
            }
            Some(_) => None,
            None => (proof_id < FIRST_INTERNAL_ID).then_some(proof_id),
        }
    }

    /// Releases all old proof ids before binding the new ones, so that two clauses can swap ids.
    pub fn relocate_ids(&mut self, pairs: &[i64]) {
        let relocations = pairs
            .as_chunks::<2>()
            .0
            .iter()
            .filter_map(|pair| Some((pair[1] as u64, self.release_id(pair[0] as u64)?)));
        for (proof_id, id) in relocations.collect::<Vec<_>>() {
            self.aliases.insert(proof_id, id);
        }
    }

    #[inline]
    pub fn resolve_hints<'h>(&self, hints: &'h [i64], buffer: &'h mut Vec<i64>) -> &'h [i64] {
        if self.aliases.is_empty() {
            return hints;
        }
        let resolve_hint = |&hint: &i64| {
            self.aliases
                .get(&hint.unsigned_abs())
                .map_or(hint, |&id| id as i64 * hint.signum())
        };
        buffer.clear();
        buffer.extend(hints.iter().map(resolve_hint));
        buffer
    }

    #[cold]
    fn find_unbound_clause(&mut self, clause: &[Lit]) -> Option<usize> {
        let formula = self.formula;
        let OriginalClauseIndex { clauses, hasher } =
            (self.original_index).get_or_insert_with(|| OriginalClauseIndex::new(formula));
        let hash = hasher.hash_clause(clause);
        let mut is_match = |id: ClauseId| hasher.hash_clause(formula.clause(id.index())) == hash;
        let copies = std::iter::from_fn(|| clauses.remove(hash, &mut is_match));
        copies
            .map(ClauseId::index)
            .find(|&index| self.bindings[index] == IdBinding::Unbound)
    }
}

#[derive(Default)]
struct OriginalClauseIndex {
    clauses: FormulaIndex,
    hasher: ClauseHasher,
}

impl OriginalClauseIndex {
    fn new(formula: &Formula) -> Self {
        let mut index = Self::default();
        for clause in formula.clauses() {
            index.clauses.push(index.hasher.hash_clause(clause));
        }
        index
    }
}

#[derive(Default)]
struct ClauseHasher {
    literals: LiteralMap,
    buffer: LemmaBuffer,
}

impl ClauseHasher {
    fn hash_clause(&mut self, clause: &[Lit]) -> ClauseHash {
        self.literals.import_clause(clause, &mut self.buffer);
        ClauseHash::from_literals(&self.buffer.clause)
    }
}
