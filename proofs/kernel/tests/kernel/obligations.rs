//! Tests of out-of-order lemma checking by `Obligations`, with an untrusted caller.

use toughnut_kernel::{
    CheckBuffers, ClauseTable, KernelError, Lemma, Obligations, RedundancyKind, to_dimacs,
};

/// All four clauses over two variables. The dense numbering of these variables is the identity.
const FULL_FORMULA: &[&[i32]] = &[&[1, 2], &[1, -2], &[-1, 2], &[-1, -2]];

fn encode_literal(literal: i32) -> u32 {
    2 * literal.unsigned_abs() + u32::from(literal < 0)
}

fn build_table(formula: &[&[i32]], lemmas: &[&[i32]]) -> ClauseTable {
    let (mut table, _) = ClauseTable::new(formula.iter().copied()).unwrap();
    for lemma in lemmas {
        table
            .push(lemma.iter().copied().map(encode_literal))
            .unwrap();
    }
    table
}

fn check_lemma(obligations: &Obligations, lemma: u32, hints: &[u32]) -> Result<(), KernelError> {
    obligations.check_implied(lemma, hints.iter().copied(), &mut CheckBuffers::default())
}

/// Discharges the obligations without justifying any lemma.
fn is_refuted(obligations: &mut Obligations) -> bool {
    obligations
        .discharge(|_, _| Ok::<_, KernelError>(()))
        .is_ok()
}

#[test]
fn clauses_read_back_on_both_sides_of_sixteen_bits() {
    let lemmas: &[&[i32]] = &[&[-32_766], &[], &[-32_767, 1], &[32_768], &[], &[2, -1]];
    for lemma_count in 0..=lemmas.len() {
        let table = build_table(&[&[1, -2, 1]], &lemmas[..lemma_count]);
        assert_eq!(table.formula_clause_count(), 1);
        let actual =
            (0..table.clause_count() as u32).map(|index| table.clause(index).map(to_dimacs));
        let actual = Vec::from_iter(actual.map(Vec::from_iter));
        assert_eq!(actual, [&[&[1, -2][..]], &lemmas[..lemma_count]].concat());
    }
}

#[test]
fn every_needed_lemma_must_be_checked_and_no_other() {
    let table = build_table(FULL_FORMULA, &[&[1], &[7], &[]]);
    let mut obligations = Obligations::new(&table);
    assert!(!is_refuted(&mut obligations));
    check_lemma(&obligations, 6, &[4, 2, 3]).unwrap();
    assert!(!is_refuted(&mut obligations));
    check_lemma(&obligations, 4, &[0, 1]).unwrap();
    assert!(is_refuted(&mut obligations));
    let expected_last_uses = [4, 4, 6, 6, 6, 0, u32::MAX];
    assert!(
        (0..7)
            .map(|clause| obligations.last_use(clause))
            .eq(expected_last_uses)
    );
}

#[test]
fn hints_must_be_earlier_and_unit_and_end_in_a_conflict() {
    let table = build_table(FULL_FORMULA, &[&[1], &[1], &[3, -3], &[]]);
    let mut obligations = Obligations::new(&table);
    check_lemma(&obligations, 7, &[4, 2, 3]).unwrap();
    assert_eq!(
        check_lemma(&obligations, 4, &[4]),
        Err(KernelError::UnknownHint(4))
    );
    assert_eq!(
        check_lemma(&obligations, 4, &[5]),
        Err(KernelError::UnknownHint(5))
    );
    assert_eq!(
        check_lemma(&obligations, 4, &[0]),
        Err(KernelError::NoConflict)
    );
    assert_eq!(
        check_lemma(&obligations, 4, &[0, 2]),
        Err(KernelError::NoConflict)
    );
    assert_eq!(
        check_lemma(&obligations, 7, &[0]),
        Err(KernelError::HintNotUnit(0))
    );
    assert!(!is_refuted(&mut obligations));
    // A tautology needs no hints, and hints after a conflict are ignored.
    assert_eq!(check_lemma(&obligations, 6, &[]), Ok(()));
    assert_eq!(check_lemma(&obligations, 4, &[0, 1, 2]), Ok(()));
}

