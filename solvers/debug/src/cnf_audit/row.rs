//! Constraints in one normal form, which can be evaluated under a partial assignment.

use rustc_hash::FxHashMap;
use toughnut_cnf::Lit;
use toughnut_common::Random;
use toughnut_constraints::{
    Constraint, ConstraintSink, Inequality, LinearForm, Problem, Term, Weight,
};

/// The condition on the total weight of a row's true literals.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Condition {
    /// Inclusive bounds.
    Between(Weight, Weight),
    /// The sum modulo 2.
    Parity(Weight),
}

/// A constraint with positive weights and distinct variables.
#[derive(Clone)]
pub(super) struct Row {
    /// The index of the input constraint.
    pub index: usize,
    /// The weighted literals, in input order.
    pub terms: Vec<Term>,
    pub condition: Condition,
    pub weight_sum: Weight,
    /// A copy of `terms`, sorted by variable.
    sorted_terms: Vec<Term>,
}

/// The weights of a row's true and unassigned literals.
#[derive(Clone, Copy)]
struct PartialSum {
    true_weight: Weight,
    unassigned_weight: Weight,
}

impl Row {
    pub fn new(index: usize, terms: Vec<Term>, condition: Condition) -> Self {
        let mut sorted_terms = terms.clone();
        sorted_terms.sort_unstable_by_key(|term| term.1.abs());
        let weight_sum = terms.iter().map(|term| term.0).sum();
        let condition = match condition {
            Condition::Between(min, max) => Condition::Between(min.max(0), max.min(weight_sum)),
            Condition::Parity(parity) => Condition::Parity(parity.rem_euclid(2)),
        };
        Self {
            index,
            terms,
            condition,
            weight_sum,
            sorted_terms,
        }
    }

    fn from_constraint(index: usize, constraint: Constraint<'_>) -> Option<Self> {
        if let Constraint::Odd(literals) | Constraint::Even(literals) = constraint {
            let parity = Weight::from(matches!(constraint, Constraint::Odd(_)));
            let mut sum = Inequality::new(literals.iter().map(|&literal| (1, literal)), parity);
            sum.terms
                .retain_mut(|term| std::mem::replace(&mut term.0, 1) % 2 == 1);
            return Some(Self::new(index, sum.terms, Condition::Parity(sum.degree)));
        }
        let form = LinearForm::from_constraint(constraint, &mut 0)?;
        let Inequality { terms, degree } = form.inequalities().next()?;
        let max = if form.is_equation {
            degree
        } else {
            Weight::MAX
        };
        Some(Self::new(index, terms, Condition::Between(degree, max)))
    }

    /// Returns the equivalent row over the negated literals.
    pub fn to_complement(&self) -> Self {
        let terms = self
            .terms
            .iter()
            .map(|&(weight, literal)| (weight, -literal));
        let condition = match self.condition {
            Condition::Between(min, max) => {
                Condition::Between(self.weight_sum - max, self.weight_sum - min)
            }
            Condition::Parity(parity) => Condition::Parity(self.weight_sum - parity),
        };
        Self::new(self.index, terms.collect(), condition)
    }

    /// The row that remains once `is_true` has assigned some literals.
    pub fn substitute_literals(&self, is_true: impl Fn(Lit) -> bool) -> Self {
        let true_terms = self.terms.iter().filter(|term| is_true(term.1));
        let offset: Weight = true_terms.map(|term| term.0).sum();
        let terms = self
            .terms
            .iter()
            .filter(|term| !is_true(term.1) && !is_true(-term.1));
        let condition = match self.condition {
            Condition::Between(min, max) => Condition::Between(min - offset, max - offset),
            Condition::Parity(parity) => Condition::Parity(parity - offset),
        };
        Self::new(self.index, terms.copied().collect(), condition)
    }

    /// Rows whose disjunction is this row's negation.
    pub fn list_violations(&self) -> Vec<Self> {
        let conditions = match self.condition {
            Condition::Between(min, max) => vec![
                Condition::Between(0, min - 1),
                Condition::Between(max + 1, self.weight_sum),
            ],
            Condition::Parity(parity) => vec![Condition::Parity(parity + 1)],
        };
        let build_row = |condition| Self::new(self.index, self.terms.clone(), condition);
        conditions
            .into_iter()
            .map(build_row)
            .filter(|row| row.allows_assignment(&[]))
            .collect()
    }

    pub fn find_term(&self, literal: Lit) -> Option<Term> {
        let position =
            (self.sorted_terms).binary_search_by_key(&literal.abs(), |term| term.1.abs());
        Some(self.sorted_terms[position.ok()?])
    }

    pub fn list_variables(&self) -> Vec<Lit> {
        self.terms.iter().map(|term| term.1.abs()).collect()
    }

    /// Whether the row is equivalent to the disjunction of its literals.
    pub fn is_clause(&self) -> bool {
        matches!(self.condition, Condition::Between(min, max)
            if min > 0 && max == self.weight_sum && self.terms.iter().all(|term| term.0 >= min))
    }

    /// False only if no extension of `assignment`, whose variables are distinct, satisfies the row.
    /// The converse fails only for a weighted sum with two bounds.
    pub fn allows_assignment(&self, assignment: &[Lit]) -> bool {
        let sum =
            (assignment.iter()).fold(self.get_empty_sum(), |sum, &l| self.assign_literal(sum, l));
        self.allows_sum(sum)
    }

