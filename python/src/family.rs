//! User-defined families.

use std::path::PathBuf;

use pyo3::prelude::*;
use toughnut::certify::ProgramFamily;

use crate::error::to_py_error;

/// Registers `definition`, which is `NAME=COMMAND`. `program` is toughnut, which supervises it.
#[pyfunction]
pub fn register_family(program: PathBuf, definition: &str) -> PyResult<()> {
    let family: ProgramFamily = definition.parse().map_err(to_py_error)?;
    family.register(&program).map_err(to_py_error)
}
