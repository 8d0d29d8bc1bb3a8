//! The step and memory budget of each search.
//!
//! A quick analysis must cost about as much as parsing, so it has small budgets. They grow only for
//! a *likely* search: one for a structure that the clause statistics suggest.

use toughnut_cnf::Formula;
use toughnut_modular::Budget;

/// The kind of search, which determines its budget.
#[derive(Clone, Copy)]
pub enum SearchKind {
    /// Elimination on XORs.
    Parity,
    /// Unit propagation, and probing for exactly-one constraints, or for pigeons and holes.
    Probing,
    /// Elimination on exactly-one constraints.
    Colouring,
    /// Extending a partial model to a model.
    Completion,
}

#[derive(Clone, Copy, PartialEq)]
pub enum BudgetLevel {
    /// The budget of a likely search, as a multiple of the cost of parsing the formula. A scale of
    /// 0 gives a small fixed budget.
    Scaled(u64),
    Full,
}

const MAX_BYTES: usize = 1 << 30;

impl BudgetLevel {
    pub fn next_level(self) -> Self {
        match self {
            Self::Scaled(scale) => Self::Scaled(scale.saturating_mul(4).max(1)),
            Self::Full => Self::Full,
        }
    }

    /// Returns the budget, and whether a higher level would increase it. `is_likely` is whether the
    /// clause statistics suggest that the search can succeed.
    pub fn create_budget(
        self,
        kind: SearchKind,
        is_likely: bool,
        literal_count: u64,
    ) -> (Budget, bool) {
        // CDCL is slow on formulas that are mostly equations, so those get far larger budgets.
        let max_steps = match (kind, is_likely) {
            (SearchKind::Parity, true) => 1 << 35,
            (SearchKind::Colouring, true) => 256 * literal_count + (1 << 32),
            (SearchKind::Parity | SearchKind::Colouring, false) => 32 * literal_count + (1 << 27),
            (SearchKind::Probing, _) => 24 * literal_count + (1 << 25),
            (SearchKind::Completion, _) => 2 * literal_count + (1 << 20),
        };
        let Self::Scaled(scale) = self else {
            return (Budget::new(max_steps, MAX_BYTES), false);
        };
        // The unit is an operation on a machine word. Parsing takes several dozen for each literal.
        let operation_count = match (kind, is_likely) {
            (_, true) => scale
                .saturating_mul(32 * literal_count + (1 << 23))
                .max(1 << 23),
            (SearchKind::Parity, false) => 16 * literal_count + (1 << 18),
            (_, false) => 1 << 18,
        };
        let step_limit = operation_count
            / match kind {
                SearchKind::Parity | SearchKind::Colouring => 1,
                SearchKind::Probing => 8,
                SearchKind::Completion => 256,
            };
        let byte_limit = MAX_BYTES.min(usize::try_from(operation_count).unwrap_or(usize::MAX));
        (
            Budget::new(step_limit.min(max_steps), byte_limit),
            step_limit < max_steps,
        )
    }
}

/// Whether the formula has the many binary clauses of at-most-one constraints.
///
/// For each literal of a longer clause, the usual encodings have at least 3/4 of a binary clause.
/// The Tseitin encoding of two-input gates has at most 2/3.
pub fn has_many_binary_clauses(formula: &Formula) -> bool {
    let (mut binary_count, mut long_literal_count) = (0, 0);
    for length in formula.clauses().map(<[_]>::len) {
        binary_count += usize::from(length == 2);
        long_literal_count += if length > 2 { length } else { 0 };
    }
    10 * binary_count > 7 * long_literal_count
}
