//! A [`Prover`] that writes its steps as VeriPB 3.0, and checks nothing.

use std::io::{self, Write};

use toughnut_cnf::Lit;
use toughnut_constraints::{
    ConstraintId, Inequality, Objective, Operation, PremiseSink, Prover, Term, Weight,
};

use crate::VeripbSymbols;

const BLOCK_SIZE: usize = 1 << 16;

/// Writes a proof about an OPB, WCNF or DIMACS file, with its own buffer. It keeps the output's first
/// error until the proof is concluded.
pub struct VeripbWriter<W> {
    output: W,
    text: Vec<u8>,
    write_result: io::Result<()>,
    /// The variables of the file's objective, sorted, if it has one.
    pub(crate) objective: Option<Vec<u32>>,
    symbols: Option<VeripbSymbols>,
    premise_count: u64,
    last_premise_id: ConstraintId,
    pub(crate) last_id: ConstraintId,
    /// The highest variable so far.
    pub(crate) variable_count: u32,
}

impl<W: Write> VeripbWriter<W> {
    /// Starts a proof about a file with this objective.
    pub fn new(output: W, objective: Option<&Objective>) -> Self {
        let collect_variables = |objective: &Objective| {
            let mut variables =
                Vec::from_iter(objective.terms.iter().map(|term| term.1.unsigned_abs()));
            variables.sort_unstable();
            variables
        };
        Self {
            output,
            text: b"pseudo-Boolean proof version 3.0\n".to_vec(),
            write_result: Ok(()),
            objective: objective.map(collect_variables),
            symbols: None,
            premise_count: 0,
            last_premise_id: 0,
            last_id: 0,
            variable_count: 0,
        }
    }

    /// Uses the variable names and constraint ids of `symbols`.
    #[must_use]
    pub fn with_symbols(self, symbols: Option<VeripbSymbols>) -> Self {
        Self { symbols, ..self }
    }

    /// Concludes unsatisfiability from the contradictory constraint `contradiction_id`.
    ///
    /// # Errors
    /// The first I/O error of the output.
    pub fn conclude_unsat(mut self, contradiction_id: ConstraintId) -> io::Result<W> {
        self.write_token("output NONE ;\nconclusion");
        match self.objective {
            Some(_) => self
                .write_token("BOUNDS INF :")
                .write_id(contradiction_id)
                .write_token("INF"),
            None => self.write_token("UNSAT :").write_id(contradiction_id),
        };
        self.finish()
    }

    /// Concludes that the objective is at least `lower_bound`, by constraint `bound_id`.
    /// `best_solution` is a solution's cost and its literals, one for each variable of the file.
    ///
    /// # Errors
    /// The first I/O error of the output.
    pub fn conclude_bounds(
        mut self,
        lower_bound: Weight,
        bound_id: ConstraintId,
        best_solution: Option<(Weight, &[Lit])>,
    ) -> io::Result<W> {
        self.write_token("output NONE ;\nconclusion BOUNDS")
            .write_number(lower_bound)
            .write_token(":")
            .write_id(bound_id);
        match best_solution {
            Some((cost, literals)) => {
                self.write_number(cost).write_token(":");
                literals
                    .iter()
                    .for_each(|&literal| _ = self.write_literal(literal));
            }
            None => _ = self.write_token("INF"),
        }
        self.finish()
    }

    /// Adds `clause` by redundance, with an SR witness of `assigned_literals` and `substitution`.
    pub(crate) fn add_redundant_clause(
        &mut self,
        clause: &[Lit],
        assigned_literals: &[Lit],
        substitution: &[Lit],
    ) -> ConstraintId {
        self.write_token("red")
            .write_clause(clause)
            .write_token(":");
        let constants = assigned_literals.iter().map(|&literal| (literal, None));
        let images = substitution
            .as_chunks::<2>()
            .0
            .iter()
            .map(|pair| (pair[0], Some(pair[1])));
        let mut witness = Vec::from_iter(constants.chain(images));
        witness.sort_by_key(|(literal, _)| literal.abs());
        witness.dedup_by_key(|(literal, _)| literal.abs());
        for (literal, image) in witness {
            self.write_literal(literal.abs()).write_token("->");
            match image {
                Some(image) => self.write_literal(image * literal.signum()),
                None => self.write_number(u8::from(literal > 0)),
            };
        }
        self.end_addition()
    }

    /// Deletes every constraint with an id below `id`, including premises.
    pub(crate) fn delete_before(&mut self, id: ConstraintId) {
        self.write_token("del range 1")
            .write_number(id)
            .end_statement();
    }

    fn finish(mut self) -> io::Result<W> {
        self.write_token(";\nend pseudo-Boolean proof")
            .end_statement();
        self.flush_buffer();
        self.write_result?;
        self.output.flush()?;
        Ok(self.output)
    }

