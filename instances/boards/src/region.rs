//! A board with some squares removed, and which squares are neighbours.

use toughnut_common::Random;

use crate::{Colour, Size, Square};

/// The periodic boundary conditions of a board.
///
/// An axis shorter than 3 gains no neighbours by wrapping, so it counts as non-periodic.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// No axis is periodic.
    #[default]
    Flat,
    /// The last column is adjacent to the first.
    Cylinder,
    /// Both rows and columns wrap around.
    Torus,
}

/// A side of a square.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// Towards row 1.
    Up,
    /// Towards column 1.
    Left,
    /// Away from row 1.
    Down,
    /// Away from column 1.
    Right,
}

impl Direction {
    /// All directions, in the order up, left, down, right.
    pub const ALL: [Self; 4] = [Self::Up, Self::Left, Self::Down, Self::Right];

    /// The opposite direction.
    pub fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }
}

/// The set of squares of a puzzle's board.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Region {
    size: Size,
    wrap: Wrap,
    is_present: Vec<bool>,
    area: usize,
}

impl Region {
    /// A box with no square removed.
    pub fn full(size: Size, wrap: Wrap) -> Self {
        let area = size.area();
        Self {
            size,
            wrap,
            is_present: vec![true; area],
            area,
        }
    }

    /// A copy of the region with no periodic boundary.
    pub fn without_wrap(&self) -> Self {
        Self {
            wrap: Wrap::Flat,
            ..self.clone()
        }
    }

    /// Removes a square from the region.
    pub fn remove(&mut self, square: Square) {
        if self.contains(square) {
            self.is_present[self.size.index(square)] = false;
            self.area -= 1;
        }
    }

    /// The dimensions of the board, including removed squares.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The number of squares that are present.
    pub fn area(&self) -> usize {
        self.area
    }

    /// Whether the square is on the board and not removed.
    pub fn contains(&self, square: Square) -> bool {
        self.size.contains(square) && self.is_present[self.size.index(square)]
    }

    /// The squares that are present, in row-major order.
    pub fn squares(&self) -> impl Iterator<Item = Square> + Clone {
        self.size.squares().filter(|&square| self.contains(square))
    }

    /// Whether no square is removed and no axis is periodic.
    pub fn is_box(&self) -> bool {
        self.is_flat() && self.area == self.size.area()
    }

    /// Samples `count` distinct squares that satisfy `is_eligible`.
    pub fn sample_squares(
        &self,
        count: usize,
        random: &mut Random,
        is_eligible: impl Fn(Square) -> bool,
    ) -> Vec<Square> {
        if count == 0 {
            return Vec::new();
        }
        let candidates = self.squares().filter(|&square| is_eligible(square));
        let mut indices: Vec<_> = candidates.map(|s| self.size.index(s) as u32).collect();
        random.partial_shuffle(&mut indices, count);
        let sampled_indices = indices.into_iter().take(count);
        sampled_indices
            .map(|i| self.size.square(i as usize))
            .collect()
    }

    /// The number of present squares of one colour.
    pub fn count_colour(&self, colour: Colour) -> usize {
        self.squares().filter(|s| s.colour() == colour).count()
    }

    /// Whether the last column is adjacent to the first.
    pub fn wraps_columns(&self) -> bool {
        self.wrap != Wrap::Flat && self.size.cols > 2
    }

    /// Whether the last row is adjacent to the first.
    pub fn wraps_rows(&self) -> bool {
        self.wrap == Wrap::Torus && self.size.rows > 2
    }

    /// Whether the row, column and layer axes are periodic.
    pub fn periodic_axes(&self) -> [bool; 3] {
        [self.wraps_rows(), self.wraps_columns(), false]
    }

    /// Translates `square` by the vector `to - from`, wrapping around periodic axes. The result may
    /// be a removed square.
    #[inline]
    pub fn translate(&self, square: Square, from: Square, to: Square) -> Option<Square> {
        let (mut coordinates, sides, periodic_axes) = (
            square.coordinates(),
            self.size.sides(),
            self.periodic_axes(),
        );
        let (from, to) = (from.coordinates(), to.coordinates());
        for axis in 0..3 {
            let coordinate = (coordinates[axis] + to[axis]) as isize - from[axis] as isize;
            coordinates[axis] = match usize::try_from(coordinate) {
                Ok(coordinate) if coordinate < sides[axis] => coordinate,
                _ if periodic_axes[axis] => coordinate.rem_euclid(sides[axis] as isize) as usize,
                _ => return None,
            };
        }
        Some(Square::from_coordinates(coordinates))
    }

