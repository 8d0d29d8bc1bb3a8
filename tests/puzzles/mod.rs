//! End-to-end tests of `gen`, `explain`, `census` and `count`, with SAT cross-checks.

mod agreement;
mod census;
mod count;
mod curate;
mod explain;
mod exports;
mod formats;
mod generate;
mod robustness;

use crate::support::TestDir;
