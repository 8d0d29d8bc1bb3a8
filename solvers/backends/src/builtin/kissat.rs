//! Kissat as a backend.

use std::ffi::CString;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::panic::resume_unwind;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use toughnut_cnf::Formula;

use super::adapter::{self, SearchResult};
use super::c_stream::CStream;
use super::kissat_handle::{self, KissatHandle, SearchHandle, Terminator};
use super::solver_option::SolverOption;
use crate::{Answer, Backend, Error, Statistics, Task};

const NAME: &str = "kissat-builtin";
const POLL_INTERVAL: Duration = Duration::from_millis(5);
/// The usual stack size of a main thread, since Kissat recurses.
const STACK_BYTES: usize = 8 << 20;

/// Kissat, on a thread of this process. It writes binary DRAT. Like Rust's own allocator, it aborts
/// the process if memory runs out.
#[derive(Clone, Debug, Default)]
pub struct Kissat {
    options: Vec<String>,
}

impl Kissat {
    /// Kissat with options as on its command line: `--eliminate=0`, `--no-chrono`, `--unsat`.
    ///
    /// # Errors
    ///
    /// If an option is unknown, or a value is out of range.
    pub fn with_options(options: &[impl AsRef<str>]) -> Result<Self, Error> {
        let options = Vec::from_iter(options.iter().map(|option| option.as_ref().to_owned()));
        let solver = Self { options };
        solver.create_solver(None)?;
        Ok(solver)
    }

    /// Like [`Backend::solve`], but polls `stop` on this thread during the search. Once it returns
    /// true, the answer is [`Interrupted`](crate::UnknownReason::Interrupted), unless Kissat has
    /// already finished.
    ///
    /// # Errors
    ///
    /// The errors of [`Backend::solve`].
    pub fn solve_until(&self, task: &Task<'_>, stop: &dyn Fn() -> bool) -> Result<Answer, Error> {
        self.run_search(task, &[], stop)
    }

    /// Like [`Backend::solve`], but prepends the binary `steps` to the proof. If they derive the
    /// task's formula from another formula, the proof refutes that formula.
    ///
    /// # Errors
    ///
    /// The errors of [`Backend::solve`].
    pub fn solve_with_prefix(&self, task: &Task<'_>, steps: &[u8]) -> Result<Answer, Error> {
        self.run_search(task, steps, &|| false)
    }

    fn run_search(
        &self,
        task: &Task<'_>,
        steps: &[u8],
        stop: &dyn Fn() -> bool,
    ) -> Result<Answer, Error> {
        let solver = self.create_solver(task.seed)?;
        let write_error = Error::from_write(task.proof.unwrap_or(Path::new("")));
        adapter::solve_task(task, |formula, proof, statistics| {
            let mut file = proof.map(|proof| proof.file);
            file.iter_mut()
                .try_for_each(|file| file.write_all(steps))
                .map_err(&write_error)?;
            let (result, counters) = solver
                .with_search(|search, terminator| {
                    search_on_thread(search, &terminator, formula, file, stop)
                })
                .map_err(&write_error)?;
            *statistics = counters;
            Ok(result)
        })
    }

    fn create_solver(&self, seed: Option<u32>) -> Result<KissatHandle, Error> {
        let mut solver = KissatHandle::new();
        // Only a debug build has this option, under which Kissat checks each of its own steps.
        solver.set_option(c"check", 0);
        if let Some(seed) = seed {
            solver.set_option(c"seed", seed.cast_signed() & i32::MAX);
        }
        for option in &self.options {
            apply_option(&mut solver, &SolverOption::new(NAME, option))?;
        }
        Ok(solver)
    }
}

/// Searches on another thread, since Kissat has no callback from which to poll `stop`.
///
/// A failed write would make Kissat abort. Kissat therefore writes to a pipe that is always
/// drained, and a third thread copies the pipe to `proof`.
fn search_on_thread(
    search: SearchHandle<'_>,
    terminator: &Terminator<'_>,
    formula: &Formula,
    proof: Option<File>,
    stop: &dyn Fn() -> bool,
) -> io::Result<(SearchResult, Statistics)> {
    thread::scope(|scope| {
        let (mut copy_thread, mut write_end) = (None, None);
        if let Some(mut file) = proof {
            let (mut reader, writer) = io::pipe()?;
            write_end = Some(File::from(OwnedFd::from(writer)));
            copy_thread = Some(thread::Builder::new().spawn_scoped(scope, move || {
                io::copy(&mut reader, &mut file).inspect_err(|_| {
                    terminator.terminate();
                    let _ = io::copy(&mut reader, &mut io::sink());
                })
            })?);
        }
        let (exit_sender, exit_receiver) = mpsc::channel::<()>();
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        let search_thread = builder.spawn_scoped(scope, move || {
            let (_exit_sender, stream) = (exit_sender, write_end.map(CStream::new).transpose()?);
            Ok(search.run(formula, stream.as_ref()))
        })?;
        while exit_receiver.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            if stop() {
                terminator.terminate();
                break;
            }
        }
        if let Some(copy_thread) = copy_thread {
            copy_thread
                .join()
                .unwrap_or_else(|panic| resume_unwind(panic))?;
        }
        search_thread
            .join()
            .unwrap_or_else(|panic| resume_unwind(panic))
    })
}

fn apply_option(solver: &mut KissatHandle, option: &SolverOption<'_>) -> Result<(), Error> {
    let (name, value) = option.parse_integer()?;
    let build_unknown_error = || {
        option.build_option_error(
            "no such option; write --NAME=NUMBER, --basic, --plain, --sat or --unsat",
        )
    };
    let name = CString::new(name).map_err(|_| build_unknown_error())?;
    if option.value.is_none() && value == 1 && solver.configure(&name) {
        return Ok(());
    }
    let range = kissat_handle::get_option_range(&name).ok_or_else(build_unknown_error)?;
    if !range.contains(&value) {
        let (min_value, max_value) = range.into_inner();
        return Err(option.build_option_error(format!("its range is {min_value} to {max_value}")));
    }
    solver.set_option(&name, value);
    Ok(())
}

impl Backend for Kissat {
    fn name(&self) -> &str {
        NAME
    }

    fn version(&self) -> Option<String> {
        Some(kissat_handle::get_signature())
    }

    fn solve(&self, task: &Task<'_>) -> Result<Answer, Error> {
        self.solve_until(task, &|| false)
    }
}
