//! Checks the crate table in `docs/architecture.md` against the Cargo manifests.

use std::collections::BTreeSet;

use toml::Table;

use super::read_file;

fn read_manifest(directory: &str) -> Table {
    read_file(format!("{directory}/Cargo.toml"))
        .parse()
        .unwrap()
}

fn list_dependencies(directory: &str) -> Vec<String> {
    let manifest = read_manifest(directory);
    let table = manifest.get("dependencies").and_then(|d| d.as_table());
    table.into_iter().flat_map(Table::keys).cloned().collect()
}

pub fn list_crates() -> Vec<String> {
    let workspace = read_manifest(".");
    let crates = workspace["workspace"]["dependencies"].as_table().unwrap();
    let directories = crates.values().filter_map(|c| c.get("path")?.as_str());
    directories.map(str::to_owned).collect()
}

#[test]
fn each_crate_uses_exactly_the_crates_that_the_page_lists() {
    let (page, directories) = (read_file("docs/architecture.md"), list_crates());
    assert!(directories.len() > 5);
    for directory in &directories {
        let prefix = format!("| `{directory}` |");
        let row = page.lines().find(|line| line.starts_with(&prefix));
        let cell = row.expect(directory).split('|').nth(3).unwrap();
        let expected: BTreeSet<_> = cell
            .split(',')
            .map(str::trim)
            .filter(|&name| name != "none")
            .collect();
        let dependencies = list_dependencies(directory);
        let actual = dependencies
            .iter()
            .filter_map(|name| name.strip_prefix("toughnut-"));
        assert_eq!(actual.collect::<BTreeSet<_>>(), expected, "{directory}");
    }
}

#[test]
fn the_kernel_has_no_dependencies_or_unsafe_code() {
    assert_eq!(list_dependencies("proofs/kernel"), [""; 0]);
    assert!(read_file("proofs/kernel/src/lib.rs").contains("#![forbid(unsafe_code)]"));
}
