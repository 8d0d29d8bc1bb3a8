//! `mchess:` and `domino:` specs.

use toughnut_common::format_count;

use crate::MonomerDimer;
use crate::Region;
use crate::SpecProblem::{self, Invalid};
use crate::syntax::{
    AMO, CARD, ENCODING, FILE, HOLE_PAIRS, HOLES, ORDER, REMOVE, SEED, SHUFFLE, SYMMETRY, WRAP,
};
use crate::syntax::{
    BoardBuilder, ChoiceKey, Family, FamilySyntax, PuzzleBuilder, SpecKey, SpecValues,
};

const TATAMI: ChoiceKey<bool> = ChoiceKey::flag("tatami");

pub(crate) fn create_mchess_family<P: From<Region>>() -> Family<P> {
    let keys = [
        ENCODING.to_key(),
        AMO.to_key(),
        ORDER.to_key(),
        SYMMETRY.to_key(),
        SEED,
        SHUFFLE,
    ];
    Family {
        syntax: FamilySyntax::new("mchess:8", keys),
        parse_spec: parse_mchess_spec,
    }
}

fn parse_mchess_spec<P: From<Region>>(
    values: &mut SpecValues,
) -> Result<PuzzleBuilder<P>, SpecProblem> {
    let mut board = BoardBuilder::from_values(values, 2)?;
    let size = board.size;
    if size.area() == 1 {
        return Err(Invalid("a 1x1 board has no two corners to remove".into()));
    }
    board
        .removed
        .extend([size.square(0), size.square(size.area() - 1)]);
    let mut builder = PuzzleBuilder::new(size, move || board.build());
    if size.rows == size.cols {
        builder.size_text = size.rows.to_string();
    }
    Ok(builder)
}

pub(crate) fn create_family<P: From<Region> + From<MonomerDimer>>() -> Family<P> {
    let keys = [
        FILE,
        WRAP.to_key(),
        REMOVE,
        HOLES,
        HOLE_PAIRS,
        TATAMI.to_key(),
        SpecKey::number("monomers"),
        ENCODING.to_key(),
        AMO.to_key(),
        CARD.to_key(),
        ORDER.to_key(),
        SYMMETRY.to_key(),
        SEED,
        SHUFFLE,
    ];
    let syntax = FamilySyntax::new("domino:8x8,remove=a1+b1", keys);
    Family { syntax, parse_spec }
}

fn parse_spec<P: From<Region> + From<MonomerDimer>>(
    values: &mut SpecValues,
) -> Result<PuzzleBuilder<P>, SpecProblem> {
    let board = BoardBuilder::from_values(values, 2)?;
    match (
        values.parse_choice(&TATAMI)?,
        values.parse_count("monomers")?.unwrap_or(0),
    ) {
        (_, monomer_count) if monomer_count > board.area() => Err(Invalid(format!(
            "monomers={monomer_count} exceeds the board's {}",
            format_count(board.area(), "square")
        ))),
        (false, 0) => Ok(PuzzleBuilder::new(board.size, move || board.build())),
        (is_tatami, monomer_count) => Ok(PuzzleBuilder {
            has_bound: monomer_count > 0,
            ..PuzzleBuilder::new(board.size, move || {
                MonomerDimer::new(board.build(), monomer_count, is_tatami)
            })
        }),
    }
}
