//! Step and memory limits for counts and arguments.

/// The maximum steps of a computation whose cost is known in advance, such as a determinant. A step
/// is about one operation on a machine word.
pub const MAX_PLANNED_STEPS: u64 = 60_000_000_000;

/// The maximum area of a region for which a matrix is constructed.
pub const MAX_DETERMINANT_SQUARES: usize = 1_000_000;

/// The maximum steps of a search whose cost is not known in advance, such as a transfer matrix.
pub const MAX_SEARCH_STEPS: u64 = 10_000_000_000;

/// The maximum size in bytes of any single table used in counting or listing solutions.
pub const MAX_COUNT_BYTES: usize = 1 << 30;
