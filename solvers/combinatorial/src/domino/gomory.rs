//! Gomory's theorem: holes of opposite colours cut a cycle through the board into even paths.

use toughnut_boards::{Region, Size, Square};

/// A Hamiltonian cycle: down the first column, then back up the rows in alternating directions.
pub(crate) fn build_cycle(size: Size) -> Option<Vec<Square>> {
    let Size { rows, cols, .. } = size;
    if rows < 2 || cols < 2 || size.area() % 2 == 1 {
        return None;
    }
    if rows % 2 == 1 {
        let transposed_cycle = build_cycle(Size::flat(cols, rows))?;
        return Some(
            transposed_cycle
                .into_iter()
                .map(|s| Square::new(s.col, s.row))
                .collect(),
        );
    }
    let first_column = (0..rows).map(|row| Square::new(row, 0));
    let traverse_row = |row: usize| {
        (1..cols).map(move |col| Square::new(row, if row % 2 == 1 { col } else { cols - col }))
    };
    Some(
        first_column
            .chain((0..rows).rev().flat_map(traverse_row))
            .collect(),
    )
}

/// Tiles the paths between the removed squares, if all of them have even length.
pub(super) fn tile_cycle(region: &Region, cycle: &[Square]) -> Option<Vec<Vec<Square>>> {
    let mut walk = cycle.to_vec();
    walk.rotate_left(
        cycle
            .iter()
            .position(|&square| !region.contains(square))
            .unwrap_or(0),
    );
    let mut dominoes = Vec::new();
    for path in walk.split(|&square| !region.contains(square)) {
        if path.len() % 2 == 1 {
            return None;
        }
        dominoes.extend(path.chunks(2).map(<[_]>::to_vec));
    }
    Some(dominoes)
}
