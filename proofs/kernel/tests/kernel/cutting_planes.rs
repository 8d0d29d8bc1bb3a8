//! The cutting-planes kernel, against the definitions of its rules and against brute force.

use toughnut_kernel::Operation::{self, *};
use toughnut_kernel::{
    CuttingPlanes, KernelError, Lemma, Linear, LowerBound, RedundancyKind, Term,
};

const MAX_MAGNITUDE: i128 = 1 << 124;

fn build_linear(terms: &[Term], degree: i128) -> Linear {
    Linear::new(terms.to_vec(), degree).unwrap()
}

fn make_clause(literals: &[i32]) -> Linear {
    Linear::from_clause(literals).unwrap()
}

/// Creates a kernel with `objective` and `premises` over the variables 1 to 4.
fn create_kernel(objective: &[Term], premises: &[Linear]) -> CuttingPlanes {
    let mut kernel = CuttingPlanes::new(4, objective);
    for (id, premise) in (1..).zip(premises) {
        kernel.add_premise(id, premise.clone()).unwrap();
    }
    kernel
}

fn combine_premises(premises: &[Linear], operations: &[Operation]) -> Result<Linear, KernelError> {
    let mut kernel = create_kernel(&[], premises);
    kernel.add_combination(9, operations.iter().copied())?;
    kernel.constraint(9)
}

/// Bit v of the assignment is the value of variable v.
fn evaluate_terms(terms: &[Term], assignment: u32) -> i128 {
    let is_true = |term: &&Term| (assignment >> term.1.abs() & 1 == 1) == (term.1 > 0);
    terms.iter().filter(is_true).map(|term| term.0).sum()
}

fn is_satisfied(constraint: &Linear, assignment: u32) -> bool {
    evaluate_terms(constraint.terms(), assignment) >= constraint.degree()
}

/// A linear congruential generator, since this crate has no dependencies.
struct Random(u64);

impl Random {
    fn next_below(&mut self, bound: u64) -> u64 {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 33) % bound
    }

    fn next_number(&mut self, max_magnitude: u64) -> i128 {
        i128::from(self.next_below(2 * max_magnitude + 1)) - i128::from(max_magnitude)
    }

    fn next_literal(&mut self, variable_count: u64) -> i32 {
        (1 + self.next_below(variable_count) as i32) * [1, -1][self.next_below(2) as usize]
    }

    fn next_terms(&mut self, variable_count: u64) -> Vec<Term> {
        (0..self.next_below(6))
            .map(|_| (self.next_number(4), self.next_literal(variable_count)))
            .collect()
    }

    fn next_linear(&mut self, variable_count: u64) -> Linear {
        match self.next_below(2) {
            0 => build_linear(&self.next_terms(variable_count), self.next_number(3) - 1),
            _ => make_clause(&[(); 3].map(|()| self.next_literal(variable_count))),
        }
    }
}

#[test]
fn the_normal_form_has_the_same_slack_everywhere() {
    let mut random = Random(1);
    for _ in 0..2000 {
        let (terms, degree) = (random.next_terms(4), random.next_number(5));
        let normalized = build_linear(&terms, degree);
        assert!(normalized.terms().iter().all(|term| term.0 > 0));
        assert!(
            normalized
                .terms()
                .is_sorted_by(|a, b| a.1.abs() < b.1.abs())
        );
        for values in 0..32 {
            assert_eq!(
                evaluate_terms(normalized.terms(), values) - normalized.degree(),
                evaluate_terms(&terms, values) - degree
            );
        }
        assert_eq!(
            normalized.is_contradiction(),
            (0..32).all(|values| !is_satisfied(&normalized, values))
        );
        let other = random.next_linear(4);
        let is_implied = (0..32)
            .all(|values| !is_satisfied(&normalized, values) || is_satisfied(&other, values));
        assert!(is_implied || !normalized.implies(&other));
    }
}

