//! High-level constraints, before an encoding is chosen.

use toughnut_cnf::Lit;

use crate::{FileSymbols, Grid, Objective, Relation, Term, Weight};

/// One constraint.
///
/// The literals of a cardinality constraint are in one or more groups. An encoding counts each
/// group separately, and then sums the counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Constraint<'a> {
    /// At least one of the literals is true.
    Clause(&'a [Lit]),
    /// An odd number of the literals are true.
    Odd(&'a [Lit]),
    /// An even number of the literals are true.
    Even(&'a [Lit]),
    /// At most one of the literals is true.
    AtMostOne(&'a [Lit]),
    /// Exactly one of the literals is true.
    ExactlyOne(&'a [Lit]),
    /// The number of true literals in the groups is at most the bound.
    AtMost(usize, &'a [&'a [Lit]]),
    /// The number of true literals in the groups is at least the bound.
    AtLeast(usize, &'a [&'a [Lit]]),
    /// The number of true literals in the groups equals the bound.
    Exactly(usize, &'a [&'a [Lit]]),
    /// Compares the weighted sum of the true literals with a bound. Weights may be negative, and
    /// literals may repeat. See [`MAX_WEIGHT_SUM`](crate::MAX_WEIGHT_SUM).
    Linear(&'a [Term], Relation, Weight),
}

impl<'a> Constraint<'a> {
    /// Returns `Odd(literals)` if `is_odd`, and otherwise `Even(literals)`.
    pub fn parity(literals: &'a [Lit], is_odd: bool) -> Self {
        if is_odd {
            Self::Odd(literals)
        } else {
            Self::Even(literals)
        }
    }
}

/// Receives the constraints of a problem, one at a time.
pub trait ConstraintSink {
    /// Adds a constraint.
    fn add(&mut self, constraint: Constraint<'_>);

    /// Allocates a fresh variable.
    fn new_variable(&mut self) -> Lit;

    /// The number of variables so far, including the problem's primary variables.
    fn variables(&self) -> u32;
}

/// A problem that streams its constraints. Every call of `emit` must produce the same ones, since a
/// writer counts them before it writes its header.
pub trait Problem {
    /// The number of primary variables, which start at 1. Auxiliary variables follow them.
    fn variables(&self) -> u32;

    /// Sends every constraint to `sink`.
    fn emit(&self, sink: &mut dyn ConstraintSink);

    /// The objective to minimise, if any.
    fn objective(&self) -> Option<&Objective> {
        None
    }

    /// The symbol table of the OPB, KNF or WCNF file that the problem was read from.
    fn symbols(&self) -> Option<&FileSymbols> {
        None
    }

    /// The grid geometry, if this is a domino tiling problem.
    fn grid(&self) -> Option<&dyn Grid> {
        None
    }
}

/// A [`Constraint`] that owns its literals.
#[derive(Debug, Clone)]
pub struct OwnedConstraint(ConstraintData);

/// A variant that represents several kinds of constraint stores the constructor of its kind.
#[derive(Debug, Clone)]
enum ConstraintData {
    Plain(fn(&[Lit]) -> Constraint<'_>, Vec<Lit>),
    Bound(BoundConstructor, usize, Vec<Vec<Lit>>),
    Linear(Box<(Vec<Term>, Relation, Weight)>),
}

type BoundConstructor = for<'a> fn(usize, &'a [&'a [Lit]]) -> Constraint<'a>;

impl OwnedConstraint {
    /// Copies `constraint`, applying `rename_literal` to each literal.
    pub fn from_mapped(constraint: Constraint<'_>, rename_literal: impl Fn(Lit) -> Lit) -> Self {
        use Constraint::*;
        let map_literals = |literals: &[Lit]| {
            literals
                .iter()
                .map(|&literal| rename_literal(literal))
                .collect()
        };
        let map_groups =
            |groups: &[&[Lit]]| groups.iter().map(|group| map_literals(group)).collect();
        Self(match constraint {
            Clause(literals) => ConstraintData::Plain(|l| Clause(l), map_literals(literals)),
            Odd(literals) => ConstraintData::Plain(|l| Odd(l), map_literals(literals)),
            Even(literals) => ConstraintData::Plain(|l| Even(l), map_literals(literals)),
            AtMostOne(literals) => ConstraintData::Plain(|l| AtMostOne(l), map_literals(literals)),
            ExactlyOne(literals) => {
                ConstraintData::Plain(|l| ExactlyOne(l), map_literals(literals))
            }
            AtMost(k, groups) => ConstraintData::Bound(|k, g| AtMost(k, g), k, map_groups(groups)),
            AtLeast(k, groups) => {
                ConstraintData::Bound(|k, g| AtLeast(k, g), k, map_groups(groups))
            }
            Exactly(k, groups) => {
                ConstraintData::Bound(|k, g| Exactly(k, g), k, map_groups(groups))
            }
            Linear(terms, relation, bound) => {
                let terms = terms.iter().map(|&(weight, l)| (weight, rename_literal(l)));
                ConstraintData::Linear(Box::new((terms.collect(), relation, bound)))
            }
        })
    }

    /// Sorts the literals of each group by variable.
    pub fn sort_literals(&mut self) {
        let sort_group = |literals: &mut Vec<Lit>| literals.sort_unstable_by_key(|l| l.abs());
        match &mut self.0 {
            ConstraintData::Plain(_, literals) => sort_group(literals),
            ConstraintData::Bound(.., groups) => groups.iter_mut().for_each(sort_group),
            ConstraintData::Linear(linear) => linear.0.sort_by_key(|term| term.1.abs()),
        }
    }

    /// Calls `visit` with a borrowed [`Constraint`].
    pub fn with_borrowed<T>(&self, visit: impl FnOnce(Constraint<'_>) -> T) -> T {
        match &self.0 {
            ConstraintData::Plain(constructor, literals) => visit(constructor(literals)),
            ConstraintData::Bound(constructor, k, groups) => visit(constructor(
                *k,
                &Vec::from_iter(groups.iter().map(Vec::as_slice)),
            )),
            ConstraintData::Linear(linear) => {
                visit(Constraint::Linear(&linear.0, linear.1, linear.2))
            }
        }
    }
}
