//! The formula under a cube.

use toughnut_cnf::{IndexedClauses, Lit, OccurrenceLists, Propagator};

/// The literals that some decisions imply by unit propagation. All literals are internal ones.
pub(crate) struct Assignment<'a> {
    pub clauses: &'a IndexedClauses,
    pub propagator: Propagator,
    /// The largest external variable allowed in a cube. Larger ones come from splitting XOR rows.
    max_split_variable: u32,
}

impl<'a> Assignment<'a> {
    /// Propagates `cube`. Returns `None` on a conflict.
    pub fn new(clauses: &'a IndexedClauses, max_split_variable: u32, cube: &[Lit]) -> Option<Self> {
        let mut propagator = Propagator::new(clauses.variable_count());
        let mut units = clauses.clauses().iter().filter(|clause| clause.len() < 2);
        (units.all(|unit| unit.first().is_some_and(|&l| propagator.assume(clauses, l)))
            && cube.iter().all(|&l| propagator.assume(clauses, l)))
        .then_some(Self {
            clauses,
            propagator,
            max_split_variable,
        })
    }

    /// The unassigned literals of a clause, unless it is satisfied.
    #[inline]
    pub fn reduce_clause(&self, clause: &[Lit]) -> Option<impl Iterator<Item = Lit> + Clone> {
        let literals = clause.iter().copied();
        (!self.propagator.satisfies(clause))
            .then(|| literals.filter(|&l| !self.propagator.is_true(-l)))
    }

    /// The reduced form of each unsatisfied clause that contains `literal`.
    #[inline]
    pub fn reduce_occurrences(
        &self,
        literal: Lit,
    ) -> impl Iterator<Item = impl Iterator<Item = Lit>> {
        let indices = self.clauses.occurrences(literal).iter();
        indices.filter_map(|&index| self.reduce_clause(self.clauses.clause(index as usize)))
    }

    /// The variables to split on: unassigned, not auxiliary, and in an unsatisfied clause.
    pub fn iter_candidates(&self) -> impl Iterator<Item = Lit> {
        let has_occurrence = |literal| self.reduce_occurrences(literal).next().is_some();
        (1..=self.clauses.variable_count() as Lit).filter(move |&variable| {
            self.propagator.is_unassigned(variable)
                && self.clauses.export_literal(variable) as u32 <= self.max_split_variable
                && (has_occurrence(variable) || has_occurrence(-variable))
        })
    }

    /// Makes the literal true and propagates. Returns false on a conflict.
    pub fn assume(&mut self, literal: Lit) -> bool {
        self.propagator.assume(self.clauses, literal)
    }
}