#[test]
fn each_operation_matches_its_definition() {
    let premises = [
        build_linear(&[(5, 1), (3, -2), (1, 3)], 4),
        make_clause(&[2, 4]),
        build_linear(&[(2, 1)], -3),
    ];
    for (operations, terms, degree) in [
        (
            &[Constraint(1), Constraint(2), Add][..],
            &[(5, 1), (2, -2), (1, 3), (1, 4)][..],
            4,
        ),
        (
            &[Constraint(1), Literal(-1), Add],
            &[(4, 1), (3, -2), (1, 3)],
            3,
        ),
        (
            &[Constraint(1), Multiply(3)],
            &[(15, 1), (9, -2), (3, 3)],
            12,
        ),
        (&[Constraint(1), Divide(3)], &[(2, 1), (1, -2), (1, 3)], 2),
        (&[Constraint(1), Saturate], &[(4, 1), (3, -2), (1, 3)], 4),
        (&[Constraint(1), Weaken(2), Weaken(4)], &[(5, 1), (1, 3)], 1),
        (&[Constraint(3), Divide(2)], &[(1, 1)], -1),
        (&[Constraint(3), Saturate], &[], -3),
    ] {
        assert_eq!(
            combine_premises(&premises, operations),
            Ok(build_linear(terms, degree)),
            "{operations:?}"
        );
    }
    for operations in [
        &[][..],
        &[Constraint(1), Add],
        &[Constraint(1), Constraint(1)],
        &[Constraint(1), Multiply(0)],
        &[Constraint(1), Divide(-1)],
    ] {
        assert_eq!(
            combine_premises(&premises, operations),
            Err(KernelError::InvalidOperations)
        );
    }
    assert_eq!(
        combine_premises(&premises, &[Constraint(4)]),
        Err(KernelError::UnknownHint(4))
    );
}

#[test]
fn arithmetic_never_wraps() {
    let premises = [
        build_linear(&[(MAX_MAGNITUDE, 1)], 1),
        build_linear(&[(1, 1)], -MAX_MAGNITUDE),
    ];
    for id in [1, 2].map(Constraint) {
        for remaining_operations in [&[Multiply(2)][..], &[Multiply(16)], &[id, Add]] {
            assert_eq!(
                combine_premises(&premises, &[&[id], remaining_operations].concat()),
                Err(KernelError::Overflow)
            );
        }
    }
    for (terms, degree) in [
        (vec![(i128::MIN, 1)], 0),
        (vec![(-1, 1)], i128::MAX),
        (vec![(-1, 1)], MAX_MAGNITUDE),
    ] {
        assert_eq!(Linear::new(terms, degree), Err(KernelError::Overflow));
    }
    for literal in [0, i32::MIN] {
        assert_eq!(
            Linear::from_clause(&[literal]),
            Err(KernelError::NotALiteral)
        );
    }
}

#[test]
fn an_implication_may_weaken_and_saturate() {
    let mut kernel = create_kernel(&[], &[build_linear(&[(5, 1), (3, 2), (1, 3)], 5)]);
    for (terms, degree, is_implied) in [
        (&[(4, 1), (3, 2)][..], 4, true),
        (&[(2, 1), (2, 2), (7, 4)], 2, true),
        (&[(5, 1), (1, 2), (1, 3)], 3, true),
        (&[(5, 1), (1, 2), (1, 3)], 4, false),
        (&[(5, 1), (3, -2), (1, 3)], 3, false),
        (&[(1, 4)], 0, true),
    ] {
        let expected = is_implied.then_some(()).ok_or(KernelError::NotImplied(1));
        assert_eq!(
            kernel.add_weakening(2, build_linear(terms, degree), 1),
            expected,
            "{terms:?}"
        );
        assert_eq!(kernel.delete(2), is_implied);
    }
}

