//! The settings of a report.

use std::time::Duration;

use crate::import::TableLayout;
use crate::rules::TimeMetric;

/// The options for reading and scoring results.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReportOptions {
    /// Whether an unverified answer counts as solved, unless another result contradicts it.
    pub trust_unverified: bool,
    /// The time metric. Defaults to CPU time if every run had a CPU limit, and else to wall time.
    pub time_metric: Option<TimeMetric>,
    /// The time limit of the runs in CSV files. It is required unless they have a `limit` column.
    pub csv_limit: Option<Duration>,
    /// The layout of CSV files whose headers do not determine it.
    pub csv_layout: TableLayout,
}
