//! Bulk-loads a formula into an engine, several times faster than adding clauses one by one.

use crate::arena::Arena;
use crate::engine::HintEngine;
use crate::types::{CapacityError, ClauseId, Literal};

/// Collects the initial clauses of a [`HintEngine`].
#[derive(Default)]
pub struct ClauseLoader(Arena);

impl ClauseLoader {
    /// Adds a clause with no repeated literal, under a unique id.
    ///
    /// # Errors
    /// If the arena's capacity is exceeded.
    #[inline]
    pub fn add(&mut self, id: ClauseId, literals: &[Literal]) -> Result<(), CapacityError> {
        self.0.insert(id, literals, 0).map(drop)
    }

    /// Watches and propagates the clauses.
    pub fn finish(self) -> HintEngine {
        HintEngine::from_arena(self.0)
    }
}
