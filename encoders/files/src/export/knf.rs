//! KNF: clauses, and lines `k B l1 l2 ... 0` that say "at least B of these". XORs and weighted
//! constraints become clauses.

use toughnut_cnf::Lit;
use toughnut_constraints::{Constraint, ConstraintSink, Relation, Weight};
use toughnut_lowering::Lowering;
use toughnut_puzzles::EncodingOptions;

use super::lines::LineWriter;

pub(super) struct KnfSink<'a, 'b> {
    pub lines: &'a mut LineWriter<'b>,
    pub variable_count: u32,
    pub options: EncodingOptions,
}

impl KnfSink<'_, '_> {
    /// Writes an at-least constraint: a clause if `bound` is 1, the empty clause if infeasible.
    fn add_at_least(&mut self, bound: usize, literals: &[Lit], sign: Lit) {
        let signed_literals = literals.iter().map(|&literal| sign * literal);
        match bound {
            0 => {}
            _ if bound > literals.len() => self.lines.write_literals([]),
            // KNF forbids a variable to occur twice in a constraint.
            _ if has_repeated_variable(literals) => {
                let terms = Vec::from_iter(signed_literals.map(|literal| (1, literal)));
                self.add_as_clauses(Constraint::Linear(
                    &terms,
                    Relation::AtLeast,
                    bound as Weight,
                ));
            }
            1 => self.lines.write_literals(signed_literals),
            _ => self
                .lines
                .push_str("k ")
                .push_number(bound)
                .push_str(" ")
                .write_literals(signed_literals),
        }
    }

    fn add_as_clauses(&mut self, constraint: Constraint<'_>) {
        let mut lowering = Lowering::new(self.lines, self.variable_count, self.options);
        lowering.add(constraint);
        self.variable_count = lowering.variables();
    }

    fn add_at_most(&mut self, bound: usize, literals: &[Lit]) {
        self.add_at_least(literals.len().saturating_sub(bound), literals, -1);
    }
}

fn has_repeated_variable(literals: &[Lit]) -> bool {
    let mut variables = Vec::from_iter(literals.iter().map(|literal| literal.abs()));
    variables.sort_unstable();
    variables.windows(2).any(|pair| pair[0] == pair[1])
}

impl ConstraintSink for KnfSink<'_, '_> {
    fn add(&mut self, constraint: Constraint<'_>) {
        match constraint {
            Constraint::Clause(literals) => self.add_at_least(1, literals, 1),
            Constraint::AtMostOne(literals) => self.add_at_most(1, literals),
            Constraint::ExactlyOne(literals) => self.add(Constraint::Exactly(1, &[literals])),
            Constraint::AtMost(limit, groups) => self.add_at_most(limit, &groups.concat()),
            Constraint::AtLeast(limit, groups) => self.add_at_least(limit, &groups.concat(), 1),
            Constraint::Exactly(number, groups) => {
                self.add(Constraint::AtLeast(number, groups));
                self.add(Constraint::AtMost(number, groups));
            }
            Constraint::Linear(terms, Relation::AtLeast, bound)
                if terms.iter().all(|term| term.0 == 1) =>
            {
                let literals = Vec::from_iter(terms.iter().map(|term| term.1));
                self.add_at_least(bound.max(0) as usize, &literals, 1);
            }
            Constraint::Odd(_) | Constraint::Even(_) | Constraint::Linear(..) => {
                self.add_as_clauses(constraint);
            }
        }
    }

    fn new_variable(&mut self) -> Lit {
        self.variable_count += 1;
        self.variable_count as Lit
    }

    fn variables(&self) -> u32 {
        self.variable_count
    }
}
