//! Arc consistency: under any partial assignment of a constraint's variables, unit propagation finds
//! a conflict if the constraint can no longer hold, and otherwise every literal that it implies.

use serde::Serialize;
use toughnut_cnf::{Formula, IndexedClauses, Lit, Propagator};
use toughnut_common::Random;

use super::case::AuditCase;

/// The number of random assignment orders tested on a constraint too long to enumerate.
const RANDOM_ORDER_COUNT: usize = 6;

/// A consequence of the constraint that unit propagation does not find.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MissedPropagation {
    /// The constraint, as passed to the encoder.
    pub constraint: String,
    /// The partial assignment under which propagation is incomplete.
    pub assignment: Vec<Lit>,
    /// The literal that follows, or `None` for a conflict.
    pub implied: Option<Lit>,
}

/// Searches all partial assignments, or with `random` a sample that approaches the bound.
pub fn find_missed_propagation(
    case: &AuditCase,
    formula: &Formula,
    random: Option<&mut Random>,
) -> Option<MissedPropagation> {
    let mut check = ConsistencyCheck::new(case, formula)?;
    let mut literals = Vec::from_iter(case.literals());
    let Some(random) = random else {
        check.visit_extensions(&literals);
        return check.smallest_missed_propagation;
    };
    let root_length = check.propagator.trail().len();
    for _ in 0..RANDOM_ORDER_COUNT {
        random.shuffle(&mut literals);
        for &literal in &literals {
            check.decisions.push(-literal);
            if !case.can_hold(&check.decisions) {
                check.decisions.pop();
            } else if !check.propagator.assume(&check.clauses, -literal)
                || check.record_missed_propagation()
            {
                break;
            }
        }
        check.decisions.clear();
        check.propagator.backtrack(root_length);
    }
    check.smallest_missed_propagation
}

struct ConsistencyCheck<'a> {
    case: &'a AuditCase,
    clauses: IndexedClauses,
    propagator: Propagator,
    decisions: Vec<Lit>,
    smallest_missed_propagation: Option<MissedPropagation>,
}

impl<'a> ConsistencyCheck<'a> {
    /// Propagates the unit clauses. `None` if they conflict.
    fn new(case: &'a AuditCase, formula: &Formula) -> Option<Self> {
        let mut clauses = IndexedClauses::default();
        // The constraint's variables are imported first and in order, so they keep their numbers.
        (1..=case.max_variable as Lit).for_each(|variable| _ = clauses.import_literal(variable));
        formula
            .clauses()
            .for_each(|clause| _ = clauses.add_external(clause));
        let mut propagator = Propagator::new(clauses.variable_count());
        let is_consistent = (0..formula.num_clauses())
            .all(|index| propagator.visit_clause(&clauses, index))
            && propagator.propagate(&clauses);
        is_consistent.then_some(Self {
            case,
            clauses,
            propagator,
            decisions: Vec::new(),
            smallest_missed_propagation: None,
        })
    }

    /// Visits each extension of `decisions` by `literals` or their negations.
    fn visit_extensions(&mut self, literals: &[Lit]) {
        if self.record_missed_propagation() {
            return;
        }
        for (position, &literal) in literals.iter().enumerate() {
            for decision in [-literal, literal] {
                let length = self.propagator.trail().len();
                self.decisions.push(decision);
                if self.propagator.assume(&self.clauses, decision) {
                    self.visit_extensions(&literals[position + 1..]);
                }
                self.decisions.pop();
                self.propagator.backtrack(length);
            }
        }
    }

    /// Returns whether propagation missed a consequence of `decisions`; records the smallest case.
    fn record_missed_propagation(&mut self) -> bool {
        let (case, mut assignment) = (self.case, self.decisions.clone());
        let implied = if case.can_hold(&assignment) {
            let mut implied_literals = case.find_implied_literals(&assignment).into_iter();
            let Some(literal) = implied_literals.find(|&l| !self.propagator.is_true(l)) else {
                return false;
            };
            Some(literal)
        } else {
            None
        };
        if (self.smallest_missed_propagation.as_ref())
            .is_none_or(|miss| miss.assignment.len() > assignment.len())
        {
            assignment.sort_by_key(|literal| literal.abs());
            self.smallest_missed_propagation = Some(MissedPropagation {
                constraint: case.to_string(),
                assignment,
                implied,
            });
        }
        true
    }
}
