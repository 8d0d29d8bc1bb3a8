//! Finds an optimum and proves it.
//!
//! The searches are untrusted. This module verifies the best solution against the puzzle's rules or
//! the user's constraints, and takes the bound from the kernel, which starts from the constraints.

use std::cell::RefCell;
use std::io::Write;

use toughnut_cnf::{Lit, Model};
use toughnut_constraints::{Constraint, ConstraintSink, Inequality, LinearForm, Objective, Weight};
use toughnut_families::Encoding;
use toughnut_verifier::{CuttingPlanesChecker, VeripbSymbols, VeripbWriter};

use super::error::OptimiseError;
use super::log::ProofLog;
use super::schedule;
use super::search::SearchState;

/// The options of [`optimise`].
#[non_exhaustive]
pub struct OptimiseOptions<'a> {
    /// Whether to maximise the cost. A file with `max:` is maximised regardless.
    pub maximise: bool,
    /// Whether core-guided search runs first, as by default, or solution-improving search.
    pub cores_first: bool,
    /// A solution to start from, in the problem's own variables.
    pub start: Option<&'a Model>,
    /// Receives a VeriPB proof of the bounds, about the problem's OPB file with the objective of
    /// [`select_objective`].
    pub proof: Option<&'a mut dyn Write>,
    /// Makes the proof about the WCNF file that the problem was read from, not its OPB export.
    pub proof_uses_input_file: bool,
    /// Polled frequently; returning true stops the search.
    pub stop: &'a dyn Fn() -> bool,
    /// Called with the bound and the best cost whenever they improve.
    pub progress: &'a dyn Fn(Weight, Option<Weight>),
}

impl Default for OptimiseOptions<'_> {
    fn default() -> Self {
        Self {
            maximise: false,
            cores_first: true,
            start: None,
            proof: None,
            proof_uses_input_file: false,
            stop: &|| false,
            progress: &|_, _| {},
        }
    }
}

/// The verified result. Costs are those of the problem's declared objective.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Optimum {
    /// The cost of the best solution that was found.
    pub cost: Option<Weight>,
    /// A proved bound on the cost of every solution. `None` if the problem is infeasible, or if the
    /// search was stopped before it began.
    pub bound: Option<Weight>,
    /// Whether `cost` equals `bound`.
    pub optimal: bool,
    /// Whether there is no solution.
    pub infeasible: bool,
    /// The best solution, in the problem's own variables.
    pub model: Option<Model>,
}

/// Returns the objective that [`optimise`] minimises.
///
/// # Errors
/// If the problem has no objective, or its encoding does not support optimality proofs.
pub fn select_objective(encoding: &Encoding, maximise: bool) -> Result<Objective, OptimiseError> {
    let reject_objective = |reason| Err(OptimiseError::Unsupported(reason));
    let has_soft_clauses = encoding
        .input_constraints()
        .is_some_and(|set| set.primary_variable_count() < encoding.problem().variables());
    match encoding.problem().objective() {
        None => reject_objective(
            "there is no objective; give coins, a tiling, or an OPB or WCNF file that has one",
        ),
        _ if !encoding.has_derivation() => reject_objective(
            "no bound can be proved with symmetry=lex or a user's encoder; leave it out",
        ),
        _ if maximise && has_soft_clauses => {
            reject_objective("the cost of soft clauses cannot be maximised")
        }
        Some(objective) if maximise && !objective.is_negated => Ok(objective.to_negated()),
        Some(objective) => Ok(objective.clone()),
    }
}

