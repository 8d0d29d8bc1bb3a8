//! Long calls that release the interpreter and stop on Ctrl-C.
//!
//! Python runs signal handlers only on its main thread, and only when polled. The task therefore
//! runs on another thread, while the caller waits and polls for signals.

use std::cell::OnceCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use toughnut_common::BackgroundTask;

use crate::error::to_py_error;

/// The time that an interrupted task has to terminate its processes and remove its files.
const GRACE_PERIOD: Duration = Duration::from_secs(2);
const YIELD_INTERVAL: usize = 1 << 16;

/// Runs `body`, and sets its stop flag if a signal handler raises an exception meanwhile.
pub fn run_interruptible<T: Send + 'static>(
    py: Python<'_>,
    body: impl FnOnce(&Arc<AtomicBool>) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let stop = Arc::new(AtomicBool::new(false));
    let stop_flag = Arc::clone(&stop);
    // The unwinding of `unwind_if_stopped` must not reach the caller.
    let task =
        BackgroundTask::spawn(move || panic::catch_unwind(AssertUnwindSafe(|| body(&stop_flag))));
    let task =
        task.map_err(|io_error| to_py_error(format!("cannot start a thread: {io_error}")))?;
    py.detach(move || {
        let interruption = OnceCell::new();
        let result = task.join_unless(&|| {
            if interruption.get().is_none()
                && let Err(exception) = Python::attach(|py| py.check_signals())
            {
                stop.store(true, Ordering::Relaxed);
                interruption.get_or_init(|| (exception, Instant::now()));
            }
            interruption
                .get()
                .is_some_and(|(_, time)| time.elapsed() > GRACE_PERIOD)
        });
        match interruption.into_inner() {
            Some((exception, _)) => Err(exception),
            None => result
                .expect("the task is detached only after an interruption")
                .unwrap_or_else(|payload| panic::resume_unwind(payload)),
        }
    })
}

/// Ends the thread of [`run_interruptible`] if it is stopped, from code that cannot return an
/// error. The result of a stopped thread is ignored, and this way of unwinding prints nothing.
pub fn unwind_if_stopped(stop: &AtomicBool) {
    if stop.load(Ordering::Relaxed) {
        panic::resume_unwind(Box::new(()));
    }
}

/// Releases the GIL and checks for signals every `YIELD_INTERVAL` iterations of a loop.
pub fn yield_periodically(py: Python<'_>, index: usize) -> PyResult<()> {
    if !(index + 1).is_multiple_of(YIELD_INTERVAL) {
        return Ok(());
    }
    py.detach(|| ());
    py.check_signals()
}
