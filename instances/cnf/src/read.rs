//! Reads DIMACS. The header's counts are checked, and never used to allocate memory.

use crate::{
    ChunkBoundary, ChunkParser, ClauseSink, CountingLine, Formula, Input, Location, MAX_CLAUSES,
    MAX_VARIABLE, ReadError, Scanner, dialect, run_in_pool, run_with_helpers,
};

/// The maximum total size of notes, enough for the largest custom board. The excess is dropped.
const MAX_NOTE_BYTES: usize = 1 << 28;

/// The minimum file size for parsing on several threads.
const MIN_PARALLEL_BYTES: u64 = 1 << 18;
/// The number of chunks per thread that are parsed while the previous round is appended.
const CHUNKS_PER_THREAD: usize = 3;
/// Reading and appending are serial, so more threads give no speedup.
const MAX_THREADS: usize = 8;

/// How to handle a header that is missing or inconsistent with the clauses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strictness {
    /// Reject the file, since it may be corrupt.
    #[default]
    Strict,
    /// Accept the clauses, and emit a warning.
    Relaxed,
}

/// A formula with the parser's warnings.
#[derive(Debug)]
#[non_exhaustive]
pub struct ParsedFormula {
    /// The formula.
    pub formula: Formula,
    /// The header errors that [`Strictness::Strict`] would have rejected.
    pub warnings: Vec<String>,
}

impl Formula {
    /// Reads DIMACS, with `x` lines as CryptoMiniSat reads them.
    ///
    /// # Errors
    /// If the input cannot be read, is malformed, or disagrees with its header.
    pub fn read(input: Input) -> Result<Self, ReadError> {
        Ok(Self::read_with(input, Strictness::Strict)?.formula)
    }

    /// Like [`read`](Self::read), but `strictness` selects how header errors are handled.
    ///
    /// # Errors
    /// If the input cannot be read or is malformed.
    pub fn read_with(input: Input, strictness: Strictness) -> Result<ParsedFormula, ReadError> {
        let is_large = input.progress().total_bytes() >= Some(MIN_PARALLEL_BYTES);
        let reader = DimacsReader {
            thread_count: if is_large {
                input.thread_count.min(MAX_THREADS)
            } else {
                1
            },
            chunk_parser: ChunkParser::default(),
            scanner: Scanner::new(input)?,
            strictness,
            formula: Formula::new(),
            warnings: Vec::new(),
            note_capacity: MAX_NOTE_BYTES,
        };
        Ok(run_in_pool(reader.thread_count, || reader.read())?)
    }
}

struct DimacsHeader {
    line: u64,
    variable_count: u32,
    clause_count: u64,
}

struct DimacsReader {
    scanner: Scanner,
    strictness: Strictness,
    formula: Formula,
    warnings: Vec<String>,
    note_capacity: usize,
    thread_count: usize,
    chunk_parser: ChunkParser,
}

impl DimacsReader {
    fn read(mut self) -> Result<ParsedFormula, Box<ReadError>> {
        let header = self.read_header()?;
        let mut max_variable = header
            .as_ref()
            .map_or(MAX_VARIABLE, |header| header.variable_count);
        let mut literals = Vec::new();
        while let Some(first_byte) = self.peek_item()? {
            let line = self.scanner.line();
            literals.clear();
            match first_byte {
                // SATLIB's files end with `%` and a 0, which is not a clause.
                b'%' => break,
                b'p' | b'P' if self.scanner.peek_token()?.len() == 1 => {
                    return Err(self
                        .scanner
                        .syntax_error("a header may appear only once, before the first clause"));
                }
                b'x' | b'X' => {
                    self.scanner.advance(1);
                    self.scanner.read_literals(&mut literals)?;
                    if literals.is_empty() {
                        return Err(self.scanner.syntax_error("solvers disagree on an `x` line with no literals; remove it, or write the empty clause `0`"));
                    }
                    self.formula.add_xor(&literals);
                }
                _ => {
                    if first_byte > b'9' {
                        let token =
                            String::from_utf8_lossy(self.scanner.peek_token()?).to_lowercase();
                        self.reject_dialect(dialect::detect_from_line(&token))?;
                    }
                    self.scanner.read_literals(&mut literals)?;
                    self.formula.add_clause(&literals);
                }
            }
            let variable = self.formula.num_variables();
            if variable > max_variable {
                self.report_header_error(
                    line,
                    format!(
                        "variable {variable} exceeds the header's variable count {max_variable}"
                    ),
                )?;
                max_variable = MAX_VARIABLE;
            }
            if self.thread_count > 1 && self.chunk_parser.is_ready(&self.scanner) {
                self.read_chunks(max_variable);
            }
        }
        if let Some(header) = header {
            self.compare_counts(&header)?;
            self.formula.declare_variables(header.variable_count);
        }
        let (formula, warnings) = (self.formula, self.warnings);
        Ok(ParsedFormula { formula, warnings })
    }

