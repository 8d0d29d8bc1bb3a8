//! The SAT oracle of all tests: naive unit propagation and exhaustive search.
//!
//! Only tests depend on this crate. It shares no code with the solvers and checkers that they test.

use toughnut_cnf::{Formula, Lit, Model};

/// The value of each variable from 1: 1, −1, or 0 if unassigned.
pub type Values = Vec<Lit>;

/// The assignment in which only `literals` are true.
pub fn assign_literals(formula: &Formula, literals: &[Lit]) -> Values {
    let mut values = vec![0; formula.num_variables() as usize + 1];
    literals
        .iter()
        .for_each(|l| values[l.unsigned_abs() as usize] = l.signum());
    values
}

/// 1 if `literal` is true, −1 if it is false, and 0 if it is unassigned.
pub fn get_value(values: &Values, literal: Lit) -> Lit {
    values[literal.unsigned_abs() as usize] * literal.signum()
}

/// Extends `values` by unit propagation. `None` on a conflict.
pub fn propagate(formula: &Formula, mut values: Values) -> Option<Values> {
    loop {
        let mut has_changed = false;
        for clause in formula.clauses() {
            let mut non_false_literals = clause
                .iter()
                .filter(|&&literal| get_value(&values, literal) >= 0);
            if let (&unit, None) = (non_false_literals.next()?, non_false_literals.next()) {
                has_changed |= get_value(&values, unit) == 0;
                values[unit.unsigned_abs() as usize] = unit.signum();
            }
        }
        if !has_changed {
            return Some(values);
        }
    }
}

/// One model for each satisfiable assignment of the first `primary_count` variables.
pub fn enumerate_models(formula: &Formula, primary_count: u32) -> Vec<Model> {
    let formula = formula.expanded().unwrap();
    let mut models = Vec::new();
    search_models(
        &formula,
        assign_literals(&formula, &[]),
        primary_count as usize,
        &mut models,
    );
    models
}

/// Whether the formula is satisfiable. XOR rows are evaluated by their definition, not expanded.
pub fn has_model(formula: &Formula) -> bool {
    let primary_count = formula
        .xors()
        .flatten()
        .map(|literal| literal.unsigned_abs())
        .max();
    let mut models = Vec::new();
    search_models(
        formula,
        assign_literals(formula, &[]),
        primary_count.unwrap_or(0) as usize,
        &mut models,
    );
    models.iter().any(|model| {
        let count_true = |row: &[Lit]| row.chunks(1).filter(|unit| model.satisfies(unit)).count();
        formula.xors().all(|row| count_true(row) % 2 == 1)
    })
}

fn search_models(formula: &Formula, values: Values, primary_count: usize, models: &mut Vec<Model>) {
    let Some(values) = propagate(formula, values) else {
        return;
    };
    let Some(unassigned_variable) = (1..values.len()).find(|&variable| values[variable] == 0)
    else {
        return models.push(Model::from_values(
            values[1..].iter().map(|&value| value > 0),
        ));
    };
    let previous_count = models.len();
    for sign in [1, -1] {
        if unassigned_variable <= primary_count || models.len() == previous_count {
            let mut values = values.clone();
            values[unassigned_variable] = sign;
            search_models(formula, values, primary_count, models);
        }
    }
}
