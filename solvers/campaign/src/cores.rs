//! Assigns disjoint CPU sets to parallel jobs.

use std::collections::BTreeMap;
use std::fs;

/// Returns each job's CPU set, or `None` if `job_count` is below 2 or exceeds the CPU count.
pub(crate) fn assign_cpu_sets(job_count: usize) -> Option<Vec<Vec<usize>>> {
    // The hardware threads of one core list the same siblings.
    let mut cores: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for processor in affinity::list_allowed_cpus() {
        let path = format!("/sys/devices/system/cpu/cpu{processor}/topology/thread_siblings_list");
        let siblings = fs::read_to_string(path).unwrap_or_else(|_| processor.to_string());
        cores.entry(siblings).or_default().push(processor);
    }
    let mut cores = Vec::from_iter(cores.into_values());
    cores.sort();
    partition_cores(cores, job_count)
}

/// Assigns entire physical cores if there are enough, since hardware threads of one core contend
/// for its resources.
fn partition_cores(mut cores: Vec<Vec<usize>>, job_count: usize) -> Option<Vec<Vec<usize>>> {
    if cores.len() < job_count {
        cores = cores
            .concat()
            .into_iter()
            .map(|thread| vec![thread])
            .collect();
    }
    (2..=cores.len()).contains(&job_count).then(|| {
        cores
            .chunks(cores.len() / job_count)
            .take(job_count)
            .map(<[_]>::concat)
            .collect()
    })
}

pub(crate) use affinity::pin_current_thread;

#[cfg(target_os = "linux")]
mod affinity {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

    pub fn list_allowed_cpus() -> Vec<usize> {
        let set = sched_getaffinity(None).unwrap_or_default();
        (0..CpuSet::MAX_CPU)
            .filter(|&processor| set.is_set(processor))
            .collect()
    }

    /// Sets the CPU affinity of the calling thread, which child processes inherit. Returns true on
    /// success.
    pub fn pin_current_thread(processors: &[usize]) -> bool {
        let mut set = CpuSet::new();
        processors.iter().for_each(|&processor| set.set(processor));
        sched_setaffinity(None, &set).is_ok()
    }
}

#[cfg(not(target_os = "linux"))]
mod affinity {
    pub fn list_allowed_cpus() -> Vec<usize> {
        Vec::new()
    }

    pub fn pin_current_thread(_: &[usize]) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::partition_cores;

    #[test]
    fn jobs_share_a_core_only_if_cores_are_too_few() {
        let partition =
            |job_count| partition_cores(vec![vec![0, 3], vec![1, 4], vec![2, 5]], job_count);
        assert_eq!(partition(2), Some(vec![vec![0, 3], vec![1, 4]]));
        assert_eq!(partition(4), Some(vec![vec![0], vec![3], vec![1], vec![4]]));
        assert_eq!((partition(1), partition(7)), (None, None));
    }
}
