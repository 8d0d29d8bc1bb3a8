//! The sums, bounds and thresholds that a derivation records.

use std::ops::Neg;

use toughnut_cnf::Lit;
use toughnut_constraints::{
    Bound, BoundHint, BoundId, ConstraintId, Inequality, NEGATED_GOAL, SumId, Term, Weight,
};

/// A constraint in the proof, with the factor by which it enters a sum.
pub(crate) type Addend = (ConstraintId, Weight);

/// A literal with the bound that it implies, and the one that its negation implies.
#[derive(Clone, Copy)]
pub(crate) struct Threshold {
    pub literal: Lit,
    pub bounds: [BoundId; 2],
}

impl Threshold {
    /// Wraps an input literal, which needs no bounds because the negated clause assigns it. Always
    /// `Some`, to match the arguments of [`crate::Constraints::add_threshold_clause`].
    pub fn from_input(literal: Lit) -> Option<Self> {
        Some(Self {
            literal,
            bounds: [0; 2],
        })
    }
}

impl Neg for Threshold {
    type Output = Self;

    fn neg(self) -> Self {
        Self {
            literal: -self.literal,
            bounds: [self.bounds[1], self.bounds[0]],
        }
    }
}

/// A partial sum of the constraint's terms, with the bound `sum ≤ limit`.
#[derive(Clone, Copy, Default)]
pub(crate) struct PartialSum {
    pub sum: SumId,
    pub limit_bound: BoundId,
}

pub(crate) enum Sum {
    Literal(Lit),
    Linear(Vec<(Weight, SumId)>),
}

/// The sums and bounds of the current constraint. Sum 0 and bound 0 have no entry.
#[derive(Default)]
pub(crate) struct Expansion {
    sums: Vec<Sum>,
    /// The constraint id of each bound, or 0 if the literals' ranges imply the bound.
    bounds: Vec<ConstraintId>,
}

impl Expansion {
    pub fn push_sum(&mut self, sum: Sum) -> SumId {
        self.sums.push(sum);
        self.sums.len() as SumId
    }

    pub fn push_bound(&mut self, id: ConstraintId) -> BoundId {
        self.bounds.push(id);
        self.bounds.len() as BoundId
    }

    pub fn to_inequality(&self, (sum, degree): Bound) -> Inequality {
        let (mut stack, mut terms) = (vec![(1, sum)], Vec::<Term>::new());
        while let Some((weight, sum)) = stack.pop() {
            let factor = weight * Weight::from(sum.signum());
            match self.sums.get((sum.unsigned_abs() as usize).wrapping_sub(1)) {
                Some(&Sum::Literal(literal)) => terms.push((factor, literal)),
                Some(Sum::Linear(operands)) => {
                    stack.extend(
                        operands
                            .iter()
                            .rev()
                            .map(|operand| (factor * operand.0, operand.1)),
                    );
                }
                None => {}
            }
        }
        Inequality::new(terms, degree)
    }

    /// `negated_goal` is the inequality for [`NEGATED_GOAL`], or 0 to omit it.
    pub fn to_addends(&self, hints: &[BoundHint], negated_goal: ConstraintId) -> Vec<Addend> {
        let get_id = |bound: BoundId| match bound {
            0 => 0,
            NEGATED_GOAL => negated_goal,
            _ => self.bounds[bound as usize - 1],
        };
        let addends = hints.iter().map(|&(bound, factor)| (get_id(bound), factor));
        addends
            .filter(|&(id, factor)| id != 0 && factor != 0)
            .collect()
    }
}
