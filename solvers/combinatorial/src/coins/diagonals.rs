//! All solutions for the coins on one colour, without elimination.
//!
//! The coins on black and those on red are independent. Number the rising diagonals of one colour
//! by u and the falling ones by v. The four neighbours of a square of the other colour are then
//! (u, v), (u + 1, v), (u, v + 1) and (u + 1, v + 1), so the solutions are exactly
//!
//! ```text
//! coin(u, v) = odd·u·v + a(u) + b(v)   (mod 2)
//! ```
//!
//! with no coin on the border around the board. Each border square links an a to a b. The links
//! join the diagonals into billiard paths, each with one free bit; flipping all the bits changes
//! nothing.

use toughnut_boards::{Colour, Size, Square};

const UNVISITED: u32 = u32::MAX;

/// A square's coin variable, as the XOR of two path bits and a constant.
#[derive(Debug, Clone, Copy)]
pub(super) struct CoinTerm {
    pub paths: [usize; 2],
    pub constant: bool,
}

#[derive(Debug)]
pub(super) struct Diagonals {
    size: Size,
    colour: Colour,
    is_odd: bool,
    /// For each diagonal, its path index and whether its bit negates the path's bit.
    bits: Vec<(u32, bool)>,
    path_count: usize,
}

impl Diagonals {
    /// Solves for the coins on `colour` if `odd_colour` needs odd parity. `None` if inconsistent.
    pub fn solve(size: Size, colour: Colour, odd_colour: Colour) -> Option<Self> {
        let bits = vec![(UNVISITED, false); 2 * Self::count_diagonals(size)];
        let mut system = Self {
            size,
            colour,
            is_odd: colour != odd_colour,
            bits,
            path_count: 0,
        };
        // A border equation links two diagonals. A diagonal has two ends, so at most two links.
        let mut links = vec![[None::<(u32, bool)>; 2]; system.bits.len()];
        let sides = (1..=size.rows).flat_map(|i| [(i, 0), (i, size.cols + 1)]);
        let border = sides.chain((1..=size.cols).flat_map(|j| [(0, j), (size.rows + 1, j)]));
        for (i, j) in border.filter(|&(i, j)| Square::new(i, j).colour() == colour) {
            let ([u, v], constant) = system.get_diagonals(i, j);
            for (from, to) in [(u, v), (v, u)] {
                let end = usize::from(links[from][0].is_some());
                links[from][end] = Some((to as u32, constant));
            }
        }
        for square in system.squares() {
            for start in system.get_diagonals(square.row + 1, square.col + 1).0 {
                if system.bits[start].0 == UNVISITED {
                    system.trace_path(start, &links)?;
                }
            }
        }
        // Only the red squares of the 1x1 board have no path, and no coins sum to 0.
        (system.path_count > 0 || !system.is_odd).then_some(system)
    }

    /// Assigns a new path to every diagonal linked to `start`. Fails on a cycle with an odd sum.
    fn trace_path(&mut self, start: usize, links: &[[Option<(u32, bool)>; 2]]) -> Option<()> {
        let path = self.path_count as u32;
        self.path_count += 1;
        let mut stack = vec![(start, false)];
        while let Some((diagonal, is_flipped)) = stack.pop() {
            if self.bits[diagonal].0 == UNVISITED {
                self.bits[diagonal] = (path, is_flipped);
                let neighbours = links[diagonal].iter().flatten();
                stack.extend(
                    neighbours.map(|&(next, constant)| (next as usize, is_flipped ^ constant)),
                );
            } else if self.bits[diagonal].1 != is_flipped {
                return None;
            }
        }
        Some(())
    }

    fn count_diagonals(size: Size) -> usize {
        (size.rows + size.cols) / 2 + 2
    }

    /// Returns the two diagonals through (`i`, `j`), indexed from the border, and odd·u·v.
    fn get_diagonals(&self, i: usize, j: usize) -> ([usize; 2], bool) {
        let (u, v) = ((i + j) / 2, (i + self.size.cols + 1 - j) / 2);
        (
            [u, Self::count_diagonals(self.size) + v],
            self.is_odd && u & v & 1 == 1,
        )
    }

    pub fn colour(&self) -> Colour {
        self.colour
    }

    pub fn path_count(&self) -> usize {
        self.path_count
    }

    /// The dimension of the solution space.
    pub fn nullity(&self) -> usize {
        self.path_count.saturating_sub(1)
    }

    pub fn squares(&self) -> impl Iterator<Item = Square> + use<> {
        let colour = self.colour;
        self.size
            .squares()
            .filter(move |square| square.colour() == colour)
    }

    pub fn get_term(&self, square: Square) -> CoinTerm {
        let (diagonals, product) = self.get_diagonals(square.row + 1, square.col + 1);
        let [a, b] = diagonals.map(|diagonal| self.bits[diagonal]);
        CoinTerm {
            paths: [a.0 as usize, b.0 as usize],
            constant: product ^ a.1 ^ b.1,
        }
    }

    /// Returns the solution in which each path has the value `get_bit(path)`.
    pub fn place_coins(&self, get_bit: impl Fn(usize) -> bool) -> Vec<Square> {
        let has_coin = |&square: &Square| {
            let CoinTerm {
                paths: [a, b],
                constant,
            } = self.get_term(square);
            get_bit(a) ^ get_bit(b) ^ constant
        };
        self.squares().filter(has_coin).collect()
    }
}

/// The systems for black coins and for red coins, if both have solutions.
pub(super) fn solve_both_colours(size: Size, odd_colour: Colour) -> Option<[Diagonals; 2]> {
    let [black, red] = Colour::BOTH.map(|colour| Diagonals::solve(size, colour, odd_colour));
    Some([black?, red?])
}

/// Finds an odd-sized set of `odd_colour` squares that contains an even number of each square's
/// neighbours. Its constraints sum to 0 = 1. Such a set exists whenever there is no solution.
pub(super) fn find_contradiction(size: Size, odd_colour: Colour) -> Option<Vec<Square>> {
    // The sets whose constraints cancel are the solutions of the homogeneous system. Single paths
    // span that solution space, so it suffices to test each path.
    let homogeneous_system = Diagonals::solve(size, odd_colour, odd_colour)?;
    let mut path_lengths = vec![0_usize; homogeneous_system.path_count];
    for [a, b] in homogeneous_system
        .squares()
        .map(|square| homogeneous_system.get_term(square).paths)
        .filter(|[a, b]| a != b)
    {
        path_lengths[a] += 1;
        path_lengths[b] += 1;
    }
    let odd_paths = (0..homogeneous_system.path_count).filter(|&path| path_lengths[path] % 2 == 1);
    let shortest_path = odd_paths.min_by_key(|&path| path_lengths[path])?;
    Some(homogeneous_system.place_coins(|path| path == shortest_path))
}
