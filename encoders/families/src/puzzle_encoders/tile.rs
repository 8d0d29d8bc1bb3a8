//! Exact cover: a variable for each placement of a piece, and exactly one on each square.

use std::collections::HashSet;
use std::sync::Arc;

use toughnut_cnf::Lit;
use toughnut_constraints::{Constraint, ConstraintSink};
use toughnut_lowering::estimate_exactly_one;
use toughnut_puzzles::{EncodingOptions, Region, Size, Solution, Square, Tile};

use super::encoder::{Encode, Goal, PuzzleEncoder, to_variable};
use crate::limit::TooLarge;
use crate::variable_role::VariableRole;

#[derive(Debug)]
struct Orientation {
    /// The piece's squares, sorted.
    squares: Vec<Square>,
    /// The size of the bounding box of `squares`.
    extent: Size,
    /// The grid of valid positions for the bounding box's corner. A periodic axis allows all.
    corners: Size,
    /// The placement variable for each corner position, or 0 if there is no placement.
    variables: Vec<Lit>,
}

impl Orientation {
    fn new(squares: Vec<Square>, region: &Region) -> Self {
        let measure_side = |coordinate: fn(&Square) -> usize| {
            squares.iter().map(coordinate).max().unwrap_or(0) + 1
        };
        let extent = Size {
            rows: measure_side(|s| s.row),
            cols: measure_side(|s| s.col),
            layers: measure_side(|s| s.layer),
        };
        let (board, count_corners) = (region.size(), |board_length, piece_extent, is_periodic| {
            if is_periodic {
                board_length
            } else {
                board_length + 1 - piece_extent
            }
        });
        let corners = Size {
            rows: count_corners(board.rows, extent.rows, region.wraps_rows()),
            cols: count_corners(board.cols, extent.cols, region.wraps_columns()),
            layers: count_corners(board.layers, extent.layers, false),
        };
        Self {
            squares,
            extent,
            corners,
            variables: Vec::new(),
        }
    }

    fn translate_squares(&self, region: &Region, corner: Square) -> impl Iterator<Item = Square> {
        let translate_square = move |&square| region.translate(square, Square::default(), corner);
        self.squares.iter().filter_map(translate_square)
    }

    /// Upper bound on the number of this orientation's placements that cover one square.
    fn max_cover_count(&self) -> usize {
        let (piece_extent, corner_counts) = (self.extent, self.corners);
        let corners = piece_extent.rows.min(corner_counts.rows)
            * piece_extent.cols.min(corner_counts.cols)
            * piece_extent.layers.min(corner_counts.layers);
        self.squares.len().min(corners)
    }

    /// Returns the sorted variables of the placements that cover `square`. Iterates over the
    /// piece's squares or the corner positions, whichever are fewer.
    fn find_covering(&self, region: &Region, square: Square) -> Vec<Lit> {
        let corners: Vec<_> = if region.is_flat() && self.corners.area() < self.squares.len() {
            let is_covering = |&corner: &Square| {
                let offset = region.translate(square, corner, Square::default());
                offset.is_some_and(|offset| self.squares.binary_search(&offset).is_ok())
            };
            self.corners.squares().filter(is_covering).collect()
        } else {
            let find_corner =
                |&piece_extent: &Square| region.translate(Square::default(), piece_extent, square);
            self.squares
                .iter()
                .filter_map(find_corner)
                .filter(|&corner| self.corners.contains(corner))
                .collect()
        };
        let variables = corners
            .into_iter()
            .map(|corner| self.variables[self.corners.index(corner)]);
        let mut variables: Vec<_> = variables.filter(|&variable| variable != 0).collect();
        variables.sort_unstable();
        variables
    }
}

#[derive(Debug)]
struct TileEncoder {
    region: Region,
    orientations: Vec<Orientation>,
    placement_count: usize,
    /// Whether each square also has a variable for being uncovered, after all the placements.
    allows_uncovered: bool,
}

