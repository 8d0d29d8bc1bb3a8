//! SAT solvers behind one trait, with limits on time and memory.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.
//!
//! [`Kissat`], [`Cadical`], [`Splr`] and [`Varisat`] run in the calling process.
//! [`External`] runs a program, under [`Limits`]. Implement [`Backend`] to add a solver.
//!
//! ```
//! use toughnut_backends::{Answer, Backend, Cadical, Task};
//! use toughnut_cnf::Formula;
//!
//! let formula = Formula::from_clauses([vec![1, 2], vec![-1]]);
//! let Answer::Sat(model) = Cadical::default().solve(&Task::new(&formula))? else {
//!     panic!("the formula has a model");
//! };
//! assert_eq!(model.literals(), [-1, 2]);
//! # Ok::<(), toughnut_backends::Error>(())
//! ```

mod answer;
mod backend;
mod builtin;
mod competition;
mod error;
mod external;
mod scratch;
mod statistics;

pub use answer::{Answer, UnknownReason};
pub use backend::{Backend, SolveDetails, Task};
pub use builtin::{Cadical, Incremental, Kissat, ProofEvent, Splr, Varisat};
pub use error::Error;
pub use external::{
    ArgumentCondition, External, FormulaFiles, SolveRequest, SolverRun, compute_checksum,
};
pub use scratch::ScratchDir;
pub use statistics::Statistics;
/// The format of a refutation. Its file may be text or binary.
pub use toughnut_formats::Format as ProofKind;
pub use toughnut_process::{ExitReason, Limits, ProcessExit, Usage, supervise_if_asked};
