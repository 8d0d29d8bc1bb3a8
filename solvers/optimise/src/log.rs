//! The optimiser's incrementally checked proof log, and the SAT oracles that write to it.

use std::cell::RefCell;
use std::io::Write;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use toughnut_backends::{Error, Incremental, ProofEvent};
use toughnut_cnf::Lit;
use toughnut_common::Satisfiability;
use toughnut_constraints::{
    ConstraintId, Inequality, Operation, PremiseSink, Prover, SumProver, Term, Weight,
};
use toughnut_verifier::{CuttingPlanesChecker, VeripbWriter};

/// Sends each step to the kernel, and to the proof file if requested. Both assign the same ids.
pub struct ProofLog<'w> {
    pub checker: CuttingPlanesChecker,
    pub writer: Option<VeripbWriter<&'w mut dyn Write>>,
    /// The largest variable in use.
    pub variable_count: u32,
    /// The premises, indexed by id minus 1. Premises are never deleted.
    pub premises: Vec<Inequality>,
}

impl ProofLog<'_> {
    /// Defines a variable equivalent to `terms >= degree`; returns it and both implications' ids.
    pub fn define_variable(&mut self, terms: &[Term], degree: Weight) -> (Lit, [ConstraintId; 2]) {
        self.variable_count += 1;
        let variable = self.variable_count as Lit;
        (variable, self.define(variable, terms, degree))
    }

    /// Derives the linear combination `summands`, then applies `last_operation`.
    pub fn derive_sum(
        &mut self,
        summands: &[(Weight, ConstraintId)],
        last_operation: Option<Operation>,
    ) -> ConstraintId {
        let mut operations = Vec::new();
        for (index, &(factor, id)) in summands.iter().enumerate() {
            operations.push(Operation::Constraint(id));
            operations.extend((factor > 1).then_some(Operation::Multiply(factor)));
            operations.extend((index > 0).then_some(Operation::Add));
        }
        operations.extend(summands.is_empty().then_some(Operation::Literal(1)));
        operations.extend(last_operation);
        self.combine(&operations)
    }

    fn broadcast_step<T>(&mut self, step: impl Fn(&mut dyn PremiseSink) -> T) -> T {
        self.writer.as_mut().map(|writer| step(writer));
        step(&mut self.checker)
    }
}

impl PremiseSink for ProofLog<'_> {
    fn begin(&mut self, variable_count: u32, premise_count: u64) {
        self.broadcast_step(|prover| prover.begin(variable_count, premise_count));
    }

    fn add_premise(&mut self, inequality: &Inequality) -> ConstraintId {
        self.premises.push(inequality.clone());
        self.broadcast_step(|prover| prover.add_premise(inequality))
    }
}

impl Prover for ProofLog<'_> {
    fn define(&mut self, variable: Lit, terms: &[Term], degree: Weight) -> [ConstraintId; 2] {
        self.broadcast_step(|prover| prover.define(variable, terms, degree))
    }

    fn combine(&mut self, operations: &[Operation]) -> ConstraintId {
        self.broadcast_step(|prover| prover.combine(operations))
    }

    fn propagate(&mut self, clause: &[Lit], hints: &[ConstraintId]) -> ConstraintId {
        self.broadcast_step(|prover| prover.propagate(clause, hints))
    }

    fn delete(&mut self, ids: &[ConstraintId]) {
        if ids
            .iter()
            .all(|&id| id > self.premises.len() as ConstraintId)
        {
            self.broadcast_step(|prover| prover.delete(ids));
        }
    }

    /// Returns `None` when writing a proof file, which requires sum steps in expanded form.
    fn as_sum_prover(&mut self) -> Option<&mut dyn SumProver> {
        let checker = self.checker.as_sum_prover();
        checker.filter(|_| self.writer.is_none())
    }
}

/// The result of solving under assumptions.
pub enum OracleResult {
    /// The assumptions are satisfiable; the solver holds the model.
    Model,
    /// The clause of the failed assumptions' negations, and its id. If it is empty, there is no
    /// solution at all.
    Core(Vec<Lit>, ConstraintId),
    Unknown,
}