    /// Writes one implication of a definition: `degree·literal + terms ≥ degree`.
    fn write_definition_half(
        &mut self,
        literal: Lit,
        terms: impl Iterator<Item = Term>,
        degree: Weight,
    ) -> ConstraintId {
        if degree <= 0 {
            return self.write_token("rup >= 0 : ~").end_addition();
        }
        self.write_token("red")
            .write_number(degree)
            .write_literal(literal);
        terms.for_each(|(weight, literal)| _ = self.write_number(weight).write_literal(literal));
        self.write_token(">=")
            .write_number(degree)
            .write_token(":")
            .write_literal(literal.abs());
        self.write_token("->")
            .write_number(u8::from(literal > 0))
            .end_addition()
    }

    /// Writes `clause` without duplicate literals, which would otherwise get weight 2.
    fn write_clause(&mut self, clause: &[Lit]) -> &mut Self {
        let mut sorted_literals = clause.to_vec();
        sorted_literals.sort_unstable_by_key(|&literal| (literal.abs(), literal));
        sorted_literals.dedup();
        sorted_literals
            .into_iter()
            .for_each(|literal| _ = self.write_token("1").write_literal(literal));
        self.write_token(">= 1")
    }

    fn write_token(&mut self, word: &str) -> &mut Self {
        self.text.extend_from_slice(word.as_bytes());
        self.text.push(b' ');
        self
    }

    fn write_number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.write_token(itoa::Buffer::new().format(number))
    }

    fn write_id(&mut self, id: ConstraintId) -> &mut Self {
        self.write_number(
            self.symbols
                .as_ref()
                .map_or(id, |symbols| symbols.translate_id(id)),
        )
    }

    fn write_literal(&mut self, literal: Lit) -> &mut Self {
        self.variable_count = self.variable_count.max(literal.unsigned_abs());
        if let Some(symbols) = &self.symbols {
            return self.write_token(&symbols.format_literal(literal));
        }
        self.text
            .extend_from_slice(if literal < 0 { b"~x" } else { b"x" });
        self.write_number(literal.unsigned_abs())
    }

    /// Ends a statement that adds a constraint.
    fn end_addition(&mut self) -> ConstraintId {
        self.end_statement();
        self.last_id += 1;
        self.last_id
    }

    fn end_statement(&mut self) {
        self.text.extend_from_slice(b";\n");
        if self.text.len() >= BLOCK_SIZE {
            self.flush_buffer();
        }
    }

    fn flush_buffer(&mut self) {
        if self.write_result.is_ok() {
            self.write_result = self.output.write_all(&self.text);
        }
        self.text.clear();
    }
}

impl<W: Write> PremiseSink for VeripbWriter<W> {
    fn begin(&mut self, variable_count: u32, declared_count: u64) {
        (self.variable_count, self.premise_count, self.last_id) =
            (variable_count, declared_count, declared_count);
        // VeriPB has no premise for an empty soft clause, so the proof introduces its variable.
        let constants = self
            .symbols
            .as_ref()
            .map(|symbols| symbols.constant_variables.clone());
        let constants = constants.unwrap_or_default();
        self.last_id -= constants.len() as u64;
        let premise_count = self.last_id;
        self.write_token("f")
            .write_number(premise_count)
            .end_statement();
        for variable in constants {
            self.add_redundant_clause(&[variable], &[variable], &[]);
        }
    }

    fn add_premise(&mut self, _: &Inequality) -> ConstraintId {
        self.last_premise_id += 1;
        self.last_premise_id
    }
}

impl<W: Write> Prover for VeripbWriter<W> {
    fn define(&mut self, variable: Lit, terms: &[Term], degree: Weight) -> [ConstraintId; 2] {
        let weight_sum: Weight = terms.iter().map(|term| term.0).sum();
        let negated_terms = terms.iter().map(|&(weight, literal)| (weight, -literal));
        [
            self.write_definition_half(-variable, terms.iter().copied(), degree),
            self.write_definition_half(variable, negated_terms, weight_sum - degree + 1),
        ]
    }

    fn combine(&mut self, operations: &[Operation]) -> ConstraintId {
        self.write_token("pol");
        for &operation in operations {
            match operation {
                Operation::Constraint(id) => self.write_id(id),
                Operation::Literal(literal) => self.write_literal(literal),
                Operation::Add => self.write_token("+"),
                Operation::Multiply(factor) => self.write_number(factor).write_token("*"),
                Operation::Divide(divisor) => self.write_number(divisor).write_token("d"),
                Operation::Saturate => self.write_token("s"),
            };
        }
        self.end_addition()
    }

    fn propagate(&mut self, clause: &[Lit], hints: &[ConstraintId]) -> ConstraintId {
        self.write_token("rup")
            .write_clause(clause)
            .write_token(": ~");
        hints.iter().for_each(|&hint| _ = self.write_id(hint));
        self.end_addition()
    }

    /// Skips premises, since VeriPB would try to rederive each one and warn on failure.
    fn delete(&mut self, ids: &[ConstraintId]) {
        let premise_count = self.premise_count;
        let mut derived_ids = ids.iter().filter(|&&id| id > premise_count).peekable();
        if derived_ids.peek().is_some() {
            self.write_token("del id");
            derived_ids.for_each(|&id| _ = self.write_number(id));
            self.end_statement();
        }
    }
}
