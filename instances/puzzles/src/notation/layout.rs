//! Locates the grid of squares within a drawing.
//!
//! Dropping or adding a row would silently produce a different board. So titles, headings and
//! padding are stripped only around the grid, and ambiguous text is rejected.

use super::TextError;
use super::grid::{self, TextRow};
use super::legend::CellSyntax;

const EMPTY_SQUARE_HINT: &str = "write `.` in each empty square";

pub(super) struct GridLayout<'a> {
    cell_syntax: CellSyntax,
    /// The rows of squares, without their rank numbers.
    pub rows: Vec<TextRow<'a>>,
    has_ranks: bool,
    /// The lines of prose above and below the rows.
    captions: Vec<TextRow<'a>>,
    /// The column header row and its column count.
    heading: Option<(TextRow<'a>, usize)>,
    rules: Vec<TextRow<'a>>,
    /// Whether any cell has a placeholder for an empty square.
    has_placeholders: bool,
    /// Whether this is a table in which only an empty cell denotes an empty square.
    empty_cells_are_squares: bool,
}

impl<'a> GridLayout<'a> {
    pub fn from_text(text: &'a str, cell_syntax: CellSyntax) -> Self {
        let (lines, rules) = grid::split_rows_and_rules(text);
        let is_label = |row: TextRow| row.is_prose() || cell_syntax.is_heading(row);
        let inner_rows = trim_rows(&lines, is_label);
        let has_placeholder = |row: &TextRow| {
            let cells = cell_syntax.split_cells(*row);
            !is_label(*row)
                && cells
                    .into_iter()
                    .any(|cell| is_placeholder(cell_syntax, cell))
        };
        let has_placeholders = inner_rows.iter().any(has_placeholder);
        let empty_cells_are_squares =
            !has_placeholders && inner_rows.iter().any(|&row| has_fields(row));
        let rows = match empty_cells_are_squares {
            true => inner_rows,
            false => trim_rows(&lines, |row| is_label(row) || row.tokens().is_empty()),
        };
        let line_range = rows.first().zip(rows.last()).map(|(a, b)| a.line..=b.line);
        let is_inside = |row: &TextRow| {
            line_range
                .as_ref()
                .is_some_and(|range| range.contains(&row.line))
        };
        let outer_rows = lines.iter().copied().filter(|row| !is_inside(row));
        let heading = outer_rows.clone().find(|&row| cell_syntax.is_heading(row));
        let count_columns = |row: TextRow| match row.tokens().len() {
            1 => row.split_characters().len(),
            token_count => token_count,
        };
        let mut layout = Self {
            cell_syntax,
            rows: rows.to_vec(),
            has_ranks: false,
            captions: outer_rows
                .filter(|&row| !cell_syntax.is_heading(row) && row.is_prose())
                .collect(),
            heading: heading.map(|row| (row, count_columns(row))),
            rules,
            has_placeholders,
            empty_cells_are_squares,
        };
        layout.remove_ranks();
        layout
    }

    /// Strips rank numbers. In a Numbrix they resemble clues, so the heading's width decides.
    fn remove_ranks(&mut self) {
        let mut variants = grid::list_rank_variants(&self.rows).into_iter().enumerate();
        let get_width = |rows: &[TextRow]| rows.first().map(|&row| self.cells(row).len());
        let variant = match self.cell_syntax {
            CellSyntax::Board => variants.next_back(),
            CellSyntax::Numbrix => {
                variants.find(|(_, rows)| get_width(rows) == self.heading.map(|h| h.1))
            }
        };
        if let Some((index, rows)) = variant {
            (self.has_ranks, self.rows) = (index > 0, rows);
        }
    }

