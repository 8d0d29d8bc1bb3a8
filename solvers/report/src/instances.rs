//! Writes the instance table for the description of a benchmark family.

use std::io::{self, Write};

use toughnut_cnf::FormulaSize;
use toughnut_common::Satisfiability;

use crate::table::{Field, Table};
use crate::text::format_compact;

/// One formula's row.
#[derive(Debug, Clone)]
pub struct InstanceRow {
    /// The instance's file name or spec.
    pub name: String,
    /// The formula's size.
    pub size: FormulaSize,
    /// The answer, if known, and the evidence for it.
    pub answer: Option<(Satisfiability, &'static str)>,
    /// The solver and the CPU seconds of a verified run.
    pub run: Option<(String, f64)>,
    /// Whether the solver timed out, so that the seconds of `run` are its limit.
    pub timed_out: bool,
    /// The spec that `run` was made on, if this formula is a shuffled copy of it.
    pub measured_on: Option<String>,
    /// The formula's hash in the Global Benchmark Database.
    pub gbd_hash: String,
}

/// The output format of a table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TableStyle {
    /// Plain text with aligned columns.
    Text,
    /// Comma-separated values.
    Csv,
    /// A LaTeX `tabular` environment.
    Latex,
}

/// Writes `rows` to `output`: first those with a run, the easiest first, and then the others. The
/// text and LaTeX formats omit empty columns.
///
/// # Errors
/// If writing to `output` fails.
pub fn write_instances(
    rows: &[InstanceRow],
    style: TableStyle,
    output: &mut dyn Write,
) -> io::Result<()> {
    let get_hardness = |row: &InstanceRow| match &row.run {
        Some((_, seconds)) => (*seconds, row.size.literals),
        None => (f64::INFINITY, 0),
    };
    let mut rows = rows.to_vec();
    rows.sort_by(|a, b| {
        let (a, b) = (get_hardness(a), get_hardness(b));
        a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
    });
    let has_column = |is_filled: fn(&InstanceRow) -> bool| {
        style == TableStyle::Csv || rows.iter().any(is_filled)
    };
    let (has_xors, has_runs) = (
        has_column(|row| row.size.xors > 0),
        has_column(|row| row.run.is_some()),
    );
    let is_shown = [
        true,
        true,
        true,
        has_xors,
        true,
        true,
        has_runs,
        has_runs,
        true,
        style == TableStyle::Csv,
        has_column(|row| row.measured_on.is_some()),
    ];
    let select_columns = |fields: [Field; 11]| -> Vec<_> {
        let fields = fields.into_iter().zip(is_shown);
        fields
            .filter_map(|(field, is_shown)| is_shown.then_some(field))
            .collect()
    };
    let (text, number) = (Field::text, Field::right_aligned);
    let header = [
        text("instance"),
        number("variables"),
        number("clauses"),
        number("xors"),
        text("answer"),
        text("basis"),
        text("solver"),
        number("seconds"),
        text("gbd_hash"),
        text("timed_out"),
        text("measured_on"),
    ];
    let to_fields = |row: &InstanceRow| {
        [
            Field::text(&row.name),
            Field::count(row.size.variables as usize),
            Field::count(row.size.clauses as usize),
            Field::count(row.size.xors as usize),
            Field::text(
                row.answer
                    .map_or("unknown".into(), |answer| answer.0.to_string()),
            ),
            Field::from_option(row.answer.map(|answer| answer.1)),
            Field::from_option(row.run.as_ref().map(|run| &run.0)),
            row.run
                .as_ref()
                .map_or_else(Field::default, |&(_, seconds)| match row.timed_out {
                    true => Field::number(seconds, format!(">{}", format_compact(seconds))),
                    false => Field::seconds(seconds),
                }),
            Field::text(&row.gbd_hash),
            Field::from_option(row.run.as_ref().map(|_| row.timed_out)),
            Field::from_option(row.measured_on.as_ref()),
        ]
    };
    let table = Table {
        header: select_columns(header),
        rows: rows.iter().map(to_fields).map(select_columns).collect(),
    };
    match style {
        TableStyle::Text => write!(output, "{table}"),
        TableStyle::Csv => table.write_csv(output),
        TableStyle::Latex => table.write_latex(output),
    }
}
