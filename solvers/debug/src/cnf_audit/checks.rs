//! The two local checks: a group of clauses follows from a row, and a row's groups enforce it.

use std::cmp::Reverse;

use toughnut_backends::Error;
use toughnut_cnf::{Formula, Lit};
use toughnut_common::Random;

use super::groups::ClauseGroup;
use super::row::{Condition, Row};
use super::solver::LocalSolver;

const SAMPLE_COUNT: usize = 1000;
/// Enumeration visits about this many clauses in all, and at least `SAMPLE_COUNT` assignments.
const ENUMERATION_BUDGET: usize = 1 << 27;
const MAX_ENUMERATED_ASSIGNMENTS: usize = 1 << 16;
const MAX_ENUMERATION_STEPS: usize = 1 << 22;
/// The number of counterexample samples for a group that spans several rows.
const SPANNING_SAMPLE_COUNT: usize = 200;
/// The maximum number of rows in one sample for a spanning group.
const MAX_SPANNING_ROWS: usize = 64;

/// The result of a local check.
pub(super) enum CheckResult {
    Proved,
    Sampled,
    Undecided,
    /// The check failed; holds the counterexample.
    Refuted(Vec<Lit>),
}

/// Rows and clauses over the same numbering of the problem's variables.
pub(super) struct LocalChecker<'a> {
    pub rows: &'a [Row],
    pub formula: &'a Formula,
    /// The indices of each variable's rows.
    pub occurrences: Vec<Vec<usize>>,
    pub stop: &'a dyn Fn() -> bool,
}

