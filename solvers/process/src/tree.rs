//! A started program together with every process that it starts.
//!
//! The leader is reaped only after the last signal to its group, so the group ID cannot have
//! been reused. Descendants outside the group are found in `/proc`, on Linux only.
#![allow(unsafe_code)]

use std::fs;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use procfs_core::FromRead;
use procfs_core::process::{SmapsRollup, Stat};
use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions};

/// The timeout for reaping killed orphans, which may be in uninterruptible sleep.
const REAP_TIMEOUT: Duration = Duration::from_secs(10);
const MAXRSS_UNIT: u64 = if cfg!(target_vendor = "apple") {
    1
} else {
    1024
};

/// Which processes belong to the run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ProcessScope {
    /// The child's group and its descendants.
    Child,
    /// Every descendant of this process, which adopts orphans and has no other children.
    AllDescendants,
}

pub(super) struct ProcessTree {
    leader: Pid,
    scope: ProcessScope,
    pidfd: Option<OwnedFd>,
    is_destroyed: bool,
}

/// A snapshot of the total resource usage of all processes.
pub(super) struct UsageSample {
    pub resident_bytes: u64,
    pub cpu: Duration,
    /// Whether all processes are stopped by a signal.
    pub is_stopped: bool,
}

/// The leader's status, and the resource usage of the reaped processes.
#[derive(Default)]
pub(super) struct ExitUsage {
    pub status: ExitStatus,
    pub cpu: Duration,
    pub peak_memory: u64,
}

impl ProcessTree {
    pub fn new(child: Child, scope: ProcessScope) -> Self {
        let leader = Pid::from_child(&child);
        #[cfg(target_os = "linux")]
        let pidfd = process::pidfd_open(leader, process::PidfdFlags::empty()).ok();
        #[cfg(not(target_os = "linux"))]
        let pidfd = None;
        Self {
            leader,
            scope,
            pidfd,
            is_destroyed: false,
        }
    }

    /// A descriptor that becomes readable when the leader exits (Linux only).
    pub fn pidfd(&self) -> Option<&OwnedFd> {
        self.pidfd.as_ref()
    }

    pub fn has_leader_exited(&self) -> io::Result<bool> {
        let wait_options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(process::waitid(WaitId::Pid(self.leader), wait_options)?.is_some())
    }

    /// Samples the resource usage of all processes. Without `/proc`, the usage is zero.
    ///
    /// Summed RSS counts a shared page once per process. If it exceeds `memory_limit`, the slower
    /// proportional set size (PSS) is read, which counts each page once.
    pub fn sample_usage(&self, memory_limit: Option<u64>) -> UsageSample {
        let (mut page_count, mut tick_count, mut stopped_count, mut running_count) = (0, 0, 0, 0);
        let members = self.list_members();
        for member in &members {
            let Ok(stat) = Stat::from_file(format!("/proc/{member}/stat")) else {
                continue;
            };
            // Sum the user and system time of the process and of its reaped children.
            tick_count += stat.utime + stat.stime + (stat.cutime + stat.cstime).unsigned_abs();
            page_count += stat.rss;
            match stat.state {
                'T' => stopped_count += 1,
                'Z' => {}
                _ => running_count += 1,
            }
        }
        let mut resident_bytes = page_count * rustix::param::page_size() as u64;
        if members.len() > 1 && memory_limit.is_some_and(|limit| resident_bytes > limit) {
            let proportional_sizes = members.iter().filter_map(read_pss_bytes);
            resident_bytes = proportional_sizes
                .reduce(u64::saturating_add)
                .unwrap_or(resident_bytes);
        }
        UsageSample {
            resident_bytes,
            cpu: Duration::from_secs(tick_count) / rustix::param::clock_ticks_per_second() as u32,
            is_stopped: stopped_count > 0 && running_count == 0,
        }
    }

    pub fn send_signal(&self, signal: Signal) {
        // List the processes before signalling, since a dead parent's children cannot be found.
        let members = self.list_members();
        let _ = process::kill_process_group(self.leader, signal);
        for member in members {
            if process::getpgid(Some(member)) != Ok(self.leader) {
                let _ = process::kill_process(member, signal);
            }
        }
    }

