//! Loads a clause of the formula only when a step needs it. A short proof of a large formula names
//! few of them.
//!
//! Invariant: the live clauses are the kernel's and the unloaded ones, and no id is in both sets.

use crate::lemma::{KernelError, Lemma, RedundancyKind};
use crate::live::{Kernel, Refutation};

/// Accepts the same steps as a [`Kernel`] that starts with the whole formula.
pub struct LazyKernel<'a> {
    pub(crate) kernel: Kernel,
    pub(crate) formula: Box<dyn Fn(usize) -> &'a [i32] + Send + Sync + 'a>,
    /// Whether each formula clause is still unloaded, by index. Empty once all are loaded.
    is_unloaded: Vec<bool>,
    /// The accumulated cost of on-demand loading, in units of one `is_unloaded` lookup.
    lazy_cost: usize,
}

/// The per-clause costs of on-demand and of bulk loading. All clauses are loaded once `lazy_cost`
/// exceeds the total cost of bulk loading.
const LAZY_LOAD_COST: usize = 32;
const BULK_LOAD_COST: usize = 6;
const MIN_LAZY_COST: usize = 1 << 10;

impl<'a> LazyKernel<'a> {
    /// Starts from `clause_count` clauses. `formula(index)` is the one whose id is `index + 1`.
    pub fn new(
        clause_count: usize,
        formula: impl Fn(usize) -> &'a [i32] + Send + Sync + 'a,
    ) -> Self {
        Self {
            kernel: Kernel::default(),
            formula: Box::new(formula),
            is_unloaded: vec![true; clause_count],
            lazy_cost: 0,
        }
    }

    /// As [`Kernel::add_implied`]: a lemma that the loaded clauses imply is implied by all.
    ///
    /// # Errors
    /// The first error in the lemma, or in a clause of the formula.
    #[inline]
    pub fn add_implied(&mut self, lemma: &Lemma) -> Result<RedundancyKind, KernelError> {
        self.load_named_clauses(lemma)?;
        self.kernel.add_implied(lemma)
    }

    /// As [`Kernel::add`]. A witness must respect every live clause, so it loads them all.
    ///
    /// # Errors
    /// The first error in the lemma, or in a clause of the formula.
    #[inline]
    pub fn add(&mut self, lemma: &Lemma) -> Result<RedundancyKind, KernelError> {
        if !self.is_unloaded.is_empty() {
            let result = self.add_implied(lemma);
            if result != Err(KernelError::NoConflict) {
                return result;
            }
            self.load_all()?;
        }
        self.kernel.add(lemma)
    }

    /// Removes a clause. Returns false if none has this id.
    #[inline]
    pub fn delete(&mut self, id: u64) -> bool {
        self.take_unloaded_index(id).is_some() || self.kernel.delete(id)
    }

    /// Returns `Some` once the empty clause has been added.
    #[inline]
    pub fn refutation(&self) -> Option<Refutation> {
        self.kernel.refutation()
    }

    /// The ids of the live clauses.
    pub fn live_ids(&self) -> impl Iterator<Item = u64> {
        let unloaded_clauses = (1..)
            .zip(&self.is_unloaded)
            .filter(|(_, is_unloaded)| **is_unloaded);
        unloaded_clauses
            .map(|(id, _)| id)
            .chain(self.kernel.live_ids())
    }

    /// The literals of a live clause. An unloaded clause may still have duplicate literals.
    #[inline]
    pub fn clause(&self, id: u64) -> Option<Vec<i32>> {
        match self.find_unloaded_index(id) {
            Some(index) => Some((self.formula)(index).to_vec()),
            None => self.kernel.clause(id),
        }
    }

    /// Loads the formula clauses whose ids occur as `lemma.id` or in `lemma.hints`.
    #[inline]
    pub(crate) fn load_named_clauses(&mut self, lemma: &Lemma) -> Result<(), KernelError> {
        if self.is_unloaded.is_empty() {
            return Ok(());
        }
        self.lazy_cost += lemma.hints.len();
        if self.lazy_cost > MIN_LAZY_COST + BULK_LOAD_COST * self.is_unloaded.len() {
            return self.load_all();
        }
        self.load_clause(lemma.id)?;
        (lemma.hints.iter()).try_for_each(|hint| self.load_clause(hint.unsigned_abs()))
    }

    #[cold]
    fn load_all(&mut self) -> Result<(), KernelError> {
        for id in 1..=self.is_unloaded.len() {
            self.load_clause(id as u64)?;
        }
        self.is_unloaded = Vec::new();
        Ok(())
    }

    #[inline]
    fn load_clause(&mut self, id: u64) -> Result<(), KernelError> {
        match self.take_unloaded_index(id) {
            Some(index) => {
                self.lazy_cost += LAZY_LOAD_COST;
                self.kernel.add_unchecked(id, (self.formula)(index))
            }
            None => Ok(()),
        }
    }

    #[inline]
    fn find_unloaded_index(&self, id: u64) -> Option<usize> {
        let index = usize::try_from(id.wrapping_sub(1)).ok()?;
        // Branchless, since whether `id` refers to a formula clause is unpredictable.
        let last_index = self.is_unloaded.len().checked_sub(1)?;
        (self.is_unloaded[index.min(last_index)] & (index <= last_index)).then_some(index)
    }

    /// Marks an unloaded clause as loaded or deleted, and returns its index.
    #[inline]
    pub(crate) fn take_unloaded_index(&mut self, id: u64) -> Option<usize> {
        let index = self.find_unloaded_index(id)?;
        self.is_unloaded[index] = false;
        Some(index)
    }
}
