//! Proof logging with constant folding, so that no refutation needs special cases for the edge of a
//! board or the end of a counter.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use toughnut_cnf::{Formula, Lists, Lit, MAX_VARIABLE};
use toughnut_formats::{Addition, Format, Notation, ProofWriter, Step};

use crate::compact::VariableMap;

/// A literal or a Boolean constant. Unary `-` negates both.
pub type Term = i64;
pub const TRUE: Term = Term::MAX;
pub const FALSE: Term = -TRUE;

pub fn constant_term(value: bool) -> Term {
    if value { TRUE } else { FALSE }
}

/// The reason that proof logging stopped. `Refuted` is success: any step may derive the empty
/// clause, and `?` then ends the refutation.
pub enum ProofStop {
    Refuted,
    Aborted(String),
    Io(io::Error),
}

/// Lemmas that are deleted together.
#[derive(Default)]
pub struct Lemmas {
    ids: Vec<i64>,
    clauses: Lists<Lit>,
}

impl Lemmas {
    pub fn iter(&self) -> impl Iterator<Item = (i64, &[Lit])> {
        self.ids.iter().copied().zip(self.clauses.iter())
    }
}

/// Writes `terms` to `clause` without constants or duplicates. Returns false for a tautology.
#[inline]
pub fn fold_constants(terms: &[Term], clause: &mut Vec<Lit>) -> bool {
    clause.clear();
    for &term in terms.iter().filter(|&&term| term != FALSE) {
        if term == TRUE || clause.contains(&(-term as Lit)) {
            return false;
        }
        if !clause.contains(&(term as Lit)) {
            clause.push(term as Lit);
        }
    }
    true
}

pub struct ProofLogger<'a> {
    writer: ProofWriter<&'a mut dyn Write>,
    numbering: &'a VariableMap,
    /// The id of the last input clause. `max_id` is the largest id allowed for a lemma.
    last_input_id: i64,
    max_id: i64,
    latest_id: i64,
    latest_variable: u32,
    folded_clause: Vec<Lit>,
    exported_clause: Vec<Lit>,
    /// The witness of the clause that is being added, in the input numbering.
    witness: Vec<Lit>,
    /// Maps the id of an input clause with a duplicate literal to that of its deduplicated copy.
    copy_ids: FxHashMap<i64, i64>,
}

impl<'a> ProofLogger<'a> {
    pub fn new(
        output: &'a mut dyn Write,
        format: Format,
        formula: &Formula,
        numbering: &'a VariableMap,
    ) -> Self {
        Self {
            writer: ProofWriter::new(output, format, Notation::Binary),
            numbering,
            last_input_id: formula.num_clauses() as i64,
            max_id: i64::MAX,
            latest_id: formula.num_clauses() as i64,
            latest_variable: formula.num_variables(),
            folded_clause: Vec::new(),
            exported_clause: Vec::new(),
            witness: Vec::new(),
            copy_ids: FxHashMap::default(),
        }
    }

    /// Some LRAT checkers, such as cake_lpr, do not treat a clause as unit if its unassigned
    /// literal occurs twice. This derives deduplicated copies, which later hints reference instead.
    pub fn copy_deduplicated_clauses(&mut self, formula: &Formula) -> Result<(), ProofStop> {
        let mut copy_ids = FxHashMap::default();
        for &index in self.numbering.deduplicated_indices() {
            let id = index as i64 + 1;
            copy_ids.insert(
                id,
                self.add_folded_clause(formula.clause(index), &[id], &mut Lemmas::default())?,
            );
        }
        self.copy_ids = copy_ids;
        Ok(())
    }

    pub fn is_hinted(&self) -> bool {
        self.writer.format().is_hinted()
    }

    /// Makes writing abort once the proof would exceed `max_lemmas`.
    pub fn limit_lemmas(&mut self, max_lemmas: u64) {
        self.max_id = self.last_input_id.saturating_add_unsigned(max_lemmas);
    }

    pub fn lemma_count(&self) -> u64 {
        self.latest_id.abs_diff(self.last_input_id)
    }

    pub fn finish(self) -> io::Result<()> {
        self.writer.finish().map(drop)
    }

