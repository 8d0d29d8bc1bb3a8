//! Clauses and models, between Python's lists of integers and the library's types.

use std::fmt::Display;

use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyByteArray, PyBytes, PyDict, PyInt, PyIterator, PyList, PyString};
use toughnut::cnf::{ClauseSink, Formula, Lit, MAX_VARIABLE, Model};
use toughnut::encoders::{MAX_WEIGHT_SUM, Weight};

use crate::error::to_py_error;
use crate::interrupt::yield_periodically;

/// Converts `formula` to Python lists. All occurrences of a literal share one integer object.
pub fn to_clause_lists<'py>(py: Python<'py>, formula: &Formula) -> PyResult<Bound<'py, PyList>> {
    let mut objects = vec![None; 2 * formula.num_variables() as usize + 2];
    let mut get_object = |&literal: &Lit| {
        let entry = &mut objects[2 * literal.unsigned_abs() as usize + usize::from(literal < 0)];
        entry.get_or_insert_with(|| PyInt::new(py, literal)).clone()
    };
    let lists = PyList::empty(py);
    for (index, clause) in formula.clauses().enumerate() {
        yield_periodically(py, index)?;
        lists.append(PyList::new(py, clause.iter().map(&mut get_object))?)?;
    }
    Ok(lists)
}

pub fn read_formula(clauses: &Bound<'_, PyAny>) -> PyResult<Formula> {
    let (mut formula, mut literals) = (Formula::new(), Vec::new());
    let expected = "the result of encode(), a spec, a path, DIMACS or a list of clauses";
    for (index, clause) in iterate_items(clauses, &"the formula", expected)?.enumerate() {
        yield_periodically(clauses.py(), index)?;
        read_literals(
            &clause?,
            &format_args!("clause {}", index + 1),
            &mut literals,
        )?;
        formula.add_clause(&literals);
    }
    Ok(formula)
}

/// Validates clauses, and converts them to plain lists.
#[pyfunction]
pub fn read_clauses(clauses: &Bound<'_, PyAny>) -> PyResult<Vec<Vec<Lit>>> {
    Ok(read_formula(clauses)?
        .clauses()
        .map(<[Lit]>::to_vec)
        .collect())
}

pub fn read_model(model: &Bound<'_, PyAny>) -> PyResult<Model> {
    let mut literals = Vec::new();
    read_literals(model, &"the model", &mut literals)?;
    Model::from_literals(literals).map_err(to_py_error)
}

pub fn read_literals(
    items: &Bound<'_, PyAny>,
    context: &dyn Display,
    literals: &mut Vec<Lit>,
) -> PyResult<()> {
    literals.clear();
    for (index, item) in iterate_items(items, context, "a list of integers")?.enumerate() {
        yield_periodically(items.py(), index)?;
        literals.push(read_literal(&item?, context)?);
    }
    Ok(())
}

/// Reads a literal from any object with `__index__`, such as a NumPy integer, except `bool`.
fn read_literal(item: &Bound<'_, PyAny>, context: &dyn Display) -> PyResult<Lit> {
    let create_range_error =
        || to_py_error(format!("{context} has a variable past {MAX_VARIABLE}"));
    match item.extract::<Lit>() {
        _ if item.is_instance_of::<PyBool>() => {}
        Ok(0) => {
            return Err(to_py_error(format!(
                "{context} has 0, which is not a literal; variables count from 1, and no 0 ends a list"
            )));
        }
        Ok(literal) if literal.unsigned_abs() > MAX_VARIABLE => return Err(create_range_error()),
        Ok(literal) => return Ok(literal),
        Err(exception) if exception.is_instance_of::<PyOverflowError>(item.py()) => {
            return Err(create_range_error());
        }
        Err(exception) if !exception.is_instance_of::<PyTypeError>(item.py()) => {
            return Err(exception);
        }
        Err(_) => {}
    }
    Err(create_type_error(
        item,
        &format_args!("each literal of {context}"),
        "an integer",
    ))
}

pub fn read_weights(items: &Bound<'_, PyAny>) -> PyResult<Vec<Weight>> {
    let items = iterate_items(items, &"the weights", "a list of integers")?;
    items
        .map(|item| read_weight(&item?, "each weight"))
        .collect()
}

/// Reads a weight or bound whose magnitude is at most `MAX_WEIGHT_SUM`.
pub fn read_weight(item: &Bound<'_, PyAny>, context: &str) -> PyResult<Weight> {
    match item.extract::<Weight>() {
        Ok(weight) if (-MAX_WEIGHT_SUM..=MAX_WEIGHT_SUM).contains(&weight) => Ok(weight),
        Err(exception) if exception.is_instance_of::<PyTypeError>(item.py()) => {
            Err(create_type_error(item, &context, "an integer"))
        }
        Err(exception) if !exception.is_instance_of::<PyOverflowError>(item.py()) => Err(exception),
        _ => Err(to_py_error(format!("{context} must be from -2^63 to 2^63"))),
    }
}

/// Iterates over `items`. Rejects `str`, `bytes`, `bytearray` and `dict`, although iterable.
fn iterate_items<'py>(
    items: &Bound<'py, PyAny>,
    context: &dyn Display,
    expected: &str,
) -> PyResult<Bound<'py, PyIterator>> {
    let is_excluded_type = items.is_instance_of::<PyString>()
        || items.is_instance_of::<PyBytes>()
        || items.is_instance_of::<PyByteArray>()
        || items.is_instance_of::<PyDict>();
    match items.try_iter() {
        Ok(iterator) if !is_excluded_type => Ok(iterator),
        Err(exception) if !exception.is_instance_of::<PyTypeError>(items.py()) => Err(exception),
        _ => Err(create_type_error(items, context, expected)),
    }
}

fn create_type_error(actual: &Bound<'_, PyAny>, context: &dyn Display, expected: &str) -> PyErr {
    match actual.get_type().name() {
        Ok(name) => PyTypeError::new_err(format!("{context} must be {expected}, not {name}")),
        Err(exception) => exception,
    }
}
