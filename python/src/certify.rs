//! Solves and checks, each in a process of its own, so that Ctrl-C can end either.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use toughnut::backends::{Answer, Limits};
use toughnut::certify::{
    CachedInstance, CertifyResult, CheckMode, ExecutionMode, Job, Runner, Solver,
};
use toughnut::cnf::Lit;
use toughnut_common::parse_time;

use crate::board::Board;
use crate::error::to_py_error;
use crate::instance::Instance;
use crate::interrupt::run_interruptible;

#[derive(IntoPyObject)]
pub struct Certificate {
    verified: bool,
    reason: Option<String>,
    status: String,
    model: Option<Vec<Lit>>,
    board: Option<Board>,
}

#[pyfunction]
pub fn certify(
    py: Python<'_>,
    program: PathBuf,
    instance: &Instance,
    solver: &str,
    timeout: Option<f64>,
    seed: Option<u32>,
) -> PyResult<Certificate> {
    let solver: Solver = solver.parse().map_err(to_py_error)?;
    let timeout = timeout.map(|seconds| parse_time(&seconds.to_string()));
    let limits = Limits::new(timeout.transpose().map_err(to_py_error)?, None);
    let instance = Arc::clone(&instance.0);
    run_interruptible(py, move |stop| {
        let runner = Runner::new(program).with_stop_flag(Arc::clone(stop));
        let cached_instance = CachedInstance::new(instance);
        let mut job = Job::new(&cached_instance, ExecutionMode::Subprocess(&solver));
        (job.limits, job.check.mode) = (limits, CheckMode::Limited(Limits::default()));
        job.request.seed = seed;
        let CertifyResult {
            run, verification, ..
        } = runner.certify(&job).map_err(to_py_error)?;

        let (verified, answer) = (verification.is_verified(), verification.unrefuted_answer());
        let model = match &run.answer {
            Answer::Sat(model) if verified => Some(model),
            _ => None,
        };
        let encoding_and_model = cached_instance.instance().encoding.as_ref().zip(model);
        Ok(Certificate {
            verified,
            reason: verification.detail,
            status: answer.map_or("unknown".to_owned(), |answer| answer.to_string()),
            model: model.map(|model| model.literals().to_vec()),
            board: encoding_and_model.and_then(|(encoding, model)| {
                Some(Board::draw(encoding.puzzle()?, encoding.decode(model)?))
            }),
        })
    })
}
