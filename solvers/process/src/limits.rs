//! Resource limits and resource usage.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Limits on a solver and every process that it starts. They need neither root nor cgroups.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// Wall-clock time.
    pub time: Option<Duration>,
    /// Resident memory in bytes, summed over the processes.
    pub memory: Option<u64>,
    /// User and system time, summed over the processes.
    pub cpu_time: Option<Duration>,
}

impl Limits {
    /// Limits on wall-clock time and on bytes of memory; `None` is no limit.
    pub fn new(time: Option<Duration>, memory: Option<u64>) -> Self {
        Self {
            time,
            memory,
            cpu_time: None,
        }
    }

    pub(crate) fn is_time_exceeded(&self, usage: &Usage) -> bool {
        self.time.is_some_and(|limit| usage.wall >= limit)
            || self.cpu_time.is_some_and(|limit| usage.cpu >= limit)
    }

    pub(crate) fn is_memory_exceeded(&self, usage: &Usage) -> bool {
        self.memory.is_some_and(|limit| usage.peak_memory > limit)
    }
}

/// The resource usage of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Usage {
    /// Time from the start until the solver ended or was stopped.
    pub wall: Duration,
    /// User and system time of all its processes.
    pub cpu: Duration,
    /// Peak resident memory in bytes.
    pub peak_memory: u64,
}
