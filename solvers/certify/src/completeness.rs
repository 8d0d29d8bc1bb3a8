//! Proves a list of solutions complete: the puzzle's formula, with each of them excluded, has a
//! checked refutation.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toughnut_backends::{Answer, Limits};
use toughnut_cnf::{OutputFile, WriteError};
use toughnut_families::{Encoding, ExclusionError};
use toughnut_files::{Instance, file_stem};
use toughnut_formats::{Format, Notation};
use toughnut_puzzles::{Solution, Spec};
use toughnut_verifier::TrimmedProof;

use crate::{CachedInstance, CheckMode, Error, ExecutionMode, Job, Runner, Solver};

/// A failure to prove that a solution list is complete.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CompletenessError {
    /// The list has a wrong or a repeated solution, or the formula is too large.
    #[error(transparent)]
    List(#[from] ExclusionError),
    /// The solver has found a valid solution that the list lacks.
    #[error("the list lacks {}", .0.summary())]
    Missing(Solution),
    /// Completeness is neither proved nor disproved; holds the reason.
    #[error("{0}")]
    Unproved(String),
    /// The solver or the checker could not be run.
    #[error(transparent)]
    Run(#[from] Error),
}

/// A certificate that a list of a puzzle's solutions is valid, duplicate-free and complete.
#[derive(Debug)]
pub struct CompleteList<'a> {
    spec: Spec,
    solutions: &'a [Solution],
    instance: Arc<Instance>,
    proof: TrimmedProof,
    /// The output format: unhinted, with the redundancy rule of the solver's proof.
    format: Format,
}

impl Runner {
    /// Validates each solution by the puzzle's definition, has the solver refute the formula that
    /// excludes them all, and checks the refutation. The spec's `symmetry=` is left out of that
    /// formula, where it would hide solutions.
    ///
    /// # Errors
    ///
    /// If the list is wrong or incomplete, or no refutation is found and checked.
    pub fn prove_complete<'a>(
        &self,
        spec: &Spec,
        solutions: &'a [Solution],
        solver: &Solver,
        limits: Limits,
    ) -> Result<CompleteList<'a>, CompletenessError> {
        use CompletenessError::{Missing, Unproved};
        let encoding = Encoding::without_symmetry_breaking(spec)?;
        // Without blocking clauses, a solver may use the structure of the spec's formula.
        let instance = CachedInstance::new(match solutions {
            [] => Instance::from_spec(encoding.spec()).map_err(ExclusionError::from)?,
            _ => Instance::from_formula(spec.to_string(), encoding.exclude_solutions(solutions)?),
        });
        let mut job = Job::new(&instance, ExecutionMode::Subprocess(solver));
        (job.limits, job.check.mode) = (limits, CheckMode::Trimming);
        let mut result = self.certify(&job)?;
        let (proof, format) = match (result.verification.trimmed.take(), &result.run.answer) {
            (Some(proof), &Answer::Unsat(Some(format))) => (proof, format),
            (_, Answer::Sat(model)) if result.verification.is_verified() => {
                let answer = encoding.verify_values(&encoding.project_model(model)).ok();
                return Err(match answer.and_then(|answer| answer.solution) {
                    Some(solution) => Missing(solution),
                    None => Unproved("the solver's model is no new solution".into()),
                });
            }
            _ => {
                let detail = result.verification.detail;
                return Err(Unproved(
                    detail.unwrap_or("the solver's proof cannot be trimmed".into()),
                ));
            }
        };
        Ok(CompleteList {
            spec: encoding.spec().clone(),
            solutions,
            instance: Arc::clone(instance.instance()),
            proof,
            format: Format::new(format.rule(), false),
        })
    }
}

impl CompleteList<'_> {
    /// Writes three files named after the spec, and returns their paths: the solutions, formatted
    /// by `render`; the formula in plain DIMACS; and its refutation as text.
    ///
    /// # Errors
    ///
    /// If the directory or a file cannot be written.
    pub fn write(
        &self,
        directory: &Path,
        render: impl Fn(&Solution) -> String,
    ) -> Result<[PathBuf; 3], Error> {
        fs::create_dir_all(directory).map_err(|error| WriteError::new(directory, error))?;
        let stem = file_stem(&self.spec);
        let format = self.format;
        let [list_path, formula, proof] = ["txt", "cnf", format.extension()]
            .map(|extension| directory.join(format!("{stem}_complete.{extension}")));
        let expansion_result = self.instance.formula.expanded();
        let clauses = expansion_result.map_err(|error| Error::Instance(error.into()))?;
        OutputFile::write_with(&list_path, |file| {
            let mut numbered_solutions = (1..).zip(self.solutions);
            numbered_solutions
                .try_for_each(|(n, solution)| writeln!(file, "Solution {n}:\n{}", render(solution)))
        })?;
        OutputFile::write_with(&formula, |file| {
            let (spec, blocking_count) = (&self.spec, self.solutions.len());
            writeln!(
                file,
                "c {spec} with a blocking clause for each listed solution: {blocking_count}"
            )?;
            clauses.write(file)
        })?;
        OutputFile::write_with(&proof, |file| {
            self.proof.write(file, format, Notation::Text)
        })?;
        Ok([list_path, formula, proof])
    }
}
