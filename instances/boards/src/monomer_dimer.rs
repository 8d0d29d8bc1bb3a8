//! The definition of a tiling by dominoes and monomers, and of the tatami rule.

use crate::tiling::is_domino;
use crate::{Direction, Region, RuleViolation, Square, cover};

/// A region to be tiled by dominoes and an exact number of monomers, which cover one square each.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MonomerDimer {
    region: Region,
    monomer_count: usize,
    is_tatami: bool,
}

impl MonomerDimer {
    /// A tiling problem with this number of monomers, and optionally the tatami rule.
    pub fn new(region: Region, monomer_count: usize, is_tatami: bool) -> Self {
        Self {
            region,
            monomer_count,
            is_tatami,
        }
    }

    /// The squares to cover.
    pub fn region(&self) -> &Region {
        &self.region
    }

    /// The number of monomers.
    pub fn monomer_count(&self) -> usize {
        self.monomer_count
    }

    /// Whether no four tiles may meet at a point.
    pub fn is_tatami(&self) -> bool {
        self.is_tatami
    }

    /// Validates `tiles` against the exact-cover, monomer-count and tatami constraints.
    ///
    /// # Errors
    /// The first violated rule.
    pub fn check_tiling(&self, tiles: &[Vec<Square>]) -> Result<(), RuleViolation> {
        let (region, size) = (&self.region, self.region.size());
        let is_tile = |tile: &[Square]| tile.len() == 1 || is_domino(region, tile);
        cover::check_complete(cover::find_uncovered(
            region,
            tiles,
            "a domino or a monomer",
            is_tile,
        )?)?;
        let (actual, expected) = (
            tiles.iter().filter(|tile| tile.len() == 1).count(),
            self.monomer_count,
        );
        if actual != expected {
            return Err(RuleViolation::MonomerCount { actual, expected });
        }
        let mut tile_indices = vec![0; size.area()];
        for (index, tile) in tiles.iter().enumerate() {
            tile.iter()
                .for_each(|&square| tile_indices[size.index(square)] = index);
        }
        let has_four_tiles = |&square: &Square| {
            get_corner_block(region, square)
                .is_some_and(|block| are_distinct(block.map(|s| tile_indices[size.index(s)])))
        };
        let violation = region
            .squares()
            .filter(|_| self.is_tatami)
            .find(has_four_tiles);
        violation.map_or(Ok(()), |square| Err(RuleViolation::FourTilesMeet(square)))
    }
}

/// The 2x2 block whose top left is `square`, if all four squares are present.
pub fn get_corner_block(region: &Region, square: Square) -> Option<[Square; 4]> {
    let right = region.neighbour(square, Direction::Right)?;
    let below = region.neighbour(square, Direction::Down)?;
    let opposite = region.neighbour(right, Direction::Down)?;
    region
        .contains(square)
        .then_some([square, right, below, opposite])
}

/// Whether the four tile indices differ pairwise.
pub fn are_distinct(tiles: [usize; 4]) -> bool {
    (1..4).all(|index| !tiles[..index].contains(&tiles[index]))
}
