//! Thurston's algorithm (*Conway's Tiling Groups*), for non-periodic regions without holes.
//!
//! No domino crosses the boundary, so a walk around it fixes the heights there. Along any side the
//! height rises by at most 1 clockwise around a black square, and by at most 3 the other way. The
//! highest function within those bounds is given by shortest paths from the boundary, which
//! Dijkstra's algorithm computes. Either it preserves the boundary's heights and is that of a
//! tiling, or a path joins two boundary points that are too far apart in height.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use toughnut_boards::{Colour, Direction, Region, Solution, Square};
use toughnut_common::format_count;

use super::arguments;
use super::certificate::Certificate;
use crate::ExplainError::{self, Internal, NotApplicable};
use crate::{Explanation, Heights};

/// Side k of a square runs from its corner k to its corner k + 1.
const CLOCKWISE: [Direction; 4] = [
    Direction::Up,
    Direction::Right,
    Direction::Down,
    Direction::Left,
];

const HEIGHT_RULE: &str = "After Thurston, the height rises by 1 along each side that runs clockwise round a black square and falls by 1 clockwise round a red one, but across a domino it goes the other way by 3. No domino crosses the boundary, so the heights there are fixed.";

struct HeightSolver<'a> {
    region: &'a Region,
    heights: Heights,
    boundary: Vec<usize>,
    /// The first node at which a walk around the boundary ends at a new height, and that height.
    mismatch: Option<(usize, i32)>,
}

pub(super) fn explain_heights(region: &Region) -> Result<Explanation, ExplainError> {
    if !region.is_flat() {
        return Err(NotApplicable(
            "the board is periodic, so heights can be multivalued; Thurston's algorithm needs a flat region without holes".into(),
        ));
    }
    let mut solver = HeightSolver {
        region,
        heights: Heights::unknown(region.size()),
        boundary: Vec::new(),
        mismatch: None,
    };
    solver.fix_boundaries()?;
    let mut explanation = match solver.mismatch {
        Some((node, height)) => solver.explain_mismatch(node, height)?,
        None => match solver.propagate_heights() {
            Some(path) => solver.explain_conflict(&path)?,
            None => solver.explain_tiling(),
        },
    };
    explanation.reasons.insert(0, HEIGHT_RULE.into());
    explanation.heights = Some(solver.heights);
    Ok(explanation)
}

