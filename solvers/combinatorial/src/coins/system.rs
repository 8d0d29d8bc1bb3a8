//! Coin problems as linear systems over GF(2), and the weights of their solutions.

use toughnut_boards::{Coins, Region, Square, Symmetry};

use super::elimination::{self, AffineSpace, Equation, NONE, SparseElimination};

/// The maximum number of solutions that are enumerated, over all components.
const MAX_ENUMERATED_SOLUTIONS: usize = 1 << 25;
/// The maximum size of the subset-sum table over the components' coin counts.
const MAX_TABLE_SIZE: usize = 1 << 25;

/// A connected component of the linear system. On a chequered board its squares have one colour.
pub(super) struct Component {
    squares: Vec<Square>,
    pub space: AffineSpace,
}

impl Component {
    /// Returns the coins of the solution whose free variables are `bits`.
    pub fn place_coins(&self, bits: u64) -> impl Iterator<Item = Square> {
        let mask = bits << 1 | 1;
        let forms = self.squares.iter().zip(&self.space.forms);
        forms.filter_map(move |(&square, form)| {
            ((form & mask).count_ones() % 2 == 1).then_some(square)
        })
    }
}

pub(super) enum SolutionSpace {
    /// The parity constraints of these squares sum to 0 = 1.
    Inconsistent(Vec<Square>),
    Consistent(Vec<Component>),
    LimitExceeded,
}

/// Solves each component separately. `is_swapped` exchanges odd and even, for `odd=either`.
pub(super) fn solve_parities(puzzle: &Coins, is_swapped: bool) -> SolutionSpace {
    let (region, size) = (puzzle.region(), puzzle.region().size());
    let mut variables = vec![NONE; size.area()];
    let mut is_visited = vec![false; size.area()];
    let get_constraints = |coin| {
        let neighbours = region.neighbours(coin);
        neighbours.filter(|&square| puzzle.needs_odd(square).is_some())
    };
    let is_unsatisfiable = |&square: &Square| {
        puzzle.needs_odd(square) == Some(!is_swapped) && region.neighbours(square).next().is_none()
    };
    if let Some(square) = region.squares().find(is_unsatisfiable) {
        return SolutionSpace::Inconsistent(vec![square]);
    }
    let (mut components, mut exceeds_limit) = (Vec::new(), false);
    for start in region.squares() {
        if std::mem::replace(&mut variables[size.index(start)], 0) != NONE {
            continue;
        }
        let (mut squares, mut centres, mut queue_head) = (vec![start], Vec::new(), 0);
        while let Some(&coin) = squares.get(queue_head) {
            queue_head += 1;
            for centre in get_constraints(coin) {
                if !std::mem::replace(&mut is_visited[size.index(centre)], true) {
                    centres.push(centre);
                    let is_new =
                        |&s: &Square| std::mem::replace(&mut variables[size.index(s)], 0) == NONE;
                    squares.extend(region.neighbours(centre).filter(is_new));
                }
            }
        }
        // Ordering along the short side minimises the parameter count of the dense system.
        squares.sort_unstable_by_key(|s| match size.cols > size.rows {
            true => (s.col, s.row),
            false => (s.row, s.col),
        });
        for (&square, position) in squares.iter().zip(0..) {
            variables[size.index(square)] = position;
        }
        let equations: Vec<_> = (centres.iter())
            .map(|&centre| build_equation(puzzle, centre, is_swapped, |s| variables[size.index(s)]))
            .collect();
        let elimination = SparseElimination::new(squares.len(), &equations);
        match elimination
            .is_within_limit()
            .then(|| elimination::solve_system(&elimination))
        {
            Some(Ok(space)) => components.push(Component { squares, space }),
            None => exceeds_limit = true,
            Some(Err(rows)) => {
                let mut marked_squares: Vec<_> = rows.into_iter().map(|row| centres[row]).collect();
                marked_squares.sort_unstable();
                return SolutionSpace::Inconsistent(marked_squares);
            }
        }
    }
    match exceeds_limit {
        true => SolutionSpace::LimitExceeded,
        false => SolutionSpace::Consistent(components),
    }
}

