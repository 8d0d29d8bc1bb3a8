//! Expands a spec's ranges and lists into individual specs.

use pyo3::prelude::*;
use toughnut::puzzles::Spec;

use crate::error::to_py_error;
use crate::interrupt::run_interruptible;

/// The canonical spec of each instance, as in `expand("coins:10..20,card=all")`.
#[pyfunction]
pub fn expand(py: Python<'_>, spec: String) -> PyResult<Vec<String>> {
    run_interruptible(py, move |_| {
        let specs = Spec::expand(&spec).map_err(to_py_error)?;
        Ok(specs.iter().map(Spec::to_string).collect())
    })
}
