//! The linked solvers, one per module, and their shared adapter code.

mod adapter;
mod c_stream;
mod cadical;
mod incremental;
mod kissat;
mod kissat_handle;
mod solver_option;
mod splr;
mod varisat;

pub use self::cadical::Cadical;
pub use self::incremental::{Incremental, ProofEvent};
pub use self::kissat::Kissat;
pub use self::splr::Splr;
pub use self::varisat::Varisat;
