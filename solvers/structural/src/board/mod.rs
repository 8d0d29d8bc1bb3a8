//! Domino boards with unequal colour counts: the height-function proof.

mod heights;
mod hint_finder;
mod neighbourhood;

pub use heights::{count_colours, estimate_clauses, write_refutation};
