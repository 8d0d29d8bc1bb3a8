//! A bounded backtracking search for a tiling. Its budget counts steps, so it is deterministic.

use toughnut_boards::{Region, Square};

const MAX_STEPS: usize = 3_000_000;
/// The budget grows with the number of candidate placements per square, up to this cap.
const MAX_CANDIDATES: usize = 48;

/// Searches for a tiling. A periodic board is first tried without wrapping, which is much faster.
pub(super) fn search_tiling(
    region: &Region,
    orientations: &[Vec<Square>],
) -> Option<Vec<Vec<Square>>> {
    let first_anchors = orientations
        .iter()
        .map(|squares| (&squares[..], squares[0]));
    let all_anchors = orientations
        .iter()
        .flat_map(|squares| squares.iter().map(|&anchor| (&squares[..], anchor)));
    let flat_region = region.without_wrap();
    backtrack_placements(&flat_region, &first_anchors.collect::<Vec<_>>()).or_else(|| {
        backtrack_placements(
            (!region.is_flat()).then_some(region)?,
            &all_anchors.collect::<Vec<_>>(),
        )
    })
}

/// Branches on the first uncovered square in row-major order, until the budget is exhausted. A
/// candidate is an orientation and the anchor square that is placed there.
fn backtrack_placements(
    region: &Region,
    candidates: &[(&[Square], Square)],
) -> Option<Vec<Vec<Square>>> {
    let size = region.size();
    let mut is_uncovered: Vec<_> = size
        .squares()
        .map(|square| region.contains(square))
        .collect();
    let mut budget = MAX_STEPS + size.area() * (candidates.len().min(MAX_CANDIDATES) + 2);
    // Each placed piece, with its position and the index of the next candidate to try.
    let mut trail: Vec<(Vec<Square>, usize, usize)> = Vec::new();
    let (mut position, mut choice) = (0, 0);
    while position < size.area() {
        budget = budget.checked_sub(1)?;
        if !is_uncovered[position] {
            position += 1;
        } else if let Some(&(orientation, anchor)) = candidates.get(choice) {
            choice += 1;
            let start = size.square(position);
            let squares = orientation
                .iter()
                .map_while(|&square| region.translate(square, anchor, start));
            let fit_count = squares
                .clone()
                .take_while(|&s| is_uncovered[size.index(s)])
                .count();
            budget = budget.saturating_sub(fit_count / 8);
            if fit_count == orientation.len() {
                squares
                    .clone()
                    .for_each(|square| is_uncovered[size.index(square)] = false);
                trail.push((squares.collect(), position, std::mem::take(&mut choice)));
            }
        } else {
            let (squares, saved_position, next_choice) = trail.pop()?;
            squares
                .iter()
                .for_each(|&square| is_uncovered[size.index(square)] = true);
            (position, choice) = (saved_position, next_choice);
        }
    }
    Some(trail.into_iter().map(|(squares, ..)| squares).collect())
}
