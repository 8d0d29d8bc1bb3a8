//! Candidate solutions.

use toughnut_common::format_count;

use crate::Square;

/// A candidate solution, which `Puzzle::validate` verifies.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solution {
    /// The squares that hold a coin.
    Coins(Vec<Square>),
    /// The squares of each piece.
    Tiling(Vec<Vec<Square>>),
    /// Each visited square with its 1-based step number.
    Tour(Vec<(Square, usize)>),
    /// Chosen edges of a graph, by their endpoints, counted from 1. In a bipartite graph the left
    /// vertex, or the pigeon, comes first.
    Edges(Vec<(usize, usize)>),
}

impl Solution {
    /// A short description, such as "a tiling by 32 pieces".
    pub fn summary(&self) -> String {
        match self {
            Self::Coins(coins) => format!("a placement of {}", format_count(coins.len(), "coin")),
            Self::Tiling(pieces) => format!("a tiling by {}", format_count(pieces.len(), "piece")),
            Self::Tour(steps) => format!("a tour of {}", format_count(steps.len(), "square")),
            Self::Edges(edges) => format!("a choice of {}", format_count(edges.len(), "edge")),
        }
    }
}
