//! Splits a SAT formula into cubes, and reads the cubes of other splitters.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.
//!
//! This crate is untrusted: the kernel verifies that the cubes cover all assignments.

mod assignment;
mod cores;
mod icnf;
mod lookahead;
mod prefix;
mod splitter;
mod tree;

pub use cores::CoreFinder;
pub use icnf::{Icnf, write_cubes};
pub use splitter::{SplitMethod, Splitter, suits_lookahead};
pub use tree::{CubeCover, analyse_cover};

/// A conjunction of literals.
pub type Cube = Vec<toughnut_cnf::Lit>;

/// The maximum number of cubes in a file, or in a cube-and-conquer run.
pub const MAX_CUBES: usize = 10_000_000;
