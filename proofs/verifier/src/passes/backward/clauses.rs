//! The clauses of a formula and its proof: the kernel's table, plus witnesses and positions.

use rustc_hash::FxHashMap;
use toughnut_hints::{ClauseId, ClauseLoader, HintEngine, Lemma, Literal};
use toughnut_kernel::ClauseTable;

use super::positions::LemmaPositions;
use crate::shared::context::CheckContext;
use crate::shared::literals::{LemmaBuffer, LiteralMap};
use crate::shared::stop_reason::{StepPosition, StopReason};
use crate::trimming::{LastUse, ProofClauses};

/// A clause's id is its index in the table. Once the proof is read, the last is the empty clause.
pub struct ClauseDatabase {
    pub table: ClauseTable,
    /// The unit clauses that the checker derived, which are not steps of the proof.
    pub implicit_units: Vec<ClauseId>,
    /// For each lemma with a witness: the assignment's length, and the assignment + substitution.
    witnesses: FxHashMap<ClauseId, (usize, Box<[Literal]>)>,
    positions: LemmaPositions,
}

impl ClauseDatabase {
    /// Loads the formula's clauses, and also returns their literal mapping.
    pub fn new(context: &CheckContext) -> Result<(Self, LiteralMap), StopReason> {
        let formula = context.timer.take_until_deadline(context.formula.clauses());
        let (table, numbering) = ClauseTable::new(formula)?;
        context.timer.check_deadline()?;
        let database = Self {
            table,
            implicit_units: Vec::new(),
            witnesses: FxHashMap::default(),
            positions: LemmaPositions::default(),
        };
        Ok((database, LiteralMap::from(numbering)))
    }

    #[inline]
    pub fn push(
        &mut self,
        id: ClauseId,
        lemma: &Lemma,
        position: Option<StepPosition>,
    ) -> Result<(), StopReason> {
        debug_assert_eq!(id.index(), self.table.clause_count());
        self.table
            .push(lemma.clause.iter().map(|literal| literal.code()))?;
        if !lemma.witness.is_empty() {
            let witness_literals = [lemma.witness, lemma.substitution].concat();
            self.witnesses
                .insert(id, (lemma.witness.len(), witness_literals.into()));
        }
        if position.is_none() && !lemma.clause.is_empty() {
            self.implicit_units.push(id);
        }
        self.positions.push(position);
        Ok(())
    }

    /// Whether more than 1% of the lemmas are PR or SR.
    pub fn has_many_witnesses(&self) -> bool {
        100 * self.witnesses.len() > self.table.clause_count() - self.table.formula_clause_count()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = ClauseId> + use<> {
        ClauseId::first_ids(self.table.clause_count())
    }

    /// A clause without its witness.
    #[inline]
    pub fn clause<'a>(&self, id: ClauseId, buffer: &'a mut Vec<Literal>) -> &'a [Literal] {
        buffer.clear();
        buffer.extend(self.table.clause(id.to_u32()).map(Literal::from_code));
        buffer
    }

    #[inline]
    pub fn lemma<'a>(&'a self, id: ClauseId, buffer: &'a mut Vec<Literal>) -> Lemma<'a> {
        let (witness, substitution) = match self.witnesses.get(&id) {
            Some((assignment_length, witness_literals)) => {
                witness_literals.split_at(*assignment_length)
            }
            None => Default::default(),
        };
        Lemma {
            clause: self.clause(id, buffer),
            witness,
            substitution,
        }
    }

    /// Returns `None` for an implicit lemma. Takes time linear in the lemma's index.
    pub fn position(&self, lemma: ClauseId) -> Option<StepPosition> {
        self.positions
            .get(lemma.index() - self.table.formula_clause_count())
    }

    pub fn build_initial_engine(&self, context: &CheckContext) -> Result<HintEngine, StopReason> {
        let (mut loader, mut buffer) = (ClauseLoader::default(), LemmaBuffer::default());
        for id in self.ids().take(self.table.formula_clause_count()) {
            context.timer.check_deadline_periodically(id.index())?;
            loader.add(id, self.clause(id, &mut buffer.clause))?;
        }
        Ok(loader.finish().with_stress(context.options.stress))
    }

    /// Converts to the clause store of a trimmed proof. Unused lemmas become empty placeholders.
    pub fn into_trimmed(self, last_use: &[LastUse]) -> Result<ProofClauses, StopReason> {
        let (mut trimmed_clauses, mut buffer) = (ProofClauses::default(), Vec::new());
        trimmed_clauses.formula_clause_count = self.table.formula_clause_count();
        for id in self.ids() {
            let is_retained = id.index() < trimmed_clauses.formula_clause_count
                || last_use[id.index()] != LastUse::NEVER;
            let lemma = is_retained.then(|| self.lemma(id, &mut buffer));
            trimmed_clauses.store.push(&lemma.unwrap_or_default())?;
        }
        trimmed_clauses.implicit_units = self.implicit_units;
        Ok(trimmed_clauses)
    }
}
