//! `tour:` specs.

use std::collections::HashSet;

use toughnut_common::format_count;

use crate::SpecProblem::{self, Invalid};
use crate::Square;
use crate::Tour;
use crate::notation::Drawing;
use crate::syntax::{AMO, FILE, ORDER, REMOVE, SEED, SHUFFLE, SYMMETRY};
use crate::syntax::{
    BoardBuilder, ChoiceKey, Family, FamilySyntax, PuzzleBuilder, SpecKey, SpecValues,
};

const CLOSED: ChoiceKey<bool> = ChoiceKey::flag("closed");

pub(crate) fn create_family<P: From<Tour>>() -> Family<P> {
    let (from_key, to_key) = (SpecKey::text("from", "a1"), SpecKey::text("to", "h1"));
    // A tour's at-most-one constraints have one literal per square, so the pairwise encoding would
    // be cubic in the area.
    let amo_key = AMO.to_key().with_default("sequential");
    let keys = [
        FILE,
        REMOVE,
        from_key,
        to_key,
        CLOSED.to_key(),
        amo_key,
        ORDER.to_key(),
        SYMMETRY.to_key(),
        SEED,
        SHUFFLE,
    ];
    let syntax = FamilySyntax {
        parse_drawing: Drawing::parse_numbrix,
        ..FamilySyntax::new("tour:8x8,from=a1,to=h1", keys)
    };
    Family { syntax, parse_spec }
}

fn parse_spec<P: From<Tour>>(values: &mut SpecValues) -> Result<PuzzleBuilder<P>, SpecProblem> {
    let board = BoardBuilder::from_values(values, 2)?;
    let (clues, is_closed) = (parse_clues(&board, values)?, values.parse_choice(&CLOSED)?);
    Ok(PuzzleBuilder::new(board.size, move || {
        Tour::new(board.build(), clues.clone(), is_closed)
    }))
}

fn parse_clues(
    board: &BoardBuilder,
    values: &mut SpecValues,
) -> Result<Vec<(Square, usize)>, SpecProblem> {
    let last_step = board.area();
    if last_step == 0 {
        return Err(Invalid("a tour needs at least one square".into()));
    }
    let mut clues: Vec<_> = values
        .drawing
        .iter()
        .flat_map(|drawing| drawing.clues())
        .collect();
    for (key, step) in [("from", 1), ("to", last_step)] {
        match values.parse_squares(key, board.size)?[..] {
            [] => {}
            [square] => clues.push((square, step)),
            _ => return Err(Invalid(format!("{key}= takes one square"))),
        }
    }
    clues.sort_by_key(|&(square, step)| (step, square));
    clues.dedup();
    let mut used_squares = HashSet::new();
    for (index, &(square, step)) in clues.iter().enumerate() {
        let cause = match clues.get(index + 1) {
            _ if board.is_removed(square) => "that square is removed".into(),
            _ if step > last_step => {
                format!("the board has only {}", format_count(last_step, "square"))
            }
            _ if !used_squares.insert(square) => "an earlier step uses that square".into(),
            Some(&(other, other_step)) if other_step == step => {
                format!("it is also fixed to {other}")
            }
            _ => continue,
        };
        return Err(Invalid(format!(
            "step {step} is fixed to {square}, but {cause}"
        )));
    }
    Ok(clues)
}
