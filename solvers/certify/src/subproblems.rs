//! Combines subproblem results: a formula is unsatisfiable if it is refuted under each cube of a
//! set that covers all assignments.
//!
//! A RAT or SR step that is valid under one cube may be invalid under another, so each subproblem
//! is a separate formula, and proofs are never concatenated.

use std::num::NonZeroUsize;
use std::path::Path;

use toughnut_backends::Answer;
use toughnut_checker::with_derivation_check;
use toughnut_cnf::{ClauseSink, Formula, IndexedClauses, Input, Lit, Model};
use toughnut_cubes::{Cube, CubeCover, analyse_cover};
use toughnut_files::Instance;
use toughnut_formats::{Format, Notation};
use toughnut_verifier::{Options, check_proof};

use crate::proof::classify_report;
use crate::verification::verify_answer;
use crate::{CachedInstance, CheckMode, Error, ExecutionMode, Job, Runner, VerificationResult};

impl CachedInstance {
    /// Returns the instance's clauses plus a unit clause for each literal of `cube`. The result has
    /// no puzzle and no expected answer.
    pub fn create_subproblem(&self, cube: &[Lit]) -> Self {
        let mut formula = self.instance().formula.clone();
        cube.chunks(1).for_each(|unit| formula.add_clause(unit));
        Self::new(Instance::from_formula(&self.instance().name, formula))
    }

    /// The subproblem of `cube` with only the clauses at `indices`, and densely renumbered variables.
    /// Its refutation implies that of the subproblem. Its models imply nothing.
    ///
    /// # Panics
    ///
    /// If an index is out of range.
    pub fn create_relaxation(&self, cube: &[Lit], indices: &[usize]) -> Self {
        let clauses = indices
            .iter()
            .map(|&index| self.instance().formula.clause(index));
        let mut numbering = IndexedClauses::default();
        let renumbered_clauses = clauses
            .chain(cube.chunks(1))
            .map(|clause| numbering.import_clause(clause));
        Self::new(Instance::from_formula(
            &self.instance().name,
            Formula::from_clauses(renumbered_clauses),
        ))
    }

    /// Verifies a model from any source, as [`Runner::certify`] does a solver's.
    pub fn verify_model(&self, model: &Model) -> VerificationResult {
        verify_answer(self, &Answer::Sat(model.clone()), None)
    }

    /// Checks a stored proof of the clauses, on one thread.
    ///
    /// # Errors
    ///
    /// Returns the reason if the proof is not verified.
    pub fn check_stored_proof(&self, proof: &Path) -> Result<(), String> {
        let proof = Input::open(proof).map_err(|error| error.to_string())?;
        check_refutation(&self.instance().formula, proof, Options::default())
    }
}

impl Runner {
    /// Verifies that `cubes` cover all assignments, by a kernel-checked refutation of their
    /// negations. The inner error is the reason why coverage is unproved.
    ///
    /// # Errors
    ///
    /// If cubes that form no tree need the built-in CaDiCaL, and that cannot be run.
    pub fn check_cover(&self, cubes: &[Cube]) -> Result<Result<(), String>, Error> {
        let negate_cube = |cube: &Cube| Vec::from_iter(cube.iter().map(|literal| -literal));
        let build_negations = || Formula::from_clauses(cubes.iter().map(negate_cube));
        let describe_failure =
            |reason| format!("the cubes are not shown to cover all assignments: {reason}");
        let uncovered_cube = match analyse_cover(cubes) {
            CubeCover::Gap(uncovered_cube) => uncovered_cube,
            CubeCover::Tree(proof) => {
                let mut options = Options::default();
                (options.format, options.notation) = (Some(Format::Lrat), Some(Notation::Binary));
                let proof = Input::from_bytes("the proof of the cover", proof);
                return Ok(
                    check_refutation(&build_negations(), proof, options).map_err(describe_failure)
                );
            }
            CubeCover::NotATree => {
                let cover = CachedInstance::new(Instance::from_formula("cover", build_negations()));
                let solver = "cadical".parse()?;
                let mut job = Job::new(&cover, ExecutionMode::Subprocess(&solver));
                job.check.mode = CheckMode::WhileSolving;
                let result = self.certify(&job)?;
                match (result.verification.is_verified(), result.run.answer) {
                    (true, Answer::Unsat(_)) => return Ok(Ok(())),
                    (true, Answer::Sat(model)) => find_uncovered_cube(cubes, &model),
                    _ => {
                        return Ok(Err(describe_failure(
                            result.verification.detail.unwrap_or_default(),
                        )));
                    }
                }
            }
        };
        let uncovered_cube =
            String::from_iter(uncovered_cube.iter().map(|literal| format!("{literal} ")));
        Ok(Err(format!(
            "the cubes leave a gap: none covers `a {uncovered_cube}0`"
        )))
    }

    /// The verdict on an instance whose [subproblem](CachedInstance::create_subproblem) under each
    /// of `refuted_cubes` is refuted. Checks the cover, then the derivation of the clauses.
    ///
    /// # Errors
    ///
    /// The errors of [`check_cover`](Self::check_cover).
    pub fn verify_subproblems(
        &self,
        instance: &CachedInstance,
        refuted_cubes: &[Cube],
    ) -> Result<VerificationResult, Error> {
        with_derivation_check(
            instance.instance(),
            instance.is_derived.get().is_none(),
            &|| self.is_stopped(),
            |check_derivation| {
                let cover = match self.check_cover(refuted_cubes)? {
                    Ok(()) => VerificationResult::verified(),
                    Err(reason) => VerificationResult::unverified(reason),
                };
                let mut result = verify_answer(instance, &Answer::Unsat(None), Some(cover));
                if result.is_verified() {
                    let cached_result = instance.is_derived.get().cloned();
                    result.apply_derivation(cached_result.unwrap_or_else(check_derivation));
                }
                Ok(result)
            },
        )
    }
}

fn check_refutation(formula: &Formula, proof: Input, mut options: Options) -> Result<(), String> {
    options.threads = Some(NonZeroUsize::MIN);
    let result = classify_report(check_proof(formula, proof, &options));
    match result.is_verified() {
        true => Ok(()),
        false => Err(result.detail.unwrap_or_default()),
    }
}

/// Returns a subset of the literals of `model` that contradicts every cube in `cubes`.
fn find_uncovered_cube(cubes: &[Cube], model: &Model) -> Cube {
    let find_conflict = |cube: &Cube| cube.iter().map(|l| -l).find(|&l| model.is_true(l));
    let mut uncovered_cube = Vec::from_iter(cubes.iter().filter_map(find_conflict));
    uncovered_cube.sort_unstable_by_key(|literal| literal.unsigned_abs());
    uncovered_cube.dedup();
    uncovered_cube
}
