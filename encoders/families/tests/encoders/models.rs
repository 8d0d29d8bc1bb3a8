//! In every encoding, the models are the puzzle's solutions, one for one.

use toughnut_constraints::Problem;

use crate::brute_force::{self, CanonicalSolution, Cell, canonicalise, collect_sorted};
use crate::{AMO_NAMES, encode_spec};

pub const NO_PERIOD: i32 = 1000;
pub const DOMINO: [Cell; 2] = [[0, 0, 0], [0, 1, 0]];

pub fn list_cells(spec: &str) -> Vec<Cell> {
    encode_spec(spec)
        .puzzle()
        .unwrap()
        .board()
        .unwrap()
        .squares()
        .map(brute_force::to_cell)
        .collect()
}

/// Also compares `validate` and `explain` with the brute-force solutions in `expected`.
pub fn assert_models(spec: &str, expected: &[CanonicalSolution]) {
    let encoding = encode_spec(spec);
    let puzzle = encoding.puzzle().unwrap();
    // A shuffle hides which variables are input variables, so it needs an encoding with no others.
    let models = toughnut_oracle::enumerate_models(&encoding.formula(), encoding.variables());
    let solutions: Vec<_> = models
        .iter()
        .map(|model| encoding.decode(model).unwrap())
        .collect();
    assert_eq!(
        collect_sorted(solutions.iter().map(canonicalise)),
        collect_sorted(expected.to_vec()),
        "{spec}"
    );
    for solution in &solutions {
        assert_eq!(puzzle.validate(solution), Ok(()), "{spec}");
    }
    let solvable = puzzle.explain(None).unwrap().solvable;
    assert!(
        solvable == Some(!expected.is_empty()) || solvable.is_none() && expected.is_empty(),
        "{spec}"
    );
}

pub fn assert_each_at_most_one(spec: &str, expected: &[CanonicalSolution]) {
    let base_spec = format!("{spec},amo=pairwise");
    for amo in AMO_NAMES {
        assert_models(&format!("{spec},amo={amo}"), expected);
    }
    for keys in ["shuffle=3", "order=columns", "order=diagonals,shuffle=4"] {
        assert_models(&format!("{base_spec},{keys}"), expected);
    }
}

#[test]
fn domino_models_equal_brute_force() {
    for (board, periods) in [
        ("mchess:1x2", [NO_PERIOD, NO_PERIOD]),
        ("mchess:1x6", [NO_PERIOD, NO_PERIOD]),
        ("mchess:2", [NO_PERIOD, NO_PERIOD]),
        ("mchess:3", [NO_PERIOD, NO_PERIOD]),
        ("mchess:4", [NO_PERIOD, NO_PERIOD]),
        ("mchess:3x4", [NO_PERIOD, NO_PERIOD]),
        ("mchess:5x4", [NO_PERIOD, NO_PERIOD]),
        ("domino:1x1", [NO_PERIOD, NO_PERIOD]),
        ("domino:4x4", [NO_PERIOD, NO_PERIOD]),
        ("domino:4x5,remove=b2+c2", [NO_PERIOD, NO_PERIOD]),
        ("domino:4x4,remove=a2+b1+c3+d4", [NO_PERIOD, NO_PERIOD]),
        ("domino:4x5,hole-pairs=2,seed=4", [NO_PERIOD, NO_PERIOD]),
        ("domino:2x2,wrap=torus", [2, 2]),
        ("domino:4x1,wrap=torus", [4, 1]),
        ("domino:2x3,wrap=cylinder", [NO_PERIOD, 3]),
        ("domino:3x4,wrap=cylinder,remove=a1+b1", [NO_PERIOD, 4]),
        ("domino:3x4,wrap=torus", [3, 4]),
        ("domino:3x3,wrap=torus,remove=r1c2", [3, 3]),
    ] {
        let cells = list_cells(board);
        let expected = brute_force::list_tilings(
            &cells,
            &brute_force::list_placements(&cells, &DOMINO, [periods[0], periods[1], NO_PERIOD]),
        );
        for kind in ["edge", "mccarthy"] {
            assert_each_at_most_one(&format!("{board},encoding={kind}"), &expected);
        }
    }
}

#[test]
fn the_brute_force_finds_the_known_counts() {
    let board = list_cells("domino:4x4");
    assert_eq!(
        brute_force::list_tilings(
            &board,
            &brute_force::list_placements(&board, &DOMINO, [NO_PERIOD; 3])
        )
        .len(),
        36
    );
    assert_eq!(brute_force::list_tours(&list_cells("tour:3x3")).len(), 40);
}

