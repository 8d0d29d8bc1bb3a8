//! Solves one cube, verifies the answer, and splits the cube on a timeout.

use std::fs::{self, File};
use std::io;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use toughnut_backends::{Answer, UnknownReason};
use toughnut_certify::{
    CachedInstance, CertifyResult, CheckMode, ExecutionMode, Job, Runner, Solver,
};
use toughnut_cnf::{Lit, OutputFile};
use toughnut_cubes::{CoreFinder, Cube, Splitter};
use toughnut_formats::{Format, Notation};

use super::journal::{CubeOutcome, JournalLine, ROOT_CUBE, compute_file_checksum};
use super::plan::{ConquerPlan, MODEL_FILE, PROOFS_DIRECTORY, get_proof_path};
use crate::Error;
use crate::pool::lock_mutex;

/// The split depth for a cube that timed out.
const RESPLIT_DEPTH: u32 = 4;
/// The default solver of the cubes, whose proofs are checked while it runs.
pub const DEFAULT_CUBE_SOLVER: &str = "cadical";
/// Replaces [`DEFAULT_CUBE_SOLVER`] for the root cube, to match the default solver of `certify`.
const DEFAULT_ROOT_SOLVER: &str = "auto";

/// The state shared by all cube attempts in one process.
pub(super) struct CubeSolver<'a> {
    pub runner: Runner,
    /// Whether a cube that times out is split. Otherwise it fails.
    pub splits_on_timeout: bool,
    plan: &'a ConquerPlan,
    instance: &'a CachedInstance,
    directory: &'a Path,
    /// Initialized on the first timeout.
    splitter: Mutex<Option<Arc<Splitter<'a>>>>,
}

impl<'a> CubeSolver<'a> {
    pub fn new(
        runner: Runner,
        plan: &'a ConquerPlan,
        instance: &'a CachedInstance,
        directory: &'a Path,
    ) -> Self {
        Self {
            runner: runner.for_short_runs(),
            splits_on_timeout: true,
            plan,
            instance,
            directory,
            splitter: Mutex::default(),
        }
    }

