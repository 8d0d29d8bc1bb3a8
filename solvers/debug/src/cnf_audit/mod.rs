//! Tests whether an externally generated CNF encodes a problem's constraints.
//!
//! Any two unsatisfiable formulas are equivalent, so the test is local. Each group of clauses that
//! share auxiliary variables must follow from one constraint, so the CNF loses no solution. Each
//! constraint must be enforced by the groups that follow from it, so the CNF gains none.

mod checks;
mod groups;
mod map;
mod result;
mod row;
mod solver;

use rustc_hash::{FxHashMap, FxHashSet};
use toughnut_cnf::{ClauseSink, Formula, Lit, format_clause};
use toughnut_families::Encoding;

use checks::{CheckResult, LocalChecker};
use groups::{ClauseGroup, find_groups};
pub use result::{CheckCounts, CnfAudit, CnfAuditError, CnfCounterexample};
use row::{Condition, Row, collect_rows};

/// Tests whether `cnf` encodes the constraints of `encoding`, polling `stop`.
///
/// `map` has a line `VARIABLE NAME` for each of the problem's variables, except any that a unit
/// constraint fixes. Without it, they have the numbers that they have in `encoding`.
///
/// # Errors
/// The map is invalid, the spec has `symmetry=`, memory runs out, or `stop` returned true.
pub fn audit_cnf(
    encoding: &Encoding,
    cnf: &Formula,
    map: Option<&str>,
    stop: &dyn Fn() -> bool,
) -> Result<CnfAudit, CnfAuditError> {
    if encoding.spec().options().symmetry != Default::default() {
        return Err(CnfAuditError::SymmetryBreaking(encoding.spec().to_string()));
    }
    let (mut rows, variable_count) = collect_rows(encoding.problem());
    let names = Vec::from_iter(encoding.input_names());
    let cnf_literals = match map {
        Some(text) => map::parse_map(text, &names)?,
        None => Vec::from_iter((1..=variable_count as Lit).map(|v| Some(encoding.map_literal(v)))),
    };
    // The expansion's new variables must not coincide with problem variables that the CNF omits.
    let mut cnf = cnf.clone();
    cnf.declare_variables(
        cnf_literals
            .iter()
            .flatten()
            .map(|l| l.unsigned_abs())
            .max()
            .unwrap_or(0),
    );
    let cnf = cnf.expanded()?;
    let clauses = import_clauses(&cnf, &cnf_literals);
    let units = find_shared_units(&rows, &clauses, &cnf_literals);
    let is_true = |literal: Lit| units.contains(&literal);

    // Variable 0 lists the rows that may be unsatisfiable.
    let mut occurrences = vec![Vec::new(); variable_count as usize + 1];
    for (index, row) in rows.iter_mut().enumerate() {
        *row = row.substitute_literals(is_true);
        let may_be_unsatisfiable = !row.allows_assignment(&[]) || !row.has_exact_propagation();
        for variable in row
            .list_variables()
            .into_iter()
            .chain(may_be_unsatisfiable.then_some(0))
        {
            occurrences[variable as usize].push(index);
        }
    }
    let is_missing =
        |&index: &usize| cnf_literals[index].is_none() && !occurrences[index + 1].is_empty();
    if let Some(index) = (0..cnf_literals.len()).find(is_missing) {
        return Err(CnfAuditError::Unmapped(names[index].clone()));
    }
    let (mut formula, mut is_active) = (Formula::new(), Vec::new());
    formula.declare_variables(variable_count);
    for mut clause in clauses {
        let is_tautology = clause.windows(2).any(|pair| pair[0] == -pair[1]);
        is_active.push(!is_tautology && !clause.iter().any(|&literal| is_true(literal)));
        clause.retain(|&literal| !is_true(-literal));
        formula.add_clause(&clause);
    }
    let auditor = Auditor {
        checker: LocalChecker {
            rows: &rows,
            formula: &formula,
            occurrences,
            stop,
        },
        encoding,
        cnf: &cnf,
        cnf_literals,
        names,
    };
    auditor.run_checks(&find_groups(&formula, variable_count, &is_active))
}

