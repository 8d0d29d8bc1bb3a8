//! OPB: each constraint is one linear constraint. The negation of x is written as 1 − x, since the
//! linear format has no negated literals.

use toughnut_cnf::Lit;
use toughnut_constraints::{
    Constraint, ConstraintSink, FileSymbols, LinearForm, Objective, Weight,
};

use super::lines::LineWriter;

pub(super) struct OpbSink<'a, 'b> {
    pub lines: &'a mut LineWriter<'b>,
    pub variable_count: u32,
    /// The names of the variables, unless each is `xN`.
    pub symbols: Option<&'a FileSymbols>,
    pub equation_count: u64,
    /// The maximum over constraints of the sum of absolute coefficients and bound.
    pub max_sum: Weight,
}

impl ConstraintSink for OpbSink<'_, '_> {
    /// Writes `constraint`. OPB has no empty sum, so an empty sum is written as `+0 x1`.
    fn add(&mut self, constraint: Constraint<'_>) {
        let Some(LinearForm {
            terms,
            is_equation,
            mut bound,
        }) = LinearForm::from_constraint(constraint, &mut self.variable_count)
        else {
            return;
        };
        for &(weight, literal) in &terms {
            let coefficient = weight * Weight::from(literal.signum());
            bound -= weight * Weight::from(literal < 0);
            write_term(coefficient, literal.abs(), self.symbols, self.lines).push_str(" ");
        }
        self.lines
            .push_str(if terms.is_empty() { "+0 x1 " } else { "" });
        self.lines
            .push_str(if is_equation { "= " } else { ">= " })
            .push_number(bound)
            .push_str(" ;")
            .end_line();
        self.equation_count += u64::from(is_equation);
        let sum = terms.iter().map(|term| term.0.abs()).sum::<Weight>() + bound.abs();
        self.max_sum = self.max_sum.max(sum);
    }

    fn new_variable(&mut self) -> Lit {
        self.variable_count += 1;
        self.variable_count as Lit
    }

    fn variables(&self) -> u32 {
        self.variable_count
    }
}

fn write_term<'l, 'b>(
    weight: Weight,
    literal: Lit,
    symbols: Option<&FileSymbols>,
    lines: &'l mut LineWriter<'b>,
) -> &'l mut LineWriter<'b> {
    lines
        .push_str(if weight >= 0 { "+" } else { "" })
        .push_number(weight);
    lines.push_str(if literal < 0 { " ~" } else { " " });
    match symbols {
        Some(symbols) => lines.push_str(&symbols.get_name(literal.unsigned_abs())),
        None => lines.push_str("x").push_number(literal.unsigned_abs()),
    }
}

/// An objective has no right side to take a constant, so a negated literal is written with `~`.
pub(super) fn write_objective(
    objective: &Objective,
    symbols: Option<&FileSymbols>,
    lines: &mut LineWriter,
) {
    lines.push_str(if objective.terms.is_empty() {
        "min: +0 x1"
    } else {
        "min:"
    });
    for &(weight, literal) in &objective.terms {
        write_term(weight, literal, symbols, lines.push_str(" "));
    }
    lines.push_str(" ;").end_line();
}
