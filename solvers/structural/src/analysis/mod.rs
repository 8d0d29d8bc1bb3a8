//! Runs each structure analysis in turn, within budgets that the caller can increase.

mod answer;

use std::borrow::Cow;
use std::path::Path;

use toughnut_backends::Task;
use toughnut_cnf::{Lit, Model, TooManyVariables};
use toughnut_constraints::Problem;
use toughnut_modular::{Budget, BudgetExhausted, Certificate, LinearSystem, SolveResult};

use crate::budget::{BudgetLevel, SearchKind, has_many_binary_clauses};
use crate::compact::{VariableMap, compact_formula};
use crate::completion::complete_model;
use crate::linear::{Contradiction, Equations, recover_exactly_ones, recover_xors};
use crate::propagator::FormulaPropagator;
use crate::refutation::Refutation;
use crate::structure::{Colouring, Structure, XorSummary};
use crate::symmetry::SymmetryBreaker;
use crate::{board, counting};

/// A search for structure that a portfolio can interleave with another solver.
///
/// ```
/// use toughnut_backends::{Answer, Task};
/// use toughnut_families::Encoding;
/// use toughnut_structural::{Analysis, AnalysisStatus};
///
/// let formula = Encoding::new(&"domino:15x15,wrap=torus".parse()?)?.formula();
/// let mut analysis = Analysis::run_quick(&Task::new(&formula))?;
/// while analysis.status() == AnalysisStatus::Promising {
///     analysis.increase_budget();
/// }
/// assert!(matches!(analysis.status(), AnalysisStatus::Refuted { .. }));
/// assert_eq!(analysis.into_answer()?, Answer::Unsat(None));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Analysis<'a> {
    task: Task<'a>,
    constraints: Option<&'a dyn Problem>,
    numbering: VariableMap,
    /// Holds the clauses of the task's formula, with its XOR rows expanded.
    propagator: FormulaPropagator<'a>,
    has_many_binary_clauses: bool,
    budget_level: BudgetLevel,
    structure: Structure,
    model: Option<Model>,
    refutations: Vec<Refutation<'a>>,
    breaker: SymmetryBreaker,
    /// `Some(is_likely)` if a search exhausted a budget that can still grow. `is_likely` is whether
    /// the clause statistics suggest that it can succeed.
    retry_is_likely: Option<bool>,
}

/// The status of an [`Analysis`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AnalysisStatus {
    /// A model was found.
    Satisfied,
    /// A refutation was found, and its proof is not yet written.
    Refuted {
        /// The estimated number of lemmas in the proof, to within a small factor.
        estimated_clauses: u64,
    },
    /// The budget is exhausted, and the clause statistics suggest that the structure is present.
    Promising,
    /// Symmetries were broken, and Kissat can solve the remaining formula.
    Symmetric,
    /// The budget is exhausted, and the clause statistics do not suggest the structure.
    Unlikely,
    /// A larger budget would not change the result.
    Undecided,
}

impl<'a> Analysis<'a> {
    /// Searches for about as long as the task's formula takes to parse, or for some tens of
    /// milliseconds. With [`Task::constraints`] it may take some tens of times as long.
    ///
    /// # Errors
    /// If the formula's XOR rows cannot be expanded.
    pub fn run_quick(task: &Task<'a>) -> Result<Self, TooManyVariables> {
        // A formula with known constraints gets a larger budget. It encodes a single problem, so it
        // has no easy core that a CDCL solver would refute sooner.
        Self::new(task, BudgetLevel::Scaled(task.constraints.is_some().into()))
    }

    pub(crate) fn new(
        task: &Task<'a>,
        budget_level: BudgetLevel,
    ) -> Result<Self, TooManyVariables> {
        let (formula, numbering) = compact_formula(match task.assumed() {
            Cow::Borrowed(formula) => formula.expanded()?,
            Cow::Owned(formula) => Cow::Owned(formula.expanded()?.into_owned()),
        });
        let mut analysis = Self {
            task: *task,
            constraints: task
                .constraints
                .filter(|_| !numbering.is_renumbered() && task.assumptions.is_empty()),
            numbering,
            has_many_binary_clauses: has_many_binary_clauses(&formula),
            breaker: SymmetryBreaker::new(&formula),
            propagator: FormulaPropagator::new(formula),
            budget_level,
            structure: Structure::default(),
            model: None,
            refutations: Vec::new(),
            retry_is_likely: None,
        };
        analysis.run_all_searches();
        Ok(analysis)
    }

    /// The structure found so far.
    pub fn structure(&self) -> &Structure {
        &self.structure
    }

    /// The current status.
    pub fn status(&self) -> AnalysisStatus {
        let is_usable =
            |refutation: &&Refutation| self.task.proof.is_none() || !refutation.is_too_long();
        let estimates = self
            .refutations
            .iter()
            .filter(is_usable)
            .map(Refutation::estimate_clauses);
        match (&self.model, estimates.min(), self.retry_is_likely) {
            (Some(_), ..) => AnalysisStatus::Satisfied,
            (_, Some(estimated_clauses), _) => AnalysisStatus::Refuted { estimated_clauses },
            (.., Some(true)) => AnalysisStatus::Promising,
            _ if self.breaker.is_finished() && self.breaker.summary.is_useful => {
                AnalysisStatus::Symmetric
            }
            (.., Some(false)) => AnalysisStatus::Unlikely,
            (.., None) => AnalysisStatus::Undecided,
        }
    }

