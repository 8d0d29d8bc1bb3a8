//! Finds the hints of a lemma that is RAT, PR or SR.
//!
//! The trail holds the lemma's negation, fully propagated. Each clause that the witness changes is
//! a *candidate*: its image must be satisfied or RUP under that assignment, and so must the image
//! of the lemma. RAT is the special case of a witness that makes one literal true. Candidates are
//! found through occurrence lists.

use crate::analysis::ConflictAnalysis;
use crate::arena::{ClauseRef, USED};
use crate::propagate::PropagationScope;
use crate::propagator::Propagator;
use crate::trail::TruthValue;
use crate::types::{ClauseId, Hint, JustificationError, Lemma, Literal, RedundancyMode};

/// A map from literals to literals and constants that respects negation.
#[derive(Clone, Default)]
pub struct Witness {
    /// Indexed by literal. A literal without an entry maps to itself.
    images: Vec<Option<Literal>>,
    domain: Vec<Literal>,
}

impl Witness {
    #[inline]
    fn image(&self, literal: Literal) -> Literal {
        self.images
            .get(literal.index())
            .copied()
            .flatten()
            .unwrap_or(literal)
    }

    /// Resets the witness to make `true_literals` true and to apply the (source, image) `pairs`.
    pub fn set(
        &mut self,
        true_literals: &[Literal],
        pairs: &[Literal],
    ) -> Result<(), JustificationError> {
        self.domain
            .drain(..)
            .for_each(|literal| self.images[literal.index()] = None);
        let true_literals = true_literals
            .iter()
            .map(|&literal| [literal, Literal::TRUE]);
        let pairs = true_literals.chain(pairs.as_chunks().0.iter().copied());
        for (source, image) in
            pairs.flat_map(|[source, image]| [(source, image), (!source, !image)])
        {
            self.images
                .resize(self.images.len().max(source.index() + 1), None);
            match self.images[source.index()].replace(image) {
                None => self.domain.push(source),
                Some(previous_image) if previous_image == image => {}
                Some(_) => return Err(JustificationError::ContradictoryWitness(source)),
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
enum Candidate<'a> {
    Lemma(&'a [Literal]),
    Live(ClauseRef),
}

pub struct RedundancyCheck<'a> {
    pub propagator: &'a mut Propagator,
    pub analysis: &'a mut ConflictAnalysis,
    /// The lemma's explicit witness, if any.
    pub witness: &'a mut Witness,
    pub redundancy: RedundancyMode,
    pub hints: &'a mut Vec<Hint>,
}

impl RedundancyCheck<'_> {
    /// Appends the hints that justify `lemma` as RAT, PR or SR, and returns the pivot.
    pub fn find_hints(
        mut self,
        id: ClauseId,
        lemma: &Lemma,
    ) -> Result<Literal, JustificationError> {
        let pivots = if self.redundancy == RedundancyMode::Disabled {
            &[]
        } else {
            lemma.clause
        };
        if let ([_, ..], &[first, ..]) = (lemma.witness, pivots) {
            self.justify_candidate(id, Candidate::Lemma(lemma.clause))?;
            return self.justify_candidates().map(|()| first);
        }
        let mut first_error = None;
        for &pivot in pivots {
            self.witness.set(&[pivot], &[])?;
            match self.justify_candidates() {
                Ok(()) => return Ok(pivot),
                Err(error) => first_error = first_error.or(Some(error)),
            }
            self.hints.clear();
            self.analysis.restart();
        }
        Err(first_error.unwrap_or(JustificationError::NoConflict))
    }

    fn justify_candidates(&mut self) -> Result<(), JustificationError> {
        let mut pending_clauses = Vec::new();
        for &literal in &self.witness.domain {
            if ![literal, Literal::TRUE].contains(&self.witness.image(literal)) {
                pending_clauses.extend_from_slice(self.propagator.arena.occurrences(literal));
            }
        }
        pending_clauses.sort_unstable_by_key(|&clause| self.propagator.arena.id(clause));
        pending_clauses.dedup();

        // Justifying one candidate may mark another as used, which must then be justified too.
        loop {
            let needs_check = |clause: &mut ClauseRef| {
                self.redundancy == RedundancyMode::AllClauses
                    || self.propagator.arena.has_flags(*clause, USED)
            };
            let ready_clauses: Vec<ClauseRef> =
                pending_clauses.extract_if(.., needs_check).collect();
            if ready_clauses.is_empty() {
                break;
            }
            for clause in ready_clauses {
                self.justify_candidate(self.propagator.arena.id(clause), Candidate::Live(clause))?;
            }
        }

        // The hints that all groups share come first.
        let groups = std::mem::take(self.hints);
        self.analysis.append_reasons(
            self.propagator,
            0,
            0..self.propagator.trail.len(),
            self.hints,
        );
        self.hints.extend(groups);
        Ok(())
    }

    /// Appends the candidate's hint group, unless its image is already satisfied.
    fn justify_candidate(
        &mut self,
        id: ClauseId,
        candidate: Candidate,
    ) -> Result<(), JustificationError> {
        let Self {
            propagator,
            analysis,
            witness,
            hints,
            ..
        } = self;
        let Propagator { arena, trail, .. } = &mut **propagator;
        let (checkpoint, trail_length) = (analysis.checkpoint(), trail.len());
        let literals = match candidate {
            Candidate::Lemma(literals) => literals,
            Candidate::Live(clause) => arena.literals(clause),
        };
        let iterate_images = || {
            let images = literals.iter().map(|&literal| witness.image(literal));
            images.filter(|&image| image != Literal::FALSE)
        };
        if iterate_images().any(|image| image == Literal::TRUE) {
            return Ok(());
        }
        let true_image = iterate_images()
            .filter(|&image| trail.is_true(image))
            .min_by_key(|&image| (!analysis.has_seen(image), trail.position(image)));
        if let Some(image) = true_image {
            analysis.explain_literal(propagator, image);
            return Ok(());
        }
        for image in iterate_images() {
            match trail.value(image) {
                TruthValue::Unassigned => trail.assume(!image),
                // The image is a tautology.
                TruthValue::True => {
                    trail.truncate(trail_length);
                    return Ok(());
                }
                TruthValue::False => {}
            }
        }
        let Some(conflict) = propagator.propagate(PropagationScope::All) else {
            propagator.trail.truncate(trail_length);
            return Err(JustificationError::ImageNotImplied(id));
        };
        if let Candidate::Live(clause) = candidate {
            analysis.mark_used(&mut propagator.arena, clause);
        }
        analysis.explain_conflict(propagator, conflict);
        hints.push(Hint::group_start(id));
        analysis.append_reasons(
            propagator,
            checkpoint,
            trail_length..propagator.trail.len(),
            hints,
        );
        hints.push(Hint::unit(propagator.arena.id(conflict)));
        analysis.backtrack(propagator, checkpoint, trail_length);
        Ok(())
    }
}
