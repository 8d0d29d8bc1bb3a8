use toughnut_puzzles::Spec;

use crate::{build_puzzle, explain_spec, validate_text};

#[test]
fn on_an_even_square_a_tour_joins_exactly_the_squares_of_different_colours() {
    // Itai, Papadimitriou and Szwarcfiter: with both sides at least 4, colour is the only obstacle.
    let squares: Vec<_> = build_puzzle("tour:6x6")
        .board()
        .unwrap()
        .squares()
        .collect();
    for (from, to) in squares
        .iter()
        .flat_map(|a| squares.iter().map(move |b| (a, b)))
        .filter(|(a, b)| a < b)
    {
        let spec = format!("tour:6x6,from={from},to={to}");
        assert_eq!(
            explain_spec(&spec).solvable,
            Some(from.colour() != to.colour()),
            "{spec}"
        );
    }
}

#[test]
fn search_finds_tours_on_large_boards() {
    for spec in [
        "tour:200x301",
        "tour:100x100,from=r1c1,to=r100c1",
        "tour:51x51,from=r1c1,to=r51c51",
        "tour:40x40,to=r17c20",
    ] {
        assert_eq!(explain_spec(spec).solvable, Some(true), "{spec}");
    }
}

#[test]
fn each_obstruction_is_named() {
    for (grid, argument) in [
        ("X . X\n. . .\nX . X", "colour"),
        (". 1 .\n. . .\n. . .", "colour"),
        ("1 . .\n4 . .\n. . 2", "colour"),
        ("1 . . 2\n. . . .", "distance"),
        (". . X X . .", "connection"),
        (". . . .\nX . . X\n. . . .", "dead-ends"),
    ] {
        let explanation = Spec::with_drawing("tour:file=grid", grid)
            .unwrap()
            .puzzle()
            .explain(None)
            .unwrap();
        assert_eq!(
            (explanation.solvable, explanation.argument),
            (Some(false), argument),
            "{grid}"
        );
    }
}

#[test]
fn violations_name_the_rule() {
    assert_eq!(validate_text("tour:2x2", "1 2\n4 3"), "valid");
    assert_eq!(
        validate_text("tour:2x2", "1 2\n3 4"),
        "step 2 on r1c2 and the next on r2c1 are not neighbours"
    );
    assert_eq!(validate_text("tour:2x2", "1 2\n. 3"), "r2c1 is not visited");
    assert_eq!(
        validate_text("tour:2x2", "1 2\n2 3"),
        "r1c2 and r2c1 are both step 2"
    );
    assert_eq!(
        validate_text("tour:2x2", "1 2\n5 3"),
        "r2c1 is step 5, but the steps run from 1 to 4"
    );
    assert_eq!(
        validate_text("tour:2x2,from=a1", "1 2\n4 3"),
        "step 1 must be on r2c1 and is on r1c1"
    );
}
