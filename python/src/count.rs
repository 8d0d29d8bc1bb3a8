//! The number of a puzzle's solutions.

use std::sync::atomic::Ordering;

use pyo3::prelude::*;
use toughnut::puzzles::Spec;

use crate::error::to_py_error;
use crate::interrupt::run_interruptible;

/// The number as bytes, the lowest first. Python limits the length of decimal integer strings.
#[pyfunction]
pub fn count(py: Python<'_>, spec: String) -> PyResult<Vec<u8>> {
    run_interruptible(py, move |stop| {
        let spec: Spec = spec.parse().map_err(to_py_error)?;
        match spec.puzzle().count(|| stop.load(Ordering::Relaxed)) {
            Ok(count) => Ok(count.solutions.to_bytes_le()),
            Err(reason) => Err(to_py_error(format!("`{spec}`: {reason}"))),
        }
    })
}
