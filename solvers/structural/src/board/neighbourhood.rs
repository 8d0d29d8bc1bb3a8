//! Finds the clauses that encode a few squares, in any encoding: those with the squares' dominoes,
//! and those with auxiliary variables that binary clauses link to the dominoes.
//!
//! This covers every at-most-one encoding. Longer clauses are not traversed, since lex-leader
//! constraints connect the entire board.

use rustc_hash::FxHashSet;
use toughnut_cnf::Lit;
use toughnut_constraints::Grid;

use super::hint_finder::HintFinder;
use crate::proof::{FALSE, Lemmas, ProofLogger, ProofStop, Term};
use crate::propagator::FormulaPropagator;
use crate::units::UnitClauses;

pub struct Neighbourhood<'a> {
    propagator: &'a FormulaPropagator<'a>,
    /// For each variable, whether it represents a domino.
    is_domino: Vec<bool>,
    units: UnitClauses,
    seen_variables: FxHashSet<Lit>,
    seen_clauses: FxHashSet<u32>,
    worklist: Vec<Lit>,
}

impl<'a> Neighbourhood<'a> {
    pub fn new(
        propagator: &'a FormulaPropagator<'a>,
        grid: &dyn Grid,
        proof: &mut ProofLogger,
    ) -> Result<Self, ProofStop> {
        let mut is_domino = vec![false; propagator.literal_table_len() / 2];
        for (row, col) in (0..grid.row_count())
            .flat_map(|row| (0..grid.column_count()).map(move |col| (row, col)))
        {
            for domino in [grid.right_literal(row, col), grid.down_literal(row, col)]
                .into_iter()
                .flatten()
            {
                is_domino[domino.unsigned_abs() as usize] = true;
            }
        }
        let units = UnitClauses::derive(propagator, proof)?;
        let (seen_variables, seen_clauses) = Default::default();
        Ok(Self {
            propagator,
            is_domino,
            units,
            seen_variables,
            seen_clauses,
            worklist: Vec::new(),
        })
    }

    /// Inserts `lemmas` and the clauses of `squares` into `hint_finder`. Each square has an inner
    /// and an outer domino pair; the outer is traversed only if the inner is absent or fixed.
    pub fn collect_clauses(
        &mut self,
        squares: &[([Term; 2], [Term; 2])],
        lemmas: &[Lemmas],
        hint_finder: &mut HintFinder,
    ) {
        let propagator = self.propagator;
        self.seen_variables.clear();
        self.seen_clauses.clear();
        for (id, clause) in lemmas.iter().flat_map(Lemmas::iter) {
            hint_finder.insert_clause(id, clause);
            clause
                .iter()
                .for_each(|&literal| self.insert_unit(literal, hint_finder));
        }
        let iter_present = |dominoes: &[Term; 2]| {
            dominoes
                .map(|domino| (domino != FALSE).then_some(domino as Lit))
                .into_iter()
                .flatten()
        };
        for (inner, outer) in squares {
            iter_present(inner)
                .chain(iter_present(outer))
                .for_each(|domino| self.insert_unit(domino, hint_finder));
            let has_inner = iter_present(inner).any(|domino| propagator.is_unassigned(domino));
            iter_present(if has_inner { inner } else { outer })
                .for_each(|domino| self.enqueue_variable(domino));
        }
        while let Some(variable) = self.worklist.pop() {
            for &index in [variable, -variable]
                .map(|literal| propagator.clauses_with(literal))
                .into_iter()
                .flatten()
            {
                let clause = propagator.formula().clause(index as usize);
                if propagator.satisfies(clause) || !self.seen_clauses.insert(index) {
                    continue;
                }
                hint_finder.insert_clause(i64::from(index) + 1, clause);
                let is_binary = clause
                    .iter()
                    .filter(|&&literal| propagator.is_unassigned(literal))
                    .count()
                    == 2;
                for &literal in clause {
                    self.insert_unit(literal, hint_finder);
                    if is_binary && !self.is_domino[literal.unsigned_abs() as usize] {
                        self.enqueue_variable(literal);
                    }
                }
            }
        }
    }

    fn enqueue_variable(&mut self, literal: Lit) {
        if self.propagator.is_unassigned(literal) && self.seen_variables.insert(literal.abs()) {
            self.worklist.push(literal);
        }
    }

    #[inline]
    fn insert_unit(&mut self, literal: Lit, hint_finder: &mut HintFinder) {
        let variable = literal.abs();
        let is_fixed =
            (variable as usize) < self.is_domino.len() && !self.propagator.is_unassigned(variable);
        if is_fixed && self.seen_variables.insert(variable) {
            let unit = if self.propagator.is_true(variable) {
                variable
            } else {
                -variable
            };
            hint_finder.insert_clause(self.units.id(variable), &[unit]);
        }
    }
}
