//! A bounded backtracking search for a tatami tiling. The tatami rule prunes enough to make it
//! exhaustive on small boards. The budget counts steps, so the result is deterministic.

use toughnut_boards::monomer_dimer::{MonomerDimer, are_distinct, get_corner_block};
use toughnut_boards::{Direction, Square};

const MAX_STEPS: usize = 3_000_000;
const UNCOVERED: usize = usize::MAX;
/// The tiles that may cover a square: a domino to each side, or a monomer.
const CHOICES: [Option<Direction>; 5] = [
    Some(Direction::Right),
    Some(Direction::Down),
    Some(Direction::Left),
    Some(Direction::Up),
    None,
];

pub(super) enum TatamiResult {
    Found(Vec<Vec<Square>>),
    Exhausted,
    OutOfBudget,
}

/// Branches on the first uncovered square, in order along the board's short side.
pub(super) fn search_tiling(puzzle: &MonomerDimer) -> TatamiResult {
    let (region, size) = (puzzle.region(), puzzle.region().size());
    let mut squares: Vec<_> = region.squares().collect();
    if size.cols > size.rows {
        squares.sort_by_key(|square| square.col);
    }
    let mut tile_indices = vec![UNCOVERED; size.area()];
    let violates_rule = |tile_indices: &[usize], square: Square| {
        let get_adjacent = |square, side| region.get_adjacent(square, side);
        let (above, left) = (
            get_adjacent(square, Direction::Up),
            get_adjacent(square, Direction::Left),
        );
        let corners = [
            Some(square),
            above,
            left,
            above.and_then(|s| get_adjacent(s, Direction::Left)),
        ];
        let blocks = corners
            .into_iter()
            .filter_map(|corner| get_corner_block(region, corner?));
        let mut tiles = blocks.map(|block| block.map(|s| tile_indices[size.index(s)]));
        tiles.any(|tiles| !tiles.contains(&UNCOVERED) && are_distinct(tiles))
    };
    // Each placed tile's two squares, its index in `squares`, and the next choice to try.
    let mut trail: Vec<([Square; 2], usize, usize)> = Vec::new();
    let (mut position, mut choice, mut monomers_left) = (0, 0, puzzle.monomer_count());
    for _ in 0..MAX_STEPS + 8 * size.area() {
        let must_backtrack = match (squares.get(position), CHOICES.get(choice)) {
            (None, _) if monomers_left == 0 => {
                let to_tile =
                    |([a, b], ..): ([Square; 2], _, _)| if a == b { vec![a] } else { vec![a, b] };
                return TatamiResult::Found(trail.into_iter().map(to_tile).collect());
            }
            (None, _) | (_, None) => true,
            (Some(&square), _) if tile_indices[size.index(square)] != UNCOVERED => {
                position += 1;
                false
            }
            (Some(&square), Some(&side)) => {
                choice += 1;
                let other = side.map_or((monomers_left > 0).then_some(square), |side| {
                    region.neighbour(square, side)
                });
                other
                    .filter(|&other| tile_indices[size.index(other)] == UNCOVERED)
                    .is_some_and(|other| {
                        let tile = [square, other];
                        tile.iter()
                            .for_each(|&s| tile_indices[size.index(s)] = trail.len());
                        monomers_left -= usize::from(square == other);
                        trail.push((tile, position, std::mem::take(&mut choice)));
                        tile.iter()
                            .any(|&square| violates_rule(&tile_indices, square))
                    })
            }
        };
        if must_backtrack {
            let Some((tile, saved_position, next_choice)) = trail.pop() else {
                return TatamiResult::Exhausted;
            };
            tile.iter()
                .for_each(|&s| tile_indices[size.index(s)] = UNCOVERED);
            monomers_left += usize::from(tile[0] == tile[1]);
            (position, choice) = (saved_position, next_choice);
        }
    }
    TatamiResult::OutOfBudget
}
