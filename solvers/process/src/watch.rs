//! The loop that enforces the limits on a running program.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::Signal;

use super::launch::{ExitReason, LaunchRequest, ProcessExit};
use super::pipes::OutputPipes;
use super::transcript::Transcript;
use super::tree::{self, ProcessScope, ProcessTree};
use crate::Usage;

/// The interval for sampling resource usage and polling for a stop request.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// The time between SIGTERM and SIGKILL.
pub(super) const GRACE_PERIOD: Duration = Duration::from_millis(250);
/// Minimum gap between polls that indicates a suspension, for example by a cgroup freezer.
const SUSPENSION_THRESHOLD: Duration = Duration::from_secs(5);
/// The environment variable that marks a supervisor. Its children do not inherit it.
pub(super) const SUPERVISOR_VARIABLE: &str = "TOUGHNUT_SUPERVISOR";

/// Runs the program as a child of this process, which may have other children.
///
/// # Errors
///
/// If the program cannot be started, or its output cannot be stored.
pub fn run_unsupervised(
    launch: &LaunchRequest,
    should_stop: &dyn Fn() -> bool,
) -> io::Result<ProcessExit> {
    run_and_monitor(launch, ProcessScope::Child, should_stop)
}

pub(super) fn run_and_monitor(
    launch: &LaunchRequest,
    scope: ProcessScope,
    should_stop: &dyn Fn() -> bool,
) -> io::Result<ProcessExit> {
    let mut transcript = Transcript::create(Path::new(&launch.directory), launch.max_answer_bytes)?;
    let mut command = build_command(launch);
    let start = Instant::now();
    let mut child = command.spawn().map_err(|error| match error.kind() {
        // The program exists, so `NotFound` refers to its interpreter.
        io::ErrorKind::NotFound if Path::new(&launch.program).exists() => io::Error::other(
            "its interpreter is missing; is its `#!` line right, and free of a carriage return?",
        ),
        _ => error,
    })?;
    let pipes = [
        child.stdout.take().map(OwnedFd::from),
        child.stderr.take().map(OwnedFd::from),
    ];
    // From here on, dropping the tree kills and reaps the child, also on an early return.
    let mut tree = ProcessTree::new(child, scope);
    let mut pipes = OutputPipes::new(pipes)?;

    let limits = &launch.limits;
    let mut usage = Usage::default();
    let mut was_suspended = false;
    let mut next_sample_time = POLL_INTERVAL;
    let stop_reason = loop {
        let remaining_time = limits
            .time
            .map_or(POLL_INTERVAL, |limit| limit.saturating_sub(start.elapsed()));
        pipes.wait(&tree, remaining_time.min(POLL_INTERVAL))?;
        pipes.read_available(&mut transcript)?;
        let has_exited = tree.has_leader_exited()?;
        let previous_wall_time = std::mem::replace(&mut usage.wall, start.elapsed());
        was_suspended |= usage.wall - previous_wall_time >= SUSPENSION_THRESHOLD;
        if !has_exited && usage.wall >= next_sample_time {
            next_sample_time = usage.wall + POLL_INTERVAL;
            let sample = tree.sample_usage(limits.memory);
            usage.cpu = usage.cpu.max(sample.cpu);
            usage.peak_memory = usage.peak_memory.max(sample.resident_bytes);
            was_suspended |= sample.is_stopped;
        }
        if limits.is_time_exceeded(&usage) {
            break Some(ExitReason::Timeout);
        } else if has_exited {
            break None;
        } else if limits.is_memory_exceeded(&usage) {
            break Some(ExitReason::Memout);
        } else if should_stop() {
            break Some(ExitReason::Interrupted);
        }
    };

    if matches!(
        stop_reason,
        Some(ExitReason::Timeout | ExitReason::Interrupted)
    ) {
        tree.send_signal(Signal::TERM);
        let sigterm_time = Instant::now();
        while !tree.has_leader_exited()? && sigterm_time.elapsed() < GRACE_PERIOD {
            pipes.wait(&tree, POLL_INTERVAL)?;
            pipes.read_available(&mut transcript)?;
        }
    }
    let exit = tree.destroy();
    pipes.drain(&mut transcript)?;

    // The kernel's totals also include usage after the last sample.
    usage.cpu = usage.cpu.max(exit.cpu);
    usage.peak_memory = usage.peak_memory.max(exit.peak_memory);
    let reason = stop_reason.unwrap_or(match (exit.status.code(), exit.status.signal()) {
        _ if limits.is_time_exceeded(&usage) => ExitReason::Timeout,
        _ if limits.is_memory_exceeded(&usage) => ExitReason::Memout,
        (Some(code), _) => ExitReason::Exited(code),
        (None, signal) => ExitReason::Signaled(signal.unwrap_or_default()),
    });
    let (answer_overflowed, last_error_line) = transcript.finish()?;
    Ok(ProcessExit {
        reason,
        output: String::new(),
        usage,
        answer_overflowed,
        last_error_line,
        was_suspended,
    })
}

fn build_command(launch: &LaunchRequest) -> Command {
    let mut command = Command::new(&launch.program);
    command
        .args(&launch.arguments)
        .env("TMPDIR", &launch.directory)
        .env_remove(SUPERVISOR_VARIABLE)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .process_group(0);
    if let Some(directory) = &launch.working_directory {
        command.current_dir(directory);
    }
    tree::set_parent_death_signal(&mut command);
    command
}
