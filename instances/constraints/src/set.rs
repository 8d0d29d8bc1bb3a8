//! An owned set of constraints, with a model checker.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use toughnut_cnf::{Lit, Model};

use crate::linear::sum_true_weights;
use crate::{
    Constraint, ConstraintSink, FileSymbols, LinearForm, Objective, OwnedConstraint, Problem,
    Relation, Term, Weight,
};

/// Variables, constraints on them, and perhaps an objective. Fill one through [`ConstraintSink`].
///
/// ```
/// use toughnut_cnf::Model;
/// use toughnut_constraints::{Constraint, ConstraintSet, ConstraintSink, Relation};
///
/// let mut set = ConstraintSet::default();
/// let (x, y) = (set.new_variable(), set.new_variable());
/// set.add(Constraint::Linear(&[(2, x), (3, y)], Relation::AtLeast, 3));
/// assert!(set.check(&Model::from_values([false, true])).is_ok());
/// assert!(set.check(&Model::from_values([true, false])).is_err());
/// ```
#[derive(Debug, Clone, Default)]
pub struct ConstraintSet {
    variable_count: u32,
    constraints: Vec<OwnedConstraint>,
    /// Each constraint's line, if they were read from a file.
    pub(crate) lines: Vec<u64>,
    /// The soft clauses that have a relaxation variable. Those variables are numbered last.
    relaxed_clauses: Vec<Vec<Lit>>,
    pub(crate) symbols: Option<Arc<FileSymbols>>,
    /// The objective to minimise, if any.
    pub objective: Option<Objective>,
    /// The names of the variables from 1. Later variables are unnamed.
    pub names: Vec<String>,
}

/// A constraint that an assignment violates.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the model violates {0}")]
pub struct ConstraintViolation(String);

impl ConstraintSet {
    /// Collects the constraints that `problem` emits.
    pub fn from_problem(problem: &dyn Problem) -> Self {
        let mut set = Self {
            variable_count: problem.variables(),
            objective: problem.objective().cloned(),
            symbols: problem.symbols().cloned().map(Arc::new),
            ..Self::default()
        };
        problem.emit(&mut set);
        set
    }

    /// The number of constraints.
    pub fn constraint_count(&self) -> usize {
        self.constraints.len()
    }

    /// The line of the constraint at `index`, if it was read from a file.
    pub fn get_line(&self, index: usize) -> Option<u64> {
        self.lines.get(index).copied()
    }

    /// The number of variables, excluding the relaxation variables of soft clauses.
    pub fn primary_variable_count(&self) -> u32 {
        self.variable_count - self.relaxed_clauses.len() as u32
    }

    pub(crate) fn declare_variables(&mut self, count: u32) {
        self.variable_count = self.variable_count.max(count);
    }

    /// Renumbers the variables in use from 1 if a file's numbering is sparse, so that tables indexed
    /// by variable stay small. [`Problem::symbols`] keeps the original numbers.
    pub fn compact(&mut self) {
        /// Below this variable count, tables indexed by variable take at most a few megabytes.
        const MIN_VARIABLE_COUNT: u32 = 1 << 16;
        let declared_count = self.primary_variable_count();
        let is_numbered = self
            .symbols()
            .is_some_and(|symbols| !symbols.is_renumbered());
        if !is_numbered || declared_count < MIN_VARIABLE_COUNT {
            return;
        }
        let used_variables = self.collect_used_variables();
        let primary_variables =
            &used_variables[..used_variables.len() - self.relaxed_clauses.len()];
        if primary_variables.len() < declared_count as usize / 4 {
            let names = primary_variables
                .iter()
                .map(|number| format!("x{number}"))
                .collect();
            Arc::make_mut(self.symbols.get_or_insert_default())
                .set_names(names, Some(declared_count));
            self.renumber_densely(&used_variables);
        }
    }

