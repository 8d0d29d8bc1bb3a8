//! Benchmark families selected by measured runtime, and the bundled families.
//!
//! ```no_run
//! use std::time::Duration;
//! use toughnut_campaign::Curation;
//! use toughnut_certify::Runner;
//! use toughnut_puzzles::Spec;
//!
//! let specs = Spec::expand("coins:20..36,at-most=min-1")?;
//! let between = Duration::from_secs(1)..=Duration::from_secs(60);
//! let curation = Curation::new(specs, "cadical".parse()?, between, 10);
//! let family = curation.run(&Runner::new("toughnut"), "family", |_progress| {})?;
//! println!("{} instances", family.chosen.len());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bundled;
mod candidate;
mod curate;
mod selection;

pub use bundled::{bundled_set, bundled_set_names};
pub use curate::{Curation, CurationError, CurationResult};
