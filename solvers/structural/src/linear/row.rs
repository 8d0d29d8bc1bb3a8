//! One equation in the proof: the clauses that encode it, and the cases that it allows.
//!
//! A *case* of a range of the row's literals is an assignment to them, by number. For an XOR, bit
//! `i` is the value of the range's `i`-th literal. For an exactly-one constraint, case `i` is that
//! the `i`-th literal is true, and the last case is that none is.

use std::ops::Range;

use toughnut_cnf::{Lists, Lit, literal_index};
use toughnut_modular::Budget;

use super::equations::{EquationSource, Equations};
use super::prober::Prober;
use crate::graph::ImplicationGraph;
use crate::proof::{Lemmas, ProofLogger, ProofStop, Term};
use crate::propagator::FormulaPropagator;
use crate::units::UnitClauses;

pub struct Row {
    pub literals: Vec<Lit>,
    pub kind: RowKind,
}

pub enum RowKind {
    Xor {
        /// By case of the entire row, the id of the clause that forbids it, if any.
        clause_ids: Vec<Option<i64>>,
    },
    ExactlyOne {
        at_least_one: i64,
        /// A square table with the id of `¬a ∨ ¬b` for each pair of literals.
        exclusions: Vec<i64>,
    },
}

/// The combination of the cases of two adjacent ranges.
pub enum JoinedCase {
    Case(usize),
    /// The id of the clause that forbids the combination.
    Excluded(i64),
}

impl Row {
    pub fn case_count(&self, range: &Range<usize>) -> usize {
        match self.kind {
            RowKind::Xor { .. } => 1 << range.len(),
            RowKind::ExactlyOne { .. } => range.len() + 1,
        }
    }

    /// Whether the variable at `index`, which is in `range`, is true in `case`.
    #[inline]
    pub fn is_true_in_case(&self, range: &Range<usize>, case: usize, index: usize) -> bool {
        let is_true = match self.kind {
            RowKind::Xor { .. } => case >> (index - range.start) & 1 == 1,
            RowKind::ExactlyOne { .. } => case == index - range.start,
        };
        is_true == (self.literals[index] > 0)
    }

    /// Appends the negation of `case` to `clause`.
    pub fn negate_case(&self, range: &Range<usize>, case: usize, clause: &mut Vec<Term>) {
        let literals = self.literals[range.clone()]
            .iter()
            .map(|&literal| Term::from(literal));
        match self.kind {
            RowKind::Xor { .. } => clause.extend(literals.enumerate().map(|(bit, literal)| {
                if case >> bit & 1 == 1 {
                    -literal
                } else {
                    literal
                }
            })),
            RowKind::ExactlyOne { .. } if case == range.len() => clause.extend(literals),
            RowKind::ExactlyOne { .. } => {
                clause.push(-Term::from(self.literals[range.start + case]))
            }
        }
    }

    #[inline]
    pub fn join_cases(
        &self,
        left: &Range<usize>,
        first: usize,
        right: &Range<usize>,
        second: usize,
    ) -> JoinedCase {
        match &self.kind {
            RowKind::Xor { .. } => JoinedCase::Case(first | second << left.len()),
            RowKind::ExactlyOne { .. } if first == left.len() => JoinedCase::Case(first + second),
            RowKind::ExactlyOne { .. } if second == right.len() => JoinedCase::Case(first),
            RowKind::ExactlyOne { exclusions, .. } => JoinedCase::Excluded(
                exclusions[(left.start + first) * self.literals.len() + right.start + second],
            ),
        }
    }
}

/// Finds a row's clauses in the formula, or derives them from it.
pub struct RowReader<'a> {
    propagator: &'a FormulaPropagator<'a>,
    equations: &'a Equations,
    units: UnitClauses,
    prober: Prober<'a>,
    edge_clauses: Lists<u32>,
    hints: Vec<i64>,
}

