//! Tests of `LazyKernel` with formula clauses that are not loaded yet.

use toughnut_kernel::{KernelError, LazyKernel, RedundancyKind};

use crate::live::make_lemma;

const SATISFIABLE_FORMULA: [&[i32]; 3] = [&[1, 2], &[1, -2], &[-1, 2]];

fn create_kernel() -> LazyKernel<'static> {
    LazyKernel::new(SATISFIABLE_FORMULA.len(), |index| {
        SATISFIABLE_FORMULA[index]
    })
}

#[test]
fn an_unloaded_clause_reserves_its_id() {
    for id in 1..=3 {
        let tautology = make_lemma(id, &[3, -3], &[]);
        assert_eq!(
            create_kernel().add(&tautology),
            Err(KernelError::IdInUse(id))
        );
        assert_eq!(
            create_kernel().add_implied(&tautology),
            Err(KernelError::IdInUse(id))
        );
    }
}

#[test]
fn a_rat_lemma_must_cover_each_unloaded_clause() {
    for (literal, uncovered_id) in [(-1, 1), (2, 2), (1, 3)] {
        let result = create_kernel().add(&make_lemma(4, &[literal], &[]));
        assert_eq!(result, Err(KernelError::Uncovered(uncovered_id)));
    }
    let mut kernel = create_kernel();
    assert!(kernel.delete(3));
    let blocked_lemma = make_lemma(4, &[1], &[]);
    assert_eq!(
        kernel.add_implied(&blocked_lemma),
        Err(KernelError::NoConflict)
    );
    assert_eq!(kernel.add(&blocked_lemma), Ok(RedundancyKind::Pivot(1)));
}

/// Reloading a deleted clause could contradict a RAT lemma accepted after the deletion.
#[test]
fn a_clause_deleted_before_loading_is_never_loaded() {
    let mut kernel = create_kernel();
    assert!(kernel.delete(1) && kernel.delete(2));
    let dependent_lemma = make_lemma(5, &[1], &[1, 2]);
    assert_eq!(
        kernel.add(&dependent_lemma),
        Err(KernelError::UnknownHint(1))
    );
    assert_eq!(
        kernel.add(&make_lemma(1, &[-1], &[])),
        Ok(RedundancyKind::Pivot(-1))
    );
    assert_eq!(kernel.clause(1), Some(vec![-1]));
    assert_eq!(
        kernel.add(&dependent_lemma),
        Err(KernelError::UnknownHint(2))
    );
    assert!(kernel.refutation().is_none());
}

#[test]
fn unloaded_and_loaded_clauses_are_both_live() {
    let mut kernel = create_kernel();
    assert_eq!(
        kernel.add(&make_lemma(4, &[2], &[1, 3])),
        Ok(RedundancyKind::Implied)
    );
    let mut live_clauses =
        Vec::from_iter(kernel.live_ids().map(|id| (id, kernel.clause(id).unwrap())));
    live_clauses.sort();
    let formula = SATISFIABLE_FORMULA.map(<[_]>::to_vec);
    assert_eq!(
        live_clauses,
        Vec::from_iter((1..).zip(formula).chain([(4, vec![2])]))
    );

    let deletion_results = [1, 1, 2, 2, 4, 0, 5].map(|id| kernel.delete(id));
    assert_eq!(
        deletion_results,
        [true, false, true, false, true, false, false]
    );
    assert!(kernel.live_ids().eq([3]));
}

#[test]
fn a_refutation_reads_only_the_clauses_that_it_names() {
    let formula: [&[i32]; 3] = [&[1], &[0], &[-1]];
    let mut kernel = LazyKernel::new(3, |index| formula[index]);
    assert_eq!(
        kernel.add(&make_lemma(4, &[], &[1, 3])),
        Ok(RedundancyKind::Implied)
    );
    assert!(kernel.refutation().is_some());
    assert_eq!(
        kernel.add(&make_lemma(5, &[], &[2])),
        Err(KernelError::NotALiteral)
    );
}
