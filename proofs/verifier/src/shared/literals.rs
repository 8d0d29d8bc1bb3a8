//! Maps between DIMACS literals and the densely numbered literals of the hint engine.

use toughnut_cnf::Lit;
use toughnut_formats::Addition;
use toughnut_hints::{Lemma, Literal};
use toughnut_kernel::Numbering;

#[derive(Default)]
pub struct LiteralMap {
    numbering: Numbering,
    /// Indexed by literal: whether it occurs in the clause being imported.
    is_seen: Vec<bool>,
}

impl From<Numbering> for LiteralMap {
    fn from(numbering: Numbering) -> Self {
        Self {
            numbering,
            is_seen: Vec::new(),
        }
    }
}

/// Reusable buffers for a clause and its witness.
#[derive(Default)]
pub struct LemmaBuffer {
    pub clause: Vec<Literal>,
    pub witness: Vec<Literal>,
    pub substitution: Vec<Literal>,
}

impl LemmaBuffer {
    #[inline]
    pub fn lemma(&self) -> Lemma<'_> {
        Lemma {
            clause: &self.clause,
            witness: &self.witness,
            substitution: &self.substitution,
        }
    }
}

impl LiteralMap {
    #[inline]
    pub fn import_literal(&mut self, literal: Lit) -> Literal {
        let code = self.numbering.encode_literal(literal);
        Literal::from_code(code.expect("parsed literals are nonzero and in range"))
    }

    #[inline]
    pub fn export_literal(&self, literal: Literal) -> Lit {
        self.numbering.decode_literal(literal.code())
    }

    #[inline]
    pub fn exporter(&self) -> impl Fn(Literal) -> Lit {
        |literal| self.export_literal(literal)
    }

    /// The DIMACS variables, in dense index order.
    pub fn variables(&self) -> impl Iterator<Item = Lit> {
        let codes = (2..self.numbering.code_count() as u32).step_by(2);
        codes.map(|code| self.numbering.decode_literal(code))
    }

    pub fn export_all(&self, literals: &[Literal]) -> Vec<Lit> {
        literals
            .iter()
            .map(|&literal| self.export_literal(literal))
            .collect()
    }

    /// Imports a clause without a witness into `buffer`, removing duplicate literals.
    #[inline]
    pub fn import_clause(&mut self, literals: &[Lit], buffer: &mut LemmaBuffer) {
        buffer.clause.clear();
        buffer.witness.clear();
        buffer.substitution.clear();
        // Numbering all literals first lets their cache misses overlap.
        buffer
            .clause
            .extend(literals.iter().map(|&literal| self.import_literal(literal)));
        self.is_seen.resize(self.numbering.code_count(), false);
        let is_seen = &mut self.is_seen[..];
        buffer
            .clause
            .retain(|literal| !std::mem::replace(&mut is_seen[literal.index()], true));
        for literal in &buffer.clause {
            is_seen[literal.index()] = false;
        }
    }

    #[inline]
    pub fn import_lemma(&mut self, addition: &Addition, buffer: &mut LemmaBuffer) {
        self.import_clause(addition.clause, buffer);
        buffer.witness.extend(
            addition
                .witness
                .iter()
                .map(|&literal| self.import_literal(literal)),
        );
        buffer.substitution.extend(
            addition
                .substitution
                .iter()
                .map(|&literal| self.import_literal(literal)),
        );
    }
}

pub fn has_duplicate_literal(clause: &[Lit]) -> bool {
    let mut sorted_literals = clause.to_vec();
    sorted_literals.sort_unstable();
    sorted_literals.windows(2).any(|pair| pair[0] == pair[1])
}
