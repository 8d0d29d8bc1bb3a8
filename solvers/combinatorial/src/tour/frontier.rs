//! Tours with clues only at their endpoints, by a transfer matrix over path ends (Enting; Knuth's
//! SIMPATH).
//!
//! The processed squares are covered by path segments. A plug is a point where a segment crosses
//! the frontier. Segments cannot cross each other, so those with two plugs nest like brackets, and
//! two bits per position encode the state.

use std::ops::Range;

use toughnut_boards::{Square, Tour, manhattan_distance};

use crate::counting::transfer::TransferProblem;

/// The maximum line width. A 64-bit state has a plug for each square of a line, plus one.
const MAX_WIDTH: usize = 31;

const EMPTY: u64 = 0;
const OPENING_PLUG: u64 = 1;
const CLOSING_PLUG: u64 = 2;
/// The plug of a segment whose other end is an endpoint of the tour.
const UNPAIRED: u64 = 3;

struct Cell {
    square: Square,
    /// The index of `square` within its line.
    position: usize,
    starts_line: bool,
    /// The unprocessed neighbours in the next line and in this one. A move has a bit for each,
    /// which is set if the tour uses that edge.
    successors: [Option<Square>; 2],
    is_fixed_end: bool,
    fixed_ends_left: usize,
}

pub(super) struct Frontier<'a> {
    puzzle: &'a Tour,
    cells: Vec<Cell>,
    is_circuit: bool,
}

impl<'a> Frontier<'a> {
    /// `None` if the method does not apply to `puzzle`.
    pub fn new(puzzle: &'a Tour) -> Option<Self> {
        let (region, clues) = (puzzle.region(), puzzle.clues());
        let (size, last_step) = (region.size(), region.area());
        // A circuit's numbering can start at any square, so one clue does not constrain its edges.
        let is_circuit = puzzle.is_closed() && clues.len() < 2;
        let is_applicable = match clues[..] {
            _ if is_circuit => true,
            [(a, 1), (b, step)] => {
                step == last_step && (!puzzle.is_closed() || manhattan_distance(a, b) == 1)
            }
            [(_, step)] => step == 1 || step == last_step,
            _ => clues.is_empty(),
        };
        if !is_applicable || last_step < 3 || size.rows.min(size.cols) > MAX_WIDTH {
            return None;
        }
        let transpose_square = |s: Square| match size.cols > size.rows {
            true => Square::new(s.col, s.row),
            false => s,
        };
        let mut squares: Vec<_> = region.squares().map(transpose_square).collect();
        squares.sort_unstable();
        let endpoint_clues = if is_circuit { &[][..] } else { clues };
        let (mut fixed_ends_left, mut line) = (endpoint_clues.len(), 0);
        let build_cell = |square @ Square { row, col, .. }| {
            let is_fixed_end = endpoint_clues
                .iter()
                .any(|&(end, _)| end == transpose_square(square));
            fixed_ends_left -= usize::from(is_fixed_end);
            let successors = [Square::new(row + 1, col), Square::new(row, col + 1)];
            Cell {
                square: transpose_square(square),
                position: col,
                starts_line: std::mem::replace(&mut line, row) != row,
                successors: successors
                    .map(|s| Some(transpose_square(s)).filter(|&s| region.contains(s))),
                is_fixed_end,
                fixed_ends_left,
            }
        };
        Some(Self {
            puzzle,
            cells: squares.into_iter().map(build_cell).collect(),
            is_circuit,
        })
    }

    /// The number of tours that each undirected path or circuit represents.
    pub fn numbering_count(&self) -> usize {
        match (self.is_circuit, self.puzzle.clues().is_empty()) {
            (true, true) => 2 * self.cells.len(),
            (false, false) => 1,
            _ => 2,
        }
    }

    /// Lists each tour, as a sequence of squares, of the path or circuit that `moves` encodes.
    pub fn list_tours(&self, moves: &[usize]) -> impl Iterator<Item = Vec<Square>> {
        let size = self.puzzle.region().size();
        let mut links = vec![Vec::new(); size.area()];
        for (cell, choice) in self.cells.iter().zip(moves) {
            let set_bits = (0..2).filter(|bit| choice >> bit & 1 == 1);
            for other in set_bits.filter_map(|bit| cell.successors[bit]) {
                links[size.index(cell.square)].push(other);
                links[size.index(other)].push(cell.square);
            }
        }
        let squares = self.cells.iter().map(|cell| cell.square);
        let mut path = Vec::from_iter(squares.min_by_key(|&s| links[size.index(s)].len()));
        while let Some(&head) = path.last().filter(|_| path.len() < self.cells.len()) {
            let previous = path.iter().rev().nth(1);
            match links[size.index(head)]
                .iter()
                .find(|&s| Some(s) != previous)
            {
                Some(&next) => path.push(next),
                None => break,
            }
        }
        let step_count = path.len();
        let directions = [path.clone(), path.into_iter().rev().collect()];
        directions.into_iter().flat_map(move |path| {
            let starts = (0..if self.is_circuit { step_count } else { 1 }).filter({
                let (path, clues) = (path.clone(), self.puzzle.clues());
                move |start| {
                    (clues.iter()).all(|&(s, step)| path[(start + step - 1) % step_count] == s)
                }
            });
            starts.map(move |start| [&path[start..], &path[..start]].concat())
        })
    }
}

