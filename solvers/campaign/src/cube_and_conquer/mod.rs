//! Cube-and-conquer: solves one formula under many cubes, locally or through Slurm.

mod attempt;
mod check;
mod journal;
mod local;
mod plan;
mod race;
mod result;
mod session;
mod slurm;
mod split;
mod start;

pub use attempt::DEFAULT_CUBE_SOLVER;
pub use check::check_cube_proofs;
pub(crate) use plan::is_conquer_directory;
pub use result::{ConquerResult, CubeProgress, TimeEstimate};
pub(crate) use slurm::run_task;
pub use start::{CubeAndConquer, Executor};