#[test]
fn hints_propagate_in_any_order_and_only_what_they_force() {
    let premises = [
        build_linear(&[(2, 1), (1, 2), (1, 3)], 3),
        make_clause(&[-1, 4]),
        build_linear(&[(1, -4), (1, 2), (1, 3)], 2),
    ];
    let mut kernel = create_kernel(&[], &premises);
    assert_eq!(
        kernel.add_rup_clause(4, &[2], &[1]),
        Err(KernelError::NoConflict)
    );
    assert_eq!(
        kernel.add_rup_clause(4, &[2], &[7]),
        Err(KernelError::UnknownHint(7))
    );
    assert_eq!(kernel.add_rup_clause(4, &[2, 2], &[3, 2, 1]), Ok(()));
    assert_eq!(kernel.clause(4), Some(vec![2]));
    assert_eq!(
        kernel.add_rup(5, build_linear(&[(1, 1), (1, 4)], 2), &[2, 1]),
        Ok(())
    );
    for id in 1..=5 {
        assert_eq!(
            kernel.add_rup_clause(id, &[2], &[4]),
            Err(KernelError::IdInUse(id))
        );
    }
    assert_eq!(Vec::from_iter(kernel.clause_ids()), [2, 4]);
    assert_eq!(kernel.linear_ids().sum::<u64>(), 1 + 3 + 5);
    assert!(!kernel.has_contradiction() && kernel.refutation().is_none());
}

#[test]
fn only_an_unused_variable_can_be_defined() {
    let mut kernel = create_kernel(&[(1, 5)], &[]);
    let make_definition = || build_linear(&[(2, 1), (1, -2), (1, 3)], 2);
    kernel.define_literal(1, 6, make_definition()).unwrap();
    assert_eq!(
        kernel.constraint(1),
        Ok(build_linear(&[(2, -6), (2, 1), (1, -2), (1, 3)], 2))
    );
    assert_eq!(
        kernel.constraint(2),
        Ok(build_linear(&[(3, 6), (2, -1), (1, 2), (1, -3)], 3))
    );
    kernel
        .add_combination(3, [Literal(7), Literal(i32::MAX), Add])
        .unwrap();
    // The definition is a tautology, so neither implication contains its variables.
    kernel
        .define_literal(4, 8, build_linear(&[(1, 1)], 0))
        .unwrap();
    assert_eq!(kernel.constraint(4), Ok(Linear::default()));
    for used_literal in [4, 5, -6, 7, 8, i32::MAX] {
        assert_eq!(
            kernel.define_literal(6, used_literal, make_definition()),
            Err(KernelError::NotFresh(used_literal.unsigned_abs()))
        );
    }
    assert_eq!(
        kernel.define_literal(6, 9, make_clause(&[-9])),
        Err(KernelError::NotFresh(9))
    );
    assert_eq!(
        kernel.add_premise(6, make_clause(&[1, 6])),
        Err(KernelError::InvalidPremise)
    );
    assert_eq!(kernel.add_premise(6, make_clause(&[5])), Ok(()));
}

#[test]
fn a_witness_may_change_only_clauses_and_ends_the_premises() {
    let mut kernel = create_kernel(
        &[(1, 1)],
        &[build_linear(&[(1, 2)], 0), make_clause(&[3, 4])],
    );
    let make_lemma = |clause, witness, substitution| Lemma {
        id: 3,
        clause,
        witness,
        substitution,
        hints: &[],
    };
    for invalid_lemma in [
        make_lemma(&[3, 1], &[], &[]),
        make_lemma(&[3], &[3, -2], &[]),
        make_lemma(&[3], &[3], &[4, 3, 1, 4]),
    ] {
        assert_eq!(
            kernel.add_redundant(&invalid_lemma),
            Err(KernelError::WitnessChangesNonClause)
        );
    }
    assert_eq!(
        kernel.add_redundant(&make_lemma(&[3, 1], &[3], &[])),
        Ok(RedundancyKind::Witness)
    );
    assert_eq!(
        kernel.add_premise(4, make_clause(&[-3])),
        Err(KernelError::InvalidPremise)
    );
}

#[test]
fn a_cutoff_yields_a_bound_and_never_a_refutation() {
    let mut kernel = create_kernel(&[(2, 1), (3, 2)], &[make_clause(&[1, 2])]);
    kernel
        .add_combination(2, [Constraint(1), Multiply(2)])
        .unwrap();
    let get_lower_bound =
        |kernel: &CuttingPlanes, cost| kernel.lower_bound(cost, 2).map(LowerBound::cost);
    assert_eq!(
        [2, 3].map(|cost| get_lower_bound(&kernel, cost)),
        [Some(2), None]
    );
    kernel.add_cutoff(3, 2).unwrap();
    kernel.add_cutoff(4, 5).unwrap();
    kernel.add_rup_clause(5, &[], &[3, 1]).unwrap();
    kernel.delete(2);
    assert_eq!(
        [2, 3].map(|cost| get_lower_bound(&kernel, cost)),
        [Some(2), None]
    );
    assert!(kernel.has_contradiction() && kernel.refutation().is_none());
}

