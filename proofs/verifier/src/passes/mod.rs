//! The proof-checking passes. Each returns the kernel's refutation or a stop reason.

pub mod backward;
pub mod forward;
pub mod frat;
pub mod hinted;
pub mod veripb;

mod elaborator;
mod streaming;
mod tracker;
mod xlrup;