impl HeightSolver<'_> {
    fn node(&self, square: Square, corner: usize) -> usize {
        self.heights.node(self.region, square, corner)
    }

    /// Assigns all boundary heights, and rejects holes. In row-major order, a component's outer
    /// boundary first appears above a square, and a hole's boundary below a square.
    fn fix_boundaries(&mut self) -> Result<(), ExplainError> {
        for square in self.region.squares() {
            for side in [0, 2] {
                if self.region.neighbour(square, CLOCKWISE[side]).is_some()
                    || self.heights.values[self.node(square, side)].is_some()
                {
                    continue;
                } else if side == 2 {
                    return Err(NotApplicable(format!(
                        "the region has a hole at {}, whose heights the outer boundary does not fix; Thurston's algorithm needs a flat region without holes",
                        Square::new(square.row + 1, square.col)
                    )));
                }
                self.trace_boundary(square);
            }
        }
        Ok(())
    }

    /// Assigns heights clockwise along the boundary, from the top left corner of `start`.
    fn trace_boundary(&mut self, start: Square) {
        let (mut square, mut side) = (start, 0);
        let mut height = get_corner_height(start);
        loop {
            let node = self.node(square, side);
            if let Some(first_height) = self.heights.values[node] {
                self.mismatch = self
                    .mismatch
                    .or((first_height != height).then_some((node, height)));
                return;
            }
            self.heights.values[node] = Some(height);
            self.boundary.push(node);
            height += [1, -1][square.colour() as usize];
            let get_neighbour =
                |square, side: usize| self.region.neighbour(square, CLOCKWISE[side % 4]);
            (square, side) = match get_neighbour(square, side + 1) {
                None => (square, (side + 1) % 4),
                Some(next) => {
                    get_neighbour(next, side).map_or((next, side), |s| (s, (side + 3) % 4))
                }
            };
        }
    }

    /// The adjacent nodes, each with the maximum height increase along the edge to it.
    fn list_edges(&self, node: usize) -> impl Iterator<Item = (usize, i32)> {
        let squares = self.heights.incident_squares(self.region, node);
        squares.into_iter().flatten().flat_map(|(square, corner)| {
            let max_rise = [1, 3][square.colour() as usize];
            [
                (self.node(square, corner + 1), max_rise),
                (self.node(square, corner + 3), 4 - max_rise),
            ]
        })
    }

    fn is_on_boundary(&self, node: usize) -> bool {
        self.heights
            .incident_squares(self.region, node)
            .contains(&None)
    }

    /// Assigns each node its maximum height, or returns a path that violates the height bounds.
    fn propagate_heights(&mut self) -> Option<Vec<usize>> {
        let to_entry = |&node: &usize| Some(Reverse((self.heights.values[node]?, node)));
        let mut queue: BinaryHeap<_> = self.boundary.iter().filter_map(to_entry).collect();
        let mut edges = Vec::new();
        while let Some(Reverse((height, node))) = queue.pop() {
            if self.heights.values[node] != Some(height) {
                continue;
            }
            edges.extend(self.list_edges(node));
            for (next, rise) in edges.drain(..) {
                if self.heights.values[next].is_some_and(|current| current <= height + rise) {
                    continue;
                } else if self.is_on_boundary(next) {
                    return Some(self.trace_path(next, node));
                }
                self.heights.values[next] = Some(height + rise);
                queue.push(Reverse((height + rise, next)));
            }
        }
        None
    }

    /// Traces from `high_node` through `node` to the boundary node that determined its height.
    fn trace_path(&self, high_node: usize, node: usize) -> Vec<usize> {
        let find_predecessor = |&node: &usize| {
            let (values, is_inside) = (&self.heights.values, !self.is_on_boundary(node));
            let is_source = |&(other, rise): &(usize, i32)| {
                is_inside && values[other].map(|height| height + 4 - rise) == values[node]
            };
            Some(self.list_edges(node).find(is_source)?.0)
        };
        let rest = std::iter::successors(Some(node), find_predecessor);
        std::iter::once(high_node).chain(rest).collect()
    }

    fn explain_tiling(&self) -> Explanation {
        let get_height = |square, corner| self.heights.values[self.node(square, corner)];
        let sides = self.region.squares().flat_map(|s| [(s, 1), (s, 2)]);
        let find_domino = |(square, side): (Square, usize)| {
            let other = self.region.neighbour(square, CLOCKWISE[side])?;
            (get_height(square, side)?.abs_diff(get_height(square, side + 1)?) == 3)
                .then(|| vec![square, other])
        };
        let dominoes: Vec<_> = sides.filter_map(find_domino).collect();
        let reason = format!(
            "Filling in from the lowest point gives each point its greatest possible height. The sides along which it changes by 3 are the middles of {}.",
            format_count(dominoes.len(), "domino")
        );
        Explanation::solved("heights", vec![reason], Solution::Tiling(dominoes))
    }

    fn explain_mismatch(&mut self, node: usize, height: i32) -> Result<Explanation, ExplainError> {
        // Try the cheaper verification first: unequal colour counts in the whole region.
        if !arguments::refute_by_colour(self.region)
            .is_ok_and(|certificate| certificate.is_valid_for(self.region))
        {
            check_cut(self.region, &[])?;
        }
        // A component's first corner is a pinch point only if another touches it from above.
        let point = self.heights.point(node);
        let first_height = self.heights.values[node].unwrap_or(0);
        self.heights.values[node & !1..][..2].copy_from_slice(&[Some(first_height), Some(height)]);
        self.heights.conflict = vec![point];
        let reason = format!(
            "But a walk round the boundary from {} starts at height {first_height} and comes back at height {height}.",
            format_point(self.region, point)
        );
        Ok(Explanation::unsolvable("heights", vec![reason]))
    }

    fn explain_conflict(&mut self, path: &[usize]) -> Result<Explanation, ExplainError> {
        let points: Vec<_> = path.iter().rev().map(|&n| self.heights.point(n)).collect();
        check_cut(self.region, &points)?;
        let get_rise =
            |pair: &[usize]| Some(self.list_edges(pair[1]).find(|step| step.0 == pair[0])?.1);
        let max_rise: i32 = path.windows(2).filter_map(get_rise).sum();
        let get_height = |node: usize| self.heights.values[node].unwrap_or(0);
        let reason = format!(
            "The height is {} at {} and {} at {}. But along the marked path of {} between them it can rise by at most {max_rise}.",
            get_height(path[path.len() - 1]),
            format_point(self.region, points[0]),
            get_height(path[0]),
            format_point(self.region, points[points.len() - 1]),
            format_count(path.len() - 1, "side")
        );
        // The certificate keeps only the heights of the boundary and of `path`.
        let nodes = self.boundary.iter().chain(path);
        let saved_heights: Vec<_> = nodes.map(|&n| (n, self.heights.values[n])).collect();
        self.heights.values.fill(None);
        for (node, height) in saved_heights {
            self.heights.values[node] = height;
        }
        self.heights.conflict = points;
        Ok(Explanation::unsolvable("heights", vec![reason]))
    }
}

