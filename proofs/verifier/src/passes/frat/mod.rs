//! Streaming checker for FRAT (Baek, Carneiro and Heule, 2021).
//!
//! A step with valid hints goes directly to the kernel. The elaborator is initialised only at the
//! first step with missing or invalid hints, so a fully hinted proof costs little more than LRAT.
//!
//! An invalid step is skipped, and is an error only if no refutation is reached without it. This
//! also handles CryptoMiniSat's XOR reasoning: its XOR constraints are skipped, and each clause
//! derived from them is kept if it also follows from clauses.

mod id_map;

use rustc_hash::FxHashSet;
use toughnut_cnf::{Lit, Location, ReadError};
use toughnut_formats::{Addition, FratStep};
use toughnut_hints::RedundancyMode;

use super::elaborator::Elaborator;
use super::streaming::StreamingChecker;
use crate::shared::context::CheckContext;
use crate::shared::counters::Counters;
use crate::shared::source::ProofSource;
use crate::shared::stop_reason::{StepPosition, StopReason};
use crate::shared::timer::ProgressTimer;
use crate::trimming::CertifiedRefutation;
use crate::{CheckError, Direction, Options, Rejection, RejectionReason};
use id_map::FratIdMap;

/// The type of FRAT step that introduces a clause.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ClauseOrigin {
    /// A clause declared as original that is not in the formula.
    Original,
    Lemma,
    ImpliedByXors,
}

struct FratPass<'a, 'f> {
    options: &'a Options,
    timer: &'a ProgressTimer,
    counters: &'a mut Counters,
    redundancy: RedundancyMode,
    checker: StreamingChecker<'f>,
    ids: FratIdMap<'a>,
    elaborator: Option<Elaborator>,
    hints: Vec<i64>,
    /// A solver may expand XOR rows to different clauses than toughnut does.
    formula_has_xors: bool,
    /// The formula's largest variable.
    variable_count: u32,
    /// Whether some lemma repeats its first literal before its last position, as a PR step does.
    has_witness: bool,
    proof_name: String,
    /// The proof ids of the skipped steps.
    skipped_ids: FxHashSet<u64>,
    first_rejection: Option<Box<Rejection>>,
    first_xor_rejection: Option<Box<Rejection>>,
}

pub fn check_frat(
    context: &mut CheckContext,
    source: &mut ProofSource,
) -> Result<CertifiedRefutation, StopReason> {
    let mut pass = FratPass {
        redundancy: context.redundancy(),
        checker: StreamingChecker::new(context)?,
        options: context.options,
        timer: &context.timer,
        counters: &mut context.counters,
        ids: FratIdMap::new(context.formula),
        elaborator: None,
        hints: Vec::new(),
        formula_has_xors: context.input_formula.xors().len() > 0,
        variable_count: context.formula.num_variables(),
        has_witness: false,
        proof_name: source.name.clone(),
        skipped_ids: FxHashSet::default(),
        first_rejection: None,
        first_xor_rejection: None,
    };
    let read_result = source.for_each_frat(|step, position| pass.process_step(step, position));
    let result = pass.finish(read_result);
    let FratPass { checker, .. } = { pass };
    checker.finish_check(context, result)
}

