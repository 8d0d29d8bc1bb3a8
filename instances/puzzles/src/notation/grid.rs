//! Finds the rows and cells of a grid in text, skipping captions, frames and coordinates.

use std::collections::BTreeSet;

use toughnut_common::{format_count, quote_input};

use super::TextError;

/// The field separators of CSV and TSV files.
const SEPARATORS: [char; 3] = [',', ';', '\t'];
/// The vertical lines of a ruled table.
const VERTICAL_BARS: [char; 8] = ['|', '│', '┃', '║', '┆', '┊', '╎', '¦'];

/// A line of the text.
#[derive(Clone, Copy)]
pub(super) struct TextRow<'a> {
    pub line: usize,
    pub text: &'a str,
}

impl<'a> TextRow<'a> {
    pub fn create_error(self, reason: String) -> TextError {
        TextError::Line {
            line: self.line,
            problem: reason,
        }
    }

    pub fn create_symbol_error(self, cell: &str, symbol_help: &str) -> TextError {
        let hint = match self.is_prose() {
            true => ", or remove this line if it is a title",
            false => "",
        };
        self.create_error(format!(
            "{} is not a valid symbol; {symbol_help}{hint}",
            quote_input(cell)
        ))
    }

    pub fn create_width_error(self, actual: usize, expected: usize, source: &str) -> TextError {
        self.create_error(format!(
            "this row has {}, but {source} has {expected}",
            format_count(actual, "square")
        ))
    }

    pub fn tokens(self) -> Vec<&'a str> {
        self.text
            .split(is_separator)
            .filter(|token| !token.is_empty())
            .collect()
    }

    pub fn split_characters(self) -> Vec<&'a str> {
        self.text
            .matches(|character| !is_separator(character))
            .collect()
    }

    /// Splits at commas, semicolons, tabs or bars, using the first that satisfies `is_valid`.
    fn split_fields(self, is_valid: impl Fn(&[&str]) -> bool) -> Option<Vec<&'a str>> {
        let split_at_separators = |text: &'a str, separators: &[char]| {
            let fields = text.split(separators);
            let fields: Vec<_> = fields.map(|f| f.trim().trim_matches('"').trim()).collect();
            (fields.len() > 1 && is_valid(&fields)).then_some(fields)
        };
        let split_at_bars = || {
            split_at_separators(
                self.text
                    .trim()
                    .strip_prefix(VERTICAL_BARS)?
                    .strip_suffix(VERTICAL_BARS)?,
                &VERTICAL_BARS,
            )
        };
        SEPARATORS
            .into_iter()
            .find_map(|separator| split_at_separators(self.text, &[separator]))
            .or_else(split_at_bars)
    }

    /// The cells of a table, which may be empty. `None` if this is not a table row.
    pub fn fields(self) -> Option<Vec<&'a str>> {
        self.split_fields(|fields| fields.iter().all(|field| !field.contains(is_separator)))
    }

    /// The non-empty cells, if this is a table row of `width` cells.
    pub fn nonempty_cells(self, width: usize) -> Option<Vec<&'a str>> {
        let mut cells = self.split_fields(|fields| fields.len() == width)?;
        cells.retain(|cell| !cell.is_empty());
        Some(cells)
    }

    pub fn has_bars(self) -> bool {
        self.text.contains(VERTICAL_BARS)
    }

    /// Whether a bar has only spaces on one side, other than the outside of a frame.
    pub fn has_gap_at_bar(self) -> bool {
        let text = self.text.trim();
        let interior = text
            .strip_prefix(VERTICAL_BARS)
            .and_then(|rest| rest.strip_suffix(VERTICAL_BARS));
        let mut parts = interior.unwrap_or(text).split(VERTICAL_BARS);
        self.has_bars() && parts.any(|segment| segment.trim().is_empty())
    }

    /// Returns the offset of the first symbol and the gaps between consecutive symbols, in units of
    /// the minimum gap. Used to detect whitespace that is wide enough to hold a square.
    pub fn measure_spacing(self) -> Vec<usize> {
        let columns = self
            .text
            .chars()
            .zip(0..)
            .filter(|&(c, _)| !is_separator(c));
        let columns: Vec<usize> = columns.map(|(_, column)| column).collect();
        let gaps = columns.windows(2).map(|pair| pair[1] - pair[0]);
        let pitch = gaps.clone().min().unwrap_or(1);
        let distances = columns.first().copied().into_iter().chain(gaps);
        distances.map(|distance| distance / pitch).collect()
    }

    /// Whether the row consists of the column letters `a b c ...`.
    pub fn is_file_letters(self) -> bool {
        self.is_prefix_of((b'a'..=b'z').chain([0]))
    }

    /// Whether the row is a column header: `a b c ...` or `1 2 3 ...`.
    pub fn is_heading(self) -> bool {
        self.is_file_letters()
            || self.is_prefix_of((1..).flat_map(|n: usize| n.to_string().into_bytes()))
    }

    fn is_prefix_of(self, sequence: impl Iterator<Item = u8>) -> bool {
        let input = self.tokens().concat().to_lowercase();
        !input.is_empty() && input.bytes().zip(sequence).all(|(a, b)| a == b)
    }

    /// Whether the line is prose: it starts with a word or contains two words, where a word has at
    /// least three distinct letters.
    pub fn is_prose(self) -> bool {
        let is_word = |word: &&str| {
            word.len() > 2 && word.to_lowercase().chars().collect::<BTreeSet<_>>().len() > 2
        };
        // A word that follows an empty CSV field is cell content, not the start of prose.
        let is_prefix = |c| is_separator(c) && !",;".contains(c) || "#/(".contains(c);
        let starts_as_prose = self
            .text
            .trim_start_matches(is_prefix)
            .starts_with(char::is_alphabetic);
        let word_count = self
            .text
            .split(|character: char| !character.is_alphabetic())
            .filter(is_word)
            .take(2)
            .count();
        word_count + usize::from(starts_as_prose && !self.tokens().contains(&".")) >= 2
    }

    /// Splits off the rank number at the left or right end of the row.
    fn split_rank(self, is_left: bool) -> Option<(usize, Self)> {
        let (is_digit, separators) = (|c: char| c.is_ascii_digit(), SEPARATORS);
        let text = self.text.trim_matches(' ');
        let (digits, rest) = if is_left {
            let (digits, rest) =
                text.split_at(text.len() - text.trim_start_matches(is_digit).len());
            (digits, rest.strip_prefix(separators).unwrap_or(rest))
        } else {
            let (rest, digits) = text.split_at(text.trim_end_matches(is_digit).len());
            (digits, rest.strip_suffix(separators).unwrap_or(rest))
        };
        Some((digits.parse().ok()?, Self { text: rest, ..self }))
    }
}

