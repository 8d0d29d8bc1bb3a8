//! A formula that the library holds, and the puzzle that it encodes, if any.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use toughnut::checker::check_model;
use toughnut::cnf::{ClauseSink, Formula, Input, Lit, OutputFile, Strictness};
use toughnut::encoders::{self, Encoding, Source};
use toughnut::pictures::Picture;
use toughnut::puzzles::Spec;

use crate::board::Board;
use crate::error::to_py_error;
use crate::interrupt::{run_interruptible, unwind_if_stopped, yield_periodically};
use crate::literals;

#[pyclass(frozen, module = "toughnut._native")]
pub struct Instance(pub Arc<encoders::Instance>);

#[pymethods]
impl Instance {
    #[staticmethod]
    fn encode(py: Python<'_>, spec: String, keys: String) -> PyResult<Self> {
        run_interruptible(py, move |stop| {
            encode_spec(&parse_spec_with_keys(&spec, &keys)?, stop)
        })
    }

    /// A spec, or else the path of a DIMACS file.
    #[staticmethod]
    fn load(py: Python<'_>, argument: OsString) -> PyResult<Self> {
        run_interruptible(py, |stop| {
            match Source::parse(argument).map_err(to_py_error)? {
                Source::Spec(spec) => encode_spec(&spec, stop),
                Source::File(path) => read_instance(Input::open(path).map_err(to_py_error)?),
            }
        })
    }

    #[staticmethod]
    fn parse(py: Python<'_>, dimacs: &[u8]) -> PyResult<Self> {
        let input = Input::from_bytes("formula", dimacs);
        run_interruptible(py, |_| read_instance(input))
    }

    #[staticmethod]
    fn from_clauses(clauses: &Bound<'_, PyAny>) -> PyResult<Self> {
        let formula = literals::read_formula(clauses)?;
        Ok(Self(
            encoders::Instance::from_formula("formula", formula).into(),
        ))
    }

    /// Returns this instance if `clauses` are unchanged, and otherwise a new one with no puzzle.
    fn with_clauses(&self, clauses: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (original, other) = (Arc::clone(&self.0), Self::from_clauses(clauses)?);
        run_interruptible(clauses.py(), move |_| {
            let expanded = original.formula.expanded().map_err(to_py_error)?;
            let is_same = expanded.clauses().eq(other.0.formula.clauses());
            Ok(if is_same { Self(original) } else { other })
        })
    }

    #[getter]
    fn name(&self) -> &str {
        &self.0.name
    }

    #[getter]
    fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    fn clauses<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let expanded = py
            .detach(|| self.0.formula.expanded())
            .map_err(to_py_error)?;
        literals::to_clause_lists(py, &expanded)
    }

    fn names<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let instance = Arc::clone(&self.0);
        let names = run_interruptible(py, move |stop| {
            let name_iter = get_encoding(&instance)?.names();
            let mut names: Vec<_> = name_iter.inspect(|_| unwind_if_stopped(stop)).collect();
            // Expanding native XOR rows into clauses adds auxiliary variables.
            let variable_count = instance
                .formula
                .expanded()
                .map_err(to_py_error)?
                .num_variables();
            names.resize(variable_count as usize, "auxiliary xor".to_owned());
            Ok(names)
        })?;
        let dictionary = PyDict::new(py);
        for (variable, name) in (1..).zip(names) {
            yield_periodically(py, variable)?;
            dictionary.set_item(variable, name)?;
        }
        Ok(dictionary)
    }

    fn decode(&self, model: &Bound<'_, PyAny>) -> PyResult<Board> {
        let (py, instance, model) = (
            model.py(),
            Arc::clone(&self.0),
            literals::read_model(model)?,
        );
        run_interruptible(py, move |_| {
            let puzzle_and_solution = instance
                .puzzle()
                .zip(check_model(&instance, &model).map_err(to_py_error)?);
            let (puzzle, solution) =
                puzzle_and_solution.ok_or_else(|| create_no_puzzle_error(&instance))?;
            Ok(Board::draw(puzzle, solution))
        })
    }

    /// The board without a solution, unless there is none or it is too large.
    fn svg(&self, py: Python<'_>) -> Option<String> {
        py.detach(|| Picture::new(self.0.puzzle()?).to_svg().ok())
    }

    fn write(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let instance = Arc::clone(&self.0);
        run_interruptible(py, move |_| {
            OutputFile::write_with(path, |file| instance.formula.write(file)).map_err(to_py_error)
        })
    }
}

/// Collects clauses, and unwinds once the stop flag is set.
struct StoppableSink<'a>(Formula, &'a AtomicBool);

impl ClauseSink for StoppableSink<'_> {
    fn add_clause(&mut self, literals: &[Lit]) {
        unwind_if_stopped(self.1);
        self.0.add_clause(literals);
    }

    fn add_xor(&mut self, literals: &[Lit]) {
        unwind_if_stopped(self.1);
        self.0.add_xor(literals);
    }
}

/// Parses `spec` and applies `keys`, which override its own. The result must be a single spec.
pub fn parse_spec_with_keys(spec: &str, keys: &str) -> PyResult<Spec> {
    let spec: Spec = spec.parse().map_err(to_py_error)?;
    if keys.is_empty() {
        return Ok(spec);
    }
    let specs = <[Spec; 1]>::try_from(spec.with_keys(keys).map_err(to_py_error)?);
    let create_ambiguity_error =
        |_| to_py_error(format!("{keys} stands for several encodings; give one"));
    specs.map(|[spec]| spec).map_err(create_ambiguity_error)
}

fn encode_spec(spec: &Spec, stop: &AtomicBool) -> PyResult<Instance> {
    Ok(lower_encoding(
        Encoding::new(spec).map_err(to_py_error)?,
        stop,
    ))
}

pub fn lower_encoding(encoding: Encoding, stop: &AtomicBool) -> Instance {
    let mut sink = StoppableSink(Formula::new(), stop);
    sink.0
        .declare_variables(encoders::Problem::variables(&encoding));
    encoding.send_to(&mut sink);
    let mut instance = encoders::Instance::from_formula(encoding.spec().to_string(), sink.0);
    instance.encoding = Some(encoding);
    Instance(instance.into())
}

fn read_instance(input: Input) -> PyResult<Instance> {
    let instance = encoders::Instance::read(input, Strictness::Strict).map_err(to_py_error)?;
    Ok(Instance(instance.into()))
}

fn get_encoding(instance: &encoders::Instance) -> PyResult<&Encoding> {
    instance
        .encoding
        .as_ref()
        .ok_or_else(|| create_no_puzzle_error(instance))
}

fn create_no_puzzle_error(instance: &encoders::Instance) -> PyErr {
    to_py_error(format!("{} encodes no puzzle", instance.name))
}
