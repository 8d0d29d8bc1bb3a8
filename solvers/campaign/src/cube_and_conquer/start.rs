//! Starts or resumes a cube-and-conquer run in a directory.

use std::path::Path;
use std::time::Duration;

use toughnut_backends::Limits;
use toughnut_certify::{CachedInstance, Runner, Solver};
use toughnut_common::format_count;
use toughnut_cubes::{Cube, SplitMethod, suits_lookahead};
use toughnut_records::SLURM_DIRECTORY;

use super::attempt::CubeSolver;
use super::journal::{CubeJournal, CubeState, compute_file_checksum};
use super::local::LocalExecutor;
use super::plan::{
    CHECKPOINT_FILE, CUBES_FILE, ConquerPlan, FORMAT, FORMULA_FILE, JOURNAL_FILE, MODEL_FILE,
    PLAN_FILE, PROOFS_DIRECTORY, get_proof_path, is_conquer_directory,
};
use super::race::RootRace;
use super::result::{ConquerResult, CubeProgress};
use super::session::ConquerSession;
use super::slurm;
use super::split::{split_formula, store_initial_cubes};
use crate::directory::DirectoryLock;
use crate::slurm::JobArrays;
use crate::{Campaign, DirectoryKind, Error, Slurm, check_directory_kind};

/// The default depth of the initial split is log2(jobs) plus this value.
const EXTRA_DEPTH: u32 = 5;
/// The job count assumed for a cluster if `jobs` is not set.
const DEFAULT_CLUSTER_JOBS: u32 = 32;
/// The time that a task requests for checking or splitting, as a multiple of the solver timeout.
const CHECK_FACTOR: f64 = 5.0;

/// Where the cubes are solved.
#[derive(Clone, Debug)]
pub enum Executor {
    /// Solves all cubes on the local machine.
    Local,
    /// Solves this many sampled cubes locally, for a [`TimeEstimate`](crate::TimeEstimate).
    Sample(usize),
    /// Solves all cubes as Slurm job arrays.
    Slurm(Slurm),
}

/// The settings of cube-and-conquer on one instance. Every subproblem's answer is verified.
#[derive(Clone, Debug)]
pub struct CubeAndConquer {
    /// The solver of the cubes.
    pub solver: Solver,
    /// The solver's seed.
    pub seed: Option<u32>,
    /// The solver's limits for one cube. The defaults are those of a campaign.
    pub limits: Limits,
    /// The number of parallel jobs. The default is one for each core, or unlimited under Slurm.
    pub jobs: Option<u32>,
    /// The initial cubes. If `None`, the splitter generates them.
    pub cubes: Option<Vec<Cube>>,
    /// The split method. By default both methods are evaluated.
    pub split: Option<SplitMethod>,
    /// The depth of the initial split. By default it increases with `jobs`.
    pub depth: Option<u32>,
    /// Whether to store the proofs. Once set for a directory, it stays set on resumption.
    pub keep_proofs: bool,
    /// Where the cubes are solved.
    pub executor: Executor,
}

impl CubeAndConquer {
    /// Solves each open cube in `directory`. `progress` also receives warnings. A verified
    /// answer for the entire formula, such as a model, sets the runner's stop flag.
    ///
    /// # Errors
    ///
    /// If `directory` belongs to another formula or other cubes, file I/O fails, or the solver or
    /// Slurm cannot be run. Completed results are preserved.
    pub fn run(
        self,
        runner: &Runner,
        instance: &CachedInstance,
        directory: &Path,
        mut progress: impl FnMut(CubeProgress, &[String]) + Send,
    ) -> Result<ConquerResult, Error> {
        check_directory_kind(directory, &[DirectoryKind::CubeAndConquer])?;
        let mut plan = self.create_plan(runner, instance)?;
        if let Some(cubes) = &self.cubes
            && let Err(cover_error) = runner.check_cover(cubes)?
        {
            let mut cube_progress = CubeProgress::default();
            (cube_progress.cube_count, cube_progress.open_count) = (cubes.len(), cubes.len());
            return Ok(ConquerResult::unknown(cube_progress, cover_error));
        }
        let mut warnings = Vec::new();
        let lock = DirectoryLock::acquire(directory, &mut warnings)?;
        let stored_plan = self.claim_directory(&mut plan, instance, directory)?;
        let scratch_runner = runner.clone().with_scratch_in(lock.create_scratch()?);
        progress(CubeProgress::default(), &warnings);
        if !self.should_race_root(instance, directory) {
            return self.solve_cubes(
                &scratch_runner,
                instance,
                directory,
                [plan, stored_plan],
                None,
                &mut progress,
            );
        }
        let root_solver = CubeSolver::new(scratch_runner.clone(), &plan, instance, directory);
        let (result, root_line) = RootRace::run(root_solver, runner, |race| {
            self.solve_cubes(
                &scratch_runner,
                instance,
                directory,
                [plan.clone(), stored_plan],
                Some(race),
                &mut progress,
            )
        })?;
        let Some(root_line) = root_line else {
            return Ok(result);
        };
        if !directory.join(CUBES_FILE).exists() {
            store_initial_cubes(directory, &[Cube::new()])?;
        }
        let mut session = ConquerSession::new(
            directory,
            CubeJournal::read(directory, &plan)?,
            &mut progress,
        )?;
        session.record_line(&root_line)?;
        ConquerResult::verify(runner, instance, directory, session.journal)
    }

