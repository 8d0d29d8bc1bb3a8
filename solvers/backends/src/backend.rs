//! The trait that every solver implements, and its input.

use std::borrow::Cow;
use std::path::Path;
use std::sync::OnceLock;

use toughnut_cnf::{ClauseSink, Formula, Lit};
use toughnut_constraints::Problem;

use crate::{Answer, Error, Statistics};

/// A SAT solver. Its output is untrusted: callers check its model or its proof.
pub trait Backend {
    /// A short name, such as `cadical`.
    fn name(&self) -> &str;

    /// The solver's version, for the records, if it is known.
    fn version(&self) -> Option<String> {
        None
    }

    /// Decides the task's formula under its assumptions.
    ///
    /// A proof refutes [`Task::assumed`], [expanded](Formula::expanded). Unless the answer says
    /// that one was written, no file is left at [`Task::proof`].
    ///
    /// # Errors
    ///
    /// When the solver cannot start or the proof cannot be written. A solver that merely finds no
    /// answer returns [`Answer::Unknown`].
    fn solve(&self, task: &Task<'_>) -> Result<Answer, Error>;
}

/// A formula to decide, and the requested certificate.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Task<'a> {
    /// The formula as it was parsed: comments are kept and XOR rows are not expanded.
    pub formula: &'a Formula,
    /// Literals that must be true, as if each were a unit clause.
    pub assumptions: &'a [Lit],
    /// Receives the statistics and the name of the answering solver.
    pub details: Option<&'a OnceLock<SolveDetails>>,
    /// Where to write a refutation, uncompressed, if one is requested.
    pub proof: Option<&'a Path>,
    /// Whether a proof with hints is preferred. A solver may ignore this.
    pub prefer_hints: bool,
    /// Whether the proof may have SR steps, which DRAT and LRAT cannot express.
    pub allow_substitution: bool,
    /// A seed, for solvers that support one.
    pub seed: Option<u32>,
    /// The constraints that the formula is known to encode. A solver may use this as a guide, but its
    /// model or proof must be about the formula.
    pub constraints: Option<&'a dyn Problem>,
}

impl<'a> Task<'a> {
    /// Creates a task that requests no proof.
    pub fn new(formula: &'a Formula) -> Self {
        Self {
            formula,
            assumptions: &[],
            details: None,
            proof: None,
            prefer_hints: false,
            allow_substitution: false,
            seed: None,
            constraints: None,
        }
    }

    /// Requests a proof at `path`.
    #[must_use]
    pub fn with_proof(self, path: &'a Path) -> Self {
        Self {
            proof: Some(path),
            ..self
        }
    }

    /// Whether a solver may reason by SR steps: they are allowed, or no proof is requested.
    pub fn may_use_substitution(&self) -> bool {
        self.allow_substitution || self.proof.is_none()
    }

    /// The formula with a unit clause for each assumption, after its other clauses.
    pub fn assumed(&self) -> Cow<'a, Formula> {
        let mut formula = Cow::Borrowed(self.formula);
        for &literal in self.assumptions {
            formula.to_mut().add_clause(&[literal]);
        }
        formula
    }

    /// Stores `details` if the caller requested them. Later calls are ignored.
    pub fn report_details(&self, details: SolveDetails) {
        if let Some(cell) = self.details {
            let _ = cell.set(details);
        }
    }
}

/// Metadata about a solver run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SolveDetails {
    /// The name of the answering solver, if the backend is a portfolio.
    pub answered_by: Option<String>,
    /// The counters of the search.
    pub statistics: Statistics,
}
