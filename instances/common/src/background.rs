//! Background tasks, which the caller can detach if they cannot be interrupted.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{io, panic, thread};

const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// The stack size of a main thread.
const STACK_BYTES: usize = 8 << 20;

/// A function that runs on its own thread. If this is dropped, the thread is detached.
pub struct BackgroundTask<T> {
    thread: thread::JoinHandle<T>,
    /// Disconnects when the function returns or panics.
    completion: Receiver<()>,
}

impl<T: Send + 'static> BackgroundTask<T> {
    /// Runs `task` on a new thread.
    ///
    /// # Errors
    /// If the thread cannot be created.
    pub fn spawn(task: impl FnOnce() -> T + Send + 'static) -> io::Result<Self> {
        let (sender, completion) = mpsc::channel();
        let thread = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || {
                let _sender = sender;
                task()
            })?;
        Ok(Self { thread, completion })
    }

    /// Waits for the result, and propagates a panic. Once `should_stop` returns true, detaches the
    /// thread and returns `None`.
    pub fn join_unless(self, should_stop: &dyn Fn() -> bool) -> Option<T> {
        while self.completion.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            if should_stop() {
                return None;
            }
        }
        let result = self.thread.join();
        Some(result.unwrap_or_else(|payload| panic::resume_unwind(payload)))
    }
}
