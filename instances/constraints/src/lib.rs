//! Constraints before any encoding of them is chosen: clauses, XORs, weighted linear constraints and
//! an objective.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.
//!
//! A [`Problem`] streams its [constraints](Constraint), so that they need not fit in memory. A
//! [`ConstraintSet`] stores them and checks assignments. Files are parsed into one.

mod format;
mod grid;
mod linear;
mod linear_form;
mod problem;
mod prover;
mod read;
mod set;
mod symbols;
#[cfg(test)]
mod tests;

pub use format::ProblemFormat;
pub use grid::Grid;
pub use linear::{Inequality, MAX_WEIGHT_SUM, Objective, Relation, Term, Weight};
pub use linear_form::LinearForm;
pub use problem::{Constraint, ConstraintSink, OwnedConstraint, Problem};
pub use prover::{
    Bound, BoundHint, BoundId, ConstraintId, NEGATED_GOAL, Operation, PremiseSink, Prover, SumId,
    SumProver, SumReason,
};
pub use set::{ConstraintSet, ConstraintViolation};
pub use symbols::FileSymbols;
