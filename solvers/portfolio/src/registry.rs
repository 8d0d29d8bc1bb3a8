//! The solvers inside toughnut, by name. To link another, implement `Backend` and add an entry.

use toughnut_backends::{Answer, Backend, Cadical, Error, Kissat, Splr, Task, Varisat};
use toughnut_common::suggest_name;
use toughnut_structural::Structural;

use crate::auto::Auto;

type BoxedBackend = Box<dyn Backend + Send + Sync>;

/// How a solver writes a hinted proof to a pipe, to be checked while it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProofStreaming {
    /// The solver writes no hints.
    Unsupported,
    /// The solver streams RAT steps only.
    Rat,
    /// The solver streams steps that may have witnesses.
    AnyRule,
    /// Like `AnyRule`, and each [`CdclSolver`](crate::auto::CdclSolver) in it has its own proof path.
    Portfolio,
}

/// A built-in solver and its capabilities.
pub struct SolverEntry {
    /// The solver's name on the command line.
    pub name: &'static str,
    /// Whether the solver handles XOR rows natively and uses the encoding's constraints.
    pub uses_structure: bool,
    /// Whether the solver's proof can be checked through a pipe.
    pub streaming: ProofStreaming,
    with_options: fn(&[&str]) -> Result<BoxedBackend, Error>,
}

const SOLVERS: &[SolverEntry] = &[
    SolverEntry {
        name: "auto",
        uses_structure: true,
        streaming: ProofStreaming::Portfolio,
        with_options: |options| Ok(Box::new(Auto::with_options(options)?)),
    },
    SolverEntry {
        name: "structural",
        uses_structure: true,
        streaming: ProofStreaming::AnyRule,
        with_options: |options| Ok(Box::new(Structural::with_options(options)?)),
    },
    SolverEntry {
        name: "kissat-builtin",
        uses_structure: false,
        streaming: ProofStreaming::Unsupported,
        with_options: |options| Ok(Box::new(Kissat::with_options(options)?)),
    },
    SolverEntry {
        name: "cadical",
        uses_structure: false,
        streaming: ProofStreaming::Rat,
        with_options: |options| Ok(Box::new(Cadical::with_options(options)?)),
    },
    SolverEntry {
        name: "splr",
        uses_structure: false,
        streaming: ProofStreaming::Unsupported,
        with_options: |options| Ok(Box::new(Splr::with_options(options)?)),
    },
    SolverEntry {
        name: "varisat",
        uses_structure: false,
        streaming: ProofStreaming::Unsupported,
        with_options: |options| Ok(Box::new(Varisat::with_options(options)?)),
    },
];

/// Looks up a solver by case-insensitive `name`.
pub fn find_solver(name: &str) -> Option<&'static SolverEntry> {
    SOLVERS
        .iter()
        .find(|entry| entry.name.eq_ignore_ascii_case(name))
}

/// A solver that is part of toughnut, run in this process.
///
/// `auto` runs a quick `structural` analysis, then alternates it with Kissat or CaDiCaL.
///
/// ```
/// use toughnut_backends::{Answer, Backend, Task};
/// use toughnut_portfolio::Builtin;
/// use toughnut_cnf::Formula;
///
/// let formula = Formula::from_clauses([[1], [-1]]);
/// let solver = Builtin::new("cadical", &["--elim=0"])?;
/// assert_eq!(solver.solve(&Task::new(&formula))?, Answer::Unsat(None));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Builtin {
    name: &'static str,
    backend: BoxedBackend,
}

impl Builtin {
    /// Returns the solver names that [`new`](Self::new) accepts.
    pub fn names() -> impl Iterator<Item = &'static str> {
        SOLVERS.iter().map(|entry| entry.name)
    }

    /// `auto`, `structural`, `kissat-builtin`, `cadical`, `splr` or `varisat`. The options of `auto`
    /// are CaDiCaL's.
    ///
    /// # Errors
    ///
    /// If there is no such solver, or it rejects an option.
    pub fn new(name: &str, options: &[impl AsRef<str>]) -> Result<Self, Error> {
        let entry = find_solver(name).ok_or_else(|| {
            let hint = suggest_name(name, Self::names());
            Error::Other(format!("no built-in solver is called `{name}`; {hint}").into())
        })?;
        let options = Vec::from_iter(options.iter().map(AsRef::as_ref));
        Ok(Self {
            name: entry.name,
            backend: (entry.with_options)(&options)?,
        })
    }
}

impl Backend for Builtin {
    fn name(&self) -> &str {
        self.name
    }

    /// Returns the version, prefixed with the solver's name unless it already starts with a name.
    fn version(&self) -> Option<String> {
        let version = self.backend.version()?;
        Some(match version.starts_with(char::is_alphabetic) {
            true => version,
            false => format!("{}-{version}", self.name),
        })
    }

    fn solve(&self, task: &Task<'_>) -> Result<Answer, Error> {
        self.backend.solve(task)
    }
}
