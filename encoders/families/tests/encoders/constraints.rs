//! Tests each constraint in isolation, on every assignment.

use toughnut_cnf::{ClauseSink, Formula, Lit};
use toughnut_common::Random;
use toughnut_lowering::Constraints;
use toughnut_oracle::{assign_literals, enumerate_models, get_value, propagate};
use toughnut_puzzles::{AtMostOne, Cardinality, XorEncoding};

const AMO_ENCODINGS: [AtMostOne; 8] = [
    AtMostOne::Pairwise,
    AtMostOne::Sequential,
    AtMostOne::Commander,
    AtMostOne::Bitwise,
    AtMostOne::Ladder,
    AtMostOne::Product,
    AtMostOne::Bimander,
    AtMostOne::Mixed,
];
const ARC_CONSISTENT_ENCODINGS: [Cardinality; 3] = [
    Cardinality::Totalizer,
    Cardinality::Sequential,
    Cardinality::Sorter,
];
const COMPACT_ENCODINGS: [Cardinality; 2] = [Cardinality::Modulo, Cardinality::Adder];

/// Returns literals for variables `1..=count`, with every third one negated.
fn list_literals(count: usize) -> Vec<Lit> {
    (1..=count as Lit)
        .map(|variable| {
            if variable % 3 == 0 {
                -variable
            } else {
                variable
            }
        })
        .collect()
}

fn build_formula(count: usize, add_constraints: impl FnOnce(&mut Constraints, &[Lit])) -> Formula {
    build_formula_with(Cardinality::Totalizer, None, count, add_constraints)
}

fn build_formula_with(
    cardinality: Cardinality,
    cut: Option<usize>,
    count: usize,
    add_constraints: impl FnOnce(&mut Constraints, &[Lit]),
) -> Formula {
    let mut formula = Formula::new();
    formula.declare_variables(count as u32);
    add_constraints(
        &mut Constraints::new(&mut formula, count as u32)
            .with_seed(count as u64)
            .with_cardinality(cardinality)
            .with_cut_length(cut),
        &list_literals(count),
    );
    formula
}

/// Asserts that an assignment extends to a model iff its true-literal count `is_allowed`.
fn assert_counts(formula: &Formula, count: usize, is_allowed: impl Fn(usize) -> bool) {
    let models = enumerate_models(formula, count as u32);
    assert!(models.iter().all(|model| {
        is_allowed(
            list_literals(count)
                .iter()
                .filter(|&&l| model.is_true(l))
                .count(),
        )
    }));
    assert_eq!(
        models.len(),
        (0..1_u32 << count)
            .filter(|bits| is_allowed(bits.count_ones() as usize))
            .count()
    );
}

#[test]
fn at_most_one_accepts_exactly_the_valid_assignments() {
    for encoding in AMO_ENCODINGS {
        for count in 0..=13 {
            assert_counts(
                &build_formula(count, |out, inputs| out.at_most_one(inputs, encoding)),
                count,
                |n| n <= 1,
            );
        }
    }
}

#[test]
fn at_most_one_is_propagation_complete() {
    for encoding in AMO_ENCODINGS {
        for count in (1..=20).chain([36, 37, 50]) {
            let formula = build_formula(count, |out, inputs| out.at_most_one(inputs, encoding));
            for selection in list_literals(count) {
                let values = propagate(&formula, assign_literals(&formula, &[selection])).unwrap();
                let is_propagated =
                    |&other: &Lit| other == selection || get_value(&values, other) == -1;
                assert!(
                    list_literals(count).iter().all(is_propagated),
                    "{encoding:?}, {selection} of {count}"
                );
            }
        }
    }
}

#[test]
fn parity_holds_in_each_encoding() {
    for encoding in [
        XorEncoding::Direct,
        XorEncoding::Chain,
        XorEncoding::Tree,
        XorEncoding::Native,
    ] {
        for (count, is_odd) in (0..=8).flat_map(|count| [(count, false), (count, true)]) {
            assert_counts(
                &build_formula(count, |out, inputs| out.parity(inputs, is_odd, encoding)),
                count,
                |n| (n % 2 == 1) == is_odd,
            );
        }
    }
}

#[test]
fn a_long_direct_parity_is_cut() {
    assert!(
        build_formula(100, |out, inputs| out.parity(
            inputs,
            true,
            XorEncoding::Direct
        ))
        .num_clauses()
            < 400
    );
}

#[test]
fn a_cut_parity_holds_and_has_no_longer_piece() {
    for encoding in [
        XorEncoding::Direct,
        XorEncoding::Chain,
        XorEncoding::Tree,
        XorEncoding::Native,
    ] {
        for (cut, count) in (3..=6).flat_map(|cut| (1..=9).map(move |count| (cut, count))) {
            let is_odd = (cut + count) % 2 == 1;
            let formula =
                build_formula_with(Cardinality::Totalizer, Some(cut), count, |out, inputs| {
                    out.parity(inputs, is_odd, encoding)
                });
            let max_length = formula
                .clauses()
                .chain(formula.xors())
                .map(<[_]>::len)
                .max();
            assert_eq!(max_length, Some(cut.min(count)), "{encoding:?} of {count}");
            assert_counts(&formula, count, |n| (n % 2 == 1) == is_odd);
        }
    }
}

