//! The rules for parities, against brute force on random steps.

use toughnut_kernel::{CuttingPlanes, Linear, SumReason};

use crate::sums::Random;

/// Bit v of `assignment` is the value of variable v.
fn is_true(assignment: u32, literal: i32) -> bool {
    (assignment >> literal.abs() & 1 == 1) == (literal > 0)
}

#[test]
fn accepted_clauses_hold_in_every_solution() {
    let (mut accepted_count, mut rejected_import_count) = (0, 0);
    for seed in 0..2000 {
        let random = &mut Random(seed);
        let choose_term = |_| {
            (
                i128::from(random.next_in_range(-3, 3)),
                random.choose_signed(4),
            )
        };
        let terms = Vec::from_iter((0..4).map(choose_term));
        let degree = i128::from(random.next_in_range(-2, 3));
        // The second constraint is the other side of an equation, unless it is perturbed.
        let mut negated_terms = Vec::from_iter(terms.iter().map(|term| (-term.0, term.1)));
        negated_terms[0].0 += i128::from(random.next_in_range(0, 7) == 0);
        let opposite_degree = -degree - i128::from(random.next_in_range(0, 7) == 0);
        let mut kernel = CuttingPlanes::new(4, &[]);
        let mut solutions = Vec::from_iter((0..32).step_by(2));
        for (id, terms, degree) in [(1, terms, degree), (2, negated_terms, opposite_degree)] {
            solutions.retain(|&solution| {
                let true_terms = terms.iter().filter(|term| is_true(solution, term.1));
                true_terms.map(|term| term.0).sum::<i128>() >= degree
            });
            let premise = Linear::new(terms, degree).unwrap();
            kernel.add_premise(id, premise).unwrap();
        }
        let mut rows = Vec::from_iter(kernel.import_parity([1, 2]).ok());
        rejected_import_count += usize::from(rows.is_empty());
        for variable in 5..8 {
            let inputs = [(); 3].map(|()| random.choose_signed(variable as usize - 1));
            let literal = variable * random.choose_signed(1);
            assert!(kernel.define_parity(inputs[0], &[]).is_err());
            rows.push(kernel.define_parity(literal, &inputs).unwrap());
            for solution in &mut solutions {
                let true_count = inputs.iter().filter(|&&it| is_true(*solution, it)).count();
                *solution |= u32::from((true_count % 2 == 1) == (literal > 0)) << variable;
            }
            let addends =
                [(); 2].map(|()| rows[random.next_in_range(1, rows.len() as i32) as usize - 1]);
            rows.push(kernel.add_parities(&addends).unwrap());
        }
        assert!(kernel.define_parity(8, &[-8]).is_err());
        for &row in rows.iter().cycle().take(50) {
            let clause =
                Vec::from_iter((0..random.next_in_range(0, 6)).map(|_| random.choose_signed(7)));
            if kernel
                .derive_clause(None, &clause, SumReason::Parity(row))
                .is_ok()
            {
                let satisfies =
                    |&solution: &u32| clause.iter().any(|&literal| is_true(solution, literal));
                assert!(solutions.iter().all(satisfies), "seed {seed}: {clause:?}");
                accepted_count += usize::from(!solutions.is_empty());
            }
        }
    }
    assert!(accepted_count > 1000 && rejected_import_count > 100);
}
