//! The built-in solvers by name, and the portfolio `auto`.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.

mod auto;
mod registry;

pub use auto::{CDCL_PROOFS_OPTION, CdclSolver};
pub use registry::{Builtin, ProofStreaming, SolverEntry, find_solver};
