//! Full boxes and rectangular pieces: the conditions of de Bruijn and Klarner.
//!
//! In 2D they are sufficient: if [`find_obstruction`] returns `None`, [`tile_box`] succeeds.

use toughnut_boards::{Size, Square};

/// Describes a condition of de Bruijn or Klarner that `board` violates, if any.
pub(super) fn find_obstruction(board: Size, brick: [usize; 3]) -> Option<String> {
    let sides = board.sides();
    let count_multiples = |divisor: usize, lengths: [usize; 3]| {
        lengths.iter().filter(|&&side| side % divisor == 0).count()
    };
    let max_side = brick.into_iter().max().unwrap_or(1);
    if let Some(divisor) =
        (2..=max_side).find(|&d| count_multiples(d, brick) > count_multiples(d, sides))
    {
        return Some(
            match (
                count_multiples(divisor, brick),
                count_multiples(divisor, sides),
            ) {
                (_, 0) => format!(
                    "De Bruijn's condition fails: {divisor} divides a side of the piece, but no side of {board}."
                ),
                (brick_count, board_count) => format!(
                    "De Bruijn's condition fails: {divisor} divides {brick_count} sides of the piece, but only {board_count} of {board}."
                ),
            },
        );
    }
    (0..3).find_map(|axis| {
        // Each edge of the board is covered by pieces in orientations that fit its cross-section.
        let cross_section = remove_and_sort(&sides, axis);
        let is_fitting = |&i: &usize| {
            remove_and_sort(&brick, i)
                .iter()
                .zip(&cross_section)
                .all(|(length, limit)| length <= limit)
        };
        let mut lengths: Vec<_> = (0..3).filter(is_fitting).map(|i| brick[i]).collect();
        lengths.sort_unstable();
        lengths.dedup();
        let names: Vec<_> = lengths.iter().map(|length| format!("{length}s")).collect();
        let reason = format!(
            "Klarner's condition fails: the side {} is not a sum of {}.",
            sides[axis],
            names.join(" and ")
        );
        decompose_sum(sides[axis], &lengths)
            .is_none()
            .then_some(reason)
    })
}

fn remove_and_sort(items: &[usize], index: usize) -> Vec<usize> {
    let mut rest = items.to_vec();
    rest.remove(index);
    rest.sort_unstable();
    rest
}

/// Returns multiplicities of `lengths` that sum to `total`.
fn decompose_sum(total: usize, lengths: &[usize]) -> Option<Vec<usize>> {
    match *lengths {
        [] => None,
        [length] => total.is_multiple_of(length).then(|| vec![total / length]),
        // `first` copies of length `last` equal `last` copies of length `first`, so only `count <
        // first` needs to be tried.
        [first, .., last] => (0..=(total / last).min(first - 1)).find_map(|count| {
            let mut counts = decompose_sum(total - count * last, &lengths[..lengths.len() - 1])?;
            counts.push(count);
            Some(counts)
        }),
    }
}

/// A box cut across one axis into slabs, each one piece thick and filled in the same way.
#[derive(Default)]
struct SlabPartition {
    axis: usize,
    /// Each slab type's thickness, count and inner partition. Empty when no axis is left.
    slabs: Vec<(usize, usize, SlabPartition)>,
}

impl SlabPartition {
    fn find_partition(sides: [usize; 3], axes: &[usize], brick: &[usize]) -> Option<Self> {
        if axes.is_empty() {
            return Some(Self::default());
        }
        axes.iter().enumerate().find_map(|(position, &axis)| {
            let find_inner_partition = |i| {
                Some((
                    brick[i],
                    Self::find_partition(
                        sides,
                        &remove_and_sort(axes, position),
                        &remove_and_sort(brick, i),
                    )?,
                ))
            };
            let (lengths, inner_partitions): (Vec<_>, Vec<_>) =
                (0..brick.len()).filter_map(find_inner_partition).unzip();
            let counts = decompose_sum(sides[axis], &lengths)?;
            let slabs = lengths.into_iter().zip(counts).zip(inner_partitions);
            Some(Self {
                axis,
                slabs: slabs
                    .map(|((length, count), partition)| (length, count, partition))
                    .collect(),
            })
        })
    }

    fn place_pieces(
        &self,
        mut corner: [usize; 3],
        mut extent: [usize; 3],
        pieces: &mut Vec<Vec<Square>>,
    ) {
        if self.slabs.is_empty() {
            pieces.push(
                Size::from_sides(extent)
                    .squares()
                    .map(|s| s.translate(Square::from_coordinates(corner)))
                    .collect(),
            );
        }
        for (thickness, count, inner_partition) in &self.slabs {
            extent[self.axis] = *thickness;
            for _ in 0..*count {
                inner_partition.place_pieces(corner, extent, pieces);
                corner[self.axis] += thickness;
            }
        }
    }
}

/// Tiles `board` with `brick` by recursive slab partition, if such a tiling exists.
pub(super) fn tile_box(board: Size, mut brick: [usize; 3]) -> Option<Vec<Vec<Square>>> {
    brick.sort_unstable();
    let mut pieces = Vec::new();
    SlabPartition::find_partition(board.sides(), &[0, 1, 2], &brick)?.place_pieces(
        [0; 3],
        board.sides(),
        &mut pieces,
    );
    Some(pieces)
}
