//! Checks lemmas in any order, on any number of threads, and keeps no hints.
//!
//! A clause is *needed* if it is the last, which must be empty, or if the hints of a checked lemma
//! name it. Hints may name only earlier clauses, so there is no cycle. If every needed lemma is
//! implied by its hints, then by induction the formula implies the empty clause.
//!
//! A lemma that is only redundant depends on which clauses are live, and that is known only at the
//! end. So [`Obligations::discharge`] takes the needed clauses in order through a [`Kernel`], which
//! checks those lemmas. It deletes a clause only after its last use, so an implied lemma finds its
//! hints live there, and keeps the kernel's invariant without a second check.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use crate::assignment::{Assignment, PropagationResult};
use crate::lemma::{KernelError, Lemma, RedundancyKind};
use crate::live::{Kernel, Refutation};
use crate::numbering::Code;
use crate::table::ClauseTable;

/// Which lemmas of a table are needed, and which are known to be implied. Both sets only grow, and
/// the verdict reads them with exclusive access, so relaxed atomic ordering suffices.
pub struct Obligations<'a> {
    table: &'a ClauseTable,
    /// Indexed by clause: the last lemma that depends on the clause, or 0.
    last_use: Vec<AtomicU32>,
    is_implied: Vec<AtomicBool>,
}

/// One thread's buffers.
#[derive(Default)]
#[repr(align(128))] // Threads write their buffers' lengths, so they must not share a cache line.
pub struct CheckBuffers {
    pub(crate) assignment: Assignment,
    hints: Vec<Range<usize>>,
}

impl<'a> Obligations<'a> {
    /// Initially only the last clause of `table` is needed, with `u32::MAX` as its last use.
    pub fn new(table: &'a ClauseTable) -> Self {
        let iterate_indices = || 0..table.clause_count();
        let obligations = Self {
            table,
            last_use: iterate_indices().map(|_| 0.into()).collect(),
            is_implied: iterate_indices().map(|_| false.into()).collect(),
        };
        if let Some(last) = obligations.last_use.last() {
            last.store(u32::MAX, Relaxed);
        }
        obligations
    }

    /// The index of the last lemma that depends on `clause`, or 0 if there is none yet.
    #[inline]
    pub fn last_use(&self, clause: u32) -> u32 {
        self.last_use[clause as usize].load(Relaxed)
    }

    /// Records that `lemma` depends on `clause`.
    #[inline]
    pub fn mark_needed(&self, clause: u32, lemma: u32) {
        // Reading first avoids most writes, and so cache-line contention between threads.
        if self.last_use(clause) < lemma {
            self.last_use[clause as usize].fetch_max(lemma, Relaxed);
        }
    }

    /// Checks that a lemma is RUP by these hints, which are then needed.
    ///
    /// # Errors
    /// The first error in the lemma. It names a clause by its index.
    pub fn check_implied(
        &self,
        lemma: u32,
        hints: impl Iterator<Item = u32> + Clone,
        buffers: &mut CheckBuffers,
    ) -> Result<(), KernelError> {
        // Finding all clauses first lets their cache misses overlap.
        buffers.hints.clear();
        for hint in hints.clone() {
            if hint >= lemma {
                return Err(KernelError::UnknownHint(hint.into()));
            }
            self.mark_needed(hint, lemma);
            buffers.hints.push(self.table.range(hint));
        }
        let assignment = &mut buffers.assignment;
        let mut is_implied =
            assignment.falsify_codes(self.table.clause(lemma), self.table.code_count());
        for (hint, range) in hints.zip(&buffers.hints) {
            if !is_implied {
                // Only one slice is non-empty. A chained iterator would slow the inner loop.
                let result = match self.table.literals(range.clone()) {
                    ([], wide_codes) => assignment.propagate_clause(wide_codes),
                    (narrow_codes, _) => assignment.propagate_clause(narrow_codes),
                };
                is_implied = match result {
                    PropagationResult::Conflict => true,
                    PropagationResult::Satisfied => false,
                    PropagationResult::NotUnit => {
                        return Err(KernelError::HintNotUnit(hint.into()));
                    }
                };
            }
        }
        if !is_implied {
            return Err(KernelError::NoConflict);
        }
        self.is_implied[lemma as usize].store(true, Relaxed);
        Ok(())
    }

    /// Checks the needed lemmas that are not known to be implied. `justify` is called for each in
    /// order, and passes its witness and hints to the [`LemmaChecker`]; the lemma's id and
    /// clause are filled in here. Ids are indices plus one, and literals are [`to_dimacs`] codes.
    ///
    /// # Errors
    /// Errors from `justify`, and [`KernelError::NoConflict`] if it leaves a lemma unjustified or
    /// the last
    /// clause is not empty.
    pub fn discharge<E: From<KernelError>>(
        &mut self,
        mut justify: impl FnMut(u32, &mut LemmaChecker) -> Result<(), E>,
    ) -> Result<Refutation, E> {
        let (table, clause_count) = (self.table, self.table.clause_count() as u32);
        if clause_count == 0 || !table.range(clause_count - 1).is_empty() {
            return Err(KernelError::NoConflict.into());
        }
        let is_needed = |&clause: &u32| self.last_use(clause) != 0;
        let is_unchecked = |&clause: &u32| {
            clause as usize >= table.formula_clause_count()
                && !self.is_implied[clause as usize].load(Relaxed)
        };
        let Some(last_unchecked) = (0..clause_count).filter(is_needed).rfind(is_unchecked) else {
            return Ok(Refutation(()));
        };
        let needed_clauses = (0..=last_unchecked).filter(is_needed);
        let mut deletion_order = Vec::from_iter(needed_clauses.clone());
        deletion_order.sort_by_cached_key(|&clause| self.last_use(clause));
        let mut deletion_order = deletion_order.into_iter().peekable();

        let (mut kernel, mut clause) = (Kernel::default(), Vec::new());
        for index in needed_clauses {
            while let Some(expired_clause) =
                deletion_order.next_if(|&expired_clause| self.last_use(expired_clause) < index)
            {
                kernel.delete(u64::from(expired_clause) + 1);
            }
            clause.clear();
            clause.extend(table.clause(index).map(to_dimacs));
            let (id, clause) = (u64::from(index) + 1, &clause[..]);
            if !is_unchecked(&index) {
                kernel.add_unchecked(id, clause)?;
                continue;
            }
            let mut is_accepted = false;
            justify(index, &mut |justification| {
                let result = kernel.add(&Lemma {
                    id,
                    clause,
                    ..*justification
                });
                result.inspect(|_| is_accepted = true)
            })?;
            if !is_accepted {
                return Err(KernelError::NoConflict.into());
            }
        }
        Ok(Refutation(()))
    }
}

/// Checks one lemma for [`Obligations::discharge`].
pub type LemmaChecker<'a> = dyn FnMut(&Lemma) -> Result<RedundancyKind, KernelError> + 'a;

/// Converts a code to a DIMACS literal, with the code's number as the variable.
#[inline]
pub fn to_dimacs(code: Code) -> i32 {
    let variable = (code / 2) as i32;
    if code.is_multiple_of(2) {
        variable
    } else {
        -variable
    }
}
