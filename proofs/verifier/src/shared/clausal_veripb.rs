//! Translates a purely clausal VeriPB proof to DPR steps, for the passes that find hints.

use rustc_hash::{FxHashMap, FxHashSet};
use toughnut_cnf::{Formula, Lit};
use toughnut_formats::{
    Addition, Conclusion, ParsedConstraint, Selection, Step, VeriPbStatement, Witness,
};
use toughnut_kernel::pseudo_boolean::Substitution;

use super::stop_reason::{StepPosition, StopReason};
use crate::RejectionReason;

/// The feature that is reported as unsupported if a statement has no translation.
pub const NON_CLAUSAL_STEP: &str = "a step that is not clausal, in a proof that is trimmed or checked backward (try --forward alone)";

/// Whether all `statements` are DPR steps, and at least one is a RUP lemma without hints.
pub fn lacks_hints(statements: &[(VeriPbStatement, toughnut_cnf::Location)]) -> bool {
    use VeriPbStatement::*;
    let iter_statements = || statements.iter().map(|(statement, _)| statement);
    let is_lemma = |statement: &_| matches!(statement, Rup(ParsedConstraint::Clause(_), None));
    iter_statements().any(is_lemma)
        && iter_statements().all(|statement| match statement {
            Redundance(ParsedConstraint::Clause(_), witness) => {
                let mut images = witness.images.iter();
                !witness.has_subproof && images.all(|pair| pair.1.abs() == Substitution::TRUE)
            }
            Delete {
                selection: Selection::Ids(_),
                witness,
                ..
            } => !witness.has_subproof,
            ConstraintCount(_) | MoveToCore(_) => true,
            other => is_lemma(other),
        })
}

pub struct ClausalTranslator<'a> {
    formula: &'a Formula,
    proof_name: String,
    next_id: u64,
    /// The live lemmas, since DPR deletes a clause by its literals.
    lemmas: FxHashMap<u64, Vec<Lit>>,
    core_lemma_ids: FxHashSet<u64>,
    deleted_premises: Vec<bool>,
    /// Whether the previous statement was a `pol`, so that the next must assert its result.
    expects_result: bool,
    /// Whether the empty clause has been added. Later steps are not passed on.
    has_ended: bool,
}

impl<'a> ClausalTranslator<'a> {
    pub fn new(formula: &'a Formula, proof_name: String) -> Self {
        Self {
            formula,
            proof_name,
            next_id: formula.num_clauses() as u64 + 1,
            lemmas: FxHashMap::default(),
            core_lemma_ids: FxHashSet::default(),
            deleted_premises: vec![false; formula.num_clauses()],
            expects_result: false,
            has_ended: false,
        }
    }

