//! The supervisor: a small process between the caller and one solver. Includes its client.
//!
//! It is a subreaper, so no orphan of the solver escapes the limits, and it terminates them if the
//! caller is killed. It reads a request as one line of JSON on stdin, treats EOF as a stop request,
//! and replies with one line of JSON.
//!
//! A process cannot clean up after SIGKILL, so a separate cleanup process removes the scratch
//! directory. It waits for EOF on a pipe that the caller and its supervisors hold open.

use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGTERM};

use super::launch::{ExitReason, LaunchRequest, ProcessExit};
use super::tree::ProcessScope;
use super::watch::{GRACE_PERIOD, POLL_INTERVAL, SUPERVISOR_VARIABLE, run_and_monitor};

/// The environment variable that passes the scratch directory to the cleanup process.
const CLEANUP_DIRECTORY_VARIABLE: &str = "TOUGHNUT_GUARDED_FOLDER";

/// The value of [`SUPERVISOR_VARIABLE`] for a supervisor that is reused across runs.
const REUSABLE_MODE: &str = "many";

/// The exit status, or the launch error.
type SupervisorReply = Result<ProcessExit, String>;

/// A program that calls [`supervise_if_asked`], and the cleanup process of a scratch directory.
#[derive(Debug)]
pub struct Supervisor {
    program: PathBuf,
    cleanup_process: Child,
    /// Idle supervisors, or `None` if reuse is disabled.
    pub idle_processes: Option<Mutex<Vec<Child>>>,
}

impl Supervisor {
    /// Starts the cleanup process. It inherits the caller's stderr, so `directory` is removed
    /// before a reader of that stream sees EOF.
    ///
    /// # Errors
    ///
    /// If `program` cannot be started.
    pub fn new(program: &Path, directory: &Path) -> io::Result<Self> {
        let cleanup_process = build_command(program)
            .env(CLEANUP_DIRECTORY_VARIABLE, directory)
            .stdout(Stdio::null())
            .spawn()?;
        let program = program.to_owned();
        Ok(Self {
            program,
            cleanup_process,
            idle_processes: None,
        })
    }

    /// Runs a program under a dedicated supervisor.
    ///
    /// # Errors
    ///
    /// If the supervisor or the program cannot be started.
    pub fn run(
        &self,
        launch: &LaunchRequest,
        should_stop: &dyn Fn() -> bool,
    ) -> io::Result<ProcessExit> {
        let lock_idle = || self.idle_processes.as_ref()?.lock().ok();
        let reused_child = lock_idle().and_then(|mut idle_children| idle_children.pop());
        let mut child = reused_child.map_or_else(|| self.spawn_supervisor(), Ok)?;
        let reply = send_request(&mut child, launch, should_stop).ok();
        match reply.and_then(|reply| serde_json::from_str::<SupervisorReply>(&reply).ok()) {
            Some(Ok(exit))
                if exit.reason != ExitReason::Interrupted
                    && child.stdin.is_some()
                    && let Some(mut idle_children) = lock_idle() =>
            {
                idle_children.push(child);
                Ok(exit)
            }
            Some(reply) => child.wait().and(reply.map_err(io::Error::other)),
            None => Err(io::Error::other(format!(
                "its supervisor exited ({})",
                child.wait()?
            ))),
        }
    }

    fn spawn_supervisor(&self) -> io::Result<Child> {
        // The cleanup process also waits for each supervisor that holds its pipe.
        let pipe = self
            .cleanup_process
            .stdin
            .as_ref()
            .ok_or(io::ErrorKind::NotConnected)?;
        build_command(&self.program)
            .env(
                SUPERVISOR_VARIABLE,
                if self.idle_processes.is_some() {
                    REUSABLE_MODE
                } else {
                    "1"
                },
            )
            .stdout(Stdio::piped())
            .stderr(pipe.as_fd().try_clone_to_owned()?)
            .spawn()
            .map_err(|error| io::Error::other(format!("{}: {error}", self.program.display())))
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        let _ = self.cleanup_process.kill();
        let idle_children = self
            .idle_processes
            .take()
            .and_then(|idle_children| idle_children.into_inner().ok());
        // `Child::wait` closes stdin first, and a supervisor exits on EOF.
        for child in idle_children
            .unwrap_or_default()
            .iter_mut()
            .chain([&mut self.cleanup_process])
        {
            let _ = child.wait();
        }
    }
}

