//! Reads a program's output without ever blocking on it.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::transcript::Transcript;
use super::tree::ProcessTree;

/// The maximum poll timeout on systems without a pidfd.
const FALLBACK_POLL_INTERVAL: Duration = Duration::from_millis(2);

/// The program's stdout and stderr, each `None` after EOF.
pub(super) struct OutputPipes {
    readers: [Option<File>; 2],
    buffer: Vec<u8>,
}

impl OutputPipes {
    pub fn new(pipes: [Option<OwnedFd>; 2]) -> io::Result<Self> {
        for pipe in pipes.iter().flatten() {
            rustix::io::ioctl_fionbio(pipe, true)?;
        }
        Ok(Self {
            readers: pipes.map(|pipe| pipe.map(File::from)),
            buffer: vec![0; 1 << 16],
        })
    }

    /// Blocks until there is output, the program exits, or `timeout` elapses.
    pub fn wait(&self, tree: &ProcessTree, timeout: Duration) -> io::Result<()> {
        let mut poll_fds: Vec<_> = self
            .readers
            .iter()
            .flatten()
            .map(|pipe| PollFd::new(pipe, PollFlags::IN))
            .collect();
        let timeout = match tree.pidfd() {
            Some(pidfd) => {
                poll_fds.push(PollFd::new(pidfd, PollFlags::IN));
                timeout
            }
            None => timeout.min(FALLBACK_POLL_INTERVAL),
        };
        let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
        match poll(&mut poll_fds, Some(&timeout)) {
            Ok(_) | Err(rustix::io::Errno::INTR) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    /// Reads each pipe once, so that endless output cannot keep the limits from being checked.
    /// Returns whether any bytes were read.
    pub fn read_available(&mut self, transcript: &mut Transcript) -> io::Result<bool> {
        let mut has_read = false;
        let sinks = [Transcript::write_stdout, Transcript::write_stderr];
        for (reader, sink) in self.readers.iter_mut().zip(sinks) {
            let Some(pipe) = reader else { continue };
            match pipe.read(&mut self.buffer) {
                Ok(0) => *reader = None,
                Ok(length) => {
                    sink(transcript, &self.buffer[..length])?;
                    has_read = true;
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                Err(error) => return Err(error),
            }
        }
        Ok(has_read)
    }

    /// Reads the output left by terminated processes. The iteration limit exceeds any pipe's
    /// capacity, and ensures termination if a writer could not be killed.
    pub fn drain(&mut self, transcript: &mut Transcript) -> io::Result<()> {
        for _ in 0..256 {
            if !self.read_available(transcript)? {
                break;
            }
        }
        Ok(())
    }
}
