//! An in-memory proof without hints, which can be replayed forward or backward.

use toughnut_hints::{ClauseId, HintEngine, Lemma, RootChange};

use super::clauses::ClauseDatabase;
use crate::passes::tracker::{self, ClauseObserver};
use crate::shared::context::CheckContext;
use crate::shared::hint_finder::HintFinder;
use crate::shared::literals::{LemmaBuffer, LiteralMap};
use crate::shared::source::ProofSource;
use crate::shared::stop_reason::{StepPosition, StopReason};

/// A lemma's addition or a clause's deletion.
#[derive(Clone, Copy)]
pub struct TraceEvent(u32);

impl TraceEvent {
    #[inline]
    fn new(id: ClauseId, is_deletion: bool) -> Self {
        Self(id.pack(is_deletion))
    }

    #[inline]
    pub fn id(self) -> ClauseId {
        ClauseId::unpack(self.0).0
    }

    #[inline]
    pub fn is_deletion(self) -> bool {
        ClauseId::unpack(self.0).1
    }
}

/// The last event adds the empty clause.
#[derive(Default)]
pub struct ProofTrace {
    pub events: Vec<TraceEvent>,
    /// The changes to the root assignment, each with the index of the event that caused it.
    pub changes: Vec<(usize, RootChange)>,
}

impl ProofTrace {
    /// Reads the proof. The returned engine is in its state after the last event.
    pub fn read(
        context: &mut CheckContext,
        source: &mut ProofSource,
    ) -> Result<(Self, ClauseDatabase, HintFinder), StopReason> {
        let (clauses, literals) = ClauseDatabase::new(context)?;
        let mut builder = TraceBuilder(Self::default(), clauses);
        let finder = tracker::track_proof(context, source, literals, &mut builder)?;
        Ok((builder.0, builder.1, finder))
    }

    /// Replays the trace without the `is_excluded` lemmas. Returns the new trace and its engine.
    pub fn replay(
        &self,
        clauses: &ClauseDatabase,
        is_excluded: impl Fn(ClauseId) -> bool,
        context: &CheckContext,
    ) -> Result<(Self, HintEngine), StopReason> {
        let (mut trace, mut engine) = (Self::default(), clauses.build_initial_engine(context)?);
        let (empty_clause, events) = self
            .events
            .split_last()
            .expect("a trace ends with the empty clause");
        let mut buffer = Vec::new();
        let included_events = events.iter().filter(|event| !is_excluded(event.id()));
        for (index, &event) in included_events.enumerate() {
            context.timer.check_deadline_periodically(index)?;
            if engine.is_refuted() {
                break;
            }
            trace.push(&mut engine, event);
            if event.is_deletion() {
                engine.remove(event.id())?;
            } else {
                engine.add(event.id(), clauses.clause(event.id(), &mut buffer))?;
            }
        }
        trace.push(&mut engine, *empty_clause);
        Ok((trace, engine))
    }

    /// Records the previous event's root changes. Call it before applying `event` to `engine`.
    #[inline]
    fn push(&mut self, engine: &mut HintEngine, event: TraceEvent) {
        let previous_index = self.events.len().checked_sub(1);
        self.changes.extend(
            engine
                .take_changes()
                .filter_map(|change| Some((previous_index?, change))),
        );
        self.events.push(event);
    }
}

struct TraceBuilder(ProofTrace, ClauseDatabase);

impl ClauseObserver for TraceBuilder {
    const KEEPS_CLAUSES: bool = true;

    #[inline]
    fn read_original(&self, id: ClauseId, _: &mut LiteralMap, buffer: &mut LemmaBuffer) {
        self.1.clause(id, &mut buffer.clause);
    }

    #[inline]
    fn on_lemma(
        &mut self,
        finder: &mut HintFinder,
        id: ClauseId,
        lemma: &Lemma,
        position: Option<StepPosition>,
    ) -> Result<(), StopReason> {
        self.0.push(&mut finder.engine, TraceEvent::new(id, false));
        self.1.push(id, lemma, position)
    }

    #[inline]
    fn on_deletion(&mut self, finder: &mut HintFinder, id: ClauseId) {
        self.0.push(&mut finder.engine, TraceEvent::new(id, true));
    }
}
