//! The spec keys that select an encoding and do not affect the puzzle.

use toughnut_common::choices::*;

use super::error::SpecProblem::{self, Invalid};
use super::key::{ChoiceKey, SpecKey};
use super::values::SpecValues;

pub(crate) const ENCODING: ChoiceKey<DominoEncoding> = ChoiceKey {
    name: "encoding",
    values: &[
        ("edge", DominoEncoding::Edge),
        ("mccarthy", DominoEncoding::McCarthy),
    ],
};
pub(crate) const AMO: ChoiceKey<AtMostOne> = ChoiceKey {
    name: "amo",
    values: AtMostOne::BY_NAME,
};
pub(crate) const CARD: ChoiceKey<Cardinality> = ChoiceKey {
    name: "card",
    values: Cardinality::BY_NAME,
};
pub(crate) const PB: ChoiceKey<PseudoBoolean> = ChoiceKey {
    name: "pb",
    values: PseudoBoolean::BY_NAME,
};
pub(crate) const XOR: ChoiceKey<XorEncoding> = ChoiceKey {
    name: "xor",
    values: XorEncoding::BY_NAME,
};
pub(crate) const ORDER: ChoiceKey<SquareOrder> = ChoiceKey {
    name: "order",
    values: &[
        ("rows", SquareOrder::Rows),
        ("columns", SquareOrder::Columns),
        ("diagonals", SquareOrder::Diagonals),
    ],
};
pub(crate) const SYMMETRY: ChoiceKey<SymmetryBreaking> = ChoiceKey {
    name: "symmetry",
    values: &[
        ("none", SymmetryBreaking::None),
        ("lex", SymmetryBreaking::Lex),
    ],
};
pub(crate) const CUT: SpecKey = SpecKey::number("cut");
pub(crate) const SHUFFLE: SpecKey = SpecKey::number("shuffle");

/// Parses the encoding options, after the puzzle's keys. Rejects a key that would have no effect.
pub(crate) fn parse_options(
    values: &mut SpecValues,
    has_bound: bool,
) -> Result<EncodingOptions, SpecProblem> {
    let mut options = EncodingOptions::default();
    options.dominoes = values.parse_choice(&ENCODING)?;
    options.at_most_one = values.parse_encoding(&AMO, AtMostOne::User)?;
    options.cardinality = values.parse_encoding(&CARD, Cardinality::User)?;
    options.pseudo_boolean = values.parse_encoding(&PB, PseudoBoolean::User)?;
    (options.xor, options.xor_cut_length) =
        (values.parse_choice(&XOR)?, values.parse_count("cut")?);
    (options.seed, options.shuffle) = (values.parse_seed()?, values.parse_number("shuffle")?);
    (options.order, options.symmetry) = (
        values.parse_choice(&ORDER)?,
        values.parse_choice(&SYMMETRY)?,
    );
    let is_seeded = values.is_seeded || options.at_most_one == AtMostOne::Mixed;
    Err(Invalid(match options.xor_cut_length {
        _ if values.get("seed").is_some() && !is_seeded => {
        "seed= only affects random squares, random edges and amo=mixed; shuffle= permutes a formula".into()
        }
        _ if values.get("card").is_some() && !has_bound => {
            "card= encodes a bound, but none is set: use at-most= or at-least= for coins, or monomers= for dominoes".into()
        }
        Some(..3) => "cut= must be at least 3, since each XOR chunk needs two linking literals".into(),
        Some(cut) if cut > MAX_DIRECT_XOR_LENGTH && options.xor != XorEncoding::Native => format!(
            "cut= can be at most {MAX_DIRECT_XOR_LENGTH}, since an XOR of n literals needs 2^(n-1) clauses"
        ),
        _ => return Ok(options),
    }))
}
