//! Core-first unit propagation (Heule, Hunt and Wetzler, 2013): a non-core clause propagates only
//! when the core clauses have reached a fixpoint. That keeps the core, and so the number of lemmas
//! to check, small. Within the core, clauses recently used as hints have priority.

use crate::arena::{Arena, ClauseRef};
use crate::propagation_queue::{NON_CORE_DELAY, PropagationQueue, WatchVisit};
use crate::trail::Trail;
use crate::visit::WatchVisitor;
use crate::watches::{WatchTier, Watches};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PropagationScope {
    /// Only hot clauses. The others are deferred to a later call.
    Hot,
    All,
}

/// Non-core watches are visited in batches, whose size grows by one per this many literals. In a
/// long propagation most literals are irrelevant, and larger batches can be prefetched.
const BATCH_GROWTH_INTERVAL: usize = 8;
const MAX_BATCH_SIZE: usize = 64;
/// The number of literals whose cold watches are visited before returning to the hot watches.
const COLD_BATCH_SIZE: usize = 8;

/// Propagates to a fixpoint or a conflict, and returns the falsified clause as the error.
/// `PREFETCH` helps only when the clauses do not fit into the cache.
pub fn propagate<const PREFETCH: bool>(
    arena: &mut Arena,
    watches: &mut Watches,
    trail: &mut Trail,
    scope: PropagationScope,
) -> Result<(), ClauseRef> {
    let initial_non_core_head = trail.heads.non_core_head;
    let mut visitor = WatchVisitor::<PREFETCH>::new(arena, watches, trail);
    loop {
        while let Some(literal) = visitor.false_literal_at(visitor.heads.hot_head) {
            visitor.heads.hot_head += 1;
            visitor.prefetch_ahead(WatchTier::Hot, visitor.heads.hot_head);
            visitor.visit_watches(WatchTier::Hot, literal)?;
        }
        if scope == PropagationScope::Hot {
            return Ok(());
        }
        if visitor.heads.cold_head < visitor.len() {
            let end = visitor.len().min(visitor.heads.cold_head + COLD_BATCH_SIZE);
            while visitor.heads.cold_head < end
                && let Some(literal) = visitor.false_literal_at(visitor.heads.cold_head)
            {
                visitor.heads.cold_head += 1;
                visitor.prefetch_ahead(WatchTier::Cold, visitor.heads.cold_head);
                visitor.visit_watches(WatchTier::Cold, literal)?;
            }
            continue;
        }
        let (next, end) = (visitor.heads.non_core_head, visitor.len());
        if next == end {
            return Ok(());
        }
        let batch_size = match PREFETCH {
            true => MAX_BATCH_SIZE.min(1 + (next - initial_non_core_head) / BATCH_GROWTH_INTERVAL),
            false => 1,
        };
        while visitor.heads.non_core_head < end.min(next + batch_size)
            && let Some(literal) = visitor.false_literal_at(visitor.heads.non_core_head)
        {
            visitor.heads.non_core_head += 1;
            visitor.prefetch_ahead(WatchTier::NonCore, visitor.heads.non_core_head);
            visitor.visit_watches(WatchTier::NonCore, literal)?;
        }
    }
}

/// Like [`propagate`] on all clauses, in the order of the [`PropagationQueue`]. The trail's heads
/// then count the literals whose visits are completed or queued.
pub fn propagate_by_age<const PREFETCH: bool>(
    arena: &mut Arena,
    watches: &mut Watches,
    trail: &mut Trail,
    queue: &mut PropagationQueue,
) -> Result<(), ClauseRef> {
    let mut visitor = WatchVisitor::<PREFETCH>::new(arena, watches, trail);
    // Many checks end before any non-core visit would be popped, so those are queued lazily.
    let mut schedule_non_core = false;
    loop {
        let mut schedule_visit = |visitor: &mut WatchVisitor<PREFETCH>, false_literal, tier| {
            let lists = *visitor.lists(false_literal);
            if lists.len(tier) > 0 || (tier == WatchTier::Hot && lists.len(WatchTier::Cold) > 0) {
                if PREFETCH {
                    visitor.prefetch_watches(tier, false_literal);
                }
                queue.push(
                    WatchVisit {
                        falsified: false_literal,
                        tier,
                    },
                    lists.timestamp,
                );
            }
        };
        while let Some(literal) = visitor.false_literal_at(visitor.heads.hot_head) {
            visitor.heads.hot_head += 1;
            schedule_visit(&mut visitor, literal, WatchTier::Hot);
        }
        visitor.heads.cold_head = visitor.len();
        while schedule_non_core
            && let Some(literal) = visitor.false_literal_at(visitor.heads.non_core_head)
        {
            visitor.heads.non_core_head += 1;
            schedule_visit(&mut visitor, literal, WatchTier::NonCore);
        }
        match queue.pop(if schedule_non_core {
            u32::MAX
        } else {
            NON_CORE_DELAY
        }) {
            None if schedule_non_core => return Ok(()),
            None => schedule_non_core = true,
            Some(WatchVisit {
                falsified: false_literal,
                tier: WatchTier::NonCore,
            }) => visitor.visit_watches(WatchTier::NonCore, false_literal)?,
            Some(WatchVisit {
                falsified: false_literal,
                ..
            }) => {
                visitor.visit_watches(WatchTier::Hot, false_literal)?;
                visitor.visit_watches(WatchTier::Cold, false_literal)?;
            }
        }
    }
}
