//! The kinds of refutation that the analyses find, and their proofs.

use std::io;

use toughnut_cnf::Lit;
use toughnut_constraints::Grid;
use toughnut_formats::Format;

use crate::board;
use crate::compact::VariableMap;
use crate::counting::HallViolator;
use crate::linear::Contradiction;
use crate::proof::{Lemmas, ProofLogger, ProofStop};
use crate::propagator::FormulaPropagator;

pub enum Refutation<'a> {
    Heights(&'a dyn Grid),
    Linear(Box<Contradiction>),
    /// Unit lemmas, each the negation of a failed literal and RUP in turn. With a Hall violator, a
    /// counting proof follows them. Without one, they propagate to a conflict.
    Probing(Vec<Lit>, Option<Box<HallViolator>>),
}

impl Refutation<'_> {
    pub fn has_hints(&self) -> bool {
        !matches!(self, Self::Probing(..))
    }

    /// Whether [`Self::write`] would abort immediately because of the proof size limit.
    pub fn is_too_long(&self) -> bool {
        matches!(self, Self::Probing(_, Some(violator)) if violator.is_too_long())
    }

    /// Estimates the proof's clause count, to within a small factor.
    pub fn estimate_clauses(&self) -> u64 {
        match self {
            Self::Heights(grid) => board::estimate_clauses(*grid),
            Self::Linear(contradiction) => contradiction.estimate_clauses(),
            Self::Probing(units, violator) => {
                units.len() as u64
                    + violator
                        .as_ref()
                        .map_or(1, |violator| violator.estimate_clauses())
            }
        }
    }

    /// Writes the refutation. Reaching the empty clause stops the writer, so success is
    /// [`ProofStop::Refuted`].
    pub fn write(
        &self,
        propagator: &FormulaPropagator,
        proof: &mut ProofLogger,
    ) -> Result<(), ProofStop> {
        if proof.is_hinted() {
            proof.copy_deduplicated_clauses(propagator.formula())?;
        }
        match self {
            Self::Heights(grid) => board::write_refutation(*grid, propagator, proof),
            Self::Linear(contradiction) => contradiction.write_refutation(propagator, proof),
            Self::Probing(units, violator) => {
                let mut lemmas = Lemmas::default();
                units
                    .iter()
                    .try_for_each(|&unit| proof.add(&[unit.into()], &mut lemmas))?;
                violator
                    .iter()
                    .try_for_each(|violator| violator.write_refutation(proof))?;
                proof.add(&[], &mut lemmas)
            }
        }
    }

    /// Returns the refutation with the shorter proof, using dry runs if the estimates are close.
    pub fn choose_shorter<'s>(
        &'s self,
        other: &'s Self,
        propagator: &FormulaPropagator,
    ) -> &'s Self {
        const MAX_ESTIMATE_RATIO: u64 = 4;
        let mut candidates =
            [self, other].map(|refutation| (refutation.estimate_clauses(), refutation));
        candidates.sort_by_key(|&(estimate, _)| estimate);
        let [(min_estimate, first), (max_estimate, second)] = candidates;
        if max_estimate / MAX_ESTIMATE_RATIO > min_estimate {
            return first;
        }
        let max_lemmas = first.count_lemmas(propagator, u64::MAX).unwrap_or(u64::MAX);
        second
            .count_lemmas(propagator, max_lemmas)
            .map_or(first, |_| second)
    }

    /// Counts the proof's lemmas by a dry run. Returns `None` above `max_lemmas`.
    fn count_lemmas(&self, propagator: &FormulaPropagator, max_lemmas: u64) -> Option<u64> {
        let (mut sink, numbering) = (io::sink(), VariableMap::default());
        let mut proof = ProofLogger::new(&mut sink, Format::Lrat, propagator.formula(), &numbering);
        proof.limit_lemmas(max_lemmas);
        matches!(self.write(propagator, &mut proof), Err(ProofStop::Refuted))
            .then(|| proof.lemma_count())
    }
}
