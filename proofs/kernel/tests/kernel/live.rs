//! Tests of sequential lemma checking by `Kernel`.

use toughnut_kernel::{Kernel, KernelError, Lemma, Numbering, RedundancyKind};

pub fn make_lemma<'a>(id: u64, clause: &'a [i32], hints: &'a [i64]) -> Lemma<'a> {
    Lemma {
        id,
        clause,
        hints,
        ..Lemma::default()
    }
}

#[test]
fn invalid_literals_are_rejected() {
    for literal in [0, i32::MIN] {
        assert_eq!(
            Kernel::new([&[literal][..]]).err(),
            Some(KernelError::NotALiteral)
        );
        let result = Kernel::default().add(&make_lemma(1, &[literal], &[]));
        assert_eq!(result, Err(KernelError::NotALiteral));
    }
}

#[test]
fn the_image_of_the_lemma_must_be_implied() {
    let mut kernel = Kernel::new([&[-1][..]]).unwrap();
    let unrelated_lemma = Lemma {
        witness: &[2],
        ..make_lemma(2, &[1], &[])
    };
    assert_eq!(kernel.add(&unrelated_lemma), Err(KernelError::Uncovered(2)));
    let empty_lemma = Lemma {
        witness: &[2],
        ..make_lemma(2, &[], &[])
    };
    assert_eq!(kernel.add(&empty_lemma), Err(KernelError::Uncovered(2)));
    assert!(kernel.refutation().is_none());
}

#[test]
fn a_rejected_lemma_leaves_the_state_unchanged() {
    let mut kernel = Kernel::new([&[1, 2][..], &[-2, 3], &[-1, 4]]).unwrap();
    assert_eq!(
        kernel.add(&make_lemma(4, &[1], &[1, 2])),
        Err(KernelError::Uncovered(3))
    );
    assert_eq!(kernel.clause(4), None);
    // This would pass if 1 and 3 were still assigned.
    assert_eq!(
        kernel.add(&make_lemma(4, &[], &[1])),
        Err(KernelError::HintNotUnit(1))
    );
}

/// The store is rebuilt many times here, with its occurrence lists in use throughout.
#[test]
fn exactly_the_live_clauses_count_after_many_deletions() {
    let mut kernel = Kernel::default();
    let compute_id = |round: i32| (round as u64) << 20;
    for round in 1..30_000 {
        let result = kernel.add(&make_lemma(compute_id(round), &[round], &[]));
        assert_eq!(result, Ok(RedundancyKind::Pivot(round)));
        let expired_round = round - 100;
        if expired_round > 0 {
            let negated_unit = [-expired_round];
            let negated_unit = make_lemma(1, &negated_unit, &[]);
            assert_eq!(
                kernel.add(&negated_unit),
                Err(KernelError::Uncovered(compute_id(expired_round)))
            );
            assert!(
                kernel.delete(compute_id(expired_round))
                    && !kernel.delete(compute_id(expired_round))
            );
            assert_eq!(
                kernel.add(&negated_unit),
                Ok(RedundancyKind::Pivot(-expired_round))
            );
            assert!(kernel.delete(1));
        }
    }
}

#[test]
fn only_a_conflict_makes_a_lemma_implied() {
    let mut kernel = Kernel::new([&[1, 2][..], &[-2]]).unwrap();
    assert_eq!(
        kernel.add_implied(&make_lemma(3, &[3], &[])),
        Err(KernelError::NoConflict)
    );
    assert_eq!(
        kernel.add(&make_lemma(3, &[3], &[])),
        Ok(RedundancyKind::Pivot(3))
    );
    assert_eq!(
        kernel.add_implied(&make_lemma(9, &[1], &[2, 1])),
        Ok(RedundancyKind::Implied)
    );
    kernel.delete(2);
    assert!(kernel.live_ids().eq([1, 3, 9]));
}

#[test]
fn a_tautology_needs_no_hints_and_only_the_empty_clause_refutes() {
    let mut kernel = Kernel::new([&[1][..], &[-1]]).unwrap();
    let tautology = make_lemma(3, &[2, -2, 3, 2], &[]);
    assert_eq!(kernel.add_implied(&tautology), Ok(RedundancyKind::Implied));
    assert_eq!(kernel.clause(3), Some(vec![2, -2, 3]));
    assert!(kernel.refutation().is_none());
    kernel.add(&make_lemma(4, &[], &[1, 2])).unwrap();
    assert!(kernel.refutation().is_some());
}

#[test]
fn each_rat_candidate_has_its_own_hints_after_the_shared_ones() {
    // With 1 and 2 false, 3 is true. That satisfies the first candidate, and helps the others.
    let formula: [&[i32]; 9] = [
        &[2, 3],
        &[-1, 3],
        &[-1, 4],
        &[-3, 4, 5],
        &[-3, 4, -5],
        &[-1, 6],
        &[-3, 6, 7],
        &[-3, 6, -7],
        // This clause prevents the lemma from being RAT on literal 2.
        &[-2, 8],
    ];
    let add_lemma = |hints: &[i64]| {
        Kernel::new(formula)
            .unwrap()
            .add(&make_lemma(10, &[1, 2], hints))
    };
    assert_eq!(
        add_lemma(&[1, -3, 4, 5, -6, 7, 8]),
        Ok(RedundancyKind::Pivot(1))
    );
    assert_eq!(
        add_lemma(&[1, -6, 7, 8, -3, 4, 5]),
        Ok(RedundancyKind::Pivot(1))
    );
    assert_eq!(
        add_lemma(&[1, -3, 4, -6, 7, 8]),
        Err(KernelError::Uncovered(3))
    );
    assert_eq!(
        add_lemma(&[1, -3, 4, 5, 7, 8]),
        Err(KernelError::Uncovered(6))
    );
    assert_eq!(
        add_lemma(&[1, -3, 4, 5, -6, 4, 5]),
        Err(KernelError::HintNotUnit(4))
    );
}

