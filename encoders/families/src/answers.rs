//! The answers of pseudo-Boolean and MaxSAT solvers: reading them, verifying them, and writing
//! assignments in their conventions.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, BufWriter, Write};

use toughnut_cnf::{Input, Lit, Model};
use toughnut_common::quote_input;
use toughnut_constraints::{
    ConstraintSet, ConstraintViolation, FileSymbols, ProblemFormat, Weight,
};
use toughnut_puzzles::{RuleViolation, Solution};

use crate::Encoding;

/// A solver's last printed assignment, with its claimed cost and optimality.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct OptimiserAnswer {
    /// The values of the variables.
    pub model: Model,
    /// The cost on the last `o` line.
    pub cost: Option<Weight>,
    /// Whether the output contains `s OPTIMUM FOUND`.
    pub claims_optimum: bool,
}

/// Why an answer cannot be parsed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct AnswerError(pub(crate) String);

/// An assignment that solves its problem.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct VerifiedAnswer {
    /// The decoded solution, for a puzzle. Under an objective, a tiling may be partial.
    pub solution: Option<Solution>,
    /// The objective value, if the problem has an objective.
    pub cost: Option<Weight>,
}

/// Why an assignment is rejected.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidAnswer {
    /// The assignment violates a rule of the puzzle.
    #[error(transparent)]
    Rule(#[from] RuleViolation),
    /// The assignment violates a user-defined constraint.
    #[error(transparent)]
    Constraint(#[from] ConstraintViolation),
    /// The claimed cost (first field) differs from the actual cost (second field).
    #[error("the solver gives the cost as {0}, and its assignment costs {1}")]
    Cost(Weight, Weight),
}

impl Encoding {
    /// Verifies values of the problem's input variables, numbered as before `shuffle=`, by the puzzle's
    /// rules or by the user's constraints. No encoding is involved.
    ///
    /// # Errors
    /// `values` violates a rule or constraint. The first violation is returned.
    pub fn verify_values(&self, values: &Model) -> Result<VerifiedAnswer, InvalidAnswer> {
        let Some((puzzle, constraints)) = self.puzzle().zip(self.puzzle_constraints()) else {
            let cost = self
                .input_constraints()
                .map(|set| set.check(values))
                .transpose()?
                .flatten();
            return Ok(VerifiedAnswer {
                solution: None,
                cost,
            });
        };
        let solution = constraints.decode(|variable| values.is_true(variable));
        let cost = match self.problem().objective() {
            Some(_) => Some(puzzle.cost(&solution)? as Weight),
            None => puzzle.validate(&solution).map(|()| None)?,
        };
        Ok(VerifiedAnswer {
            solution: Some(solution),
            cost,
        })
    }

    /// Writes values of the problem's input variables as `v` lines, in the convention of the file that
    /// the constraints came from. A puzzle's are written as for OPB.
    ///
    /// # Errors
    /// Writing to `output` fails.
    pub fn write_values(&self, values: &Model, output: impl Write) -> io::Result<()> {
        let (mut output, default_symbols) = (BufWriter::new(output), FileSymbols::default());
        let symbols = self.problem().symbols().unwrap_or(&default_symbols);
        match self.puzzle().map_or(symbols.format, |_| ProblemFormat::Opb) {
            ProblemFormat::Opb => {
                for line in values.literals().chunks(10) {
                    write!(output, "v")?;
                    for literal in line {
                        let sign = if *literal < 0 { "-" } else { "" };
                        write!(
                            output,
                            " {sign}{}",
                            symbols.get_name(literal.unsigned_abs())
                        )?;
                    }
                    writeln!(output)?;
                }
            }
            ProblemFormat::Wcnf => {
                let values = self.export_model(values);
                write!(output, "v ")?;
                for variable in 1..=self.count_answer_bits() as Lit {
                    output.write_all(if values.is_true(variable) { b"1" } else { b"0" })?;
                }
                writeln!(output)?;
            }
            _ => self.export_model(values).write(&mut output)?,
        }
        output.flush()
    }

    /// Restores the file's variable numbers in values of a [compacted](Self::with_objective) problem.
    pub fn export_model<'a>(&self, values: &'a Model) -> Cow<'a, Model> {
        let symbols = self
            .problem()
            .symbols()
            .filter(|symbols| symbols.is_renumbered());
        symbols.map_or(Cow::Borrowed(values), |symbols| {
            Cow::Owned(symbols.export_model(values))
        })
    }

    /// The length of a complete assignment as a string of bits.
    fn count_answer_bits(&self) -> usize {
        let count = self.input_constraints().map_or(
            self.problem().variables(),
            ConstraintSet::primary_variable_count,
        );
        let symbols = self.problem().symbols();
        symbols.map_or(count, |symbols| symbols.get_file_number(count + 1) - 1) as usize
    }
}

impl OptimiserAnswer {
    /// An assignment, in the variable numbers of the encoding's file, with no claim about its cost.
    pub fn from_model(model: Model, encoding: &Encoding) -> Self {
        let symbols = encoding.problem().symbols();
        Self {
            model: symbols
                .map(|symbols| symbols.import_model(&model))
                .unwrap_or(model),
            cost: None,
            claims_optimum: false,
        }
    }

    /// Whether a line could only come from a pseudo-Boolean or MaxSAT solver.
    pub fn is_answer_line(line: &str) -> bool {
        let mut tokens = line.split_whitespace();
        match (tokens.next(), tokens.next()) {
            (Some("o"), Some(_)) | (Some("s"), Some("OPTIMUM")) => true,
            (Some("v"), Some(first)) => first
                .trim_start_matches(['-', '~'])
                .starts_with(|start: char| start.is_ascii_alphabetic() || start == '_'),
            _ => false,
        }
    }

