//! SDPA: the semidefinite relaxation of the edge encoding, after de Klerk, van Maaren and Warners.
//!
//! A tiling is a vector x of zeros and ones, with a leading 1 and then an entry for each domino
//! placement. The relaxation requires only that X = xxᵀ is positive semidefinite and satisfies some
//! linear equations. Those make the dominoes on a square orthogonal, so their values sum to at most
//! 1. The linear relaxation of the same clauses lacks this bound.

use std::io::{self, Write};

use toughnut_puzzles::{Region, Square};

use super::squares::list_placements;

/// The SDPA block indices of X and of the diagonal block with one slack variable per square.
const MATRIX_BLOCK: u8 = 1;
const SLACK_BLOCK: u8 = 2;

pub fn write_sdpa(region: &Region, has_names: bool, output: &mut dyn Write) -> io::Result<()> {
    writeln!(
        output,
        "* A semidefinite solver reads this: csdp FILE
* It is infeasible only if the region has no tiling.
* Row 1 of the first block stands for the constant 1, and row v + 1 for variable v."
    )?;
    let placements: Vec<_> = list_placements(region).collect();
    if has_names {
        for (variable, [first, second]) in (1_u32..).zip(&placements) {
            writeln!(output, "* var {variable} domino {first} {second}")?;
        }
    }
    let degrees = region.squares().map(|s| region.neighbours(s).count());
    let overlap_count: usize = degrees.map(|n| n * n.saturating_sub(1) / 2).sum();
    let (order, square_count, zero_count) = (
        placements.len() + 1,
        region.area(),
        placements.len() + overlap_count,
    );
    writeln!(output, "{}", 1 + square_count + zero_count)?;
    match square_count {
        0 => writeln!(output, "1\n{order}")?,
        _ => writeln!(output, "2\n{order} -{square_count}")?,
    }
    writeln!(
        output,
        "1{}{}",
        " 1".repeat(square_count),
        " 0".repeat(zero_count)
    )?;

    // An entry above the diagonal counts twice, since it represents its mirror image too.
    writeln!(output, "1 {MATRIX_BLOCK} 1 1 1")?;
    let mut equation = 1_u64;
    for (slack, square) in (1_u32..).zip(region.squares()) {
        equation += 1;
        for row in find_covering_rows(square, region, &placements) {
            writeln!(output, "{equation} {MATRIX_BLOCK} 1 {row} 0.5")?;
        }
        writeln!(output, "{equation} {SLACK_BLOCK} {slack} {slack} -1")?;
    }
    for row in 2..=order {
        equation += 1;
        writeln!(output, "{equation} {MATRIX_BLOCK} 1 {row} -0.5")?;
        writeln!(output, "{equation} {MATRIX_BLOCK} {row} {row} 1")?;
    }
    for square in region.squares() {
        let rows = find_covering_rows(square, region, &placements);
        for (index, row) in rows.iter().enumerate() {
            for other in &rows[index + 1..] {
                equation += 1;
                writeln!(output, "{equation} {MATRIX_BLOCK} {row} {other} 0.5")?;
            }
        }
    }
    Ok(())
}

/// The rows of X for the dominoes that cover a square, ascending. `placements` is sorted by first
/// square.
fn find_covering_rows(square: Square, region: &Region, placements: &[[Square; 2]]) -> Vec<usize> {
    let mut rows = Vec::new();
    for first in region.neighbours(square).chain([square]) {
        let start = placements.partition_point(|placement| placement[0] < first);
        let candidates =
            (start..placements.len()).take_while(|&index| placements[index][0] == first);
        let covering_indices = candidates.filter(|&index| placements[index].contains(&square));
        rows.extend(covering_indices.map(|index| index + 2));
    }
    rows.sort_unstable();
    rows
}
