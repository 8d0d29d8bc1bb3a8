//! Exports problems as DIMACS, or in formats with richer constraints.

mod format;
mod knf;
mod lines;
mod opb;
mod region;
mod spec_comments;
mod spec_file;
mod write;

pub use format::{ExportError, FileFormat};
pub use spec_file::{Export, ExportOptions};
pub use write::write_problem;
