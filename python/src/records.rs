//! Loads the run records of a campaign.

use std::path::PathBuf;

use pyo3::prelude::*;
use toughnut::report::{Report, ReportOptions};

use crate::error::to_py_error;
use crate::interrupt::run_interruptible;

/// The header and the rows of `runs.csv`, as JSON.
#[pyfunction]
pub fn records(py: Python<'_>, directory: PathBuf) -> PyResult<String> {
    run_interruptible(py, |_| {
        let report = Report::load(&[directory], ReportOptions::default()).map_err(to_py_error)?;
        let (header, rows) = report.runs();
        serde_json::to_string(&(header, Vec::from_iter(rows))).map_err(to_py_error)
    })
}