    /// Searches again: with four times the budget if [`AnalysisStatus::Promising`], and with the
    /// full budget if [`AnalysisStatus::Unlikely`]. Otherwise it does nothing.
    pub fn increase_budget(&mut self) {
        self.budget_level = match self.status() {
            AnalysisStatus::Promising => self.budget_level.next_level(),
            AnalysisStatus::Unlikely => BudgetLevel::Full,
            _ => return,
        };
        self.run_all_searches();
    }

    /// Whether a round of [`break_symmetry`](Self::break_symmetry) is pending. Searches that are
    /// likely to succeed run first, since their proofs need no CDCL solver.
    pub fn may_break_symmetry(&self) -> bool {
        matches!(
            self.status(),
            AnalysisStatus::Unlikely | AnalysisStatus::Undecided
        ) && !self.breaker.is_finished()
    }

    /// Does one round of symmetry breaking, which takes from ten to some hundred times as long as parsing.
    pub fn break_symmetry(&mut self) {
        self.breaker.run_next_round(self.propagator.formula());
        self.structure.symmetry =
            Some(self.breaker.summary).filter(|summary| summary.permutations > 0);
    }

    /// Does all rounds of symmetry breaking.
    pub(crate) fn break_all_symmetries(mut self) -> Self {
        while self.may_break_symmetry() {
            self.break_symmetry();
        }
        self
    }

    /// Overrides the task's proof path with `path`.
    pub fn redirect_proof(&mut self, path: &'a Path) {
        self.task.proof = Some(path);
    }

    fn run_all_searches(&mut self) {
        self.retry_is_likely = None;
        self.refutations.clear();
        self.structure = Structure::default();
        let xors = recover_xors(self.propagator.formula());
        // Extending a solution of the XORs to a model is promising only if there are few other clauses.
        let is_nearly_all_xors =
            10 * xors.xor_clause_count() > 9 * self.propagator.formula().num_clauses();
        if !self.propagator.is_started() {
            let is_likely =
                self.has_many_binary_clauses || is_nearly_all_xors || self.constraints.is_some();
            self.run_with_budget(SearchKind::Probing, is_likely, |analysis, budget| {
                budget.consume_steps(2 * analysis.propagator.formula().size().literals as usize)?;
                analysis.propagator.start();
                Ok(())
            });
        }
        self.structure.fixed_variables = self.propagator.trail().len();
        if !self.propagator.is_consistent() {
            return self.refutations.push(Refutation::Probing(Vec::new(), None));
        }
        let grid = self.constraints.and_then(Problem::grid);
        self.structure.board = grid.map(board::count_colours);
        if let Some((grid, board)) = grid.zip(self.structure.board)
            && board.black != board.red
        {
            return self.refutations.push(Refutation::Heights(grid));
        }
        let xors = self.search_parity(xors, is_nearly_all_xors);
        if self.propagator.is_started() && self.model.is_none() && self.refutations.is_empty() {
            self.search_colouring(xors);
            if self.refutations.is_empty() || self.budget_level == BudgetLevel::Full {
                self.search_counting();
            }
        }
    }

    /// Returns the XORs, with the fixed variables among them, if they are consistent.
    fn search_parity(&mut self, mut xors: Equations, may_give_model: bool) -> Option<Equations> {
        if xors.len() == 0 {
            return None;
        }
        self.structure.xors = Some(XorSummary {
            rows: xors.len(),
            inconsistent_rows: None,
        });
        let row_count = xors.len();
        xors.add_units(&self.propagator);
        let is_likely = 2 * xors.xor_clause_count() > self.propagator.formula().num_clauses();
        let certificate = if self.propagator.is_started() {
            match self.run_with_budget(SearchKind::Parity, is_likely, |_, budget| {
                xors.system().solve(2, budget)
            })? {
                SolveResult::Inconsistent(certificate) => Some(certificate),
                SolveResult::Solution(values) => {
                    self.search_model(&[xors.to_literals(&values)], may_give_model);
                    None
                }
            }
        } else {
            self.run_with_budget(SearchKind::Parity, is_likely, |_, budget| {
                xors.system().refute(&[2], budget)
            })?
        };
        let Some(certificate) = certificate else {
            return Some(xors);
        };
        let contradiction = Contradiction {
            equations: xors,
            certificate,
        };
        let inconsistent_rows = Some(contradiction.nonzero_weights().count());
        self.structure.xors = Some(XorSummary {
            rows: row_count,
            inconsistent_rows,
        });
        self.refutations
            .push(Refutation::Linear(Box::new(contradiction)));
        None
    }

