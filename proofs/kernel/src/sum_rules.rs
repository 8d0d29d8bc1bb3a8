//! The rules of [`CuttingPlanes`] for named sums and for parities. `sums.rs` and `parities.rs` have
//! their tables and invariants.

use crate::cutting_planes::CuttingPlanes;
use crate::lemma::KernelError;
use crate::sums::{
    Bound, BoundHint, BoundId, SumId, SumReason, SumTable, negate_bound, negate_literal,
};

#[allow(clippy::missing_errors_doc, reason = "the type's comment covers all")]
impl CuttingPlanes {
    #[inline]
    fn sum_table(&mut self) -> Result<&mut SumTable, KernelError> {
        let table = self.accepts_premises.then_some(&mut self.sums);
        table.ok_or(KernelError::WitnessChangesNonClause)
    }

    /// Adds the sum that is 1 if `literal` is true, and otherwise 0. Its variable is then in use.
    pub fn add_literal_sum(&mut self, literal: i32) -> Result<SumId, KernelError> {
        self.clauses.register_literal(literal)?;
        self.sum_table()?.push_sum(0, 1, literal)
    }

    /// Adds a linear combination of earlier sums.
    pub fn add_linear_sum(&mut self, operands: &[(i128, SumId)]) -> Result<SumId, KernelError> {
        self.sum_table()?.push_linear_sum(operands)
    }

    /// Adds the quotient q = ⌊(sum + offset) / divisor⌋. Returns q and r = sum − divisor·q, and
    /// the two bounds of `0 ≤ r + offset ≤ divisor − 1`.
    pub fn divide_sum(
        &mut self,
        sum: SumId,
        offset: i128,
        divisor: i128,
    ) -> Result<([SumId; 2], [BoundId; 2]), KernelError> {
        self.sum_table()?.push_quotient(sum, offset, divisor)
    }

    /// Defines a fresh `literal` as equivalent to `bound`. Returns the bound that the literal
    /// implies, and the one that its negation implies.
    pub fn define_threshold(
        &mut self,
        literal: i32,
        bound: Bound,
    ) -> Result<[BoundId; 2], KernelError> {
        if !self.is_fresh(literal) {
            return Err(KernelError::NotFresh(literal.unsigned_abs()));
        }
        self.clauses.register_literal(literal)?;
        let (table, negation) = (self.sum_table()?, negate_bound(bound)?);
        let implied_bound = table.push_bound(literal, bound)?;
        Ok([implied_bound, table.push_bound(-literal, negation)?])
    }

    /// Adds a bound that the live constraint `id` [implies](crate::Linear::implies) if `condition` is true.
    /// The running time is linear in the number of sums. A `condition` of 0 is always true.
    pub fn import_bound(
        &mut self,
        id: u64,
        condition: i32,
        bound: Bound,
    ) -> Result<BoundId, KernelError> {
        let mut lemma = self.sum_table()?.to_linear(bound)?;
        if condition != 0 {
            lemma = lemma.or_literal(negate_literal(condition)?)?;
        }
        if !self.constraint(id)?.implies(&lemma) {
            return Err(KernelError::NotImplied(id));
        }
        self.sums.push_bound(condition, bound)
    }

    /// Derives that `condition` implies `bound`, by cases: `hints[0]` refutes the negation if
    /// `case_literal` is true, and `hints[1]` if it is false. A literal of 0 is always true.
    pub fn derive_bound(
        &mut self,
        condition: i32,
        bound: Bound,
        case_literal: i32,
        hints: [&[BoundHint]; 2],
    ) -> Result<BoundId, KernelError> {
        let (table, negation) = (self.sum_table()?, negate_bound(bound)?);
        let negated_condition = negate_literal(condition)?;
        table.refute_bounds(
            &[negated_condition, negate_literal(case_literal)?],
            negation,
            hints[0],
        )?;
        if case_literal != 0 {
            table.refute_bounds(&[negated_condition, case_literal], negation, hints[1])?;
        }
        table.push_bound(condition, bound)
    }