    /// Reads on several threads, up to the first chunk that has anything but clauses over the
    /// variables up to `max_variable`.
    fn read_chunks(&mut self, max_variable: u32) {
        let parse_chunk = |mut scanner: Scanner, clauses: &mut Formula| {
            clauses.clear_clauses();
            let mut literals = Vec::new();
            let is_parsed = loop {
                literals.clear();
                match scanner.skip_space() {
                    Ok(None) => break clauses.num_variables() <= max_variable,
                    Ok(Some(b'-' | b'0'..=b'9'))
                        if scanner.read_literals(&mut literals).is_ok() =>
                    {
                        clauses.add_clause(&literals);
                    }
                    _ => break false,
                }
            };
            (scanner, is_parsed)
        };
        let [mut parsed_chunks, mut next_chunks] =
            [(); 2].map(|()| vec![Formula::new(); CHUNKS_PER_THREAD * self.thread_count]);
        let mut parsed_count = 0;
        while parsed_count > 0 || self.chunk_parser.is_ready(&self.scanner) {
            let append_parsed = |parse_chunks: &(dyn Fn() + Sync)| {
                let helper_count = self.thread_count - 1;
                run_with_helpers(std::iter::repeat_n(parse_chunks, helper_count), || {
                    for clauses in &mut parsed_chunks[..parsed_count] {
                        self.formula.append_clauses(clauses);
                    }
                    parse_chunks();
                });
            };
            let (scanner, boundary) = (&mut self.scanner, ChunkBoundary::Line);
            (parsed_count, ()) = self.chunk_parser.parse_round(
                scanner,
                boundary,
                &mut next_chunks,
                parse_chunk,
                append_parsed,
            );
            std::mem::swap(&mut parsed_chunks, &mut next_chunks);
        }
    }

    /// Skips comments, keeping the notes among them, and returns the next byte.
    #[inline]
    fn peek_item(&mut self) -> Result<Option<u8>, Box<ReadError>> {
        loop {
            match self.scanner.skip_space()? {
                Some(b'c' | b'C') => self.read_comment()?,
                other => return Ok(other),
            }
        }
    }

    fn read_comment(&mut self) -> Result<(), Box<ReadError>> {
        self.scanner.advance(1);
        self.scanner.skip_blanks()?;
        if matches!(self.scanner.peek_token()?, b"p" | b"t" | b"ind") {
            let text = self.scanner.read_line(usize::MAX)?;
            if let Some(line) = CountingLine::parse(&String::from_utf8_lossy(&text)) {
                self.formula.add_counting_line(line);
            }
            return Ok(());
        }
        let is_note = self.scanner.accept_keyword("toughnut")?;
        let text = self
            .scanner
            .read_line(if is_note { self.note_capacity } else { 0 })?;
        self.note_capacity -= text.len();
        self.formula.add_note(&String::from_utf8_lossy(&text));
        Ok(())
    }

    fn read_header(&mut self) -> Result<Option<DimacsHeader>, Box<ReadError>> {
        const HEADER: &str = "the header `p cnf VARIABLES CLAUSES`";
        let first_byte = self.peek_item()?;
        let line = self.scanner.line();
        let prefix = self.scanner.look_ahead(64)?;
        let prefix = String::from_utf8_lossy(&prefix[..prefix.len().min(64)]).to_lowercase();
        let mut tokens = prefix.split_ascii_whitespace();
        let tokens = [(); 2].map(|()| tokens.next().unwrap_or_default());
        self.reject_dialect(dialect::detect_from_header(tokens))?;
        if !self.scanner.accept_keyword("p")? {
            if first_byte.is_some_and(|byte| !byte.is_ascii_digit() && !b"-xX".contains(&byte)) {
                return Err(self.scanner.unexpected_token(HEADER));
            }
            self.report_header_error(line, format!("{HEADER} is missing"))?;
            return Ok(None);
        }
        self.scanner.skip_blanks()?;
        if !self.scanner.accept_keyword("cnf")? {
            return Err(self.scanner.unexpected_token("`cnf`"));
        }
        let variable_count =
            self.read_count("the number of variables", MAX_VARIABLE.into())? as u32;
        let clause_count = self.read_count("the number of clauses", MAX_CLAUSES)?;
        if !matches!(self.scanner.skip_blanks()?, None | Some(b'c' | b'C')) {
            return Err(self.scanner.unexpected_token("the end of the header"));
        }
        Ok(Some(DimacsHeader {
            line,
            variable_count,
            clause_count,
        }))
    }

    fn reject_dialect(&self, format: Option<&str>) -> Result<(), Box<ReadError>> {
        format.map_or(Ok(()), |format| {
            let message = format!("this is the {format} format, and DIMACS CNF is needed here");
            Err(self.scanner.syntax_error(message))
        })
    }

    fn read_count(&mut self, description: &str, max_value: u64) -> Result<u64, Box<ReadError>> {
        if self.scanner.skip_blanks()? == Some(b'-') {
            return Err(self.scanner.unexpected_token(description));
        }
        Ok(self.scanner.read_integer(description, max_value)? as u64)
    }

    fn compare_counts(&mut self, header: &DimacsHeader) -> Result<(), Box<ReadError>> {
        let size = self.formula.size();
        let (actual_count, declared_count) = (size.clauses + size.xors, header.clause_count);
        // Tools differ on whether the header's clause count includes `x` lines.
        if declared_count == actual_count || declared_count == size.clauses {
            return Ok(());
        }
        let hint = if actual_count < declared_count {
            ", so it may be truncated"
        } else {
            ""
        };
        self.report_header_error(
            header.line,
            format!(
                "the header declares {declared_count} clauses and the file has {actual_count}{hint}"
            ),
        )
    }

    fn report_header_error(&mut self, line: u64, message: String) -> Result<(), Box<ReadError>> {
        let location = Location::Line(line);
        if self.strictness == Strictness::Strict {
            return Err(self.scanner.error_at(
                location,
                format!("{message}; fix the header, or ignore it with --relaxed"),
            ));
        }
        self.warnings
            .push(self.scanner.error_at(location, message).to_string());
        Ok(())
    }
}
