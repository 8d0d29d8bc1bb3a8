//! Board symmetries: reflections, rotations, and translations along periodic axes.

use toughnut_common::Random;

use crate::{Region, Size, Square};

/// The six permutations of the three axes.
pub(crate) const AXIS_ORDERS: [[usize; 3]; 6] = [
    [0, 1, 2],
    [0, 2, 1],
    [1, 0, 2],
    [1, 2, 0],
    [2, 0, 1],
    [2, 1, 0],
];

/// A transformation of a board that preserves adjacency.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Symmetry {
    size: Size,
    /// The axis from which each of row, column and layer is taken.
    axes: [usize; 3],
    /// Bit mask of the axes that are reflected after the permutation.
    flips: u8,
    /// The translation that is applied last, modulo the side lengths.
    shift: Square,
}

impl Symmetry {
    /// Returns the image of `square`.
    pub fn apply(&self, square: Square) -> Square {
        let (coordinates, sides, shift) = (
            square.coordinates(),
            self.size.sides(),
            self.shift.coordinates(),
        );
        Square::from_coordinates([0, 1, 2].map(|axis| {
            let source = coordinates[self.axes[axis]];
            let is_flipped = self.flips >> axis & 1 == 1;
            let coordinate = if is_flipped {
                sides[axis] - 1 - source
            } else {
                source
            };
            (coordinate + shift[axis]) % sides[axis]
        }))
    }
}

/// Lists the rotations and reflections of the bounding box, starting with the identity.
/// Transformations that differ only along a side of length 1 are listed once.
fn list_point_group(region: &Region) -> impl Iterator<Item = Symmetry> + use<> {
    let (size, periodic_axes) = (region.size(), region.periodic_axes());
    let sides = size.sides();
    let are_equivalent = move |a: usize, b: usize| {
        a == b || sides[a] == sides[b] && sides[a] > 1 && periodic_axes[a] == periodic_axes[b]
    };
    let orders = AXIS_ORDERS
        .into_iter()
        .filter(move |axes| (0..3).all(|axis| are_equivalent(axis, axes[axis])));
    let flips = (0..8).filter(move |bits| (0..3).all(|i| sides[i] > 1 || bits >> i & 1 == 0));
    orders.flat_map(move |axes| {
        flips.clone().map(move |flips| Symmetry {
            size,
            axes,
            flips,
            shift: Square::default(),
        })
    })
}

/// Composes `transform` with each translation along the periodic axes, in row-major order.
fn compose_with_shifts(
    region: &Region,
    transform: Symmetry,
) -> impl Iterator<Item = Symmetry> + use<> {
    let (sides, periodic_axes) = (region.size().sides(), region.periodic_axes());
    let shifts =
        Size::from_sides([0, 1, 2].map(|axis| if periodic_axes[axis] { sides[axis] } else { 1 }));
    let apply_shift = move |shift| Symmetry { shift, ..transform };
    shifts.squares().map(apply_shift)
}

/// Tests whether a transformation preserves the removed squares and maps the first labelling to one
/// of `labellings`.
struct InvarianceTest<'a> {
    region: &'a Region,
    labellings: &'a [Vec<u32>],
    /// Square indices in test order: rarest labels first, ties in random order, so that a
    /// transformation that is not a symmetry is rejected early.
    probes: Vec<u32>,
}

impl<'a> InvarianceTest<'a> {
    fn new(region: &'a Region, labellings: &'a [Vec<u32>]) -> Self {
        let size = region.size();
        let classify_square = |&index: &u32| {
            let label = labellings
                .first()
                .map_or(0, |labels| labels[index as usize]);
            let is_present = region.contains(size.square(index as usize));
            usize::from(is_present) * (1 + label.min(2) as usize)
        };
        let mut probes: Vec<_> = (0..size.area() as u32).collect();
        Random::new(0, "probes").shuffle(&mut probes);
        let mut class_sizes = [0_usize; 4];
        probes
            .iter()
            .for_each(|index| class_sizes[classify_square(index)] += 1);
        probes.sort_by_cached_key(|index| class_sizes[classify_square(index)] as u32);
        Self {
            region,
            labellings,
            probes,
        }
    }

    fn is_symmetry(&self, transform: &Symmetry) -> bool {
        let size = self.region.size();
        let preserves_labels = |labels: Option<(&Vec<u32>, &Vec<u32>)>| {
            self.probes.iter().all(|&index| {
                let square = size.square(index as usize);
                let image = transform.apply(square);
                self.region.contains(square) == self.region.contains(image)
                    && labels.is_none_or(|(from, to)| from[index as usize] == to[size.index(image)])
            })
        };
        match self.labellings {
            [] => preserves_labels(None),
            [first, ..] => self
                .labellings
                .iter()
                .any(|to| preserves_labels(Some((first, to)))),
        }
    }
}

/// Computes the full symmetry group, including the identity.
pub fn compute_group(region: &Region, labellings: &[Vec<u32>]) -> Vec<Symmetry> {
    let invariance_test = InvarianceTest::new(region, labellings);
    let candidates =
        list_point_group(region).flat_map(|transform| compose_with_shifts(region, transform));
    candidates
        .filter(|transform| invariance_test.is_symmetry(transform))
        .collect()
}

/// Returns one symmetry for each rotation or reflection that occurs in the group, and a basis of
/// the pure translations.
///
/// Two symmetries with the same rotation or reflection differ by a translation, so these generate
/// the group. The translations form a lattice, whose basis in Hermite normal form is the shortest
/// translation along a row and one with the minimum positive row offset.
pub fn find_generators(region: &Region, labellings: &[Vec<u32>]) -> Vec<Symmetry> {
    let invariance_test = InvarianceTest::new(region, labellings);
    let find_first_symmetry = |transform, accepts_shift: fn(Square) -> bool| {
        compose_with_shifts(region, transform).find(|candidate| {
            accepts_shift(candidate.shift) && invariance_test.is_symmetry(candidate)
        })
    };
    let mut transforms = list_point_group(region);
    let shifts = transforms.next().map(|identity| {
        [
            find_first_symmetry(identity, |shift| shift.row == 0 && shift.col > 0),
            find_first_symmetry(identity, |shift| shift.row > 0),
        ]
    });
    let point_symmetries = transforms.map(|transform| find_first_symmetry(transform, |_| true));
    point_symmetries
        .chain(shifts.into_iter().flatten())
        .flatten()
        .collect()
}

/// The symmetries of a full non-periodic rectangle, the identity included.
pub fn list_rectangle_symmetries(region: &Region) -> Vec<Symmetry> {
    list_point_group(region).collect()
}
