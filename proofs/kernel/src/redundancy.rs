//! RAT, PR and SR as one rule: substitution redundancy (Buss and Thapen, 2019).
//!
//! Let the witness w map each variable to a literal or a constant. Suppose that the live clauses
//! and the negation of the lemma C imply the image under w of every live clause, and of C itself.
//! Then any model that falsifies C, composed with w, is a model that satisfies C.
//! RAT is the case where w makes one literal of C true and changes nothing else.

use crate::assignment::Assignment;
use crate::lemma::KernelError;
use crate::numbering::{Code, FALSE, TRUE};
use crate::store::{Handle, NONE, Store};

/// The sentinel handle of the lemma under check, which is not stored yet.
const LEMMA: Handle = NONE;

/// A map from literals to literals and constants that respects negation.
#[derive(Default)]
pub struct Witness {
    /// Indexed by literal. A literal with `None` or no entry maps to itself.
    images: Vec<Option<Code>>,
    /// The literals with an image.
    domain: Vec<Code>,
}

impl Witness {
    fn image(&self, code: Code) -> Code {
        self.images
            .get(code as usize)
            .copied()
            .flatten()
            .unwrap_or(code)
    }

    /// Maps `code` to `image`. Returns false, with no effect, if `code` has a different image.
    pub fn set_image(&mut self, code: Code, image: Code) -> bool {
        self.images
            .resize(self.images.len().max((code | 1) as usize + 1), None);
        if let Some(previous_image) = self.images[code as usize] {
            return previous_image == image;
        }
        self.images[code as usize] = Some(image);
        self.images[code as usize ^ 1] = Some(image ^ 1);
        self.domain.extend([code, code ^ 1]);
        true
    }

    #[inline]
    pub fn clear(&mut self) {
        for code in self.domain.drain(..) {
            self.images[code as usize] = None;
        }
    }
}

/// A clause that the witness changes, and the range of the lemma's hints that justifies its image.
type HintGroup = (Handle, std::ops::Range<usize>);

/// The check of a lemma that is not RUP.
pub struct RedundancyCheck<'a> {
    pub store: &'a mut Store,
    /// The lemma's negation, and the literals propagated from it.
    pub assignment: &'a mut Assignment,
    /// The lemma's witness, which is empty for RAT.
    pub witness: &'a mut Witness,
    pub lemma_id: u64,
    pub clause: &'a [Code],
    /// The lemma's hints from its first group on. Each names a live clause, or the lemma.
    pub hints: &'a [i64],
}

impl RedundancyCheck<'_> {
    /// Returns the pivot, unless the lemma has a witness.
    pub fn check_lemma(mut self) -> Result<Option<Code>, KernelError> {
        let mut groups: Vec<HintGroup> = Vec::new();
        for (index, &id) in self.hints.iter().enumerate() {
            match groups.last_mut() {
                Some((_, hints)) if id >= 0 => hints.end += 1,
                _ => {
                    let clause = self.store.find(id.unsigned_abs()).unwrap_or(LEMMA);
                    groups.push((clause, index + 1..index + 1));
                }
            }
        }
        // If a clause has several hint groups, only the first is used, as in a trimmed proof.
        groups.sort_by_key(|(clause, _)| *clause);
        groups.dedup_by_key(|(clause, _)| *clause);

        if !self.witness.domain.is_empty() {
            return self.check_witness(&groups).map(|()| None);
        }
        let mut first_error = None;
        for &pivot in self.clause {
            self.witness.clear();
            self.witness.set_image(pivot, TRUE);
            match self.check_witness(&groups) {
                Ok(()) => return Ok(Some(pivot)),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.unwrap_or(KernelError::NoConflict))
    }

    fn check_witness(&mut self, groups: &[HintGroup]) -> Result<(), KernelError> {
        // The image of any other live clause is that clause, or true.
        let mut changed_clauses = Vec::new();
        for &code in &self.witness.domain {
            if ![code, TRUE].contains(&self.witness.image(code)) {
                changed_clauses.extend_from_slice(self.store.occurrences(code));
            }
        }
        // Sorted by id, so that the error does not depend on the clause loading order.
        changed_clauses.sort_unstable_by_key(|&clause| self.store.id(clause));
        changed_clauses.dedup();
        changed_clauses.push(LEMMA);

        let trail_length = self.assignment.trail_length();
        for clause in changed_clauses {
            let is_implied = self.is_image_implied(clause, groups);
            self.assignment.backtrack_to(trail_length);
            if !is_implied? {
                return Err(KernelError::Uncovered(match clause {
                    LEMMA => self.lemma_id,
                    _ => self.store.id(clause),
                }));
            }
        }
        Ok(())
    }

    fn is_image_implied(
        &mut self,
        clause: Handle,
        groups: &[HintGroup],
    ) -> Result<bool, KernelError> {
        let literals = match clause {
            LEMMA => self.clause,
            _ => self.store.literals(clause),
        };
        for &code in literals {
            match self.witness.image(code) {
                FALSE => {}
                image if self.assignment.is_true(image) => return Ok(true),
                image => self.assignment.assign_false(image),
            }
        }
        match groups.binary_search_by_key(&clause, |(clause, _)| *clause) {
            Ok(group_index) => {
                let hints = &self.hints[groups[group_index].1.clone()];
                Ok(self
                    .assignment
                    .propagate_hints(self.store, NONE, hints, |_| None)?
                    .0)
            }
            Err(_) => Ok(false),
        }
    }
}
