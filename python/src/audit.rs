//! The audit of an encoding or of a CNF.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use pyo3::prelude::*;
use toughnut::certify::{self, AuditTarget};

use crate::encoder;
use crate::error::to_py_error;
use crate::instance::Instance;
use crate::interrupt::run_interruptible;

/// The audit as JSON. `encoding` is `KEY=NAME`; `function`, if any, is first registered as `NAME`.
#[pyfunction]
pub fn audit(py: Python<'_>, encoding: String, function: Option<Py<PyAny>>) -> PyResult<String> {
    if let (Some(function), Some((_, name))) = (function, encoding.split_once('=')) {
        encoder::register_function(name, function)?;
    }
    run_interruptible(py, move |stop| {
        let [target] = &AuditTarget::parse(&encoding).map_err(to_py_error)?[..] else {
            return Err(to_py_error(format!(
                "`{encoding}` is several encodings; name one"
            )));
        };
        let report =
            certify::audit(target, &|| stop.load(Ordering::Relaxed)).map_err(to_py_error)?;
        serde_json::to_string(&report).map_err(to_py_error)
    })
}

/// The audit of `cnf` against the constraints of `instance`, as JSON. `map` is a map file's text.
#[pyfunction]
pub fn audit_cnf(
    py: Python<'_>,
    instance: &Instance,
    cnf: &Instance,
    map: Option<String>,
) -> PyResult<String> {
    let (instance, cnf) = (Arc::clone(&instance.0), Arc::clone(&cnf.0));
    run_interruptible(py, move |stop| {
        let encoding = (instance.encoding.as_ref())
            .ok_or_else(|| to_py_error(format!("{} has no constraints", instance.name)))?;
        let is_stopped = || stop.load(Ordering::Relaxed);
        let report = certify::audit_cnf(encoding, &cnf.formula, map.as_deref(), &is_stopped);
        serde_json::to_string(&report.map_err(to_py_error)?).map_err(to_py_error)
    })
}
