//! Appends a trimmed clausal proof to a VeriPB proof that has derived the formula's clauses.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use toughnut_cnf::Lit;
use toughnut_constraints::{ConstraintId, PremiseSink, Prover};
use toughnut_hints::Literal;
use toughnut_kernel::to_dimacs;

use super::hint_log::HintedLemma;
use super::trimmed::{TrimmedProof, TrimmedStep};
use crate::VeripbWriter;

impl TrimmedProof {
    /// Writes a VeriPB proof whose premises are the clauses of the DIMACS file.
    pub(super) fn write_veripb(&self, output: impl Write) -> io::Result<()> {
        let mut writer = VeripbWriter::new(output, None);
        writer.begin(0, self.clauses.formula_clause_count as u64);
        self.finish_veripb_proof(writer, |index| index as ConstraintId + 1, Some)
            .map(drop)
    }

    /// Completes a VeriPB proof in which the formula's clause with 0-based `index` is live with id
    /// `get_clause_id(index)`. `rename_literal` maps each literal of the formula to the VeriPB
    /// proof's literal, or to `None` if the solver introduced it.
    ///
    /// # Errors
    /// I/O errors of the output of `writer`.
    pub fn finish_veripb_proof<W: Write>(
        &self,
        mut writer: VeripbWriter<W>,
        get_clause_id: impl Fn(usize) -> ConstraintId,
        rename_literal: impl Fn(Lit) -> Option<Lit>,
    ) -> io::Result<W> {
        let mut variable_map = VariableMap::new(
            self.literals.variables().map(rename_literal),
            writer.variable_count,
        );
        let mut ids = vec![0; self.clauses.store.len()];
        self.core()
            .for_each(|index| ids[index] = get_clause_id(index));
        if self.lemmas().any(|lemma| lemma.pivot.is_some()) {
            self.isolate_core(&mut writer, &mut ids, &mut variable_map);
        }
        let export_all = |literals: &[Literal]| variable_map.map_literals(literals);
        self.for_each_step(|step| {
            match step {
                TrimmedStep::Add(HintedLemma { id, pivot, hints }) => {
                    let lemma = self.lemma(id, pivot.is_some());
                    let clause = export_all(lemma.clause);
                    ids[id.index()] = match pivot {
                        None => {
                            let hints = hints.iter().map(|hint| ids[hint.id().index()]);
                            writer.propagate(&clause, &Vec::from_iter(hints))
                        }
                        Some(pivot) => {
                            let assigned_literals =
                                Vec::from_iter(super::groups::get_satisfied_literals(lemma, pivot));
                            writer.add_redundant_clause(
                                &clause,
                                &export_all(&assigned_literals),
                                &export_all(lemma.substitution),
                            )
                        }
                    };
                }
                TrimmedStep::Delete(deleted_ids) => {
                    writer.delete(&Vec::from_iter(
                        deleted_ids.iter().map(|id| ids[id.index()]),
                    ));
                }
            }
            Ok::<_, io::Error>(())
        })?;
        let contradiction = writer.last_id;
        writer.conclude_unsat(contradiction)
    }

    /// A witness must preserve every live constraint and the objective. So this rederives the core
    /// with a fresh variable for each objective variable, and deletes all other constraints.
    fn isolate_core<W: Write>(
        &self,
        writer: &mut VeripbWriter<W>,
        ids: &mut [ConstraintId],
        variable_map: &mut VariableMap,
    ) {
        let objective = writer.objective.clone().unwrap_or_default();
        // Maps a fresh literal to the constraint by which its negation falsifies the original one.
        let mut definition_ids = FxHashMap::default();
        for literal in &mut variable_map.output_literals {
            if objective.binary_search(&literal.unsigned_abs()).is_ok() {
                variable_map.max_variable = variable_map.max_variable.saturating_add(1);
                let [forward, converse] =
                    writer.define(variable_map.max_variable, &[(1, *literal)], 1);
                definition_ids.extend([
                    (-variable_map.max_variable, forward),
                    (variable_map.max_variable, converse),
                ]);
                *literal = variable_map.max_variable;
            }
        }
        let first_copy_id = writer.last_id + 1;
        for id in self.core_ids() {
            let clause = variable_map.map_literals(self.clauses.store.get(id).clause);
            let hints = clause
                .iter()
                .filter_map(|literal| definition_ids.get(literal).copied());
            let hints = Vec::from_iter(hints.chain([ids[id.index()]]));
            ids[id.index()] = writer.propagate(&clause, &hints);
        }
        writer.delete_before(first_copy_id);
    }
}

/// Maps the clausal proof's variables to literals of the VeriPB proof.
struct VariableMap {
    /// Indexed by dense variable number minus 1.
    output_literals: Vec<Lit>,
    /// The highest variable in use.
    max_variable: Lit,
}

impl VariableMap {
    /// Each `None` gets a fresh variable above `used_variable_count` and all `mapped_literals`.
    fn new(mapped_literals: impl Iterator<Item = Option<Lit>>, used_variable_count: u32) -> Self {
        let mapped_literals = Vec::from_iter(mapped_literals);
        let mut max_variable = mapped_literals
            .iter()
            .flatten()
            .map(|literal| literal.abs())
            .fold(used_variable_count as Lit, Lit::max);
        let mut allocate_variable = || {
            max_variable = max_variable.saturating_add(1);
            max_variable
        };
        let output_literals = mapped_literals
            .into_iter()
            .map(|literal| literal.unwrap_or_else(&mut allocate_variable))
            .collect();
        Self {
            output_literals,
            max_variable,
        }
    }

    fn map_literals(&self, literals: &[Literal]) -> Vec<Lit> {
        let signed_literals = literals.iter().map(|literal| to_dimacs(literal.code()));
        signed_literals
            .map(|signed_literal| {
                self.output_literals[signed_literal.unsigned_abs() as usize - 1]
                    * signed_literal.signum()
            })
            .collect()
    }
}
