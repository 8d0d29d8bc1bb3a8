//! Decides a tiling problem, trying the simplest argument first.

use toughnut_boards::{Piece, Solution, Square, Tile};
use toughnut_common::format_count;

use super::{bricks, colouring, golomb, search, weights};
use crate::{ExplainError, Explanation, domino};

pub(super) fn explain_tiling(puzzle: &Tile) -> Result<Explanation, ExplainError> {
    let (region, pieces, size) = (puzzle.region(), puzzle.pieces(), puzzle.region().size());
    if puzzle.has_only_dominoes() {
        return domino::explain(region, None);
    }
    let orientations = puzzle.orientations();
    if let Some(reason) = refute_by_area(puzzle, &orientations) {
        return Ok(Explanation::unsolvable("area", vec![reason]));
    }
    let mut full_box_bricks = pieces
        .iter()
        .filter_map(Piece::sides)
        .filter(|_| region.area() == size.area());
    if let Some(pieces) = full_box_bricks.find_map(|brick| bricks::tile_box(size, brick)) {
        let method = "The board splits into slabs one piece thick, and those into rows";
        return Ok(explain_solution("slabs", method, pieces));
    }
    if let [piece] = pieces
        && let Some(brick) = piece.sides().filter(|_| region.is_box())
        && let Some(reason) = bricks::find_obstruction(size, brick)
    {
        let colouring_proof = colouring::find_colouring(puzzle, &orientations).unwrap_or_default();
        let reasons = [vec![reason], colouring_proof.reasons].concat();
        return Ok(Explanation::unsolvable("de-bruijn-klarner", reasons)
            .with_marked(colouring_proof.marked));
    }
    if let Some(pieces) = golomb::find_tiling(puzzle) {
        let method =
            "Golomb's induction: a piece at the centre leaves each quarter with one square missing";
        return Ok(explain_solution("golomb", method, pieces));
    }
    let run_search = || {
        search::search_tiling(region, &orientations)
            .map(|pieces| explain_solution("search", "A short search finds a tiling", pieces))
    };
    let explanation = match colouring::find_colouring(puzzle, &orientations).or_else(run_search) {
        None => weights::find_weights(puzzle, &orientations)?,
        explanation => explanation,
    };
    Ok(explanation.unwrap_or_else(|| {
        Explanation::unknown(
            "None of the colourings tried forbids a tiling, and a short search finds none.",
        )
    }))
}

fn refute_by_area(puzzle: &Tile, orientations: &[Vec<Square>]) -> Option<String> {
    let (area, size) = (puzzle.region().area(), puzzle.region().size());
    let mut areas: Vec<_> = puzzle.pieces().iter().map(Piece::area).collect();
    areas.sort_unstable();
    areas.dedup();
    // The coin-change problem: which numbers of squares are sums of the areas?
    let mut is_sum = vec![true];
    for total in 1..=area {
        is_sum.push(
            areas
                .iter()
                .any(|&piece_area| piece_area <= total && is_sum[total - piece_area]),
        );
    }
    let names: Vec<_> = areas.iter().map(usize::to_string).collect();
    match &names[..] {
        [piece_area] if !is_sum[area] => Some(format!(
            "A piece covers {piece_area} squares, which does not divide the region's {area}."
        )),
        _ if !is_sum[area] => Some(format!(
            "A piece covers {} squares, and no sum of those is the region's {area}.",
            names.join(" or ")
        )),
        _ => (orientations.is_empty() && area > 0).then(|| {
            format!(
                "The piece {} does not fit in {size}, however it is turned.",
                puzzle.format_names()
            )
        }),
    }
}

fn explain_solution(argument: &'static str, method: &str, pieces: Vec<Vec<Square>>) -> Explanation {
    let reason = format!(
        "{method}. It takes {}.",
        format_count(pieces.len(), "piece")
    );
    Explanation::solved(argument, vec![reason], Solution::Tiling(pieces))
}