#[test]
fn one_check_leaves_nothing_assigned_for_the_next() {
    let table = build_table(FULL_FORMULA, &[&[1], &[]]);
    let (obligations, mut buffers) = (Obligations::new(&table), CheckBuffers::default());
    let mut run_check = |lemma| obligations.check_implied(lemma, [0, 1].into_iter(), &mut buffers);
    assert_eq!(
        (run_check(4), run_check(5)),
        (Ok(()), Err(KernelError::HintNotUnit(0)))
    );
}

#[test]
fn only_an_empty_last_clause_is_a_refutation() {
    assert!(!is_refuted(&mut Obligations::new(&build_table(&[], &[]))));
    assert!(!is_refuted(&mut Obligations::new(&build_table(
        &[&[1]],
        &[]
    ))));
    assert!(is_refuted(&mut Obligations::new(&build_table(&[&[]], &[]))));
    let table = build_table(FULL_FORMULA, &[&[1]]);
    let mut obligations = Obligations::new(&table);
    check_lemma(&obligations, 4, &[0, 1]).unwrap();
    assert!(!is_refuted(&mut obligations));
}

#[test]
fn a_redundant_lemma_must_respect_the_clauses_that_are_used_after_it() {
    // The formula is satisfiable. Either unit is RAT only if the other is deleted.
    for (formula, lemmas) in [
        (&[&[1][..]][..], &[&[-1][..], &[]][..]),
        (&[], &[&[1], &[-1], &[]]),
    ] {
        let table = build_table(formula, lemmas);
        let mut obligations = Obligations::new(&table);
        check_lemma(&obligations, 2, &[0, 1]).unwrap();
        obligations.mark_needed(0, 1);
        // The caller cannot substitute another clause for the lemma.
        let other_lemma = Lemma {
            id: 9,
            clause: &[5],
            ..Lemma::default()
        };
        let result = obligations
            .discharge(|_, check_lemma_callback| check_lemma_callback(&other_lemma).map(drop));
        assert_eq!(result, Err(KernelError::Uncovered(1)));
        let result_after_ignored_error = obligations.discharge(|_, check_lemma_callback| {
            let _ = check_lemma_callback(&other_lemma);
            Ok(())
        });
        assert_eq!(result_after_ignored_error, Err(KernelError::NoConflict));
    }
}

#[test]
fn a_clause_stays_until_its_last_use_and_no_longer() {
    // The second lemma is RAT once the first is deleted, and the third needs its hints live.
    let table = build_table(FULL_FORMULA, &[&[-3], &[3], &[1], &[]]);
    for (last_use, is_valid) in [(4, true), (5, false)] {
        let mut obligations = Obligations::new(&table);
        check_lemma(&obligations, 7, &[5, 6, 2, 3]).unwrap();
        for (clause, lemma) in [(4, last_use), (0, 6), (1, 6)] {
            obligations.mark_needed(clause, lemma);
        }
        let mut redundancy_kinds = Vec::new();
        let result = obligations.discharge(|index, check_lemma_callback| {
            let hints: &[i64] = if index == 6 { &[1, 2] } else { &[] };
            let lemma = Lemma {
                hints,
                ..Lemma::default()
            };
            check_lemma_callback(&lemma)
                .map(|redundancy_kind| redundancy_kinds.push(redundancy_kind))
        });
        let expected_kinds = [
            RedundancyKind::Pivot(-3),
            RedundancyKind::Pivot(3),
            RedundancyKind::Implied,
        ];
        assert_eq!(result.is_ok(), is_valid);
        assert_eq!(
            redundancy_kinds,
            expected_kinds[..if is_valid { 3 } else { 1 }]
        );
    }
}
