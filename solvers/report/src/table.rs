//! A table and its text, CSV and LaTeX renderers, which all escape names.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};

use serde::Serialize;

use crate::text::{self, sanitize_text};

/// A table's output medium. CSV has every column under a fixed name; the others omit columns that
/// are all zero.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OutputTarget {
    Csv,
    Screen,
    /// Like `Screen`, but limited to the width of a printed page.
    Latex,
}

impl OutputTarget {
    pub fn select_name<'a>(self, csv_name: &'a str, display_name: &'a str) -> &'a str {
        match self {
            Self::Csv => csv_name,
            Self::Screen | Self::Latex => display_name,
        }
    }
}

#[derive(Serialize)]
pub(crate) struct Table {
    pub header: Vec<Field>,
    pub rows: Vec<Vec<Field>>,
}

#[derive(Clone, Default, Serialize)]
pub(crate) struct Field {
    /// The formatted display text.
    text: String,
    /// The unrounded value, for CSV.
    number: Option<f64>,
    /// Whether the field is right-aligned.
    right: bool,
    /// The CSS class in the HTML report.
    class: &'static str,
}

impl Field {
    pub fn text(text: impl AsRef<str>) -> Self {
        Self {
            text: sanitize_text(text.as_ref()),
            ..Self::default()
        }
    }

    pub fn from_option(value: Option<impl ToString>) -> Self {
        value.map_or_else(Self::default, |value| Self::text(value.to_string()))
    }

    pub fn number(number: f64, text: String) -> Self {
        Self {
            text,
            number: Some(number),
            right: true,
            class: "",
        }
    }

    pub fn count(count: usize) -> Self {
        Self::number(count as f64, count.to_string())
    }

    pub fn seconds(seconds: f64) -> Self {
        Self::number(seconds, text::format_seconds(seconds))
    }

    /// Formats `value` as an integer or to three significant digits.
    pub fn from_quantity(value: Option<f64>) -> Self {
        value.map_or_else(Self::default, |value| {
            match value.abs() >= 100.0 || value.fract() == 0.0 {
                true => Self::number(value, format!("{value:.0}")),
                false => Self::number(value, text::format_ratio(value)),
            }
        })
    }

    /// Creates a right-aligned text field, for a numeric column.
    pub fn right_aligned(text: impl AsRef<str>) -> Self {
        Self {
            right: true,
            ..Self::text(text)
        }
    }

    pub fn with_class(self, class: &'static str) -> Self {
        Self { class, ..self }
    }

    /// Prefixes text that a spreadsheet would evaluate as a formula with `'`.
    fn to_csv(&self) -> Cow<'_, str> {
        match self.number {
            Some(number) => number.to_string().into(),
            None if self.text.trim_start().starts_with(['=', '+', '-', '@']) => {
                format!("'{}", self.text).into()
            }
            None => self.text.as_str().into(),
        }
    }
}

impl Table {
    fn lines(&self) -> impl Iterator<Item = &Vec<Field>> {
        [&self.header].into_iter().chain(&self.rows)
    }

    pub fn write_csv(&self, output: &mut dyn Write) -> io::Result<()> {
        write_csv(self.lines(), output)
    }

    /// Writes a LaTeX `tabular` environment that requires no package.
    pub fn write_latex(&self, output: &mut dyn Write) -> io::Result<()> {
        let columns: String = self
            .header
            .iter()
            .map(|field| if field.right { 'r' } else { 'l' })
            .collect();
        writeln!(output, "\\begin{{tabular}}{{{columns}}}\n\\hline")?;
        for (index, line) in self.lines().enumerate() {
            let fields: Vec<_> = line
                .iter()
                .map(|field| text::escape_latex(&field.text))
                .collect();
            writeln!(
                output,
                "{} \\\\{}",
                fields.join(" & "),
                if index == 0 { "\n\\hline" } else { "" }
            )?;
        }
        writeln!(output, "\\hline\n\\end{{tabular}}")
    }
}

/// Streams `lines`, so that a large table need not be in memory.
pub(crate) fn write_csv(
    lines: impl Iterator<Item = impl AsRef<[Field]>>,
    output: &mut dyn Write,
) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(output);
    for line in lines {
        csv.write_record(
            line.as_ref()
                .iter()
                .map(|field| field.to_csv().into_owned()),
        )?;
    }
    csv.flush()
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format_field = |field: &Field| text::abbreviate_name(&field.text, 60);
        let get_width = |column: usize| {
            self.lines()
                .map(|line| format_field(&line[column]).chars().count())
                .max()
                .unwrap_or(0)
        };
        let widths: Vec<_> = (0..self.header.len()).map(get_width).collect();
        for line in self.lines() {
            let padded_fields = line
                .iter()
                .zip(&widths)
                .map(|(field, &width)| match field.right {
                    true => format!("{:>width$}", format_field(field)),
                    false => format!("{:<width$}", format_field(field)),
                });
            writeln!(
                out,
                "{}",
                padded_fields.collect::<Vec<_>>().join("  ").trim_end()
            )?;
        }
        Ok(())
    }
}