impl<'a> RowReader<'a> {
    pub fn new(
        propagator: &'a FormulaPropagator,
        graph: &'a ImplicationGraph,
        equations: &'a Equations,
        proof: &mut ProofLogger,
    ) -> Result<Self, ProofStop> {
        Ok(Self {
            propagator,
            equations,
            units: UnitClauses::derive(propagator, proof)?,
            prober: Prober::new(graph),
            edge_clauses: ImplicationGraph::build_edge_clauses(propagator),
            hints: Vec::new(),
        })
    }

    /// `order` lists the indices of the equation's terms in the order of the resulting row.
    pub fn read_row(
        &mut self,
        equation: usize,
        order: &[usize],
        proof: &mut ProofLogger,
        lemmas: &mut Lemmas,
    ) -> Result<Row, ProofStop> {
        let system = self.equations.system();
        let terms = order.iter().map(|&index| system.terms(equation)[index]);
        let literals: Vec<Lit> = terms
            .map(|(variable, sign)| variable as Lit * sign)
            .collect();
        let kind = match self.equations.source(equation) {
            EquationSource::Xor { start } => {
                let find_clause_id = |case: usize| {
                    let bits = order
                        .iter()
                        .enumerate()
                        .map(|(bit, index)| (case >> bit & 1) << index);
                    ((case.count_ones() % 2) as i32 != system.constant(equation))
                        .then(|| i64::from(self.equations.xor_clause(start, bits.sum())) + 1)
                };
                RowKind::Xor {
                    clause_ids: (0..1 << literals.len()).map(find_clause_id).collect(),
                }
            }
            EquationSource::ExactlyOne { clause } => {
                self.hints.clear();
                self.add_hint(clause, &literals);
                RowKind::ExactlyOne {
                    at_least_one: self.derive_clause(&literals, proof, lemmas)?,
                    exclusions: self.derive_exclusions(&literals, proof, lemmas)?,
                }
            }
        };
        Ok(Row { literals, kind })
    }

    fn derive_exclusions(
        &mut self,
        literals: &[Lit],
        proof: &mut ProofLogger,
        lemmas: &mut Lemmas,
    ) -> Result<Vec<i64>, ProofStop> {
        let (length, mut path) = (literals.len(), Vec::new());
        let mut exclusions = vec![0; length * length];
        for (first, &start) in literals.iter().enumerate() {
            let budget = &mut Budget::new(u64::MAX, 0);
            if self
                .prober
                .excludes_all(start, &literals[first + 1..], budget)
                != Ok(true)
            {
                return Err(ProofStop::Aborted(
                    "an exactly-one constraint no longer propagates, which is a bug".to_owned(),
                ));
            }
            for (second, &other) in literals.iter().enumerate().skip(first + 1) {
                self.hints.clear();
                path.extend(self.prober.trace_path(-other));
                while let Some((from, edge, to)) = path.pop() {
                    self.add_hint(self.edge_clauses[literal_index(from)][edge], &[-from, to]);
                }
                let id = self.derive_clause(&[-start, -other], proof, lemmas)?;
                (
                    exclusions[first * length + second],
                    exclusions[second * length + first],
                ) = (id, id);
            }
        }
        Ok(exclusions)
    }

    /// Adds clause `index` as a hint, after the units that reduce it to `unassigned`.
    fn add_hint(&mut self, index: u32, unassigned_literals: &[Lit]) {
        let clause = self.propagator.formula().clause(index as usize);
        if clause.len() > unassigned_literals.len() {
            for &literal in clause
                .iter()
                .filter(|&&literal| self.propagator.is_true(-literal))
            {
                if !self.hints.contains(&self.units.id(literal)) {
                    self.hints.push(self.units.id(literal));
                }
            }
        }
        self.hints.push(i64::from(index) + 1);
    }

    /// Derives `clause` from `self.hints` and returns its id. A single hint is reused as that id.
    fn derive_clause(
        &self,
        clause: &[Lit],
        proof: &mut ProofLogger,
        lemmas: &mut Lemmas,
    ) -> Result<i64, ProofStop> {
        match self.hints[..] {
            [id] => Ok(id),
            _ => proof.add_folded_clause(clause, &self.hints, lemmas),
        }
    }
}
