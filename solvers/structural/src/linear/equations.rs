use toughnut_cnf::Lit;
use toughnut_modular::LinearSystem;

use crate::propagator::FormulaPropagator;

/// Equations that a formula implies, each with its source clauses.
#[derive(Clone, Default)]
pub struct Equations {
    system: LinearSystem,
    sources: Vec<EquationSource>,
    xor_clauses: Vec<u32>,
}

#[derive(Clone, Copy)]
pub enum EquationSource {
    /// An XOR, valid only modulo 2. `start` is the offset of its clauses in `xor_clauses`.
    Xor { start: u32 },
    /// `clause` is the index of the at-least-one clause. Binary clauses imply the at-most-one.
    ExactlyOne { clause: u32 },
}

impl Equations {
    pub fn system(&self) -> &LinearSystem {
        &self.system
    }

    pub fn len(&self) -> usize {
        self.system.len()
    }

    pub fn source(&self, equation: usize) -> EquationSource {
        self.sources[equation]
    }

    /// The number of clauses that encode the XORs.
    pub fn xor_clause_count(&self) -> usize {
        self.xor_clauses.len()
    }

    /// The clause that forbids an assignment of the wrong parity. Bit `i` is the value of the
    /// XOR's `i`-th smallest variable.
    pub fn xor_clause(&self, start: u32, assignment: usize) -> u32 {
        self.xor_clauses[start as usize + assignment / 2]
    }

    /// Adds an XOR equation. `clauses` must be sorted by the assignments that they forbid.
    pub fn add_xor(
        &mut self,
        variables: impl Iterator<Item = u32>,
        is_odd: bool,
        clauses: impl Iterator<Item = u32>,
    ) {
        self.system
            .add_equation(variables.map(|variable| (variable, 1)), is_odd.into());
        self.sources.push(EquationSource::Xor {
            start: self.xor_clauses.len() as u32,
        });
        self.xor_clauses.extend(clauses);
    }

    /// Adds the equation that `literals` sum to 1, where ¬x is 1 − x.
    pub fn add_exactly_one(&mut self, literals: &[Lit], clause: u32) {
        let negation_count = literals.iter().filter(|&&literal| literal < 0).count();
        let terms = literals
            .iter()
            .map(|literal| (literal.unsigned_abs(), literal.signum()));
        self.system.add_equation(terms, 1 - negation_count as i32);
        self.sources.push(EquationSource::ExactlyOne { clause });
    }

    /// Adds a unit equation for each fixed variable that occurs in the equations.
    pub fn add_units(&mut self, propagator: &FormulaPropagator) {
        let is_used = self.mark_used_variables();
        for (literal, reason) in propagator.implied_literals() {
            if is_used.get(literal.unsigned_abs() as usize) == Some(&true) {
                self.add_exactly_one(&[literal], reason);
            }
        }
    }

    /// Converts a solution modulo 2 to literals of the variables that occur in the equations.
    pub fn to_literals(&self, values: &[u8]) -> Vec<Lit> {
        let used_variables = (0..)
            .zip(self.mark_used_variables())
            .filter(|&(_, is_used)| is_used);
        used_variables
            .map(|(variable, _)| {
                if values[variable as usize] == 1 {
                    variable
                } else {
                    -variable
                }
            })
            .collect()
    }

    fn mark_used_variables(&self) -> Vec<bool> {
        let mut is_used = vec![false; self.system.variable_count()];
        for &(variable, _) in (0..self.len()).flat_map(|equation| self.system.terms(equation)) {
            is_used[variable as usize] = true;
        }
        is_used
    }

    /// Adds the equations of another set.
    pub fn append(&mut self, other: &Self) {
        for (equation, &source) in other.sources.iter().enumerate() {
            let terms = other.system.terms(equation).iter().copied();
            self.system
                .add_equation(terms, other.system.constant(equation));
            self.sources.push(match source {
                EquationSource::Xor { start } => EquationSource::Xor {
                    start: start + self.xor_clauses.len() as u32,
                },
                exactly_one => exactly_one,
            });
        }
        self.xor_clauses.extend(&other.xor_clauses);
    }
}
