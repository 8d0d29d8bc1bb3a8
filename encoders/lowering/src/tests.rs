//! Checks each encoding's derivation in the kernel, with and without the sum rules.

use std::collections::VecDeque;

use toughnut_cnf::{Formula, Lit};
use toughnut_common::Random;
use toughnut_common::choices::{
    AtMostOne, Cardinality, EncodingOptions, PseudoBoolean, XorEncoding,
};
use toughnut_constraints::{
    Constraint, ConstraintId, ConstraintSink, Inequality, LinearForm, Operation, PremiseSink,
    Problem, Prover, Relation, SumProver, Term, Weight,
};
use toughnut_verifier::CuttingPlanesChecker;

use crate::{Lowering, derive_formula, lower};

/// A variable count and one constraint. Unlike `ConstraintSet`, it preserves repeated variables.
struct SingleConstraint<'a>(usize, Constraint<'a>);

impl Problem for SingleConstraint<'_> {
    fn variables(&self) -> u32 {
        self.0 as u32
    }

    fn emit(&self, out: &mut dyn ConstraintSink) {
        out.add(self.1);
    }
}

/// The kernel, with or without its rules for sums.
struct TestProver {
    checker: CuttingPlanesChecker,
    has_sum_rules: bool,
    /// The number of terms in all definitions over literals.
    defined_term_count: usize,
    /// Inequalities that replace the first premises, for fault injection.
    replacement_premises: VecDeque<Inequality>,
}

impl TestProver {
    fn new(has_sum_rules: bool) -> Self {
        Self {
            checker: CuttingPlanesChecker::new(None),
            has_sum_rules,
            defined_term_count: 0,
            replacement_premises: VecDeque::new(),
        }
    }
}

impl PremiseSink for TestProver {
    fn begin(&mut self, variable_count: u32, premise_count: u64) {
        self.checker.begin(variable_count, premise_count);
    }

    fn add_premise(&mut self, inequality: &Inequality) -> ConstraintId {
        let replacement = self.replacement_premises.pop_front();
        self.checker
            .add_premise(replacement.as_ref().unwrap_or(inequality))
    }
}

impl Prover for TestProver {
    fn define(&mut self, variable: Lit, terms: &[Term], degree: Weight) -> [ConstraintId; 2] {
        self.defined_term_count += terms.len();
        self.checker.define(variable, terms, degree)
    }

    fn combine(&mut self, operations: &[Operation]) -> ConstraintId {
        self.checker.combine(operations)
    }

    fn propagate(&mut self, clause: &[Lit], hints: &[ConstraintId]) -> ConstraintId {
        self.checker.propagate(clause, hints)
    }

    fn delete(&mut self, ids: &[ConstraintId]) {
        self.checker.delete(ids);
    }

    fn as_sum_prover(&mut self) -> Option<&mut dyn SumProver> {
        self.checker.as_sum_prover().filter(|_| self.has_sum_rules)
    }
}

fn encode_problem(problem: &SingleConstraint, options: EncodingOptions) -> Formula {
    let mut formula = Formula::new();
    let variable_count = lower(problem, options, &mut formula);
    formula.declare_variables(variable_count);
    formula
}

fn check_derivation(
    problem: &SingleConstraint,
    options: EncodingOptions,
    formula: &Formula,
    prover: &mut TestProver,
) -> Result<(), String> {
    let result = derive_formula(problem, options, formula, prover, false, &|| false);
    prover.checker.finish().map_err(|error| error.to_string())?;
    result.map(drop).map_err(|error| error.to_string())
}

fn assert_derived(problem: &SingleConstraint, options: EncodingOptions) {
    let formula = encode_problem(problem, options);
    for has_sum_rules in [true, false] {
        let result = check_derivation(
            problem,
            options,
            &formula,
            &mut TestProver::new(has_sum_rules),
        );
        assert_eq!(
            result,
            Ok(()),
            "{:?}, {options:?}, {has_sum_rules}",
            problem.1
        );
    }
}

