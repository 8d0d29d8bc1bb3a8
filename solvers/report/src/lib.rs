//! Rankings, statistics, tables and plots, built from the records of solver runs alone.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.
//!
//! ```no_run
//! use toughnut_report::{Report, ReportOptions, TimeMetric};
//!
//! let mut options = ReportOptions::default();
//! options.time_metric = Some(TimeMetric::Cpu);
//! let report = Report::load(&["runs"], options)?
//!     .grouped_by("card")?
//!     .compared_with("totalizer")?;
//! for comparison in report.comparisons() {
//!     println!("{:?}: {:?}", comparison.group, comparison.speedup);
//! }
//! report.write("runs")?;
//! # Ok::<(), toughnut_report::Error>(())
//! ```

mod chart;
mod comparison;
mod effects;
mod error;
mod fit;
mod groups;
mod growth;
mod identity;
mod import;
mod instances;
mod json;
mod merge;
mod messages;
mod metric;
mod options;
mod output;
mod page;
mod plots;
mod ranking;
mod ranking_row;
mod report;
mod report_data;
mod rules;
mod runs;
mod seeds;
mod spec;
mod statistics;
mod summary;
mod table;
mod tables;
mod terminal;
mod text;
mod value_ranking;

pub use comparison::Comparison;
pub use error::Error;
pub use import::{ColumnAssignment, TableLayout};
pub use instances::{InstanceRow, TableStyle, write_instances};
pub use options::ReportOptions;
pub use ranking_row::RankingRow;
pub use report::Report;
pub use rules::TimeMetric;
