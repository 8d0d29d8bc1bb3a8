//! The records of solver runs, and reading them from a results directory.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.
//!
//! Campaigns write records and reports read them. This crate defines their shared file format.
//!
//! ```no_run
//! for record in toughnut_records::read_directory("runs".as_ref())? {
//!     println!("{} on {}: {}", record.solver, record.instance, record.status);
//! }
//! # Ok::<(), toughnut_records::Error>(())
//! ```

mod confirmation;
mod crosscheck;
mod directory;
mod error;
mod host;
mod problem;
mod record;
mod upgrade;

pub use confirmation::VerifiedAnswers;
pub use crosscheck::{Contradictions, crosscheck};
pub use directory::{
    CampaignSummary, Journal, PLAN_FILE, PlannedItem, RESULTS_FILE, SLURM_DIRECTORY,
    VERIFICATION_PREFIX, list_files_with_extension, read_directory, read_new_records,
    read_verifications,
};
pub use error::Error;
pub use host::Host;
pub use problem::{is_encoding_key, strip_encoding_keys};
pub use record::{
    FORMAT_VERSION, FormulaForm, Record, RunKey, RunLimits, Status, describe_unsupported_format,
};
