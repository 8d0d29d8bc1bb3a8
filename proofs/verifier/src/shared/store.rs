//! Stores all clauses of a formula and its proof by dense id, original clauses first.

use rustc_hash::FxHashMap;
use toughnut_hints::{CapacityError, ClauseId, Lemma, Literal};

#[derive(Default)]
pub struct ClauseStore {
    literals: Vec<Literal>,
    end_offsets: Vec<usize>,
    /// For the lemmas with a witness: the lengths of the clause and of the witness's assignment.
    witness_lengths: FxHashMap<ClauseId, (usize, usize)>,
}

impl ClauseStore {
    pub fn len(&self) -> usize {
        self.end_offsets.len()
    }

    #[inline]
    pub fn push(&mut self, lemma: &Lemma) -> Result<ClauseId, CapacityError> {
        let id = ClauseId::new(self.len())?;
        self.literals.extend_from_slice(lemma.clause);
        if !lemma.witness.is_empty() {
            self.literals
                .extend(lemma.witness.iter().chain(lemma.substitution));
            self.witness_lengths
                .insert(id, (lemma.clause.len(), lemma.witness.len()));
        }
        self.end_offsets.push(self.literals.len());
        Ok(id)
    }

    #[inline]
    pub fn get(&self, id: ClauseId) -> Lemma<'_> {
        let start = id
            .index()
            .checked_sub(1)
            .map_or(0, |previous_index| self.end_offsets[previous_index]);
        let literals = &self.literals[start..self.end_offsets[id.index()]];
        let (clause_length, witness_length) = self
            .witness_lengths
            .get(&id)
            .copied()
            .unwrap_or((literals.len(), 0));
        let (clause, rest) = literals.split_at(clause_length);
        let (witness, substitution) = rest.split_at(witness_length);
        Lemma {
            clause,
            witness,
            substitution,
        }
    }
}
