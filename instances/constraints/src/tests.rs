//! Tests each constraint's linear form, and the model checker, against the definitions.

use toughnut_cnf::{Lit, Model};

use crate::{
    Constraint, ConstraintSet, ConstraintSink, Inequality, LinearForm, Relation, Term, Weight,
};

const VARIABLE_COUNT: u32 = 3;

/// Bit v − 1 of `assignment` is the value of variable v.
fn is_true(assignment: u32, literal: Lit) -> bool {
    (assignment >> (literal.abs() - 1) & 1 == 1) == (literal > 0)
}

fn evaluate_terms(terms: &[Term], assignment: u32) -> Weight {
    let true_terms = terms.iter().filter(|term| is_true(assignment, term.1));
    true_terms.map(|term| term.0).sum()
}

/// Every sequence of up to four literals, including those that repeat a variable.
fn list_literal_sequences() -> impl Iterator<Item = Vec<Lit>> {
    (0..=4).flat_map(|length| {
        (0..6_usize.pow(length)).map(move |code| {
            let get_literal = |index| [1, -1, 2, -2, 3, -3][code / 6_usize.pow(index) % 6];
            (0..length).map(get_literal).collect()
        })
    })
}

fn add_weights(literals: &[Lit]) -> Vec<Term> {
    [3, -2, 0, 2].into_iter().zip(literals.to_vec()).collect()
}

/// Calls `check_case` with each constraint, each assignment, and the expected truth value.
fn visit_cases(check_case: impl Fn(Constraint<'_>, u32, bool)) {
    for literals in list_literal_sequences() {
        let (left, right) = literals.split_at(literals.len() / 2);
        let (groups, terms) = (&[left, right], add_weights(&literals));
        for assignment in 0..1 << VARIABLE_COUNT {
            let true_count = literals
                .iter()
                .filter(|&&literal| is_true(assignment, literal))
                .count();
            let sum = evaluate_terms(&terms, assignment);
            let check_case = |constraint, expected| check_case(constraint, assignment, expected);
            check_case(Constraint::Clause(&literals), true_count > 0);
            check_case(Constraint::Odd(&literals), true_count % 2 == 1);
            check_case(Constraint::Even(&literals), true_count % 2 == 0);
            check_case(Constraint::AtMostOne(&literals), true_count <= 1);
            check_case(Constraint::ExactlyOne(&literals), true_count == 1);
            for limit in [0, 2, 3, usize::MAX] {
                check_case(Constraint::AtMost(limit, groups), true_count <= limit);
                check_case(Constraint::AtLeast(limit, groups), true_count >= limit);
                check_case(Constraint::Exactly(limit, groups), true_count == limit);
            }
            for bound in [-2, 1, 3] {
                check_case(
                    Constraint::Linear(&terms, Relation::AtMost, bound),
                    sum <= bound,
                );
                check_case(
                    Constraint::Linear(&terms, Relation::AtLeast, bound),
                    sum >= bound,
                );
                check_case(
                    Constraint::Linear(&terms, Relation::Equal, bound),
                    sum == bound,
                );
            }
        }
    }
}

#[test]
fn normal_form_has_positive_weights_distinct_variables_and_the_same_slack() {
    for literals in list_literal_sequences() {
        let terms = add_weights(&literals);
        let inequality = Inequality::new(terms.clone(), 1);
        for (index, &(weight, literal)) in inequality.terms.iter().enumerate() {
            let is_repeat = inequality.terms[..index]
                .iter()
                .any(|term| term.1.abs() == literal.abs());
            assert!(weight > 0 && !is_repeat, "{terms:?}");
        }
        for assignment in 0..1 << VARIABLE_COUNT {
            let slack = evaluate_terms(&inequality.terms, assignment) - inequality.degree;
            assert_eq!(slack, evaluate_terms(&terms, assignment) - 1, "{terms:?}");
        }
    }
}

#[test]
fn linear_form_is_satisfiable_exactly_where_the_constraint_holds() {
    visit_cases(|constraint, assignment, expected| {
        let mut variable_count = VARIABLE_COUNT;
        let form = LinearForm::from_constraint(constraint, &mut variable_count);
        let inequalities = Vec::from_iter(form.iter().flat_map(LinearForm::inequalities));
        let is_satisfiable = (0..1 << (variable_count - VARIABLE_COUNT)).any(|extension| {
            let assignment = assignment | extension << VARIABLE_COUNT;
            let is_satisfied = |inequality: &Inequality| {
                evaluate_terms(&inequality.terms, assignment) >= inequality.degree
            };
            inequalities.iter().all(is_satisfied)
        });
        assert_eq!(is_satisfiable, expected, "{constraint:?}, {assignment:03b}");
    });
}

#[test]
fn set_accepts_a_model_exactly_where_the_constraint_holds() {
    visit_cases(|constraint, assignment, expected| {
        let mut set = ConstraintSet::default();
        set.add(constraint);
        let model = Model::from_values((0..VARIABLE_COUNT).map(|bit| assignment >> bit & 1 == 1));
        let is_accepted = set.check(&model).is_ok();
        assert_eq!(is_accepted, expected, "{constraint:?}, {assignment:03b}");
    });
}
