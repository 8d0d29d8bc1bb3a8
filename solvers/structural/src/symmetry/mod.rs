//! Symmetry breaking by SR steps, after which a CDCL solver finishes the proof.
//!
//! Each round simplifies the formula, finds automorphisms of what is left, and adds a few clauses.
//! A witness then maps every clause to one that is satisfied, or present up to false literals, so
//! each step is SR by unit propagation.

mod automorphism;
mod elimination;
mod graph;
mod partition;
mod rules;
mod steps;

use std::borrow::Cow;
use std::collections::VecDeque;

use toughnut_cnf::{ClauseSink, Formula, Lit};
use toughnut_common::Random;
use toughnut_modular::{Budget, BudgetExhausted};

use crate::structure::SymmetrySummary;
use automorphism::AutomorphismFinder;
use elimination::eliminate_binary_variables;
use graph::{ClauseGraph, Vertex, to_literal};
use partition::Partition;
use rules::{BreakingRound, RoundStatistics};
use steps::BreakingSteps;

/// The step budget of the entire search. A step is one edge visit.
const MAX_STEPS: u64 = 1 << 30;
/// The cost of simplification, in steps per literal.
const SIMPLIFY_STEPS: usize = 16;
/// The input size limit. A larger formula would exhaust the budget within two rounds.
const MAX_LITERALS: u64 = 2_000_000;
/// A case ends after this many rounds whose witnesses change under a quarter of its formula. Circuits
/// have thousands of such local symmetries, and breaking them gains nothing.
const MAX_LOCAL_ROUNDS: u32 = 4;
/// The minimum number of interchangeable rows for a case split. CDCL is fast enough on fewer.
const MIN_ROWS_TO_SPLIT: usize = 6;
const MAX_CASES: usize = 64;
/// The minimum useful `broken_bits`. A board's 16 symmetries do not justify restarting CDCL.
const MIN_BROKEN_BITS: f64 = 4.5;

/// The formula under some conditions. Its clauses enter the proof with the conditions negated, so
/// that they are satisfied in every other case, whose witnesses fix the conditions' variables.
#[derive(Default)]
struct Subproblem {
    conditions: Vec<Lit>,
    /// The simplified formula, or `None` for the input formula.
    formula: Option<Formula>,
    /// The column that the last round sorted.
    column: Vec<Vertex>,
    local_rounds: u32,
}

/// Symmetry breaking in rounds, so that a portfolio can cancel it between any two.
pub struct SymmetryBreaker {
    cases: VecDeque<Subproblem>,
    budget: Budget,
    random: Random,
    broken_bits: f64,
    affected_literals: u64,
    literal_count: u64,
    /// The variables whose clauses the proof deletes before it breaks any symmetry.
    pub eliminated_variables: Vec<Lit>,
    /// The finished attempt without elimination, which is restored unless this one is better.
    first_attempt: Option<Box<Self>>,
    pub steps: BreakingSteps,
    pub summary: SymmetrySummary,
}

impl SymmetryBreaker {
    pub fn new(formula: &Formula) -> Self {
        let literal_count = formula.size().literals;
        Self {
            cases: VecDeque::from_iter((literal_count <= MAX_LITERALS).then(Subproblem::default)),
            budget: Budget::new(MAX_STEPS, 0),
            random: Random::new(0, "symmetry"),
            broken_bits: 0.0,
            affected_literals: 0,
            literal_count,
            eliminated_variables: Vec::new(),
            first_attempt: None,
            steps: BreakingSteps::new(),
            summary: SymmetrySummary::default(),
        }
    }

    pub fn is_finished(&self) -> bool {
        self.cases.is_empty()
    }

    /// Runs one round. `input_formula` must be the formula that was passed to `new`.
    pub fn run_next_round(&mut self, input_formula: &Formula) {
        if let Some(case) = self.cases.pop_front()
            && self.run_round(case, input_formula).is_err()
        {
            self.cases.clear();
        }
        self.summary.clauses = self.steps.len();
        self.summary.is_useful =
            self.broken_bits >= MIN_BROKEN_BITS && self.affected_literals >= self.literal_count;
        if !self.is_finished() {
            return;
        }
        let get_score = |breaker: &Self| (breaker.summary.is_useful, breaker.broken_bits);
        match self.first_attempt.take() {
            Some(previous_attempt) if get_score(&previous_attempt) >= get_score(self) => {
                *self = *previous_attempt
            }
            Some(_) => {}
            None => self.restart_after_elimination(input_formula),
        }
    }

