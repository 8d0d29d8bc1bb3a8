//! The file that passes a formula's spec to a worker.

use std::fs;
use std::path::Path;

use toughnut_families::Encoding;
use toughnut_puzzles::Spec;

use crate::Error;

/// The JSON file in the formula's directory that holds its spec and optional drawing. A drawing can
/// exceed the length limit of a command-line argument.
const SPEC_FILE: &str = "spec.json";

/// Writes the spec of the formula in `directory`, for the workers that solve it.
pub(crate) fn write_spec(encoding: &Encoding, directory: &Path) -> Result<(), Error> {
    let (spec, path) = (encoding.spec(), directory.join(SPEC_FILE));
    let json = serde_json::json!([spec.to_string(), spec.drawing()]);
    fs::write(&path, json.to_string()).map_err(Error::from_write(&path))
}

pub(crate) fn read_spec(formula: &Path) -> Option<Encoding> {
    let json = fs::read(formula.with_file_name(SPEC_FILE)).ok()?;
    let (spec, drawing): (String, Option<String>) = serde_json::from_slice(&json).ok()?;
    Encoding::new(&Spec::with_drawing(&spec, &drawing.unwrap_or_default()).ok()?).ok()
}
