//! Certificates for domino problems, and a checker that is independent of the search code.

use toughnut_boards::{Colour, Direction, Region, Size, Square};

/// A certificate that a region has no domino tiling.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Certificate {
    OddArea,
    /// The number of squares of each colour.
    Colour {
        black: usize,
        red: usize,
    },
    /// The number of boundary edges of each colour.
    Boundary {
        black: usize,
        red: usize,
    },
    /// The grid lines that every tiling crosses an odd number of times, each identified by the
    /// number of rows or columns before it.
    Winograd {
        after_rows: Vec<usize>,
        after_cols: Vec<usize>,
    },
    /// An independent set of squares, and its neighbourhood, which is smaller.
    Hall {
        squares: Vec<Square>,
        neighbours: Vec<Square>,
    },
    /// Removing `barrier` leaves more odd components than it has squares.
    Tutte {
        barrier: Vec<Square>,
        odd_component_count: usize,
    },
}

impl Certificate {
    pub fn is_valid_for(&self, region: &Region) -> bool {
        match self {
            Self::OddArea => region.squares().count() % 2 == 1,
            &Self::Colour { black, red } => {
                black != red
                    && is_properly_coloured(region)
                    && sum_by_colour(region, |_| 1) == [black, red]
            }
            &Self::Boundary { black, red } => {
                let count_boundary = |s| {
                    Direction::ALL
                        .iter()
                        .filter(|&&side| region.neighbour(s, side).is_none())
                        .count()
                };
                black != red
                    && is_properly_coloured(region)
                    && sum_by_colour(region, count_boundary) == [black, red]
            }
            Self::Winograd {
                after_rows,
                after_cols,
            } => {
                region.is_flat()
                    && region.area().is_multiple_of(2)
                    && are_odd_lines(after_rows, region.squares().map(|s| s.row).collect())
                    && are_odd_lines(after_cols, region.squares().map(|s| s.col).collect())
                    && (after_rows.len() + after_cols.len() + region.area() / 2) % 2 == 1
            }
            Self::Hall {
                squares,
                neighbours,
            } => {
                let (Some(is_member), Some(is_neighbour)) = (
                    build_membership(region, squares),
                    build_membership(region, neighbours),
                ) else {
                    return false;
                };
                let mut adjacent_squares =
                    squares.iter().flat_map(|&square| region.neighbours(square));
                neighbours.len() < squares.len()
                    && adjacent_squares.all(|square| is_neighbour(square) && !is_member(square))
            }
            Self::Tutte {
                barrier,
                odd_component_count,
            } => {
                barrier.len() < *odd_component_count
                    && count_odd_components(region, barrier) == Some(*odd_component_count)
            }
        }
    }
}

/// Checks by the Tutte–Berge bound that every partial tiling leaves `uncovered_count` squares.
pub(super) fn proves_maximum(region: &Region, barrier: &[Square], uncovered_count: usize) -> bool {
    count_odd_components(region, barrier) == Some(barrier.len() + uncovered_count)
}

/// Whether `cycle` is a Hamiltonian cycle of the full board of dimensions `size`.
pub(super) fn is_hamiltonian(size: Size, cycle: &[Square]) -> bool {
    let mut sorted_squares = cycle.to_vec();
    sorted_squares.sort_unstable();
    let mut steps = cycle.iter().zip(cycle.iter().cycle().skip(1));
    sorted_squares.into_iter().eq(size.squares())
        && steps.all(|(a, b)| a.row.abs_diff(b.row) + a.col.abs_diff(b.col) == 1)
}

fn is_properly_coloured(region: &Region) -> bool {
    region.squares().all(|square| {
        region
            .neighbours(square)
            .all(|other| other.colour() != square.colour())
    })
}

/// Sums `weight` over the black squares and over the red squares.
fn sum_by_colour(region: &Region, get_weight: impl Fn(Square) -> usize) -> [usize; 2] {
    Colour::BOTH.map(|colour| {
        region
            .squares()
            .filter(|s| s.colour() == colour)
            .map(&get_weight)
            .sum()
    })
}

/// Whether exactly these `lines` have an odd number of the `positions` before them.
fn are_odd_lines(lines: &[usize], mut positions: Vec<usize>) -> bool {
    positions.sort_unstable();
    // An odd number of sorted `positions` precede a line exactly when it lies between
    // `positions[2k]` and `positions[2k + 1]` for some k.
    positions
        .as_chunks::<2>()
        .0
        .iter()
        .flat_map(|pair| pair[0] + 1..=pair[1])
        .eq(lines.iter().copied())
}

/// Returns a membership test, or `None` unless `squares` are distinct squares of `region`.
fn build_membership(region: &Region, squares: &[Square]) -> Option<impl Fn(Square) -> bool> {
    let size = region.size();
    let mut is_member = vec![false; size.area()];
    let is_new =
        |&s: &Square| region.contains(s) && !std::mem::replace(&mut is_member[size.index(s)], true);
    squares
        .iter()
        .all(is_new)
        .then_some(move |square| is_member[size.index(square)])
}

fn count_odd_components(region: &Region, barrier: &[Square]) -> Option<usize> {
    let is_in_barrier = build_membership(region, barrier)?;
    let components = region.find_components(
        |square| region.contains(square) && !is_in_barrier(square),
        |_, _| true,
    );
    Some(
        components
            .iter()
            .filter(|component| component.len() % 2 == 1)
            .count(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use toughnut_puzzles::Spec;

    fn build_region(spec: &str) -> Region {
        spec.parse::<Spec>()
            .unwrap()
            .puzzle()
            .board()
            .unwrap()
            .clone()
    }

    #[test]
    fn invalid_certificates_are_rejected() {
        let board = build_region("domino:4x4");
        let [a, b, c] = [(0, 0), (0, 1), (1, 0)].map(|(row, col)| Square::new(row, col));
        for certificate in [
            Certificate::OddArea,
            Certificate::Colour { black: 8, red: 8 },
            Certificate::Colour { black: 7, red: 9 },
            Certificate::Boundary { black: 4, red: 12 },
            Certificate::Winograd {
                after_rows: vec![1],
                after_cols: vec![],
            },
            Certificate::Winograd {
                after_rows: vec![],
                after_cols: vec![],
            },
            Certificate::Hall {
                squares: vec![a],
                neighbours: vec![],
            },
            Certificate::Hall {
                squares: vec![a, a, a],
                neighbours: vec![b, c],
            },
            Certificate::Tutte {
                barrier: vec![b, c],
                odd_component_count: 2,
            },
            Certificate::Tutte {
                barrier: vec![b, c],
                odd_component_count: 3,
            },
        ] {
            assert!(!certificate.is_valid_for(&board), "{certificate:?}");
        }
        assert!(!proves_maximum(&board, &[b, c], 2));
        assert!(!is_hamiltonian(
            Size::flat(2, 2),
            &[a, b, c, Square::new(1, 1)]
        ));
        assert!(!is_hamiltonian(Size::flat(2, 2), &[a, b]));
    }

    #[test]
    fn colour_certificate_is_rejected_on_odd_periodic_axis() {
        let certificate = Certificate::Colour { black: 3, red: 5 };
        assert!(certificate.is_valid_for(&build_region("domino:2x5,remove=r1c1+r2c2")));
        assert!(
            !certificate.is_valid_for(&build_region("domino:2x5,remove=r1c1+r2c2,wrap=cylinder"))
        );
    }
}