    /// Whether `allows_assignment` is true only for assignments that extend to a model.
    pub fn has_exact_propagation(&self) -> bool {
        !matches!(self.condition, Condition::Between(min, max)
            if min > 0 && max < self.weight_sum && self.weight_sum > self.terms.len() as Weight)
    }

    fn get_empty_sum(&self) -> PartialSum {
        PartialSum {
            true_weight: 0,
            unassigned_weight: self.weight_sum,
        }
    }

    fn assign_literal(&self, sum: PartialSum, literal: Lit) -> PartialSum {
        let (weight, row_literal) = self.find_term(literal).unwrap_or_default();
        PartialSum {
            true_weight: sum.true_weight + weight * Weight::from(row_literal == literal),
            unassigned_weight: sum.unassigned_weight - weight,
        }
    }

    fn allows_sum(&self, sum: PartialSum) -> bool {
        match self.condition {
            Condition::Between(min, max) => {
                min.max(sum.true_weight) <= max.min(sum.true_weight + sum.unassigned_weight)
            }
            Condition::Parity(parity) => sum.unassigned_weight > 0 || sum.true_weight % 2 == parity,
        }
    }

    /// Visits each allowed assignment of `variables` until `visit` returns false. Returns whether
    /// the enumeration was completed within `max_steps` decisions.
    pub fn visit_assignments(
        &self,
        variables: &[Lit],
        max_steps: usize,
        mut visit: impl FnMut(&[Lit]) -> bool,
    ) -> bool {
        let (mut assignment, mut step_count) = (Vec::new(), 0);
        let mut stack = vec![(0, None, self.get_empty_sum())];
        while let Some((depth, decision, sum)) = stack.pop() {
            step_count += 1;
            assignment.truncate(depth);
            assignment.extend(decision);
            match variables.get(assignment.len()) {
                _ if step_count > max_steps => return false,
                _ if !self.allows_sum(sum) => {}
                Some(&variable) => stack.extend(
                    [variable, -variable]
                        .map(|l| (assignment.len(), Some(l), self.assign_literal(sum, l))),
                ),
                None if visit(&assignment) => {}
                None => return false,
            }
        }
        true
    }

    /// Samples an assignment of `variables`, using `preferred_literals` where the row allows. Most
    /// samples are at a bound. A sample of a weighted sum with two bounds may violate the row.
    pub fn sample_assignment(
        &self,
        variables: &[Lit],
        preferred_literals: &[Lit],
        random: &mut Random,
    ) -> Vec<Lit> {
        let mut order = variables.to_vec();
        match random.next_below(4) {
            0 => order.rotate_left(random.next_below(variables.len() + 1)),
            _ => random.shuffle(&mut order),
        }
        let true_eighths = [0, 0, 8, 8, 1, 4, 7][random.next_below(7)];
        let choices = order.into_iter().map(|variable| {
            let literal = self.find_term(variable).map_or(variable, |term| term.1);
            if random.next_below(8) < true_eighths {
                literal
            } else {
                -literal
            }
        });
        let (mut sum, mut assigned_variables) =
            (self.get_empty_sum(), rustc_hash::FxHashSet::default());
        let choices = preferred_literals.iter().copied().chain(choices);
        let decide_literal = |choice: Lit| {
            let literal = if self.allows_sum(self.assign_literal(sum, choice)) {
                choice
            } else {
                -choice
            };
            sum = self.assign_literal(sum, literal);
            literal
        };
        choices
            .filter(|literal| assigned_variables.insert(literal.abs()))
            .map(decide_literal)
            .collect()
    }
}

/// The rows of a problem, and its variable count. A lower and an upper bound on one sum become one
/// row, since an encoding may share its counter between them.
pub(super) fn collect_rows(problem: &dyn Problem) -> (Vec<Row>, u32) {
    let mut collector = RowCollector {
        variable_count: problem.variables(),
        ..RowCollector::default()
    };
    problem.emit(&mut collector);
    (collector.rows, collector.variable_count)
}

#[derive(Default)]
struct RowCollector {
    rows: Vec<Row>,
    row_by_terms: FxHashMap<Vec<Term>, usize>,
    constraint_count: usize,
    variable_count: u32,
}

impl ConstraintSink for RowCollector {
    fn add(&mut self, constraint: Constraint<'_>) {
        self.constraint_count += 1;
        let Some(row) = Row::from_constraint(self.constraint_count - 1, constraint) else {
            return;
        };
        for variant in [&row, &row.to_complement()] {
            if let Some(&position) = self.row_by_terms.get(&variant.sorted_terms)
                && let (Condition::Between(min, max), Condition::Between(other_min, other_max)) =
                    (variant.condition, &mut self.rows[position].condition)
                && min.max(*other_min) <= max.min(*other_max)
            {
                (*other_min, *other_max) = (min.max(*other_min), max.min(*other_max));
                return;
            }
        }
        self.row_by_terms
            .insert(row.sorted_terms.clone(), self.rows.len());
        self.rows.push(row);
    }

    fn new_variable(&mut self) -> Lit {
        self.variable_count += 1;
        self.variable_count as Lit
    }

    fn variables(&self) -> u32 {
        self.variable_count
    }
}
