//! The portfolio `auto`: a quick structure analysis, then CDCL alternating with deeper analysis.
//!
//! Before each analysis pass or proof, CDCL gets a time slice equal to its estimated cost. The
//! passes run inside CDCL's `stop` callback, so they do not change its search until the structural
//! solver answers.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use toughnut_backends::{
    Answer, Backend, Cadical, Error, Kissat, SolveDetails, Task, UnknownReason,
};
use toughnut_structural::{Analysis, AnalysisStatus, Structural};

/// The option by which the pipeline names a directory for the CDCL solvers' proofs.
pub const CDCL_PROOFS_OPTION: &str = "--cdcl-proofs=";
/// The estimated time to write one clause of a structural proof.
const TIME_PER_CLAUSE: Duration = Duration::from_nanos(400);
/// The estimated time of the first deep analysis pass, per literal of the formula.
const TIME_PER_LITERAL: Duration = Duration::from_nanos(500);
/// A proof with at most this many clauses is written without running CDCL first.
const MAX_SHORT_PROOF_CLAUSES: u64 = 200_000;
/// CDCL is also skipped if the constraints are known and the proof has at most this many clauses
/// per input clause. Such a formula encodes a single problem, so it has no easy core.
const LINEAR_PROOF_FACTOR: u64 = 20;
/// The maximum puzzle size at which CaDiCaL is as fast as Kissat.
const MAX_SMALL_PUZZLE_LITERALS: u64 = 100_000;
/// The minimum CDCL time slice before an analysis pass that is unlikely to succeed.
const MIN_SLICE_IF_UNLIKELY: Duration = Duration::from_secs(60);
/// The minimum CDCL time slice before symmetry breaking, which easy formulas thus skip.
const MIN_SYMMETRY_DELAY: Duration = Duration::from_millis(50);
/// The maximum time for consecutive analysis passes before control returns to CDCL.
const MAX_ANALYSIS_SLICE: Duration = Duration::from_millis(50);

/// A CDCL solver inside `auto`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CdclSolver {
    /// Writes its proof to a pipe.
    Cadical,
    /// Writes its proof to a file.
    Kissat,
}

impl CdclSolver {
    /// The name used in [`SolveDetails::answered_by`] and for the solver's proof file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cadical => "cadical",
            Self::Kissat => "kissat-builtin",
        }
    }

    /// The inverse of [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Cadical, Self::Kissat]
            .into_iter()
            .find(|solver| solver.name() == name)
    }
}

pub(crate) struct Auto {
    structural: Structural,
    kissat: Kissat,
    cadical: Cadical,
    /// Whether CaDiCaL options were specified, which disables Kissat.
    has_options: bool,
    /// The directory for CDCL proofs, overriding the task's path. CaDiCaL's proof is a pipe.
    proof_directory: Option<PathBuf>,
}

impl Auto {
    /// Creates the portfolio. All `options` except `CDCL_PROOFS_OPTION` are passed to CaDiCaL.
    pub fn with_options(options: &[&str]) -> Result<Self, Error> {
        let (auto_options, options): (Vec<&str>, Vec<&str>) = options
            .iter()
            .partition(|option| option.starts_with(CDCL_PROOFS_OPTION));
        Ok(Self {
            structural: Structural::default(),
            kissat: Kissat::default(),
            cadical: Cadical::with_options(&options)?,
            has_options: !options.is_empty(),
            proof_directory: auto_options
                .last()
                .map(|option| option[CDCL_PROOFS_OPTION.len()..].into()),
        })
    }

    /// Kissat searches faster, but its proof is checked only afterwards, while CaDiCaL's hints are
    /// checked as it runs. In benchmarks, CaDiCaL is faster only on small puzzles without XORs.
    fn select_cdcl(&self, task: &Task<'_>, has_xors: bool) -> CdclSolver {
        let is_small_puzzle =
            task.constraints.is_some() && task.formula.size().literals <= MAX_SMALL_PUZZLE_LITERALS;
        match self.has_options || (self.proof_directory.is_some() && is_small_puzzle && !has_xors) {
            true => CdclSolver::Cadical,
            false => CdclSolver::Kissat,
        }
    }

    fn run_cdcl(
        &self,
        task: &Task<'_>,
        solver: CdclSolver,
        stop: &dyn Fn() -> bool,
    ) -> Result<Answer, Error> {
        let path = self
            .proof_directory
            .as_ref()
            .map(|directory| directory.join(solver.name()));
        let (mut subtask, details) = (*task, OnceLock::new());
        (subtask.proof, subtask.details) = (path.as_deref().or(task.proof), Some(&details));
        let answer = match solver {
            CdclSolver::Cadical => self.cadical.solve_until(&subtask, stop)?,
            CdclSolver::Kissat => self.kissat.solve_until(&subtask, stop)?,
        };
        if answer != Answer::Unknown(UnknownReason::Interrupted) {
            report_solver(task, solver.name(), &details);
        }
        Ok(answer)
    }
}