/// Checks the kernel's invariant itself after each random step.
#[test]
fn every_step_preserves_the_optimum() {
    let (mut accepted_counts, mut refuted_count) = ([0; 8], 0);
    for seed in 0..1500 {
        let mut random = Random(seed);
        let objective = if seed % 2 == 0 {
            random.next_terms(2)
        } else {
            Vec::new()
        };
        let premises = [(); 4].map(|()| random.next_linear(4));
        let find_optimum = |constraints: &[Linear]| {
            let solutions = (0..128)
                .step_by(2)
                .filter(|&values| constraints.iter().all(|c| is_satisfied(c, values)));
            solutions
                .map(|values| evaluate_terms(&objective, values))
                .min()
        };
        let (optimum, mut cutoff) = (find_optimum(&premises), i128::MAX);
        let mut kernel = create_kernel(&objective, &premises);
        for id in (5..35).step_by(2) {
            let live_ids =
                Vec::from_iter(kernel.clause_ids().chain(kernel.linear_ids()).chain([1]));
            let mut pick_id = || live_ids[random.next_below(live_ids.len() as u64) as usize];
            let (a, b, hints) = (pick_id(), pick_id(), [(); 4].map(|()| pick_id() as i64));
            let (rule, lemma) = (random.next_below(8) as usize, random.next_linear(6));
            let (literals, factor) = (
                [(); 2].map(|()| random.next_literal(6)),
                random.next_number(3),
            );
            let final_operations = [Divide(factor), Saturate, Weaken(literals[0].unsigned_abs())];
            let result = match rule {
                0 => kernel.add_combination(
                    id,
                    [
                        Constraint(a),
                        Multiply(2),
                        Constraint(b),
                        Add,
                        final_operations[id as usize % 3],
                    ],
                ),
                1 => kernel.add_rup(id, lemma, &hints),
                2 => kernel.add_rup_clause(id, &literals, &hints),
                3 => kernel.add_weakening(id, lemma, a),
                4 => kernel.define_literal(id, literals[0], random.next_linear(4)),
                5 => kernel
                    .add_redundant(&Lemma {
                        id,
                        clause: &literals,
                        ..Lemma::default()
                    })
                    .map(drop),
                6 if seed % 4 == 0 => {
                    cutoff = cutoff.min(factor + 2);
                    kernel.add_cutoff(id, factor + 2)
                }
                _ => kernel
                    .delete(a)
                    .then_some(())
                    .ok_or(KernelError::UnknownHint(a)),
            };
            accepted_counts[rule] += u32::from(result.is_ok());
            let live_constraints =
                Vec::from_iter((1..id + 2).filter_map(|id| kernel.constraint(id).ok()));
            let Some(optimum) = optimum else { continue };
            assert!(
                optimum >= cutoff
                    || find_optimum(&live_constraints).is_some_and(|cost| cost <= optimum),
                "{seed}"
            );
            assert!(kernel.refutation().is_none(), "{seed}");
            assert!(kernel.lower_bound(optimum + 1, id).is_none(), "{seed}");
        }
        refuted_count += u32::from(kernel.refutation().is_some());
    }
    assert!(
        accepted_counts.iter().all(|&count| count > 100) && refuted_count > 100,
        "{accepted_counts:?} {refuted_count}"
    );
}

#[test]
fn a_clause_that_follows_from_clauses_is_stored_unchanged() {
    let mut kernel = create_kernel(&[], &[make_clause(&[1]), make_clause(&[-1])]);
    kernel.add_rup_clause(3, &[2], &[1, 2]).unwrap();
    assert_eq!(kernel.clause(3), Some(vec![2]));
    // A tautology needs no hint, not even a live one.
    kernel.add_rup_clause(4, &[3, -3], &[9]).unwrap();
    assert!(kernel.refutation().is_none());
}
