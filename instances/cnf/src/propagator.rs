//! Unit propagation by occurrence lists.
//!
//! Unlike watched literals, occurrence lists visit every clause with a falsified literal, and never
//! reorder a clause. So threads can share the clauses, and each call can select a subset.

use crate::{Lit, OccurrenceLists, literal_index};

/// A partial assignment with its trail. Each call receives the clauses.
#[derive(Default)]
pub struct Propagator {
    /// Indexed by [`literal_index`].
    is_true: Vec<bool>,
    trail: Vec<(Lit, Option<u32>)>,
    propagated_count: usize,
    has_conflict: bool,
    falsified_clause: Option<usize>,
    /// Indexed by variable. All entries are false outside [`Self::for_each_antecedent`].
    is_marked: Vec<bool>,
}

impl Propagator {
    /// An empty assignment of the variables up to `variable_count`.
    pub fn new(variable_count: usize) -> Self {
        let mut propagator = Self::default();
        propagator.declare_variables(variable_count);
        propagator
    }

    /// Extends the tables to the variables up to `variable_count`.
    #[inline]
    pub fn declare_variables(&mut self, variable_count: usize) {
        if self.is_marked.len() <= variable_count {
            self.is_marked.resize(variable_count + 1, false);
            self.is_true.resize(2 * variable_count + 2, false);
        }
    }

    /// The length of a table that is indexed by [`literal_index`].
    pub fn literal_table_len(&self) -> usize {
        self.is_true.len()
    }

    /// Whether `literal` is assigned true.
    #[inline]
    pub fn is_true(&self, literal: Lit) -> bool {
        self.is_true[literal_index(literal)]
    }

    /// Whether the variable of `literal` has no value.
    #[inline]
    pub fn is_unassigned(&self, literal: Lit) -> bool {
        !self.is_true(literal) && !self.is_true(-literal)
    }

    /// Whether `clause` has a true literal.
    #[inline]
    pub fn satisfies(&self, clause: &[Lit]) -> bool {
        clause.iter().any(|&literal| self.is_true(literal))
    }

    /// The true literals in order, each with the index of its reason clause unless it is assumed.
    #[inline]
    pub fn trail(&self) -> &[(Lit, Option<u32>)] {
        &self.trail
    }

    /// The length of the trail's prefix whose occurrence lists have been traversed.
    pub fn propagated_count(&self) -> usize {
        self.propagated_count
    }

    /// Whether there has been no conflict since the last [`backtrack`](Self::backtrack).
    #[inline]
    pub fn is_consistent(&self) -> bool {
        !self.has_conflict
    }

    /// The index of the conflict clause. A conflict that an assumption causes directly has none.
    pub fn falsified_clause(&self) -> Option<usize> {
        self.falsified_clause
    }

    /// Assumes `literal` without propagating. Returns false on a conflict.
    #[inline]
    pub fn enqueue(&mut self, literal: Lit) -> bool {
        if self.is_true(-literal) {
            self.has_conflict = true;
        } else if !self.is_true(literal) {
            self.assign(literal, None);
        }
        self.is_consistent()
    }

    /// Assumes `literal` and propagates. Returns false on a conflict.
    pub fn assume(&mut self, clauses: &impl OccurrenceLists, literal: Lit) -> bool {
        self.enqueue(literal) && self.propagate(clauses)
    }

    /// Assigns the last literal of a unit clause, or records a falsified clause as the conflict.
    /// Returns false if there is a conflict.
    #[inline]
    pub fn visit_clause(&mut self, clauses: &impl OccurrenceLists, index: usize) -> bool {
        let mut non_false_literals = clauses.clause(index).iter().filter(|&&l| !self.is_true(-l));
        match non_false_literals.next() {
            None => (self.has_conflict, self.falsified_clause) = (true, Some(index)),
            Some(&literal) if self.is_true(literal) || non_false_literals.next().is_some() => {}
            Some(&literal) => self.assign(literal, Some(index as u32)),
        }
        self.is_consistent()
    }

    /// Propagates to a fixed point or the first conflict. Returns false on a conflict.
    pub fn propagate(&mut self, clauses: &impl OccurrenceLists) -> bool {
        self.propagate_filtered(clauses, |state, _| state.is_consistent())
    }

    /// Propagates only the clauses whose indices `should_visit` accepts. It is called once for each
    /// occurrence of a falsified literal, even after a conflict in that list, so it can count them.
    pub fn propagate_filtered(
        &mut self,
        clauses: &impl OccurrenceLists,
        mut should_visit: impl FnMut(&Self, usize) -> bool,
    ) -> bool {
        while self.is_consistent()
            && let Some(&(literal, _)) = self.trail.get(self.propagated_count)
        {
            self.propagated_count += 1;
            for &index in clauses.occurrences(-literal) {
                if should_visit(self, index as usize) {
                    self.visit_clause(clauses, index as usize);
                }
            }
        }
        self.is_consistent()
    }

    /// Truncates the trail to a `length` at which it was propagated and consistent.
    #[inline]
    pub fn backtrack(&mut self, length: usize) {
        for (literal, _) in self.trail.drain(length..) {
            self.is_true[literal_index(literal)] = false;
        }
        (self.propagated_count, self.has_conflict) = (length, false);
        self.falsified_clause = None;
    }

    /// Calls `callback` with the index of the conflict clause, then with the index of each reason
    /// clause that the conflict depends on, in reverse trail order.
    pub fn for_each_antecedent(
        &mut self,
        clauses: &impl OccurrenceLists,
        mut callback: impl FnMut(usize),
    ) {
        let Some(conflict) = self.falsified_clause else {
            return;
        };
        let mut mark_clause = |is_marked: &mut [bool], index: usize| {
            callback(index);
            for literal in clauses.clause(index) {
                is_marked[literal.unsigned_abs() as usize] = true;
            }
        };
        mark_clause(&mut self.is_marked, conflict);
        for &(literal, reason) in self.trail.iter().rev() {
            let variable = literal.unsigned_abs() as usize;
            if let (true, Some(reason)) = (self.is_marked[variable], reason) {
                mark_clause(&mut self.is_marked, reason as usize);
            }
            self.is_marked[variable] = false;
        }
    }

    #[inline]
    fn assign(&mut self, literal: Lit, reason: Option<u32>) {
        self.is_true[literal_index(literal)] = true;
        self.trail.push((literal, reason));
    }
}