/// Returns the height modulo 4 of `square`'s top left corner, which is the same in every tiling.
/// Using it as the start value makes the heights of different components comparable.
fn get_corner_height(square: Square) -> i32 {
    [[0, 1], [-1, -2]][square.row % 2][square.col % 2]
}

/// Names a grid point as a corner of a square of the board.
fn format_point(region: &Region, (row, col): (usize, usize)) -> String {
    let size = region.size();
    format!(
        "the {} {} corner of {}",
        if row < size.rows { "top" } else { "bottom" },
        if col < size.cols { "left" } else { "right" },
        Square::new(row.min(size.rows - 1), col.min(size.cols - 1))
    )
}

/// Verifies the refutation without heights: when `region` is cut along `path`, the squares of one
/// colour in some component must violate Hall's condition in `region`.
fn check_cut(region: &Region, path: &[(usize, usize)]) -> Result<(), ExplainError> {
    let sides = path.windows(2).map(|p| (p[0].min(p[1]), p[0].max(p[1])));
    let cut: HashSet<_> = sides.collect();
    let are_connected = |a: Square, b: Square| {
        let (first, second) = (a.min(b), a.max(b));
        !cut.contains(&((second.row, second.col), (first.row + 1, first.col + 1)))
    };
    let components = region.find_components(|square| region.contains(square), are_connected);
    let find_violator = |(component, colour): (&Vec<Square>, Colour)| {
        let squares = component.iter().copied().filter(|s| s.colour() == colour);
        let mut neighbours: Vec<_> = squares.clone().flat_map(|s| region.neighbours(s)).collect();
        neighbours.sort_unstable();
        neighbours.dedup();
        let squares: Vec<_> = squares.collect();
        (neighbours.len() < squares.len()).then_some(Certificate::Hall {
            squares,
            neighbours,
        })
    };
    let mut candidate_sets = components.iter().flat_map(|p| Colour::BOTH.map(|c| (p, c)));
    match candidate_sets.find_map(find_violator) {
        Some(certificate) if certificate.is_valid_for(region) => Ok(()),
        _ => Err(Internal(
            "the height conflict yields no Hall violator".into(),
        )),
    }
}
