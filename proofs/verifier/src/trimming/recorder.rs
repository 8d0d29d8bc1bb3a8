//! Records the steps that the kernel accepts in a streaming check, to trim them afterwards. Hints
//! that propagate nothing are dropped, since stricter checkers reject them.

use rustc_hash::FxHashMap;
use toughnut_cnf::Formula;
use toughnut_formats::Addition;
use toughnut_hints::{CapacityError, ClauseId, Hint, Lemma, Literal};
use toughnut_kernel::RedundancyKind;

use super::groups::{get_satisfied_literals, split_groups};
use super::hint_log::{HintLog, LastUse};
use super::trimmed::{ProofClauses, TrimmedProof};
use crate::shared::literals::{LemmaBuffer, LiteralMap};
use crate::shared::stop_reason::StopReason;
use crate::shared::store::ClauseStore;
use crate::shared::timer::ProgressTimer;

#[derive(Default)]
pub struct Recorder {
    literals: LiteralMap,
    buffer: LemmaBuffer,
    clauses: ProofClauses,
    /// Maps each lemma's kernel id to its dense id.
    dense_ids: FxHashMap<u64, ClauseId>,
    log: HintLog,
    assignment: Assignment,
}

impl Recorder {
    pub fn new(formula: &Formula, timer: &ProgressTimer) -> Result<Self, StopReason> {
        let mut recorder = Self::default();
        recorder.clauses.formula_clause_count = formula.num_clauses();
        for (index, clause) in formula.clauses().enumerate() {
            timer.check_deadline_periodically(index)?;
            recorder
                .literals
                .import_clause(clause, &mut recorder.buffer);
            recorder.clauses.store.push(&recorder.buffer.lemma())?;
        }
        Ok(recorder)
    }

    /// Records a lemma that the kernel accepted with `redundancy_kind`. `is_explicit` is false if
    /// the checker derived the lemma and the proof does not contain it.
    pub fn record_lemma(
        &mut self,
        addition: &Addition,
        redundancy_kind: RedundancyKind,
        is_explicit: bool,
    ) -> Result<(), CapacityError> {
        self.literals.import_lemma(addition, &mut self.buffer);
        let lemma = self.buffer.lemma();
        let pivot = match redundancy_kind {
            RedundancyKind::Implied => None,
            RedundancyKind::Pivot(literal) => Some(self.literals.import_literal(literal)),
            RedundancyKind::Witness => lemma.clause.first().copied(),
        };
        let id = self.clauses.store.push(&lemma)?;
        // A group of hints may name the lemma itself. In XLRUP, a hint may name the clause that the
        // lemma replaces.
        let input_hints: Result<Vec<Hint>, _> = addition
            .hints
            .iter()
            .map(|&hint| match hint == -(addition.id as i64) {
                true => Ok(Hint::group_start(id)),
                false => self.to_dense_hint(hint),
            })
            .collect();
        self.dense_ids.insert(addition.id, id);
        let hints = self.assignment.filter_effective_hints(
            &self.clauses.store,
            lemma,
            pivot,
            &input_hints?,
        );
        self.log.push(id, pivot, &hints);
        if !is_explicit && !lemma.clause.is_empty() {
            self.clauses.implicit_units.push(id);
        }
        Ok(())
    }

    /// The last lemma recorded must be the empty clause.
    pub fn trim(self, formula: &Formula) -> TrimmedProof {
        let mut last_use = vec![LastUse::NEVER; self.clauses.store.len() - 1];
        last_use.push(LastUse::FOREVER);
        for lemma in self.log.iter().rev() {
            if last_use[lemma.id.index()] != LastUse::NEVER {
                for hint in lemma.hints {
                    let previous_use = &mut last_use[hint.id().index()];
                    *previous_use = LastUse::from_lemma(lemma.id).max(*previous_use);
                }
            }
        }
        TrimmedProof::new(
            formula,
            self.literals,
            self.clauses,
            vec![self.log],
            last_use,
        )
    }

    fn to_dense_hint(&self, hint: i64) -> Result<Hint, CapacityError> {
        let kernel_id = hint.unsigned_abs();
        let id = match self.dense_ids.get(&kernel_id) {
            Some(&lemma) => lemma,
            None => ClauseId::new(kernel_id as usize - 1)?,
        };
        Ok(if hint < 0 {
            Hint::group_start(id)
        } else {
            Hint::unit(id)
        })
    }
}

/// A partial assignment for replaying hints as the kernel does.
#[derive(Default)]
struct Assignment {
    is_false: Vec<bool>,
    /// The falsified literals, in assignment order.
    trail: Vec<Literal>,
}

impl Assignment {
    fn is_false(&self, literal: Literal) -> bool {
        literal == Literal::FALSE || self.is_false.get(literal.index()) == Some(&true)
    }

    /// Returns false on a conflict, that is, if `literal` is already true.
    fn assign_false(&mut self, literal: Literal) -> bool {
        if !self.is_false(literal) && literal != Literal::TRUE {
            self.is_false
                .resize(self.is_false.len().max(literal.index() + 1), false);
            self.is_false[literal.index()] = true;
            self.trail.push(literal);
        }
        !self.is_false(!literal)
    }

    fn backtrack(&mut self, trail_length: usize) {
        self.trail
            .drain(trail_length..)
            .for_each(|literal| self.is_false[literal.index()] = false);
    }

    /// Appends the hints that propagate, up to the first conflict.
    fn propagate_hints(
        &mut self,
        store: &ClauseStore,
        input_hints: &[Hint],
        effective_hints: &mut Vec<Hint>,
    ) {
        for &hint in input_hints {
            let clause = store.get(hint.id()).clause;
            if clause.iter().any(|&literal| self.is_false(!literal)) {
                continue;
            }
            effective_hints.push(hint);
            let Some(&unit) = clause.iter().find(|&&literal| !self.is_false(literal)) else {
                return;
            };
            self.assign_false(!unit);
        }
    }

    fn filter_effective_hints(
        &mut self,
        store: &ClauseStore,
        lemma: Lemma,
        pivot: Option<Literal>,
        input_hints: &[Hint],
    ) -> Vec<Hint> {
        let mut effective_hints = Vec::new();
        self.backtrack(0);
        if !lemma
            .clause
            .iter()
            .all(|&literal| self.assign_false(literal))
        {
            return effective_hints;
        }
        let (shared_hints, groups) = split_groups(input_hints);
        self.propagate_hints(store, shared_hints, &mut effective_hints);
        let Some(pivot) = pivot else {
            return effective_hints;
        };

        let assigned_pairs =
            get_satisfied_literals(lemma, pivot).map(|literal| (literal, Literal::TRUE));
        let substituted_pairs = lemma
            .substitution
            .as_chunks::<2>()
            .0
            .iter()
            .map(|pair| (pair[0], pair[1]));
        let pairs = assigned_pairs.chain(substituted_pairs);
        let images: FxHashMap<_, _> = pairs
            .filter(|(from, to)| from != to)
            .flat_map(|(from, to)| [(from, to), (!from, !to)])
            .collect();
        let trail_length = self.trail.len();
        for group in groups {
            let clause = store.get(group[0].id()).clause;
            let is_lemma = group[0].id().index() + 1 == store.len();
            let is_changed = is_lemma || clause.iter().any(|literal| images.contains_key(literal));
            if is_changed
                && clause
                    .iter()
                    .all(|literal| self.assign_false(*images.get(literal).unwrap_or(literal)))
            {
                effective_hints.push(group[0]);
                self.propagate_hints(store, &group[1..], &mut effective_hints);
            }
            self.backtrack(trail_length);
        }
        effective_hints
    }
}
