//! Tests an encoding against the definition of its constraint: whether it is correct, whether it is
//! arc consistent, and how it grows. Small constraints come first, so a counterexample is small.

mod case;
mod propagation;
mod target;

use std::time::{Duration, Instant};

use serde::Serialize;
use toughnut_backends::Incremental;
use toughnut_cnf::{Formula, Lit};
use toughnut_common::{Random, Satisfiability};

use case::AuditCase;
pub use propagation::MissedPropagation;
pub use target::AuditTarget;
use toughnut_certify::Error;

/// The maximum literal count for exhaustive testing of total and partial assignments.
const MAX_ENUMERATED_LITERALS: usize = 8;
/// The lengths grow slowly, so that exponential growth is detected before memory runs out.
const SAMPLED_LENGTHS: [usize; 12] = [9, 10, 12, 14, 17, 20, 24, 29, 36, 47, 64, 100];
/// A series of constraints ends before its next formula would have about this many clauses.
const MAX_CLAUSES: f64 = 40_000.0;
/// A series also ends when a user-defined encoder exceeds twice its initial time by this margin,
/// since an exponential-time encoder may emit few clauses.
const MAX_SLOWDOWN: Duration = Duration::from_millis(500);
const SAMPLE_COUNT: usize = 60;
const MAX_CONFLICTS: u32 = 1000;

/// The result of auditing one encoding.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// The encoding's name, such as `card=modulo`.
    pub encoding: String,
    /// Whether no test found a counterexample. Untested constraints may still be wrong.
    pub correct: bool,
    /// Whether unit propagation missed nothing. `None` for an incorrect encoding.
    pub arc_consistent: Option<bool>,
    /// The smallest counterexample found; testing stops at it.
    pub counterexample: Option<Counterexample>,
    /// A counterexample to arc consistency.
    pub missed_propagation: Option<MissedPropagation>,
    /// The test coverage.
    pub tested: Coverage,
    /// The formula size for each tested constraint length, at the median bound.
    pub growth: Vec<EncodedSize>,
}

/// An assignment on which the clauses and the constraint disagree.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Counterexample {
    /// The constraint as passed to the encoder, or two if the bug needs both in one call.
    pub constraint: String,
    /// The highest variable in use before the encoder's auxiliary variables.
    pub top: u32,
    /// A literal for each variable of the constraint.
    pub assignment: Vec<Lit>,
    /// Whether the assignment satisfies the constraint. The clauses say the opposite.
    pub holds: bool,
}

/// The test counts of an audit.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The number of constraints tested under every assignment.
    pub enumerated: usize,
    /// The maximum literal count of an enumerated constraint.
    pub enumerated_literals: usize,
    /// The number of constraints tested under sampled assignments, mostly near the bound.
    pub sampled: usize,
    /// The maximum literal count of a sampled constraint.
    pub sampled_literals: usize,
    /// The number of sampled constraints whose clauses a solver proved to exclude all violations.
    pub proved_sound: usize,
    /// The number of assignments on which the solver reached its conflict limit.
    pub undecided: usize,
    /// The greatest weight in any constraint.
    pub heaviest_weight: i128,
}

/// The size of one constraint's formula.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EncodedSize {
    /// The number of the constraint's literals.
    pub literals: usize,
    /// The lower bound on the weighted sum of the literals, or the parity for an XOR.
    pub bound: i128,
    /// The number of auxiliary variables.
    pub new_variables: u32,
    /// The clause count, with `x` lines expanded to clauses.
    pub clauses: usize,
}