impl FratPass<'_, '_> {
    #[inline]
    fn process_step(&mut self, step: FratStep, position: StepPosition) -> Result<(), StopReason> {
        if let FratStep::Add(_) | FratStep::ImpliedByXors(..) = step {
            self.counters.statistics.lemmas += 1;
        }
        match step {
            _ if self.is_refuted() => Ok(()),
            FratStep::Original(id, clause) if self.ids.bind_original(id, clause) => Ok(()),
            FratStep::Original(id, clause) => {
                self.add_clause(id, clause, &[], ClauseOrigin::Original, position)
            }
            FratStep::Add(Addition {
                id, clause, hints, ..
            }) => self.add_clause(id, clause, hints, ClauseOrigin::Lemma, position),
            FratStep::ImpliedByXors(id, clause, _) => {
                self.add_clause(id, clause, &[], ClauseOrigin::ImpliedByXors, position)
            }
            FratStep::Delete(id, _) => self.delete_clause(id, position.location),
            FratStep::Relocate(pairs) => {
                self.ids.relocate_ids(pairs);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn is_refuted(&self) -> bool {
        self.checker.kernel.refutation().is_some()
    }

    #[inline]
    fn add_clause(
        &mut self,
        proof_id: u64,
        clause: &[Lit],
        hints: &[i64],
        origin: ClauseOrigin,
        position: StepPosition,
    ) -> Result<(), StopReason> {
        let id = self.ids.allocate_id(proof_id, &self.checker.kernel);
        let hints = self.ids.resolve_hints(hints, &mut self.hints);
        let addition = Addition {
            id,
            clause,
            hints,
            ..Addition::default()
        };
        // Try RAT only if the hints have a group, or if a new pivot variable avoids starting the
        // elaborator. Other unhinted lemmas are nearly always RUP, and must be counted as RUP.
        let has_new_pivot = clause
            .first()
            .is_some_and(|pivot| pivot.unsigned_abs() > self.variable_count);
        let may_be_rat =
            (has_new_pivot && self.elaborator.is_none()) || hints.iter().any(|&hint| hint < 0);
        let is_rup = self.options.rup_only || !may_be_rat;
        self.has_witness |= matches!(clause, [first, inner @ .., _] if inner.contains(first));
        if let Ok(redundancy_kind) = self.checker.kernel.add_lemma(&addition, is_rup) {
            self.checker
                .record_lemma(&addition, redundancy_kind, true)?;
        } else {
            self.timer.check_deadline()?;
            let elaborator = Elaborator::get_or_init(
                &mut self.elaborator,
                self.checker.kernel.live_clauses(),
                self.timer,
            )?;
            if elaborator.is_refuted() {
                return self.derive_empty_clause();
            }
            match elaborator.elaborate_step(&addition, self.redundancy, position) {
                Err(StopReason::Rejected(rejection, _)) => {
                    return self.skip_step(proof_id, origin, rejection);
                }
                elaborated_step => self.checker.add_elaborated_lemma(&elaborated_step?)?,
            }
        }
        self.ids.bind_lemma(proof_id, id);
        if let Some(elaborator) = &mut self.elaborator {
            elaborator.add_clause(id, clause)?;
            if elaborator.is_refuted() {
                return self.derive_empty_clause();
            }
        }
        Ok(())
    }

    #[inline]
    fn delete_clause(&mut self, proof_id: u64, location: Location) -> Result<(), StopReason> {
        if self.options.ignore_deletions {
            self.counters.record_ignored_deletion();
            return Ok(());
        }
        let id = self
            .ids
            .release_id(proof_id)
            .filter(|&id| self.checker.kernel.delete_clause(id));
        self.counters
            .record_deletion(id.is_some() || self.skipped_ids.remove(&proof_id), location);
        match (id, &mut self.elaborator) {
            (Some(id), Some(elaborator)) => elaborator.delete_clause(id),
            _ => Ok(()),
        }
    }

    #[cold]
    fn skip_step(
        &mut self,
        proof_id: u64,
        origin: ClauseOrigin,
        mut rejection: Box<Rejection>,
    ) -> Result<(), StopReason> {
        if origin == ClauseOrigin::Original {
            rejection.reason = RejectionReason::NotInFormula;
        }
        self.skipped_ids.insert(proof_id);
        match origin {
            ClauseOrigin::ImpliedByXors => self.first_xor_rejection.get_or_insert(rejection),
            ClauseOrigin::Original if self.formula_has_xors => {
                self.first_xor_rejection.get_or_insert(rejection)
            }
            ClauseOrigin::Original | ClauseOrigin::Lemma => {
                self.first_rejection.get_or_insert(rejection)
            }
        };
        match self.options.effective_direction() {
            Direction::Forward => Err(self.take_failure()),
            Direction::Backward => Ok(()),
        }
    }

    /// Adds the empty clause if the live clauses propagate to a conflict.
    fn derive_empty_clause(&mut self) -> Result<(), StopReason> {
        if self.is_refuted() {
            return Ok(());
        }
        let id = self.ids.allocate_id(0, &self.checker.kernel);
        let elaborator = Elaborator::get_or_init(
            &mut self.elaborator,
            self.checker.kernel.live_clauses(),
            self.timer,
        )?;
        if elaborator.is_refuted() {
            let empty_clause = Addition {
                id,
                ..Addition::default()
            };
            let elaborated_step = elaborator.elaborate_step(
                &empty_clause,
                RedundancyMode::Disabled,
                StepPosition::IMPLICIT,
            )?;
            self.checker.add_elaborated_lemma(&elaborated_step)?;
        }
        Ok(())
    }

    /// Derives the empty clause or returns the failure. `read_result` is the proof reader's result.
    fn finish(&mut self, read_result: Result<(), StopReason>) -> Result<(), StopReason> {
        if let Err(stop_reason) = read_result {
            self.counters.defer_read_error(stop_reason)?;
        }
        self.derive_empty_clause()?;
        if !self.is_refuted() {
            return Err(self.take_failure());
        }
        if let Some(rejection) = &self.first_rejection {
            self.counters.warn_unused_invalid_step(rejection);
        }
        Ok(())
    }

    /// Unsupported witness or XOR steps take precedence, as later invalid steps may depend on them.
    fn take_failure(&mut self) -> StopReason {
        if self.has_witness {
            let (proof_name, format) = (self.proof_name.clone(), "FRAT-PR (FRAT with witnesses)");
            return ReadError::Unsupported {
                name: proof_name,
                format,
            }
            .into();
        }
        match (self.first_xor_rejection.take(), self.first_rejection.take()) {
            (Some(rejection), _) => CheckError::NeedsXorReasoning(rejection).into(),
            (None, Some(rejection)) => StopReason::Rejected(rejection, Vec::new()),
            (None, None) => StopReason::Unfinished,
        }
    }
}
