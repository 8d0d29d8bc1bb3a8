//! Equations modulo 2, from which the clauses of an XOR follow in time linear in their length.
//!
//! Invariant: as for the bounds in `sums.rs`, each extension of a solution of the premises along the
//! definitions satisfies every row. No rule here applies after a witness.

use crate::lemma::KernelError;

/// Each row states that the number of its true variables is odd, or that it is even.
#[derive(Default)]
pub(crate) struct ParityTable {
    variables: Vec<u32>,
    /// For each row, the end of its variables, and whether their sum is odd.
    rows: Vec<(u32, bool)>,
}

impl ParityTable {
    pub fn get_row(&self, index: u32) -> Result<(&[u32], bool), KernelError> {
        let &(end, is_odd) = self
            .rows
            .get(index as usize)
            .ok_or(KernelError::InvalidOperations)?;
        let start = index.checked_sub(1).map_or(0, |i| self.rows[i as usize].0);
        Ok((&self.variables[start as usize..end as usize], is_odd))
    }

    /// Adds the equation that the XOR of `literals` equals `is_odd`, and returns its row index.
    pub fn push_row(
        &mut self,
        mut literals: Vec<i32>,
        mut is_odd: bool,
    ) -> Result<u32, KernelError> {
        let max_size = self.rows.len().max(self.variables.len() + literals.len());
        u32::try_from(max_size).map_err(|_| KernelError::TooLarge)?;
        literals.sort_by_key(|literal| literal.unsigned_abs());
        let start = self.variables.len();
        for literal in literals {
            is_odd ^= literal < 0;
            match self.variables[start..].last() == Some(&literal.unsigned_abs()) {
                true => _ = self.variables.pop(),
                false => self.variables.push(literal.unsigned_abs()),
            }
        }
        self.rows.push((self.variables.len() as u32, is_odd));
        Ok(self.rows.len() as u32 - 1)
    }

    /// Succeeds only if the row is violated whenever `clause` is false.
    pub fn check_violation(&self, clause: &[i32], index: u32) -> Result<(), KernelError> {
        let (variables, is_odd) = self.get_row(index)?;
        let mut is_sum_odd = false;
        for &variable in variables {
            let literal = clause.iter().find(|it| it.unsigned_abs() == variable);
            is_sum_odd ^= *literal.ok_or(KernelError::NoConflict)? < 0;
        }
        let has_complement = |&literal: &i32| literal > 0 && clause.contains(&-literal);
        let is_implied = is_sum_odd != is_odd || clause.iter().any(has_complement);
        is_implied.then_some(()).ok_or(KernelError::NoConflict)
    }
}
