//! A pool of worker threads with a shared task queue.

use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::{io, thread};

use crate::Error;

struct TaskQueue<T> {
    next_task: T,
    /// The number of workers that are processing a task, and may still enqueue more.
    active_count: usize,
    is_closed: bool,
}

/// Closes the queue when a worker exits or panics, so that no other worker blocks forever.
struct CloseGuard<'a, T>(&'a Mutex<TaskQueue<T>>, &'a Condvar);

impl<T> Drop for CloseGuard<'_, T> {
    fn drop(&mut self) {
        lock_mutex(self.0).is_closed = true;
        self.1.notify_all();
    }
}

/// Runs `job_count` workers until `next_task` returns `None` and all are idle. `create_worker` is
/// called on each thread with its index, and returns the task handler. After an error or a `Break`,
/// active tasks finish and no new task starts.
pub(crate) fn run_workers<W, J: FnMut(W) -> Result<ControlFlow<()>, Error>>(
    job_count: usize,
    next_task: impl FnMut() -> Result<Option<W>, Error> + Send,
    create_worker: impl Fn(usize) -> J + Sync,
) -> Result<(), Error> {
    let queue = Mutex::new(TaskQueue {
        next_task,
        active_count: 0,
        is_closed: false,
    });
    let queue_changed = Condvar::new();
    let wait_for_task = || {
        let mut queue = lock_mutex(&queue);
        while !queue.is_closed {
            if let Some(task) = (queue.next_task)()? {
                queue.active_count += 1;
                return Ok(Some(task));
            } else if queue.active_count == 0 {
                break;
            }
            queue = queue_changed
                .wait(queue)
                .unwrap_or_else(PoisonError::into_inner);
        }
        Ok::<_, Error>(None)
    };
    let run_worker = |index| {
        let (_guard, mut process_task) = (CloseGuard(&queue, &queue_changed), create_worker(index));
        while let Some(task) = wait_for_task()?
            && process_task(task)?.is_continue()
        {
            lock_mutex(&queue).active_count -= 1;
            queue_changed.notify_all();
        }
        Ok(())
    };
    thread::scope(|scope| {
        let (run_worker, _guard) = (&run_worker, CloseGuard(&queue, &queue_changed));
        let spawn_worker =
            |index| thread::Builder::new().spawn_scoped(scope, move || run_worker(index));
        let threads: io::Result<Vec<_>> = (0..job_count).map(spawn_worker).collect();
        let threads = threads
            .map_err(|error| Error::Setting(format!("cannot start {job_count} jobs: {error}")))?;
        threads.into_iter().try_for_each(|thread| {
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}

/// Ignores poisoning, since a worker's panic is propagated when its thread is joined.
pub(crate) fn lock_mutex<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