    /// Whether one job solves the root cube concurrently. Requires a local, parallel run with
    /// split settings, no stored cubes, and a formula that does not suit lookahead.
    fn should_race_root(&self, instance: &CachedInstance, directory: &Path) -> bool {
        let is_automatic = self.cubes.is_none() && self.depth.is_none() && self.split.is_none();
        is_automatic
            && matches!(self.executor, Executor::Local)
            && self.job_count() > 1
            && !directory.join(CUBES_FILE).exists()
            && !suits_lookahead(&instance.instance().formula)
    }

    fn solve_cubes(
        mut self,
        runner: &Runner,
        instance: &CachedInstance,
        directory: &Path,
        [mut plan, stored_plan]: [ConquerPlan; 2],
        race: Option<&RootRace>,
        progress: &mut (dyn FnMut(CubeProgress, &[String]) + Send),
    ) -> Result<ConquerResult, Error> {
        let Some(journal) = self.open_journal(runner, &mut plan, instance, directory)? else {
            let detail = "interrupted before the first cube".to_owned();
            return Ok(ConquerResult::unknown(CubeProgress::default(), detail));
        };
        let mut session = ConquerSession::new(directory, journal, progress)?;
        let earlier_cubes = session.journal.leaf_count - session.journal.open_count;
        let queued_count = slurm::collect_results(&mut session)?.runs.len();
        // A queued task has already requested its resources under the old settings.
        if queued_count > 0 && !(matches!(self.executor, Executor::Slurm(_)) && stored_plan == plan)
        {
            return Err(Error::Setting(format!(
                "{} has {} in Slurm's queue, under other settings; repeat the command that submitted them, or cancel them",
                directory.display(),
                format_count(queued_count, "cube")
            )));
        }
        plan.write(directory)?;

        let (mut estimate, mut reason) = (None, None);
        if let Executor::Slurm(slurm) = &self.executor {
            let arrays = JobArrays {
                runner,
                slurm,
                directory,
                jobs: self.jobs,
                run_seconds: plan.seconds * (1.0 + CHECK_FACTOR),
                run_bytes: plan.memory_bytes,
            };
            let formula = &instance.instance().formula;
            reason = slurm::solve_cubes(&arrays, formula, &mut session, queued_count > 0)?;
        } else {
            let executor = LocalExecutor {
                runner,
                solver: CubeSolver::new(runner.clone(), &plan, instance, directory),
                jobs: self.job_count() as usize,
                race,
            };
            match self.executor {
                Executor::Sample(sample_count) => {
                    estimate = Some(executor.estimate_time(&mut session, sample_count)?)
                }
                _ => executor.solve_all(&mut session)?,
            }
        }

        let failure = session.describe_failures();
        if session.has_model || session.journal.open_count == 0 {
            let mut result = ConquerResult::verify(runner, instance, directory, session.journal)?;
            result.earlier_cubes = result.refutes.map_or(0, |_| earlier_cubes);
            return Ok(result);
        }
        let estimate = estimate.filter(|_| failure.is_none() && !runner.is_stopped());
        let detail = match (failure, reason) {
            (Some(failure), Some(reason)) => format!("{failure}; other {reason}"),
            (Some(detail), None) | (None, Some(detail)) => detail,
            _ if estimate.is_some() => "only a sample of the cubes was solved".to_owned(),
            _ => "interrupted; the same command resumes".to_owned(),
        };
        let cube_progress = CubeProgress::from_journal(&session.journal);
        Ok(ConquerResult {
            estimate,
            ..ConquerResult::unknown(cube_progress, detail)
        })
    }