/// Tests an encoding. The tests are seeded, and the solver is bounded by conflicts.
///
/// ```
/// use toughnut_debug::{AuditTarget, audit};
///
/// let report = audit(&AuditTarget::parse("amo=ladder")?[0], &|| false)?;
/// assert!(report.correct && report.arc_consistent == Some(true));
/// # Ok::<(), toughnut_certify::Error>(())
/// ```
///
/// # Errors
/// A user's encoder fails, memory runs out, or `stop` returns true.
pub fn audit(target: &AuditTarget, stop: &dyn Fn() -> bool) -> Result<Audit, Error> {
    let mut auditor = Auditor {
        target,
        stop,
        random: Random::new(0, "audit"),
        report: Audit::default(),
        encoding_time: Duration::ZERO,
    };
    let counterexample = auditor.find_counterexample()?;
    let (correct, report) = (counterexample.is_none(), auditor.report);
    Ok(Audit {
        encoding: target.to_string(),
        correct,
        arc_consistent: correct.then_some(report.missed_propagation.is_none()),
        counterexample,
        missed_propagation: report.missed_propagation.filter(|_| correct),
        ..report
    })
}

struct Auditor<'a> {
    target: &'a AuditTarget,
    stop: &'a dyn Fn() -> bool,
    random: Random,
    report: Audit,
    /// The time taken to encode the last constraint.
    encoding_time: Duration,
}

type CheckResult = Result<Option<Counterexample>, Error>;

