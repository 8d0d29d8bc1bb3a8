//! Named integer sums, and bounds on them. A step's cost depends on its hint count, not on the
//! number of literals in the sums, so an encoding's clauses are derived in linear time.
//!
//! Invariant: under every assignment, each sum has one integer value, which lies in its range.
//! Until a witness is used, the [`CuttingPlanes`](crate::CuttingPlanes) invariant holds by extending a solution of the
//! premises that costs less than the cutoff along the definitions. Each such extension satisfies
//! every bound whose condition it makes true, and every indexed constraint. No rule here applies
//! after a witness.

use crate::lemma::KernelError;
use crate::linear::Linear;
use crate::parities::ParityTable;

/// The index of a sum, or its negation for the opposite sum. Sum 0 is the constant 0.
pub type SumId = i32;
/// `(sum, degree)` states that the sum is at least the degree.
pub type Bound = (SumId, i128);
/// The index of a bound that has been checked. Bound 0 is `0 ≥ 0`.
pub type BoundId = u32;
/// A bound, and the factor by which it is multiplied. The factor is not negative.
pub type BoundHint = (BoundId, i128);
/// In the hints of [`derive_bound`](crate::CuttingPlanes::derive_bound), the negation of the bound to derive.
pub const NEGATED_GOAL: BoundId = BoundId::MAX;

/// The justification of a derived clause.
#[derive(Clone, Copy, Debug)]
pub enum SumReason<'a> {
    /// With the clause false, these bounds apply and add up to a contradiction.
    Bounds(&'a [BoundHint]),
    /// With the clause false, the constraint of this index is violated.
    Constraint(u32),
    /// With the clause false, the parity row of this index is violated.
    Parity(u32),
}

// The tables have a few entries for each clause of a formula, so they are stored without padding.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Sum {
    min: i128,
    max: i128,
    /// The literal that this sum equals, or 0 for any other sum.
    literal: i32,
    /// The end of its operands, which follow those of the previous sum. A literal and a quotient
    /// have none.
    operand_end: u32,
}

/// A coefficient, and the index of a sum.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Operand(i128, u32);

#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct ConditionalBound {
    /// The bound holds if this literal is true. With 0 it always holds.
    condition: i32,
    sum: SumId,
    degree: i128,
}

/// A copy of a constraint, with the amount by which its weights exceed its degree.
struct IndexedConstraint {
    constraint: Linear,
    slack: i128,
}

pub(crate) struct SumTable {
    sums: Vec<Sum>,
    operands: Vec<Operand>,
    bounds: Vec<ConditionalBound>,
    constraints: Vec<IndexedConstraint>,
    pub parities: ParityTable,
    /// The sum and bound counts at the checkpoint. Earlier bounds reference only earlier sums.
    checkpoint: (usize, usize),
    /// The left-hand side in the current step, sorted by the index of the sum.
    terms: Vec<(u32, i128)>,
}

impl Default for SumTable {
    fn default() -> Self {
        Self {
            sums: vec![Sum::default()],
            operands: Vec::new(),
            bounds: vec![ConditionalBound::default()],
            constraints: Vec::new(),
            parities: ParityTable::default(),
            checkpoint: (1, 1),
            terms: Vec::new(),
        }
    }
}

/// Returns `base + left·right`.
#[inline]
fn add_product(base: i128, left: i128, right: i128) -> Result<i128, KernelError> {
    let product = match (i64::try_from(left), i64::try_from(right)) {
        (Ok(left), Ok(right)) => Some(i128::from(left) * i128::from(right)),
        _ => left.checked_mul(right),
    };
    let result = product.and_then(|product| product.checked_add(base));
    result.ok_or(KernelError::Overflow)
}

pub(crate) fn negate_bound((sum, degree): Bound) -> Result<Bound, KernelError> {
    let negated_sum = sum.checked_neg().ok_or(KernelError::InvalidOperations)?;
    Ok((negated_sum, add_product(1, -1, degree)?))
}

pub(crate) fn negate_literal(literal: i32) -> Result<i32, KernelError> {
    literal.checked_neg().ok_or(KernelError::NotALiteral)
}

impl SumTable {
    /// Moves the sign of `sum` to the coefficient. Fails if there is no such sum.
    #[inline]
    fn to_operand(&self, coefficient: i128, sum: SumId) -> Result<Operand, KernelError> {
        if sum.unsigned_abs() as usize >= self.sums.len() {
            return Err(KernelError::InvalidOperations);
        }
        let signed_coefficient = match sum < 0 {
            true => coefficient.checked_neg().ok_or(KernelError::Overflow)?,
            false => coefficient,
        };
        Ok(Operand(signed_coefficient, sum.unsigned_abs()))
    }

