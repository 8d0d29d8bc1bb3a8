//! The rules for sums, against brute force on random steps.

use toughnut_kernel::{
    Bound, BoundHint, CuttingPlanes, KernelError, Lemma, Linear, NEGATED_GOAL, SumId, SumReason,
};

const INPUT_COUNT: i32 = 4;

/// A linear congruential generator, since this crate has no dependencies.
pub struct Random(pub u64);

impl Random {
    pub fn next_in_range(&mut self, min: i32, max: i32) -> i32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005);
        self.0 = self.0.wrapping_add(1);
        min + ((self.0 >> 33) % (max - min + 1) as u64) as i32
    }

    pub fn choose_signed(&mut self, max: usize) -> i32 {
        self.next_in_range(1, max as i32) * (2 * self.next_in_range(0, 1) - 1)
    }
}

/// A solution of the premise, extended by the definitions so far.
struct Solution {
    /// Truth values, indexed by variable from 1.
    variables: Vec<bool>,
    sums: Vec<i128>,
}

impl Solution {
    fn is_true(&self, literal: i32) -> bool {
        literal == 0 || self.variables[literal.unsigned_abs() as usize] == (literal > 0)
    }

    fn get_value(&self, sum: SumId) -> i128 {
        self.sums[sum.unsigned_abs() as usize] * i128::from(sum.signum())
    }

    fn satisfies(&self, (sum, degree): Bound) -> bool {
        self.get_value(sum) >= degree
    }
}

/// Takes random steps, and evaluates each accepted one in every solution. Counts the accepted
/// imports, bounds, bounds by cases, clauses from bounds and clauses from the constraint.
fn check_random_steps(random: &mut Random, accepted_counts: &mut [usize; 5]) {
    let terms = Vec::from_iter((0..4).map(|_| {
        let weight = i128::from(random.next_in_range(1, 3));
        (weight, random.choose_signed(INPUT_COUNT as usize))
    }));
    let degree = i128::from(random.next_in_range(1, 5));
    let solutions = (0..1 << INPUT_COUNT).map(|mask| Solution {
        variables: Vec::from_iter((0..=INPUT_COUNT).map(|index| (2 * mask) >> index & 1 == 1)),
        sums: vec![0],
    });
    let mut solutions = Vec::from_iter(solutions.filter(|solution| {
        let true_terms = terms.iter().filter(|term| solution.is_true(term.1));
        true_terms.map(|term| term.0).sum::<i128>() >= degree
    }));
    let mut kernel = CuttingPlanes::new(INPUT_COUNT as u32, &[]);
    kernel
        .add_premise(1, Linear::new(terms, degree).unwrap())
        .unwrap();
    let constraint = kernel.index_constraint(1).unwrap();
    let (mut variable_count, mut sum_count) = (INPUT_COUNT as usize, 0);
    let mut conditions = vec![0];
    let mut checkpoint = None;
    for step in 0..150 {
        let sum = random.choose_signed(sum_count.max(1));
        let bound = (sum, i128::from(random.next_in_range(-3, 3)));
        let literal = random.choose_signed(variable_count);
        let mut hints = [(); 2].map(|()| {
            let choose_hint = |_| {
                let id = random.next_in_range(0, conditions.len() as i32 - 1) as u32;
                (id, i128::from(random.next_in_range(-1, 3)))
            };
            Vec::<BoundHint>::from_iter((0..step % 4).map(choose_hint))
        });
        let mut clause = Vec::from_iter(hints[0].iter().map(|hint| -conditions[hint.0 as usize]));
        clause.retain(|&literal| literal != 0 && random.next_in_range(0, 9) > 0);
        let condition = clause.first().map_or(0, |literal| -literal);
        clause
            .extend((0..random.next_in_range(0, 2)).map(|_| random.choose_signed(variable_count)));
        let mut accepted_rule = None;
        match if step < 4 {
            0
        } else {
            random.next_in_range(0, 40)
        } {
            0 => {
                sum_count = kernel.add_literal_sum(literal).unwrap() as usize;
                for solution in &mut solutions {
                    solution.sums.push(solution.is_true(literal).into());
                }
            }
            1..=2 => {
                let operands = [sum, random.choose_signed(sum_count)]
                    .map(|sum| (i128::from(random.next_in_range(-2, 2)), sum));
                assert!(kernel.add_linear_sum(&[operands[0], (1, 999)]).is_err());
                sum_count = kernel.add_linear_sum(&operands).unwrap() as usize;
                for solution in &mut solutions {
                    let values = operands.map(|(weight, sum)| weight * solution.get_value(sum));
                    solution.sums.push(values[0] + values[1]);
                }
            }
            3 => {
                let (offset, divisor) = (bound.1, i128::from(random.next_in_range(1, 3)));
                kernel.divide_sum(sum.abs(), offset, divisor).unwrap();
                for solution in &mut solutions {
                    let value = solution.get_value(sum.abs());
                    let quotient = ((value + offset) as f64 / divisor as f64).floor() as i128;
                    solution.sums.extend([quotient, value - divisor * quotient]);
                }
                sum_count += 2;
                conditions.extend([0, 0]);
            }
            4..=5 => {
                assert!(kernel.define_threshold(literal, bound).is_err());
                variable_count += 1;
                let fresh_literal = variable_count as i32 * literal.signum();
                kernel.define_threshold(fresh_literal, bound).unwrap();
                for solution in &mut solutions {
                    solution
                        .variables
                        .push(solution.satisfies(bound) == (fresh_literal > 0));
                }
                conditions.extend([fresh_literal, -fresh_literal]);
            }
            6 if step % 2 == 0 => {
                kernel.save_checkpoint();
                checkpoint = Some((sum_count, conditions.len()));
            }
            6 if checkpoint.is_some() => {
                let id = random.next_in_range(0, conditions.len() as i32 - 1) as u32;
                if kernel.restore_checkpoint(&mut [id]).is_ok() {
                    let (kept_condition, bound_count);
                    (kept_condition, (sum_count, bound_count)) =
                        (conditions[id as usize], checkpoint.unwrap());
                    conditions.splice(bound_count.., [kept_condition]);
                    solutions
                        .iter_mut()
                        .for_each(|solution| solution.sums.truncate(sum_count + 1));
                }
            }
            6..=9 => accepted_rule = kernel.import_bound(1, condition, bound).ok().map(|_| 0),
            10..=22 => {
                for hints in &mut hints {
                    hints.push((NEGATED_GOAL, random.next_in_range(0, 3).into()));
                }
                let case_literal = literal * random.next_in_range(0, 1);
                let hints = [&hints[0][..], &hints[1]];
                let result = kernel.derive_bound(condition, bound, case_literal, hints);
                accepted_rule = result.ok().map(|_| 1 + usize::from(case_literal != 0));
            }
            choice => {
                let (rule, reason) = match choice {
                    ..36 => (3, SumReason::Bounds(&hints[0])),
                    _ => (4, SumReason::Constraint(constraint)),
                };
                let is_accepted = kernel.derive_clause(None, &clause, reason).is_ok();
                let satisfies = |solution: &Solution| clause.iter().any(|&l| solution.is_true(l));
                let is_implied = solutions.iter().all(satisfies);
                assert!(is_implied || !is_accepted, "{clause:?} by {reason:?}");
                if rule == 4 && clause.iter().all(|literal| literal.abs() <= INPUT_COUNT) {
                    assert_eq!(is_accepted, is_implied, "{clause:?}");
                }
                accepted_counts[rule] += usize::from(is_accepted && !solutions.is_empty());
            }
        }
        if let Some(rule) = accepted_rule {
            for solution in solutions.iter().filter(|it| it.is_true(condition)) {
                assert!(solution.satisfies(bound), "rule {rule}: {bound:?}");
            }
            accepted_counts[rule] += usize::from(!solutions.is_empty());
            conditions.push(condition);
        }
    }
}

