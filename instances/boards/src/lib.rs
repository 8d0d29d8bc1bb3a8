//! Boards, and the definitions and validators of the puzzles on them.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.
//!
//! It depends on no code that finds or encodes solutions, so a validator cannot share a bug with it.

mod coins;
pub mod cover;
mod list_format;
pub mod monomer_dimer;
mod piece;
mod region;
mod solution;
mod square;
pub mod symmetry;
mod tile;
pub mod tiling;
mod tour;
mod violation;

pub use coins::{CoinRules, Coins, OddColour};
pub use list_format::format_list;
pub use monomer_dimer::MonomerDimer;
pub use piece::Piece;
pub use region::{Direction, Region, Wrap};
pub use solution::Solution;
pub use square::{Colour, Size, Square};
pub use symmetry::Symmetry;
pub use tile::Tile;
pub use tour::{Tour, manhattan_distance};
pub use violation::RuleViolation;
