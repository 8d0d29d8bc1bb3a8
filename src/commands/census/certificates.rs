//! `census --certify`: a placement and an optimality proof for each extreme coin count.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{anyhow, ensure};
use toughnut::backends::{Answer, Limits};
use toughnut::certify::{CachedInstance, CheckMode, ExecutionMode, Job, Runner, Solver};
use toughnut::cnf::{OutputFile, WriteError};
use toughnut::formats::{Format, Notation};
use toughnut::pictures::Picture;
use toughnut_files::{Instance, file_stem};
use toughnut_puzzles::{Extremes, Spec};

use crate::commands::solver_args;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Extreme {
    Min,
    Max,
}

pub struct Certifier {
    directory: PathBuf,
    only: Option<Extreme>,
    runner: Runner,
    solver: Solver,
    limits: Limits,
}

impl Certifier {
    pub fn new(
        directory: PathBuf,
        only: Option<Extreme>,
        timeout: Duration,
    ) -> anyhow::Result<Self> {
        fs::create_dir_all(&directory).map_err(|error| WriteError::new(&directory, error))?;
        Ok(Self {
            directory,
            only,
            runner: solver_args::create_runner()?,
            solver: "cadical".parse()?,
            limits: Limits::new(Some(timeout), None),
        })
    }

    /// Returns whether all requested extremes were certified.
    pub fn certify_extremes(&self, board: &Spec, extremes: Extremes) -> anyhow::Result<bool> {
        let build_spec =
            |key: &str, coin_count: usize| format!("{board},{key}={coin_count}").parse::<Spec>();
        let mut is_proved = true;
        match extremes {
            Extremes::None => is_proved = self.write_refutation(board)?,
            Extremes::LimitExceeded => is_proved = false,
            Extremes::Known { min, max } => {
                if self.only != Some(Extreme::Max) {
                    self.write_placement(&build_spec("at-most", min)?)?;
                    if let Some(bound) = min.checked_sub(1) {
                        is_proved &= self.write_refutation(&build_spec("at-most", bound)?)?;
                    }
                }
                if self.only != Some(Extreme::Min) {
                    self.write_placement(&build_spec("at-least", max)?)?;
                    is_proved &= self.write_refutation(&build_spec("at-least", max + 1)?)?;
                }
            }
        }
        self.check_interrupt().map(|()| is_proved)
    }

    fn check_interrupt(&self) -> anyhow::Result<()> {
        ensure!(
            !self.runner.is_stopped(),
            "interrupted; the files in {} are complete",
            self.directory.display()
        );
        Ok(())
    }

    fn build_path(&self, spec: &Spec, extension: &str) -> PathBuf {
        self.directory
            .join(format!("{}.{extension}", file_stem(spec)))
    }

    /// The placement needs no check here, because `explain` validates it.
    fn write_placement(&self, spec: &Spec) -> anyhow::Result<()> {
        let puzzle = spec.puzzle();
        let placement = puzzle
            .explain(None)?
            .solution
            .ok_or_else(|| build_bug_error(spec, "it has no placement"))?;
        let board = Picture::new(&puzzle)
            .with_solution(&placement)
            .unabridged(true)
            .to_text();
        Ok(OutputFile::write_with(
            self.build_path(spec, "txt"),
            |file| write!(file, "A solution of {spec}\n{board}"),
        )?)
    }

    /// Writes the formula and its proof if the proof is verified. Returns whether it was verified.
    fn write_refutation(&self, spec: &Spec) -> anyhow::Result<bool> {
        let cached_instance = match Instance::from_spec(spec) {
            Ok(instance) => CachedInstance::new(instance),
            Err(error) => return warn_unproved(spec, error),
        };
        let mut job = Job::new(&cached_instance, ExecutionMode::Subprocess(&self.solver));
        (job.limits, job.check.mode) = (self.limits, CheckMode::Trimming);
        let result = self.runner.certify(&job)?;
        self.check_interrupt()?;
        let Some(trimmed) = result.verification.trimmed else {
            ensure!(
                !matches!(result.run.answer, Answer::Sat(_)),
                build_bug_error(spec, "the solver finds a model")
            );
            return warn_unproved(spec, result.verification.detail.unwrap_or_default());
        };
        let formula = &cached_instance.instance().formula;
        OutputFile::write_with(self.build_path(spec, "cnf"), |file| formula.write(file))?;
        OutputFile::write_with(self.build_path(spec, "drat"), |file| {
            trimmed.write(file, Format::Drat, Notation::Text)
        })?;
        Ok(true)
    }
}

fn warn_unproved(spec: &Spec, reason: impl std::fmt::Display) -> anyhow::Result<bool> {
    writeln!(
        io::stderr(),
        "toughnut: {spec} is left without a refutation: {reason}"
    )?;
    Ok(false)
}

fn build_bug_error(spec: &Spec, detail: &str) -> anyhow::Error {
    anyhow!("the census is inconsistent with {spec}: {detail}; this is a bug in toughnut")
}
