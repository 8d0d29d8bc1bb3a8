//! Coins on regions, monomers, tatami, periodic boundaries, mixed pieces, and circuits, against
//! brute force.

use std::collections::BTreeSet;

use toughnut_puzzles::{Coins, Extremes, Puzzle, Square, compute_census};

use crate::brute_force::{
    self, CanonicalSolution, Cell, iter_subsets, list_placements, list_tilings, to_cell,
};
use crate::models::{DOMINO, NO_PERIOD, assert_each_at_most_one, assert_models, list_cells};
use crate::{CARD_NAMES, encode_spec};

const NON_PERIODIC: Cell = [NO_PERIOD; 3];

fn translate_cell(position: Cell, offset: [i32; 2], periods: Cell) -> Cell {
    [
        (position[0] + offset[0]).rem_euclid(periods[0]),
        (position[1] + offset[1]).rem_euclid(periods[1]),
        0,
    ]
}

fn count_neighbours(coins: &[Cell], position: Cell, periods: Cell) -> usize {
    let neighbours =
        [[0, 1], [1, 0], [0, -1], [-1, 0]].map(|offset| translate_cell(position, offset, periods));
    coins
        .iter()
        .filter(|coin| neighbours.contains(coin))
        .count()
}

fn parse_coins(spec: &str) -> Coins {
    match encode_spec(spec).puzzle().unwrap() {
        Puzzle::Coins(puzzle) => puzzle.clone(),
        other => panic!("{other:?}"),
    }
}

/// Enumerates solutions by brute force, given the spec's holes, free squares and planted coins.
fn list_solutions(spec: &str, periods: Cell) -> Vec<CanonicalSolution> {
    let (puzzle, cells) = (parse_coins(spec), list_cells(spec));
    let is_free = |position: Cell| {
        puzzle
            .needs_odd(Square::new(position[0] as usize, position[1] as usize))
            .is_none()
    };
    let planted_coins: Option<Vec<_>> = puzzle
        .planted_coins()
        .map(|coins| coins.iter().copied().map(to_cell).collect());
    let odd_sums: &[i32] = match spec {
        _ if spec.contains("odd=either") => &[0, 1],
        _ if spec.contains("odd=black") => &[0],
        _ => &[1],
    };
    let is_solution = |coins: &[Cell], odd: i32| {
        cells.iter().all(|&position| {
            let colour_parity = usize::from((position[0] + position[1]) % 2 == odd);
            let expected = planted_coins.as_ref().map_or(colour_parity, |solutions| {
                count_neighbours(solutions, position, periods) % 2
            });
            is_free(position) || count_neighbours(coins, position, periods) % 2 == expected
        })
    };
    let solutions =
        iter_subsets(&cells).filter(|coins| odd_sums.iter().any(|&odd| is_solution(coins, odd)));
    solutions.map(|coins| vec![coins]).collect()
}

const COIN_BOARDS: [(&str, Cell); 14] = [
    ("coins:3x4,remove=b2", NON_PERIODIC),
    ("coins:3x3,remove=a2+b1,odd=black", NON_PERIODIC),
    ("coins:4x4,holes=4,seed=1,odd=either", NON_PERIODIC),
    ("coins:3x4,wrap=cylinder", [NO_PERIOD, 4, NO_PERIOD]),
    (
        "coins:4x3,wrap=cylinder,odd=either",
        [NO_PERIOD, 3, NO_PERIOD],
    ),
    ("coins:2x6,wrap=torus", [NO_PERIOD, 6, NO_PERIOD]),
    ("coins:3x3,wrap=torus,odd=either", [3, 3, NO_PERIOD]),
    ("coins:3x4,wrap=torus,odd=black", [3, 4, NO_PERIOD]),
    ("coins:4x4,wrap=torus,remove=a1+b3+c2+d2", [4, 4, NO_PERIOD]),
    ("coins:3x4,free=3,seed=2", NON_PERIODIC),
    ("coins:3x3,free=2,odd=either", NON_PERIODIC),
    ("coins:2x2,free=4", NON_PERIODIC),
    ("coins:3x4,plant=3,free=4,seed=5", NON_PERIODIC),
    (
        "coins:3x4,plant=4,wrap=torus,holes=1,free=2",
        [3, 4, NO_PERIOD],
    ),
];

#[test]
fn coin_models_on_regions_equal_brute_force() {
    for (board, periods) in COIN_BOARDS {
        let expected = list_solutions(board, periods);
        for keys in [
            "xor=direct",
            "xor=native,cut=3",
            "cut=3",
            "xor=tree,cut=4",
            "order=diagonals",
        ] {
            assert_models(&format!("{board},{keys}"), &expected);
        }
        let census = compute_census(&parse_coins(board));
        assert_eq!(census.solution_count, expected.len().into(), "{board}");
        let iter_counts = || expected.iter().map(|coins| coins[0].len());
        let extremes = iter_counts().min().zip(iter_counts().max());
        assert_eq!(
            census.extremes,
            extremes.map_or(Extremes::None, |(min, max)| Extremes::Known { min, max }),
            "{board}"
        );
    }
}

