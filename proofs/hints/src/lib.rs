//! Finds the hints of clausal proof steps by unit propagation.
//!
//! This crate is untrusted: the kernel checks every hint, so a bug can reject a valid proof but
//! cannot accept an invalid one. The crate is internal to toughnut and has no stable API.
//!
//! Between calls, the [`HintEngine`] holds the *root*: the literals that the live clauses imply by
//! unit propagation (decision level zero). It may also retain assumption levels of the last check,
//! for reuse by the next one.
//!
//! Any sequence of calls is memory-safe. Garbage collection changes a clause's arena offset, so
//! offsets are private to this crate, and callers identify clauses by [`ClauseId`].

mod analysis;
mod arena;
mod assumptions;
mod engine;
mod loader;
mod prefetch;
mod propagate;
mod propagation_queue;
mod propagator;
mod redundancy;
mod root;
mod strategy;
mod trail;
mod types;
mod visit;
mod watches;

pub use engine::HintEngine;
pub use loader::ClauseLoader;
pub use root::RootChange;
pub use types::{
    CapacityError, ClauseId, Hint, Justification, JustificationError, Lemma, Literal, RecentLemmas,
    RedundancyMode,
};
