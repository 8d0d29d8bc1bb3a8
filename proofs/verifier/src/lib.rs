//! Checks, trims and converts clausal proofs, and checks and writes cutting-planes proofs.
//!
//! For every format and option, a proof is verified only if the kernel has accepted every step that
//! leads from the parsed formula to the empty clause.
//!
//! ```
//! use toughnut_cnf::{Formula, Input};
//! use toughnut_verifier::{Options, check_proof};
//!
//! let formula = Formula::from_clauses([[1, 2], [1, -2], [-1, 2], [-1, -2]]);
//! let proof = Input::from_bytes("proof.drat", "1 0\n0\n");
//! assert!(check_proof(&formula, proof, &Options::default())?.is_verified());
//! # Ok::<(), toughnut_verifier::CheckError>(())
//! ```

// Modules in dependency order: each group uses only the groups above it.
mod error;
mod options;
mod progress;
mod prover;
mod statistics;
mod verdict;
mod veripb_symbols;
mod veripb_writer;
mod xor_reason;

mod shared;

mod trimming;

mod passes;

mod check;
mod convert;
mod report;

pub use check::{check_proof, check_proof_with_constraints, check_proof_with_symbols};
pub use convert::{convert_proof, trim_proof};
pub use error::CheckError;
pub use options::{Deletions, Direction, Options};
pub use progress::{Phase, Progress};
pub use prover::{CuttingPlanesChecker, InvalidStep};
pub use report::Report;
pub use statistics::{PhaseSeconds, Statistics};
pub use trimming::TrimmedProof;
pub use verdict::{Rejection, RejectionReason, Verdict};
pub use veripb_symbols::VeripbSymbols;
pub use veripb_writer::VeripbWriter;
pub use xor_reason::XorReason;
