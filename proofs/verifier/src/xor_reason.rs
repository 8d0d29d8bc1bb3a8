//! Why an XOR step of XLRUP is rejected.

use std::fmt;

use toughnut_cnf::{Lit, format_clause};

/// The error in an XOR step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum XorReason {
    /// The step names an original XOR that is not a row of the formula.
    NotInFormula,
    /// A hint names no live XOR.
    UnknownXor(u64),
    /// A hint names no live clause.
    UnknownClause(u64),
    /// A unit hint names a clause that does not have exactly one literal.
    NotUnitClause {
        /// The clause id of the hint.
        id: u64,
        /// The literals of that clause.
        clause: Vec<Lit>,
    },
    /// The sum of the hints differs from the XOR of the step's literals.
    WrongSum {
        /// The variables of the hints' sum.
        variables: Vec<u32>,
        /// The parity of the hints' sum.
        parity: bool,
        /// The variables that only one of the two XORs has.
        difference: Vec<u32>,
    },
    /// This clause of the XOR's direct encoding contains none of the hints.
    NotSubsumed(Vec<Lit>),
}

impl fmt::Display for XorReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotInFormula => f.write_str("the formula has no such `x` line"),
            Self::UnknownXor(id) => write!(f, "its hint {id} names no live XOR"),
            Self::UnknownClause(id) => write!(f, "its hint {id} names no live clause"),
            Self::NotUnitClause { id, clause } => {
                let clause = format_clause(clause);
                write!(f, "its unit hint {id}, {clause}, is not a unit clause")
            }
            Self::WrongSum {
                variables,
                parity,
                difference,
            } => {
                let mut literals =
                    Vec::from_iter(variables.iter().map(|&variable| variable as Lit));
                let sum = match (literals.first_mut(), parity) {
                    (None, false) => "0 = 0".to_owned(),
                    (Some(first), false) => {
                        *first = -*first;
                        quote_xor(&literals)
                    }
                    (_, true) => quote_xor(&literals),
                };
                write!(f, "its hints sum to {sum}, ")?;
                match difference[..] {
                    [] => f.write_str("which has the opposite parity"),
                    [variable] => write!(f, "which differs in variable {variable}"),
                    [first, ..] => {
                        let count = difference.len();
                        write!(
                            f,
                            "which differs in {count} variables, the first being {first}"
                        )
                    }
                }
            }
            Self::NotSubsumed(clause) => {
                let clause = format_clause(clause);
                write!(f, "none of its hints subsumes {clause} of its encoding")
            }
        }
    }
}

/// Formats an XOR as a DIMACS `x` line, truncated as by `format_clause`.
pub(crate) fn quote_xor(literals: &[Lit]) -> String {
    match format_clause(literals).split_once('`') {
        Some((_, quoted_literals)) => format!("the XOR `x {quoted_literals}"),
        None => "the empty XOR, 0 = 1".to_owned(),
    }
}
