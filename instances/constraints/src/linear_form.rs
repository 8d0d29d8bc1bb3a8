//! The canonical linear form of every constraint.

use toughnut_cnf::Lit;

use crate::linear::negate_terms;
use crate::{Constraint, Inequality, Relation, Term, Weight};

/// A constraint as a line of an OPB file states it. Proofs about constraints start from this form.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LinearForm {
    /// Weights may be negative, and literals may repeat.
    pub terms: Vec<Term>,
    /// Whether the relation is `=` rather than `>=`.
    pub is_equation: bool,
    /// The right-hand side.
    pub bound: Weight,
}

impl LinearForm {
    /// Returns `None` for a trivially true constraint, which has no OPB line.
    ///
    /// An XOR is an equation: its sum, minus twice a binary number in new variables, is 0 or 1.
    /// `variable_count` is the highest variable so far, and is increased by the new ones.
    pub fn from_constraint(constraint: Constraint<'_>, variable_count: &mut u32) -> Option<Self> {
        use {Constraint as C, Relation::*};
        let build_cardinality = |groups: &[&[Lit]], relation, number: usize| {
            let terms = Vec::from_iter(groups.iter().copied().flatten().map(|&l| (1, l)));
            let bound = number.min(terms.len() + 1) as Weight;
            (terms, relation, bound)
        };
        let (terms, relation, bound) = match constraint {
            C::Even([]) | C::AtMostOne([] | [_]) => return None,
            C::Clause(literals) => build_cardinality(&[literals], AtLeast, 1),
            C::AtMostOne(literals) => build_cardinality(&[literals], AtMost, 1),
            C::ExactlyOne(literals) => build_cardinality(&[literals], Equal, 1),
            C::AtMost(limit, groups) => build_cardinality(groups, AtMost, limit),
            C::AtLeast(limit, groups) => build_cardinality(groups, AtLeast, limit),
            C::Exactly(number, groups) => build_cardinality(groups, Equal, number),
            C::Linear(terms, relation, bound) => (terms.to_vec(), relation, bound),
            C::Odd(literals) | C::Even(literals) => {
                let parity = usize::from(matches!(constraint, C::Odd(_)));
                let max_pairs = literals.len().saturating_sub(parity) / 2;
                let mut form = build_cardinality(&[literals], Equal, parity);
                for bit in 0..usize::BITS - max_pairs.leading_zeros() {
                    *variable_count += 1;
                    form.0.push((-2 << bit, *variable_count as Lit));
                }
                form
            }
        };
        let (terms, bound) = match relation {
            AtMost => (negate_terms(&terms).collect(), -bound),
            _ => (terms, bound),
        };
        Some(Self {
            terms,
            is_equation: relation == Equal,
            bound,
        })
    }

    /// The `>=` inequality, followed for an equation by the `<=` one, as VeriPB numbers them.
    pub fn inequalities(&self) -> impl Iterator<Item = Inequality> {
        let build_at_most = || Inequality::new(negate_terms(&self.terms), -self.bound);
        let at_least = Inequality::new(self.terms.iter().copied(), self.bound);
        [at_least]
            .into_iter()
            .chain(self.is_equation.then(build_at_most))
    }
}
