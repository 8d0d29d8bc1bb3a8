use toughnut_cnf::Lit;
use toughnut_formats::Addition;
use toughnut_hints::{ClauseId, Hint, Lemma, Literal};

/// Returns the kernel's 1-based id for `id`, assuming the kernel received all clauses in order.
#[inline]
pub fn to_kernel_id(id: ClauseId) -> u64 {
    id.index() as u64 + 1
}

/// Reusable buffers for converting a lemma and its hints to DIMACS literals and LRAT ids.
#[derive(Default)]
pub struct StepBuffer {
    literals: Vec<Lit>,
    hints: Vec<i64>,
}

impl StepBuffer {
    /// Builds the addition step, with `pivot` first. `map_id` returns the output id of each hint.
    #[inline]
    pub fn build_addition(
        &mut self,
        export_literal: impl Fn(Literal) -> Lit,
        id: u64,
        lemma: &Lemma,
        pivot: Option<Literal>,
        hints: &[Hint],
        map_id: impl Fn(ClauseId) -> u64,
    ) -> Addition<'_> {
        self.literals.clear();
        for literals in [lemma.clause, lemma.witness, lemma.substitution] {
            self.literals
                .extend(literals.iter().map(|&literal| export_literal(literal)));
        }
        if let Some(index) =
            pivot.and_then(|pivot| lemma.clause.iter().position(|&literal| literal == pivot))
        {
            self.literals.swap(0, index);
        }
        self.hints.clear();
        self.hints.extend(hints.iter().map(|hint| {
            let id = map_id(hint.id()) as i64;
            if hint.starts_group() { -id } else { id }
        }));
        let (clause, rest) = self.literals.split_at(lemma.clause.len());
        let (witness, substitution) = rest.split_at(lemma.witness.len());
        Addition {
            id,
            clause,
            witness,
            substitution,
            hints: &self.hints,
        }
    }
}
