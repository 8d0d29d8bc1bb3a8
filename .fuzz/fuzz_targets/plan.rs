//! Plans: parsed input round-trips, and can be validated on a board.

#![no_main]

use libfuzzer_sys::fuzz_target;
use toughnut_files::DominoPlan;
use toughnut_puzzles::Spec;

fuzz_target!(|text: &str| {
    let Ok(plan) = DominoPlan::parse(text) else {
        return;
    };
    let steps = plan.dominoes.iter();
    let output: String = steps.map(|[a, b]| format!("(lay {a} {b})\n")).collect();
    assert!(output.lines().all(DominoPlan::is_step_line));
    assert_eq!(DominoPlan::parse(&output).unwrap(), plan);

    let puzzle = "domino:2x3".parse::<Spec>().unwrap().puzzle();
    assert!(puzzle.validate(&plan.to_tiling()).is_err() || plan.dominoes.len() == 3);
});
