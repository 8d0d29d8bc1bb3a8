//! The phases of checking a proof, all under one time limit: opening the outputs, loading the
//! formula, the check itself, and writing.

use std::path::PathBuf;
use std::sync::Arc;

use toughnut::cnf::Formula;
use toughnut::encoders::Instance;
use toughnut_checker::check_proof_file;
use toughnut_verifier::{Options, Report, TrimmedProof, Verdict};

use super::deadline::Deadline;
use super::outputs::{CheckOutputs, OutputKind, OverwritePolicy};
use super::progress_bar;

pub struct CheckRequest {
    /// The file that the formula comes from, which no output may replace.
    pub formula_file: Option<PathBuf>,
    pub proof: PathBuf,
    pub output_paths: Vec<(OutputKind, PathBuf)>,
    pub overwrite: OverwritePolicy,
    pub options: Options,
}

/// A check whose outputs are not yet written.
pub struct CheckResult {
    pub report: Report,
    /// `None` if loading timed out.
    pub instance: Option<Arc<Instance>>,
    /// The trimmed proof, moved out of `report`.
    pub trimmed: Option<Arc<TrimmedProof>>,
    /// The formula that `trimmed` refutes, if it differs from that of `instance`.
    pub core: Option<Formula>,
    outputs: Option<CheckOutputs>,
    pub deadline: Deadline,
}

impl CheckRequest {
    pub fn run_check(
        self,
        load_instance: impl FnOnce() -> anyhow::Result<Instance> + Send + 'static,
    ) -> anyhow::Result<CheckResult> {
        let Self {
            formula_file,
            proof,
            output_paths,
            overwrite,
            mut options,
        } = self;
        let deadline = Deadline::after(options.timeout);
        options.trim |= !output_paths.is_empty();

        let proof_path = proof.clone();
        let outputs = deadline.run_task(move || {
            CheckOutputs::create(output_paths, formula_file, proof_path, overwrite)
        })?;
        let instance = match outputs {
            Some(_) => deadline.run_task(load_instance)?.map(Arc::new),
            None => None,
        };
        let mut completed_report = None;
        if let Some(instance) = instance.clone() {
            let (progress, mut options) = (&options.progress, options.clone());
            let run_check = move || {
                options.timeout = deadline.remaining_time();
                Ok(check_proof_file(&instance, &proof, &options)?)
            };
            completed_report =
                progress_bar::run_with_progress(progress, || deadline.run_task(run_check))?;
        }
        let mut report = completed_report.unwrap_or_else(|| Report::timed_out(&options));
        let trimmed = report.trimmed.take().map(Arc::new);
        Ok(CheckResult {
            report,
            instance,
            trimmed,
            core: None,
            outputs,
            deadline,
        })
    }
}

impl CheckResult {
    /// Writes the files if the proof is verified. On timeout, sets the verdict to `TimedOut`.
    pub fn write_outputs(&mut self) -> anyhow::Result<()> {
        let (Some(outputs), Some(instance), Some(trimmed)) = (
            self.outputs.take(),
            self.instance.clone(),
            self.trimmed.clone(),
        ) else {
            return Ok(());
        };
        let (rule, deadline) = (self.report.format.rule(), self.deadline);
        let core = self
            .core
            .take()
            .map(|core| Instance::from_formula("the core", core));
        let write_files =
            move || outputs.write(core.as_ref().unwrap_or(&instance), &trimmed, rule, deadline);
        if deadline.run_task(write_files)? != Some(true) {
            (self.report.verdict, self.trimmed) = (Verdict::TimedOut, None);
        }
        Ok(())
    }
}
