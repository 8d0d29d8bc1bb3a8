//! Grids as text: each input is read as a drawn board, a Numbrix and a user's solution.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use toughnut_puzzles::{Puzzle, Spec};

/// Larger boards would spend the time on searches.
const MAX_SQUARES: usize = 16;

static PUZZLES: LazyLock<[Puzzle; 6]> = LazyLock::new(|| {
    [
        "coins:2x3,odd=either",
        "coins:1x1",
        "mchess:2x3",
        "domino:3x3,wrap=torus,remove=a1",
        "tile:2x3x2,piece=L3",
        "tour:2x3,from=a1",
    ]
    .map(|text| text.parse::<Spec>().unwrap().puzzle())
});

fuzz_target!(|text: &str| {
    for name in ["domino:file=fuzz", "tour:file=fuzz"] {
        // A generated file carries the drawing in this form, and has to give the same board.
        if let Ok(spec) = Spec::with_drawing(name, text) {
            let reparsed = Spec::with_drawing(name, &spec.drawing().unwrap()).unwrap();
            assert_eq!(reparsed.puzzle(), spec.puzzle());
            if spec.size().area() <= MAX_SQUARES {
                spec.puzzle().explain(None).unwrap();
            }
        }
    }
    for puzzle in PUZZLES.iter() {
        if let Ok(solution) = puzzle.parse_solution(text) {
            let symbols = puzzle.symbols(Some(&solution));
            assert_eq!(
                symbols.len(),
                puzzle.board().map_or(0, |board| board.size().area())
            );
            if let Err(error) = puzzle.validate(&solution) {
                assert!(!error.to_string().is_empty());
            }
        }
    }
});
