//! Diagnoses why a lemma was rejected.

use std::fmt;

use serde_json::{Value, json};
use toughnut_backends::Incremental;
use toughnut_cnf::{Formula, Input, Lit, Location, OccurrenceLists, Propagator, format_clause};
use toughnut_common::Satisfiability::{Sat, Unsat};
use toughnut_formats::Format;
use toughnut_verifier::{Rejection, RejectionReason, Report, Verdict};

use super::replay::ProofReplay;

/// The conflict budget for each of the two solver calls.
const MAX_CONFLICTS: u32 = 20_000;
const MAX_SOLVER_LITERALS: usize = 5_000_000;
const MAX_SHOWN_LITERALS: usize = 40;
const MAX_SHOWN_CLAUSES: usize = 3;

/// An analysis of a rejected step. It is unverified, and no verdict depends on it.
///
/// "Live" clauses are those of the formula and the earlier steps that are not deleted by then.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnosis {
    rejection: Rejection,
    /// Whether the earlier steps could be replayed. If not, `implied` and `countermodel` refer to
    /// the input formula only, and `propagated` is `None`.
    pub has_earlier_steps: bool,
    /// Whether the live clauses imply the lemma. `None` if the budget was exhausted.
    pub implied: Option<bool>,
    /// A model of the live clauses that falsifies the lemma, sorted by variable. It also satisfies
    /// the deleted clauses if such a model was found.
    pub countermodel: Option<Vec<Lit>>,
    /// The literals propagated from the negated lemma. `None` if the lemma is RUP.
    pub propagated: Option<Vec<Lit>>,
    /// Deleted clauses with which the lemma would be RUP, the last deleted first.
    pub deleted: Vec<DeletedClause>,
    /// Whether the lemma is not implied by the live clauses, but is with the deleted ones.
    pub needs_deleted: bool,
}

/// A clause that a proof deletes too early.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeletedClause {
    /// The clause's literals, sorted by variable.
    pub clause: Vec<Lit>,
    /// The number of the step that deletes it.
    pub step: u64,
    /// The location of the deletion step in the proof.
    pub position: Location,
}

impl Diagnosis {
    /// Analyses the report's rejection. `proof` is the reopened proof, if available. Returns `None`
    /// if no lemma was rejected for its content, or the formula is too large.
    pub fn from_report(
        formula: &Formula,
        proof: Option<Input>,
        report: &Report,
        stop: &dyn Fn() -> bool,
    ) -> Option<Self> {
        let rejection = match &report.verdict {
            _ if report.format == Format::VeriPb => return None,
            Verdict::Rejected(rejection)
                if !matches!(
                    rejection.reason,
                    RejectionReason::IdInUse(_) | RejectionReason::Xor { .. }
                ) =>
            {
                rejection
            }
            _ => return None,
        };
        let formula = formula.expanded().ok()?;
        let create_replay = || ProofReplay::from_formula(&formula, report);
        let replay = proof
            .and_then(|proof| create_replay()?.apply_until(proof, report, rejection.step, stop));
        let mut diagnosis = Self {
            rejection: (**rejection).clone(),
            has_earlier_steps: replay.is_some(),
            implied: None,
            countermodel: None,
            propagated: None,
            deleted: Vec::new(),
            needs_deleted: false,
        };
        let mut replay = replay.or_else(create_replay)?;
        let lemma = replay.clauses.import_clause(&rejection.clause);
        let negation: Vec<_> = lemma.iter().map(|literal| -literal).collect();
        if diagnosis.has_earlier_steps {
            diagnosis.propagate_negation(&replay, &negation);
        }
        if diagnosis.implied.is_none()
            && replay.clauses.clauses().item_count() <= MAX_SOLVER_LITERALS
        {
            // If the solver runs out of memory, `implied` stays `None`.
            let _ = diagnosis.find_countermodel(&replay, &negation, stop);
        }
        Some(diagnosis)
    }

    /// Propagates `negation` on the live clauses, visiting deleted clauses only at a fixed point.
    fn propagate_negation(&mut self, replay: &ProofReplay, negation: &[Lit]) {
        let (clauses, is_live) = (&replay.clauses, |index| replay.is_live(index));
        let clause_count = clauses.clauses().len();
        let mut propagator = Propagator::new(clauses.variable_count());
        let is_consistent = (0..clause_count)
            .all(|index| !is_live(index) || propagator.visit_clause(clauses, index))
            && replay.propagate_live(&mut propagator)
            && negation.iter().all(|&literal| propagator.enqueue(literal));
        let assumed_count = propagator.trail().len();
        if !is_consistent || !replay.propagate_live(&mut propagator) {
            self.implied = Some(true);
            return;
        }
        let start = if negation.is_empty() {
            0
        } else {
            assumed_count
        };
        let implied_literals = propagator.trail()[start..].iter();
        self.propagated = Some(
            implied_literals
                .map(|&(l, _)| clauses.export_literal(l))
                .collect(),
        );

        let mut deleted_indices: Vec<_> =
            (0..clause_count).rev().filter(|&i| !is_live(i)).collect();
        while let (true, Some(index)) = (propagator.is_consistent(), deleted_indices.pop()) {
            let trail_length = propagator.trail().len();
            propagator.visit_clause(clauses, index);
            replay.propagate_live(&mut propagator);
            for &(literal, _) in &propagator.trail()[trail_length..] {
                let indices = clauses.occurrences(-literal).iter().map(|&i| i as usize);
                deleted_indices.extend(indices.filter(|&i| !is_live(i)));
            }
        }
        propagator.for_each_antecedent(clauses, |index| {
            if let Some(&(step, position)) = replay.deletions.get(&index) {
                let clause = sort_by_variable(clauses.export_literals(clauses.clause(index)));
                self.deleted.push(DeletedClause {
                    clause,
                    step,
                    position,
                });
            }
        });
        self.deleted
            .sort_by(|a, b| (b.step, &a.clause).cmp(&(a.step, &b.clause)));
    }

