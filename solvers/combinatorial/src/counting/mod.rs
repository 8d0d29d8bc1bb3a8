//! Infrastructure that the exact counts of all puzzles share.

mod budget;
pub(crate) mod exact_cover;
mod states;
pub(crate) mod transfer;

pub use budget::{Count, CountBudget, CountError};