/// The clauses in the problem's numbering, sorted by variable. Auxiliary variables follow densely.
fn import_clauses(cnf: &Formula, cnf_literals: &[Option<Lit>]) -> Vec<Vec<Lit>> {
    let literal_pairs = cnf_literals.iter().zip(1..);
    let mut images: FxHashMap<Lit, Lit> = literal_pairs
        .filter_map(|(literal, variable)| literal.map(|l| (l.abs(), variable * l.signum())))
        .collect();
    let mut max_variable = cnf_literals.len() as Lit;
    let mut import_literal = |literal: &Lit| {
        let image = images.entry(literal.abs()).or_insert_with(|| {
            max_variable += 1;
            max_variable
        });
        *image * literal.signum()
    };
    let import_clause = |clause: &[Lit]| {
        let mut clause = Vec::from_iter(clause.iter().map(&mut import_literal));
        clause.sort_unstable_by_key(|&literal| (literal.abs(), literal));
        clause.dedup();
        clause
    };
    cnf.clauses().map(import_clause).collect()
}

/// The unit constraints that the CNF has as unit clauses, or whose variables it omits. A generator
/// may have simplified by them, so both sides are compared under them.
fn find_shared_units(
    rows: &[Row],
    clauses: &[Vec<Lit>],
    cnf_literals: &[Option<Lit>],
) -> FxHashSet<Lit> {
    let unit_clauses = FxHashSet::from_iter(clauses.iter().filter(|c| c.len() == 1).map(|c| c[0]));
    let mut units = FxHashSet::default();
    for row in rows.iter().filter(|row| row.terms.len() == 1) {
        let variable = row.terms[0].1.abs();
        for literal in [variable, -variable] {
            let is_shared =
                unit_clauses.contains(&literal) || cnf_literals[variable as usize - 1].is_none();
            if is_shared
                && row.allows_assignment(&[literal])
                && !row.allows_assignment(&[-literal])
                && !units.contains(&-literal)
            {
                units.insert(literal);
            }
        }
    }
    units
}

struct Auditor<'a> {
    checker: LocalChecker<'a>,
    encoding: &'a Encoding,
    cnf: &'a Formula,
    /// The CNF literal of each problem variable. Like `names`, indexed by variable minus 1.
    cnf_literals: Vec<Option<Lit>>,
    names: Vec<String>,
}

