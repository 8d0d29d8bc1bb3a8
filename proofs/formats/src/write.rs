use std::io::{self, Write};

use toughnut_cnf::Lit;

use crate::{
    Addition, Format, FratStep, Notation, RedundancyRule, Step, XlrupStep, XorStep, XorStepKind,
    binary,
};

const BUFFER_BYTES: usize = 1 << 16;

/// A buffered proof writer.
pub struct ProofWriter<W> {
    output: W,
    format: Format,
    notation: Notation,
    buffer: Vec<u8>,
    /// A hinted deletion starts with the latest id, in text and in binary LSR.
    latest_id: u64,
}

impl<W: Write> ProofWriter<W> {
    /// Creates a writer of a proof in `format` and `notation`.
    pub fn new(output: W, format: Format, notation: Notation) -> Self {
        Self {
            output,
            format,
            notation,
            buffer: Vec::new(),
            latest_id: 0,
        }
    }

    /// Sets the formula's clause count, so that a hinted deletion before the first lemma starts
    /// with the id that external checkers expect.
    pub fn with_formula_clause_count(mut self, count: u64) -> Self {
        self.latest_id = count;
        self
    }

    /// The format being written.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Writes a step. A format without hints omits ids and hints. For FRAT, this accepts only
    /// additions: see [`write_frat`](Self::write_frat).
    ///
    /// # Errors
    /// I/O errors from the output, and [`io::ErrorKind::InvalidInput`] for a step that the format
    /// cannot represent.
    pub fn write(&mut self, step: &Step) -> io::Result<()> {
        let is_frat = self.format == Format::Frat;
        match (step, self.format.is_hinted()) {
            _ if self.format == Format::VeriPb => {
                return Err(self.unrepresentable_error("binary or untrimmed steps"));
            }
            (Step::Add(addition), _) if is_frat => {
                return self.write_frat(&FratStep::Add(*addition));
            }
            (Step::Add(addition), _) => self.write_addition(addition)?,
            (Step::Delete(clause), false) if !is_frat => {
                self.write_tag(b'd');
                self.write_literals(clause);
                self.write_terminator(b'\n');
            }
            (Step::DeleteIds([]), true) => {}
            (Step::DeleteIds(ids), true) => {
                self.write_deletion_prefix();
                ids.iter().for_each(|&id| self.write_number(id));
                self.write_terminator(b'\n');
            }
            _ => return Err(self.unrepresentable_error("this kind of deletion")),
        }
        self.flush_if_full()
    }

    /// Writes a step of FRAT.
    ///
    /// # Errors
    /// I/O errors from the output, and [`io::ErrorKind::InvalidInput`] if the format is not FRAT,
    /// the step has a witness, or it is an XOR step and the notation is binary.
    pub fn write_frat(&mut self, step: &FratStep) -> io::Result<()> {
        if self.format != Format::Frat {
            return Err(self.unrepresentable_error("a FRAT step"));
        }
        match *step {
            FratStep::Original(id, clause) => self.write_frat_clause(b'o', id, clause),
            FratStep::Delete(id, clause) => self.write_frat_clause(b'd', id, clause),
            FratStep::Finalize(id, clause) => self.write_frat_clause(b'f', id, clause),
            FratStep::Add(addition) => {
                self.validate_addition(&addition)?;
                self.write_frat_clause(b'a', addition.id, addition.clause);
                if !addition.hints.is_empty() {
                    self.write_terminator(b' ');
                    self.write_tag(b'l');
                    addition
                        .hints
                        .iter()
                        .for_each(|&hint| self.write_number(hint));
                }
            }
            FratStep::Relocate(ids) => {
                self.write_tag(b'r');
                ids.iter().for_each(|&id| self.write_frat_id(id as u64));
            }
            FratStep::ImpliedByXors(..) | FratStep::Xor(_) if self.notation == Notation::Binary => {
                return Err(self.unrepresentable_error("XOR steps in binary; write it as text"));
            }
            FratStep::ImpliedByXors(id, clause, rest) => {
                self.write_frat_clause(b'i', id, clause);
                self.write_terminator(b' ');
                return self.write_line(rest);
            }
            FratStep::Xor(line) => return self.write_line(line),
        }
        self.write_terminator(b'\n');
        self.flush_if_full()
    }