    #[inline]
    fn operand_range(&self, index: u32) -> std::ops::Range<usize> {
        let start = self.sums[index.saturating_sub(1) as usize].operand_end;
        start as usize..self.sums[index as usize].operand_end as usize
    }

    /// Adds a sum with the range `min..=max`, over the operands pushed since the previous sum.
    pub fn push_sum(&mut self, min: i128, max: i128, literal: i32) -> Result<SumId, KernelError> {
        let id = SumId::try_from(self.sums.len()).map_err(|_| KernelError::TooLarge)?;
        let operand_end = u32::try_from(self.operands.len()).map_err(|_| KernelError::TooLarge)?;
        self.sums.push(Sum {
            min,
            max,
            literal,
            operand_end,
        });
        Ok(id)
    }

    pub fn push_linear_sum(&mut self, operands: &[(i128, SumId)]) -> Result<SumId, KernelError> {
        let (start, mut min, mut max) = (self.operands.len(), 0, 0);
        let result = operands.iter().try_for_each(|&(coefficient, sum)| {
            let operand @ Operand(coefficient, index) = self.to_operand(coefficient, sum)?;
            let sum = self.sums[index as usize];
            let (low, high) = match coefficient < 0 {
                true => (sum.max, sum.min),
                false => (sum.min, sum.max),
            };
            min = add_product(min, coefficient, low)?;
            max = add_product(max, coefficient, high)?;
            self.operands.push(operand);
            Ok(())
        });
        // The operands of a rejected sum must not become those of the next.
        let result = result.and_then(|()| self.push_sum(min, max, 0));
        result.inspect_err(|_| self.operands.truncate(start))
    }

    pub fn push_bound(
        &mut self,
        condition: i32,
        (sum, degree): Bound,
    ) -> Result<BoundId, KernelError> {
        self.to_operand(1, sum)?;
        negate_literal(condition)?;
        let id = i32::try_from(self.bounds.len()).map_err(|_| KernelError::TooLarge)?;
        self.bounds.push(ConditionalBound {
            condition,
            sum,
            degree,
        });
        Ok(id as BoundId)
    }

    #[inline]
    fn add_term(&mut self, index: u32, left: i128, right: i128) -> Result<(), KernelError> {
        let mut position = self.terms.len();
        while position > 0 && self.terms[position - 1].0 > index {
            position -= 1;
        }
        match self.terms[..position].last_mut() {
            Some(term) if term.0 == index => term.1 = add_product(term.1, left, right)?,
            _ => {
                let coefficient = add_product(0, left, right)?;
                self.terms.insert(position, (index, coefficient));
            }
        }
        Ok(())
    }

    /// Returns `base` plus the maximum of `term` when all literals of `clause` are false.
    #[inline]
    fn add_maximum(
        &self,
        base: i128,
        term: (u32, i128),
        clause: &[i32],
    ) -> Result<i128, KernelError> {
        let (sum, coefficient) = (&self.sums[term.0 as usize], term.1);
        let literal = sum.literal;
        let value = match coefficient > 0 {
            true if literal != 0 && clause.contains(&literal) => 0,
            false if literal != 0 && clause.contains(&-literal) => 1,
            true => sum.max,
            false => sum.min,
        };
        add_product(base, coefficient, value)
    }

    /// Succeeds only if no assignment satisfies the bounds and `assumption` and falsifies `clause`,
    /// in which a 0 is ignored. Adds up the hints, and replaces the latest sum by its operands until
    /// the ranges show that the left-hand side is below the degree.
    pub fn refute_bounds(
        &mut self,
        clause: &[i32],
        assumption: Bound,
        hints: &[BoundHint],
    ) -> Result<(), KernelError> {
        self.terms.clear();
        let mut degree = 0;
        for &(id, factor) in hints {
            let (condition, bound) = match self.bounds.get(id as usize) {
                Some(bound) => (bound.condition, (bound.sum, bound.degree)),
                None if id == NEGATED_GOAL => (0, assumption),
                None => return Err(KernelError::InvalidOperations),
            };
            if factor < 0 {
                return Err(KernelError::InvalidOperations);
            } else if condition != 0 && !clause.contains(&-condition) {
                return Err(KernelError::NoConflict);
            }
            let Operand(coefficient, index) = self.to_operand(factor, bound.0)?;
            self.add_term(index, coefficient, 1)?;
            degree = add_product(degree, factor, bound.1)?;
        }
        // The largest value of the terms that were removed because they have no operands.
        let mut removed_max = 0;
        loop {
            let mut terms = self.terms.iter();
            if terms.try_fold(removed_max, |max, &term| {
                self.add_maximum(max, term, clause)
            })? < degree
            {
                return Ok(());
            }
            let (coefficient, operands) = loop {
                let term = self.terms.pop().ok_or(KernelError::NoConflict)?;
                match self.operand_range(term.0) {
                    _ if term.1 == 0 => {}
                    operands if !operands.is_empty() => break (term.1, operands),
                    _ => removed_max = self.add_maximum(removed_max, term, clause)?,
                }
            };
            for position in operands {
                let Operand(weight, index) = self.operands[position];
                self.add_term(index, coefficient, weight)?;
            }
        }
    }

