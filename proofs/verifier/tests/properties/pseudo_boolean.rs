//! Random VeriPB steps against brute force. Goals are proved by exhaustive case splits, so the kernel
//! accepts every step whose goals are true, and a missing goal breaks an invariant.

use std::rc::Rc;

use toughnut_common::Random;
use toughnut_kernel::pseudo_boolean::{
    Configuration, Constraint, GoalId, Order, RuleError, RuleResult, Scope, Substitution,
};
use toughnut_kernel::{Linear, Operation};

const PROBLEM_VARIABLES: [i32; 4] = [1, 2, 3, 4];
/// An order's left, right and auxiliary variables.
const ORDER_VARIABLES: [i32; 5] = [5, 6, 7, 8, 9];

fn choose_literal(random: &mut Random, variables: &[i32]) -> i32 {
    variables[random.next_below(variables.len())] * [1, -1][random.next_below(2)]
}

fn generate_linear(random: &mut Random, variables: &[i32]) -> Linear {
    let max_weight = [1, 3][random.next_below(2)];
    let terms = (0..1 + random.next_below(3)).map(|_| {
        (
            1 + random.next_below(max_weight) as i128,
            choose_literal(random, variables),
        )
    });
    Linear::new(
        terms.collect(),
        1 + random.next_below(max_weight.min(2)) as i128,
    )
    .unwrap()
}

fn generate_witness(random: &mut Random, sources: &[i32], images: &[i32]) -> Substitution {
    let (mut witness, images) = (
        Substitution::default(),
        [images, &[Substitution::TRUE; 3]].concat(),
    );
    for _ in 0..random.next_below(4) {
        witness.insert(
            choose_literal(random, sources),
            choose_literal(random, &images),
        );
    }
    witness
}

/// The left-hand side minus the degree, where bit `v` of `assignment` is the value of variable `v`.
fn evaluate_slack(linear: &Linear, assignment: u32) -> i128 {
    let is_true = |term: &&(i128, i32)| (assignment >> term.1.abs() & 1 == 1) == (term.1 > 0);
    linear
        .terms()
        .iter()
        .filter(is_true)
        .map(|term| term.0)
        .sum::<i128>()
        - linear.degree()
}

/// The least cost of a solution of the live constraints, or of the core.
fn compute_minimum(kernel: &Configuration, is_core_only: bool) -> Option<i128> {
    let database = kernel.database();
    let is_solution = |&assignment: &u32| {
        database.iter().all(|(id, constraint)| {
            let is_ignored = is_core_only && !database.find(id).unwrap().1;
            is_ignored || evaluate_slack(&constraint.to_linear(), assignment) >= 0
        })
    };
    let get_cost = |assignment| {
        kernel
            .objective()
            .map_or(0, |f| evaluate_slack(f, assignment))
    };
    (0..32).step_by(2).filter(is_solution).map(get_cost).min()
}

/// Derives `clause` by splitting on `variables`. Returns false if it is not implied.
fn derive_by_cases(kernel: &mut Configuration, clause: &[i32], variables: &[i32]) -> bool {
    let try_rup = |kernel: &mut Configuration| {
        let ids = kernel.database().iter().map(|entry| entry.0);
        let hints = Vec::from_iter(ids.filter(|&id| kernel.database().get(id).is_ok()));
        (kernel.add_rup(Constraint::from_literals(clause.to_vec()).unwrap(), &hints)).is_ok()
    };
    try_rup(kernel)
        || variables.split_first().is_some_and(|(&variable, rest)| {
            let mut cases = [variable, -variable].into_iter();
            cases.all(|literal| derive_by_cases(kernel, &[clause, &[literal]].concat(), rest))
                && try_rup(kernel)
        })
}

/// Proves all goals of the open subproof, each in a random scope, or else aborts it.
fn complete_subproof(kernel: &mut Configuration, random: &mut Random, variables: &[i32]) -> bool {
    while let Err(error) = kernel.end_block(true, |_, _, _| None) {
        let RuleError::UnprovedGoal(goal_id) = error else {
            kernel.abort_subproof();
            return false;
        };
        let scope = [Scope::LessEqual, Scope::GreaterEqual][random.next_below(2)];
        let has_scope = goal_id != GoalId::Contradiction && kernel.begin_scope(scope).is_ok();
        let has_goal = goal_id != GoalId::Contradiction && kernel.begin_goal(goal_id).is_ok();
        if (has_goal || !has_scope) && !derive_by_cases(kernel, &[], variables) {
            kernel.abort_subproof();
            return false;
        }
        for _ in 0..usize::from(has_goal) + usize::from(has_scope) {
            kernel.end_block(false, |_, _, _| None).unwrap();
        }
    }
    true
}

