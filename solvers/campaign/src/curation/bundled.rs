//! The curated sets that are compiled in, as the manifests that `curate` wrote for them.

use toughnut_files::Manifest;

const BUNDLED_SETS: [(&str, &str); 2] = [
    (
        "coins-hard",
        include_str!("../../../../instances/sets/coins-hard.json"),
    ),
    (
        "tilings-hard",
        include_str!("../../../../instances/sets/tilings-hard.json"),
    ),
];

/// The names of the bundled sets.
pub fn bundled_set_names() -> impl Iterator<Item = &'static str> {
    BUNDLED_SETS.iter().map(|&(name, _)| name)
}

/// The specs of a bundled set, with their hashes, verified answers and measured times.
pub fn bundled_set(name: &str) -> Option<Manifest> {
    let (_, json) = BUNDLED_SETS
        .iter()
        .find(|(set_name, _)| set_name.eq_ignore_ascii_case(name))?;
    Some(Manifest::parse(json).expect("a bundled set is a manifest"))
}