    /// Returns the variables that occur in a constraint or the objective, in ascending order.
    pub(crate) fn collect_used_variables(&self) -> Vec<Lit> {
        let terms = self.objective.iter().flat_map(|objective| &objective.terms);
        let used_variables = RefCell::new(Vec::from_iter(terms.map(|term| term.1.abs())));
        let record_variable = |literal: Lit| {
            used_variables.borrow_mut().push(literal.abs());
            literal
        };
        for constraint in &self.constraints {
            constraint.with_borrowed(|constraint| {
                OwnedConstraint::from_mapped(constraint, record_variable)
            });
        }
        let mut used_variables = used_variables.into_inner();
        used_variables.sort_unstable();
        used_variables.dedup();
        used_variables
    }

    /// Renumbers each variable to its one-based index in `used_variables`, which is sorted.
    pub(crate) fn renumber_densely(&mut self, used_variables: &[Lit]) {
        let find_index =
            |variable| used_variables.partition_point(|&other| other <= variable) as Lit;
        self.renumber(used_variables.len() as u32, find_index);
    }

    pub(crate) fn renumber(&mut self, variable_count: u32, map_variable: impl Fn(Lit) -> Lit) {
        let map_literal = |literal: Lit| literal.signum() * map_variable(literal.abs());
        for constraint in &mut self.constraints {
            *constraint = constraint
                .with_borrowed(|constraint| OwnedConstraint::from_mapped(constraint, map_literal));
        }
        let terms = self
            .objective
            .iter_mut()
            .flat_map(|objective| &mut objective.terms);
        for literal in terms
            .map(|term| &mut term.1)
            .chain(self.relaxed_clauses.iter_mut().flatten())
        {
            *literal = map_literal(*literal);
        }
        self.variable_count = variable_count;
    }

    /// Adds a soft clause, which costs `weight` if false. No other variable may be added
    /// afterwards.
    pub(crate) fn add_soft_clause(&mut self, weight: Weight, clause: Vec<Lit>) {
        let cost_literal = match clause[..] {
            [literal] => -literal,
            _ => {
                let relaxation = self.new_variable();
                self.add(Constraint::Clause(&[&clause[..], &[relaxation]].concat()));
                self.relaxed_clauses.push(clause);
                relaxation
            }
        };
        let objective = self.objective.get_or_insert_default();
        objective.terms.push((weight, cost_literal));
    }

    /// Constrains each relaxation variable to be true exactly when its soft clause is false. It
    /// becomes an ordinary variable, so that more variables may be added.
    pub fn define_relaxation_variables(&mut self) {
        let first_relaxation = self.primary_variable_count() as Lit + 1;
        for (relaxation, clause) in
            (first_relaxation..).zip(std::mem::take(&mut self.relaxed_clauses))
        {
            for literal in clause {
                self.add(Constraint::Clause(&[-relaxation, -literal]));
            }
        }
    }

    /// Evaluates each constraint under `model`, and returns the cost if there is an objective.
    /// Unassigned variables are false. Auxiliary variables are ignored.
    ///
    /// # Errors
    /// The first violated constraint.
    pub fn check(&self, model: &Model) -> Result<Option<Weight>, ConstraintViolation> {
        let is_true = |literal: Lit| self.is_true(model, literal);
        for (index, constraint) in self.constraints.iter().enumerate() {
            if let Some(violation) =
                constraint.with_borrowed(|constraint| find_violation(constraint, is_true))
            {
                return Err(ConstraintViolation(match self.lines.get(index) {
                    Some(line) => format!("the constraint on line {line}: {violation}"),
                    None => format!("constraint {}: {violation}", index + 1),
                }));
            }
        }
        let objective = self.objective.as_ref();
        Ok(objective.map(|objective| objective.apply_sign(objective.value(is_true))))
    }

    /// The value of `literal` in [`check`](Self::check). A relaxation variable's value is computed
    /// from its soft clause.
    pub fn is_true(&self, model: &Model, literal: Lit) -> bool {
        let soft_index = literal
            .unsigned_abs()
            .checked_sub(self.primary_variable_count() + 1);
        let value = match soft_index.and_then(|index| self.relaxed_clauses.get(index as usize)) {
            Some(clause) => !clause.iter().any(|&other| self.is_true(model, other)),
            None => model.is_true(literal.abs()),
        };
        value == (literal > 0)
    }
}