    fn job_count(&self) -> u32 {
        let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32);
        self.jobs.unwrap_or_else(|| match self.executor {
            Executor::Slurm(_) => DEFAULT_CLUSTER_JOBS,
            _ => cores(),
        })
    }

    fn create_plan(
        &self,
        runner: &Runner,
        instance: &CachedInstance,
    ) -> Result<ConquerPlan, Error> {
        let mut defaults = Campaign {
            cpu_timeout: self.limits.cpu_time,
            ..Campaign::default()
        };
        defaults.extend_wall_timeout();
        Ok(ConquerPlan {
            format: FORMAT,
            instance: instance.instance().name.clone(),
            gbd_hash: instance.gbd_hash().to_owned(),
            solver: self.solver.probe(runner.program())?,
            seed: self.seed,
            seconds: self.limits.time.unwrap_or(defaults.timeout).as_secs_f64(),
            cpu_seconds: self.limits.cpu_time.as_ref().map(Duration::as_secs_f64),
            memory_bytes: self.limits.memory.unwrap_or(defaults.memory),
            keep_proofs: self.keep_proofs,
            split: self.split,
        })
    }

    /// Checks that `directory` belongs to this formula, or has no file that would be overwritten.
    /// Returns the stored plan, which in a new directory is `plan`.
    fn claim_directory(
        &self,
        plan: &mut ConquerPlan,
        instance: &CachedInstance,
        directory: &Path,
    ) -> Result<ConquerPlan, Error> {
        let reject_directory = |reason| {
            Err(Error::Setting(format!(
                "{reason}; choose another directory"
            )))
        };
        if is_conquer_directory(directory) {
            let stored_plan = ConquerPlan::read(directory)?;
            if let Some(mismatch) = stored_plan.find_mismatch(instance, directory) {
                return reject_directory(mismatch);
            }
            plan.format = stored_plan.format;
            plan.instance.clone_from(&stored_plan.instance);
            plan.keep_proofs |= stored_plan.keep_proofs;
            plan.split = plan.split.or(stored_plan.split);
            return Ok(stored_plan);
        }
        let files = [
            CUBES_FILE,
            CHECKPOINT_FILE,
            JOURNAL_FILE,
            MODEL_FILE,
            FORMULA_FILE,
        ];
        let other_files = [
            PROOFS_DIRECTORY,
            SLURM_DIRECTORY,
            toughnut_records::RESULTS_FILE,
        ];
        match (files.iter().chain(&other_files)).find(|name| directory.join(name).exists()) {
            Some(name) => reject_directory(format!(
                "{} has {name} but no {PLAN_FILE}",
                directory.display()
            )),
            None => plan.write(directory).map(|()| plan.clone()),
        }
    }

    /// Computes the initial split if none is stored. Reopens each cube whose required proof or
    /// model is missing, or whose proof is corrupt. Returns `None` if interrupted.
    fn open_journal(
        &mut self,
        runner: &Runner,
        plan: &mut ConquerPlan,
        instance: &CachedInstance,
        directory: &Path,
    ) -> Result<Option<CubeJournal>, Error> {
        let (path, mut input_cubes) = (directory.join(CUBES_FILE), self.cubes.take());
        if !path.exists() && !directory.join(JOURNAL_FILE).exists() {
            let depth = self.depth.unwrap_or(self.job_count().ilog2() + EXTRA_DEPTH);
            let cubes = match input_cubes.take() {
                Some(cubes) => cubes,
                None => {
                    split_formula(runner, plan, &instance.instance().formula, directory, depth)?
                }
            };
            if runner.is_stopped() {
                return Ok(None);
            }
            plan.write(directory)?;
            store_initial_cubes(directory, &cubes)?;
        }
        let mut journal = CubeJournal::read(directory, plan)?;
        if let Some(line_number) = journal.first_edited_line {
            return Err(Error::Setting(format!(
                "{}, line {line_number}: the line does not match its checksum; restore it, or delete it and all later lines to solve their cubes again",
                directory.join(JOURNAL_FILE).display()
            )));
        }
        if input_cubes.is_some_and(|cubes| !journal.has_initial_cubes(&cubes)) {
            return Err(Error::Setting(format!(
                "{} was created with other cubes; omit --cubes, or choose another directory",
                directory.display()
            )));
        }
        for (cube, state) in Vec::from_iter(journal.states()) {
            if runner.is_stopped() {
                return Ok(None);
            }
            let has_evidence = match state {
                CubeState::Refuted(None) => !plan.keep_proofs,
                CubeState::Refuted(Some(format)) => {
                    let proof = get_proof_path(directory, cube, format.extension());
                    match journal.proof_checksum(cube) {
                        Some(expected) => {
                            compute_file_checksum(&proof).is_ok_and(|actual| actual == expected)
                        }
                        None => instance
                            .create_subproblem(journal.literals(cube))
                            .check_stored_proof(&proof)
                            .is_ok(),
                    }
                }
                CubeState::Satisfied => directory.join(MODEL_FILE).exists(),
                CubeState::Open | CubeState::Split => true,
            };
            if !has_evidence {
                journal.set_state(cube, CubeState::Open);
            }
        }
        Ok(Some(journal))
    }
}
