//! Parses a solver's output: its status lines and its first model.

use std::io::Read;

use crate::{Input, Lit, Location, Model, ModelError, ReadError};

/// The result that a status line reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// Satisfiable.
    Sat,
    /// Unsatisfiable.
    Unsat,
    /// The solver stopped without a result.
    Unknown,
}

/// Why a solver's output gives no model.
#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    /// The output has no value lines.
    #[error("found no model; expected `v` lines or a MiniSat result file")]
    NoValues,
    /// A token on a value line is not a literal.
    #[error("`{}` is not a literal", token.escape_debug())]
    NotALiteral {
        /// The one-based line number of the token.
        line: u64,
        /// The first 40 characters of the token.
        token: String,
    },
    /// The values contradict each other.
    #[error(transparent)]
    Model(ModelError),
}

/// The `s` and `v` lines of an output, or their unprefixed forms in a MiniSat result file.
/// Unprefixed lines are used only if no line has the prefix, so log output is not misparsed.
#[derive(Debug, Default)]
pub struct SolverOutput<'a> {
    claims: Vec<Claim>,
    /// The value lines before the second `s` line, each with its line number.
    values: Vec<(u64, &'a str)>,
    /// Whether an `s` line follows a first one that says "satisfiable".
    has_more_models: bool,
    comments: Vec<&'a str>,
}

impl<'a> SolverOutput<'a> {
    /// Classifies the lines of `text`, which must contain no ANSI escape codes.
    pub fn parse(text: &'a str) -> Self {
        let (mut output, mut unprefixed_output) = (Self::default(), Self::default());
        // A progress meter ends its line with a carriage return alone.
        let lines = (1..).zip(text.lines()).flat_map(|(line_number, line)| {
            line.split('\r')
                .map(move |segment| (line_number, segment.trim()))
        });
        for (line_number, line) in lines {
            match line.split_once([' ', '\t']).unwrap_or((line, "")) {
                ("c", comment) => output.comments.push(comment),
                ("v", _) if output.has_more_models => {}
                ("v", values) => output.values.push((line_number, values)),
                ("s", status) => {
                    output.has_more_models |=
                        output.claims.first() == Some(&Claim::Sat) && !output.values.is_empty();
                    output.parse_status(line_number, status.trim_start());
                }
                _ if starts_with_literal(line) => {
                    unprefixed_output.values.push((line_number, line))
                }
                _ => unprefixed_output.parse_status(line_number, line),
            }
        }
        if output.claims.is_empty() {
            output.claims = unprefixed_output.claims;
        }
        if output.values.is_empty() {
            output.values = unprefixed_output.values;
        }
        output
    }

    /// The first token is the status. Values may follow; Splr appends a colon and the file name.
    fn parse_status(&mut self, line_number: u64, status: &'a str) {
        let (token, rest) = status.split_at(status.find([' ', '\t', ':']).unwrap_or(status.len()));
        self.claims.push(match token.to_ascii_uppercase().as_str() {
            "SATISFIABLE" | "SAT" => Claim::Sat,
            "UNSATISFIABLE" | "UNSAT" => Claim::Unsat,
            "UNKNOWN" | "INDETERMINATE" | "INDET" => Claim::Unknown,
            _ => return,
        });
        let values = rest.trim_start().trim_start_matches("v ");
        if starts_with_literal(values) && !self.has_more_models {
            self.values.push((line_number, values));
        }
    }

    /// The result of each status line.
    pub fn claims(&self) -> &[Claim] {
        &self.claims
    }

    /// The `c` lines, without the prefix.
    pub fn comments(&self) -> impl DoubleEndedIterator<Item = &'a str> {
        self.comments.iter().copied()
    }

    /// Whether the first model has its terminating 0.
    pub fn has_complete_model(&self) -> bool {
        self.iter_tokens().any(|(_, token)| token == "0")
    }

    /// Whether the solver continued to enumerate models after the first.
    pub fn has_multiple_models(&self) -> bool {
        self.has_more_models
            || self
                .iter_tokens()
                .filter(|&(_, token)| token == "0")
                .nth(1)
                .is_some()
    }

    /// The literals up to the first 0, or to the end. The model may be partial.
    ///
    /// # Errors
    /// If there are no values, or they are malformed or contradictory.
    pub fn first_model(&self) -> Result<Model, OutputError> {
        if self.values.is_empty() {
            return Err(OutputError::NoValues);
        }
        let tokens = self.iter_tokens().take_while(|&(_, token)| token != "0");
        let literals = tokens.map(|(line, token)| {
            token.parse::<Lit>().map_err(|_| OutputError::NotALiteral {
                line,
                token: token.chars().take(40).collect(),
            })
        });
        Model::from_literals(literals.collect::<Result<Vec<_>, _>>()?).map_err(OutputError::Model)
    }

    fn iter_tokens(&self) -> impl Iterator<Item = (u64, &'a str)> {
        self.values
            .iter()
            .flat_map(|&(line, text)| text.split_whitespace().map(move |token| (line, token)))
    }
}

fn starts_with_literal(text: &str) -> bool {
    text.split_whitespace()
        .next()
        .is_some_and(|token| token.parse::<i64>().is_ok())
}

impl Model {
    /// Reads the first model in a [solver's output](SolverOutput), which may be in colour.
    ///
    /// # Errors
    /// If the input cannot be read, holds no model, or gives a variable both values.
    pub fn read(input: Input) -> Result<Self, ReadError> {
        let (name, mut bytes) = (input.name().to_owned(), Vec::new());
        if let Err(source) = input.into_reader()?.read_to_end(&mut bytes) {
            return Err(ReadError::Io { name, source });
        }
        let text = anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string();
        let output = SolverOutput::parse(&text);
        let last_line = text.lines().count().max(1) as u64;
        let format_no_model =
            |answer| format!("the solver answered {answer}, so there is no model to read");
        let (line, message) = match (output.claims.first(), output.first_model()) {
            (Some(Claim::Unsat), _) => (last_line, format_no_model("UNSATISFIABLE")),
            (Some(Claim::Unknown), _) => (last_line, format_no_model("UNKNOWN")),
            (_, Ok(model)) => return Ok(model),
            (Some(Claim::Sat), Err(OutputError::NoValues)) => return Ok(Self::default()),
            (_, Err(error @ OutputError::NotALiteral { line, .. })) => (line, error.to_string()),
            (_, Err(error)) => (last_line, error.to_string()),
        };
        let location = Location::Line(line);
        Err(ReadError::Malformed {
            name,
            location,
            message,
        })
    }
}
