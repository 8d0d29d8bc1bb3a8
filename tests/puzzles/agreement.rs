//! Compares the answers of `explain` with those of CaDiCaL on the encoded formulas.

use toughnut::backends::{Answer, Backend, Cadical, Task};
use toughnut::encoders::Encoding;
use toughnut::puzzles::Spec;

/// Asserts that `explain` and CaDiCaL agree and that any model is valid. Returns the answer.
fn solve_and_compare(spec: &Spec) -> bool {
    let encoding = Encoding::new(spec).unwrap();
    let is_satisfiable = match Cadical::default()
        .solve(&Task::new(&encoding.formula()))
        .unwrap()
    {
        Answer::Sat(model) => {
            assert_eq!(
                encoding
                    .puzzle()
                    .unwrap()
                    .validate(&encoding.decode(&model).unwrap()),
                Ok(()),
                "{spec}"
            );
            true
        }
        Answer::Unsat(_) => false,
        Answer::Unknown(reason) => panic!("{spec}: {reason}"),
    };
    assert_eq!(
        encoding.puzzle().unwrap().explain(None).unwrap().solvable,
        Some(is_satisfiable),
        "{spec}"
    );
    is_satisfiable
}

/// Returns the number of solvable instances and the total instance count of `specs`.
fn count_solvable(specs: impl IntoIterator<Item = impl AsRef<str>>) -> (usize, usize) {
    let specs: Vec<_> = specs
        .into_iter()
        .flat_map(|text| Spec::expand(text.as_ref()).unwrap())
        .collect();
    (
        specs.iter().filter(|spec| solve_and_compare(spec)).count(),
        specs.len(),
    )
}

fn format_square(index: usize) -> String {
    format!("r{}c{}", index / 8 + 1, index % 8 + 1)
}

#[test]
fn answers_agree_for_all_pairs_of_removed_squares() {
    let pairs = (0..64).flat_map(|a| {
        (0..a).map(move |b| {
            format!(
                "domino:8x8,remove={}+{}",
                format_square(a),
                format_square(b)
            )
        })
    });
    assert_eq!(count_solvable(pairs), (1024, 2016));
}

#[test]
fn answers_agree_on_random_regions() {
    for spec in [
        "domino:8x8,hole-pairs=5,seed=1..200",
        "domino:6x7,holes=4,seed=1..200,encoding=mccarthy,amo=mixed",
        "domino:7x6,wrap=cylinder,hole-pairs=5,seed=1..200,shuffle=1",
        "domino:6x5,wrap=cylinder,holes=6,seed=1..200,amo=bitwise",
        "domino:7x7,wrap=torus,holes=11,seed=1..200,amo=sequential",
    ] {
        let (solvable_count, total_count) = count_solvable([spec]);
        assert!(
            total_count == 200 && 0 < solvable_count && solvable_count < total_count,
            "{spec}: {solvable_count}"
        );
    }
}

#[test]
fn straight_trominoes_tile_four_of_the_one_hole_boards() {
    assert_eq!(
        count_solvable(
            (0..64).map(|index| format!("tile:8x8,piece=I3,remove={}", format_square(index)))
        ),
        (4, 64)
    );
}

#[test]
fn de_bruijns_cube_has_no_tiling() {
    assert_eq!(
        count_solvable(["tile:6x6x6,piece=1x2x4,amo=sequential"]),
        (0, 1)
    );
}

#[test]
fn answers_agree_on_rectangles_and_boxes() {
    for spec in [
        "tile:1..9x1..9,piece=2x3",
        "tile:1..8x1..8,piece=1x4",
        "tile:2..4x2..4x2..4,piece=1x2x2",
    ] {
        let (solvable_count, total_count) = count_solvable([spec]);
        assert!(0 < solvable_count && solvable_count < total_count, "{spec}");
    }
}

#[test]
fn answers_agree_on_corner_tours() {
    assert_eq!(
        count_solvable(["tour:6x6,from=a1,to=f6", "tour:8x8,from=a1,to=h8"]),
        (0, 2)
    );
    assert_eq!(
        count_solvable(["tour:6x6,from=a1,to=f1", "tour:5x5,from=a1,to=e5"]),
        (2, 2)
    );
}

#[test]
fn answers_agree_on_numbrix() {
    let parse_spec = |grid: &str| Spec::with_drawing("tour:file=numbrix.txt", grid).unwrap();
    let grid =
        "1 . . . . 36\n. 11 . . 26 .\n. . 15 22 . .\n. . 16 21 . .\n. 8 . . 29 .\n6 . . . . 31";
    assert!(solve_and_compare(&parse_spec(grid)));
    assert!(!solve_and_compare(&parse_spec(&grid.replace("16", "34"))));
}

#[test]
fn answers_agree_on_coin_boards() {
    assert_eq!(count_solvable(["coins:1..13x1..13"]), (169, 169));
    for spec in [
        "coins:1..13x1..13,odd=black,xor=chain",
        "coins:9x9,at-most=8..16",
        "coins:10x10,odd=either,at-least=56..64",
    ] {
        let (solvable_count, total_count) = count_solvable([spec]);
        assert!(0 < solvable_count && solvable_count < total_count, "{spec}");
    }
}

#[test]
fn answers_agree_on_tatami_tilings() {
    let boards = (1..=6)
        .flat_map(|row_count| (row_count..=7).map(move |column_count| (row_count, column_count)));
    let specs = boards.map(|(row_count, column_count)| {
        format!(
            "domino:{row_count}x{column_count},tatami=yes,monomers=0..{}",
            (row_count * column_count).min(column_count + 3)
        )
    });
    let (solvable_count, total_count) = count_solvable(specs);
    assert!(0 < solvable_count && solvable_count < total_count);
    // An n x n board has a tatami tiling for each monomer count m <= n with the parity of n.
    assert_eq!(
        count_solvable([
            "domino:12,tatami=yes,monomers=0..12/2",
            "domino:11,tatami=yes,monomers=1..11/2"
        ]),
        (13, 13)
    );
}

#[test]
fn the_other_families_have_both_answers() {
    for spec in [
        "coins:3..9x3..9,wrap=cylinder+torus,odd=all",
        "coins:9x9,holes=1..8,seed=1..10,odd=black",
        "coins:8x8,free=14,plant=12,seed=1..3,at-most=8..12",
        "domino:7x7,wrap=torus,holes=9,seed=1..20,monomers=0..2/2",
        "tour:4..5x4..5,closed=yes,from=b2",
        "matching:30x31,edges=75,seed=1..40",
    ] {
        let (solvable_count, total_count) = count_solvable([spec]);
        assert!(
            0 < solvable_count && solvable_count < total_count,
            "{spec}: {solvable_count} of {total_count}"
        );
    }
}

#[test]
fn weight_arguments_are_sound() {
    let specs = Spec::expand("tile:7x7,piece=I3,wrap=all,holes=1..4/3,seed=1..6").unwrap();
    let specs = specs
        .into_iter()
        .chain(["tile:5x5,piece=I2,wrap=torus,holes=1".parse().unwrap()]);
    let has_weight_argument =
        |spec: &Spec| spec.puzzle().explain(None).unwrap().argument == "weights";
    let refuted_specs: Vec<_> = specs.filter(has_weight_argument).collect();
    assert!(!refuted_specs.is_empty() && !refuted_specs.iter().any(solve_and_compare));
}
