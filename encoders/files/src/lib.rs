//! Loads instances, and writes them as files: exports in each format, families and manifests.
//!
//! This crate is internal. Programs use `toughnut`, which re-exports what is stable.

mod export;
mod family;
mod family_error;
mod family_specs;
mod instance;
mod manifest;
mod manifest_file;
mod region_exports;

pub use export::{Export, ExportError, ExportOptions, FileFormat, write_problem};
pub use family::{FamilyOptions, file_stem, write_family};
pub use family_error::FamilyError;
pub use family_specs::{FamilyDirectory, UnreadableFamily};
pub use instance::{Instance, InstanceError, Source};
pub use manifest::{Manifest, ManifestEntry, ManifestError, VerifiedRun};
pub use manifest_file::DirectoryLock;
pub use region_exports::DominoPlan;
