//! Formats names and numbers for reports.

use bytesize::ByteSize;
use deunicode::deunicode_char;

/// Replaces control characters, and characters that are invalid in XML, with U+FFFD.
pub(crate) fn sanitize_text(name: &str) -> String {
    name.replace(
        |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    )
}

/// Shortens a name in its middle, since variants tend to differ at the end.
pub(crate) fn abbreviate_name(name: &str, max_length: usize) -> String {
    let characters: Vec<_> = sanitize_text(name).chars().collect();
    if characters.len() <= max_length {
        return characters.into_iter().collect();
    }
    let half = (max_length - 1) / 2;
    characters[..half]
        .iter()
        .chain(&['…'])
        .chain(&characters[characters.len() - half..])
        .collect()
}

/// Converts `name` to a portable file name component of at most 48 characters.
pub(crate) fn to_slug(name: &str) -> String {
    let slug = slug::slugify(name);
    slug[slug.len().saturating_sub(48)..]
        .trim_start_matches('-')
        .to_owned()
}

/// Formats `value` to three significant digits, with at most three decimal places.
pub(crate) fn format_seconds(value: f64) -> String {
    let precision = [100.0, 10.0, 1.0]
        .iter()
        .filter(|&&bound| value < bound)
        .count();
    format!("{value:.precision$}")
}

/// Formats `value` to three significant digits.
pub(crate) fn format_ratio(value: f64) -> String {
    match value.log10().floor() {
        magnitude @ -4.0..6.0 => format!("{value:.*}", (2.0 - magnitude) as usize),
        _ => format!("{value:.1e}"),
    }
}

/// Formats `value` to two significant digits.
pub(crate) fn format_p_value(value: f64) -> String {
    match value.log10().floor() {
        magnitude @ -3.0.. => format!("{value:.*}", (1.0 - magnitude).max(2.0) as usize),
        _ if value < 1e-300 => "<1e-300".to_owned(),
        _ => format!("{value:.1e}"),
    }
}

/// Formats a byte count in decimal (SI) units.
pub(crate) fn format_bytes(value: f64) -> String {
    let size = ByteSize(value.round() as u64);
    size.display().si().to_string().replace(".0 ", " ")
}

/// Formats a byte count in binary (IEC) units.
pub(crate) fn format_memory(bytes: u64) -> String {
    ByteSize(bytes)
        .display()
        .iec()
        .to_string()
        .replace(".0 ", " ")
}

/// Escapes `text` for LaTeX without packages. Characters missing from the default fonts are
/// transliterated, since pdfLaTeX would fail on them.
pub(crate) fn escape_latex(text: &str) -> String {
    let mut latex = String::new();
    let mut push_escaped = |character| match character {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => latex.extend(['\\', character]),
        '\\' => latex.push_str(r"\textbackslash{}"),
        '~' => latex.push_str(r"\textasciitilde{}"),
        '^' => latex.push_str(r"\textasciicircum{}"),
        '<' => latex.push_str(r"\textless{}"),
        '>' => latex.push_str(r"\textgreater{}"),
        '|' => latex.push_str(r"\textbar{}"),
        // LaTeX would parse `[` or `*` after the previous row's `\\` as its argument.
        '[' | '*' => latex.extend(['{', character, '}']),
        // `--` would become a dash, and `...` a range in a list of pgfplots.
        '-' | '.' if latex.ends_with(character) => latex.extend(['{', '}', character]),
        '\n' => latex.push(' '),
        _ => latex.push(character),
    };
    for character in sanitize_text(text).chars() {
        match character {
            ' '..='~' | 'À'..='ÿ' if !"ÐðÞþ".contains(character) => push_escaped(character),
            _ => deunicode_char(character)
                .unwrap_or("?")
                .chars()
                .for_each(&mut push_escaped),
        }
    }
    latex
}

/// Rounds to six decimal places, and removes trailing zeros.
pub(crate) fn format_compact(value: f64) -> String {
    let text = format!("{value:.6}");
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}