    /// Writes a step of XLRUP.
    ///
    /// # Errors
    /// I/O errors, and [`io::ErrorKind::InvalidInput`] if the format cannot represent `step`.
    pub fn write_xlrup(&mut self, step: &XlrupStep) -> io::Result<()> {
        match *step {
            XlrupStep::Clausal(step) => return self.write(&step),
            _ if self.format != Format::Xlrup => {
                return Err(self.unrepresentable_error("XOR steps; name the file .xlrup"));
            }
            XlrupStep::DeleteXors(ids) => {
                self.write_xor_tag(b"x d ", b"xd");
                ids.iter().for_each(|&id| self.write_number(id));
            }
            XlrupStep::Xor(step) => self.write_xor_step(step),
        }
        self.write_terminator(b'\n');
        self.flush_if_full()
    }

    /// Writes `step` without its terminating 0.
    fn write_xor_step(&mut self, step: XorStep) {
        match step.kind {
            XorStepKind::Original => self.write_xor_tag(b"o x ", b"xo"),
            XorStepKind::Sum => self.write_xor_tag(b"x ", b"xa"),
            XorStepKind::ClauseFromXors => self.write_xor_tag(b"i cx ", b"xc"),
            XorStepKind::XorFromClauses => self.write_xor_tag(b"i x ", b"xi"),
        }
        self.write_number(step.id as i64);
        self.write_literals(step.literals);
        if step.kind != XorStepKind::Original {
            self.write_terminator(b' ');
            step.hints.iter().for_each(|&hint| self.write_number(hint));
        }
        if step.kind == XorStepKind::Sum {
            self.write_xor_tag(
                if step.unit_hints.is_empty() {
                    b""
                } else {
                    b"u "
                },
                b"\0",
            );
            step.unit_hints
                .iter()
                .for_each(|&hint| self.write_number(hint));
        }
    }

    fn write_xor_tag(&mut self, text_tag: &[u8], binary_tag: &[u8]) {
        self.buffer.extend_from_slice(match self.notation {
            Notation::Text => text_tag,
            Notation::Binary => binary_tag,
        });
    }

    /// Flushes the buffer and returns the output.
    ///
    /// # Errors
    /// I/O errors from the output.
    pub fn finish(mut self) -> io::Result<W> {
        self.output.write_all(&self.buffer)?;
        self.output.flush()?;
        Ok(self.output)
    }

    /// LRAT and XLRUP write RUP steps and deletions alike, so the output so far stays valid.
    pub(crate) fn switch_to_xlrup(&mut self) {
        self.format = Format::Xlrup;
    }

    pub(crate) fn set_latest_id(&mut self, id: u64) {
        self.latest_id = id;
    }

    fn flush_if_full(&mut self) -> io::Result<()> {
        if self.buffer.len() >= BUFFER_BYTES {
            self.output.write_all(&self.buffer)?;
            self.buffer.clear();
        }
        Ok(())
    }

    fn validate_addition(&self, addition: &Addition) -> io::Result<()> {
        let has_ids = self.format.is_hinted() || self.format == Format::Frat;
        if addition.rule() > self.format.rule() {
            let required_extension = Format::new(addition.rule(), has_ids).extension();
            return Err(self.unrepresentable_error(&format!(
                "this proof's witnesses; use the extension .{required_extension}"
            )));
        }
        if self.format == Format::Xlrup && addition.hints.iter().any(|&hint| hint < 0) {
            return Err(self.unrepresentable_error("RAT steps; name the file .lrat"));
        }
        if has_ids && addition.id == 0 {
            return Err(self.unrepresentable_error("a lemma without an id"));
        }
        Ok(())
    }

