use std::io::{self, Write};

use crate::Lit;

/// Why a set of literals is not a valid model.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// A variable occurs with both signs.
    #[error("variable {0} is given as both true and false")]
    Contradiction(u32),
    /// `0` and `i32::MIN` are not literals.
    #[error("{0} is not a literal")]
    NotALiteral(i32),
}

/// Truth values for some or all variables.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Model {
    /// The true literals, sorted by variable, with at most one per variable.
    literals: Vec<Lit>,
}

impl Model {
    /// The model in which these literals are true.
    ///
    /// # Errors
    /// If a variable has both signs, or a number is not a literal.
    pub fn from_literals(literals: impl IntoIterator<Item = Lit>) -> Result<Self, ModelError> {
        let mut literals: Vec<Lit> = literals.into_iter().collect();
        if let Some(&invalid_literal) = literals
            .iter()
            .find(|&&literal| literal == 0 || literal == Lit::MIN)
        {
            return Err(ModelError::NotALiteral(invalid_literal));
        }
        literals.sort_unstable_by_key(|literal| literal.unsigned_abs());
        literals.dedup();
        match literals.windows(2).find(|pair| pair[0] == -pair[1]) {
            Some(pair) => Err(ModelError::Contradiction(pair[0].unsigned_abs())),
            None => Ok(Self { literals }),
        }
    }

    /// The model that gives variables 1, 2, ... these values.
    pub fn from_values(values: impl IntoIterator<Item = bool>) -> Self {
        let to_literal = |(variable, value): (Lit, bool)| if value { variable } else { -variable };
        let literals = (1..=Lit::MAX).zip(values).map(to_literal).collect();
        Self { literals }
    }

    /// Renumbers the variables by an injective map, and drops those that map to `None`.
    pub fn map_variables(&self, map: impl Fn(u32) -> Option<u32>) -> Self {
        let map_literal =
            |literal: &Lit| Some(literal.signum() * map(literal.unsigned_abs())? as Lit);
        let mut literals = Vec::from_iter(self.literals.iter().filter_map(map_literal));
        literals.sort_unstable_by_key(|literal| literal.unsigned_abs());
        Self { literals }
    }

    /// The true literals, sorted by variable.
    pub fn literals(&self) -> &[Lit] {
        &self.literals
    }

    /// The value of a literal, if its variable has one.
    #[inline]
    pub fn value(&self, literal: Lit) -> Option<bool> {
        let variable = literal.unsigned_abs();
        let dense_index = (variable as usize).wrapping_sub(1);
        let true_literal = match self.literals.get(dense_index) {
            Some(true_literal) if true_literal.unsigned_abs() == variable => *true_literal,
            _ => {
                self.literals[self
                    .literals
                    .binary_search_by_key(&variable, |true_literal| true_literal.unsigned_abs())
                    .ok()?]
            }
        };
        Some(true_literal == literal)
    }

    /// Whether the literal has the value true.
    #[inline]
    pub fn is_true(&self, literal: Lit) -> bool {
        self.value(literal) == Some(true)
    }

    /// Whether the clause holds, whatever values the other variables take.
    pub fn satisfies(&self, clause: &[Lit]) -> bool {
        if clause.iter().any(|&literal| self.is_true(literal)) {
            return true;
        }
        let mut unassigned_literals = self.collect_unassigned(clause);
        unassigned_literals.dedup();
        unassigned_literals
            .windows(2)
            .any(|pair| pair[0] == -pair[1])
    }

    /// Whether an odd number of the row's literals are true, whatever values the other
    /// variables take.
    pub fn satisfies_xor(&self, row: &[Lit]) -> bool {
        let mut is_odd = row.iter().filter(|&&literal| self.is_true(literal)).count() % 2 == 1;
        for pair in self.collect_unassigned(row).chunks(2) {
            match *pair {
                [a, b] if a.abs() == b.abs() => is_odd ^= a != b,
                _ => return false,
            }
        }
        is_odd
    }

    fn collect_unassigned(&self, literals: &[Lit]) -> Vec<Lit> {
        let mut unassigned_literals: Vec<Lit> = literals
            .iter()
            .copied()
            .filter(|&literal| self.value(literal).is_none())
            .collect();
        unassigned_literals.sort_unstable_by_key(|literal| literal.unsigned_abs());
        unassigned_literals
    }

    /// Writes the `v` lines of the SAT Competition's output format.
    ///
    /// # Errors
    /// If writing to `output` fails.
    pub fn write(&self, output: impl Write) -> io::Result<()> {
        const LINE_WIDTH: usize = 78;
        let mut output = io::BufWriter::new(output);
        let mut digits = itoa::Buffer::new();
        let mut line = String::from("v");
        for &literal in self.literals.iter().chain(&[0]) {
            let number = digits.format(literal);
            if line.len() + 1 + number.len() > LINE_WIDTH {
                writeln!(output, "{line}")?;
                line.truncate(1);
            }
            line.extend([" ", number]);
        }
        writeln!(output, "{line}")?;
        output.flush()
    }
}
