//! Conflict analysis: traverses the implication graph from a falsified clause back to the lemma's
//! assumptions. The visited reason clauses, in trail order, are the lemma's hints.

use std::ops::Range;

use crate::arena::{Arena, ClauseRef, USED};
use crate::propagator::Propagator;
use crate::trail::VariableInfo;
use crate::types::{ClauseId, Hint, Literal};

#[derive(Clone, Default)]
pub struct ConflictAnalysis {
    /// Indexed by variable: whether the lemma assumes it, or the hints so far derive it.
    seen: Vec<bool>,
    /// The first `seen_count` entries hold one literal per seen variable. The length exceeds the
    /// variable count, so that an entry can be written before it is known to be new.
    queue: Vec<Literal>,
    seen_count: usize,
    /// The number of leading `queue` entries that are literals of the lemma.
    assumption_count: usize,
    /// The index of the first `queue` entry whose reason has not been traversed.
    queue_head: usize,
    positions: Vec<u32>,
    /// One bit per trail position above the root. All zero between calls.
    bitmap: Vec<u64>,
    /// Clauses used as hints for the first time, which are not yet watched as core clauses.
    pub newly_used: Vec<ClauseId>,
}

impl ConflictAnalysis {
    /// Resets the analysis for `lemma`. Its literals are assumed false, so they need no reasons.
    pub fn begin_lemma(&mut self, lemma: &[Literal], literal_count: usize) {
        self.clear_seen_from(0);
        if self.seen.len() < literal_count / 2 {
            self.seen.resize(literal_count / 2, false);
            self.queue.resize(self.seen.len() + 1, Literal::TRUE);
        }
        self.enqueue(lemma);
        (self.assumption_count, self.queue_head) = (self.seen_count, self.seen_count);
    }

    /// Clears the seen flags of all variables except the lemma's.
    pub fn restart(&mut self) {
        self.clear_seen_from(self.assumption_count);
    }

    fn clear_seen_from(&mut self, checkpoint: usize) {
        for literal in &self.queue[checkpoint..self.seen_count] {
            self.seen[literal.variable()] = false;
        }
        (self.seen_count, self.queue_head) = (checkpoint, checkpoint);
    }

    pub fn has_seen(&self, literal: Literal) -> bool {
        self.seen[literal.variable()]
    }

    /// One literal per seen variable. After a RUP check, all of these literals are false.
    pub fn seen_literals(&self) -> &[Literal] {
        &self.queue[..self.seen_count]
    }

    /// The number of seen variables, to pass to `append_reasons` and `backtrack`.
    pub fn checkpoint(&self) -> usize {
        self.seen_count
    }

    /// Marks the variables of `literals` as seen. Branchless, since the flag is unpredictable.
    #[inline]
    fn enqueue(&mut self, literals: &[Literal]) {
        let mut seen_count = self.seen_count;
        let (seen, queue) = (&mut self.seen[..], &mut self.queue[..]);
        for &literal in literals {
            queue[seen_count] = literal;
            seen_count += usize::from(!std::mem::replace(&mut seen[literal.variable()], true));
        }
        self.seen_count = seen_count;
    }

    /// Marks `clause` as hot and as used by a hint.
    #[inline]
    pub fn mark_used(&mut self, arena: &mut Arena, clause: ClauseRef) {
        arena.mark_hot(clause);
        if !arena.has_flags(clause, USED) {
            arena.set_flags(clause, USED);
            self.newly_used.push(arena.id(clause));
        }
    }

    /// Marks `conflict` and, transitively, the reasons of its literals as used.
    #[inline]
    pub fn explain_conflict(&mut self, propagator: &mut Propagator, conflict: ClauseRef) {
        self.mark_used(&mut propagator.arena, conflict);
        self.enqueue(propagator.arena.literals(conflict));
        self.traverse_reasons(propagator);
    }

    /// Marks the reasons that `literal` transitively depends on as used.
    pub fn explain_literal(&mut self, propagator: &mut Propagator, literal: Literal) {
        self.enqueue(&[literal]);
        self.traverse_reasons(propagator);
    }

    #[inline]
    fn traverse_reasons(&mut self, propagator: &mut Propagator) {
        while self.queue_head < self.seen_count {
            let reason = propagator.trail.reason(self.queue[self.queue_head]);
            self.queue_head += 1;
            if reason != ClauseRef::NONE {
                self.mark_used(&mut propagator.arena, reason);
                self.enqueue(propagator.arena.literals(reason));
            }
        }
    }

    /// Appends the reasons of the variables in `trail_range` that were seen since `checkpoint`.
    pub fn append_reasons(
        &mut self,
        propagator: &Propagator,
        checkpoint: usize,
        trail_range: Range<usize>,
        hints: &mut Vec<Hint>,
    ) {
        let Propagator { arena, trail, .. } = propagator;
        let seen = &self.queue[checkpoint.max(self.assumption_count)..self.seen_count];
        // Positions above the root are sorted with a bitmap, which costs less than assigning them.
        let base = trail_range.start.max(trail.root_length());
        let word_count = trail_range.end.saturating_sub(base).div_ceil(64);
        self.bitmap.resize(self.bitmap.len().max(word_count), 0);
        self.positions.clear();
        for &literal in seen {
            let VariableInfo { reason, position } = trail.variable_info(literal);
            if reason != ClauseRef::NONE && trail_range.contains(&(position as usize)) {
                match (position as usize).checked_sub(base) {
                    Some(bit) => self.bitmap[bit / 64] |= 1 << (bit % 64),
                    None => self.positions.push(position),
                }
            }
        }
        self.positions.sort_unstable();
        for (word_start, word) in (base as u32..)
            .step_by(64)
            .zip(&mut self.bitmap[..word_count])
        {
            while *word != 0 {
                self.positions.push(word_start + word.trailing_zeros());
                *word &= *word - 1;
            }
        }
        hints.extend(self.positions.iter().map(|&position| {
            Hint::unit(arena.id(trail.reason(trail.literals()[position as usize])))
        }));
    }

    /// Truncates the trail to `length`. Variables seen since `checkpoint` are unmarked if that
    /// unassigns them.
    pub fn backtrack(&mut self, propagator: &mut Propagator, checkpoint: usize, length: usize) {
        let mut retained_count = checkpoint;
        for index in checkpoint..self.seen_count {
            let literal = self.queue[index];
            let is_retained = propagator.trail.position(literal) < length;
            self.seen[literal.variable()] = is_retained;
            self.queue[retained_count] = literal;
            retained_count += usize::from(is_retained);
        }
        (self.seen_count, self.queue_head) = (retained_count, retained_count);
        propagator.trail.truncate(length);
    }
}
