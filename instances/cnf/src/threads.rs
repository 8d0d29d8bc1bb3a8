//! A thread pool for work that forks and joins every few milliseconds.

/// Runs `task` in a pool of `thread_count` threads, where it can call [`run_with_helpers`]. It runs
/// on this thread if `thread_count` is 1 or the threads cannot be spawned.
pub fn run_in_pool<R: Send>(thread_count: usize, task: impl FnOnce() -> R + Send) -> R {
    let build_pool = || {
        rayon_core::ThreadPoolBuilder::new()
            .num_threads(thread_count)
            .build()
            .ok()
    };
    match (thread_count > 1).then(build_pool).flatten() {
        Some(pool) => pool.install(task),
        None => task(),
    }
}

/// Runs `main_task` on this thread, and spawns `helpers` in the pool. This thread then runs any
/// unstarted helpers, so it never waits for an unscheduled thread. Outside a pool `helpers` are
/// skipped, so `main_task` or the caller must finish the remaining work.
pub fn run_with_helpers<R>(
    helpers: impl IntoIterator<Item = impl FnOnce() + Send>,
    main_task: impl FnOnce() -> R,
) -> R {
    if rayon_core::current_thread_index().is_none() {
        return main_task();
    }
    rayon_core::in_place_scope(|scope| {
        for helper in helpers {
            scope.spawn(|_| helper());
        }
        main_task()
    })
}