impl<'a> LocalChecker<'a> {
    fn load_groups<'g>(
        &self,
        groups: impl IntoIterator<Item = &'g ClauseGroup>,
    ) -> Result<LocalSolver<'a>, Error> {
        let mut solver = LocalSolver::new(self.stop)?;
        for &index in groups.into_iter().flat_map(|group| &group.clause_indices) {
            solver.add_clause(self.formula.clause(index))?;
        }
        Ok(solver)
    }

    fn load_rows<'r>(
        &self,
        rows: impl IntoIterator<Item = &'r Row>,
    ) -> Result<LocalSolver<'a>, Error> {
        let mut solver = LocalSolver::new(self.stop)?;
        rows.into_iter().try_for_each(|row| solver.add_row(row))?;
        Ok(solver)
    }

    /// The indices of the rows that contain one of `literals`' variables.
    pub fn list_neighbours(&self, literals: &[Lit]) -> Vec<usize> {
        let lists = literals
            .iter()
            .map(|literal| &self.occurrences[literal.unsigned_abs() as usize]);
        let mut indices = Vec::from_iter(lists.flatten().copied());
        indices.sort_unstable();
        indices.dedup();
        indices
    }

    /// The indices of the rows that contain all of `scope`, shortest first. For an empty scope,
    /// these are the rows that may be unsatisfiable.
    pub fn list_covering_rows(&self, scope: &[Lit]) -> Vec<usize> {
        let lists = scope
            .iter()
            .map(|&variable| &self.occurrences[variable as usize]);
        let mut indices = lists
            .min_by_key(|list| list.len())
            .unwrap_or(&self.occurrences[0])
            .clone();
        indices.retain(|&index| {
            scope
                .iter()
                .all(|&v| self.rows[index].find_term(v).is_some())
        });
        indices.sort_by_key(|&index| self.rows[index].terms.len());
        indices
    }

    /// Whether every model of `row` extends to the group's auxiliary variables. A counterexample
    /// assigns the group's scope.
    pub fn check_implication(&self, row: &Row, group: &ClauseGroup) -> Result<CheckResult, Error> {
        let scope = &group.scope;
        let mut reference_solver = match row.has_exact_propagation() {
            true => None,
            false => Some(self.load_rows([row])?),
        };
        // Classifies an assignment that the group excludes.
        let mut confirm_exclusion = |assignment: &[Lit]| {
            let is_model = match &mut reference_solver {
                _ if !row.allows_assignment(assignment) => Some(false),
                Some(reference_solver) => reference_solver.solve_under(assignment)?,
                None => Some(true),
            };
            Ok::<_, Error>(match is_model {
                Some(true) => CheckResult::Refuted(assignment.to_vec()),
                Some(false) => CheckResult::Proved,
                None => CheckResult::Undecided,
            })
        };
        if !group.has_auxiliary {
            return confirm_exclusion(&self.negate_clause(group.clause_indices[0]));
        }
        let mut solver = self.load_groups([group])?;
        let mut test_assignment = |assignment: &[Lit]| match solver.solve_under(assignment)? {
            Some(true) => Ok(CheckResult::Proved),
            Some(false) => confirm_exclusion(assignment),
            None => Ok(CheckResult::Undecided),
        };

        let mut remaining_count = (ENUMERATION_BUDGET / self.formula.num_clauses())
            .clamp(SAMPLE_COUNT, MAX_ENUMERATED_ASSIGNMENTS);
        let count_assignment = |_: &[Lit]| {
            remaining_count -= 1;
            remaining_count > 0
        };
        if row.visit_assignments(scope, MAX_ENUMERATION_STEPS, count_assignment) {
            let mut result = Ok(CheckResult::Proved);
            row.visit_assignments(scope, MAX_ENUMERATION_STEPS, |assignment| {
                result = test_assignment(assignment);
                matches!(result, Ok(CheckResult::Proved))
            });
            return result;
        }

        // Every second sample falsifies the problem literals of one clause, longest first.
        let mut targets = Vec::from_iter(
            group
                .clause_indices
                .iter()
                .map(|&index| self.negate_clause(index)),
        );
        let mut random = Random::new(0, "audit");
        random.shuffle(&mut targets);
        targets.sort_by_key(|target| Reverse(target.len()));
        let mut sampler = None;
        for index in 0..SAMPLE_COUNT {
            let target = targets.get(index / 2).filter(|_| index % 2 == 0);
            let sample =
                row.sample_assignment(scope, target.map_or(&[], Vec::as_slice), &mut random);
            let result = match self.repair_sample(row, sample, scope, &mut sampler)? {
                Some(assignment) => test_assignment(&assignment)?,
                None => CheckResult::Undecided,
            };
            if !matches!(result, CheckResult::Proved) {
                return Ok(result);
            }
        }
        Ok(CheckResult::Sampled)
    }

    /// Returns `sample` if `row` allows it, and else a nearby model. `sampler` caches the solver.
    fn repair_sample(
        &self,
        row: &Row,
        sample: Vec<Lit>,
        variables: &[Lit],
        sampler: &mut Option<LocalSolver<'a>>,
    ) -> Result<Option<Vec<Lit>>, Error> {
        let sampler = match sampler {
            _ if row.allows_assignment(&sample) => return Ok(Some(sample)),
            Some(sampler) => sampler,
            None => sampler.insert(self.load_rows([row])?),
        };
        sampler.find_nearby_model(&sample, variables)
    }

    /// The negations of a clause's distinct problem literals.
    fn negate_clause(&self, index: usize) -> Vec<Lit> {
        let literals = self.formula.clause(index).iter().map(|literal| -literal);
        literals
            .filter(|literal| (literal.unsigned_abs() as usize) < self.occurrences.len())
            .collect()
    }

    /// Checks a group that no row covers. A counterexample satisfies every row that it touches.
    pub fn check_spanning_group(&self, group: &ClauseGroup) -> Result<CheckResult, Error> {
        let tautology = Row::new(0, Vec::new(), Condition::Between(0, 0));
        let mut assignment = match self.check_implication(&tautology, group)? {
            CheckResult::Refuted(assignment) => Some(assignment),
            result => return Ok(result),
        };
        let mut neighbours = self.list_neighbours(&group.scope);
        let is_implied_by = |&index: &usize| {
            !self.rows[index].allows_assignment(&self.negate_clause(group.clause_indices[0]))
        };
        if !group.has_auxiliary && neighbours.iter().any(is_implied_by) {
            return Ok(CheckResult::Proved);
        }
        let (mut solver, mut random) = (self.load_groups([group])?, Random::new(0, "audit"));
        for attempt in 0..if group.has_auxiliary {
            SPANNING_SAMPLE_COUNT
        } else {
            1
        } {
            if let Some(assignment) = assignment
                && solver.solve_under(&assignment)? == Some(false)
            {
                let core = solver.select_failed_assumptions(&assignment);
                let rows = self
                    .list_neighbours(&core)
                    .into_iter()
                    .map(|index| &self.rows[index]);
                if self.load_rows(rows)?.solve_under(&core)? == Some(true) {
                    return Ok(CheckResult::Refuted(core));
                }
            }
            let row_count = neighbours.len().min(2 + attempt % MAX_SPANNING_ROWS);
            random.shuffle(&mut neighbours);
            let rows = neighbours[..row_count]
                .iter()
                .map(|&index| &self.rows[index]);
            let mut variables = Vec::from_iter(rows.clone().flat_map(Row::list_variables));
            variables.sort_unstable();
            variables.dedup();
            let preferred_literals = tautology.sample_assignment(&variables, &[], &mut random);
            assignment = self
                .load_rows(rows)?
                .find_nearby_model(&preferred_literals, &variables)?;
        }
        Ok(CheckResult::Undecided)
    }

    /// Whether `groups` exclude every assignment that violates `row`.
    pub fn check_enforcement(
        &self,
        row: &Row,
        groups: &[&ClauseGroup],
    ) -> Result<CheckResult, Error> {
        let is_same_clause = |group: &&ClauseGroup| {
            !group.has_auxiliary
                && self
                    .formula
                    .clause(group.clause_indices[0])
                    .iter()
                    .all(|&literal| row.find_term(literal).is_some_and(|term| term.1 == literal))
        };
        if row.is_clause() && groups.iter().any(is_same_clause) {
            return Ok(CheckResult::Proved);
        }
        let (variables, mut result) = (row.list_variables(), CheckResult::Proved);
        for violation in row.list_violations() {
            let mut solver = self.load_groups(groups.iter().copied())?;
            solver.add_row(&violation)?;
            match solver.solve_under(&[])? {
                Some(true) => return Ok(CheckResult::Refuted(solver.get_values(&variables))),
                Some(false) => continue,
                None => result = CheckResult::Sampled,
            }
            let (mut solver, mut random) = (
                self.load_groups(groups.iter().copied())?,
                Random::new(0, "audit"),
            );
            for _ in 0..SAMPLE_COUNT {
                let sample = violation.sample_assignment(&variables, &[], &mut random);
                match solver.solve_under(&sample)? {
                    Some(true) if violation.allows_assignment(&sample) => {
                        return Ok(CheckResult::Refuted(sample));
                    }
                    Some(_) => {}
                    None => return Ok(CheckResult::Undecided),
                }
            }
        }
        Ok(result)
    }

    /// The indices of the group's clauses that suffice to exclude `assignment`.
    pub fn find_excluding_clauses(
        &self,
        group: &ClauseGroup,
        assignment: &[Lit],
    ) -> Result<Vec<usize>, Error> {
        let first_selector = self.formula.num_variables() as Lit + 1;
        let (mut solver, mut selectors) = (LocalSolver::new(self.stop)?, Vec::new());
        for (selector, &index) in (first_selector..).zip(&group.clause_indices) {
            solver.add_clause(&[self.formula.clause(index), &[-selector]].concat())?;
            selectors.push(selector);
        }
        assignment
            .iter()
            .try_for_each(|&literal| solver.add_clause(&[literal]))?;
        if solver.solve_under(&selectors)? == Some(false) {
            selectors = solver.select_failed_assumptions(&selectors);
        }
        let get_index = |selector: Lit| group.clause_indices[(selector - first_selector) as usize];
        Ok(selectors.into_iter().map(get_index).collect())
    }
}
