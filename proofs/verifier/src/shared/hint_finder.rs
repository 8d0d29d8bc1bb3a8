use toughnut_hints::{HintEngine, JustificationError, Lemma};

use super::literals::LiteralMap;
use super::stop_reason::{StepPosition, StopReason};
use crate::RejectionReason;

/// The propagation engine that finds hints, and its mapping to DIMACS literals.
#[derive(Default)]
pub struct HintFinder {
    pub engine: HintEngine,
    pub literals: LiteralMap,
}

impl HintFinder {
    /// Discards the engine's undo log, for passes that only run forward.
    #[inline]
    pub fn discard_changes(&mut self) {
        self.engine.take_changes().for_each(drop);
    }

    /// Converts the engine's `failure` into a rejection with DIMACS literals.
    pub fn build_rejection(
        &self,
        lemma: &Lemma,
        failure: JustificationError,
        position: StepPosition,
    ) -> StopReason {
        let clause = self.literals.export_all(lemma.clause);
        let reason = match failure {
            JustificationError::NoConflict if clause.is_empty() => RejectionReason::NoConflict,
            JustificationError::NoConflict => RejectionReason::NotRup,
            JustificationError::ContradictoryWitness(literal) => {
                RejectionReason::ContradictoryWitness(
                    self.literals.export_literal(literal).unsigned_abs(),
                )
            }
            JustificationError::ImageNotImplied(id) => {
                let mut candidate_clause = self
                    .literals
                    .export_all(self.engine.literals(id).unwrap_or(lemma.clause));
                candidate_clause.sort_by_key(|literal| literal.unsigned_abs());
                match lemma.witness {
                    [] => RejectionReason::NotRat {
                        pivot: clause[0],
                        candidate_clause,
                    },
                    _ => RejectionReason::InvalidWitness { candidate_clause },
                }
            }
        };
        let witness = self
            .literals
            .export_all(&[lemma.witness, lemma.substitution].concat());
        StopReason::rejected(position, clause, witness, reason)
    }
}
