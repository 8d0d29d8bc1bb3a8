//! Finds an optimum and proves it.

use std::sync::atomic::Ordering;
use std::time::Instant;

use pyo3::prelude::*;
use toughnut::cnf::Lit;
use toughnut::encoders::{Encoding, Weight};
use toughnut::optimise::OptimiseOptions;
use toughnut::puzzles::Spec;
use toughnut_common::parse_time;

use crate::board::Board;
use crate::constraints::{self, Constraints};
use crate::error::to_py_error;
use crate::interrupt::run_interruptible;

#[derive(FromPyObject)]
pub enum Problem {
    Constraints(Constraints),
    /// A spec, or else the path of a file.
    SpecOrPath(std::path::PathBuf),
}

#[derive(IntoPyObject)]
pub struct Optimum {
    cost: Option<Weight>,
    bound: Option<Weight>,
    optimal: bool,
    infeasible: bool,
    model: Option<Vec<Lit>>,
    board: Option<Board>,
}

#[pyfunction]
pub fn optimise(
    py: Python<'_>,
    problem: Problem,
    maximise: bool,
    timeout: Option<f64>,
) -> PyResult<Optimum> {
    let timeout = timeout.map(|seconds| parse_time(&seconds.to_string()));
    let (timeout, start_time) = (timeout.transpose().map_err(to_py_error)?, Instant::now());
    run_interruptible(py, move |stop_flag| {
        let encoding = match problem {
            Problem::Constraints(problem) => problem.into_encoding("")?,
            Problem::SpecOrPath(name) => match name.to_str().filter(|text| Spec::is_spec(text)) {
                Some(spec) => Encoding::with_objective(&spec.parse().map_err(to_py_error)?)
                    .map_err(to_py_error)?,
                None => constraints::read_constraints(&name)?.into_encoding("")?,
            },
        };
        let should_stop = || {
            stop_flag.load(Ordering::Relaxed)
                || timeout.is_some_and(|time| start_time.elapsed() > time)
        };
        let mut options = OptimiseOptions::default();
        (options.maximise, options.stop) = (maximise, &should_stop);
        let optimum = toughnut::optimise::optimise(&encoding, options).map_err(to_py_error)?;
        let decode_solution = |model| encoding.verify_values(model).ok()?.solution;
        let puzzle_and_solution = encoding
            .puzzle()
            .zip(optimum.model.as_ref().and_then(decode_solution));
        Ok(Optimum {
            cost: optimum.cost,
            bound: optimum.bound,
            optimal: optimum.optimal,
            infeasible: optimum.infeasible,
            model: optimum
                .model
                .as_ref()
                .map(|model| encoding.export_model(model).literals().to_vec()),
            board: puzzle_and_solution.map(|(puzzle, solution)| Board::draw(puzzle, solution)),
        })
    })
}
