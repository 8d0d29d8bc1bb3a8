//! Size limits, which are checked before a spec or a file is processed.

/// The maximum area of a board, including removed squares.
pub(crate) const MAX_SQUARES: usize = 25_000_000;

/// The maximum area of one piece.
pub(crate) const MAX_PIECE_SQUARES: usize = 10_000;

/// The maximum number of piece types in one tiling.
pub(crate) const MAX_PIECES: usize = 32;

/// The maximum number of instances to which one spec may expand.
pub const MAX_INSTANCES: usize = 100_000;

/// The maximum size of a board, Numbrix or solution file.
pub const MAX_TEXT_BYTES: u64 = 256 << 20;

/// The maximum number of edges of a graph, and of vertices on one side.
pub(crate) const MAX_EDGES: usize = 5_000_000;

/// The maximum number of literals, and of variables, in a random formula.
pub(crate) const MAX_RANDOM_LITERALS: usize = 30_000_000;

/// The maximum total area of a list of two or more solutions.
pub(crate) const MAX_LISTED_SQUARES: usize = 10_000_000;
