//! Determines a proof's format and notation, and reads its steps in batches.

use std::sync::Arc;
use std::time::Instant;

use toughnut_cnf::{ChunkBoundary, ChunkParser, Input, ReadError, Scanner};

use crate::clausal::ClausalParser;
use crate::detect::{self, FormatFamily};
use crate::lexer::Lexer;
use crate::veripb::{Parser, SymbolTable};
use crate::{Batch, Format, Notation, RedundancyRule, frat, xlrup};

/// Reads a proof, up to its first empty clause.
pub struct ProofReader {
    lexer: Lexer,
    clausal_parser: ClausalParser,
    veripb: Option<Parser>,
    chunk_parser: ChunkParser,
    is_finished: bool,
    /// Reported only after all preceding steps have been returned.
    deferred_error: Option<Box<ReadError>>,
}

impl ProofReader {
    /// Creates a reader for a proof of a formula with `formula_clause_count` clauses.
    ///
    /// If `notation` is `None`, it is detected from the content. If `format` is `None`, it is taken
    /// from the input's extension or else detected. Detection determines only whether there are
    /// hints, so it yields DSR or LSR, which subsume the other formats. FRAT and VeriPB are
    /// unambiguous, so they are always detected from the content alone.
    /// A hinted proof is XLRUP from its first XOR step on, so [`format`](Self::format) may change
    /// while it is read.
    ///
    /// # Errors
    /// If the input cannot be read, or its format is ambiguous. [`ReadError::Unsupported`] if it
    /// is IDRUP or TraceCheck.
    pub fn new(
        input: Input,
        format: Option<Format>,
        notation: Option<Notation>,
        formula_clause_count: u64,
    ) -> Result<Self, ReadError> {
        Self::with_expansion(
            input,
            format,
            notation,
            formula_clause_count,
            formula_clause_count,
        )
    }

