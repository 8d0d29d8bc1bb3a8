//! The table of puzzles and their families of specs, and the operations on any puzzle.

use std::sync::LazyLock;

use toughnut_boards::symmetry::{self, Symmetry};
use toughnut_combinatorial::limits::MAX_DETERMINANT_SQUARES;
use toughnut_combinatorial::{Count, CountBudget, CountError, explain_dominoes, isolate_tiling};

use crate::definition::{Objective, PuzzleDefinition};
use crate::limits::MAX_LISTED_SQUARES;
use crate::syntax::Family;
use crate::{
    Argument, ExplainError, Explanation, Region, RuleViolation, Solution, Symbol, TextError,
};
use crate::{coins, domino, matching, pigeons, tile, tour, tseitin};

/// Generates the enum, the list of families and `with_puzzle!` from one table, so that they agree.
/// The first token is a `$`, which the inner macro needs.
macro_rules! puzzles {
    ($d:tt $($(#[$doc:meta])* $variant:ident($problem:ty) from [$($family:expr),*];)*) => {
        /// A problem, on a board or on a graph. [`Spec::puzzle`](crate::Spec::puzzle) builds one.
        #[derive(Debug, Clone, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Puzzle {
            $($(#[$doc])* $variant($problem),)*
        }

        $(impl From<$problem> for Puzzle {
            fn from(problem: $problem) -> Self {
                Self::$variant(problem)
            }
        })*

        impl Puzzle {
            fn definition(&self) -> &dyn PuzzleDefinition {
                match self {
                    $(Self::$variant(problem) => problem,)*
                }
            }
        }

        pub(crate) static FAMILIES: LazyLock<Vec<Family<Puzzle>>> =
            LazyLock::new(|| vec![$($($family(),)*)*]);

        /// `with_puzzle!(puzzle, problem => body)` evaluates `body` on the contents of a
        /// [`Puzzle`].
        ///
        /// The body is compiled for every kind of puzzle, including those that later releases add.
        /// A crate that must handle them all calls its own trait in `body`, so a new puzzle type
        /// without an implementation is a compile error.
        #[macro_export]
        macro_rules! with_puzzle {
            ($d puzzle:expr, $d name:ident => $d body:expr) => {
                match $d puzzle {
                    $($crate::Puzzle::$variant($d name) => $d body,)*
                    _ => unreachable!("the enum and this match come from one table"),
                }
            };
        }
    };
}

puzzles! { $
    /// Place coins so that each square has the right parity of neighbouring coins.
    Coins(crate::Coins) from [coins::create_family];
    /// Tile a region with dominoes.
    Domino(Region) from [domino::create_mchess_family, domino::create_family];
    /// Tile a region with copies of some pieces.
    Tile(crate::Tile) from [tile::create_family];
    /// Find a path that visits every square exactly once.
    Tour(crate::Tour) from [tour::create_family];
    /// Tile a region with dominoes and some single squares, or by the tatami rule.
    MonomerDimer(crate::MonomerDimer) from [];
    /// Assign n + 1 pigeons to n holes, with at most one in each hole.
    Pigeons(pigeons::Pigeons) from [pigeons::create_family];
    /// Match every left vertex of a bipartite graph.
    Matching(matching::Matching) from [matching::create_family];
    /// Choose edges of a regular graph so that exactly one vertex has an odd number of them.
    Tseitin(tseitin::Tseitin) from [tseitin::create_family];
}

impl Puzzle {
    /// The puzzle's region, or `None` for a graph problem.
    pub fn board(&self) -> Option<&Region> {
        self.definition().board()
    }

    /// The area of the board including removed squares, or 1 for a graph problem.
    fn total_squares(&self) -> usize {
        self.board().map_or(1, |region| region.size().area())
    }

    /// Validates `solution` against the puzzle's definition.
    ///
    /// # Errors
    /// The first rule that the solution violates.
    pub fn validate(&self, solution: &Solution) -> Result<(), RuleViolation> {
        self.definition().validate(solution)
    }

    /// Reads a solution in the form that toughnut prints, without validating it.
    ///
    /// # Errors
    /// `text` is neither a drawing of this board nor an edge list.
    pub fn parse_solution(&self, text: &str) -> Result<Solution, TextError> {
        self.definition().parse_solution(text)
    }

    /// The symbol of each square in the text form of the board, in row-major order.
    ///
    /// [`parse_solution`](Self::parse_solution) reads these symbols, arranged in rows.
    pub fn symbols(&self, solution: Option<&Solution>) -> Vec<Symbol> {
        self.definition().symbols(solution)
    }

    /// Decides the puzzle without a SAT solver, using `argument` or else the simplest that applies.
    ///
    /// # Errors
    /// The argument does not apply to this puzzle, or exceeds its limits.
    pub fn explain(&self, argument: Option<Argument>) -> Result<Explanation, ExplainError> {
        self.validate_explanation(match argument {
            None => self.definition().explain()?,
            Some(_) => explain_dominoes(self.domino_region()?, argument)?,
        })
    }

    /// Searches for a domino tiling by the algorithm of Mulmuley, Vazirani and Vazirani. A returned
    /// tiling is verified. Each failed trial halves the probability of a false negative.
    ///
    /// # Errors
    /// The puzzle is not a plain domino tiling, `trials` is 0, or the step limit is exceeded.
    pub fn isolate(&self, seed: u64, trials: u8) -> Result<Explanation, ExplainError> {
        self.validate_explanation(isolate_tiling(self.domino_region()?, seed, trials)?)
    }

    fn domino_region(&self) -> Result<&Region, ExplainError> {
        match self {
            Self::Domino(region) => Ok(region),
            _ => Err(ExplainError::NotApplicable(
                "domino arguments require an mchess: or domino: spec with no tatami= or monomers="
                    .into(),
            )),
        }
    }

    fn validate_explanation(&self, explanation: Explanation) -> Result<Explanation, ExplainError> {
        if let (Some(true), Some(solution)) = (explanation.solvable, &explanation.solution) {
            self.validate(solution)?;
        }
        Ok(explanation)
    }

    /// Whether a solution exists, if a combinatorial argument decides it.
    pub fn expected(&self) -> Option<bool> {
        let explain_answer = || self.explain(None).ok()?.solvable;
        self.definition().try_decide().or_else(explain_answer)
    }

    /// The exact number of solutions. Symmetric solutions are counted separately.
    ///
    /// `should_stop` is polled on this thread, and cancels the count by returning true.
    ///
    /// ```
    /// use std::sync::atomic::{AtomicBool, Ordering};
    ///
    /// let puzzle = "domino:8x8".parse::<toughnut_puzzles::Spec>()?.puzzle();
    /// let cancelled = AtomicBool::new(false); // Another thread may set this.
    /// let count = puzzle.count(|| cancelled.load(Ordering::Relaxed))?;
    /// assert_eq!(count.solutions.to_string(), "12988816");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// One of the [limits](toughnut_combinatorial::limits) is exceeded, or the count was cancelled.
    pub fn count(&self, should_stop: impl Fn() -> bool) -> Result<Count, CountError> {
        let mut budget = CountBudget::new(&should_stop);
        match self.find_obstruction(&budget)? {
            Some(argument) => Ok(Count::new(argument, 0_u8)),
            None => self.definition().count(&mut budget),
        }
    }

    /// Lists up to `max_count` solutions, in a deterministic order. Each has passed
    /// [`validate`](Self::validate). A shorter list is exhaustive.
    ///
    /// # Errors
    /// The errors of [`count`](Self::count). Listing and counting may fail on different puzzles.
    pub fn list(
        &self,
        max_count: usize,
        should_stop: impl Fn() -> bool,
    ) -> Result<Vec<Solution>, CountError> {
        let mut budget = CountBudget::new(&should_stop);
        if max_count == 0 || self.find_obstruction(&budget)?.is_some() {
            return Ok(Vec::new());
        }
        let capacity = (MAX_LISTED_SQUARES / self.total_squares()).max(1);
        let solutions = self
            .definition()
            .list_solutions(max_count.min(capacity + 1), &mut budget)?;
        if solutions.len() > capacity {
            return Err(CountError::LimitExceeded(format!(
                "a list has at most {MAX_LISTED_SQUARES} squares, which is {} of this puzzle",
                toughnut_common::format_count(capacity, "solution")
            )));
        }
        for solution in &solutions {
            budget.poll()?;
            let to_internal_error =
                |violation: RuleViolation| CountError::Internal(violation.to_string());
            self.validate(solution).map_err(to_internal_error)?;
        }
        Ok(solutions)
    }

    /// Returns the name of an argument that refutes the puzzle, if any. `explain` cannot be
    /// interrupted, so on very large boards only the colour count is tried.
    fn find_obstruction(&self, budget: &CountBudget) -> Result<Option<&'static str>, CountError> {
        budget.poll()?;
        if self.definition().try_decide() == Some(false) {
            return Ok(Some("colour"));
        } else if self.total_squares() > MAX_DETERMINANT_SQUARES {
            return Ok(None);
        }
        let to_internal_error = |error: ExplainError| CountError::Internal(error.to_string());
        let explanation = self.explain(None).map_err(to_internal_error)?;
        Ok((explanation.solvable == Some(false)).then_some(explanation.argument))
    }

    /// The transformations of the board, other than the identity, that map solutions to solutions.
    ///
    /// For a non-periodic board this is the full group. A periodic board may have several
    /// symmetries per square, so a small generating set is returned.
    pub fn symmetries(&self) -> Vec<Symmetry> {
        let find_generators =
            |region| symmetry::find_generators(region, &self.definition().labellings());
        self.board().map(find_generators).unwrap_or_default()
    }

    /// The objective of the puzzle's optimisation form, if it has one.
    pub fn objective(&self) -> Option<Objective> {
        self.definition().objective()
    }

    /// The value of the [`objective`](Self::objective) for `solution`, or 0 if the puzzle has no
    /// objective. A partial tiling is accepted.
    ///
    /// # Errors
    /// The first violated rule, other than complete coverage.
    pub fn cost(&self, solution: &Solution) -> Result<usize, RuleViolation> {
        self.definition().cost(solution)
    }

    /// The minimum of the [`objective`](Self::objective), if a combinatorial argument determines
    /// it.
    pub fn min_cost(&self) -> Option<usize> {
        self.definition().min_cost()
    }
}
