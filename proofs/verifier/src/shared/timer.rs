use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::stop_reason::StopReason;
use crate::{Options, Phase, PhaseSeconds, Progress};

/// Reports progress, times the phases and enforces the deadline. Long loops poll it periodically.
#[derive(Clone)]
pub struct ProgressTimer {
    progress: Progress,
    deadline: Option<Instant>,
    stopwatch: Arc<Mutex<Stopwatch>>,
}

struct Stopwatch {
    phase: Phase,
    phase_start: Instant,
    seconds: PhaseSeconds,
}

impl Stopwatch {
    /// Adds the time since the last call to the current phase, then switches to `phase`.
    fn switch_phase(&mut self, phase: Phase) {
        let phase_start = std::mem::replace(&mut self.phase_start, Instant::now());
        *match std::mem::replace(&mut self.phase, phase) {
            Phase::Reading => &mut self.seconds.reading,
            Phase::FindingHints => &mut self.seconds.finding_hints,
            Phase::FindingInvalidStep => &mut self.seconds.finding_fault,
            Phase::Confirming => &mut self.seconds.confirming,
        } += (self.phase_start - phase_start).as_secs_f64();
    }
}

impl ProgressTimer {
    pub fn start(options: &Options) -> Self {
        options.progress.set_timeout_warning(None);
        Self {
            progress: options.progress.clone(),
            stopwatch: Arc::new(Mutex::new(Stopwatch {
                phase: Phase::Reading,
                phase_start: Instant::now(),
                seconds: PhaseSeconds::default(),
            })),
            deadline: options
                .timeout
                .and_then(|timeout| Instant::now().checked_add(timeout)),
        }
    }

    /// Returns a timer with the same deadline whose progress reports are discarded.
    pub fn without_progress(&self) -> Self {
        Self {
            progress: Progress::default(),
            ..self.clone()
        }
    }

    /// Truncates `items` at the deadline, so the caller must call `check_deadline` afterwards.
    #[inline]
    pub fn take_until_deadline<T>(
        &self,
        items: impl Iterator<Item = T>,
    ) -> impl Iterator<Item = T> {
        let check_item = |(completed_count, item)| {
            self.check_deadline_periodically(completed_count)
                .ok()
                .map(|()| item)
        };
        items.enumerate().map_while(check_item)
    }

    pub fn remaining_time(&self) -> Option<Duration> {
        Some(self.deadline?.saturating_duration_since(Instant::now()))
    }

    /// Starts timing `phase` and resets the reported progress.
    pub fn enter_phase(&self, phase: Phase) -> Result<(), StopReason> {
        self.stopwatch
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .switch_phase(phase);
        self.report_progress(phase, 0, None)
    }

    pub fn phase_seconds(&self) -> PhaseSeconds {
        let mut stopwatch = self
            .stopwatch
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let phase = stopwatch.phase;
        stopwatch.switch_phase(phase);
        stopwatch.seconds
    }

    pub fn report_progress(
        &self,
        phase: Phase,
        completed_count: u64,
        total_count: Option<u64>,
    ) -> Result<(), StopReason> {
        self.progress.set(phase, completed_count, total_count);
        self.check_deadline()
    }

    /// Calls `report_progress` if `completed_count` is a multiple of 256.
    #[inline]
    pub fn report_progress_periodically(
        &self,
        phase: Phase,
        completed_count: usize,
        total_count: usize,
    ) -> Result<(), StopReason> {
        if completed_count.is_multiple_of(256) {
            self.report_progress(phase, completed_count as u64, Some(total_count as u64))
        } else {
            Ok(())
        }
    }

    /// Checks the deadline every 4096 items: reading the time costs more than loading a clause.
    #[inline]
    pub fn check_deadline_periodically(&self, completed_count: usize) -> Result<(), StopReason> {
        if completed_count.is_multiple_of(4096) {
            self.check_deadline()
        } else {
            Ok(())
        }
    }

    #[inline]
    pub fn check_deadline(&self) -> Result<(), StopReason> {
        match self.deadline {
            Some(deadline) if Instant::now() >= deadline => Err(StopReason::TimedOut),
            _ => Ok(()),
        }
    }
}
