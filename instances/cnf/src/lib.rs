//! Formulas, models, DIMACS and compressed files.
//!
//! ```
//! use toughnut_cnf::{Formula, Input, Model};
//!
//! let formula = Formula::read(Input::from_bytes("two.cnf", "p cnf 2 2\n1 2 0\n-1 0\n"))?;
//! let model = Model::read(Input::from_bytes("two.out", "s SATISFIABLE\nv -1 2 0\n"))?;
//! assert!(formula.clauses().all(|clause| model.satisfies(clause)));
//! # Ok::<(), toughnut_cnf::ReadError>(())
//! ```

mod chunks;
mod compression;
mod counting;
mod dialect;
mod error;
mod fingerprint;
mod formula;
mod gbd;
mod indexed;
mod input;
mod lists;
mod model;
mod model_file;
mod output;
mod propagator;
mod read;
mod scanner;
mod sink;
mod threads;
mod write;
mod xor;

pub use chunks::{ChunkBoundary, ChunkParser};
pub use compression::{Compression, format_extension};
pub use counting::CountingLine;
pub use error::{Location, ReadError, WriteError, format_clause};
pub use fingerprint::FileFingerprint;
pub use formula::Formula;
pub use gbd::GbdHasher;
pub use indexed::{IndexedClauses, OccurrenceLists, literal_index};
pub use input::{Input, ReadProgress};
pub use lists::Lists;
pub use model::{Model, ModelError};
pub use model_file::{Claim, OutputError, SolverOutput};
pub use output::{OutputFile, reject_formula_overwrite, reject_overwrite};
pub use propagator::Propagator;
pub use read::{ParsedFormula, Strictness};
pub use scanner::{Scanner, parse_short_integer};
pub use sink::{ClauseSink, FormulaSize};
pub use threads::{run_in_pool, run_with_helpers};
pub use write::DimacsWriter;
pub use xor::{TooManyVariables, add_xor_as_clauses};

/// A literal as DIMACS writes it: a variable from 1 to [`MAX_VARIABLE`], or its negation.
pub type Lit = i32;

/// The largest variable in a formula, proof or model.
pub const MAX_VARIABLE: u32 = i32::MAX as u32;
/// The maximum number of clauses and XOR rows in a formula.
pub const MAX_CLAUSES: u64 = 1_000_000_000;
/// The maximum number of literals in a clause or an XOR row that is read from a file.
pub const MAX_CLAUSE_LENGTH: usize = 10_000_000;