fn list_options<T: Copy>(
    choices: &[(&str, T)],
    set_choice: impl Fn(&mut EncodingOptions, T),
) -> Vec<EncodingOptions> {
    let to_options = |&(_, choice): &(&str, T)| {
        let mut options = EncodingOptions::default();
        set_choice(&mut options, choice);
        options
    };
    choices.iter().map(to_options).collect()
}

fn list_at_most_one_options() -> Vec<EncodingOptions> {
    list_options(AtMostOne::BY_NAME, |options, choice| {
        options.at_most_one = choice
    })
}

fn list_cardinality_options() -> Vec<EncodingOptions> {
    list_options(Cardinality::BY_NAME, |options, choice| {
        options.cardinality = choice
    })
}

fn list_weighted_options() -> Vec<EncodingOptions> {
    list_options(PseudoBoolean::BY_NAME, |options, choice| {
        options.pseudo_boolean = choice
    })
}

fn list_xor_options() -> Vec<EncodingOptions> {
    list_options(XorEncoding::BY_NAME, |options, choice| options.xor = choice)
}

fn list_literals(count: usize) -> Vec<Lit> {
    Vec::from_iter((1..=count as Lit).map(|variable| {
        if variable % 3 == 0 {
            -variable
        } else {
            variable
        }
    }))
}

fn generate_terms(random: &mut Random, count: usize, max_weight: usize) -> Vec<Term> {
    let add_weight = |literal| (1 + random.next_below(max_weight) as Weight, literal);
    list_literals(count).into_iter().map(add_weight).collect()
}

#[test]
fn at_most_one_is_derived_at_every_length() {
    for options in list_at_most_one_options() {
        for count in (0..20).chain([36, 37, 50, 82]) {
            let literals = list_literals(count);
            assert_derived(
                &SingleConstraint(count, Constraint::ExactlyOne(&literals)),
                options,
            );
        }
    }
}

#[test]
fn cardinality_is_derived_at_every_length_and_limit() {
    for options in list_cardinality_options() {
        for (count, limit) in (0..16)
            .chain([27])
            .flat_map(|n| (0..=n).map(move |k| (n, k)))
        {
            let literals = list_literals(count);
            let (left, right) = literals.split_at(7 * limit % (count + 1));
            let constraint = Constraint::Exactly(limit, &[left, right]);
            assert_derived(&SingleConstraint(count, constraint), options);
        }
    }
}

#[test]
fn xor_is_derived_at_every_length() {
    for mut options in list_xor_options() {
        for (count, cut) in (0..11)
            .chain([17, 30])
            .flat_map(|n| [None, Some(5)].map(|cut| (n, cut)))
        {
            options.xor_cut_length = cut;
            let literals = list_literals(count);
            for is_odd in [false, true] {
                assert_derived(
                    &SingleConstraint(count, Constraint::parity(&literals, is_odd)),
                    options,
                );
            }
        }
    }
}

#[test]
fn repeated_variables_are_derived() {
    let mut random = Random::new(0, "repeats");
    for _ in 0..60 {
        let choose_literal =
            |_| (1 + random.next_below(6) as Lit) * [1, 1, -1][random.next_below(3)];
        let literals = Vec::from_iter((0..8).map(choose_literal));
        let cases = [
            (list_at_most_one_options(), Constraint::AtMostOne(&literals)),
            (
                list_cardinality_options(),
                Constraint::AtMost(random.next_below(8), &[&literals]),
            ),
            (list_xor_options(), Constraint::Odd(&literals)),
        ];
        for (all_options, constraint) in cases {
            for options in all_options {
                assert_derived(&SingleConstraint(6, constraint), options);
            }
        }
    }
}