/// Describes the violation, or returns `None` if `constraint` is satisfied.
fn find_violation(constraint: Constraint<'_>, is_true: impl Fn(Lit) -> bool) -> Option<String> {
    use {Constraint as C, Relation::*};
    let count_true = |literals: &[Lit]| literals.iter().filter(|&&l| is_true(l)).count() as Weight;
    let count_groups = |groups: &[&[Lit]]| groups.iter().map(|group| count_true(group)).sum();
    let to_violation = |is_satisfied: bool, violation: &dyn fmt::Display| {
        (!is_satisfied).then(|| violation.to_string())
    };
    let (value, relation, bound) = match constraint {
        C::Clause(literals) => {
            return to_violation(count_true(literals) > 0, &"no literal is true");
        }
        C::Odd(literals) => {
            return to_violation(count_true(literals) % 2 == 1, &"its sum is even");
        }
        C::Even(literals) => {
            return to_violation(count_true(literals) % 2 == 0, &"its sum is odd");
        }
        C::AtMostOne(literals) => (count_true(literals), AtMost, 1),
        C::ExactlyOne(literals) => (count_true(literals), Equal, 1),
        C::AtMost(limit, groups) => (count_groups(groups), AtMost, limit as Weight),
        C::AtLeast(limit, groups) => (count_groups(groups), AtLeast, limit as Weight),
        C::Exactly(number, groups) => (count_groups(groups), Equal, number as Weight),
        C::Linear(terms, relation, bound) => (sum_true_weights(terms, &is_true), relation, bound),
    };
    let is_satisfied = match relation {
        AtLeast => value >= bound,
        Equal => value == bound,
        AtMost => value <= bound,
    };
    let violation = format_args!("its sum is {value}, and must be {relation} {bound}");
    to_violation(is_satisfied, &violation)
}

/// A cardinality constraint with a duplicate variable must be encoded as a weighted sum.
fn linearize_duplicates(constraint: Constraint<'_>) -> Option<(Vec<Term>, Relation, Weight)> {
    use Constraint::{Clause, Even, Linear, Odd};
    if matches!(constraint, Clause(_) | Odd(_) | Even(_) | Linear(..)) {
        return None;
    }
    let form = LinearForm::from_constraint(constraint, &mut 0)?;
    let mut seen_variables = HashSet::new();
    let has_duplicates = form
        .terms
        .iter()
        .any(|term| !seen_variables.insert(term.1.abs()));
    let relation = if form.is_equation {
        Relation::Equal
    } else {
        Relation::AtLeast
    };
    has_duplicates.then_some((form.terms, relation, form.bound))
}

impl ConstraintSink for ConstraintSet {
    /// Also declares the variables of `constraint`.
    fn add(&mut self, constraint: Constraint<'_>) {
        let max_variable = std::cell::Cell::new(self.variable_count);
        self.constraints
            .push(OwnedConstraint::from_mapped(constraint, |literal| {
                max_variable.set(max_variable.get().max(literal.unsigned_abs()));
                literal
            }));
        self.variable_count = max_variable.get();
    }

    fn new_variable(&mut self) -> Lit {
        self.variable_count += 1;
        self.variable_count as Lit
    }

    fn variables(&self) -> u32 {
        self.variable_count
    }
}

impl Problem for ConstraintSet {
    fn variables(&self) -> u32 {
        self.variable_count
    }

    fn emit(&self, sink: &mut dyn ConstraintSink) {
        for constraint in &self.constraints {
            constraint.with_borrowed(|constraint| match linearize_duplicates(constraint) {
                Some((terms, relation, bound)) => {
                    sink.add(Constraint::Linear(&terms, relation, bound))
                }
                None => sink.add(constraint),
            });
        }
    }

    fn objective(&self) -> Option<&Objective> {
        self.objective.as_ref()
    }

    fn symbols(&self) -> Option<&FileSymbols> {
        self.symbols.as_deref()
    }
}
