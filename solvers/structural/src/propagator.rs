//! A formula under a partial assignment, with a count of each clause's remaining literals.

use std::borrow::Cow;
use std::ops::Deref;

use toughnut_cnf::{Formula, Lists, Lit, OccurrenceLists, Propagator, literal_index};

/// A formula with its own numbering, and all occurrence lists in one allocation.
struct IndexedFormula<'a> {
    formula: Cow<'a, Formula>,
    occurrences: Lists<u32>,
}

impl OccurrenceLists for IndexedFormula<'_> {
    #[inline]
    fn clause(&self, index: usize) -> &[Lit] {
        self.formula.clause(index)
    }

    #[inline]
    fn occurrences(&self, literal: Lit) -> &[u32] {
        &self.occurrences[literal_index(literal)]
    }
}

/// A counter-based unit propagator. Has no `DerefMut`: assignments must update `remaining_counts`.
pub struct FormulaPropagator<'a> {
    clauses: IndexedFormula<'a>,
    assignment: Propagator,
    /// By clause, how many of its literals propagation has not yet seen to be false.
    remaining_counts: Vec<u32>,
    /// The literals that `learn_unit` has assigned.
    learned_units: Vec<Lit>,
}

impl Deref for FormulaPropagator<'_> {
    type Target = Propagator;

    fn deref(&self) -> &Propagator {
        &self.assignment
    }
}

impl<'a> FormulaPropagator<'a> {
    /// Assigns the formula's unit clauses. Nothing propagates before [`Self::start`].
    pub fn new(formula: Cow<'a, Formula>) -> Self {
        let mut assignment = Propagator::new(formula.num_variables() as usize);
        let remaining_counts = Vec::from_iter(formula.clauses().map(|clause| clause.len() as u32));
        let clauses = IndexedFormula {
            formula,
            occurrences: Lists::default(),
        };
        for index in (0..remaining_counts.len()).filter(|&index| remaining_counts[index] < 2) {
            assignment.visit_clause(&clauses, index);
        }
        Self {
            clauses,
            assignment,
            remaining_counts,
            learned_units: Vec::new(),
        }
    }

    pub fn is_started(&self) -> bool {
        !self.clauses.occurrences.is_empty()
    }

    /// Builds the occurrence lists, which takes several times as long as parsing, and propagates.
    pub fn start(&mut self) {
        let indexed_clauses = (0..).zip(self.formula().clauses());
        let pairs = indexed_clauses
            .flat_map(|(index, clause)| clause.iter().map(move |&l| (literal_index(l), index)));
        self.clauses.occurrences = Lists::from_pairs(self.literal_table_len(), pairs);
        self.propagate();
    }

    #[inline]
    pub fn formula(&self) -> &Formula {
        &self.clauses.formula
    }

    /// The clauses not yet satisfied, each with its index and its number of unassigned literals.
    pub fn unsatisfied_clauses(&self) -> impl Iterator<Item = (u32, &[Lit], u32)> + Clone {
        (0..)
            .zip(self.formula().clauses().zip(&self.remaining_counts))
            .map(|(index, (clause, &count))| (index, clause, count))
            .filter(|(_, clause, _)| !self.satisfies(clause))
    }

    #[inline]
    pub fn clauses_with(&self, literal: Lit) -> &[u32] {
        self.clauses.occurrences(literal)
    }

    /// The true literals that a clause forced, each with that clause.
    pub fn implied_literals(&self) -> impl Iterator<Item = (Lit, u32)> {
        let trail = self.trail().iter();
        trail.filter_map(|&(literal, reason)| Some((literal, reason?)))
    }

    /// Returns the clause falsified by propagation, if any.
    pub fn conflict_clause(&self) -> Option<&[Lit]> {
        Some(self.formula().clause(self.falsified_clause()?))
    }

    /// Assigns `literal` until [`Self::undo_learning`]. It must be RUP, given the earlier units.
    pub fn learn_unit(&mut self, literal: Lit) {
        if self.is_consistent() && !self.is_true(literal) {
            self.learned_units.push(literal);
            self.assume(literal);
        }
    }

    pub fn learned_units(&self) -> &[Lit] {
        &self.learned_units
    }

    /// Unassigns all learned units. `length` is the trail length before the first.
    pub fn undo_learning(&mut self, length: usize) {
        self.learned_units.clear();
        self.backtrack(length);
    }

    /// Makes a literal true and propagates. Returns false on a conflict.
    pub fn assume(&mut self, literal: Lit) -> bool {
        self.assignment.enqueue(literal) && self.propagate()
    }

    /// Backtracks to a trail `length` at which there was no conflict.
    pub fn backtrack(&mut self, length: usize) {
        let propagated_trail = &self.assignment.trail()[..self.propagated_count()];
        for &(literal, _) in propagated_trail.iter().skip(length) {
            for &index in self.clauses.occurrences(-literal) {
                self.remaining_counts[index as usize] += 1;
            }
        }
        self.assignment.backtrack(length);
    }

    fn propagate(&mut self) -> bool {
        self.assignment
            .propagate_filtered(&self.clauses, |_, index| {
                self.remaining_counts[index] -= 1;
                self.remaining_counts[index] < 2
            })
    }
}
