//! Binds a derivation to the problem and to the formula. Only this file and `driver.rs` are
//! trusted.
//!
//! The premises come from the problem's own constraints, and each clause that the prover is asked
//! for is taken from the formula that the solver gets. The encodings supply nothing but steps and
//! hints. So if the prover accepts every step, a solution of the constraints extends to a model of
//! the formula, even if an encoding has a bug.

use toughnut_cnf::{Formula, Lit};
use toughnut_constraints::{ConstraintId, Inequality, PremiseSink, Prover, SumReason};

/// The formula's clauses in the proof.
#[derive(Debug)]
pub struct DerivedFormula {
    /// The proof id of each expanded clause, if `keeps_clauses`. Other constraints are deleted.
    pub ids: Vec<ConstraintId>,
    /// The highest variable in the proof so far.
    pub variable_count: u32,
    /// The proof's literal for each variable of the formula. Any such map keeps the argument sound.
    literals: Vec<Lit>,
}

impl DerivedFormula {
    /// Maps a literal of the formula to its literal in the proof.
    pub fn literal(&self, literal: Lit) -> Lit {
        self.literals[literal.unsigned_abs() as usize - 1] * literal.signum()
    }
}

/// The encodings did not account for every clause of the formula.
#[derive(Debug, thiserror::Error)]
#[error("the formula's clauses differ from those that the encodings derive")]
pub struct ClauseMismatch;

/// A capability token for adding premises. The encodings never receive one.
pub(crate) struct PremiseAccess(());

/// The encodings' restricted interface to the prover.
pub(crate) struct ProofLogger<'a> {
    prover: &'a mut dyn PremiseSink,
    /// If `None`, each clause is derived as the encoding emits it.
    formula: Option<&'a Formula>,
    /// For each clause as it is encoded, its index in the formula. Missing entries are the
    /// identity.
    clause_indices: Vec<u32>,
    derived_count: usize,
    keeps_clauses: bool,
    derived: DerivedFormula,
    clause: Vec<Lit>,
}

impl<'a> ProofLogger<'a> {
    /// Creates a logger that derives clauses in an unfinished proof, without a target formula.
    pub fn new(prover: &'a mut dyn PremiseSink) -> Self {
        Self {
            prover,
            formula: None,
            clause_indices: Vec::new(),
            derived_count: 0,
            keeps_clauses: true,
            derived: DerivedFormula {
                ids: Vec::new(),
                variable_count: 0,
                literals: Vec::new(),
            },
            clause: Vec::new(),
        }
    }

    /// Creates a logger for `formula`. `clause_indices` maps encoding order to clause indices, and
    /// `literals` maps formula variables to proof literals.
    pub fn for_formula(
        prover: &'a mut dyn PremiseSink,
        formula: &'a Formula,
        clause_indices: Vec<u32>,
        literals: Vec<Lit>,
        keeps_clauses: bool,
    ) -> (Self, PremiseAccess) {
        let id_count = if keeps_clauses {
            formula.num_clauses()
        } else {
            0
        };
        let logger = Self {
            formula: Some(formula),
            clause_indices,
            keeps_clauses,
            derived: DerivedFormula {
                ids: vec![0; id_count],
                variable_count: 0,
                literals,
            },
            ..Self::new(prover)
        };
        (logger, PremiseAccess(()))
    }

    pub fn add_premise(&mut self, _: &PremiseAccess, inequality: &Inequality) -> ConstraintId {
        self.prover.add_premise(inequality)
    }

    pub fn derived(&self) -> &DerivedFormula {
        &self.derived
    }

    /// Fails unless every clause of the formula was derived. `variable_count` is the proof's.
    pub fn finish(self, variable_count: u32) -> Result<DerivedFormula, ClauseMismatch> {
        let is_complete = self.formula.map(Formula::num_clauses) == Some(self.derived_count);
        is_complete
            .then_some(DerivedFormula {
                variable_count,
                ..self.derived
            })
            .ok_or(ClauseMismatch)
    }

    pub fn prover(&mut self) -> &mut dyn Prover {
        self.prover
    }

    pub fn into_ids(self) -> Vec<ConstraintId> {
        self.derived.ids
    }

    /// Derives the next clause by propagation. `encoded_clause` is used only without a formula.
    pub fn derive_clause_by_propagation(&mut self, encoded_clause: &[Lit], hints: &[ConstraintId]) {
        self.derive_next_clause(encoded_clause, |prover, clause, keeps_clause| {
            let id = prover.propagate(clause, hints);
            if !keeps_clause {
                prover.delete(&[id]);
            }
            Some(id)
        });
    }

    /// Derives the next clause by a rule for sums. It is not counted if the prover has no such rule.
    pub fn derive_clause_by_sums(&mut self, encoded_clause: &[Lit], reason: SumReason<'_>) {
        self.derive_next_clause(encoded_clause, |prover, clause, keeps_clause| {
            Some(
                prover
                    .as_sum_prover()?
                    .derive_clause(clause, reason, keeps_clause),
            )
        });
    }

    #[inline]
    fn derive_next_clause(
        &mut self,
        encoded_clause: &[Lit],
        derive_clause: impl FnOnce(&mut dyn Prover, &[Lit], bool) -> Option<ConstraintId>,
    ) {
        let Some(formula) = self.formula else {
            return self
                .derived
                .ids
                .extend(derive_clause(self.prover, encoded_clause, true));
        };
        let index = self.clause_indices.get(self.derived_count);
        let index = index.map_or(self.derived_count, |&index| index as usize);
        if index < formula.num_clauses() {
            self.clause.clear();
            let literals = formula.clause(index).iter();
            self.clause
                .extend(literals.map(|&literal| self.derived.literal(literal)));
            match derive_clause(self.prover, &self.clause, self.keeps_clauses) {
                Some(id) if self.keeps_clauses => self.derived.ids[index] = id,
                Some(_) => {}
                None => return,
            }
        }
        self.derived_count += 1;
    }
}