    /// Expands a bound into an inequality over literals. Fails if it depends on a quotient.
    pub fn to_linear(&self, (sum, degree): Bound) -> Result<Linear, KernelError> {
        let Operand(sign, root) = self.to_operand(1, sum)?;
        let (mut coefficients, mut terms) = (vec![0; root as usize + 1], Vec::new());
        coefficients[root as usize] = sign;
        for index in (1..=root).rev() {
            let coefficient = coefficients[index as usize];
            let operands = &self.operands[self.operand_range(index)];
            match self.sums[index as usize].literal {
                _ if coefficient == 0 => {}
                0 if operands.is_empty() => return Err(KernelError::InvalidOperations),
                0 => {
                    for &Operand(weight, operand) in operands {
                        let total = &mut coefficients[operand as usize];
                        *total = add_product(*total, coefficient, weight)?;
                    }
                }
                literal => terms.push((coefficient, literal)),
            }
        }
        Linear::new(terms, degree)
    }

    /// Succeeds only if the constraint is violated whenever `clause` is false.
    pub fn check_violation(&self, clause: &[i32], index: u32) -> Result<(), KernelError> {
        let indexed_constraint = self.constraints.get(index as usize);
        let IndexedConstraint { constraint, slack } =
            indexed_constraint.ok_or(KernelError::InvalidOperations)?;
        let (terms, mut slack) = (constraint.terms(), *slack);
        for (position, &literal) in clause.iter().enumerate() {
            if clause[..position].contains(&negate_literal(literal)?) && literal != 0 {
                return Ok(());
            }
            let term = terms.binary_search_by_key(&literal.abs(), |term| term.1.abs());
            if let Ok((weight, term_literal)) = term.map(|index| terms[index])
                && term_literal == literal
                && !clause[..position].contains(&literal)
            {
                slack -= weight;
            }
        }
        (slack < 0).then_some(()).ok_or(KernelError::NoConflict)
    }

    pub fn push_quotient(
        &mut self,
        sum: SumId,
        offset: i128,
        divisor: i128,
    ) -> Result<([SumId; 2], [BoundId; 2]), KernelError> {
        let dividend = usize::try_from(sum).ok().and_then(|i| self.sums.get(i));
        let dividend = dividend
            .filter(|_| divisor > 0)
            .ok_or(KernelError::InvalidOperations)?;
        let compute_quotient = |value| Ok(add_product(value, 1, offset)?.div_euclid(divisor));
        let quotient = self.push_sum(
            compute_quotient(dividend.min)?,
            compute_quotient(dividend.max)?,
            0,
        )?;
        let remainder = self.push_linear_sum(&[(1, sum), (-divisor, quotient)])?;
        let lower = self.push_bound(0, (remainder, add_product(0, -1, offset)?))?;
        let upper = self.push_bound(0, (-remainder, add_product(1 - divisor, 1, offset)?))?;
        Ok(([quotient, remainder], [lower, upper]))
    }

    pub fn push_constraint(&mut self, constraint: Linear) -> Result<u32, KernelError> {
        let total: i128 = constraint.terms().iter().map(|term| term.0).sum();
        let slack = total - constraint.degree();
        self.constraints
            .push(IndexedConstraint { constraint, slack });
        u32::try_from(self.constraints.len() - 1).map_err(|_| KernelError::TooLarge)
    }

    pub fn save_checkpoint(&mut self) {
        self.checkpoint = (self.sums.len(), self.bounds.len());
    }

    pub fn restore_checkpoint(&mut self, kept_bounds: &mut [BoundId]) -> Result<(), KernelError> {
        let mut retained_bounds = Vec::new();
        let (sum_count, bound_count) = self.checkpoint;
        for &id in kept_bounds.iter() {
            let bound = self.bounds.get(id as usize);
            let bound = bound.filter(|it| (it.sum.unsigned_abs() as usize) < sum_count);
            retained_bounds.push(*bound.ok_or(KernelError::InvalidOperations)?);
        }
        self.sums.truncate(sum_count);
        self.bounds.truncate(bound_count);
        self.operands
            .truncate(self.sums[sum_count - 1].operand_end as usize);
        for (id, copy) in kept_bounds.iter_mut().zip(retained_bounds) {
            *id = self.push_bound(copy.condition, (copy.sum, copy.degree))?;
        }
        Ok(())
    }

    pub fn clear(&mut self) {
        self.checkpoint = (1, 1);
        self.sums.truncate(1);
        self.bounds.truncate(1);
        self.operands.clear();
        self.constraints.clear();
    }
}
