//! A minimal unsatisfiable subset of a core, with a checked refutation.
//!
//! The algorithm is deletion-based, as in MUSer (Belov and Marques-Silva). Each clause has a
//! selector, and the formula is solved without one candidate. If it is UNSAT, the candidate and all
//! clauses outside the core are removed. If it is SAT, the candidate is necessary, and *model
//! rotation* often finds more necessary clauses by flipping one variable at a time.

use std::ffi::CStr;
use std::io;

use rustc_hash::{FxHashMap, FxHashSet};
use toughnut_backends::{Incremental, ProofEvent};
use toughnut_cnf::{
    Formula, IndexedClauses, Input, Lit, OccurrenceLists, TooManyVariables, literal_index,
};
use toughnut_common::Satisfiability::{Sat, Unsat};
use toughnut_formats::{Addition, Format, Notation, ProofWriter, RedundancyRule, Step};
use toughnut_verifier::{CheckError, Options, TrimmedProof, check_proof};

/// CaDiCaL options. Learned clauses contain hundreds of selectors, which makes subsumption and
/// minimisation too expensive. Restarts are expensive under that many assumptions too.
const SOLVER_OPTIONS: [(&CStr, i32); 5] = [
    (c"stabilizeonly", 1),
    (c"eagersubsume", 0),
    (c"minimize", 0),
    (c"shrink", 0),
    (c"bumpreason", 0),
];
/// The conflict limit of a solver call before the candidate clause is assumed false.
const INITIAL_CONFLICT_LIMIT: u32 = 1000;

/// An unsatisfiable set of clauses whose proper subsets are all satisfiable.
#[derive(Debug)]
#[non_exhaustive]
pub struct MinimalCore {
    /// The clauses' zero-based indices in the [expanded](Formula::expanded) formula.
    pub indices: Vec<usize>,
    /// The clauses, with all of the formula's variables declared.
    pub formula: Formula,
    /// A refutation of [`formula`](Self::formula) that the kernel has accepted.
    pub proof: TrimmedProof,
    /// The number of lemmas in `proof`.
    pub lemmas: u64,
    rule: RedundancyRule,
}