    /// Saves this attempt, and restarts after eliminating variables with only binary clauses.
    fn restart_after_elimination(&mut self, input_formula: &Formula) {
        let elimination = eliminate_binary_variables(input_formula, MAX_LITERALS, &mut self.budget);
        let Some(elimination) = elimination.filter(|result| result.resolvents.num_clauses() > 0)
        else {
            return;
        };
        let mut previous_attempt = std::mem::replace(self, Self::new(&elimination.formula));
        std::mem::swap(&mut self.budget, &mut previous_attempt.budget);
        self.first_attempt = Some(Box::new(previous_attempt));
        self.eliminated_variables = elimination.variables;
        self.steps = BreakingSteps::from_resolvents(&elimination.resolvents);
        self.cases[0].formula = Some(elimination.formula);
    }

    fn run_round(
        &mut self,
        mut case: Subproblem,
        input_formula: &Formula,
    ) -> Result<(), BudgetExhausted> {
        let formula = case
            .formula
            .take()
            .map_or(Cow::Borrowed(input_formula), Cow::Owned);
        let size = formula.size();
        self.budget
            .consume_steps(SIMPLIFY_STEPS * (size.literals + u64::from(size.variables)) as usize)?;
        let Some((graph, pure_literals)) = ClauseGraph::from_simplified(&formula) else {
            return Ok(());
        };
        let partition = Partition::from_graph(&graph, &mut self.budget)?;
        if self.summary.permutations == 0 && !is_widely_symmetric(&graph, &partition) {
            return Ok(());
        }
        for unit in pure_literals {
            self.steps.add_clause(&[unit], &case.conditions, None);
        }
        let mut formula = graph.to_formula();
        let mut round = BreakingRound {
            finder: AutomorphismFinder {
                graph: &graph,
                partition: &partition,
                budget: &mut self.budget,
                random: &mut self.random,
            },
            conditions: &case.conditions,
            steps: &mut self.steps,
            formula: &mut formula,
            statistics: RoundStatistics::default(),
        };
        // Whichever value the median of a sorted column has, half of the rows share it, and are
        // interchangeable again. If reversing the column negates it, one value suffices.
        let row_count = case.column.len();
        let median = (case.column.get(row_count / 2).copied())
            .filter(|&median| median < graph.literal_count && !graph.neighbours(median).is_empty());
        let result = match median {
            Some(median) => round.break_negation(median),
            None => round.apply_rules(),
        };
        let statistics = round.statistics;
        (self.broken_bits, self.affected_literals) = (
            self.broken_bits + statistics.broken_bits,
            self.affected_literals + statistics.affected_literals as u64,
        );
        self.summary.permutations += statistics.witness_count;
        self.summary.rows = self.summary.rows.max(statistics.row_count);
        result?;

        case.local_rounds +=
            u32::from(median.is_none() && 4 * statistics.affected_literals < graph.edge_count);
        case.column = statistics.column;
        let can_split = row_count >= MIN_ROWS_TO_SPLIT && self.summary.splits + 1 < MAX_CASES;
        match (median, statistics.witness_count) {
            (Some(median), 0) if can_split => self.split_case(&case, &formula, to_literal(median)),
            (None, 0) => {}
            _ if case.local_rounds == MAX_LOCAL_ROUNDS => {}
            _ => {
                case.formula = Some(formula);
                self.cases.push_back(case);
            }
        }
        Ok(())
    }

    fn split_case(&mut self, case: &Subproblem, formula: &Formula, literal: Lit) {
        self.summary.splits += 1;
        for condition in [literal, -literal] {
            let mut formula = formula.clone();
            formula.add_clause(&[condition]);
            self.cases.push_back(Subproblem {
                conditions: [&case.conditions[..], &[condition]].concat(),
                formula: Some(formula),
                ..Subproblem::default()
            });
        }
    }
}

/// Whether over a quarter of the used literals are in non-singleton cells. Most formulas fail this.
fn is_widely_symmetric(graph: &ClauseGraph, partition: &Partition) -> bool {
    let used_literals =
        (0..graph.literal_count).filter(|&vertex| !graph.neighbours(vertex).is_empty());
    4 * used_literals
        .clone()
        .filter(|&vertex| !partition.is_singleton(vertex))
        .count()
        > used_literals.count()
}
