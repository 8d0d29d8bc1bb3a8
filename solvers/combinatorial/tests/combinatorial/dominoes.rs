use std::collections::HashMap;

use toughnut_puzzles::{Argument, Colour, ExplainError, Region, Solution, Square};

use crate::{build_puzzle, explain_spec, validate_text};

/// The maximum number of dominoes that fit on the bit set `uncovered`.
fn count_max_dominoes(region: &Region, uncovered: u64, cache: &mut HashMap<u64, usize>) -> usize {
    if uncovered == 0 || cache.contains_key(&uncovered) {
        return cache.get(&uncovered).copied().unwrap_or(0);
    }
    let size = region.size();
    let rest = uncovered & (uncovered - 1);
    let mut max_count = count_max_dominoes(region, rest, cache);
    for other in region.neighbours(size.square(uncovered.trailing_zeros() as usize)) {
        if rest >> size.index(other) & 1 == 1 {
            max_count = max_count
                .max(1 + count_max_dominoes(region, rest & !(1 << size.index(other)), cache));
        }
    }
    cache.insert(uncovered, max_count);
    max_count
}

#[test]
fn partial_tiling_is_maximum_for_every_wrap() {
    let mut arguments = std::collections::BTreeSet::new();
    for shape in [
        "6x6",
        "7x4,wrap=cylinder",
        "6x5,wrap=cylinder",
        "5x5,wrap=torus",
        "7x3,wrap=torus",
        "6x4,wrap=torus",
    ] {
        for seed in 0..300 {
            let spec = format!("domino:{shape},holes={},seed={seed}", seed % 11);
            let (puzzle, explanation) = (build_puzzle(&spec), explain_spec(&spec));
            let region = puzzle.board().unwrap();
            let max_count = count_max_dominoes(
                region,
                region.squares().map(|s| 1 << region.size().index(s)).sum(),
                &mut HashMap::new(),
            );
            assert!(
                matches!(explanation.solution, Some(Solution::Tiling(dominoes)) if dominoes.len() == max_count),
                "{spec}"
            );
            assert_eq!(
                explanation.solvable,
                Some(2 * max_count == region.area()),
                "{spec}"
            );
            assert_eq!(puzzle.expected(), explanation.solvable, "{spec}");
            arguments.insert(explanation.argument);
        }
    }
    assert_eq!(
        Vec::from_iter(arguments),
        ["area", "colour", "hall", "matching", "tutte"]
    );
}

#[test]
fn certificates_for_large_odd_tori_are_valid() {
    for seed in 0..60 {
        let spec = format!("domino:31x33,wrap=torus,holes={},seed={seed}", 1 + 6 * seed);
        assert!(explain_spec(&spec).solvable.is_some());
    }
}

#[test]
fn each_argument_refutes_the_mutilated_board() {
    for side in (4..=20).step_by(2) {
        for argument in [
            Argument::Colour,
            Argument::Winograd,
            Argument::Boundary,
            Argument::Hall,
        ] {
            let explanation = build_puzzle(&format!("mchess:{side}"))
                .explain(Some(argument))
                .unwrap();
            assert_eq!(explanation.solvable, Some(false));
            assert_eq!(explanation.argument, format!("{argument:?}").to_lowercase());
        }
    }
    let get_reasons = |argument| {
        build_puzzle("mchess:8")
            .explain(Some(argument))
            .unwrap()
            .reasons
            .join(" ")
    };
    assert!(get_reasons(Argument::Colour).contains("30 black and 32 red"));
    assert!(get_reasons(Argument::Winograd).contains("7 lines between rows and 7 between columns"));
    assert!(get_reasons(Argument::Boundary).contains("12 black and 20 red"));
}

#[test]
fn no_argument_contradicts_the_matching() {
    for seed in 0..400 {
        let puzzle = build_puzzle(&format!("domino:6x5,holes={},seed={seed}", seed % 7));
        for argument in [
            Argument::Colour,
            Argument::Winograd,
            Argument::Boundary,
            Argument::Hall,
            Argument::Gomory,
        ] {
            match puzzle.explain(Some(argument)) {
                Ok(explanation) => {
                    assert_eq!(explanation.solvable, puzzle.expected(), "seed {seed}")
                }
                Err(error) => assert!(
                    matches!(error, ExplainError::NotApplicable(_)),
                    "seed {seed}: {error}"
                ),
            }
        }
    }
}

