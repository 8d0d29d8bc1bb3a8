//! Encodes constraints as clauses.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.
//!
//! Each encoding has a file, in which it adds clauses to the [builder](Constraints) and defines its
//! auxiliary variables. From those definitions the builder can also [derive](derive_formula) each
//! clause from its constraint by cutting planes, so that a refutation need not trust the encoding.
//!
//! To add an encoding, write its file, give it a name in `toughnut_common::choices`, and call it
//! from the `match` on that choice. The same constraints and choices give the same clauses in every
//! release and on every platform.

mod at_most_one;
mod builder;
mod cardinality;
mod constraint_kind;
mod derivation;
mod driver;
mod expansion;
mod logger;
mod lowering;
mod parity;
mod shuffle;
mod sum_types;
mod sums;
#[cfg(test)]
mod tests;
mod user;
mod weighted;

pub use at_most_one::estimate_exactly_one;
pub use builder::Constraints;
pub use cardinality::estimate_cardinality;
pub use constraint_kind::ConstraintKind;
pub use driver::derive_formula;
pub use logger::{ClauseMismatch, DerivedFormula};
pub use lowering::{Lowering, estimate_clauses, lower};
pub use parity::estimate_parity;
pub use shuffle::{Shuffle, shuffle_formula};
pub use user::{Encoder, EncoderError, UserClauses, register_encoder};