fn get_plug(plugs: u64, position: usize) -> u64 {
    plugs >> (2 * position) & 3
}

/// Sets the plug that is paired with the bracket at `position` to `new_plug`.
fn replace_partner(plugs: u64, mut position: usize, new_plug: u64) -> u64 {
    let (start_plug, mut depth) = (get_plug(plugs, position), 1);
    while depth > 0 {
        position = if start_plug == OPENING_PLUG {
            position + 1
        } else {
            position - 1
        };
        match get_plug(plugs, position) {
            EMPTY | UNPAIRED => {}
            other => depth += if other == start_plug { 1 } else { -1 },
        }
    }
    plugs & !(3 << (2 * position)) | new_plug << (2 * position)
}

impl TransferProblem for Frontier<'_> {
    fn layer_count(&self) -> usize {
        self.cells.len()
    }

    fn word_count(&self) -> usize {
        1
    }

    fn list_moves(&self, _: usize, _: &[u64]) -> Range<usize> {
        0..4
    }

    #[inline]
    fn apply_move(&self, layer: usize, choice: usize, state: &[u64], next: &mut [u64]) -> bool {
        let cell = &self.cells[layer];
        let plugs = state[0] << (2 * u32::from(cell.starts_line));
        let (left_index, upper_index) = (cell.position, cell.position + 1);
        let (left, above) = (get_plug(plugs, left_index), get_plug(plugs, upper_index));
        let (goes_down, goes_right) = (choice & 1 == 1, choice & 2 == 2);
        let sides = [left != EMPTY, above != EMPTY, goes_down, goes_right];
        let is_valid = match sides.map(u8::from).iter().sum() {
            2_u8 => !cell.is_fixed_end,
            1 => {
                let end_count = (plugs & plugs >> 1 & 0x5555_5555_5555_5555).count_ones() as usize;
                !self.is_circuit && end_count + cell.fixed_ends_left < 2
            }
            _ => false,
        };
        if !is_valid
            || goes_down && cell.successors[0].is_none()
            || goes_right && cell.successors[1].is_none()
        {
            return false;
        }
        let is_last = layer + 1 == self.cells.len();
        let (updated_plugs, outgoing_plugs) = match (left, above) {
            (EMPTY, EMPTY) if choice == 3 => (plugs, OPENING_PLUG | CLOSING_PLUG << 2),
            (EMPTY, EMPTY) => (plugs, UNPAIRED << (2 * u32::from(goes_right))),
            (EMPTY, plug) | (plug, EMPTY) if choice > 0 => {
                (plugs, plug << (2 * u32::from(goes_right)))
            }
            // These cases complete a path or circuit, which is valid only at the last cell.
            (UNPAIRED | EMPTY, UNPAIRED | EMPTY) if is_last => (plugs, EMPTY),
            (OPENING_PLUG, CLOSING_PLUG) if is_last && self.is_circuit => (plugs, EMPTY),
            (UNPAIRED | EMPTY, UNPAIRED | EMPTY) | (OPENING_PLUG, CLOSING_PLUG) => return false,
            (UNPAIRED | EMPTY, _) => (replace_partner(plugs, upper_index, UNPAIRED), EMPTY),
            (_, UNPAIRED | EMPTY) => (replace_partner(plugs, left_index, UNPAIRED), EMPTY),
            (OPENING_PLUG, OPENING_PLUG) => {
                (replace_partner(plugs, upper_index, OPENING_PLUG), EMPTY)
            }
            (CLOSING_PLUG, CLOSING_PLUG) => {
                (replace_partner(plugs, left_index, CLOSING_PLUG), EMPTY)
            }
            _ => (plugs, EMPTY),
        };
        next[0] = updated_plugs & !(15 << (2 * left_index)) | outgoing_plugs << (2 * left_index);
        true
    }
}
