//! The symmetry-breaking clauses, with their witnesses.

use std::io;

use toughnut_cnf::{Formula, Lists, Lit};
use toughnut_formats::{Addition, Format, Notation, ProofWriter, Step};

use super::automorphism::Automorphism;
use super::graph::to_literal;
use crate::compact::VariableMap;

pub struct BreakingSteps {
    clauses: Lists<Lit>,
    /// Each step's substitution, as `variable, image` pairs. The witness also satisfies the pivot.
    substitutions: Lists<Lit>,
    /// The number of initial steps that precede the deletion of eliminated variables' clauses.
    resolvent_count: usize,
}

impl BreakingSteps {
    pub fn new() -> Self {
        Self {
            clauses: Lists::default(),
            substitutions: Lists::default(),
            resolvent_count: 0,
        }
    }

    pub fn from_resolvents(resolvents: &Formula) -> Self {
        let mut steps = Self::new();
        (resolvents.clauses()).for_each(|clause| steps.add_clause(clause, &[], None));
        steps.resolvent_count = steps.len();
        steps
    }

    /// Adds `clause` with the negated `conditions`. Without `witness` it must be RAT on its first
    /// literal. `witness` must map that literal to one that is true when `clause` is false.
    pub fn add_clause(
        &mut self,
        clause: &[Lit],
        conditions: &[Lit],
        witness: Option<&Automorphism>,
    ) {
        let negated_conditions = conditions.iter().map(|condition| -condition);
        self.clauses
            .push(clause.iter().copied().chain(negated_conditions));
        let mappings = witness.into_iter().flat_map(Automorphism::mappings);
        let mut pairs =
            Vec::from_iter(mappings.map(|(from, to)| [to_literal(from), to_literal(to)]));
        pairs.retain(|&[from, _]| from > 0 && from != clause[0].abs());
        pairs.sort_unstable();
        self.substitutions.push(pairs.into_iter().flatten());
    }

    pub fn len(&self) -> usize {
        self.clauses.len()
    }

    /// The clauses, in the input numbering.
    pub fn export_clauses(&self, numbering: &VariableMap) -> impl Iterator<Item = Vec<Lit>> {
        self.clauses
            .iter()
            .map(|clause| export_literals(clause, numbering))
    }

    /// The steps in binary DSR, which a DRAT proof can follow. `deleted_clauses` are those of the
    /// eliminated variables, in the input numbering.
    pub fn write_proof(
        &self,
        numbering: &VariableMap,
        deleted_clauses: &[&[Lit]],
    ) -> io::Result<Vec<u8>> {
        let mut writer = ProofWriter::new(Vec::new(), Format::Dsr, Notation::Binary);
        let steps = self
            .export_clauses(numbering)
            .zip(self.substitutions.iter());
        for (step_count, (clause, substitution)) in (1..).zip(steps) {
            writer.write(&Step::Add(Addition {
                clause: &clause,
                witness: &clause[..usize::from(!substitution.is_empty())],
                substitution: &export_literals(substitution, numbering),
                ..Addition::default()
            }))?;
            if step_count == self.resolvent_count {
                for clause in deleted_clauses {
                    writer.write(&Step::Delete(clause))?;
                }
            }
        }
        writer.finish()
    }
}

fn export_literals(literals: &[Lit], numbering: &VariableMap) -> Vec<Lit> {
    Vec::from_iter(
        literals
            .iter()
            .map(|&literal| numbering.export_literal(literal)),
    )
}