#[test]
fn accepted_steps_hold_in_every_solution() {
    let mut accepted_counts = [0; 5];
    for seed in 0..2000 {
        check_random_steps(&mut Random(seed), &mut accepted_counts);
    }
    let min_count = accepted_counts.iter().min();
    assert!(min_count > Some(&1000), "{accepted_counts:?}");
}

#[test]
fn totalizer_clause_holds_exactly_up_to_the_sum_of_its_thresholds() {
    for (left, right, total) in (0..64).map(|index| (index % 2 + 1, index / 2 % 2 + 1, index / 4)) {
        let mut kernel = CuttingPlanes::new(4, &[]);
        let inputs = [1, 2, 3, 4].map(|literal| (1, kernel.add_literal_sum(literal).unwrap()));
        let halves = [0, 2].map(|start| kernel.add_linear_sum(&inputs[start..start + 2]).unwrap());
        let root = kernel.add_linear_sum(&halves.map(|sum| (1, sum))).unwrap();
        let hints = [
            kernel.define_threshold(5, (halves[0], left)).unwrap()[0],
            kernel.define_threshold(6, (halves[1], right)).unwrap()[0],
            kernel.define_threshold(7, (root, total)).unwrap()[1],
        ];
        let reason = SumReason::Bounds(&hints.map(|id| (id, 1)));
        let is_accepted = kernel.derive_clause(Some(1), &[-5, -6, 7], reason).is_ok();
        assert_eq!(is_accepted, total <= left + right);
        assert_eq!(kernel.clause(1).is_some(), is_accepted);
    }
}

#[test]
fn variable_of_a_sum_cannot_be_defined() {
    let mut kernel = CuttingPlanes::new(0, &[]);
    let sum = kernel.add_literal_sum(-1).unwrap();
    let result = kernel.define_threshold(1, (sum, 1));
    assert_eq!(result, Err(KernelError::NotFresh(1)));
}

#[test]
fn bounds_are_unusable_after_a_witness() {
    let mut kernel = CuttingPlanes::new(0, &[]);
    let [implied_bound, _] = kernel.define_threshold(1, (0, 1)).unwrap();
    let reason = SumReason::Bounds(&[(implied_bound, 1)]);
    assert_eq!(kernel.derive_clause(None, &[-1], reason), Ok(()));
    let lemma = Lemma {
        id: 1,
        clause: &[1],
        ..Lemma::default()
    };
    kernel.add_redundant(&lemma).unwrap();
    assert!(kernel.derive_clause(Some(2), &[-1], reason).is_err());
}

#[test]
fn overflow_is_rejected() {
    let mut kernel = CuttingPlanes::new(1, &[]);
    let input = kernel.add_literal_sum(1).unwrap();
    let large_sum = kernel.add_linear_sum(&[(i128::MAX, input)]).unwrap();
    assert_eq!(
        kernel.add_linear_sum(&[(2, large_sum)]),
        Err(KernelError::Overflow)
    );
    assert_eq!(
        kernel.divide_sum(large_sum, 1, 2),
        Err(KernelError::Overflow)
    );
    let [implied_bound, _] = kernel.define_threshold(2, (large_sum, i128::MAX)).unwrap();
    let result = kernel.derive_clause(None, &[-2], SumReason::Bounds(&[(implied_bound, 2)]));
    assert_eq!(result, Err(KernelError::Overflow));
}
