//! PDDL export: a state is the set of covered squares, and an action places a domino.

use std::io::{self, Write};

use toughnut_puzzles::Region;

use super::squares::list_placements;

/// The domain of every region's planning problem.
pub const PDDL_DOMAIN: &str = include_str!("domain.pddl");

pub fn write_problem(region: &Region, output: &mut dyn Write) -> io::Result<()> {
    writeln!(
        output,
        "; A planner reads this with its domain: pyperplan NAME-domain.pddl NAME.pddl
; Each plan is a tiling, which `toughnut check NAME.pddl --model PLAN` verifies.
(define (problem board-{})
  (:domain dominoes)
  (:objects",
        region.size()
    )?;
    for square in region.squares() {
        writeln!(output, "    {square} - square")?;
    }
    writeln!(output, "  )\n  (:init")?;
    for square in region.squares() {
        writeln!(output, "    (bare {square})")?;
    }
    for [first, second] in list_placements(region) {
        writeln!(output, "    (adjacent {first} {second})")?;
    }
    writeln!(output, "  )\n  (:goal (and")?;
    for square in region.squares() {
        writeln!(output, "    (covered {square})")?;
    }
    writeln!(output, "  )))")
}
