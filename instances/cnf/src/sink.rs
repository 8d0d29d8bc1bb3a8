use crate::Lit;

/// Receives the clauses and XOR rows that an encoder generates.
///
/// Adding cannot fail: a sink that does I/O keeps its first error until it is finished.
pub trait ClauseSink {
    /// Requires at least one of `literals` to be true.
    fn add_clause(&mut self, literals: &[Lit]);

    /// Requires an odd number of `literals` to be true.
    ///
    /// The sinks of this crate turn an empty row into the empty clause, because solvers
    /// disagree on what an empty `x` line means.
    fn add_xor(&mut self, literals: &[Lit]);
}

impl<S: ClauseSink + ?Sized> ClauseSink for &mut S {
    fn add_clause(&mut self, literals: &[Lit]) {
        (**self).add_clause(literals);
    }

    fn add_xor(&mut self, literals: &[Lit]) {
        (**self).add_xor(literals);
    }
}

/// Forwards each clause and XOR row to both sinks.
impl<A: ClauseSink, B: ClauseSink> ClauseSink for (A, B) {
    fn add_clause(&mut self, literals: &[Lit]) {
        self.0.add_clause(literals);
        self.1.add_clause(literals);
    }

    fn add_xor(&mut self, literals: &[Lit]) {
        self.0.add_xor(literals);
        self.1.add_xor(literals);
    }
}

/// The size of a formula. As a sink it counts clauses, so that a header can be written first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FormulaSize {
    /// The largest variable, declared or used.
    pub variables: u32,
    /// The number of ordinary clauses.
    pub clauses: u64,
    /// The number of XOR rows.
    pub xors: u64,
    /// The number of literals in clauses and rows.
    pub literals: u64,
}

impl FormulaSize {
    fn count_literals(&mut self, literals: &[Lit]) {
        self.literals += literals.len() as u64;
        let variables = literals.iter().map(|literal| literal.unsigned_abs());
        self.variables = variables.fold(self.variables, u32::max);
    }
}

impl ClauseSink for FormulaSize {
    fn add_clause(&mut self, literals: &[Lit]) {
        self.clauses += 1;
        self.count_literals(literals);
    }

    fn add_xor(&mut self, literals: &[Lit]) {
        if literals.is_empty() {
            return self.add_clause(literals);
        }
        self.xors += 1;
        self.count_literals(literals);
    }
}