    /// Returns `None` if proofs are stored or the solver is external, since both require the entire
    /// formula instead of a core.
    pub fn create_core_finder(&self) -> Option<CoreFinder<'a>> {
        CoreFinder::new(&self.instance.instance().formula)
            .filter(|_| !self.plan.keep_proofs && self.plan.solver.is_builtin())
    }

    /// Returns `None` if interrupted. The model or proof is written before the journal line that
    /// refers to it.
    pub fn solve_cube(
        &self,
        cube: usize,
        literals: Cube,
        core_finder: Option<&mut CoreFinder<'_>>,
    ) -> Result<Option<JournalLine>, Error> {
        let (plan, start) = (self.plan, Instant::now());
        let solver = match cube == ROOT_CUBE && plan.solver.definition() == DEFAULT_CUBE_SOLVER {
            true => &DEFAULT_ROOT_SOLVER.parse()?,
            false => &plan.solver,
        };
        let is_refutation = |result: &CertifyResult| {
            matches!(result.run.answer, Answer::Unsat(_)) && result.verification.is_verified()
        };
        let core_result = core_finder
            .and_then(|finder| finder.find_core(&literals, &|| self.runner.is_stopped()))
            .map(|core| self.certify(&self.instance.create_relaxation(&literals, &core), solver));
        let result = match core_result.transpose()?.filter(is_refutation) {
            Some(result) => result,
            // Unlike a subproblem, the instance has the constraints that `auto` can use.
            None if cube == ROOT_CUBE => self.certify(self.instance, solver)?,
            None => self.certify(&self.instance.create_subproblem(&literals), solver)?,
        };
        let is_verified = result.verification.is_verified();
        let outcome = match &result.run.answer {
            Answer::Unsat(_) if is_verified => self.store_proof(cube, &result)?,
            Answer::Sat(model) if is_verified => {
                OutputFile::write_with(self.directory.join(MODEL_FILE), |output| {
                    writeln!(output, "s SATISFIABLE")?;
                    model.write(output)
                })?;
                CubeOutcome::Satisfied
            }
            Answer::Unknown(UnknownReason::Interrupted) => return Ok(None),
            Answer::Unknown(UnknownReason::Timeout) if self.splits_on_timeout => {
                self.split_cube(&literals)?
            }
            _ => CubeOutcome::Failed {
                detail: result.verification.detail.unwrap_or_default(),
            },
        };
        let is_interrupted = !is_verified && self.runner.is_stopped();
        let mut line = JournalLine {
            cube,
            literals,
            outcome,
            seconds: start.elapsed().as_micros() as f64 / 1e6,
            solver: solver.name().to_owned(),
            gbd_hash: plan.gbd_hash.clone(),
            checksum: None,
        };
        line.checksum = Some(line.compute_checksum());
        Ok((!is_interrupted).then_some(line))
    }

    fn certify(&self, instance: &CachedInstance, solver: &Solver) -> Result<CertifyResult, Error> {
        let mut job = Job::new(instance, ExecutionMode::Subprocess(solver));
        (job.limits, job.request.seed) = (self.plan.limits(), self.plan.seed);
        job.check.threads = Some(NonZeroUsize::MIN);
        job.check.mode = match self.plan.keep_proofs {
            true => CheckMode::Trimming,
            false => CheckMode::WhileSolving,
        };
        Ok(self.runner.certify(&job)?)
    }

    fn store_proof(&self, cube: usize, result: &CertifyResult) -> Result<CubeOutcome, Error> {
        if !self.plan.keep_proofs {
            return Ok(CubeOutcome::Refuted {
                proof: None,
                proof_checksum: None,
            });
        }
        let proofs_directory = self.directory.join(PROOFS_DIRECTORY);
        fs::create_dir_all(&proofs_directory).map_err(Error::from_write(&proofs_directory))?;
        let get_path = |format: Format| get_proof_path(self.directory, cube, format.extension());
        let format = match (
            &result.verification.trimmed,
            &result.run.answer,
            result.run.proof(),
        ) {
            (Some(trimmed), Answer::Unsat(Some(format)), _) => {
                let format = Format::new(format.rule(), true);
                OutputFile::write_with(get_path(format), |file| {
                    trimmed.write(file, format, Notation::Text)
                })?;
                format
            }
            // A refutation that needs XOR steps cannot be trimmed.
            (None, Answer::Unsat(Some(Format::Xlrup)), Some(written_path)) => {
                OutputFile::write_with(get_path(Format::Xlrup), |file| {
                    io::copy(&mut File::open(written_path)?, file).map(drop)
                })?;
                Format::Xlrup
            }
            _ => {
                let detail =
                    "the solver's proof is valid, but cannot be trimmed and stored".to_owned();
                return Ok(CubeOutcome::Failed { detail });
            }
        };
        let path = get_path(format);
        Ok(CubeOutcome::Refuted {
            proof: Some(format.extension().to_owned()),
            proof_checksum: Some(compute_file_checksum(&path).map_err(Error::from_read(&path))?),
        })
    }

    fn split_cube(&self, cube: &[Lit]) -> Result<CubeOutcome, Error> {
        let splitter = match &mut *lock_mutex(&self.splitter) {
            Some(splitter) => Arc::clone(splitter),
            empty_slot => {
                let (formula, runner) = (&self.instance.instance().formula, self.runner.clone());
                let splitter = Splitter::new(formula, move || runner.is_stopped())?;
                Arc::clone(empty_slot.insert(Arc::new(splitter)))
            }
        };
        let method = self
            .plan
            .split
            .map_or_else(|| splitter.choose_method(cube), Ok)?;
        let subcubes = splitter.split(cube, RESPLIT_DEPTH, method)?;
        if subcubes.len() < 2 {
            let detail = "the time limit was reached, though unit propagation alone decides the cube; does the solver hang, or need longer to load the formula?".to_owned();
            return Ok(CubeOutcome::Failed { detail });
        }
        Ok(CubeOutcome::Split { into: subcubes })
    }
}
