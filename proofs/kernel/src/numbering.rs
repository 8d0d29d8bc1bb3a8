use std::collections::HashMap;

use crate::lemma::KernelError;

/// A literal as an index: twice its variable's number, plus one if negated.
/// So `code ^ 1` is its negation. Codes 0 and 1 are the constants true and false.
pub type Code = u32;

pub(crate) const TRUE: Code = 0;
pub(crate) const FALSE: Code = 1;

/// Numbers variables 1, 2, ... as they appear, so that memory depends on how many are used.
#[derive(Clone, Default)]
pub struct Numbering {
    /// Maps a DIMACS variable to its number, or 0. Beyond 16 MiB, its size is linear in the
    /// variable count.
    table: Vec<u32>,
    /// The variables that were too large for the table when they appeared.
    sparse_variables: HashMap<u32, u32>,
    /// The DIMACS variable of each number, indexed by number - 1.
    variables: Vec<u32>,
    /// The result of `encode_clause`.
    codes: Vec<Code>,
}

impl Numbering {
    /// The code of a DIMACS literal. `None` for `0` and `i32::MIN`.
    #[inline]
    pub fn encode_literal(&mut self, literal: i32) -> Option<Code> {
        let variable = literal.unsigned_abs();
        let number = match self.table.get(variable as usize) {
            Some(&number) if number != 0 => number,
            _ => self.assign_number(variable)?,
        };
        Some(2 * number + u32::from(literal < 0))
    }

    /// Returns the codes of `literals`, and the [`code_count`](Self::code_count) that follows.
    #[inline]
    pub(crate) fn encode_clause(
        &mut self,
        literals: &[i32],
    ) -> Result<(&[Code], usize), KernelError> {
        let (table, mut is_complete) = (&self.table[..], true);
        self.codes.clear();
        // This loop has no call and no unpredictable branch, so its cache misses overlap.
        self.codes.extend(literals.iter().map(|&literal| {
            let number = *table.get(literal.unsigned_abs() as usize).unwrap_or(&0);
            is_complete &= number != 0;
            2 * number + u32::from(literal < 0)
        }));
        if !is_complete {
            for (index, &literal) in literals.iter().enumerate() {
                self.codes[index] = self
                    .encode_literal(literal)
                    .ok_or(KernelError::NotALiteral)?;
            }
        }
        Ok((&self.codes, self.code_count()))
    }

    pub(crate) fn contains(&self, variable: u32) -> bool {
        let is_in_table = self
            .table
            .get(variable as usize)
            .is_some_and(|&number| number != 0);
        is_in_table || self.sparse_variables.contains_key(&variable)
    }

    #[cold]
    fn assign_number(&mut self, variable: u32) -> Option<u32> {
        if variable == 0 || variable > i32::MAX as u32 {
            return None;
        }
        // Skip the lookup in an empty map, which would still hash the key.
        let sparse_number =
            (!self.sparse_variables.is_empty()).then(|| self.sparse_variables.remove(&variable));
        let number = sparse_number.flatten().unwrap_or_else(|| {
            self.variables.push(variable);
            self.variables.len() as u32
        });
        let index = variable as usize;
        if index < 16 * self.variables.len() + (1 << 22) {
            self.table.resize(self.table.len().max(index + 1), 0);
            self.table[index] = number;
        } else {
            self.sparse_variables.insert(variable, number);
        }
        Some(number)
    }

    /// The DIMACS literal of a code that [`Self::encode_literal`] returned.
    #[inline]
    pub fn decode_literal(&self, code: Code) -> i32 {
        let variable = self.variables[code as usize / 2 - 1] as i32;
        if code & 1 == 1 { -variable } else { variable }
    }

    /// One more than the largest code so far.
    #[inline]
    pub fn code_count(&self) -> usize {
        2 * self.variables.len() + 2
    }
}