impl Auditor<'_> {
    fn find_counterexample(&mut self) -> CheckResult {
        let key = self.target.key;
        for length in 1..=MAX_ENUMERATED_LITERALS {
            for case in AuditCase::generate_all(key, length, &mut self.random) {
                if let (Some(mismatch), _) = self.test_case(&case)? {
                    return Ok(Some(mismatch));
                }
            }
        }
        // Two constraints in one call detect an encoder that reuses auxiliary variables.
        for length in [3, 4, 5, 8] {
            let case = AuditCase::generate_pair(key, length, &mut self.random);
            if let (Some(mismatch), _) = self.test_case(&case)? {
                return Ok(Some(mismatch));
            }
        }
        (0..key.series_count())
            .try_fold(None, |smallest_failure: Option<(usize, _)>, series| {
                let length_limit = smallest_failure
                    .as_ref()
                    .map_or(usize::MAX, |failure| failure.0);
                Ok(self.test_series(series, length_limit)?.or(smallest_failure))
            })
            .map(|smallest_failure| smallest_failure.map(|failure| failure.1))
    }

    /// Tests increasingly long constraints of one shape; returns the first failure and its length.
    fn test_series(
        &mut self,
        series: usize,
        length_limit: usize,
    ) -> Result<Option<(usize, Counterexample)>, Error> {
        let key = self.target.key;
        let mut sizes: Vec<(f64, f64)> = Vec::new();
        let (mut last_passed_length, mut baseline_time) = (MAX_ENUMERATED_LITERALS, None);
        for length in SAMPLED_LENGTHS
            .into_iter()
            .take_while(|&length| length < length_limit)
        {
            if let [.., (n0, size0), _, (n1, size1)] = sizes[..] {
                let exponent = (size1 / size0).ln() / (n1 / n0).ln();
                if size1 * (length as f64 / n1).powf(exponent.max(1.0)) > MAX_CLAUSES {
                    break;
                }
            }
            let case = AuditCase::from_series(key, series, length, &mut self.random);
            let (mismatch, size) = self.test_case(&case)?;
            if let Some(mismatch) = mismatch {
                for skipped_length in last_passed_length + 1..length {
                    let case =
                        AuditCase::from_series(key, series, skipped_length, &mut self.random);
                    if let (Some(mismatch), _) = self.test_case(&case)? {
                        return Ok(Some((skipped_length, mismatch)));
                    }
                }
                return Ok(Some((length, mismatch)));
            }
            last_passed_length = length;
            sizes.push((length as f64, size.clauses.max(1) as f64));
            self.report.growth.extend((series == 0).then_some(size));
            let max_time = 2 * *baseline_time.get_or_insert(self.encoding_time) + MAX_SLOWDOWN;
            if self.target.options.has_user_encoder() && self.encoding_time > max_time {
                break;
            }
        }
        Ok(None)
    }

    fn test_case(
        &mut self,
        case: &AuditCase,
    ) -> Result<(Option<Counterexample>, EncodedSize), Error> {
        if (self.stop)() {
            return Err(Error::InvalidSetting("the audit was stopped".into()));
        }
        let start = Instant::now();
        let formula = self.target.encode(case)?;
        self.encoding_time = start.elapsed();
        let length = case.rows[0].terms.len();
        let is_small = case.literals().count() <= MAX_ENUMERATED_LITERALS;
        let coverage = &mut self.report.tested;
        let (count, max_length) = match is_small {
            true => (&mut coverage.enumerated, &mut coverage.enumerated_literals),
            false => (&mut coverage.sampled, &mut coverage.sampled_literals),
        };
        (*count, *max_length) = (*count + 1, length.max(*max_length));
        let weights = case
            .rows
            .iter()
            .flat_map(|row| &row.terms)
            .map(|term| term.0);
        coverage.heaviest_weight = weights.fold(coverage.heaviest_weight, i128::max);

        let assignments = match is_small {
            true => case.enumerate_assignments(),
            false => Vec::from_iter(
                (0..SAMPLE_COUNT).map(|index| case.sample_assignment(index, &mut self.random)),
            ),
        };
        let mut mismatch = self.find_mismatch(case, &formula, assignments)?;
        if mismatch.is_none() && !is_small {
            mismatch = self.solve_miter(case, &formula)?;
        }
        if self.report.missed_propagation.is_none() && case.rows.len() == 1 {
            let random = (!is_small).then_some(&mut self.random);
            self.report.missed_propagation =
                propagation::find_missed_propagation(case, &formula, random);
        }
        let counterexample = mismatch.map(|mut assignment| {
            assignment.sort_by_key(|literal| literal.abs());
            Counterexample {
                constraint: case.to_string(),
                top: case.max_variable,
                holds: case.can_hold(&assignment),
                assignment,
            }
        });
        let size = EncodedSize {
            literals: length,
            bound: case.rows[0].degree,
            new_variables: formula.num_variables() - case.max_variable,
            clauses: formula.num_clauses(),
        };
        Ok((counterexample, size))
    }

    fn find_mismatch(
        &mut self,
        case: &AuditCase,
        formula: &Formula,
        assignments: Vec<Vec<Lit>>,
    ) -> Result<Option<Vec<Lit>>, Error> {
        let mut solver = load_solver(formula)?;
        for assignment in assignments {
            match solver.solve(&assignment, Some(MAX_CONFLICTS), self.stop)? {
                None => self.report.tested.undecided += 1,
                Some(answer) if (answer == Satisfiability::Sat) == case.can_hold(&assignment) => {}
                Some(_) => return Ok(Some(assignment)),
            }
        }
        Ok(None)
    }

    /// Solves a miter: the clauses together with a built-in encoding of the constraint's negation.
    /// A model counts only if the constraint, evaluated directly, is false in it.
    fn solve_miter(
        &mut self,
        case: &AuditCase,
        formula: &Formula,
    ) -> Result<Option<Vec<Lit>>, Error> {
        let mut is_proved = true;
        for row in &case.rows {
            let mut solver = load_solver(&self.target.build_miter(formula, row))?;
            let answer = solver.solve(&[], Some(MAX_CONFLICTS), self.stop)?;
            if answer == Some(Satisfiability::Sat) {
                let get_true_literal = |literal: Lit| {
                    if solver.value(literal) {
                        literal
                    } else {
                        -literal
                    }
                };
                let assignment = Vec::from_iter(case.literals().map(get_true_literal));
                if !case.can_hold(&assignment) {
                    return Ok(Some(assignment));
                }
            }
            is_proved &= answer == Some(Satisfiability::Unsat);
        }
        self.report.tested.proved_sound += usize::from(is_proved);
        Ok(None)
    }
}

fn load_solver(formula: &Formula) -> Result<Incremental<'static>, Error> {
    let mut solver = Incremental::new()?;
    formula
        .clauses()
        .try_for_each(|clause| solver.add_clause(clause))?;
    Ok(solver)
}