    /// Like [`new`](Self::new), for a formula whose clauses after the first `ordinary_clauses` are
    /// the expansion of XOR rows. Only in XLRUP may a lemma have reuse the id of an expansion
    /// clause.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn with_expansion(
        input: Input,
        format: Option<Format>,
        notation: Option<Notation>,
        ordinary_clauses: u64,
        formula_clause_count: u64,
    ) -> Result<Self, ReadError> {
        let declared_format = format.or_else(|| Format::from_path(input.name()));
        let mut lexer = Lexer::new(Scanner::new(input)?, Notation::Text);
        lexer.skip_preamble()?;
        let sample_offset = detect::buffer_sample(&mut lexer.scanner)?;
        let sample = &lexer.scanner.buffered()[sample_offset..];
        let sample = &sample[..sample.len().min(detect::SAMPLE_BYTES)];
        lexer.notation = notation.unwrap_or_else(|| detect::detect_notation(sample));

        let make_parse_error = |message| *lexer.scanner.error_at(lexer.position(), message);
        let is_frat_declared = declared_format == Some(Format::Frat);
        let reuses_expansion_id = || {
            let first_id = detect::find_first_lemma_id(sample, lexer.notation, ordinary_clauses);
            first_id.is_some_and(|id| ordinary_clauses < id && id <= formula_clause_count)
        };
        let format = match (
            detect::detect_family(
                sample,
                lexer.notation,
                formula_clause_count,
                is_frat_declared,
            ),
            declared_format,
        ) {
            (FormatFamily::Unsupported(format), _) => {
                return Err(*lexer.unsupported_format_error(format));
            }
            (FormatFamily::Formula, _) => {
                return Err(make_parse_error(
                    "found the header `p cnf` of a formula where a proof should be",
                ));
            }
            (FormatFamily::Frat, _) => Format::Frat,
            (FormatFamily::VeriPb, _) => Format::VeriPb,
            (FormatFamily::Xlrup, _) => Format::Xlrup,
            (FormatFamily::Clausal, Some(format))
                if format != Format::VeriPb && (!is_frat_declared || sample.is_empty()) =>
            {
                format
            }
            (FormatFamily::Clausal, _) if reuses_expansion_id() => Format::Xlrup,
            (FormatFamily::Clausal, _) => {
                match detect::detect_hints(sample, lexer.notation, formula_clause_count) {
                    Some(is_hinted) => Format::new(RedundancyRule::Sr, is_hinted),
                    None => {
                        return Err(make_parse_error(
                            "ambiguous format: the proof parses both with and without hints; specify --format, or in a solver's command as in {proof.drat}",
                        ));
                    }
                }
            }
        };
        let veripb = (format == Format::VeriPb)
            .then(|| Parser::start(&mut lexer.scanner))
            .transpose()?;
        let is_detected = declared_format != Some(format) && veripb.is_none();
        Ok(Self {
            lexer,
            clausal_parser: ClausalParser {
                format,
                is_detected,
            },
            veripb,
            chunk_parser: ChunkParser::default(),
            is_finished: false,
            deferred_error: None,
        })
    }

    /// Makes a VeriPB proof resolve names and labels through the input file's `symbols`.
    pub fn set_symbols(&mut self, symbols: Arc<dyn SymbolTable>) {
        if let Some(parser) = &mut self.veripb {
            parser.set_symbols(symbols);
        }
    }

    /// The format being read.
    pub fn format(&self) -> Format {
        self.clausal_parser.format
    }

    /// Whether the format was detected from the content alone.
    pub fn is_format_detected(&self) -> bool {
        self.clausal_parser.is_detected
    }

    /// Whether the proof is text or binary.
    pub fn notation(&self) -> Notation {
        self.lexer.notation
    }

    /// The warnings about the input read so far.
    pub fn warnings(&self) -> Vec<String> {
        let solver_lines = self.lexer.first_solver_line.iter();
        solver_lines
            .map(|position| {
                format!("the proof has a solver's `s` or `v` line at {position}, which is ignored")
            })
            .collect()
    }

    /// Replaces the batch's steps by the next ones. Returns false when there are no more.
    ///
    /// # Errors
    /// If the input cannot be read or is malformed. All steps before the error are returned first.
    pub fn read(&mut self, batch: &mut Batch) -> Result<bool, ReadError> {
        batch.clear();
        while !self.is_finished && !batch.is_full() {
            if self.clausal_parser.format == Format::Xlrup && !batch.is_xlrup {
                if !batch.is_empty() {
                    break;
                }
                batch.is_xlrup = true;
            }
            match self.read_step(batch) {
                Ok(has_step) => self.is_finished = !has_step || batch.ends_in_empty_clause(),
                Err(error) => (self.is_finished, self.deferred_error) = (true, Some(error)),
            }
        }
        match self.deferred_error.take_if(|_| batch.is_empty()) {
            Some(error) => Err(*error),
            None => Ok(!batch.is_empty()),
        }
    }

    /// Whether the format is LRAT, LPR or LSR.
    pub fn can_read_in_parallel(&self) -> bool {
        matches!(self.format(), Format::Lrat | Format::Lpr | Format::Lsr)
    }

    /// Reads ahead on several threads, as [`ChunkParser::parse_round`] describes. Returns how many
    /// leading `batches` hold the next steps, and the result of `run`. If none does,
    /// [`read`](Self::read) must continue. That also handles the empty clause, errors, and every
    /// format but LRAT, LPR and LSR.
    pub fn read_in_parallel<R>(
        &mut self,
        batches: &mut [Batch],
        run: impl FnOnce(&(dyn Fn() + Sync)) -> R,
    ) -> (usize, R) {
        if self.is_finished || !self.can_read_in_parallel() {
            return (0, run(&|| ()));
        }
        let (clausal_parser, notation) = (self.clausal_parser, self.notation());
        let boundary = match notation {
            Notation::Text => ChunkBoundary::Line,
            // Within a step, the bytes `\0a` occur only if the first hint is -48.
            Notation::Binary => ChunkBoundary::ZeroBefore(b'a'),
        };
        let parse_chunk = |scanner, batch: &mut Batch| {
            let mut lexer = Lexer::new(scanner, notation);
            batch.clear();
            let is_parsed = loop {
                match lexer.seek_next_step() {
                    Ok(None) => break lexer.first_solver_line.is_none(),
                    Ok(Some(first_byte))
                        if clausal_parser
                            .read_steps(&mut lexer, first_byte, batch)
                            .is_ok()
                            && !batch.ends_in_empty_clause() => {}
                    _ => break false,
                }
            };
            (lexer.scanner, is_parsed)
        };
        (self.chunk_parser).parse_round(
            &mut self.lexer.scanner,
            boundary,
            batches,
            parse_chunk,
            run,
        )
    }

    /// Parses and discards the steps after the empty clause, until `deadline`. Returns a warning if
    /// one is malformed.
    pub fn check_trailing_steps(&mut self, deadline: Instant) -> Option<String> {
        let mut batch = Batch::new();
        while self.veripb.is_none() && Instant::now() < deadline {
            batch.clear();
            while !batch.is_full() {
                match self.read_step(&mut batch) {
                    Ok(true) => {}
                    Ok(false) => return None,
                    Err(error) => {
                        return Some(format!(
                            "{error}; that is after the empty clause, and is ignored"
                        ));
                    }
                }
            }
        }
        None
    }

    /// Discards the remaining input until `deadline`, so that a solver writing to the pipe can
    /// exit.
    pub fn drain(mut self, deadline: Instant) {
        let scanner = &mut self.lexer.scanner;
        while Instant::now() < deadline
            && let Ok(rest @ [_, ..]) = scanner.look_ahead(1)
        {
            let byte_count = rest.len();
            scanner.advance(byte_count);
        }
    }

    /// Resumes reading after an empty clause.
    pub(crate) fn resume(&mut self) {
        self.is_finished = false;
    }

    /// Parses all literals of a step as its clause, so that witnesses are copied verbatim.
    pub(crate) fn ignore_witnesses(&mut self) {
        if ![Format::Frat, Format::Xlrup].contains(&self.format()) {
            self.clausal_parser.format =
                Format::new(RedundancyRule::Rat, self.format().is_hinted());
        }
    }

    /// Appends the next step to `batch`. Returns false at the end of the input.
    #[inline]
    fn read_step(&mut self, batch: &mut Batch) -> Result<bool, Box<ReadError>> {
        if let Some(parser) = &mut self.veripb {
            let statement = parser.read(&mut self.lexer.scanner)?;
            return Ok(statement
                .map(|statement| batch.statements.push(statement))
                .is_some());
        }
        let Some(first_byte) = self.lexer.seek_next_step()? else {
            return Ok(false);
        };
        match self.clausal_parser.format {
            Format::Frat => frat::read_step(&mut self.lexer, first_byte, batch)?,
            Format::Xlrup => xlrup::read_step(&mut self.lexer, first_byte, batch)?,
            // The step stays unread, so that it can start a batch of XLRUP.
            format if format.is_hinted() && xlrup::is_xor_step(&mut self.lexer, first_byte)? => {
                self.clausal_parser.format = Format::Xlrup;
            }
            _ => self
                .clausal_parser
                .read_steps(&mut self.lexer, first_byte, batch)?,
        }
        Ok(true)
    }
}