impl Auditor<'_> {
    fn run_checks(&self, groups: &[ClauseGroup]) -> Result<CnfAudit, CnfAuditError> {
        let checker = &self.checker;
        let mut audit = CnfAudit {
            instance: self.encoding.spec().to_string(),
            correct: Some(false),
            proved: false,
            counterexample: None,
            first_undecided: None,
            constraints: CheckCounts::default(),
            groups: CheckCounts::default(),
        };
        let poll_stop = || {
            (!(checker.stop)())
                .then_some(())
                .ok_or(CnfAuditError::Interrupted)
        };
        let mut groups_by_row = vec![Vec::new(); checker.rows.len()];
        for group in groups {
            let (result, row) = self.attribute_group(group, &mut groups_by_row)?;
            poll_stop()?;
            let format_group = || {
                format!(
                    "the group of {}",
                    format_clause(self.cnf.clause(group.clause_indices[0]))
                )
            };
            if let Some(assignment) = record_result(
                result,
                &mut audit.groups,
                &mut audit.first_undecided,
                format_group,
            ) {
                let indices = checker.find_excluding_clauses(group, &assignment)?;
                audit.counterexample = Some(self.build_counterexample(row, assignment, &indices));
                return Ok(audit);
            }
        }
        for (row, groups) in checker.rows.iter().zip(&groups_by_row) {
            let result = checker.check_enforcement(row, groups)?;
            poll_stop()?;
            if let Some(assignment) = record_result(
                result,
                &mut audit.constraints,
                &mut audit.first_undecided,
                || self.format_row(row),
            ) {
                audit.counterexample = Some(self.build_counterexample(Some(row), assignment, &[]));
                return Ok(audit);
            }
        }
        audit.correct = audit.first_undecided.is_none().then_some(true);
        audit.proved =
            audit.correct.is_some() && audit.groups.sampled + audit.constraints.sampled == 0;
        Ok(audit)
    }

    /// Adds `group` to each row that may imply it. Returns the best result, and its row.
    fn attribute_group<'g>(
        &self,
        group: &'g ClauseGroup,
        groups_by_row: &mut [Vec<&'g ClauseGroup>],
    ) -> Result<(CheckResult, Option<&Row>), CnfAuditError> {
        let checker = &self.checker;
        let mut results = Vec::new();
        for index in checker.list_covering_rows(&group.scope) {
            let result = checker.check_implication(&checker.rows[index], group)?;
            if !matches!(result, CheckResult::Refuted(_)) {
                groups_by_row[index].push(group);
            }
            results.push((result, Some(&checker.rows[index])));
        }
        let get_rank = |entry: &(CheckResult, _)| match entry.0 {
            CheckResult::Proved => 0,
            CheckResult::Sampled => 1,
            CheckResult::Undecided => 2,
            CheckResult::Refuted(_) => 3,
        };
        if let Some(best_result) = results.into_iter().min_by_key(get_rank) {
            return Ok(best_result);
        }
        for index in checker.list_neighbours(&group.scope) {
            groups_by_row[index].push(group);
        }
        Ok((checker.check_spanning_group(group)?, None))
    }

    fn build_counterexample(
        &self,
        row: Option<&Row>,
        mut assignment: Vec<Lit>,
        clause_indices: &[usize],
    ) -> CnfCounterexample {
        assignment.sort_unstable_by_key(|literal| literal.abs());
        let export_literal = |literal: &Lit| {
            Some(self.cnf_literals[literal.unsigned_abs() as usize - 1]? * literal.signum())
        };
        CnfCounterexample {
            constraint: row.map(|row| self.format_row(row)),
            holds: !clause_indices.is_empty(),
            clauses: Vec::from_iter(
                clause_indices
                    .iter()
                    .map(|&index| self.cnf.clause(index).to_vec()),
            ),
            assignment: assignment.iter().filter_map(export_literal).collect(),
            names: assignment
                .iter()
                .map(|&literal| self.format_literal(literal))
                .collect(),
        }
    }

    fn format_literal(&self, literal: Lit) -> String {
        let prefix = if literal < 0 { "not " } else { "" };
        format!(
            "{prefix}{}",
            self.names[literal.unsigned_abs() as usize - 1]
        )
    }

    fn format_row(&self, row: &Row) -> String {
        let negative_count = row.terms.iter().filter(|term| term.1 < 0).count();
        let row = if 2 * negative_count > row.terms.len() && !row.is_clause() {
            &row.to_complement()
        } else {
            row
        };
        let quantity = match row.condition {
            Condition::Parity(parity) => {
                ["an even number", "an odd number"][parity as usize].to_owned()
            }
            Condition::Between(min, max) if min == max => format!("exactly {min}"),
            Condition::Between(min, max) if max == row.weight_sum => format!("at least {min}"),
            Condition::Between(0, max) => format!("at most {max}"),
            Condition::Between(min, max) => format!("from {min} to {max}"),
        };
        let terms = row.terms.iter().map(|&(weight, literal)| match weight {
            1 => self.format_literal(literal),
            _ => format!("{weight} * {}", self.format_literal(literal)),
        });
        let location =
            match (self.encoding.input_constraints()).and_then(|set| set.get_line(row.index)) {
                Some(line) => format!("line {line}"),
                None => format!("number {}", row.index + 1),
            };
        format!(
            "{location}: {quantity} of {{{}}}",
            Vec::from_iter(terms).join(", ")
        )
    }
}

/// Counts `result`, and returns its counterexample if it has one.
fn record_result(
    result: CheckResult,
    counts: &mut CheckCounts,
    first_undecided: &mut Option<String>,
    format_subject: impl FnOnce() -> String,
) -> Option<Vec<Lit>> {
    match result {
        CheckResult::Proved => counts.proved += 1,
        CheckResult::Sampled => counts.sampled += 1,
        CheckResult::Undecided => {
            counts.undecided += 1;
            first_undecided.get_or_insert_with(format_subject);
        }
        CheckResult::Refuted(assignment) => return Some(assignment),
    }
    None
}
