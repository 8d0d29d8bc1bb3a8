//! Checks that the code and the documentation agree.

mod architecture;
mod manual;

use std::path::Path;

fn read_file(path: impl AsRef<Path>) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}
