//! Weighted constraints: their normal form, and the choice among their encodings.
//!
//! Each encoding bounds a sum from above. It gets terms with positive weights, in descending order.
//! No single weight exceeds the limit, and their sum does.

mod bdd;
mod bdd_size;
mod totalizer;
mod watchdog;

use toughnut_common::choices::{AtMostOne, PseudoBoolean};
use toughnut_constraints::{Inequality, Term, Weight};

use crate::builder::Constraints;

/// `auto` selects the adder, which propagates poorly, only if the others exceed this clause count.
const MAX_PROPAGATING_CLAUSES: usize = 2_000_000;
/// `auto` selects the BDD, which is arc consistent, at up to this many times the watchdog's size.
const MAX_BDD_RATIO: usize = 2;

/// An inequality after saturation and division by the GCD of its weights.
pub(crate) enum NormalForm {
    Tautology,
    Clause(Vec<i32>),
    /// An at-most-k constraint on the literals, with k > 0.
    AtMost(Vec<i32>, usize),
    /// The `excluded` literals are false, and the other terms add up to at most the limit.
    Weighted {
        excluded: Vec<i32>,
        terms: Vec<Term>,
        limit: Weight,
    },
}

/// Returns the normal form and the divisor.
pub(crate) fn normalise_inequality(inequality: &Inequality) -> (NormalForm, Weight) {
    let gcd = |mut a: Weight, mut b: Weight| {
        while b > 0 {
            (a, b) = (b, a % b);
        }
        a
    };
    if inequality.degree <= 0 {
        return (NormalForm::Tautology, 1);
    }
    let weights = inequality
        .terms
        .iter()
        .map(|term| term.0.min(inequality.degree));
    let divisor = weights.clone().fold(0, gcd).max(1);
    let degree = (inequality.degree + divisor - 1) / divisor;
    let negated_terms = weights
        .zip(&inequality.terms)
        .map(|(weight, term)| (weight / divisor, -term.1));
    let terms = Vec::from_iter(negated_terms);
    let collect_literals = |sign: i32| terms.iter().map(|term| sign * term.1).collect();
    let normal_form = match terms.iter().map(|term| term.0).sum::<Weight>() - degree {
        limit if limit < 0 => NormalForm::Clause(Vec::new()),
        _ if degree == 1 => NormalForm::Clause(collect_literals(-1)),
        limit @ 1.. if terms.iter().all(|term| term.0 == 1) => {
            NormalForm::AtMost(collect_literals(1), limit as usize)
        }
        limit => NormalForm::from_bound(terms, limit),
    };
    (normal_form, divisor)
}

impl NormalForm {
    /// Normalises Σ `terms` ≤ `limit`. Requires positive weights and `limit` ≥ 0.
    pub fn from_bound(terms: Vec<Term>, limit: Weight) -> Self {
        let (excluded_terms, mut terms): (Vec<_>, Vec<_>) =
            terms.into_iter().partition(|term| term.0 > limit);
        terms.sort_by_key(|term| -term.0);
        if terms.iter().map(|term| term.0).sum::<Weight>() <= limit {
            terms.clear();
        }
        let excluded = excluded_terms.into_iter().map(|term| term.1).collect();
        Self::Weighted {
            excluded,
            terms,
            limit,
        }
    }
}

/// Resolves `choice` to an encoding, and estimates its clause count without generating clauses.
/// Counting stops above `max_clauses`.
pub(crate) fn select_encoding(
    terms: &[Term],
    limit: Weight,
    choice: PseudoBoolean,
    max_clauses: usize,
) -> (PseudoBoolean, usize) {
    let clause_count = match choice {
        _ if terms.is_empty() => 0,
        PseudoBoolean::Bdd => bdd::count_clauses(terms, limit, max_clauses),
        PseudoBoolean::Gte => totalizer::count_clauses(terms, limit, max_clauses),
        PseudoBoolean::Watchdog => watchdog::count_clauses(terms, limit),
        PseudoBoolean::Auto => {
            let watchdog_size = watchdog::count_clauses(terms, limit);
            let max_bdd_size = MAX_PROPAGATING_CLAUSES.min(MAX_BDD_RATIO * watchdog_size);
            return match bdd::count_clauses(terms, limit, max_bdd_size) {
                bdd_size if bdd_size <= max_bdd_size => (PseudoBoolean::Bdd, bdd_size),
                _ if watchdog_size <= MAX_PROPAGATING_CLAUSES => {
                    (PseudoBoolean::Watchdog, watchdog_size)
                }
                _ => select_encoding(terms, limit, PseudoBoolean::Adder, max_clauses),
            };
        }
        _ => {
            14 * terms
                .iter()
                .map(|term| term.0.count_ones() as usize)
                .sum::<usize>()
        }
    };
    (choice, clause_count)
}

impl Constraints<'_> {
    pub(crate) fn add_normal_form(
        &mut self,
        normal_form: &NormalForm,
        amo: AtMostOne,
        choice: PseudoBoolean,
    ) {
        let (terms, limit) = match normal_form {
            NormalForm::Tautology => return,
            NormalForm::Clause(literals) => return self.add_consequence(literals),
            NormalForm::AtMost(literals, 1) => return self.at_most_one(literals, amo),
            NormalForm::AtMost(literals, limit) => return self.at_most(&[literals], *limit),
            NormalForm::Weighted {
                excluded,
                terms,
                limit,
            } => {
                excluded
                    .iter()
                    .for_each(|&literal| self.add_consequence(&[-literal]));
                (terms, *limit)
            }
        };
        let encoding = match choice {
            PseudoBoolean::Auto => select_encoding(terms, limit, choice, usize::MAX).0,
            chosen => chosen,
        };
        match encoding {
            _ if terms.is_empty() => {}
            PseudoBoolean::Bdd => self.encode_bdd(terms, limit),
            PseudoBoolean::Gte => self.encode_gte(terms, limit),
            PseudoBoolean::Watchdog => self.encode_watchdog(terms, limit),
            _ => self.encode_weighted_adders(terms, limit),
        }
    }
}
