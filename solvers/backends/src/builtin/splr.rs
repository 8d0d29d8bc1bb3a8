//! Splr as a backend.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use splr::assign::property::Tusize;
use splr::types::{CNFDescription, Instantiate, PropertyDereference};
use splr::{Certificate, Config, SatSolverIF, SolveIF, Solver, SolverError};
use toughnut_cnf::Formula;

use super::adapter::{self, SearchResult};
use super::solver_option::SolverOption;
use crate::answer::max_used_variable;
use crate::{Answer, Backend, Error, ProofKind, Statistics, Task, UnknownReason};

const OPTIONS: [&str; 3] = ["ecl", "evl", "evo"];

/// Splr, in this process. It writes text DRAT, to a regular file only, and has no seed.
#[derive(Clone, Debug, Default)]
pub struct Splr {
    config: Config,
}

impl Splr {
    /// Splr with tuning options, named as on its command line: `--ecl=32`.
    ///
    /// # Errors
    ///
    /// If an option is unknown, or a value is not a number.
    pub fn with_options(options: &[impl AsRef<str>]) -> Result<Self, Error> {
        let mut config = Config::default();
        for option in options {
            let solver_option = SolverOption::new("splr", option.as_ref());
            match solver_option.name {
                "ecl" => config.elm_cls_lim = solver_option.parse_number()?,
                "evl" => config.elm_grw_lim = solver_option.parse_number()?,
                "evo" => config.elm_var_occ = solver_option.parse_number()?,
                _ => return Err(solver_option.build_unknown_error(&OPTIONS)),
            }
        }
        Ok(Self { config })
    }

    fn run_search(
        &self,
        formula: &Formula,
        proof: Option<&Path>,
        statistics: &mut Statistics,
    ) -> SearchResult {
        let config = Config {
            // Disables Splr's default timeout of 5000 seconds.
            c_timeout: u32::MAX.into(),
            quiet_mode: true,
            use_certification: proof.is_some(),
            io_pfile: proof.map(PathBuf::from).unwrap_or_default(),
            ..self.config.clone()
        };
        let description = CNFDescription {
            num_of_variables: max_used_variable(formula) as usize,
            num_of_clauses: formula.num_clauses(),
            ..CNFDescription::default()
        };
        let mut solver = Solver::instantiate(&config, &description);
        let load_result = formula
            .clauses()
            .try_for_each(|clause| solver.add_clause(clause).map(drop));
        let result = load_result.and_then(|()| solver.solve());
        let read_counter = |counter| Some(solver.asg.derefer(counter) as u64);
        *statistics = Statistics {
            conflicts: read_counter(Tusize::NumConflict),
            decisions: read_counter(Tusize::NumDecision),
            propagations: read_counter(Tusize::NumPropagation),
        };
        match result {
            Ok(Certificate::SAT(literals)) => SearchResult::Model(literals),
            Ok(Certificate::UNSAT) | Err(SolverError::EmptyClause) => {
                // This appends the empty clause, whatever the result was.
                solver.save_certification();
                SearchResult::Refutation(ProofKind::Drat)
            }
            Err(error) => {
                SearchResult::Unknown(UnknownReason::Crash(format!("splr reports {error:?}")))
            }
        }
    }
}

/// Splr silently stops writing after an error, so only a complete proof has the empty clause.
fn check_proof_complete(proof: &Path) -> io::Result<()> {
    let file = File::open(proof)?;
    let mut tail = [0; 3];
    let length = file.read_at(&mut tail, file.metadata()?.len().saturating_sub(3))?;
    match &tail[..length] {
        b"0\n" | b"\n0\n" => Ok(()),
        _ => Err(io::Error::other(
            "the proof is truncated; is the disk full?",
        )),
    }
}

impl Backend for Splr {
    fn name(&self) -> &str {
        "splr"
    }

    fn version(&self) -> Option<String> {
        Some(format!("splr-{}", splr::VERSION))
    }

    fn solve(&self, task: &Task<'_>) -> Result<Answer, Error> {
        adapter::solve_task(task, |formula, proof, statistics| {
            let result = self.run_search(formula, task.proof, statistics);
            if let (SearchResult::Refutation(_), Some(proof)) = (&result, proof) {
                check_proof_complete(proof.path).map_err(Error::from_write(proof.path))?;
            }
            Ok(result)
        })
    }
}
