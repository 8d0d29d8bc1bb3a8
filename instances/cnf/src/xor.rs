//! The canonical CNF expansion of XOR rows. Stored proofs depend on it, so it must not change.

use std::borrow::Cow;

use crate::{ClauseSink, Formula, Lit, MAX_VARIABLE};

/// Longer rows are split into a chain of rows of this length.
const MAX_DIRECT_LENGTH: usize = 4;

/// Splitting a formula's XOR rows needs variables above [`MAX_VARIABLE`].
#[derive(Debug, thiserror::Error)]
#[error("splitting the XOR rows needs variables above {MAX_VARIABLE}; renumber the formula from 1")]
#[non_exhaustive]
pub struct TooManyVariables;

/// Adds the 2^(n-1) clauses that say an odd number of the n `literals` are true.
///
/// Counting k up from 0, each k with an even number of one bits gives the clause in which the
/// i-th literal is negated if bit i is set. Panics on more than 31 literals.
pub fn add_xor_as_clauses(literals: &[Lit], sink: &mut (impl ClauseSink + ?Sized)) {
    let mut buffer = [0; 31];
    let clause = &mut buffer[..literals.len()];
    for negation_mask in (0..1u32 << literals.len()).filter(|bits| bits.count_ones() % 2 == 0) {
        for (i, &literal) in literals.iter().enumerate() {
            clause[i] = if negation_mask >> i & 1 == 1 {
                -literal
            } else {
                literal
            };
        }
        sink.add_clause(clause);
    }
}

impl Formula {
    /// Returns the CNF that solvers and proofs use: the clauses, then each XOR row as clauses.
    ///
    /// While a row has more than four literals, its first three `a b c` are replaced by the next
    /// unused variable `t`, and the clauses of the row `a b c -t` are added.
    ///
    /// # Errors
    /// If the new variables would exceed [`MAX_VARIABLE`].
    pub fn expanded(&self) -> Result<Cow<'_, Formula>, TooManyVariables> {
        if self.xors().len() == 0 {
            return Ok(Cow::Borrowed(self));
        }
        let mut expanded_formula = self.without_xors();
        for row in self.xors() {
            let mut row = row.to_vec();
            let mut rest = &mut row[..];
            while rest.len() > MAX_DIRECT_LENGTH {
                let sum_variable = Lit::try_from(expanded_formula.num_variables() + 1)
                    .or(Err(TooManyVariables))?;
                add_xor_as_clauses(
                    &[rest[0], rest[1], rest[2], -sum_variable],
                    &mut expanded_formula,
                );
                rest = &mut rest[2..];
                rest[0] = sum_variable;
            }
            add_xor_as_clauses(rest, &mut expanded_formula);
        }
        Ok(Cow::Owned(expanded_formula))
    }
}