#[test]
fn coins_within_bounds_in_each_cardinality_encoding() {
    for (board, periods) in COIN_BOARDS.into_iter().chain([("coins:3x3", NON_PERIODIC)]) {
        let solutions = list_solutions(board, periods);
        let iter_counts = || solutions.iter().map(|coins| coins[0].len());
        let Some((min, max)) = iter_counts().min().zip(iter_counts().max()) else {
            continue;
        };
        let mut bounds = vec![
            ("at-most=min".to_owned(), 0..=min),
            ("at-least=max".to_owned(), max..=99),
            ("at-least=max+1".to_owned(), max + 1..=99),
            ("at-least=min+1,at-most=min+1".to_owned(), min + 1..=min + 1),
            ("at-least=min+2,at-most=min+3".to_owned(), min + 2..=min + 3),
        ];
        bounds.extend((min > 0).then(|| ("at-most=min-1".to_owned(), 0..=min - 1)));
        for (keys, count_range) in bounds {
            let mut expected = solutions.clone();
            expected.retain(|coins| count_range.contains(&coins[0].len()));
            for (card, order) in CARD_NAMES
                .into_iter()
                .zip(["rows", "columns"].into_iter().cycle())
            {
                assert_models(
                    &format!("{board},{keys},card={card},order={order}"),
                    &expected,
                );
            }
            assert!(
                encode_spec(&format!("{board},{keys}"))
                    .puzzle()
                    .unwrap()
                    .expected()
                    .is_some(),
                "{board},{keys}"
            );
        }
    }
}

#[test]
fn the_seed_selects_the_requested_number_of_squares() {
    let puzzle = parse_coins("coins:9x9,holes=5,free=20,plant=11,seed=3");
    let free_squares = puzzle
        .region()
        .squares()
        .filter(|&square| puzzle.needs_odd(square).is_none());
    let planted_coins: BTreeSet<_> = puzzle.planted_coins().unwrap().iter().collect();
    assert_eq!(
        (
            puzzle.region().area(),
            free_squares.count(),
            planted_coins.len()
        ),
        (76, 20, 11)
    );
    assert_ne!(
        puzzle.planted_coins(),
        parse_coins("coins:9x9,holes=5,free=20,plant=11,seed=4").planted_coins()
    );
}

fn is_tatami(tiling: &CanonicalSolution, periods: Cell) -> bool {
    let find_tile = |position| tiling.iter().position(|tile| tile.contains(&position));
    tiling.iter().flatten().all(|&position| {
        let block = [[0, 0], [0, 1], [1, 0], [1, 1]]
            .map(|offset| find_tile(translate_cell(position, offset, periods)));
        block.into_iter().flatten().collect::<BTreeSet<_>>().len() < 4
    })
}

#[test]
fn monomer_and_tatami_models_equal_brute_force() {
    for (board, periods) in [
        ("domino:1x4", NON_PERIODIC),
        ("domino:2x4", NON_PERIODIC),
        ("domino:3x3", NON_PERIODIC),
        ("domino:3x4,remove=b2", NON_PERIODIC),
        ("domino:3x3,remove=a2+b1", NON_PERIODIC),
        ("domino:2x3,wrap=cylinder", [NO_PERIOD, 3, NO_PERIOD]),
        ("domino:3x3,wrap=torus", [3, 3, NO_PERIOD]),
    ] {
        let cells = list_cells(board);
        let mut tiles = list_placements(&cells, &DOMINO, periods);
        tiles.extend(cells.iter().map(|&position| vec![position]));
        let solutions = list_tilings(&cells, &tiles);
        for (monomer_count, card) in (0..=cells.len()).zip(CARD_NAMES.into_iter().cycle()) {
            let mut expected = solutions.clone();
            expected.retain(|tiling| {
                tiling.iter().filter(|tile| tile.len() == 1).count() == monomer_count
            });
            let card = if monomer_count > 0 {
                format!(",card={card}")
            } else {
                String::new()
            };
            for tatami in ["no", "yes"] {
                expected.retain(|tiling| tatami == "no" || is_tatami(tiling, periods));
                let spec = format!("{board},monomers={monomer_count},tatami={tatami}{card}");
                assert_models(&spec, &expected);
                assert_models(
                    &format!("{spec},encoding=mccarthy,order=columns"),
                    &expected,
                );
                assert_eq!(
                    encode_spec(&spec).puzzle().unwrap().expected(),
                    Some(!expected.is_empty()),
                    "{spec}"
                );
            }
        }
    }
}

/// The expected counts are from Erickson, Ruskey, Schurch and Woodcock.
#[test]
fn tatami_tilings_have_the_published_counts() {
    for (spec, count) in [
        ("domino:2x8,tatami=yes", 19),
        ("domino:5x6,tatami=yes", 2),
        ("domino:7x10,tatami=yes", 0),
        ("domino:4x4,tatami=yes,monomers=4", 32),
        ("domino:5x5,tatami=yes,monomers=5", 80),
    ] {
        let encoding = encode_spec(spec);
        let input_count = toughnut_constraints::Problem::variables(&encoding);
        assert_eq!(
            toughnut_oracle::enumerate_models(&encoding.formula(), input_count).len(),
            count,
            "{spec}"
        );
    }
}

