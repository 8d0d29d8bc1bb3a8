//! Partitions clauses into groups that share auxiliary variables.

use toughnut_cnf::{Formula, Lit};

/// A connected component of clauses. A clause without an auxiliary variable is a group by itself.
#[derive(Default)]
pub(super) struct ClauseGroup {
    pub clause_indices: Vec<usize>,
    /// The group's problem variables, in ascending order.
    pub scope: Vec<Lit>,
    pub has_auxiliary: bool,
}

/// The variables above `problem_variable_count` are auxiliary. Skips clauses that are not `is_active`.
pub(super) fn find_groups(
    formula: &Formula,
    problem_variable_count: u32,
    is_active: &[bool],
) -> Vec<ClauseGroup> {
    let is_auxiliary = |literal: &&Lit| literal.unsigned_abs() > problem_variable_count;
    let mut occurrences = vec![Vec::new(); formula.num_variables() as usize + 1];
    for (index, clause) in formula
        .clauses()
        .enumerate()
        .filter(|pair| is_active[pair.0])
    {
        for literal in clause.iter().filter(is_auxiliary) {
            occurrences[literal.unsigned_abs() as usize].push(index);
        }
    }
    let (mut groups, mut is_pending) = (Vec::new(), is_active.to_vec());
    for first in 0..formula.num_clauses() {
        let (mut group, mut stack) = (ClauseGroup::default(), vec![first]);
        while let Some(index) = stack.pop() {
            if !std::mem::take(&mut is_pending[index]) {
                continue;
            }
            group.clause_indices.push(index);
            for literal in formula.clause(index) {
                if is_auxiliary(&literal) {
                    group.has_auxiliary = true;
                    stack.append(&mut occurrences[literal.unsigned_abs() as usize]);
                } else {
                    group.scope.push(literal.abs());
                }
            }
        }
        group.clause_indices.sort_unstable();
        group.scope.sort_unstable();
        group.scope.dedup();
        groups.extend((!group.clause_indices.is_empty()).then_some(group));
    }
    groups
}
