//! XOR and exactly-one constraints as linear equations, and the proof that some are inconsistent.

mod equations;
mod exactly_ones;
mod prober;
mod refutation;
mod row;
mod splay_tree;
mod substitution;
mod sum_tree;
mod xors;

pub use equations::{EquationSource, Equations};
pub use exactly_ones::recover_exactly_ones;
pub use prober::Prober;
pub use refutation::Contradiction;
pub use xors::recover_xors;
