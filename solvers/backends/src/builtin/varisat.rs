//! Varisat as a backend.

use std::io::Write;
use std::path::Path;

use varisat::config::SolverConfigUpdate;
use varisat::solver::SolverError;
use varisat::{ExtendFormula, Lit, ProofFormat, Solver, Var};

use super::adapter::{self, SearchResult};
use super::solver_option::SolverOption;
use crate::answer::max_used_variable;
use crate::{Answer, Backend, Error, ProofKind, Task, UnknownReason};

const OPTIONS: [&str; 5] = [
    "clause-activity-decay",
    "luby-restart-interval-scale",
    "reduce-locals-interval",
    "reduce-mids-interval",
    "vsids-decay",
];
const EMPTY_CLAUSE: &[u8] = b"a\0";

/// Varisat, in this process. It writes binary DRAT, and has neither a seed nor statistics.
#[derive(Clone, Debug, Default)]
pub struct Varisat {
    options: Vec<String>,
}

impl Varisat {
    /// Varisat with tuning options, named as in its configuration: `--vsids-decay=0.9`.
    ///
    /// # Errors
    ///
    /// If an option is unknown, or a value is out of range.
    pub fn with_options(options: &[impl AsRef<str>]) -> Result<Self, Error> {
        let solver = Self {
            options: options
                .iter()
                .map(|option| option.as_ref().to_owned())
                .collect(),
        };
        solver.create_solver()?;
        Ok(solver)
    }

    fn create_solver<'proof>(&self) -> Result<Solver<'proof>, Error> {
        let mut solver = Solver::new();
        for option in &self.options {
            let solver_option = SolverOption::new("varisat", option);
            let mut update = SolverConfigUpdate::new();
            match solver_option.name.replace('_', "-").as_str() {
                "clause-activity-decay" => {
                    update.clause_activity_decay = Some(solver_option.parse_number()?)
                }
                "luby-restart-interval-scale" => {
                    update.luby_restart_interval_scale = Some(solver_option.parse_number()?)
                }
                "reduce-locals-interval" => {
                    update.reduce_locals_interval = Some(solver_option.parse_number()?)
                }
                "reduce-mids-interval" => {
                    update.reduce_mids_interval = Some(solver_option.parse_number()?)
                }
                "vsids-decay" => update.vsids_decay = Some(solver_option.parse_number()?),
                _ => return Err(solver_option.build_unknown_error(&OPTIONS)),
            }
            solver
                .config(&update)
                .map_err(|error| solver_option.build_option_error(error.to_string()))?;
        }
        Ok(solver)
    }
}

impl Backend for Varisat {
    fn name(&self) -> &str {
        "varisat"
    }

    fn version(&self) -> Option<String> {
        Some("varisat-0.2.2".to_owned())
    }

    fn solve(&self, task: &Task<'_>) -> Result<Answer, Error> {
        adapter::solve_task(task, |formula, proof, _| {
            if max_used_variable(formula) as usize > Var::max_count() {
                let reason = format!("varisat takes at most {} variables", Var::max_count());
                return Ok(SearchResult::Unknown(UnknownReason::GaveUp(reason)));
            }
            let mut solver = self.create_solver()?;
            if let Some(proof) = &proof {
                solver.write_proof(&proof.file, ProofFormat::BinaryDrat);
            }
            let mut literals = Vec::new();
            for clause in formula.clauses() {
                literals.clear();
                literals.extend(
                    clause
                        .iter()
                        .map(|&literal| Lit::from_dimacs(literal as isize)),
                );
                solver.add_clause(&literals);
            }
            let write_error = Error::from_write(task.proof.unwrap_or(Path::new("")));
            match solver
                .solve()
                .and_then(|is_sat| solver.close_proof().map(|()| is_sat))
            {
                Ok(true) => {
                    let model = solver.model().unwrap_or_default();
                    Ok(SearchResult::Model(
                        model
                            .iter()
                            .map(|literal| literal.to_dimacs() as i32)
                            .collect(),
                    ))
                }
                Ok(false) => {
                    // Varisat may omit the empty clause, which other checkers require.
                    if let Some(proof) = &proof {
                        (&proof.file).write_all(EMPTY_CLAUSE).map_err(write_error)?;
                    }
                    Ok(SearchResult::Refutation(ProofKind::Drat))
                }
                Err(SolverError::ProofIoError { cause }) => Err(write_error(cause)),
                Err(error) => Ok(SearchResult::Unknown(UnknownReason::Crash(
                    error.to_string(),
                ))),
            }
        })
    }
}
