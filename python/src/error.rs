//! The package's one exception.

use pyo3::exceptions::PyValueError;
use pyo3::{PyErr, create_exception};

create_exception!(
    toughnut,
    Error,
    PyValueError,
    "Malformed input, a limit or an I/O error. The message names the location and the cause."
);

/// Converts `cause` to a Python `toughnut.Error` with the same message.
pub fn to_py_error(cause: impl ToString) -> PyErr {
    Error::new_err(cause.to_string())
}
