//! Linear constraints over literals.

use std::fmt;

use toughnut_cnf::Lit;

/// A coefficient or a bound. It is wide enough for the product of any two that a problem may have.
pub type Weight = i128;

/// A literal with its weight.
pub type Term = (Weight, Lit);

/// The limit on a bound, and on the sum of the magnitudes of one constraint's weights. The
/// objective of a file may add up to 2^64 - 1, as in the MaxSAT Evaluation.
pub const MAX_WEIGHT_SUM: Weight = 1 << 63;

/// How a sum is compared with its bound.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// `>=`
    AtLeast,
    /// `=`
    Equal,
    /// `<=`
    AtMost,
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad([">=", "=", "<="][*self as usize])
    }
}

/// A weighted sum to minimise.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Objective {
    /// Weights may be negative, and literals may repeat. A constant is a pair of terms with the
    /// same weight and complementary literals.
    pub terms: Vec<Term>,
    /// Whether the input maximises the negated sum, so that costs are reported negated.
    pub is_negated: bool,
}

impl Objective {
    /// The sum under an assignment.
    pub fn value(&self, is_true: impl Fn(Lit) -> bool) -> Weight {
        sum_true_weights(&self.terms, is_true)
    }

    /// Converts between a value of the minimised sum and the cost in the input's sign convention.
    pub fn apply_sign(&self, value: Weight) -> Weight {
        if self.is_negated { -value } else { value }
    }

    /// Swaps minimisation and maximisation.
    pub fn to_negated(&self) -> Self {
        Self {
            terms: negate_terms(&self.terms).collect(),
            is_negated: !self.is_negated,
        }
    }
}

pub(crate) fn sum_true_weights(terms: &[Term], is_true: impl Fn(Lit) -> bool) -> Weight {
    let true_terms = terms.iter().filter(|term| is_true(term.1));
    true_terms.map(|term| term.0).sum()
}

pub(crate) fn negate_terms(terms: &[Term]) -> impl Iterator<Item = Term> {
    terms.iter().map(|&(weight, literal)| (-weight, literal))
}

/// The constraint `Σ weight·literal ≥ degree` in normal form: the weights are positive, and no
/// variable occurs twice.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Inequality {
    /// The terms, in order of their variables' first occurrence.
    pub terms: Vec<Term>,
    /// The right-hand side. The inequality is trivially true if this is 0 or less.
    pub degree: Weight,
}

impl Inequality {
    /// Normalises `terms`, by substituting 1 − x for a negated literal ¬x.
    pub fn new(terms: impl IntoIterator<Item = Term>, mut degree: Weight) -> Self {
        let mut terms = Vec::from_iter(terms);
        let mut order = Vec::from_iter(0..terms.len());
        order.sort_by_key(|&index| terms[index].1.abs());
        for pair in order.windows(2).rev() {
            let ((weight, next_literal), first_literal) = (terms[pair[1]], terms[pair[0]].1);
            if next_literal.abs() == first_literal.abs() {
                terms[pair[1]].0 = 0;
                terms[pair[0]].0 += if next_literal == first_literal {
                    weight
                } else {
                    -weight
                };
                degree -= if next_literal == first_literal {
                    0
                } else {
                    weight
                };
            }
        }
        terms.retain(|term| term.0 != 0);
        for term in terms.iter_mut().filter(|term| term.0 < 0) {
            degree -= term.0;
            *term = (-term.0, -term.1);
        }
        Self { terms, degree }
    }

    /// The sum of the weights.
    pub fn weight_sum(&self) -> Weight {
        self.terms.iter().map(|term| term.0).sum()
    }
}