#[test]
fn periodic_and_mixed_tilings_equal_brute_force() {
    let to_cells =
        |squares: &[[i32; 2]]| -> Vec<Cell> { squares.iter().map(|&[r, c]| [r, c, 0]).collect() };
    let (i3, l3) = (
        to_cells(&[[0, 0], [0, 1], [0, 2]]),
        to_cells(&[[0, 0], [0, 1], [1, 0]]),
    );
    let (l4, t4) = (
        to_cells(&[[0, 0], [0, 1], [0, 2], [1, 0]]),
        to_cells(&[[0, 0], [0, 1], [0, 2], [1, 1]]),
    );
    let (s4, i4) = (
        to_cells(&[[0, 0], [0, 1], [1, 1], [1, 2]]),
        to_cells(&[[0, 0], [0, 1], [0, 2], [0, 3]]),
    );
    let (n5, domino) = (
        to_cells(&[[0, 0], [0, 1], [1, 1], [1, 2], [1, 3]]),
        DOMINO.to_vec(),
    );
    for (board, periods, shapes) in [
        ("tile:3x3,piece=I3,wrap=torus", [3, 3, NO_PERIOD], vec![&i3]),
        ("tile:3x3,piece=L3,wrap=torus", [3, 3, NO_PERIOD], vec![&l3]),
        ("tile:3x4,piece=S4,wrap=torus", [3, 4, NO_PERIOD], vec![&s4]),
        ("tile:3x4,piece=I4,wrap=torus", [3, 4, NO_PERIOD], vec![&i4]),
        (
            "tile:2x4,piece=T4,wrap=cylinder",
            [NO_PERIOD, 4, NO_PERIOD],
            vec![&t4],
        ),
        (
            "tile:4x4,piece=I3,wrap=cylinder,remove=b2",
            [NO_PERIOD, 4, NO_PERIOD],
            vec![&i3],
        ),
        (
            "tile:4x3,piece=N5,wrap=cylinder,remove=a1+a4",
            [NO_PERIOD, 3, NO_PERIOD],
            vec![&n5],
        ),
        ("tile:3x4,piece=L4+T4", NON_PERIODIC, vec![&l4, &t4]),
        ("tile:3x4,piece=J4+L4", NON_PERIODIC, vec![&l4]),
        ("tile:3x3,piece=I2+L3", NON_PERIODIC, vec![&domino, &l3]),
        ("tile:1x5,piece=I3+I4", NON_PERIODIC, vec![&i3, &i4]),
        (
            "tile:3x3,piece=I3+T4,wrap=torus,remove=a1+b2",
            [3, 3, NO_PERIOD],
            vec![&i3, &t4],
        ),
    ] {
        let cells = list_cells(board);
        let placements = shapes
            .iter()
            .flat_map(|shape| list_placements(&cells, shape, periods))
            .collect();
        let expected = list_tilings(&cells, &placements);
        assert_each_at_most_one(board, &expected);

        // The validator accepts exactly the brute-force placements.
        let encoding = encode_spec(board);
        for piece in iter_subsets(&cells).filter(|piece| (1..=5).contains(&piece.len())) {
            let squares = piece
                .iter()
                .map(|position| Square::new(position[0] as usize, position[1] as usize));
            let cost = encoding
                .puzzle()
                .unwrap()
                .cost(&toughnut_puzzles::Solution::Tiling(vec![squares.collect()]));
            assert_eq!(
                cost.is_ok(),
                placements.contains(&piece),
                "{board}: {piece:?}"
            );
        }
    }
}

#[test]
fn closed_tour_models_equal_brute_force() {
    for board in [
        "tour:1x1",
        "tour:1x2",
        "tour:1x4",
        "tour:2x3",
        "tour:3x3",
        "tour:3x3,remove=b2",
        "tour:2x4,remove=a1+d1",
    ] {
        let mut expected = brute_force::list_tours(&list_cells(board));
        expected.retain(|path| brute_force::are_adjacent(path[0][0], path[path.len() - 1][0]));
        assert_each_at_most_one(&format!("{board},closed=yes"), &expected);
        assert_eq!(
            encode_spec(&format!("{board},closed=yes"))
                .puzzle()
                .unwrap()
                .expected(),
            Some(!expected.is_empty())
        );
    }
    let mut circuits = brute_force::list_tours(&list_cells("tour:3x4"));
    circuits.retain(|path| {
        path[0] == [[1, 1, 0]] && brute_force::are_adjacent(path[0][0], path[11][0])
    });
    assert_models("tour:3x4,from=r2c2,closed=yes", &circuits);
    for (to, last) in [
        ("r1c2", [0, 1, 0]),
        ("r2c1", [1, 0, 0]),
        ("r3c4", [2, 3, 0]),
    ] {
        let mut expected = circuits.clone();
        expected.retain(|path| path[11] == [last]);
        assert_models(&format!("tour:3x4,from=r2c2,to={to},closed=yes"), &expected);
    }
}