impl Encode for Tile {
    fn create_encoder(
        &self,
        options: EncodingOptions,
        goal: Goal,
    ) -> Result<Arc<dyn PuzzleEncoder>, TooLarge> {
        let (region, size) = (self.region().clone(), self.region().size());
        let mut orientations: Vec<_> = (self.orientations().into_iter())
            .map(|squares| Orientation::new(squares, &region))
            .collect();
        let max_cover_count = orientations.iter().map(Orientation::max_cover_count).sum();
        TooLarge::check_clause_count(
            size.area() as f64 * estimate_exactly_one(max_cover_count, options.at_most_one),
        )?;

        let (mut placement_count, mut seen_pieces) = (0, HashSet::new());
        for orientation in &mut orientations {
            // Only a piece that spans the whole period can cover the same squares from two corners.
            let may_repeat = region.wraps_rows() && orientation.extent.rows >= size.rows
                || region.wraps_columns() && orientation.extent.cols >= size.cols;
            let allocate_variable = |corner| {
                let iter_squares = || orientation.translate_squares(&region, corner);
                let is_new = iter_squares().all(|square| region.contains(square))
                    && (!may_repeat
                        || seen_pieces.insert(VariableRole::from_piece(iter_squares())));
                placement_count += usize::from(is_new);
                if is_new {
                    to_variable(placement_count - 1)
                } else {
                    0
                }
            };
            orientation.variables = orientation
                .corners
                .squares()
                .map(allocate_variable)
                .collect();
        }
        Ok(Arc::new(TileEncoder {
            region,
            orientations,
            placement_count,
            allows_uncovered: goal == Goal::Optimise,
        }))
    }
}

impl TileEncoder {
    /// Each placement's variable and squares, in order.
    fn list_placements(&self) -> impl Iterator<Item = (Lit, impl Iterator<Item = Square>)> {
        self.orientations.iter().flat_map(|orientation| {
            let corners = orientation.corners.squares().zip(&orientation.variables);
            let placements = corners.filter(|&(_, &variable)| variable != 0);
            placements.map(|(corner, &variable)| {
                (
                    variable,
                    orientation.translate_squares(&self.region, corner),
                )
            })
        })
    }
}

impl PuzzleEncoder for TileEncoder {
    fn variable_count(&self) -> usize {
        self.placement_count + usize::from(self.allows_uncovered) * self.region.size().area()
    }

    fn roles(&self) -> Box<dyn Iterator<Item = VariableRole> + '_> {
        let uncovered = self
            .region
            .size()
            .squares()
            .filter(|_| self.allows_uncovered);
        let pieces = self
            .list_placements()
            .map(|(_, squares)| VariableRole::from_piece(squares));
        Box::new(pieces.chain(uncovered.map(VariableRole::Uncovered)))
    }

    fn emit_square(&self, square: Square, out: &mut dyn ConstraintSink) {
        if self.region.contains(square) {
            let literals = self
                .orientations
                .iter()
                .flat_map(|orientation| orientation.find_covering(&self.region, square));
            let literals: Vec<_> = literals.chain(self.uncovered_literal(square)).collect();
            out.add(Constraint::ExactlyOne(&literals));
        } else if let Some(uncovered) = self.uncovered_literal(square) {
            out.add(Constraint::Clause(&[-uncovered]));
        }
    }

    fn decode(&self, is_true: &dyn Fn(Lit) -> bool) -> Solution {
        let placements = self
            .list_placements()
            .filter(|&(variable, _)| is_true(variable));
        let mut pieces: Vec<Vec<_>> = placements.map(|(_, squares)| squares.collect()).collect();
        pieces.sort_unstable();
        Solution::Tiling(pieces)
    }

    fn uncovered_literal(&self, square: Square) -> Option<Lit> {
        (self.allows_uncovered)
            .then(|| to_variable(self.placement_count + self.region.size().index(square)))
    }
}