/// Finds the optimum of a problem with an objective, or lower and upper bounds if it is stopped.
///
/// ```
/// use toughnut_optimise::{OptimiseOptions, optimise};
/// use toughnut_families::Encoding;
///
/// let board = Encoding::with_objective(&"mchess:20".parse()?)?;
/// let optimum = optimise(&board, OptimiseOptions::default())?;
/// assert_eq!((optimum.cost, optimum.optimal), (Some(2), true));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// See [`OptimiseError`].
pub fn optimise(encoding: &Encoding, options: OptimiseOptions) -> Result<Optimum, OptimiseError> {
    let objective = &select_objective(encoding, options.maximise)?;
    let create_internal_error = |reason: &dyn ToString| OptimiseError::Internal(reason.to_string());
    let build_symbols = match options.proof_uses_input_file {
        true => VeripbSymbols::for_input_file,
        false => VeripbSymbols::for_opb,
    };
    let mut log = ProofLog {
        checker: CuttingPlanesChecker::new(Some(objective)),
        writer: options.proof.map(|file| {
            VeripbWriter::new(file, Some(objective))
                .with_symbols(encoding.input_constraints().and_then(build_symbols))
        }),
        variable_count: 0,
        premises: Vec::new(),
    };
    let formula = encoding.formula();
    let derived_formula = encoding.derive_clauses(&formula, &mut log, true, options.stop);
    if (options.stop)() {
        return Ok(Optimum::default());
    }
    let derived_formula = derived_formula.map_err(|error| create_internal_error(&error))?;
    log.variable_count = derived_formula.variable_count;
    let normal_form = Inequality::new(objective.terms.iter().copied(), 0);
    let mut search = SearchState {
        encoding,
        objective,
        terms: normal_form.terms,
        offset: -normal_form.degree,
        formula: &*formula
            .expanded()
            .map_err(|error| create_internal_error(&error))?,
        derived_formula,
        on_progress: options.progress,
        lower_bound: (0, log.derive_sum(&[], None)),
        best_solution: None,
        contradiction: None,
    };
    options
        .start
        .map(|start| search.record_solution(start))
        .transpose()?;
    let log = RefCell::new(log);
    schedule::run_searches(&mut search, &log, options.cores_first, options.stop)?;

    let ProofLog {
        checker, writer, ..
    } = log.into_inner();
    checker.finish()?;
    if let Some(id) = search.contradiction {
        if checker.refutation().is_none() || search.best_solution.is_some() {
            return Err(create_internal_error(
                &"the problem is not shown to be infeasible",
            ));
        }
        writer.map(|writer| writer.conclude_unsat(id)).transpose()?;
        return Ok(Optimum {
            infeasible: true,
            ..Optimum::default()
        });
    }
    let bound = checker.lower_bound(search.lower_bound.1)?;
    let values = search
        .best_solution
        .map(|best| OpbAssignment::from_model(encoding, &best.1));
    let model = values.as_ref().map(|values| values.to_model(encoding));
    let cost = model
        .as_ref()
        .map(|model| encoding.verify_values(model))
        .transpose()?;
    let cost = cost.and_then(|verified_answer| verified_answer.cost);
    let sum = cost.map(|cost| objective.apply_sign(cost));
    if sum.is_some_and(|sum| sum < bound) {
        return Err(create_internal_error(
            &"a solution is better than the bound",
        ));
    }
    if let Some(writer) = writer {
        let best_solution = sum.zip(values.as_ref().map(|values| &values.0[..]));
        writer.conclude_bounds(bound, search.lower_bound.1, best_solution)?;
    }
    Ok(Optimum {
        cost,
        bound: Some(objective.apply_sign(bound)),
        optimal: sum == Some(bound),
        infeasible: false,
        model,
    })
}

/// A true literal for each variable of the OPB file, which also counts the pairs in each XOR.
struct OpbAssignment(Vec<Lit>);

impl OpbAssignment {
    fn from_model(encoding: &Encoding, model: &Model) -> Self {
        let is_true = |variable| match encoding.input_constraints() {
            Some(set) => set.is_true(model, variable),
            None => model.is_true(variable),
        };
        let variables = 1..=encoding.problem().variables() as Lit;
        let mut values = Self(variables.map(|v| if is_true(v) { v } else { -v }).collect());
        encoding.problem().emit(&mut values);
        values
    }

    /// The values of the variables that the problem declares.
    fn to_model(&self, encoding: &Encoding) -> Model {
        let variable_count = encoding.problem().variables();
        let declared_count = encoding
            .input_constraints()
            .map_or(variable_count, |set| set.primary_variable_count());
        Model::from_values(
            self.0[..declared_count as usize]
                .iter()
                .map(|&literal| literal > 0),
        )
    }
}

impl ConstraintSink for OpbAssignment {
    fn add(&mut self, constraint: Constraint<'_>) {
        if let Constraint::Odd(literals) | Constraint::Even(literals) = constraint {
            let is_true = |literal: &&Lit| self.0[literal.unsigned_abs() as usize - 1] == **literal;
            let pair_count = literals.iter().filter(is_true).count() / 2;
            let (first, mut last) = (self.variables() + 1, self.variables());
            LinearForm::from_constraint(constraint, &mut last);
            let get_bit_literal = |v: u32| {
                v as Lit
                    * if pair_count >> (v - first) & 1 == 1 {
                        1
                    } else {
                        -1
                    }
            };
            self.0.extend((first..=last).map(get_bit_literal));
        }
    }

    fn new_variable(&mut self) -> Lit {
        self.0.push(self.0.len() as Lit + 1);
        self.0.len() as Lit
    }

    fn variables(&self) -> u32 {
        self.0.len() as u32
    }
}
