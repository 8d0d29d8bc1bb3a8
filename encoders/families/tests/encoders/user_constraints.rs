//! Random user-defined constraints: every encoding against brute force, its derivation
//! against the kernel, and injected bugs against both.

use toughnut_cnf::{Formula, Lit, Model};
use toughnut_common::Random;
use toughnut_constraints::{Constraint, ConstraintSet, ConstraintSink, Relation, Weight};
use toughnut_families::Encoding;
use toughnut_oracle::enumerate_models;
use toughnut_verifier::CuttingPlanesChecker;

use crate::{AMO_NAMES, CARD_NAMES};

const VARIABLE_COUNT: u32 = 7;

#[derive(Debug, Clone, Copy)]
enum ConstraintKind {
    AtMostOne,
    Cardinality,
    Weighted,
    Xor,
}

fn list_choices() -> Vec<(ConstraintKind, String)> {
    let mut choices =
        Vec::from(AMO_NAMES.map(|name| (ConstraintKind::AtMostOne, format!("amo={name}"))));
    choices.extend(CARD_NAMES.map(|name| (ConstraintKind::Cardinality, format!("card={name}"))));
    for name in ["auto", "bdd", "gte", "adder", "watchdog"] {
        choices.push((ConstraintKind::Weighted, format!("pb={name}")));
    }
    for name in ["direct", "chain", "tree", "native"] {
        for cut in ["", ",cut=3", ",cut=5"] {
            choices.push((ConstraintKind::Xor, format!("xor={name}{cut}")));
        }
    }
    choices
}

/// Generates one or two constraints. For the same `seed`, `bound_shift` = 1 shifts each bound.
fn generate_constraints(kind: ConstraintKind, seed: u64, bound_shift: usize) -> ConstraintSet {
    let mut random = Random::new(seed, "constraints");
    let mut next_below = |bound: usize| random.next_below(bound);
    let mut set = ConstraintSet::default();
    let variables = Vec::from_iter((0..VARIABLE_COUNT).map(|_| set.new_variable()));
    for _ in 0..=next_below(2) {
        let (mut unused_variables, may_repeat) = (variables.clone(), next_below(3) == 0);
        let length = if next_below(4) == 0 {
            next_below(4)
        } else {
            4 + next_below(4)
        };
        let literals = Vec::from_iter((0..length).map(|_| {
            let index = next_below(unused_variables.len());
            let variable = if may_repeat {
                unused_variables[index]
            } else {
                unused_variables.remove(index)
            };
            variable * [1, -1][next_below(2)]
        }));
        let (left, right) = literals.split_at(next_below(length + 1));
        let (groups, number) = (&[left, right], next_below(length + 2));
        let relation = [Relation::AtLeast, Relation::Equal, Relation::AtMost][next_below(3)];
        let max_weight = [3, 9, 40, 1 << 30][next_below(4)];
        let scale = [1, 1, 6, 1 << 29][next_below(4)];
        let terms = Vec::from_iter(literals.iter().map(|&literal| {
            let weight = next_below(max_weight + 1) as Weight * [1, 1, -1][next_below(3)];
            (weight * scale, literal)
        }));
        let unit_terms = Vec::from_iter(literals.iter().map(|&literal| (1, literal)));
        let subset_sum: Weight = terms
            .iter()
            .map(|term| term.0 * next_below(2) as Weight)
            .sum();
        let step = bound_shift as Weight * if relation == Relation::AtMost { -1 } else { 1 };
        let bound = subset_sum + [0, 0, 1, -1][next_below(4)] + step;
        set.add(match (kind, next_below(4)) {
            (ConstraintKind::AtMostOne, 0) => {
                Constraint::Linear(&unit_terms, Relation::AtMost, 1 - step.abs())
            }
            (ConstraintKind::AtMostOne, form) if form == 1 || bound_shift > 0 => {
                Constraint::ExactlyOne(&literals)
            }
            (ConstraintKind::AtMostOne, _) => Constraint::AtMostOne(&literals),
            (ConstraintKind::Cardinality, 0) => {
                Constraint::AtMost(number.saturating_sub(bound_shift), groups)
            }
            (ConstraintKind::Cardinality, 1) => Constraint::AtLeast(number + bound_shift, groups),
            (ConstraintKind::Cardinality, 2) => Constraint::Exactly(number + bound_shift, groups),
            (ConstraintKind::Cardinality, _) => {
                Constraint::Linear(&unit_terms, relation, number as Weight + step)
            }
            (ConstraintKind::Weighted, _) => Constraint::Linear(&terms, relation, bound),
            (ConstraintKind::Xor, odd) => {
                Constraint::parity(&literals, (odd + bound_shift) % 2 == 1)
            }
        });
    }
    set
}

fn encode_set(keys: &str, set: &ConstraintSet) -> Encoding {
    let spec = format!("constraints:file=drawn.opb,{keys}")
        .parse()
        .unwrap();
    Encoding::from_constraints(&spec, set.clone()).unwrap()
}

fn check_derivation(encoding: &Encoding, formula: &Formula) -> Result<(), String> {
    let mut checker = CuttingPlanesChecker::new(None);
    let result = encoding.derive_clauses(formula, &mut checker, false, &|| false);
    checker.finish().map_err(|error| error.to_string())?;
    result.map(drop).map_err(|error| error.to_string())
}

