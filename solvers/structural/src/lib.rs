//! A SAT backend that reasons by colouring, counting, elimination and symmetry, and writes short proofs.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.
//!
//! It is untrusted, like any solver: each answer is a model, or a DRAT, LRAT, DPR or DSR proof of
//! the unmodified input formula.
//!
//! ```
//! use toughnut_backends::{Answer, Backend, Task};
//! use toughnut_families::Encoding;
//! use toughnut_structural::Structural;
//!
//! let formula = Encoding::new(&"mchess:50".parse()?)?.formula();
//! assert_eq!(Structural::default().solve(&Task::new(&formula))?, Answer::Unsat(None));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
mod board;
mod budget;
mod compact;
mod completion;
mod counting;
mod flips;
mod graph;
mod linear;
mod proof;
mod propagator;
mod refutation;
mod structure;
mod symmetry;
mod units;

use toughnut_backends::{Answer, Backend, Error, Kissat, Task};

pub use analysis::{Analysis, AnalysisStatus};
use budget::BudgetLevel;
pub use structure::{Board, Colouring, GroupSummary, Structure, SymmetrySummary, XorSummary};

/// Campaigns distinguish solvers by version, so increase this when the solver's answers change.
const VERSION: &str = "0.2.0";

/// The structural backend. The seed affects only the Kissat run after symmetry breaking.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Structural {
    no_new_variables: bool,
}

impl Structural {
    /// The only option is `--no-new-variables`. With it, a domino board is refuted in PR without
    /// extension variables, and a formula with no such refutation gets an unknown answer.
    ///
    /// # Errors
    /// If there is any other option.
    pub fn with_options(options: &[impl AsRef<str>]) -> Result<Self, Error> {
        const NO_NEW_VARIABLES: &str = "--no-new-variables";
        let mut option_names = options.iter().map(AsRef::as_ref);
        match option_names.find(|&option| option != NO_NEW_VARIABLES) {
            None => Ok(Self {
                no_new_variables: !options.is_empty(),
            }),
            Some(option) => Err(Error::Option {
                solver: "structural",
                option: option.to_owned(),
                reason: format!("its only option is {NO_NEW_VARIABLES}"),
            }),
        }
    }
}

impl Backend for Structural {
    fn name(&self) -> &str {
        "structural"
    }

    fn version(&self) -> Option<String> {
        Some(format!("{VERSION}, {}", Kissat::default().version()?))
    }

    fn solve(&self, task: &Task<'_>) -> Result<Answer, Error> {
        let analysis = Analysis::new(task, BudgetLevel::Full)?;
        match self.no_new_variables {
            true => analysis.answer_without_new_variables(),
            false => analysis.break_all_symmetries().into_answer(),
        }
    }
}
