//! Checks lemmas in order, against the clauses that are live.
//!
//! Invariant: if the formula given to [`Kernel::new`] is satisfiable, so are the live clauses.
//! Deletion preserves it, and [`Kernel::add`] accepts a lemma only if its hints prove that it does.

use crate::assignment::Assignment;
use crate::lemma::{KernelError, Lemma, RedundancyKind};
use crate::numbering::{Code, Numbering, TRUE};
use crate::redundancy::{RedundancyCheck, Witness};
use crate::store::{NONE, Store};

/// Evidence that the clauses given to one kernel are unsatisfiable. It does not identify them: the
/// caller tracks which formula it is about. Only this crate can construct one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refutation(pub(crate) ());

/// A set of clauses that changes only by checked steps.
#[derive(Default)]
pub struct Kernel {
    pub(crate) numbering: Numbering,
    pub(crate) store: Store,
    pub(crate) assignment: Assignment,
    witness: Witness,
    pub(crate) is_refuted: bool,
    /// Whether a lemma has been accepted that the live clauses do not imply.
    pub(crate) has_redundant_lemma: bool,
}

impl Kernel {
    /// Creates a kernel from `formula`, whose clauses get the ids 1, 2, ...
    ///
    /// # Errors
    /// [`KernelError::NotALiteral`] or [`KernelError::TooLarge`].
    pub fn new<'a>(formula: impl IntoIterator<Item = &'a [i32]>) -> Result<Self, KernelError> {
        let mut kernel = Self::default();
        for (id, clause) in (1..).zip(formula) {
            kernel.add_unchecked(id, clause)?;
        }
        Ok(kernel)
    }

    /// Adds a clause unchecked, under an id that is not live.
    #[inline]
    pub(crate) fn add_unchecked(&mut self, id: u64, clause: &[i32]) -> Result<(), KernelError> {
        let codes = self
            .assignment
            .encode_distinct(clause, &mut self.numbering)?;
        self.store.insert(id, codes)?;
        self.assignment.reserve_codes(self.numbering.code_count());
        Ok(())
    }

    /// Adds a lemma that is RUP, RAT, PR or SR by its hints.
    ///
    /// # Errors
    /// The first error in the lemma.
    pub fn add(&mut self, lemma: &Lemma) -> Result<RedundancyKind, KernelError> {
        self.check_and_add(lemma, true)
    }

    /// Adds a lemma that is RUP by its hints.
    ///
    /// # Errors
    /// The first error in the lemma.
    pub fn add_implied(&mut self, lemma: &Lemma) -> Result<RedundancyKind, KernelError> {
        self.check_and_add(lemma, false)
    }

    fn check_and_add(
        &mut self,
        lemma: &Lemma,
        allow_redundant: bool,
    ) -> Result<RedundancyKind, KernelError> {
        if self.store.contains(lemma.id) {
            return Err(KernelError::IdInUse(lemma.id));
        }
        self.read_witness(lemma)?;
        let is_tautology = self
            .assignment
            .falsify_clause(lemma.clause, &mut self.numbering)?;
        let length = self.assignment.trail_length();
        let (is_implied, remaining_hints) = match is_tautology {
            true => (true, lemma.hints),
            false => (self.assignment).propagate_hints(&self.store, NONE, lemma.hints, |_| None)?,
        };
        for &hint in remaining_hints {
            let id = hint.unsigned_abs();
            if !self.store.contains(id) && (hint >= 0 || id != lemma.id) {
                return Err(KernelError::UnknownHint(id));
            }
        }
        let redundancy_kind = if is_implied {
            RedundancyKind::Implied
        } else if allow_redundant {
            let clause = self.assignment.false_literals()[..length].to_vec();
            let check = RedundancyCheck {
                store: &mut self.store,
                assignment: &mut self.assignment,
                witness: &mut self.witness,
                lemma_id: lemma.id,
                clause: &clause,
                hints: remaining_hints,
            };
            match check.check_lemma()? {
                Some(pivot) => RedundancyKind::Pivot(self.numbering.decode_literal(pivot)),
                None => RedundancyKind::Witness,
            }
        } else {
            return Err(KernelError::NoConflict);
        };
        self.store
            .insert(lemma.id, &self.assignment.false_literals()[..length])?;
        self.is_refuted |= length == 0;
        self.has_redundant_lemma |= redundancy_kind != RedundancyKind::Implied;
        Ok(redundancy_kind)
    }

    /// Removes a clause. Returns false if none has this id.
    pub fn delete(&mut self, id: u64) -> bool {
        self.store.remove(id).is_some()
    }

    /// Returns `Some` once the empty clause has been added.
    pub fn refutation(&self) -> Option<Refutation> {
        self.is_refuted.then_some(Refutation(()))
    }

    /// The ids of the live clauses, oldest first.
    pub fn live_ids(&self) -> impl Iterator<Item = u64> {
        self.store
            .live_clauses()
            .map(|clause| self.store.id(clause))
    }

    /// The literals of a live clause.
    pub fn clause(&self, id: u64) -> Option<Vec<i32>> {
        let codes = self.store.literals(self.store.find(id)?);
        Some(
            codes
                .iter()
                .map(|&code| self.numbering.decode_literal(code))
                .collect(),
        )
    }

    #[inline]
    pub(crate) fn register_literal(&mut self, literal: i32) -> Result<Code, KernelError> {
        let code = self
            .numbering
            .encode_literal(literal)
            .ok_or(KernelError::NotALiteral)?;
        self.assignment.reserve_codes(self.numbering.code_count());
        Ok(code)
    }

    #[inline]
    fn read_witness(&mut self, lemma: &Lemma) -> Result<(), KernelError> {
        self.witness.clear();
        let remaps_pivot = lemma.witness.first().is_some_and(|pivot| {
            let mut sources = lemma.substitution.iter().step_by(2);
            sources.any(|source| source.unsigned_abs() == pivot.unsigned_abs())
        });
        for &literal in &lemma.witness[usize::from(remaps_pivot)..] {
            self.extend_witness(literal, TRUE)?;
        }
        for pair in lemma.substitution.chunks(2) {
            let &[literal, image] = pair else {
                return Err(KernelError::ContradictoryWitness(pair[0].unsigned_abs()));
            };
            let image = self.register_literal(image)?;
            self.extend_witness(literal, image)?;
        }
        Ok(())
    }

    fn extend_witness(&mut self, literal: i32, image: Code) -> Result<(), KernelError> {
        let code = self.register_literal(literal)?;
        let is_consistent = self.witness.set_image(code, image);
        is_consistent
            .then_some(())
            .ok_or(KernelError::ContradictoryWitness(literal.unsigned_abs()))
    }
}
