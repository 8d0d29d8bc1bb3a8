//! A Python function as an encoder.

use std::sync::Arc;

use pyo3::prelude::*;
use toughnut::cnf::{ClauseSink, Formula};
use toughnut::encoders::{Encoder, Inequality, register_encoder};

use crate::error::to_py_error;
use crate::literals;

/// A function of `(literals, weights, bound, top)`. It returns clauses which say that the weights of
/// the true literals sum to `bound` or more, and numbers its own variables from `top + 1`.
struct PythonEncoder(Py<PyAny>);

impl Encoder for PythonEncoder {
    fn encode(&self, constraints: &[Inequality], max_variable: u32) -> Result<Formula, String> {
        let mut formula = Formula::new();
        for Inequality { terms, degree } in constraints {
            let (weights, literals): (Vec<_>, Vec<_>) = terms.iter().copied().unzip();
            let arguments = (
                literals,
                weights,
                *degree,
                max_variable.max(formula.num_variables()),
            );
            let clauses = Python::attach(|py| {
                let clauses = self
                    .0
                    .bind(py)
                    .call1(arguments)
                    .and_then(|clauses| literals::read_formula(&clauses));
                clauses.map_err(|exception| format!("failed with {exception}"))
            })?;
            clauses
                .clauses()
                .for_each(|clause| formula.add_clause(clause));
        }
        Ok(formula)
    }
}

/// Makes the name a value of `amo`, `card` and `pb`.
pub fn register_function(name: &str, function: Py<PyAny>) -> PyResult<()> {
    register_encoder(name, Arc::new(PythonEncoder(function))).map_err(to_py_error)
}
