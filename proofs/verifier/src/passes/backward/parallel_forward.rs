//! Searches for the first invalid lemma on several threads.
//!
//! The audit excludes no lemma before that one, so the checks are independent. Each thread replays
//! the trace forward and checks the chunks of events that it claims.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use toughnut_hints::{ClauseId, Justification, RecentLemmas};

use super::clauses::ClauseDatabase;
use super::trace::ProofTrace;
use crate::Phase;
use crate::shared::context::CheckContext;
use crate::shared::stop_reason::StopReason;

/// Number of events that a thread claims at once. Consecutive lemmas tend to use the same clauses.
const CHUNK_SIZE: usize = 4096;

pub struct ParallelForwardCheck {
    next_chunk_start: AtomicUsize,
    first_invalid_id: AtomicU32,
}

impl ParallelForwardCheck {
    pub fn new(invalid_id: ClauseId) -> Self {
        Self {
            next_chunk_start: 0.into(),
            first_invalid_id: invalid_id.to_u32().into(),
        }
    }

    /// After all threads have finished, all lemmas with a smaller id are valid.
    pub fn first_invalid_id(&self) -> u32 {
        self.first_invalid_id.load(Relaxed)
    }

    pub fn cancel(&self) {
        self.first_invalid_id.store(0, Relaxed);
    }

    pub fn check_chunks(
        &self,
        trace: &ProofTrace,
        clauses: &ClauseDatabase,
        context: &CheckContext,
    ) -> Result<(), StopReason> {
        let chunk_size = if context.options.stress {
            3
        } else {
            CHUNK_SIZE
        };
        let mut engine = clauses.build_initial_engine(context)?;
        let (mut claimed_range, mut justification, mut buffer) =
            (0..0, Justification::default(), Vec::new());
        for (index, event) in trace.events.iter().enumerate() {
            (context.timer).report_progress_periodically(
                Phase::FindingInvalidStep,
                index,
                trace.events.len(),
            )?;
            engine.take_changes().for_each(drop);
            let id = event.id();
            if event.is_deletion() {
                engine.remove(id)?;
                continue;
            }
            if id.to_u32() >= self.first_invalid_id() || engine.is_refuted() {
                break;
            }
            while index >= claimed_range.end {
                let start = self.next_chunk_start.fetch_add(chunk_size, Relaxed);
                claimed_range = start..start + chunk_size;
            }
            let (lemma, redundancy) = (clauses.lemma(id, &mut buffer), context.redundancy());
            if claimed_range.contains(&index)
                && (engine.justify_lemma(
                    id,
                    RecentLemmas::Latest,
                    &lemma,
                    &[],
                    redundancy,
                    &mut justification,
                ))
                .is_err()
            {
                self.first_invalid_id.fetch_min(id.to_u32(), Relaxed);
                break;
            }
            engine.add(id, lemma.clause)?;
        }
        Ok(())
    }
}
