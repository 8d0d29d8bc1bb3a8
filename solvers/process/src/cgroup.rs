//! Counts the kernel's out-of-memory kills in this process's control group.
//!
//! Slurm and containers limit memory with a control group. Past that limit the kernel sends SIGKILL,
//! which only this counter distinguishes from other SIGKILLs.

use std::fs;
use std::path::Path;

/// Returns the OOM kill count of this process's cgroup, or `None` without cgroup support.
pub fn count_oom_kills() -> Option<u64> {
    let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
    read_oom_kills(Path::new("/sys/fs/cgroup"), &groups)
}

fn read_oom_kills(mount: &Path, groups: &str) -> Option<u64> {
    groups.lines().find_map(|line| {
        let (root, file, group) = match line.split_once(':')?.1.split_once(":/")? {
            ("", group) => (mount.to_owned(), "memory.events", group),
            ("memory", group) => (mount.join("memory"), "memory.oom_control", group),
            _ => return None,
        };
        // A group without the memory controller is counted in the nearest ancestor that has it.
        let read_events = |group: &Path| fs::read_to_string(root.join(group).join(file)).ok();
        let text = Path::new(group).ancestors().find_map(read_events)?;
        text.lines()
            .find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_versions_of_control_groups_are_read() {
        let directory = tempfile::tempdir().unwrap();
        let mount = directory.path();
        fs::create_dir_all(mount.join("memory/job")).unwrap();
        fs::create_dir_all(mount.join("job/task")).unwrap();
        fs::write(mount.join("job/memory.events"), "oom 9\noom_kill 2\n").unwrap();
        fs::write(
            mount.join("memory/job/memory.oom_control"),
            "oom_kill_disable 0\noom_kill 3\n",
        )
        .unwrap();
        assert_eq!(read_oom_kills(mount, "0::/job/task\n"), Some(2));
        assert_eq!(
            read_oom_kills(mount, "5:cpu:/job\n4:memory:/job\n0::/\n"),
            Some(3)
        );
    }
}
