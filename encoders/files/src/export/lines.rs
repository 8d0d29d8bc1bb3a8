//! The lines of a file's body, which are counted and optionally written.

use std::io::{self, Write};

use toughnut_cnf::{ClauseSink, Lit};

const BUFFER_SIZE: usize = 1 << 16;

/// A buffered line writer that defers its first I/O error until `finish`.
pub(super) struct LineWriter<'a> {
    /// `None` in the first pass, which only counts lines for the header.
    output: Option<&'a mut dyn Write>,
    buffer: Vec<u8>,
    result: io::Result<()>,
    pub line_count: u64,
    clause_prefix: &'static str,
}

impl<'a> LineWriter<'a> {
    pub fn new(output: Option<&'a mut dyn Write>, clause_prefix: &'static str) -> Self {
        Self {
            output,
            buffer: Vec::new(),
            result: Ok(()),
            line_count: 0,
            clause_prefix,
        }
    }

    pub fn push_str(&mut self, text: &str) -> &mut Self {
        if self.output.is_some() {
            self.buffer.extend_from_slice(text.as_bytes());
        }
        self
    }

    pub fn push_number(&mut self, number: impl itoa::Integer) -> &mut Self {
        if self.output.is_some() {
            self.push_str(itoa::Buffer::new().format(number));
        }
        self
    }

    /// Writes `literals` and the terminating 0, and ends the line.
    pub fn write_literals(&mut self, literals: impl IntoIterator<Item = Lit>) {
        for literal in literals {
            self.push_number(literal).push_str(" ");
        }
        self.push_str("0").end_line();
    }

    pub fn end_line(&mut self) {
        self.push_str("\n").line_count += 1;
        if self.buffer.len() >= BUFFER_SIZE {
            self.flush_buffer();
        }
    }

    fn flush_buffer(&mut self) {
        if let Some(output) = &mut self.output
            && let Err(error) = output.write_all(&self.buffer)
        {
            (self.output, self.result) = (None, Err(error));
        }
        self.buffer.clear();
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush_buffer();
        self.result
    }
}

impl ClauseSink for LineWriter<'_> {
    fn add_clause(&mut self, literals: &[Lit]) {
        self.push_str(self.clause_prefix)
            .write_literals(literals.iter().copied());
    }

    fn add_xor(&mut self, literals: &[Lit]) {
        self.push_str("x").write_literals(literals.iter().copied());
    }
}
