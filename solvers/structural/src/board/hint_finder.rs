//! Finds LRAT hints by unit propagation on the few dozen clauses that one move of the frontier needs.

use toughnut_cnf::{IndexedClauses, Lit, OccurrenceLists, Propagator};

#[derive(Default)]
pub struct HintFinder {
    clauses: IndexedClauses,
    /// The proof's id of each clause.
    ids: Vec<i64>,
    unit_indices: Vec<usize>,
    propagator: Propagator,
    /// The clause that is being inserted or justified, in internal literals.
    imported_clause: Vec<Lit>,
}

impl HintFinder {
    pub fn clear(&mut self) {
        self.clauses.clear();
        self.ids.clear();
        self.unit_indices.clear();
    }

    pub fn insert_clause(&mut self, id: i64, clause: &[Lit]) {
        self.import_clause(clause);
        let index = self.clauses.add_internal(&self.imported_clause);
        self.ids.push(id);
        if clause.len() == 1 {
            self.unit_indices.push(index);
        }
    }

    /// Sets `hints` to the LRAT hints that prove `clause` RUP, or RAT on its first literal. For
    /// RAT, all clauses with the negated pivot must have been inserted, by ascending id.
    pub fn find_hints(&mut self, clause: &[Lit], is_rat: bool, hints: &mut Vec<i64>) -> bool {
        hints.clear();
        self.import_clause(clause);
        self.propagator
            .declare_variables(self.clauses.variable_count());
        if !is_rat {
            return self.refute_negation(None, hints);
        }
        let negated_pivot = -self.imported_clause[0];
        (0..self.clauses.occurrences(negated_pivot).len()).all(|position| {
            let candidate = self.clauses.occurrences(negated_pivot)[position];
            self.refute_negation(Some(candidate as usize), hints)
        })
    }

    fn import_clause(&mut self, clause: &[Lit]) {
        self.imported_clause.clear();
        let literals = clause.iter().map(|&l| self.clauses.import_literal(l));
        self.imported_clause.extend(literals);
    }

    /// Appends the hints that refute the negation of the lemma, or of its resolvent with the RAT
    /// `candidate`.
    fn refute_negation(&mut self, candidate: Option<usize>, hints: &mut Vec<i64>) -> bool {
        let (propagator, clauses, lemma) =
            (&mut self.propagator, &self.clauses, &self.imported_clause);
        let candidate_clause = candidate.map_or(&[][..], |index| clauses.clause(index));
        let is_consistent = lemma.iter().all(|&l| propagator.enqueue(-l))
            && candidate_clause
                .iter()
                .all(|&l| l == -lemma[0] || propagator.enqueue(-l))
            && self
                .unit_indices
                .iter()
                .all(|&index| propagator.visit_clause(clauses, index))
            && propagator.propagate(clauses);
        if propagator.falsified_clause().is_some() {
            hints.extend(candidate.map(|index| -self.ids[index]));
            let start = hints.len();
            propagator.for_each_antecedent(clauses, |index| hints.push(self.ids[index]));
            hints[start..].reverse();
        }
        propagator.backtrack(0);
        !is_consistent
    }
}
