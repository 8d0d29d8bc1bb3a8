use crate::{build_puzzle, explain_spec, list_pairs, validate_text};

#[test]
fn i_trominoes_allow_four_hole_positions_and_l_trominoes_all() {
    let names = ('a'..='h').flat_map(|file| (1..=8).map(move |rank| format!("{file}{rank}")));
    for name in names {
        let is_solvable =
            |piece| explain_spec(&format!("tile:8x8,piece={piece},remove={name}")).solvable;
        assert_eq!(
            is_solvable("I3"),
            Some(["c3", "c6", "f3", "f6"].contains(&name.as_str())),
            "{name}"
        );
        assert_eq!(is_solvable("L3"), Some(true), "{name}");
    }
    assert_eq!(
        explain_spec("tile:128,piece=L3,remove=r77c5").argument,
        "golomb"
    );
}

#[test]
fn rectangles_follow_de_bruijn_and_klarner() {
    for (a, b) in list_pairs(6).filter(|(a, b)| a <= b) {
        let is_sum = |side: usize| (0..=side / a).any(|count| (side - count * a).is_multiple_of(b));
        for (m, n) in list_pairs(20) {
            let is_tileable =
                [a, b].iter().all(|&d| m % d == 0 || n % d == 0) && is_sum(m) && is_sum(n);
            let spec = format!("tile:{m}x{n},piece={a}x{b}");
            assert_eq!(explain_spec(&spec).solvable, Some(is_tileable), "{spec}");
        }
    }
}

#[test]
fn a_harmonic_brick_fills_only_its_multiples() {
    for ((a, b), c) in list_pairs(8).flat_map(|pair| (1..=8).map(move |c| (pair, c))) {
        let count_multiples = |divisor| {
            [a, b, c]
                .iter()
                .filter(|&&side| side % divisor == 0)
                .count()
        };
        let spec = format!("tile:{a}x{b}x{c},piece=1x2x4");
        assert_eq!(
            explain_spec(&spec).solvable,
            Some(count_multiples(4) >= 1 && count_multiples(2) >= 2),
            "{spec}"
        );
    }
    let cube_explanation = explain_spec("tile:6x6x6,piece=1x2x4");
    assert!(
        cube_explanation.reasons[0].contains("4 divides a side of the piece, but no side of 6x6x6")
    );
    assert_ne!(cube_explanation.marked.len(), 27 * 2);
}

#[test]
fn the_classical_colourings_are_found() {
    for spec in [
        "tile:10x10,piece=T4",
        "tile:10x10,piece=L4",
        "tile:3x7,piece=L3",
        "tile:5x5,piece=L3,remove=b2",
    ] {
        let explanation = explain_spec(spec);
        assert_eq!(
            (explanation.solvable, explanation.argument),
            (Some(false), "colouring"),
            "{spec}"
        );
    }
}

#[test]
fn with_no_argument_the_answer_is_unknown() {
    // Walkup: T-tetrominoes need both sides divisible by 4, which no colouring argument proves.
    assert_eq!(explain_spec("tile:4x6,piece=T4").solvable, None);
    assert_eq!(explain_spec("tile:8x12,piece=T4").solvable, Some(true));
}

#[test]
fn named_pieces_have_their_known_numbers_of_orientations() {
    let expected_counts = [
        ("I2", 2),
        ("I3", 2),
        ("L3", 4),
        ("I4", 2),
        ("O4", 1),
        ("T4", 4),
        ("S4", 4),
        ("Z4", 4),
        ("L4", 8),
        ("J4", 8),
    ];
    let pentominoes = "FILNPTUVWXYZ"
        .chars()
        .map(|letter| format!("{letter}5"))
        .zip([8, 2, 8, 8, 8, 4, 4, 4, 4, 1, 8, 4]);
    let mut fixed_polyominoes = std::collections::BTreeSet::new();
    for (name, count) in expected_counts
        .map(|(name, count)| (name.to_owned(), count))
        .into_iter()
        .chain(pentominoes)
    {
        let toughnut_puzzles::Puzzle::Tile(tile) = build_puzzle(&format!("tile:5x5,piece={name}"))
        else {
            panic!("{name}")
        };
        assert_eq!(
            (tile.orientations().len(), tile.piece().area().to_string()),
            (count, name[1..].into())
        );
        fixed_polyominoes.extend(tile.orientations());
    }
    assert_eq!(fixed_polyominoes.len(), 2 + 6 + 19 + 63);
}

#[test]
fn violations_name_the_rule() {
    assert_eq!(validate_text("tile:2x3,piece=L3", "a a b\na b b"), "valid");
    assert_eq!(
        validate_text("tile:2x3,piece=L3", "a a a\nb b b"),
        "the piece on r1c1, r1c2, r1c3 is not a copy of L3"
    );
    assert_eq!(
        validate_text("tile:2x3,piece=L3", "a a .\na . ."),
        "r1c3 is not covered"
    );
    assert_eq!(
        validate_text("tile:1x2x2,piece=1x2", "layer 1\na b\nlayer 2\na b"),
        "valid"
    );
    assert!(
        validate_text("tile:2x2x2,piece=L4", "a a\na b\n\nb b\na b")
            .contains("is not a copy of L4")
    );
}
