//! Checks a sequence of RUP lemmas and deletions on any number of threads.
//!
//! One thread first applies all steps to the store, unchecked. The store is pinned meanwhile, so
//! handles grow with time and serve as timestamps. A clause was live at a lemma's step exactly if
//! its handle is below the lemma's, and it was not deleted before the lemma was added. Then any
//! thread can check any lemma against the clauses that were live at its step.
//!
//! Invariant: the kernel that [`Transaction::finish`] returns has either the live clauses that the
//! transaction began with, or those after all its steps. In the second case
//! [`LazyKernel::add_implied`] would have accepted each lemma in turn, without its witness.
//! The transaction owns the kernel until then, so no unchecked lemma is visible outside it.

use std::collections::hash_map::Entry;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::lazy::LazyKernel;
use crate::lemma::{KernelError, Lemma};
use crate::obligations::CheckBuffers;
use crate::store::{Handle, IdMap};

/// Steps that take effect together or not at all. It reports no invalid step: after a rollback, the
/// caller gives the same steps to the kernel one by one, which also accepts redundant lemmas.
pub struct Transaction<'a> {
    lazy_kernel: LazyKernel<'a>,
    /// The added lemmas in order, each with its "checked" flag. The flags are read only with
    /// exclusive access, so relaxed atomic ordering suffices.
    lemmas: Vec<(Handle, AtomicBool)>,
    /// By id: a deleted clause, and the store's next handle at its deletion.
    deletions: IdMap<(Handle, Handle)>,
    /// The indices of the formula's clauses that were deleted before they were loaded.
    deleted_unloaded_indices: Vec<usize>,
    has_empty_clause: bool,
}

impl<'a> Transaction<'a> {
    /// Begins an empty transaction, with capacity for `deletion_capacity` deletions.
    pub fn new(mut lazy_kernel: LazyKernel<'a>, deletion_capacity: usize) -> Self {
        lazy_kernel.kernel.store.reorganise_if_needed();
        lazy_kernel.kernel.store.is_pinned = true;
        Self {
            lazy_kernel,
            lemmas: Vec::new(),
            deletions: IdMap::with_capacity_and_hasher(deletion_capacity, Default::default()),
            deleted_unloaded_indices: Vec::new(),
            has_empty_clause: false,
        }
    }

    /// Adds a lemma unchecked. Its hints only select the formula's clauses to load, and its witness
    /// is ignored.
    ///
    /// # Errors
    /// [`KernelError::IdInUse`], [`KernelError::NotALiteral`] or [`KernelError::TooLarge`]. The
    /// step then has no effect.
    #[inline]
    pub fn add(&mut self, lemma: &Lemma) -> Result<(), KernelError> {
        self.lazy_kernel.load_named_clauses(lemma)?;
        let kernel = &mut self.lazy_kernel.kernel;
        if kernel.store.contains(lemma.id) {
            return Err(KernelError::IdInUse(lemma.id));
        }
        let (codes, _) = kernel.numbering.encode_clause(lemma.clause)?;
        let handle = kernel.store.insert(lemma.id, codes)?;
        self.lemmas.push((handle, false.into()));
        self.has_empty_clause |= lemma.clause.is_empty();
        Ok(())
    }

    /// Removes a clause. Returns false, and has no effect, if no live clause has this id or if this
    /// transaction has already removed a stored clause with the same id.
    #[inline]
    pub fn delete(&mut self, id: u64) -> bool {
        if let Some(index) = self.lazy_kernel.take_unloaded_index(id) {
            self.deleted_unloaded_indices.push(index);
            return true;
        }
        let store = &mut self.lazy_kernel.kernel.store;
        let Entry::Vacant(entry) = self.deletions.entry(id) else {
            return false;
        };
        let clause = store.remove(id);
        clause
            .map(|clause| entry.insert((clause, store.next_handle())))
            .is_some()
    }

    /// Checks that the lemma at `index` (from 0) is RUP by these hints, and repeats no literal.
    /// Panics if there is no such lemma.
    pub fn check_lemma(&self, index: usize, hints: &[i64], buffers: &mut CheckBuffers) -> bool {
        let (kernel, &(lemma, ref is_checked)) = (&self.lazy_kernel.kernel, &self.lemmas[index]);
        let (store, assignment) = (&kernel.store, &mut buffers.assignment);
        let find_deleted = |hint| self.find_deleted(hint, lemma);
        let clause = store.literals(lemma);
        let is_tautology =
            assignment.falsify_codes(clause.iter().copied(), kernel.numbering.code_count());
        // The store must hold each literal once, or a unit clause would not propagate.
        let has_no_repeats = assignment.trail_length() == clause.len();
        let propagation_result = match is_tautology {
            true => Ok((true, hints)),
            false => assignment.propagate_hints(store, lemma, hints, find_deleted),
        };
        let is_live = |&hint: &i64| {
            store
                .find_hint(hint, lemma)
                .or_else(|| find_deleted(hint))
                .is_some()
        };
        let is_valid = has_no_repeats
            && matches!(propagation_result, Ok((true, rest)) if rest.iter().all(is_live));
        is_checked.store(is_valid, Relaxed);
        is_valid
    }

    /// The clause that `hint` named when `lemma` was added, if it has been deleted since.
    #[cold]
    fn find_deleted(&self, hint: i64, lemma: Handle) -> Option<Handle> {
        let &(clause, deleted_at) = self.deletions.get(&hint.try_into().ok()?)?;
        (clause < lemma && lemma < deleted_at).then_some(clause)
    }

    /// Commits if `commit` is true and every lemma has been checked, and otherwise rolls back.
    /// Returns the kernel, and whether it committed.
    ///
    /// # Errors
    /// If a rollback cannot load a clause of the formula.
    pub fn finish(mut self, commit: bool) -> Result<(LazyKernel<'a>, bool), KernelError> {
        let kernel = &mut self.lazy_kernel.kernel;
        let is_committed = commit && self.lemmas.iter().all(|lemma| lemma.1.load(Relaxed));
        if is_committed {
            kernel.is_refuted |= self.has_empty_clause;
        } else {
            // From a lemma's addition on, only this transaction's lemmas can have had its id.
            for &(lemma, _) in &self.lemmas {
                kernel.store.remove(kernel.store.id(lemma));
            }
            for &(clause, _) in self.deletions.values() {
                if self
                    .lemmas
                    .binary_search_by_key(&clause, |lemma| lemma.0)
                    .is_err()
                {
                    kernel.store.restore(clause);
                }
            }
            for index in self.deleted_unloaded_indices {
                kernel.add_unchecked(index as u64 + 1, (self.lazy_kernel.formula)(index))?;
            }
        }
        kernel.store.is_pinned = false;
        Ok((self.lazy_kernel, is_committed))
    }
}