/// In a separate process group, a supervisor survives a signal to the caller's group.
fn build_command(program: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .env(SUPERVISOR_VARIABLE, "1")
        .stdin(Stdio::piped())
        .process_group(0);
    command
}

fn send_request(
    child: &mut Child,
    launch: &LaunchRequest,
    should_stop: &dyn Fn() -> bool,
) -> io::Result<String> {
    let pipes = child.stdin.as_mut().zip(child.stdout.as_mut());
    let (input, output) = pipes.ok_or(io::ErrorKind::NotConnected)?;
    input.write_all((serde_json::to_string(launch)? + "\n").as_bytes())?;
    while !is_readable(output, POLL_INTERVAL) {
        if should_stop() {
            child.stdin = None;
        }
    }
    let mut reply = String::new();
    BufReader::new(output).read_line(&mut reply)?;
    Ok(reply)
}

/// EOF counts as readable.
fn is_readable(pipe: &impl AsFd, timeout: Duration) -> bool {
    let timeout = Timespec::try_from(timeout).unwrap_or_default();
    poll(&mut [PollFd::new(pipe, PollFlags::IN)], Some(&timeout)) == Ok(1)
}

/// Runs the supervisor loop if this process was started by [`Supervisor`], and otherwise returns
/// `None`.
///
/// A program that is to supervise calls this first in `main`, and exits if it gives a result.
pub fn supervise_if_asked() -> Option<io::Result<()>> {
    std::env::var_os(SUPERVISOR_VARIABLE).map(|mode| run_supervisor(mode == REUSABLE_MODE))
}

fn run_supervisor(is_reusable: bool) -> io::Result<()> {
    let (is_signalled, was_resumed) = (
        Arc::new(AtomicBool::new(false)),
        Arc::new(AtomicBool::new(false)),
    );
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&is_signalled))?;
    }
    if let Some(directory) = std::env::var_os(CLEANUP_DIRECTORY_VARIABLE) {
        io::copy(&mut io::stdin(), &mut io::sink())?;
        return std::fs::remove_dir_all(directory);
    }
    // SIGSTOP cannot be caught, but the SIGCONT that follows it can.
    signal_hook::flag::register(SIGCONT, Arc::clone(&was_resumed))?;
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    // A crashing solver would otherwise write a core file in the user's directory.
    let core_limit = rustix::process::Rlimit {
        current: Some(0),
        maximum: Some(0),
    };
    rustix::process::setrlimit(rustix::process::Resource::Core, core_limit)?;

    let (input, mut request) = (io::stdin(), String::new());
    while input.read_line(&mut request)? > 0 {
        let launch: LaunchRequest = serde_json::from_str(&std::mem::take(&mut request))?;
        was_resumed.store(false, Ordering::Relaxed);

        let should_stop =
            || is_signalled.load(Ordering::Relaxed) || is_readable(&input, Duration::ZERO);
        let mut reply: SupervisorReply =
            run_and_monitor(&launch, ProcessScope::AllDescendants, &should_stop)
                .map_err(|error| error.to_string());
        if let Ok(exit) = &mut reply {
            // A batch system that cancels a job signals all its processes, in any order. A solver that
            // is signalled first has not crashed.
            if exit.reason == ExitReason::Signaled(SIGTERM) {
                std::thread::sleep(GRACE_PERIOD);
            }
            if should_stop() {
                exit.reason = ExitReason::Interrupted;
            }
            exit.was_suspended |= was_resumed.load(Ordering::Relaxed);
        }
        writeln!(io::stdout(), "{}", serde_json::to_string(&reply)?)?;
        if !is_reusable {
            break;
        }
    }
    Ok(())
}