    /// Reads `o`, `s` and `v` lines, and ignores all others. Values are written by name, as in `x1 -x2`,
    /// as `1 -2`, or as a string of bits, which may span lines. A variable that occurs again begins
    /// a later assignment.
    ///
    /// # Errors
    /// The input cannot be read, is malformed or holds no assignment.
    pub fn read_for_encoding(input: Input, encoding: &Encoding) -> Result<Self, AnswerError> {
        let name = input.name().to_owned();
        let reader = input
            .into_reader()
            .map_err(|error| AnswerError(error.to_string()))?;
        let (mut cost, mut status, mut values) = (None, String::new(), None::<PartialAssignment>);
        for (line, line_number) in BufReader::new(reader).split(b'\n').zip(1_u64..) {
            let error_at_line =
                |cause: String| AnswerError(format!("{name}, line {line_number}: {cause}"));
            let line = line.map_err(|error| error_at_line(error.to_string()))?;
            for line in String::from_utf8_lossy(&line).split('\r') {
                match line.split_whitespace().collect::<Vec<_>>()[..] {
                    ["o", value, ..] => {
                        values
                            .iter_mut()
                            .for_each(|values| values.follows_cost = true);
                        cost = Some(value.parse().map_err(|_| {
                            error_at_line(format!("{} is not a cost", quote_input(value)))
                        })?);
                    }
                    ["s", ref tokens @ ..] => status = tokens.join(" "),
                    ["v", ref tokens @ ..] => values
                        .get_or_insert_default()
                        .add_tokens(tokens, encoding)
                        .map_err(error_at_line)?,
                    _ => {}
                }
            }
        }
        let make_error = |cause: String| AnswerError(format!("{name}: {cause}"));
        let values = match values {
            _ if status.starts_with("UNSAT") => {
                return Err(make_error(format!(
                    "the solver answered {}, so there is no model to read",
                    quote_input(&status)
                )));
            }
            Some(values) => values,
            None => {
                return Err(make_error(
                    "found no `v` line; tell the solver to print its assignment".into(),
                ));
            }
        };
        let model = match values.literals.is_empty() {
            true => Model::from_values(values.bits),
            false => Model::from_literals(values.literals.into_values())
                .map_err(|error| make_error(error.to_string()))?,
        };
        Ok(Self {
            cost,
            claims_optimum: status.starts_with("OPTIMUM"),
            ..Self::from_model(model, encoding)
        })
    }

    /// Verifies the assignment and its stated cost. Auxiliary variables are ignored, since they
    /// differ between formats. A claim of optimality is left to the caller.
    ///
    /// # Errors
    /// The assignment violates a rule or a constraint, or its claimed cost is wrong.
    pub fn check(&self, encoding: &Encoding) -> Result<VerifiedAnswer, InvalidAnswer> {
        let answer = encoding.verify_values(&self.model)?;
        match self.cost.zip(answer.cost) {
            Some((claimed_cost, cost)) if claimed_cost != cost => {
                Err(InvalidAnswer::Cost(claimed_cost, cost))
            }
            _ => Ok(answer),
        }
    }
}

/// The assignment that is being read, in the file's variable numbers.
#[derive(Default)]
struct PartialAssignment {
    literals: HashMap<u32, Lit>,
    bits: Vec<bool>,
    /// Whether an `o` line has been read since the last bit string.
    follows_cost: bool,
    /// Whether the previous line held literals, so that a lone `10` is parsed as a literal too.
    is_continued: bool,
}

impl PartialAssignment {
    fn add_tokens(&mut self, tokens: &[&str], encoding: &Encoding) -> Result<(), String> {
        if let [bits] = tokens
            && !self.is_continued
            && bits.bytes().all(|bit| matches!(bit, b'0' | b'1'))
        {
            // Lines are concatenated, unless one assignment is complete and another one starts.
            let bit_count = encoding.count_answer_bits();
            if self.bits.len() >= bit_count && (self.follows_cost || bits.len() >= bit_count) {
                self.bits.clear();
            }
            self.bits.extend(bits.bytes().map(|bit| bit == b'1'));
            self.follows_cost = false;
            return Ok(());
        }
        // A lone `1` before this line was a literal.
        self.literals.extend(
            self.bits
                .drain(..)
                .zip(1..)
                .map(|(bit, variable)| (variable as u32, if bit { variable } else { -variable })),
        );
        self.is_continued = true;
        let symbols = encoding.problem().symbols();
        for token in tokens {
            let (sign, name) = token
                .strip_prefix(['-', '~'])
                .map_or((1, *token), |name| (-1, name));
            let variable = find_file_number(name, symbols)
                .ok_or_else(|| format!("{} is not a literal", quote_input(token)))?;
            if self.literals.contains_key(&variable) {
                self.literals.clear();
            }
            if variable > 0 {
                self.literals.insert(variable, sign * variable as Lit);
            }
        }
        Ok(())
    }
}

/// Returns 0 for the terminator, and for an `xN` that a file with its own names does not use.
fn find_file_number(name: &str, symbols: Option<&FileSymbols>) -> Option<u32> {
    let parse_number = |digits: &str| u32::try_from(digits.parse::<Lit>().ok()?).ok();
    match (
        symbols.filter(|symbols| symbols.is_renumbered()),
        name.strip_prefix(['x', 'X']),
    ) {
        (Some(symbols), _) if let Some(variable) = symbols.find_variable(name) => {
            Some(symbols.get_file_number(variable as u32))
        }
        (Some(_), Some(digits)) => parse_number(digits).map(|_| 0),
        (_, digits) => parse_number(digits.unwrap_or(name)),
    }
}
