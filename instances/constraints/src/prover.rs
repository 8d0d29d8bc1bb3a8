//! The steps of a cutting-planes proof. Encodings and the optimiser emit them. The kernel checks
//! them, or a writer serialises them as VeriPB.

use toughnut_cnf::Lit;

use crate::{Inequality, Term, Weight};

/// The id of a live constraint in a proof. It is never 0.
pub type ConstraintId = u64;

/// One token of a cutting-planes derivation in reverse Polish notation, as in VeriPB's `pol`. Each
/// acts on a stack of inequalities in normal form.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    /// Pushes a live constraint.
    Constraint(ConstraintId),
    /// Pushes the axiom that a literal is at least 0.
    Literal(Lit),
    /// Replaces the top two inequalities by their sum.
    Add,
    /// Multiplies the top inequality by a positive factor.
    Multiply(Weight),
    /// Divides the top inequality by a positive divisor, rounding its weights and degree up.
    Divide(Weight),
    /// Caps each weight of the top inequality at its degree.
    Saturate,
}

/// Accepts proof steps, none of which can make satisfiable premises unsatisfiable.
///
/// A step returns an id even if it is invalid. The prover records its first error, and reports it
/// instead of a conclusion when it finishes.
pub trait Prover {
    /// Defines the fresh `variable` as true exactly when the terms reach the degree d. The
    /// weights are positive with sum W, and no variable occurs twice. Returns the two halves:
    /// `d·¬variable + terms ≥ d`, and `(W−d+1)·variable + the terms with literals negated ≥ W−d+1`.
    /// A half whose degree is not positive is the empty `0 ≥ 0`.
    fn define(&mut self, variable: Lit, terms: &[Term], degree: Weight) -> [ConstraintId; 2];

    /// Derives the one inequality that the operations leave on the stack.
    fn combine(&mut self, operations: &[Operation]) -> ConstraintId;

    /// Derives a clause by reverse unit propagation: with its literals false, the hints propagate
    /// in turn until one is violated. A hint that propagates nothing is skipped, as are those
    /// after the conflict. The clause may repeat a literal, or be a tautology.
    fn propagate(&mut self, clause: &[Lit], hints: &[ConstraintId]) -> ConstraintId;

    /// Deletes the constraints `ids`.
    fn delete(&mut self, ids: &[ConstraintId]);

    /// Returns `Some` if the prover has rules for sums. Otherwise the encodings expand sum steps
    /// into basic steps, as VeriPB requires. The result must not change during a proof.
    fn as_sum_prover(&mut self) -> Option<&mut dyn SumProver> {
        None
    }
}

/// A prover that also accepts premises. Only trusted code may use this trait.
pub trait PremiseSink: Prover {
    /// Must be called first. Declares `premise_count` premises over the variables from 1 to
    /// `variable_count`, none of which may be defined.
    fn begin(&mut self, variable_count: u32, premise_count: u64);

    /// Adds the next premise, in the order of the OPB file. Steps may come between premises.
    fn add_premise(&mut self, inequality: &Inequality) -> ConstraintId;
}

/// The index of a sum, or its negation for the opposite sum. Sum 0 is the constant 0.
pub type SumId = i32;
/// `(sum, degree)` states that the sum is at least the degree.
pub type Bound = (SumId, Weight);
/// The index of a bound that has been derived, perhaps under a condition. Bound 0 is `0 ≥ 0`.
pub type BoundId = u32;
/// A bound, and the factor by which it is multiplied.
pub type BoundHint = (BoundId, Weight);
/// In the hints of [`SumProver::derive_bound`], the negation of the bound to derive.
pub const NEGATED_GOAL: BoundId = BoundId::MAX;

/// The justification of a derived clause.
#[derive(Debug, Clone, Copy)]
pub enum SumReason<'a> {
    /// With the clause false, these bounds apply and add up to a contradiction.
    Bounds(&'a [BoundHint]),
    /// With the clause false, the [indexed constraint](SumProver::index_constraint) is violated.
    Constraint(u32),
    /// With the clause false, the parity row of this index is violated.
    Parity(u32),
}

/// Steps on named sums, whose cost does not depend on the number of literals in a sum. A bound has
/// a condition, which is a literal, or 0 if the bound always holds.
pub trait SumProver {
    /// Adds the sum that is 1 if `literal` is true, and otherwise 0.
    fn add_literal_sum(&mut self, literal: Lit) -> SumId;

    /// Adds a linear combination of earlier sums.
    fn add_linear_sum(&mut self, operands: &[(Weight, SumId)]) -> SumId;

    /// Adds the quotient q = ⌊(sum + offset) / divisor⌋. Returns q and r = sum − divisor·q, and
    /// the two bounds of `0 ≤ r + offset ≤ divisor − 1`.
    fn divide_sum(
        &mut self,
        sum: SumId,
        offset: Weight,
        divisor: Weight,
    ) -> ([SumId; 2], [BoundId; 2]);

    /// Makes a fresh literal true exactly where `bound` holds. Returns the bound that the literal
    /// implies, and the one that its negation implies.
    fn define_threshold(&mut self, literal: Lit, bound: Bound) -> [BoundId; 2];

    /// Adds a bound that the live constraint `id` implies if `condition` is true.
    fn import_bound(&mut self, id: ConstraintId, condition: Lit, bound: Bound) -> BoundId;

    /// Derives that `condition` implies `bound`. `hints[0]` refutes the negation if `case_literal`
    /// is true or 0, and `hints[1]` refutes it if `case_literal` is false.
    fn derive_bound(
        &mut self,
        condition: Lit,
        bound: Bound,
        case_literal: Lit,
        hints: [&[BoundHint]; 2],
    ) -> BoundId;

    /// Copies a live constraint, and returns its index for [`SumReason::Constraint`].
    fn index_constraint(&mut self, id: ConstraintId) -> u32;

    /// Derives a short clause. Returns its id if `keeps_clause`, and otherwise 0.
    fn derive_clause(
        &mut self,
        clause: &[Lit],
        reason: SumReason<'_>,
        keeps_clause: bool,
    ) -> ConstraintId;

    /// Adds the row of an equation modulo 2, and returns its index. The two live constraints are the
    /// equation's two sides.
    fn import_parity(&mut self, ids: [ConstraintId; 2]) -> u32;

    /// Defines the fresh `literal` as the XOR of `inputs`. Returns the index of the defining row.
    fn define_parity(&mut self, literal: Lit, inputs: &[Lit]) -> u32;

    /// Adds the sum of the rows at `indices`, and returns its index.
    fn add_parities(&mut self, indices: &[u32]) -> u32;

    /// Sets the point to which [`restore_checkpoint`](Self::restore_checkpoint) returns.
    fn save_checkpoint(&mut self);

    /// Deletes the sums and bounds added since the checkpoint, except for `kept_bounds`, which get
    /// new ids and must refer only to sums from before the checkpoint.
    fn restore_checkpoint(&mut self, kept_bounds: &mut [BoundId]);

    /// Deletes all sums, bounds and indexed constraints. Parity rows stay.
    fn clear_sums(&mut self);
}
