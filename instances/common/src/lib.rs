//! Utilities shared by toughnut's crates: the satisfiability result, parsers for quantities, a
//! seeded random number generator, background tasks, and message formatting.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.

mod background;
pub mod choices;
mod messages;
mod quantities;
mod random;
mod satisfiability;

pub use background::BackgroundTask;
pub use messages::{format_count, quote_input, suggest_name};
pub use quantities::{QuantityError, parse_memory, parse_seeds, parse_time};
pub use random::Random;
pub use satisfiability::Satisfiability;