    fn find_countermodel(
        &mut self,
        replay: &ProofReplay,
        negation: &[Lit],
        stop: &dyn Fn() -> bool,
    ) -> Result<(), toughnut_backends::Error> {
        let (clauses, mut solver) = (&replay.clauses, Incremental::new()?);
        negation
            .iter()
            .try_for_each(|&literal| solver.add_clause(&[literal]))?;
        for is_live in [true, false] {
            for index in
                (0..clauses.clauses().len()).filter(|&index| replay.is_live(index) == is_live)
            {
                solver.add_clause(clauses.clause(index))?;
            }
            match solver.solve(&[], Some(MAX_CONFLICTS), stop)? {
                Some(Sat) => {
                    let get_true_literal = |variable| {
                        if solver.value(variable) {
                            variable
                        } else {
                            -variable
                        }
                    };
                    let model: Vec<_> = (1..=clauses.variable_count() as Lit)
                        .map(get_true_literal)
                        .collect();
                    self.countermodel = Some(sort_by_variable(clauses.export_literals(&model)));
                    self.implied = Some(false);
                }
                Some(Unsat) if is_live => {
                    self.implied = Some(true);
                    break;
                }
                Some(Unsat) => self.needs_deleted = true,
                None => break,
            }
        }
        Ok(())
    }

    /// Adds the diagnosis to the `rejection` object of a JSON report.
    pub fn add_json_fields(&self, rejection: &mut Value) {
        let deleted_clauses = self.deleted.iter();
        let deleted_clauses = deleted_clauses
            .map(|deletion| json!({ "clause": deletion.clause, "step": deletion.step }));
        rejection["implied"] = json!(self.implied);
        rejection["countermodel"] = json!(self.countermodel);
        rejection["propagated"] = json!(self.propagated);
        rejection["deleted"] = deleted_clauses.collect();
        rejection["has_earlier_steps"] = json!(self.has_earlier_steps);
    }
}

fn sort_by_variable(mut literals: Vec<Lit>) -> Vec<Lit> {
    literals.sort_unstable_by_key(|literal| literal.abs());
    literals
}

fn format_literals(literals: &[Lit]) -> String {
    let tokens: Vec<_> = literals
        .iter()
        .take(MAX_SHOWN_LITERALS)
        .map(Lit::to_string)
        .collect();
    match literals.len() - tokens.len() {
        0 => format!("`{}`", tokens.join(" ")),
        omitted_count => format!("`{} ...` and {omitted_count} more", tokens.join(" ")),
    }
}

/// Writes one line per result.
impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (step, lemma) = (self.rejection.step, format_clause(&self.rejection.clause));
        let is_rup = self.has_earlier_steps && self.propagated.is_none();
        match self.propagated.as_deref() {
            _ if is_rup => {
                return writeln!(
                    f,
                    "step {step} is RUP: {lemma} is true, and only the way that it is given is wrong"
                );
            }
            Some([]) => writeln!(
                f,
                "step {step} is not RUP: with {lemma} false, nothing propagates"
            )?,
            Some(literals) => writeln!(
                f,
                "step {step} is not RUP: with {lemma} false, propagation sets {} and stops",
                format_literals(literals)
            )?,
            None => writeln!(
                f,
                "the steps before step {step} are too many or came through a pipe, so only the formula is looked at"
            )?,
        }
        let (basis, verb) = match self.has_earlier_steps {
            true => ("the live clauses", "imply"),
            false => ("the formula", "implies"),
        };
        match (&self.countermodel, self.implied) {
            (Some(model), _) => writeln!(
                f,
                "it is false in this model of {basis}: {}",
                format_literals(model)
            )?,
            (_, Some(_)) => writeln!(
                f,
                "it is true but unproved: {basis} {verb} it, so a step may be missing"
            )?,
            _ => writeln!(
                f,
                "a short search does not settle whether {basis} {verb} it"
            )?,
        }
        for (deletion, index) in self.deleted.iter().take(MAX_SHOWN_CLAUSES).zip(0..) {
            let prefix = if index == 0 { "it would be RUP" } else { "and" };
            let clause = format_clause(&deletion.clause);
            writeln!(
                f,
                "{prefix} with {clause}, which step {} ({}) deletes",
                deletion.step, deletion.position
            )?;
        }
        match self.deleted.len() {
            0 if self.needs_deleted => writeln!(
                f,
                "with the deleted clauses it would be true, though not RUP"
            ),
            0..=MAX_SHOWN_CLAUSES => Ok(()),
            count => writeln!(
                f,
                "and with {} more that are deleted",
                count - MAX_SHOWN_CLAUSES
            ),
        }
    }
}