    /// Whether no axis is periodic.
    pub fn is_flat(&self) -> bool {
        !self.wraps_columns() && !self.wraps_rows()
    }

    /// Whether neighbours always differ in colour. False if a periodic axis has odd length.
    pub fn is_chequered(&self) -> bool {
        !(self.wraps_columns() && self.size.cols % 2 == 1
            || self.wraps_rows() && self.size.rows % 2 == 1)
    }

    /// The adjacent square in direction `side`, in the same layer, even if it is removed.
    #[inline]
    pub fn get_adjacent(&self, square: Square, side: Direction) -> Option<Square> {
        let decrement_index =
            |index: usize, len: usize, wraps: bool| index.checked_sub(1).or(wraps.then(|| len - 1));
        let increment_index = |index: usize, len: usize, wraps: bool| {
            if index < len - 1 {
                Some(index + 1)
            } else {
                wraps.then_some(0)
            }
        };
        let Square {
            layer,
            mut row,
            mut col,
        } = square;
        match side {
            Direction::Up => row = decrement_index(row, self.size.rows, self.wraps_rows())?,
            Direction::Left => col = decrement_index(col, self.size.cols, self.wraps_columns())?,
            Direction::Down => row = increment_index(row, self.size.rows, self.wraps_rows())?,
            Direction::Right => col = increment_index(col, self.size.cols, self.wraps_columns())?,
        }
        Some(Square { layer, row, col })
    }

    /// The adjacent square in direction `side`, unless it is removed.
    #[inline]
    pub fn neighbour(&self, square: Square, side: Direction) -> Option<Square> {
        self.get_adjacent(square, side)
            .filter(|&s| self.contains(s))
    }

    /// The present squares adjacent to `square`, in the order up, left, down, right.
    pub fn neighbours(&self, square: Square) -> impl Iterator<Item = Square> + Clone {
        Direction::ALL
            .into_iter()
            .filter_map(move |side| self.neighbour(square, side))
    }

    /// The direction from `from` to `to`, or `None` if they are not adjacent.
    pub fn direction(&self, from: Square, to: Square) -> Option<Direction> {
        Direction::ALL
            .into_iter()
            .find(|&side| self.get_adjacent(from, side) == Some(to))
    }

    /// The squares, removed or not, that share a face with `square`, including across layers.
    pub fn face_neighbours(&self, square: Square) -> impl Iterator<Item = Square> {
        let planar_neighbours = Direction::ALL
            .into_iter()
            .filter_map(move |side| self.get_adjacent(square, side));
        let layers = square
            .layer
            .checked_sub(1)
            .into_iter()
            .chain([square.layer + 1]);
        let layer_neighbours = layers.map(move |layer| Square { layer, ..square });
        planar_neighbours.chain(layer_neighbours.filter(|&other| self.size.contains(other)))
    }

    /// The connected components of the squares that satisfy `is_member`. Two squares that share a
    /// face are linked if they satisfy `are_connected`.
    pub fn find_components(
        &self,
        is_member: impl Fn(Square) -> bool,
        are_connected: impl Fn(Square, Square) -> bool,
    ) -> Vec<Vec<Square>> {
        let mut is_visited = vec![false; self.size.area()];
        let mut is_new =
            |s| is_member(s) && !std::mem::replace(&mut is_visited[self.size.index(s)], true);
        let mut components = Vec::new();
        for start in self.size.squares() {
            if !is_new(start) {
                continue;
            }
            let mut component = vec![start];
            let mut queue_head = 0;
            while let Some(&square) = component.get(queue_head) {
                component.extend(
                    self.face_neighbours(square)
                        .filter(|&s| are_connected(square, s) && is_new(s)),
                );
                queue_head += 1;
            }
            components.push(component);
        }
        components
    }
}
