//! Executes one run and builds its record.

use std::path::Path;
use std::time::Duration;

use toughnut_backends::{Answer, SolverRun, UnknownReason};
use toughnut_certify::{
    CachedInstance, CertifyResult, CheckMode, ExecutionMode, Job, RefutationScope, Runner,
    VerificationResult,
};
use toughnut_cnf::Formula;
use toughnut_records::{FormulaForm, Host, Record, Status};

use crate::plan::{CampaignPlan, PlannedRun};
use crate::{Error, artifacts};

pub(crate) struct LoadedInstance {
    pub cached: CachedInstance,
    /// The encoding time, or `None` for a DIMACS file.
    pub encode_time: Option<Duration>,
}

/// The state shared by all runs of one worker thread.
pub(crate) struct RunContext<'a> {
    pub runner: &'a Runner,
    pub plan: &'a CampaignPlan,
    pub results_directory: &'a Path,
    pub host: &'a Host,
    pub cores: &'a [usize],
}

impl RunContext<'_> {
    /// Returns `None` if interrupted, so that the run is repeated when the campaign resumes.
    pub fn measure_run(
        &self,
        planned_run: PlannedRun<'_>,
        loaded_instance: &LoadedInstance,
    ) -> Result<Option<Record>, Error> {
        let cached = &loaded_instance.cached;
        let (plan, formula) = (self.plan, &cached.instance().formula);
        let mut job = Job::new(cached, ExecutionMode::Subprocess(planned_run.solver));
        (job.request.seed, job.request.proof) = (planned_run.seed, !plan.unchecked);
        (job.limits, job.is_timed) = (plan.solver_limits(), true);
        job.check.mode = CheckMode::Limited(plan.check_limits());
        (job.check.forward, job.check.external_checker) = (plan.forward, plan.checker.as_ref());
        let mut record = self.plan.create_record(planned_run);
        (record.host, record.cores) = (Some(self.host.clone()), self.cores.to_vec());
        record_instance(&mut record, loaded_instance);
        let CertifyResult {
            run, verification, ..
        } = self.runner.certify(&job)?;
        if run.answer == Answer::Unknown(UnknownReason::Interrupted)
            || !verification.is_verified() && self.runner.is_stopped()
        {
            return Ok(None);
        }
        record_size(
            &mut record,
            formula,
            planned_run.solver.formula_form(formula, &run),
        );
        self.record_verification(&mut record, verification, &run);
        self.record_usage(&mut record, &run);
        artifacts::save_artifacts(&mut record, &run, formula, self.results_directory)?;
        Ok(Some(record))
    }

    fn record_verification(
        &self,
        record: &mut Record,
        verification: VerificationResult,
        run: &SolverRun,
    ) {
        record.status = verification.status;
        record.encoder_error =
            (!record.encoders.is_empty()).then_some(verification.is_encoder_error);
        add_warning(record, verification.warning());
        record.verified = verification.is_verified();
        record.refutes = verification.refutes.map(|refutes| match refutes {
            RefutationScope::Clauses => "clauses".to_owned(),
            RefutationScope::Constraints => "constraints".to_owned(),
        });
        record.verified_by = verification.verified_by;
        record.answer = verification.answer;
        record.detail = verification.detail;
        record.proof_bytes = verification.proof_bytes;
        record.check_seconds = verification.check_time.map(to_seconds);
        record.check_peak_memory_bytes = verification.check_memory;
        let is_refutation = matches!(run.answer, Answer::Unsat(_));
        if self.plan.unchecked && is_refutation && record.status == Status::Unverified {
            record.unchecked = true;
            record.detail = Some("proof checking is disabled for the campaign".to_owned());
        }
    }

    fn record_usage(&self, record: &mut Record, run: &SolverRun) {
        record.answered_by = run.answered_by.clone();
        record.wall_seconds = to_seconds(run.usage.wall);
        record.cpu_seconds = Some(to_seconds(run.usage.cpu));
        record.peak_memory_bytes = Some(run.usage.peak_memory);
        let counters = run
            .statistics
            .counters()
            .map(|(name, count)| (name, count.into()));
        let user_statistics = self.plan.statistics.iter();
        let user_statistics = user_statistics.filter_map(|statistic| {
            Some((statistic.name(), statistic.extract_value(&run.output)?))
        });
        record.statistics = counters
            .chain(user_statistics)
            .map(|(name, value)| (name.to_owned(), value))
            .collect();
        let warning = "the run was suspended in each attempt, and its wall time includes that";
        add_warning(record, run.was_suspended.then_some(warning));
    }
}

fn record_instance(
    record: &mut Record,
    LoadedInstance {
        cached,
        encode_time,
    }: &LoadedInstance,
) {
    let instance = cached.instance();
    let encoding = instance.encoding.as_ref();
    let spec = encoding.map(|encoding| encoding.spec().to_string());
    record.spec = spec.filter(|spec| *spec != record.instance);
    record.gbd_hash = Some(cached.gbd_hash().to_owned());
    record.encode_seconds = encode_time.map(to_seconds);
    record.expected = cached.expected();
    record.warning = Some(instance.warnings.join("; ")).filter(|text| !text.is_empty());
}

/// Records the size of `formula` in the form that the solver received.
fn record_size(record: &mut Record, formula: &Formula, form: FormulaForm) {
    record.formula_form = Some(form);
    record.xors = Some(formula.xors().len() as u64).filter(|&xor_count| xor_count > 0);
    let is_expanded = form == FormulaForm::Cnf && record.xors.is_some();
    let expanded_formula = is_expanded.then(|| formula.expanded().ok()).flatten();
    let solver_input = expanded_formula.as_deref().unwrap_or(formula);
    record.variables = Some(solver_input.num_variables().into());
    record.clauses = Some(solver_input.num_clauses() as u64);
    record.literals = Some(
        solver_input
            .clauses()
            .map(|clause| clause.len() as u64)
            .sum(),
    );
    let added_clause_count = (solver_input.num_clauses() - formula.num_clauses()) as u64;
    record.xor_clauses = expanded_formula.is_some().then_some(added_clause_count);
}

fn add_warning(record: &mut Record, warning: Option<&str>) {
    let warnings = Vec::from_iter(record.warning.as_deref().into_iter().chain(warning));
    record.warning = Some(warnings.join("; ")).filter(|text| !text.is_empty());
}

/// Truncates to microsecond precision.
fn to_seconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e6
}
