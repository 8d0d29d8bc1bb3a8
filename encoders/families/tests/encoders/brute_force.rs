//! All solutions of a small puzzle, computed directly from its definition. It takes only the set of
//! squares from the code under test.

use std::collections::BTreeSet;

use toughnut_puzzles::{Solution, Square};

/// Row, column and layer.
pub type Cell = [i32; 3];
/// A solution as cell groups: one for all coins or edges, one per piece, or one per tour step.
pub type CanonicalSolution = Vec<Vec<Cell>>;

pub fn to_cell(square: Square) -> Cell {
    [square.row, square.col, square.layer].map(|index| index as i32)
}

pub fn canonicalise(solution: &Solution) -> CanonicalSolution {
    let to_group = |squares: &Vec<Square>| collect_sorted(squares.iter().copied().map(to_cell));
    match solution {
        Solution::Coins(coins) => vec![to_group(coins)],
        Solution::Tiling(pieces) => collect_sorted(pieces.iter().map(to_group)),
        Solution::Tour(visits) => {
            let sorted_visits = collect_sorted(visits.iter().map(|&(square, step)| (step, square)));
            sorted_visits
                .into_iter()
                .map(|(_, square)| vec![to_cell(square)])
                .collect()
        }
        Solution::Edges(edges) => vec![collect_sorted(
            edges.iter().map(|&(a, b)| [a as i32, b as i32, 0]),
        )],
        _ => panic!("a new kind of solution needs a brute force"),
    }
}

pub fn collect_sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort();
    items
}

pub fn are_adjacent(a: Cell, b: Cell) -> bool {
    (0..3).map(|axis| (a[axis] - b[axis]).abs()).sum::<i32>() == 1
}

/// Yields every subset of `items`, preserving their order.
pub fn iter_subsets<T: Copy>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    let to_subset = |bits: u32| {
        (0..items.len())
            .filter(|i| bits >> i & 1 == 1)
            .map(|i| items[i])
            .collect()
    };
    (0..1 << items.len()).map(to_subset)
}

/// Squares whose row and column sum to `odd_parity` (mod 2) need an odd number of neighbouring
/// coins.
pub fn list_coin_solutions(cells: &[Cell], odd_parity: i32) -> Vec<CanonicalSolution> {
    let is_solution = |coins: &Vec<Cell>| {
        cells.iter().all(|&c| {
            (coins.iter().filter(|&&coin| are_adjacent(c, coin)).count() % 2 == 1)
                == ((c[0] + c[1]) % 2 == odd_parity)
        })
    };
    iter_subsets(cells)
        .filter(is_solution)
        .map(|coins| vec![collect_sorted(coins)])
        .collect()
}

/// All placements of `shape` under rotation and reflection, with coordinates taken modulo
/// `periods`.
pub fn list_placements(cells: &[Cell], shape: &[Cell], periods: Cell) -> BTreeSet<Vec<Cell>> {
    let transforms: [fn(Cell) -> Cell; 3] = [
        |[a, b, c]| [b, c, a],
        |[a, b, c]| [b, a, c],
        |[a, b, c]| [-a, b, c],
    ];
    let mut shapes = BTreeSet::new();
    let mut stack = vec![shape.to_vec()];
    while let Some(shape) = stack.pop() {
        if shapes.insert(shape.clone()) {
            stack
                .extend(transforms.map(|transform| shape.iter().copied().map(transform).collect()));
        }
    }
    let translate =
        |shape: &Vec<Cell>, anchor: Cell| {
            collect_sorted(shape.iter().map(|c| {
                [0, 1, 2].map(|i| (c[i] - shape[0][i] + anchor[i]).rem_euclid(periods[i]))
            }))
        };
    let pieces = shapes
        .iter()
        .flat_map(|shape| cells.iter().map(move |&anchor| translate(shape, anchor)));
    pieces
        .filter(|piece| {
            piece.iter().all(|c| cells.contains(c))
                && piece.windows(2).all(|pair| pair[0] != pair[1])
        })
        .collect()
}

pub fn list_tilings(cells: &[Cell], placements: &BTreeSet<Vec<Cell>>) -> Vec<CanonicalSolution> {
    let Some(first) = cells.first() else {
        return vec![Vec::new()];
    };
    let candidates = placements
        .iter()
        .filter(|piece| piece.contains(first) && piece.iter().all(|c| cells.contains(c)));
    let extend_tiling = |piece: &Vec<Cell>| {
        let remaining_cells: Vec<_> = cells
            .iter()
            .copied()
            .filter(|c| !piece.contains(c))
            .collect();
        let piece = piece.clone();
        list_tilings(&remaining_cells, placements)
            .into_iter()
            .map(move |tiling| collect_sorted(tiling.into_iter().chain([piece.clone()])))
    };
    candidates.flat_map(extend_tiling).collect()
}

pub fn list_tours(cells: &[Cell]) -> Vec<CanonicalSolution> {
    let mut paths: Vec<Vec<Cell>> = vec![Vec::new()];
    for _ in cells {
        let extend_path = |path: &Vec<Cell>| -> Vec<_> {
            let next_cells = cells.iter().filter(|&c| {
                !path.contains(c) && path.last().is_none_or(|&last| are_adjacent(last, *c))
            });
            next_cells.map(|&c| [&path[..], &[c]].concat()).collect()
        };
        paths = paths.iter().flat_map(extend_path).collect();
    }
    paths
        .into_iter()
        .map(|path| path.into_iter().map(|c| vec![c]).collect())
        .collect()
}
