//! Solver-based analysis after a check: core minimisation and diagnosis of a rejection.

use std::path::Path;
use std::sync::Arc;

use toughnut_cnf::Input;
use toughnut_debug::{CoreError, Diagnosis, MinimalCore};
use toughnut_verifier::Verdict;

use super::request::CheckResult;
use crate::commands::spinner;

impl CheckResult {
    /// Replaces a verified proof by a proof of a minimal core, and returns the core's clause
    /// indices. On timeout, sets the verdict to `TimedOut`.
    pub fn minimise_core(&mut self, is_emitted: bool) -> anyhow::Result<Option<Vec<usize>>> {
        let (Some(instance), Some(trimmed)) = (self.instance.clone(), self.trimmed.take()) else {
            return Ok(None);
        };
        let (rule, deadline) = (self.report.format.rule(), self.deadline);
        let find_core = move || {
            let should_stop = &|| deadline.has_passed();
            let result = MinimalCore::find(&instance.formula, &trimmed, rule, should_stop);
            match result.and_then(|core| {
                if is_emitted {
                    core.trimmed_to_fixed_point(should_stop)
                } else {
                    Ok(core)
                }
            }) {
                Err(CoreError::Stopped) => Ok(None),
                result => Ok(Some(result?)),
            }
        };
        let Some(core) =
            spinner::run_with_label("minimising the core", || deadline.run_task(find_core))?
                .flatten()
        else {
            self.report.verdict = Verdict::TimedOut;
            let warning = "the proof is valid, but core minimisation timed out";
            self.report.warnings.push(warning.to_owned());
            return Ok(None);
        };
        self.report.statistics.core_clauses = Some(core.indices.len() as u64);
        self.report.statistics.core_lemmas = Some(core.lemmas);
        (self.core, self.trimmed) = (Some(core.formula), Some(Arc::new(core.proof)));
        Ok(Some(core.indices))
    }

    /// Rereads `proof` for the diagnosis only if it is a regular file.
    pub fn diagnose_rejection(&self, proof: &Path) -> Option<Diagnosis> {
        let formula = &self.instance.as_ref()?.formula;
        let is_rejected = matches!(self.report.verdict, Verdict::Rejected(_));
        let proof_input = (is_rejected && proof != Path::new("-") && proof.is_file())
            .then(|| Input::open(proof).ok());
        spinner::run_with_label("explaining the rejection", || {
            let should_stop = &|| self.deadline.has_passed();
            Diagnosis::from_report(formula, proof_input.flatten(), &self.report, should_stop)
        })
    }
}
