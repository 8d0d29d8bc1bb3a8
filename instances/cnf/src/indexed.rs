//! Clauses over densely numbered variables, with an occurrence list for each literal.

use rustc_hash::FxHashMap;

use crate::{Lists, Lit};

/// The index of a literal in a table with two entries for each variable, including variable 0.
#[inline]
pub fn literal_index(literal: Lit) -> usize {
    2 * literal.unsigned_abs() as usize + usize::from(literal < 0)
}

/// Clauses without duplicate literals, with an occurrence list for each literal.
pub trait OccurrenceLists {
    /// The clause at `index`.
    fn clause(&self, index: usize) -> &[Lit];

    /// The indices of the clauses that contain `literal`, ascending.
    fn occurrences(&self, literal: Lit) -> &[u32];
}

/// A growing list of clauses with occurrence lists.
///
/// A file may use variables up to 2³¹, and tables grow with the largest variable. So the *external*
/// variables are renumbered from 1 in order of appearance. Stored literals are the *internal* ones.
#[derive(Default)]
pub struct IndexedClauses {
    internal_variables: FxHashMap<Lit, Lit>,
    external_variables: Vec<Lit>,
    clauses: Lists<Lit>,
    /// Indexed by [`literal_index`]. Lists past the last variable are empty but stay allocated.
    occurrences: Vec<Vec<u32>>,
}

impl IndexedClauses {
    /// The internal form of an external literal. A new variable gets the next number.
    #[inline]
    pub fn import_literal(&mut self, literal: Lit) -> Lit {
        let entry = self.internal_variables.entry(literal.abs());
        let variable = entry.or_insert_with(|| {
            self.external_variables.push(literal.abs());
            let variable = self.external_variables.len() as Lit;
            let length = self.occurrences.len().max(literal_index(-variable) + 1);
            self.occurrences.resize_with(length, Vec::new);
            variable
        });
        if literal < 0 { -*variable } else { *variable }
    }

    /// The internal form of an external clause, sorted and without duplicate literals.
    pub fn import_clause(&mut self, clause: &[Lit]) -> Vec<Lit> {
        let mut clause = Vec::from_iter(clause.iter().map(|&l| self.import_literal(l)));
        clause.sort_unstable();
        clause.dedup();
        clause
    }

    /// The internal form of an external literal, or `None` if its variable was never imported.
    pub fn find_literal(&self, literal: Lit) -> Option<Lit> {
        Some(self.internal_variables.get(&literal.abs())? * literal.signum())
    }

    /// The external form of an internal literal.
    pub fn export_literal(&self, literal: Lit) -> Lit {
        self.external_variables[literal.unsigned_abs() as usize - 1] * literal.signum()
    }

    /// The external form of internal literals.
    pub fn export_literals(&self, literals: &[Lit]) -> Vec<Lit> {
        literals.iter().map(|&l| self.export_literal(l)).collect()
    }

    /// Adds an external clause, and returns its index.
    pub fn add_external(&mut self, clause: &[Lit]) -> usize {
        let clause = self.import_clause(clause);
        self.add_internal(&clause)
    }

    /// Adds a clause of distinct internal literals in their given order, and returns its index.
    #[inline]
    pub fn add_internal(&mut self, clause: &[Lit]) -> usize {
        let index = self.clauses.len();
        for &literal in clause {
            self.occurrences[literal_index(literal)].push(index as u32);
        }
        self.clauses.push(clause.iter().copied());
        index
    }

    /// Removes all clauses and variables, and keeps the allocations.
    pub fn clear(&mut self) {
        let used_count = literal_index(-(self.variable_count() as Lit)) + 1;
        let used_lists = self.occurrences.iter_mut().take(used_count);
        used_lists.for_each(Vec::clear);
        self.internal_variables.clear();
        self.external_variables.clear();
        self.clauses.clear();
    }

    /// The clauses, in internal literals.
    pub fn clauses(&self) -> &Lists<Lit> {
        &self.clauses
    }

    /// The number of imported variables, which is the largest internal variable.
    pub fn variable_count(&self) -> usize {
        self.external_variables.len()
    }
}

impl<C: AsRef<[Lit]>> FromIterator<C> for IndexedClauses {
    fn from_iter<I: IntoIterator<Item = C>>(clauses: I) -> Self {
        let mut indexed_clauses = Self::default();
        for clause in clauses {
            indexed_clauses.add_external(clause.as_ref());
        }
        indexed_clauses
    }
}

impl OccurrenceLists for IndexedClauses {
    #[inline]
    fn clause(&self, index: usize) -> &[Lit] {
        &self.clauses[index]
    }

    #[inline]
    fn occurrences(&self, literal: Lit) -> &[u32] {
        &self.occurrences[literal_index(literal)]
    }
}
