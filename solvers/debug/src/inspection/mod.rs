//! Solver-based analyses of a checked proof: why a step is rejected, and which clauses form a
//! minimal core. Neither changes a verdict.

mod diagnosis;
mod minimal_core;
mod replay;

pub use diagnosis::{DeletedClause, Diagnosis};
pub use minimal_core::{CoreError, MinimalCore};
