//! Adapts a linked solver to the `Backend` contract.

use std::fs::{self, File};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use toughnut_cnf::{Formula, Lit};

use crate::answer::{build_total_model, is_sparse, max_used_variable};
use crate::{Answer, Error, ProofKind, SolveDetails, Statistics, Task, UnknownReason};

pub enum SearchResult {
    /// The true literals, in any order. Omitted variables default to false.
    Model(Vec<Lit>),
    /// UNSAT; holds the format of the proof, if one was requested.
    Refutation(ProofKind),
    Unknown(UnknownReason),
}

/// A newly created file for a proof.
pub struct ProofFile<'a> {
    pub path: &'a Path,
    pub file: File,
}

/// Runs a search on the task's clauses. The search may fill in the statistics.
pub fn solve_task(
    task: &Task<'_>,
    search: impl FnOnce(&Formula, Option<ProofFile<'_>>, &mut Statistics) -> Result<SearchResult, Error>,
) -> Result<Answer, Error> {
    let formula = task.assumed();
    let clauses = formula.expanded()?;
    // These solvers allocate for every variable up to the largest, used or not.
    if is_sparse(&clauses) {
        let (max_variable, literal_count) = (max_used_variable(&clauses), clauses.size().literals);
        let reason = format!(
            "the formula uses variable {max_variable} but has only {literal_count} literals; renumber it from 1"
        );
        return Ok(Answer::Unknown(UnknownReason::GaveUp(reason)));
    }
    let mut statistics = Statistics::default();
    let create_proof_file = |path| {
        File::create(path)
            .map(|file| ProofFile { path, file })
            .map_err(Error::from_write(path))
    };
    let proof = task.proof.map(create_proof_file).transpose()?;
    let result = panic::catch_unwind(AssertUnwindSafe(|| {
        search(&clauses, proof, &mut statistics)
    }))
    .unwrap_or_else(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Ok(SearchResult::Unknown(UnknownReason::Crash(
            message.unwrap_or("it panicked").to_owned(),
        )))
    });
    // A device or a pipe, such as /dev/null, must not be removed.
    if let Some(path) = task.proof.filter(|path| path.is_file())
        && !matches!(result, Ok(SearchResult::Refutation(_)))
    {
        fs::remove_file(path).map_err(Error::from_write(path))?;
    }
    let answered_by = None;
    task.report_details(SolveDetails {
        answered_by,
        statistics,
    });
    Ok(match result? {
        SearchResult::Model(literals) => Answer::Sat(build_total_model(&formula, &literals)),
        SearchResult::Refutation(proof_kind) => Answer::Unsat(task.proof.map(|_| proof_kind)),
        SearchResult::Unknown(reason) => Answer::Unknown(reason),
    })
}
