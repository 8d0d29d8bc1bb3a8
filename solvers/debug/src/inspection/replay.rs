//! The live clauses before a given proof step, and the steps that deleted the others.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rustc_hash::FxHashMap;
use toughnut_cnf::{Formula, IndexedClauses, Input, Lit, Location, OccurrenceLists, Propagator};
use toughnut_formats::{Batch, Format, FratStep, ProofReader, Step, XlrupStep, XorStepKind};
use toughnut_verifier::{Deletions, Report};

/// The maximum number of stored literals, deleted ones included.
const MAX_LITERALS: usize = 20_000_000;

#[derive(Default)]
pub(super) struct ProofReplay {
    pub clauses: IndexedClauses,
    /// The step that deleted a clause, by the clause's index.
    pub deletions: FxHashMap<usize, (u64, Location)>,
    /// The live clauses by deletion key: an id, or a hash.
    indices_by_key: FxHashMap<u64, Vec<usize>>,
    /// With operational deletion semantics: the root-level assignment, whose reasons are never
    /// deleted.
    root_propagator: Option<Propagator>,
}

impl ProofReplay {
    /// Loads the clauses of `formula`. Returns `None` if it exceeds `MAX_LITERALS`.
    pub fn from_formula(formula: &Formula, report: &Report) -> Option<Self> {
        if formula.size().literals > MAX_LITERALS as u64 {
            return None;
        }
        let mut replay = Self {
            root_propagator: (report.deletions == Deletions::Operational).then(Propagator::default),
            ..Self::default()
        };
        // FRAT assigns ids to input clauses in explicit `o` steps.
        let has_ids = report.format.is_hinted() && report.format != Format::Frat;
        for (clause, id) in formula.clauses().zip(1..) {
            replay.add_clause(if has_ids { id } else { 0 }, clause);
        }
        Some(replay)
    }

    /// Applies the steps before `end`. Returns `None` on a read error or above `MAX_LITERALS`.
    pub fn apply_until(
        mut self,
        proof: Input,
        report: &Report,
        end: u64,
        stop: &dyn Fn() -> bool,
    ) -> Option<Self> {
        let (format, notation) = (Some(report.format), Some(report.notation));
        let mut reader =
            ProofReader::new(proof, format, notation, self.clauses.clauses().len() as u64).ok()?;
        let (mut batch, mut step_numbers) = (Batch::new(), 1..end);
        while !step_numbers.is_empty() {
            if !reader.read(&mut batch).ok()?
                || self.clauses.clauses().item_count() > MAX_LITERALS
                || stop()
            {
                return None;
            }
            let is_applied =
                |step: &Step| !report.ignored_all_deletions || matches!(step, Step::Add(_));
            if report.format == Format::Frat {
                for ((step, position), step_number) in batch.frat_steps().zip(&mut step_numbers) {
                    self.apply_frat_step(
                        step,
                        (step_number, position),
                        report.ignored_all_deletions,
                    );
                }
            } else if report.format == Format::Xlrup {
                for ((step, position), step_number) in batch.xlrup_steps().zip(&mut step_numbers) {
                    match step {
                        XlrupStep::Clausal(Step::Add(lemma)) => {
                            self.replace_clause(lemma.id, lemma.clause, (step_number, position))
                        }
                        XlrupStep::Clausal(step) if is_applied(&step) => {
                            self.apply_step(step, (step_number, position))
                        }
                        XlrupStep::Xor(step) if step.kind == XorStepKind::ClauseFromXors => {
                            self.replace_clause(step.id, step.literals, (step_number, position))
                        }
                        _ => {}
                    }
                }
            } else {
                let steps = batch.steps().zip(&mut step_numbers);
                for ((step, position), step_number) in
                    steps.filter(|((step, _), _)| is_applied(step))
                {
                    self.apply_step(step, (step_number, position));
                }
            }
        }
        Some(self)
    }

    pub fn is_live(&self, index: usize) -> bool {
        !self.deletions.contains_key(&index)
    }

    /// Propagates the clauses that are not deleted. Returns false on a conflict.
    pub fn propagate_live(&self, propagator: &mut Propagator) -> bool {
        propagator.propagate_filtered(&self.clauses, |state, index| {
            state.is_consistent() && self.is_live(index)
        })
    }

    fn apply_step(&mut self, step: Step, location: (u64, Location)) {
        match step {
            Step::Add(lemma) => self.add_clause(lemma.id, lemma.clause),
            Step::DeleteIds(ids) => ids
                .iter()
                .for_each(|&id| self.delete_clause(id as u64, location)),
            Step::Delete(clause) => {
                let clause = self.clauses.import_clause(clause);
                let is_reason = self
                    .root_propagator
                    .as_mut()
                    .is_some_and(|root_propagator| {
                        root_propagator.declare_variables(self.clauses.variable_count());
                        let mut non_false_literals = clause
                            .iter()
                            .filter(|&&literal| !root_propagator.is_true(-literal));
                        non_false_literals
                            .next()
                            .is_some_and(|&unit| root_propagator.is_true(unit))
                            && non_false_literals.next().is_none()
                    });
                if !is_reason {
                    self.delete_clause(Self::compute_hash_key(&clause), location);
                }
            }
        }
    }

    fn apply_frat_step(
        &mut self,
        step: FratStep,
        location: (u64, Location),
        ignores_deletions: bool,
    ) {
        match step {
            FratStep::Original(id, clause) => {
                let clause = self.clauses.import_clause(clause);
                let copies = self
                    .indices_by_key
                    .get_mut(&Self::compute_hash_key(&clause));
                let index = copies.and_then(Vec::pop);
                self.indices_by_key.entry(id).or_default().extend(index);
            }
            FratStep::Add(lemma) => self.add_clause(lemma.id, lemma.clause),
            FratStep::ImpliedByXors(id, clause, _) => self.add_clause(id, clause),
            FratStep::Delete(id, _) if !ignores_deletions => self.delete_clause(id, location),
            FratStep::Relocate(ids) => {
                for &[old_id, new_id] in ids.as_chunks().0 {
                    let indices = self
                        .indices_by_key
                        .remove(&(old_id as u64))
                        .unwrap_or_default();
                    self.indices_by_key.insert(new_id as u64, indices);
                }
            }
            _ => {}
        }
    }

    /// The key of a clause without an id. Ids are below 2⁶³.
    fn compute_hash_key(clause: &[Lit]) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(clause) | 1 << 63
    }

    fn add_clause(&mut self, id: u64, clause: &[Lit]) {
        let index = self.clauses.add_external(clause);
        let key = match id {
            0 => Self::compute_hash_key(self.clauses.clause(index)),
            _ => id,
        };
        self.indices_by_key.entry(key).or_default().push(index);
        if let Some(mut root_propagator) = self.root_propagator.take() {
            root_propagator.declare_variables(self.clauses.variable_count());
            if root_propagator.is_consistent() && root_propagator.visit_clause(&self.clauses, index)
            {
                self.propagate_live(&mut root_propagator);
            }
            self.root_propagator = Some(root_propagator);
        }
    }

    /// In XLRUP, an addition deletes any clause that has its id.
    fn replace_clause(&mut self, id: u64, clause: &[Lit], location: (u64, Location)) {
        self.delete_clause(id, location);
        self.add_clause(id, clause);
    }

    fn delete_clause(&mut self, key: u64, location: (u64, Location)) {
        if let Some(index) = self.indices_by_key.get_mut(&key).and_then(Vec::pop) {
            self.deletions.insert(index, location);
        }
    }
}
