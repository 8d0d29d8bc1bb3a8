//! Specs, the text form of boards and solutions, and the table of all puzzles. The rules on boards
//! are in `toughnut-boards`, and the algorithms in `toughnut-combinatorial`.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.
//!
//! A [`Spec`] names a [`Puzzle`]. The puzzle validates a [`Solution`] by its definition, and
//! [explains](Puzzle::explain) its answer by the classical arguments. It also
//! [counts](Puzzle::count) and [lists](Puzzle::list) its solutions.
//!
//! ```
//! use toughnut_puzzles::Spec;
//!
//! let puzzle = "domino:2x3".parse::<Spec>()?.puzzle();
//! let tiling = puzzle.parse_solution("<-> ^\n<-> v")?;
//! assert!(puzzle.validate(&tiling).is_ok());
//!
//! let mutilated = "mchess:8".parse::<Spec>()?.puzzle();
//! assert_eq!(mutilated.explain(None)?.solvable, Some(false));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod coins;
mod constraints;
mod definition;
mod domino;
mod graph;
pub mod limits;
mod matching;
mod notation;
mod pigeons;
mod puzzle;
mod random;
mod spec;
mod syntax;
mod tile;
mod tour;
mod tseitin;
mod user_family;

pub use definition::Objective;
pub use matching::Matching;
pub use notation::{Symbol, TextError, read_text};
pub use pigeons::Pigeons;
pub use puzzle::Puzzle;
pub use random::RandomFormula;
pub use spec::{Spec, register_family};
pub use syntax::{SpecError, SpecProblem};
pub use toughnut_boards::{
    Coins, Colour, Direction, MonomerDimer, OddColour, Piece, Region, RuleViolation, Size,
    Solution, Square, Symmetry, Tile, Tour, Wrap,
};
pub use toughnut_combinatorial::{
    Argument, Census, Count, CountError, ExplainError, Explanation, Extremes, Heights, Stage,
    Weights, compute_census, explain_descent, extend_first_column, find_extremes,
};
pub use toughnut_common::choices::{
    AtMostOne, Cardinality, DominoEncoding, EncodingOptions, PseudoBoolean, SquareOrder,
    SymmetryBreaking, XorEncoding,
};
pub use tseitin::Tseitin;
pub use user_family::{Generator, GeneratorCall, is_spec_identifier};
