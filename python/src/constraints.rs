//! A problem that Python states one constraint at a time, or takes from a file or a spec.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use toughnut::cnf::{Input, Lit};
use toughnut::encoders::{
    Constraint, ConstraintSet, ConstraintSink, Encoding, MAX_WEIGHT_SUM, Objective, ProblemFormat,
    Relation, Term, Weight,
};
use toughnut::puzzles::Spec;

use crate::error::to_py_error;
use crate::instance::{self, Instance};
use crate::interrupt::run_interruptible;
use crate::literals;

/// The base spec for encoding keys, which also names the problem in messages. No file is opened.
const PLACEHOLDER_SPEC: &str = "constraints:file=<python>";
/// The keys that choose clauses, which a constraint set does not store.
const ENCODING_KEYS: [&str; 6] = ["amo", "card", "pb", "xor", "cut", "shuffle"];

#[pyclass(from_py_object, module = "toughnut._native")]
#[derive(Clone)]
pub struct Constraints(ConstraintSet);

#[pymethods]
impl Constraints {
    #[new]
    fn new() -> Self {
        Self(ConstraintSet::default())
    }

    /// A spec, or else the path of a file.
    #[staticmethod]
    fn load(py: Python<'_>, argument: PathBuf) -> PyResult<Self> {
        run_interruptible(py, move |_| {
            if let Some(spec) = argument.to_str().filter(|text| Spec::is_spec(text)) {
                return build_spec_constraints(&spec.parse().map_err(to_py_error)?).map(Self);
            }
            read_constraints(&argument)
        })
    }

    #[getter]
    fn variables(&self) -> u32 {
        self.0.primary_variable_count()
    }

    fn __len__(&self) -> usize {
        self.0.constraint_count()
    }

    fn variable(&mut self, name: Option<String>) -> Lit {
        let set = self.set_mut();
        let variable = set.new_variable();
        if let Some(name) = name {
            let unnamed_variables = set.names.len() as Lit + 1..variable;
            set.names
                .extend(unnamed_variables.map(|index| format!("x{index}")));
            set.names.push(name);
        }
        variable
    }

    fn clause(&mut self, literals: &Bound<'_, PyAny>) -> PyResult<()> {
        let literals = self.read_literals(literals, "the clause")?;
        self.set_mut().add(Constraint::Clause(&literals));
        Ok(())
    }

    fn xor(&mut self, literals: &Bound<'_, PyAny>, is_odd: bool) -> PyResult<()> {
        let literals = self.read_literals(literals, "the XOR")?;
        self.set_mut().add(Constraint::parity(&literals, is_odd));
        Ok(())
    }

    /// The lowering detects when this is a clause or a cardinality constraint.
    fn linear(
        &mut self,
        literals: &Bound<'_, PyAny>,
        weights: Option<&Bound<'_, PyAny>>,
        relation: &str,
        bound: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let terms = self.read_terms(literals, weights, "the constraint")?;
        let relation = match relation {
            ">=" => Relation::AtLeast,
            "<=" => Relation::AtMost,
            _ => Relation::Equal,
        };
        let bound = literals::read_weight(bound, "the bound")?;
        self.set_mut()
            .add(Constraint::Linear(&terms, relation, bound));
        Ok(())
    }

    fn minimise(
        &mut self,
        literals: &Bound<'_, PyAny>,
        weights: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        let terms = self.read_terms(literals, weights, "the objective")?;
        self.set_mut().objective = Some(Objective {
            terms,
            is_negated: false,
        });
        Ok(())
    }

    fn encode(&self, py: Python<'_>, keys: String) -> PyResult<Instance> {
        let constraints = self.clone();
        run_interruptible(py, move |stop| {
            Ok(instance::lower_encoding(
                constraints.into_encoding(&keys)?,
                stop,
            ))
        })
    }
}

impl Constraints {
    pub fn into_encoding(self, keys: &str) -> PyResult<Encoding> {
        Encoding::from_constraints(
            &instance::parse_spec_with_keys(PLACEHOLDER_SPEC, keys)?,
            self.0,
        )
        .map_err(to_py_error)
    }

    /// A WCNF file's variables for "this soft clause is false" are identified as the last ones, so
    /// they become ordinary variables before anything is added.
    fn set_mut(&mut self) -> &mut ConstraintSet {
        self.0.define_relaxation_variables();
        &mut self.0
    }

    fn read_literals(&self, items: &Bound<'_, PyAny>, context: &str) -> PyResult<Vec<Lit>> {
        let (mut literals, max_variable) = (Vec::new(), self.variables());
        literals::read_literals(items, &context, &mut literals)?;
        match literals.iter().find(|l| l.unsigned_abs() > max_variable) {
            None => Ok(literals),
            Some(literal) => Err(to_py_error(format!(
                "{context} has the literal {literal}, and the problem's highest variable is {max_variable}; variable() makes a new one"
            ))),
        }
    }

    fn read_terms(
        &self,
        literals: &Bound<'_, PyAny>,
        weights: Option<&Bound<'_, PyAny>>,
        context: &str,
    ) -> PyResult<Vec<Term>> {
        let literals = self.read_literals(literals, context)?;
        let weights = match weights {
            Some(weights) => literals::read_weights(weights)?,
            None => vec![1; literals.len()],
        };
        if weights.len() != literals.len() {
            return Err(to_py_error(format!(
                "{context} needs as many weights as literals, which is {}, and has {}",
                literals.len(),
                weights.len()
            )));
        }
        if weights.iter().map(|weight| weight.abs()).sum::<Weight>() > MAX_WEIGHT_SUM {
            return Err(to_py_error(format!(
                "the weights of {context} are too large: the limit is 2^63 for their sum"
            )));
        }
        Ok(weights.into_iter().zip(literals).collect())
    }
}

pub fn read_constraints(path: &Path) -> PyResult<Constraints> {
    let input = Input::open(path).map_err(to_py_error)?;
    let set = ConstraintSet::read(input, ProblemFormat::from_path(path));
    set.map(Constraints).map_err(to_py_error)
}

/// The constraints and the objective that the spec's OPB file states.
fn build_spec_constraints(spec: &Spec) -> PyResult<ConstraintSet> {
    if let Some(key) = spec.explicit_keys().find(|key| ENCODING_KEYS.contains(key)) {
        return Err(to_py_error(format!(
            "`{spec}`: {key}= chooses clauses, not constraints; give it to encode()"
        )));
    }
    let encoding = Encoding::new(spec)
        .map_err(to_py_error)?
        .with_opb_objective();
    Ok(encoding.input_constraints().cloned().unwrap_or_else(|| {
        let mut set = ConstraintSet::from_problem(encoding.problem());
        let variable_count = encoding.problem().variables() as usize;
        set.names = encoding.names().take(variable_count).collect();
        set
    }))
}