    pub fn new_variable(&mut self) -> Result<Term, ProofStop> {
        if self.latest_variable == MAX_VARIABLE {
            return Err(ProofStop::Aborted(format!(
                "the proof needs more than {MAX_VARIABLE} variables"
            )));
        }
        self.latest_variable += 1;
        Ok(self.latest_variable.into())
    }

    /// Adds a clause with no hints, whose first term is its pivot if it needs one.
    pub fn add(&mut self, terms: &[Term], lemmas: &mut Lemmas) -> Result<(), ProofStop> {
        self.add_hinted_clause(terms, &[], lemmas).map(drop)
    }

    /// Adds a PR clause without hints. `witness` satisfies the first term, or is empty for RUP.
    pub fn add_pr_clause(
        &mut self,
        terms: &[Term],
        witness: &[Lit],
        lemmas: &mut Lemmas,
    ) -> Result<(), ProofStop> {
        let exported_witness = witness
            .iter()
            .map(|&literal| self.numbering.export_literal(literal));
        self.witness.extend(exported_witness);
        let result = self.add(terms, lemmas);
        self.witness.clear();
        result
    }

    /// Adds a clause and returns its id, or `None` for a tautology.
    pub fn add_hinted_clause(
        &mut self,
        terms: &[Term],
        hints: &[i64],
        lemmas: &mut Lemmas,
    ) -> Result<Option<i64>, ProofStop> {
        let mut clause = std::mem::take(&mut self.folded_clause);
        let id = fold_constants(terms, &mut clause)
            .then(|| self.add_folded_clause(&clause, hints, lemmas));
        self.folded_clause = clause;
        id.transpose()
    }

    /// Adds a clause that has no constants, and returns its id.
    pub fn add_folded_clause(
        &mut self,
        clause: &[Lit],
        hints: &[i64],
        lemmas: &mut Lemmas,
    ) -> Result<i64, ProofStop> {
        if self.latest_id == self.max_id {
            return Err(ProofStop::Aborted(format!(
                "the proof needs more than {} clauses",
                self.lemma_count()
            )));
        }
        self.latest_id += 1;
        lemmas.ids.push(self.latest_id);
        lemmas.clauses.push(clause.iter().copied());
        self.export_clause(clause);
        let map_hint = |hint: &i64| *self.copy_ids.get(hint).unwrap_or(hint);
        let mapped_hints: Option<Vec<i64>> =
            (!self.copy_ids.is_empty()).then(|| hints.iter().map(map_hint).collect());
        let addition = Addition {
            id: self.latest_id as u64,
            clause: &self.exported_clause,
            witness: &self.witness,
            hints: mapped_hints.as_deref().unwrap_or(hints),
            ..Addition::default()
        };
        self.writer
            .write(&Step::Add(addition))
            .map_err(ProofStop::Io)?;
        if clause.is_empty() {
            Err(ProofStop::Refuted)
        } else {
            Ok(self.latest_id)
        }
    }

    /// Deletes the lemmas, and empties the set.
    pub fn delete(&mut self, lemmas: &mut Lemmas) -> Result<(), ProofStop> {
        if self.is_hinted() {
            self.writer
                .write(&Step::DeleteIds(&lemmas.ids))
                .map_err(ProofStop::Io)?;
        } else {
            // Unit clauses are retained, since checkers disagree on the semantics of unit deletion.
            for clause in lemmas.clauses.iter().filter(|clause| clause.len() > 1) {
                self.delete_clause(clause)?;
            }
        }
        lemmas.ids.clear();
        lemmas.clauses.clear();
        Ok(())
    }

    /// Deletes a clause of the formula or a lemma, in a proof without hints.
    pub fn delete_clause(&mut self, clause: &[Lit]) -> Result<(), ProofStop> {
        self.export_clause(clause);
        self.writer
            .write(&Step::Delete(&self.exported_clause))
            .map_err(ProofStop::Io)
    }

    fn export_clause(&mut self, clause: &[Lit]) {
        self.exported_clause.clear();
        self.exported_clause.extend(
            clause
                .iter()
                .map(|&literal| self.numbering.export_literal(literal)),
        );
    }
}
