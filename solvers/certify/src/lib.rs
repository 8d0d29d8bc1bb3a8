//! Runs a SAT solver on an instance and checks its model or proof.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.
//!
//! [`Runner::certify`] runs a [`Job`] and returns its [`VerificationResult`]. The job specifies
//! where the solver runs and how its proof is checked. [`certify`] is the short form for any
//! [`Backend`](toughnut_backends::Backend) in this process.
//!
//! ```
//! use toughnut_certify::certify;
//! use toughnut_cnf::Strictness;
//! use toughnut_files::Instance;
//! use toughnut_portfolio::Builtin;
//!
//! let instance = Instance::load("mchess:6", Strictness::Strict)?;
//! let (_answer, result) = certify(&instance, &Builtin::new("cadical", &["--elim=0"])?)?;
//! assert!(result.is_verified());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cached_instance;
mod completeness;
mod encoder;
mod error;
mod external_checker;
mod family;
mod job;
mod pipeline;
mod pipes;
mod proof;
mod runner;
mod solver;
mod spec_file;
mod subproblems;
mod user_command;
mod verification;
mod worker;

pub use cached_instance::CachedInstance;
pub use completeness::{CompleteList, CompletenessError};
pub use encoder::ProgramEncoder;
pub use error::Error;
pub use external_checker::ExternalChecker;
pub use family::ProgramFamily;
pub use job::{CertifyResult, CheckMode, CheckOptions, ExecutionMode, Job};
pub use pipeline::certify;
pub use runner::Runner;
pub use solver::Solver;
pub use toughnut_records::Status;
pub use verification::{RefutationScope, VerificationError, VerificationResult};
pub use worker::WorkerCommand;
