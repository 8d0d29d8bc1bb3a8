//! Solver comparisons with checked answers and resumable records.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.
//!
//! A [`Schedule`] runs a [`Campaign`] locally or through Slurm, and stores the records in a results
//! directory, which is the only input of a report. [`CubeAndConquer`] runs the cubes of one formula
//! in the same way.
//!
//! ```no_run
//! use toughnut_campaign::{Campaign, Schedule};
//! use toughnut_certify::{Runner, Solver};
//!
//! let mut campaign = Campaign::default();
//! campaign.instances.push("mchess:6..10/2".into());
//! campaign.solvers = Solver::parse_list("cadical,structural")?;
//! Schedule::new(&Runner::new("toughnut"), &campaign, "runs")?.run(|_progress| {})?;
//! # Ok::<(), toughnut_campaign::Error>(())
//! ```

mod artifacts;
mod cores;
mod cube_and_conquer;
mod curation;
mod directory;
mod directory_kind;
mod entry;
mod error;
mod identity;
mod listing;
mod local;
mod measurement;
mod plan;
mod pool;
mod progress;
mod resume;
mod schedule;
mod settings;
mod slurm;
mod store;
mod verification;

pub use cube_and_conquer::{
    ConquerResult, CubeAndConquer, CubeProgress, DEFAULT_CUBE_SOLVER, Executor, TimeEstimate,
    check_cube_proofs,
};
pub use curation::{Curation, CurationError, CurationResult, bundled_set, bundled_set_names};
pub use directory_kind::{DirectoryKind, check_directory_kind};
pub use error::Error;
pub use listing::list_instance_files;
pub use progress::Progress;
pub use schedule::{Schedule, run_task};
pub use settings::{Campaign, NamedEncoder, Statistic};
pub use slurm::{Slurm, Submission};
