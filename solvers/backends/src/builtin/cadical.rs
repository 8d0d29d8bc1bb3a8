//! CaDiCaL as a backend.

use std::cell::Cell;
use std::ffi::{CStr, CString};
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use toughnut_common::Satisfiability;

use super::adapter::{self, SearchResult};
use super::incremental::{self, Incremental};
use super::solver_option::SolverOption;
use crate::answer::max_used_variable;
use crate::{Answer, Backend, Error, ProofKind, Task, UnknownReason};

/// CaDiCaL options that select a proof format other than DRAT.
const PROOF_FORMAT_OPTIONS: [&CStr; 4] = [c"lrat", c"frat", c"idrup", c"veripb"];
const MAX_SEED: u32 = 2_000_000_000;

/// CaDiCaL, in this process. It writes binary DRAT, or LRAT if hints are preferred and the proof
/// goes to a pipe. A file of LRAT would be several times as large.
#[derive(Clone, Debug, Default)]
pub struct Cadical {
    options: Vec<String>,
}

impl Cadical {
    /// CaDiCaL with options as on its command line: `--elim=0`, `--no-chrono`, `--unsat`.
    ///
    /// # Errors
    ///
    /// If an option is unknown, a value is out of range, or an option changes the proof format.
    pub fn with_options(options: &[impl AsRef<str>]) -> Result<Self, Error> {
        let solver = Self {
            options: options
                .iter()
                .map(|option| option.as_ref().to_owned())
                .collect(),
        };
        solver.create_solver(None)?;
        Ok(solver)
    }

    /// Like [`Backend::solve`], but polls `stop` on this thread. Once it returns true, the answer
    /// is [`UnknownReason::Interrupted`]. The time spent in `stop` does not change the search.
    ///
    /// # Errors
    ///
    /// The errors of [`Backend::solve`].
    pub fn solve_until(&self, task: &Task<'_>, stop: &dyn Fn() -> bool) -> Result<Answer, Error> {
        let mut solver = self.create_solver(task.seed)?;
        let mut proof_kind = ProofKind::Drat;
        let proof_metadata = task.proof.and_then(|path| path.metadata().ok());
        if task.prefer_hints
            && proof_metadata.is_some_and(|metadata| metadata.file_type().is_fifo())
        {
            solver.set_option(c"lrat", 1)?;
            proof_kind = ProofKind::Lrat;
        }
        let write_error = Error::from_write(task.proof.unwrap_or(Path::new("")));
        adapter::solve_task(task, |formula, proof, statistics| {
            if let Some(proof) = proof {
                solver
                    .trace_proof(proof.file, formula.num_clauses())
                    .map_err(&write_error)?;
            }
            let has_stopped = Cell::new(false);
            let stop = || {
                has_stopped.set(has_stopped.get() || stop());
                has_stopped.get()
            };
            let load_result = formula
                .clauses()
                .try_for_each(|clause| solver.add_clause(clause));
            let result = match load_result.and_then(|()| solver.solve(&[], None, &stop)) {
                Ok(Some(Satisfiability::Sat)) => {
                    let variables = 1..=max_used_variable(formula).cast_signed();
                    SearchResult::Model(
                        variables
                            .filter(|&variable| solver.value(variable))
                            .collect(),
                    )
                }
                Ok(Some(Satisfiability::Unsat)) => SearchResult::Refutation(proof_kind),
                Ok(None) if has_stopped.get() => SearchResult::Unknown(UnknownReason::Interrupted),
                Ok(None) => {
                    SearchResult::Unknown(UnknownReason::GaveUp("CaDiCaL gave up".to_owned()))
                }
                Err(Error::OutOfMemory) => SearchResult::Unknown(UnknownReason::Memout),
                Err(error) => SearchResult::Unknown(UnknownReason::Crash(error.to_string())),
            };
            *statistics = solver.statistics();
            solver.close().map_err(&write_error)?;
            Ok(result)
        })
    }

    fn create_solver(&self, seed: Option<u32>) -> Result<Incremental<'static>, Error> {
        let mut solver = Incremental::new()?;
        // CaDiCaL also takes options from the environment.
        for format in PROOF_FORMAT_OPTIONS {
            solver.set_option(format, 0)?;
        }
        if let Some(seed) = seed {
            // Without shuffling, the seed has almost no effect.
            solver.set_option(c"seed", (seed % MAX_SEED).cast_signed())?;
            solver.set_option(c"shuffle", 1)?;
            solver.set_option(c"shufflerandom", 1)?;
        }
        for option in &self.options {
            apply_option(&mut solver, &SolverOption::new("cadical", option))?;
        }
        Ok(solver)
    }
}

fn apply_option(solver: &mut Incremental<'_>, option: &SolverOption<'_>) -> Result<(), Error> {
    let (name, value) = option.parse_integer()?;
    let build_unknown_error = || {
        option.build_option_error("no such option; write --NAME=NUMBER, --plain, --sat or --unsat")
    };
    let name = CString::new(name).map_err(|_| build_unknown_error())?;
    if option.value.is_none() && value == 1 && solver.configure(&name)? {
        return Ok(());
    }
    if PROOF_FORMAT_OPTIONS.contains(&name.as_c_str()) {
        return Err(option.build_option_error(
            "the built-in CaDiCaL writes DRAT; the name of the proof file chooses the format",
        ));
    }
    // Every option has a positive maximum, so only an unknown one reads back as 0.
    let max_value = solver.set_option(&name, i32::MAX)?;
    let min_value = solver.set_option(&name, i32::MIN)?;
    if max_value == 0 {
        Err(build_unknown_error())
    } else if solver.set_option(&name, value)? != value {
        Err(option.build_option_error(format!("its range is {min_value} to {max_value}")))
    } else {
        Ok(())
    }
}

impl Backend for Cadical {
    fn name(&self) -> &str {
        "cadical"
    }

    fn version(&self) -> Option<String> {
        Some(incremental::get_signature())
    }

    fn solve(&self, task: &Task<'_>) -> Result<Answer, Error> {
        self.solve_until(task, &|| false)
    }
}
