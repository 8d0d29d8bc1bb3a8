//! Trimmed proofs, which hold only the needed clauses and their hints: recording, verification by
//! the kernel, and output.

mod emit;
mod groups;
mod hint_log;
mod recorder;
mod trimmed;
mod veripb_output;

pub use hint_log::{HintLog, LastUse};
pub use recorder::Recorder;
pub use trimmed::{CertifiedRefutation, ProofClauses, TrimmedProof};
