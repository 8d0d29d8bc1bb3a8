//! Transactions, compared with the same steps taken one by one and with a truth table.

use std::collections::BTreeMap;

use toughnut_kernel::{CheckBuffers, LazyKernel, Transaction};

use crate::live::make_lemma;

const VARIABLE_COUNT: u64 = 7;

#[derive(Clone, Debug)]
enum Step {
    Add(u64, Vec<i32>, Vec<i64>),
    Delete(u64),
}

type Clauses = BTreeMap<u64, Vec<i32>>;

/// A linear congruential generator, since the kernel has no dependencies.
struct Random(u64);

impl Random {
    fn generate_below(&mut self, bound: u64) -> u64 {
        self.0 = (self.0.wrapping_mul(6_364_136_223_846_793_005)).wrapping_add(1);
        (self.0 >> 33) % bound
    }

    fn generate_clause(&mut self, length: u64) -> Vec<i32> {
        let generate_literal = |_| {
            let variable = 1 + self.generate_below(VARIABLE_COUNT) as i32;
            [variable, -variable][self.generate_below(2) as usize]
        };
        let mut clause = Vec::from_iter((0..length).map(generate_literal));
        if self.generate_below(40) > 0 {
            clause.sort_unstable();
            clause.dedup();
        }
        clause
    }

    /// Mostly valid steps. The others use deleted, later or unknown ids, or have too few hints.
    fn generate_steps(&mut self, mut live_clauses: Clauses) -> Vec<Step> {
        let mut steps = Vec::new();
        for _ in 0..self.generate_below(30) {
            let id = 1 + self.generate_below(40);
            let is_corrupt = self.generate_below(25) == 0;
            if live_clauses.contains_key(&id) != is_corrupt && self.generate_below(2) == 0 {
                live_clauses.remove(&id);
                steps.push(Step::Delete(id));
                continue;
            }
            let length = self.generate_below(8);
            let clause = self.generate_clause(length);
            let (mut hints, is_rup) = find_hints(&live_clauses, &clause);
            if is_corrupt {
                let index = self.generate_below(hints.len() as u64 + 1) as usize;
                hints.insert(index, self.generate_below(44) as i64 - 3);
            } else if !is_rup || live_clauses.contains_key(&id) {
                continue;
            }
            live_clauses.insert(id, clause.clone());
            steps.push(Step::Add(id, clause, hints));
        }
        steps
    }
}

/// The clauses that propagate once `clause` is false, and whether they reach a conflict.
fn find_hints(live_clauses: &Clauses, clause: &[i32]) -> (Vec<i64>, bool) {
    let (mut false_literals, mut hints) = (clause.to_vec(), Vec::new());
    loop {
        let next = live_clauses.iter().find_map(|(&id, literals)| {
            let mut non_false_literals = literals
                .iter()
                .filter(|literal| !false_literals.contains(literal));
            let unit = non_false_literals.next().copied();
            let is_satisfied = unit.is_some_and(|unit| false_literals.contains(&-unit));
            (non_false_literals.next().is_none() && !is_satisfied).then_some((id, unit))
        });
        hints.extend(next.map(|(id, _)| id as i64));
        match next {
            Some((_, Some(unit))) => false_literals.push(-unit),
            _ => return (hints, next.is_some()),
        }
    }
}

fn list_live_clauses(kernel: &LazyKernel) -> Clauses {
    let normalise_clause = |id| {
        let mut clause = kernel.clause(id).unwrap();
        clause.sort_unstable();
        clause.dedup();
        (id, clause)
    };
    let clauses = Clauses::from_iter(kernel.live_ids().map(normalise_clause));
    assert_eq!(clauses.len(), kernel.live_ids().count());
    clauses
}

fn is_satisfied(clause: &[i32], model: u32) -> bool {
    (clause.iter()).any(|&literal| (model >> (literal.abs() - 1) & 1 == 1) == (literal > 0))
}

fn run_step(kernel: &mut LazyKernel, step: &Step) -> bool {
    match step {
        Step::Add(id, clause, hints) => kernel.add_implied(&make_lemma(*id, clause, hints)).is_ok(),
        Step::Delete(id) => kernel.delete(*id),
    }
}

