//! External solvers, run as subprocesses.

mod execute;
mod files;
mod presets;
mod program;
mod request;
mod run;
mod template;
mod version;

pub use files::FormulaFiles;
pub use program::External;
pub use request::{ArgumentCondition, SolveRequest};
pub use run::SolverRun;
pub use version::compute_checksum;
