//! Executes runs as Slurm job arrays.

mod arrays;
mod batch;
mod commands;
mod options;
mod submit;
mod task;

pub(crate) use arrays::JobArrays;
pub(crate) use batch::{Batch, OwnedRunKey, QueueState};
pub use options::Slurm;
pub use submit::Submission;
pub(crate) use submit::{Submitter, collect_results};
pub(crate) use task::run_task;
