//! Eliminates the variables that occur only in binary clauses.
//!
//! The auxiliary variables of a sequential at-most-one encoding order its literals, which hides
//! their symmetry. Eliminating them gives the pairwise encoding.

use toughnut_cnf::{ClauseSink, Formula, Lit, literal_index};
use toughnut_modular::Budget;

/// The minimum fraction of eliminable variables. Below it, elimination rarely exposes symmetry.
const MIN_ELIMINATED_FRACTION: f64 = 0.05;

pub struct BinaryElimination {
    pub variables: Vec<Lit>,
    /// The resolvents, each RUP by a chain of implications through eliminated variables.
    pub resolvents: Formula,
    /// The resolvents, and the input clauses without an eliminated variable.
    pub formula: Formula,
}

/// Returns `None` if few variables qualify, or the result would exceed `max_literals` or `budget`.
pub fn eliminate_binary_variables(
    input: &Formula,
    max_literals: u64,
    budget: &mut Budget,
) -> Option<BinaryElimination> {
    let variable_count = input.num_variables() as Lit;
    let table_length = literal_index(-variable_count) + 1;
    let (mut implications, mut is_kept) =
        (vec![Vec::new(); table_length], vec![false; table_length]);
    for clause in input.clauses() {
        match *clause {
            [first, second] if first.abs() != second.abs() => {
                implications[literal_index(-first)].push(second);
                implications[literal_index(-second)].push(first);
            }
            _ => (clause.iter()).for_each(|literal| is_kept[literal_index(literal.abs())] = true),
        }
    }
    let is_eliminated = |literal: Lit| !is_kept[literal_index(literal.abs())];
    let variables =
        Vec::from_iter((1..=variable_count).filter(|&variable| is_eliminated(variable)));
    if (variables.len() as f64) < MIN_ELIMINATED_FRACTION * f64::from(variable_count) {
        return None;
    }
    let (mut resolvents, mut last_source) = (Formula::new(), vec![0; table_length]);
    for source in (-variable_count..=variable_count).filter(|&literal| !is_eliminated(literal)) {
        last_source[literal_index(source)] = source;
        let mut worklist = vec![source];
        while let Some(literal) = worklist.pop() {
            let successors = &implications[literal_index(literal)];
            budget.consume_steps(successors.len()).ok()?;
            for &implied in successors {
                if std::mem::replace(&mut last_source[literal_index(implied)], source) == source {
                } else if is_eliminated(implied) {
                    worklist.push(implied);
                } else if implied == -source {
                    resolvents.add_clause(&[implied]);
                } else if literal != source && source.abs() < implied.abs() {
                    // The contrapositive chain would give the same clause.
                    resolvents.add_clause(&[-source, implied]);
                }
            }
        }
        if input.size().literals + resolvents.size().literals > max_literals {
            return None;
        }
    }
    let mut formula = resolvents.clone();
    formula.declare_variables(input.num_variables());
    (input.clauses())
        .filter(|clause| !clause.iter().any(|&literal| is_eliminated(literal)))
        .for_each(|clause| formula.add_clause(clause));
    Some(BinaryElimination {
        variables,
        resolvents,
        formula,
    })
}
