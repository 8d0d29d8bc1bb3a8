use std::io::{self, Write};

use crate::formula::split_note_lines;
use crate::{ClauseSink, Formula, FormulaSize, Lit};

const BLOCK_SIZE: usize = 1 << 16;

/// Appends the literals, a 0 and `terminator` to `text`.
pub(crate) fn push_row(text: &mut Vec<u8>, literals: &[Lit], terminator: u8) {
    let mut digits = itoa::Buffer::new();
    for &literal in literals {
        text.extend_from_slice(digits.format(literal).as_bytes());
        text.push(b' ');
    }
    text.extend_from_slice(&[b'0', terminator]);
}

/// A sink that streams DIMACS in constant memory.
pub struct DimacsWriter<W> {
    output: W,
    text: Vec<u8>,
    result: io::Result<()>,
}

impl<W: Write> DimacsWriter<W> {
    /// Starts a file with `notes` as `c toughnut` comments, and the header for `size`.
    /// The header counts XOR rows as clauses.
    pub fn new(output: W, notes: &[String], size: FormulaSize) -> Self {
        let mut text = String::new();
        for line in notes.iter().flat_map(|note| split_note_lines(note)) {
            text.extend(["c toughnut ", line, "\n"]);
        }
        text += &format!("p cnf {} {}\n", size.variables, size.clauses + size.xors);
        Self {
            output,
            text: text.into_bytes(),
            result: Ok(()),
        }
    }

    /// Flushes the buffer, and returns the underlying writer.
    ///
    /// # Errors
    /// The first I/O error.
    pub fn finish(mut self) -> io::Result<W> {
        self.flush_buffer();
        self.result?;
        self.output.flush()?;
        Ok(self.output)
    }

    fn flush_buffer(&mut self) {
        if self.result.is_ok() {
            self.result = self.output.write_all(&self.text);
        }
        self.text.clear();
    }
}

impl<W: Write> ClauseSink for DimacsWriter<W> {
    fn add_clause(&mut self, literals: &[Lit]) {
        if self.result.is_ok() {
            push_row(&mut self.text, literals, b'\n');
        }
        if self.text.len() >= BLOCK_SIZE {
            self.flush_buffer();
        }
    }

    fn add_xor(&mut self, literals: &[Lit]) {
        if !literals.is_empty() {
            self.text.push(b'x');
        }
        self.add_clause(literals);
    }
}

impl Formula {
    /// Writes the formula as DIMACS, with its notes and counting lines, and with XOR rows as `x` lines.
    ///
    /// # Errors
    /// If writing to `output` fails.
    pub fn write(&self, output: impl Write) -> io::Result<()> {
        let mut writer = DimacsWriter::new(output, self.notes(), self.size());
        for line in self.counting_lines() {
            writeln!(writer.text, "{line}")?;
        }
        self.emit(&mut writer);
        writer.finish().map(drop)
    }
}