    fn write_addition(&mut self, addition: &Addition) -> io::Result<()> {
        self.validate_addition(addition)?;
        let is_hinted = self.format.is_hinted();
        match (self.notation, self.format) {
            (Notation::Binary, Format::Lsr) => self.buffer.push(binary::LSR_ADDITION),
            (Notation::Binary, _) => self.buffer.push(b'a'),
            (Notation::Text, _) => {}
        }
        if is_hinted {
            self.latest_id = addition.id;
            self.write_number(addition.id as i64);
        }
        match addition.clause.first() {
            Some(&pivot) if self.format.rule() > RedundancyRule::Rat => {
                self.write_clause_and_witness(pivot, addition)
            }
            _ => self.write_literals(addition.clause),
        }
        if is_hinted {
            self.write_terminator(b' ');
            addition
                .hints
                .iter()
                .for_each(|&hint| self.write_number(hint));
        }
        self.write_terminator(b'\n');
        Ok(())
    }

    /// Writes the clause and its witness. `pivot` starts each part and must not recur within it.
    fn write_clause_and_witness(&mut self, pivot: Lit, addition: &Addition) {
        let parts = [addition.clause, addition.witness];
        for literals in &parts[..1 + usize::from(addition.rule() > RedundancyRule::Rat)] {
            self.write_number(pivot.into());
            for &literal in literals.iter().filter(|&&literal| literal != pivot) {
                self.write_number(literal.into());
            }
        }
        if !addition.substitution.is_empty() {
            self.write_number(pivot.into());
            self.write_literals(addition.substitution);
        }
    }

    fn unrepresentable_error(&self, description: &str) -> io::Error {
        io::Error::new(
            io::ErrorKind::InvalidInput,
            format!("{} cannot represent {description}", self.format),
        )
    }

    fn write_deletion_prefix(&mut self) {
        match (self.notation, self.format) {
            (Notation::Text, _) => {
                self.write_number(self.latest_id as i64);
                self.write_tag(b'd');
            }
            (Notation::Binary, Format::Lsr) => {
                self.write_tag(binary::LSR_DELETION);
                self.write_number(self.latest_id as i64);
            }
            (Notation::Binary, _) => self.write_tag(b'd'),
        }
    }

    /// Writes the tag, id and literals of a step, without the terminating 0.
    fn write_frat_clause(&mut self, tag: u8, id: u64, clause: &[Lit]) {
        self.write_tag(tag);
        self.write_frat_id(id);
        self.write_literals(clause);
    }

    /// Writes a FRAT id outside a hint list, which has no sign bit in binary notation.
    fn write_frat_id(&mut self, id: u64) {
        match self.notation {
            Notation::Binary => binary::push_unsigned(&mut self.buffer, id),
            Notation::Text => self.write_number(id as i64),
        }
    }

    fn write_line(&mut self, text: &[u8]) -> io::Result<()> {
        self.buffer.extend_from_slice(text);
        self.buffer.push(b'\n');
        self.flush_if_full()
    }

    fn write_tag(&mut self, tag: u8) {
        self.buffer.push(tag);
        if self.notation == Notation::Text {
            self.buffer.push(b' ');
        }
    }

    fn write_literals(&mut self, literals: &[Lit]) {
        literals
            .iter()
            .for_each(|&literal| self.write_number(literal.into()));
    }

    #[inline]
    fn write_number(&mut self, number: i64) {
        match self.notation {
            Notation::Binary => binary::push_signed(&mut self.buffer, number),
            Notation::Text => {
                self.buffer
                    .extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
                self.buffer.push(b' ');
            }
        }
    }

    fn write_terminator(&mut self, text_separator: u8) {
        match self.notation {
            Notation::Binary => self.buffer.push(0),
            Notation::Text => self.buffer.extend([b'0', text_separator]),
        }
    }
}