    /// Kills and reaps every process in scope.
    pub fn destroy(&mut self) -> ExitUsage {
        self.is_destroyed = true;
        self.send_signal(Signal::KILL);
        let mut exit = ExitUsage::default();
        if let Ok(Some(status)) = exit.reap_child(self.leader.as_raw_pid(), 0) {
            exit.status = status;
        }
        let start = Instant::now();
        while self.scope == ProcessScope::AllDescendants && start.elapsed() < REAP_TIMEOUT {
            match exit.reap_child(-1, libc::WNOHANG) {
                Ok(Some(_)) => {}
                Ok(None) => {
                    for orphan in self.list_members() {
                        let _ = process::kill_process(orphan, Signal::KILL);
                    }
                    std::thread::sleep(Duration::from_millis(1));
                }
                Err(_no_child_is_left) => break,
            }
        }
        exit
    }

    fn list_members(&self) -> Vec<Pid> {
        let mut members = match self.scope {
            ProcessScope::Child => vec![self.leader],
            ProcessScope::AllDescendants => list_children(process::getpid()),
        };
        let mut index = 0;
        while let Some(&member) = members.get(index) {
            members.extend(list_children(member));
            index += 1;
        }
        members
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        if !self.is_destroyed {
            self.destroy();
        }
    }
}

impl ExitUsage {
    /// Reaps one child and adds its resource usage. Neither std nor rustix returns the usage.
    fn reap_child(
        &mut self,
        pid: libc::pid_t,
        flags: libc::c_int,
    ) -> io::Result<Option<ExitStatus>> {
        let mut status = 0;
        let mut usage = MaybeUninit::<libc::rusage>::zeroed();
        // SAFETY: both pointers are to live locals of the types that wait4 writes.
        match unsafe { libc::wait4(pid, &raw mut status, flags, usage.as_mut_ptr()) } {
            0 => Ok(None),
            -1 => match io::Error::last_os_error() {
                error if error.kind() == io::ErrorKind::Interrupted => self.reap_child(pid, flags),
                error => Err(error),
            },
            _ => {
                // SAFETY: rusage holds only integers, so it was valid when zeroed and still is.
                let usage = unsafe { usage.assume_init() };
                self.cpu += to_duration(usage.ru_utime) + to_duration(usage.ru_stime);
                let peak_bytes = u64::try_from(usage.ru_maxrss).unwrap_or(0) * MAXRSS_UNIT;
                self.peak_memory = self.peak_memory.max(peak_bytes);
                Ok(Some(ExitStatus::from_raw(status)))
            }
        }
    }
}

fn to_duration(time: libc::timeval) -> Duration {
    Duration::from_secs(time.tv_sec.try_into().unwrap_or(0))
        + Duration::from_micros(time.tv_usec.try_into().unwrap_or(0))
}

fn read_pss_bytes(process: &Pid) -> Option<u64> {
    let rollup = SmapsRollup::from_file(format!("/proc/{process}/smaps_rollup")).ok()?;
    rollup
        .memory_map_rollup
        .0
        .first()?
        .extension
        .map
        .get("Pss")
        .copied()
}

fn list_children(parent: Pid) -> Vec<Pid> {
    let threads = fs::read_dir(format!("/proc/{parent}/task"))
        .into_iter()
        .flatten()
        .flatten();
    let child_lists: Vec<_> = threads
        .filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok())
        .collect();
    let pids = child_lists.iter().flat_map(|list| list.split_whitespace());
    pids.filter_map(|pid| Pid::from_raw(pid.parse().ok()?))
        .collect()
}

/// Makes the kernel send SIGKILL to the program when its supervisor dies.
#[cfg(target_os = "linux")]
pub(super) fn set_parent_death_signal(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    let supervisor = process::getpid();
    let set_signal = move || {
        process::set_parent_process_death_signal(Some(Signal::KILL))?;
        // The supervisor may have died before the signal was set.
        if process::getppid() == Some(supervisor) {
            Ok(())
        } else {
            Err(rustix::io::Errno::SRCH.into())
        }
    };
    // SAFETY: the closure makes two system calls and neither allocates nor locks, so it may run
    // between fork and exec.
    unsafe { command.pre_exec(set_signal) };
}

#[cfg(not(target_os = "linux"))]
pub(super) fn set_parent_death_signal(_: &mut Command) {}
