//! The trusted core of the proof checker: the only code that can certify a refutation.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.
//!
//! Invariant: if the formula given to [`Kernel::new`] is satisfiable, so are the live clauses.
//! Deletion preserves it, and [`Kernel::add`] accepts a lemma only if its hints prove that it does.
//! A [`LazyKernel`] does the same, and reads only as much of the formula as it needs.
//! A [`Transaction`] checks a sequence of its steps on any number of threads.
//! [`Obligations`] checks the lemmas of a [`ClauseTable`] by the same rules, in any order.
//! [`CuttingPlanes`] adds linear constraints, their arithmetic, and bounds on an objective.
//! An [`XorKernel`] adds XOR constraints, their sums, and steps between them and clauses.
//! The module [`pseudo_boolean`] has VeriPB's rules, with redundance, dominance and checked deletion.
//! There is no search, no I/O and no `unsafe` here, and the formula is the only trusted input.
//!
//! ```
//! use toughnut_kernel::{Kernel, Lemma};
//!
//! let mut kernel = Kernel::new([&[1, 2][..], &[-1], &[-2]])?;
//! kernel.add(&Lemma { id: 4, hints: &[2, 3, 1], ..Lemma::default() })?;
//! assert!(kernel.refutation().is_some());
//! # Ok::<(), toughnut_kernel::KernelError>(())
//! ```

#![forbid(unsafe_code)]

mod assignment;
mod cutting_planes;
mod lazy;
mod lemma;
mod linear;
mod live;
mod numbering;
mod obligations;
mod parities;
pub mod pseudo_boolean;
mod redundancy;
mod store;
mod sum_rules;
mod sums;
mod table;
mod transaction;
mod xor;

pub use cutting_planes::{CuttingPlanes, LowerBound};
pub use lazy::LazyKernel;
pub use lemma::{KernelError, Lemma, RedundancyKind};
pub use linear::{Linear, Operation, Term};
pub use live::{Kernel, Refutation};
pub use numbering::{Code, Numbering};
pub use obligations::{CheckBuffers, LemmaChecker, Obligations, to_dimacs};
pub use sums::{Bound, BoundHint, BoundId, NEGATED_GOAL, SumId, SumReason};
pub use table::ClauseTable;
pub use transaction::Transaction;
pub use xor::{MAX_ENCODED_XOR_VARIABLES, Xor, XorError, XorKernel};
