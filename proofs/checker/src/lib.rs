//! Checks clausal proofs and models.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.
//!
//! A model is checked against the clauses, and then against the problem that they encode. Proofs
//! are checked by `toughnut-verifier`, which sees only clauses. This crate then checks that the
//! refuted clauses follow from the problem's constraints.

mod model;
mod refutation;

pub use model::{Violation, WrongModel, check_constraints, check_model};
pub use refutation::{
    check_instance_proof, check_proof_file, with_derivation_check, write_instance_proof,
};