fn encode_at_most(cardinality: Cardinality, count: usize, limit: usize) -> Formula {
    build_formula_with(cardinality, None, count, |out, inputs| {
        out.at_most(&[inputs], limit)
    })
}

#[test]
fn cardinality_holds_for_every_limit_and_split() {
    for (cardinality, count) in ARC_CONSISTENT_ENCODINGS
        .into_iter()
        .chain(COMPACT_ENCODINGS)
        .flat_map(|cardinality| (0..=7).map(move |count| (cardinality, count)))
    {
        for (limit, cut) in
            (0..=count + 1).flat_map(|limit| (0..=count).map(move |cut| (limit, cut)))
        {
            let at_most = build_formula_with(cardinality, None, count, |out, inputs| {
                out.at_most(&[&inputs[..cut], &inputs[cut..]], limit)
            });
            assert_counts(&at_most, count, |n| n <= limit);
            let at_least = build_formula_with(cardinality, None, count, |out, inputs| {
                out.at_least(&[&inputs[..cut], &inputs[cut..]], limit)
            });
            assert_counts(&at_least, count, |n| n >= limit);
        }
    }
}

/// Returns `true_count` literals sampled with `seed`, and the remaining literals.
fn sample_literals(count: usize, true_count: usize, seed: u64) -> (Vec<Lit>, Vec<Lit>) {
    let mut selection = list_literals(count);
    Random::new(seed, "test").shuffle(&mut selection);
    let other_literals = selection.split_off(true_count);
    (selection, other_literals)
}

/// Returns whether assigning `limit` literals true propagates all other literals to false.
fn propagates_others(formula: &Formula, count: usize, limit: usize, seed: u64) -> bool {
    let (selection, other_literals) = sample_literals(count, limit, seed);
    let values = propagate(formula, assign_literals(formula, &selection)).unwrap();
    other_literals
        .iter()
        .all(|&other| get_value(&values, other) == -1)
}

#[test]
fn unary_encodings_are_arc_consistent() {
    for cardinality in ARC_CONSISTENT_ENCODINGS {
        for (count, limit) in (1..=24).flat_map(|count| (0..count).map(move |limit| (count, limit)))
        {
            let formula = encode_at_most(cardinality, count, limit);
            for seed in 0..4 {
                assert!(
                    propagates_others(&formula, count, limit, seed),
                    "{cardinality:?}: {limit} of {count}"
                );
            }
        }
    }
}

#[test]
fn compact_encodings_are_not_arc_consistent() {
    for cardinality in COMPACT_ENCODINGS {
        let formula = encode_at_most(cardinality, 16, 7);
        assert!(
            !(0..20).all(|seed| propagates_others(&formula, 16, 7, seed)),
            "{cardinality:?}"
        );
    }
}

/// The input counts cover carries in both digits, and every merge length.
#[test]
fn total_assignments_are_accepted_up_to_the_limit() {
    for cardinality in [Cardinality::Sorter, Cardinality::Modulo, Cardinality::Adder] {
        for (count, limit) in [13, 19]
            .into_iter()
            .flat_map(|count| (0..count).map(move |limit| (count, limit)))
        {
            for true_count in [limit, limit + 1] {
                let mut formula = encode_at_most(cardinality, count, limit);
                let (selection, other_literals) = sample_literals(count, true_count, limit as u64);
                let units = selection
                    .into_iter()
                    .chain(other_literals.into_iter().map(|other| -other));
                units.for_each(|unit| formula.add_clause(&[unit]));
                let is_allowed = true_count == limit;
                assert_eq!(
                    !enumerate_models(&formula, 0).is_empty(),
                    is_allowed,
                    "{cardinality:?}: {true_count} of {count}"
                );
                if cardinality == Cardinality::Adder {
                    let values = propagate(&formula, assign_literals(&formula, &[]));
                    assert_eq!(
                        values.map(|values| values[1..].contains(&0)),
                        is_allowed.then_some(false)
                    );
                }
            }
        }
    }
}

#[test]
fn sizes_match_the_manual() {
    let (n, k) = (100, 7);
    let get_size = |formula: Formula| (formula.num_variables() as usize - n, formula.num_clauses());
    let measure_amo = |encoding| {
        get_size(build_formula(n, |out, inputs| {
            out.at_most_one(inputs, encoding)
        }))
    };
    assert_eq!(measure_amo(AtMostOne::Ladder), (n, 4 * n - 2));
    assert_eq!(measure_amo(AtMostOne::Bimander), (6, 6 * n + n / 2));
    assert!(measure_amo(AtMostOne::Product).1 < 3 * n);
    assert_eq!(
        get_size(encode_at_most(Cardinality::Sequential, n, k)),
        (k * (n - k), 2 * k * (n - k) + n - 2 * k)
    );
    assert!(get_size(encode_at_most(Cardinality::Adder, n, k)).1 <= 14 * n);
}