/// Tries a lexicographic order or a random relation, possibly through an auxiliary variable.
fn generate_order(random: &mut Random) -> RuleResult<Order> {
    let mut order_kernel = Configuration::for_order(vec![5, 6], vec![7, 8], vec![9])?;
    let relation = match random.next_below(3) {
        0 => generate_linear(random, &ORDER_VARIABLES[..4]),
        _ => Linear::new(vec![(2, 7), (-2, 5), (1, 8), (-1, 6)], 0)?,
    };
    let mut definition = Constraint::from(relation);
    if random.next_below(2) == 0 {
        for (half, literal) in [(definition.negate()?, 9), (definition, -9)] {
            let terms = half.terms().chain([(half.degree().max(1), literal)]);
            let mut witness = generate_witness(random, &ORDER_VARIABLES[3..], &ORDER_VARIABLES);
            if random.next_below(8) > 0 {
                witness = Substitution::default();
                witness.insert(literal, Substitution::TRUE);
            }
            order_kernel
                .begin_redundance(Linear::new(terms.collect(), half.degree())?.into(), witness)?;
            complete_subproof(&mut order_kernel, random, &ORDER_VARIABLES);
        }
        definition = Constraint::from_literals(vec![9])?;
    }
    order_kernel.define_order(vec![definition])?;
    order_kernel.begin_transitivity([&[10, 11], &[12], &[13]])?;
    complete_subproof(&mut order_kernel, random, &Vec::from_iter(5..=13));
    order_kernel.begin_reflexivity()?;
    complete_subproof(&mut order_kernel, random, &ORDER_VARIABLES);
    order_kernel.into_order()
}

/// Attempts the rule with `rule_index`, and returns whether the kernel accepted it.
fn apply_rule(
    kernel: &mut Configuration,
    random: &mut Random,
    rule_index: usize,
) -> RuleResult<bool> {
    let mut ids = Vec::from_iter(kernel.database().iter().map(|entry| entry.0));
    ids.sort_unstable();
    let [id, other_id] =
        [(); 2].map(|()| *ids.get(random.next_below(ids.len().max(1))).unwrap_or(&0));
    let linear = generate_linear(random, &PROBLEM_VARIABLES);
    let witness = generate_witness(random, &PROBLEM_VARIABLES, &PROBLEM_VARIABLES);
    match rule_index {
        0 => kernel.begin_redundance(linear.into(), witness)?,
        1 => kernel.begin_dominance(linear.into(), witness)?,
        2 => kernel.begin_deletion(id, witness)?,
        3 => kernel.begin_contradiction(linear.into())?,
        4 => {
            let current_objective = kernel.objective().cloned().unwrap_or_default();
            kernel.begin_objective_update(
                current_objective.add_multiple([1, -1][random.next_below(2)], &linear)?,
            )?;
        }
        5 => _ = kernel.delete(id)?,
        6 => kernel.move_to_core(id)?,
        7 => kernel.set_strengthening_to_core(random.next_below(3) == 0)?,
        8 => {
            let order = (random.next_below(4) > 0)
                .then(|| generate_order(random))
                .transpose()?;
            let literals = [(); 2].map(|()| choose_literal(random, &PROBLEM_VARIABLES));
            kernel.load_order(order.map(Rc::new), literals.into())?;
        }
        9 => kernel.add_cutoff(random.next_below(6) as i128)?,
        10 => kernel.add_resolvent(&[id, other_id])?,
        _ => {
            use Operation::*;
            let operations = [
                Divide,
                DivideVariableForm,
                MirCut,
                MirCutVariableForm,
                LowerDegree,
            ];
            let operation = operations[random.next_below(5)](1 + random.next_below(3) as i128);
            kernel.add_combination(&[Constraint(id), Constraint(other_id), Add, operation])?;
        }
    }
    Ok(rule_index > 4 || complete_subproof(kernel, random, &[1, 2, 3, 4, 9]))
}

#[test]
fn random_steps_preserve_the_optimum() {
    const RULE_INDICES: [usize; 24] = [
        0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 4, 4, 5, 6, 7, 8, 8, 9, 10, 11,
    ];
    let seed_count = std::env::var("TOUGHNUT_SEEDS").map_or(2000, |count| count.parse().unwrap());
    let mut accepted_counts = [0; 12];
    for seed in 0..seed_count {
        let random = &mut Random::new(seed, "pseudo-Boolean");
        let objective = (seed % 3 > 0).then(|| generate_linear(random, &PROBLEM_VARIABLES));
        let premises =
            (0..1 + seed % 4).map(|_| generate_linear(random, &PROBLEM_VARIABLES).into());
        let mut kernel = Configuration::new(premises, objective).unwrap();
        let optimum = compute_minimum(&kernel, false);
        for step in 0..40 {
            let rule_index = RULE_INDICES[random.next_below(RULE_INDICES.len())];
            let is_accepted = apply_rule(&mut kernel, random, rule_index) == Ok(true);
            let (minimum, context) = (compute_minimum(&kernel, false), (seed, step, rule_index));
            accepted_counts[rule_index] += u64::from(is_accepted && minimum.is_some());
            if let Some(optimum) =
                optimum.filter(|&cost| kernel.cutoff().is_none_or(|cutoff| cost < cutoff))
            {
                assert!(minimum.is_some_and(|cost| cost <= optimum), "{context:?}");
                assert!(
                    kernel
                        .conclude_refutation(kernel.database().next_id() - 1)
                        .is_err()
                );
            }
            if let Some(cost) =
                compute_minimum(&kernel, true).filter(|_| kernel.are_deletions_checked())
            {
                assert!(
                    optimum.is_some_and(|optimum| optimum <= cost),
                    "{context:?}"
                );
            }
        }
    }
    assert!(
        accepted_counts
            .iter()
            .all(|&count| count > seed_count / 100),
        "{accepted_counts:?}"
    );
}