    pub fn cells<'r>(&self, row: TextRow<'r>) -> Vec<&'r str> {
        let fields = self.empty_cells_are_squares.then(|| row.fields());
        fields
            .flatten()
            .unwrap_or_else(|| self.cell_syntax.split_cells(row))
    }

    /// Rejects text that could denote a board other than the parsed one of `area` squares.
    pub fn reject_ambiguity(
        &self,
        cols: usize,
        area: usize,
        last_clue: usize,
    ) -> Result<(), TextError> {
        for &caption in &self.captions {
            self.reject_mistyped_row(caption, cols, last_clue == area)?;
        }
        if let Some((heading, declared_cols)) = self.heading
            && declared_cols != cols
            && (self.cell_syntax == CellSyntax::Numbrix || self.empty_cells_are_squares)
        {
            return Err(heading.create_error(format!(
                "this heading declares {declared_cols} columns, but the rows have {cols} cells"
            )));
        }
        if self.empty_cells_are_squares {
            self.reject_uneven_ruling(cols)?;
            return self.reject_empty_borders(cols, area.saturating_sub(last_clue));
        }
        self.reject_empty_cells()?;
        self.reject_ambiguous_rule(cols)?;
        self.reject_misalignment(area)
    }

    /// Rejects a caption `row` that may be a mistyped board row: it is mostly squares or fills a
    /// table row. If `empty_cells_are_squares`, a one-cell caption is accepted only if a heading
    /// separates it from the grid or the board `is_complete` without it.
    fn reject_mistyped_row(
        &self,
        row: TextRow,
        cols: usize,
        is_complete: bool,
    ) -> Result<(), TextError> {
        let mut tokens = row.tokens();
        let count_squares = |token: &&str| self.cell_syntax.count_squares(row, token);
        if tokens[0] == "#" && tokens[1..].iter().all(|token| count_squares(token) == 0) {
            tokens.remove(0);
        }
        let square_count: usize = tokens.iter().map(count_squares).sum();
        let is_above =
            |(heading, _): (TextRow, _)| (row.line..self.rows[0].line).contains(&heading.line);
        let is_separated =
            self.heading.is_some_and(is_above) || is_complete && !row.text.contains(['#', ':']);
        let is_in_table = has_fields(self.rows[0]);
        let fills_cells = match row
            .nonempty_cells(cols + usize::from(self.has_ranks))
            .as_deref()
        {
            Some([_]) => self.empty_cells_are_squares && !is_separated,
            Some(_) => is_in_table,
            None => false,
        };
        let characters = row.split_characters();
        let is_unspaced_row = tokens.len() == 1
            && characters.len() == cols
            && characters.iter().any(|&symbol| ".·".contains(symbol));
        let is_row = 2 * square_count >= cols || square_count > 0 && tokens.len() == cols;
        match tokens.iter().find(|token| count_squares(token) == 0) {
            Some(typo) if is_row || is_unspaced_row || fills_cells => {
                Err(self.cell_syntax.create_symbol_error(row, typo))
            }
            _ => Ok(()),
        }
    }

    /// Rejects empty cells other than padding around the grid, unless `empty_cells_are_squares`.
    pub fn reject_empty_cells(&self) -> Result<(), TextError> {
        if self.empty_cells_are_squares {
            return Ok(());
        }
        let mut margin = None;
        for &row in &self.rows {
            if !self.has_placeholders && row.has_gap_at_bar() {
                return Err(row.create_error(format!(
                    "the spaces here may be squares; put a bar on both sides of every cell, or {EMPTY_SQUARE_HINT}"
                )));
            }
            let Some(fields) = row.fields() else { continue };
            let start = fields.iter().take_while(|cell| cell.is_empty()).count();
            let filled_count = fields.iter().filter(|cell| !cell.is_empty()).count();
            let has_gap = fields[start..start + filled_count].contains(&"");
            if filled_count == 0 || has_gap || *margin.get_or_insert(start) != start {
                return Err(row.create_error(
                    "this row has an empty cell, but other squares use a placeholder; write `.` or `X` in it, or remove it".into(),
                ));
            }
        }
        Ok(())
    }

    /// Rejects a rule such as `---` that could also be a Numbrix row of empty squares.
    fn reject_ambiguous_rule(&self, cols: usize) -> Result<(), TextError> {
        let is_in_rows = |cell| self.rows.iter().any(|&row| self.cells(row).contains(&cell));
        let resembles_row = |rule: &&TextRow<'a>| {
            let cells = self.cell_syntax.split_cells(**rule);
            cells.len() == cols && cells.iter().all(|&c| c == cells[0]) && is_in_rows(cells[0])
        };
        self.rules.iter().find(resembles_row).map_or(Ok(()), |rule| {
            Err(rule.create_error(format!(
                "these dashes may be a rule or a row of squares; remove the rule, or {EMPTY_SQUARE_HINT}"
            )))
        })
    }

    /// Spaces are ignored, so misaligned rows are rejected: their spaces may denote squares.
    fn reject_misalignment(&self, area: usize) -> Result<(), TextError> {
        let first_row = self.rows[0];
        if self.cell_syntax != CellSyntax::Board || has_fields(first_row) {
            return Ok(());
        }
        let get_spacing =
            |row: TextRow| row.measure_spacing().split_off(usize::from(self.has_ranks));
        let expected = get_spacing(first_row);
        match self.rows.iter().find(|&&row| get_spacing(row) != expected) {
            Some(row) => Err(row.create_error(format!(
                "this row is not aligned with line {}, and spaces do not denote squares; align them, with `.` for a square and `X` for a removed one",
                first_row.line
            ))),
            None if area == 0 && self.rows.len() > 1 && !self.rules.is_empty() => Err(
                TextError::Document(format!("every square is removed; {EMPTY_SQUARE_HINT}")),
            ),
            None => Ok(()),
        }
    }

    /// Rejects a table in which only some rows are separated by rules or blank lines, or whose
    /// rules imply a column count other than `cols`. Such a table may have multi-line rows.
    fn reject_uneven_ruling(&self, cols: usize) -> Result<(), TextError> {
        let header_row_count = usize::from(self.has_markdown_header());
        let gaps = self.rows.windows(2).skip(header_row_count);
        let mut gaps = gaps.map(|pair| (pair[1], pair[1].line > pair[0].line + 1));
        let first_gap = gaps.next();
        if let Some((row, _)) = gaps.find(|gap| first_gap.is_some_and(|first| first.1 != gap.1)) {
            return Err(row.create_error(format!(
                "only some rows have a rule or a blank line between them, so empty cells may be padding; {EMPTY_SQUARE_HINT}"
            )));
        }
        let label_column_count = usize::from(self.has_ranks) * 2;
        for rule in &self.rules {
            let segments = rule.text.split(|c| !"-=:─━═".contains(c));
            let cell_count = segments.filter(|segment| !segment.is_empty()).count();
            if cell_count > 1 && !(cols..=cols + label_column_count).contains(&cell_count) {
                return Err(rule.create_error(format!(
                    "this rule shows {cell_count} columns, but the rows have {cols} cells; {EMPTY_SQUARE_HINT}"
                )));
            }
        }
        Ok(())
    }

    fn has_markdown_header(&self) -> bool {
        matches!(self.rules[..], [rule] if rule.line == self.rows[0].line + 1)
    }

    /// Rejects an empty border row or column in CSV, which is indistinguishable from a margin. Bars
    /// or coordinates disambiguate it, as does a `slack` (area minus the largest clue) smaller than
    /// the border's length.
    fn reject_empty_borders(&self, cols: usize, slack: usize) -> Result<(), TextError> {
        let (first_row, last_row) = (self.rows[0], self.rows[self.rows.len() - 1]);
        let is_ruled = first_row.has_bars();
        let reject_border = |row: TextRow, subject| {
            Err(row.create_error(format!(
                "this empty {subject} may be squares or a margin; remove it, or {EMPTY_SQUARE_HINT}"
            )))
        };
        let is_ambiguous =
            |row: TextRow| row.tokens().is_empty() && !self.has_ranks && slack >= cols;
        if is_ambiguous(first_row) && (!is_ruled || self.has_markdown_header()) {
            return reject_border(first_row, "row");
        } else if is_ambiguous(last_row) && !is_ruled {
            return reject_border(last_row, "row");
        }
        let is_empty = |col: usize| self.rows.iter().all(|&row| self.cells(row)[col].is_empty());
        match !is_ruled && self.heading.is_none() && slack >= self.rows.len() {
            true if is_empty(0) => reject_border(first_row, "first column"),
            true if is_empty(cols - 1) => reject_border(first_row, "last column"),
            _ => Ok(()),
        }
    }
}

/// Whether `cell` is a placeholder for an empty square, such as `.` or a data frame's `0.0`.
fn is_placeholder(cell_syntax: CellSyntax, cell: &str) -> bool {
    grid::is_blank(cell) && cell_syntax.parse_cell(cell).is_some()
}

/// Whether `row` is a delimited table row, ignoring rank numbers outside its bars.
fn has_fields(row: TextRow) -> bool {
    let text = row
        .text
        .trim_matches(|c: char| c == ' ' || c.is_ascii_digit());
    row.fields().is_some() || row.has_bars() && TextRow { text, ..row }.fields().is_some()
}

/// Strips the leading and trailing rows that satisfy `is_extra`.
pub(super) fn trim_rows<'r, 'a>(
    rows: &'r [TextRow<'a>],
    is_extra: impl Fn(TextRow) -> bool,
) -> &'r [TextRow<'a>] {
    let first_index = rows.iter().position(|&row| !is_extra(row));
    let last_index = rows.iter().rposition(|&row| !is_extra(row));
    first_index
        .zip(last_index)
        .map_or(&[], |(first_index, last_index)| {
            &rows[first_index..=last_index]
        })
}
