//! Counting arguments that refute a tiling. Each returns a certificate or a reason for failure.

use toughnut_boards::{Colour, Region};
use toughnut_common::format_count;

use super::certificate::Certificate;

pub(super) fn require_chequered(region: &Region) -> Result<(), String> {
    if region.is_chequered() {
        return Ok(());
    }
    Err("the board is not bipartite: a periodic axis has odd length".into())
}

pub(super) fn refute_by_colour(region: &Region) -> Result<Certificate, String> {
    require_chequered(region)?;
    match Colour::BOTH.map(|colour| region.count_colour(colour)) {
        [black, red] if black == red => {
            Err(format!("each colour has {}", format_count(red, "square")))
        }
        [black, red] => Ok(Certificate::Colour { black, red }),
    }
}

pub(super) fn refute_by_boundary(region: &Region) -> Result<Certificate, String> {
    require_chequered(region)?;
    let mut edge_counts = [0; 2];
    for square in region.squares() {
        edge_counts[square.colour() as usize] += 4 - region.neighbours(square).count();
    }
    match edge_counts {
        [black, red] if black == red => Err(format!(
            "each colour has {}",
            format_count(red, "boundary edge")
        )),
        [black, red] => Ok(Certificate::Boundary { black, red }),
    }
}

pub(super) fn refute_by_winograd(region: &Region) -> Result<Certificate, String> {
    if !region.is_flat() {
        return Err("a grid line does not separate a periodic board".into());
    }
    if region.area() % 2 == 1 {
        return Err("the number of squares is odd, which already forbids a tiling".into());
    }
    let size = region.size();
    let (mut row_counts, mut col_counts) = (vec![0; size.rows], vec![0; size.cols]);
    for square in region.squares() {
        row_counts[square.row] += 1;
        col_counts[square.col] += 1;
    }
    let find_odd_lines = |counts: Vec<usize>| -> Vec<usize> {
        let prefix_sums = counts.iter().scan(0, |sum, count| {
            *sum += count;
            Some(*sum)
        });
        prefix_sums
            .zip(1..)
            .filter(|(sum, _)| sum % 2 == 1)
            .map(|(_, line)| line)
            .collect()
    };
    let (after_rows, after_cols) = (find_odd_lines(row_counts), find_odd_lines(col_counts));
    if (after_rows.len() + after_cols.len()) % 2 == region.area() / 2 % 2 {
        return Err(
            "the crossings of the lines have the same parity as the number of dominoes".into(),
        );
    }
    Ok(Certificate::Winograd {
        after_rows,
        after_cols,
    })
}