#[test]
fn tile_models_equal_brute_force() {
    let to_cells =
        |squares: &[[i32; 2]]| -> Vec<Cell> { squares.iter().map(|&[r, c]| [r, c, 0]).collect() };
    let corner = to_cells(&[[0, 0], [0, 1], [1, 0]]);
    let block = to_cells(&[[0, 0], [0, 1], [1, 0], [1, 1]]);
    for (board, shape) in [
        (
            "tile:4x4,piece=I3,remove=a1",
            to_cells(&[[0, 0], [0, 1], [0, 2]]),
        ),
        (
            "tile:4x4,piece=I3,remove=b2",
            to_cells(&[[0, 0], [0, 1], [0, 2]]),
        ),
        ("tile:3x4,piece=L3", corner.clone()),
        ("tile:3x3,piece=L3", corner.clone()),
        ("tile:4x4,piece=L3,remove=b3", corner.clone()),
        ("tile:2x2x2,piece=L3,remove=r1c1+r2c2l2", corner),
        (
            "tile:4x4,piece=T4",
            to_cells(&[[0, 0], [0, 1], [0, 2], [1, 1]]),
        ),
        (
            "tile:4x4,piece=L4",
            to_cells(&[[0, 0], [0, 1], [0, 2], [1, 0]]),
        ),
        (
            "tile:3x4,piece=S4,remove=a1+a2+d2+d3",
            to_cells(&[[0, 0], [0, 1], [1, 1], [1, 2]]),
        ),
        (
            "tile:2x5,piece=P5",
            to_cells(&[[0, 0], [0, 1], [1, 0], [1, 1], [2, 0]]),
        ),
        ("tile:4x4,piece=O4", block.clone()),
        ("tile:1x4,piece=O4", block.clone()),
        ("tile:2x2x4,piece=1x2x2", block),
        (
            "tile:5x6,piece=3x2",
            to_cells(&[[0, 0], [0, 1], [0, 2], [1, 0], [1, 1], [1, 2]]),
        ),
        ("tile:2x2x3,piece=1x2", DOMINO.to_vec()),
    ] {
        let cells = list_cells(board);
        assert_each_at_most_one(
            board,
            &brute_force::list_tilings(
                &cells,
                &brute_force::list_placements(&cells, &shape, [NO_PERIOD; 3]),
            ),
        );
    }
}

#[test]
fn tour_models_equal_brute_force() {
    for (board, from, to) in [
        ("tour:1x1", None, None),
        ("tour:2x3", None, None),
        ("tour:3x3,remove=b2", None, None),
        ("tour:3x3,from=r1c1", Some([0, 0, 0]), None),
        ("tour:3x3,to=r1c2", None, Some([0, 1, 0])),
        (
            "tour:3x4,from=r1c1,to=r3c4",
            Some([0, 0, 0]),
            Some([2, 3, 0]),
        ),
        (
            "tour:2x4,from=r1c2,to=r2c2",
            Some([0, 1, 0]),
            Some([1, 1, 0]),
        ),
    ] {
        let mut expected = brute_force::list_tours(&list_cells(board));
        expected.retain(|path| {
            from.is_none_or(|c| path[0] == [c]) && to.is_none_or(|c| path[path.len() - 1] == [c])
        });
        assert_each_at_most_one(board, &expected);
    }
}

#[test]
fn coin_models_equal_brute_force() {
    for size in [
        "1x1", "1x2", "1x3", "5x1", "2x2", "2x3", "3x3", "2x5", "4x4", "3x5",
    ] {
        let cells = list_cells(&format!("coins:{size}"));
        let [black, red] = [0, 1].map(|odd| brute_force::list_coin_solutions(&cells, odd));
        for (odd, expected) in [
            ("either", [&red[..], &black].concat()),
            ("red", red),
            ("black", black),
        ] {
            let base_spec = format!("coins:{size},odd={odd}");
            for xor in [
                "direct",
                "chain",
                "tree",
                "native",
                "direct,shuffle=1",
                "native,shuffle=2",
            ] {
                assert_models(&format!("{base_spec},xor={xor}"), &expected);
            }
            for limit in 0..=cells.len() + 1 {
                for (keys, count_range) in [
                    (format!("at-most={limit}"), 0..=limit),
                    (format!("at-least={limit},xor=tree"), limit..=usize::MAX),
                    (
                        format!("at-least={limit},at-most={},xor=native", limit + 1),
                        limit..=limit + 1,
                    ),
                ] {
                    let mut bounded_solutions = expected.clone();
                    bounded_solutions.retain(|coins| count_range.contains(&coins[0].len()));
                    assert_models(&format!("{base_spec},{keys}"), &bounded_solutions);
                }
            }
        }
    }
}