/// Whether a board has either no solution or too many to enumerate, from its dimensions alone. A
/// removed or free square adds at most 3 components.
pub fn exceeds_count_limit(region: &Region, free_count: usize) -> bool {
    let max_components = 2 + 3 * (region.size().area() - region.area() + free_count);
    compute_min_nullity(region) > MAX_ENUMERATED_SOLUTIONS.ilog2() as usize * max_components
}

/// A rectangle's system has nullity gcd(rows + 1, columns + 1) − 1. A periodic axis keeps the
/// mirror-symmetric kernel vectors of a board one shorter, which are at least half of them. A
/// removed square lowers the nullity by at most 1.
fn compute_min_nullity(region: &Region) -> usize {
    let (size, [row_wrap, col_wrap, _]) = (region.size(), region.periodic_axes().map(usize::from));
    let (mut gcd, mut remainder) = (size.rows + 1 - row_wrap, size.cols + 1 - col_wrap);
    while remainder > 0 {
        (gcd, remainder) = (remainder, gcd % remainder);
    }
    ((gcd - 1) >> (row_wrap + col_wrap)).saturating_sub(size.area() - region.area())
}

fn build_equation(
    puzzle: &Coins,
    centre: Square,
    is_swapped: bool,
    get_variable: impl Fn(Square) -> u32,
) -> Equation {
    let mut neighbours = puzzle.region().neighbours(centre).map(get_variable);
    Equation {
        variables: std::array::from_fn(|_| neighbours.next().unwrap_or(NONE)),
        is_odd: puzzle.needs_odd(centre) == Some(!is_swapped),
    }
}

/// Returns the dimension of the solution space that `symmetry` fixes, or `None` if it is empty.
pub(super) fn compute_fixed_dimension(
    puzzle: &Coins,
    is_swapped: bool,
    symmetry: &Symmetry,
) -> Option<usize> {
    let (region, size) = (puzzle.region(), puzzle.region().size());
    let get_variable = |square| size.index(square) as u32;
    let build_equality = |a, b| Equation {
        variables: [a, b, NONE, NONE],
        is_odd: false,
    };
    let mut equations = Vec::new();
    for square in size.squares() {
        let image = symmetry.apply(square);
        if !region.contains(square) {
            equations.push(build_equality(get_variable(square), NONE));
        } else if image != square {
            equations.push(build_equality(get_variable(square), get_variable(image)));
        }
        if puzzle.needs_odd(square).is_some() {
            equations.push(build_equation(puzzle, square, is_swapped, get_variable));
        }
    }
    let space = elimination::solve_system(&SparseElimination::new(size.area(), &equations));
    space.ok().map(|space| space.dimension)
}

pub(super) fn sum_dimensions(components: &[Component]) -> usize {
    components
        .iter()
        .map(|component| component.space.dimension)
        .sum()
}

/// Builds the solution in which each component's free bits are `get_bits(index)`.
pub(super) fn build_placement(
    components: &[Component],
    get_bits: impl Fn(usize) -> u32,
) -> Vec<Square> {
    let indexed_components = components.iter().enumerate();
    let coins = indexed_components
        .flat_map(|(index, component)| component.place_coins(get_bits(index).into()));
    let mut coins: Vec<_> = coins.collect();
    coins.sort_unstable();
    coins
}

/// For each component, its attainable coin counts in ascending order, each with a witness
/// assignment of the free bits.
pub(super) struct WeightTable(Vec<Vec<(usize, u32)>>);

impl WeightTable {
    /// Returns `None` if there are more than [`MAX_ENUMERATED_SOLUTIONS`] solutions.
    pub fn from_components(components: &[Component]) -> Option<Self> {
        let count_solutions = |component: &Component| 1_usize << component.space.dimension.min(32);
        let is_within_limit =
            components.iter().map(count_solutions).sum::<usize>() <= MAX_ENUMERATED_SOLUTIONS;
        is_within_limit.then(|| {
            Self(
                components
                    .iter()
                    .map(|component| compute_weights(&component.space))
                    .collect(),
            )
        })
    }

