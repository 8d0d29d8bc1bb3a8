//! Progress notifications of a running campaign.

use toughnut_records::Record;

/// The argument of a campaign's progress callback.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The number of runs with a record, including those of earlier invocations.
    pub done: usize,
    /// The number of planned runs.
    pub total: usize,
    /// The newly added record, if any.
    pub record: Option<&'a Record>,
    /// Whether `record` corrects an earlier record whose answer another run disproved.
    pub is_correction: bool,
    /// New warnings for the user.
    pub warnings: &'a [String],
}

impl Progress<'_> {
    pub(crate) fn new(done: usize, total: usize) -> Self {
        Self {
            done: done.min(total),
            total,
            record: None,
            is_correction: false,
            warnings: &[],
        }
    }
}