/// Checks the lemmas in reverse order.
fn run_transaction<'a>(kernel: LazyKernel<'a>, steps: &[Step]) -> (LazyKernel<'a>, bool) {
    let (mut transaction, mut all_hints) = (Transaction::new(kernel, 0), Vec::new());
    let is_applied = steps.iter().all(|step| match step {
        Step::Add(id, clause, hints) => (transaction.add(&make_lemma(*id, clause, hints)))
            .map(|()| all_hints.push(hints))
            .is_ok(),
        Step::Delete(id) => transaction.delete(*id),
    });
    let mut buffers = CheckBuffers::default();
    for (index, hints) in all_hints.iter().enumerate().rev() {
        transaction.check_lemma(index, hints, &mut buffers);
    }
    transaction.finish(is_applied).unwrap()
}

#[test]
fn a_transaction_equals_its_steps_or_has_no_effect() {
    let (mut commit_count, mut rollback_count) = (0, 0);
    for seed in 0..300 {
        let mut random = Random(seed);
        let formula = Vec::from_iter((0..22).map(|index| random.generate_clause(2 + index % 5)));
        let satisfies_formula =
            |&model: &u32| formula.iter().all(|clause| is_satisfied(clause, model));
        let models = Vec::from_iter((0..1 << VARIABLE_COUNT).filter(satisfies_formula));
        let [mut kernel, mut reference] =
            [(); 2].map(|()| LazyKernel::new(formula.len(), |index| &formula[index]));
        for _ in 0..12 {
            let initial_clauses = list_live_clauses(&kernel);
            let steps = random.generate_steps(initial_clauses.clone());
            let is_committed;
            (kernel, is_committed) = run_transaction(kernel, &steps);
            let results = Vec::from_iter(steps.iter().map(|step| run_step(&mut reference, step)));
            if is_committed {
                assert!(!results.contains(&false), "seed {seed}: {steps:?}");
                commit_count += 1;
            } else {
                assert_eq!(list_live_clauses(&kernel), initial_clauses, "seed {seed}");
                assert!(
                    steps
                        .iter()
                        .map(|step| run_step(&mut kernel, step))
                        .eq(results)
                );
                rollback_count += 1;
            }
            let final_clauses = list_live_clauses(&kernel);
            assert_eq!(final_clauses, list_live_clauses(&reference), "seed {seed}");
            assert_eq!(kernel.refutation(), reference.refutation(), "seed {seed}");
            for clause in final_clauses.values() {
                assert!(models.iter().all(|&model| is_satisfied(clause, model)));
            }
        }
    }
    assert!(
        commit_count > 1000 && rollback_count > 500,
        "{commit_count}, {rollback_count}"
    );
}

#[test]
fn a_hint_must_be_live_at_its_lemma() {
    let make_addition =
        |id, clause: &[i32], hints: &[i64]| Step::Add(id, clause.to_vec(), hints.to_vec());
    let does_commit = |steps: &[Step]| run_transaction(LazyKernel::new(1, |_| &[1]), steps).1;
    assert!(does_commit(&[
        make_addition(2, &[1], &[1]),
        Step::Delete(1),
        make_addition(3, &[1], &[2])
    ]));
    assert!(!does_commit(&[
        make_addition(2, &[1], &[1]),
        Step::Delete(1),
        make_addition(3, &[1], &[1])
    ]));
    assert!(!does_commit(&[
        Step::Delete(1),
        make_addition(2, &[1], &[1])
    ]));
    assert!(!does_commit(&[make_addition(2, &[2], &[2])]));
    assert!(!does_commit(&[
        make_addition(2, &[2], &[2]),
        Step::Delete(2)
    ]));
    assert!(!does_commit(&[
        make_addition(2, &[2], &[3]),
        make_addition(3, &[2], &[2])
    ]));
    // An id names the old clause before its deletion, and the new one after.
    let id_reuse_steps = [
        make_addition(2, &[1], &[1]),
        Step::Delete(1),
        make_addition(1, &[1, 2], &[2]),
    ];
    assert!(does_commit(
        &[&id_reuse_steps[..], &[make_addition(3, &[1, 2], &[1])]].concat()
    ));
    assert!(!does_commit(
        &[&id_reuse_steps[..], &[make_addition(3, &[1], &[1])]].concat()
    ));
}

#[test]
fn an_unchecked_lemma_prevents_a_commit() {
    let formula: [&[i32]; 2] = [&[1], &[-1]];
    let mut transaction = Transaction::new(LazyKernel::new(2, |index| formula[index]), 0);
    transaction.add(&make_lemma(3, &[], &[1, 2])).unwrap();
    let (kernel, is_committed) = transaction.finish(true).unwrap();
    assert!(!is_committed && kernel.refutation().is_none() && kernel.clause(3).is_none());
}
