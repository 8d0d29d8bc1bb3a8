use crate::{ClauseSink, CountingLine, FormulaSize, Lists, Lit, MAX_VARIABLE};

/// Clauses and XOR rows, each in insertion order, including duplicates.
///
/// Fill one through [`ClauseSink`], which panics on `0` and `i32::MIN`: they are not literals.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Formula {
    variable_count: u32,
    clauses: Lists<Lit>,
    xors: Lists<Lit>,
    notes: Vec<String>,
    counting_lines: Vec<CountingLine>,
}

impl Formula {
    /// A formula with no variables and no constraints.
    pub fn new() -> Self {
        Self::default()
    }

    /// A formula of these clauses.
    pub fn from_clauses<C: AsRef<[Lit]>>(clauses: impl IntoIterator<Item = C>) -> Self {
        let mut formula = Self::new();
        for clause in clauses {
            formula.add_clause(clause.as_ref());
        }
        formula
    }

    /// The largest variable, declared or used.
    pub fn num_variables(&self) -> u32 {
        self.variable_count
    }

    /// Raises the variable count to at least `count`, even if no clause uses those variables.
    pub fn declare_variables(&mut self, count: u32) {
        self.variable_count = self.variable_count.max(count.min(MAX_VARIABLE));
    }

    /// The number of ordinary clauses.
    pub fn num_clauses(&self) -> usize {
        self.clauses.len()
    }

    /// The numbers of variables, clauses, XOR rows and literals.
    pub fn size(&self) -> FormulaSize {
        FormulaSize {
            variables: self.variable_count,
            clauses: self.clauses.len() as u64,
            xors: self.xors.len() as u64,
            literals: (self.clauses.item_count() + self.xors.item_count()) as u64,
        }
    }

    /// The clause at `index`, from 0. Panics if there is none.
    #[inline]
    pub fn clause(&self, index: usize) -> &[Lit] {
        &self.clauses[index]
    }

    /// The ordinary clauses.
    pub fn clauses(&self) -> impl ExactSizeIterator<Item = &[Lit]> + Clone {
        self.clauses.iter()
    }

    /// The XOR rows. An odd number of each row's literals must be true.
    pub fn xors(&self) -> impl ExactSizeIterator<Item = &[Lit]> + Clone {
        self.xors.iter()
    }

    /// The text of each `c toughnut ...` comment, without that prefix.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Adds a note for each line of `text`.
    pub fn add_note(&mut self, text: &str) {
        self.notes.extend(split_note_lines(text).map(str::to_owned));
    }

    /// The comments that model counters read. They are written after the header.
    pub fn counting_lines(&self) -> &[CountingLine] {
        &self.counting_lines
    }

    /// Adds a comment for model counters.
    pub fn add_counting_line(&mut self, line: CountingLine) {
        self.counting_lines.push(line);
    }

    /// Sends the clauses, then the XOR rows, to `sink`.
    pub fn emit(&self, sink: &mut impl ClauseSink) {
        self.clauses().for_each(|clause| sink.add_clause(clause));
        self.xors().for_each(|row| sink.add_xor(row));
    }

    /// Moves the ordinary clauses of `other` to the end.
    pub(crate) fn append_clauses(&mut self, other: &mut Self) {
        self.declare_variables(other.variable_count);
        self.clauses.append(&mut other.clauses);
    }

    /// Removes the ordinary clauses and the variables, and keeps the allocations.
    pub(crate) fn clear_clauses(&mut self) {
        self.variable_count = 0;
        self.clauses.clear();
    }

    pub(crate) fn without_xors(&self) -> Self {
        Self {
            variable_count: self.variable_count,
            clauses: self.clauses.clone(),
            ..Self::default()
        }
    }

    fn register_literals(&mut self, literals: &[Lit]) {
        for &literal in literals {
            assert!(
                literal != 0 && literal != Lit::MIN,
                "{literal} is not a literal"
            );
            self.variable_count = self.variable_count.max(literal.unsigned_abs());
        }
    }
}

pub(crate) fn split_note_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty())
}

impl ClauseSink for Formula {
    fn add_clause(&mut self, literals: &[Lit]) {
        self.register_literals(literals);
        self.clauses.push(literals.iter().copied());
    }

    fn add_xor(&mut self, literals: &[Lit]) {
        if literals.is_empty() {
            return self.add_clause(literals);
        }
        self.register_literals(literals);
        self.xors.push(literals.iter().copied());
    }
}