    /// Calls `visit` on the clausal steps equivalent to `statement`. Hints are dropped.
    #[inline]
    pub fn translate_statement(
        &mut self,
        statement: VeriPbStatement,
        position: StepPosition,
        visit: &mut impl FnMut(Step, StepPosition) -> Result<(), StopReason>,
    ) -> Result<(), StopReason> {
        use {ParsedConstraint::Clause, VeriPbStatement::*};
        let (next_id, has_ended) = (self.next_id, self.has_ended);
        let mut visit = |step: Step| {
            if has_ended {
                Ok(())
            } else {
                visit(step, position)
            }
        };
        let resolve_id = |id: i64| u64::try_from(id).unwrap_or(next_id.saturating_add_signed(id));
        let reject_statement = |message| {
            let reason = RejectionReason::InvalidStatement(message);
            Err(StopReason::rejected(
                position,
                Vec::new(),
                Vec::new(),
                reason,
            ))
        };
        let (mut witness, mut substitution) = (Vec::new(), Vec::new());
        let clause = match (statement, std::mem::take(&mut self.expects_result)) {
            (AssertEqual(Clause(clause), Some(id)), true) if id == -1 || id == next_id as i64 => {
                clause
            }
            (Rup(Clause(clause), _), false) => clause,
            (
                Redundance(
                    Clause(mut clause),
                    Witness {
                        images,
                        has_subproof: false,
                    },
                ),
                false,
            ) => {
                for (literal, image) in images {
                    match image.abs() == Substitution::TRUE {
                        true => witness.push(literal * image.signum()),
                        false => substitution.extend([literal, image]),
                    }
                }
                let is_rup = witness.is_empty() && substitution.is_empty();
                if !is_rup && !move_pivot_to_front(&mut clause, &mut witness, &substitution) {
                    return Err(StopReason::unsupported(
                        &self.proof_name,
                        position,
                        NON_CLAUSAL_STEP,
                    ));
                }
                clause
            }
            (Resolve(_), false) => {
                self.expects_result = true;
                return Ok(());
            }
            (
                Delete {
                    selection: Selection::Content(Clause(clause)),
                    witness,
                    ..
                },
                false,
            ) if !witness.has_subproof => {
                return visit(Step::Delete(&clause));
            }
            (
                Delete {
                    selection: selection @ (Selection::Ids(_) | Selection::Range(..)),
                    expects_core,
                    witness,
                },
                false,
            ) if !witness.has_subproof => {
                for id in self.select_ids(selection, resolve_id) {
                    let is_premise = id <= self.formula.num_clauses() as u64;
                    let is_core = is_premise || self.core_lemma_ids.remove(&id);
                    let Some(clause) = self.find_clause(id) else {
                        return reject_statement(format!(
                            "it uses constraint {id}, which is not live"
                        ));
                    };
                    if expects_core == Some(!is_core) {
                        let set_name = if is_core { "core" } else { "derived set" };
                        return reject_statement(format!("constraint {id} is in the {set_name}"));
                    }
                    visit(Step::Delete(clause))?;
                    match is_premise {
                        true => self.deleted_premises[id as usize - 1] = true,
                        false => _ = self.lemmas.remove(&id),
                    }
                }
                return Ok(());
            }
            (MoveToCore(selection), false) => {
                let mut ids = self.select_ids(selection, resolve_id);
                ids.retain(|id| self.lemmas.contains_key(id));
                self.core_lemma_ids.extend(ids);
                return Ok(());
            }
            (Conclude(conclusion), false)
                if matches!(*conclusion, Conclusion::None | Conclusion::Unsatisfiable(_)) =>
            {
                if let Conclusion::Unsatisfiable(Some(hint)) = *conclusion
                    && self.find_clause(resolve_id(hint)) != Some(&[])
                {
                    return reject_statement(format!(
                        "constraint {} is not a contradiction",
                        resolve_id(hint)
                    ));
                }
                return Ok(());
            }
            (ConstraintCount(_), false) => return Ok(()),
            _ => {
                return Err(StopReason::unsupported(
                    &self.proof_name,
                    position,
                    NON_CLAUSAL_STEP,
                ));
            }
        };
        // A witness of one literal is RAT, which has a faster check.
        let is_rat = witness.len() == 1 && substitution.is_empty();
        visit(Step::Add(Addition {
            clause: &clause,
            witness: if is_rat { &[] } else { &witness },
            substitution: &substitution,
            ..Addition::default()
        }))?;
        self.has_ended |= clause.is_empty();
        self.lemmas.insert(next_id, clause);
        self.next_id += 1;
        Ok(())
    }

    fn find_clause(&self, id: u64) -> Option<&[Lit]> {
        let index = (id as usize).wrapping_sub(1);
        match self.deleted_premises.get(index) {
            Some(is_deleted) => (!is_deleted).then(|| self.formula.clause(index)),
            None => self.lemmas.get(&id).map(Vec::as_slice),
        }
    }

    /// Returns the distinct ids of a list, or the live ids of a range.
    fn select_ids(&self, selection: Selection, resolve_id: impl Fn(i64) -> u64) -> Vec<u64> {
        let mut ids = match selection {
            Selection::Ids(references) => references.into_iter().map(resolve_id).collect(),
            Selection::Range(start, end) => (resolve_id(start)..resolve_id(end).min(self.next_id))
                .filter(|&id| self.find_clause(id).is_some())
                .collect(),
            _ => Vec::new(),
        };
        ids.sort_unstable();
        ids.dedup();
        ids
    }
}

/// Makes a clause and its witness start with the same literal, as in DSR: one that the witness makes
/// true, or else one that `substitution` remaps. Returns false if the clause has neither.
fn move_pivot_to_front(clause: &mut [Lit], witness: &mut Vec<Lit>, substitution: &[Lit]) -> bool {
    if !clause.iter().any(|literal| witness.contains(literal)) {
        let iter_sources = || substitution.iter().step_by(2);
        let is_remapped =
            |literal: &&Lit| iter_sources().any(|source| source.abs() == literal.abs());
        witness.extend(clause.iter().find(is_remapped));
    }
    let find_common_literal =
        |(index, literal)| Some((index, witness.iter().position(|other| other == literal)?));
    let Some((clause_index, witness_index)) =
        clause.iter().enumerate().find_map(find_common_literal)
    else {
        return false;
    };
    clause.swap(0, clause_index);
    witness.swap(0, witness_index);
    true
}