#[test]
fn gomory_tiles_every_even_rectangle_minus_one_square_of_each_colour() {
    for size in ["2x2", "2x5", "3x4", "6x3", "6x6"] {
        let squares: Vec<_> = build_puzzle(&format!("domino:{size}"))
            .board()
            .unwrap()
            .squares()
            .collect();
        for (a, b) in squares
            .iter()
            .flat_map(|a| squares.iter().map(move |b| (a, b)))
            .filter(|(a, b)| a < b)
        {
            let result = build_puzzle(&format!("domino:{size},remove={a}+{b}"))
                .explain(Some(Argument::Gomory));
            assert_eq!(
                result.map(|explanation| explanation.cycle.len()).ok(),
                (a.colour() != b.colour()).then_some(squares.len())
            );
        }
    }
}

#[test]
fn smallest_hall_violator_is_reported() {
    let explanation = explain_spec("domino:8x8,remove=a3+c1+b2+e6+f5+h7");
    assert_eq!(explanation.argument, "hall");
    assert_eq!(explanation.marked, [Square::new(6, 0), Square::new(7, 1)]);
    assert_eq!(explanation.contrasted, [Square::new(7, 0)]);
}

#[test]
fn random_holes_match_requested_count_and_depend_on_seed() {
    let build_region = |keys: &str| {
        build_puzzle(&format!("domino:9x8,remove=a1+b1,{keys}"))
            .board()
            .unwrap()
            .clone()
    };
    assert_eq!(build_region("holes=11,seed=1").area(), 70 - 11);
    assert_eq!(build_region("holes=70").area(), 0);
    assert_eq!(
        Colour::BOTH.map(|colour| build_region("hole-pairs=9,seed=1").count_colour(colour)),
        [35 - 9; 2]
    );
    assert_ne!(
        build_region("holes=11,seed=1"),
        build_region("holes=11,seed=2")
    );
}

#[test]
fn violations_name_the_rule() {
    assert_eq!(
        validate_text("domino:2x2", "<->\n. ."),
        "r2c1 is not covered"
    );
    assert_eq!(
        validate_text("domino:2x2", "< <\n<->"),
        "the piece on r1c1 is not a domino"
    );
    assert_eq!(
        validate_text("domino:2x2", "a a\na a"),
        "the piece on r1c1, r2c1, r1c2, r2c2 is not a domino"
    );
    assert_eq!(
        validate_text("mchess:2x3", "^ <->\nv <->"),
        "r1c1 is not a square of the board"
    );
    assert_eq!(
        validate_text("domino:1x4", "> <-> <"),
        "the piece on r1c1 is not a domino"
    );
    assert_eq!(
        validate_text("domino:1x4,wrap=cylinder", "> <-> <"),
        "valid"
    );
}

/// The board is large enough to exhaust the single-root search budget. `explain` validates a
/// complete tiling, and checks a partial tiling against the Tutte–Berge bound.
#[test]
fn multi_root_search_finds_maximum_matching() {
    for keys in [
        "wrap=torus,holes=4001",
        "holes=4001",
        "wrap=cylinder,holes=20001",
    ] {
        assert!(
            explain_spec(&format!("domino:501,{keys}"))
                .solution
                .is_some()
        );
    }
}

#[test]
fn monomers_and_the_tatami_rule_are_validated() {
    let spec = "domino:2x3,tatami=yes,monomers=2";
    assert_eq!(validate_text(spec, "o <->\n<-> o"), "valid");
    assert_eq!(validate_text(spec, "a b b\nc c d"), "valid");
    assert_eq!(
        validate_text(spec, "o <->\no <->"),
        "four tiles meet at the lower right corner of r1c1"
    );
    assert_eq!(
        validate_text(spec, "^ <->\nv <->"),
        "the tiling has 0 monomers and needs exactly 2"
    );
    assert_eq!(validate_text("domino:1x2,monomers=2", "o o"), "valid");
    assert_eq!(validate_text("domino:1x2", "o o"), "valid");
}
