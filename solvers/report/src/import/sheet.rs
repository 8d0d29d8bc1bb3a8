//! A CSV file as a header and lines of cells.

use std::io::Read;
use std::path::Path;

use toughnut_cnf::Input;
use toughnut_common::{Satisfiability, quote_input};
use toughnut_records as records;

use super::cells;
use super::layout::{ColumnRole, TableLayout};
use crate::Error;

/// The normalized labels of the rows that a spreadsheet adds below the data.
const SUMMARY_LABELS: [&str; 10] = [
    "total", "totals", "sum", "mean", "average", "median", "solved", "par2", "par10", "score",
];

pub(super) struct Sheet {
    file: String,
    pub header: SheetRow,
    pub lines: Vec<SheetRow>,
    /// Each column's role and priority. `None` as a priority marks a role from `--column`, which
    /// sorts before all others.
    roles: Vec<Option<(ColumnRole, Option<usize>)>>,
    has_decimal_commas: bool,
}

#[derive(Default)]
pub(super) struct SheetRow {
    pub number: usize,
    pub cells: Vec<String>,
}

impl SheetRow {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    fn count_nonempty(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

impl Sheet {
    pub fn read(
        path: &Path,
        layout: &TableLayout,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let mut text = String::new();
        let mut reader = Input::open(path)?.into_reader()?;
        (reader.read_to_string(&mut text)).map_err(records::Error::from_read(path))?;
        // Selects the separator that maximizes the number of lines with the header's cell count.
        let sheets = b",;\t|".map(|separator| Self::parse(path, &text, separator, layout));
        let score_sheet = |sheet: &Self| {
            let width = sheet.header.cells.len();
            (
                sheet
                    .lines
                    .iter()
                    .filter(|line| line.cells.len() == width)
                    .count(),
                width,
            )
        };
        let sheet = sheets.into_iter().reduce(|best, next| {
            if score_sheet(&next) > score_sheet(&best) {
                next
            } else {
                best
            }
        });
        let mut sheet = sheet.expect("there are four separators");
        let is_data = |cell: &String| {
            cell.contains(['.', ',']) && cell.replace(',', ".").parse::<f64>().is_ok()
        };
        if sheet.header.cells.is_empty() || sheet.header.cells.iter().any(is_data) {
            return Err(sheet.create_line_error(
                &sheet.header,
                "expected a header that names the columns".to_owned(),
            ));
        }
        let width = sheet.header.cells.len();
        let is_ragged =
            |line: &&SheetRow| line.cells.iter().skip(width).any(|cell| !cell.is_empty());
        if let Some(line) = sheet.lines.iter().find(is_ragged) {
            let count = line.cells.len();
            let reason = format!(
                "it has {count} cells, and the header has {width}; quote a cell that holds the separator"
            );
            return Err(sheet.create_line_error(line, reason));
        }
        sheet.assign_roles(layout)?;
        let instance = sheet.find_column(ColumnRole::Instance).unwrap_or(0);
        let is_summary = |line: &mut SheetRow| {
            SUMMARY_LABELS.contains(&cells::normalize_text(line.cell(instance)).as_str())
        };
        warnings.extend(sheet.lines.extract_if(.., is_summary).map(|line| {
            format!(
                "Line {} of {} is a summary, and is skipped.",
                line.number,
                path.display()
            )
        }));
        Ok(sheet)
    }

    fn assign_roles(&mut self, layout: &TableLayout) -> Result<(), Error> {
        let headers = &self.header.cells;
        let roles = headers.iter().map(|header| ColumnRole::from_header(header));
        self.roles = roles
            .map(|role| role.map(|(role, priority)| (role, Some(priority))))
            .collect();
        for assignment in &layout.columns {
            let Some(column) = headers
                .iter()
                .position(|header| *header == assignment.header)
            else {
                let reason = format!(
                    "--column names {}, which is not a header",
                    quote_input(&assignment.header)
                );
                return Err(self.create_line_error(&self.header, reason));
            };
            self.roles[column] = Some((assignment.role, None));
        }
        if layout.wide && self.find_column(ColumnRole::Instance).is_none() {
            self.roles[0] = Some((ColumnRole::Instance, None));
        }
        for (column, header) in headers.iter().enumerate() {
            match self.roles[column] {
                Some((ColumnRole::Ignore | ColumnRole::Measurement, _)) => {}
                // The index column that pandas and R write.
                None if column == 0 && header.is_empty() => {
                    self.roles[0] = Some((ColumnRole::Ignore, None))
                }
                role @ Some((_, Some(_))) if self.roles[..column].contains(&role) => {
                    let reason = format!(
                        "an earlier header has the same meaning as {}; rename one of them",
                        quote_input(header)
                    );
                    return Err(self.create_line_error(&self.header, reason));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn parse(path: &Path, text: &str, separator: u8, layout: &TableLayout) -> Self {
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(separator)
            .from_reader(text.as_bytes());
        let to_line = |record: csv::StringRecord| SheetRow {
            number: record
                .position()
                .map_or(1, |position| position.line() as usize),
            cells: record.iter().map(|cell| cell.trim().to_owned()).collect(),
        };
        // Parsing cannot fail: the input is an in-memory string, and rows may differ in length.
        let mut lines = Vec::from_iter(reader.records().flatten().map(to_line));
        lines.retain(|line| line.count_nonempty() > 0);
        // Title lines may precede the header, which is the first line that names an instance column
        // or else the first with several cells.
        let is_header = |line: &SheetRow| {
            line.count_nonempty() > 1
                && line.cells.iter().any(|cell| {
                    matches!(
                        ColumnRole::from_header(cell),
                        Some((ColumnRole::Instance, _))
                    ) || layout.columns.iter().any(|column| column.header == *cell)
                })
        };
        let start = lines
            .iter()
            .position(is_header)
            .or_else(|| lines.iter().position(|line| line.count_nonempty() > 1));
        let mut lines = lines.into_iter().skip(start.unwrap_or(usize::MAX));
        let header = lines.next().unwrap_or_default();
        let lines = Vec::from_iter(lines.filter(|line| line.cells != header.cells));
        let is_decimal =
            |cell: &String| cell.contains(',') && cell.replacen(',', ".", 1).parse::<f64>().is_ok();
        // In `1,234` the comma may be a thousands separator, so it does not imply a decimal comma.
        let is_unambiguous = |cell: &String| {
            cell.starts_with("0,") || cell.rsplit(',').next().is_some_and(|rest| rest.len() != 3)
        };
        Self {
            file: path.display().to_string(),
            has_decimal_commas: lines
                .iter()
                .flat_map(|line| &line.cells)
                .any(|cell| is_decimal(cell) && is_unambiguous(cell)),
            roles: Vec::new(),
            header,
            lines,
        }
    }

    pub fn list_columns(&self, role: ColumnRole) -> impl Iterator<Item = usize> {
        (0..self.roles.len())
            .filter(move |&column| self.roles[column].is_some_and(|other| other.0 == role))
    }

    pub fn list_unassigned_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.roles.len()).filter(|&column| self.roles[column].is_none())
    }

    /// The column of this role with the highest priority.
    pub fn find_column(&self, role: ColumnRole) -> Option<usize> {
        self.list_columns(role)
            .min_by_key(|&column| self.roles[column].map(|role| role.1))
    }

    /// The name of the instance or solver. The cells of several assigned columns are joined.
    pub fn get_name(&self, line: &SheetRow, role: ColumnRole) -> Result<String, Error> {
        let first_column = self
            .find_column(role)
            .expect("the caller has found a column of this role");
        let columns = self
            .list_columns(role)
            .filter(|&column| self.roles[column] == self.roles[first_column]);
        match Vec::from_iter(columns.map(|column| line.cell(column)))
            .join(" ")
            .trim()
        {
            "" => Err(self.create_cell_error(line, first_column, "a name")),
            name => Ok(name.to_owned()),
        }
    }

    pub fn get_answer(&self, line: &SheetRow, role: ColumnRole) -> Option<Satisfiability> {
        cells::parse_outcome(line.cell(self.find_column(role)?))?.answer
    }

    /// Returns `None` if the cell is blank or non-numeric.
    pub fn parse_seconds(&self, line: &SheetRow, column: usize) -> Result<Option<f64>, Error> {
        let cell = line.cell(column);
        if !cells::is_numeric(cell) {
            return Ok(None);
        }
        let digits = cell.trim_end_matches('s').trim_end();
        let (number, expected) = match self.has_decimal_commas {
            true => (
                (!digits.contains('.')).then(|| digits.replacen(',', ".", 1)),
                "a time such as 1234,5, as other cells have a decimal comma",
            ),
            false => (Some(digits.to_owned()), "a time such as 1234.5"),
        };
        let seconds = number
            .and_then(|number| number.parse::<f64>().ok())
            .filter(|time| (0.0..1e12).contains(time));
        let unit = cells::split_unit(self.header.cell(column)).1;
        Ok(Some(
            unit * seconds.ok_or_else(|| self.create_cell_error(line, column, expected))?,
        ))
    }

    pub fn create_cell_error(&self, line: &SheetRow, column: usize, expected: &str) -> Error {
        let (header, cell) = (
            quote_input(self.header.cell(column)),
            quote_input(line.cell(column)),
        );
        self.create_line_error(
            line,
            format!("in the column {header}, expected {expected}, and found {cell}"),
        )
    }

    pub fn create_line_error(&self, line: &SheetRow, reason: String) -> Error {
        let (file, line) = (self.file.clone(), line.number.max(1));
        records::Error::Malformed { file, line, reason }.into()
    }
}