    /// The minimum and maximum total coin count.
    pub fn extremes(&self) -> (usize, usize) {
        let min_coins = self.0.iter().map(|weights| weights[0].0).sum();
        (
            min_coins,
            self.0
                .iter()
                .map(|weights| weights[weights.len() - 1].0)
                .sum(),
        )
    }

    /// Finds free bits for each component that give a total in `min_coins..=max_coins`. Returns
    /// `Some(None)` if there are none, and `None` if the table would exceed [`MAX_TABLE_SIZE`].
    pub fn find_in_range(&self, min_coins: usize, max_coins: usize) -> Option<Option<Vec<u32>>> {
        let (min, max) = self.extremes();
        if max_coins < min || max < min_coins {
            return Some(None);
        } else if min_coins <= min {
            return Some(Some(self.0.iter().map(|weights| weights[0].1).collect()));
        } else if max <= max_coins {
            return Some(Some(
                self.0
                    .iter()
                    .map(|weights| weights[weights.len() - 1].1)
                    .collect(),
            ));
        }
        // Subset sum by dynamic programming over prefixes of the components.
        let choice_count: usize = self.0.iter().map(Vec::len).sum();
        if choice_count.saturating_mul(max_coins + 1) > MAX_TABLE_SIZE {
            return None;
        }
        let mut is_reachable = vec![(0..=max_coins).map(|total| total == 0).collect::<Vec<_>>()];
        let find_choice = |previous: &[bool], weights: &[(usize, u32)], total: usize| {
            let reaches_total = |&(coin_count, _): &(usize, u32)| {
                coin_count <= total && previous[total - coin_count]
            };
            weights.iter().copied().find(reaches_total)
        };
        for (index, weights) in self.0.iter().enumerate() {
            let totals = (0..=max_coins)
                .map(|total| find_choice(&is_reachable[index], weights, total).is_some());
            is_reachable.push(totals.collect());
        }
        let Some(mut total) =
            (min_coins..=max_coins).find(|&total| is_reachable[self.0.len()][total])
        else {
            return Some(None);
        };
        let mut selection = vec![0; self.0.len()];
        for (index, weights) in self.0.iter().enumerate().rev() {
            let (coin_count, bits) = find_choice(&is_reachable[index], weights, total)?;
            (total, selection[index]) = (total - coin_count, bits);
        }
        Some(Some(selection))
    }
}

/// The Walsh–Hadamard transform of the forms, each counted with the sign of its constant, gives the
/// number of empty squares minus the number of coins for every solution at once.
fn compute_weights(space: &AffineSpace) -> Vec<(usize, u32)> {
    let mut spectrum = vec![0_i32; 1 << space.dimension];
    for &form in &space.forms {
        spectrum[(form >> 1) as usize] += 1 - 2 * (form & 1) as i32;
    }
    for half_size in (0..space.dimension).map(|bit| 1 << bit) {
        for block in spectrum.chunks_mut(2 * half_size) {
            let (low, high) = block.split_at_mut(half_size);
            for (a, b) in low.iter_mut().zip(high) {
                (*a, *b) = (*a + *b, *a - *b);
            }
        }
    }
    let mut witness_by_weight = vec![None; space.forms.len() + 1];
    for (coefficient, bits) in spectrum.into_iter().zip(0..) {
        witness_by_weight[(space.forms.len() as i32 - coefficient) as usize / 2]
            .get_or_insert(bits);
    }
    let entries = witness_by_weight.into_iter().enumerate();
    entries
        .filter_map(|(coin_count, bits)| Some((coin_count, bits?)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use toughnut_puzzles::{Puzzle, Spec};

    #[test]
    fn min_nullity_is_a_lower_bound() {
        for spec in Spec::expand("coins:3..12x3..12,wrap=all,holes=1..2,plant=1").unwrap() {
            let Puzzle::Coins(coins) = spec.puzzle() else {
                unreachable!()
            };
            let SolutionSpace::Consistent(components) = solve_parities(&coins, false) else {
                panic!("{spec} has its planted solution");
            };
            assert!(
                sum_dimensions(&components) >= compute_min_nullity(coins.region()),
                "{spec}"
            );
        }
    }
}