fn report_solver(task: &Task<'_>, solver: &str, details: &OnceLock<SolveDetails>) {
    task.report_details(SolveDetails {
        answered_by: Some(solver.to_owned()),
        ..details.get().cloned().unwrap_or_default()
    });
}

impl Backend for Auto {
    fn name(&self) -> &str {
        "auto"
    }

    /// Names all three solvers, since the structural solver's version includes Kissat's.
    fn version(&self) -> Option<String> {
        let (structural, cadical) = (self.structural.version()?, self.cadical.version()?);
        Some(format!("structural-{structural}, {cadical}"))
    }

    fn solve(&self, task: &Task<'_>) -> Result<Answer, Error> {
        // Writes to a pipe or device cannot be undone, so if both solvers share one, CDCL runs
        // last.
        let is_stream = task
            .proof
            .is_some_and(|path| path.exists() && !path.is_file());
        let (mut subtask, details) = (*task, OnceLock::new());
        subtask.details = Some(&details);
        let kissat_proof = self
            .proof_directory
            .as_ref()
            .map(|directory| directory.join(CdclSolver::Kissat.name()));
        let is_interleaved = !is_stream || self.proof_directory.is_some();
        let breaks_symmetry = task.may_use_substitution() && !self.has_options;
        let mut scheduler = AnalysisScheduler::start(&subtask, is_interleaved, breaks_symmetry)?;
        let cdcl = self.select_cdcl(task, scheduler.has_xors);
        let has_cdcl_run = !scheduler.is_structural_ready();
        if has_cdcl_run {
            let scheduler = RefCell::new(&mut scheduler);
            match self.run_cdcl(task, cdcl, &|| scheduler.borrow_mut().is_structural_ready())? {
                Answer::Unknown(UnknownReason::Interrupted) => {}
                answer => return Ok(answer),
            }
        }
        if let Some((analysis, path)) = scheduler.analysis.as_mut().zip(kissat_proof.as_deref())
            && analysis.status() == AnalysisStatus::Symmetric
        {
            analysis.redirect_proof(path);
        }
        // An error, such as a full disk, is passed on: CaDiCaL ignores failed writes, and would
        // search until the time limit.
        let answer = scheduler
            .analysis
            .and_then(|analysis| catch_panic(|| analysis.into_answer()));
        match answer.transpose()? {
            Some(answer @ (Answer::Sat(_) | Answer::Unsat(_))) => {
                report_solver(task, self.structural.name(), &details);
                Ok(answer)
            }
            _ if is_stream && has_cdcl_run => {
                let reason =
                    "the structural solver could not write its proof; try --solver kissat-builtin";
                Ok(Answer::Unknown(UnknownReason::GaveUp(reason.to_owned())))
            }
            _ => self.run_cdcl(task, cdcl, &|| false),
        }
    }
}

/// Catches a panic in the structural solver, so that CDCL can still answer.
fn catch_panic<T>(body: impl FnOnce() -> T) -> Option<T> {
    panic::catch_unwind(AssertUnwindSafe(body)).ok()
}

/// Schedules the structural solver's analysis passes between CDCL time slices.
struct AnalysisScheduler<'a> {
    task: Task<'a>,
    /// The analysis, dropped to free memory once no further pass is possible.
    analysis: Option<Analysis<'a>>,
    /// The end of the current CDCL time slice.
    deadline: Instant,
    /// Whether the CDCL solver may run before the structural solver has finished.
    is_interleaved: bool,
    /// The CDCL time slice before the next round of symmetry breaking, if that is enabled.
    symmetry_delay: Option<Duration>,
    /// The duration of the last analysis pass.
    last_pass_time: Duration,
    /// Whether the initial analysis found XOR constraints.
    has_xors: bool,
}

impl<'a> AnalysisScheduler<'a> {
    fn start(task: &Task<'a>, is_interleaved: bool, breaks_symmetry: bool) -> Result<Self, Error> {
        let start = Instant::now();
        let analysis = catch_panic(|| Analysis::run_quick(task)).transpose()?;
        // Several times the cost of the first round, which is the only one on most formulas.
        let initial_delay = scale_duration(6 * TIME_PER_LITERAL, task.formula.size().literals);
        let mut scheduler = Self {
            task: *task,
            has_xors: analysis
                .as_ref()
                .is_some_and(|quick| quick.structure().xors.is_some()),
            analysis,
            deadline: start,
            is_interleaved,
            symmetry_delay: breaks_symmetry.then_some(initial_delay.max(MIN_SYMMETRY_DELAY)),
            last_pass_time: start.elapsed(),
        };
        scheduler.update_deadline();
        Ok(scheduler)
    }

