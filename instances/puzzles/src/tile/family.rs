//! `tile:` specs.

use crate::Piece;
use crate::SpecProblem::{self, Invalid};
use crate::Tile;
use crate::limits::{MAX_PIECE_SQUARES, MAX_PIECES};
use crate::syntax::{self, BoardBuilder, Family, FamilySyntax, PuzzleBuilder, SpecKey, SpecValues};
use crate::syntax::{AMO, FILE, HOLES, ORDER, REMOVE, SEED, SHUFFLE, SYMMETRY, WRAP};

pub(crate) fn create_family<P: From<Tile>>() -> Family<P> {
    let piece_key = SpecKey::text("piece", "L4+T4+2x3+1x2x4");
    let keys = [
        FILE,
        piece_key,
        WRAP.to_key(),
        REMOVE,
        HOLES,
        AMO.to_key(),
        ORDER.to_key(),
        SYMMETRY.to_key(),
        SEED,
        SHUFFLE,
    ];
    let syntax = FamilySyntax::new("tile:8x8,piece=I3,remove=c3", keys);
    Family { syntax, parse_spec }
}

fn parse_spec<P: From<Tile>>(values: &mut SpecValues) -> Result<PuzzleBuilder<P>, SpecProblem> {
    let board = BoardBuilder::from_values(values, 3)?;
    let create_missing_error =
        || Invalid("a tiling needs a piece, such as piece=L3 or piece=1x4".into());
    let names: Vec<_> = values
        .get("piece")
        .ok_or_else(create_missing_error)?
        .split('+')
        .collect();
    if names.len() > MAX_PIECES {
        return Err(SpecProblem::TooLarge {
            subject: "different pieces",
            limit: MAX_PIECES,
        });
    }
    let mut pieces: Vec<_> = names
        .into_iter()
        .map(|name| parse_piece(name.trim()))
        .collect::<Result<_, _>>()?;
    pieces.sort_by_key(Piece::to_string);
    if let Some(pair) = pieces.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(Invalid(format!("the piece {} is specified twice", pair[0])));
    }
    let names: Vec<_> = pieces.iter().map(Piece::to_string).collect();
    values.set_canonical("piece", names.join("+"));
    Ok(PuzzleBuilder::new(board.size, move || {
        Tile::new(board.build(), pieces.clone())
    }))
}

fn parse_piece(name: &str) -> Result<Piece, SpecProblem> {
    if !name.starts_with(|first: char| first.is_ascii_digit()) {
        return Piece::from_name(name)
            .ok_or_else(|| SpecProblem::unknown("piece", name, Piece::names()));
    }
    let sides = syntax::split_sides(name);
    if !matches!(sides.len(), 2 | 3) {
        return Err(Invalid(
            "a rectangular piece is written 2x3, or 1x2x4".into(),
        ));
    }
    Ok(Piece::brick(syntax::parse_box_size(
        &sides,
        "squares in a piece",
        MAX_PIECE_SQUARES,
    )?))
}
