//! Formatting helpers for messages.

use std::fmt::Display;

/// A number with its noun: "1 coin", "2 coins", "2 dominoes", "3 vertices".
pub fn format_count(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    match noun.strip_suffix("vertex") {
        _ if count == "1" => format!("1 {noun}"),
        Some(stem) => format!("{count} {stem}vertices"),
        None if noun.ends_with(['o', 's']) => format!("{count} {noun}es"),
        None => format!("{count} {noun}s"),
    }
}

/// Quotes `text` for a message, truncated to 100 characters and with control characters escaped.
pub fn quote_input(text: &str) -> String {
    const MAX_LENGTH: usize = 100;
    let mut output = String::from("`");
    for character in text.chars().take(MAX_LENGTH) {
        if character.is_control() {
            output.extend(character.escape_default());
        } else {
            output.push(character);
        }
    }
    if text.chars().nth(MAX_LENGTH).is_some() {
        output.push_str("...");
    }
    output + "`"
}

/// Suggests the candidate nearest to `input` by Jaro–Winkler similarity, if any exceeds the
/// threshold, and then lists all `candidates`.
pub fn suggest_name<'a>(input: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    const MIN_SIMILARITY: f64 = 0.75;
    // The comparison is quadratic, and no name is longer than this.
    const MAX_COMPARED_LENGTH: usize = 40;
    let candidates: Vec<_> = candidates.into_iter().collect();
    let input: String = input
        .to_lowercase()
        .chars()
        .take(MAX_COMPARED_LENGTH)
        .collect();
    let closest_match = candidates
        .iter()
        .map(|name| (strsim::jaro_winkler(&input, &name.to_lowercase()), name))
        .filter(|&(similarity, _)| similarity > MIN_SIMILARITY)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let choices = candidates.join(", ");
    match closest_match {
        Some((_, name)) => format!("did you mean `{name}`? The choices are {choices}"),
        None => format!("the choices are {choices}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nouns_are_pluralised_by_count() {
        assert_eq!(format_count(1, "domino"), "1 domino");
        assert_eq!(format_count(0, "domino"), "0 dominoes");
        assert_eq!(format_count(11_u64, "run"), "11 runs");
        assert_eq!(format_count(2, "class"), "2 classes");
        assert_eq!(format_count(2, "left vertex"), "2 left vertices");
    }

    #[test]
    fn only_a_similar_name_is_suggested() {
        let candidates = ["cadical", "splr"];
        assert!(suggest_name("Cadicl", candidates).starts_with("did you mean `cadical`?"));
        assert_eq!(
            suggest_name("z3", candidates),
            "the choices are cadical, splr"
        );
    }

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(quote_input("a\u{1b}[2J"), "`a\\u{1b}[2J`");
    }
}