#[test]
fn weighted_bounds_are_derived_with_and_without_a_guard() {
    let mut random = Random::new(0, "weights");
    for (count, max_weight) in (2..13)
        .flat_map(|n| [3, 20, 1 << 30].map(|weight| (n, weight)))
        .chain([(40, 5)])
    {
        let terms = generate_terms(&mut random, count, max_weight);
        let total: Weight = terms.iter().map(|term| term.0).sum();
        let limit = total * random.next_below(100) as Weight / 100;
        for options in list_weighted_options() {
            let constraint = Constraint::Linear(&terms, Relation::Equal, limit);
            assert_derived(&SingleConstraint(count, constraint), options);
            for has_sum_rules in [true, false] {
                let (mut prover, mut formula) = (TestProver::new(has_sum_rules), Formula::new());
                let (condition, mut variable_count) = (count as Lit + 1, count as u32 + 1);
                prover.begin(count as u32, 0);
                let negated_terms = Vec::from_iter(terms.iter().map(|term| (term.0, -term.1)));
                let [premise, _] = prover.define(condition, &negated_terms, total - limit);
                let ids = Lowering::derive_guarded_bound(
                    (condition, &terms, limit),
                    options,
                    premise,
                    &mut variable_count,
                    &mut formula,
                    &mut prover,
                );
                assert_eq!(
                    prover.checker.finish(),
                    Ok(()),
                    "{constraint:?}, {options:?}"
                );
                assert_eq!(ids.len(), formula.num_clauses());
            }
        }
    }
}

/// Calls `check` for each encoding, with a constraint on `count` literals and one that it
/// does not imply.
fn visit_encodings(count: usize, check: impl Fn(EncodingOptions, [SingleConstraint; 2])) {
    let literals = list_literals(count);
    let terms = generate_terms(&mut Random::new(0, "weights"), count, 3);
    let (groups, limits) = (&[&literals[..]], [count / 3, 2 * count / 3]);
    let [low, high] = limits.map(|k| [k, k - 1].map(|k| Constraint::AtMost(k, groups)));
    let weighted =
        [count, count - 1].map(|k| Constraint::Linear(&terms, Relation::AtMost, k as Weight));
    let cases = [
        (
            list_at_most_one_options(),
            [
                Constraint::AtMostOne(&literals[1..]),
                Constraint::AtMostOne(&literals[..count - 1]),
            ],
        ),
        (list_cardinality_options(), low),
        (list_cardinality_options(), high),
        (list_weighted_options(), weighted),
        (
            list_xor_options(),
            [Constraint::Odd(&literals), Constraint::Even(&literals)],
        ),
    ];
    for (all_options, constraints) in cases {
        for options in all_options {
            check(
                options,
                constraints.map(|constraint| SingleConstraint(count, constraint)),
            );
        }
    }
}

#[test]
fn clauses_that_exclude_a_solution_are_rejected() {
    visit_encodings(9, |options, [problem, other]| {
        for has_sum_rules in [true, false] {
            let is_derived = |formula: &Formula| {
                check_derivation(
                    &problem,
                    options,
                    formula,
                    &mut TestProver::new(has_sum_rules),
                )
                .is_ok()
            };
            assert!(!is_derived(&encode_problem(&other, options)), "{options:?}");
        }
    });
}

/// Injects the bug into the encoding: its clauses and steps belong to a constraint other than the
/// premise.
#[test]
fn encoding_of_a_constraint_that_the_premise_does_not_imply_is_rejected() {
    visit_encodings(9, |options, [problem, other]| {
        for has_sum_rules in [true, false] {
            let mut prover = TestProver::new(has_sum_rules);
            let form = LinearForm::from_constraint(problem.1, &mut 9).unwrap();
            prover.replacement_premises = form.inequalities().collect();
            let formula = encode_problem(&other, options);
            let result = check_derivation(&other, options, &formula, &mut prover);
            assert!(result.is_err(), "{:?}, {options:?}", other.1);
        }
    });
}

#[test]
fn definitions_over_literals_are_linear_in_the_formula() {
    visit_encodings(300, |options, [problem, _]| {
        let (formula, mut prover) = (encode_problem(&problem, options), TestProver::new(true));
        assert_eq!(
            check_derivation(&problem, options, &formula, &mut prover),
            Ok(())
        );
        let max_term_count = 2 * formula.expanded().unwrap().num_clauses();
        assert!(prover.defined_term_count <= max_term_count, "{options:?}");
    });
}
