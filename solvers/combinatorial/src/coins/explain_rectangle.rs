//! Explains the coin problem of Okamoto, Salehi and Zhang on a full rectangle.

use toughnut_boards::{Coins, Colour, Size, Solution, Square, format_list};
use toughnut_common::format_count;

use super::descent::{DescentStep, compute_descent, construct_placement};
use super::diagonals;
use super::spectrum::{self, SpectrumDetail};
use crate::{ExplainError, Explanation};

pub(super) fn explain_rectangle(puzzle: &Coins) -> Result<Explanation, ExplainError> {
    let size = puzzle.region().size();
    let odd_colour = puzzle.odd().colours()[0];
    let (argument, mut reasons, coins) = if let Some((reasons, coins)) =
        solve_by_descent(size, odd_colour)
    {
        ("descent", reasons, coins)
    } else if let Some(systems) = diagonals::solve_both_colours(size, odd_colour) {
        let reason = "Both sides are odd, so no reflection turns the paper's red-odd placement into a \
            black-odd one. This one follows from the diagonals, which the edges tie into billiard paths.";
        let coins = systems
            .iter()
            .flat_map(|system| system.place_coins(|_| false))
            .collect();
        ("diagonals", vec![reason.into()], coins)
    } else {
        return explain_contradiction(puzzle, odd_colour);
    };
    let allowed_range = puzzle.allowed_range();
    if !allowed_range.contains(&coins.len()) {
        return Ok(explain_bounds(
            puzzle,
            *allowed_range.start(),
            *allowed_range.end(),
        ));
    }
    reasons.push(format_summary(&coins, odd_colour));
    Ok(Explanation::solved(
        argument,
        reasons,
        Solution::Coins(coins),
    ))
}

fn format_summary(coins: &[Square], odd_colour: Colour) -> String {
    format!(
        "With {}, every {odd_colour} square has an odd number on its neighbours and every {} square an even number.",
        format_count(coins.len(), "coin"),
        odd_colour.other()
    )
}

/// Constructs the placement by descent. Reflecting an even side swaps the colours.
fn solve_by_descent(size: Size, odd_colour: Colour) -> Option<(Vec<String>, Vec<Square>)> {
    let reflect_square: fn(Size, Square) -> Square = match odd_colour {
        Colour::Red => |_, square| square,
        Colour::Black if size.rows.is_multiple_of(2) => {
            |size, s| Square::new(size.rows - 1 - s.row, s.col)
        }
        Colour::Black if size.cols.is_multiple_of(2) => {
            |size, s| Square::new(s.row, size.cols - 1 - s.col)
        }
        Colour::Black => return None,
    };
    let steps = compute_descent(size);
    let mut board_names: Vec<_> = steps
        .iter()
        .map(|step| format!("{}x{}", step.rows, step.cols))
        .collect();
    if let Some(last) = steps.last().filter(|last| last.core_cols != last.cols) {
        board_names.push(format!(
            "{}x{}",
            last.rows.min(last.core_cols),
            last.rows.max(last.core_cols)
        ));
    }
    let mut reasons = vec![format!(
        "The descent of Okamoto, Salehi and Zhang: {}.",
        board_names.join(" -> ")
    )];
    reasons.extend(steps.iter().map(|&step| describe_step(step)));
    if odd_colour == Colour::Black {
        reasons.push("Reflecting an even side then swaps the colours.".into());
    }
    Some((
        reasons,
        construct_placement(size)
            .into_iter()
            .map(|coin| reflect_square(size, coin))
            .collect(),
    ))
}

fn describe_step(step: DescentStep) -> String {
    let DescentStep {
        rows,
        cols,
        core_cols,
    } = step;
    if core_cols == cols {
        return format!("Lemma 2.9 solves {rows}x{cols}.");
    }
    let source_note = if step.is_last() {
        ", which Lemma 2.9 gives"
    } else {
        ""
    };
    format!(
        "{cols} = {core_cols} (mod {}), so {rows}x{cols} extends a solution of {rows}x{core_cols}{source_note}.",
        rows + 1
    )
}

fn explain_contradiction(puzzle: &Coins, odd_colour: Colour) -> Result<Explanation, ExplainError> {
    let squares =
        diagonals::find_contradiction(puzzle.region().size(), odd_colour).unwrap_or_default();
    super::explain_region::check_contradiction(puzzle, false, &squares)?;
    let reasons = vec![
        format!(
            "Each marked {odd_colour} square needs an odd number of neighbouring coins. There are {} of them, so the numbers add up to an odd total.",
            squares.len()
        ),
        "But every square is next to an even number of marked squares, so every coin adds an even amount.".into(),
        format!("The marked squares: {}.", format_list(&squares)),
    ];
    Ok(Explanation::unsolvable("parity", reasons).with_marked(squares))
}

fn explain_bounds(puzzle: &Coins, min_coins: usize, max_coins: usize) -> Explanation {
    let size = puzzle.region().size();
    let mut reasons = Vec::new();
    for &odd_colour in puzzle.odd().colours() {
        // `AllCounts` is needed only if the bounds lie strictly between the extremes.
        for detail in [SpectrumDetail::Extremes, SpectrumDetail::AllCounts] {
            let Some(systems) = diagonals::solve_both_colours(size, odd_colour) else {
                reasons.push(format!("There is no {odd_colour}-odd solution."));
                break;
            };
            let Some(spectra) = spectrum::compute_spectra(systems, detail) else {
                return Explanation::unknown(
                    "The coin counts of this board exceed the state limit.",
                );
            };
            let (min, max) = spectrum::sum_extremes(&spectra);
            let range_message = format!(
                "The {odd_colour}-odd solutions have from {min} to {}",
                format_count(max, "coin")
            );
            let [black, red] = &spectra;
            let count_split = black.counts().iter().find_map(|&black_count| {
                let &red_count = red
                    .counts()
                    .get(red.lower_bound(min_coins.saturating_sub(black_count)))?;
                (black_count + red_count <= max_coins).then_some((black_count, red_count))
            });
            if let Some((black_count, red_count)) = count_split {
                let coins = [
                    black.find_placement(black_count),
                    red.find_placement(red_count),
                ]
                .concat();
                let reasons = vec![
                    format!("{range_message}."),
                    format_summary(&coins, odd_colour),
                ];
                return Explanation::solved("census", reasons, Solution::Coins(coins));
            }
            if detail == SpectrumDetail::AllCounts || max_coins < min || max < min_coins {
                reasons.push(format!(
                    "{range_message}, and none has a number that the spec allows."
                ));
                break;
            }
        }
    }
    Explanation::unsolvable("census", reasons)
}