    /// Runs any analysis pass that is due. Returns whether the structural solver should now answer.
    fn is_structural_ready(&mut self) -> bool {
        let call_time = Instant::now();
        while let Some(analysis) = &mut self.analysis
            && Instant::now() >= self.deadline
            && !(self.is_interleaved && call_time.elapsed() > MAX_ANALYSIS_SLICE)
        {
            if matches!(
                analysis.status(),
                AnalysisStatus::Satisfied
                    | AnalysisStatus::Refuted { .. }
                    | AnalysisStatus::Symmetric
            ) {
                return true;
            }
            let start = Instant::now();
            let run_pass = || match &mut self.symmetry_delay {
                // Further rounds follow at once: CDCL's work is lost if they succeed.
                Some(time_slice) if analysis.may_break_symmetry() => {
                    *time_slice = Duration::ZERO;
                    analysis.break_symmetry();
                }
                _ => {
                    analysis.increase_budget();
                    self.last_pass_time = start.elapsed();
                }
            };
            if catch_panic(run_pass).is_none() {
                self.analysis = None;
            }
            self.update_deadline();
        }
        false
    }

    fn update_deadline(&mut self) {
        let time_slice = self.analysis.as_ref().and_then(|analysis| {
            let symmetry_delay = self
                .symmetry_delay
                .filter(|_| analysis.may_break_symmetry());
            symmetry_delay
                .or_else(|| compute_cdcl_slice(&self.task, analysis.status(), self.last_pass_time))
        });
        match time_slice {
            Some(time_slice) => {
                self.deadline = Instant::now() + time_slice * u32::from(self.is_interleaved)
            }
            None => self.analysis = None,
        }
    }
}

fn scale_duration(time: Duration, count: u64) -> Duration {
    time * u32::try_from(count).unwrap_or(u32::MAX)
}

/// The CDCL time slice before the structural solver continues. `None` is unlimited.
fn compute_cdcl_slice(
    task: &Task<'_>,
    status: AnalysisStatus,
    last_pass_time: Duration,
) -> Option<Duration> {
    Some(match status {
        AnalysisStatus::Satisfied | AnalysisStatus::Symmetric => Duration::ZERO,
        AnalysisStatus::Refuted { estimated_clauses } => {
            let linear_bound = task
                .constraints
                .map_or(0, |_| LINEAR_PROOF_FACTOR * task.formula.size().clauses);
            match task.proof {
                Some(_) if estimated_clauses > MAX_SHORT_PROOF_CLAUSES.max(linear_bound) => {
                    scale_duration(TIME_PER_CLAUSE, estimated_clauses)
                }
                _ => Duration::ZERO,
            }
        }
        // Each later search has four times the budget of the last.
        AnalysisStatus::Promising => {
            scale_duration(TIME_PER_LITERAL, task.formula.size().literals).max(4 * last_pass_time)
        }
        // The next pass has the full budget, and must cost only a few percent of CDCL's time.
        AnalysisStatus::Unlikely => MIN_SLICE_IF_UNLIKELY.max(1000 * last_pass_time),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use toughnut_cnf::{Formula, Input};
    use toughnut_families::Encoding;
    use toughnut_verifier::{Options, check_proof};

    use super::*;

    fn encode_plain_cnf(spec: &str) -> Formula {
        let mut formula = Formula::new();
        Encoding::new(&spec.parse().unwrap())
            .unwrap()
            .send_to(&mut formula);
        formula
    }

    /// Solves `formula` with `auto`, checks the proof, and returns the answering solver's name.
    fn find_refuting_solver(formula: &Formula) -> String {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("proof");
        let mut task = Task::new(formula).with_proof(&path);
        let details = OnceLock::new();
        (task.prefer_hints, task.details) = (true, Some(&details));
        Auto::with_options(&[]).unwrap().solve(&task).unwrap();
        let report = check_proof(formula, Input::open(&path).unwrap(), &Options::default());
        assert!(report.unwrap().is_verified());
        details.into_inner().unwrap().answered_by.unwrap()
    }

    #[test]
    fn long_structural_proof_replaces_partial_cdcl_proof() {
        assert_eq!(
            find_refuting_solver(&encode_plain_cnf("mchess:60")),
            "structural"
        );
    }

    #[test]
    fn large_formula_is_analysed_between_time_slices() {
        let formula = encode_plain_cnf("domino:201x201,wrap=torus");
        let task = Task::new(&formula);
        assert_eq!(
            Analysis::run_quick(&task).unwrap().status(),
            AnalysisStatus::Promising
        );
        let answer = Auto::with_options(&[]).unwrap().solve(&task).unwrap();
        assert_eq!(answer, Answer::Unsat(None));
    }

    #[test]
    fn cdcl_runs_first_only_if_a_long_proof_is_requested() {
        let has_cdcl_slice = |spec: &str, proof: Option<&str>| {
            let formula = encode_plain_cnf(spec);
            let mut task = Task::new(&formula);
            task.proof = proof.map(AsRef::as_ref);
            let status = Analysis::run_quick(&task).unwrap().status();
            assert!(
                matches!(status, AnalysisStatus::Refuted { .. }),
                "{status:?}"
            );
            compute_cdcl_slice(&task, status, Duration::ZERO) != Some(Duration::ZERO)
        };
        assert!(has_cdcl_slice("mchess:80", Some("unwritten.drat")));
        assert!(!has_cdcl_slice("mchess:80", None));
        assert!(!has_cdcl_slice("mchess:20", Some("unwritten.drat")));
    }
}
