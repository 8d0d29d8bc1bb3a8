//! The stages of the construction: the extension of a first column, and each board of the descent.

use toughnut_boards::{Coins, Colour, Region, Size, Solution, Square, Wrap, format_list};
use toughnut_common::format_count;

use super::descent::{DescentStep, Placement, solve_descent};
use super::explain_rectangle;
use crate::ExplainError::{self, NotApplicable};
use crate::{Explanation, Stage};

/// Extends a first column, given from the top, by Lemma 2.1 of Okamoto, Salehi and Zhang. The
/// explanation has one stage. It is solvable if the extension is a solution, and otherwise leaves
/// the answer unknown.
///
/// # Errors
/// The board is not a full non-periodic rectangle with parities by colour, the column has the wrong
/// length, or it has a coin on the odd colour.
pub fn extend_first_column(
    puzzle: &Coins,
    first_column: &[bool],
) -> Result<Explanation, ExplainError> {
    let (size, odd_colour) = (require_rectangle(puzzle)?, puzzle.odd().colours()[0]);
    if first_column.len() != size.rows {
        return Err(NotApplicable(format!(
            "the first column has {}, and the board has {}",
            format_count(first_column.len(), "square"),
            format_count(size.rows, "row")
        )));
    }
    let initial_squares: Vec<_> = (0..size.rows).map(|row| Square::new(row, 0)).collect();
    if let Some(square) =
        (initial_squares.iter()).find(|s| first_column[s.row] && s.colour() == odd_colour)
    {
        return Err(NotApplicable(format!(
            "Lemma 2.1 has coins on {} squares only, and {square} is {odd_colour}",
            odd_colour.other()
        )));
    }
    let caption = format!("{size}: the extension of the first column (Lemma 2.1)");
    let extension = Placement::from_first_column(first_column, size.cols, odd_colour as usize);
    let stage = build_stage(&extension, odd_colour, caption, initial_squares);
    let coins = extension.coins();
    let mut reasons = vec![format!(
        "By Lemma 2.1 of Okamoto, Salehi and Zhang the first column forces the rest: each {odd_colour} square needs an odd number of neighbouring coins, which decides the square on its right."
    )];
    let columns: Vec<_> = stage.empty_columns.iter().map(|col| col + 1).collect();
    reasons.push(match (odd_colour, size.rows + 1) {
        (Colour::Black, _) => {
            "Proposition 2.4 is about red as the odd colour, so it promises no empty column here."
                .into()
        }
        (_, period) if columns.is_empty() => format!(
            "By Proposition 2.4 column {period} would be empty, but the board ends before it."
        ),
        (_, period) => format!(
            "By Proposition 2.4 each column whose number is a multiple of {period} is empty: {}.",
            format_list(&columns)
        ),
    });
    let result = puzzle.check_placement(&coins);
    reasons.push(match &result {
        Ok(()) => format!(
            "The last column is right too, so these {} are a solution.",
            format_count(coins.len(), "coin")
        ),
        Err(violation) => format!("This extension is no solution: {violation}."),
    });
    Ok(Explanation {
        solvable: result.is_ok().then_some(true),
        argument: "extension",
        reasons,
        solution: result.is_ok().then_some(Solution::Coins(coins)),
        stages: vec![stage],
        ..Explanation::default()
    })
}

/// Explains the descent, with one stage per board from the smallest up to `puzzle`'s board.
///
/// # Errors
/// The board is not a full non-periodic rectangle with parities by colour, the constructed
/// placement violates a bound, or both sides are odd and the odd colour is black.
pub fn explain_descent(puzzle: &Coins) -> Result<Explanation, ExplainError> {
    let size = require_rectangle(puzzle)?;
    let mut explanation = explain_rectangle::explain_rectangle(puzzle)?;
    let (Some(Solution::Coins(coins)), "descent") = (&explanation.solution, explanation.argument)
    else {
        return Err(NotApplicable(
                "the descent gives one placement, which may violate a bound, and none for odd=black if both sides are odd".into(),
            ));
    };
    puzzle.check_placement(coins)?;
    let mut stages = Vec::new();
    solve_descent(size, |step, core, extension| {
        let DescentStep {
            rows,
            cols,
            core_cols,
        } = step;
        if step.is_last() {
            let caption = format!("{rows}x{core_cols}: solved by Lemma 2.9");
            stages.push(build_stage(core, Colour::Red, caption, Vec::new()));
        }
        if core_cols < cols {
            let start = step.core_offset();
            let initial_squares = Size::flat(rows, core_cols).squares();
            let initial_squares = initial_squares
                .map(|s| Square::new(s.row, start + s.col))
                .collect();
            let source_name = match step.is_last() {
                true => format!("{rows}x{core_cols}"),
                false => format!("{core_cols}x{rows}, transposed and"),
            };
            let caption = format!("{rows}x{cols}: {source_name} extended (Proposition 2.8)");
            stages.push(build_stage(
                extension,
                Colour::Red,
                caption,
                initial_squares,
            ));
        }
    });
    if let Some(invalid_stage) = stages.iter().find(|stage| !stage.violated.is_empty()) {
        return Err(ExplainError::Internal(invalid_stage.caption.clone()));
    }
    let transforms = [
        (size.rows > size.cols).then_some("transposed"),
        (puzzle.odd().colours()[0] == Colour::Black).then_some("reflected"),
    ];
    let transforms: Vec<_> = transforms.into_iter().flatten().collect();
    stages.extend((!transforms.is_empty()).then(|| Stage {
        caption: format!("{size}: the same, {}", transforms.join(" and ")),
        size,
        coins: Solution::Coins(coins.clone()),
        initial: Vec::new(),
        empty_columns: Vec::new(),
        violated: Vec::new(),
    }));
    explanation.stages = stages;
    Ok(explanation)
}

fn require_rectangle(puzzle: &Coins) -> Result<Size, ExplainError> {
    match puzzle.is_plain_rectangle() {
        true => Ok(puzzle.region().size()),
        false => Err(NotApplicable(
            "the construction requires a non-periodic rectangle with no removed, free or planted squares"
                .into(),
        )),
    }
}

/// Builds a stage, computing its empty columns and parity violations from `placement`.
fn build_stage(
    placement: &Placement,
    odd_colour: Colour,
    caption: String,
    initial_squares: Vec<Square>,
) -> Stage {
    let size = placement.size();
    let board = Region::full(size, Wrap::Flat);
    let is_violated = |&square: &Square| {
        let adjacent_coins = board.neighbours(square).filter(|&s| placement.has_coin(s));
        (adjacent_coins.count() % 2 == 1) != (square.colour() == odd_colour)
    };
    let is_empty = |&col: &usize| {
        odd_colour == Colour::Red
            && !(0..size.rows).any(|row| placement.has_coin(Square::new(row, col)))
    };
    let periodic_columns = (size.rows..size.cols).step_by(size.rows + 1);
    Stage {
        caption,
        size,
        coins: Solution::Coins(placement.coins()),
        initial: initial_squares,
        empty_columns: periodic_columns.filter(is_empty).collect(),
        violated: size.squares().filter(is_violated).collect(),
    }
}
