//! The host machine of a run.

use serde::{Deserialize, Serialize};

/// A machine, with the properties that affect timings.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Host {
    /// The host name.
    pub name: String,
    /// The kernel name, kernel release and architecture.
    pub system: String,
    /// The CPU model name, if the system reports it.
    pub cpu: Option<String>,
    /// The number of hardware threads available to the process.
    pub threads: usize,
    /// The total physical memory in bytes, if the system reports it.
    pub memory_bytes: Option<u64>,
}

impl Host {
    /// The machine that this process runs on.
    pub fn current() -> Self {
        let uname = rustix::system::uname();
        let system = [uname.sysname(), uname.release(), uname.machine()];
        let kibibytes = read_proc_field("/proc/meminfo", "MemTotal")
            .and_then(|total| total.strip_suffix(" kB")?.parse::<u64>().ok());
        Self {
            name: uname.nodename().to_string_lossy().into_owned(),
            system: system.map(|field| field.to_string_lossy()).join(" "),
            cpu: read_proc_field("/proc/cpuinfo", "model name"),
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            memory_bytes: kibibytes.map(|kibibytes| kibibytes << 10),
        }
    }
}

fn read_proc_field(path: &str, name: &str) -> Option<String> {
    let text = std::fs::read_to_string(path).ok()?;
    let mut pairs = text.lines().filter_map(|line| line.split_once(':'));
    pairs
        .find(|(key, _)| key.trim() == name)
        .map(|(_, value)| value.trim().to_owned())
}