/// Why there is no minimal core.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CoreError {
    /// The caller asked to stop.
    #[error("the search for a minimal core was stopped")]
    Stopped,
    /// The solver ran out of memory.
    #[error(transparent)]
    Solver(#[from] toughnut_backends::Error),
    /// The formula's XOR rows cannot be expanded.
    #[error(transparent)]
    Formula(#[from] TooManyVariables),
    /// The core's proof exceeds a limit of the checker.
    #[error(transparent)]
    Check(#[from] CheckError),
    /// The core's proof cannot be written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The core's proof is rejected.
    #[error("the minimal core's proof fails, which is a bug in toughnut: {0}")]
    Unsound(String),
}

impl MinimalCore {
    /// Shrinks the core of a proof whose lemmas follow `rule`. If that core is minimal already, the
    /// proof is reused. Otherwise it may need a removed clause, so CaDiCaL finds a new one.
    ///
    /// # Errors
    /// `stop` returns true, or memory runs out.
    pub fn find(
        formula: &Formula,
        proof: &TrimmedProof,
        rule: RedundancyRule,
        stop: &dyn Fn() -> bool,
    ) -> Result<Self, CoreError> {
        let (core, indices) = (proof.core_formula(formula)?, Vec::from_iter(proof.core()));
        let necessary_indices = MusExtractor::new(&core)?.find_necessary_clauses(stop)?;
        let mut formula =
            Formula::from_clauses(necessary_indices.iter().map(|&index| core.clause(index)));
        formula.declare_variables(core.num_variables());
        let (rule, (proof, lemma_count)) = match necessary_indices.len() == indices.len() {
            true => (rule, retrim_proof(&formula, proof, rule)?),
            false => (
                RedundancyRule::Rat,
                check_and_trim(&formula, solve_with_lrat(&formula, stop)?, Format::Lrat)?,
            ),
        };
        Ok(Self {
            indices: necessary_indices
                .into_iter()
                .map(|index| indices[index])
                .collect(),
            formula,
            proof,
            lemmas: lemma_count,
            rule,
        })
    }

    /// Trims the proof repeatedly, until its lemma count stops decreasing.
    ///
    /// # Errors
    /// `stop` returns true.
    pub fn trimmed_to_fixed_point(mut self, stop: &dyn Fn() -> bool) -> Result<Self, CoreError> {
        while !stop() {
            let (proof, lemma_count) = retrim_proof(&self.formula, &self.proof, self.rule)?;
            if lemma_count >= self.lemmas {
                return Ok(self);
            }
            (self.proof, self.lemmas) = (proof, lemma_count);
        }
        Err(CoreError::Stopped)
    }
}

/// Rechecks and trims `proof` without its hints, which may reduce the lemma count.
fn retrim_proof(
    formula: &Formula,
    proof: &TrimmedProof,
    rule: RedundancyRule,
) -> Result<(TrimmedProof, u64), CoreError> {
    let (mut bytes, format) = (Vec::new(), Format::new(rule, false));
    proof.write(&mut bytes, format, Notation::Binary)?;
    check_and_trim(formula, bytes, format)
}

/// Checks `proof`, and returns the trimmed proof and its lemma count.
fn check_and_trim(
    formula: &Formula,
    proof: Vec<u8>,
    format: Format,
) -> Result<(TrimmedProof, u64), CoreError> {
    let mut options = Options::default();
    (options.format, options.notation, options.trim) = (Some(format), Some(Notation::Binary), true);
    let report = check_proof(
        formula,
        Input::from_bytes("the core's proof", proof),
        &options,
    )?;
    let result = report.trimmed.zip(report.statistics.core_lemmas);
    result.ok_or_else(|| CoreError::Unsound(report.verdict.to_string()))
}

/// Refutes `formula` with CaDiCaL, and returns the proof in binary LRAT.
fn solve_with_lrat(formula: &Formula, stop: &dyn Fn() -> bool) -> Result<Vec<u8>, CoreError> {
    let clauses = IndexedClauses::from_iter(formula.clauses());
    let mut writer = ProofWriter::new(Vec::new(), Format::Lrat, Notation::Binary);
    // The solver interleaves the ids of input clauses and lemmas; LRAT numbers input clauses first.
    let (mut ids, mut original_count, mut last_id) =
        (FxHashMap::default(), 0, clauses.clauses().len() as i64);
    let mut write_result = Ok(());
    let mut solver = Incremental::with_proof(|event| match event {
        ProofEvent::Original(id, _) => {
            original_count += 1;
            ids.insert(id, original_count);
        }
        ProofEvent::Derived(id, clause, hints) if write_result.is_ok() => {
            last_id += 1;
            let hints: Vec<_> = hints
                .iter()
                .filter_map(|hint| ids.get(hint).copied())
                .collect();
            ids.insert(id, last_id);
            write_result = writer.write(&Step::Add(Addition {
                id: last_id as u64,
                clause: &clauses.export_literals(clause),
                hints: &hints,
                ..Addition::default()
            }));
        }
        ProofEvent::Derived(id, ..) | ProofEvent::Deleted(id) => drop(ids.remove(&id)),
    })?;
    (0..clauses.clauses().len()).try_for_each(|index| solver.add_clause(clauses.clause(index)))?;
    solver.solve(&[], None, stop)?.ok_or(CoreError::Stopped)?;
    drop(solver);
    Ok(write_result.and(writer.finish())?)
}

#[derive(Clone, Copy, PartialEq)]
enum ClauseStatus {
    Undecided,
    Necessary,
    Dropped,
}

struct MusExtractor {
    clauses: IndexedClauses,
    statuses: Vec<ClauseStatus>,
    solver: Incremental<'static>,
}

impl MusExtractor {
    fn new(formula: &Formula) -> Result<Self, CoreError> {
        // CaDiCaL first tries "true", but most encodings have models with few true variables.
        // Negating every literal makes it try "false", and changes no core.
        let negated_clauses = formula
            .clauses()
            .map(|clause| Vec::from_iter(clause.iter().map(|l| -l)));
        let mut extractor = Self {
            clauses: negated_clauses.collect(),
            statuses: vec![ClauseStatus::Undecided; formula.num_clauses()],
            solver: Incremental::with_options(&SOLVER_OPTIONS)?,
        };
        for index in 0..extractor.clauses.clauses().len() {
            let selector = extractor.selector(index);
            extractor
                .solver
                .add_clause(&[extractor.clauses.clause(index), &[-selector]].concat())?;
            extractor.solver.freeze(selector)?;
        }
        Ok(extractor)
    }

    /// The variable that, when true, enables the clause.
    fn selector(&self, index: usize) -> Lit {
        (self.clauses.variable_count() + 1 + index) as Lit
    }

    /// The indices of the necessary clauses.
    fn find_necessary_clauses(mut self, stop: &dyn Fn() -> bool) -> Result<Vec<usize>, CoreError> {
        let mut candidates: Vec<_> = (0..self.clauses.clauses().len()).collect();
        let mut is_hard = false;
        while let Some(candidate) = candidates.pop() {
            let mut assumptions: Vec<_> = candidates
                .iter()
                .map(|&index| self.selector(index))
                .collect();
            let mut answer = match is_hard {
                true => None,
                false => self
                    .solver
                    .solve(&assumptions, Some(INITIAL_CONFLICT_LIMIT), stop)?,
            };
            if answer.is_none() {
                // Every model of the other clauses falsifies `candidate`. Assuming its negation
                // speeds up SAT answers, but an UNSAT answer that uses it allows no clause-set
                // refinement.
                assumptions.extend(
                    self.clauses
                        .clause(candidate)
                        .iter()
                        .map(|literal| -literal),
                );
                answer = self.solver.solve(&assumptions, None, stop)?;
                is_hard = answer == Some(Sat);
            }
            match answer.ok_or(CoreError::Stopped)? {
                Sat => self.rotate_model(candidate)?,
                Unsat => {
                    // Failed assumptions are in assumption order, so `failed_selectors` is sorted.
                    let failed_selectors = self.solver.failed_assumptions().to_vec();
                    let can_refine = failed_selectors
                        .last()
                        .is_none_or(|&last| last >= self.selector(0));
                    self.set_status(candidate, ClauseStatus::Dropped)?;
                    for &index in candidates.iter().filter(|_| can_refine) {
                        if failed_selectors
                            .binary_search(&self.selector(index))
                            .is_err()
                        {
                            self.set_status(index, ClauseStatus::Dropped)?;
                        }
                    }
                }
            }
            candidates.retain(|&index| self.statuses[index] == ClauseStatus::Undecided);
        }
        let is_necessary = |&index: &usize| self.statuses[index] == ClauseStatus::Necessary;
        Ok((0..self.clauses.clauses().len())
            .filter(is_necessary)
            .collect())
    }

    fn set_status(&mut self, index: usize, status: ClauseStatus) -> Result<(), CoreError> {
        self.statuses[index] = status;
        let sign = if status == ClauseStatus::Necessary {
            1
        } else {
            -1
        };
        Ok(self.solver.add_clause(&[sign * self.selector(index)])?)
    }

    /// Model rotation: the solver's model falsifies only `first`. If flipping one of its literals
    /// falsifies exactly one other clause, that clause is necessary too. The depth-first search
    /// also revisits known necessary clauses, once per incoming literal (Wieringa).
    fn rotate_model(&mut self, first: usize) -> Result<(), CoreError> {
        let variables = 1..=self.clauses.variable_count() as Lit;
        let values = variables.map(|variable| self.solver.value(variable));
        // Pad the table with entries for the unused variable 0.
        let values = [false].into_iter().chain(values);
        let mut is_true: Vec<_> = values.flat_map(|value| [value, !value]).collect();
        let flip_literal = |is_true: &mut [bool], literal: Lit| {
            is_true.swap(literal_index(literal), literal_index(-literal))
        };
        let mut visited = FxHashSet::default();
        self.set_status(first, ClauseStatus::Necessary)?;
        // The DFS stack of `(falsified clause index, number of literals tried)`.
        let mut path = vec![(first, 0)];
        while let Some((index, tried_count)) = path.pop() {
            let clause = self.clauses.clause(index);
            if tried_count > 0 {
                flip_literal(&mut is_true, clause[tried_count - 1]);
            }
            let Some(&literal) = clause.get(tried_count) else {
                continue;
            };
            flip_literal(&mut is_true, literal);
            path.push((index, tried_count + 1));
            let is_falsified = |&other: &usize| {
                self.statuses[other] != ClauseStatus::Dropped
                    && !self
                        .clauses
                        .clause(other)
                        .iter()
                        .any(|&l| is_true[literal_index(l)])
            };
            let indices = self.clauses.occurrences(-literal).iter();
            let mut false_clauses = indices.map(|&other| other as usize).filter(is_falsified);
            let (next_clause, second) = (false_clauses.next(), false_clauses.next());
            drop(false_clauses);
            if let (Some(next_clause), None) = (next_clause, second)
                && visited.insert((next_clause, literal))
            {
                path.push((next_clause, 0));
                if self.statuses[next_clause] == ClauseStatus::Undecided {
                    self.set_status(next_clause, ClauseStatus::Necessary)?;
                }
            }
        }
        Ok(())
    }
}
