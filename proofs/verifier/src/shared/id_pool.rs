use toughnut_hints::{CapacityError, ClauseId};

/// Allocates clause ids, reusing released ids before new ones. The engine's memory grows with the
/// maximum id, so a streaming check releases the id of each deleted clause.
#[derive(Default)]
pub struct IdPool {
    allocated_count: usize,
    free_ids: Vec<ClauseId>,
}

impl IdPool {
    #[inline]
    pub fn allocate_id(&mut self) -> Result<ClauseId, CapacityError> {
        self.free_ids.pop().map(Ok).unwrap_or_else(|| {
            self.allocated_count += 1;
            ClauseId::new(self.allocated_count - 1)
        })
    }

    #[inline]
    pub fn release_id(&mut self, id: ClauseId) {
        self.free_ids.push(id);
    }
}