#[test]
fn a_substitution_maps_both_signs_and_must_not_contradict_itself() {
    // The lemma's negation makes 3 true, and the witness leaves only the image of 2 or of -2.
    let add_lemma = |formula: &[&[i32]], witness: &[i32], substitution: &[i32]| {
        let mut kernel = Kernel::new(formula.iter().copied()).unwrap();
        kernel.add(&Lemma {
            witness,
            substitution,
            ..make_lemma(9, &[1, -3], &[])
        })
    };
    let (negative, positive): (&[&[i32]], &[&[i32]]) = (&[&[-1, -2]], &[&[-1, 2]]);
    assert_eq!(
        add_lemma(positive, &[1, 1], &[2, 3]),
        Ok(RedundancyKind::Witness)
    );
    assert_eq!(
        add_lemma(negative, &[1], &[2, -3]),
        Ok(RedundancyKind::Witness)
    );
    assert_eq!(
        add_lemma(negative, &[1], &[2, 3]),
        Err(KernelError::Uncovered(1))
    );
    assert_eq!(
        add_lemma(positive, &[1], &[2, -3]),
        Err(KernelError::Uncovered(1))
    );
    let expected_error = Err(KernelError::ContradictoryWitness(2));
    assert_eq!(add_lemma(positive, &[1, 2], &[2, 3]), expected_error);
}

#[test]
fn a_pair_replaces_the_assignment_of_the_pivot() {
    // The formula is symmetric in 1 and 2, and the lemma `1` has the image `2`.
    let add_lemma = |formula: &[&[i32]], substitution: &[i32], hints: &[i64]| {
        let mut kernel = Kernel::new(formula.iter().copied()).unwrap();
        kernel.add(&Lemma {
            witness: &[1],
            substitution,
            ..make_lemma(9, &[1], hints)
        })
    };
    let (swap, formula): (_, &[&[i32]]) = (&[1, 2, 2, 1], &[&[1, 2]]);
    assert_eq!(
        add_lemma(formula, swap, &[-1, 1, -9, 1]),
        Ok(RedundancyKind::Witness)
    );
    assert_eq!(add_lemma(formula, swap, &[1]), Ok(RedundancyKind::Witness));
    assert_eq!(
        add_lemma(formula, swap, &[-1, 1]),
        Err(KernelError::Uncovered(9))
    );
    assert_eq!(
        add_lemma(formula, swap, &[-1, 1, -9, -9, 1]),
        Err(KernelError::Uncovered(9))
    );
    assert_eq!(
        add_lemma(formula, swap, &[-9, 9]),
        Err(KernelError::UnknownHint(9))
    );
    assert_eq!(
        add_lemma(&[&[-1]], &[1, 1], &[-9]),
        Err(KernelError::Uncovered(9))
    );
    let expected_error = Err(KernelError::ContradictoryWitness(1));
    assert_eq!(add_lemma(formula, &[1, 2, -1, 2], &[1]), expected_error);
}

#[test]
fn sparse_ids_are_found_and_deleted_in_any_order() {
    let compute_id = |index: i32| (index as u64).pow(3).wrapping_mul(0x2545_f491_4f6c_dd1d);
    let mut kernel = Kernel::default();
    for index in 1..=2000 {
        kernel
            .add(&make_lemma(compute_id(index), &[index], &[]))
            .unwrap();
    }
    let is_retained = |index: i32| index % 3 == 0;
    for index in (1..=2000).filter(|&index| !is_retained(index)) {
        assert!(kernel.delete(compute_id(index)));
    }
    for index in 1..=2000 {
        assert_eq!(
            kernel.clause(compute_id(index)),
            is_retained(index).then(|| vec![index])
        );
    }
}

#[test]
fn a_variable_keeps_its_number_however_large_it_is() {
    // Variable 5,000,000 starts in the sparse map, and moves to the table as the table grows.
    let first_variables = [i32::MAX, 5_000_000, 100_000];
    let variables = Vec::from_iter(first_variables.into_iter().chain(1..100_000));
    let mut numbering = Numbering::default();
    for _ in 0..3 {
        for (number, &variable) in (1..).zip(&variables) {
            assert_eq!(numbering.encode_literal(variable), Some(2 * number));
            assert_eq!(numbering.encode_literal(-variable), Some(2 * number + 1));
            assert_eq!(numbering.decode_literal(2 * number + 1), -variable);
        }
    }
    assert_eq!(numbering.code_count(), 2 * variables.len() + 2);
}