fn sort_models(models: impl Iterator<Item = Model>) -> Vec<Vec<Lit>> {
    let mut literal_lists = Vec::from_iter(models.map(|model| model.literals().to_vec()));
    literal_lists.sort();
    literal_lists
}

fn list_solutions(set: &ConstraintSet) -> Vec<Vec<Lit>> {
    let to_assignment =
        |bits: u32| Model::from_values((0..VARIABLE_COUNT).map(|i| bits >> i & 1 == 1));
    let assignments = (0..1 << VARIABLE_COUNT).map(to_assignment);
    sort_models(assignments.filter(|model| set.check(model).is_ok()))
}

fn project_models(encoding: &Encoding, formula: &Formula) -> Vec<Vec<Lit>> {
    // The naive solver needs clauses with no repeated literal.
    let expanded = formula.expanded().unwrap();
    let mut deduplicated_formula = Formula::from_clauses(expanded.clauses().map(|clause| {
        Vec::from_iter(std::collections::BTreeSet::from_iter(
            clause.iter().copied(),
        ))
    }));
    deduplicated_formula.declare_variables(VARIABLE_COUNT);
    let models = enumerate_models(&deduplicated_formula, VARIABLE_COUNT);
    sort_models(models.iter().map(|model| encoding.project_model(model)))
}

#[test]
fn every_encoding_agrees_with_brute_force() {
    for (kind, keys) in list_choices() {
        for seed in 0..60 {
            let set = generate_constraints(kind, seed, 0);
            let encoding = encode_set(&keys, &set);
            let models = project_models(&encoding, &encoding.formula());
            assert!(models == list_solutions(&set), "{keys}: {set:?}");
        }
    }
}

#[test]
fn every_encoding_derives_its_clauses() {
    let mut failures = Vec::new();
    for (kind, keys) in list_choices() {
        failures.extend((0..300).find_map(|seed| {
            let keys = match seed % 2 {
                0 => keys.clone(),
                _ => format!("{keys},shuffle={seed}"),
            };
            let set = generate_constraints(kind, seed, 0);
            let encoding = encode_set(&keys, &set);
            let error = check_derivation(&encoding, &encoding.formula()).err()?;
            Some(format!("{keys}: {error}: {set:?}"))
        }));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// A derived formula preserves every solution, so it is UNSAT only if the constraints are.
#[test]
fn an_injected_bug_that_loses_a_solution_is_never_derived() {
    for (kind, keys) in list_choices() {
        let mut detection_counts = [0; 4];
        for seed in 0..30 {
            let set = generate_constraints(kind, seed, 0);
            let (encoding, expected) = (encode_set(&keys, &set), list_solutions(&set));
            let formula = encoding.formula().expanded().unwrap().into_owned();
            let clauses = Vec::from_iter(formula.clauses().map(<[Lit]>::to_vec));
            let (Some(solution), false) = (expected.first(), clauses.is_empty()) else {
                continue;
            };
            let index = Random::new(seed, "bug").next_below(clauses.len());
            let [mut extra_clause, mut missing_literal, mut flipped_literal] =
                [(); 3].map(|()| clauses.clone());
            extra_clause.push(solution.iter().map(|literal| -literal).collect());
            missing_literal[index].pop();
            flipped_literal[index]
                .iter_mut()
                .take(1)
                .for_each(|l| *l = -*l);
            let [extra_clause, missing_literal, flipped_literal] =
                [extra_clause, missing_literal, flipped_literal].map(Formula::from_clauses);
            let off_by_one = encode_set(&keys, &generate_constraints(kind, seed, 1)).formula();
            for (mutant_index, mut mutant) in
                [extra_clause, missing_literal, flipped_literal, off_by_one]
                    .into_iter()
                    .enumerate()
            {
                mutant.declare_variables(VARIABLE_COUNT);
                let is_derived = check_derivation(&encoding, &mutant).is_ok();
                if is_derived || detection_counts[mutant_index] == 0 {
                    let mutant_models = project_models(&encoding, &mutant);
                    let loses_solution = expected
                        .iter()
                        .any(|solution| !mutant_models.contains(solution));
                    assert!(
                        !(loses_solution && is_derived),
                        "{keys}, bug {mutant_index}: {set:?}"
                    );
                    detection_counts[mutant_index] += usize::from(loses_solution);
                }
            }
        }
        assert!(
            !detection_counts.contains(&0),
            "{keys}: {detection_counts:?}"
        );
    }
}

/// The watchdog's lowest count is capped near 2^32 here, and its runtime must not grow with that
/// cap.
#[test]
fn large_weights_with_shared_low_bits_are_encoded_and_derived() {
    let terms = Vec::from_iter((1..=40).map(|variable| ((1 << 40) + 255, variable)));
    let terms = [&terms[..], &[(1 << 39, 41)]].concat();
    let mut set = ConstraintSet::default();
    set.add(Constraint::Linear(&terms, Relation::AtMost, 20 << 40));
    let encoding = encode_set("pb=watchdog", &set);
    assert_eq!(check_derivation(&encoding, &encoding.formula()), Ok(()));
}