    fn search_colouring(&mut self, xors: Option<Equations>) {
        let is_likely = self.has_many_binary_clauses;
        let recovery_result =
            self.run_with_budget(SearchKind::Probing, is_likely, |analysis, budget| {
                recover_exactly_ones(&analysis.propagator, budget)
            });
        let Some(mut equations) = recovery_result.filter(|equations| equations.len() > 0) else {
            return;
        };
        self.structure.exactly_ones = Some(equations.len());
        let result = self.run_with_budget(
            SearchKind::Colouring,
            is_likely,
            |_, budget| -> Result<Option<Certificate>, _> {
                match (
                    equations.system().refute(&LinearSystem::MODULI, budget)?,
                    xors,
                ) {
                    (None, Some(xors)) => {
                        equations.append(&xors);
                        equations.system().refute(&[2], budget)
                    }
                    (result, _) => Ok(result),
                }
            },
        );
        if let Some(Some(certificate)) = result {
            let mut weight_counts = vec![0; certificate.modulus.into()];
            certificate
                .weights
                .iter()
                .for_each(|&weight| weight_counts[usize::from(weight)] += 1);
            let modulus = certificate.modulus;
            let contradiction = Contradiction {
                equations,
                certificate,
            };
            self.structure.colouring = Some(Colouring {
                modulus,
                constraints_by_weight: weight_counts,
                total: contradiction.sum_constants(),
            });
            self.refutations
                .push(Refutation::Linear(Box::new(contradiction)));
        }
    }

    fn search_counting(&mut self) {
        let (trail_length, is_likely) =
            (self.propagator.trail().len(), self.has_many_binary_clauses);
        let mut partial_models = Vec::new();
        let violator = self.run_with_budget(SearchKind::Probing, is_likely, |analysis, budget| {
            counting::find_violator(
                &mut analysis.propagator,
                &mut analysis.structure.groups,
                &mut partial_models,
                budget,
            )
        });
        let violator = violator.flatten().map(Box::new);
        if violator.is_some() || !self.propagator.is_consistent() {
            self.refutations.push(Refutation::Probing(
                self.propagator.learned_units().to_vec(),
                violator,
            ));
        } else if self.refutations.is_empty() {
            self.search_model(&partial_models, is_likely);
        }
        self.propagator.undo_learning(trail_length);
    }

    fn search_model(&mut self, partial_models: &[Vec<Lit>], is_likely: bool) {
        self.model = partial_models.iter().find_map(|literals| {
            let completion =
                self.run_with_budget(SearchKind::Completion, is_likely, |analysis, budget| {
                    complete_model(&mut analysis.propagator, literals, budget)
                });
            let (model, input_formula) = (
                self.numbering.export_model(&completion??)?,
                self.task.assumed(),
            );
            let is_model = input_formula
                .clauses()
                .all(|clause| model.satisfies(clause))
                && input_formula.xors().all(|row| model.satisfies_xor(row));
            let input_literals = model
                .literals()
                .iter()
                .copied()
                .filter(|literal| literal.unsigned_abs() <= input_formula.num_variables());
            is_model.then(|| Model::from_literals(input_literals).ok())?
        });
    }

    /// Runs `search` with the budget for `kind`, and records whether that was exhausted.
    fn run_with_budget<T>(
        &mut self,
        kind: SearchKind,
        is_likely: bool,
        search: impl FnOnce(&mut Self, &mut Budget) -> Result<T, BudgetExhausted>,
    ) -> Option<T> {
        let literal_count = self.propagator.formula().size().literals;
        let (mut budget, can_grow) =
            self.budget_level
                .create_budget(kind, is_likely, literal_count);
        let result = search(self, &mut budget).ok();
        if result.is_none() {
            self.structure.is_partial = true;
            self.retry_is_likely = self.retry_is_likely.max(can_grow.then_some(is_likely));
        }
        result
    }

    fn into_structure(self) -> Structure {
        let is_decided = self.model.is_some() || !self.refutations.is_empty();
        Structure {
            satisfiable: is_decided.then_some(self.model.is_some()),
            ..self.structure
        }
    }
}

impl Structure {
    /// Runs the structure analyses. A small formula gets the full budget and symmetry breaking, a
    /// medium one only the searches that are likely to succeed, and a large one a single quick pass.
    ///
    /// # Errors
    /// If the formula's XOR rows cannot be expanded.
    pub fn from_task(task: &Task<'_>) -> Result<Self, TooManyVariables> {
        const MAX_SMALL_LITERALS: u64 = 200_000;
        const MAX_MEDIUM_LITERALS: u64 = 2_000_000;
        let literal_count = task.formula.size().literals;
        if literal_count <= MAX_SMALL_LITERALS {
            let analysis = Analysis::new(task, BudgetLevel::Full)?;
            return Ok(analysis.break_all_symmetries().into_structure());
        }
        let mut analysis = Analysis::new(task, BudgetLevel::Scaled(0))?;
        while literal_count <= MAX_MEDIUM_LITERALS && analysis.status() == AnalysisStatus::Promising
        {
            analysis.increase_budget();
        }
        analysis.structure.is_partial |= analysis.may_break_symmetry();
        Ok(analysis.into_structure())
    }
}
