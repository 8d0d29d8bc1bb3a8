//! Finds bugs in solvers, proofs and encodings: fuzzing, shrinking, audits, explanations of
//! rejected steps, and minimal cores.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.

mod audit;
mod cnf_audit;
mod fuzz;
mod inspection;

pub use audit::{
    Audit, AuditTarget, Counterexample, Coverage, EncodedSize, MissedPropagation, audit,
};
pub use cnf_audit::{CheckCounts, CnfAudit, CnfAuditError, CnfCounterexample, audit_cnf};
pub use fuzz::{CaseTester, Failure, FailureGroup, FailureKind, FuzzCase, FuzzConfig, FuzzReport};
pub use inspection::{CoreError, DeletedClause, Diagnosis, MinimalCore};