    /// Copies a live constraint, and returns its index for [`SumReason::Constraint`].
    pub fn index_constraint(&mut self, id: u64) -> Result<u32, KernelError> {
        let constraint = self.constraint(id)?;
        self.sum_table()?.push_constraint(constraint)
    }

    /// Checks that a clause is implied. With an `id`, it is also added.
    #[inline]
    pub fn derive_clause(
        &mut self,
        id: Option<u64>,
        clause: &[i32],
        reason: SumReason<'_>,
    ) -> Result<(), KernelError> {
        let table = self.sum_table()?;
        match reason {
            SumReason::Bounds(hints) => table.refute_bounds(clause, (0, 0), hints)?,
            SumReason::Constraint(index) => table.check_violation(clause, index)?,
            SumReason::Parity(index) => table.parities.check_violation(clause, index)?,
        }
        let Some(id) = id else { return Ok(()) };
        self.check_id(id)?;
        self.clauses.is_refuted |= clause.is_empty();
        self.clauses.add_unchecked(id, clause)
    }

    /// Sets the point to which [`restore_checkpoint`](Self::restore_checkpoint) returns.
    pub fn save_checkpoint(&mut self) {
        self.sums.save_checkpoint();
    }

    /// Removes the sums and bounds since the checkpoint, except for `kept_bounds`, which get new ids.
    /// Each of `kept_bounds` must bound a sum that predates the checkpoint.
    pub fn restore_checkpoint(&mut self, kept_bounds: &mut [BoundId]) -> Result<(), KernelError> {
        self.sums.restore_checkpoint(kept_bounds)
    }

    /// Removes all sums, bounds and indexed constraints. Their variables stay in use.
    pub fn clear_sums(&mut self) {
        self.sums.clear();
    }

    /// Adds the row of an equation modulo 2, and returns its index. The two live constraints must be
    /// the equation's ≥ and ≤ inequalities.
    pub fn import_parity(&mut self, ids: [u64; 2]) -> Result<u32, KernelError> {
        let (at_least, at_most) = (self.constraint(ids[0])?, self.constraint(ids[1])?);
        let negated_terms = at_least.terms().iter().map(|term| (term.0, -term.1));
        let weight_sum: i128 = at_least.terms().iter().map(|term| term.0).sum();
        if !negated_terms.eq(at_most.terms().iter().copied())
            || at_least.degree() + at_most.degree() != weight_sum
        {
            return Err(KernelError::NotImplied(ids[1]));
        }
        let odd_terms = at_least.terms().iter().filter(|term| term.0 % 2 == 1);
        let literals = odd_terms.map(|term| term.1).collect();
        let table = &mut self.sum_table()?.parities;
        table.push_row(literals, at_least.degree() % 2 != 0)
    }

    /// Defines a fresh `literal` as the XOR of `inputs`, and returns the defining row's index.
    pub fn define_parity(&mut self, literal: i32, inputs: &[i32]) -> Result<u32, KernelError> {
        for &input in inputs {
            self.clauses.register_literal(input)?;
        }
        if !self.is_fresh(literal) {
            return Err(KernelError::NotFresh(literal.unsigned_abs()));
        }
        self.clauses.register_literal(literal)?;
        let table = &mut self.sum_table()?.parities;
        table.push_row([inputs, &[literal]].concat(), false)
    }

    /// Adds the sum of the rows at `indices`, and returns its index.
    pub fn add_parities(&mut self, indices: &[u32]) -> Result<u32, KernelError> {
        let table = &mut self.sum_table()?.parities;
        let (mut literals, mut is_sum_odd) = (Vec::new(), false);
        for &index in indices {
            let (variables, is_odd) = table.get_row(index)?;
            literals.extend(variables.iter().map(|&variable| variable as i32));
            is_sum_odd ^= is_odd;
        }
        table.push_row(literals, is_sum_odd)
    }
}
