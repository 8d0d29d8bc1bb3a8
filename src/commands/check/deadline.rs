//! A timeout that also covers blocking operations, such as opening a named pipe with no writer.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use toughnut_common::BackgroundTask;

/// Extra time after the deadline for a task to stop, report and clean up.
const GRACE_PERIOD: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    pub fn after(timeout: Option<Duration>) -> Self {
        Self(timeout.and_then(|timeout| Instant::now().checked_add(timeout)))
    }

    pub fn remaining_time(self) -> Option<Duration> {
        Some(self.0?.saturating_duration_since(Instant::now()))
    }

    pub fn has_passed(self) -> bool {
        self.remaining_time() == Some(Duration::ZERO)
    }

    /// Returns `None` on timeout. The thread then keeps running, so the process must exit soon.
    pub fn run_task<T: Send + 'static>(
        self,
        operation: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<Option<T>> {
        let Some(deadline) = self.0 else {
            return operation().map(Some);
        };
        let task = BackgroundTask::spawn(operation)?;
        task.join_unless(&|| deadline.elapsed() > GRACE_PERIOD)
            .transpose()
    }
}

/// A writer that fails once the deadline has passed.
pub struct DeadlineWriter<W>(pub Deadline, pub W);

impl<W: Write> Write for DeadlineWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.has_passed() {
            return Err(io::ErrorKind::TimedOut.into());
        }
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}
