//! Encodes puzzles as clauses, and decodes models to solutions.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.
//!
//! A puzzle, or a [`Problem`](toughnut_constraints::Problem) that the user defines, emits
//! high-level [constraints](toughnut_constraints::Constraint). One stage
//! [lowers](toughnut_lowering::lower) them to clauses, and the writers of richer formats write them
//! natively.
//!
//! The same spec gives the same clauses in every release and on every platform.
//!
//! ```
//! use toughnut_families::Encoding;
//!
//! let encoding = Encoding::new(&"mchess:15".parse()?)?;
//! assert_eq!(encoding.formula().gbd_hash(), "ec84eecb124c63d4757e083dd0e5a9ff");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answers;
mod auxiliary_names;
mod encoding;
mod exclusion;
mod grid;
mod lex_leader;
mod limit;
mod origins;
mod puzzle_constraints;
mod puzzle_encoders;
mod random;
mod spec_comments;
mod variable_role;

pub use answers::{AnswerError, InvalidAnswer, OptimiserAnswer, VerifiedAnswer};
pub use auxiliary_names::AuxiliaryRoles;
pub use encoding::{EncodeError, Encoding};
pub use exclusion::ExclusionError;
pub use limit::{MAX_ENCODED_CLAUSES, TooLarge};
pub use puzzle_encoders::Goal;
pub use spec_comments::{ROW_PREFIX, SpecCommentError, parse_spec_comments};
