//! TPTP: the first-order axioms of McCarthy's *A Tough Nut for Proof Procedures* (1964).
//!
//! They have constants for the numbers of rows and columns, and no function symbols and no built-in
//! equality. So by Herbrand's theorem they have a model exactly when they have one on those
//! constants, and that is a tiling. McCarthy's board is a square without two corners. Here any
//! squares may be uncovered, as are those beyond the shorter side, and a boundary may be periodic.

use std::io::{self, Write};

use toughnut_puzzles::Region;

use super::squares::list_removed_squares;

const COMMON_AXIOMS: &str = "\
fof(successor_is_less, axiom, ![X,Y]: (successor(X,Y) => less(X,Y))).
fof(less_is_transitive, axiom,
    ![X,Y,Z]: ((less(X,Y) & less(Y,Z)) => (less(X,Z) & ~successor(X,Z)))).
fof(less_is_not_same, axiom, ![X,Y]: (less(X,Y) => (~same(X,Y) & ~same(Y,X)))).
fof(same_is_reflexive, axiom, ![X]: same(X,X)).

% The square in row R and column C is paired with one neighbour, or else uncovered.
fof(some_state, axiom, ![R,C]: (right(R,C) | up(R,C) | left(R,C) | down(R,C) | uncovered(R,C))).
fof(only_right, axiom,
    ![R,C]: (right(R,C) => ~(up(R,C) | left(R,C) | down(R,C) | uncovered(R,C)))).
fof(only_up, axiom, ![R,C]: (up(R,C) => ~(left(R,C) | down(R,C) | uncovered(R,C)))).
fof(only_left, axiom, ![R,C]: (left(R,C) => ~(down(R,C) | uncovered(R,C)))).
fof(only_down, axiom, ![R,C]: (down(R,C) => ~uncovered(R,C))).

% Neighbours agree about their pairing.";

pub fn write_axioms(region: &Region, output: &mut dyn Write) -> io::Result<()> {
    let (rows, cols) = (region.size().rows, region.size().cols);
    writeln!(
        output,
        "% A first-order prover reads this: eprover --auto FILE, or SPASS -TPTP FILE
% These are McCarthy's axioms. They are satisfiable exactly when the region has a tiling.
"
    )?;
    for next in 2..=rows.max(cols) {
        let number = next - 1;
        writeln!(
            output,
            "fof(after_{number}, axiom, successor(n{number},n{next}))."
        )?;
    }
    writeln!(output, "{COMMON_AXIOMS}")?;
    // A domino that wraps around the shorter axis must not also cover the padding beyond it.
    let format_successor = |from: &str, to: &str, is_periodic: bool, side: usize| match is_periodic
        && side < rows.max(cols)
    {
        true => format!("(successor({from},{to}) & ~less(n{side},{to}))"),
        false => format!("successor({from},{to})"),
    };
    writeln!(
        output,
        "fof(horizontal, axiom, ![R,C,D]: ({} => (right(R,C) <=> left(R,D)))).
fof(vertical, axiom, ![R,S,C]: ({} => (down(R,C) <=> up(S,C)))).",
        format_successor("C", "D", region.wraps_columns(), cols),
        format_successor("R", "S", region.wraps_rows(), rows),
    )?;

    let row_boundary = match region.wraps_columns() {
        true => format!("right(R,n{cols}) <=> left(R,n1)"),
        false => format!("~right(R,n{cols}) & ~left(R,n1)"),
    };
    let column_boundary = match region.wraps_rows() {
        true => format!("down(n{rows},C) <=> up(n1,C)"),
        false => format!("~down(n{rows},C) & ~up(n1,C)"),
    };
    writeln!(output, "fof(ends_of_rows, axiom, ![R]: ({row_boundary})).")?;
    writeln!(
        output,
        "fof(ends_of_columns, axiom, ![C]: ({column_boundary}))."
    )?;
    write_uncovered(region, output)
}

fn write_uncovered(region: &Region, output: &mut dyn Write) -> io::Result<()> {
    let (rows, cols) = (region.size().rows, region.size().cols);
    writeln!(output, "\n% These squares are uncovered, and no others.")?;
    let padding_condition = match rows.cmp(&cols) {
        std::cmp::Ordering::Less => Some(format!("less(n{rows},R)")),
        std::cmp::Ordering::Equal => None,
        std::cmp::Ordering::Greater => Some(format!("less(n{cols},C)")),
    };
    for square in list_removed_squares(region) {
        let (row, col) = (square.row + 1, square.col + 1);
        writeln!(output, "fof({square}, axiom, uncovered(n{row},n{col})).")?;
    }
    if let Some(padding_condition) = &padding_condition {
        writeln!(
            output,
            "fof(outside, axiom, ![R,C]: ({padding_condition} => uncovered(R,C)))."
        )?;
    }
    write!(output, "fof(no_others, axiom, ![R,C]: (~uncovered(R,C)")?;
    for square in list_removed_squares(region) {
        let (row, col) = (square.row + 1, square.col + 1);
        write!(output, "\n    | (same(R,n{row}) & same(C,n{col}))")?;
    }
    if let Some(padding_condition) = &padding_condition {
        write!(output, "\n    | {padding_condition}")?;
    }
    writeln!(output, ")).")
}
