//! An incremental solver for a few clauses and rows of a large formula.

use rustc_hash::FxHashMap;
use toughnut_backends::{Error, Incremental};
use toughnut_cnf::{Formula, Lit};
use toughnut_common::Satisfiability;
use toughnut_common::choices::{AtMostOne, Cardinality, EncodingOptions, XorEncoding};
use toughnut_constraints::{Constraint, ConstraintSink, Relation};
use toughnut_lowering::Lowering;

use super::row::{Condition, Row};

/// The conflict limit of one call.
const MAX_CONFLICTS: u32 = 20_000;
/// The maximum row length for a totalizer. Longer rows use adders, whose size is linear.
const MAX_TOTALIZER_LITERALS: usize = 500;

/// Renumbers variables densely, so that its cost is independent of the whole formula's size.
pub(super) struct LocalSolver<'a> {
    solver: Incremental<'static>,
    local_variables: FxHashMap<Lit, Lit>,
    variable_count: u32,
    stop: &'a dyn Fn() -> bool,
}

impl<'a> LocalSolver<'a> {
    pub fn new(stop: &'a dyn Fn() -> bool) -> Result<Self, Error> {
        Ok(Self {
            solver: Incremental::new()?,
            local_variables: FxHashMap::default(),
            variable_count: 0,
            stop,
        })
    }

    fn import_literals(&mut self, literals: &[Lit]) -> Vec<Lit> {
        let import_literal = |literal: &Lit| {
            let variable = self
                .local_variables
                .entry(literal.abs())
                .or_insert_with(|| {
                    self.variable_count += 1;
                    self.variable_count as Lit
                });
            *variable * literal.signum()
        };
        literals.iter().map(import_literal).collect()
    }

    pub fn add_clause(&mut self, clause: &[Lit]) -> Result<(), Error> {
        let clause = self.import_literals(clause);
        self.solver.add_clause(&clause)
    }

    /// Adds the row in a built-in encoding.
    pub fn add_row(&mut self, row: &Row) -> Result<(), Error> {
        let literals = self.import_literals(&Vec::from_iter(row.terms.iter().map(|term| term.1)));
        let (mut options, mut formula) = (EncodingOptions::default(), Formula::new());
        (options.at_most_one, options.xor) = (AtMostOne::Sequential, XorEncoding::Chain);
        if literals.len() > MAX_TOTALIZER_LITERALS {
            options.cardinality = Cardinality::Adder;
        }
        let mut lowering = Lowering::new(&mut formula, self.variable_count, options);
        match row.condition {
            Condition::Parity(parity) => lowering.add(Constraint::parity(&literals, parity == 1)),
            Condition::Between(min, max) => {
                let terms = Vec::from_iter(row.terms.iter().map(|term| term.0).zip(literals));
                lowering.add(Constraint::Linear(&terms, Relation::AtLeast, min));
                lowering.add(Constraint::Linear(&terms, Relation::AtMost, max));
            }
        }
        self.variable_count = lowering.variables();
        formula
            .clauses()
            .try_for_each(|clause| self.solver.add_clause(clause))
    }

    /// Whether the clauses are satisfiable under `assumptions`; `None` if a limit is reached.
    pub fn solve_under(&mut self, assumptions: &[Lit]) -> Result<Option<bool>, Error> {
        let assumptions = self.import_literals(assumptions);
        let answer = (self.solver).solve(&assumptions, Some(MAX_CONFLICTS), self.stop)?;
        Ok(answer.map(|answer| answer == Satisfiability::Sat))
    }

    /// The subset of `assumptions` that the last call refuted.
    pub fn select_failed_assumptions(&mut self, assumptions: &[Lit]) -> Vec<Lit> {
        let failed_assumptions =
            rustc_hash::FxHashSet::from_iter(self.solver.failed_assumptions().to_vec());
        let pairs = assumptions.iter().zip(self.import_literals(assumptions));
        pairs
            .filter(|pair| failed_assumptions.contains(&pair.1))
            .map(|pair| *pair.0)
            .collect()
    }

    /// The values that the last model gives to `variables`. An unknown variable is false.
    pub fn get_values(&self, variables: &[Lit]) -> Vec<Lit> {
        let get_value = |&variable: &Lit| match self.local_variables.get(&variable) {
            Some(&local_variable) if self.solver.value(local_variable) => variable,
            _ => -variable,
        };
        variables.iter().map(get_value).collect()
    }

    /// The values of `variables` in a model that agrees with a prefix of `preferred_literals`.
    pub fn find_nearby_model(
        &mut self,
        mut preferred_literals: &[Lit],
        variables: &[Lit],
    ) -> Result<Option<Vec<Lit>>, Error> {
        loop {
            match self.solve_under(preferred_literals)? {
                Some(true) => return Ok(Some(self.get_values(variables))),
                Some(false) if !preferred_literals.is_empty() => {
                    preferred_literals = &preferred_literals[..preferred_literals.len() * 3 / 4]
                }
                _ => return Ok(None),
            }
        }
    }
}
