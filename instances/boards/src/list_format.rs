//! Lists in messages.

use std::fmt::Display;

/// Joins `items` with commas, truncating the list after 12.
pub fn format_list(items: &[impl Display]) -> String {
    const MAX_ITEMS: usize = 12;
    let names: Vec<_> = items
        .iter()
        .take(MAX_ITEMS)
        .map(ToString::to_string)
        .collect();
    match items.len() {
        0 => "none".into(),
        1..=MAX_ITEMS => names.join(", "),
        item_count => format!("{} and {} more", names.join(", "), item_count - MAX_ITEMS),
    }
}
