//! Coq: tilings defined inductively, and a proof that the region has one or has none.
//!
//! The lemmas are the same for every region, and are in the `.v` files of this directory. Coq's
//! kernel computes their region-specific hypotheses: a proof by reflection.

use std::io::{self, Write};

use toughnut_puzzles::{Colour, Direction, Puzzle, Region, Solution, Square};

use super::squares::list_removed_squares;

/// The argument that decides whether a region has a tiling.
#[derive(Debug)]
pub enum CoqProof {
    /// This colour has more squares than the other.
    Majority(Colour),
    /// These squares, all of one colour, have fewer neighbours than their number.
    HallSet(Vec<Square>),
    /// The number of squares is odd.
    OddArea,
    /// The left squares of the horizontal dominoes, and the upper squares of the vertical ones.
    Tiling {
        horizontals: Vec<Square>,
        verticals: Vec<Square>,
    },
}

impl CoqProof {
    pub fn find(region: &Region) -> Result<Self, String> {
        let is_majority = |&colour: &Colour| 2 * region.count_colour(colour) > region.area();
        match Colour::BOTH.into_iter().find(is_majority) {
            Some(colour) if region.is_chequered() => return Ok(Self::Majority(colour)),
            _ if region.area() % 2 == 1 => return Ok(Self::OddArea),
            _ => {}
        }
        let explanation = Puzzle::Domino(region.clone())
            .explain(None)
            .map_err(|error| error.to_string())?;
        match (explanation.solvable, explanation.solution) {
            (Some(true), Some(Solution::Tiling(dominoes))) => {
                let collect_starts = |side| {
                    let find_start = |domino: &Vec<Square>| {
                        let is_start = |&s: &Square| {
                            region.neighbour(s, side).is_some_and(|t| domino.contains(&t))
                        };
                        domino.iter().copied().find(is_start)
                    };
                    dominoes.iter().filter_map(find_start).collect()
                };
                Ok(Self::Tiling {
                    horizontals: collect_starts(Direction::Right),
                    verticals: collect_starts(Direction::Down),
                })
            }
            _ if region.is_chequered() => Ok(Self::HallSet(explanation.marked)),
            _ => Err(
                "the Coq export supports colouring proofs only, but this region is not bipartite and is refuted by Tutte's condition".into(),
            ),
        }
    }
}

pub fn write_coq(region: &Region, proof: &CoqProof, output: &mut dyn Write) -> io::Result<()> {
    write_board(region, output)?;
    let lemmas = match proof {
        CoqProof::Majority(colour) => {
            let parity = match colour {
                Colour::Black => "even",
                Colour::Red => "odd",
            };
            writeln!(
                output,
                "(* The colouring: a domino covers a square of each colour, and more are {colour}. *)
Definition weight (s : square) : Z := if Z.{parity} (fst s + snd s) then 1 else -1.
"
            )?;
            include_str!("colouring.v")
        }
        CoqProof::HallSet(squares) => {
            write_list("hall_set", squares, output)?;
            writeln!(
                output,
                "
(* The colouring: a domino on the Hall set also covers one of its neighbours, which are fewer. *)
Definition adjacent (s t : square) : bool :=
  among [right_of s; below s] t || among [right_of t; below t] s.
Definition weight (s : square) : Z :=
  if among hall_set s then 1 else if existsb (adjacent s) hall_set then -1 else 0.
"
            )?;
            include_str!("colouring.v")
        }
        CoqProof::OddArea => include_str!("area.v"),
        CoqProof::Tiling {
            horizontals,
            verticals,
        } => {
            writeln!(output, "(* Each domino by its left or upper square. *)")?;
            write_list("horizontals", horizontals, output)?;
            write_list("verticals", verticals, output)?;
            include_str!("witness.v")
        }
    };
    output.write_all(lemmas.as_bytes())
}

fn write_board(region: &Region, output: &mut dyn Write) -> io::Result<()> {
    let (rows, cols) = (region.size().rows, region.size().cols);
    let format_modulo = |wraps: bool, side| if wraps { side } else { "" };
    let column_modulo = format_modulo(region.wraps_columns(), " mod columns");
    let row_modulo = format_modulo(region.wraps_rows(), " mod rows");
    writeln!(
        output,
        "(* The Coq proof assistant checks this: coqc FILE
   It prints that the theorem at the end is closed under the global context: it assumes nothing. *)
From Coq Require Import Bool Lia List Permutation ZArith.
From Coq Require Mergesort Orders.
Import ListNotations.
Open Scope Z_scope.

(* A row and a column, counted from 1. *)
Definition square : Type := Z * Z.
Definition rows : Z := {rows}.
Definition columns : Z := {cols}.
Definition right_of (s : square) : square := (fst s, snd s{column_modulo} + 1).
Definition below (s : square) : square := (fst s{row_modulo} + 1, snd s)."
    )?;
    write_list(
        "removed",
        &list_removed_squares(region).collect::<Vec<_>>(),
        output,
    )?;
    writeln!(output, "\n{}", include_str!("tilings.v"))
}

/// Writes a long list in chunks, since Coq's parser recurses once for each item.
fn write_list(name: &str, squares: &[Square], output: &mut dyn Write) -> io::Result<()> {
    const CHUNK_LENGTH: usize = 1000;
    const ITEMS_PER_LINE: usize = 8;
    let format_square = |square: &Square| format!("({}, {})", square.row + 1, square.col + 1);
    let format_line = |squares: &[Square]| {
        squares
            .iter()
            .map(format_square)
            .collect::<Vec<_>>()
            .join("; ")
    };
    write!(output, "Definition {name} : list square :=\n  [")?;
    for (index, chunk) in squares.chunks(CHUNK_LENGTH).enumerate() {
        let lines: Vec<_> = chunk.chunks(ITEMS_PER_LINE).map(format_line).collect();
        let separator = if index == 0 { "" } else { "] ++\n  [" };
        write!(output, "{separator}{}", lines.join(";\n   "))?;
    }
    writeln!(output, "].")
}
