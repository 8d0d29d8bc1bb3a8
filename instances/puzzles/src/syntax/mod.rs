//! The grammar of specs, `family:size[,key=value]...`, which all families share.

mod board;
mod combinations;
mod error;
mod family;
mod fields;
mod key;
mod options;
mod values;

pub(crate) use board::{BoardBuilder, HOLE_PAIRS, HOLES, REMOVE, WRAP, parse_box_size};
pub(crate) use combinations::Combinations;
pub use error::{SpecError, SpecProblem};
pub(crate) use family::{Family, PuzzleBuilder};
pub(crate) use fields::{FamilySyntax, SpecFields, parse_count, split_sides};
pub(crate) use key::{ChoiceKey, FILE, SEED, SpecKey, ValueKind};
pub(crate) use options::{
    AMO, CARD, CUT, ENCODING, ORDER, PB, SHUFFLE, SYMMETRY, XOR, parse_options,
};
pub(crate) use values::SpecValues;
