//! Uniform random K-SAT: each clause has K distinct variables, each negated with probability ½.

use std::collections::BTreeSet;

use toughnut_cnf::Lit;
use toughnut_common::Random;
use toughnut_constraints::{Constraint, ConstraintSet, ConstraintSink};
use toughnut_puzzles::RandomFormula;

/// Generates the clauses. For a fixed `seed`, a smaller clause count yields a prefix.
pub(crate) fn generate_clauses(formula: RandomFormula, seed: u64) -> ConstraintSet {
    let (mut set, mut random) = (ConstraintSet::default(), Random::new(seed, "clauses"));
    (0..formula.variable_count).for_each(|_| _ = set.new_variable());
    for _ in 0..formula.clause_count {
        // Floyd's algorithm draws a uniform subset with one number for each member.
        let mut variables = BTreeSet::new();
        for max_variable in formula.variable_count - formula.width + 1..=formula.variable_count {
            if !variables.insert(1 + random.next_below(max_variable)) {
                variables.insert(max_variable);
            }
        }
        let apply_random_sign = |variable| variable as Lit * [1, -1][random.next_below(2)];
        let clause: Vec<_> = variables.into_iter().map(apply_random_sign).collect();
        set.add(Constraint::Clause(&clause));
    }
    set
}