/// The ids that one solver's clauses have in the proof.
#[derive(Default)]
struct ClauseIds {
    original_ids: FxHashMap<u64, ConstraintId>,
    learned_ids: FxHashMap<u64, ConstraintId>,
    pending_id: ConstraintId,
    last_learned_id: ConstraintId,
    contradiction_id: Option<ConstraintId>,
}

/// A CaDiCaL instance that logs each learned clause to the proof, in the proof's variables.
pub struct Oracle<'a, 'w> {
    pub solver: Incremental<'a>,
    pub log: &'a RefCell<ProofLog<'w>>,
    clause_ids: Rc<RefCell<ClauseIds>>,
}

impl<'a, 'w> Oracle<'a, 'w> {
    pub fn new(log: &'a RefCell<ProofLog<'w>>) -> Result<Self, Error> {
        let clause_ids = Rc::new(RefCell::new(ClauseIds::default()));
        let (shared_ids, mut hints) = (Rc::clone(&clause_ids), Vec::new());
        let solver = Incremental::with_proof(move |event| {
            let clause_ids = &mut *shared_ids.borrow_mut();
            match event {
                ProofEvent::Original(id, _) => {
                    _ = clause_ids.original_ids.insert(id, clause_ids.pending_id)
                }
                ProofEvent::Derived(id, clause, chain) => {
                    let find_id = |id| {
                        clause_ids
                            .learned_ids
                            .get(id)
                            .or_else(|| clause_ids.original_ids.get(id))
                    };
                    hints.clear();
                    hints.extend(chain.iter().filter_map(find_id));
                    clause_ids.last_learned_id = log.borrow_mut().propagate(clause, &hints);
                    clause_ids
                        .learned_ids
                        .insert(id, clause_ids.last_learned_id);
                    if clause.is_empty() {
                        clause_ids.contradiction_id = Some(clause_ids.last_learned_id);
                    }
                }
                ProofEvent::Deleted(id) => {
                    if let Some(id) = clause_ids.learned_ids.remove(&id) {
                        log.borrow_mut().delete(&[id]);
                    }
                }
            }
        })?;
        Ok(Self {
            solver,
            log,
            clause_ids,
        })
    }

    /// Adds `clause` to the solver. `id` is its constraint id in the proof.
    pub fn add_clause(&mut self, clause: &[Lit], id: ConstraintId) -> Result<(), Error> {
        self.clause_ids.borrow_mut().pending_id = id;
        if clause.is_empty() {
            self.clause_ids.borrow_mut().contradiction_id = Some(id);
        }
        self.solver.add_clause(clause)
    }

    pub fn solve(
        &mut self,
        assumptions: &[Lit],
        max_conflicts: Option<u32>,
        stop: &dyn Fn() -> bool,
    ) -> Result<OracleResult, Error> {
        let answer = self.solver.solve(assumptions, max_conflicts, stop)?;
        Ok(match answer {
            Some(Satisfiability::Sat) => OracleResult::Model,
            Some(Satisfiability::Unsat) => {
                let clause_ids = self.clause_ids.borrow();
                let core = Vec::from_iter(
                    self.solver
                        .failed_assumptions()
                        .iter()
                        .map(|&literal| -literal),
                );
                // The solver may delete its own copy of the clause at its next call.
                let hint = clause_ids
                    .contradiction_id
                    .unwrap_or(clause_ids.last_learned_id);
                let id = self.log.borrow_mut().propagate(&core, &[hint]);
                OracleResult::Core(core, id)
            }
            None => OracleResult::Unknown,
        })
    }

    /// Deletes the learned clauses from the proof.
    pub fn delete_learned_clauses(self) {
        let learned_ids = std::mem::take(&mut self.clause_ids.borrow_mut().learned_ids);
        let learned_ids = Vec::from_iter(learned_ids.into_values());
        self.log.borrow_mut().delete(&learned_ids);
    }
}