fn is_separator(character: char) -> bool {
    character.is_whitespace()
        || matches!(
            character,
            ',' | ';' | '|' | '¦' | '"' | '\u{feff}' | '\u{2500}'..='\u{257f}'
        )
}

/// Splits `text` into content rows and horizontal rules. Blank lines and code fences are dropped.
pub(super) fn split_rows_and_rules(text: &str) -> (Vec<TextRow<'_>>, Vec<TextRow<'_>>) {
    let terminator = if text.contains('\n') { '\n' } else { '\r' };
    let lines = text.split(terminator).zip(1..).map(|(text, line)| TextRow {
        line,
        text: text.trim_end_matches('\r'),
    });
    let is_blank = |row: &TextRow| row.text.trim().is_empty() && row.fields().is_none();
    let is_fence = |row: &TextRow| row.text.trim_start().starts_with("```");
    lines
        .filter(|row| !is_blank(row) && !is_fence(row))
        .partition(|&row| !is_rule(row))
}

/// Whether `row` is a horizontal rule, such as `+--+--+`, `-----`, `├──┼──┤` or `| --- | :-: |`. In
/// contrast, `-- -- --`, `| - | - |` and `,,` are rows of empty squares.
fn is_rule(row: TextRow) -> bool {
    let is_dashes = row
        .text
        .chars()
        .all(|c| is_separator(c) || "-=+:".contains(c));
    is_dashes
        && match &row.tokens()[..] {
            [] => row.text.contains(|c| {
                ('\u{2500}'..='\u{257f}').contains(&c) && !VERTICAL_BARS.contains(&c)
            }),
            [rule] => rule.len() > 2,
            tokens => {
                row.text.contains(['+', '=', ':'])
                    || row.text.contains("-|-")
                    || row.has_bars() && tokens.iter().all(|token| token.len() > 2)
            }
        }
}

/// Returns the candidate parses of `rows`: the original, then the variants with consecutive rank
/// numbers stripped on the left, on the right, and on both sides.
pub(super) fn list_rank_variants<'a>(rows: &[TextRow<'a>]) -> Vec<Vec<TextRow<'a>>> {
    let strip_ranks = |rows: &[TextRow<'a>], is_left| {
        let (ranks, rest): (Vec<_>, Vec<_>) = rows
            .iter()
            .map(|row| row.split_rank(is_left))
            .collect::<Option<_>>()?;
        let ascending_ranks = 1..=rows.len();
        (ascending_ranks.clone().eq(ranks.iter().copied()) || ascending_ranks.rev().eq(ranks))
            .then_some(rest)
    };
    let left_stripped_rows = strip_ranks(rows, true);
    let both_stripped_rows = left_stripped_rows
        .as_ref()
        .and_then(|rows| strip_ranks(rows, false));
    [
        Some(rows.to_vec()),
        left_stripped_rows,
        strip_ranks(rows, false),
        both_stripped_rows,
    ]
    .into_iter()
    .flatten()
    .collect()
}

pub(super) fn is_removed(cell: &str) -> bool {
    matches!(cell, "x" | "X" | "#")
}

pub(super) fn is_blank(cell: &str) -> bool {
    matches!(cell, "." | "·" | "?")
        || b"-_0"
            .iter()
            .any(|&symbol| cell.bytes().all(|byte| byte == symbol))
        || cell == ".."
}
