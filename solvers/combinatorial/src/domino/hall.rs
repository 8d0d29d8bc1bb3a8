//! A small set of squares that violates Hall's condition.

use toughnut_boards::{Region, Square};

use super::certificate::Certificate;
use super::matching::BlossomMatching;

/// Finds the smallest Hall violator reachable by alternating paths from one `uncovered` square.
///
/// The size bound grows in rounds, so that small sets are found before time is spent on large ones.
/// A round ends after a number of steps that is linear in the board's area.
pub(super) fn find_violator(
    region: &Region,
    matching: &BlossomMatching,
    uncovered: &[Square],
) -> Option<Certificate> {
    let size = region.size();
    let mut is_reached = vec![false; size.area()];
    let mut best_violator = None;
    let mut size_bound = 16;
    while best_violator.is_none() && !uncovered.is_empty() {
        let mut step_count = 0;
        for &root in uncovered {
            let (mut squares, mut neighbours) = (vec![root], Vec::new());
            let mut queue_head = 0;
            while let Some(&square) = squares
                .get(queue_head)
                .filter(|_| squares.len() < size_bound)
            {
                queue_head += 1;
                for neighbour in region.neighbours(square) {
                    if !std::mem::replace(&mut is_reached[size.index(neighbour)], true) {
                        neighbours.push(neighbour);
                        squares.extend(matching.mate(neighbour));
                    }
                }
            }
            neighbours
                .iter()
                .for_each(|&square| is_reached[size.index(square)] = false);
            if queue_head == squares.len() {
                size_bound = queue_head;
                squares.sort_unstable();
                neighbours.sort_unstable();
                best_violator = Some(Certificate::Hall {
                    squares,
                    neighbours,
                });
            }
            step_count += queue_head;
            if step_count > 2 * size.area() + 10_000 {
                break;
            }
        }
        size_bound *= 16;
    }
    best_violator
}
