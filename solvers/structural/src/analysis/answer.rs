//! Turns the result of an analysis into an answer, and writes its proof.

use std::io::{self, Write};

use rustc_hash::FxHashSet;
use toughnut_backends::{Answer, Backend, Error, Kissat, Task, UnknownReason};
use toughnut_cnf::{ClauseSink, Formula, Lit, OutputFile, WriteError};
use toughnut_formats::Format;

use super::{Analysis, AnalysisStatus};
use crate::budget::BudgetLevel;
use crate::flips;
use crate::proof::{ProofLogger, ProofStop};

impl Analysis<'_> {
    /// Returns the answer, with a proof if the task requests one. Under
    /// [`AnalysisStatus::Symmetric`] this runs Kissat with no time limit.
    ///
    /// # Errors
    /// If the proof cannot be written.
    pub fn into_answer(mut self) -> Result<Answer, Error> {
        if let Some(model) = self.model {
            return Ok(Answer::Sat(model));
        }
        if self.status() == AnalysisStatus::Symmetric {
            return self.solve_by_symmetry();
        }
        if self.refutations.is_empty() {
            return Ok(create_unknown_answer(self.structure.undecided_reason()));
        }
        if self.task.proof.is_none() {
            return Ok(Answer::Unsat(None));
        }
        // A Hall violator may be far smaller than the colouring, and costs little to search for.
        if self.structure.colouring.is_some() && self.budget_level != BudgetLevel::Full {
            self.budget_level = BudgetLevel::Full;
            self.search_counting();
        }
        let refutation = match &self.refutations[..] {
            [first, second] => first.choose_shorter(second, &self.propagator),
            refutations => &refutations[0],
        };
        let format = if self.task.prefer_hints && refutation.has_hints() {
            Format::Lrat
        } else {
            Format::Drat
        };
        self.run_refutation(format, |proof| refutation.write(&self.propagator, proof))
    }

    /// Runs Kissat on the formula with the symmetry-breaking clauses, and appends its proof.
    fn solve_by_symmetry(self) -> Result<Answer, Error> {
        if !self.task.may_use_substitution() {
            let reason = "breaking the formula's symmetries requires a proof in DSR or LSR";
            return Ok(create_unknown_answer(reason.to_owned()));
        }
        let (input_formula, steps) = (self.task.assumed(), &self.breaker.steps);
        let eliminated_variables = self.breaker.eliminated_variables.iter();
        let eliminated_variables = FxHashSet::from_iter(
            eliminated_variables.map(|&v| self.numbering.export_literal(v).abs()),
        );
        let is_eliminated = |literal: &Lit| eliminated_variables.contains(&literal.abs());
        let expanded_formula = input_formula.expanded()?;
        let (mut formula, mut deleted_clauses) = (Formula::new(), Vec::new());
        formula.declare_variables(expanded_formula.num_variables());
        for clause in expanded_formula.clauses() {
            match clause.iter().any(is_eliminated) {
                true => deleted_clauses.push(clause),
                false => formula.add_clause(clause),
            }
        }
        for clause in steps.export_clauses(&self.numbering) {
            formula.add_clause(&clause);
        }
        let proof_prefix = steps
            .write_proof(&self.numbering, &deleted_clauses)
            .map_err(|error| Error::Other(error.into()))?;
        let mut task = self.task;
        (task.formula, task.assumptions) = (&formula, &[]);
        let mut answer = match Kissat::default().solve_with_prefix(&task, &proof_prefix)? {
            Answer::Unsat(format) => return Ok(Answer::Unsat(format.map(|_| Format::Dsr))),
            Answer::Sat(model) if !deleted_clauses.is_empty() => {
                // The eliminated variables get their values from a 2-SAT problem.
                let mut remainder = Formula::from_clauses(&deleted_clauses);
                let variables = 1..=expanded_formula.num_variables() as Lit;
                for variable in variables.filter(|variable| !is_eliminated(variable)) {
                    remainder.add_clause(&[if model.is_true(variable) {
                        variable
                    } else {
                        -variable
                    }]);
                }
                match Kissat::default().solve(&Task::new(&remainder))? {
                    Answer::Unsat(_) => {
                        create_unknown_answer("the binary clauses are unsatisfiable".to_owned())
                    }
                    answer => answer,
                }
            }
            answer => answer,
        };
        answer.complete_model(&input_formula);
        Ok(answer)
    }

    /// Returns the model if one was found, and otherwise attempts a PR refutation by flips.
    pub(crate) fn answer_without_new_variables(self) -> Result<Answer, Error> {
        match self.model {
            Some(model) => Ok(Answer::Sat(model)),
            None => self.run_refutation(Format::Dpr, |proof| {
                flips::write_refutation(&self.propagator, proof)
            }),
        }
    }

    /// Runs `write_steps`, and saves the proof if the task requests one.
    fn run_refutation(
        &self,
        format: Format,
        write_steps: impl FnOnce(&mut ProofLogger) -> Result<(), ProofStop>,
    ) -> Result<Answer, Error> {
        let (mut file, mut sink) = (
            self.task.proof.map(OutputFile::create).transpose()?,
            io::sink(),
        );
        let output: &mut dyn Write = match &mut file {
            Some(file) => file,
            None => &mut sink,
        };
        let mut proof =
            ProofLogger::new(output, format, self.propagator.formula(), &self.numbering);
        let write_result = match write_steps(&mut proof) {
            Err(ProofStop::Refuted) => proof.finish(),
            Err(ProofStop::Io(error)) => Err(error),
            Err(ProofStop::Aborted(reason)) => return Ok(create_unknown_answer(reason)),
            Ok(()) => {
                return Ok(create_unknown_answer(
                    "the proof did not reach the empty clause, which is a bug".to_owned(),
                ));
            }
        };
        let Some(file) = file else {
            return Ok(Answer::Unsat(None));
        };
        write_result.map_err(|error| WriteError::new(file.path(), error))?;
        file.commit()?;
        Ok(Answer::Unsat(Some(format)))
    }
}

fn create_unknown_answer(reason: String) -> Answer {
    Answer::Unknown(UnknownReason::GaveUp(reason))
}
